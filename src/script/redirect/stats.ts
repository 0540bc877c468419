import { type BigIntStats, constants, type Stats } from "node:fs";
import { disk } from "../../base/disk.ts";
import type { Entry } from "../../change/entry.ts";
import type { Overlay } from "../../stage/overlay.ts";

/** Far above the inode numbers that file systems give out, and still exact as a number. */
const FIRST_STAGED_INODE = 2 ** 52;
const BLOCK_BYTES = 512;
const NS_PER_MS = 1_000_000n;
const LINK_MODE = 0o777;
const TIMES = ["atime", "mtime", "ctime", "birthtime"] as const;

const inodes = new Map<string | undefined, number>();
const stagedTimes = new WeakMap<object, number>();
let latestTime = 0;
let bigIntPrototype: object | undefined;

function inodeOf(file: string | undefined): number {
  if (!inodes.has(file)) inodes.set(file, FIRST_STAGED_INODE + inodes.size);
  return inodes.get(file)!;
}

/** When this version was first looked at. No two are equal, so a cache that goes by time sees every write. */
function timeOf(entry: Entry): number {
  const version = entry.kind === "file" ? entry.content : entry;
  if (!stagedTimes.has(version)) stagedTimes.set(version, (latestTime = Math.max(Date.now(), latestTime + 1)));
  return stagedTimes.get(version)!;
}

function modeAndSize(entry: Entry, folderSize: number): [number, number] {
  switch (entry.kind) {
    case "file":
      return [constants.S_IFREG | entry.mode, entry.content.size];
    case "directory":
      return [constants.S_IFDIR | entry.mode, folderSize];
    case "symlink":
      return [constants.S_IFLNK | LINK_MODE, Buffer.byteLength(entry.target)];
    default:
      return [constants.S_IFCHR, 0];
  }
}

/** A fresh Stats object for the entry at `file`, which is undefined once an open file has lost its name. */
export function statsOf(
  { base, project }: Overlay,
  file: string | undefined,
  entry: Entry,
  bigint = false,
): Stats | BigIntStats {
  const before = file === undefined ? undefined : base.entry(file);
  const onDisk = before?.kind === entry.kind ? base.stats(file!) : undefined;
  const exact = bigint && before === entry && disk.lstatSync(file!, { bigint, throwIfNoEntry: false });
  if (exact) return exact;
  const model = onDisk ?? base.stats(project.root)!;
  const keepsTimes =
    before === entry || (before?.kind === "file" && entry.kind === "file" && before.content === entry.content);
  const [mode, size] = modeAndSize(entry, model.size);
  const numbers = {
    dev: model.dev,
    mode,
    nlink: onDisk?.nlink ?? (file === undefined ? 0 : 1),
    uid: onDisk?.uid ?? process.geteuid?.() ?? 0,
    gid: onDisk?.gid ?? process.getegid?.() ?? 0,
    rdev: 0,
    blksize: model.blksize,
    ino: onDisk?.ino ?? inodeOf(file),
    size,
    blocks: before === entry ? model.blocks : Math.ceil(size / BLOCK_BYTES),
  };
  const prototype = bigint
    ? (bigIntPrototype ??= Object.getPrototypeOf(disk.lstatSync(project.root, { bigint })))
    : Object.getPrototypeOf(model);
  const fields: Record<string, number | bigint | Date> = bigint
    ? Object.fromEntries(Object.entries(numbers).map(([name, value]) => [name, BigInt(value)]))
    : numbers;
  for (const name of TIMES) {
    const ms = onDisk && (keepsTimes || name === "birthtime") ? onDisk[`${name}Ms`] : timeOf(entry);
    fields[`${name}Ms`] = bigint ? BigInt(Math.floor(ms)) : ms;
    if (bigint) fields[`${name}Ns`] = BigInt(Math.floor(ms)) * NS_PER_MS;
    fields[name] = new Date(Math.round(ms));
  }
  return Object.setPrototypeOf(fields, prototype) as Stats | BigIntStats;
}
