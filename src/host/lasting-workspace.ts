import { type ChangeServer, serveChanges } from "./change-server.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { refreshed } from "./refreshed.ts";

/** The workspace of a process that lives as long as an agent. Its tree is watched, so that snapshots, the hooks' too, look only at what changed. */
export class LastingWorkspace {
  #workspace: Workspace | undefined;
  #changes: ChangeServer | undefined;

  at(folder: string): Workspace {
    const workspace = refreshed(this.#workspace, folder);
    if (workspace !== this.#workspace) {
      this.stopWatching();
      this.#changes = serveChanges(workspace);
    }
    return (this.#workspace = workspace);
  }

  stopWatching(): void {
    this.#changes?.close();
    this.#workspace = undefined;
  }
}
