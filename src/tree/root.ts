import os from "node:os";
import path from "node:path";
import { disk } from "../base/disk.ts";

export const LOCAL_STORE_FOLDER = ".txedit";
export const SETTINGS_FILE = "txedit.json";
const ROOT_MARKERS = [LOCAL_STORE_FOLDER, SETTINGS_FILE, ".git"];

export function realHome(): string {
  const home = os.homedir();
  return disk.existsSync(home) ? disk.realpathSync(home) : home;
}

/** The nearest folder upward with a marker, else `start`, which is a real path. The home folder and / are never discovered. */
export function findRoot(start: string): string {
  const home = realHome();
  for (let folder = start; folder !== path.dirname(folder) && folder !== home; folder = path.dirname(folder)) {
    if (ROOT_MARKERS.some((marker) => disk.existsSync(path.join(folder, marker)))) return folder;
  }
  return start;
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

/** Where stores live: $TXEDIT_HOME, or the platform's state folder. */
export function stateFolder(): string {
  const { TXEDIT_HOME, XDG_STATE_HOME, LOCALAPPDATA } = process.env;
  if (TXEDIT_HOME) return path.resolve(TXEDIT_HOME);
  if (XDG_STATE_HOME) return path.join(XDG_STATE_HOME, "txedit");
  if (process.platform === "win32")
    return path.join(LOCALAPPDATA ?? path.join(os.homedir(), "AppData", "Local"), "txedit");
  return path.join(
    os.homedir(),
    ...(process.platform === "darwin" ? ["Library", "Application Support"] : [".local", "state"]),
    "txedit",
  );
}
