import type Zlib from "node:zlib";
import { TxError } from "../base/error.ts";
import { loadPackage } from "../base/packages.ts";
import { byteSize } from "../base/wording.ts";
import { BASE85, LENGTH_LETTERS } from "../change/git-binary.ts";
import { badPatch, type BinaryHunk } from "./model.ts";

const GROUP = { digits: 5, bytes: 4, limit: 2 ** 32 };
const HUNK_HEADER = /^(literal|delta) (\d+)\s*$/;
const HIGH_BIT = 0x80;
const COPY = { offsetBytes: 4, sizeBytes: 3, sizeWhenZero: 0x10000 };
const REMAKE_HINT = "Make the patch again with `git diff --binary`, and pass it on unchanged.";

function decodeLine(line: string, index: number): Buffer {
  const length = LENGTH_LETTERS.indexOf(line[0]!) + 1;
  const groups = Math.ceil(length / GROUP.bytes);
  const damaged = (): TxError => badPatch(index, "this line of binary data is damaged", REMAKE_HINT);
  if (length === 0 || line.length !== 1 + groups * GROUP.digits) throw damaged();
  const bytes = Buffer.alloc(groups * GROUP.bytes);
  for (let group = 0; group < groups; group++) {
    let value = 0;
    for (let place = 1; place <= GROUP.digits; place++) {
      const digit = BASE85.indexOf(line[group * GROUP.digits + place]!);
      value = digit < 0 ? Infinity : value * BASE85.length + digit;
    }
    if (value >= GROUP.limit) throw damaged();
    bytes.writeUInt32BE(value, group * GROUP.bytes);
  }
  return bytes.subarray(0, length);
}

/** Reads what follows "GIT binary patch": the forward hunk, and past the reverse one. */
export function readBinaryHunk(lines: readonly string[], first: number): { binary: BinaryHunk; end: number } {
  const header = HUNK_HEADER.exec(lines[first] ?? "");
  if (!header) throw badPatch(first, "a binary patch must go on with `literal N` or `delta N`", REMAKE_HINT);
  const parts: Buffer[] = [];
  let index = first + 1;
  for (; lines[index]?.trim(); index++) parts.push(decodeLine(lines[index]!.trimEnd(), index));
  if (HUNK_HEADER.test(lines[index + 1] ?? ""))
    for (index++; lines[index]?.trim() && !lines[index]!.startsWith("diff ");) index++;
  return {
    binary: { kind: header[1] as BinaryHunk["kind"], size: Number(header[2]), deflated: Buffer.concat(parts) },
    end: index,
  };
}

function damagedData(path: string): TxError {
  return new TxError("BAD_PATCH", `the binary data for ${path} is damaged or cut off`, REMAKE_HINT);
}

function assertWithin(size: number, limit: number, path: string): void {
  if (size > limit) {
    throw new TxError(
      "LIMIT",
      `${path} would be ${byteSize(size)}, past the limit of ${byteSize(limit)}`,
      "Leave that file out, or raise limits.stagedBytes in txedit.json.",
    );
  }
}

/** Git's delta: two sizes, then instructions that copy from the base or insert their own bytes. */
function applyDelta(base: Buffer, delta: Buffer, limit: number, path: string): Buffer {
  let at = 0;
  const next = (): number => {
    if (at >= delta.length) throw damagedData(path);
    return delta[at++]!;
  };
  const readSize = (): number => {
    let size = 0;
    for (let scale = 1, byte = HIGH_BIT; byte & HIGH_BIT; scale *= HIGH_BIT)
      size += ((byte = next()) % HIGH_BIT) * scale;
    if (!Number.isSafeInteger(size)) throw damagedData(path);
    return size;
  };
  const readSparse = (present: number, bytes: number): number => {
    let value = 0;
    for (let byte = 0; byte < bytes; byte++) if (present & (1 << byte)) value += next() * 2 ** (8 * byte);
    return value;
  };
  if (readSize() !== base.length) throw damagedData(path);
  const size = readSize();
  assertWithin(size, limit, path);
  const result = Buffer.alloc(size);
  let filled = 0;
  while (at < delta.length) {
    const code = next();
    const copies = code >= HIGH_BIT;
    const start = copies ? readSparse(code, COPY.offsetBytes) : at;
    const length = copies ? readSparse(code >> COPY.offsetBytes, COPY.sizeBytes) || COPY.sizeWhenZero : code;
    const source = copies ? base : delta;
    if (length === 0 || start + length > source.length || filled + length > size) throw damagedData(path);
    filled += source.copy(result, filled, start, start + length);
    if (!copies) at += length;
  }
  if (filled !== size) throw damagedData(path);
  return result;
}

export function applyBinaryHunk(base: Buffer, hunk: BinaryHunk, limit: number, path: string): Buffer {
  const { kind, size, deflated } = hunk;
  assertWithin(size, limit, path);
  let data: Buffer;
  try {
    data = loadPackage<typeof Zlib>("node:zlib").inflateSync(deflated, { maxOutputLength: size + 1 });
  } catch {
    throw damagedData(path);
  }
  if (data.length !== size) throw damagedData(path);
  return kind === "literal" ? data : applyDelta(base, data, limit, path);
}
