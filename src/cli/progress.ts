import type { OnProgress } from "../snapshot/scan.ts";
import { isTerminal, STDERR, write } from "../base/terminal.ts";

const FIRST_AFTER_MS = 400;
const EVERY_MS = 100;
const CLEAR_ROW = "\r\x1b[K";

/** Runs work that may be long. On a terminal one row shows how far it is, and goes before anything else is printed. */
export async function withProgress<T>(work: (onProgress: OnProgress | undefined) => Promise<T>): Promise<T> {
  if (!isTerminal(STDERR) || process.env.TERM === "dumb") return work(undefined);
  let next = Date.now() + FIRST_AFTER_MS;
  let isShown = false;
  const clear = (): void => {
    if (isShown) write(STDERR, CLEAR_ROW);
    isShown = false;
  };
  try {
    return await work((name, done, total) => {
      if (done >= total) return clear();
      if (Date.now() < next) return;
      next = Date.now() + EVERY_MS;
      isShown = true;
      write(STDERR, `${CLEAR_ROW}${name}: ${done} of ${total} (${Math.floor((100 * done) / total)}%)`);
    });
  } finally {
    clear();
  }
}
