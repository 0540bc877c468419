import { Content } from "../../../change/content.ts";
import type { Entry } from "../../../change/entry.ts";
import { diffLines } from "../../../change/line-diff.ts";
import { mergeEntries } from "../../../merge/merge-entries.ts";
import { LineIndex, splitLines } from "../../../text/lines.ts";
import type { Splice } from "../../../text/splice.ts";
import type { Settings } from "../../../tree/settings.ts";

const SIDES = { ours: "staged", theirs: "project" };

/** Every line ends in a bare LF here, so that endings never count as a change and new lines take the file's own. */
const linesOf = (text: string): string[] => splitLines(text.replaceAll("\r\n", "\n"), "\n");
const rowsOf = (entry?: Entry): string[] => (entry?.kind === "file" ? entry.content.text.split("\n") : []);
const isQuoted = (row: string): boolean => row.startsWith('"');

/**
 * One side as libgit2 is shown it: each line quoted as JSON, and each line of the base after a row with its number.
 * libgit2 refuses changes that touch, and these rows keep the changes to two neighbouring lines apart.
 */
function spacedOut(base: readonly string[], side: readonly string[]): Entry {
  const slots = [...base.map((line) => [line]), []] as (string[] | undefined)[];
  for (const { oldStart, oldCount, newStart, newCount } of diffLines(base, side)) {
    slots.fill(undefined, oldStart, oldStart + oldCount);
    slots[oldStart] = side.slice(newStart, newStart + newCount).concat(slots[oldStart] ?? []);
  }
  // Nothing can be added after a last line that has no ending, so such a change must touch it.
  if (side.at(-1)?.endsWith("\n") === false && slots.at(-1)?.length === 0) slots.pop();
  const rows = slots.flatMap((lines, at) => (lines ? [at, ...lines] : []));
  const text = rows.map((row) => `${JSON.stringify(row)}\n`).join("");
  return { kind: "file", mode: 0, content: Content.ofBytes(Buffer.from(text)) };
}

/** The line of our side at which the first conflict begins. */
function conflictLine(ours: Entry, marked: Entry | undefined): number {
  const merged = rowsOf(marked);
  const marker = merged.findIndex((row) => row.startsWith("<"));
  const lastNumber = merged.slice(0, marker).findLast((row) => !isQuoted(row)) ?? "0";
  const rows = rowsOf(ours);
  return rows.slice(0, rows.indexOf(lastNumber)).filter(isQuoted).length + 1;
}

function splicesTo(current: string, lines: readonly string[]): Splice[] {
  const index = new LineIndex(current);
  // ts-morph sees text that has only lone CRs as one line.
  const isOneLine = !current.includes("\n");
  const offsetOf = (line: number): number => (line > 0 && isOneLine ? current.length : index.start(line + 1));
  return diffLines(linesOf(current), lines).map(({ oldStart, oldCount, newStart, newCount }) => ({
    start: offsetOf(oldStart),
    end: offsetOf(oldStart + oldCount),
    text: lines.slice(newStart, newStart + newCount).join(""),
  }));
}

/** The change from `base` to `mine`, as splices on `current`; or the line of `current` that both have changed. */
export function carryChange(
  { base, mine, current }: Record<"base" | "mine" | "current", string>,
  settings: Settings,
): { splices: Splice[] } | { collidesAt: number } {
  if (base === current) return { splices: splicesTo(current, linesOf(mine)) };
  const side = (text: string): Entry => spacedOut(linesOf(base), linesOf(text));
  const result = mergeEntries(side(base), side(current), side(mine), SIDES, settings);
  if (!("entry" in result)) return { collidesAt: conflictLine(side(current), result.marked) };
  const rows = rowsOf(result.entry).filter(isQuoted);
  return {
    splices: splicesTo(
      current,
      rows.map((row) => JSON.parse(row) as string),
    ),
  };
}
