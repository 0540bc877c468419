import { TxError } from "../../base/error.ts";
import { count } from "../../base/wording.ts";
import {
  assertPattern,
  chooseMatches,
  joinFailures,
  matchesIn,
  type MatchOptions,
  type Replacement,
  splicesFor,
  type Where,
} from "../../stage/edit-text.ts";
import { assertInPlace, forgetSpans } from "../../stage/given-spans.ts";
import { noMatch } from "../../stage/misses.ts";
import { grep, type GrepMatch, replaceAll } from "../../stage/search-files.ts";
import type { Stage, TextFile } from "../../stage/stage.ts";
import { findSymbol } from "../../language/outline/symbols.ts";
import {
  endingNear,
  endingOf,
  indent,
  lineBreakOf,
  LineIndex,
  uniformEnding,
  withoutEnding,
} from "../../text/lines.ts";
import { findEach, type Pattern } from "../../text/match.ts";
import type { Span, Splice } from "../../text/splice.ts";
import type { Files } from "../../tree/glob.ts";
import { checkOptions, checkText, EDIT_OPTIONS } from "./signatures.ts";

export interface PlaceOptions {
  /** Look only in these lines, counting from 1, both included. */
  lines?: readonly [from: number, to: number];
  /** Look only inside this symbol, such as "Parser.parse". */
  within?: string;
  /** The file's encoding, such as "shift_jis", where it is not Unicode and the project does not declare it. */
  encoding?: string;
}

export type TextEditOptions = MatchOptions & PlaceOptions;
export type TextEdit = readonly [old: Pattern, replacement: Replacement, options?: TextEditOptions];
export type InsertOptions = ({ before: Pattern; after?: never } | { after: Pattern; before?: never }) &
  PlaceOptions & { nth?: number };
export type FindOptions = (
  | { symbol: string; from?: never; to?: never }
  | { from: Pattern; to?: Pattern; symbol?: never }
) &
  PlaceOptions & { nth?: number };

export interface Found extends Span {
  text: string;
}

/** `\n` in search text matches any line ending, and new lines take the ending of those they replace. */
export interface TextCalls {
  /** Every match in the files. A string is literal. */
  grep(files: Files, pattern: Pattern): GrepMatch[];
  /** Replaces the one match of `old`, and gives the count. With a RegExp, `$1` and callbacks work, and `g` means all. */
  edit(path: string, old: Pattern, replacement: Replacement, options?: TextEditOptions): number;
  /** Makes several edits, each against the text as it was before the call. Every failure is reported at once. */
  edit(path: string, edits: readonly TextEdit[], options?: TextEditOptions): number;
  /** Replaces every match in the files, and gives the total. It throws only when that is zero, or not `count`. */
  replaceAll(
    files: Files,
    old: Pattern,
    replacement: Replacement,
    options?: { count?: number; literal?: boolean; optional?: boolean },
  ): number;
  /** Inserts whole lines before or after the lines of the anchor's one match. */
  insert(path: string, text: string, options: InsertOptions): void;
  /** Adds text at the very end, and creates the file if need be. */
  append(path: string, text: string, options?: { encoding?: string }): void;
  /** A symbol with its doc comment and decorators, or the text from the one match of `from` through the next `to`. */
  find(path: string, options: FindOptions): Found;
  /** Replaces spans. Offsets index the string that tx.read gives, before any of them is made. */
  splice(path: string, splices: readonly Splice[], options?: { encoding?: string }): void;
  /** Indents each line that is not blank by a number of spaces or a string. A negative number unindents. */
  indent(text: string, by: number | string): string;
}

/** From here on, one pass over the text for all edits beats one pass for each. */
const MANY_EDITS = 100;
const lineIndexes = new WeakMap<TextFile, LineIndex>();

function rangeOf(file: TextFile, { lines, within }: PlaceOptions): Span | undefined {
  const symbol = within === undefined ? undefined : findSymbol(file.path, file.text, within);
  if (lines === undefined) return symbol;
  const index = lineIndexes.get(file) ?? new LineIndex(file.text);
  lineIndexes.set(file, index);
  const [from, to] = Array.isArray(lines) ? (lines as number[]) : [];
  if (from === undefined || to === undefined || !Number.isInteger(from) || from < 1 || !(to >= from))
    throw new TxError(
      "SCRIPT",
      `lines cannot be ${JSON.stringify(lines)}`,
      "Give [from, to], counting from 1, both included.",
    );
  if (from > index.count) {
    const message = `${file.path} has ${count(index.count, "line")}, so there is no line ${from}`;
    throw new TxError("NO_MATCH", message, "Lines count from 1 in the staged text.");
  }
  return {
    start: Math.max(index.start(from), symbol?.start ?? 0),
    end: Math.min(index.start(to + 1), symbol?.end ?? Infinity),
  };
}

function editSplices(stage: Stage, file: TextFile, edit: TextEdit, found?: Where["found"]): Splice[] {
  const [old, replacement, options = {}] = edit;
  const matches = chooseMatches(stage, file, old, replacement ?? "", options, { range: rangeOf(file, options), found });
  return splicesFor(file, old, matches, replacement, options.literal);
}

