import { TxError } from "../../base/error.ts";
import { shortList } from "../../base/wording.ts";
import { type Journal, JOURNAL } from "../../land/recover.ts";
import type { OnProgress } from "../../snapshot/scan.ts";
import { droppedPlans, withDroppedPlans } from "../../store/dropped-plans.ts";
import { LAST_STOPPED } from "../../store/open-turns.ts";
import { Reach } from "../../store/reachable.ts";
import { explainIfDiskFull, withReserve } from "../../store/reserve.ts";
import { inPortions } from "../../store/space.ts";
import { StatCache } from "../../store/stat-cache.ts";
import type { Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { forgetOldTries } from "../../store/tries.ts";

function assertSound(reach: Reach, steps: readonly Step[], onProgress?: OnProgress): void {
  const isDamaged = (step: Step, index: number): boolean => {
    onProgress?.("gc", index, steps.length);
    return !reach.step(step);
  };
  const damaged = steps.filter(isDamaged).map(({ id }) => id);
  if (damaged.length === 0) return;
  throw new TxError(
    "CORRUPT",
    `the store is damaged, so what these steps need cannot be told: ${shortList(damaged)}`,
    `Nothing was removed. Run \`txedit doctor --repair\`, or give them up: txedit drop ${damaged.join(" ")}`,
  );
}

/** All that the store needs now, and the newest step that was looked at. */
function findNeeded(store: Store, onProgress?: OnProgress): { reach: Reach; seq: number } {
  store.setFact(LAST_STOPPED, undefined);
  withDroppedPlans(store, () => forgetOldTries(store));
  const reach = new Reach(store);
  const steps = store.steps.list();
  assertSound(reach, steps, onProgress);
  reach.openTurns();
  for (const plan of droppedPlans(store)) for (const step of plan.steps) reach.step(step);
  const journal = store.fact<Journal>(JOURNAL);
  if (journal) reach.changes(journal.changes);
  return { reach, seq: steps[0]?.seq ?? 0 };
}

function deleteUnneeded(store: Store, { reach, seq }: { reach: Reach; seq: number }): void {
  const { database } = store;
  const deleteEach = (keys: string[], deleteSome: (some: string[]) => void): void =>
    inPortions(database, keys.length, (start, end) => database.transaction(() => deleteSome(keys.slice(start, end))));
  const cache = new StatCache(database);
  const staleFolders = cache.foldersWhere((tree) => !reach.hasTree(tree));
  deleteEach(staleFolders, (folders) => cache.forget(folders));
  const hashes = database.all<{ hash: string }>("SELECT hash FROM blobs ORDER BY rowid").map(({ hash }) => hash);
  const isUnneeded = (hash: string): boolean => !reach.hashes.has(hash);
  deleteEach(hashes.filter(isUnneeded), (some) => {
    // A plan is stored without the lock, and may use content that nothing needed a moment ago.
    assertSound(reach, store.steps.since(seq, ["plan"]));
    for (const hash of some.filter(isUnneeded)) database.run("DELETE FROM blobs WHERE hash = ?", hash);
  });
}

/**
 * Runs `removeSteps` whole or not at all, then deletes the content that nothing needs. That takes many small
 * transactions, which fit on a nearly full disk; if they stop, the next sweep finishes. The caller holds the lock.
 */
export function sweepAfter<T>(store: Store, removeSteps: () => T, onProgress?: OnProgress): T {
  try {
    const { removed, needed } = withReserve(store.folder, () =>
      store.database.transaction(() => ({ removed: removeSteps(), needed: findNeeded(store, onProgress) })),
    );
    deleteUnneeded(store, needed);
    return removed;
  } catch (error) {
    throw explainIfDiskFull(error, store.folder, "remove anything safely");
  }
}
