import { diffArrays } from "diff";
import { isBlank, sharedEnds } from "../text/likeness.ts";
import { findCandidates } from "./place/candidates.ts";
import type { LineTable } from "./place/line-table.ts";
import { badPatch, type BlockSplit, type Hunk, type HunkLine } from "./model.ts";

/** Past this many differing lines a block is a rewrite, and looking for shared lines inside it would take quadratic time. */
const MAX_ALIGNED_CHANGES = 400;

const signed = (sign: HunkLine["sign"], lines: readonly string[]): HunkLine[] => lines.map((text) => ({ sign, text }));

/** The lines that both halves share become context, so that they keep the file's own bytes. */
function aligned(search: readonly string[], replace: readonly string[]): HunkLine[] {
  const { head, tail } = sharedEnds(search, replace);
  const [old, fresh] = [search.slice(head, search.length - tail), replace.slice(head, replace.length - tail)];
  const parts = diffArrays(old, fresh, { maxEditLength: MAX_ALIGNED_CHANGES });
  const middle = parts?.flatMap(({ added, removed, value }) => signed(added ? "+" : removed ? "-" : " ", value)) ?? [
    ...signed("-", old),
    ...signed("+", fresh),
  ];
  return [...signed(" ", search.slice(0, head)), ...middle, ...signed(" ", search.slice(search.length - tail))];
}

function hunkOf(at: number, { search, replace }: BlockSplit): Hunk {
  return search.every(isBlank)
    ? { at, lines: signed("+", replace), atEnd: true }
    : { at, lines: aligned(search, replace) };
}

/**
 * A block as a hunk. Of several divider lines, the real one is the first that the file does not have too:
 * a SEARCH half that the file continues with a divider line has been cut short.
 */
export function blockHunk(table: LineTable, { at, splits }: Hunk): Hunk {
  const isInFile = (lines: readonly string[]): boolean =>
    !("kind" in findCandidates(table, { at, lines: signed("-", lines) }));
  const real =
    splits!.length === 1 ? undefined : splits!.findLast(({ search, divider }) => !isInFile([...search, divider]));
  if (real && real.search.length > 1 && real.search[0] === real.divider && real.search.at(-1) === real.divider) {
    throw badPatch(
      at - 1,
      "this block can be divided at either of two ======= lines",
      "Write its three markers with nine characters each.",
    );
  }
  return hunkOf(at, real ?? splits![0]!);
}

export function createsFile({ splits }: Hunk): boolean {
  return splits?.at(-1)!.search.every(isBlank) ?? false;
}
