/** A stretch of a file. Offsets index the string that `tx.read` returns; lines and columns count from 1. */
export interface SourceRange {
  start: number;
  end: number;
  line: number;
  column: number;
  endLine: number;
}

/** A function, class, method, type, field or top-level variable. */
export interface Definition {
  /** Such as "parse". */
  name: string;
  /** With the names around it, such as "Parser.parse". */
  qualifiedName: string;
  /** Such as "function", "method", "class", "struct", "interface", "field" or "variable". */
  kind: string;
  /** How many definitions enclose it. */
  depth: number;
  /** The line that holds the name. */
  line: number;
  /** The line where `start` lies. */
  startLine: number;
  endLine: number;
  /** Where its doc comment or first decorator begins, or else the definition itself. */
  start: number;
  end: number;
  /** The line that holds the name, trimmed. */
  signature: string;
}

/** A node of a tree-sitter syntax tree. */
export interface SyntaxNode extends SourceRange {
  /** The grammar's name for it, such as "call_expression". */
  type: string;
  text: string;
}

export interface NodeAtPosition extends SyntaxNode {
  /** The nodes around it, innermost first. */
  ancestors: (SourceRange & { type: string })[];
  /** The innermost definition around the position, or null at the top level. */
  definition: Definition | null;
}

export interface QueryCapture extends SyntaxNode {
  /** The capture's name, without its @. */
  name: string;
  /** Captures of one match share this number. */
  match: number;
}
