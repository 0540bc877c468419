import fs from "node:fs";

/** File times come from a coarser clock, which runs up to one tick behind. */
export const FILE_CLOCK_LAG_MS = 20;

/** The modes of what txedit keeps for itself, which may hold the text of private files. */
export const PRIVATE_FOLDER = 0o700;
export const PRIVATE_FILE = 0o600;

let bypasses = 0;

/** True while txedit's own I/O runs. The node:fs redirect then steps aside. */
export function isRealDisk(): boolean {
  return bypasses > 0;
}

/** Runs synchronous work against the real disk. Saved fs functions call back into patched ones, so saving them is not enough. */
export function withRealDisk<T>(work: () => T): T {
  bypasses++;
  try {
    return work();
  } finally {
    bypasses--;
  }
}

type SyncName = Extract<keyof typeof fs, `${string}Sync`>;

/** node:fs's synchronous calls, always on the real disk. Code that can run during a script uses this, never node:fs. */
export const disk = {} as Pick<typeof fs, SyncName>;

for (const name of Object.keys(fs).filter((key): key is SyncName => key.endsWith("Sync"))) {
  const original: unknown = fs[name];
  if (typeof original !== "function") continue;
  const call = (...args: unknown[]): unknown => {
    bypasses++;
    try {
      return original(...args);
    } finally {
      bypasses--;
    }
  };
  Object.assign(disk, { [name]: call });
}

/** A file's text, or undefined where no file stands. */
export function readOptionalText(file: string): string | undefined {
  try {
    return disk.statSync(file, { throwIfNoEntry: false })?.isFile() ? disk.readFileSync(file, "utf8") : undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
    throw error;
  }
}

/** What this user may still write to the disk that holds a folder. */
export function freeBytes(folder: string): number {
  const { bavail, bsize } = disk.statfsSync(folder);
  return bavail * bsize;
}
