import { isAscii } from "node:buffer";
import { TxError } from "../base/error.ts";
import { count, shortList } from "../base/wording.ts";
import { decode, isBinary, isUtf16 } from "../text/encoding.ts";
import { LineIndex } from "../text/lines.ts";
import { findMatches, type Match, type Pattern } from "../text/match.ts";
import type { Span } from "../text/splice.ts";
import type { Files } from "../tree/glob.ts";
import { assertPattern, type Replacement, shownPattern, splicesFor } from "./edit-text.ts";
import type { Stage, TextFile } from "./stage.ts";

export interface GrepMatch extends Span {
  path: string;
  line: number;
  column: number;
  text: string;
  lineText: string;
}

/** A test of a file's bytes that never says no where the pattern matches. */
export function quickTest(pattern: Pattern): (bytes: Buffer) => boolean {
  if (typeof pattern !== "string")
    return (bytes) => !isBinary(bytes) && (!isAscii(bytes) || findMatches(decode(bytes).text, pattern).length > 0);
  // ASCII has the same bytes in every encoding but UTF-16.
  const longestAscii = Buffer.from(
    pattern.split(/[^\t -~]+/).reduce((longest, run) => (run.length > longest.length ? run : longest), ""),
  );
  return (bytes) => bytes.includes(longestAscii) || isUtf16(bytes);
}

function* matchingFiles(stage: Stage, files: Files, pattern: Pattern): Generator<{ file: TextFile; matches: Match[] }> {
  assertPattern(pattern);
  for (const file of stage.textFiles(files, quickTest(pattern))) {
    const matches = findMatches(file.text, pattern);
    if (matches.length > 0) yield { file, matches };
  }
}

/** Spans of a file as scripts see them. */
export function describeSpans(stage: Stage, { file, text }: TextFile, spans: readonly Span[]): GrepMatch[] {
  const lines = new LineIndex(text);
  const path = stage.scriptPath(file);
  return spans.map(({ start, end }) => {
    const { line, column } = lines.position(start);
    return { path, line, column, start, end, text: text.slice(start, end), lineText: lines.text(line) };
  });
}

export function grep(stage: Stage, files: Files, pattern: Pattern): GrepMatch[] {
  return [...matchingFiles(stage, files, pattern)].flatMap(({ file, matches }) => describeSpans(stage, file, matches));
}

export function noFileMatches(files: Files): TxError {
  const hint =
    "Globs start from the current folder and skip ignored files; * stays in one folder and ** crosses folders.";
  return new TxError("NO_MATCH", `no file matches ${shortList([files].flat())}`, hint);
}

function nothingFound(stage: Stage, files: Files, pattern: Pattern): TxError {
  const searched = stage.glob(files).length;
  if (searched === 0) return noFileMatches(files);
  return new TxError(
    "NO_MATCH",
    `${shownPattern(pattern)} is in none of the ${count(searched, "file")} that match ${shortList([files].flat())}`,
    "Check the text, or look for a shorter part of it with tx.grep. A string is literal; use a RegExp for a pattern.",
  );
}

export function replaceAll(
  stage: Stage,
  files: Files,
  pattern: Pattern,
  replacement: Replacement,
  options: { count?: number; literal?: boolean; optional?: boolean },
): number {
  return stage.overlay.atomically(() => {
    const tally: string[] = [];
    let total = 0;
    for (const { file, matches } of matchingFiles(stage, files, pattern)) {
      stage.splice(file, splicesFor(file, pattern, matches, replacement, options.literal));
      tally.push(`${file.path} (${matches.length})`);
      total += matches.length;
    }
    if (total === (options.count ?? total) && (total > 0 || options.count === 0)) return total;
    if (total === 0 && options.optional) return 0;
    if (total === 0) throw nothingFound(stage, files, pattern);
    throw new TxError(
      total > options.count! ? "AMBIGUOUS" : "NO_MATCH",
      `${shownPattern(pattern)} matches ${count(total, "time")}, not ${options.count}: ${shortList(tally)}`,
      `If all of these are meant, pass { count: ${total} }; otherwise narrow the files or the text.`,
    );
  });
}
