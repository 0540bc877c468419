import { briefOf } from "./brief/brief.ts";
import { inBatches } from "../base/collections.ts";
import type { Problem } from "../base/error.ts";
import { type Finding, notesOf, pathsWithCode, problemsOf } from "../base/finding.ts";
import type { Changeset } from "../change/changeset.ts";
import { diffFiles, type FileDiff, type FileSummary } from "../change/file-diff.ts";
import { lineTotals } from "../change/file-summary.ts";
import { renderWithin } from "../change/shorten.ts";
import type { Impact } from "../checks/breakage.ts";
import { summarize } from "../store/history.ts";
import type { StepSummary } from "../store/steps.ts";
import { packChange } from "../store/stored-changes.ts";
import type { ViewOptions } from "./options.ts";
import type { Workspace } from "./workspace.ts";

/** What a dry run and a landing both give, on the command line, over MCP and in the library. */
export interface EditResult {
  ok: true;
  /** Null when nothing changed. */
  id: string | null;
  applied: boolean;
  undoId: string | null;
  files: FileSummary[];
  diff: string;
  truncated: boolean;
  /** With the option `brief`, where each change went. `diff` is then empty. */
  brief?: string;
  notes: string[];
  /** What the script printed. */
  output: string;
  /** Only those that the change introduced. */
  problems: Problem[];
  /** Changed text files that no parser covers. */
  unchecked: string[];
  /** All that is known about single files, as data. `problems`, `unchecked` and many of the notes are made from it. */
  findings: Finding[];
  impact?: Impact;
}

/** What a result says besides the diff. */
export interface Report {
  findings?: readonly Finding[];
  impact?: Impact;
  id?: string | null;
  /** Set for a landing. */
  undoId?: string;
  notes?: readonly string[];
  /** An undo puts back what was there before, so it is no news that some of that has no parser. */
  takesBack?: boolean;
  /** What shows the whole diff, should it have to be shortened. */
  commandForAll?: string;
}

const WORTH_WORKING_AHEAD_BYTES = 256 << 10;
const FILES_IN_A_PORTION = 8;

async function workInPortions<T>(items: readonly T[], work: (item: T) => unknown): Promise<void> {
  for (const portion of inBatches(items, () => 1, FILES_IN_A_PORTION)) {
    await new Promise((resolve) => setImmediate(resolve));
    for (const item of portion) work(item);
  }
}

/** A changeset with its lines compared, which the stored summary and the result both need. */
export class RenderedChanges {
  readonly changes: Changeset;
  readonly diffs: FileDiff[];
  readonly #options: ViewOptions;

  constructor(changes: Changeset, options: ViewOptions = {}) {
    this.changes = changes;
    this.diffs = diffFiles(changes, { context: options.context });
    this.#options = options;
  }

  /**
   * For a large change that is about to be stored: packs its bytes and compares its lines, which are needed anyway. It
   * works in small portions, so that it overlaps the parsing that goes on in other threads.
   */
  async workAhead(): Promise<void> {
    const bytes = this.changes.reduce((sum, { after }) => sum + (after.kind === "file" ? after.content.weight : 0), 0);
    if (bytes < WORTH_WORKING_AHEAD_BYTES) return;
    await workInPortions(this.changes, packChange);
    await workInPortions(this.diffs, (diff) => diff.summary);
  }

  get files(): FileSummary[] {
    return this.diffs.map(({ summary }) => summary);
  }

  get summary(): StepSummary {
    const { files } = this;
    return summarize(
      files.map(({ path }) => path),
      lineTotals(files),
    );
  }

  result(workspace: Workspace, report: Report): EditResult {
    const { id = null, undoId = null, findings = [], impact } = report;
    const { brief, sent = "", maxOutput = workspace.project.settings.maxOutput } = this.#options;
    const commandForAll = report.commandForAll ?? showCommand(id ?? "");
    return {
      ok: true,
      id,
      applied: undoId !== null,
      undoId,
      files: this.files,
      ...(brief
        ? { diff: "", truncated: this.diffs.length > 0, brief: briefOf(this.diffs, sent, commandForAll) }
        : renderWithin(this.diffs, maxOutput, commandForAll)),
      output: "",
      problems: problemsOf(findings),
      unchecked: pathsWithCode(findings, "unchecked"),
      findings: [...findings],
      ...(impact && { impact }),
      notes: [...workspace.takeNotes(), ...notesOn(report)],
    };
  }
}

export function notesOn({ notes = [], findings = [], takesBack }: Report): string[] {
  return [...notes, ...notesOf(takesBack ? findings.filter(({ code }) => code !== "unchecked") : findings)];
}

export function showCommand(id: string): string {
  return `txedit show ${id} --patch`;
}

export function nothingChanged(workspace: Workspace, report: Report): EditResult {
  return new RenderedChanges([]).result(workspace, report);
}
