import type Tty from "node:tty";
import { disk } from "../base/disk.ts";
import { errorCode, EXIT } from "../base/error.ts";
import { exitProcess } from "../base/exit.ts";
import { loadPackage } from "../base/packages.ts";
import { sleepSync } from "../base/sleep.ts";

export const STDIN = 0;
export const STDOUT = 1;
export const STDERR = 2;
const RETRY_MS = 2;
const READ_CHUNK = 1 << 16;

/** Synchronous, so that nothing is lost at exit, and without Node's streams, which are slow to load and which a script takes over. */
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

/** Reads to the end of input, or only to the end of a line. */
export function readInput({ oneLine = false } = {}): Buffer {
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(READ_CHUNK);
    try {
      const length = disk.readSync(STDIN, chunk);
      chunks.push(chunk.subarray(0, length));
      if (length === 0 || (oneLine && chunks.at(-1)!.includes("\n"))) return Buffer.concat(chunks);
    } catch (error) {
      if (errorCode(error) === "EOF") return Buffer.concat(chunks);
      if (errorCode(error) !== "EAGAIN") throw error;
      sleepSync(RETRY_MS);
    }
  }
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
  return readInput({ oneLine: true }).toString().trim().toLowerCase();
}

/** From now on Ctrl-C aborts the signal instead of killing the process, so that a landing can stop cleanly. */
export function catchInterrupts(controller = new AbortController()): AbortSignal {
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(name, () => controller.abort());
  return controller.signal;
}
