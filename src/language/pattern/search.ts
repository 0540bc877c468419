import { addTo } from "../../base/collections.ts";
import { TxError } from "../../base/error.ts";
import { clip, count, printable, shortList } from "../../base/wording.ts";
import { noFileMatches } from "../../stage/search-files.ts";
import type { Stage, TextFile } from "../../stage/stage.ts";
import { LineIndex } from "../../text/lines.ts";
import type { Span } from "../../text/splice.ts";
import type { Files } from "../../tree/glob.ts";
import { languageOf } from "../registry.ts";
import { parseForQuery } from "./excerpt.ts";
import {
  isComment,
  kindOf,
  type PatternLanguage,
  languageNamed,
  languageChoices,
  patternLanguageOf,
  spanOf,
  type SyntaxNode,
} from "./languages.ts";
import { macroMentions, NearForms, shortMatches, unparsedMentions, withoutLastList } from "./near-misses.ts";
import { type Matcher, Query } from "./query.ts";
import { matchedSpan } from "./readings.ts";
import type { CodeMatch, CodeOptions, CodePattern } from "./types.ts";

/** What a variable stands for: a stretch of the file, or text that a transform made. */
export interface Capture extends Span {
  readonly nodes: readonly SyntaxNode[];
  readonly isList: boolean;
  readonly made?: string;
}

export interface Found extends Span {
  readonly node: SyntaxNode;
  readonly captures: ReadonlyMap<string, Capture>;
}

export interface FileMatches {
  readonly file: TextFile;
  readonly language: PatternLanguage;
  /** In the order of the text, each before those inside it. */
  readonly matches: readonly Found[];
}

const SHOWN_LINE_CHARACTERS = 160;
const MAX_LISTED_LINES = 10;

/** Some nodes take in the line ending after them, or the CR of it. That stays with the file. */
function withoutLineEnd(text: string, { start, end }: Span, last: SyntaxNode): Span {
  if (!/[\r\n]/.test(text[end - 1] ?? "") || /string|text|escape/.test(kindOf(last))) return { start, end };
  return { start, end: start + text.slice(start, end).trimEnd().length };
}

function capturesOf(query: Query, node: SyntaxNode, text: string): Map<string, Capture> {
  const captures = new Map<string, Capture>();
  for (const [name, kind] of query.variables) {
    const made = kind === "made" ? node.getTransformed(name) : null;
    const isList = kind === "many";
    const nodes = isList ? node.getMultipleMatches(name) : [node.getMatch(name)].filter((one) => one !== null);
    const first = nodes[0];
    const last = nodes.at(-1);
    if (first && last) {
      const span = first === last ? spanOf(first) : { start: spanOf(first).start, end: spanOf(last).end };
      captures.set(name, { ...withoutLineEnd(text, span, last), nodes, isList });
    } else if (isList || made !== null) captures.set(name, { start: 0, end: 0, nodes, isList, made: made ?? "" });
  }
  return captures;
}

function addPlaces(places: Set<string>, { path, text }: TextFile, offsets: readonly number[]): void {
  if (offsets.length === 0) return;
  const lines = new LineIndex(text);
  for (const offset of offsets) places.add(`${printable(path)}:${lines.position(offset).line}`);
}

/** Adds `path:line: text` for each offset. */
function addLines(places: Set<string>, { path, text }: TextFile, offsets: readonly number[]): void {
  if (offsets.length === 0) return;
  const lines = new LineIndex(text);
  for (const { line } of offsets.map((offset) => lines.position(offset)))
    places.add(printable(`${path}:${line}: ${clip(lines.text(line).trim(), SHOWN_LINE_CHARACTERS)}`));
}

/** A note with the heading, and then one for each place. */
function listed(heading: string, places: ReadonlySet<string>): string[] {
  if (places.size === 0) return [];
  const extent = places.size > MAX_LISTED_LINES ? `, of which the first ${MAX_LISTED_LINES} follow` : "";
  return [`${heading}: ${count(places.size, "line")}${extent}`, ...[...places].slice(0, MAX_LISTED_LINES)];
}

