// Code that a pattern's writer probably meant, and that the pattern cannot match.
import { TxError } from "../../base/error.ts";
import type { Span } from "../../text/splice.ts";
import { kindOf, type PatternLanguage, spanOf, type SyntaxNode } from "./languages.ts";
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
