import os from "node:os";
import path from "node:path";
import { disk } from "../base/disk.ts";
import { isRepository } from "./git-folder.ts";
import { hasSharedStore } from "./state-folder.ts";

export const LOCAL_STORE_FOLDER = ".txedit";
export const SETTINGS_FILE = "txedit.json";

export function realHome(): string {
  const home = os.homedir();
  return disk.existsSync(home) ? disk.realpathSync(home) : home;
}

/** `start` and the folders above it, nearest first, short of the home folder and /. */
export function foldersUpFrom(start: string): string[] {
  const home = realHome();
  const folders: string[] = [];
  for (let folder = start; folder !== path.dirname(folder) && folder !== home; folder = path.dirname(folder))
    folders.push(folder);
  return folders;
}

/** The nearest folder upward with a marker, else `start`, which is a real path. */
export function findRoot(start: string): string {
  const isRoot = (folder: string): boolean => {
    const holds = (name: string): boolean => disk.existsSync(path.join(folder, name));
    if (holds(LOCAL_STORE_FOLDER) || holds(SETTINGS_FILE)) return true;
    // An empty .git further up may be anyone's, so it counts only where there is a history to keep.
    return holds(".git") && (folder === start || isRepository(folder) || hasSharedStore(folder));
  };
  return foldersUpFrom(start).find(isRoot) ?? start;
}

export function isInside(folder: string, file: string): boolean {
  return (
    file === folder || (file.startsWith(folder) && (file[folder.length] === path.sep || folder.endsWith(path.sep)))
  );
}

/** path.join for a normal folder and one name, without its cost. */
export function childPath(folder: string, name: string): string {
  return folder.endsWith(path.sep) ? folder + name : folder + path.sep + name;
}

/** How paths are printed and stored: relative, with forward slashes. */
export function relativePath(from: string, file: string): string {
  const relative =
    file.startsWith(from) && file[from.length] === path.sep ? file.slice(from.length + 1) : path.relative(from, file);
  return path.sep === "/" ? relative : relative.replaceAll(path.sep, "/");
}

/** Names that txedit never enters or writes under, in any case, since many file systems ignore it. */
export function isReservedName(name: string): boolean {
  if (name[0] !== ".") return false;
  const lower = name.toLowerCase();
  return lower === ".git" || lower === LOCAL_STORE_FOLDER;
}
