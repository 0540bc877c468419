import path from "node:path";
import { disk, FILE_CLOCK_LAG_MS } from "../base/disk.ts";
import { type Finding, findingsFor } from "../base/finding.ts";
import type { Changeset } from "../change/changeset.ts";

/** The added files that are older than `since` and match no captured file: they were moved here from somewhere that no snapshot looks. */
export function movedIn(root: string, changes: Changeset, since: number): string[] {
  const known = new Set(changes.flatMap(({ before }) => (before.kind === "file" ? [before.content.hash] : [])));
  const isOlder = (file: string): boolean => {
    const stats = disk.lstatSync(path.join(root, file), { throwIfNoEntry: false });
    return stats !== undefined && (stats.birthtimeMs || stats.mtimeMs) < since - FILE_CLOCK_LAG_MS;
  };
  return changes
    .filter(
      ({ path: file, before, after }) =>
        before.kind === "absent" && after.kind === "file" && !known.has(after.content.hash) && isOlder(file),
    )
    .map((change) => change.path);
}

/** For an undo or a restore: the uncaptured paths that have gone, and the removed files that may be their only copy. */
export function losses(vanished: readonly string[], older: readonly string[], removed: readonly string[]): Finding[] {
  const mayHaveMoved = vanished.some((file) => path.basename(file) !== ".git");
  return [
    ...findingsFor("lost", vanished, "gone, and never captured, so NOT brought back (if moved, move back by hand)"),
    ...findingsFor(
      "only-copy",
      removed.filter((file) => mayHaveMoved || older.includes(file)),
      "removed as new, but may be the only copy of something uncaptured that was moved (the undo id brings them back)",
    ),
  ];
}
