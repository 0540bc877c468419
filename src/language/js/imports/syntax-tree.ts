// What the parser's module record leaves out: CommonJS, dynamic imports, TypeScript's own forms and members of imported names.
import type * as Oxc from "oxc-parser";
import { loadPackage } from "../../../base/packages.ts";
import type { Bindings, ModuleRecord, Use } from "./module-record.ts";

type Node = Oxc.Node;

/** Every node, each before its children. No recursion: a long chain of calls or sums nests deeper than the stack. */
function nodesOf(program: Oxc.Program): Node[] {
  const { visitorKeys } = loadPackage<typeof Oxc>("oxc-parser");
  const nodes: Node[] = [program];
  for (const node of nodes) {
    for (const key of visitorKeys[node.type] ?? []) {
      const value = (node as unknown as Record<string, Node | (Node | null)[] | null | undefined>)[key];
      for (const child of Array.isArray(value) ? value : [value]) if (child) nodes.push(child);
    }
  }
  return nodes;
}

function stringOf(node: Node | undefined): string | undefined {
  if (node?.type === "TemplateLiteral")
    return node.expressions.length === 0 ? (node.quasis[0]!.value.cooked ?? undefined) : undefined;
  return node?.type === "Literal" && typeof node.value === "string" ? node.value : undefined;
}

function keyOf(key: Node, isComputed = false): string | undefined {
  return !isComputed && (key.type === "Identifier" || key.type === "JSXIdentifier") ? key.name : stringOf(key);
}

/** `a.b`, `a["b"]`, `<a.b>` or the type `a.b`, as its owner and name. */
function accessOf(node: Node): { owner: Node; name: string | undefined } | undefined {
  if (node.type === "MemberExpression") return { owner: node.object, name: keyOf(node.property, node.computed) };
  if (node.type === "JSXMemberExpression") return { owner: node.object, name: node.property.name };
  return node.type === "TSQualifiedName" ? { owner: node.left, name: node.right.name } : undefined;
}

/** "a.b" for a name or a member of one, and "" for all else. */
function dottedName(node: Node): string {
  if (node.type === "Identifier") return node.name;
  const access = accessOf(node);
  return access?.owner.type === "Identifier" ? `${access.owner.name}.${access.name}` : "";
}

const isExportsObject = (node: Node | undefined): boolean =>
  node !== undefined && ["exports", "module.exports"].includes(dottedName(node));
const isFunction = (node: Node | undefined): node is Oxc.Function | Oxc.ArrowFunctionExpression =>
  node?.type === "ArrowFunctionExpression" ||
  node?.type === "FunctionExpression" ||
  node?.type === "FunctionDeclaration";
const member = (use: Use, name: string, offset: number): Use => ({ ...use, names: [...use.names, name], offset });

class TreeReader {
  readonly members: Use[] = [];
  readonly #record: ModuleRecord;
  readonly #bindings: Bindings;
  /** What each expression stands for, where that is another module or a part of one. */
  readonly #uses = new Map<Node, Use>();
  /** The identifiers that give such a thing its name. */
  readonly #declarations = new Set<Node>();

  constructor(record: ModuleRecord, bindings: Bindings) {
    this.#record = record;
    this.#bindings = bindings;
  }

  read(nodes: readonly Node[]): void {
    const innerFirst = nodes.toReversed();
    for (const node of innerFirst) this.#readLoad(node);
    const shadows = nodes.flatMap((node) => this.#shadowsIn(node));
    for (const node of innerFirst) {
      const use =
        node.type === "Identifier" || node.type === "JSXIdentifier" ? this.#bindings.get(node.name) : undefined;
      if (!use) this.#follow(node, this.members);
      else if (!shadows.some(({ hides, start, end }) => hides === use && start <= node.start && node.end <= end))
        this.#uses.set(node, use);
    }
    for (const node of nodes) this.#readExport(node);
  }

  /** The spans in which a parameter or a local variable hides an imported name. */
  #shadowsIn(node: Node): { hides: Use; start: number; end: number }[] {
    let declared: readonly Node[] = isFunction(node) ? node.params : [];
    if (node.type === "BlockStatement")
      declared = node.body.flatMap((inner) =>
        inner.type === "VariableDeclaration" ? inner.declarations.map(({ id }) => id) : [],
      );
    return declared.flatMap((id) => {
      const hides = id.type === "Identifier" ? this.#bindings.get(id.name) : undefined;
      return hides && !this.#declarations.has(id) ? [{ hides, start: node.start, end: node.end }] : [];
    });
  }

