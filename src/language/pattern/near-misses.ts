// Code that a pattern's writer probably meant, and that the pattern cannot match.
import { TxError } from "../../base/error.ts";
import { LineIndex } from "../../text/lines.ts";
import { applySplices, type Span, type Splice } from "../../text/splice.ts";
import { wordOffsets } from "../symbol-request.ts";
import { kindOf, type PatternLanguage, parseCode, spanOf, type SyntaxNode } from "./languages.ts";
import { Query } from "./query.ts";

const LAST_LIST = /\s*,\s*\$\$\$[A-Z_\d]*(?=\s*[)\]}>])/g;
const STRING = /"(?:[^"\\]|\\[^])*"/g;

/** `f($A)` for `f($A, $$$REST)`, whose comma keeps it from matching `f(a)`. */
export function withoutLastList({ isPlain, code }: Query): Query | undefined {
  const shorter = isPlain ? code!.replace(LAST_LIST, "") : code;
  return shorter === code ? undefined : new Query(shorter!);
}

/** Where only the shorter pattern matches. */
export function shortMatches(
  shorter: Query,
  language: PatternLanguage,
  root: SyntaxNode,
  full: readonly SyntaxNode[],
  kinds: readonly string[],
): number[] {
  const matcher = shorter.matcherFor(language);
  if (matcher instanceof TxError) return [];
  const matched = new Set(full.map((node) => node.id()));
  return root
    .findAll(matcher.config)
    .filter((node) => !matched.has(node.id()) && kinds.includes(kindOf(node)))
    .map((node) => spanOf(node).start);
}

/** Where a macro's unparsed text holds the pattern's words and no match. */
export function macroMentions(
  query: Query,
  language: PatternLanguage,
  root: SyntaxNode,
  matches: readonly Span[],
): number[] {
  const kind = language.patterns.macroText;
  if (kind === undefined || !query.hasWords) return [];
  const regex = query.wordLists.map(([longest]) => `\\b${longest}\\b`).join("|");
  const hasStrings = query.code?.includes('"') ?? true;
  return root.findAll({ rule: { kind, regex, not: { inside: { kind } } } }).flatMap((node) => {
    const words = new Set((hasStrings ? node.text() : node.text().replace(STRING, " ")).split(/\W+/));
    const { start, end } = spanOf(node);
    const isMissed =
      query.wordLists.some((list) => list.every((word) => words.has(word))) &&
      !matches.some((match) => match.start >= start && match.end <= end);
    return isMissed ? [start] : [];
  });
}

