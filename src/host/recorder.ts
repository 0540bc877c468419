import type Parcel from "@parcel/watcher";
import { asTxError, errorMessage, type TxError } from "../base/error.ts";
import { loadPackage } from "../base/packages.ts";
import { compareTrees } from "../snapshot/compare.ts";
import { assertIsProject } from "../snapshot/guards.ts";
import type { OnProgress } from "../snapshot/scan.ts";
import { enclosingTurn } from "../store/open-turns.ts";
import { Trees } from "../store/trees.ts";
import { storesFolder } from "../tree/state-folder.ts";
import { LOCAL_STORE_FOLDER } from "../tree/root.ts";
import { collectIfDue } from "../workspace/upkeep/auto-gc.ts";
import { appendSnapshot, capture, trackers, unknownNotes } from "../workspace/history/capture.ts";
import { serveChanges } from "../host/change-server.ts";
import { snap, type SnapResult } from "../workspace/history/snapshots.ts";
import type { Workspace } from "../workspace/workspace.ts";

export { type ChangeServer, serveChanges } from "../host/change-server.ts";

export interface RecordOptions {
  /** How long the tree must rest before a snapshot; 1,500 by default. */
  quietMs?: number;
  /** Ends the recording. */
  signal: AbortSignal;
  /** Called for the first snapshot, once watching has begun, and for each new one. */
  onSnapshot?: (snapshot: SnapResult) => void;
  /** A failure that the recording outlives. By default it becomes a note. */
  onError?: (error: TxError) => void;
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
      const { id } = appendSnapshot(store, captured, { session, parent: enclosingTurn(store, session)?.id });
      collectIfDue(workspace);
      const { files, bytes, unknown } = captured;
      return { ok: true, id, files, bytes, unknown, unchanged: false, notes: unknownNotes(unknown) };
    },
    { signal },
  );
}

/** Calls `onChange` when the tree may have changed, and gives what stops that. With no watcher to be had, it polls. */
async function subscribe(
  workspace: Workspace,
  onChange: () => void,
  report: (error: unknown) => void,
): Promise<() => unknown> {
  const { project } = workspace;
  const names = [".git", LOCAL_STORE_FOLDER, ...project.settings.generatedFolders];
  const ignore = [storesFolder(project.state), ...names.flatMap((name) => [`**/${name}`, `**/${name}/**`])];
  try {
    const subscription = await loadPackage<typeof Parcel>("@parcel/watcher").subscribe(
      project.root,
      (error) => {
        if (error) report(error);
        onChange();
      },
      { ignore },
    );
    return () => subscription.unsubscribe().catch(report);
  } catch (error) {
    report(new Error(`the tree cannot be watched, so it is scanned every few seconds: ${errorMessage(error)}`));
    const timer = setInterval(onChange, POLL_MS);
    return () => clearInterval(timer);
  }
}

/** Takes a snapshot now, after each quiet period that follows a change, and when `signal` aborts; then it settles. Meanwhile it serves hooks. */
export async function record(workspace: Workspace, options: RecordOptions): Promise<void> {
  const { quietMs = DEFAULT_QUIET_MS, signal, onSnapshot, onError, within, onProgress } = options;
  assertIsProject(workspace.project);
  const report = (error: unknown): void =>
    onError ? onError(asTxError(error)) : workspace.note(`the recorder failed: ${errorMessage(error)}`);
  let queue: Promise<unknown> = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  let deadline: number | undefined;
  const take = (waitsUntil?: AbortSignal): void => {
    deadline = undefined;
    queue = queue
      .then(() => snapIfChanged(workspace, { signal: waitsUntil, within }))
      .then((snapshot) => snapshot && onSnapshot?.(snapshot))
      .catch((error: unknown) => waitsUntil?.aborted || report(error));
  };
  const onChange = (): void => {
    clearTimeout(timer);
    if (signal.aborted) return;
    deadline ??= performance.now() + Math.max(MAX_WAIT.quietPeriods * quietMs, MAX_WAIT.atLeastMs);
    timer = setTimeout(take, Math.max(0, Math.min(quietMs, deadline - performance.now())), signal);
  };

  const server = serveChanges(workspace);
  // The tracker also sees into folders made inside new folders, which @parcel/watcher can miss.
  const listeners = trackers.get(workspace)?.listeners.add(onChange);
  const unsubscribe = await subscribe(workspace, onChange, report);
  const keepAlive = setInterval(() => {}, POLL_MS);
  try {
    const first = within === undefined ? await snap(workspace, { onProgress }) : undefined;
    if (!signal.aborted) take(signal);
    await queue;
    if (first) onSnapshot?.(first);
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve, { once: true }));
    clearTimeout(timer);
    if (first) take();
    await queue;
  } finally {
    clearInterval(keepAlive);
    listeners?.delete(onChange);
    await unsubscribe();
    clearTimeout(timer);
    server.close();
  }
}
