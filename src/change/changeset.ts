import { addTo, inBatches } from "../base/collections.ts";
import { keepHeapSmall } from "../base/heap.ts";
import { type Entry, isLeaf, sameEntry } from "./entry.ts";

export interface Change {
  /** Relative to the root, with forward slashes. */
  readonly path: string;
  readonly before: Entry;
  readonly after: Entry;
  /** The path that `after` was moved from. That path has a change of its own. */
  readonly from?: string;
  /** In place of `from`, where a move replaced a file or its old path was filled again. Both are chosen together. */
  readonly tiedTo?: string;
}

/** Sorted by path, so a folder comes before what it holds. */
export type Changeset = readonly Change[];

export function comparePaths(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

/** From this many changes on, their bookkeeping alone takes tens of megabytes. */
const VERY_MANY_CHANGES = 20_000;

/** Sorts, drops what changes nothing, and keeps a move only where one path is vacated and the other filled. */
export function toChangeset(changes: Iterable<Change>): Changeset {
  const real = [...changes]
    .filter(({ before, after }) => !sameEntry(before, after))
    .sort((a, b) => comparePaths(a.path, b.path));
  if (real.length >= VERY_MANY_CHANGES) keepHeapSmall();
  const vacated = new Map(
    real.filter(({ before, after }) => isLeaf(before) && !isLeaf(after)).map(({ path, before }) => [path, before.kind]),
  );
  return real.map((change) => {
    const { path, before, after, from } = change;
    if (from === undefined) return change;
    if (isLeaf(before) || vacated.get(from) !== after.kind) return { path, before, after, tiedTo: from };
    vacated.delete(from);
    return change;
  });
}

/** Source path to destination path. */
export function movesOf(changes: Changeset): Map<string, string> {
  return new Map(changes.flatMap(({ from, path }) => (from === undefined ? [] : [[from, path] as const])));
}

export function invert(changes: Changeset): Changeset {
  const moves = movesOf(changes);
  return changes.map(({ path, before, after, tiedTo }) => ({
    path,
    before: after,
    after: before,
    from: moves.get(path),
    tiedTo,
  }));
}

/** The one change that does `first` and then `second`. A file that both move has moved once. */
export function compose(first: Changeset, second: Changeset): Changeset {
  const earlier = new Map(first.map((change) => [change.path, change]));
  const composed = new Map(earlier);
  for (const { path, before, after, from, tiedTo } of second) {
    const source = earlier.get(from ?? path);
    const wasMadeByFirst = source !== undefined && !isLeaf(source.before);
    const origin = isLeaf(after) && wasMadeByFirst ? source.from : from;
    composed.set(path, {
      path,
      before: earlier.get(path)?.before ?? before,
      after,
      from: origin === path ? undefined : origin,
      tiedTo: tiedTo ?? earlier.get(path)?.tiedTo,
    });
  }
  return toChangeset(composed.values());
}

/** "a/b/c" gives "a/b", then "a". */
export function* ancestorsOf(path: string): Generator<string> {
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) yield path.slice(0, end);
}

/** Every folder that holds one of the paths. */
function foldersAbove(paths: readonly string[]): Set<string> {
  return new Set(paths.flatMap((path) => [...ancestorsOf(path)]));
}

/** The changes that a reader is told about: all but the folders that only come and go with their contents. */
export function significant(changes: Changeset): Changeset {
  const parents = foldersAbove(changes.map(({ path }) => path));
  return changes.filter(
    ({ path, before, after }) => isLeaf(before) || isLeaf(after) || before.kind === after.kind || !parents.has(path),
  );
}

/** The paths, and all that moves tie to them. */
export function withMovesWhole(changes: Changeset, paths: Iterable<string>): Set<string> {
  const ties = new Map<string, string[]>();
  for (const { path, from, tiedTo = from } of changes) {
    if (tiedTo === undefined) continue;
    addTo(ties, path, tiedTo);
    addTo(ties, tiedTo, path);
  }
  const whole = new Set(paths);
  for (const path of whole) for (const other of ties.get(path) ?? []) whole.add(other);
  return whole;
}

/** The chosen changes, with both ends of each move and the folders that come and go with them. */
export function select(changes: Changeset, isChosen: (path: string) => boolean): Changeset {
  const listed = significant(changes).map(({ path }) => path);
  const named = listed.filter((path) => isChosen(path));
  const chosen = withMovesWhole(changes, named);
  const parents = foldersAbove([...chosen]);
  const stillNeeded = foldersAbove(listed.filter((path) => !chosen.has(path)));
  return changes.filter(({ path, before, after }) => {
    if (chosen.has(path)) return true;
    if (!parents.has(path) || before.kind === after.kind) return false;
    return after.kind === "directory" || (after.kind === "absent" && !stillNeeded.has(path));
  });
}

/** One file's way from before to after, with a move seen as one thing. */
export interface FilePair {
  readonly path: string;
  readonly from?: string;
  readonly before: Entry;
  readonly after: Entry;
}

/** The changeset as a reader thinks of it: a moved file's `before` is what stood at its old path. */
export function filePairs(changes: Changeset): FilePair[] {
  const moves = movesOf(changes);
  const byPath = new Map(changes.map((change) => [change.path, change]));
  return significant(changes)
    .filter(({ path }) => !moves.has(path))
    .map((change) => (change.from === undefined ? change : { ...change, before: byPath.get(change.from)!.before }));
}

/** How much text a check may hold at once. */
const BATCH_BYTES = 8 << 20;

/** For work that holds the text of many files at once, which a large change would not fit. */
export function batchesBySize<T extends FilePair>(pairs: readonly T[]): T[][] {
  const weightOf = (entry: Entry): number => (entry.kind === "file" ? entry.content.weight : 0);
  return inBatches(pairs, ({ before, after }) => weightOf(before) + weightOf(after), BATCH_BYTES);
}
