// Takes names out of a file's imports and re-exports, and puts others in, in the file's own style.
import type { ts as TS } from "ts-morph";
import { groupBy } from "../../../../base/collections.ts";
import { FileEdit } from "./file-edit.ts";
import { isTypeOnly, type Link, type ParsedModule } from "./parsed-module.ts";
import { nodesIn, spanOf, ts } from "./syntax.ts";

export interface Style {
  readonly quote: string;
  readonly semicolon: string;
  /** Inside braces. */
  readonly padding: string;
}

/** A name to import, or to pass on. */
export interface NewLink extends Pick<Link, "specifier" | "taken" | "name" | "isType"> {
  readonly keyword: "import" | "export";
  /** The link that it is made from, whose form it keeps. */
  readonly model?: Link;
  /** The statement that it goes after. By default it joins the imports at the top. */
  readonly after?: TS.Statement;
}

type Linking = TS.ImportDeclaration | TS.ExportDeclaration;

const DEFAULT_STYLE: Style = { quote: '"', semicolon: ";", padding: " " };
const PLAIN_NAME = /^[\p{ID_Continue}$]+$/u;

function listOf(statement: Linking): TS.NodeArray<TS.ImportSpecifier | TS.ExportSpecifier> | undefined {
  const list = ts.isImportDeclaration(statement) ? statement.importClause?.namedBindings : statement.exportClause;
  return list && "elements" in list ? list.elements : undefined;
}

