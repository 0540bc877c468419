import { TxError } from "../../base/error.ts";
import { clip, count, printable, shortList } from "../../base/wording.ts";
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
import { macroMentions, shortMatches, withoutLastList } from "./near-misses.ts";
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
    const [first, last] = [nodes[0], nodes.at(-1)];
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

/** One query run over a set of files. */
export class Search {
  readonly query: Query;
  readonly #stage: Stage;
  readonly #files: Files;
  readonly #forced: PatternLanguage | undefined;
  /** The first file that holds the pattern's words and no match. */
  #nearest: TextFile | undefined;
  /** What the last run said about code that it passed over. */
  #caveats: string[] = [];

  constructor(stage: Stage, files: Files, pattern: CodePattern, options: CodeOptions = {}) {
    const unknown =
      typeof options === "object" && options !== null
        ? Object.keys(options).find((key) => key !== "language")
        : String(options);
    if (unknown !== undefined)
      throw new TxError(
        "SCRIPT",
        `code patterns have no option ${printable(unknown)}`,
        'The one option is { language: "cpp" }.',
      );
    this.query = new Query(pattern);
    this.#stage = stage;
    this.#files = files;
    this.#forced = options.language === undefined ? undefined : languageNamed(options.language);
  }

  /** The files with a match. Those that might have one and cannot be searched are named in a note. */
  *run(): Generator<FileMatches> {
    const { query } = this;
    const skipped = new Map<string, string[]>();
    const skip = (reason: string, file: TextFile): void =>
      void (skipped.get(reason) ?? skipped.set(reason, []).get(reason)!).push(file.path);
    const shorter = withoutLastList(query);
    const [tooShort, inMacros] = [new Set<string>(), new Set<string>()];
    let isUsable = false;
    for (const file of this.#stage.textFiles(this.#files, (bytes) => query.mayMatchBytes(bytes))) {
      if (!query.mayMatchText(file.text)) continue;
      const language = this.#forced ?? patternLanguageOf(file.path, file.text);
      const matcher = language && query.matcherFor(language);
      if (!language || !matcher || matcher instanceof TxError) {
        if (language) skip(`it is not valid ${language.id}`, file);
        else if (query.hasWords && !languageOf(file.path)?.holdsNoCode)
          skip("code patterns have no parser for them", file);
        continue;
      }
      isUsable = true;
      const root = parseForQuery(language, file.text, query);
      const matches = root.findAll(matcher.config).map((node) => this.#found(matcher, node, file.text));
      addPlaces(inMacros, file, macroMentions(query, language, root, matches));
      if (shorter)
        addPlaces(
          tooShort,
          file,
          shortMatches(
            shorter,
            language,
            root,
            matches.map(({ node }) => node),
            matcher.readings.map(({ shape }) => shape.kind),
          ),
        );
      if (matches.length > 0) yield { file, language, matches };
      else if (query.hasWords) {
        this.#nearest ??= file;
        if (root.findAll({ rule: { kind: "ERROR" } }).some((node) => query.mayMatchText(node.text())))
          skip("the code around its words does not parse", file);
      }
    }
    if (!isUsable) this.#assertUsable();
    for (const [reason, paths] of skipped)
      this.#stage.note(`${query.shown} may be missed in ${shortList(paths)}: ${reason}`);
    this.#caveats = [
      ...(tooShort.size > 0
        ? [
            `${query.shown} needs its comma, so it does not match at ${shortList([...tooShort])}: use ${shorter!.shown} for those`,
          ]
        : []),
      ...(inMacros.size > 0
        ? [
            `${query.shown} may be missed at ${shortList([...inMacros])}: code inside a macro is not parsed, so use tx.edit there`,
          ]
        : []),
    ];
    for (const caveat of this.#caveats) this.#stage.note(caveat);
  }

  noMatch(): TxError {
    const searched = this.#stage.glob(this.#files);
    if (searched.length === 0) {
      return new TxError(
        "NO_MATCH",
        `no file matches ${shortList([this.#files].flat())}`,
        "Check the glob: * stays in one folder, ** crosses folders, and ignored files are left out.",
      );
    }
    const { shown, code, hasWords, wordLists } = this.query;
    let detail = hasWords ? `: no file holds ${wordLists.map((words) => shortList(words)).join(" or ")}` : "";
    if (this.#nearest) {
      const { text, path } = this.#nearest;
      const lines = new LineIndex(text);
      const word = wordLists.map((words) => words[0]!).find((first) => text.includes(first))!;
      // `name(` is more telling than the import of `name`.
      const asInPattern = code?.includes(word)
        ? text.indexOf(code.slice(code.indexOf(word)).slice(0, word.length + 1))
        : -1;
      const { line } = lines.position(asInPattern >= 0 ? asInPattern : text.indexOf(word));
      detail = `; its words are at ${printable(path)}:${line}: ${printable(clip(lines.text(line).trim(), SHOWN_LINE_CHARACTERS))}`;
    }
    if (this.#caveats.length > 0) detail = `; ${this.#caveats.join("; ")}`;
    const lowerCase = /\$+[A-Z_]*[a-z]\w*/.exec(code ?? "")?.[0];
    const hint = lowerCase
      ? `Variables are upper case: write ${lowerCase.toUpperCase()} for ${lowerCase}.`
      : "$A is exactly one node, $$$A any number, and quotes must be the file's own. Try a looser pattern with tx.findCode.";
    return new TxError("NO_MATCH", `no match for ${shown} in ${count(searched.length, "file")}${detail}`, hint);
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
    const [path, lines] = [stage.scriptPath(file.file), new LineIndex(file.text)];
    for (const match of matches)
      found.push(describeMatch(path, lines, match, ({ start, end }) => file.text.slice(start, end)));
  }
  return found;
}
