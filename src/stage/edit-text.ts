import { type ErrorCode, TxError } from "../base/error.ts";
import { clip, count, printable } from "../base/wording.ts";
import { maySplitCharacter } from "../text/encoding.ts";
import { LineIndex } from "../text/lines.ts";
import { expandTemplate, findMatches, type Match, namesCarriageReturn, type Pattern } from "../text/match.ts";
import type { Span, Splice } from "../text/splice.ts";
import { noMatch } from "./misses.ts";
import type { Stage, TextFile } from "./stage.ts";

/** As String.replace's callback: the match, its groups, its offset, the whole text and the named groups. */
export type Replacer = (match: string, ...rest: string[]) => string;
export type Replacement = string | Replacer;

export interface MatchOptions {
  /** Replace every match; there must be one at least. */
  all?: boolean;
  /** Replace every match; there must be exactly this many. */
  count?: number;
  /** Replace only this match, counting from 1. */
  nth?: number;
  /** No match is no error. */
  optional?: boolean;
  /** With a RegExp, `$1` in the new text is plain text. */
  literal?: boolean;
}

export interface Where {
  /** The part of the file to search; all of it by default. */
  range?: Span;
  /** What `findEach` found in the whole file. */
  found?: ReadonlyMap<string, Match[]>;
}

const SHOWN_MATCHES = 6;
const SHOWN_LINE_LENGTH = 120;

export function assertPattern(pattern: unknown): asserts pattern is Pattern {
  if (pattern instanceof RegExp || (typeof pattern === "string" && pattern !== "")) return;
  throw new TxError(
    "SCRIPT",
    `the text to find is ${pattern === "" ? "empty" : typeof pattern}`,
    "Give a string or a RegExp, as in tx.edit(path, old, new). To add text, use tx.insert, tx.append or tx.write.",
  );
}

export function shownPattern(pattern: Pattern): string {
  return clip(typeof pattern === "string" ? JSON.stringify(pattern) : String(pattern), SHOWN_LINE_LENGTH);
}

/** Each match's line, so that the agent can pick one without reading the file again. */
function listMatches(file: TextFile, matches: readonly Span[]): string {
  const index = new LineIndex(file.text);
  const rows = matches.slice(0, SHOWN_MATCHES).map(({ start }) => {
    const { line } = index.position(start);
    return `\n  ${line}: ${printable(clip(index.text(line).trim(), SHOWN_LINE_LENGTH))}`;
  });
  return rows.join("") + (matches.length > SHOWN_MATCHES ? `\n  and ${matches.length - SHOWN_MATCHES} more` : "");
}

export function matchesIn(file: TextFile, pattern: Pattern, range: Span | undefined, overlapping: boolean): Match[] {
  if (!range) return findMatches(file.text, pattern, overlapping);
  return findMatches(file.text.slice(range.start, range.end), pattern, overlapping).map((match) => ({
    ...match,
    start: match.start + range.start,
    end: match.end + range.start,
  }));
}

function assertWholeNumber(name: string, value: number | undefined, least: number): void {
  if (value === undefined || (Number.isInteger(value) && value >= least)) return;
  throw new TxError("SCRIPT", `${name} cannot be ${String(value)}`, `Give a whole number from ${least}.`);
}

