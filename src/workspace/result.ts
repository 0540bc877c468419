import type { Problem } from "../base/error.ts";
import type { Changeset } from "../change/changeset.ts";
import { diffFiles, type FileDiff, type FileSummary } from "../change/file-diff.ts";
import { lineTotals, renderWithin } from "../change/shorten.ts";
import type { Impact } from "../checks/breakage.ts";
import { summarize } from "../store/history.ts";
import type { StepSummary } from "../store/steps.ts";
import type { ViewOptions } from "./options.ts";
import type { Review } from "../checks/review.ts";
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
  notes: string[];
  /** What the script printed. */
  output: string;
  /** Only those that the change introduced. */
  problems: Problem[];
  /** Changed text files that no parser covers. */
  unchecked: string[];
  impact?: Impact;
}

/** A changeset with its lines compared, which the stored summary and the result both need. */
export class Described {
  readonly changes: Changeset;
  readonly diffs: FileDiff[];
  readonly #options: ViewOptions;

  constructor(changes: Changeset, options: ViewOptions) {
    this.changes = changes;
    this.diffs = diffFiles(changes, { context: options.context });
    this.#options = options;
  }

  get files(): FileSummary[] {
    return this.diffs.map(({ summary }) => summary);
  }

  get summary(): StepSummary {
    return summarize(
      this.files.map(({ path }) => path),
      lineTotals(this.files),
    );
  }

  /** `commandForAll` is what shows the whole diff, should it have to be shortened. */
  result(workspace: Workspace, fields: Partial<EditResult>, commandForAll: string, found?: Review): EditResult {
    return {
      ok: true,
      id: null,
      applied: false,
      undoId: null,
      files: this.files,
      ...renderWithin(this.diffs, this.#options.maxOutput ?? workspace.project.settings.maxOutput, commandForAll),
      output: "",
      problems: [...(found?.syntax ?? []), ...(found?.types ?? [])],
      unchecked: found?.unchecked ?? [],
      ...(found?.impact ? { impact: found.impact } : {}),
      ...fields,
      notes: [...workspace.takeNotes(), ...(fields.notes ?? []), ...(found?.notes ?? [])],
    };
  }
}

export function showCommand(id: string): string {
  return `txedit show ${id} --patch`;
}

export function nothingChanged(workspace: Workspace, notes: string[]): EditResult {
  return new Described([], {}).result(workspace, { notes }, "");
}
