import { EventEmitter } from "node:events";
import type Readline from "node:readline";
import type Stream from "node:stream";
import { loadPackage } from "../../base/packages.ts";
import { optionsArgument } from "./arguments.ts";
import { assertNotAborted } from "./errors.ts";
import { type Functions, withReadBuffer } from "./overlay-fs.ts";

const CLOSED = -1;
/** The methods that only pass their arguments on, to the function of node:fs that has an "f" before the same name. */
const PLAIN_METHODS = ["stat", "truncate", "chmod", "chown", "utimes", "sync", "datasync"];

/** Calls a callback function now, and promises its first value. */
export function promised<T>(call: Functions[string] | undefined, ...args: unknown[]): Promise<T> {
  return new Promise((resolve, reject) =>
    call!(...args, (error: unknown, value: T) => (error ? reject(error) : resolve(value))),
  );
}

/** The promise forms also write whatever can be iterated, such as a stream. */
export function isChunked(data: unknown): data is AsyncIterable<unknown> {
  return (
    typeof data === "object" &&
    data !== null &&
    !ArrayBuffer.isView(data) &&
    (Symbol.asyncIterator in data || Symbol.iterator in data)
  );
}

/** fs.promises' FileHandle, over a descriptor of the callback functions. */
export class FileHandle extends EventEmitter {
  readonly #fs: Functions;
  #fd: number;

  static {
    for (const name of PLAIN_METHODS) {
      Reflect.set(this.prototype, name, function (this: FileHandle, ...args: unknown[]) {
        return this.#call(`f${name}`, ...args);
      });
    }
  }

  constructor(fs: Functions, fd: number) {
    super();
    this.#fs = fs;
    this.#fd = fd;
  }

  get fd(): number {
    return this.#fd;
  }

  async read(...given: unknown[]): Promise<{ bytesRead: number; buffer: unknown }> {
    const [, buffer, ...span] = withReadBuffer([this.#fd, ...given]);
    const options =
      typeof span[0] === "object" && span[0] !== null
        ? span[0]
        : { offset: span[0] ?? 0, length: span[1] ?? undefined, position: span[2] };
    return { bytesRead: await this.#call("read", buffer, options), buffer };
  }

  async readv(buffers: unknown, position?: unknown): Promise<{ bytesRead: number; buffers: unknown }> {
    return { bytesRead: await this.#call("readv", buffers, position), buffers };
  }

  async write(buffer: unknown, ...rest: unknown[]): Promise<{ bytesWritten: number; buffer: unknown }> {
    return { bytesWritten: await this.#call("write", buffer, ...rest), buffer };
  }

  async writev(buffers: unknown, position?: unknown): Promise<{ bytesWritten: number; buffers: unknown }> {
    return { bytesWritten: await this.#call("writev", buffers, position), buffers };
  }

  async writeFile(data: unknown, options?: unknown): Promise<void> {
    if (!isChunked(data)) return this.#call("writeFile", data, options);
    const { encoding, signal } = optionsArgument(options);
    for await (const chunk of data) {
      assertNotAborted(signal);
      await this.#call("writeFile", chunk, { encoding });
    }
  }

  appendFile(data: unknown, options?: unknown): Promise<void> {
    return this.writeFile(data, options);
  }

  readFile(options?: unknown): Promise<string | Buffer> {
    return this.#call("readFile", options);
  }

  createReadStream(options?: object): Stream.Readable {
    return this.#fs.createReadStream!(undefined, { ...options, fd: this }) as Stream.Readable;
  }

  createWriteStream(options?: object): Stream.Writable {
    return this.#fs.createWriteStream!(undefined, { ...options, fd: this }) as Stream.Writable;
  }

  readLines(options?: object): Readline.Interface {
    return loadPackage<typeof Readline>("node:readline").createInterface({
      input: this.createReadStream(options),
      crlfDelay: Infinity,
    });
  }

  readableWebStream({ autoClose = false } = {}): unknown {
    return loadPackage<typeof Stream>("node:stream").Readable.toWeb(this.createReadStream({ autoClose }));
  }

  async close(): Promise<void> {
    if (this.#fd === CLOSED) return;
    const closing = this.#call("close");
    this.#fd = CLOSED;
    this.emit("close");
    await closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #call<T>(name: string, ...args: unknown[]): Promise<T> {
    if (this.#fd === CLOSED)
      return Promise.reject(Object.assign(new Error("file closed"), { code: "EBADF", syscall: name }));
    return promised(this.#fs[name], this.#fd, ...args);
  }
}
