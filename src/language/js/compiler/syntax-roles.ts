import type { Analysis, KindName, Node } from "./analysis.ts";

/**
 * A shorthand is two names written once: `{ a }` is `{ a: a }`, and `import { a }` is `import { a as a }`.
 * Either side can be renamed without the other. Any other name has only a right side.
 */
export type Side = "left" | "right";

const MEMBERS: KindName[] = [
  "PropertyDeclaration",
  "PropertySignature",
  "MethodDeclaration",
  "MethodSignature",
  "GetAccessor",
  "SetAccessor",
  "PropertyAssignment",
  "EnumMember",
  "JsxAttribute",
  "JSDocPropertyTag",
];
const CONTAINERS: KindName[] = [
  "ClassDeclaration",
  "InterfaceDeclaration",
  "EnumDeclaration",
  "ModuleDeclaration",
  "TypeAliasDeclaration",
  "FunctionDeclaration",
  "VariableDeclaration",
  "MethodDeclaration",
  "PropertyDeclaration",
  "PropertySignature",
  "PropertyAssignment",
  "GetAccessor",
  "SetAccessor",
];
const USES_WITH_A_NAME: KindName[] = [
  "PropertyAccessExpression",
  "JSDocParameterTag",
  "JSDocLink",
  "JSDocLinkCode",
  "JSDocLinkPlain",
  "JSDocNameReference",
  "MetaProperty",
];
export const FUNCTIONS: KindName[] = [
  "FunctionDeclaration",
  "FunctionExpression",
  "ArrowFunction",
  "MethodDeclaration",
  "Constructor",
  "GetAccessor",
  "SetAccessor",
];
/** What may stand between a function and its doc comment. */
const HOSTS: KindName[] = [
  "ParenthesizedExpression",
  "VariableDeclaration",
  "VariableDeclarationList",
  "VariableStatement",
  "PropertyAssignment",
  "PropertyDeclaration",
  "BinaryExpression",
  "ExpressionStatement",
  "ExportAssignment",
  "ReturnStatement",
];
/** A type may hold braces, three deep. */
const PARAMETER_TAG =
  /@(?:param|arg|argument)\b\s*(?:\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}[\s*]*)?\[?\s*([\p{ID_Continue}$]+)/gu;
const EXPORTS_OBJECT = /^(module\.)?exports$/;

export function isString(analysis: Analysis, node: Node): boolean {
  return analysis.is(node, "StringLiteral", "NoSubstitutionTemplateLiteral");
}

/** Where the name's own characters begin: inside the quotes, for a string. */
export function nameStart(analysis: Analysis, node: Node): number {
  return node.end - (node.text?.length ?? 0) - (isString(analysis, node) ? 1 : 0);
}

/** What stands between the two sides when a shorthand is written out; undefined for any other name. */
export function shorthandSeparator(analysis: Analysis, node: Node): string | undefined {
  const { parent } = node;
  if (parent.name !== node || parent.propertyName) return undefined;
  if (analysis.is(parent, "ImportSpecifier", "ExportSpecifier")) return " as ";
  const destructures =
    analysis.is(parent, "BindingElement") &&
    analysis.is(parent.parent, "ObjectBindingPattern") &&
    !parent.dotDotDotToken;
  return destructures || analysis.is(parent, "ShorthandPropertyAssignment") ? ": " : undefined;
}

export function declaredSide(analysis: Analysis, name: Node): Side {
  return analysis.is(name.parent, "ShorthandPropertyAssignment") && name.parent.name === name ? "left" : "right";
}

/** The name that a declaration gives, JavaScript's declarations by assignment included. */
export function declaredName(analysis: Analysis, declaration: Node): Node | undefined {
  if (analysis.is(declaration, "Identifier")) return declaration;
  if (analysis.is(declaration, "BinaryExpression")) {
    const isWholeExport = EXPORTS_OBJECT.test(declaration.left!.getText());
    return declaredName(analysis, isWholeExport ? declaration.right! : declaration.left!);
  }
  if (analysis.is(declaration, "ExportAssignment")) return declaredName(analysis, declaration.expression!);
  if (analysis.is(declaration, "CallExpression")) return declaration.arguments?.[1];
  const name = declaration.name ?? declaration.argumentExpression;
  return analysis.is(name, "ComputedPropertyName") ? name!.expression : name;
}

export function isParameterProperty(analysis: Analysis, declaration: Node): boolean {
  return (
    analysis.is(declaration, "Parameter") &&
    (declaration.modifiers ?? []).some((modifier) => !analysis.is(modifier, "Decorator"))
  );
}

/** True for the name in a member's declaration, written out in full. */
export function declaresMember(analysis: Analysis, name: Node): boolean {
  return (
    name.parent.name === name && (analysis.is(name.parent, ...MEMBERS) || isParameterProperty(analysis, name.parent))
  );
}

/** What the class or interface around an instance member extends and implements. */
export function baseTypesOf(analysis: Analysis, member: Node): Node[] {
  if (member.modifiers?.some((modifier) => analysis.is(modifier, "StaticKeyword"))) return [];
  const owner = analysis.is(member, "Parameter") ? member.parent.parent : member.parent;
  return [...(owner.heritageClauses ?? [])].flatMap(({ types }) => [...types]);
}

/** True where this side of the name is looked up in, or added to, the scope around it. */
export function isLexical(analysis: Analysis, node: Node, side: Side): boolean {
  const { parent } = node;
  if (!analysis.is(node, "Identifier")) return false;
  if (analysis.is(parent, "ExportSpecifier"))
    return !parent.parent.parent.moduleSpecifier && (side === "left" || parent.propertyName === node);
  if (
    side === "left" ||
    parent.propertyName === node ||
    (analysis.is(parent, "QualifiedName") && parent.right === node)
  )
    return false;
  return (
    parent.name !== node ||
    !analysis.is(parent, "PropertyAccessExpression", "NamespaceExport", "NamedTupleMember", ...MEMBERS)
  );
}

/** The dotted name of what `name` declares, such as "Parser.parse"; undefined where it declares nothing. */
export function dottedName(analysis: Analysis, name: Node): string | undefined {
  const { parent } = name;
  if (parent.name !== name) return undefined;
  if (
    analysis.is(parent, "PropertyAccessExpression") &&
    parent.parent.left === parent &&
    /^\s*=[^=]/.test(parent.parent.getText().slice(parent.getText().length))
  ) {
    const owner = /^(?:(?:module\.)?exports|([\w$]+)\.prototype)$/.exec(parent.expression!.getText());
    if (owner) return owner[1] ? `${owner[1]}.${name.text}` : name.text;
    if (
      analysis.is(parent.parent.right, "FunctionExpression", "ArrowFunction") &&
      analysis.is(parent.expression, "Identifier")
    )
      return parent.getText();
  }
  if (analysis.is(parent, "JsxAttribute", ...USES_WITH_A_NAME)) return undefined;
  const names = [name.text];
  for (let above = parent.parent; above; above = above.parent) {
    if (analysis.is(above, "Constructor") && !isParameterProperty(analysis, parent)) names.unshift("constructor");
    const isOwnPattern = analysis.is(above, "VariableDeclaration") && !analysis.is(above.name, "Identifier");
    if (analysis.is(above, ...CONTAINERS) && !isOwnPattern && above.name?.text !== undefined)
      names.unshift(above.name.text);
  }
  return names.join(".");
}

export function isRequireCall(analysis: Analysis, node: Node | undefined): boolean {
  return (
    analysis.is(node, "CallExpression") &&
    analysis.is(node!.expression, "Identifier") &&
    node!.expression!.text === "require"
  );
}

/** True for a property of the object in `module.exports = { … }`. */
export function isExportedProperty(analysis: Analysis, property: Node): boolean {
  const assignment = property.parent.parent;
  return (
    analysis.is(property.parent, "ObjectLiteralExpression") &&
    analysis.is(assignment, "BinaryExpression") &&
    EXPORTS_OBJECT.test(assignment.left!.getText())
  );
}

/**
 * The other name in the idioms that pass a name on: `exports.a = a`, `module.exports = { a: a }`,
 * `const a = require("…").a`, and a function that repeats the name of the property that holds it.
 */
export function passedOnAs(analysis: Analysis, name: Node): Node | undefined {
  const { parent } = name;
  if (parent.name !== name) return undefined;
  const nameOf = (value: Node | undefined, isExport: boolean): Node | undefined => {
    if (analysis.is(value, "FunctionExpression", "ClassExpression")) return value!.name;
    return isExport ? value : undefined;
  };
  if (analysis.is(parent, "PropertyAssignment"))
    return nameOf(parent.initializer, isExportedProperty(analysis, parent));
  if (!analysis.is(parent, "PropertyAccessExpression")) return undefined;
  if (isRequireCall(analysis, parent.expression))
    return analysis.is(parent.parent, "VariableDeclaration") ? parent.parent.name : undefined;
  return parent.parent.left === parent
    ? nameOf(parent.parent.right, EXPORTS_OBJECT.test(parent.expression!.getText()))
    : undefined;
}

/** For a key in `Pick<T, "a" | "b">` or `Omit<…>`, the node of T. */
export function pickedFrom(analysis: Analysis, key: Node): Node | undefined {
  if (!analysis.is(key.parent, "LiteralType")) return undefined;
  const keys = analysis.is(key.parent.parent, "UnionType") ? key.parent.parent : key.parent;
  const { typeName, expression, typeArguments } = keys.parent;
  return ["Pick", "Omit"].includes((typeName ?? expression)?.text ?? "") && typeArguments?.[1] === keys
    ? typeArguments[0]
    : undefined;
}

/** A function, and the nodes around it that can hold its doc comment, from the inside out. */
export function hostsOf(analysis: Analysis, owner: Node): Node[] {
  const hosts = [owner];
  while (analysis.is(hosts.at(-1)!.parent, ...HOSTS)) hosts.push(hosts.at(-1)!.parent);
  return hosts;
}

/** Where the doc comments of a parameter's function name it, as in `@param {T} name` and `@param [name.key]`. */
export function documentedAt(analysis: Analysis, name: Node, text: string): number[] {
  if (!analysis.is(name.parent, "Parameter") || name.parent.name !== name) return [];
  return hostsOf(analysis, name.parent.parent)
    .flatMap(({ jsDoc }) => [...(jsDoc ?? [])])
    .flatMap(({ pos, end }) =>
      [...text.slice(pos, end).matchAll(PARAMETER_TAG)]
        .filter((match) => match[1] === name.text)
        .map((match) => pos + match.index + match[0].length - match[1]!.length),
    );
}
