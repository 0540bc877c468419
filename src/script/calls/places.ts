// A place is whole lines of a file. It means the same in every call, block and command.
import { TxError } from "../../base/error.ts";
import { count, printable } from "../../base/wording.ts";
import { findSymbol } from "../../language/outline/symbols.ts";
import { assertPattern, chooseMatches, matchesIn } from "../../stage/edit-text.ts";
import { noMatch } from "../../stage/misses.ts";
import type { Stage, TextFile } from "../../stage/stage.ts";
import { lineBreakOf, LineIndex } from "../../text/lines.ts";
import type { Pattern } from "../../text/match.ts";
import type { Span } from "../../text/splice.ts";

/** A line, a range of lines, the lines of a text's one match, those from one text through the next, or a symbol. */
export type Place =
  | number
  | readonly [from: number, to: number]
  | Pattern
  | { from: Pattern; to?: Pattern }
  | { symbol: string };

export interface PlaceOptions {
  /** Look only in these lines, counting from 1, both included. */
  lines?: readonly [from: number, to: number];
  /** Look only inside this symbol, such as "Parser.parse", or inside any other place. */
  within?: string | Place;
  /** The file's encoding, such as "shift_jis", where it is not Unicode and the project does not declare it. */
  encoding?: string;
}

export type AnchorOptions = PlaceOptions & { nth?: number };

export interface Lines extends Span {
  /** Set for a symbol: where its definition stands inside the lines, and the line of its name. */
  symbol?: Span & { name: string; line: number };
}

/** What may follow a symbol on its last line without being another's code. */
const REST_OF_LINE = /^[ \t]*[;,]?[ \t]*(?:(?:\/\/|#|--).*|\/\*.*\*\/[ \t]*)?(?:\r\n?|\n)?$/;
const lineIndexes = new WeakMap<TextFile, LineIndex>();

export function linesOf(file: TextFile): LineIndex {
  if (!lineIndexes.has(file)) lineIndexes.set(file, new LineIndex(file.text));
  return lineIndexes.get(file)!;
}

export function assertHasLine(path: string, lines: number, line: number): void {
  if (line <= lines) return;
  const hint = "Lines count from 1. Read the file again, or name the place by its text.";
  throw new TxError("NO_MATCH", `${path} has ${count(lines, "line")}, so there is no line ${line}`, hint);
}

function lineRange(file: TextFile, lines: unknown, mayPassTheEnd = false): Span {
  const [from, to] = Array.isArray(lines) ? (lines as number[]) : [];
  const isRange = from !== undefined && to !== undefined && Number.isInteger(from) && from >= 1 && to >= from;
  if (!isRange || (!mayPassTheEnd && !Number.isInteger(to))) {
    const hint = "Give [from, to], counting from 1, both included.";
    throw new TxError("SCRIPT", `lines cannot be ${JSON.stringify(lines)}`, hint);
  }
  const index = linesOf(file);
  assertHasLine(file.path, index.count, mayPassTheEnd ? from : to);
  return { start: index.start(from), end: index.start(to + 1) };
}

/** A match that begins with a line's ending begins on the next line. */
function wholeLines({ text }: TextFile, { start, end }: Span): Span {
  const lineBreak = lineBreakOf(text);
  const ending = /^(?:\r\n?|\n)(?=[^])/.exec(text.slice(start, Math.min(end, start + 3)));
  const first = start + (ending && ending[0].length < end - start ? ending[0].length : 0);
  return {
    start: first === 0 ? 0 : text.lastIndexOf(lineBreak, first - 1) + 1,
    end: text.indexOf(lineBreak, Math.max(start, end - 1)) + 1 || text.length,
  };
}

/** A symbol's lines, less any part of them that holds other code. */
function symbolLines(file: TextFile, name: string): Required<Lines> {
  const symbol = { ...findSymbol(file.path, file.text, name), name };
  const whole = wholeLines(file, symbol);
  const beginsItsLine = file.text.slice(whole.start, symbol.start).trim() === "";
  const endsItsLine = REST_OF_LINE.test(file.text.slice(symbol.end, whole.end));
  return { start: beginsItsLine ? whole.start : symbol.start, end: endsItsLine ? whole.end : symbol.end, symbol };
}

/** Where a search may look. */
export function rangeOf(stage: Stage, file: TextFile, { lines, within }: PlaceOptions): Span | undefined {
  const place = typeof within === "string" ? { symbol: within } : within;
  const outer = place === undefined ? undefined : findPlace(stage, file, place);
  if (lines === undefined) return outer;
  const { start, end } = lineRange(file, lines, true);
  return { start: Math.max(start, outer?.start ?? 0), end: Math.min(end, outer?.end ?? Infinity) };
}

/** The text from the one match of `from` through the next match of `to`. */
export function textBetween(
  stage: Stage,
  file: TextFile,
  { from, to }: { from: Pattern; to?: Pattern },
  options: AnchorOptions,
): Span {
  // An anchor is one place, so a RegExp's g flag does not mean all here.
  const single = from instanceof RegExp ? new RegExp(from.source, from.flags.replace("g", "")) : from;
  const searched = rangeOf(stage, file, options);
  const { start, end } = chooseMatches(stage, file, single, undefined, { nth: options.nth }, { range: searched })[0]!;
  if (to === undefined) return { start, end };
  assertPattern(to);
  const range = { start: end, end: searched?.end ?? file.text.length };
  const last = matchesIn(file, to, range, false)[0];
  if (!last) throw noMatch(stage, file, { pattern: to, range });
  return { start, end: last.end };
}

export function findPlace(stage: Stage, file: TextFile, place: Place, options: AnchorOptions = {}): Lines {
  if (typeof place === "number") return lineRange(file, [place, place]);
  if (Array.isArray(place)) return lineRange(file, place);
  if (typeof place === "string" || place instanceof RegExp)
    return wholeLines(file, textBetween(stage, file, { from: place }, options));
  const keys = Object.keys(place ?? {})
    .sort()
    .join();
  if (keys === "symbol" && "symbol" in place) return symbolLines(file, place.symbol);
  if ((keys === "from" || keys === "from,to") && "from" in place)
    return wholeLines(file, textBetween(stage, file, place, options));
  const hint = 'Give 25, [25, 30], "text", { from: "first text", to: "last text" } or { symbol: "name" }.';
  throw new TxError("SCRIPT", `${printable(String(JSON.stringify(place)))} is not a place`, hint);
}

/** As findPlace, for a call that writes whole lines. It would take a neighbour along with a symbol that shares one. */
export function findOwnLines(stage: Stage, file: TextFile, place: Place, options?: AnchorOptions): Lines {
  const found = findPlace(stage, file, place, options);
  const whole = wholeLines(file, found);
  if (!found.symbol || (whole.start === found.start && whole.end === found.end)) return found;
  const message = `${file.path}: ${found.symbol.name} shares a line with other code, near line ${found.symbol.line}`;
  throw new TxError("SCRIPT", message, "Change that line with `edit`, or name its number to take all of it.");
}
