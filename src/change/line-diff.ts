import { diffArrays } from "diff";
import { sharedEnds } from "../text/likeness.ts";
import { countAtMost, splitLines } from "../text/lines.ts";

/** `oldCount` lines from `oldStart` give way to `newCount` lines from `newStart`. Lines count from 0. */
export interface LineEdit {
  oldStart: number;
  oldCount: number;
  newStart: number;
  newCount: number;
}

/** Myers' diff takes time in the square of the edit distance. Past this a region is split, or shown as wholly replaced. */
const MAX_EDIT_DISTANCE = 600;

/** Lines that both sides have, and the change that follows them. */
export interface DiffRun {
  readonly kept: readonly string[];
  readonly removed: readonly string[];
  readonly added: readonly string[];
}

type Pair = readonly [oldLine: number, newLine: number];

/** Lines that stand once on each side, in the longest order that both sides share. */
export function uniqueAnchors(old: readonly string[], fresh: readonly string[]): Pair[] {
  const positions = (lines: readonly string[]): Map<string, number> => {
    const seen = new Map<string, number>();
    lines.forEach((line, index) => seen.set(line, seen.has(line) ? -1 : index));
    return seen;
  };
  const inFresh = positions(fresh);
  const tails: number[] = [];
  const chains: { pair: Pair; previous: unknown }[] = [];
  for (const [line, oldLine] of positions(old)) {
    const newLine = inFresh.get(line) ?? -1;
    if (oldLine < 0 || newLine < 0) continue;
    const length = countAtMost(tails, newLine);
    tails[length] = newLine;
    chains[length] = { pair: [oldLine, newLine], previous: chains[length - 1] };
  }
  const anchors: Pair[] = [];
  for (let link = chains.at(-1); link; link = link.previous as typeof link) anchors.push(link.pair);
  return anchors.reverse();
}

/** On each side, the positions of the lines that the other side has too. */
function sharedLines(old: readonly string[], fresh: readonly string[]): [number[], number[]] {
  const firstInOld = new Map<string, number>();
  const firsts = old.map((line, index) => firstInOld.get(line) ?? (firstInOld.set(line, index), index));
  const isShared = new Uint8Array(old.length);
  const oldKept: number[] = [];
  const newKept: number[] = [];
  fresh.forEach((line, index) => {
    const first = firstInOld.get(line);
    if (first === undefined) return;
    isShared[first] = 1;
    newKept.push(index);
  });
  firsts.forEach((first, index) => isShared[first] && oldKept.push(index));
  return [oldKept, newKept];
}

/** The matching lines by Myers' diff, after setting aside lines that only one side has. */
function myersPairs(old: readonly string[], fresh: readonly string[], maxEditLength: number): Pair[] | undefined {
  const [oldKept, newKept] = sharedLines(old, fresh);
  if (oldKept.length === 0) return [];
  const parts = diffArrays(
    oldKept.map((index) => old[index]!),
    newKept.map((index) => fresh[index]!),
    { maxEditLength },
  );
  if (!parts) return undefined;
  const pairs: Pair[] = [];
  let oldAt = 0;
  let newAt = 0;
  for (const { added, removed, count } of parts) {
    if (!added && !removed)
      for (let step = 0; step < count; step++) pairs.push([oldKept[oldAt + step]!, newKept[newAt + step]!]);
    if (!added) oldAt += count;
    if (!removed) newAt += count;
  }
  return pairs;
}

/** Where nothing is unique, as in a table of repeated rows edited in place, lines at equal positions still match. */
function positionalPairs(old: readonly string[], fresh: readonly string[]): Pair[] {
  return old.length === fresh.length
    ? old.flatMap((line, index): Pair[] => (line === fresh[index] ? [[index, index]] : []))
    : [];
}

/** What is left of a region around its matching lines, which count from the region's start. */
function editsAround(region: LineEdit, pairs: readonly Pair[]): LineEdit[] {
  const edits: LineEdit[] = [];
  let { oldStart, newStart } = region;
  for (const [oldLine, newLine] of [...pairs, [region.oldCount, region.newCount] as const]) {
    const oldCount = region.oldStart + oldLine - oldStart;
    const newCount = region.newStart + newLine - newStart;
    if (oldCount + newCount > 0) edits.push({ oldStart, oldCount, newStart, newCount });
    oldStart += oldCount + 1;
    newStart += newCount + 1;
  }
  return edits;
}

export function diffLines(
  old: readonly string[],
  fresh: readonly string[],
  maxDistance = MAX_EDIT_DISTANCE,
): LineEdit[] {
  const diff = (region: LineEdit, maySplit: boolean): LineEdit[] => {
    const before = old.slice(region.oldStart, region.oldStart + region.oldCount);
    const after = fresh.slice(region.newStart, region.newStart + region.newCount);
    const exact = myersPairs(before, after, maxDistance);
    const anchors = !exact && maySplit ? uniqueAnchors(before, after) : [];
    if (anchors.length > 0) return editsAround(region, anchors).flatMap((part) => diff(part, false));
    return editsAround(region, exact ?? positionalPairs(before, after));
  };
  const { head, tail } = sharedEnds(old, fresh);
  const shared = head + tail;
  return diff({ oldStart: head, oldCount: old.length - shared, newStart: head, newCount: fresh.length - shared }, true);
}

/** The same diff with the lines in it. The last run has no change. */
export function diffRuns(old: readonly string[], fresh: readonly string[], maxDistance?: number): DiffRun[] {
  let end = 0;
  const runs = diffLines(old, fresh, maxDistance).map(({ oldStart, oldCount, newStart, newCount }): DiffRun => {
    const kept = old.slice(end, oldStart);
    end = oldStart + oldCount;
    return { kept, removed: old.slice(oldStart, end), added: fresh.slice(newStart, newStart + newCount) };
  });
  return [...runs, { kept: old.slice(end), removed: [], added: [] }];
}

/** Bytes as lines of Latin-1, one character a byte, so that any encoding passes through unchanged. */
export function byteLines(bytes: Buffer): string[] {
  return splitLines(bytes.toString("latin1"), "\n");
}
