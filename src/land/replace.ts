import fs from "node:fs";
import { disk, withRealDisk } from "../base/disk.ts";
import { TxError } from "../base/error.ts";
import { type Entry, sameEntry } from "../change/entry.ts";
import { entryOfStats, lstatIfPresent } from "../tree/disk-entry.ts";

const closing = new Set<Promise<void>>();

function closeInBackground(descriptor: number): void {
  // It was only read, so a failure to close it loses nothing.
  const closed: Promise<void> = new Promise<unknown>((resolve) =>
    withRealDisk(() => fs.close(descriptor, resolve)),
  ).then(() => void closing.delete(closed));
  closing.add(closed);
}

/**
 * Takes the last look at a path, and replaces it if it still holds what is expected. It reads the bytes again: a
 * timestamp never permits an overwrite. The old file stays open until it is replaced, because freeing its blocks can
 * take a millisecond: that then falls to a close in the background, and not to the rename.
 */
export function replacing(file: string, shown: string, expected: Entry, replace: () => void): void {
  const stats = lstatIfPresent(file);
  const held = stats?.isFile() && process.platform !== "win32" ? disk.openSync(file, "r") : undefined;
  try {
    const found = entryOfStats(file, stats, () => disk.readFileSync(held ?? file));
    if (!sameEntry(found, expected)) {
      const message = `${shown} changed while txedit was writing`;
      throw new TxError("CONFLICT", message, "Run the command again.", { paths: [shown] });
    }
    replace();
  } finally {
    if (held !== undefined) closeInBackground(held);
  }
}

/** Waits while more than `most` replaced files are still open. */
export async function releaseReplaced(most: number): Promise<void> {
  if (closing.size > most) await Promise.all([...closing].slice(0, closing.size - most));
}
