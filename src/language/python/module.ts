// A parsed Python file, as plain data that outlives its syntax tree.
import type { Node } from "web-tree-sitter";
import type { TextFile } from "../../stage/stage.ts";
import { LineIndex } from "../../text/lines.ts";
import type { Span } from "../../text/splice.ts";
import { extentOf } from "../outline/extent.ts";
import { parseSource, type Source } from "../outline/source.ts";
import { boundBy, childrenOf, FUTURE, isImportNode, spanOf, type WrittenLink } from "./import-syntax.ts";
import { type Import, isDocstring, isTypingBlock, NameReader, type Scope, type Use, type Word } from "./scopes.ts";

/** A statement at the top level. Its span takes in the comments right above it. */
export interface Statement extends Span {
  readonly kind: "docstring" | "import" | "typing" | "main" | "definition" | "assignment" | "choice" | "other";
  readonly codeStart: number;
  /** The lists of names that it gives to `__all__`. */
  readonly exportLists: readonly ExportList[];
}

export interface ExportList extends Span {
  readonly names: readonly Word[];
}

export interface Binding {
  readonly statement: Import;
  readonly link: WrittenLink;
}

export const isWithin = (outer: Span, { start }: Span): boolean => outer.start <= start && start < outer.end;
export const isBinding = (use: Use): boolean => use.isStore && use.attributes.length === 0;

function kindOf(node: Node, index: number): Statement["kind"] {
  if (index === 0 && isDocstring(node)) return "docstring";
  if (isImportNode(node)) return "import";
  if (isTypingBlock(node)) return "typing";
  if (/^if\b.*\b__name__\b.*__main__/.test(node.text)) return "main";
  if (node.type.endsWith("_definition")) return "definition";
  const inner = node.type === "expression_statement" ? node.firstChild! : node;
  if (/assignment$|^type_alias_statement$/.test(inner.type)) return "assignment";
  return ["if_statement", "try_statement"].includes(node.type) ? "choice" : "other";
}

function exportListsOf(node: Node): ExportList[] {
  if (!/^__all__\b/.test(node.text)) return [];
  return node.descendantsOfType(["list", "tuple", "expression_list"]).map((list) => {
    const strings = childrenOf(list).filter(({ type }) => type === "string");
    return { ...spanOf(list!), names: strings.map((one) => ({ ...spanOf(one), name: one.text.slice(1, -1) })) };
  });
}

function readStatement(source: Source, node: Node, index: number): Statement {
  const kind = kindOf(node, index);
  return { ...extentOf(source, node), kind, codeStart: node.startIndex, exportLists: exportListsOf(node) };
}

export class PythonModule {
  readonly opened: TextFile;
  readonly lines: LineIndex;
  readonly top: Scope;
  readonly statements: readonly Statement[];
  readonly imports: readonly Import[];
  readonly uses: readonly Use[];
  /** Where the grammar first lost its way. */
  readonly errorAt: number | undefined;
  #globalUses: readonly Use[] | undefined;

  /** `skipsFunctions` is quicker, and reads only what runs when the module loads. */
  constructor(opened: TextFile, skipsFunctions = false) {
    const source = parseSource(opened.path, opened.text);
    const { root } = source;
    const names = new NameReader(root, skipsFunctions);
    this.opened = opened;
    this.lines = source.lines;
    this.top = names.top;
    this.imports = names.imports;
    this.uses = names.uses;
    this.statements = childrenOf(root).map((node, index) => readStatement(source, node, index));
    this.errorAt = root.hasError ? (root.descendantsOfType("ERROR")[0]?.startIndex ?? 0) : undefined;
  }

  get path(): string {
    return this.opened.path;
  }

  /** The uses that mean a variable of the module, or a built-in. */
  get globalUses(): readonly Use[] {
    // A class may read the module's variable before it binds its own, as in `limit = limit`.
    const readsOutward = (use: Use): boolean =>
      use.scope.kind === "class" && !isBinding(use) && use.scope.ownerOf(use.name, true) === this.top;
    this.#globalUses ??= this.uses.filter(
      (use) => use.scope.ownerOf(use.name) === this.top || (readsOutward(use) && !this.#isBoundAbove(use)),
    );
    return this.#globalUses;
  }

  #isBoundAbove({ name, scope, start }: Use): boolean {
    const lineStart = this.lineStart(start);
    return this.uses.some((use) => use.scope === scope && use.name === name && isBinding(use) && use.start < lineStart);
  }

  /** What `__all__` lists; undefined if there is none. */
  get exported(): Word[] | undefined {
    if (!this.top.bound.has("__all__")) return undefined;
    return this.statements.flatMap(({ exportLists }) => exportLists.flatMap(({ names }) => names));
  }

  get bindings(): Binding[] {
    return this.imports.flatMap((statement) => statement.links.map((link) => ({ statement, link })));
  }

  get futures(): WrittenLink[] {
    return this.imports.filter(({ from }) => from?.text === FUTURE).flatMap(({ links }) => links);
  }

  /** The imports that bind a name in a scope. */
  importsOf(name: string, scope = this.top): Binding[] {
    return this.imports
      .filter((statement) => statement.scope.ownerOf(name) === scope)
      .flatMap((statement) =>
        statement.links.filter((link) => boundBy(link) === name).map((link) => ({ statement, link })),
      );
  }

  /** Whether `from module import *` would give the name, if the module has it. */
  offersByStar(name: string): boolean {
    return this.exported?.some((word) => word.name === name) ?? !name.startsWith("_");
  }

  lineStart(offset: number): number {
    return this.lines.start(this.lines.position(offset).line);
  }

  /** The start of the line after the one that holds the offset. */
  nextLineStart(offset: number): number {
    return this.lines.start(this.lines.position(offset).line + 1);
  }

  /** The text between the start of the line and the offset. */
  before(offset: number): string {
    return this.opened.text.slice(this.lineStart(offset), offset);
  }

  /** The text between the offset and the end of its line. */
  after(offset: number): string {
    return this.opened.text.slice(offset, this.nextLineStart(offset)).replace(/[\r\n]+$/, "");
  }

  /** Nothing but a comment, and a comma in a list, shares its lines. */
  standsAlone({ start, end }: Span): boolean {
    return this.before(start).trim() === "" && /^\s*,?\s*(?:#.*)?$/.test(this.after(end));
  }

  /** The whole lines of the spans, which are in order. Those with only blank lines between them become one. */
  runsOf(spans: readonly Span[]): Span[] {
    const runs: Span[] = [];
    for (const span of spans) {
      const start = this.lineStart(span.start);
      const end = this.nextLineStart(span.end);
      const last = runs.at(-1);
      if (last && this.opened.text.slice(last.end, start).trim() === "") last.end = end;
      else runs.push({ start, end });
    }
    return runs;
  }

  place(offset: number): string {
    return `${this.path}:${this.lines.position(offset).line}`;
  }
}
