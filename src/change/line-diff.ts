import { diffArrays } from "diff";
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

type Pair = readonly [oldLine: number, newLine: number];

/** Lines that stand once on each side, in the longest order that both sides share. */
function uniqueAnchors(old: readonly string[], fresh: readonly string[]): Pair[] {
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
  const [oldKept, newKept]: [number[], number[]] = [[], []];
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
function myersPairs(old: readonly string[], fresh: readonly string[]): Pair[] | undefined {
  const [oldKept, newKept] = sharedLines(old, fresh);
  if (oldKept.length === 0) return [];
  const parts = diffArrays(
    oldKept.map((index) => old[index]!),
    newKept.map((index) => fresh[index]!),
    { maxEditLength: MAX_EDIT_DISTANCE },
  );
  if (!parts) return undefined;
  const pairs: Pair[] = [];
  let [oldAt, newAt] = [0, 0];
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

function collect(
  old: readonly string[],
  fresh: readonly string[],
  oldStart: number,
  newStart: number,
  edits: LineEdit[],
  maySplit: boolean,
): void {
  const exact = myersPairs(old, fresh);
  const anchors = exact ?? (maySplit ? uniqueAnchors(old, fresh) : []);
  const splits = !exact && anchors.length > 0;
  let [oldAt, newAt] = [0, 0];
  for (const [oldLine, newLine] of [
    ...(exact || splits ? anchors : positionalPairs(old, fresh)),
    [old.length, fresh.length] as const,
  ]) {
    if (splits && oldLine > oldAt && newLine > newAt)
      collect(old.slice(oldAt, oldLine), fresh.slice(newAt, newLine), oldStart + oldAt, newStart + newAt, edits, false);
    else if (oldLine > oldAt || newLine > newAt)
      edits.push({
        oldStart: oldStart + oldAt,
        oldCount: oldLine - oldAt,
        newStart: newStart + newAt,
        newCount: newLine - newAt,
      });
    [oldAt, newAt] = [oldLine + 1, newLine + 1];
  }
}

export function diffLines(old: readonly string[], fresh: readonly string[]): LineEdit[] {
  const shorter = Math.min(old.length, fresh.length);
  let head = 0;
  while (head < shorter && old[head] === fresh[head]) head++;
  let tail = 0;
  while (tail < shorter - head && old[old.length - 1 - tail] === fresh[fresh.length - 1 - tail]) tail++;
  const edits: LineEdit[] = [];
  collect(old.slice(head, old.length - tail), fresh.slice(head, fresh.length - tail), head, head, edits, true);
  return edits;
}

/** Bytes as lines of Latin-1, one character a byte, so that any encoding passes through unchanged. */
export function byteLines(bytes: Buffer): string[] {
  return splitLines(bytes.toString("latin1"), "\n");
}
