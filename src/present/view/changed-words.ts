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

/** Cuts the spans where `changed`, one flag a character, turns. */
function withMarks(spans: readonly Span[], changed: readonly boolean[]): Span[] {
  let offset = 0;
  return spans.flatMap(({ text, token }) => {
    const pieces: Span[] = [];
    for (let start = 0, end = 1; end <= text.length; end++) {
      if (end < text.length && changed[offset + end] === changed[offset + start]) continue;
      pieces.push({ text: text.slice(start, end), token, changed: changed[offset + start] || undefined });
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
  old.spans = withMarks(old.spans, changedOn("removed"));
  fresh.spans = withMarks(fresh.spans, changedOn("added"));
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
