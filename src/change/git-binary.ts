import type Crypto from "node:crypto";
import type Zlib from "node:zlib";
import { loadPackage } from "../base/packages.ts";

export const BASE85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
/** A line's first letter gives its length in bytes, from 1. */
export const LENGTH_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const WORD_BYTES = 4;
const WORD_DIGITS = 5;
export const NO_OBJECT = "0".repeat(40);

/** A git object as it is hashed and stored: a header, then the body. */
export function gitObject(type: "blob" | "tree", body: Uint8Array): { id: string; bytes: Buffer } {
  const bytes = Buffer.concat([Buffer.from(`${type} ${body.length}\0`), body]);
  return { id: loadPackage<typeof Crypto>("node:crypto").hash("sha1", bytes, "hex"), bytes };
}

/** True when `name`, from a patch's index line, is git's name for these bytes in a SHA-1 or SHA-256 repository. */
export function isBlobNamed(bytes: Buffer, name: string | undefined): boolean {
  if (name === undefined) return false;
  const { createHash } = loadPackage<typeof Crypto>("node:crypto");
  const algorithms = name.length > NO_OBJECT.length ? ["sha256"] : ["sha1", "sha256"];
  return algorithms.some((algorithm) =>
    createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest("hex").startsWith(name),
  );
}

function base85Line(chunk: Buffer): string {
  const padded = Buffer.concat([chunk], Math.ceil(chunk.length / WORD_BYTES) * WORD_BYTES);
  let line = LENGTH_LETTERS[chunk.length - 1]!;
  for (let offset = 0; offset < padded.length; offset += WORD_BYTES) {
    let digits = "";
    for (let word = padded.readUInt32BE(offset); digits.length < WORD_DIGITS; word = Math.floor(word / BASE85.length))
      digits = BASE85[word % BASE85.length] + digits;
    line += digits;
  }
  return `${line}\n`;
}

/** The lines of one direction of a "GIT binary patch". */
export function* binaryLiteral(bytes: Buffer): Generator<string> {
  const packed = loadPackage<typeof Zlib>("node:zlib").deflateSync(bytes);
  yield `literal ${bytes.length}\n`;
  for (let offset = 0; offset < packed.length; offset += LENGTH_LETTERS.length)
    yield base85Line(packed.subarray(offset, offset + LENGTH_LETTERS.length));
  yield "\n";
}
