import type { Stats } from "node:fs";

/** A stamp is what lstat said of one entry, as so many numbers in a row of a Float64Array. */
export const FIELD = { size: 0, mtime: 1, ctime: 2, inode: 3, mode: 4, uid: 5, gid: 6 } as const;
export const STAMP_LENGTH = 7;

export type StampFields = Pick<Stats, "size" | "mtimeMs" | "ctimeMs" | "ino" | "mode">;

const SECOND_MS = 1000;
/** FAT counts in steps of two seconds. A clock that shows fractions of a second ticks every 16 ms at the slowest. */
const TICK_MS = { coarse: 3000, fine: 100 };

/**
 * Write "a", scan, write "b", all within one tick of the file system's clock: size and times are the same, and the bytes are
 * not. So a stamp that young is spoiled, and the entry is read again next time.
 */
export function isTooYoung({ mtimeMs, ctimeMs }: StampFields, scanBegan: number): boolean {
  const tick = mtimeMs % SECOND_MS === 0 || ctimeMs % SECOND_MS === 0 ? TICK_MS.coarse : TICK_MS.fine;
  return ctimeMs > scanBegan - tick || Math.abs(mtimeMs - scanBegan) < tick;
}

export function writeStamp(stamps: Float64Array, index: number, stats: Stats, scanBegan: number): void {
  stamps.set(
    [stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino, stats.mode, stats.uid, stats.gid],
    index * STAMP_LENGTH,
  );
  if (isTooYoung(stats, scanBegan)) spoilStamp(stamps, index);
}

/** NaN equals nothing. */
export function spoilStamp(stamps: Float64Array, index: number): void {
  stamps[index * STAMP_LENGTH + FIELD.ctime] = NaN;
}

export function stampHolds(stamps: Float64Array, index: number, stats: StampFields | undefined): boolean {
  const at = index * STAMP_LENGTH;
  return (
    stats !== undefined &&
    stamps[at + FIELD.ctime] === stats.ctimeMs &&
    stamps[at + FIELD.mtime] === stats.mtimeMs &&
    stamps[at + FIELD.size] === stats.size &&
    stamps[at + FIELD.inode] === stats.ino &&
    stamps[at + FIELD.mode] === stats.mode
  );
}

export function stampAt(stamps: Float64Array, index: number): Float64Array {
  return stamps.subarray(index * STAMP_LENGTH, (index + 1) * STAMP_LENGTH);
}
