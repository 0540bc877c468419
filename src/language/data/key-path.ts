import { TxError } from "../../base/error.ts";
import { clip, printable } from "../../base/wording.ts";

/** A name in an object, or an index in a list. */
export type KeyPart = string | number;
export type KeyPath = readonly KeyPart[];
/** `a.b[0].c`, with quotes around a part that holds a dot, a bracket or a space; or the same parts in an array. */
export type Key = string | KeyPath;

const MAX_PARTS = 200;
const SHOWN_LENGTH = 200;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'`;
const BARE = String.raw`[^.[\]"'\s](?:[^.[\]]*[^.[\]\s])?`;
const PART = new RegExp(String.raw`(?:^|(?<!^)\.)(${QUOTED}|${BARE})|\[(?:(\d+)|(${QUOTED}))\]`, "gy");

function badKey(shown: string): TxError {
  const hint =
    `Write a.b[0].c, with quotes around a part that holds a dot or a bracket: 'exports."./a.js"' in a shell. ` +
    "An index counts from 0, and the list's length appends.";
  return new TxError("SCRIPT", `${printable(clip(shown, SHOWN_LENGTH))} is not a key`, hint);
}

function unquoted(written: string): string {
  if (written.startsWith("'")) return written.slice(1, -1);
  if (!written.startsWith('"')) return written;
  try {
    return JSON.parse(written) as string;
  } catch {
    throw badKey(written);
  }
}

function partsOf(key: string): KeyPath {
  const matches = [...key.matchAll(PART)];
  const isWhole = key !== "" && matches.map(([written]) => written).join("") === key;
  if (!isWhole) throw badKey(key || '""');
  return matches.map(([, name, index, bracketed]) => (index ? Number(index) : unquoted(name ?? bracketed!)));
}

function isPart(part: unknown): boolean {
  return typeof part === "string" || (Number.isSafeInteger(part) && (part as number) >= 0);
}

export function parseKey(key: Key): KeyPath {
  const parts = typeof key === "string" ? partsOf(key) : key;
  if (!Array.isArray(parts)) throw badKey(String(key));
  if (!Array.from(parts).every(isPart)) throw badKey(`[${parts.map(String).join(", ")}]`);
  if (parts.length <= MAX_PARTS) return parts;
  throw new TxError("LIMIT", `the key has more than ${MAX_PARTS} parts`, "Change this file as text, with an edit.");
}

/** The key as it would be typed. */
export function keyText(keys: KeyPath): string {
  const written = keys.map((part, index) => {
    if (typeof part === "number") return `[${part}]`;
    const name = /^[^.[\]"'\s]+$/.test(part) ? part : JSON.stringify(part);
    return index === 0 ? name : `.${name}`;
  });
  return printable(clip(written.join(""), SHOWN_LENGTH)) || "the top level";
}
