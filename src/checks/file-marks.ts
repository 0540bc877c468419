import path from "node:path";
import { type Finding, findingsFor } from "../base/finding.ts";
import { type Change, type Changeset, movesOf } from "../change/changeset.ts";
import type { Entry } from "../change/entry.ts";
import type { TreeView } from "../tree/view.ts";

const OWNER_WRITE = 0o200;

function isReadOnly(entry: Entry): boolean {
  return entry.kind === "file" && (entry.mode & OWNER_WRITE) === 0;
}

function rewrites({ before, after }: Change): boolean {
  return before.kind === "file" && after.kind === "file" && !before.content.equals(after.content);
}

/** Files that would get new content and stay read-only. A rename would succeed there, but the mark says not to. */
export function checkReadOnly(changes: Changeset): Finding[] {
  const paths = changes
    .filter((change) => isReadOnly(change.before) && isReadOnly(change.after) && rewrites(change))
    .map((change) => change.path);
  return findingsFor("read-only", paths, "read-only, so landing will be refused until it is made writable");
}

/** A landing replaces a file by a rename, which parts it from its other names. */
export function checkHardLinks(disk: TreeView, changes: Changeset, hasLanded: boolean): Finding[] {
  const moves = movesOf(changes);
  const hasOtherNames = (change: Change): boolean =>
    change.before.kind === "file" && (disk.stats(path.join(disk.project.root, change.path))?.nlink ?? 0) > 1;
  const paths = changes
    .filter((change) => hasOtherNames(change) && (moves.has(change.path) || rewrites(change)))
    .map((change) => change.path);
  const what = hasLanded ? "hard link broken" : "hard link will break";
  return findingsFor("hard-link", paths, `${what}; its other names keep the old bytes`);
}
