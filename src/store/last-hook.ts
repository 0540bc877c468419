import path from "node:path";
import { disk, readOptionalText, PRIVATE_FILE } from "../base/disk.ts";
import { withReserve } from "./reserve.ts";

export interface FiredHook {
  /** ISO 8601. */
  time: string;
  agent: string;
  does: string;
  session?: string;
}

const FILE = "last-hook.json";

/** A plain file, since a hook that asks a watcher never opens the database. */
export function recordHook(folder: string, hook: Omit<FiredHook, "time">): void {
  const temporary = path.join(folder, `${FILE}.${process.pid}`);
  const text = JSON.stringify({ ...hook, time: new Date().toISOString() });
  withReserve(folder, () => disk.writeFileSync(temporary, text, { mode: PRIVATE_FILE }));
  // Renaming over a file makes ext4 flush it first, which would cost more than the rest of the hook.
  disk.rmSync(path.join(folder, FILE), { force: true });
  disk.renameSync(temporary, path.join(folder, FILE));
}

export function lastHook(folder: string): FiredHook | undefined {
  const text = readOptionalText(path.join(folder, FILE));
  return text ? (JSON.parse(text) as FiredHook) : undefined;
}
