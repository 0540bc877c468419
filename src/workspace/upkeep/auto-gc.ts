import { errorMessage } from "../../base/error.ts";
import { entryFile } from "../../base/packages.ts";
import { type Ending, startDetached } from "../../base/programs.ts";
import { keepReserve, withReserve } from "../../store/reserve.ts";
import { fileBytes } from "../../store/space.ts";
import type { Store } from "../../store/store.ts";
import type { Workspace } from "../workspace.ts";

export const DAY_MS = 24 * 60 * 60 * 1000;
const LAST_GC = "last gc";
/** Set while the last gc has left the store above `gc.maxBytes`, or has not finished: the store's size then. */
const OVERSIZED = "oversized";
/** A store that gc could not make fit is tried again when it has grown by this factor, or after this time. */
const RETRY = { growth: 1.25, afterMs: 10 * 60 * 1000 };
/** A smaller store has too little to free to be worth a reserve for gc. */
const WORTH_A_RESERVE_BYTES = 256 << 10;

/** Notes that a gc has begun or ended, so that the next is not started too soon. */
export function recordCollection(store: Store, maxBytes: number): void {
  const bytes = fileBytes(store.database);
  withReserve(store.folder, () =>
    store.database.transaction(() => {
      store.setFact(LAST_GC, Date.now());
      store.setFact(OVERSIZED, maxBytes > 0 && bytes > maxBytes ? bytes : undefined);
    }),
  );
}

function isDue(store: Store, bytes: number, maxBytes: number): boolean {
  // A store that was never collected is as old as its first step.
  const last = store.fact<number>(LAST_GC) ?? store.steps.oldest()?.time;
  if (last === undefined) return false;
  const waited = Math.abs(Date.now() - last);
  if (waited >= DAY_MS) return true;
  if (maxBytes === 0 || bytes <= maxBytes) return false;
  return bytes > RETRY.growth * (store.fact<number>(OVERSIZED) ?? 0) || waited >= RETRY.afterMs;
}

/**
 * Call it after each step. Once a day, and when the store outgrows `gc.maxBytes`, it starts `txedit gc --auto` as a
 * process of its own, so that no result waits for that or fails with it.
 */
export function collectIfDue(workspace: Workspace): void {
  const { root, settings } = workspace.project;
  try {
    const { store } = workspace;
    const bytes = fileBytes(store.database);
    if (bytes >= WORTH_A_RESERVE_BYTES) keepReserve(store.folder);
    if (!settings.gc.auto || !isDue(store, bytes, settings.gc.maxBytes)) return;
    recordCollection(store, settings.gc.maxBytes);
    const onFailure = ({ error, how }: Ending): unknown => error && workspace.note(`automatic gc ${how}`);
    startDetached([process.execPath, entryFile("txedit"), "gc", "--auto"], onFailure, root);
  } catch (error) {
    workspace.note(`automatic gc could not start: ${errorMessage(error)}`);
  }
}
