import { isUtf8 } from "node:buffer";
import { decodeRaw } from "./encoding.ts";

const RAW_RUNS = /([\udc80-\udcff]+)/u;

/** Text for bytes that may be in any encoding: UTF-8 where they are valid, else raw bytes. `bytesOf` reverses it. */
export function textOf(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString() : decodeRaw(bytes);
}

export function bytesOf(text: string): Buffer {
  if (text.isWellFormed()) return Buffer.from(text);
  return Buffer.concat(
    text.split(RAW_RUNS).map((part, index) => Buffer.from(part, index % 2 === 0 ? "utf8" : "latin1")),
  );
}

/** The same bytes, with every one above ASCII as a raw byte. */
export function asRawText(text: string): string {
  return /[^\0-\x7f]/.test(text) ? decodeRaw(bytesOf(text)) : text;
}
