import { AsyncLocalStorage } from "node:async_hooks";
import { EXIT, TxError } from "../base/error.ts";
import { Database, isBusy } from "./database.ts";

const POLL_MS = 10;
/** A shorter wait is not worth a message. */
const QUIET_WAIT_MS = 500;

export interface LockOptions {
  /** Called once, when the wait has become noticeable. */
  onWait?: () => void;
  signal?: AbortSignal;
  timeoutMs?: number;
}

export function interrupted(): TxError {
  const exitCode = EXIT.interrupted;
  return new TxError("IO", "interrupted; nothing was written", "Run the command again.", { exitCode });
}

/** A lock, such as the project's. It is a transaction on a small database, so the kernel frees it when its holder dies. */
export class Lock {
  readonly #file: string;
  readonly #holder = new AsyncLocalStorage<object>();
  /** Kept for good: a connection that is collected drops the lock, and so would opening the file any other way. */
  #database: Database | undefined;
  #held: object | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  /** Work inside the lock may call this again. */
  async hold<T>(work: () => T | Promise<T>, { onWait, signal, timeoutMs = Infinity }: LockOptions = {}): Promise<T> {
    if (this.#held && this.#holder.getStore() === this.#held) return work();
    for (let waited = 0; !this.take(); waited += POLL_MS) {
      if (signal?.aborted) throw interrupted();
      if (waited >= timeoutMs)
        throw new TxError(
          "IO",
          "another txedit command is still writing to this project",
          "Run the command again when it has ended.",
        );
      if (waited === QUIET_WAIT_MS) onWait?.();
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    try {
      return await this.#holder.run(this.#held!, work);
    } finally {
      this.release();
    }
  }

  release(): void {
    this.#held = undefined;
    this.#database!.exec("ROLLBACK");
  }

  close(): void {
    this.#database?.close();
    this.#database = undefined;
  }

  /** Takes the lock if it is free, until `release`. */
  take(): boolean {
    if (this.#held) return false;
    this.#database ??= new Database(this.#file, 0);
    try {
      // On a read-only mount BEGIN succeeds for everyone; only a write proves the lock.
      this.#database.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE; PRAGMA user_version = 1");
    } catch (error) {
      if (isBusy(error)) return false;
      throw error;
    }
    this.#held = {};
    return true;
  }
}
