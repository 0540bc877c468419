import type { CallExpression, ImportDeclaration, Node, Program } from "oxc-parser";
import type { ModuleRecord, Use } from "./module-record.ts";
import { TAKES_SPECIFIER } from "./specifiers.ts";

/** Every node, each before its children. No recursion: a long chain of calls or sums nests deeper than the stack. */
function nodesOf(program: Program): Node[] {
  const nodes: Node[] = [program];
  for (const node of nodes) {
    for (const key in node) {
      const value = node[key as keyof Node] as Node | (Node | null)[] | null | string;
      if (typeof value !== "object" || value === null) continue;
      if ("type" in value) nodes.push(value);
      else if (Array.isArray(value)) for (const child of value) if (child?.type) nodes.push(child);
    }
  }
  return nodes;
}

function stringOf(node: Node | null | undefined): string | undefined {
  if (node?.type === "TemplateLiteral" && node.expressions.length === 0)
    return node.quasis[0]!.value.cooked ?? undefined;
  return node?.type === "Literal" && typeof node.value === "string" ? node.value : undefined;
}

function keyOf(key: Node, isComputed = false): string | undefined {
  return !isComputed && key.type === "Identifier" ? key.name : stringOf(key);
}

/** `a.b`, `a["b"]`, `<a.b>` or the type `a.b`, as its owner and name. */
function accessOf(node: Node): { owner: Node; name: string | undefined } | undefined {
  if (node.type === "MemberExpression") return { owner: node.object, name: keyOf(node.property, node.computed) };
  if (node.type === "JSXMemberExpression") return { owner: node.object, name: node.property.name };
  return node.type === "TSQualifiedName" ? { owner: node.left, name: node.right.name } : undefined;
}

/** "a.b" for a name or a member of one, "import.meta.b" too, and "" for all else. */
function dottedName(node: Node | undefined): string {
  if (node?.type === "Identifier") return node.name;
  const access = node && accessOf(node);
  if (access?.owner.type === "MetaProperty") return `import.meta.${access.name}`;
  return access?.owner.type === "Identifier" ? `${access.owner.name}.${access.name}` : "";
}

/** The identifiers that a declaration or a pattern binds. The first of a qualified name stands for it. */
function boundBy(node: Node | null): (Node & { name: string })[] {
  if (node?.type === "Identifier") return [node];
  if (node?.type === "VariableDeclaration") return node.declarations.flatMap(boundBy);
  if (node?.type === "ObjectPattern") return node.properties.flatMap(boundBy);
  if (node?.type === "ArrayPattern") return node.elements.flatMap(boundBy);
  if (node?.type === "Property") return boundBy(node.value);
  if (node?.type === "RestElement") return boundBy(node.argument);
  if (node?.type === "AssignmentPattern" || node?.type === "TSQualifiedName") return boundBy(node.left);
  return node && "id" in node ? boundBy(node.id) : [];
}

/** The specifier of the module that a node loads. */
function loadedBy(node: Node): Node | null | undefined {
  if (node.type === "TSExternalModuleReference") return node.expression;
  if (node.type === "CallExpression" && dottedName(node.callee) === "require") return node.arguments[0];
  return "source" in node ? node.source : undefined;
}

function loadsFirst(node: Node): boolean {
  if (node.type === "ImportDeclaration") return node.importKind !== "type";
  return (node.type === "ExportNamedDeclaration" || node.type === "ExportAllDeclaration") && node.exportKind !== "type";
}

/** The specifier that a node only mentions, as a mock or an asset's URL does. */
function mentionedBy(node: Node): Node | undefined {
  if (node.type === "TSModuleDeclaration") return node.id;
  if (node.type !== "CallExpression" && node.type !== "NewExpression") return undefined;
  const callee = dottedName(node.callee);
  const isOwnUrl = callee === "URL" && dottedName(node.arguments[1]) === "import.meta.url";
  return isOwnUrl || TAKES_SPECIFIER.test(callee) ? node.arguments[0] : undefined;
}

