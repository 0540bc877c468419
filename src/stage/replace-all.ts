import path from "node:path";
import { inUnknownEncoding } from "./misses.ts";
import { TxError, withDetails } from "../base/error.ts";
import { count, shortList } from "../base/wording.ts";
import { findMatches, type Match, type Pattern } from "../text/match.ts";
import { applySplices, type Splice } from "../text/splice.ts";
import type { Files } from "../tree/glob.ts";
import {
  assertPattern,
  joinFailures,
  type Replacement,
  replacementFor,
  shownPattern,
  splicesFor,
} from "./edit-text.ts";
import { move, remove } from "./file-operations.ts";
import { noFileMatches, quickTest } from "./search-files.ts";
import type { Stage } from "./stage.ts";

const UNREADABLE = "not UTF-8, so only ASCII text can match there";

export type Pair = readonly [old: Pattern, replacement: Replacement];

export interface ReplaceAllOptions {
  /** There must be exactly this many matches of each text. */
  count?: number;
  /** With a RegExp, `$1` in the new text is plain text. */
  literal?: boolean;
  /** No match is no error. */
  optional?: boolean;
  /** Match whole words only. */
  word?: boolean;
  /** Replace in the files' paths too, which renames files and folders. */
  paths?: boolean;
}

/** One pair, and how often it matched in each file. */
interface Search {
  readonly pattern: Pattern;
  readonly replacement: Replacement;
  readonly tally: [path: string, matches: number][];
}

// As constants, these would look up their Unicode classes at every start.
const endsInWord = (text: string): boolean => /[\p{L}\p{M}\p{N}_]$/u.test(text);
const beginsAWord = (text: string): boolean => /^[\p{L}\p{M}\p{N}_]/u.test(text);
/** The most code units that one character takes. */
const CHARACTER = 2;

function wholeWords(text: string, pattern: Pattern): Match[] {
  const isLiteral = typeof pattern === "string";
  // Inside a RegExp the test lets a longer alternative match. \w knows only ASCII, so each match is tested again.
  const bounded = isLiteral ? pattern : new RegExp(`(?<!\\w)(?:${pattern.source})(?!\\w)`, pattern.flags);
  const words: Match[] = [];
  for (const match of findMatches(text, bounded, isLiteral)) {
    const { start, end } = match;
    const joinsBefore = endsInWord(text.slice(Math.max(0, start - CHARACTER), start));
    const joinsAfter = beginsAWord(text.slice(end, end + CHARACTER));
    if (!joinsBefore && !joinsAfter && start >= (words.at(-1)?.end ?? 0)) words.push(match);
  }
  return words;
}

function matchesOf(search: Search, file: { path: string; text: string }, { word }: ReplaceAllOptions): Match[] {
  const matches = word ? wholeWords(file.text, search.pattern) : findMatches(file.text, search.pattern);
  if (matches.length > 0) search.tally.push([file.path, matches.length]);
  return matches;
}

/** Unlike sed's, a RegExp's ^ and $ match once more, at the very end. */
function beginsAStrayLine(old: string, { start, text }: Splice): boolean {
  return start === old.length && old.endsWith("\n") && /[^\n]$/.test(text);
}

/** Gives the files whose encoding kept a text from being looked for. */
function replaceInText(stage: Stage, files: Files, searches: readonly Search[], options: ReplaceAllOptions): string[] {
  const unreadable: string[] = [];
  const tests = searches.map(({ pattern }) => quickTest(pattern));
  for (const file of stage.textFiles(files, (bytes) => tests.some((test) => test(bytes)))) {
    const splices = searches.flatMap((search) =>
      splicesFor(file, search.pattern, matchesOf(search, file, options), search.replacement, options.literal),
    );
    if (splices.some((splice) => beginsAStrayLine(file.text, splice)))
      stage.note("the RegExp also matched after a file's last newline; end it with (?=[^]) to leave that place out");
    if (splices.length > 0) stage.splice(file, splices);
    if (searches.some(({ pattern }) => inUnknownEncoding(file, { pattern }))) unreadable.push(file.path);
  }
  if (unreadable.length > 0) stage.note(`${UNREADABLE}: ${shortList(unreadable)}`);
  return unreadable;
}

