import { type Changeset, significant } from "../change/changeset.ts";
import { coveredPaths, type Family, type Progress, progressOf } from "./progress.ts";
import { LANDING_KINDS, type Step, type StepSummary } from "./steps.ts";
import type { Store } from "./store.ts";

const SUMMARY_PATHS = 3;

export function summarize(paths: readonly string[], lines: { added?: number; removed?: number } = {}): StepSummary {
  return { files: paths.length, paths: paths.slice(0, SUMMARY_PATHS), ...lines };
}

function pathsOf(changes: Changeset): string[] {
  return significant(changes).map(({ path }) => path);
}

/** For each path of a step's chain, the newest undo or redo that dealt with it. */
function newestReversals(store: Store, step: Step): Map<string, Step> {
  const reversals = store.steps.reversalsOf(step.origin ?? step.id);
  return new Map(
    reversals.flatMap((reversal) => coveredPaths(store, reversal).map((path) => [path, reversal] as const)),
  );
}

/** A step inside a turn is taken back with it, unless it is an undo. */
function turnAround(store: Store, step: Step): Step | undefined {
  return step.parent !== undefined && step.kind !== "undo" ? store.steps.byId(step.parent) : undefined;
}

/** The paths where this landing or turn has been taken back, in whole or in part. */
function touchedByReversals(store: Store, step: Step): Set<string> {
  const isOpposite = (reversal: Step): boolean => (reversal.kind === "undo") !== (step.kind === "undo");
  const own = [...newestReversals(store, step)].filter(([, reversal]) => isOpposite(reversal)).map(([path]) => path);
  const turn = turnAround(store, step);
  return new Set([...own, ...(turn ? touchedByReversals(store, turn) : [])]);
}

/** The undos and redos of a step's chain, and of its turn's. */
function allReversals(store: Store, step: Step): Step[] {
  const turn = turnAround(store, step);
  return [...store.steps.reversalsOf(step.origin ?? step.id), ...(turn ? allReversals(store, turn) : [])];
}

function familyOf(store: Store, step: Step, members: readonly Step[], changes?: Changeset): Family {
  return {
    step,
    members,
    changes: () => changes ?? store.changesOf(step),
    movedTo: (path) => movedSince(store, step, path),
  };
}

/**
 * How far this landing or turn has been taken back. What is undone is never stored: it is read off the log.
 * A snapshot holds no changes, so give those that it found.
 */
export function reversedProgress(store: Store, step: Step, changes?: Changeset): Progress {
  const reversals = allReversals(store, step);
  const paths = reversals.length > 0 ? touchedByReversals(store, step) : new Set<string>();
  return progressOf(store, familyOf(store, step, reversals, changes), paths);
}

/** The paths where all of this landing or turn has been taken back. */
export function reversedPaths(store: Store, step: Step, changes?: Changeset): Set<string> {
  return reversedProgress(store, step, changes).paths;
}

/** The paths where this landing or turn still stands. */
export function standingPaths(store: Store, step: Step): string[] {
  const reversed = reversedPaths(store, step);
  return pathsOf(store.changesOf(step)).filter((path) => !reversed.has(path));
}

/** How much of a plan has landed and is not undone. */
export function landedProgress(store: Store, plan: Step): Progress {
  const reversed = plan.reverses === undefined ? undefined : store.steps.byId(plan.reverses);
  if (reversed)
    return progressOf(store, familyOf(store, plan, allReversals(store, reversed)), touchedByReversals(store, reversed));
  const landings = store.steps.landingsOf(plan.source ?? plan.id);
  const paths = landings.flatMap((landing) => {
    const undone = reversedPaths(store, landing);
    return coveredPaths(store, landing).filter((path) => !undone.has(path));
  });
  const members = landings.flatMap((landing) => [landing, ...allReversals(store, landing)]);
  return progressOf(store, familyOf(store, plan, members), new Set(paths));
}

/** The paths of a plan where all has landed and is not undone. */
export function landedPaths(store: Store, plan: Step): Set<string> {
  return landedProgress(store, plan).paths;
}

export type StepState = "pending" | "replaced" | "partly landed" | "landed" | "partly undone" | "undone";

export function isWaiting(state: StepState | null): boolean {
  return state === "pending" || state === "partly landed";
}

/** A plan waits until some of it lands or another goes on from it, and again once that is undone or dropped. */
function stateOfPlan(store: Store, plan: Step): StepState {
  const { paths: landed, partly } = landedProgress(store, plan);
  if (partly.size > 0) return "partly landed";
  if (landed.size === 0) return store.steps.replacementOf(plan) ? "replaced" : "pending";
  const paths = pathsOf(store.changesOf(plan));
  if (paths.every((path) => landed.has(path))) return "landed";
  return paths.some((path) => landed.has(path)) ? "partly landed" : "pending";
}

/** The plans that a draft has gone on from, the nearest first. */
export function earlierForms(store: Store, { replaces }: Step): Step[] {
  const earlier = replaces === undefined ? undefined : store.steps.byId(replaces);
  return earlier ? [earlier, ...earlierForms(store, earlier)] : [];
}

/** Snapshots have no state. */
export function stateOf(store: Store, step: Step): StepState | undefined {
  if (step.kind === "snapshot") return undefined;
  if (step.kind === "plan") return stateOfPlan(store, step);
  const { paths: reversed, partly } = reversedProgress(store, step);
  if (partly.size > 0) return "partly undone";
  if (reversed.size === 0) return "landed";
  const standing = standingPaths(store, step).length;
  if (standing === 0) return "undone";
  return standing === pathsOf(store.changesOf(step)).length ? "landed" : "partly undone";
}

/** A step inside a closed turn is undone with that turn. */
function isOutermost(store: Store, step: Step): boolean {
  return step.parent === undefined || store.steps.byId(step.parent) === undefined;
}

/** What a plain `undo` takes: the newest outermost step that still stands at a chosen path. */
export function newestStanding(
  store: Store,
  isWanted: (paths: string[]) => boolean,
  session?: string,
): Step | undefined {
  const steps = store.steps.list({ kinds: ["apply", "restore", "turn"] });
  const ofSession = steps.filter((step) => session === undefined || step.session === session);
  return ofSession.find((step) => isOutermost(store, step) && isWanted(standingPaths(store, step)));
}

/** What `redo` takes: the newest undo that is still the last word on a chosen path, or on a hunk of one. */
export function newestUndo(store: Store, isWanted: (paths: string[]) => boolean): Step | undefined {
  return store.steps.list({ kinds: ["undo"] }).find((undo) => {
    const newest = newestReversals(store, undo);
    const paths = pathsOf(store.changesOf(undo));
    const superseded = new Set(paths.filter((path) => newest.get(path)?.id !== undo.id));
    const redone = progressOf(store, familyOf(store, undo, allReversals(store, undo)), superseded).paths;
    return isWanted(paths.filter((path) => !redone.has(path)));
  });
}

/** Where the file at `path` went, by the moves that landed after `step`. */
export function movedSince(store: Store, step: Step, path: string): string | undefined {
  let end = path;
  for (const later of store.steps.since(step.seq, [...LANDING_KINDS, "turn"]))
    end = store.changesOf(later).find(({ from }) => from === end)?.path ?? end;
  return end === path ? undefined : end;
}
