// Tells the problems that a change brought in from those that the file had already.
import { groupBy } from "../base/collections.ts";
import { countAtMost, LineIndex } from "../text/lines.ts";
import { diffLines, type LineEdit } from "./line-diff.ts";

/** As much of a line as is needed to know it again. */
const COMPARED_LENGTH = 200;

export interface LineProblem {
  readonly line: number;
  readonly message: string;
  /** Equal for two problems that may be one, although their messages differ. */
  readonly kind?: string;
  /** It is about the end of the text, whichever line that is. */
  readonly isAtEnd?: boolean;
}

/** Where a line stands in both texts: an unchanged line by its old number, a changed one by its hunk. */
export type Place = number | `hunk ${number}` | "end";
type Placed<Problem> = Problem & { place: Place; lineText: string };
/** What two problems must have in common to count as one. */
export type Likeness = readonly ("place" | "lineText" | "message" | "kind")[];

/** An old type error excuses the same one, or one that an edit has only moved or reworded. */
export const TYPE_ERROR_LIKENESSES: readonly Likeness[] = [
  ["place", "message"],
  ["lineText", "message"],
  ["message"],
  ["lineText", "kind"],
];

/** A text and what is wrong with it. */
export interface Version<Problem = LineProblem> {
  readonly text: string;
  readonly problems: readonly Problem[];
}

function trimmedLines(text: string): string[] {
  const index = new LineIndex(text);
  return Array.from({ length: index.count }, (_, at) => index.text(at + 1).trim());
}

function placed<Problem extends LineProblem>(
  problems: readonly Problem[],
  lines: readonly string[],
  edits: readonly LineEdit[],
  side: "old" | "new",
): Placed<Problem>[] {
  const starts = edits.map((edit) => edit[`${side}Start`]);
  const placeOf = (line: number): Place => {
    const hunk = countAtMost(starts, line - 1) - 1;
    const edit = edits[hunk];
    if (!edit) return line;
    const below = line - edit[`${side}Start`] - edit[`${side}Count`];
    return below > 0 ? edit.oldStart + edit.oldCount + below : `hunk ${hunk}`;
  };
  return problems.map((problem) => ({
    ...problem,
    place: problem.isAtEnd ? "end" : placeOf(problem.line),
    lineText: lines[problem.line - 1]?.slice(0, COMPARED_LENGTH) ?? "",
  }));
}

/** The problems of `after` that none of `before` excuses. Each excuses one, by the first likeness that fits. */
export function introduced<Problem extends LineProblem>(
  before: Version,
  after: Version<Problem>,
  likenesses: readonly Likeness[],
): Placed<Problem>[] {
  const oldLines = trimmedLines(before.text);
  const newLines = trimmedLines(after.text);
  const edits = diffLines(oldLines, newLines);
  let old = placed(before.problems, oldLines, edits, "old");
  let fresh = placed(after.problems, newLines, edits, "new");
  for (const likeness of likenesses) {
    const keyOf = (problem: Placed<LineProblem>): string => JSON.stringify(likeness.map((trait) => problem[trait]));
    const unused = groupBy(old, keyOf);
    fresh = fresh.filter((problem) => !unused.get(keyOf(problem))?.pop());
    old = [...unused.values()].flat();
  }
  return fresh;
}
