import { TxError } from "../../base/error.ts";
import { type Finding, problemsOf, withCode } from "../../base/finding.ts";
import { type Changeset, select, toChangeset } from "../../change/changeset.ts";
import { sha256 } from "../../change/content.ts";
import type { Entry } from "../../change/entry.ts";
import type { Conflict, ConflictPolicy, Prepared } from "../../land/prepare.ts";
import type { Breakage } from "../../language/js/imports/breakage.ts";
import { openTurns } from "../../store/open-turns.ts";
import type { Store } from "../../store/store.ts";
import { type Comparison, listFiles } from "../history/comparison.ts";
import { notesOn } from "../result.ts";
import type { Selection } from "../selection.ts";
import { collectIfDue } from "../upkeep/auto-gc.ts";
import type { Workspace } from "../workspace.ts";
import { backward, forward, selected, stepOfOpenTurn } from "./apply.ts";
import { landPending } from "./landing.ts";
import { type Landing, PendingLanding } from "./pending.ts";
import { restoration, type RestoreOptions } from "./restore.ts";

export const ACTION_KINDS = ["apply", "revert", "restore"] as const;

/** A write that a person first sees and then confirms: landing a plan, taking back a step, or going back to a moment. */
export interface Action extends Selection, Pick<RestoreOptions, "keepNew" | "onProgress"> {
  kind: (typeof ACTION_KINDS)[number];
  id: string;
  onConflict?: ConflictPolicy;
  /** What to do with single files that are in conflict. It leaves every other file as it would be. */
  choices?: ReadonlyMap<string, ConflictPolicy>;
}

/** What an action would write to the disk as it is now. A file in conflict is listed with the change that was wanted there. */
export interface Forecast extends Comparison {
  conflicts: readonly Conflict[];
  /** The conflicts as they are before any of the action's choices. */
  contested: readonly Conflict[];
  /** Those of the notes that no finding stands behind. */
  remarks: string[];
  /** Every check ran on every file, and there is nothing to tell. */
  isClean: boolean;
  /** A conflict or a read-only file stands in the way. */
  isBlocked: boolean;
  broken: Breakage[];
  /** The number of files that would be written. */
  writes: number;
  needsForce: boolean;
  /** Differs once the action would write anything else. */
  fingerprint: string;
}

export interface Performed {
  undoId: string | null;
  files: number;
  findings: Finding[];
}

async function landingFor(
  workspace: Workspace,
  store: Store,
  action: Action,
  options: RestoreOptions,
): Promise<Landing> {
  if (action.kind === "restore") return restoration(workspace, store, action.id, options);
  const openTurn = action.kind === "revert" ? await stepOfOpenTurn(workspace, action.id, options.dryRun) : undefined;
  const step = openTurn ?? store.steps.resolve(action.id).step;
  const unfit = (why: string): TxError => new TxError("USAGE", why, "Choose another step or action.");
  if (action.kind === "revert") {
    if (step.kind === "plan") throw unfit(`${step.id} is a plan, which has written nothing`);
    return selected(workspace, backward(workspace, step), options);
  }
  if (step.kind !== "plan") throw unfit(`${step.id} is not a plan`);
  const reversed = await stepOfOpenTurn(workspace, step.reverses, options.dryRun);
  const landing = forward(store, step);
  return selected(workspace, { ...landing, reverses: reversed ?? landing.reverses }, options);
}

async function pendingFor(
  workspace: Workspace,
  store: Store,
  action: Action,
  extra: RestoreOptions,
): Promise<PendingLanding> {
  const options = { ...action, ...extra };
  const landing = await landingFor(workspace, store, action, options);
  return new PendingLanding(workspace.project, { ...landing, choices: action.choices, isPreviewed: true }, options);
}

function contestedIn({ project }: Workspace, { landing, options, prepared }: PendingLanding): readonly Conflict[] {
  if (!landing.choices?.size) return prepared.conflicts;
  return new PendingLanding(project, { ...landing, choices: undefined }, options).prepared.conflicts;
}

function fingerprintOf({ changes, conflicts }: Prepared): string {
  const identity = (entry: Entry): unknown => (entry.kind === "file" ? [entry.mode, entry.content.hash] : entry);
  return sha256(
    JSON.stringify([conflicts, changes.map(({ path, before, after }) => [path, identity(before), identity(after)])]),
  );
}

/** A file in conflict is shown and judged as it was meant to be, so that its importers are named too. */
function withBlocked({ landing, prepared }: PendingLanding, blocked: ReadonlySet<string>): Changeset {
  const written = new Set(prepared.changes.map(({ path }) => path));
  const wanted = select(landing.changes, (path) => blocked.has(path));
  return toChangeset([...prepared.changes, ...wanted.filter(({ path }) => !written.has(path))]);
}

/** Finds what a dry run finds. Unlike a dry run, it adds nothing to the history. */
export async function forecast(workspace: Workspace, action: Action): Promise<Forecast> {
  workspace.reloadSettings();
  const pending = await workspace.exclusively((store) =>
    pendingFor(workspace, store, action, { dryRun: true, impact: true }),
  );
  const { landing, prepared, takesBack } = pending;
  const blocked = new Set(prepared.conflicts.filter(({ mergeable }) => !mergeable).map(({ path }) => path));
  const shown = withBlocked(pending, blocked);
  const { findings, impact } = await pending.check(shown);
  const listed = listFiles(shown);
  const untold = findings.filter(({ code }) => code !== "broken-import");
  const contested = contestedIn(workspace, pending);
  const remarks = [...workspace.takeNotes(), ...(landing.notes ?? [])];
  return {
    ...listed,
    conflicts: prepared.conflicts,
    contested,
    remarks,
    isClean: findings.length + contested.length === 0,
    isBlocked: blocked.size > 0 || withCode(findings, "read-only").length > 0,
    findings,
    problems: problemsOf(findings),
    broken: impact?.broken ?? [],
    notes: notesOn({ notes: remarks, findings: untold, takesBack }),
    writes: listed.files.filter(({ path }) => !blocked.has(path)).length,
    needsForce: !takesBack && withCode(findings, "syntax").length > 0,
    fingerprint: fingerprintOf(prepared),
  };
}

function assertAsShown({ prepared }: PendingLanding, fingerprint: string): void {
  if (fingerprintOf(prepared) === fingerprint) return;
  throw new TxError(
    "CONFLICT",
    "the files changed after the preview was made; nothing was written",
    "Look at the new preview, then confirm again.",
  );
}

/** Writes what the forecast with this fingerprint showed, or nothing. */
export async function perform(
  workspace: Workspace,
  action: Action,
  { fingerprint, force }: { fingerprint: string; force?: boolean },
): Promise<Performed> {
  const { undoId, files, findings } = await workspace.exclusively(async (store) => {
    // Getting ready to take back an open turn closes it, which a refusal must not do.
    const mayCloseTurn = action.kind !== "restore" && openTurns(store).length > 0;
    if (mayCloseTurn) assertAsShown(await pendingFor(workspace, store, action, { dryRun: true }), fingerprint);
    const pending = await pendingFor(workspace, store, action, { force, impact: false });
    assertAsShown(pending, fingerprint);
    return landPending(workspace, store, pending);
  });
  collectIfDue(workspace);
  return { undoId, files: files.length, findings };
}
