import type { Key } from "../../language/data/key-path.ts";
import { getKey, setKey, unsetKey } from "../../language/data/keys.ts";
import type { Stage } from "../../stage/stage.ts";

/** Calls on the keys of JSON, YAML and TOML files. A key is `a.b[0].c`, or an array of its parts. */
export interface KeyCalls {
  /** The value at a key. It throws for a key that is missing. The key `[]` gives the whole file. */
  get<T = unknown>(path: string, key: Key): T;
  /**
   * Sets a key, making any missing parents, and changes no other byte. An index equal to the length appends.
   * @example tx.set("package.json", "scripts.test", "vitest")
   */
  set(path: string, key: Key, value: unknown): void;
  /** Removes a key or a list's item, with its line and its comma. */
  unset(path: string, key: Key): void;
}

export function keyCalls(stage: () => Stage): KeyCalls {
  return {
    get: <T>(path: string, key: Key) => getKey(stage(), path, key) as T,
    set: (path, key, value) => setKey(stage(), path, key, value),
    unset: (path, key) => unsetKey(stage(), path, key),
  };
}
