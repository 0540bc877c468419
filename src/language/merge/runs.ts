// How one side's changes to a sequence lie beside the other's. The items are lines, or the members of a list.
import type { LineEdit } from "../../change/line-diff.ts";
import type { Versions } from "../../merge/syntax-merger.ts";

/** The base's items from `from` up to `to` give way to `added`. */
export interface Run<T> {
  readonly from: number;
  readonly to: number;
  readonly added: readonly T[];
  /** Among equal items, a run could as well lie anywhere between these two places. */
  readonly earliest: number;
  readonly latest: number;
}

/** The changed side's value, or undefined where the sides changed it in different ways. */
export function pick<T>({ base, ours, theirs }: Versions<T>): T | undefined {
  if (ours === base) return theirs;
  return theirs === base || theirs === ours ? ours : undefined;
}

export function eachVersion<T, U>({ base, ours, theirs }: Versions<T>, convert: (version: T) => U): Versions<U> {
  return { base: convert(base), ours: convert(ours), theirs: convert(theirs) };
}

function leeway(texts: readonly string[], start: number, count: number): { up: number; down: number } {
  let up = 0;
  while (up < start && texts[start - up - 1] === texts[start + count - up - 1]) up++;
  let down = 0;
  while (start + count + down < texts.length && texts[start + down] === texts[start + count + down]) down++;
  return { up, down };
}

/** `old` and `fresh` are the texts of the base's items and of the side's `items`. */
export function runOf<T>(
  edit: LineEdit,
  old: readonly string[],
  fresh: readonly string[],
  items: readonly T[],
): Run<T> {
  const { oldStart: from, oldCount, newStart, newCount } = edit;
  let slide = { up: 0, down: 0 };
  if (oldCount === 0) slide = leeway(fresh, newStart, newCount);
  if (newCount === 0) slide = leeway(old, from, oldCount);
  const to = from + oldCount;
  const added = items.slice(newStart, newStart + newCount);
  return { from, to, added, earliest: from - slide.up, latest: to + slide.down };
}

/** Each of our runs with each of theirs that it may touch or overlap. */
export function meetings<T>(ours: readonly Run<T>[], theirs: readonly Run<T>[]): [Run<T>, Run<T>][] {
  return ours.flatMap((our) =>
    theirs
      .filter((their) => our.earliest <= their.latest && their.earliest <= our.latest)
      .map((their): [Run<T>, Run<T>] => [our, their]),
  );
}

export function areSame<T>(a: Run<T>, b: Run<T>, textOf: (item: T) => string): boolean {
  if (a.from !== b.from || a.to !== b.to || a.added.length !== b.added.length) return false;
  return a.added.every((item, at) => textOf(item) === textOf(b.added[at]!));
}

/** For two runs that meet: whether one lies wholly before the other, with no doubt about which added item comes first. */
export function areInClearOrder<T>(a: Run<T>, b: Run<T>): boolean {
  if (a.latest > b.earliest && b.latest > a.earliest) return false;
  if (a.added.length === 0 || b.added.length === 0) return true;
  const replaces = (run: Run<T>): boolean => run.added.length === run.to - run.from;
  const inserts = (run: Run<T>): boolean => run.from === run.to;
  // A run that adds more or fewer than it removes may hold an insertion at either end.
  return (replaces(a) && (replaces(b) || inserts(b))) || (inserts(a) && replaces(b));
}
