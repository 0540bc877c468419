// Writes the name of a module for an importer, in the style of an import that it has.
import { posix } from "node:path";
import { TxError } from "../../base/error.ts";
import { printable } from "../../base/wording.ts";
import { isAtOrBelow } from "../sweep-move.ts";
import type { Link } from "./import-syntax.ts";
import { foldersAbove, isName, partsBelow, type PythonTree, stemOf } from "./tree.ts";

export interface Style {
  readonly isRelative: boolean;
  /** The folder that the old absolute import started from. */
  readonly root?: string | undefined;
}

/** Undefined where the two share no package. */
function relativeName(tree: PythonTree, importer: string, stem: string): string | undefined {
  const folders = foldersAbove(importer);
  const level = folders.findIndex((folder) => isAtOrBelow(folder, stem));
  const shared = folders[level]!;
  const isInPackage = tree.isPackage(shared) || !isAtOrBelow(shared, tree.rootOf(stemOf(importer)));
  const parts = partsBelow(shared, stem);
  return isInPackage && parts.every(isName) ? ".".repeat(level + 1) + parts.join(".") : undefined;
}

export function absoluteName(tree: PythonTree, importer: string, stem: string, oldRoot?: string): string {
  const declared = tree.declaredRootOf(stem);
  const roots = [oldRoot, tree.rootOf(stem), ...foldersAbove(stem).toReversed()].filter(
    (root): root is string => root !== undefined && root !== stem && isAtOrBelow(root, stem),
  );
  // The name of a module in "src" does not begin with "src", whichever folder it came from.
  const names = roots
    .toSorted((a, b) => Number(isAtOrBelow(declared, b)) - Number(isAtOrBelow(declared, a)))
    .map((root) => partsBelow(root, stem))
    .filter((parts) => parts.every(isName))
    .map((parts) => parts.join("."));
  const name = names.find((one) => tree.resolve(one, importer)?.stem === stem);
  if (name !== undefined) return name;
  throw new TxError(
    "SCRIPT",
    `${printable(importer)} would have no name to import ${printable(stem)} by`,
    "Choose a path whose parts are Python names, and that no other module of the project has.",
  );
}

export function moduleName(tree: PythonTree, importer: string, stem: string, { isRelative, root }: Style): string {
  const relative = isRelative ? relativeName(tree, importer, stem) : undefined;
  return relative ?? absoluteName(tree, importer, stem, root);
}

/** `from package import module`, bound to the name `bound`. A module at the top has only `import module`. */
export function moduleLink(tree: PythonTree, importer: string, stem: string, style: Style, bound: string): Link {
  const name = posix.basename(stem);
  const alias = bound === name ? undefined : bound;
  const relative = style.isRelative && isName(name) ? relativeName(tree, importer, posix.dirname(stem)) : undefined;
  const from = relative ?? absoluteName(tree, importer, stem, style.root).slice(0, -name.length - 1);
  return { from: from === "" ? undefined : from, name, alias };
}

export const styleOf = ({ from }: Link, root: string | undefined): Style => ({
  isRelative: from?.startsWith(".") ?? false,
  root,
});
