// Points the files that import the moved names at their new home.
import { posix } from "node:path";
import type { ts as TS } from "ts-morph";
import { groupBy } from "../../../../base/collections.ts";
import { wordOffsets } from "../../../symbol-request.ts";
import { isComponent } from "../../file-kinds.ts";
import { TAKES_SPECIFIER } from "../../imports/specifiers.ts";
import { stemOf } from "../respell.ts";
import type { LinkEdit } from "./link-edit.ts";
import type { Link } from "./parsed-module.ts";
import type { SymbolMove } from "./symbol-move.ts";
import { isReference, memberTaken, nodesIn, spanOf, ts } from "./syntax.ts";

/** An import that could not be made to follow. */
export interface Unfollowed {
  readonly file: string;
  readonly start: number;
  /** It goes on working if the source passes the names on. A mock or an augmentation does not. */
  readonly needsReExport: boolean;
}

/** The names that a pattern or a variable takes from a module; undefined where it may take any. */
function takenByBinding(name: TS.BindingName, scope: TS.Node): string[] | undefined {
  if (ts.isArrayBindingPattern(name)) return undefined;
  const keyOf = ({ propertyName, name: local, dotDotDotToken }: TS.BindingElement): string | undefined =>
    dotDotDotToken ? undefined : ((propertyName ?? local) as { text?: string }).text;
  const isUse = (node: TS.Node): boolean => ts.isIdentifier(node) && node.text === name.getText() && isReference(node);
  const taken = ts.isIdentifier(name) ? nodesIn(scope).filter(isUse).map(memberTaken) : name.elements.map(keyOf);
  return taken.every((one) => one !== undefined) ? taken : undefined;
}

/** The same for the value of `require(…)`, or of `import(…)`, which is a promise until it is awaited. */
function takenFrom(value: TS.Node, isPromise: boolean): string[] | undefined {
  const { parent } = value;
  if (ts.isExpressionStatement(parent)) return [];
  if (ts.isParenthesizedExpression(parent)) return takenFrom(parent, isPromise);
  if (ts.isAwaitExpression(parent)) return takenFrom(parent, false);
  const member = memberTaken(value);
  if (isPromise) {
    const callback = member === "then" && ts.isCallExpression(parent.parent) ? parent.parent.arguments[0] : undefined;
    const parameter = callback && ts.isFunctionLike(callback) ? callback.parameters[0] : undefined;
    return parameter && takenByBinding(parameter.name, callback!);
  }
  if (member !== undefined) return [member];
  if (!ts.isVariableDeclaration(parent)) return undefined;
  const isExported = (ts.getCombinedModifierFlags(parent) & ts.ModifierFlags.Export) !== 0;
  if (isExported && ts.isIdentifier(parent.name)) return undefined;
  return takenByBinding(parent.name, ts.findAncestor(parent, ts.isFunctionLike) ?? parent.getSourceFile());
}

/** The names that a load other than a plain import takes; undefined where it may take any. */
function takenByLoad(literal: TS.Node): string[] | undefined {
  const { parent } = literal;
  if (ts.isCallExpression(parent)) return takenFrom(parent, parent.expression.kind === ts.SyntaxKind.ImportKeyword);
  if (ts.isExternalModuleReference(parent)) return takenByBinding(parent.parent.name, parent.getSourceFile());
  if (ts.isJSDocImportTag(parent)) {
    const list = parent.importClause?.name ? undefined : parent.importClause?.namedBindings;
    return list && ts.isNamedImports(list)
      ? list.elements.map((one) => (one.propertyName ?? one.name).text)
      : undefined;
  }
  const qualifier = ts.isImportTypeNode(parent.parent) ? parent.parent.qualifier : undefined;
  return qualifier && [qualifier.getText().split(".")[0]!];
}

/** One file's imports of the source. */
class Importer {
  readonly unfollowed: Unfollowed[] = [];
  readonly #move: SymbolMove;
  readonly #edit: LinkEdit;
  readonly #moved: ReadonlySet<string>;

  constructor(move: SymbolMove, file: string) {
    this.#move = move;
    this.#edit = move.editOf(file);
    this.#moved = new Set(move.division.exports.map(({ name }) => name));
  }

