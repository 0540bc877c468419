import { TxError } from "../base/error.ts";
import { interrupted } from "../store/lock.ts";
import type { EditResult } from "../workspace/result.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { ScriptProcess } from "./script-process.ts";
import type { ScriptRequest } from "./script-protocol.ts";

/** Further calls wait their turn, so that a burst of them cannot use up the memory. */
const MOST_AT_ONCE = 8;
/** Starting a process holds the server up for a moment, so it waits until the answer is on its way. */
const REFILL_DELAY_MS = 5;

/** Gives each script a process of its own, and keeps one ready for the next. */
export class ScriptPool {
  readonly #waiting: (() => void)[] = [];
  #spare: { folder: string; process: ScriptProcess } | undefined;
  #running = 0;
  #isClosed = false;

  keepWarm(folder: string): void {
    if (this.#isClosed || (this.#spare?.folder === folder && !this.#spare.process.hasEnded)) return;
    this.#spare?.process.stop();
    this.#spare = { folder, process: new ScriptProcess(folder, true) };
  }

  async run(workspace: Workspace, request: ScriptRequest, signal: AbortSignal): Promise<EditResult> {
    const folder = workspace.project.cwd;
    if (this.#running < MOST_AT_ONCE) this.#running++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      if (signal.aborted) throw interrupted();
      const answer = await this.#take(folder)
        .run(request, signal)
        .catch(async (error: unknown) => {
          // If it died while it was landing, this rolls that back now, not at the next call.
          await workspace.ready();
          throw error;
        });
      if (!answer.ok) throw TxError.fromJSON(answer.error);
      return { ...answer, notes: [...workspace.takeNotes(), ...answer.notes] };
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#running--;
      setTimeout(() => this.keepWarm(folder), REFILL_DELAY_MS);
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#spare?.process.stop();
  }

  #take(folder: string): ScriptProcess {
    const spare = this.#spare;
    if (spare?.folder !== folder || spare.process.hasEnded) return new ScriptProcess(folder, false);
    this.#spare = undefined;
    return spare.process;
  }
}
