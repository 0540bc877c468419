import { isUtf8 } from "node:buffer";
import type Crypto from "node:crypto";
import { loadPackage } from "../base/packages.ts";
import { decodeRaw } from "../text/encoding.ts";

const RAW_RUNS = /([\udc80-\udcff]+)/u;
const SHA1_DIGITS = 40;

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

/** True when `name`, from a patch's index line, is git's name for these bytes in a SHA-1 or SHA-256 repository. */
export function isBlobNamed(bytes: Buffer, name: string | undefined): boolean {
  if (name === undefined) return false;
  const { createHash } = loadPackage<typeof Crypto>("node:crypto");
  const algorithms = name.length > SHA1_DIGITS ? ["sha256"] : ["sha1", "sha256"];
  return algorithms.some((algorithm) =>
    createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest("hex").startsWith(name),
  );
}
