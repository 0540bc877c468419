import { isWaiting } from "../../store/history.ts";
import { TxError } from "../../base/error.ts";
import { filePairs } from "../../change/changeset.ts";
import { summarizeFiles } from "../../change/file-diff.ts";
import { lineTotals } from "../../change/file-summary.ts";
import { newestToUndo } from "../land/newest.ts";
import { newestUndo, reversedPaths, standingPaths, summarize } from "../../store/history.ts";
import { droppedPlans } from "../../store/dropped-plans.ts";
import { openTurns } from "../../store/open-turns.ts";
import type { Step, StepSummary } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { Trees } from "../../store/trees.ts";
import type { Action } from "../land/forecast.ts";
import { type LogEntry, logEntry } from "./inspect.ts";
import { changesFoundBy } from "./moments.ts";
import type { Workspace } from "../workspace.ts";

/** The history as a person reads it. Both lists are newest first. */
export interface Timeline {
  root: string;
  revision: string;
  /** Plans with something left to land. */
  pending: LogEntry[];
  /** Plans that can be brought back, the last to be dropped first. */
  dropped: LogEntry[];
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
  return [
    store.steps.list({ limit: 1 })[0]?.id,
    store.steps.count(),
    droppedPlans(store).length,
    ...openTurns(store).map(({ id }) => id),
  ].join();
}

/** Most plans land whole and stay so, and telling that from the log alone spares opening each one's changes. */
function landedWhole(steps: readonly Step[]): (plan: Step) => boolean {
  const reversed = new Set(steps.flatMap(({ origin }) => origin ?? []));
  const stands = ({ id, parent = id }: Step): boolean => !reversed.has(id) && !reversed.has(parent);
  const whole = steps.filter(
    (step) => step.kind !== "plan" && step.source && !step.covers && !step.parts && stands(step),
  );
  const landings = new Map(whole.map((step) => [step.source, step]));
  return (plan) => landings.get(plan.id)?.summary.files === plan.summary.files;
}

/** An unnamed snapshot of the very tree that the step before it left, as at the end of each turn, would only be an empty row. */
function saysSomething({ kind, message, tree }: Step, index: number, newestFirst: readonly Step[]): boolean {
  return kind !== "snapshot" || message !== undefined || tree !== newestFirst[index + 1]?.tree;
}

function summaryOfFound(store: Store, trees: Trees, id: string): StepSummary {
  try {
    const changes = changesFoundBy(store, store.steps.byId(id)!, trees);
    if (changes.length > MOST_FILES_COUNTED) return summarize(filePairs(changes).map(({ path }) => path));
    const files = summarizeFiles(changes);
    return summarize(
      files.map(({ path }) => path),
      lineTotals(files),
    );
  } catch {
    // One damaged step must not hide the whole history. Selecting it shows the error.
    return summarize([]);
  }
}

function sumUpSnapshots(store: Store, moments: LogEntry[]): void {
  const known = snapshotSummaries.get(store) ?? snapshotSummaries.set(store, new Map()).get(store)!;
  const trees = new Trees(store.blobs);
  for (const [rank, entry] of moments.filter(({ kind }) => kind === "snapshot").entries()) {
    if (rank < SUMMED_SNAPSHOTS && !known.has(entry.id)) known.set(entry.id, summaryOfFound(store, trees, entry.id));
    Object.assign(entry, known.get(entry.id) ?? summarize([]));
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
        .filter(({ state }) => isWaiting(state)),
      dropped: droppedPlans(store).map((plan) => logEntry(store, plan.steps[0])),
      moments: steps
        .filter(({ kind }) => kind !== "plan")
        .filter(saysSomething)
        .map((step) => logEntry(store, step)),
      openTurns: openTurns(store).map(({ id, session = null, message = null }) => ({ id, session, message })),
      notes: workspace.takeNotes(),
    };
  }, "DEFERRED");
  sumUpSnapshots(store, result.moments);
  return result;
}

/** What a plain undo or redo would do now, pinned to its step so that what is confirmed is what is done. */
export function nextReversal(workspace: Workspace, verb: "undo" | "redo"): Promise<Action> {
  return workspace.exclusively(async (store) => {
    const step =
      verb === "undo"
        ? await newestToUndo(workspace, store, { dryRun: true })
        : newestUndo(store, (paths) => paths.length > 0);
    if (!step)
      throw new TxError("NOT_FOUND", "there is nothing to redo", "Choose a step in the timeline to revert that one.");
    const isPartlyDone = step.kind !== "snapshot" && reversedPaths(store, step).size > 0;
    return { kind: "revert", id: step.id, paths: isPartlyDone ? standingPaths(store, step) : undefined };
  });
}
