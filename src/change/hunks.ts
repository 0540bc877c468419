import { longestMatch } from "../text/likeness.ts";
import { type ChangedLines, changedLines, countLines, skipLines } from "./changed-lines.ts";
import type { LineEdit } from "./line-diff.ts";

export const DEFAULT_CONTEXT = 3;
const LF = 0x0a;

/** It keeps its ending, and holds one character a byte. */
export interface HunkLine {
  sign: " " | "-" | "+";
  text: string;
}

export interface Hunk {
  /** The number of lines before the hunk, on each side. */
  oldStart: number;
  newStart: number;
  lines: HunkLine[];
}

/** A hunk whose lines are made only as they are read, since it may have millions. The counts include its context. */
export interface LazyHunk extends LineEdit {
  lines(): Iterable<HunkLine>;
}

/** The marks of two files' lines from their first difference to their last, so a small edit splits few lines. */
export interface Comparison extends ChangedLines {
  /** Where the marked lines begin, in both files. */
  readonly start: number;
  /** Where they end in the old file. */
  readonly end: number;
}

function lineStart(bytes: Buffer, offset: number): number {
  return offset <= 0 ? 0 : bytes.lastIndexOf(LF, offset - 1) + 1;
}

export function compareLines(old: Buffer, fresh: Buffer): Comparison {
  const shorter = Math.min(old.length, fresh.length);
  const head = longestMatch(shorter, (from, to) => old.compare(fresh, from, to, from, to) === 0);
  const tail = longestMatch(
    shorter - head,
    (from, to) => old.compare(fresh, fresh.length - to, fresh.length - from, old.length - to, old.length - from) === 0,
  );
  const start = lineStart(old, head);
  const end = skipLines(old, old.length - tail, 1);
  const newEnd = fresh.length - (old.length - end);
  return { start, end, ...changedLines(old.subarray(start, end), fresh.subarray(start, newEnd)) };
}

/** The marks with up to `context` kept lines on each side, and the offset at which they then begin. */
function withContext(old: Buffer, compared: Comparison, context: number): ChangedLines & { start: number } {
  let { start } = compared;
  let lead = 0;
  for (; lead < context && start > 0; lead++) start = lineStart(old, start - 1);
  const trail = countLines(old.subarray(compared.end, skipLines(old, compared.end, context)));
  const padded = (marks: Uint8Array): Uint8Array => {
    const wider = new Uint8Array(lead + marks.length + trail);
    wider.set(marks, lead);
    return wider;
  };
  return { start, removed: padded(compared.removed), added: padded(compared.added) };
}

function countMarks(marks: Uint8Array): number {
  let total = 0;
  for (let line = 0; line < marks.length; line++) total += marks[line]!;
  return total;
}

/** How many lines the hunks between two files add and remove, without making them. */
export function countChangedLines(
  before: Buffer,
  after: Buffer,
  compare = compareLines,
): { added: number; removed: number } {
  if (before.length === 0 || after.length === 0) return { added: countLines(after), removed: countLines(before) };
  const { added, removed } = compare(before, after);
  return { added: countMarks(added), removed: countMarks(removed) };
}

/** The lines that each hunk spans: changes that lie close together, and the context around them. */
function* spansOf({ removed, added }: ChangedLines, context: number): Generator<LineEdit> {
  let oldAt = 0;
  let newAt = 0;
  const passKeptLines = (): number => {
    const start = oldAt;
    for (; removed[oldAt] === 0 && added[newAt] === 0; oldAt++) newAt++;
    return oldAt - start;
  };
  const isAtChange = (): boolean => removed[oldAt] === 1 || added[newAt] === 1;
  for (let kept = passKeptLines(); isAtChange();) {
    const lead = Math.min(context, kept);
    const oldStart = oldAt - lead;
    const newStart = newAt - lead;
    do {
      while (removed[oldAt] === 1) oldAt++;
      while (added[newAt] === 1) newAt++;
      kept = passKeptLines();
    } while (isAtChange() && kept <= 2 * context);
    const beyond = Math.max(0, kept - context);
    yield { oldStart, oldCount: oldAt - beyond - oldStart, newStart, newCount: newAt - beyond - newStart };
  }
}

/** Gives the next line at each call. */
function lineReader(bytes: Buffer): () => string {
  let end = 0;
  return () => {
    const start = end;
    end = skipLines(bytes, start, 1);
    return bytes.toString("latin1", start, end);
  };
}

/** The bytes and the marks all begin at the hunk's first line, and the marks end with its last. */
function* linesOf(old: Buffer, fresh: Buffer, { removed, added }: ChangedLines): Generator<HunkLine> {
  const nextOld = lineReader(old);
  const nextNew = lineReader(fresh);
  for (let oldAt = 0, newAt = 0; ; oldAt++, newAt++) {
    for (; removed[oldAt] === 1; oldAt++) yield { sign: "-", text: nextOld() };
    for (; added[newAt] === 1; newAt++) yield { sign: "+", text: nextNew() };
    if (oldAt === removed.length) return;
    nextNew();
    yield { sign: " ", text: nextOld() };
  }
}

export function* lazyHunksBetween(
  before: Buffer,
  after: Buffer,
  context = DEFAULT_CONTEXT,
  compared = compareLines(before, after),
): Generator<LazyHunk> {
  const { start, removed, added } = withContext(before, compared, context);
  const skipped = countLines(before.subarray(0, start));
  let previous = { old: before.subarray(start), fresh: after.subarray(start), oldStart: 0, newStart: 0 };
  for (const { oldStart, oldCount, newStart, newCount } of spansOf({ removed, added }, context)) {
    const old = previous.old.subarray(skipLines(previous.old, 0, oldStart - previous.oldStart));
    const fresh = previous.fresh.subarray(skipLines(previous.fresh, 0, newStart - previous.newStart));
    const marks = {
      removed: removed.subarray(oldStart, oldStart + oldCount),
      added: added.subarray(newStart, newStart + newCount),
    };
    const lines = (): Iterable<HunkLine> => linesOf(old, fresh, marks);
    yield { oldStart: skipped + oldStart, oldCount, newStart: skipped + newStart, newCount, lines };
    previous = { old, fresh, oldStart, newStart };
  }
}

export function wholeHunk({ oldStart, newStart, lines }: LazyHunk): Hunk {
  return { oldStart, newStart, lines: [...lines()] };
}

export function hunksBetween(before: Buffer, after: Buffer, context = DEFAULT_CONTEXT): Hunk[] {
  return Array.from(lazyHunksBetween(before, after, context), wholeHunk);
}

/** One side of a hunk as it stands in its file. */
export function sideOf(hunk: Hunk, side: "old" | "new"): string {
  const other = side === "old" ? "+" : "-";
  return hunk.lines
    .filter(({ sign }) => sign !== other)
    .map(({ text }) => text)
    .join("");
}
