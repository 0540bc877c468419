import { TxError } from "../../base/error.ts";
import { significant } from "../../change/changeset.ts";
import { diffFiles } from "../../change/file-diff.ts";
import { lineTotals } from "../../change/file-summary.ts";
import { compareTrees, withMoves } from "../../snapshot/compare.ts";
import { newestStanding, newestUndo, standingPaths, summarize } from "../../store/history.ts";
import { openTurns } from "../../store/open-turns.ts";
import type { Step, StepSummary } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { Trees } from "../../store/trees.ts";
import type { Action } from "../land/forecast.ts";
import { type LogEntry, logEntry } from "./inspect.ts";
import { momentOf } from "./moments.ts";
import type { Workspace } from "../workspace.ts";

/** The history as a person reads it. Both lists are newest first. */
export interface Timeline {
  root: string;
  revision: string;
  /** Plans with something left to land. */
  pending: LogEntry[];
  /** Turns, landings and snapshots. A recent snapshot's summary is of what it found changed; an older one's is empty. */
  moments: LogEntry[];
  openTurns: { id: string; session: string | null; message: string | null }[];
  notes: string[];
}

/** Summing up a snapshot means comparing two trees, so only the newest are, once, and lines are counted only in small ones. */
const SUMMED_SNAPSHOTS = 40;
const MOST_FILES_COUNTED = 50;
const snapshotSummaries = new WeakMap<Store, Map<string, StepSummary>>();

/** Differs whenever the timeline does, and is cheap enough to ask for several times a second. */
export function revisionOf({ store }: Workspace): string {
  return [store.steps.list({ limit: 1 })[0]?.id, store.steps.count(), ...openTurns(store).map(({ id }) => id)].join();
}

/** Most plans land whole, and telling so from the log alone spares opening each one's changes. */
function landedWhole(steps: readonly Step[]): (plan: Step) => boolean {
  const landings = new Map(
    steps.filter(({ kind, source, covers }) => kind !== "plan" && source && !covers).map((step) => [step.source, step]),
  );
  return (plan) => landings.get(plan.id)?.summary.files === plan.summary.files;
}

/** An unnamed snapshot of the very tree that the step before it left, as at the end of each turn, would only be an empty row. */
function saysSomething({ kind, message, tree }: Step, index: number, newestFirst: readonly Step[]): boolean {
  return kind !== "snapshot" || message !== undefined || tree !== newestFirst[index + 1]?.tree;
}

async function changesSince(
  workspace: Workspace,
  store: Store,
  trees: Trees,
  previous: string,
  snapshot: string,
): Promise<StepSummary> {
  const [from, to] = [
    await momentOf(workspace, store, trees, previous),
    await momentOf(workspace, store, trees, snapshot),
  ];
  const { changes } = compareTrees(trees, from.tree, to.tree);
  if (changes.length > MOST_FILES_COUNTED) return summarize(significant(changes).map(({ path }) => path));
  const files = diffFiles(withMoves(changes)).map(({ summary }) => summary);
  return summarize(
    files.map(({ path }) => path),
    lineTotals(files),
  );
}

async function sumUpSnapshots(workspace: Workspace, store: Store, moments: LogEntry[]): Promise<void> {
  const known = snapshotSummaries.get(store) ?? snapshotSummaries.set(store, new Map()).get(store)!;
  const trees = new Trees(store.blobs);
  const snapshots = moments.flatMap((entry, index) =>
    entry.kind === "snapshot" ? [{ entry, previous: moments[index + 1]?.id }] : [],
  );
  for (const [rank, { entry, previous }] of snapshots.entries()) {
    const key = `${previous} ${entry.id}`;
    if (previous !== undefined && rank < SUMMED_SNAPSHOTS && !known.has(key)) {
      // One damaged step must not hide the whole history. Selecting it shows the error.
      known.set(key, await changesSince(workspace, store, trees, previous, entry.id).catch(() => summarize([])));
    }
    Object.assign(entry, known.get(key) ?? summarize([]));
  }
}

export async function timeline(workspace: Workspace): Promise<Timeline> {
  const store = await workspace.ready();
  const result = store.database.transaction(() => {
    const steps = store.steps.list();
    const hasLanded = landedWhole(steps);
    return {
      root: workspace.project.root,
      revision: revisionOf(workspace),
      pending: steps
        .filter((step) => step.kind === "plan" && !hasLanded(step))
        .map((plan) => logEntry(store, plan))
        .filter(({ state }) => state !== "landed"),
      moments: steps
        .filter(({ kind }) => kind !== "plan")
        .filter(saysSomething)
        .map((step) => logEntry(store, step)),
      openTurns: openTurns(store).map(({ id, session = null, message = null }) => ({ id, session, message })),
      notes: workspace.takeNotes(),
    };
  }, "DEFERRED");
  await sumUpSnapshots(workspace, store, result.moments);
  return result;
}

function revertWhatStands(store: Store, step: Step | undefined, verb: string): Action {
  if (!step)
    throw new TxError("NOT_FOUND", `there is nothing to ${verb}`, "Choose a step in the timeline to revert that one.");
  return { kind: "revert", id: step.id, paths: standingPaths(store, step) };
}

/** What a plain undo or redo would do now, pinned to its step so that what is confirmed is what is done. */
export async function nextReversal(workspace: Workspace, verb: "undo" | "redo"): Promise<Action> {
  const store = await workspace.ready();
  return revertWhatStands(
    store,
    (verb === "undo" ? newestStanding : newestUndo)(store, (paths) => paths.length > 0),
    verb,
  );
}
