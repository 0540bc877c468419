// On a full disk even removing a row needs room for SQLite's journal. So some room is set aside while there is any.
import type Crypto from "node:crypto";
import path from "node:path";
import { disk, freeBytes, PRIVATE_FILE } from "../base/disk.ts";
import { errorCode, TxError } from "../base/error.ts";
import { loadPackage } from "../base/packages.ts";

const FILE = "reserve";
const RESERVE_BYTES = 4 << 20;
const SHARE_OF_FREE_SPACE = 0.1;
/** The reserve grows and shrinks by at least this much, which is enough for a small file or a small transaction. */
const SLICE_BYTES = 64 << 10;
/** SQLite reports a spent quota as a failed write. Where blocks are allotted late, a full disk fails the sync. */
const DISK_FULL_CODES = ["ENOSPC", "EDQUOT", "SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_FSYNC"];

/** True when the error, or one that caused it, comes of a full disk or a spent quota. */
export function isDiskFull(error: unknown): boolean {
  if (DISK_FULL_CODES.includes(errorCode(error) ?? "")) return true;
  return error instanceof Error && isDiskFull(error.cause);
}

export function reservedBytes(folder: string): number {
  return disk.statSync(path.join(folder, FILE), { throwIfNoEntry: false })?.size ?? 0;
}

/** Sets room aside in a store's folder. When the reserve stands already, this costs one `stat`. */
export function keepReserve(folder: string): void {
  const reserved = reservedBytes(folder);
  if (reserved > RESERVE_BYTES - SLICE_BYTES) return;
  const wanted = Math.min(RESERVE_BYTES, Math.floor(freeBytes(folder) * SHARE_OF_FREE_SPACE));
  if (wanted - reserved < SLICE_BYTES) return;
  // Zeros would take no room on a file system that compresses.
  const filling = loadPackage<typeof Crypto>("node:crypto").randomBytes(wanted - reserved);
  try {
    disk.appendFileSync(path.join(folder, FILE), filling, { mode: PRIVATE_FILE });
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    // A quota is not seen in the free space, and the reserve must not take the last of it.
    releaseReserve(folder);
  }
}

/** Gives the whole reserve to the disk, and tells how many bytes that was. */
export function releaseReserve(folder: string): number {
  const reserved = reservedBytes(folder);
  disk.rmSync(path.join(folder, FILE), { force: true });
  return reserved;
}

/** Runs a small write that can be repeated. On a full disk it gets as much of the reserve as it needs. */
export function withReserve<T>(folder: string, write: () => T): T {
  for (let slice = SLICE_BYTES; ; slice *= 2) {
    try {
      return write();
    } catch (error) {
      const reserved = isDiskFull(error) ? reservedBytes(folder) : 0;
      if (reserved === 0) throw error;
      if (reserved > slice) disk.truncateSync(path.join(folder, FILE), reserved - slice);
      else releaseReserve(folder);
    }
  }
}

/** For a failure of work that must come before any room can be made, where it is no use to suggest `txedit gc`. */
export function explainIfDiskFull(error: unknown, folder: string, work: string): unknown {
  if (!isDiskFull(error)) return error;
  const hint = `Free about 1 MB on the disk that holds ${folder}, then run the command again.`;
  return new TxError("IO", `the disk is too full even to ${work}`, hint).causedBy(error);
}