/** The matches that the options ask for. Anything else than what was expected is an error, never a guess. */
export function chooseMatches(
  stage: Stage,
  file: TextFile,
  pattern: Pattern,
  replacement: Replacement | undefined,
  options: MatchOptions,
  { range, found }: Where = {},
): Match[] {
  const { count: expected, nth, optional } = options;
  assertPattern(pattern);
  assertWholeNumber("count", expected, 0);
  assertWholeNumber("nth", nth, 1);
  const takesAll = options.all === true || expected !== undefined || (pattern instanceof RegExp && pattern.global);
  const isSingle = !takesAll && nth === undefined;
  // Matches that were found ahead may overlap, which only a single edit wants.
  const known = range || typeof pattern !== "string" ? undefined : found?.get(pattern);
  const matches = known && (isSingle || known.length < 2) ? known : matchesIn(file, pattern, range, isSingle);
  if (matches.length === 0) {
    if (optional || expected === 0) return [];
    const newText = typeof replacement === "string" ? replacement : undefined;
    throw noMatch(stage, file, { pattern, replacement: newText, range });
  }
  const miscount = (code: ErrorCode, detail: string, hint: string): TxError => {
    const tally = `${file.path}: ${shownPattern(pattern)} matches ${count(matches.length, "time")}`;
    return new TxError(code, tally + detail + listMatches(file, matches), hint);
  };
  if (expected !== undefined && matches.length !== expected) {
    const hint = `If all of these are meant, pass { count: ${matches.length} }; otherwise change the text to find.`;
    throw miscount(matches.length > expected ? "AMBIGUOUS" : "NO_MATCH", `, not ${expected}`, hint);
  }
  if (nth !== undefined) {
    if (nth <= matches.length) return [matches[nth - 1]!];
    throw miscount("NO_MATCH", `, so there is no match number ${nth}`, `nth counts from 1 to ${matches.length} here.`);
  }
  if (takesAll || matches.length === 1) return matches;
  const narrow =
    'Add neighbouring text to make it unique, or pass { nth: N }, { lines: [from, to] } or { within: "symbol" }';
  const orAll = replacement === undefined ? "" : "; { all: true } replaces every match";
  throw miscount("AMBIGUOUS", "", `${narrow}${orAll}.`);
}

export function replacementFor(
  file: Pick<TextFile, "path" | "text">,
  { start, end, captures }: Match,
  replacement: Replacement,
  literal: boolean | undefined,
): string {
  if (typeof replacement === "string")
    return captures && !literal ? expandTemplate(replacement, captures) : replacement;
  const given = captures
    ? [...captures, captures.index, captures.input, ...(captures.groups ? [captures.groups] : [])]
    : [file.text.slice(start, end), start, file.text];
  const text: unknown =
    typeof replacement === "function" ? (replacement as (...args: unknown[]) => unknown)(...given) : replacement;
  if (typeof replacement === "function" && (typeof text === "string" || typeof text === "number")) return String(text);
  throw new TxError(
    "SCRIPT",
    `the new text for ${file.path} is ${text instanceof Promise ? "a promise" : typeof text}, not a string`,
    'Give a string, or a synchronous callback that returns one. "" deletes the match.',
  );
}

export function splicesFor(
  file: TextFile,
  pattern: Pattern,
  matches: readonly Match[],
  replacement: Replacement,
  literal?: boolean,
): Splice[] {
  const withoutCr = (text: string): string => text.replace(/\r\n?/g, "\n");
  return matches.map((match) => {
    const text = replacementFor(file, match, replacement, literal);
    const changesFirstByte = file.encoding.name === "unknown" && text[0] !== file.text[match.start];
    if (changesFirstByte && maySplitCharacter(file.text, match.start)) {
      const { line } = new LineIndex(file.text).position(match.start);
      throw new TxError(
        "ENCODING",
        `${file.path} is not UTF-8, and the match on line ${line} may be the second half of a character`,
        'Name the encoding, as in tx.edit(path, old, new, { encoding: "shift_jis" }) or "latin1".',
      );
    }
    // An edit that is about line endings must get the endings that it asks for.
    const verbatim =
      namesCarriageReturn(pattern) && (typeof pattern !== "string" || withoutCr(pattern) === withoutCr(text));
    return { start: match.start, end: match.end, text, verbatim };
  });
}

/** Several failures as one error, so that the agent can mend them all in one go. */
export function joinFailures(
  failures: readonly { label: string; error: TxError }[],
  total: number,
  noun = "edit",
): TxError {
  const listed = failures.slice(0, SHOWN_MATCHES * 2).map(({ label, error }) => `${label}: ${error.message}`);
  const hints = new Set(failures.map(({ error }) => error.hint));
  const more = failures.length > listed.length ? `\nand ${failures.length - listed.length} more` : "";
  return new TxError(
    failures[0]!.error.code,
    `${failures.length} of ${count(total, noun)} failed, so none was made\n${listed.join("\n")}${more}`,
    [...hints].slice(0, SHOWN_MATCHES / 2).join(" "),
  );
}
