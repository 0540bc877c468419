import type * as Yaml from "yaml";
import { loadPackage } from "../../base/packages.ts";
import { LineIndex } from "../../text/lines.ts";
import type { Span } from "../../text/splice.ts";
import { type Grammar, languageOf } from "../registry.ts";
import { withTree } from "../tree-sitter.ts";

interface Reading {
  readonly strings: Span[];
  readonly hasError: boolean;
}

/** `setting` is the code to parse the text in, with … where the text goes. */
function readStrings(grammar: Grammar, path: string, text: string, setting: string): Reading {
  const [before = "", after = ""] = setting.split("…");
  return withTree(grammar, path, before + text + after, (root) => ({
    hasError: root.hasError,
    strings: root.descendantsOfType([...grammar.strings!]).map((node) => {
      // The body of a heredoc may start with its first line, and not with a quote.
      const isHeredocLine = node!.type.startsWith("heredoc_") && !/^[\r\n]/.test(node!.text);
      const start = isHeredocLine ? node!.startIndex - node!.startPosition.column - 1 : node!.startIndex;
      return { start: start - before.length, end: node!.endIndex - before.length };
    }),
  }));
}

function codeStrings(grammar: Grammar, path: string, text: string): Span[] {
  const tag = text.includes("<?") ? "" : (grammar.openingTag ?? "");
  const alone = readStrings(grammar, path, text, `${tag}…`);
  if (!alone.hasError || !grammar.memberSetting) return alone.strings;
  const asMember = readStrings(grammar, path, text, tag + grammar.memberSetting);
  return asMember.hasError ? alone.strings : asMember.strings;
}

/** Each span starts at the line break after the `|` or `>`. The lexer alone takes a fragment at any indentation. */
function blockScalars(text: string): Span[] {
  const { CST, Lexer } = loadPackage<typeof Yaml>("yaml");
  const marks: string[] = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];
  const spans: Span[] = [];
  let offset = 0;
  let previous = "";
  let awaitsBody = false;
  for (const token of new Lexer().lex(text)) {
    if (previous !== CST.SCALAR) awaitsBody ||= CST.tokenType(token) === "block-scalar-header";
    else if (awaitsBody) {
      spans.push({ start: offset - 1, end: offset + token.length });
      awaitsBody = false;
    }
    if (!marks.includes(token)) offset += token.length;
    previous = token;
  }
  return spans;
}

function stringsOf(path: string, text: string): Span[] {
  const language = languageOf(path, text);
  if (language?.checker === "yaml") return blockScalars(text);
  return language?.hasGrammar && language.strings ? codeStrings(language, path, text) : [];
}

/**
 * The lines, from 1, that begin inside a string, a heredoc or a YAML block scalar. `text` may be a fragment.
 * A block scalar's indentation counts from its key, so a caller that moves the key must move these lines with it.
 */
export function linesInsideStrings(path: string, text: string): Set<number> {
  const inside = new Set<number>();
  if (!/[\r\n]/.test(text.trimEnd())) return inside;
  const lines = new LineIndex(text);
  const lineAt = (offset: number): number => lines.position(Math.max(0, Math.min(offset, text.length - 1))).line;
  for (const { start, end } of stringsOf(path, text))
    for (let line = lineAt(start) + 1; line <= lineAt(end - 1); line++) inside.add(line);
  return inside;
}
