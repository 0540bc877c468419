// What the sweeps look for after Python code has moved.
import { posix } from "node:path";
import type { TextFile } from "../../stage/stage.ts";
import { isBinding, type PythonModule } from "./module.ts";
import { partsBelow, type PythonTree } from "./tree.ts";

export const escaped = (text: string): string => text.replace(/[^\w]/g, "\\$&");
export const offsetsOf = (text: string, pattern: RegExp): number[] =>
  Array.from(text.matchAll(pattern), ({ index }) => index);

export const dottedName = (tree: PythonTree, stem: string): string => partsBelow(tree.rootOf(stem), stem).join(".");

/** Finds a module's old name in `mock.patch("a.b.c")`, an entry point, a setting, a doctest or a manual. */
export function oldNameFinder(old: string, fresh: string): (opened: TextFile) => number[] {
  if (old === fresh || old === "") return () => [];
  const name = escaped(old);
  const last = old.split(".").at(-1)!;
  const owner = escaped(old.slice(0, -last.length - 1));
  // One word alone is too common, so it must look like a module.
  const ways = old.includes(".")
    ? [`(?<![\\w./])${name}(?!\\w)`, `\\bfrom ${owner} import .*\\b${escaped(last)}\\b`]
    : [
        `(?<![\\w./-])${name}(?=[.:][A-Za-z_])`,
        `(?<=["'\`])${name}(?=["'\`])`,
        `(?<=\\b(?:import|from|-m) )${name}\\b(?![/-])`,
      ];
  const pattern = new RegExp([...ways, `(?<=["']\\.+)${escaped(last)}(?=["'.])`].join("|"), "g");
  const isNewName = (text: string, at: number): boolean => fresh.startsWith(`${old}.`) && text.startsWith(fresh, at);
  return ({ text }) => offsetsOf(text, pattern).filter((at) => !isNewName(text, at));
}

/** Where code asks for its own place, which a move changes. */
export function ownPlaces(module: PythonModule, words: readonly string[]): number[] {
  return module.uses.filter((use) => words.includes(use.name) && !isBinding(use)).map(({ start }) => start);
}

/** Where a package still counts on a module that has left it: in `__all__`, or by the name that importing it bound. */
export function lostChildren(tree: PythonTree, module: PythonModule, stem: string): number[] {
  const name = posix.basename(stem);
  if (tree.has(stem) || module.top.bound.has(name)) return [];
  return [...module.globalUses, ...(module.exported ?? [])]
    .filter((word) => word.name === name)
    .map(({ start }) => start);
}
