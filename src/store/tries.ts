// Each plan's last try. Steps never change, so a try is a fact beside its plan.
import type { Store } from "./store.ts";

export interface StoredTry {
  command: string;
  passed: boolean;
  exitCode: number;
  /** Completes a sentence about the command, as in "exited with 1". */
  how: string;
  /** ISO 8601. */
  time: string;
  /** The end of what the command printed. */
  output: string;
  /** The hash of the tree that the plan was tried on. */
  tree: string;
}

const PREFIX = "try of ";
/** The time of the newest try, which tells the studio that there is news. */
export const NEWEST_TRY = "newest try";

export function lastTryOf(store: Store, plan: string): StoredTry | undefined {
  return store.fact<StoredTry>(PREFIX + plan);
}

export function saveTry(store: Store, plan: string, tried: StoredTry): void {
  store.database.transaction(() => {
    store.setFact(PREFIX + plan, tried);
    store.setFact(NEWEST_TRY, tried.time);
  });
}

/** Forgets the tries of plans that are gone. */
export function forgetOldTries({ database }: Store): void {
  database.run("DELETE FROM facts WHERE name GLOB ? AND name NOT IN (SELECT ? || id FROM steps)", `${PREFIX}*`, PREFIX);
}
