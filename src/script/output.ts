import fs from "node:fs";
import type Stream from "node:stream";
import { loadPackage } from "../base/packages.ts";

const OUTPUT_DESCRIPTORS: unknown[] = [1, 2];

/** What a script prints. It must never reach standard output, which holds the diff or the JSON. */
export class ScriptOutput {
  readonly #limit: number;
  readonly #sink: ((text: string) => void) | undefined;
  #kept = "";
  #dropped = 0;

  /** Gathers up to `limit` characters (0 for all), or hands everything to `sink` as it comes. */
  constructor(limit: number, sink?: (text: string) => void) {
    this.#limit = limit || Infinity;
    this.#sink = sink;
  }

  get text(): string {
    return this.#dropped === 0
      ? this.#kept
      : `${this.#kept.toWellFormed()}\n… ${this.#dropped} more characters (--max-output 0 keeps them)\n`;
  }

  write(text: string): void {
    if (this.#sink) return this.#sink(text);
    const room = this.#limit - this.#kept.length;
    this.#kept += text.slice(0, room);
    this.#dropped += Math.max(0, text.length - room);
  }

  /** Takes over process.stdout and process.stderr, with the console and their descriptors. The stream is made only if it is used. */
  capture(): void {
    let stream: Stream.Writable | undefined;
    const get = (): Stream.Writable => {
      const decoder = stream ? undefined : new TextDecoder();
      return (stream ??= new (loadPackage<typeof Stream>("node:stream").Writable)({
        write: (chunk: Buffer, _encoding, done) => {
          this.write(decoder!.decode(chunk, { stream: true }));
          done();
        },
      }));
    };
    for (const name of ["stdout", "stderr"])
      Object.defineProperty(process, name, { configurable: true, enumerable: true, get });
    for (const name of ["writeSync", "writeFileSync", "appendFileSync"] as const) {
      const original = fs[name] as (...args: unknown[]) => unknown;
      const write = (target: unknown, data: string | Uint8Array, ...rest: unknown[]): unknown => {
        if (!OUTPUT_DESCRIPTORS.includes(target)) return original(target, data, ...rest);
        const [offset, length] = rest.map((value) => (typeof value === "number" ? value : undefined));
        const bytes = typeof data === "string" ? Buffer.from(data) : data.subarray(offset).subarray(0, length);
        get().write(bytes);
        return bytes.length;
      };
      Object.assign(fs, { [name]: write });
    }
  }
}
