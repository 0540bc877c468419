// Takes the declarations out of the source and puts them in the target, with the imports and exports that both need.
import type { ts as TS } from "ts-morph";
import { groupBy } from "../../../../base/collections.ts";
import { TxError } from "../../../../base/error.ts";
import type { Span } from "../../../../text/splice.ts";
import { pathOf, spliceFor } from "../move.ts";
import type { LinkEdit } from "./link-edit.ts";
import type { Declaration, Link } from "./parsed-module.ts";
import type { SymbolMove } from "./symbol-move.ts";
import { exportOffset, extentOf, holds, isDirective, spanOf, ts } from "./syntax.ts";
import { TargetNames } from "./target-names.ts";

type Listed = Pick<Link, "taken" | "name" | "isType">;

/** The text that a declaration takes along. */
export const spanOfDeclaration = ({ node, statement }: Declaration): Span =>
  node === statement ? extentOf(node) : spanOf(node);

/** Exports a private name where it is declared. Gives it back for a list where that would export others too. */
function exportInPlace(source: LinkEdit, name: string): Listed[] {
  const declarations = source.module.declarations.get(name)!.filter(({ isAddition }) => !isAddition);
  if (declarations.some(({ node, statement, names }) => node !== statement || names.length > 1))
    return [{ taken: name, name, isType: false }];
  for (const { node } of declarations) source.insert(exportOffset(node), "export ");
  return [];
}

/** The name that other files can import a name of the source by, if it has one. */
function exportedAs({ module }: LinkEdit, local: string): string | undefined {
  const isUsable = (listed: TS.ExportSpecifier | undefined): boolean =>
    !listed || module.isType(local) || !ts.isTypeOnlyExportDeclaration(listed);
  const names = module.exports.filter((one) => one.local === local && isUsable(one.listed)).map(({ name }) => name);
  return names.includes(local) ? local : names[0];
}

/** The imports that the moved code uses go to the target, and leave the source if nothing else uses them. */
function carryImports(move: SymbolMove, names: TargetNames): void {
  const { source, division } = move;
  const isIn = (uses: typeof division.moving, link: Link): boolean => uses.some(({ name }) => name === link.name);
  for (const link of source.module.imports.values()) {
    if (!isIn(division.moving, link)) continue;
    const carried = { ...link, keyword: "import", specifier: move.carried(link.specifier), model: link } as const;
    names.provide(carried, move.originOf(link, source.module.file));
    if (!isIn(division.staying, link)) source.drop(link.node);
  }
}

/** What stays and the moved code uses is exported, never copied. Gives the names that are newly exported. */
function share(move: SymbolMove, names: TargetNames): string[] {
  const { source, target, division } = move;
  const { module } = source;
  const fresh = division.shared.filter((name) => exportedAs(source, name) === undefined);
  const clash = fresh.find((name) => move.graph.allExports(module.file).includes(name));
  if (clash !== undefined) {
    const message = `the moved code needs ${clash}, but ${module.opened.path} exports another ${clash} already`;
    throw new TxError("EXISTS", message, `Rename the private ${clash} first, or move it too.`);
  }
  const listed = fresh.flatMap((name) => exportInPlace(source, name));
  if (listed.length > 0) source.append(source.exportList(listed));
  for (const name of division.shared) {
    const taken = exportedAs(source, name) ?? name;
    const specifier = move.between(target, module.file);
    const link = { keyword: "import", specifier, taken, name, isType: module.isType(name) } as const;
    names.provide(link, { module: module.file, name: taken });
  }
  return fresh;
}

/** Dynamic imports, URLs and the like in the moved code go on naming the same files. */
function respellInside(move: SymbolMove): void {
  const { source, division, graph } = move;
  const spans = division.declarations.map(spanOfDeclaration);
  for (const specifier of graph.record(source.module.file)?.specifiers ?? []) {
    if (!spans.some((span) => holds(span, specifier.start))) continue;
    const path = move.carried(pathOf(specifier));
    if (path === pathOf(specifier)) continue;
    const splice = spliceFor(specifier, path, source.module.opened.text[specifier.end]!);
    source.replace(splice, splice.text);
  }
}

/** Removes one statement's moving declarations, and gives their text. */
function cut(source: LinkEdit, statement: TS.Statement, declarations: readonly Declaration[]): string {
  const list = ts.isVariableStatement(statement) ? statement.declarationList.declarations : undefined;
  if (!list || list.length === declarations.length) {
    const text = source.extract(extentOf(statement));
    source.removeStatement(statement);
    return text;
  }
  const keywords = source.module.opened.text.slice(statement.getStart(), list.pos);
  const variables = declarations.map(({ node }) => source.extract(spanOf(node)));
  source.removeItems(list, (item) => declarations.some(({ node }) => node === item));
  return `${keywords} ${variables.join(", ")}${source.style.semicolon}`;
}

/** Statements that were neighbours keep the space between them. */
function cutAll({ source, division }: SymbolMove): string {
  const { text } = source.module.opened;
  let code = "";
  let previous: TS.Statement | undefined;
  for (const [statement, declarations] of groupBy(division.declarations, (one) => one.statement)) {
    const gap = previous ? text.slice(extentOf(previous).end, extentOf(statement).start) : "";
    code += (gap.trim() === "" ? gap : "\n\n") + cut(source, statement, declarations);
    previous = statement;
  }
  return code;
}

/** Code goes at the end, unless the target may use it while it loads. Then it goes as early as it can. */
function paste({ source, target, division }: SymbolMove, names: TargetNames, code: string): void {
  const { statements } = target.module.tree;
  const isHoisted = (name: string): boolean =>
    source.module.isType(name) ||
    source.module.declarations.get(name)!.every(({ node }) => ts.isFunctionDeclaration(node));
  const needed = [...names.needed].flatMap((name) => target.module.declarations.get(name) ?? []);
  const lastNeeded = statements.findLastIndex((one) => needed.some(({ statement }) => statement === one));
  const next = statements.find((one, at) => at > lastNeeded && !isDirective(one) && !ts.isImportDeclaration(one));
  if (!next || !names.usesMoved || [...division.names].every(isHoisted)) target.append(code);
  else target.insert(extentOf(next).start, `${code}\n\n`);
}

/** Stages nothing. Gives the names that the source and the target export and did not before. */
export function transfer(move: SymbolMove, asked: readonly string[]): { inSource: string[]; inTarget: string[] } {
  const { source, target, division } = move;
  const names = new TargetNames(move);
  const wanted = new Set([...asked, ...division.stillUsed]);
  const fresh = [...wanted].filter((name) => exportedAs(source, name) === undefined);
  const inTarget = [...division.exports.map(({ name }) => name), ...fresh];
  for (const name of inTarget) names.assertExportable(name);
  carryImports(move, names);
  const inSource = share(move, names);
  respellInside(move);
  const listed = [...names.aliases, ...fresh.flatMap((name) => exportInPlace(source, name))];
  for (const { name, local, listed: node } of division.exports) {
    if (!node) continue;
    source.drop(node);
    listed.push({ taken: local, name, isType: ts.isTypeOnlyExportDeclaration(node) });
  }
  for (const name of division.stillUsed) {
    const specifier = move.between(source, target.module.file);
    const taken = exportedAs(source, name) ?? name;
    source.add({ keyword: "import", specifier, taken, name, isType: source.module.isType(name) });
  }
  const code = [cutAll(move), ...(listed.length > 0 ? [target.exportList(listed)] : [])].join("\n\n");
  target.writeLinks();
  paste(move, names, code);
  return { inSource, inTarget };
}
