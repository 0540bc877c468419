import type { Node } from "web-tree-sitter";
import type { Span } from "../../text/splice.ts";
import type { Source } from "./source.ts";

const isComment = (node: Node): boolean => node.type.includes("comment");
/** A #! line, and Rust's and Zig's comments on the enclosing module. */
const ABOUT_THE_FILE = /^(#!|\/\/!\s|\/\/!$|\/\/\/\s*<reference|#.*\bcoding[:=])/;

/** Some nodes take in the line ending and blank lines after them. */
function trimmedEnd(text: string, node: Node): number {
  let end = Math.min(node.endIndex, text.length);
  while (end > node.startIndex && /\s/.test(text[end - 1]!)) end--;
  return end;
}

/** Out through `export`, `const`, `template <…>` and the like, unless they hold other definitions too. */
function outermost({ grammar }: Source, node: Node): Node {
  for (let { parent } = node; parent && grammar.wrappers?.includes(parent.type); { parent } = node) {
    const isShared = node.previousNamedSibling?.type === node.type || node.nextNamedSibling?.type === node.type;
    if (isShared || parent.lastChild?.type === ")") break;
    node = parent;
  }
  return node;
}

/** The node before this one. The comment on a block's first member can hang outside it, or end what precedes it. */
function predecessor(node: Node): Node | null {
  while (!node.previousSibling && node.parent) node = node.parent;
  let last = node.previousSibling;
  while (last && !isComment(last) && last.lastChild) last = last.lastChild;
  return last && isComment(last) ? last : node.previousSibling;
}

function startWithDocs({ grammar, text, lines }: Source, node: Node): number {
  let start = node.startIndex;
  for (let before = predecessor(node); before; before = predecessor(before)) {
    const leadsByText = grammar.leadingText !== undefined && new RegExp(grammar.leadingText).test(before.text);
    if (leadsByText || grammar.leading?.includes(before.type)) {
      start = before.startIndex;
      continue;
    }
    if (!isComment(before) || ABOUT_THE_FILE.test(before.text)) break;
    const { line } = lines.position(before.startIndex);
    const beginsItsLine = text.slice(lines.start(line), before.startIndex).trim() === "";
    if (!beginsItsLine || lines.position(start).line - lines.position(trimmedEnd(text, before)).line > 1) break;
    start = before.startIndex;
  }
  return start;
}

/** Some grammars put the next definition's doc comment at the end of this one. */
function endWithoutComments(text: string, node: Node): number {
  let last = node;
  for (let child = last.lastChild; child; child = last.lastChild) {
    while (child.previousSibling && isComment(child) && child.startPosition.column <= node.startPosition.column)
      child = child.previousSibling;
    last = child;
  }
  const end = trimmedEnd(text, node);
  return /^\s*(\/[/*]|#|--)/.test(text.slice(last.endIndex, end)) ? trimmedEnd(text, last) : end;
}

/** A definition with its `export`, decorators, attributes, the comment right above and the closing `;`. */
export function extentOf(source: Source, definition: Node): Span {
  const first = outermost(source, definition);
  let last = first;
  // The ";" of `const a = 1, b = 2;` is not b's alone.
  const isShared = source.grammar.wrappers?.includes(first.parent?.type ?? "");
  while (!isShared && last.nextSibling && source.grammar.trailing?.includes(last.nextSibling.type))
    last = last.nextSibling;
  return { start: startWithDocs(source, first), end: endWithoutComments(source.text, last) };
}
