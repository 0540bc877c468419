import { countAtMost } from "../../text/lines.ts";
import { strayedFromAnchor } from "./anchor-scope.ts";
import {
  anchorLines,
  between,
  type Candidates,
  CLEAR_LEAD,
  findCandidates,
  insideBlocks,
  type Missed,
  wantedLines,
} from "./candidates.ts";
import { type LineTable, LOOSEST_PASS } from "./line-table.ts";
import { type Hunk, oldLines, onlyAdds } from "../model.ts";

export interface Placed {
  readonly kind: "placed";
  readonly hunk: Hunk;
  readonly start: number;
  readonly pass: number;
}

export type Unplaced = Missed | { readonly kind: "ambiguous"; readonly starts: readonly number[] };

/** How far the line numbers of one patch can be believed. Every file adds what it learns. */
export interface NumberTrust {
  /** The furthest that a hunk with only one possible place has stood from its stated line. */
  worstError: number;
  /** The smallest `worstError` under which a number has chosen a place. */
  reliedOnAt: number;
}

/** The error to expect in the line number of a header that cannot even count its own lines. */
const MISCOUNTED_ERROR = 3;
/** Further than this from every match, a number points at none of them. */
const MAX_HINT_DISTANCE = 50;
/** With more places than this left, order has settled nothing, and a copy of the list for each hunk would take quadratic space. */
const MAX_TRIMMED_PLACES = 1000;

/** The lines from a hunk's start that the next hunk may not begin in. Trailing context may be shared. */
function reach({ lines }: Hunk): number {
  const toLastChange = lines.slice(0, lines.findLastIndex(({ sign }) => sign !== " ") + 1);
  return onlyAdds(lines) ? 0 : Math.max(1, oldLines({ lines: toLastChange }).length);
}

/** Keeps the places that let all the hunks stand in the order written. Undefined when none do. */
function inOrder(all: readonly Candidates[]): Candidates[] | undefined {
  const earliest: number[] = [];
  let floor = 0;
  for (const { hunk, starts } of all) {
    const first = starts.length === 0 ? floor : starts[countAtMost(starts, floor - 1)];
    if (first === undefined) return undefined;
    earliest.push(first);
    floor = first + reach(hunk);
  }
  let ceiling = Infinity;
  return all
    .toReversed()
    .map((found, back) => {
      const first = countAtMost(found.starts, earliest.at(-1 - back)! - 1);
      const end = countAtMost(found.starts, ceiling - reach(found.hunk));
      ceiling = found.starts[end - 1] ?? ceiling;
      return end - first > MAX_TRIMMED_PLACES ? found : { ...found, starts: found.starts.slice(first, end) };
    })
    .reverse();
}

/** How far a hunk with one possible place stands from where its header says. */
function errorOf({ hunk, starts }: Candidates): number | undefined {
  return starts.length === 1 && hunk.stated !== undefined ? starts[0]! - hunk.stated : undefined;
}

/** For each hunk, the error that the sure hunks around it agree on. One alone only counts when it shows no error. */
function agreedErrors(errors: readonly (number | undefined)[]): (number | undefined)[] {
  const carried = (list: readonly (number | undefined)[]): (number | undefined)[] => {
    let last: number | undefined;
    return list.map((error) => (last = error ?? last));
  };
  const above = carried(errors);
  const below = carried(errors.toReversed()).reverse();
  const sure = errors.filter((error) => error !== undefined);
  const isSteady = sure.every((error) => error === sure[0]) && (sure[0] === 0 || sure.length > 1);
  const overall = isSteady ? sure[0] : undefined;
  return above.map((error, index) => (error === below[index] ? error : overall));
}

