import os from "node:os";
import path from "node:path";
import { disk, readOptionalText } from "../base/disk.ts";
import { errorCode } from "../base/error.ts";
import { realHome } from "./root.ts";

/** As in git, a rule file that cannot be read has no rules. */
export function readIfAllowed(file: string): string | undefined {
  try {
    return readOptionalText(file);
  } catch (error) {
    if (["EACCES", "EPERM", "ELOOP"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

/** Where the repository at `folder` keeps its shared files; it may be a linked worktree or a submodule. */
function commonFolder(folder: string): string {
  const pointer = /^gitdir: (.*)/.exec(readIfAllowed(path.join(folder, ".git")) ?? "")?.[1];
  const gitFolder = path.resolve(folder, pointer ?? ".git");
  return path.resolve(gitFolder, readIfAllowed(path.join(gitFolder, "commondir"))?.trim() ?? ".");
}

function excludesFileIn(config: string): string | undefined {
  const core =
    readIfAllowed(config)
      ?.split(/^\s*(?=\[)/m)
      .filter((section) => /^\[core\]/i.test(section))
      .join("\n") ?? "";
  const found = [...core.matchAll(/^\s*excludesfile\s*=[ \t]*(?:"([^"\n]*)"|([^#;\n]*))/gim)].at(-1);
  return found && (found[1] ?? found[2]!.trim()).replace(/^~(?=\/)/, os.homedir());
}

/** The rule files of the repository at `folder` that are not in its tree, the one that wins first. */
export function excludeFiles(folder: string): string[] {
  const common = commonFolder(folder);
  const userFolder = path.join(process.env.XDG_CONFIG_HOME || path.join(os.homedir(), ".config"), "git");
  const named =
    excludesFileIn(path.join(common, "config")) ??
    excludesFileIn(path.join(os.homedir(), ".gitconfig")) ??
    excludesFileIn(path.join(userFolder, "config"));
  return [path.join(common, "info", "exclude"), path.resolve(folder, named ?? path.join(userFolder, "ignore"))];
}

/** For a root inside a larger repository: the folders above it up to that repository's top, nearest first. */
export function foldersUpToRepository(root: string): string[] {
  const home = realHome();
  const above: string[] = [];
  for (let folder = root; !disk.existsSync(path.join(folder, ".git"));) {
    folder = path.dirname(folder);
    if (folder === home || folder === path.dirname(folder)) return [];
    above.push(folder);
  }
  return above;
}
