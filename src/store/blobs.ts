import type Zlib from "node:zlib";
import { inBatches } from "../base/collections.ts";
import { loadPackage } from "../base/packages.ts";
import { Content, sha256 } from "../change/content.ts";
import { DamagedStore, type Database } from "./database.ts";

const PACKING = { raw: 0, deflate: 1 } as const;
/** Below this, deflate saves less than the call costs. */
const WORTH_PACKING_BYTES = 256;
/** Level 1 packs source to about a third, several times faster than the default. */
const DEFLATE_LEVEL = 1;
/** A large file is packed only if a few pieces of it shrink, which those of an image or an archive do not. */
const PROBE = { fromBytes: 128 << 10, pieces: 8, pieceBytes: 4096, shrinksTo: 0.95 };
/** The least that zlib takes. */
const LEAST_CHUNK_BYTES = 64;
const WINDOW_BITS = { least: 9, most: 15 };
/** zlib's hash table has 2 ** (memLevel + 7) slots. */
const HASH_BITS_OVER_MEM_LEVEL = 7;

const READ_AHEAD = { items: 200, largestBytes: 128 << 10 };

interface BlobRow {
  packing: number;
  size: number;
  data: unknown;
}

export interface PackedBlob {
  hash: string;
  size: number;
  packing: number;
  data: Buffer;
}

const zlib = (): typeof Zlib => loadPackage("node:zlib");

/** With tables sized to the input: clearing the default 256 KiB costs more than packing a source file. */
function deflate(bytes: Buffer): Buffer {
  const windowBits = Math.min(WINDOW_BITS.most, Math.max(WINDOW_BITS.least, Math.ceil(Math.log2(bytes.length))));
  return zlib().deflateRawSync(bytes, {
    level: DEFLATE_LEVEL,
    chunkSize: bytes.length,
    windowBits,
    memLevel: windowBits - HASH_BITS_OVER_MEM_LEVEL,
  });
}

function isWorthPacking(bytes: Buffer): boolean {
  if (bytes.length < PROBE.fromBytes) return bytes.length >= WORTH_PACKING_BYTES;
  const stride = Math.floor(bytes.length / PROBE.pieces);
  const starts = Array.from({ length: PROBE.pieces }, (_, piece) => piece * stride);
  const sample = Buffer.concat(starts.map((start) => bytes.subarray(start, start + PROBE.pieceBytes)));
  return deflate(sample).length < sample.length * PROBE.shrinksTo;
}

/** Needs no database, so that a worker thread can do it. */
export function packBlob(hash: string, bytes: Buffer): PackedBlob {
  const size = bytes.length;
  const data = isWorthPacking(bytes) ? deflate(bytes) : bytes;
  if (data.length < size) return { hash, size, packing: PACKING.deflate, data };
  return { hash, size, packing: PACKING.raw, data: bytes };
}

const packedAhead = new WeakMap<Content, PackedBlob>();

/** Does the costly part of storing now, while the caller would otherwise wait. */
export function packAhead(content: Content): void {
  packedAhead.set(content, packBlob(content.hash, content.bytes));
}

function packed(content: Content): PackedBlob {
  return packedAhead.get(content) ?? packBlob(content.hash, content.bytes);
}

function unpack(packing: number, size: number, data: Buffer): Buffer | undefined {
  try {
    // Into one chunk with a byte to spare, so that zlib neither joins chunks nor starts a second.
    const chunkSize = Math.max(LEAST_CHUNK_BYTES, size + 1);
    return packing === PACKING.deflate ? zlib().inflateRawSync(data, { chunkSize }) : data;
  } catch {
    return undefined;
  }
}

/** Content stored once, keyed by SHA-256, compressed, and verified whenever it is read. */
export class Blobs {
  readonly #database: Database;
  readonly #readAhead = new Map<string, BlobRow>();

  constructor(database: Database) {
    this.#database = database;
  }

  has(hash: string): boolean {
    return this.#database.get("SELECT 1 AS found FROM blobs WHERE hash = ?", hash) !== undefined;
  }

  put(content: Content): string {
    if (!this.has(content.hash)) this.putPacked(packed(content));
    return content.hash;
  }

  /** As put, but a stored copy is read back, and replaced if damaged: for bytes whose only other copy is to go. */
  putVerified(content: Content): string {
    const ahead = packedAhead.get(content);
    if (ahead) this.#putUnlessSame(ahead);
    else if (!this.#read(content.hash)?.equals(content.bytes)) this.putPacked(packed(content));
    return content.hash;
  }

  putPacked({ hash, size, packing, data }: PackedBlob): void {
    const sql = "INSERT OR REPLACE INTO blobs (hash, size, packing, data) VALUES (?, ?, ?, ?)";
    this.#database.run(sql, hash, size, packing, data);
  }

  /** `what` names the blob in the error, such as a file's path. */
  get(hash: string, what: string): Buffer {
    const bytes = this.#read(hash);
    if (bytes && sha256(bytes) === hash) return bytes;
    const damage = this.has(hash) ? "altered" : "missing";
    throw new DamagedStore(`the stored copy of ${what} is ${damage}`, this.#database.file);
  }

  /** Read and verified only when the bytes are needed. */
  content(hash: string, size: number, what: string): Content {
    return Content.rereadable(size, () => this.get(hash, what), hash);
  }

  /** Visits items in order, and fetches their small blobs many at a time: a query costs more than such a blob. */
  forEachReadingAhead<T>(items: readonly T[], hashOf: (item: T) => string | undefined, visit: (item: T) => void): void {
    const sql =
      "SELECT hash, packing, size, data FROM blobs WHERE hash IN (SELECT value FROM json_each(?)) AND size <= ?";
    for (const batch of inBatches(items, () => 1, READ_AHEAD.items)) {
      const hashes = JSON.stringify(batch.flatMap((item) => hashOf(item) ?? []));
      for (const row of this.#database.all<BlobRow & { hash: string }>(sql, hashes, READ_AHEAD.largestBytes))
        this.#readAhead.set(row.hash, row);
      try {
        for (const item of batch) visit(item);
      } finally {
        this.#readAhead.clear();
      }
    }
  }

  /** One statement compares and stores, so that a large batch unpacks nothing. */
  #putUnlessSame({ hash, size, packing, data }: PackedBlob): void {
    const sql = `INSERT INTO blobs (hash, size, packing, data) VALUES (?, ?, ?, ?)
      ON CONFLICT (hash) DO UPDATE SET size = excluded.size, packing = excluded.packing, data = excluded.data
      WHERE (size, packing, data) IS NOT (excluded.size, excluded.packing, excluded.data)`;
    this.#database.run(sql, hash, size, packing, data);
  }

  #read(hash: string): Buffer | undefined {
    const sql = "SELECT packing, size, data FROM blobs WHERE hash = ?";
    const row = this.#readAhead.get(hash) ?? this.#database.get<BlobRow>(sql, hash);
    return row?.data instanceof ArrayBuffer ? unpack(row.packing, row.size, Buffer.from(row.data)) : undefined;
  }
}
