import { TxError } from "../../base/error.ts";
import { problemsOf, withCode } from "../../base/finding.ts";
import { type Changeset, select, toChangeset } from "../../change/changeset.ts";
import { sha256 } from "../../change/content.ts";
import type { Entry } from "../../change/entry.ts";
import type { Conflict, ConflictPolicy, Prepared } from "../../land/prepare.ts";
import type { Breakage } from "../../language/js/imports/breakage.ts";
import type { Store } from "../../store/store.ts";
import { type Comparison, listFiles } from "../history/comparison.ts";
import { notesOn } from "../result.ts";
import type { Selection } from "../selection.ts";
import { collectIfDue } from "../upkeep/auto-gc.ts";
import type { Workspace } from "../workspace.ts";
import { apply, backward, forward, selected } from "./apply.ts";
import { landPending } from "./landing.ts";
import { type Landing, PendingLanding } from "./pending.ts";
import { restoration, type RestoreOptions } from "./restore.ts";

export const ACTION_KINDS = ["apply", "revert", "restore"] as const;

/** A write that a person first sees and then confirms: landing a plan, taking back a step, or going back to a moment. */
export interface Action extends Selection, Pick<RestoreOptions, "keepNew" | "onProgress"> {
  kind: (typeof ACTION_KINDS)[number];
  id: string;
  onConflict?: ConflictPolicy;
}

/** What an action would write to the disk as it is now. A file in conflict is listed with the change that was wanted there. */
export interface Forecast extends Comparison {
  conflicts: readonly Conflict[];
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
}

function landingFor(
  workspace: Workspace,
  store: Store,
  action: Action,
  options: RestoreOptions,
): Promise<Landing> | Landing {
  const { step } = store.steps.resolve(action.id);
  const unfit = (why: string): TxError => new TxError("USAGE", why, "Choose another step or action.");
  if (action.kind === "restore") return restoration(workspace, store, action.id, options);
  if (action.kind === "apply" && step.kind !== "plan") throw unfit(`${step.id} is not a plan`);
  if (action.kind === "revert" && step.kind === "plan")
    throw unfit(`${step.id} is a ${step.kind}, which has written nothing`);
  return selected(workspace, action.kind === "apply" ? forward(store, step) : backward(workspace, step), options);
}

async function pendingFor(
  workspace: Workspace,
  store: Store,
  action: Action,
  extra: RestoreOptions,
): Promise<PendingLanding> {
  const options = { ...action, ...extra };
  return new PendingLanding(workspace.project, await landingFor(workspace, store, action, options), options);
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
  return {
    ...listed,
    conflicts: prepared.conflicts,
    findings,
    problems: problemsOf(findings),
    broken: impact?.broken ?? [],
    notes: [...workspace.takeNotes(), ...notesOn({ notes: landing.notes, findings: untold, takesBack })],
    writes: listed.files.filter(({ path }) => !blocked.has(path)).length,
    needsForce: !takesBack && withCode(findings, "syntax").length > 0,
    fingerprint: fingerprintOf(prepared),
  };
}

/** Writes what the forecast with this fingerprint showed, or nothing. */
export async function perform(
  workspace: Workspace,
  action: Action,
  { fingerprint, force }: { fingerprint: string; force?: boolean },
): Promise<Performed> {
  const options = { force, impact: false };
  const result = await workspace.exclusively(async (store) => {
    const pending = await pendingFor(workspace, store, action, options);
    if (fingerprintOf(pending.prepared) !== fingerprint) {
      throw new TxError(
        "CONFLICT",
        "the files changed after the preview was made; nothing was written",
        "Look at the new preview, then confirm again.",
      );
    }
    return landPending(workspace, store, pending).catch((error: unknown) => {
      // A merge that needs a look comes back as a plan, and the forecast was that look.
      const merged = error instanceof TxError && error.code === "CONFLICT" ? error.details.id : undefined;
      if (merged === undefined) throw error;
      return apply(workspace, merged, options);
    });
  });
  collectIfDue(workspace);
  return { undoId: result.undoId, files: result.files.length };
}
