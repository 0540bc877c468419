// Node's rules for the arguments of node:fs.
import { isUtf8 } from "node:buffer";
import { constants } from "node:fs";
import { fileURLToPath } from "node:url";
import { disk } from "../../base/disk.ts";
import { TxError } from "../../base/error.ts";
import { PERMISSION_BITS } from "../../change/entry.ts";
import { assertNotAborted, invalidType, invalidValue, outOfRange } from "./errors.ts";

export type AnyFunction = (...args: unknown[]) => unknown;

/** Every option that some call takes. */
export interface Options {
  encoding?: BufferEncoding | "buffer" | null;
  flag?: unknown;
  mode?: unknown;
  signal?: AbortSignal;
  bigint?: boolean;
  throwIfNoEntry?: boolean;
  withFileTypes?: boolean;
  recursive?: boolean;
  force?: boolean;
}

const MAX_UINT32 = 2 ** 32 - 1;

export function pathArgument(value: unknown): string {
  if (typeof value === "string" && !value.includes("\0")) return value.toWellFormed();
  if (ArrayBuffer.isView(value) && !(value instanceof DataView)) {
    const bytes = bytesOf(value);
    if (isUtf8(bytes)) return pathArgument(bytes.toString());
    throw new TxError(
      "ENCODING",
      `the path ${JSON.stringify(bytes.toString())} is not UTF-8`,
      "Leave that path out, or rename it outside txedit first.",
    );
  }
  if ((value as URL | undefined)?.href && (value as URL).protocol) return pathArgument(fileURLToPath(value as URL));
  // Node refuses whatever is left, in its own words.
  disk.accessSync(value as string);
  throw invalidType("path", "of type string or an instance of Buffer or URL", value);
}

export function optionsArgument(value: unknown): Options {
  if (value === undefined || value === null || typeof value === "function") return {};
  if (typeof value !== "string" && typeof value !== "object")
    throw invalidType("options", "one of type string or object", value);
  const options = (typeof value === "string" ? { encoding: value } : value) as Options;
  const { encoding } = options;
  if (encoding && encoding !== "buffer" && !Buffer.isEncoding(encoding))
    throw invalidValue("encoding", encoding, "is invalid encoding");
  assertNotAborted(options.signal);
  return options;
}

export function integerArgument(name: string, value: unknown, min = 0, max = Number.MAX_SAFE_INTEGER): number {
  if (typeof value !== "number") throw invalidType(name, "of type number", value);
  if (!Number.isInteger(value)) throw outOfRange(name, "an integer", value);
  if (value < min || value > max) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
  return value;
}

/** A length for truncate, which takes a negative one for zero. */
export function lengthArgument(value: unknown): number {
  return Math.max(0, integerArgument("len", value === undefined ? 0 : value, Number.MIN_SAFE_INTEGER));
}

export function modeArgument(value: unknown, fallback?: number): number {
  const mode = value ?? fallback;
  if (typeof mode !== "string") return integerArgument("mode", mode, 0, MAX_UINT32) & PERMISSION_BITS;
  if (/^[0-7]+$/.test(mode)) return Number.parseInt(mode, 8) & PERMISSION_BITS;
  throw invalidValue("mode", mode, "must be a 32-bit unsigned integer or an octal string");
}

export function flagsArgument(value: unknown): number {
  const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY } = constants;
  if (typeof value === "number") return value;
  const flags = value ?? "r";
  if (typeof flags !== "string" || !/^(r|rs|sr|w|wx|xw|a|ax|xa|as|sa)\+?$/.test(flags))
    throw invalidValue("flags", flags);
  const oneWay = flags.includes("r") ? O_RDONLY : O_WRONLY;
  let bits = flags.includes("+") ? O_RDWR : oneWay;
  if (flags.includes("w")) bits |= O_CREAT | O_TRUNC;
  if (flags.includes("a")) bits |= O_CREAT | O_APPEND;
  return flags.includes("x") ? bits | O_EXCL : bits;
}

/** A view of the caller's own memory: copy it before keeping it. */
export function bytesOf(data: unknown, encoding?: unknown, name = "data"): Buffer {
  if (ArrayBuffer.isView(data)) return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  if (typeof data === "string")
    return Buffer.from(data, typeof encoding === "string" && Buffer.isEncoding(encoding) ? encoding : "utf8");
  throw invalidType(name, "of type string or an instance of Buffer, TypedArray, or DataView", data);
}

/** A name or a path in the encoding that the caller asked for. */
export function encodeName(name: string, { encoding }: Options): string | Buffer {
  if (!encoding || encoding === "utf8") return name;
  return encoding === "buffer" ? Buffer.from(name) : Buffer.from(name).toString(encoding);
}
