// Plain file work for a checkout. Like all of this folder it uses node:fs, so its callers run it in `withRealDisk`.
import fs, { type Dirent } from "node:fs";
import path from "node:path";
import { errorCode } from "../base/error.ts";
import { defaultMode, PERMISSION_BITS } from "../change/entry.ts";
import { quickStat } from "../snapshot/quick-stat.ts";
import type { StampFields } from "../snapshot/stamps.ts";
import { lstatIfPresent } from "../tree/disk-entry.ts";
import { whyUnreadable } from "../tree/unreachable.ts";

export const OWNER_RIGHTS = 0o700;
export const MS_PER_SECOND = 1000;
/** A smaller file is copied sooner through a buffer. Only macOS clones faster than that. */
const CLONED_FROM_BYTES = process.platform === "darwin" ? 0 : 64 * 1024;
const GONE = ["ENOENT", "ENOTDIR"];
const HASH = { low: 0x9e3779b1, high: 0x85ebca6b, shift: 15, wordSize: 2 ** 32, highBits: 0x1fffff };
const buffer = Buffer.allocUnsafe(CLONED_FROM_BYTES + 1);
const fields = new Float64Array(5);
const words = new Uint32Array(fields.buffer);

/** What lstat said, folded into one number, so that the record of a large tree loads quickly. */
export function stampOf({ ino, size, mode, mtimeMs, ctimeMs }: StampFields): number {
  fields[0] = ino;
  fields[1] = size;
  fields[2] = mode;
  fields[3] = mtimeMs;
  fields[4] = ctimeMs;
  let low = 1;
  let high = 1;
  for (let index = 0; index < words.length; index++) {
    low = Math.imul(low ^ (low >>> HASH.shift) ^ words[index]!, HASH.low);
    high = Math.imul(high ^ (high >>> HASH.shift) ^ low, HASH.high);
  }
  return (high & HASH.highBits) * HASH.wordSize + (low >>> 0);
}

export function hasStamp(file: string, stamp: number | string | undefined): boolean {
  const stats = quickStat(file);
  return stats !== undefined && stampOf(stats) === stamp;
}

export function hasKind({ mode }: StampFields, kind: "S_IFREG" | "S_IFDIR" | "S_IFLNK"): boolean {
  return (mode & fs.constants.S_IFMT) === fs.constants[kind];
}

export function isGone(error: unknown): boolean {
  return GONE.includes(errorCode(error) ?? "");
}

/** What `work` gives, or undefined where the path that it reads has gone or cannot be read. */
export function ifReadable<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (isGone(error) || whyUnreadable(error)) return undefined;
    throw error;
  }
}

export function entriesOf(folder: string): Dirent[] {
  return ifReadable(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** Removes whatever stands there, also where a command took its owner's rights away. It follows no link. */
export function removeTree(file: string | Buffer): void {
  const stats = ifReadable(() => fs.lstatSync(file, { throwIfNoEntry: false }));
  if (!stats) return;
  if (!stats.isDirectory()) return fs.unlinkSync(file);
  if ((stats.mode & OWNER_RIGHTS) !== OWNER_RIGHTS) fs.chmodSync(file, OWNER_RIGHTS);
  removeInside(file);
  fs.rmdirSync(file);
}

/** Empties a folder, apart from the names that `stays` picks. It also reaches names that are not UTF-8. */
export function removeInside(folder: string | Buffer, stays?: (name: string) => boolean): void {
  for (const name of fs.readdirSync(folder, "buffer"))
    if (!stays?.(name.toString())) removeTree(Buffer.concat([Buffer.from(folder), Buffer.from(path.sep), name]));
}

/** Makes a real folder stand there, in place of anything else. */
export function ensureFolder(folder: string): void {
  if (lstatIfPresent(folder)?.isDirectory()) return;
  removeTree(folder);
  fs.mkdirSync(folder);
}

export function setTime(file: string, time: number): void {
  fs.utimesSync(file, time / MS_PER_SECOND, time / MS_PER_SECOND);
}

/** Writes a new file. It never writes through a link, or into a file that has another name. */
export function createFile(file: string, bytes: Uint8Array, mode: number, time?: number): void {
  const isNarrowed = (mode & PERMISSION_BITS & ~defaultMode("directory")) !== 0;
  const descriptor = fs.openSync(file, "wx", mode & PERMISSION_BITS);
  try {
    for (let done = 0; done < bytes.length;) done += fs.writeSync(descriptor, bytes, done);
    if (isNarrowed) fs.fchmodSync(descriptor, mode & PERMISSION_BITS);
    if (time !== undefined) fs.futimesSync(descriptor, time / MS_PER_SECOND, time / MS_PER_SECOND);
  } finally {
    fs.closeSync(descriptor);
  }
}

function readSmall(file: string, size: number): Buffer | undefined {
  if (size >= CLONED_FROM_BYTES) return undefined;
  const descriptor = fs.openSync(file, "r");
  try {
    return fs.readSync(descriptor, buffer, 0, buffer.length, 0) === size ? buffer.subarray(0, size) : undefined;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Copies to a new file, as a clone where the file system has them. A hard link would let writes through. */
export function copyFile(from: string, to: string, { size, mode, mtimeMs }: StampFields, time = mtimeMs): void {
  const bytes = readSmall(from, size);
  if (bytes) return createFile(to, bytes, mode, time);
  fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL);
  setTime(to, time);
}

/** Windows lets any user make a junction to a folder, where a symlink takes a privilege. */
export function makeLink(target: string, file: string): void {
  const isJunction = process.platform === "win32" && path.isAbsolute(target) && fs.existsSync(target + path.sep);
  fs.symlinkSync(target, file, isJunction ? "junction" : undefined);
}
