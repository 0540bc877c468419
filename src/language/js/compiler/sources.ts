import path from "node:path";
import { parse } from "jsonc-parser";
import type { Overlay } from "../../../stage/overlay.ts";
import { isSource } from "../file-kinds.ts";

export const isCompilerInput = (file: string): boolean => isSource(file) || file.endsWith(".json");
export const isInstalled = (root: string, file: string): boolean =>
  !isBelow(root, file) || file.includes("/node_modules/", root.length);

/** The compilers write forward slashes on every system. Every path in this folder of modules is in that form. */
export function compilerPath(file: string): string {
  return path.sep === "/" ? file : file.replaceAll(path.sep, "/");
}

export function isBelow(folder: string, file: string): boolean {
  return file.startsWith(folder) && file[folder.length] === "/";
}

/** The folders above a file, nearest first, as far up as `root`. */
export function* foldersAbove(root: string, file: string): Generator<string> {
  for (let folder = file; isBelow(root, folder);) yield (folder = path.posix.dirname(folder));
}

/** A file's staged text for a compiler. Bytes of an unknown encoding become U+FFFD one for one, so offsets hold. */
export function textAt(overlay: Overlay, file: string): string | undefined {
  const { entry } = overlay.locate(file);
  return entry.kind === "file" && !entry.content.isBinary ? entry.content.text.toWellFormed() : undefined;
}

/** The object in a JSON file; an empty one where there is no such file, or it holds something else. */
export function jsonAt(overlay: Overlay, file: string): Record<string, unknown> {
  const value: unknown = parse(textAt(overlay, file) ?? "");
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

export function listFolder(
  overlay: Overlay,
  folder: string,
): { files: string[]; directories: string[]; symlinks: string[] } {
  const listing = { files: [] as string[], directories: [] as string[], symlinks: [] as string[] };
  const { file, entry } = overlay.locate(folder);
  for (const [name, kind] of entry.kind === "directory" ? overlay.list(file) : []) {
    const target = kind === "symlink" ? overlay.locate(path.join(file, name)).entry.kind : kind;
    if (target !== "file" && target !== "directory") continue;
    listing[target === "file" ? "files" : "directories"].push(name);
    if (kind === "symlink") listing.symlinks.push(name);
  }
  return listing;
}
