// Questions about single nodes, in ts-morph's compiler.
import type { ts as TS } from "ts-morph";
import type { Span } from "../../../../text/splice.ts";
import { morphPackage } from "../classic.ts";

export const { ts } = morphPackage();

/** A comment that speaks of the file, or declares something of its own, and so belongs to no statement. */
const OWN_COMMENT =
  /^\/\/\/\s*<|@(?:license|preserve|file|fileoverview|module|packageDocumentation|typedef|callback|import|ts-nocheck|ts-check|jsx\w*|flow|(?:vitest|jest)-environment)\b|\bcopyright\b|SPDX-|eslint-(?:disable|enable)(?!-)|#(?:end)?region\b/i;
const BLANK_LINE = /\n[ \t\r]*\n/;

/** Every node below `root`, doc comments included, each before its children. */
export function nodesIn(root: TS.Node): TS.Node[] {
  const nodes = [root];
  for (const node of nodes) {
    nodes.push(...((node as { jsDoc?: TS.Node[] }).jsDoc ?? []));
    ts.forEachChild(node, (child) => void nodes.push(child));
  }
  return nodes;
}

export const spanOf = (node: TS.Node): Span => ({ start: node.getStart(), end: node.end });
export const holds = ({ start, end }: Span, offset: number): boolean => start <= offset && offset < end;

export function hasModifier(node: TS.Node, kind: TS.SyntaxKind): boolean {
  return ts.canHaveModifiers(node) && (ts.getModifiers(node)?.some((modifier) => modifier.kind === kind) ?? false);
}

export function namesBoundBy(name: TS.BindingName): string[] {
  if (ts.isIdentifier(name)) return [name.text];
  return name.elements.flatMap((element) => (ts.isOmittedExpression(element) ? [] : namesBoundBy(element.name)));
}

export function isJsx(node: TS.Node): boolean {
  return ts.isJsxOpeningLikeElement(node) || ts.isJsxOpeningFragment(node);
}

export function isDirective(statement: TS.Statement): boolean {
  return ts.isExpressionStatement(statement) && ts.isStringLiteral(statement.expression);
}

/** True for an identifier that is looked up in the scope around it. */
export function isReference(node: TS.Identifier): boolean {
  const parent = node.parent as TS.Node & Partial<Record<"name" | "propertyName" | "label" | "tagName", TS.Node>>;
  if (ts.isShorthandPropertyAssignment(parent)) return true;
  if (ts.isExportSpecifier(parent))
    return !parent.parent.parent.moduleSpecifier && (parent.propertyName ?? parent.name) === node;
  if (ts.isJSDocLinkLike(parent) || ts.isJSDocNameReference(parent)) return true;
  if (parent.tagName === node) return !/^[a-z]/.test(node.text);
  if ([parent.name, parent.propertyName, parent.label].includes(node)) return false;
  if (ts.isQualifiedName(parent) && parent.right === node) return false;
  let whole: TS.Node = node;
  while (ts.isQualifiedName(whole.parent)) whole = whole.parent;
  return (
    !ts.isImportTypeNode(whole.parent) && !ts.isJSDocPropertyLikeTag(whole.parent) && !ts.isJsxNamespacedName(parent)
  );
}

/** Whether a reference asks for a type, a value or either. */
export function meaningOf({ parent }: TS.Identifier): TS.SymbolFlags {
  const { Type, Value, Namespace, ExportValue } = ts.SymbolFlags;
  const isInDoc = (parent.flags & ts.NodeFlags.JSDoc) !== 0;
  if (ts.isTypeReferenceNode(parent) && !isInDoc) return Type;
  const mayBeEither =
    isInDoc ||
    ts.isQualifiedName(parent) ||
    ts.isExpressionWithTypeArguments(parent) ||
    ts.isExportSpecifier(parent) ||
    ts.isExportAssignment(parent) ||
    ts.findAncestor(parent, ts.isHeritageClause) !== undefined;
  return mayBeEither ? Type | Value | Namespace | ExportValue : Value | ExportValue;
}

/** True where the name itself is given a new value, by destructuring too. */
export function isAssigned(name: TS.Node): boolean {
  const { parent } = name;
  if (ts.isBinaryExpression(parent)) {
    const { kind } = parent.operatorToken;
    return parent.left === name && kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment;
  }
  if (ts.isPrefixUnaryExpression(parent) || ts.isPostfixUnaryExpression(parent))
    return [ts.SyntaxKind.PlusPlusToken, ts.SyntaxKind.MinusMinusToken].includes(parent.operator);
  if (ts.isForInStatement(parent) || ts.isForOfStatement(parent)) return parent.initializer === name;
  if (ts.isPropertyAssignment(parent)) return parent.initializer === name && isAssigned(parent);
  if (ts.isShorthandPropertyAssignment(parent)) return parent.name === name && isAssigned(parent);
  const passesOn =
    ts.isParenthesizedExpression(parent) ||
    ts.isNonNullExpression(parent) ||
    ts.isAsExpression(parent) ||
    ts.isArrayLiteralExpression(parent) ||
    ts.isObjectLiteralExpression(parent) ||
    ts.isSpreadElement(parent) ||
    ts.isSpreadAssignment(parent);
  return passesOn && isAssigned(parent);
}

/** The `a` of `owner.a`, `owner["a"]` or the type `owner.a`. */
export function memberTaken(owner: TS.Node): string | undefined {
  const { parent } = owner;
  if (ts.isPropertyAccessExpression(parent) && parent.expression === owner) return parent.name.text;
  if (ts.isQualifiedName(parent) && parent.left === owner) return parent.right.text;
  if (!ts.isElementAccessExpression(parent) || parent.expression !== owner) return undefined;
  return ts.isStringLiteralLike(parent.argumentExpression) ? parent.argumentExpression.text : undefined;
}

/** A statement with the comments directly above it, and the one that ends its line. */
export function extentOf(statement: TS.Node): Span {
  const { text } = statement.getSourceFile();
  let start = statement.getStart();
  for (const { pos, end } of (ts.getLeadingCommentRanges(text, statement.pos) ?? []).toReversed()) {
    // The compiler gives a declaration the doc comment above it, even across a blank line.
    const isItsDoc = start === statement.getStart() && statement.pos > 0 && text.startsWith("/**", pos);
    if (OWN_COMMENT.test(text.slice(pos, end)) || (BLANK_LINE.test(text.slice(end, start)) && !isItsDoc)) break;
    start = pos;
  }
  // In code without semicolons, one that begins a line guards that line.
  const guard = /\s*\n[ \t]*;$/.exec(text.slice(start, statement.end));
  if (guard) return { start, end: start + guard.index };
  return { start, end: ts.getTrailingCommentRanges(text, statement.end)?.at(-1)?.end ?? statement.end };
}

/** Where `export` goes in a declaration: after its decorators. */
export function exportOffset(statement: TS.Node): number {
  const decorator = ts.canHaveDecorators(statement) ? ts.getDecorators(statement)?.at(-1) : undefined;
  if (!decorator) return statement.getStart();
  return decorator.end + /^\s*/.exec(statement.getSourceFile().text.slice(decorator.end))![0].length;
}
