import { diffArrays } from "diff";
import { LineIndex, splitLines, withoutEnding } from "../../../text/lines.ts";
import type { Splice } from "../../../text/splice.ts";

/** The lines from `start` up to `end`, counted from 0, give way to `lines`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

/** Every line ends in a bare LF here, so that endings never count as a change and new lines take the file's own. */
function linesOf(text: string): string[] {
  return splitLines(text, "\n").map((line) => (line.endsWith("\r\n") ? `${withoutEnding(line)}\n` : line));
}

function hunksBetween(before: string[], after: string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let line = 0;
  for (const { added, removed, value } of diffArrays(before, after)) {
    const start = line;
    if (!added) line += value.length;
    if (!added && !removed) continue;
    const open: Omit<Hunk, "end"> = hunks.at(-1)?.end === start ? hunks.pop()! : { start, lines: [] };
    hunks.push({ start: open.start, end: line, lines: added ? open.lines.concat(value) : open.lines });
  }
  return hunks;
}

/** The change from `base` to `mine`, as splices on `current`; or the line of `current` that both have changed. */
export function carryChange(
  base: string,
  mine: string,
  current: string,
): { splices: Splice[] } | { collidesAt: number } {
  const baseLines = linesOf(base);
  const theirs = hunksBetween(baseLines, linesOf(current));
  const index = new LineIndex(current);
  // ts-morph sees text that has only lone CRs as one line.
  const offsetOf = (line: number): number =>
    line > 0 && !current.includes("\n") ? current.length : index.start(line + 1);
  const splices: Splice[] = [];
  for (const hunk of hunksBetween(baseLines, linesOf(mine))) {
    const shift = theirs
      .filter(({ end }) => end <= hunk.start)
      .reduce((sum, { start, end, lines }) => sum + lines.length - (end - start), 0);
    const met = theirs.find(({ start, end }) => start === hunk.start || (start < hunk.end && hunk.start < end));
    if (!met)
      splices.push({ start: offsetOf(hunk.start + shift), end: offsetOf(hunk.end + shift), text: hunk.lines.join("") });
    else if (JSON.stringify(met) !== JSON.stringify(hunk)) return { collidesAt: hunk.start + shift + 1 };
  }
  return { splices };
}
