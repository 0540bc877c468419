import { diffArrays } from "diff";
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
  const parts = diffArrays(textOf(old).match(WORD) ?? [], textOf(fresh).match(WORD) ?? [], {
    maxEditLength: MAX_WORD_EDITS,
  });
  if (!parts) return;
  for (const [line, other] of [
    [old, "added"],
    [fresh, "removed"],
  ] as const) {
    const own = parts
      .filter((part) => !part[other])
      .map(({ value, added, removed }) => ({ text: value.join(""), differs: added || removed }));
    const joinsTwoMarks = (index: number): boolean =>
      own[index]!.text === " " && own[index - 1]?.differs === true && own[index + 1]?.differs === true;
    line.spans = withMarks(
      line.spans,
      own.flatMap(({ text, differs }, index) => Array<boolean>(text.length).fill(differs || joinsTwoMarks(index))),
    );
  }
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
