import { isWaiting } from "../../store/history.ts";
import { TxError } from "../../base/error.ts";
import { newestToUndo } from "../land/newest.ts";
import { newestUndo, reversedPaths, standingPaths } from "../../store/history.ts";
import { droppedPlans } from "../../store/dropped-plans.ts";
import { openTurns } from "../../store/open-turns.ts";
import type { Step } from "../../store/steps.ts";
import { NEWEST_TRY } from "../../store/tries.ts";
import { withTries } from "../commands/last-try.ts";
import type { Action } from "../land/forecast.ts";
import { type LogEntry, logEntry } from "./inspect.ts";
import { momentsOf } from "./timeline-moments.ts";
import type { Workspace } from "../workspace.ts";

/** The history as a person reads it. Both lists are newest first. */
export interface Timeline {
  root: string;
  revision: string;
  /** Plans with something left to land. */
  pending: LogEntry[];
  /** Plans that can be brought back, the last to be dropped first. */
  dropped: LogEntry[];
  /** Turns, landings and snapshots. A snapshot's summary is of what it found changed. */
  moments: LogEntry[];
  openTurns: { id: string; session: string | null; message: string | null }[];
  notes: string[];
}

/** Differs whenever the timeline does, and is cheap enough to ask for several times a second. */
export function revisionOf({ store }: Workspace): string {
  return [
    store.steps.list({ limit: 1 })[0]?.id,
    store.steps.count(),
    droppedPlans(store).length,
    store.fact(NEWEST_TRY),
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

export async function timeline(workspace: Workspace): Promise<Timeline> {
  const store = await workspace.ready();
  const { steps, ...rest } = store.database.transaction(() => {
    const all = store.steps.list();
    const hasLanded = landedWhole(all);
    return {
      root: workspace.project.root,
      revision: revisionOf(workspace),
      pending: all
        .filter((step) => step.kind === "plan" && !hasLanded(step))
        .map((plan) => logEntry(store, plan))
        .filter(({ state }) => isWaiting(state)),
      dropped: droppedPlans(store).map((plan) => logEntry(store, plan.steps[0])),
      steps: all.filter(({ kind }) => kind !== "plan"),
      openTurns: openTurns(store).map(({ id, session = null, message = null }) => ({ id, session, message })),
      notes: workspace.takeNotes(),
    };
  }, "DEFERRED");
  const { moments, unsummed } = momentsOf(store, steps);
  // A revision that no longer matches makes the reader ask again, for the rest.
  const pending = await withTries(workspace, rest.pending);
  return { ...rest, pending, moments, revision: unsummed > 0 ? `${rest.revision} but ${unsummed}` : rest.revision };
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