const OPTIONAL_ACCESS = /(?:\?|!!?|&)(?=\.)|\?(?=->)/g;
const OPTIONAL_CALL = /\?\.(?=[([])/g;
const TYPE_ARGUMENTS = String.raw`(?:::)?<[^;()]{0,200}>`;
const SIMPLE_STRING = /(["'`])([^"'`\\\n]*)\1/g;
const LAST_SEMICOLON = /;\s*$/;
const STATEMENT = /(?:statement|declaration)$/;
const blanked = (text: string): string => " ".repeat(text.length);
const withoutOptionals = (code: string): string =>
  code.replace(OPTIONAL_CALL, blanked).replace(OPTIONAL_ACCESS, blanked);

/** The text with `f(x for x in xs)` respelled as `f(x)`, at the same length. */
function withPlainArguments({ patterns }: PatternLanguage, text: string, root: SyntaxNode): string {
  const rule = patterns.bareArgument;
  if (rule === undefined) return text;
  const splices: Splice[] = [];
  for (const { start, end } of root.findAll({ rule }).map(spanOf)) {
    const isNested = start < (splices.at(-1)?.end ?? 0);
    if (!isNested) splices.push({ start, end, text: `${"(x".padEnd(end - start - 1)})` });
  }
  return applySplices(text, splices, "");
}

/** Finds code that differs from a pattern only by `?.`, type arguments, the kind of quote, a bare generator or its `;`. */
export class NearForms {
  readonly #query: Query;
  readonly #isLooser: boolean;
  /** What stands between one of the pattern's words and the code next to it, and is not in the pattern. */
  readonly #extras: RegExp;
  /** The quotes of the pattern's strings, by what they hold. */
  readonly #strings: Map<string, string>;
  /** The pattern without its last semicolon, if it has one. */
  readonly #unended: Query | undefined;

  static of(query: Query): NearForms | undefined {
    return query.isPlain && query.hasWords ? new NearForms(query) : undefined;
  }

  private constructor(query: Query) {
    const code = withoutOptionals(query.code!);
    this.#isLooser = code !== query.code;
    this.#query = this.#isLooser ? new Query(code) : query;
    this.#unended = LAST_SEMICOLON.test(code) ? new Query(query.code!.replace(LAST_SEMICOLON, "")) : undefined;
    const word = `(?:${query.wordLists[0]!.join("|")})`;
    const optional = `${OPTIONAL_CALL.source}|${OPTIONAL_ACCESS.source}`;
    const after = code.includes("<") ? optional : `${optional}|${TYPE_ARGUMENTS}(?=\\()`;
    const before = `(?:${OPTIONAL_ACCESS.source})(?=(?:\\.|->)${word}\\b)|(?<=\\.)<[\\w, ]+>(?=${word}\\()`;
    this.#extras = new RegExp(`(?:${after})(?<=\\b${word}(?:${after}))|${before}`, "g");
    this.#strings = new Map([...code.matchAll(SIMPLE_STRING)].map(([, quote, held]) => [held!, quote!]));
  }

  /** Where they start. */
  find(language: PatternLanguage, text: string, root: SyntaxNode, matched: readonly SyntaxNode[]): number[] {
    return [...this.#respelled(language, text, root, matched), ...this.#withoutSemicolon(language, root)];
  }

  #withoutSemicolon(language: PatternLanguage, root: SyntaxNode): number[] {
    const matcher = this.#unended?.matcherFor(language);
    if (!matcher || matcher instanceof TxError) return [];
    const isWholeStatement = (node: SyntaxNode): boolean => {
      const statement = STATEMENT.test(kindOf(node)) ? node : node.parent();
      if (!statement || !STATEMENT.test(kindOf(statement))) return false;
      return statement.text() === node.text() && !LAST_SEMICOLON.test(node.text());
    };
    return root
      .findAll(matcher.config)
      .filter(isWholeStatement)
      .map((node) => spanOf(node).start);
  }

  /** The text is respelled at the same length and searched again, if that changes anything. */
  #respelled(language: PatternLanguage, text: string, root: SyntaxNode, matched: readonly SyntaxNode[]): number[] {
    const plain = this.#requoted(withPlainArguments(language, text, root).replace(this.#extras, blanked));
    const matcher = plain === text && !this.#isLooser ? undefined : this.#query.matcherFor(language);
    if (!matcher || matcher instanceof TxError) return [];
    const ends = new Set(matched.map((node) => spanOf(node).end));
    const spans = parseCode(language, plain).findAll(matcher.config).map(spanOf);
    return spans.filter(({ end }) => !ends.has(end)).map(({ start }) => start);
  }

  #requoted(text: string): string {
    if (this.#strings.size === 0) return text;
    const ofAnyString = [...this.#strings].find(([held]) => /^\$[A-Z_]+$/.test(held))?.[1];
    return text.replace(SIMPLE_STRING, (whole: string, _quote: string, held: string) => {
      const quote = this.#strings.get(held) ?? ofAnyString;
      return quote ? quote + held + quote : whole;
    });
  }
}

/** Where the pattern's longest word stands outside every match, on a line that did not parse. */
export function unparsedMentions(query: Query, text: string, root: SyntaxNode, matches: readonly Span[]): number[] {
  const errors = query.hasWords ? root.findAll({ rule: { kind: "ERROR" } }).map(spanOf) : [];
  if (errors.length === 0) return [];
  const lines = new LineIndex(text);
  const broken = errors.map(({ start, end }) => ({ start: lines.start(lines.position(start).line), end }));
  const isIn = (spans: readonly Span[], at: number): boolean => spans.some(({ start, end }) => start <= at && at < end);
  const mentions = query.wordLists.flatMap(([longest]) => wordOffsets(text, longest!));
  return mentions.filter((at) => isIn(broken, at) && !isIn(matches, at));
}