/** The string that an expression begins with, as in `"./locale/" + name`. */
function leadingString(node: Node | undefined): Node | undefined {
  while (node?.type === "BinaryExpression") node = node.left;
  if (node?.type === "TSAsExpression") return leadingString(node.expression);
  return node?.type === "TemplateLiteral" || stringOf(node) !== undefined ? node : undefined;
}

const LEAVES = new Set(["Identifier", "Literal"]);
const isScope = (node: Node): boolean => node.type === "BlockStatement" || "params" in node;
const isExportsObject = (node?: Node): boolean => ["exports", "module.exports"].includes(dottedName(node));
const member = (use: Use, name: string, offset: number): Use => ({ ...use, names: [...use.names, name], offset });

/** Reads one syntax tree into its module record. */
export class TreeReader {
  readonly #text: string;
  readonly #record: ModuleRecord = {
    exports: [],
    stars: [],
    loads: [],
    imports: [],
    members: [],
    specifiers: [],
    isOpen: false,
  };
  /** What each node stands for, where that is another module or a part of one. */
  readonly #uses = new Map<Node, Use>();
  /** The names that the file gives to such things. */
  readonly #bindings = new Map<string, { use: Use; declaration: Node }>();

  constructor(text: string) {
    this.#text = text;
  }

  read(program: Program): ModuleRecord {
    const nodes = nodesOf(program);
    const innerFirst = nodes.toReversed();
    for (const node of innerFirst) if (!LEAVES.has(node.type)) this.#readLoad(node);
    for (const statement of program.body) this.#readExport(statement);
    const shadows = nodes.filter(isScope).flatMap((node) => this.#shadowsIn(node));
    for (const node of innerFirst) {
      const isName = node.type === "Identifier" || node.type === "JSXIdentifier";
      const use = isName ? this.#bindings.get(node.name)?.use : undefined;
      if (!use) this.#follow(node, this.#record.members);
      else if (!shadows.some(({ hides, start, end }) => hides === use && start <= node.start && node.end <= end))
        this.#uses.set(node, use);
    }
    for (const node of nodes) this.#readCommonJsExport(node);
    return this.#record;
  }

  /** The spans in which a parameter or a local declaration hides an imported name. */
  #shadowsIn(node: Node): { hides: Use; start: number; end: number }[] {
    const parameters = "params" in node ? node.params : [];
    const declared: readonly Node[] = node.type === "BlockStatement" ? node.body : parameters;
    return declared.flatMap(boundBy).flatMap((id) => {
      const binding = this.#bindings.get(id.name);
      return binding && binding.declaration !== id ? [{ hides: binding.use, start: node.start, end: node.end }] : [];
    });
  }

  #readLoad(node: Node): void {
    const source = loadedBy(node);
    const named = leadingString(source ?? mentionedBy(node));
    if (named) {
      const span = { start: named.start + 1, end: named.end - 1 };
      const text = this.#text.slice(span.start, span.end);
      this.#record.specifiers.push({ ...span, text, isPlainPath: node.type === "NewExpression" });
    }
    const specifier = stringOf(source);
    if (specifier === undefined) return this.#follow(node, this.#record.imports);
    const use = { specifier, names: [], offset: node.start };
    this.#uses.set(node, use);
    if (loadsFirst(node)) this.#record.loads.push(specifier);
    if (!("specifiers" in node) || node.specifiers.length === 0) this.#record.imports.push(use);
    if (node.type === "ImportDeclaration") this.#readImport(node, use);
    if (node.type === "TSImportType")
      for (const { name, start } of boundBy(node.qualifier)) this.#record.imports.push(member(use, name, start));
  }

  #readImport({ specifiers }: ImportDeclaration, module: Use): void {
    for (const one of specifiers) {
      const name = one.type === "ImportSpecifier" ? keyOf(one.imported)! : "default";
      const use = { ...module, names: one.type === "ImportNamespaceSpecifier" ? [] : [name], offset: one.local.start };
      this.#record.imports.push(use);
      this.#bindings.set(one.local.name, { use, declaration: one.local });
    }
  }

  /** Carries a use outward through `await`, casts, member access and declarations. */
  #follow(node: Node, found: Use[]): void {
    if (this.#uses.has(node)) return;
    const access = accessOf(node);
    if (access) {
      const owner = this.#settled(access.owner);
      if (!owner || access.name === undefined) return;
      found.push(member(owner, access.name, node.start));
      this.#uses.set(node, found.at(-1)!);
    } else if (node.type === "AwaitExpression") this.#bind(node, undefined, this.#uses.get(node.argument), found);
    else if (node.type === "TSAsExpression" || node.type === "TSNonNullExpression")
      this.#bind(node, undefined, this.#uses.get(node.expression), found);
    else if (node.type === "VariableDeclarator" && node.init)
      this.#bind(node, node.id, this.#settled(node.init), found);
    else if (node.type === "TSImportEqualsDeclaration")
      this.#bind(node, node.id, this.#uses.get(node.moduleReference), found);
    else if (node.type === "CallExpression") this.#followThen(node, found);
  }

  /** `import()` alone is only the promise of a module. */
  #settled(node: Node): Use | undefined {
    return node.type === "ImportExpression" ? undefined : this.#uses.get(node);
  }

  #followThen(call: CallExpression, found: Use[]): void {
    const callee = accessOf(call.callee);
    const callback = call.arguments[0];
    if (callee?.name === "then" && callee.owner.type === "ImportExpression" && callback && "params" in callback)
      this.#bind(call, callback.params[0], this.#uses.get(callee.owner), found);
  }

  /** Notes that `node` stands for `use`, and so do the names that `target` gives to it or to its parts. */
  #bind(node: Node, target: Node | undefined, use: Use | undefined, found: Use[]): void {
    if (!use) return;
    this.#uses.set(node, use);
    if (target?.type === "Identifier") this.#bindings.set(target.name, { use, declaration: target });
    for (const property of target?.type === "ObjectPattern" ? target.properties : []) {
      if (property.type !== "Property") continue;
      const name = keyOf(property.key, property.computed);
      if (name === undefined) continue;
      found.push(member(use, name, property.start));
      this.#bind(property, property.value, found.at(-1), found);
    }
  }

  #readExport(node: Node): void {
    const { exports, stars, imports } = this.#record;
    const module = this.#uses.get(node);
    const imported = (name: Node): Use | undefined => this.#bindings.get(dottedName(name))?.use;
    if (node.type === "ExportDefaultDeclaration") exports.push({ name: "default", from: imported(node.declaration) });
    else if (node.type === "ExportAllDeclaration") {
      if (node.exported) exports.push({ name: keyOf(node.exported)!, from: module });
      else stars.push(node.source.value);
    } else if (node.type === "ExportNamedDeclaration") {
      const { declaration, specifiers } = node;
      for (const { name } of boundBy(declaration)) exports.push({ name, from: this.#uses.get(declaration!) });
      for (const { local, exported, start } of specifiers) {
        const from = module ? member(module, keyOf(local)!, start) : imported(local);
        exports.push({ name: keyOf(exported)!, from });
        if (module) imports.push(from!);
      }
    }
  }

  #readCommonJsExport(node: Node): void {
    if (node.type === "TSExportAssignment") this.#exportWhole(node.expression);
    else if (node.type === "AssignmentExpression") {
      const access = accessOf(node.left);
      if (dottedName(node.left) === "module.exports") this.#exportWhole(node.right);
      else if (access && isExportsObject(access.owner)) this.#exportOne(access.name, node.right);
    } else if (node.type === "CallExpression") {
      const callee = dottedName(node.callee);
      const [first, ...rest] = node.arguments;
      if (callee === "Object.defineProperty" && isExportsObject(first)) this.#exportOne(stringOf(rest[0]));
      else if (callee === "Object.assign" && isExportsObject(first)) rest.forEach((one) => this.#exportMembers(one));
      else if (callee.endsWith("__exportStar") && first) this.#exportMembers(first);
    }
  }

  #exportOne(name: string | undefined, value?: Node): void {
    const { exports } = this.#record;
    // Importing CommonJS always gives a default: the exports object. Of two exports with one name, the later counts.
    if (exports[0]?.name !== "default") exports.unshift({ name: "default" });
    if (name === undefined) this.#record.isOpen = true;
    else if (name !== "__esModule") exports.push({ name, from: value && this.#uses.get(value) });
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
