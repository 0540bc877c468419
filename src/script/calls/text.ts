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
import { rememberSpans, usingSpans } from "../../stage/given-spans.ts";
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
import { checkOptions, checkText } from "./options.ts";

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
  /** Replaces the one match of `old`, and gives the number replaced. With a RegExp, `$1` and callbacks work, and `g` means all. */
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
  /** A symbol with its doc comment and decorators, or the text from the one match of `from` through the next match of `to`. */
  find(path: string, options: FindOptions): Found;
  /** Replaces spans. Offsets index the string that tx.read gives, before any of them is made. */
  splice(path: string, splices: readonly Splice[], options?: { encoding?: string }): void;
  /** Indents each line that is not blank by a number of spaces or a string. A negative number takes indentation away. */
  indent(text: string, by: number | string): string;
}

const PLACE = ["lines", "within", "encoding", "nth"] as const;
const EDIT = [...PLACE, "all", "count", "optional", "literal"] as const;
/** From here on, one pass over the text for all edits beats one pass for each. */
const MANY_EDITS = 100;
const lineIndexes = new WeakMap<TextFile, LineIndex>();

function rangeOf(file: TextFile, { lines, within }: PlaceOptions): Span | undefined {
  const symbol = within === undefined ? undefined : findSymbol(file.path, file.text, within);
  if (lines === undefined) return symbol;
  const index = lineIndexes.get(file) ?? new LineIndex(file.text);
  lineIndexes.set(file, index);
  const [from, to] = Array.isArray(lines) ? (lines as number[]) : [];
  if (from === undefined || to === undefined || !Number.isInteger(from) || from < 1 || !(to >= from)) {
    throw new TxError(
      "SCRIPT",
      `lines cannot be ${JSON.stringify(lines)}`,
      "Give [from, to], counting from 1, both included.",
    );
  }
  if (from > index.count)
    throw new TxError(
      "NO_MATCH",
      `${file.path} has ${count(index.count, "line")}, so there is no line ${from}`,
      "Lines count from 1 in the staged text.",
    );
  return {
    start: Math.max(index.start(from), symbol?.start ?? 0),
    end: Math.min(index.start(to + 1), symbol?.end ?? Infinity),
  };
}

function editSplices(
  stage: Stage,
  file: TextFile,
  old: Pattern,
  replacement: Replacement,
  options: TextEditOptions,
  found?: Where["found"],
): Splice[] {
  return splicesFor(
    file,
    old,
    chooseMatches(stage, file, old, replacement ?? "", options, { range: rangeOf(file, options), found }),
    replacement,
    options.literal,
  );
}

function editMany(stage: Stage, file: TextFile, edits: readonly TextEdit[], shared: TextEditOptions): Splice[] {
  const failures: { label: string; error: TxError }[] = [];
  const found =
    edits.length < MANY_EDITS
      ? undefined
      : findEach(
          file.text,
          edits.map((edit) => edit?.[0]).filter((old) => typeof old === "string"),
        );
  const splices = edits.flatMap((edit, index) => {
    try {
      if (!Array.isArray(edit)) throw new TxError("SCRIPT", "it is not a pair", "Give a list of [old, new] pairs.");
      return editSplices(
        stage,
        file,
        edit[0],
        edit[1],
        { ...shared, ...checkOptions<TextEditOptions>("edit", edit[2], EDIT) },
        found,
      );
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
  const at = isAfter
    ? file.text.indexOf(lineBreak, last) + 1 || file.text.length
    : first === 0
      ? 0
      : file.text.lastIndexOf(lineBreak, first - 1) + 1;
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

export function textCalls(stage: () => Stage): TextCalls {
  return {
    grep: (files, pattern) => grep(stage(), files, pattern),
    edit(
      path: string,
      old: Pattern | readonly TextEdit[],
      second?: Replacement | TextEditOptions,
      third?: TextEditOptions,
    ) {
      const options = checkOptions("edit", Array.isArray(old) ? (second as TextEditOptions | undefined) : third, EDIT);
      const file = stage().open(path, options.encoding);
      const splices = Array.isArray(old)
        ? editMany(stage(), file, old, options)
        : editSplices(stage(), file, old as Pattern, second as Replacement, options);
      stage().splice(file, splices);
      return splices.length;
    },
    replaceAll: (files, old, replacement, options) =>
      replaceAll(
        stage(),
        files,
        old,
        replacement,
        checkOptions("replaceAll", options, ["count", "literal", "optional"]),
      ),
    insert(path, text, given) {
      if (typeof given !== "object")
        throw new TxError(
          "SCRIPT",
          "tx.insert needs its anchor last",
          'Call tx.insert(path, text, { after: "anchor" }).',
        );
      const options = checkOptions<InsertOptions>("insert", given, [...PLACE, "before", "after"]);
      if ((options.before === undefined) === (options.after === undefined))
        throw new TxError(
          "SCRIPT",
          "tx.insert needs one anchor",
          'Call tx.insert(path, text, { after: "anchor" }) or { before: "anchor" }.',
        );
      const file = stage().open(path, options.encoding);
      const anchor = anchorIn(stage(), file, (options.before ?? options.after)!, options);
      if (checkText("insert", text) !== "")
        stage().splice(file, [insertSplice(file, text, anchor, options.after !== undefined)]);
    },
    append(path, text, given) {
      const options = checkOptions("append", given, ["encoding"]);
      if (stage().locate(path).entry.kind === "absent") return stage().write(path, checkText("append", text), options);
      const file = stage().open(path, options.encoding);
      stage().splice(file, [{ start: file.text.length, end: file.text.length, text: checkText("append", text) }]);
    },
    find(path, given) {
      const options = checkOptions<FindOptions>("find", given, [...PLACE, "symbol", "from", "to"]);
      const file = stage().open(path, options.encoding);
      const { start, end } = findSpan(stage(), file, options);
      rememberSpans(stage(), file, [{ start, end }]);
      return { start, end, text: file.text.slice(start, end) };
    },
    splice(path, given, options) {
      const [file, splices] = [
        stage().open(path, checkOptions("splice", options, ["encoding"]).encoding),
        [given].flat(),
      ];
      if (!splices.every((splice) => typeof splice === "object" && splice !== null))
        throw new TxError("SCRIPT", "tx.splice needs a list of spans", "Call tx.splice(path, [{ start, end, text }]).");
      usingSpans(stage(), file, splices, () => stage().splice(file, splices));
    },
    indent(text, by) {
      if (typeof by !== "string" && !Number.isInteger(by))
        throw new TxError(
          "SCRIPT",
          `tx.indent cannot indent by ${String(by)}`,
          'Give a number of spaces, or a string such as "\\t".',
        );
      return indent(checkText("indent", text), by);
    },
  };
}
