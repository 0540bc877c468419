import type { Node, Query } from "web-tree-sitter";
import { errorMessage, TxError } from "../../base/error.ts";
import { count, printable } from "../../base/wording.ts";
import { outlineSource } from "./outline.ts";
import { parseSource, type Source } from "./source.ts";
import { compileQuery, spanIn } from "../tree-sitter.ts";
import type { NodeAtPosition, QueryCapture, SourceRange, SyntaxNode } from "./types.ts";

const QUERY_HINT =
  'Write a tree-sitter query such as "(call_expression) @call". tx.nodeAt(path, line, column) shows the node types at a place.';

function rangeOf({ text, lines }: Source, node: Node): SourceRange & { type: string } {
  const { start, end } = spanIn(text, node);
  const endLine = lines.position(Math.max(start, end - 1)).line;
  return { type: node.type, start, end, ...lines.position(start), endLine };
}

function describe(source: Source, node: Node): SyntaxNode {
  return { ...rangeOf(source, node), text: source.text.slice(node.startIndex, node.endIndex) };
}

/** Without a column, the line's first character that is not blank. */
export function nodeAt(path: string, text: string, line: number, column?: number): NodeAtPosition {
  const source = parseSource(path, text);
  const { lines, root } = source;
  if (!Number.isInteger(line) || line < 1 || line > lines.count) {
    throw new TxError(
      "SCRIPT",
      `${path} has ${count(lines.count, "line")}, so no line ${line}`,
      "Give a line of the staged text, counting from 1.",
    );
  }
  const lineText = lines.text(line);
  column ??= Math.max(0, lineText.search(/\S/)) + 1;
  if (!Number.isInteger(column) || column < 1 || column > lineText.length + 1) {
    throw new TxError(
      "SCRIPT",
      `${path}:${line} has ${count(lineText.length, "column")}, so no column ${column}`,
      "Count columns from 1, or leave the column out.",
    );
  }
  const offset = lines.start(line) + column - 1;
  const node = root.namedDescendantForIndex(offset, offset + 1) ?? root;
  const ancestors = [];
  for (let { parent } = node; parent; { parent } = parent) ancestors.push(rangeOf(source, parent));
  const around = outlineSource(source).findLast(({ extent }) => extent.start <= offset && offset < extent.end);
  return { ...describe(source, node), ancestors, definition: around ? { ...around.extent } : null };
}

function compileUsersQuery({ grammar }: Source, written: string): Query {
  const refusal = (cause: string): TxError => new TxError("SCRIPT", cause, QUERY_HINT);
  let query: Query;
  try {
    query = compileQuery(grammar, written);
  } catch (error) {
    throw refusal(`the query does not fit the ${grammar.name} grammar: ${printable(errorMessage(error))}`);
  }
  if (query.captureNames.length === 0) throw refusal("the query captures nothing: it has no @name");
  const unknown = query.predicates.flat()[0];
  if (!unknown) return query;
  const hint = "Use #eq?, #match?, #any-of? or their #not- forms.";
  throw new TxError("SCRIPT", `the query's #${unknown.operator} is not known`, hint);
}

export function runQuery(path: string, text: string, written: string): QueryCapture[] {
  const source = parseSource(path, text);
  return compileUsersQuery(source, written)
    .matches(source.root)
    .flatMap(({ captures }, match) => captures.map(({ name, node }) => ({ name, match, ...describe(source, node) })))
    .sort((a, b) => a.start - b.start || b.end - a.end);
}
