// A line costs about a hundred bytes while it is compared, so a file of millions is compared a stretch at a time.
import { byteLines, diffLines, type LineEdit, uniqueAnchors } from "./line-diff.ts";

const LF = 0x0a;
const LINES_AT_ONCE = 50_000;
/** About one line in 1,024 is tried as a place to cut. Its own text decides, so both sides try the same lines. */
const SAMPLED_BITS = 10;
const FNV = { offset: 0x811c9dc5, prime: 0x01000193 };

/** One byte for each line of each side: 1 where the other side lacks that line. */
export interface ChangedLines {
  readonly removed: Uint8Array;
  readonly added: Uint8Array;
}

/** Whole lines of one side, with their marks. */
interface Stretch {
  readonly bytes: Buffer;
  readonly marks: Uint8Array;
}

/** The start of a line. */
interface Cut {
  readonly offset: number;
  readonly line: number;
}

export function countLines(bytes: Buffer): number {
  let lines = bytes.length > 0 && bytes.at(-1) !== LF ? 1 : 0;
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === LF) lines++;
  return lines;
}

/** The offset that lies so many lines after another, or the end. */
export function skipLines(bytes: Buffer, offset: number, lines: number): number {
  let at = offset;
  for (let left = lines; left > 0 && at < bytes.length; left--) at = bytes.indexOf(LF, at) + 1 || bytes.length;
  return at;
}

function between({ bytes, marks }: Stretch, from: Cut, to?: Cut): Stretch {
  return { bytes: bytes.subarray(from.offset, to?.offset), marks: marks.subarray(from.line, to?.line) };
}

function withoutFirst(stretch: Stretch, lines: number): Stretch {
  return between(stretch, { offset: skipLines(stretch.bytes, 0, lines), line: lines });
}

function firstLines({ bytes, marks }: Stretch): string[] {
  return byteLines(marks.length <= LINES_AT_ONCE ? bytes : bytes.subarray(0, skipLines(bytes, 0, LINES_AT_ONCE)));
}

/** Where a side was cut short, the last edit may come only of the cut. Undefined when all that was compared stands. */
function settledLines(last: LineEdit | undefined, old: Stretch, fresh: Stretch): [number, number] | undefined {
  const oldIsCut = old.marks.length > LINES_AT_ONCE;
  const newIsCut = fresh.marks.length > LINES_AT_ONCE;
  if (!last || (!oldIsCut && !newIsCut)) return undefined;
  const { oldStart, oldCount, newStart, newCount } = last;
  if (Math.max(oldStart, newStart) > LINES_AT_ONCE / 2) return [oldStart, newStart];
  // What is left of the short side may match lines of the long side that are still to come.
  if (!oldIsCut && newStart + newCount === LINES_AT_ONCE) return [oldStart, LINES_AT_ONCE];
  if (!newIsCut && oldStart + oldCount === LINES_AT_ONCE) return [LINES_AT_ONCE, newStart];
  return undefined;
}

/**
 * The edits where lines were only rewritten in place, as by a replace. If none of the lines that go comes back, no
 * shorter diff exists, so none is looked for.
 */
function editsInPlace(old: readonly string[], fresh: readonly string[]): LineEdit[] | undefined {
  if (old.length !== fresh.length) return undefined;
  const gone = new Set<string>();
  const edits: LineEdit[] = [];
  for (let line = 0; line < old.length; line++) {
    if (old[line] === fresh[line]) continue;
    gone.add(old[line]!);
    edits.push({ oldStart: line, oldCount: 1, newStart: line, newCount: 1 });
  }
  return edits.some(({ newStart }) => gone.has(fresh[newStart]!)) ? undefined : edits;
}

/** Marks the first lines of both sides, and tells how many of each are settled. */
function markFirstLines(old: Stretch, fresh: Stretch): [oldLines: number, newLines: number] {
  const oldLines = firstLines(old);
  const newLines = firstLines(fresh);
  const isWhole = Math.max(old.marks.length, fresh.marks.length) <= LINES_AT_ONCE;
  const inPlace = isWhole ? editsInPlace(oldLines, newLines) : undefined;
  const edits = inPlace ?? diffLines(oldLines, newLines);
  const settled = settledLines(edits.at(-1), old, fresh) ?? [oldLines.length, newLines.length];
  for (const { oldStart, oldCount, newStart, newCount } of edits) {
    old.marks.fill(1, oldStart, Math.min(oldStart + oldCount, settled[0]));
    fresh.marks.fill(1, newStart, Math.min(newStart + newCount, settled[1]));
  }
  return settled;
}

function markStretch(old: Stretch, fresh: Stretch): void {
  while (old.marks.length > 0 && fresh.marks.length > 0) {
    if (old.bytes.equals(fresh.bytes)) return;
    const [oldLines, newLines] = markFirstLines(old, fresh);
    if (oldLines === old.marks.length && newLines === fresh.marks.length) return;
    old = withoutFirst(old, oldLines);
    fresh = withoutFirst(fresh, newLines);
  }
  old.marks.fill(1);
  fresh.marks.fill(1);
}

/** The sampled lines that stand just once, in order. */
function sampleLines(bytes: Buffer): { texts: string[]; cuts: Cut[] } {
  const found = new Map<string, Cut | undefined>();
  let hash = FNV.offset;
  let offset = 0;
  let line = 0;
  for (let at = 0; at < bytes.length; at++) {
    hash = Math.imul(hash ^ bytes[at]!, FNV.prime);
    if (bytes[at] !== LF) continue;
    if (Math.clz32(hash) >= SAMPLED_BITS) {
      const text = bytes.toString("latin1", offset, at);
      found.set(text, found.has(text) ? undefined : { offset, line });
    }
    hash = FNV.offset;
    offset = at + 1;
    line++;
  }
  const texts = [...found.keys()].filter((text) => found.get(text) !== undefined);
  return { texts, cuts: texts.map((text) => found.get(text)!) };
}

/** Lines that both sides have in the same order. Cutting there keeps the sides in step past a long insertion. */
function sharedCuts(old: Buffer, fresh: Buffer): [inOld: Cut, inNew: Cut][] {
  const inOld = sampleLines(old);
  const inNew = sampleLines(fresh);
  return uniqueAnchors(inOld.texts, inNew.texts).map(([oldAt, newAt]) => [inOld.cuts[oldAt]!, inNew.cuts[newAt]!]);
}

export function changedLines(before: Buffer, after: Buffer): ChangedLines {
  const old = { bytes: before, marks: new Uint8Array(countLines(before)) };
  const fresh = { bytes: after, marks: new Uint8Array(countLines(after)) };
  const isLong = Math.max(old.marks.length, fresh.marks.length) > LINES_AT_ONCE;
  const cuts = isLong && before.length > 0 && after.length > 0 ? sharedCuts(before, after) : [];
  let oldStart: Cut = { offset: 0, line: 0 };
  let newStart = oldStart;
  for (const [oldEnd, newEnd] of cuts) {
    markStretch(between(old, oldStart, oldEnd), between(fresh, newStart, newEnd));
    oldStart = oldEnd;
    newStart = newEnd;
  }
  markStretch(between(old, oldStart), between(fresh, newStart));
  return { removed: old.marks, added: fresh.marks };
}
