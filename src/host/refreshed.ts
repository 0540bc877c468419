import { disk } from "../base/disk.ts";
import { findRoot } from "../tree/root.ts";
import { Workspace } from "../workspace/workspace.ts";

/** A workspace as a command started now would see it: settings may have changed, and `git init` may have moved the root. */
export function refreshed(workspace: Workspace | undefined, folder: string): Workspace {
  const cwd = disk.existsSync(folder) ? disk.realpathSync(folder) : undefined;
  if (!workspace || cwd !== workspace.project.cwd || findRoot(cwd) !== workspace.project.root)
    return new Workspace(folder);
  workspace.reloadSettings();
  return workspace;
}