  #load(node: Node, source: Node | undefined): Use | undefined {
    const specifier = stringOf(source);
    if (specifier === undefined) return undefined;
    const use = { specifier, names: [], offset: node.start };
    this.#record.imports.push(use);
    this.#uses.set(node, use);
    return use;
  }

  #readLoad(node: Node): void {
    if (node.type === "ImportExpression" || node.type === "ExportNamedDeclaration") {
      if (node.type === "ImportExpression" || node.specifiers.length === 0) this.#load(node, node.source ?? undefined);
    } else if (node.type === "TSExternalModuleReference") this.#load(node, node.expression);
    else if (node.type === "TSImportType") {
      const use = this.#load(node, node.source);
      let first: Node | null = node.qualifier;
      while (first?.type === "TSQualifiedName") first = first.left;
      if (use && first?.type === "Identifier") this.#record.imports.push(member(use, first.name, first.start));
    } else if (node.type === "CallExpression" && dottedName(node.callee) === "require")
      this.#load(node, node.arguments[0]);
    else this.#follow(node, this.#record.imports);
  }

  /** Carries a use outward through `await`, casts, member access and declarations. */
  #follow(node: Node, found: Use[]): void {
    if (this.#uses.has(node)) return;
    const access = accessOf(node);
    if (access) {
      const owner = this.#uses.get(access.owner);
      if (!owner || access.name === undefined || access.owner.type === "ImportExpression") return;
      this.#uses.set(node, member(owner, access.name, node.start));
      found.push(this.#uses.get(node)!);
    } else if (
      node.type === "AwaitExpression" ||
      node.type === "TSAsExpression" ||
      node.type === "TSNonNullExpression"
    ) {
      const inner = this.#uses.get(node.type === "AwaitExpression" ? node.argument : node.expression);
      if (inner) this.#uses.set(node, inner);
    } else if (node.type === "VariableDeclarator" && node.init) {
      if (node.init.type !== "ImportExpression") this.#bind(node, node.id, this.#uses.get(node.init), found);
    } else if (node.type === "TSImportEqualsDeclaration")
      this.#bind(node, node.id, this.#uses.get(node.moduleReference), found);
    else if (node.type === "CallExpression") {
      const [callee, callback] = [accessOf(node.callee), node.arguments[0]];
      if (
        callee?.name !== "then" ||
        callee.owner.type !== "ImportExpression" ||
        !isFunction(callback) ||
        !callback.params[0]
      )
        return;
      this.#bind(node, callback.params[0], this.#uses.get(callee.owner), found);
    }
  }

  #bind(declaration: Node, target: Node, use: Use | undefined, found: Use[]): void {
    if (!use) return;
    this.#uses.set(declaration, use);
    if (target.type === "Identifier") {
      this.#bindings.set(target.name, use);
      this.#declarations.add(target);
    }
    for (const property of target.type === "ObjectPattern" ? target.properties : []) {
      const name = property.type === "Property" ? keyOf(property.key, property.computed) : undefined;
      if (name === undefined || property.type !== "Property") continue;
      found.push(member(use, name, property.start));
      this.#bind(property, property.value, found.at(-1), found);
    }
  }

  #readExport(node: Node): void {
    const { exports } = this.#record;
    if (node.type === "TSExportAssignment") this.#exportWhole(node.expression);
    else if (node.type === "ExportNamedDeclaration" && node.declaration?.type === "TSImportEqualsDeclaration") {
      exports.set(node.declaration.id.name, this.#uses.get(node.declaration));
    } else if (node.type === "AssignmentExpression") {
      const access = accessOf(node.left);
      if (dottedName(node.left) === "module.exports") this.#exportWhole(node.right);
      else if (access && isExportsObject(access.owner)) this.#exportOne(access.name, node.right);
    } else if (node.type === "CallExpression") {
      const [callee, [first, ...rest]] = [dottedName(node.callee), node.arguments];
      if (callee === "Object.defineProperty" && isExportsObject(first)) this.#exportOne(stringOf(rest[0]));
      else if (callee === "Object.assign" && isExportsObject(first))
        for (const source of rest) this.#exportMembers(source);
      else if (callee.endsWith("__exportStar") && first) this.#exportMembers(first);
    }
  }

  #exportOne(name: string | undefined, value?: Node): void {
    if (name === undefined) this.#record.isOpen = true;
    else if (name !== "__esModule") this.#record.exports.set(name, value && this.#uses.get(value));
    // Importing CommonJS always gives a default: the exports object.
    if (!this.#record.exports.has("default")) this.#record.exports.set("default", undefined);
  }

  #exportWhole(value: Node): void {
    this.#exportOne("default");
    this.#exportMembers(value);
  }

  #exportMembers(value: Node): void {
    const use = this.#uses.get(value);
    if (use?.names.length === 0) this.#record.stars.push(use.specifier);
    else if (value.type !== "ObjectExpression") this.#record.isOpen = true;
    for (const property of value.type === "ObjectExpression" ? value.properties : []) {
      if (property.type === "SpreadElement") this.#exportMembers(property.argument);
      else this.#exportOne(keyOf(property.key, property.computed), property.value);
    }
  }
}

/** Adds to `record` and `bindings`, and returns the members that the file reads from imported names. */
export function readSyntaxTree(program: Oxc.Program, record: ModuleRecord, bindings: Bindings): Use[] {
  const reader = new TreeReader(record, bindings);
  reader.read(nodesOf(program));
  return reader.members;
}
