import { diffLines } from "../../change/line-diff.ts";
import type { Versions } from "../../merge/syntax-merger.ts";
import { splitLines } from "../../text/lines.ts";
import { areInClearOrder, areSame, meetings, pick, type Run, runOf } from "./runs.ts";

/** "apart" asks for an unchanged line between two changes, as git does. "neighbours" lets them touch. */
export type Closeness = "apart" | "neighbours";

function runsBetween(base: readonly string[], side: readonly string[]): Run<string>[] {
  return diffLines(base, side).map((edit) => runOf(edit, base, side, side));
}

/** Whether a line that the run removes turns up in another run of its side. What was put beside it has lost its place. */
function movesLines(run: Run<string>, side: readonly Run<string>[], base: readonly string[]): boolean {
  const removed = new Set(base.slice(run.from, run.to).filter((line) => /\w/.test(line)));
  return side.some((other) => other !== run && other.added.some((line) => removed.has(line)));
}

/** Both sides add one line, in different runs, so the result would hold it twice. */
function repeats(a: Run<string>, b: Run<string>): boolean {
  const lines = new Set(a.added.filter((line) => /\w/.test(line)));
  return b.added.some((line) => lines.has(line));
}

/** Merges plain text line by line. Undefined on a conflict. */
export function mergeLines(texts: Versions<string>, closeness: Closeness): string | undefined {
  const picked = pick(texts);
  if (picked !== undefined) return picked;
  // With every line ended, a line that is added after the last one does not change it.
  const ending = (texts.base + texts.ours + texts.theirs).includes("\r\n") ? "\r\n" : "\n";
  const linesOf = (text: string): string[] => splitLines(text + ending, "\n");
  const base = linesOf(texts.base);
  const ours = runsBetween(base, linesOf(texts.ours));
  const theirs = runsBetween(base, linesOf(texts.theirs));
  const runs = new Set([...ours, ...theirs]);
  for (const [our, their] of meetings(ours, theirs)) {
    const isMoved = movesLines(our, ours, base) || movesLines(their, theirs, base);
    if (isMoved) return undefined;
    if (areSame(our, their, (line) => line)) runs.delete(their);
    else if (closeness === "apart" || !areInClearOrder(our, their) || repeats(our, their)) return undefined;
  }
  let merged = "";
  let done = 0;
  for (const { from, to, added } of [...runs].sort((a, b) => a.from - b.from || a.to - b.to)) {
    merged += base.slice(done, from).join("") + added.join("");
    done = to;
  }
  merged += base.slice(done).join("");
  return merged.endsWith(ending) ? merged.slice(0, -ending.length) : undefined;
}
