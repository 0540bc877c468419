import { isAscii, isUtf8 } from "node:buffer";
import type IconvLite from "iconv-lite";
import { TxError } from "../base/error.ts";
import { loadPackage } from "../base/packages.ts";

/**
 * `name` is "utf8", "utf16le", "utf16be", "unknown" or a legacy name such as "shift_jis". In unknown text each byte
 * above 0x7f stands as the lone surrogate U+DC00 + byte: no real text holds those, so the bytes come back exactly.
 */
export interface Encoding {
  readonly name: string;
  readonly bom: boolean;
}

export interface DecodedText {
  readonly text: string;
  readonly encoding: Encoding;
}

export const UTF8: Encoding = { name: "utf8", bom: false };
export const UNKNOWN_ENCODING: Encoding = { name: "unknown", bom: false };
export const BOM = "\ufeff";

const BOM_BYTES: Record<string, Buffer> = {
  utf8: Buffer.of(0xef, 0xbb, 0xbf),
  utf16le: Buffer.of(0xff, 0xfe),
  utf16be: Buffer.of(0xfe, 0xff),
};
const ALIASES: Record<string, string> = {
  utf8: "utf8",
  utf16: "utf16le",
  utf16le: "utf16le",
  ucs2: "utf16le",
  utf16be: "utf16be",
};
const NOT_CHARACTER_SETS = ["base64", "hex", "constructor"];
const RAW_BYTE_BASE = 0xdc00;
const NEITHER_ASCII_NOR_RAW = /[^\0-\x7f\udc80-\udcff]/u;
/** As far as git looks for a NUL before it calls a file text. */
const BINARY_SNIFF_BYTES = 8000;

const iconv = (): typeof IconvLite => loadPackage("iconv-lite");

/** The encoding that a name stands for, such as "Shift-JIS", "utf-16le" or "utf-8-bom". */
export function findEncoding(name: string): Encoding | undefined {
  const key = name.toLowerCase().replace(/[^a-z0-9]/g, "");
  const plain = key.replace(/(?:bom|sig)$/, "");
  const unicode = Object.hasOwn(ALIASES, plain) ? ALIASES[plain] : undefined;
  if (unicode) return { name: unicode, bom: unicode !== "utf8" || key !== plain };
  const known: boolean = !NOT_CHARACTER_SETS.includes(key) && iconv().encodingExists(name);
  return known ? { name: name.toLowerCase(), bom: false } : undefined;
}

/** As findEncoding, for a name that the user gave. */
export function encodingNamed(name: string): Encoding {
  const encoding = typeof name === "string" ? findEncoding(name) : undefined;
  if (encoding) return encoding;
  throw new TxError(
    "ENCODING",
    `"${name}" is not an encoding that txedit knows`,
    'Use a name such as "utf-8", "utf-16le", "latin1", "windows-1252", "shift_jis" or "gbk".',
  );
}

export function isUnicode(encoding: Encoding): boolean {
  return Object.hasOwn(BOM_BYTES, encoding.name);
}

function bomOf(bytes: Buffer): string | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return "utf8";
  // FF FE 00 00 starts UTF-32, which is left as binary.
  if (bytes.length % 2 !== 0 || (bytes[2] === 0 && bytes[3] === 0)) return undefined;
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf16le";
  return bytes[0] === 0xfe && bytes[1] === 0xff ? "utf16be" : undefined;
}

export function isUtf16(bytes: Buffer): boolean {
  return bomOf(bytes)?.startsWith("utf16") ?? false;
}

export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, BINARY_SNIFF_BYTES).includes(0) && !isUtf16(bytes);
}

export function decodeRaw(bytes: Buffer): string {
  const units = Buffer.alloc(bytes.length * 2);
  bytes.forEach((byte, index) => units.writeUInt16LE(byte < 0x80 ? byte : RAW_BYTE_BASE + byte, index * 2));
  return units.toString("utf16le");
}

function decodeAs(name: string, body: Buffer): string {
  if (name === "utf8" || name === "utf16le") return body.toString(name);
  if (name === "utf16be") return Buffer.from(body).swap16().toString("utf16le");
  return name === "unknown" ? decodeRaw(body) : iconv().decode(body, name, { stripBOM: false });
}