/** One query run over a set of files. */
export class Search {
  readonly query: Query;
  readonly #stage: Stage;
  readonly #files: Files;
  readonly #forced: PatternLanguage | undefined;
  readonly #shorter: Query | undefined;
  /** The paths of the files that might have a match and cannot be searched, by the reason. */
  readonly #skipped = new Map<string, string[]>();
  /** The places that only the shorter pattern matches, and those that lie in macros. */
  readonly #tooShort = new Set<string>();
  readonly #inMacros = new Set<string>();
  readonly #nearForms: NearForms | undefined;
  /** The lines that hold a near form, and those that did not parse. */
  readonly #near = new Set<string>();
  readonly #unparsed = new Set<string>();
  /** The first file that holds the pattern's words and no match. */
  #nearest: TextFile | undefined;

  constructor(stage: Stage, files: Files, pattern: CodePattern, { language }: CodeOptions = {}) {
    this.query = new Query(pattern);
    this.#stage = stage;
    this.#files = files;
    this.#forced = language === undefined ? undefined : languageNamed(language);
    this.#shorter = withoutLastList(this.query);
    this.#nearForms = NearForms.of(this.query);
  }

  /** The files with a match. Those that might have one and cannot be searched are named in a note. */
  *run(): Generator<FileMatches> {
    const { query } = this;
    let isUsable = false;
    for (const file of this.#stage.textFiles(this.#files, (bytes) => query.mayMatchBytes(bytes))) {
      if (!query.mayMatchText(file.text)) continue;
      const language = this.#forced ?? patternLanguageOf(file.path, file.text);
      const matcher = language && query.matcherFor(language);
      if (!language || !matcher || matcher instanceof TxError) {
        const mayHoldMatch = query.hasWords && !languageOf(file.path)?.holdsNoCode;
        if (language) addTo(this.#skipped, `it is not valid ${language.id}`, file.path);
        else if (mayHoldMatch) addTo(this.#skipped, "code patterns have no parser for them", file.path);
        continue;
      }
      isUsable = true;
      const matches = this.#search(file, language, matcher);
      if (matches.length > 0) yield { file, language, matches };
    }
    if (!isUsable) this.#assertUsable();
    for (const [reason, paths] of this.#skipped)
      this.#stage.note(`${query.shown} may be missed in ${shortList(paths)}: ${reason}`);
    for (const caveat of this.#caveats()) this.#stage.note(caveat);
  }

  noMatch(): TxError {
    const searched = this.#stage.glob(this.#files).length;
    if (searched === 0) return noFileMatches(this.#files);
    const detail =
      this.#caveats()
        .map((caveat) => `; ${caveat}`)
        .join("") || this.#whereWordsAre();
    const lowerCase = /\$+[A-Z_]*[a-z]\w*/.exec(this.query.code ?? "")?.[0];
    const hint = lowerCase
      ? `Variables are upper case: write ${lowerCase.toUpperCase()} for ${lowerCase}.`
      : "$A is exactly one node, $$$A any number, and quotes must be the file's own. Try a looser pattern with tx.findCode.";
    return new TxError("NO_MATCH", `no match for ${this.query.shown} in ${count(searched, "file")}${detail}`, hint);
  }

  #search(file: TextFile, language: PatternLanguage, matcher: Matcher): Found[] {
    const { query } = this;
    const root = parseForQuery(language, file.text, query);
    const nodes = root.findAll(matcher.config);
    const matches = nodes.map((node) => this.#found(matcher, node, file.text));
    const kinds = matcher.readings.map(({ shape }) => shape.kind);
    addPlaces(this.#inMacros, file, macroMentions(query, language, root, matches));
    if (this.#shorter) addPlaces(this.#tooShort, file, shortMatches(this.#shorter, language, root, nodes, kinds));
    addLines(this.#near, file, this.#nearForms?.find(language, file.text, root, nodes) ?? []);
    addLines(this.#unparsed, file, unparsedMentions(query, file.text, root, matches));
    if (matches.length === 0 && query.hasWords) this.#nearest ??= file;
    return matches;
  }

  /** What there is to say about code that the run passed over. */
  #caveats(): string[] {
    const { shown } = this.query;
    const tooShort = shortList([...this.#tooShort]);
    const inMacros = shortList([...this.#inMacros]);
    return [
      tooShort &&
        `${shown} needs its comma, so it does not match at ${tooShort}: use ${this.#shorter!.shown} for those`,
      inMacros && `${shown} may be missed at ${inMacros}: code inside a macro is not parsed, so use tx.edit there`,
      ...listed(
        `${shown} does not match code that differs by ?., type arguments, quotes, a semicolon or a bare generator`,
        this.#near,
      ),
      ...listed(`${shown} may be missed in code that does not parse`, this.#unparsed),
    ].filter(Boolean);
  }

  #whereWordsAre(): string {
    const { code = "", hasWords, wordLists } = this.query;
    if (!hasWords) return "";
    if (!this.#nearest) return `: no file holds ${wordLists.map((words) => shortList(words)).join(" or ")}`;
    const { text, path } = this.#nearest;
    const lines = new LineIndex(text);
    const word = wordLists.map((words) => words[0]!).find((first) => text.includes(first))!;
    // `name(` is more telling than the import of `name`.
    const asInPattern = code.includes(word) ? code.slice(code.indexOf(word)).slice(0, word.length + 1) : word;
    const { line } = lines.position(text.indexOf(text.includes(asInPattern) ? asInPattern : word));
    const shown = printable(clip(lines.text(line).trim(), SHOWN_LINE_CHARACTERS));
    return `; its words are at ${printable(path)}:${line}: ${shown}`;
  }

  #found({ readings }: Matcher, node: SyntaxNode, text: string): Found {
    const kind = kindOf(node);
    const shape = readings.find((reading) => reading.shape.kind === kind)?.shape;
    return {
      ...withoutLineEnd(text, shape ? matchedSpan(shape, node) : spanOf(node), node),
      node,
      captures: capturesOf(this.query, node, text),
    };
  }

  /** With nothing searched, an empty result must still not hide a bad pattern or files of the wrong kind. */
  #assertUsable(): void {
    const paths = this.#stage.glob(this.#files);
    if (paths.length === 0) return;
    const languages = [...new Set(paths.map((path) => this.#forced ?? patternLanguageOf(path)))].filter(
      (language) => language !== undefined,
    );
    if (languages.length === 0) {
      throw new TxError(
        "SCRIPT",
        `code patterns have no parser for ${shortList(paths)}`,
        `Use tx.query or tx.replaceAll there, or pass { language } with one of: ${languageChoices()}.`,
      );
    }
    const matchers = languages.map((language) => this.query.matcherFor(language));
    if (matchers.every((matcher) => matcher instanceof TxError)) throw matchers[0];
  }
}

/** A match as scripts see it. `read` gives the text of a stretch of the file. */
export function describeMatch(path: string, lines: LineIndex, found: Found, read: (span: Span) => string): CodeMatch {
  const { start, end, node } = found;
  const match: CodeMatch = {
    path,
    ...lines.position(start),
    start,
    end,
    text: read(found),
    kind: kindOf(node),
    captures: {},
    lists: {},
  };
  for (const [name, capture] of found.captures) {
    match.captures[name] = capture.made ?? read(capture);
    if (capture.isList)
      match.lists[name] = capture.nodes
        .filter((item) => item.isNamed() && !isComment(item))
        .map((item) => read(spanOf(item)));
  }
  return match;
}

export function findCode(stage: Stage, files: Files, pattern: CodePattern, options?: CodeOptions): CodeMatch[] {
  const found: CodeMatch[] = [];
  for (const { file, matches } of new Search(stage, files, pattern, options).run()) {
    const path = stage.scriptPath(file.file);
    const lines = new LineIndex(file.text);
    for (const match of matches)
      found.push(describeMatch(path, lines, match, ({ start, end }) => file.text.slice(start, end)));
  }
  return found;
}
