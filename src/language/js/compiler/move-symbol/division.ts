// Divides a file's top level into what moves and what stays, and finds what each side needs of the other.
import { TxError } from "../../../../base/error.ts";
import { printable, shortList } from "../../../../base/wording.ts";
import type { Declaration, Export, ParsedModule, Use } from "./parsed-module.ts";
import { extentOf, hasModifier, holds, isAssigned, spanOf, ts } from "./syntax.ts";

export interface Division {
  /** The names that were asked for, and the helpers that go along. */
  readonly names: ReadonlySet<string>;
  /** In the order of the file. */
  readonly declarations: readonly Declaration[];
  /** The exports that go to the target. */
  readonly exports: readonly Export[];
  /** The uses in the code that moves, and in the code that stays. */
  readonly moving: readonly Use[];
  readonly staying: readonly Use[];
  /** The names that stay, and that the moved code uses. */
  readonly shared: readonly string[];
  /** The names that move, and that the rest of the file uses. */
  readonly stillUsed: readonly string[];
}

const distinctNames = (uses: readonly Use[]): string[] => [...new Set(uses.map(({ name }) => name))];

/** The file's own name for what the caller named, which may be the name that it is exported by. */
export function localName(source: ParsedModule, name: string): string {
  const { path } = source.opened;
  const local = source.declarations.has(name) ? name : source.exports.find((one) => one.name === name)?.local;
  if (local !== undefined && source.declarations.has(local)) return local;
  const link = source.links.find((one) => one.name === (local ?? name));
  if (link) {
    const message = `${path} does not declare ${name}, but takes it from ${printable(link.specifier)}`;
    throw new TxError("NOT_FOUND", message, "Name the file that declares it.");
  }
  throw new TxError(
    "NOT_FOUND",
    `${path} declares no ${printable(name)} at its top level`,
    `Only whole top-level declarations move. It has: ${shortList([...source.declarations.keys()], 20) || "none"}.`,
  );
}

/** The names of the declaration that holds each use; none for a use in any other statement. */
function ownersOf(source: ParsedModule, uses: readonly Use[]): Map<Use, readonly string[]> {
  const byNode = new Map([...source.declarations.values()].flat().map((one) => [one.node as object, one]));
  const ownerOf = ({ node }: Use): readonly string[] => {
    const owner = byNode.get(ts.findAncestor(node, (above) => byNode.has(above))!);
    if (!owner) return [];
    // The compiler hangs a file's header and its @typedef comments on the statement below them.
    const span = owner.node === owner.statement ? extentOf(owner.node) : spanOf(owner.node);
    return node.pos >= owner.node.getStart() || holds(span, node.getStart()) ? owner.names : [];
  };
  return new Map(uses.map((use) => [use, ownerOf(use)]));
}

/** `asked`, and the private names that nothing else uses. */
function withHelpers(source: ParsedModule, asked: readonly string[], owners: Map<Use, readonly string[]>): Set<string> {
  // One pattern binds its names together.
  const siblings = (name: string): string[] => source.declarations.get(name)!.flatMap(({ names }) => names);
  const required = new Set(asked.flatMap(siblings));
  const exported = new Set(source.exports.map(({ local }) => local));
  const uses = [...owners].filter(([{ name }]) => source.declarations.has(name));
  const barred = new Set(exported);
  for (;;) {
    const names = new Set(required);
    const isInside = (owner: readonly string[]): boolean => owner.some((one) => names.has(one));
    for (let size = 0; size < names.size;) {
      size = names.size;
      for (const [{ name }, owner] of uses) {
        if (!isInside(owner) || siblings(name).some((one) => barred.has(one))) continue;
        for (const one of siblings(name)) names.add(one);
      }
    }
    const usedOutside = uses.filter(([{ name }, owner]) => names.has(name) && !required.has(name) && !isInside(owner));
    if (usedOutside.length === 0) return names;
    for (const [{ name }] of usedOutside) barred.add(name);
  }
}

function assertCanCross(source: ParsedModule, use: Use, hint: string): void {
  const { name, node } = use;
  const refusal = (cause: string): TxError => new TxError("SCRIPT", `${source.placeOf(node)}: ${cause}`, hint);
  const declarations = source.declarations.get(name);
  if (!declarations) throw refusal(`${name} is declared inside another statement, so it cannot be exported`);
  if (isAssigned(node))
    throw refusal(`this assigns to ${name}, which would be in another file, and an import cannot be assigned to`);
  const isAmbient = declarations.some(({ statement }) => hasModifier(statement, ts.SyntaxKind.DeclareKeyword));
  if (isAmbient && !source.isType(name) && !source.tree.isDeclarationFile)
    throw refusal(`${name} is only declared, so no other file can import it`);
}

export const isInDoc = ({ node }: Use): boolean => (node.flags & ts.NodeFlags.JSDoc) !== 0;

export function divide(source: ParsedModule, asked: readonly string[]): Division {
  const listed = new Set<object | undefined>(source.exports.map((one) => one.listed));
  const isOwnExport = ({ name, node }: Use): boolean => listed.has(node.parent) && source.declarations.has(name);
  const uses = source.uses.filter((use) => !isOwnExport(use));
  const owners = ownersOf(source, uses);
  const names = withHelpers(source, asked, owners);
  const moves = (use: Use): boolean => owners.get(use)!.some((name) => names.has(name));
  const moving = uses.filter(moves);
  const staying = uses.filter((use) => !moves(use));
  const isOwn = (use: Use): boolean =>
    !use.isGlobal && !source.imports.has(use.name) && (source.declarations.has(use.name) || !isInDoc(use));
  const outward = moving.filter((use) => isOwn(use) && !names.has(use.name));
  const inward = staying.filter(({ name }) => names.has(name));
  for (const use of outward)
    assertCanCross(source, use, `Move ${use.name} too, or first put it behind a function that can be imported.`);
  for (const use of inward)
    assertCanCross(source, use, `Move that code too, or first put ${use.name} behind a function that can be imported.`);
  const declarations = new Set([...names].flatMap((name) => source.declarations.get(name)!));
  return {
    names,
    declarations: [...declarations].sort((a, b) => a.node.pos - b.node.pos),
    exports: source.exports.filter(({ local }) => names.has(local)),
    moving,
    staying,
    shared: distinctNames(outward),
    stillUsed: distinctNames(inward),
  };
}
