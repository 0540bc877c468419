import type { Stats } from "node:fs";
import path from "node:path";
import { ancestorsOf, type Change, comparePaths } from "../change/changeset.ts";
import { defaultMode, describeKind, type Entry } from "../change/entry.ts";
import { DiskTree } from "../tree/disk-tree.ts";
import type { Project } from "../tree/project.ts";

/** The disk as it is now, by root-relative path. A path below a symlink is absent, so no landing goes through one. */
export class DiskView {
  readonly tree: DiskTree;
  readonly #root: string;

  constructor(project: Project) {
    this.tree = new DiskTree(project, { light: true });
    this.#root = project.root;
  }

  stats(relative: string): Stats | undefined {
    return this.tree.stats(path.join(this.#root, relative));
  }

  entry(relative: string): Entry {
    return this.tree.entry(path.join(this.#root, relative));
  }

  names(folder: string): string[] {
    return [...this.tree.list(path.join(this.#root, folder)).keys()];
  }
}

export interface FolderFit {
  /** Folders that were to go, but hold other things by now. */
  kept: string[];
  /** Paths that cannot be written, with the reason. */
  blocked: Map<string, string>;
}

/** Fits the writes to the folders that are really there: adds missing parents, spares folders that are not empty. */
export function fitFolders(view: DiskView, writes: Map<string, Change>): FolderFit {
  const fit: FolderFit = { kept: [], blocked: new Map() };
  const finalEntry = (file: string): Entry => writes.get(file)?.after ?? view.entry(file);
  for (const { path: folder, before, after } of [...writes.values()].sort((a, b) => comparePaths(b.path, a.path))) {
    if (before.kind !== "directory" || after.kind === "directory") continue;
    const left = view.names(folder).find((name) => finalEntry(`${folder}/${name}`).kind !== "absent");
    if (left === undefined) continue;
    writes.delete(folder);
    if (after.kind === "absent") fit.kept.push(folder);
    else fit.blocked.set(folder, `it is a folder that holds ${left}`);
  }
  for (const { path: file, after } of [...writes.values()].sort((a, b) => comparePaths(a.path, b.path))) {
    if (after.kind === "absent") continue;
    const above = [...ancestorsOf(file)];
    const blocker = above.find((folder) => !["directory", "absent"].includes(finalEntry(folder).kind));
    if (blocker !== undefined) {
      fit.blocked.set(file, `${blocker} is ${describeKind(finalEntry(blocker))} now, not a folder`);
      writes.delete(file);
      continue;
    }
    for (const folder of above.filter((candidate) => finalEntry(candidate).kind === "absent")) {
      const made: Entry = { kind: "directory", mode: defaultMode("directory") };
      writes.set(folder, { path: folder, before: view.entry(folder), after: made });
    }
  }
  return fit;
}
