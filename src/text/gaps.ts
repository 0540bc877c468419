import { indentationOf, isBlank } from "./likeness.ts";
import type { LineIndex } from "./lines.ts";
import type { Span } from "./splice.ts";

/** The blank lines on one side of a line, and whether the block that holds it ends there. */
function gapBeside(index: LineIndex, line: number, step: 1 | -1, depth: number): { blanks: number; isEdge: boolean } {
  const exists = (other: number): boolean => other >= 1 && other <= index.count;
  let neighbour = line + step;
  while (exists(neighbour) && isBlank(index.text(neighbour))) neighbour += step;
  return {
    blanks: Math.abs(neighbour - line) - 1,
    isEdge: !exists(neighbour) || indentationOf(index.text(neighbour)).length < depth,
  };
}

/** A symbol's lines with one of the two gaps around them. Without these, its neighbours stay as far apart as is usual. */
export function withGap(index: LineIndex, { start, end }: Span, depth: number): Span {
  const first = index.position(start).line;
  const last = index.position(end - 1).line;
  const above = gapBeside(index, first, -1, depth);
  const below = gapBeside(index, last, 1, depth);
  const takesAbove = above.isEdge === below.isEdge ? above.blanks < below.blanks : below.isEdge;
  if (takesAbove) return { start: index.start(first - above.blanks), end };
  return { start, end: index.start(last + below.blanks + 1) };
}
