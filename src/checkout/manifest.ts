// What a checkout was given. It is only a cache: whatever does not match it is copied again.
import fs from "node:fs";
import path from "node:path";
import type { FileEntry } from "../change/entry.ts";
import type { Site } from "./site.ts";

export interface FileItem {
  name: string;
  /** The stamp of the project's file. Where no stamp vouches for it, the `identityOf` what it holds. */
  from: number | string;
  /** The stamp of the copy. */
  stamp: number;
  /** When the project's file was written. A file of a plan or a moment has none. */
  time?: number;
  /** The copy's time, where that is another. */
  dated?: number;
}

export interface LinkItem {
  name: string;
  /** As the project has it. */
  target: string;
}

export interface FolderItem {
  name: string;
  mode: number;
  /** The ignore rules that chose the items. */
  rules: string;
  items: Item[];
  /** The names that those rules left out, and .git. */
  ignored: string[];
  /** The stamps of the project's folder and of the copy. While one holds, that side has just these names. */
  realStamp?: number;
  copyStamp?: number;
}

export type Item = FileItem | LinkItem | FolderItem;

/**
 * How the copy holds something that is ignored:
 * - output: a copy, which a command may build on.
 * - cache: a folder that starts as a copy, and then belongs to the checkout.
 * - installed: a copy of a folder of packages.
 * - shared: the project's own, since it is too large to copy.
 * - git: a repository of its own, on the project's objects.
 */
export type Holding = "output" | "cache" | "installed" | "shared" | "git";

export interface Held {
  as: Holding;
  /** The signatures of the project's and of the copy, when it was made. */
  real: string;
  copy: string;
  /** What each use must be told about it. */
  remark?: string;
}

export interface Manifest {
  version: number;
  root?: FolderItem;
  /** By path from the root. */
  held: [path: string, held: Held][];
  /** The command that ran last. */
  command?: string;
}

const VERSION = 2;

export function identityOf({ content, mode }: FileEntry): string {
  return `${content.hash} ${mode}`;
}

function fileOf({ folder }: Site): string {
  return path.join(folder, "manifest.json");
}

export function loadManifest(site: Site): Manifest {
  try {
    const manifest = JSON.parse(fs.readFileSync(fileOf(site), "utf8")) as Manifest;
    if (manifest.version === VERSION) return manifest;
  } catch {
    // The checkout is new or damaged, and is made afresh either way.
  }
  return { version: VERSION, held: [] };
}

export function saveManifest(site: Site, manifest: Manifest): void {
  // ext4 flushes a file that is written over.
  fs.rmSync(fileOf(site), { force: true });
  fs.writeFileSync(fileOf(site), JSON.stringify(manifest));
}

export function hasName({ items, ignored }: FolderItem, name: string): boolean {
  return ignored.includes(name) || items.some((item) => item.name === name);
}

export function pathIn(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

/** Every file below a folder, with the path of its copy. */
export function* filesOf(folder: FolderItem, copy: string): Generator<[file: string, item: FileItem]> {
  for (const item of folder.items) {
    if ("items" in item) yield* filesOf(item, copy + path.sep + item.name);
    else if ("stamp" in item) yield [copy + path.sep + item.name, item];
  }
}
