// Makes the moved code's names mean in the target what they meant in the source, or refuses.
import { TxError } from "../../../../base/error.ts";
import type { LinkEdit, NewLink } from "./link-edit.ts";
import type { Link, Use } from "./parsed-module.ts";
import type { Origin, SymbolMove } from "./symbol-move.ts";
import { ts } from "./syntax.ts";

const isSame = (a: Origin, b: Origin): boolean => a.module === b.module && a.name === b.name;

function taken(move: SymbolMove, name: string, cause: string): TxError {
  const message = `${name} is taken in ${move.target.module.opened.path}: ${cause}`;
  return new TxError("EXISTS", message, "Rename one of the two first, or choose another target file.");
}

function renameUses(edit: LinkEdit, uses: readonly Use[], from: string, to: string): void {
  for (const { node } of uses.filter(({ name }) => name === from && from !== to)) {
    if (to === "default" || edit.module.hides(to, node)) {
      const message = `${edit.module.placeOf(node)}: ${from} would have to become ${to}, which it cannot be called there`;
      throw new TxError("EXISTS", message, "Give it one name in both files first.");
    }
    edit.rename(node, to);
  }
}

/** The target's names, as they are once the moved code has arrived. */
export class TargetNames {
  /** The exports that the target needs beside the moved code's own. */
  readonly aliases: Pick<Link, "taken" | "name" | "isType">[] = [];
  /** The target's own declarations that the moved code uses. */
  readonly needed = new Set<string>();
  /** The target used the moved names before they came. */
  usesMoved = false;
  readonly #move: SymbolMove;
  /** The target's links and exports that give way to the moved declarations. */
  readonly #replaced = new Set<object>();

  constructor(move: SymbolMove) {
    this.#move = move;
    for (const link of move.target.module.links) this.#dissolve(link);
    for (const name of move.division.names) if (name !== "default") this.#assertFree(name);
    for (const { name, node, isGlobal } of move.division.moving) {
      if (isGlobal && this.#declared(name))
        throw taken(move, name, `at ${move.source.module.placeOf(node)} the moved code means the global one`);
    }
  }

  assertExportable(name: string): void {
    const { module } = this.#move.target;
    const passed = module.links.filter(({ statement }) => ts.isExportDeclaration(statement));
    const isTaken = [...module.exports, ...passed].some((one) => one.name === name && !this.#replaced.has(one));
    if (isTaken) throw taken(this.#move, name, "it has such an export already");
  }

  /** Gives the target what `link` names, unless it has that already. */
  provide(link: NewLink, origin: Origin): void {
    const { source, target, division } = this.#move;
    const { module } = target;
    const own = origin.module === module.file ? module.exports.find(({ name }) => name === origin.name) : undefined;
    if (own) {
      this.needed.add(own.local);
      return renameUses(source, division.moving, link.name, own.local);
    }
    const present = module.imports.get(link.name);
    if (!present || !isSame(this.#move.originOf(present, module.file), origin)) this.#assertFree(link.name);
    else if (present.isType && !link.isType) target.drop(present.node);
    else return;
    target.add(link);
  }

  #declared(name: string): Use["node"] | undefined {
    const { imports, declarations } = this.#move.target.module;
    const link = imports.get(name);
    return link && !this.#replaced.has(link) ? link.node : declarations.get(name)?.[0]!.node;
  }

  #assertFree(name: string): void {
    const { module } = this.#move.target;
    const declared = this.#declared(name);
    if (declared) throw taken(this.#move, name, `it means something else at ${module.placeOf(declared)}`);
    const global = module.uses.find((use) => use.isGlobal && use.name === name);
    if (global) throw taken(this.#move, name, `${module.placeOf(global.node)} uses a global of that name`);
  }

  /** A link of the target's to a moved name is no longer needed. */
  #dissolve(link: Link): void {
    const { source, target, division } = this.#move;
    const origin = this.#move.originOf(link, target.module.file);
    const moved = division.exports.find(({ name }) => isSame(origin, { module: source.module.file, name }));
    if (!moved) return;
    this.#replaced.add(link);
    target.drop(link.node);
    const isOffered = (name: string): boolean =>
      division.exports.some((one) => one.name === name && one.local === moved.local);
    if (ts.isExportDeclaration(link.statement)) {
      if (isOffered(link.name)) return;
      if (moved.local === "default") throw taken(this.#move, link.name, "it stands for an export that has no name");
      this.aliases.push({ taken: moved.local, name: link.name, isType: link.isType });
      return;
    }
    this.usesMoved = true;
    const repeated = target.module.exports.filter(
      (one) => one.listed && one.local === link.name && isOffered(one.name),
    );
    for (const one of repeated) {
      this.#replaced.add(one);
      target.drop(one.listed!);
    }
    const uses = target.module.uses.filter(({ node }) => !repeated.some(({ listed }) => listed === node.parent));
    renameUses(target, uses, link.name, moved.local);
  }
}
