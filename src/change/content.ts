import type Crypto from "node:crypto";
import { loadPackage } from "../base/packages.ts";
import { decode, type DecodedText, encode, isBinary } from "../text/encoding.ts";

export function sha256(data: Uint8Array | string): string {
  return loadPackage<typeof Crypto>("node:crypto").hash("sha256", data, "hex");
}

/** A file's immutable bytes. Bytes, text and hash are each worked out only when asked for. */
export class Content {
  readonly #load: () => Buffer;
  #bytes: Buffer | undefined;
  #decoded: DecodedText | undefined;
  #hash: string | undefined;
  #size: number | undefined;

  private constructor(load: () => Buffer) {
    this.#load = load;
  }

  /** The caller gives the buffer up: it must not change afterwards. */
  static ofBytes(bytes: Buffer): Content {
    const content = new Content(() => bytes);
    content.#bytes = bytes;
    return content;
  }

  /** The text must already have passed `assertEncodable`. */
  static ofText(decoded: DecodedText): Content {
    const content = new Content(() => encode(decoded.text, decoded.encoding));
    content.#decoded = decoded;
    return content;
  }

  /** Bytes that stay on disk or in the store until they are needed. */
  static deferred(size: number, load: () => Buffer, hash?: string): Content {
    const content = new Content(load);
    content.#size = size;
    content.#hash = hash;
    return content;
  }

  get bytes(): Buffer {
    return (this.#bytes ??= this.#load());
  }

  get hash(): string {
    return (this.#hash ??= sha256(this.bytes));
  }

  get size(): number {
    return this.#bytes?.length ?? this.#size ?? this.bytes.length;
  }

  /** The size, near enough for a limit, without encoding or loading anything. */
  get weight(): number {
    return this.#bytes?.length ?? this.#size ?? this.#decoded!.text.length;
  }

  get decoded(): DecodedText {
    return (this.#decoded ??= decode(this.bytes));
  }

  get text(): string {
    return this.decoded.text;
  }

  /** True when the text was made or read already, so that asking for it costs nothing. */
  get isDecoded(): boolean {
    return this.#decoded !== undefined;
  }

  get isBinary(): boolean {
    const isPlainText = this.#bytes === undefined && this.#decoded !== undefined && !this.#decoded.text.includes("\0");
    return !isPlainText && isBinary(this.bytes);
  }

  /** Reads deferred bytes now, so that later changes to their source do not show. */
  pin(): void {
    if (this.#decoded === undefined) this.#bytes ??= this.#load();
  }

  /** Tests the bytes, and keeps them only if they pass: a search of a whole tree holds just its hits in memory. */
  passes(test: (bytes: Buffer) => boolean): boolean {
    const bytes = this.#bytes ?? this.#load();
    if (!test(bytes)) return false;
    this.#bytes = bytes;
    return true;
  }

  equals(other: Content): boolean {
    if (this === other) return true;
    const comparesByHash = (this.#hash ?? other.#hash) !== undefined && !(this.#bytes && other.#bytes);
    return this.size === other.size && (comparesByHash ? this.hash === other.hash : this.bytes.equals(other.bytes));
  }
}
