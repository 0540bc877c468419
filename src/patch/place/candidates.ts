import { isBlank } from "../../text/likeness.ts";
import { countAtMost } from "../../text/lines.ts";
import { type LineTable, PASSES } from "./line-table.ts";
import { type Hunk, oldLines, onlyAdds, withoutCr } from "../model.ts";

/** Every place where a hunk could go, found by the strictest pass that finds any. */
export interface Candidates {
  /** As given, or without blank context that the file does not have. */
  readonly hunk: Hunk;
  readonly starts: readonly number[];
  readonly pass: number;
  /** The lines that each of the hunk's anchors names, outermost first. */
  readonly anchored?: readonly (readonly number[])[];
}

export type Missed =
  | { readonly kind: "text" }
  | { readonly kind: "anchor"; readonly anchor: string }
  | { readonly kind: "elsewhere"; readonly wanted: string; readonly starts: readonly number[] };

/** A hint points clearly at one place when the next best is more than this many times as far from it. */
export const CLEAR_LEAD = 4;
/** Git cuts the text after @@ at 80 bytes, even inside a word. */
const CUT_HEADING_LENGTH = 60;

export function wantedLines(hunk: Hunk): string[] {
  return oldLines(hunk).map(withoutCr);
}

/** The ascending numbers from `low` to `high`, both included. */
export function between(starts: readonly number[], low: number, high: number): readonly number[] {
  const first = countAtMost(starts, low - 1);
  const last = countAtMost(starts, high);
  return last - first === starts.length ? starts : starts.slice(first, last);
}

/** Hunks that repeat share their lists of matches, and so can share the work of crossing two lists. */
const crossings = new WeakMap<readonly number[], WeakMap<readonly number[], (readonly number[])[]>>();

/** The matches inside the headers' blocks, at least `gap` lines below the header. */
export function insideBlocks(
  table: LineTable,
  starts: readonly number[],
  headers: readonly number[],
  gap: number,
): readonly number[] {
  if (starts.length === 0) return starts;
  const byHeaders = crossings.get(starts) ?? crossings.set(starts, new WeakMap()).get(starts)!;
  const byGap = byHeaders.get(headers) ?? byHeaders.set(headers, []).get(headers)!;
  if (byGap[gap]) return byGap[gap];
  const inside: number[] = [];
  for (let header = 0, at = 0; header < headers.length && at < starts.length; header++) {
    at = Math.max(at, countAtMost(starts, headers[header]! + gap - 1));
    for (const end = table.blockEnd(headers[header]!); starts[at]! <= end; at++) inside.push(starts[at]!);
  }
  return (byGap[gap] = inside);
}

/** The matches below the headers, or only the first where it is clearly the nearest. */
function below(starts: readonly number[], headers: readonly number[], gap: number): readonly number[] {
  const later = between(starts, headers[0]! + gap, Infinity);
  const distance = (start: number): number => start - headers[0]! - 1;
  const isClear = headers.length === 1 && later.length > 1 && distance(later[1]!) > CLEAR_LEAD * distance(later[0]!);
  return isClear ? [later[0]!] : later;
}

/** Tries each way to search in turn: first inside the headers' own blocks, then anywhere below them. */
function firstFound(
  table: LineTable,
  searches: readonly (() => readonly number[])[],
  headers: readonly number[] | undefined,
  gap: number,
): Omit<Candidates, "hunk"> | undefined {
  const scopes: ((starts: readonly number[]) => readonly number[])[] = headers
    ? [(starts) => insideBlocks(table, starts, headers, gap), (starts) => below(starts, headers, gap)]
    : [(starts) => starts];
  for (const scope of scopes) {
    for (const [pass, search] of searches.entries()) {
      const starts = scope(search());
      if (starts.length > 0) return { starts, pass };
    }
  }
  return undefined;
}

