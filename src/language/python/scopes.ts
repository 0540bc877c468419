// Which names a Python file binds and uses, and in which scope.
import type { Node } from "web-tree-sitter";
import type { Span } from "../../text/splice.ts";
import { boundBy, childrenOf, type ImportStatement, isImportNode, readImport, spanOf } from "./import-syntax.ts";

export class Scope {
  readonly kind: "module" | "class" | "function" | "comprehension";
  readonly parent: Scope | undefined;
  readonly bound = new Set<string>();
  readonly globals = new Set<string>();

  constructor(kind: Scope["kind"], parent?: Scope) {
    this.kind = kind;
    this.parent = parent;
  }

  /** The scope whose variable the name means here. The module's, if nothing binds it. */
  ownerOf(name: string, isSeenFromInside = false): Scope {
    if (!this.parent) return this;
    const isVisible = this.kind !== "class" || !isSeenFromInside;
    if (isVisible && this.globals.has(name)) return this.#module();
    return isVisible && this.bound.has(name) ? this : this.parent.ownerOf(name, true);
  }

  #module(): Scope {
    return this.parent ? this.parent.#module() : this;
  }
}

export interface Context {
  readonly scope: Scope;
  /** It runs when a function is called, and not when the module loads. */
  readonly isDeferred?: boolean;
  /** Where the code of the outermost function around it starts. */
  readonly bodyStart?: number | undefined;
  readonly isAnnotation?: boolean;
  /** It stands in a quoted annotation. */
  readonly isQuoted?: boolean;
  /** It stands below `if TYPE_CHECKING:`. */
  readonly isForTypes?: boolean;
}

export type Word = Span & { readonly name: string };

/** A name as it is read or bound, with the attributes after it: `a` with `b` and `c` for `a.b.c`. */
export interface Use extends Word, Context {
  readonly attributes: readonly Word[];
  /** The last word is assigned or deleted. */
  readonly isStore: boolean;
}

export type Import = ImportStatement & Context;

const COMPREHENSION = /_comprehension$|^generator_expression$/;
const TARGET_LIST =
  /^(?:pattern_list|expression_list|(?:tuple|list)(?:_pattern)?|\w+_splat_pattern|parenthesized_\w+)$/;
