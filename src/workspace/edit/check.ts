// `txedit check`: the checks of a dry run on what has changed since a moment, and the mending of damaged bytes.
import type { Problem } from "../../base/error.ts";
import { type Finding, findingsFor, notesOf, problemsOf } from "../../base/finding.ts";
import { type FilePair, filePairs } from "../../change/changeset.ts";
import type { FileEntry } from "../../change/entry.ts";
import { damageTo, losesMode } from "../../checks/damage.ts";
import { checkMadeElsewhere, faultsAmong } from "../../checks/made-elsewhere.ts";
import { repaired } from "../../checks/repair.ts";
import { LANDING_KINDS } from "../../store/steps.ts";
import { childPath } from "../../tree/root.ts";
import { compare } from "../history/snapshots.ts";
import type { EditOptions } from "../options.ts";
import type { EditResult } from "../result.ts";
import { type Selection, selectChanges } from "../selection.ts";
import type { Workspace } from "../workspace.ts";
import { stageOn, startOf } from "./draft.ts";
import { proposeChanges } from "./propose.ts";

export interface CheckResult {
  ok: true;
  /** The moment that the disk was compared with. */
  from: string;
  /** How many files have changed since. */
  changed: number;
  /** How many of the findings are faults. The others say what could not be checked. */
  faults: number;
  problems: Problem[];
  findings: Finding[];
  notes: string[];
}

/** With no snapshot and no turn, the moment just before the last landing is the only start that there is. */
async function compareSince(workspace: Workspace, since: string | undefined): ReturnType<typeof compare> {
  const { steps } = await workspace.ready();
  const [landing] = steps.newestWithTree() ? [] : steps.list({ kinds: LANDING_KINDS, limit: 1 });
  return compare(workspace, since ?? landing?.undoId, undefined);
}

/** `since` is the start of the last turn by default. */
export async function check(
  workspace: Workspace,
  since?: string,
  options: Selection & { typecheck?: boolean } = {},
): Promise<CheckResult> {
  const { from, changes: all, notes } = await compareSince(workspace, since);
  const changes = all.length > 0 ? selectChanges(workspace.project, all, options, notes) : all;
  const findings = await checkMadeElsewhere(workspace.project, changes, { typecheck: options.typecheck });
  return {
    ok: true,
    from,
    changed: filePairs(changes).length,
    faults: faultsAmong(findings).length,
    problems: problemsOf(findings),
    findings,
    notes: [...workspace.takeNotes(), ...notes, ...notesOf(findings)],
  };
}

/** Undefined where the damage cannot be undone without losing the edit. */
function mended(pair: FilePair, before: FileEntry, after: FileEntry): FileEntry | undefined {
  const isDamaged = damageTo(before.content, after.content) !== undefined;
  const content = isDamaged ? repaired(pair.path, before.content, after.content) : after.content;
  return content && { kind: "file", content, mode: losesMode(pair) ? before.mode : after.mode };
}

/** An edit like any other, which gives files back their line endings, BOM, encoding and mode. */
export async function fixDamage(workspace: Workspace, since?: string, options: EditOptions = {}): Promise<EditResult> {
  const { from, changes, notes } = await compareSince(workspace, since);
  const start = await startOf(workspace, {});
  const { overlay } = stageOn(start);
  const findings: Finding[] = [];
  for (const pair of filePairs(changes)) {
    const { path, before, after } = pair;
    if (before.kind !== "file" || after.kind !== "file") continue;
    if (!losesMode(pair) && damageTo(before.content, after.content) === undefined) continue;
    // The file is read again, so that what was written since the look is kept.
    const file = childPath(workspace.project.root, path);
    const now = overlay.entry(file);
    const entry = now.kind === "file" ? mended(pair, before, now) : undefined;
    if (entry) overlay.put(file, entry);
    else {
      const message = "not mended, since the new text has no safe bytes in the old encoding";
      const hint = `to start again: txedit restore ${from} --include PATH`;
      findings.push(...findingsFor("damage", [path], message).map((finding) => ({ ...finding, hint })));
    }
  }
  return proposeChanges(workspace, start, { changes: overlay.changeset(), notes, findings, isRepair: true }, options);
}