/** The lines that an anchor names: whole, whatever their indentation, or else by their beginning, as in "@@ def load". */
export function anchorLines(table: LineTable, anchor: string, headers?: readonly number[]): readonly number[] {
  const beginning = anchor.trim();
  const cutsNoWord = (line: string): boolean =>
    beginning.length >= CUT_HEADING_LENGTH || !/^\w\w$/.test(line.slice(beginning.length - 1, beginning.length + 1));
  const byBeginning = (): readonly number[] => table.linesBeginning(beginning, cutsNoWord);
  // Models drop an anchor's indentation, so an exact match is no better than an indented one.
  const whole = PASSES.flatMap(({ ignoring }, pass) =>
    ignoring === "nothing" || ignoring === "trailing space" ? [] : [() => table.find([anchor], pass)],
  );
  const exact = /^\s/.test(anchor) ? [() => table.find([anchor], 0)] : [];
  return firstFound(table, [...exact, ...whole, byBeginning], headers, 1)?.starts ?? [];
}

/** Models pad hunks with blank lines, and take a file's final newline for one more line. */
function withoutBlankEdges(hunk: Hunk): Hunk | undefined {
  const isPadding = hunk.lines.map(({ sign, text }) => sign === " " && isBlank(text));
  const lines = hunk.lines.slice(Math.max(0, isPadding.indexOf(false)), isPadding.lastIndexOf(false) + 1);
  if (lines.length === hunk.lines.length || onlyAdds(lines)) return undefined;
  return { ...hunk, lines, stated: hunk.stated === undefined ? undefined : hunk.stated + isPadding.indexOf(false) };
}

/** A removed blank line after the file's last line is that same mistake. */
function withoutPhantomLine(hunk: Hunk): Hunk | undefined {
  const last = hunk.lines.findLastIndex(({ sign }) => sign !== "+");
  if (last < 0 || hunk.lines[last]!.text !== "" || oldLines(hunk).length === 1) return undefined;
  const lines = hunk.lines.toSpliced(last, 1);
  if (hunk.lines[last]!.sign === "-" && lines.at(-1)!.sign === "+" && lines.at(-1)!.text === "") lines.pop();
  return { ...hunk, lines, atEnd: true };
}

function matchesOf(table: LineTable, hunk: Hunk, headers: readonly number[] | undefined): Candidates | undefined {
  const wanted = wantedLines(hunk);
  const last = table.lines.length - wanted.length;
  const search = (pass: number): readonly number[] => {
    const starts = table.find(wanted, pass);
    if (hunk.atEnd)
      return between(starts, table.lines.findLastIndex((line) => !isBlank(line)) + 1 - wanted.length, last).slice(-1);
    return hunk.unterminated?.old && starts.at(-1) === last ? [last] : starts;
  };
  const searches = PASSES.map((_, pass) => () => search(pass));
  const found = firstFound(table, searches, headers, 0);
  return found && { hunk, ...found };
}

/** A hunk with no old lines has no candidates unless an anchor or the file's end gives it some. */
export function findCandidates(table: LineTable, hunk: Hunk): Candidates | Missed {
  let headers: readonly number[] | undefined;
  const anchored: (readonly number[])[] = [];
  for (const anchor of hunk.anchors ?? []) {
    headers = anchorLines(table, anchor, headers);
    if (headers.length === 0) return { kind: "anchor", anchor };
    anchored.push(headers);
  }
  if (onlyAdds(hunk.lines)) {
    const atEnd = hunk.atEnd || table.lines.length === 0 || (hunk.anchors?.length === 0 && hunk.stated === undefined);
    const belowAnchors = headers?.map((header) => header + 1) ?? [];
    return { hunk, anchored, pass: 0, starts: atEnd ? [table.lines.length] : belowAnchors };
  }
  for (const reading of [(given: Hunk) => given, withoutPhantomLine, withoutBlankEdges]) {
    const read = reading(hunk);
    const found = read && matchesOf(table, read, headers);
    if (found) return { ...found, anchored };
  }
  const anywhere = (headers || hunk.atEnd) && matchesOf(table, { ...hunk, atEnd: false }, undefined);
  if (!anywhere) return { kind: "text" };
  const wanted = hunk.atEnd ? "at the end of the file" : "below its @@ anchor";
  return { kind: "elsewhere", wanted, starts: anywhere.starts };
}