/** How a file writes its imports. What it does not show comes from its other code, or else from `fallback`. */
export function styleOf({ tree }: ParsedModule, fallback = DEFAULT_STYLE): Style {
  const linking = tree.statements.filter((one) => ts.isImportDeclaration(one) || ts.isExportDeclaration(one));
  const isString = (node: TS.Node): boolean => ts.isStringLiteral(node) && !ts.isJsxAttribute(node.parent);
  const string = linking.find((one) => one.moduleSpecifier)?.moduleSpecifier ?? nodesIn(tree).find(isString);
  const isEnded = (node: TS.Node): boolean =>
    ts.isVariableStatement(node) || ts.isExpressionStatement(node) || ts.isReturnStatement(node);
  const ended = (linking[0] ?? nodesIn(tree).find(isEnded))?.getText();
  const braced = linking.map((one) => /\{(?<padding> ?)\w/.exec(one.getText())).find(Boolean);
  return {
    quote: string?.getText()[0] ?? fallback.quote,
    semicolon: ended === undefined ? fallback.semicolon : /(?:(?<!\n\s*);)?$/.exec(ended)![0],
    padding: braced?.groups!.padding ?? fallback.padding,
  };
}

/** `import type { A }`, as against `import { type A }`. */
const needsTypeStatement = ({ isType, model }: NewLink): boolean => isType && (!model || isTypeOnly(model.statement));
const isDefaultImport = ({ keyword, taken, model }: NewLink): boolean =>
  keyword === "import" && taken === "default" && (!model || ts.isIdentifier(model.node));
const isListed = (link: NewLink): boolean => link.taken !== "*" && !isDefaultImport(link);

export class LinkEdit extends FileEdit {
  readonly style: Style;
  readonly #moduleOf: (specifier: string) => string;
  readonly #dropped = new Set<TS.Node>();
  readonly #added: NewLink[] = [];

  /** `moduleOf` gives the same answer for all of this file's specifiers that mean one module. */
  constructor(module: ParsedModule, style: Style, moduleOf: (specifier: string) => string) {
    super(module);
    this.style = style;
    this.#moduleOf = moduleOf;
  }

  /** Takes out a link's node, or an item of a plain `export { … }`. */
  drop(node: Link["node"]): void {
    this.#dropped.add(node);
  }

  add(link: NewLink): void {
    this.#added.push(link);
  }

  /** Points a string at another module, and keeps its quotes. */
  respell(literal: TS.Node, specifier: string): void {
    const quote = literal.getText()[0]!;
    this.replace({ start: literal.getStart() + 1, end: literal.end - 1 }, specifier.replaceAll(quote, `\\${quote}`));
  }

  /** `export { a, b as c };` */
  exportList(items: readonly Pick<Link, "taken" | "name" | "isType">[]): string {
    const { padding, semicolon } = this.style;
    const areTypes = items.every(({ isType }) => isType);
    const list = items.map((item) => this.#item(item, areTypes)).join(", ");
    return `export ${areTypes ? "type " : ""}{${padding}${list}${padding}}${semicolon}`;
  }

  /** Turns the dropped and added names into changes of the text. Call it once, after the last of them. */
  writeLinks(): void {
    const fresh = this.#added.filter((link) => !this.#join(link));
    const byPlace = groupBy(fresh, ({ after }) => after);
    for (const statement of this.module.tree.statements) {
      const successors = byPlace.get(statement) ?? [];
      if (!ts.isImportDeclaration(statement) && !ts.isExportDeclaration(statement)) {
        if (successors.length > 0) this.insertAfter(statement, this.#statements(successors));
      } else if (!this.#redirect(statement, successors)) {
        this.#thin(statement);
        if (successors.length > 0) this.insertAfter(statement, this.#statements(successors));
      }
    }
    if (byPlace.has(undefined)) this.insertAtTop(this.#statements(byPlace.get(undefined)!));
  }

  #partsOf(statement: Linking): TS.Node[] {
    const links = this.module.links.filter((link) => link.statement === statement);
    return links.length > 0 ? links.map(({ node }) => node) : [...(listOf(statement) ?? [])];
  }

  /** Where a whole statement goes to one other module, only its specifier changes. */
  #redirect(statement: Linking, successors: readonly NewLink[]): boolean {
    const parts = this.#partsOf(statement);
    const goesOn = (part: TS.Node): boolean => successors.some(({ model }) => model?.node === part);
    if (parts.length === 0 || parts.length !== successors.length || !parts.every(goesOn)) return false;
    this.respell(statement.moduleSpecifier!, successors[0]!.specifier);
    return true;
  }

  #thin(statement: Linking): void {
    const isDropped = (node: TS.Node): boolean => this.#dropped.has(node);
    const parts = this.#partsOf(statement);
    if (!parts.some(isDropped)) return;
    if (parts.every(isDropped)) return this.removeStatement(statement, this.#withoutGuard(statement));
    const clause = ts.isImportDeclaration(statement) ? statement.importClause : undefined;
    const { name, namedBindings } = clause ?? {};
    const others = parts.filter((part) => part !== name);
    if (name && isDropped(name)) this.replace({ start: name.getStart(), end: namedBindings!.getStart() }, "");
    if (name && others.every(isDropped)) this.replace({ start: name.end, end: namedBindings!.end }, "");
    else if (others.some(isDropped)) this.removeItems(listOf(statement)!, isDropped);
  }

  /** The statement alone, since the comments around an import may be about others. */
  #withoutGuard(statement: Linking): { start: number; end: number } {
    const { start } = spanOf(statement);
    return { start, end: start + statement.getText().replace(/\s*\n[ \t]*;$/, "").length };
  }

  /** Adds a name to a list that the file has for that module already. */
  #join(link: NewLink): boolean {
    const host = this.module.links.findLast(
      ({ statement, node, specifier }) =>
        isListed(link) &&
        (link.keyword === "import" ? ts.isImportSpecifier(node) : ts.isExportSpecifier(node)) &&
        !this.#dropped.has(node) &&
        isTypeOnly(statement) === needsTypeStatement(link) &&
        this.#moduleOf(specifier) === this.#moduleOf(link.specifier),
    );
    if (!host) return false;
    const item = this.#item(link, needsTypeStatement(link));
    const next = this.#nextInOrder(host.statement, link.taken);
    const indent = this.indentAt((next ?? host.node).getStart());
    const rest = this.module.opened.text.slice(host.node.end, this.nextLine(host.node.end));
    const hasOwnLine = listOf(host.statement)!.hasTrailingComma && /^,\s*(?:\/\/.*\s*)?$/.test(rest);
    if (next) this.insert(next.getStart(), indent === undefined ? `${item}, ` : `${item},\n${indent}`);
    else if (indent === undefined) this.insert(host.node.end, `, ${item}`);
    else if (hasOwnLine) this.insert(this.nextLine(host.node.end), `${indent}${item},\n`);
    else this.insert(host.node.end, `,\n${indent}${item}`);
    return true;
  }

  /** In a list that is in alphabetical order, the item that a name goes before. */
  #nextInOrder(statement: Linking, name: string): TS.Node | undefined {
    const kept = this.module.links.filter(
      (link) => link.statement === statement && !ts.isIdentifier(link.node) && !this.#dropped.has(link.node),
    );
    const isBefore = (a: string, b: string): boolean => a.toLowerCase() <= b.toLowerCase();
    const isOrdered = kept.length > 1 && kept.slice(1).every(({ taken }, at) => isBefore(kept[at]!.taken, taken));
    const next = isOrdered ? kept.find(({ taken }) => isBefore(name, taken))?.node : undefined;
    const hasComment = next?.getFullText().trim() !== next?.getText();
    return hasComment ? undefined : next;
  }

  #quoted(text: string): string {
    const { quote } = this.style;
    return quote + text.replaceAll(quote, `\\${quote}`) + quote;
  }

  #item({ taken, name, isType }: Pick<Link, "taken" | "name" | "isType">, isInTypeStatement: boolean): string {
    const spelt = (word: string): string => (PLAIN_NAME.test(word) ? word : this.#quoted(word));
    const marker = isType && !isInTypeStatement ? "type " : "";
    return marker + (taken === name ? spelt(name) : `${spelt(taken)} as ${spelt(name)}`);
  }

  #statements(links: readonly NewLink[]): string[] {
    // A namespace cannot share a statement with a list, nor can a default that is a type.
    const standsAlone = (link: NewLink): boolean => link.taken === "*" || (isDefaultImport(link) && link.isType);
    const keyOf = (link: NewLink): string =>
      [link.keyword, link.specifier, needsTypeStatement(link), standsAlone(link) && link.name].join("\0");
    return [...groupBy(links, keyOf).values()].map((group) => this.#statement(group));
  }

  #statement(group: readonly NewLink[]): string {
    const { padding, semicolon } = this.style;
    const first = group[0]!;
    const isType = needsTypeStatement(first);
    const bare = group.find((link) => !isListed(link));
    const items = group.filter((link) => link !== bare).map((link) => this.#item(link, isType));
    const parts = items.length > 0 ? [`{${padding}${items.join(", ")}${padding}}`] : [];
    if (bare) parts.unshift(bare.taken === "*" ? `* as ${bare.name}` : bare.name);
    const words = [first.keyword, isType && "type", parts.join(", "), "from", this.#quoted(first.specifier)];
    return [...words, first.model?.statement.attributes?.getText()].filter(Boolean).join(" ") + semicolon;
  }
}
