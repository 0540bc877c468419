import { once } from "node:events";
import { asTxError, errorMessage, type TxError } from "../base/error.ts";
import { compareTrees } from "../snapshot/compare.ts";
import { assertIsProject } from "../snapshot/guards.ts";
import type { OnProgress } from "../snapshot/scan.ts";
import { enclosingTurn } from "../store/open-turns.ts";
import { Trees } from "../store/trees.ts";
import { collectIfDue } from "../workspace/upkeep/auto-gc.ts";
import { appendSnapshot, capture, trackers, unknownNotes } from "../workspace/history/capture.ts";
import { snap, type SnapResult } from "../workspace/history/snapshots.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { serveChanges } from "./change-server.ts";

export interface RecordOptions {
  /** How long the tree must rest before a snapshot; 1,500 by default. */
  quietMs?: number;
  /** Ends the recording. */
  signal: AbortSignal;
  /** Called for the first snapshot, once watching has begun, and for each new one. */
  onSnapshot?: (snapshot: SnapResult) => void;
  /** A failure that the recording outlives. By default it becomes a note. */
  onError?: (error: TxError) => void;
  /** A snapshot has succeeded after such a failure. */
  onRecovery?: () => void;
  /** Told once if the tree has to be polled. By default it becomes a note. */
  onNote?: (note: string) => void;
  /** The session whose open turn has the snapshots at both ends, so that the recorder takes only those between. */
  within?: string;
  onProgress?: OnProgress;
}

export const DEFAULT_QUIET_MS = 1500;
/** A log that never rests must not put snapshots off for ever. */
const MAX_WAIT = { quietPeriods: 10, atLeastMs: 5000 };
const POLL_MS = 5000;

/** Undefined when nothing captured differs from the last snapshot, as when only ignored files came and went. */
function snapIfChanged(
  workspace: Workspace,
  { signal, within: session }: Partial<RecordOptions>,
): Promise<SnapResult | undefined> {
  workspace.reloadSettings();
  return workspace.exclusively(
    async (store): Promise<SnapResult | undefined> => {
      const captured = await capture(workspace, store, { trustsWatcher: true });
      const [last] = store.steps.list({ kinds: ["snapshot"], limit: 1 });
      if (last) {
        const { changes, blind } = compareTrees(new Trees(store.blobs), last.tree!, captured.tree);
        if (changes.length === 0 && blind.every(({ after }) => after === undefined || after[0] === "unknown"))
          return undefined;
      }
      const parent = enclosingTurn(store, session)?.id;
      const watched = parent === undefined || undefined;
      const { id } = appendSnapshot({ project: workspace.project, store }, captured, { session, parent, watched });
      collectIfDue(workspace);
      const { files, bytes, unknown } = captured;
      return { ok: true, id, files, bytes, unknown, unchanged: false, notes: unknownNotes(unknown) };
    },
    { signal },
  );
}

/** Calls `action` once `poke` has not been called for `quietMs`, or has been called for too long. */
function afterRest(quietMs: number, action: () => void): { poke: () => void; cancel: () => void } {
  const longestWait = Math.max(MAX_WAIT.quietPeriods * quietMs, MAX_WAIT.atLeastMs);
  let timer: NodeJS.Timeout | undefined;
  let deadline: number | undefined;
  const act = (): void => {
    deadline = undefined;
    action();
  };
  const poke = (): void => {
    clearTimeout(timer);
    deadline ??= performance.now() + longestWait;
    timer = setTimeout(act, Math.max(0, Math.min(quietMs, deadline - performance.now())));
  };
  return { poke, cancel: () => clearTimeout(timer) };
}

/** Takes a snapshot now, after each rest that follows a change, and when `signal` aborts. Meanwhile it serves hooks. */
export async function record(workspace: Workspace, options: RecordOptions): Promise<void> {
  const { quietMs = DEFAULT_QUIET_MS, signal, onSnapshot, within, onProgress } = options;
  const { onNote = (note) => workspace.note(note) } = options;
  const { onError = (error) => onNote(`the recorder failed: ${error.message}`) } = options;
  assertIsProject(workspace.project);
  const server = serveChanges(workspace);
  const tracker = trackers.get(workspace);
  const blindSpot = (): string | undefined => (tracker ? tracker.blindSpot : "it cannot be watched");
  let queue = Promise.resolve();
  let hasSaidItPolls = false;
  let lastFailure: string | undefined;
  const take = async (waitsUntil?: AbortSignal): Promise<void> => {
    try {
      const snapshot = await snapIfChanged(workspace, { signal: waitsUntil, within });
      if (blindSpot() && !hasSaidItPolls) onNote(`the tree is scanned every few seconds: ${blindSpot()}`);
      hasSaidItPolls ||= blindSpot() !== undefined;
      if (lastFailure !== undefined) options.onRecovery?.();
      lastFailure = undefined;
      if (snapshot) onSnapshot?.(snapshot);
    } catch (error) {
      if (!waitsUntil?.aborted && errorMessage(error) !== lastFailure) onError(asTxError(error));
      lastFailure = errorMessage(error);
    }
  };
  const takeInTurn = (): Promise<void> => (queue = queue.then(() => (signal.aborted ? undefined : take(signal))));
  const { poke, cancel } = afterRest(quietMs, takeInTurn);
  tracker?.listeners.add(poke);
  // This also keeps the process alive.
  const poll = setInterval(() => blindSpot() && poke(), POLL_MS);
  try {
    const first = within === undefined ? await snap(workspace, { onProgress }) : undefined;
    await takeInTurn();
    if (first) onSnapshot?.(first);
    if (!signal.aborted) await once(signal, "abort");
    await queue;
    if (first) await take();
  } finally {
    clearInterval(poll);
    tracker?.listeners.delete(poke);
    cancel();
    server.close();
  }
}
