// What a module's imports and dotted names lead to.
import { posix } from "node:path";
import { isAtOrBelow } from "../sweep-move.ts";
import { isStub } from "./file-kinds.ts";
import { boundBy, type Link, STAR } from "./import-syntax.ts";
import type { Binding, PythonModule } from "./module.ts";
import type { Use } from "./scopes.ts";
import { foldersAbove, type PythonTree, type Resolved, stemOf } from "./tree.ts";

/** A use such as `a.b.c.f`, whose first words name a module of the project. */
export interface ModuleUse extends Binding, Resolved {
  readonly use: Use;
  /** The module that the first word names. */
  readonly base: string;
  /** How many of the attributes are modules too. The last of them is `stem`. */
  readonly depth: number;
  /** Where the words that name the module end. */
  readonly end: number;
}

/** A name that a module takes from another. */
export interface Taken {
  readonly name: string;
  readonly module: PythonModule;
  readonly start: number;
  readonly isAssigned: boolean;
}

/** `import a.b` binds `a`, and so its uses spell the module's absolute name. */
export const isPlain = ({ from, alias }: Link): boolean => from === undefined && alias === undefined;

/** The module that a link imports as a whole; undefined where it takes a name out of one. */
export function moduleOf(tree: PythonTree, importer: string, { from, name }: Link): Resolved | undefined {
  const found = tree.resolve(from ?? name, importer);
  if (from === undefined || !found) return found;
  const stem = tree.submodule(found.stem, name);
  return stem === undefined ? undefined : { stem, root: found.root };
}

function follow(tree: PythonTree, importer: string, use: Use, binding: Binding): ModuleUse[] {
  const found = moduleOf(tree, importer, binding.link);
  if (!found) return [];
  const base = isPlain(binding.link) ? posix.join(found.root!, use.name) : found.stem;
  let stem = base;
  let depth = 0;
  for (const { name } of use.attributes) {
    const child = tree.submodule(stem, name);
    if (child === undefined) break;
    stem = child;
    depth++;
  }
  return [{ ...binding, use, base, stem, depth, root: found.root, end: (use.attributes[depth - 1] ?? use).end }];
}

export function moduleUses(tree: PythonTree, module: PythonModule): ModuleUse[] {
  const imported = new Set(module.bindings.map(({ link }) => boundBy(link)));
  return module.uses
    .filter(({ name }) => imported.has(name))
    .flatMap((use) => {
      const dotted = `${[use, ...use.attributes].map(({ name }) => name).join(".")}.`;
      // Of `import a.b` and `import a.c`, the one that the use spells out.
      const fit = ({ link }: Binding): number => (dotted.startsWith(`${link.name}.`) ? link.name.length : 0);
      const bindings = module.importsOf(use.name, use.scope.ownerOf(use.name)).sort((a, b) => fit(b) - fit(a));
      return bindings.flatMap((binding) => follow(tree, module.path, use, binding)).slice(0, 1);
    });
}

/** The `from … import` links of a module that lead to a stem. */
export function linksFrom(tree: PythonTree, module: PythonModule, stem: string): (Binding & Resolved)[] {
  return module.bindings.flatMap((binding) => {
    const { from } = binding.link;
    const found = from === undefined ? undefined : tree.resolve(from, module.path);
    return found?.stem === stem ? [{ ...binding, ...found }] : [];
  });
}

/** The names that the project's other modules take from one: by name, as attributes, or through `import *`. */
export function takenFrom(tree: PythonTree, source: PythonModule): Taken[] {
  const stem = stemOf(source.path);
  const others = tree.modulesNear(stem).filter(({ path }) => stemOf(path) !== stem);
  return others.flatMap((module) => {
    const links = linksFrom(tree, module, stem).map(({ link }) => link);
    const throughStar = links.some(({ name }) => name === STAR)
      ? module.globalUses.filter(({ name }) => !module.top.bound.has(name) && source.offersByStar(name))
      : [];
    const named = [...links, ...throughStar].map(({ name, start }) => ({ name, start, module, isAssigned: false }));
    const dotted = moduleUses(tree, module).flatMap(({ stem: reached, use, depth }) => {
      const word = reached === stem ? use.attributes[depth] : undefined;
      const isAssigned = use.isStore && word === use.attributes.at(-1);
      return word ? [{ name: word.name, start: word.start, module, isAssigned }] : [];
    });
    return [...named, ...dotted];
  });
}

/** The files of the project that run when a file is imported, before its own last line has. */
export function loadedBy(tree: PythonTree, path: string): string[] {
  if (isStub(path) || !tree.files.has(path)) return [];
  const stems = tree
    .outline(path)
    .bindings.filter(({ statement }) => !statement.isDeferred && !statement.isForTypes)
    .flatMap(({ link }) => (moduleOf(tree, path, link) ?? tree.resolve(link.from ?? link.name, path))?.stem ?? []);
  // The packages around the file itself have started to load already.
  const entered = stems.flatMap(foldersAbove).filter((folder) => !isAtOrBelow(folder, path) && tree.isPackage(folder));
  return [...new Set([...stems, ...entered])].flatMap((stem) => tree.fileOf(stem) ?? []).filter((one) => one !== path);
}
