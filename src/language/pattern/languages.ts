import type * as AstGrep from "@ast-grep/napi";
import { TxError } from "../../base/error.ts";
import { loadPackage } from "../../base/packages.ts";
import type { Span } from "../../text/splice.ts";
import { allLanguages, extensionOf, type Language, languageOf, type PatternFacts } from "../registry.ts";
import { parsable } from "../tree-sitter.ts";
import { parserLibraries } from "./parser-cache.ts";

export type SyntaxNode = AstGrep.SgNode;

export type PatternLanguage = Language & { readonly patterns: PatternFacts };

/** Takes U+DC80..DCFF, the bytes of an unknown encoding, to the letters from U+0100. */
const RAW_BYTE_TO_LETTER = 0xdc80 - 0x100;
let librariesLoaded = false;

export function patternLanguages(): PatternLanguage[] {
  return allLanguages().filter((language): language is PatternLanguage => language.patterns !== undefined);
}

/** The names that { language } takes, for a hint. */
export function languageChoices(): string {
  const ids = patternLanguages().map(({ id }) => id);
  return ids.join(", ");
}

/** By its id, or by one of its extensions. */
export function languageNamed(name: string): PatternLanguage {
  const language = patternLanguages().find(({ id }) => id === name) ?? patternLanguageOf(`file.${name}`);
  if (language) return language;
  const hint = `Use one of: ${languageChoices()}.`;
  throw new TxError("SCRIPT", `code patterns have no language ${JSON.stringify(name)}`, hint);
}

export function patternLanguageOf(path: string, text = ""): PatternLanguage | undefined {
  const languages = patternLanguages();
  const named = languageOf(path, text);
  const own = languages.find((language) => language === named);
  const other = languages.find(({ patterns }) => patterns.alsoFor?.includes(extensionOf(path)));
  const telltale = other && own?.patterns.telltale;
  return telltale && new RegExp(telltale, "m").test(text) ? own : (other ?? own);
}

/** ast-grep heeds only the first registration in a process, so all libraries load together. */
function loadLibraries(astGrep: typeof AstGrep): void {
  const files = parserLibraries();
  const libraries: AstGrep.DynamicLangRegistrations = {};
  for (const { id, patterns } of patternLanguages()) {
    if (patterns.builtIn) continue;
    const languageSymbol = patterns.symbol ?? `tree_sitter_${id}`;
    libraries[id] = { libraryPath: files.get(id)!, languageSymbol, extensions: [], expandoChar: patterns.sigil };
  }
  astGrep.registerDynamicLanguage(libraries);
  librariesLoaded = true;
}

/** Offsets in the tree index `text`: what the parser cannot take is swapped for text of the same length. */
export function parseCode(language: PatternLanguage, text: string): SyntaxNode {
  const astGrep = loadPackage<typeof AstGrep>("@ast-grep/napi");
  if (!language.patterns.builtIn && !librariesLoaded) loadLibraries(astGrep);
  // Each byte gets a letter of its own, so that a variable which stands twice still tells different texts apart.
  const toLetter = (byte: string): string => String.fromCharCode(byte.charCodeAt(0) - RAW_BYTE_TO_LETTER);
  const source = parsable(text.isWellFormed() ? text : text.replace(/[\udc80-\udcff]/gu, toLetter));
  return astGrep.parse(language.patterns.builtIn ?? language.id, source).root();
}

export function spanOf(node: SyntaxNode): Span {
  const { start, end } = node.range();
  return { start: start.index, end: end.index };
}

export const kindOf = (node: SyntaxNode): string => String(node.kind());
export const isComment = (node: SyntaxNode): boolean => kindOf(node).endsWith("comment");

/** Parses code that is no whole file. `start` is where it begins in the tree. */
export function parseFragment(language: PatternLanguage, code: string): { root: SyntaxNode; start: number } {
  const tag = language.openingTag ?? "";
  return { root: parseCode(language, tag + code), start: tag.length };
}

export function stringsInFragment(language: PatternLanguage, code: string): Span[] {
  const { root, start: shift } = parseFragment(language, code);
  return stringSpans(language, root).map(({ start, end }) => ({ start: start - shift, end: end - shift }));
}

export function stringSpans(language: PatternLanguage, node: SyntaxNode): Span[] {
  const kinds = (language.strings ?? []).map((kind) => ({ kind }));
  return kinds.length > 0 ? node.findAll({ rule: { any: kinds } }).map(spanOf) : [];
}
