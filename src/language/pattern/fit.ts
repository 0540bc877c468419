// Reads the new text's tree to tell whether each unit plays its role. If all do, the tree around them is as it was.
import { countAtMost } from "../../text/lines.ts";
import type { Span } from "../../text/splice.ts";
import { kindOf, type PatternLanguage, parseCode, spanOf, type SyntaxNode } from "./languages.ts";
import type { Unit } from "./passage.ts";
import { holdsStatements, type Role } from "./roles.ts";

/** "broken": the code at the unit does not parse, so nothing can be said about it. */
export type Fit = "fits" | "misread" | "broken";

interface Branch extends Span {
  readonly node: SyntaxNode;
  readonly kind: string;
  readonly parent?: Branch;
  children?: Branch[];
  starts?: number[];
}

const BINDS_OPERANDS =
  /(?:expression|operator|_type)$|^(?:call|attribute|subscript|lambda|await|arrow_function|binary|unary|conditional|range|assignment)$/;
/** Ruby's parser treats the body of a heredoc as it does a comment. */
const TRIVIA = /comment$|^heredoc_body$/;
const TEXT = /comment$|string|^(?:regex_pattern|jsx_text|heredoc_\w+)/;
const IN_BRACKETS =
  /^(?:argument_list|parameters|parenthesized_expression|list|tuple|set|dictionary|subscript|string|generator_expression|\w+_comprehension)$/;
/** Pairs of operators, inner and outer, that JavaScript does not allow without parentheses. */
const FORBIDDEN_MIX = /^(?:(?:\|\||&&) \?\?|\?\? (?:\|\||&&))$/;

function childrenOf(parent: Branch): Branch[] {
  return (parent.children ??= parent.node
    .children()
    .map((node) => ({ node, kind: kindOf(node), parent, ...spanOf(node) })));
}

function isInBrackets({ parent }: Branch): boolean {
  return parent !== undefined && (IN_BRACKETS.test(parent.kind) || isInBrackets(parent));
}

/** A rewritten file. */
export class Reparsed {
  readonly #language: PatternLanguage;
  readonly #text: string;
  readonly #root: Branch;
  readonly #errors: Span[];

  constructor(language: PatternLanguage, text: string) {
    const node = parseCode(language, text);
    this.#language = language;
    this.#text = text;
    this.#root = { node, kind: kindOf(node), start: 0, end: text.length };
    this.#errors = node.findAll({ rule: { kind: "ERROR" } }).map(spanOf);
  }

  /** `span` is where the unit now stands. */
  fitOf(unit: Unit, span: Span): Fit {
    const fit = this.#judge(unit, span);
    const start = this.#codeBefore(span.start);
    const end = this.#codeAfter(span.end);
    const isError = (error: Span): boolean => error.start <= end && error.end >= start;
    return this.#errors.some(isError) ? "broken" : fit;
  }

