import type Stream from "node:stream";
import { loadPackage } from "../base/packages.ts";

/** Output that is shown as it comes is cut here, unless the limit is higher. */
const STREAMED_CHARACTERS = 2_000_000;

/** What a script prints. It must never reach standard output, which holds the diff or the JSON. */
export class ScriptOutput {
  readonly #limit: number;
  readonly #sink: ((text: string) => void) | undefined;
  #kept = "";
  #printed = 0;

  /** Gathers up to `limit` characters (0 for all), or hands them to `sink` as they come. */
  constructor(limit: number, sink?: (text: string) => void) {
    this.#limit = Math.max(limit || Infinity, sink ? STREAMED_CHARACTERS : 0);
    this.#sink = sink;
  }

  get text(): string {
    const dropped = this.#printed - this.#limit;
    if (this.#sink || dropped <= 0) return this.#kept;
    return `${this.#kept.toWellFormed()}\n… ${dropped} more characters (--max-output 0 keeps them)\n`;
  }

  write(text: string): void {
    const room = this.#limit - this.#printed;
    this.#printed += text.length;
    if (room < 0) return;
    if (!this.#sink) this.#kept += text.slice(0, room);
    else if (text.length <= room) this.#sink(text);
    else
      this.#sink(`${text.slice(0, room)}\n… output is cut at ${this.#limit} characters (--max-output 0 shows all)\n`);
  }

  /** Takes over process.stdout and process.stderr, and so the console. The stream is made only if it is used. */
  capture(): void {
    let stream: Stream.Writable | undefined;
    const get = (): Stream.Writable => (stream ??= this.#openStream());
    for (const name of ["stdout", "stderr"])
      Object.defineProperty(process, name, { configurable: true, enumerable: true, get });
  }

  #openStream(): Stream.Writable {
    const decoder = new TextDecoder();
    return new (loadPackage<typeof Stream>("node:stream").Writable)({
      write: (chunk: Buffer, _encoding, done) => {
        this.write(decoder.decode(chunk, { stream: true }));
        done();
      },
    });
  }
}