/** The place that the hunk's line number clearly points at. */
function byNumber(
  table: LineTable,
  { hunk, starts }: Candidates,
  agreed: number | undefined,
  trust: NumberTrust,
): number | undefined {
  if (hunk.stated === undefined) return undefined;
  const expected = hunk.stated + (agreed ?? 0);
  const split = countAtMost(starts, expected);
  const distance = (start: number | undefined): number => Math.abs((start ?? Infinity) - expected);
  // With no old lines every line is a candidate, so only a number beyond doubt will do.
  const anyLine = expected <= table.lines.length ? [expected, expected + 1] : [];
  const near = starts.length > 0 ? starts.slice(Math.max(0, split - 2), split + 2) : anyLine;
  const [best, second] = near.sort((a, b) => distance(a) - distance(b));
  const isConfirmed = agreed !== undefined && best === expected;
  const doubt = Math.max(distance(best), hunk.miscounted ? MISCOUNTED_ERROR : 0, isConfirmed ? 0 : trust.worstError);
  if (distance(best) > MAX_HINT_DISTANCE || distance(second) <= CLEAR_LEAD * doubt || best! < 0) return undefined;
  if (!isConfirmed) trust.reliedOnAt = Math.min(trust.reliedOnAt, trust.worstError);
  return best;
}

function byHeading(table: LineTable, { hunk, starts }: Candidates): readonly number[] {
  if (hunk.heading === undefined || starts.length < 2) return starts;
  const inside = insideBlocks(table, starts, anchorLines(table, hunk.heading), 0);
  return inside.length > 0 ? inside : starts;
}

/** A place chosen by number or by order is in doubt when the heading names another of the matches. */
function withHeadingRivals(table: LineTable, all: Candidates, chosen: Candidates): Candidates {
  if (chosen.starts.length !== 1 || all.starts.length < 2) return chosen;
  const start = chosen.starts[0]!;
  const named = byHeading(table, all);
  if (between(named, start, start).length > 0) return chosen;
  return { ...chosen, starts: named.toSpliced(countAtMost(named, start), 0, start) };
}

/** A looser match on the very line that the header names is as good as a stricter one somewhere else. */
function withStatedRival(table: LineTable, found: Candidates): Candidates {
  const { hunk, starts } = found;
  if (hunk.stated === undefined || starts.length === 0 || between(starts, hunk.stated, hunk.stated).length > 0)
    return found;
  const wanted = wantedLines(hunk);
  const isRival =
    wanted.length > 0 &&
    table.matchesAt(wanted, hunk.stated, LOOSEST_PASS) &&
    !table.matchesAt(wanted, hunk.stated, found.pass);
  return isRival ? { ...found, starts: [...starts, hunk.stated].sort((a, b) => a - b) } : found;
}

function narrow(
  table: LineTable,
  given: readonly Candidates[],
  isOrdered: boolean,
  trust: NumberTrust,
): readonly Candidates[] {
  const numbers = given.flatMap(({ hunk }) => hunk.stated ?? []);
  const followsOrder = isOrdered && numbers.every((stated, index) => index === 0 || stated >= numbers[index - 1]!);
  const ordered = (all: readonly Candidates[]): readonly Candidates[] => (followsOrder && inOrder(all)) || all;
  const possible = ordered(given);
  const errors = possible.map(errorOf);
  for (const error of errors) trust.worstError = Math.max(trust.worstError, Math.abs(error ?? 0));
  const agreed = agreedErrors(errors);
  return ordered(
    possible.map((found, index) => {
      if (found.starts.length === 1) return found;
      const start = byNumber(table, found, agreed[index], trust);
      return { ...found, starts: start === undefined ? byHeading(table, found) : [start] };
    }),
  );
}

/** Finds the one place of each hunk in the same text, or says why there is none. `isOrdered`: the format writes hunks from top to bottom. */
export function placeHunks(
  table: LineTable,
  hunks: readonly Hunk[],
  isOrdered: boolean,
  trust: NumberTrust,
): (Placed | Unplaced)[] {
  const results = hunks.map((hunk) => findCandidates(table, hunk));
  const found = results.filter((result): result is Candidates => !("kind" in result));
  const narrowed = narrow(table, found, isOrdered, trust).values();
  return results.map((result) => {
    if ("kind" in result) return result;
    const chosen: Candidates = narrowed.next().value!;
    const { hunk, starts, pass } = withStatedRival(table, withHeadingRivals(table, result, chosen));
    if (starts.length !== 1) return { kind: "ambiguous", starts };
    return strayedFromAnchor(table, chosen, starts[0]!) ?? { kind: "placed", hunk, start: starts[0]!, pass };
  });
}