  /** `starts` are the offsets of all that looks like a specifier of the source. */
  follow(starts: ReadonlySet<number>): void {
    const { module } = this.#edit;
    const literals = new Set(nodesIn(module.tree).filter(ts.isStringLiteralLike));
    for (const literal of literals) if (starts.has(literal.getStart() + 1)) this.#followLiteral(literal);
    // A component's markup is not parsed.
    for (const start of starts) if (module.tree.text[start] !== module.opened.text[start]) this.#leave(start);
  }

  #leave(start: number, needsReExport = true): void {
    this.unfollowed.push({ file: this.#edit.module.file, start, needsReExport });
  }

  #mentionsMoved(text: string): boolean {
    return [...this.#moved].some((name) => wordOffsets(text, name).length > 0);
  }

  #followLiteral(literal: TS.StringLiteralLike): void {
    const { parent } = literal;
    const start = literal.getStart() + 1;
    const specifier = this.#move.towardTarget(literal.text, this.#edit.module.file);
    if (ts.isImportDeclaration(parent) || ts.isExportDeclaration(parent)) {
      if (!this.#followStatement(parent, specifier)) this.#leave(start);
    } else if (ts.isModuleDeclaration(parent)) {
      if (this.#mentionsMoved(parent.getText())) this.#leave(start, false);
    } else if (ts.isCallExpression(parent) && /mock/i.test(parent.expression.getText())) {
      if (TAKES_SPECIFIER.test(parent.expression.getText())) this.#leave(start, false);
    } else if (!ts.isNewExpression(parent)) {
      const taken = takenByLoad(literal);
      const isWholeType = !taken && ts.isImportTypeNode(parent.parent);
      if (isWholeType && !this.#mentionsMoved(this.#edit.module.opened.text)) return;
      if (taken && !taken.some((name) => this.#moved.has(name))) return;
      if (specifier !== undefined && taken?.every((name) => this.#moved.has(name)))
        this.#edit.respell(literal, specifier);
      else this.#leave(start);
    }
  }

  /** False where the statement still needs the moved names from the source. */
  #followStatement(statement: Link["statement"], specifier: string | undefined): boolean {
    const isTarget = this.#edit === this.#move.target;
    if (ts.isExportDeclaration(statement) && !(statement.exportClause && ts.isNamedExports(statement.exportClause)))
      return !statement.exportClause && (isTarget || this.#followStar(statement, specifier));
    const links = this.#edit.module.links.filter((link) => link.statement === statement);
    // The target's own links to the moved names become plain names, which is done where the code arrives.
    const named = isTarget ? [] : links.filter(({ taken }) => this.#moved.has(taken));
    if (specifier === undefined && named.length > 0) return false;
    for (const link of named) this.#redirect(link, specifier!);
    return links.every((link) => link.taken !== "*" || this.#followNamespace(link, specifier));
  }

  #redirect(link: Link, specifier: string): void {
    const keyword = ts.isImportDeclaration(link.statement) ? "import" : "export";
    this.#edit.drop(link.node);
    this.#edit.add({ ...link, keyword, specifier, model: link, after: link.statement });
  }

  /** A barrel goes on offering the moved names, and no more of the target than those. */
  #followStar(statement: TS.ExportDeclaration, specifier: string | undefined): boolean {
    const { module } = this.#edit;
    const { graph, source, target, division } = this.#move;
    const record = graph.record(module.file);
    const isStar = (one: TS.Statement): one is TS.ExportDeclaration =>
      ts.isExportDeclaration(one) && !one.exportClause && (!one.isTypeOnly || statement.isTypeOnly);
    const leadsToTarget = ({ moduleSpecifier }: TS.ExportDeclaration): boolean =>
      this.#move.moduleOf((moduleSpecifier as TS.StringLiteral).text, module.file) === target.module.file;
    if (module.tree.statements.filter(isStar).some(leadsToTarget)) return true;
    const passed = division.exports.filter(
      ({ name }) => name !== "default" && !record?.exports.some((own) => own.name === name),
    );
    if (specifier === undefined) return passed.length === 0;
    for (const { name, local } of passed) {
      const isType = statement.isTypeOnly || source.module.isType(local);
      this.#edit.add({ keyword: "export", specifier, taken: name, name, isType, after: statement });
    }
    return true;
  }

  #followNamespace(link: Link, specifier: string | undefined): boolean {
    const { module } = this.#edit;
    if (isComponent(module.file)) return !this.#mentionsMoved(module.opened.text);
    const uses = module.uses.filter(({ name }) => name === link.name).map(({ node }) => node);
    const escaping = uses.filter((node) => memberTaken(node) === undefined);
    const isDestructured = ({ parent }: TS.Node): boolean =>
      ts.isVariableDeclaration(parent) && !ts.isIdentifier(parent.name);
    const takenBy = (node: TS.Node): string[] | undefined =>
      escaping.includes(node) && !isDestructured(node) ? undefined : takenFrom(node, false);
    const isMoved = (name: string): boolean => this.#moved.has(name);
    const moving = uses.filter((node) => takenBy(node)?.some(isMoved) !== false);
    if (moving.length === 0) return true;
    if (specifier === undefined || !moving.every((node) => takenBy(node)?.every(isMoved))) return false;
    if (this.#edit === this.#move.target) return this.#dissolve(link, moving, uses.length);
    if (moving.length === uses.length) {
      this.#redirect(link, specifier);
      return true;
    }
    const name = this.#freeName();
    this.#edit.add({ ...link, keyword: "import", specifier, name, after: link.statement });
    for (const node of moving) this.#edit.replace(spanOf(node), name);
    return true;
  }

  /** In the target, `source.a` becomes `a`. */
  #dissolve(link: Link, moving: readonly TS.Node[], allUses: number): boolean {
    const localOf = (node: TS.Node): string | undefined =>
      this.#move.division.exports.find(({ name, local }) => name === memberTaken(node) && local !== "default")?.local;
    if (moving.some((node) => !localOf(node) || this.#edit.module.hides(localOf(node)!, node))) return false;
    for (const node of moving) this.#edit.replace(spanOf(node.parent), localOf(node)!);
    if (moving.length === allUses) this.#edit.drop(link.node);
    return true;
  }

  /** A name for the target as a namespace, from its file's name. */
  #freeName(): string {
    const stem = posix.basename(stemOf(this.#move.target.module.file).replace(/\/index$/, ""));
    const camel = stem.replace(/[^\p{ID_Continue}$]+(.?)/gu, (_, letter: string) => letter.toUpperCase());
    const isIdentifier =
      ts.createScanner(ts.ScriptTarget.ESNext, true, undefined, camel).scan() === ts.SyntaxKind.Identifier;
    let name = isIdentifier ? camel : `_${camel}`;
    const taken = new Set(
      nodesIn(this.#edit.module.tree)
        .filter(ts.isIdentifier)
        .map(({ text }) => text),
    );
    while (taken.has(name)) name += "Module";
    return name;
  }
}

export function followImporters(move: SymbolMove): Unfollowed[] {
  const { file } = move.source.module;
  const { exports } = move.division;
  if (exports.length === 0) return [];
  const ofSource = move.imports.filter(({ importer, resolution }) => resolution?.file === file && importer !== file);
  const unfollowed = [...groupBy(ofSource, ({ importer }) => importer)].flatMap(([path, found]) => {
    const importer = new Importer(move, path);
    importer.follow(new Set(found.map(({ start }) => start)));
    return importer.unfollowed;
  });
  // An alias that only a bundler knows may lead to the source too.
  const stem = posix.basename(stemOf(file).replace(/\/index$/, ""));
  const mayUseOne = (text: string): boolean =>
    exports.some(({ name }) => name === "default" || wordOffsets(text, name).length > 0);
  const unresolved = move.imports
    .filter(({ path, resolution }) => !resolution && !path.startsWith(".") && posix.basename(stemOf(path)) === stem)
    .filter(({ importer }) => mayUseOne(move.stage.open(importer).text));
  return [...unfollowed, ...unresolved.map(({ importer, start }) => ({ file: importer, start, needsReExport: true }))];
}
