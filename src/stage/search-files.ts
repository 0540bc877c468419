import { isAscii } from "node:buffer";
import { TxError } from "../base/error.ts";
import { shortList } from "../base/wording.ts";
import { decode, isBinary, isUtf16 } from "../text/encoding.ts";
import { LineIndex } from "../text/lines.ts";
import { findMatches, type Match, type Pattern } from "../text/match.ts";
import type { Span } from "../text/splice.ts";
import type { Files } from "../tree/glob.ts";
import { assertPattern } from "./edit-text.ts";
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
