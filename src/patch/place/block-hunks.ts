import { diffRuns } from "../../change/line-diff.ts";
import { isBlank } from "../../text/likeness.ts";
import { findCandidates } from "./candidates.ts";
import type { LineTable } from "./line-table.ts";
import type { BlockSplit, Hunk, HunkLine } from "../model.ts";
import { type Target, unclearDivider, withoutStrayDividers } from "./stray-dividers.ts";

const signed = (sign: HunkLine["sign"], lines: readonly string[]): HunkLine[] => lines.map((text) => ({ sign, text }));

/** The lines that both halves share become context, so that they keep the file's own bytes. */
function hunkOf(at: number, { search, replace }: BlockSplit): Hunk {
  if (search.every(isBlank)) return { at, lines: signed("+", replace), atEnd: true };
  const runs = diffRuns(search, replace);
  return {
    at,
    lines: runs.flatMap((run) => [...signed(" ", run.kept), ...signed("-", run.removed), ...signed("+", run.added)]),
  };
}

/**
 * A block as a hunk. Of several divider lines, the real one is the first that the file does not have too:
 * a SEARCH half that the file continues with a divider line has been cut short.
 */
export function blockHunk(table: LineTable, { at, splits }: Hunk, target: Target): Hunk {
  const isInFile = (lines: readonly string[]): boolean =>
    !("kind" in findCandidates(table, { at, lines: signed("-", lines) }));
  const real =
    splits!.length === 1 ? undefined : splits!.findLast(({ search, divider }) => !isInFile([...search, divider]));
  if (real && real.search.length > 1 && real.search[0] === real.divider && real.search.at(-1) === real.divider)
    throw unclearDivider(at);
  const split = real ?? splits![0]!;
  return hunkOf(at, { ...split, replace: withoutStrayDividers(at, split, target) });
}

export function createsFile({ splits }: Hunk): boolean {
  return splits?.at(-1)!.search.every(isBlank) ?? false;
}
