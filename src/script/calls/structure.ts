import type { Problem } from "../../base/error.ts";
import type { Stage } from "../../stage/stage.ts";
import { nodeAt, runQuery } from "../../language/outline/nodes.ts";
import { outlineOf } from "../../language/outline/outline.ts";
import { problemsIn } from "../../language/gate/problems.ts";
import type { Definition, NodeAtPosition, QueryCapture } from "../../language/outline/types.ts";
import { checkText } from "./signatures.ts";

export type {
  Definition,
  NodeAtPosition,
  QueryCapture,
  SourceRange,
  SyntaxNode,
} from "../../language/outline/types.ts";

/** Calls that read the structure of staged text. None of them changes anything. */
export interface StructureCalls {
  /**
   * The file's functions, classes, methods, types, fields and top-level variables, in order.
   * Each `qualifiedName` works as `tx.find(path, { symbol })` and as `within`.
   */
  outline(path: string): Definition[];
  /**
   * The smallest named syntax node at a position, with the nodes and the definition around it.
   * Without a column it is the node that begins the line.
   */
  nodeAt(path: string, line: number, column?: number): NodeAtPosition;
  /**
   * The captures of a tree-sitter query, in the order of the text.
   * @example tx.query("a.py", '(call function: (identifier) @f (#eq? @f "print"))')
   */
  query(path: string, source: string): QueryCapture[];
  /**
   * The syntax problems of the staged file, old ones included; for Python, JSON, YAML and TOML, the first.
   * It throws for a file that no parser covers.
   */
  check(path: string): Problem[];
}

export function structureCalls(stage: () => Stage): StructureCalls {
  function opened(input: string): [path: string, text: string] {
    const { path, text } = stage().open(input);
    return [path, text];
  }
  return {
    outline: (path) => outlineOf(...opened(path)),
    nodeAt: (path, line, column) => nodeAt(...opened(path), line, column),
    query: (path, source) => runQuery(...opened(path), checkText("query", source)),
    check: (path) => problemsIn(...opened(path)),
  };
}
