import type { Node } from "web-tree-sitter";
import { applySplices, type Splice } from "../../text/splice.ts";
import type { Grammar } from "../registry.ts";
import { withTree } from "../tree-sitter.ts";

/** Text of the same length and lines as start..end, which reads as `word` alone. */
function standIn(text: string, start: number, end: number, word = ""): Splice {
  const blank = text.slice(start, end).replace(/[^\n]/g, " ").replaceAll(" \n", "\\\n");
  return { start, end, text: word + blank.slice(word.length), verbatim: true };
}

function childOfType(node: Node, type: string): Node | undefined {
  return node.children.find((child) => child?.type === type) ?? undefined;
}

function asCondition(node: Node, text: string): Splice[] {
  const colon = childOfType(node, ":");
  return colon ? [standIn(text, node.startIndex, colon.startIndex, "if 1")] : [];
}

/** An f-string or t-string as a plain string. */
function asPlainString(node: Node, text: string): Splice[] {
  if (node.hasError) return [];
  const blank = standIn(text, node.startIndex, node.endIndex, '"');
  return [{ ...blank, text: `${blank.text.slice(0, -1)}"` }];
}

function withoutTypeParameters(node: Node, text: string): Splice[] {
  const parameters = node.childForFieldName("type_parameters");
  return parameters ? [standIn(text, parameters.startIndex, parameters.endIndex)] : [];
}

/** Syntax by the minor version that brought it, with the way to write it for an older Python. */
const NEWER_SYNTAX: { since: number; type: string; rewrite: (node: Node, text: string) => Splice[] }[] = [
  { since: 10, type: "match_statement", rewrite: asCondition },
  { since: 10, type: "case_clause", rewrite: asCondition },
  {
    since: 11,
    type: "except_clause",
    rewrite: (node, text) =>
      node.child(1)?.type === "*" ? [standIn(text, node.child(1)!.startIndex, node.child(1)!.endIndex)] : [],
  },
  { since: 11, type: "splat_type", rewrite: (node, text) => [standIn(text, node.startIndex, node.endIndex, "_")] },
  {
    since: 12,
    type: "string",
    rewrite: (node, text) => (/^r?fr?["']/i.test(node.firstChild!.text) ? asPlainString(node, text) : []),
  },
  { since: 13, type: "function_definition", rewrite: withoutTypeParameters },
  { since: 13, type: "class_definition", rewrite: withoutTypeParameters },
  {
    since: 13,
    type: "type_alias_statement",
    rewrite: (node, text) => [standIn(text, node.startIndex, childOfType(node, "=")?.startIndex ?? node.endIndex, "_")],
  },
  {
    since: 14,
    type: "string",
    rewrite: (node, text) => (/^r?tr?["']/i.test(node.firstChild!.text) ? asPlainString(node, text) : []),
  },
  {
    since: 14,
    type: "except_clause",
    rewrite: (node, text) =>
      node.children.flatMap((child) =>
        child?.type === "," ? [standIn(text, child.startIndex, child.endIndex, "|")] : [],
      ),
  },
];

/** Syntax that the grammar lacks too, which is found by its text. Each match gives way to `older`, and blanks. */
const NEWEST_SYNTAX: { since: number; pattern: RegExp; older: (written: string) => string }[] = [
  { since: 11, pattern: /\*(?<=\w\[(?:[^[\]\n]*, )?\*)(?=\w)/g, older: () => "" },
  { since: 15, pattern: /\blazy +(?:import|from)\b/g, older: (written) => written.replace(/lazy +/, "") },
  // Unpacking at the head of a comprehension.
  { since: 15, pattern: /\*(?<=[[({]\s*\*)\*?(?=[\w([{][^\n]*\s+for\b)/g, older: () => "" },
  { since: 15, pattern: /\+(?<=^[ \t]*case (?:.*[,|([:] ?)?\+)(?=\d)/gm, older: () => "-" },
];

function rewriteNewest(text: string, minor: number): string {
  for (const { since, pattern, older } of NEWEST_SYNTAX)
    if (since > minor) text = text.replace(pattern, (written) => older(written).padEnd(written.length));
  return text;
}

/** The text with all that is newer than Python 3.`minor` written the old way, and every offset kept. The compiler can then judge the rest. */
export function withoutNewerSyntax(grammar: Grammar, path: string, newer: string, minor: number): string {
  const text = rewriteNewest(newer, minor);
  const rules = NEWER_SYNTAX.filter(({ since }) => since > minor);
  if (rules.length === 0) return text;
  const splices = withTree(grammar, path, text, (root) =>
    root
      .descendantsOfType([...new Set(rules.map(({ type }) => type))])
      .flatMap((node) => rules.flatMap(({ type, rewrite }) => (node?.type === type ? rewrite(node, text) : []))),
  );
  const outermost: Splice[] = [];
  for (const splice of splices.sort((a, b) => a.start - b.start)) {
    const reached = outermost.at(-1)?.end ?? 0;
    if (splice.start >= reached && splice.end <= text.length) outermost.push(splice);
  }
  return applySplices(text, outermost, path);
}
