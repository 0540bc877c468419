// A folder of packages that is too large to copy, where no mount can stand in for it. The copy gets the folders that
// lead to the packages, with their links and scripts, and a link to each package.
import fs from "node:fs";
import path from "node:path";
import { readIfAllowed } from "../tree/git-folder.ts";
import { isInside } from "../tree/root.ts";
import { entriesOf, ifReadable } from "./files.ts";
import { isPythonEnvironment } from "./kinds.ts";

const NODE_MODULES = "node_modules";
const NEEDS = ["dependencies", "peerDependencies", "optionalDependencies"];
/** From the folder of packages. */
const LEADS_TO_NODE_PACKAGES = /^(\.pnpm|(\.pnpm\/node_modules\/)?(|\.bin|@[^/]+)|\.pnpm\/node_modules)$/;
const LEADS_TO_PYTHON_PACKAGES = /^(|bin|Scripts|[Ll]ib(64)?(\/(python|pypy)[^/]*)?(\/site-packages)?)$/;

interface Package {
  /** What is copied if it needs one of the project's own packages. */
  folder: string;
  names: string[];
  needs: string[];
}

/** What a node_modules holds under each package name, scoped or not. */
function listed(modules: string): { name: string; isLink: boolean }[] {
  return entriesOf(modules)
    .filter(({ name }) => !name.startsWith("."))
    .flatMap((entry) =>
      entry.name.startsWith("@") && entry.isDirectory()
        ? listed(path.join(modules, entry.name)).map((inner) => ({ ...inner, name: `${entry.name}/${inner.name}` }))
        : [{ name: entry.name, isLink: entry.isSymbolicLink() }],
    );
}

function declaredNeeds(folder: string): string[] {
  try {
    const manifest = JSON.parse(readIfAllowed(path.join(folder, "package.json")) ?? "{}") as Record<string, object>;
    return NEEDS.flatMap((key) => Object.keys(manifest[key] ?? {}));
  } catch {
    // Node cannot load a package with such a manifest either.
    return [];
  }
}

/** npm's packages name their needs. pnpm's have a link for each, beside them in a folder of their own. */
function packagesIn(modules: string): Package[] {
  const flat = listed(modules)
    .filter(({ isLink }) => !isLink)
    .map(({ name }) => ({ folder: path.join(modules, name), names: [name] }))
    .map((one) => ({ ...one, needs: declaredNeeds(one.folder) }));
  const stored = entriesOf(path.join(modules, ".pnpm")).map(({ name }) => {
    const folder = path.join(modules, ".pnpm", name);
    const inside = listed(path.join(folder, NODE_MODULES));
    const named = (isLink: boolean): string[] => inside.filter((one) => one.isLink === isLink).map((one) => one.name);
    return { folder, names: named(false), needs: named(true) };
  });
  return [...flat, ...stored];
}

/** The names by which links among the packages lead back into the project. */
function ownPackages(root: string, modules: string): Set<string> {
  const stored = entriesOf(path.join(modules, ".pnpm")).map(({ name }) => path.join(modules, ".pnpm", name));
  const holders = [
    modules,
    path.join(modules, ".pnpm", NODE_MODULES),
    ...stored.map((one) => path.join(one, NODE_MODULES)),
  ];
  const leadsBack = (link: string): boolean => {
    const target = ifReadable(() => path.resolve(path.dirname(link), fs.readlinkSync(link))) ?? modules;
    return isInside(root, target) && !isInside(modules, target);
  };
  const back = holders.flatMap((holder) =>
    listed(holder).filter(({ name, isLink }) => isLink && leadsBack(path.join(holder, name))),
  );
  return new Set(back.map(({ name }) => name));
}

/** Node resolves a package's imports from its real path. So one that needs the project's own code must be a copy. */
function dependents(root: string, modules: string): Set<string> {
  const reached = ownPackages(root, modules);
  const packages = reached.size > 0 ? packagesIn(modules) : [];
  const folders = new Set<string>();
  for (const name of reached) {
    for (const { folder, names } of packages.filter(({ needs }) => needs.includes(name))) {
      folders.add(folder);
      for (const other of names) reached.add(other);
    }
  }
  return folders;
}

/** Tells which folders below `top` get a link. */
export function linkedPackages(root: string, top: string): (folder: string) => boolean {
  const isPython = isPythonEnvironment(top);
  const leadsToPackages = isPython ? LEADS_TO_PYTHON_PACKAGES : LEADS_TO_NODE_PACKAGES;
  const copied = isPython ? [] : [...dependents(root, top)];
  return (folder) =>
    !leadsToPackages.test(path.relative(top, folder).replaceAll(path.sep, "/")) &&
    !copied.some((one) => isInside(one, folder));
}
