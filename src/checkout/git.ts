// A repository of the copy's own: the project's HEAD, refs, index and settings, on the project's objects.
import fs from "node:fs";
import path from "node:path";
import { sha256 } from "../change/content.ts";
import { gitFoldersOf } from "../tree/git-folder.ts";
import { Copier, signatureOf, UNSURE } from "./copier.ts";
import { entriesOf } from "./files.ts";
import { Site } from "./site.ts";

const OF_ALL_WORKTREES = ["config", "packed-refs", "refs", "reftable", "info", "shallow"];
const OF_ONE_WORKTREE = /^(\w*HEAD|index|sharedindex\..*|config\.worktree)$/;

/** Each file or folder that is copied, by its name. */
function partsOf(top: string): Map<string, string> {
  const { git, common } = gitFoldersOf(top);
  const own = entriesOf(git).filter(({ name }) => OF_ONE_WORKTREE.test(name));
  return new Map([
    ...OF_ALL_WORKTREES.map((name) => [name, path.join(common, name)] as const),
    ...own.map(({ name }) => [name, path.join(git, name)] as const),
  ]);
}

export function objectsOf(top: string): string {
  return path.join(gitFoldersOf(top).common, "objects");
}

export function gitSignature(top: string, copy: string, began: number): string {
  const parts = [...partsOf(top)].map(([name, file]) => signatureOf(file, { copy: path.join(copy, name), began }));
  return parts.includes(UNSURE) ? UNSURE : sha256(parts.join());
}

/** Nothing there may lead git back to the real tree, or leave a process behind. */
function settingsFor(site: Site, top: string): string {
  const worktree = site.seen(top).replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n");
  return `\n[core]\nbare = false\nworktree = "${worktree}"\nfsmonitor = false\n[gc]\nauto = 0\n[maintenance]\nauto = false\n`;
}

/** Makes the .git for the copy of `top`. Hooks are left out. In a namespace, the objects are mounted later. */
export function makePrivateGit(site: Site, top: string, copy: string): void {
  fs.mkdirSync(copy);
  if (!fs.existsSync(objectsOf(top))) return;
  const verbatim = new Copier(new Site(site.root, site.folder, true));
  for (const [name, file] of partsOf(top)) {
    // Some tools make a .git of links, and a write through one would reach the real repository.
    if (fs.existsSync(file)) verbatim.copy(fs.realpathSync(file), path.join(copy, name));
  }
  fs.appendFileSync(path.join(copy, "config"), settingsFor(site, top));
  if (fs.existsSync(path.join(copy, "config.worktree")))
    fs.appendFileSync(path.join(copy, "config.worktree"), settingsFor(site, top));
  fs.mkdirSync(path.join(copy, "objects", "info"), { recursive: true });
  if (!site.isBound) fs.writeFileSync(path.join(copy, "objects", "info", "alternates"), `${objectsOf(top)}\n`);
}