/** Removes the folders above a moved file that its move emptied. */
function removeEmptied(stage: Stage, moved: string): void {
  for (let folder = path.posix.dirname(moved); !/^\.\.?$/.test(path.posix.basename(folder));) {
    const { file, entry } = stage.locate(folder, false);
    if (entry.kind !== "directory" || stage.overlay.list(file).size > 0) return;
    remove(stage, folder);
    folder = path.posix.dirname(folder);
  }
}

function replaceInPaths(stage: Stage, files: Files, searches: readonly Search[], options: ReplaceAllOptions): void {
  const renamed = (name: string, find: (search: Search) => Match[]): string => {
    const file = { path: name, text: name };
    const splices = searches.flatMap((search) =>
      find(search).map((match) => ({
        ...match,
        text: replacementFor(file, match, search.replacement, options.literal),
      })),
    );
    return applySplices(name, splices, name);
  };
  const moves = stage
    .glob(files)
    .map((from) => ({ from, to: renamed(from, (search) => matchesOf(search, { path: from, text: from }, options)) }))
    .filter(({ from, to }) => from !== to);
  for (const { from, to } of moves) move(stage, from, to);
  for (const { from } of moves) removeEmptied(stage, from);
  const changedFolders = moves.filter(({ from, to }) => path.posix.dirname(from) !== path.posix.dirname(to));
  const kept = [...new Set(changedFolders.map(({ from }) => path.posix.dirname(from)))].filter((old) =>
    stage.exists(old),
  );
  if (kept.length > 0) stage.note(`still there, with ignored files or files that were not named: ${shortList(kept)}`);
}

const totalOf = ({ tally }: Search): number => tally.reduce((sum, [, matches]) => sum + matches, 0);

function nothingFound(stage: Stage, files: Files, pattern: Pattern): TxError {
  const searched = stage.glob(files).length;
  if (searched === 0) return noFileMatches(files);
  return new TxError(
    "NO_MATCH",
    `${shownPattern(pattern)} is in none of the ${count(searched, "file")} that match ${shortList([files].flat())}`,
    "Check the text, or look for a shorter part of it with tx.grep. A string is literal; use a RegExp for a pattern.",
  );
}

function miscountOf(stage: Stage, files: Files, search: Search, options: ReplaceAllOptions): TxError | undefined {
  const total = totalOf(search);
  if (total === 0)
    return options.optional || options.count === 0 ? undefined : nothingFound(stage, files, search.pattern);
  if (options.count === undefined || total === options.count) return undefined;
  const where = shortList(search.tally.map(([file, matches]) => `${file} (${matches})`));
  return new TxError(
    total > options.count ? "AMBIGUOUS" : "NO_MATCH",
    `${shownPattern(search.pattern)} matches ${count(total, "time")}, not ${options.count}: ${where}`,
    `If all of these are meant, pass { count: ${total} }; otherwise narrow the files or the text.`,
  );
}

function searchFor(pair: Pair): Search {
  if (!Array.isArray(pair) || pair.length > 2)
    throw new TxError("SCRIPT", "an item of the list is not a pair", "Give a list of [old, new] pairs.");
  assertPattern(pair[0]);
  return { pattern: pair[0], replacement: pair[1], tally: [] };
}

/** Each pair is matched against the text as it was before the call, so two names can be swapped. */
export function replaceAll(
  stage: Stage,
  files: Files,
  pairs: readonly Pair[],
  options: ReplaceAllOptions = {},
): number {
  const searches = pairs.map(searchFor);
  return stage.overlay.atomically(() => {
    const unreadable = replaceInText(stage, files, searches, options);
    if (options.paths) replaceInPaths(stage, files, searches, options);
    const failures = searches.flatMap((search, index) => {
      const error = miscountOf(stage, files, search, options);
      return error ? [{ label: `edit ${index + 1}`, error }] : [];
    });
    if (failures.length === 0) return searches.reduce((sum, search) => sum + totalOf(search), 0);
    const error = searches.length === 1 ? failures[0]!.error : joinFailures(failures, searches.length);
    throw unreadable.length > 0 ? withDetails(error, { notes: [`${UNREADABLE}: ${shortList(unreadable)}`] }) : error;
  });
}