function editMany(stage: Stage, file: TextFile, edits: readonly TextEdit[], shared?: TextEditOptions): Splice[] {
  const failures: { label: string; error: TxError }[] = [];
  const literals = edits.map((edit) => edit?.[0]).filter((old) => typeof old === "string");
  const found = edits.length < MANY_EDITS ? undefined : findEach(file.text, literals);
  const splices = edits.flatMap((edit, index) => {
    try {
      if (!Array.isArray(edit) || edit.length > 3)
        throw new TxError("SCRIPT", "it is not a pair", "Give a list of [old, new] pairs.");
      const [old, replacement, own] = edit;
      checkOptions("tx.edit", own, EDIT_OPTIONS);
      return editSplices(stage, file, [old, replacement, { ...shared, ...own }], found);
    } catch (error) {
      if (!(error instanceof TxError)) throw error;
      failures.push({ label: `edit ${index + 1}`, error });
      return [];
    }
  });
  if (failures.length > 0) throw joinFailures(failures, edits.length);
  return splices;
}

/** An anchor is one place, so a RegExp's g flag does not mean all here. */
function anchorIn(stage: Stage, file: TextFile, anchor: Pattern, options: PlaceOptions & { nth?: number }): Span {
  const single = anchor instanceof RegExp ? new RegExp(anchor.source, anchor.flags.replace("g", "")) : anchor;
  return chooseMatches(stage, file, single, undefined, { nth: options.nth }, { range: rangeOf(file, options) })[0]!;
}

function insertSplice(file: TextFile, text: string, anchor: Span, isAfter: boolean): Splice {
  const lineBreak = lineBreakOf(file.text);
  const last = Math.max(anchor.start, anchor.end - 1);
  const first =
    file.text[anchor.start] === lineBreak && anchor.end > anchor.start + 1 ? anchor.start + 1 : anchor.start;
  const lineStart = first === 0 ? 0 : file.text.lastIndexOf(lineBreak, first - 1) + 1;
  const at = isAfter ? file.text.indexOf(lineBreak, last) + 1 || file.text.length : lineStart;
  const ending = endingNear(file.text, isAfter ? last : first, lineBreak);
  const lines = (endingOf(text) === "" ? `${text}\n` : text).replace(
    uniformEnding(file.text) ? /\r?\n/g : /(?<!\r)\n/g,
    ending,
  );
  // After a last line with no newline, the file still ends with none.
  const endsBare = at === file.text.length && at > 0 && !file.text.endsWith(lineBreak);
  return { start: at, end: at, text: endsBare ? ending + withoutEnding(lines) : lines, verbatim: true };
}

function findSpan(stage: Stage, file: TextFile, options: Partial<FindOptions>): Span {
  if (options.symbol !== undefined) return findSymbol(file.path, file.text, options.symbol);
  if (options.from === undefined)
    throw new TxError(
      "SCRIPT",
      "tx.find needs something to find",
      'Pass { symbol: "name" } or { from: "first text", to: "last text" }.',
    );
  const { start, end } = anchorIn(stage, file, options.from, options);
  if (options.to === undefined) return { start, end };
  assertPattern(options.to);
  const range = { start: end, end: rangeOf(file, options)?.end ?? file.text.length };
  const to = matchesIn(file, options.to, range, false)[0];
  if (!to) throw noMatch(stage, file, { pattern: options.to, range });
  return { start, end: to.end };
}

/** The arguments after the path are (old, replacement, options), or (edits, options). */
function edit(stage: Stage, path: string, [first, second, third]: unknown[]): number {
  const isMany = Array.isArray(first);
  const options = (isMany ? second : third) as TextEditOptions | undefined;
  const file = stage.open(path, options?.encoding);
  const splices = isMany
    ? editMany(stage, file, first, options)
    : editSplices(stage, file, [first as Pattern, second as Replacement, options]);
  stage.splice(file, splices);
  return splices.length;
}

function insert(stage: Stage, path: string, text: string, options: Partial<InsertOptions>): void {
  if ((options.before === undefined) === (options.after === undefined)) {
    const hint = 'Call tx.insert(path, text, { after: "anchor" }) or { before: "anchor" }.';
    throw new TxError("SCRIPT", "tx.insert needs one anchor, last", hint);
  }
  const file = stage.open(path, options.encoding);
  const anchor = anchorIn(stage, file, (options.before ?? options.after)!, options);
  if (text !== "") stage.splice(file, [insertSplice(file, text, anchor, options.after !== undefined)]);
}

export function textCalls(stage: () => Stage): TextCalls {
  return {
    grep: (files, pattern) => grep(stage(), files, pattern),
    edit: (path: string, ...rest: unknown[]) => edit(stage(), path, rest),
    replaceAll: (files, old, replacement, options = {}) => replaceAll(stage(), files, old, replacement, options),
    insert: (path, text, options) => insert(stage(), path, checkText("insert", text), options ?? {}),
    append(path, text, options) {
      checkText("append", text);
      if (stage().locate(path).entry.kind === "absent") return stage().write(path, text, options);
      const file = stage().open(path, options?.encoding);
      stage().splice(file, [{ start: file.text.length, end: file.text.length, text }]);
    },
    find(path, options: Partial<FindOptions> = {}) {
      const file = stage().open(path, options.encoding);
      const { start, end } = findSpan(stage(), file, options);
      return { start, end, text: file.text.slice(start, end) };
    },
    splice(path, given, options) {
      const file = stage().open(path, options?.encoding);
      const splices = [given].flat();
      if (!splices.every((splice) => typeof splice === "object" && splice !== null))
        throw new TxError("SCRIPT", "tx.splice needs a list of spans", "Call tx.splice(path, [{ start, end, text }]).");
      assertInPlace(stage(), file, splices);
      stage().splice(file, splices);
      forgetSpans(stage(), file, splices);
    },
    indent(text, by) {
      if (typeof by === "string" || Number.isInteger(by)) return indent(checkText("indent", text), by);
      const hint = 'Give a number of spaces, or a string such as "\\t".';
      throw new TxError("SCRIPT", `tx.indent cannot indent by ${String(by)}`, hint);
    },
  };
}
