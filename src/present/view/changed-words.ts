import { diffRuns } from "../../change/line-diff.ts";
import { likeness } from "../../text/likeness.ts";
import type { Span } from "./highlight.ts";

/** Lines less alike than this are a rewrite, where marks would only be noise. */
const MIN_LIKENESS = 0.5;
/** How far ahead a removed line's counterpart is sought. */
const LOOK_AHEAD = 6;
const MAX_WORD_EDITS = 40;
const WORD = /[\p{L}\p{N}_$]+|\s+|[^]/gu;

interface Line {
  spans: Span[];
}

const textOf = ({ spans }: Line): string => spans.map(({ text }) => text).join("");

/** Cuts the spans where `flags`, one for each character, turn, and sets `name` on the flagged pieces. */
export function withFlag(spans: readonly Span[], name: "changed" | "escaped", flags: readonly boolean[]): Span[] {
  let offset = 0;
  return spans.flatMap(({ text, ...style }) => {
    const pieces: Span[] = [];
    for (let start = 0, end = 1; end <= text.length; end++) {
      if (end < text.length && flags[offset + end] === flags[offset + start]) continue;
      pieces.push({ ...style, text: text.slice(start, end), [name]: flags[offset + start] || undefined });
      start = end;
    }
    offset += text.length;
    return pieces;
  });
}

function markPair(old: Line, fresh: Line): void {
  const runs = diffRuns(textOf(old).match(WORD) ?? [], textOf(fresh).match(WORD) ?? [], MAX_WORD_EDITS);
  if (runs.flatMap(({ removed, added }) => [...removed, ...added]).length > MAX_WORD_EDITS) return;
  const flags = (words: readonly string[], isChanged: boolean): boolean[] =>
    Array(words.join("").length).fill(isChanged);
  const changedOn = (side: "removed" | "added"): boolean[] =>
    runs.flatMap((run, index) => {
      const joinsTwoMarks =
        run.kept.join("") === " " && run[side].length > 0 && Boolean(runs[index - 1]?.[side].length);
      return [...flags(run.kept, joinsTwoMarks), ...flags(run[side], true)];
    });
  old.spans = withFlag(old.spans, "changed", changedOn("removed"));
  fresh.spans = withFlag(fresh.spans, "changed", changedOn("added"));
}

/** Marks the words that differ between a run of removed lines and the added lines that replace it. */
export function markChangedWords(removed: readonly Line[], added: readonly Line[]): void {
  let next = 0;
  for (const old of removed) {
    const scores = added.slice(next, next + LOOK_AHEAD).map((fresh) => likeness(textOf(old), textOf(fresh)));
    const best = Math.max(...scores);
    if (best < MIN_LIKENESS) continue;
    next += scores.indexOf(best);
    markPair(old, added[next++]!);
  }
}
