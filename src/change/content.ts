import type Crypto from "node:crypto";
import { keepHeapSmall } from "../base/heap.ts";
import { loadPackage } from "../base/packages.ts";
import { decode, type DecodedText, encode, isBinary } from "../text/encoding.ts";

export function sha256(data: Uint8Array | string): string {
  return loadPackage<typeof Crypto>("node:crypto").hash("sha256", data, "hex");
}

/** Content that can be read again keeps its bytes only while it is among the latest to be read. */
const KEPT = {
  bytes: 16 << 20,
  /** Both sides of a change stay, however large they are. */
  atLeast: 2,
  /** What each costs besides its bytes. */
  overhead: 1024,
};

/** Reads bytes that are not kept for good. Given their hash, it gives just those bytes or throws. */
export type Source = (hash: string | undefined) => Buffer;

/** A file's immutable bytes. Bytes, text and hash are each worked out only when asked for. */
export class Content {
  /** Those that hold what they could read again, oldest first. Weakly, so that an idle server frees them. */
  static readonly #holders: { content: WeakRef<Content>; bytes: number }[] = [];
  static #heldBytes = 0;

  #load: Source;
  #givesUp = false;
  #bytes: Buffer | undefined;
  #decoded: DecodedText | undefined;
  #hash: string | undefined;
  #size: number | undefined;

  private constructor(load: Source) {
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

  /** Bytes that are fetched once, when they are first needed. */
  static deferred(size: number, load: () => Buffer): Content {
    const content = new Content(load);
    content.#size = size;
    return content;
  }

  /** Bytes that stay in the store or on disk. They are given up after use, so a change may be larger than memory. */
  static rereadable(size: number, source: Source, hash?: string): Content {
    const content = new Content(source);
    content.#givesUp = true;
    content.#size = size;
    content.#hash = hash;
    return content;
  }

  get bytes(): Buffer {
    return this.#bytes ?? this.#keep(this.#load(this.#hash));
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

  /** Reads the bytes now and keeps them for good, so that later changes to their source do not show. */
  pin(): void {
    this.#givesUp = false;
    if (this.#decoded === undefined) this.#bytes ??= this.#load(this.#hash);
  }

  /** Names another place to read the bytes again, for when the first is about to change. */
  rereadFrom(source: Source): void {
    if (!this.#givesUp) return;
    this.#hash = this.hash;
    this.#load = source;
  }

  /** Tests the bytes, and keeps them only if they pass: a search of a whole tree holds just its hits in memory. */
  passes(test: (bytes: Buffer) => boolean): boolean {
    const bytes = this.#bytes ?? this.#load(this.#hash);
    if (!test(bytes)) return false;
    if (this.#bytes === undefined) this.#keep(bytes);
    return true;
  }

  equals(other: Content): boolean {
    if (this === other) return true;
    const comparesByHash = (this.#hash ?? other.#hash) !== undefined && !(this.#bytes && other.#bytes);
    return this.size === other.size && (comparesByHash ? this.hash === other.hash : this.bytes.equals(other.bytes));
  }

  #keep(bytes: Buffer): Buffer {
    this.#bytes = bytes;
    this.#size = bytes.length;
    if (this.#givesUp) Content.#admit(this, bytes.length + KEPT.overhead);
    return bytes;
  }

  static #admit(content: Content, bytes: number): void {
    Content.#holders.push({ content: new WeakRef(content), bytes });
    Content.#heldBytes += bytes;
    while (Content.#heldBytes > KEPT.bytes && Content.#holders.length > KEPT.atLeast) {
      keepHeapSmall();
      const oldest = Content.#holders.shift()!;
      Content.#heldBytes -= oldest.bytes;
      const holder = oldest.content.deref();
      if (holder) holder.#giveUp();
    }
  }

  /** The hash stays, so that only the same bytes are ever taken back. */
  #giveUp(): void {
    if (!this.#givesUp) return;
    this.#hash = this.hash;
    this.#bytes = undefined;
    this.#decoded = undefined;
  }
}
