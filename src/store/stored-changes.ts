import { inBatches } from "../base/collections.ts";
import type { Change, Changeset } from "../change/changeset.ts";
import { Content } from "../change/content.ts";
import type { Entry, FileEntry, Owner } from "../change/entry.ts";
import { type Blobs, packAhead } from "./blobs.ts";

type StoredEntry =
  | Exclude<Entry, FileEntry>
  | { kind: "file"; hash: string; size: number; mode: number; owner?: Owner; writtenAt?: number };

interface StoredChange {
  path: string;
  before: StoredEntry;
  after: StoredEntry;
  from?: string;
  tiedTo?: string;
}

const ROWS_AT_ONCE = 500;

/** Stores both sides of every change, then the list itself, and gives the list's hash. Call it in a transaction. */
export function saveChanges(blobs: Blobs, changes: Changeset, { verify = false } = {}): string {
  const stored = (entry: Entry): StoredEntry => {
    if (entry.kind !== "file") return entry;
    const { content, ...rest } = entry;
    return { ...rest, hash: verify ? blobs.putVerified(content) : blobs.put(content), size: content.size };
  };
  const row = (change: Change): StoredChange => ({
    ...change,
    before: stored(change.before),
    after: stored(change.after),
  });
  // A long list becomes bytes a part at a time, since its objects and its text take several times the memory.
  const parts = inBatches(changes, () => 1, ROWS_AT_ONCE).map((batch, index) => {
    const rows = JSON.stringify(batch.map(row)).slice(1, -1);
    return Buffer.from(index === 0 ? rows : `,${rows}`);
  });
  return blobs.putVerified(Content.ofBytes(Buffer.concat([Buffer.from("["), ...parts, Buffer.from("]")])));
}

export function loadChanges(blobs: Blobs, hash: string): Changeset {
  const loaded = (entry: StoredEntry, path: string): Entry =>
    entry.kind === "file"
      ? {
          kind: "file",
          mode: entry.mode,
          owner: entry.owner,
          writtenAt: entry.writtenAt,
          content: blobs.content(entry.hash, entry.size, path),
        }
      : entry;
  const list = JSON.parse(blobs.get(hash, "a list of changes").toString()) as StoredChange[];
  return list.map((change) =>
    Object.assign(change, { before: loaded(change.before, change.path), after: loaded(change.after, change.path) }),
  );
}

/** Does the costly part of storing a change now. */
export function packChange({ before, after }: Change): void {
  for (const entry of [before, after]) if (entry.kind === "file") packAhead(entry.content);
}