function encodeAs(name: string, text: string): Buffer {
  if (name === "utf8" || name === "utf16le") return Buffer.from(text, name);
  if (name === "utf16be") return Buffer.from(text, "utf16le").swap16();
  // Latin-1 keeps the low byte of each unit, which is the raw byte.
  return name === "unknown" ? Buffer.from(text, "latin1") : iconv().encode(text, name, { addBOM: false });
}

/** The text in that encoding, or undefined unless writing it back would give the same bytes. */
export function decodeExactly(bytes: Buffer, encoding: Encoding): DecodedText | undefined {
  if (encoding.name.startsWith("utf16") && bytes.length % 2 !== 0) return undefined;
  const bom = bomOf(bytes) === encoding.name;
  const body = bom ? bytes.subarray(BOM_BYTES[encoding.name]!.length) : bytes;
  const text = decodeAs(encoding.name, body);
  return encodeAs(encoding.name, text).equals(body) ? { text, encoding: { name: encoding.name, bom } } : undefined;
}

/** Lossless for any bytes: `encode` gives them back. The BOM is kept out of the text. */
export function decode(bytes: Buffer): DecodedText {
  if (isAscii(bytes)) return { text: bytes.toString("latin1"), encoding: UTF8 };
  const marked = bomOf(bytes);
  const body = marked ? bytes.subarray(BOM_BYTES[marked]!.length) : bytes;
  let name = marked ?? "utf8";
  if (name === "utf8" && !isUtf8(body)) name = "unknown";
  return { text: decodeAs(name, body), encoding: { name, bom: marked !== undefined } };
}

export function encode(text: string, encoding: Encoding): Buffer {
  const body = encodeAs(encoding.name, text);
  return encoding.bom ? Buffer.concat([BOM_BYTES[encoding.name] ?? BOM_BYTES.utf8!, body]) : body;
}

/** For a reader, who would take U+FFFD for damage: each byte of an unknown encoding as \xE9. */
export function withRawBytesSpelt(text: string): string {
  return text.replace(/\p{Surrogate}/gu, (unit) => `\\x${Buffer.from(unit, "latin1").toString("hex").toUpperCase()}`);
}

/** True for text that was read from a file of unknown encoding and has gained nothing but ASCII since. */
export function holdsRawBytes(text: string): boolean {
  return !text.isWellFormed() && !NEITHER_ASCII_NOR_RAW.test(text);
}

/** In Shift-JIS, GBK and Big5 a character's second byte can look like ASCII, so this offset may lie inside one. */
export function maySplitCharacter(text: string, offset: number): boolean {
  let run = 0;
  while (text.charCodeAt(offset - 1 - run) >= RAW_BYTE_BASE) run++;
  return run % 2 === 1 && /[@-~]/.test(text[offset] ?? "");
}

/** Refuses text that the encoding would alter. */
export function assertEncodable(text: string, encoding: Encoding, path: string): void {
  if (encoding.name === "unknown") {
    const foreign = NEITHER_ASCII_NOR_RAW.exec(text)?.[0];
    if (foreign === undefined) return;
    throw new TxError(
      "ENCODING",
      `${path} is not UTF-8 and its encoding is unknown, so "${foreign}" has no safe bytes there`,
      'Name the encoding, as in { encoding: "shift_jis" } or "windows-1252", or as charset in .editorconfig; or write ASCII only.',
    );
  }
  if (encoding.name === "utf8" && !text.isWellFormed()) {
    throw new TxError(
      "ENCODING",
      `the text for ${path} holds half a character, or bytes from a file of another encoding`,
      "Do not cut inside an emoji. For text from a legacy file, name its encoding: tx.read(path, { encoding }).",
    );
  }
  const survives = (part: string): boolean => decodeAs(encoding.name, encodeAs(encoding.name, part)) === part;
  if (isUnicode(encoding) || survives(text)) return;
  const lost = Array.from(text).find((character) => !survives(character));
  throw new TxError(
    "ENCODING",
    `${path} is ${encoding.name}, which has no "${lost ?? text}"`,
    'Use another character, or convert the file: tx.write(path, text, { encoding: "utf-8" }).',
  );
}
