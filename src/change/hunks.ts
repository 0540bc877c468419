import { byteLines, diffLines, type LineEdit } from "./line-diff.ts";

export const DEFAULT_CONTEXT = 3;
const LF = 0x0a;

/** Lines keep their endings and hold one character a byte. */
export interface Hunk {
  /** The number of lines before the hunk, on each side. */
  oldStart: number;
  newStart: number;
  lines: { sign: " " | "-" | "+"; text: string }[];
}

/** How many bytes the two share at their start (step 1) or end (-1). Halving leaves the comparing to native code. */
function sharedBytes(a: Buffer, b: Buffer, limit: number, step: 1 | -1): number {
  let shared = 0;
  for (let most = limit; shared < most;) {
    const tried = Math.ceil((shared + most) / 2);
    const order =
      step === 1
        ? a.compare(b, shared, tried, shared, tried)
        : a.compare(b, b.length - tried, b.length - shared, a.length - tried, a.length - shared);
    if (order === 0) shared = tried;
    else most = tried - 1;
  }
  return shared;
}

/** The differing middle of two files with `context` lines around it, so one edit to a huge file splits few lines. */
function differingWindow(
  old: Buffer,
  fresh: Buffer,
  context: number,
): { old: string[]; fresh: string[]; skipped: number } {
  const shorter = Math.min(old.length, fresh.length);
  const head = sharedBytes(old, fresh, shorter, 1);
  const lineStart = (offset: number): number => (offset <= 0 ? 0 : old.lastIndexOf(LF, offset - 1) + 1);
  let start = lineStart(head);
  let end = old.length - sharedBytes(old, fresh, shorter - head, -1);
  for (let line = 0; line < context && start > 0; line++) start = lineStart(start - 1);
  // One more than the context: the first pass only finishes the line that differs.
  for (let line = 0; line <= context && end < old.length; line++) end = old.indexOf(LF, end) + 1 || old.length;
  let skipped = 0;
  for (let at = old.indexOf(LF); at >= 0 && at < start; at = old.indexOf(LF, at + 1)) skipped++;
  return {
    old: byteLines(old.subarray(start, end)),
    fresh: byteLines(fresh.subarray(start, fresh.length - (old.length - end))),
    skipped,
  };
}

function groupNearby(edits: readonly LineEdit[], context: number): LineEdit[][] {
  const groups: LineEdit[][] = [];
  for (const edit of edits) {
    const last = groups.at(-1)?.at(-1);
    if (last && edit.oldStart - (last.oldStart + last.oldCount) <= 2 * context) groups.at(-1)!.push(edit);
    else groups.push([edit]);
  }
  return groups;
}

export function hunksBetween(before: Buffer, after: Buffer, context = DEFAULT_CONTEXT): Hunk[] {
  const { old, fresh, skipped } = differingWindow(before, after, context);
  return groupNearby(diffLines(old, fresh), context).map((group) => {
    const lead = Math.min(context, group[0]!.oldStart);
    let at = group[0]!.oldStart - lead;
    const hunk: Hunk = { oldStart: skipped + at, newStart: skipped + group[0]!.newStart - lead, lines: [] };
    const add = (sign: " " | "-" | "+", lines: readonly string[], from: number, to: number): void => {
      for (const text of lines.slice(from, to)) hunk.lines.push({ sign, text });
    };
    for (const { oldStart, oldCount, newStart, newCount } of group) {
      add(" ", old, at, oldStart);
      at = oldStart + oldCount;
      add("-", old, oldStart, at);
      add("+", fresh, newStart, newStart + newCount);
    }
    add(" ", old, at, at + context);
    return hunk;
  });
}

/** One side of a hunk as it stands in its file. */
export function sideOf(hunk: Hunk, side: "old" | "new"): string {
  const other = side === "old" ? "+" : "-";
  return hunk.lines
    .filter(({ sign }) => sign !== other)
    .map(({ text }) => text)
    .join("");
}