  /** The offset of the first code at or after `offset`. */
  #codeAfter(offset: number): number {
    for (let at = offset; ;) {
      while (/\s/.test(this.#text[at] ?? "")) at++;
      const trivia = this.#triviaAt(at);
      if (!trivia) return at;
      at = trivia.end;
    }
  }

  /** The end of the last code before `offset`. */
  #codeBefore(offset: number): number {
    for (let at = offset; ;) {
      while (/\s/.test(this.#text[at - 1] ?? "")) at--;
      const trivia = this.#triviaAt(at - 1);
      if (!trivia) return at;
      at = trivia.start;
    }
  }

  #judge({ role, isMatch }: Unit, span: Span): Fit {
    const comment = this.#triviaAt(span.end - 1);
    const swallowsCode = comment !== undefined && this.#text.slice(span.end, comment.end).trim() !== "";
    if (swallowsCode && isMatch) return "misread";
    const code = { start: this.#codeAfter(span.start), end: this.#codeBefore(span.end) };
    if (code.start >= code.end) return role !== "statements" || this.#startsStatement(code.start) ? "fits" : "misread";
    const isStatement = role === "statements" || role === "body";
    // A template may end an operand with the statement's semicolon, or an item with its comma.
    if (!isStatement && /[;,]/.test(this.#text[code.end - 1]!)) code.end = this.#codeBefore(code.end - 1);
    const around = this.#around(code);
    const isQuoted = !isMatch && TEXT.test(around.kind) && around.start < code.start;
    if (isQuoted) return "fits";
    if (this.#isTakenForStatement(role, code)) return "misread";
    if (isStatement) return this.#fitsAsStatements(role, code, around) ? "fits" : "misread";
    return this.#fitsAsOperand(role, code, around, isMatch) ? "fits" : "misread";
  }

  #fitsAsStatements(role: Role, code: Span, around: Branch): boolean {
    const outermost = this.#outermost(around, code);
    if (role === "body") return outermost !== undefined;
    if (outermost) return this.#isBlock(outermost) || this.#isBlock(outermost.parent);
    return this.#isBlock(around) && this.#isRunOfChildren(around, code);
  }

  #fitsAsOperand(role: Role, code: Span, around: Branch, isMatch: boolean): boolean {
    if (role === "first operand" && !this.#startsStatement(code.start)) return false;
    // A comment on a line of its own can cut an operand off from its `return`.
    if (this.#follows("return", code.start) && role === "operand" && this.#startsStatement(code.start)) return false;
    if (this.#outermost(around, code)) return !this.#isForbidden(around, code);
    if (role === "result") return false;
    const binds = BINDS_OPERANDS.test(around.kind);
    if (!this.#isRunOfChildren(around, code)) return !isMatch && !binds;
    // Python reads `a < b is None` as one flat chain.
    if (!isMatch) return around.kind !== "comparison_operator";
    return !binds || around.kind === "generator_expression";
  }

  /** Code such as an object, which the language reads as another kind of statement. The grammar is more lenient, and cannot tell. */
  #isTakenForStatement(role: Role, code: Span): boolean {
    const { script, patterns } = this.#language;
    const text = this.#text.slice(code.start, code.end);
    if (role === "first operand")
      return patterns.opensStatement !== undefined && new RegExp(patterns.opensStatement).test(text);
    if (script && role === "body" && /^(?:const|let|class)\s/.test(text)) return true;
    if (!script || !text.startsWith("{")) return false;
    const isStatement = role === "statements" || role === "body";
    // As a statement, `{ a }` does the same whether it is a block or an object.
    const matters = isStatement ? /:|\.\.\.|\}\s*[.[]/.test(text) : this.#follows("=>", code.start);
    return matters && !parseCode(this.#language, `(${text.replace(/;+$/, "")})`).find({ rule: { kind: "ERROR" } });
  }

  /** What the grammar takes as one operand, and the language itself does not. */
  #isForbidden(operand: Branch, code: Span): boolean {
    if (this.#language.patterns.body === "indented") return !isInBrackets(operand) && this.#breaksLine(operand);
    if (!this.#language.script || operand.parent?.kind !== "binary_expression") return false;
    const operatorOf = ({ node }: Branch): string => node.field("operator")?.text() ?? "";
    const outer = operatorOf(operand.parent);
    const isUnaryBase = outer === "**" && operand.kind === "unary_expression" && operand.parent.start === code.start;
    return isUnaryBase || FORBIDDEN_MIX.test(`${operatorOf(operand)} ${outer}`);
  }

  /** Whether a line ends in the node, outside all brackets and with no backslash. */
  #breaksLine(branch: Branch): boolean {
    const hasBreak = (start: number, end: number): boolean => /(?<![\\\r])[\r\n]/.test(this.#text.slice(start, end));
    if (IN_BRACKETS.test(branch.kind) || !hasBreak(branch.start, branch.end)) return false;
    return childrenOf(branch).some(
      (child, at, all) => hasBreak(all[at - 1]?.end ?? child.start, child.start) || this.#breaksLine(child),
    );
  }

  #follows(token: string, offset: number): boolean {
    return this.#text.endsWith(token, this.#codeBefore(offset));
  }

  #isBlock(branch: Branch | undefined): boolean {
    return branch !== undefined && holdsStatements(this.#language, branch.kind);
  }

  #startsStatement(offset: number): boolean {
    if (offset >= this.#text.length) return true;
    for (let at = this.#around({ start: offset, end: offset + 1 }); at.parent && at.start === offset; at = at.parent)
      if (this.#isBlock(at.parent) || at.kind === "expression_statement") return true;
    return false;
  }

  /** A node may take in the comments and the line ending that follow its code. */
  #endsWith(branch: Span, code: Span): boolean {
    return branch.end >= code.end && branch.end <= this.#codeAfter(code.end);
  }

  /** The outermost node that is exactly this code. */
  #outermost(around: Branch, code: Span): Branch | undefined {
    let found: Branch | undefined;
    for (let at: Branch | undefined = around; at?.start === code.start && this.#endsWith(at, code); at = at.parent)
      found = at;
    return found;
  }

  #isRunOfChildren(branch: Branch, code: Span): boolean {
    const last = this.#childAt(branch, code.end - 1);
    return this.#childAt(branch, code.start)?.start === code.start && last !== undefined && this.#endsWith(last, code);
  }

  #triviaAt(offset: number): Branch | undefined {
    for (let at = this.#childAt(this.#root, offset); at; at = this.#childAt(at, offset))
      if (TRIVIA.test(at.kind) && (at.kind !== "heredoc_body" || this.#language.id === "ruby")) return at;
    return undefined;
  }

  /** The smallest node that holds all of the span. */
  #around({ start, end }: Span): Branch {
    let branch = this.#root;
    for (let child = this.#childAt(branch, start); child && child.end >= end; child = this.#childAt(branch, start))
      branch = child;
    return branch;
  }

  #childAt(parent: Branch, offset: number): Branch | undefined {
    const children = childrenOf(parent);
    parent.starts ??= children.map(({ start }) => start);
    const child = children[countAtMost(parent.starts, offset) - 1];
    return child && offset < child.end ? child : undefined;
  }
}
