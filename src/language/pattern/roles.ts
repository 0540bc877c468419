// What a piece of code is to the code around it. Whatever takes its place must be able to play the same role.
import type { Span } from "../../text/splice.ts";
import { isComment, kindOf, type PatternLanguage, spanOf, type SyntaxNode } from "./languages.ts";
import type { Capture, Found } from "./search.ts";

export type Role =
  /** Any number of whole statements in a block. */
  | "statements"
  /** Exactly one statement, as under an `if` without braces. */
  | "body"
  /** The expression that an arrow function or a match arm gives. */
  | "result"
  /** An expression or a type, or items of a list. */
  | "operand"
  /** An operand with which a statement begins. */
  | "first operand";

const HOLDS_STATEMENTS =
  /^(?:program|module|source_file|translation_unit|compound_statement|statement_list|switch_case|switch_default|.*block|class_body)$/;
const NO_OPERAND = /(?:statement|declaration|definition|block|body|clause|item|comment)$/;
const HOLDS_BODY = /^(?:else_clause|control_structure_body|switch_rule)$/;
const BODY_FIELDS = ["body", "consequence", "alternative"];
const BEFORE_RESULT = /^(?:=>|->|closure_parameters)$/;
const GIVES_RESULT = /^(?:arrow_function|lambda_expression|closure_expression|match_arm)$/;
const STRING_OR_MARK = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[^\w$.\x80-\uffff]/g;
const STARTS_WITH_NAME = /^(?!(?:await|yield|typeof|void|not|new|function|class|if|match)\b)[A-Za-z_$\x80-\uffff]/;
/** Enough of the text before a place to see the keyword there. */
const LOOK_BEHIND = 200;
const OPENS_BODY = /(?:\b(?:if|for|while) *\(.*\)|\belse)\s*$/;

export function holdsStatements({ patterns }: PatternLanguage, kind: string): boolean {
  return HOLDS_STATEMENTS.test(kind) || (patterns.blocks?.includes(kind) ?? false);
}

export function neighbour(node: SyntaxNode, side: "prev" | "next"): SyntaxNode | null {
  let other = node[side]();
  while (other && isComment(other)) other = other[side]();
  return other;
}

export const kindBeside = (node: SyntaxNode, side: "prev" | "next"): string => {
  const other = neighbour(node, side);
  return other ? kindOf(other) : "";
};

/** The node, or the outermost of the wrappers around it that hold nothing else, such as C#'s `argument`. */
export function withWrappers(language: PatternLanguage, node: SyntaxNode): SyntaxNode {
  const parent = node.parent();
  if (!parent || node.prev() || node.next()) return node;
  const kind = kindOf(parent);
  return holdsStatements(language, kind) || HOLDS_BODY.test(kind) ? node : withWrappers(language, parent);
}

function isBody(language: PatternLanguage, statement: SyntaxNode, parent: SyntaxNode): boolean {
  if (holdsStatements(language, kindOf(statement)) || /_(?:clause|label)$/.test(kindOf(statement))) return false;
  if (HOLDS_BODY.test(kindOf(parent))) return true;
  const controls =
    /_(?:statement|modifier|clause|loop)$/.test(kindOf(parent)) && !kindOf(parent).startsWith("redirected");
  // Bash's `a && b` has commands as its operands.
  const joinsCommands = language.patterns.group && /^(?:list|pipeline|redirected_statement)$/.test(kindOf(parent));
  return (
    Boolean(joinsCommands) || (controls && BODY_FIELDS.some((name) => parent.field(name)?.id() === statement.id()))
  );
}

export interface Statement {
  readonly node: SyntaxNode;
  readonly role: "statements" | "body";
}

