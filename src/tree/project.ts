import path from "node:path";
import { disk } from "../base/disk.ts";
import { TxError } from "../base/error.ts";
import { findRoot, isInside, isReservedName, LOCAL_STORE_FOLDER, relativePath } from "./root.ts";
import { loadSettings, type Settings } from "./settings.ts";
import { sharedStoreFolder, stateFolder, storesFolder } from "./state-folder.ts";

/** The tree that a command works on. All its paths are absolute and real. */
export interface Project {
  readonly root: string;
  /** The folder that the user's paths are relative to. */
  readonly cwd: string;
  /** The folder of stores. It is off limits even where it lies inside the root. */
  readonly state: string;
  readonly settings: Settings;
  /** Set when a settings file is at fault, and so was left out. Undo works all the same; see `assertSoundSettings`. */
  readonly settingsError?: TxError;
}

export function openProject(folder: string): Project {
  if (!disk.existsSync(folder) || !disk.statSync(folder).isDirectory())
    throw new TxError("USAGE", `${folder} is not a folder`, "Name a folder of the project.");
  const cwd = disk.realpathSync(path.resolve(folder));
  const root = findRoot(cwd);
  return { root, cwd, state: stateFolder(), ...loadSettings(root) };
}

/** For work that must not go by other settings than the user's, as an edit and gc must not. */
export function assertSoundSettings({ settingsError }: Project): void {
  if (settingsError) throw settingsError;
}

export function localFolder(project: Project): string {
  return path.join(project.root, LOCAL_STORE_FOLDER);
}

/** Where the store is or would be, without making it. */
export function expectedFolder(project: Project): string {
  return disk.existsSync(localFolder(project)) ? localFolder(project) : sharedStoreFolder(project);
}

/** Refuses a write to the resolved path `file` unless it is below the root, and outside every .git and the store. */
export function assertWritable(project: Project, file: string): void {
  const { root } = project;
  if (file === root || !isInside(root, file)) {
    throw new TxError(
      "OUTSIDE_ROOT",
      `${file} is ${file === root ? "the project's root itself" : `outside the project (${root})`}`,
      "Write only inside the project. For another project, run txedit -C with its folder.",
    );
  }
  const relative = relativePath(root, file);
  if (relative.split("/").some(isReservedName) || isInside(storesFolder(project.state), file)) {
    throw new TxError(
      "OUTSIDE_ROOT",
      `${relative} belongs to git or to txedit's store, which txedit never changes`,
      "Leave that path out, or use git's own commands for it.",
    );
  }
}