const QUOTED_NAME = /(?<![\p{ID_Continue}.'"])[\p{ID_Start}_]\p{ID_Continue}*(?:\.\p{ID_Continue}+)*/gu;

const wordOf = (node: Node): Word => ({ ...spanOf(node), name: node.text });
export const isDocstring = (node: Node | undefined): boolean =>
  node?.type === "string" || (node?.type === "expression_statement" && node.firstChild?.type === "string");
export const isTypingBlock = (node: Node): boolean =>
  node.type === "if_statement" && /^(?:\w+\.)?TYPE_CHECKING$/.test(node.childForFieldName("condition")?.text ?? "");

/** The words of `a.b.c`; undefined for any other expression. */
function chainOf(node: Node): Word[] | undefined {
  if (node.type === "identifier") return [wordOf(node)];
  if (node.type === "dotted_name") return childrenOf(node).map(wordOf);
  if (node.type !== "attribute") return undefined;
  const head = chainOf(node.childForFieldName("object")!);
  return head && [...head, wordOf(node.childForFieldName("attribute")!)];
}

export class NameReader {
  readonly top = new Scope("module");
  readonly uses: Use[] = [];
  readonly imports: Import[] = [];
  readonly #skipsFunctions: boolean;

  constructor(root: Node, skipsFunctions: boolean) {
    this.#skipsFunctions = skipsFunctions;
    this.#visit(root, { scope: this.top });
  }

  #add([head, ...attributes]: readonly Word[], context: Context, isStore = false): void {
    this.uses.push({ ...context, ...head!, attributes, isStore });
    if (isStore && attributes.length === 0) context.scope.bound.add(head!.name);
  }

  #bind(node: Node | null, context: Context): void {
    if (!node) return;
    const chain = chainOf(node);
    if (chain) this.#add(chain, context, true);
    else if (TARGET_LIST.test(node.type)) for (const child of childrenOf(node)) this.#bind(child, context);
    else this.#visit(node, context);
  }

  #visitAll(nodes: readonly Node[], context: Context): void {
    for (const node of nodes) this.#visit(node, context);
  }

  #visit(node: Node | null, context: Context): void {
    if (!node) return;
    const chain = chainOf(node);
    if (chain) return this.#add(chain, context);
    if (isImportNode(node)) return this.#import(node, context);
    if (COMPREHENSION.test(node.type)) return this.#comprehension(node, context);
    switch (node.type) {
      case "function_definition":
      case "lambda":
        return this.#function(node, context);
      case "class_definition":
        return this.#class(node, context);
      case "assignment":
      case "augmented_assignment":
      case "for_statement":
      case "named_expression":
      case "type_alias_statement":
        return this.#assignment(node, context);
      case "as_pattern_target":
      case "delete_statement":
      case "splat_pattern":
        return childrenOf(node).forEach((child) => this.#bind(child, context));
      case "global_statement":
        return childrenOf(node).forEach(({ text }) => context.scope.globals.add(text));
      case "attribute":
      case "member_type":
        return this.#visit(node.firstNamedChild, context);
      case "keyword_argument":
      case "keyword_pattern":
        return this.#visitAll(childrenOf(node).slice(1), context);
      case "type":
        return this.#visitAll(childrenOf(node), { ...context, isAnnotation: true });
      default:
        return this.#other(node, context);
    }
  }

  #other(node: Node, context: Context): void {
    const children = childrenOf(node);
    const [first, second] = children;
    if (node.type === "string_content" && context.isAnnotation) return this.#quoted(node, context);
    // The strings of these are values, and not types.
    const holdsValues = context.isAnnotation && second && /^(?:\w+\.)?(?:Literal|Annotated)$/.test(first!.text);
    if (holdsValues || node.type === "call") return this.#visitAll(children, { ...context, isAnnotation: false });
    const isCapture = node.type === "case_pattern" && first?.type === "dotted_name" && first.namedChildCount === 1;
    if (isCapture) return this.#bind(first, context);
    if (!isTypingBlock(node)) return this.#visitAll(children, context);
    const body = node.childForFieldName("consequence")!;
    for (const child of children) this.#visit(child, child.id === body.id ? { ...context, isForTypes: true } : context);
  }

  #quoted(node: Node, context: Context): void {
    for (const { 0: dotted, index } of node.text.matchAll(QUOTED_NAME)) {
      const offset = node.startIndex + index;
      const words = [...dotted.matchAll(/[^.]+/g)].map(({ 0: name, index: at }) => {
        return { name, start: offset + at, end: offset + at + name.length };
      });
      this.#add(words, { ...context, isQuoted: true });
    }
  }

  #import(node: Node, context: Context): void {
    const statement = { ...readImport(node), ...context };
    this.imports.push(statement);
    for (const link of statement.links) context.scope.bound.add(boundBy(link));
  }

  #assignment(node: Node, context: Context): void {
    const [target, ...rest] = childrenOf(node);
    let { scope } = context;
    // `:=` in a comprehension binds outside it.
    while (scope.kind === "comprehension") scope = scope.parent!;
    const isAlias = node.type === "type_alias_statement";
    this.#bind(isAlias ? target!.descendantsOfType("identifier")[0]! : target!, { ...context, scope });
    this.#visitAll(rest, context);
  }

  #comprehension(node: Node, context: Context): void {
    const inner = { ...context, scope: new Scope("comprehension", context.scope) };
    let outer = context;
    for (const child of childrenOf(node)) {
      if (child.type !== "for_in_clause") {
        this.#visit(child, inner);
        continue;
      }
      this.#bind(child.childForFieldName("left"), inner);
      // Only the first iterable is read outside.
      this.#visitAll(childrenOf(child).slice(1), outer);
      outer = inner;
    }
  }

  /** Binds the definition's name, and gives the context that its type parameters are known in. */
  #heading(node: Node, context: Context): Context {
    this.#bind(node.childForFieldName("name"), context);
    const parameters = childrenOf(node.childForFieldName("type_parameters"));
    if (parameters.length === 0) return context;
    const inner = { ...context, scope: new Scope("function", context.scope) };
    for (const parameter of parameters) this.#bind(parameter.descendantsOfType("identifier")[0] ?? null, inner);
    this.#visitAll(parameters, inner);
    return inner;
  }

  #class(node: Node, context: Context): void {
    const outer = this.#heading(node, context);
    this.#visit(node.childForFieldName("superclasses"), outer);
    this.#visit(node.childForFieldName("body"), { ...outer, scope: new Scope("class", outer.scope) });
  }

  #function(node: Node, context: Context): void {
    if (this.#skipsFunctions) return this.#bind(node.childForFieldName("name"), context);
    const outer = this.#heading(node, context);
    const body = node.childForFieldName("body");
    const statements = node.type === "lambda" ? [] : childrenOf(body);
    const firstCode = statements[isDocstring(statements[0]) ? 1 : 0];
    const inner: Context = {
      ...outer,
      scope: new Scope("function", outer.scope),
      isDeferred: true,
      bodyStart: context.bodyStart ?? firstCode?.startIndex,
    };
    for (const parameter of childrenOf(node.childForFieldName("parameters"))) {
      const [name, ...typeAndDefault] = parameter.type.endsWith("_parameter") ? childrenOf(parameter) : [parameter];
      this.#bind(name ?? null, inner);
      this.#visitAll(typeAndDefault, outer);
    }
    this.#visit(node.childForFieldName("return_type"), outer);
    this.#visit(body, inner);
  }
}
