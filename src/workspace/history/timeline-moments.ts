// The rows of the timeline. A snapshot is listed as what it found changed, and one that found nothing is folded away.
import { filePairs } from "../../change/changeset.ts";
import { summarizeFiles } from "../../change/file-diff.ts";
import { lineTotals } from "../../change/file-summary.ts";
import { reversedPaths, type StepState, summarize } from "../../store/history.ts";
import type { Step, StepSummary } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { Trees } from "../../store/trees.ts";
import { type LogEntry, logEntry } from "./inspect.ts";
import { foundBySnapshot } from "./unrecorded.ts";

/** Summing up a snapshot compares two trees. So each is summed once, the newest first, and only so many at a time. */
const SUMMED_AT_FIRST = 40;
const SUMMED_LATER = 200;
const MOST_FILES_COUNTED = 50;

/** Undefined for a snapshot that cannot be read. */
type Summaries = Map<string, StepSummary | undefined>;
const summariesByStore = new WeakMap<Store, Summaries>();

function summaryOfFound(store: Store, trees: Trees, snapshot: Step): StepSummary | undefined {
  try {
    const { changes, isIncomplete } = foundBySnapshot(store, snapshot, trees);
    const paths = filePairs(changes).map(({ path }) => path);
    const countsLines = !isIncomplete && paths.length <= MOST_FILES_COUNTED;
    return summarize(paths, countsLines ? lineTotals(summarizeFiles(changes)) : {});
  } catch {
    // One damaged step must not hide the whole history. Selecting it shows the error.
    return undefined;
  }
}

/** Returns how many snapshots are left for a later call. */
function sumUp(store: Store, newestFirst: readonly Step[], summaries: Summaries): number {
  const trees = new Trees(store.blobs);
  let allowance = summaries.size === 0 ? SUMMED_AT_FIRST : SUMMED_LATER;
  for (const [index, step] of newestFirst.entries()) {
    if (step.kind !== "snapshot" || summaries.has(step.id)) continue;
    const repeatsTree = step.tree === newestFirst[index + 1]?.tree;
    if (repeatsTree) summaries.set(step.id, summarize([]));
    else if (allowance-- > 0) summaries.set(step.id, summaryOfFound(store, trees, step));
  }
  return Math.max(0, -allowance);
}

function stateOfReverted(store: Store, snapshot: Step): StepState | null {
  const { changes } = foundBySnapshot(store, snapshot);
  const reversed = reversedPaths(store, snapshot, changes);
  if (reversed.size === 0) return null;
  return filePairs(changes).every(({ path }) => reversed.has(path)) ? "undone" : "partly undone";
}

export function momentsOf(store: Store, newestFirst: readonly Step[]): { moments: LogEntry[]; unsummed: number } {
  const summaries = summariesByStore.get(store) ?? summariesByStore.set(store, new Map()).get(store)!;
  const unsummed = sumUp(store, newestFirst, summaries);
  const reverted = new Set(newestFirst.flatMap(({ origin }) => origin ?? []));
  const neverReverted = ({ id, origin = id, parent = id }: Step): boolean =>
    !reverted.has(origin) && !reverted.has(parent);
  // The oldest stays, as the tree that all the rest starts from.
  const isEmpty = (step: Step): boolean =>
    step.message === undefined && summaries.get(step.id)?.files === 0 && step !== newestFirst.at(-1);
  const rowOf = (step: Step): LogEntry => {
    if (step.kind !== "snapshot") return logEntry(store, step, neverReverted(step) ? "landed" : undefined);
    const summary = summaries.get(step.id);
    const state = summary && reverted.has(step.id) ? stateOfReverted(store, step) : null;
    return { ...logEntry(store, step), ...(summary ?? summarize([])), state };
  };
  return { moments: newestFirst.filter((step) => !isEmpty(step)).map(rowOf), unsummed };
}