/** The statement that consists of this code and perhaps a semicolon. */
export function statementOf(
  language: PatternLanguage,
  { node: own, start, end }: Span & { node: SyntaxNode },
): Statement | undefined {
  const wrapper = own.parent();
  const node = wrapper && kindOf(wrapper) === "expression_statement" ? wrapper : own;
  const parent = node.parent();
  const span = spanOf(node);
  const isWhole = span.start === start && (span.end <= end || /^\s*;?\s*$/.test(node.text().slice(end - start)));
  if (!parent || !isWhole || !node.isNamed() || isComment(node)) return undefined;
  if (!holdsStatements(language, kindOf(parent)))
    return isBody(language, node, parent) ? { node, role: "body" } : undefined;
  return kindBeside(node, "prev") === "case" ? undefined : { node, role: "statements" };
}

function opensStatement(language: PatternLanguage, node: SyntaxNode): boolean {
  let outer = node;
  for (let parent = node.parent(); parent; parent = parent.parent()) {
    if (holdsStatements(language, kindOf(parent))) return kindBeside(outer, "prev") !== "case";
    if (spanOf(parent).start !== spanOf(node).start) return false;
    if (kindOf(parent) === "expression_statement") return true;
    outer = parent;
  }
  return false;
}

/** Undefined for a part that has no general rule, such as a clause, or only the head of a node. */
export function roleOfMatch(language: PatternLanguage, found: Found): Role | undefined {
  const statement = statementOf(language, found);
  if (statement) return statement.role;
  const { node } = found;
  const { start, end } = spanOf(node);
  const parent = node.parent();
  if (!parent || NO_OPERAND.test(kindOf(node)) || start !== found.start || end !== found.end) return undefined;
  if (GIVES_RESULT.test(kindOf(parent)) && BEFORE_RESULT.test(kindBeside(node, "prev"))) return "result";
  return opensStatement(language, node) ? "first operand" : "operand";
}

/** False for a name, a literal, a call or anything in brackets, which no neighbour can split. */
function hasBareOperator(code: string): boolean {
  let depth = 0;
  for (const [token] of code.matchAll(STRING_OR_MARK)) {
    if ("([{".includes(token)) depth++;
    else if (")]}".includes(token)) depth--;
    else if (depth === 0 && token.length === 1) return true;
  }
  return false;
}

/** A name with calls, members and indexes after it reads the same wherever it stands, except after `new`. */
function isChain(code: string, before: string): boolean {
  const isConstructed = code.includes("(") && /\bnew\s+$/.test(before);
  return STARTS_WITH_NAME.test(code) && !code.endsWith("}") && !isConstructed && !hasBareOperator(code);
}

/** True for the commonest rewrite, a chain for code that did not end a statement. It needs no second parse. */
export function isSurelyHarmless(text: string, { start, end }: Span, code: string): boolean {
  const semicolon = text[end - 1] === ";" && code.endsWith(";") ? 1 : 0;
  const before = text.slice(Math.max(0, start - LOOK_BEHIND), start);
  return (semicolon > 0 || !/[;}]/.test(text[end - 1]!)) && isChain(code.slice(0, code.length - semicolon), before);
}

/** The role of a capture that now reads `code`, between two texts. Undefined where nothing can go wrong. */
export function roleOfCapture(
  language: PatternLanguage,
  capture: Capture,
  { before, code, after }: { before: string; code: string; after: string },
): Role | undefined {
  const lead = before.slice(-LOOK_BEHIND);
  const node = capture.nodes.find((one) => !isComment(one));
  if (!node || code === "" || isChain(code, lead)) return undefined;
  const isStatement = /(?:statement|declaration)$/.test(kindOf(node));
  if (isStatement) return language.patterns.body?.startsWith("braces") && OPENS_BODY.test(lead) ? "body" : undefined;
  if (capture.nodes.length > 1 || NO_OPERAND.test(kindOf(node))) return undefined;
  const isItem = /[([,]\s*$/.test(lead) && /^\s*[)\],]/.test(after);
  const isLiteral = /^["'[]/.test(code) || (/^\d/.test(code) && !after.startsWith("."));
  return isItem || (isLiteral && !hasBareOperator(code)) ? undefined : "operand";
}
