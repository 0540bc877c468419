import type Tty from "node:tty";
import { disk } from "./disk.ts";
import { errorCode, EXIT, TxError } from "./error.ts";
import { exitProcess } from "./exit.ts";
import { loadPackage } from "./packages.ts";
import { sleepSync } from "./sleep.ts";
import { byteSize } from "./wording.ts";

export const STDIN = 0;
export const STDOUT = 1;
export const STDERR = 2;
const RETRY_MS = 2;
const READ_CHUNK = 1 << 16;
export const MAX_INPUT_BYTES = 256 * 1024 * 1024;

/** Synchronous, so that nothing is lost at exit. Node's streams are slow to load, and a script takes them over. */
export function write(descriptor: number, data: string | Uint8Array): void {
  const bytes = typeof data === "string" ? Buffer.from(data) : data;
  for (let offset = 0; offset < bytes.length;) {
    try {
      offset += disk.writeSync(descriptor, bytes, offset);
    } catch (error) {
      if (errorCode(error) === "EAGAIN") sleepSync(RETRY_MS);
      else if (descriptor === STDERR) return;
      else if (errorCode(error) === "EPIPE") exitProcess(EXIT.readerHungUp);
      else throw error;
    }
  }
}

/** What has come so far, after waiting for something; nothing at the end of input. */
function readSome(descriptor: number): Buffer {
  const chunk = Buffer.allocUnsafe(READ_CHUNK);
  for (;;) {
    try {
      return Buffer.from(chunk.subarray(0, disk.readSync(descriptor, chunk)));
    } catch (error) {
      if (errorCode(error) === "EOF") return Buffer.alloc(0);
      if (errorCode(error) !== "EAGAIN") throw error;
      sleepSync(RETRY_MS);
    }
  }
}

/** Reads standard input, or another descriptor, to its end. Input past the limit is refused without reading on. */
export function readInput({ descriptor = STDIN, what = "standard input", limit = MAX_INPUT_BYTES } = {}): Buffer {
  const chunks: Buffer[] = [];
  const knownSize = disk.fstatSync(descriptor).size;
  for (let size = 0; Math.max(size, knownSize) <= limit; size += chunks.at(-1)!.length) {
    chunks.push(readSome(descriptor));
    if (chunks.at(-1)!.length === 0) return Buffer.concat(chunks);
  }
  throw new TxError("LIMIT", `${what} is past the limit of ${byteSize(limit)}`, "Split the work into several runs.");
}

export function isTerminal(descriptor: number): boolean {
  return disk.fstatSync(descriptor).isCharacterDevice() && loadPackage<typeof Tty>("node:tty").isatty(descriptor);
}

export function usesColour(descriptor: number): boolean {
  return !process.env.NO_COLOR && process.env.TERM !== "dumb" && isTerminal(descriptor);
}

/** Nothing prompts unless this is true. */
export function personIsPresent(): boolean {
  return isTerminal(STDIN) && isTerminal(STDERR);
}

/** Asks the person at the terminal, and gives the answer in lower case. */
export function ask(question: string): string {
  write(STDERR, `${question} `);
  // A terminal hands over one line at a time.
  return readSome(STDIN).toString().trim().toLowerCase();
}

/** From now on Ctrl-C aborts the signal instead of killing the process, so that a landing can stop cleanly. */
export function catchInterrupts(controller = new AbortController()): AbortSignal {
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(name, () => controller.abort());
  return controller.signal;
}
