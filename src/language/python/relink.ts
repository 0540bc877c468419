// Mends one module's imports and dotted names after modules have moved.
import { posix } from "node:path";
import { isAtOrBelow } from "../sweep-move.ts";
import { isPackageFile } from "./file-kinds.ts";
import { boundBy, FUTURE, type Link } from "./import-syntax.ts";
import type { Binding, PythonModule } from "./module.ts";
import { ModuleEdit } from "./module-edit.ts";
import { isPlain, moduleOf, type ModuleUse, moduleUses } from "./references.ts";
import { absoluteName, moduleLink, moduleName, styleOf } from "./spelling.ts";
import { partsBelow, type PythonTree, type Resolved } from "./tree.ts";

export interface Relocation {
  readonly before: PythonTree;
  readonly after: PythonTree;
  /** Where a module, or a folder, is now. */
  stem(old: string): string;
}

/** The link that imports the same thing from the file `to`, as `link` did from the file `from`. */
export function carriedLink(move: Relocation, link: Link, from: string, to: string): Link {
  const { before, after } = move;
  const whole = moduleOf(before, from, link);
  const found = link.from === undefined ? whole : before.resolve(link.from, from);
  if (!found || link.from === FUTURE) return link;
  const style = styleOf(link, found.root === undefined ? undefined : move.stem(found.root));
  const stem = move.stem(found.stem);
  const leavesPackage = whole && link.from !== undefined && move.stem(whole.stem) !== posix.join(stem, link.name);
  if (leavesPackage) return moduleLink(after, to, move.stem(whole.stem), style, boundBy(link));
  const holds = after.resolve(link.from ?? link.name, to)?.stem === stem;
  if (holds && (!style.isRelative || posix.dirname(from) === posix.dirname(to))) return link;
  if (link.from === undefined) return { ...link, name: absoluteName(after, to, stem, style.root) };
  // A package that is left with no module has no name any more.
  if (whole) return { ...moduleLink(after, to, move.stem(whole.stem), style, boundBy(link)), alias: link.alias };
  return { ...link, from: moduleName(after, to, stem, style) };
}

/** A name like `wanted` that the module does not use yet. */
export function freeName(edit: ModuleEdit, wanted: string): string {
  return edit.isFree(wanted) ? wanted : freeName(edit, `${wanted}_`);
}

/** `import a.b` for a dotted name, or with an alias where `a` means something else here. Gives how uses spell it. */
export function plainLink(edit: ModuleEdit, name: string, old: Link): { link: Link; spelled: string } {
  const parts = name.split(".");
  const keepsWord = isPlain(old) && boundBy(old) === parts[0];
  if (keepsWord || edit.isFree(parts[0]!, ({ link }) => isPlain(link))) return { link: { name }, spelled: name };
  const alias = freeName(edit, parts.at(-1)!);
  return { link: { name, alias }, spelled: alias };
}

class Relinker {
  readonly edit: ModuleEdit;
  readonly #move: Relocation;
  readonly #module: PythonModule;
  readonly #path: string;
  /** How the uses of each `import a.b` that changed spell its module now. */
  readonly #spellings = new Map<Link, { stem: string; link: Link; spelled: string }>();

  constructor(move: Relocation, module: PythonModule, path: string) {
    this.edit = new ModuleEdit(module);
    this.#move = move;
    this.#module = module;
    this.#path = path;
    for (const binding of module.bindings) this.#mendImport(binding);
    for (const use of moduleUses(move.before, module)) this.#mendUse(use);
  }

  #mendImport({ link: old }: Binding): void {
    const module = this.#module;
    const link = carriedLink(this.#move, old, module.path, this.#path);
    if (!isPlain(old) || link.name === old.name) return this.edit.replace(old, link);
    // Other modules may take `name` from this one, so it stays bound.
    const isOffered = isPackageFile(module.path) || module.exported?.some(({ name }) => name === old.name);
    const plain = plainLink(this.edit, link.name, old);
    const keepsName = !old.name.includes(".") && (isOffered || plain.link.alias !== undefined);
    const chosen = keepsName ? { link: { name: link.name, alias: old.name }, spelled: old.name } : plain;
    const { stem } = moduleOf(this.#move.before, module.path, old) as Resolved;
    this.#spellings.set(old, { ...chosen, stem: this.#move.stem(stem) });
    this.edit.replace(old, chosen.link);
  }

  #mendUse(found: ModuleUse): void {
    const { start } = found.use;
    const text = this.#spell(found);
    const written = [found.use, ...found.use.attributes.slice(0, found.depth)].map(({ name }) => name).join(".");
    if (text !== written) this.edit.others.push({ start, end: found.end, text });
  }

  #spell({ use, link, statement, base, stem: old, root }: ModuleUse): string {
    const move = this.#move;
    const stem = move.stem(old);
    const changed = this.#spellings.get(link);
    const through = (word: string, top: string): string => [word, ...partsBelow(top, stem)].join(".");
    if (changed && isAtOrBelow(changed.stem, stem)) return through(changed.spelled, changed.stem);
    const keepsWord = !changed || boundBy(changed.link) === use.name;
    const top = isPlain(link) ? move.after.resolve(use.name, this.#path)?.stem : move.stem(base);
    const isReached = top !== undefined && isAtOrBelow(top, stem) && (!changed || isPlain(changed.link));
    if (keepsWord && isReached) return through(use.name, top);
    const name = absoluteName(move.after, this.#path, stem, root === undefined ? undefined : move.stem(root));
    const plain = plainLink(this.edit, name, link);
    const isImported = this.#module.importsOf(boundBy(plain.link)).some((other) => other.link.name === name);
    if (!isImported) this.edit.addBeside(statement, plain.link);
    return plain.spelled;
  }
}

/** `module` is as it was before the move, and `path` is where it is now. */
export function relink(move: Relocation, module: PythonModule, path: string): ModuleEdit {
  return new Relinker(move, module, path).edit;
}
