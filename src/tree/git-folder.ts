import path from "node:path";
import { disk, readOptionalText } from "../base/disk.ts";
import { errorCode } from "../base/error.ts";
import { realPathOfNearest } from "./real-path.ts";

/** Why globs and snapshots stay out of a linked worktree. Stored trees hold these words, so they never change. */
export const ANOTHER_PROJECT = "a git worktree, which is another project";

export interface GitFolders {
  /** Holds HEAD, and what else belongs to one worktree. */
  readonly git: string;
  /** Holds what all worktrees share: refs, config and info/exclude. */
  readonly common: string;
}

/** As in git, a file of rules or settings that cannot be read says nothing. */
export function readIfAllowed(file: string): string | undefined {
  try {
    return readOptionalText(file);
  } catch (error) {
    if (["EACCES", "EPERM", "ELOOP", "ENAMETOOLONG"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

/** Where the repository, linked worktree or submodule at `top` keeps its files. They need not exist. */
export function gitFoldersOf(top: string): GitFolders {
  const pointer = /^gitdir: ([^\0\r\n]*)/.exec(readIfAllowed(path.join(top, ".git")) ?? "")?.[1];
  const git = path.resolve(top, pointer ?? ".git");
  return { git, common: path.resolve(git, readIfAllowed(path.join(git, "commondir"))?.trim() ?? ".") };
}

/** False for an empty .git, such as sandboxes put in the temporary folder. */
export function isRepository(top: string): boolean {
  const marker = path.join(top, ".git");
  if (!disk.existsSync(marker)) return false;
  return disk.existsSync(path.join(marker, "HEAD")) || gitFoldersOf(top).git !== marker;
}

/** True for a folder that `git worktree add` made. A submodule or a nested clone has objects of its own. */
export function isLinkedWorktree(folder: string): boolean {
  const { git, common } = gitFoldersOf(folder);
  if (git !== common) return true;
  // Where the repository has moved, or the worktree is half made, only the pointer's wording tells.
  return path.basename(path.dirname(git)) === "worktrees" && git !== path.join(folder, ".git") && !hasObjects(git);
}

/** Whether the checkouts at these two tops are worktrees of one repository. Either may be its main one. */
export function shareRepository(top: string, other: string): boolean {
  return realPathOfNearest(gitFoldersOf(top).common) === realPathOfNearest(gitFoldersOf(other).common);
}

function hasObjects(git: string): boolean {
  return disk.existsSync(path.join(git, "objects"));
}
