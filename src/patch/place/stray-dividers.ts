// Models double a block's divider, or close the block with one. A heading's underline and a conflict look the same.
import { isBlank } from "../../text/likeness.ts";
import { badPatch, type BlockSplit } from "../model.ts";

/** The file that a block is for. */
export interface Target {
  readonly path: string;
  readonly lines: readonly string[];
  note(text: string): void;
}

type Verdict = "content" | "stray" | "unclear";

/** The files in which a line of equals signs can underline a heading. A README may have no extension. */
const PROSE = /(?:\.(?:md|mdx|markdown|rst|txt|text|adoc)|(?:^|\/)[^./]+)$/i;
const UNDERLINE = /^={3,}\s*$/;
const OPENS_CONFLICT = /^\s*<{5,9}(?!<)/;
const CLOSES_CONFLICT = /^\s*>{5,9}(?!>)/;

export function unclearDivider(at: number): Error {
  return badPatch(
    at - 1,
    "this block can be divided at either of two ======= lines",
    "Remove the ======= line that is one too many. If the file is meant to hold it, write the block's three markers with nine characters each.",
  );
}

/** The line above `index`, if it stands alone as a heading does. */
function titleAbove(lines: readonly string[], index: number): string | undefined {
  const title = lines[index - 1] ?? "";
  const above = lines[index - 2] ?? "";
  const standsAlone = !/[\p{L}\p{N}]/u.test(above);
  return standsAlone && !isBlank(title) && !UNDERLINE.test(title) ? title.trim() : undefined;
}

function isInConflict(lines: readonly string[], index: number): boolean {
  const isMarker = (line: string): boolean => OPENS_CONFLICT.test(line) || CLOSES_CONFLICT.test(line);
  const above = lines.slice(0, index).findLast(isMarker) ?? "";
  const below = lines.slice(index + 1).find(isMarker) ?? "";
  return OPENS_CONFLICT.test(above) || CLOSES_CONFLICT.test(below);
}

function judge({ search, divider, replace }: BlockSplit, index: number, target: Target): Verdict {
  if (isInConflict(replace, index)) return "content";
  const width = divider.trim().length;
  const isProse = PROSE.test(target.path);
  const usesUnderlines = target.lines.some((line, at) => UNDERLINE.test(line) && titleAbove(target.lines, at));
  const isFiller = (line: string): boolean => isBlank(line) || line.trimEnd() === divider.trimEnd();
  const isFramed = (top: number): boolean =>
    replace[top] === replace[top + 2] && (titleAbove(replace, top + 2)?.length ?? Infinity) <= width;
  if (isProse && (isFramed(index) || isFramed(index - 2))) return "content";
  // A file that has such lines of its own may be meant to get another.
  const hasOwn = target.lines.some((line, at) => line === divider && !isInConflict(target.lines, at));
  const slip = hasOwn ? "unclear" : "stray";
  if (replace.slice(0, index).every(isFiller)) return slip;
  const title = titleAbove(replace, index);
  if (replace.slice(index).every(isFiller)) {
    if (!isProse || isBlank(replace[index - 1]!)) return slip;
    const addsOnlyThis = replace.slice(0, index).join("\n") === search.join("\n");
    if (addsOnlyThis) return "content";
    const usesOtherHeadings = !usesUnderlines && target.lines.some((line) => /^#+ /.test(line));
    return usesOtherHeadings ? slip : "unclear";
  }
  if (title === undefined) return "unclear";
  // With an empty SEARCH, the file's own line above the second divider shows that the first came too early.
  if (search.every(isBlank) && target.lines.includes(replace[index - 1]!)) return "unclear";
  const isUnderline = isProse
    ? title.length <= width || usesUnderlines
    : title.length === width && /^[\w ]+$/.test(title);
  return isUnderline ? "content" : "unclear";
}

/** The block's new lines, without the dividers that are surely a slip. One that may be either refuses the patch. */
export function withoutStrayDividers(at: number, split: BlockSplit, target: Target): readonly string[] {
  const { search, divider, replace } = split;
  const isDivider = (line: string): boolean => line.trimEnd() === divider.trimEnd();
  const resolvesConflict = search.some((line) => OPENS_CONFLICT.test(line));
  const carriedOver = resolvesConflict ? 0 : search.filter(isDivider).length;
  if (replace.filter(isDivider).length <= carriedOver) return replace;
  const verdicts = replace.map((line, index) => (isDivider(line) ? judge(split, index, target) : "content"));
  if (verdicts.includes("unclear")) throw unclearDivider(at);
  if (verdicts.includes("stray"))
    target.note(`${target.path}: left out a stray ======= in the block at patch line ${at}`);
  return replace.filter((_, index) => verdicts[index] === "content");
}
