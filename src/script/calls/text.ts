import { TxError } from "../../base/error.ts";
import {
  chooseMatches,
  joinFailures,
  type MatchOptions,
  type Replacement,
  splicesFor,
  type Where,
} from "../../stage/edit-text.ts";
import { assertInPlace, forgetSpans } from "../../stage/given-spans.ts";
import { countEdit, editByIndex } from "../../stage/repeated-edits.ts";
import { type Pair, replaceAll, type ReplaceAllOptions } from "../../stage/replace-all.ts";
import { grep, type GrepMatch } from "../../stage/search-files.ts";
import type { Stage, TextFile } from "../../stage/stage.ts";
import { findSymbol } from "../../language/outline/symbols.ts";
import { indent } from "../../text/lines.ts";
import { findEach, type Pattern } from "../../text/match.ts";
import type { Span, Splice } from "../../text/splice.ts";
import type { Files } from "../../tree/glob.ts";
import { deleting, inserting, replacing } from "./line-edits.ts";
import { type AnchorOptions, findOwnLines, type Place, type PlaceOptions, rangeOf, textBetween } from "./places.ts";
import { printingAsRows } from "./printing.ts";
import { checkOptions, checkText, EDIT_OPTIONS } from "./signatures.ts";

export type { Place, PlaceOptions, ReplaceAllOptions };
export type TextEditOptions = MatchOptions & PlaceOptions;
export type TextEdit = readonly [old: Pattern, replacement: Replacement, options?: TextEditOptions];
export type InsertOptions = ({ before: Place; after?: never } | { after: Place; before?: never }) & AnchorOptions;
export type FindOptions = (
  | { symbol: string; from?: never; to?: never }
  | { from: Pattern; to?: Pattern; symbol?: never }
) &
  AnchorOptions;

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
  replaceAll(files: Files, old: Pattern, replacement: Replacement, options?: ReplaceAllOptions): number;
  /** As above for several pairs, each against the text as it was before the call. */
  replaceAll(files: Files, pairs: readonly Pair[], options?: ReplaceAllOptions): number;
  /** Inserts whole lines before or after a place. Beside a symbol they take its indentation. `after: 0` is the top. */
  insert(path: string, text: string, options: InsertOptions): void;
  /** Replaces the lines of a place. A symbol keeps its doc comment and decorators, unless the text brings its own. */
  replace(path: string, place: Place, text: string, options?: AnchorOptions): void;
  /** Deletes the lines of a place. A symbol takes its doc comment, its decorators and its blank lines along. */
  delete(path: string, place: Place, options?: AnchorOptions): void;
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

function editSplices(stage: Stage, file: TextFile, edit: TextEdit, found?: Where["found"]): Splice[] {
  const [old, replacement, options = {}] = edit;
  const matches = chooseMatches(stage, file, old, replacement ?? "", options, {
    range: rangeOf(stage, file, options),
    found,
  });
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

function findSpan(stage: Stage, file: TextFile, { symbol, from, to, ...options }: Partial<FindOptions>): Span {
  if (symbol !== undefined) return findSymbol(file.path, file.text, symbol);
  if (from !== undefined) return textBetween(stage, file, { from, to }, options);
  const hint = 'Pass { symbol: "name" } or { from: "first text", to: "last text" }.';
  throw new TxError("SCRIPT", "tx.find needs something to find", hint);
}

/** The arguments after the path are (old, replacement, options), or (edits, options). */
function edit(stage: Stage, path: string, [first, second, third]: unknown[]): number {
  const isMany = Array.isArray(first);
  const options = (isMany ? second : third) as TextEditOptions | undefined;
  if (!isMany && options === undefined && editByIndex(stage, path, first, second)) return 1;
  const file = stage.open(path, options?.encoding);
  const splices = isMany
    ? editMany(stage, file, first, options)
    : editSplices(stage, file, [first as Pattern, second as Replacement, options]);
  stage.splice(file, splices);
  countEdit(stage, file);
  return splices.length;
}

function insert(stage: Stage, path: string, text: string, options: Partial<InsertOptions>): void {
  if ((options.before === undefined) === (options.after === undefined)) {
    const hint = 'Call tx.insert(path, text, { after: "anchor" }) or { before: "anchor" }.';
    throw new TxError("SCRIPT", "tx.insert needs one anchor, last", hint);
  }
  const file = stage.open(path, options.encoding);
  const isAtTop = options.after === 0;
  const place = isAtTop ? { start: 0, end: 0 } : findOwnLines(stage, file, (options.before ?? options.after)!, options);
  if (text !== "") stage.splice(file, [inserting(file, place, text, options.after !== undefined)]);
}

/** The arguments after the files are (old, replacement, options), or (pairs, options). */
function replaceInAll(stage: Stage, files: Files, [first, second, third]: unknown[]): number {
  if (Array.isArray(first)) return replaceAll(stage, files, first, second as ReplaceAllOptions | undefined);
  return replaceAll(stage, files, [[first as Pattern, second as Replacement]], third as ReplaceAllOptions | undefined);
}

export function textCalls(stage: () => Stage): TextCalls {
  return {
    grep: (files, pattern) => printingAsRows(grep(stage(), files, pattern)),
    edit: (path: string, ...rest: unknown[]) => edit(stage(), path, rest),
    replaceAll: (files: Files, ...rest: unknown[]) => replaceInAll(stage(), files, rest),
    insert: (path, text, options) => insert(stage(), path, checkText("insert", text), options ?? {}),
    replace(path, place, text, options) {
      const file = stage().open(path, options?.encoding);
      const lines = findOwnLines(stage(), file, place, options);
      stage().splice(file, [replacing(stage(), file, lines, checkText("replace", text))]);
    },
    delete(path, place, options) {
      const file = stage().open(path, options?.encoding);
      stage().splice(file, [deleting(file, findOwnLines(stage(), file, place, options))]);
    },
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
