import type { Workspace } from "../../workspace/workspace.ts";
import { LastingWorkspace } from "../../host/lasting-workspace.ts";
import type { Context } from "./api.ts";

export interface Session {
  workspace: Workspace;
  session: string;
}

/** Hands out pi's session as txedit's, to one piece of work at a time: pi runs tools, and commands, beside one another. */
export class Sessions {
  readonly #workspace = new LastingWorkspace();
  #last: Promise<unknown> = Promise.resolve();

  use<T>(context: Context, work: (session: Session) => Promise<T>): Promise<T> {
    const [folder, session] = [context.cwd, context.sessionManager.getSessionId()];
    const next = this.#last.then(() => work({ workspace: this.#workspace.at(folder), session }));
    this.#last = next.catch(() => {});
    return next;
  }

  close(): void {
    this.#workspace.stopWatching();
  }
}
