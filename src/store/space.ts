// Gives a store's unused pages back to the disk. Every write here is an ordinary journalled transaction, so running out
// of room, or dying, loses nothing.
import path from "node:path";
import { disk, freeBytes } from "../base/disk.ts";
import type { Database } from "./database.ts";
import { isDiskFull, releaseReserve, reservedBytes } from "./reserve.ts";

/** SQLite's number for a file that can be shortened a few pages at a time. */
const INCREMENTAL = 2;
const LARGEST_PORTION = 4096;
/** A rewrite makes a copy first. Past this size the copy goes into a temporary file, where there is room for one. */
const COPIED_IN_MEMORY_BYTES = 64 << 20;

function pragma(database: Database, name: string): number {
  return database.get<Record<string, number>>(`PRAGMA ${name}`)![name]!;
}

export function fileBytes(database: Database): number {
  return disk.statSync(database.file).size;
}

/** What the file holds for later use. */
export function unusedBytes(database: Database): number {
  return pragma(database, "freelist_count") * pragma(database, "page_size");
}

export function usedBytes(database: Database): number {
  return fileBytes(database) - unusedBytes(database);
}

/** It takes effect on a database with no table yet, or with the next rewrite. */
export function makeShrinkable(database: Database): void {
  database.exec(`PRAGMA auto_vacuum = ${INCREMENTAL}`);
}

/** False for a store of the first release, until it has been rewritten once. */
export function isShrinkable(database: Database): boolean {
  return pragma(database, "auto_vacuum") === INCREMENTAL;
}

/** Calls `work`, which is one transaction, until `total` items are done. Less room makes smaller portions. */
export function inPortions(database: Database, total: number, work: (start: number, end: number) => void): void {
  let portion = LARGEST_PORTION;
  for (let start = 0; start < total;) {
    const end = Math.min(total, start + portion);
    try {
      work(start, end);
      start = end;
      portion = Math.min(LARGEST_PORTION, portion + Math.ceil(portion / 2));
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      if (releaseReserve(path.dirname(database.file)) > 0) continue;
      if (end - start === 1) throw error;
      portion = Math.ceil((end - start) / 4);
    }
  }
}

/** Moves pages from the end of a shrinkable file into its gaps, and cuts the end off. It needs room for a few pages. */
export function shrink(database: Database): void {
  inPortions(database, pragma(database, "freelist_count"), (start, end) =>
    // As a query, since each row that is read moves one page.
    database.transaction(() => database.all(`PRAGMA incremental_vacuum(${end - start})`)),
  );
}

function vacuum(database: Database, copyIn: "FILE" | "MEMORY"): boolean {
  try {
    database.exec(`PRAGMA temp_store = ${copyIn}; VACUUM`);
    return true;
  } catch (error) {
    // A sandbox may have no temporary folder to write to.
    if (isDiskFull(error) || copyIn === "FILE") return false;
    throw error;
  }
}

/**
 * Writes the file afresh, which leaves no trace of what was removed and makes it shrinkable. Its journal needs as much
 * room as the store uses. Without that room it changes nothing, and gives false.
 */
export function rewrite(database: Database): boolean {
  const folder = path.dirname(database.file);
  const used = usedBytes(database);
  const missing = used - freeBytes(folder);
  if (missing > reservedBytes(folder)) return false;
  if (missing > 0) releaseReserve(folder);
  if (!isShrinkable(database)) makeShrinkable(database);
  return (used > COPIED_IN_MEMORY_BYTES && vacuum(database, "FILE")) || vacuum(database, "MEMORY");
}
