// The folders above the copy. Each has links to what stands in the real one, so that `../dep` is found, and so are the
// settings and packages that tools look for upward.
import path from "node:path";
import { printable } from "../base/wording.ts";
import { isRepository } from "../tree/git-folder.ts";
import { foldersUpFrom, isReservedName } from "../tree/root.ts";
import { ensureFolder, entriesOf, ifReadable, makeLink, removeInside } from "./files.ts";
import type { Site } from "./site.ts";

const MOST_LINKS_IN_A_FOLDER = 2000;

/** The .git of a repository that holds the project and begins above its root, as a path from the root. */
export function outerGit(root: string): string[] {
  const top = foldersUpFrom(root).find(isRepository);
  return top === undefined || top === root ? [] : [path.relative(root, path.join(top, ".git"))];
}

/** Makes the copy's root and the folders above it. Gives notes on what cannot be reached from there. */
export function surround(site: Site): string[] {
  const notes: string[] = [];
  const [git] = outerGit(site.root).map((file) => path.join(site.root, file));
  let real = path.parse(site.root).root;
  ensureFolder(site.top);
  for (const next of site.root.slice(real.length).split(path.sep)) {
    const copy = site.pathOf(real);
    const beside = site.isBound ? [] : entriesOf(real).filter(({ name }) => name !== next && !isReservedName(name));
    const isTooMany = beside.length > MOST_LINKS_IN_A_FOLDER;
    if (isTooMany && real === path.dirname(site.root))
      notes.push(
        `${printable(real)} has over ${MOST_LINKS_IN_A_FOLDER} entries, so the copy cannot reach them as ../NAME`,
      );
    const missing = new Set(isTooMany ? [] : beside.map(({ name }) => name));
    const linked = new Set(entriesOf(copy).flatMap((entry) => (entry.isSymbolicLink() ? [entry.name] : [])));
    const stays = (name: string): boolean =>
      name === next || path.join(real, name) === git || (linked.has(name) && missing.delete(name));
    removeInside(copy, stays);
    for (const name of missing) ifReadable(() => makeLink(site.inward(path.join(real, name)), path.join(copy, name)));
    real = path.join(real, next);
    ensureFolder(site.pathOf(real));
  }
  return notes;
}
