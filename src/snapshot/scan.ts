import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import { withRealDisk } from "../base/disk.ts";
import { TxError } from "../base/error.ts";
import { sha256 } from "../change/content.ts";
import { PERMISSION_BITS } from "../change/entry.ts";
import { packBlob, type PackedBlob } from "../store/blobs.ts";
import { type FolderRecord, sameRecord, StatCache } from "../store/stat-cache.ts";
import type { Store } from "../store/store.ts";
import { isIgnored, type Listing, type TreeNode, Trees } from "../store/trees.ts";
import type { Project } from "../tree/project.ts";
import { assertIsProject, strictCounter } from "./guards.ts";
import { type Rescue, Rescuer } from "./rescue.ts";
import { FIELD, spoilStamp, stampAt } from "./stamps.ts";
import {
  CHANGED_MEANWHILE,
  type FreshListing,
  type Scanned,
  Survey,
  type SurveyedFolder,
  unknownFor,
  type UnknownPath,
} from "./survey.ts";
import type { ChangeTracker } from "./tracker.ts";

export type OnProgress = (work: string, done: number, total: number) => void;

export interface ScanOptions {
  /** Root-relative files to capture even if they are ignored. */
  named?: readonly string[];
  /** One that has just caught up. Folders that it vouches for are not looked at. */
  tracker?: ChangeTracker;
  onProgress?: OnProgress;
  /** Captures what it can of a tree that is past the limits, where an ordinary scan throws LIMIT. */
  rescue?: Rescue;
}

export interface Capture {
  tree: string;
  files: number;
  bytes: number;
  unknown: UnknownPath[];
  /** True when a rescue left out something new that did not fit. */
  isPartial?: boolean;
  /** What the user should hear, such as that git's index could not be read. */
  notes?: string[];
}

/** Work is stored in batches, which bounds memory, lets readers in between, and keeps what a killed scan had done. */
const BATCH_BYTES = 8 << 20;
const ROW_OVERHEAD_BYTES = 512;
const READ_FLAGS = fs.constants.O_RDONLY | (fs.constants.O_NOFOLLOW ?? 0) | (fs.constants.O_NONBLOCK ?? 0);

/** The second half of a scan: reads what the survey found changed, and stores blobs, trees and stat cache rows, in that order. */
class Recorder {
  readonly #project: Project;
  readonly #store: Store;
  readonly #cache: StatCache;
  readonly #trees: Trees;
  readonly #tracker: ChangeTracker | undefined;
  readonly #advance: (files: number) => void;
  readonly #blobs: PackedBlob[] = [];
  readonly #records = new Map<string, FolderRecord>();
  /** Content that this scan has met. In a store that was empty that is all there is, which spares a query for each file. */
  readonly #met = new Set<string>();
  readonly #wasEmpty: boolean;
  #batchBytes = 0;

  constructor(
    project: Project,
    store: Store,
    cache: StatCache,
    tracker: ChangeTracker | undefined,
    advance: (files: number) => void,
  ) {
    this.#project = project;
    this.#store = store;
    this.#cache = cache;
    this.#trees = new Trees(store.blobs);
    this.#tracker = tracker;
    this.#advance = advance;
    this.#wasEmpty = store.database.get("SELECT 1 AS found FROM blobs LIMIT 1") === undefined;
  }

  flush(): void {
    if (this.#blobs.length + this.#records.size === 0) return;
    this.#store.database.transaction(() => {
      for (const blob of this.#blobs.splice(0)) this.#store.blobs.putPacked(blob);
      this.#trees.save();
      for (const [folder, record] of this.#records) this.#cache.put(folder, record);
    });
    this.#records.clear();
    this.#batchBytes = 0;
  }

  folder(surveyed: SurveyedFolder): Scanned {
    const { folder, stats, fresh, record: old } = surveyed;
    const children = [...surveyed.children].map(
      ([name, child]) => [name, "node" in child ? child : this.folder(child)] as const,
    );
    const folders = children.map(([name, { node }]): [string, string] => [name, node.join()]);
    let record = old!;
    if (!fresh) this.#advance(record.files);
    if (fresh || folders.some(([, node], index) => node !== record.folders[index]![1])) {
      const listing = fresh ? this.#readLeaves(folder, fresh, old) : new Map(this.#trees.read(record.tree));
      const unknown = fresh
        ? [...listing]
            .filter(([, node]) => node[0] === "unknown" && !isIgnored(node))
            .map(([name, node]): [string, string] => [name, node[1]])
        : record.unknown;
      for (const [name, { node }] of children) listing.set(name, node);
      const { key, marks, matched, leaves, stamps, linked, files, bytes } = fresh ?? record;
      const tree = this.#trees.add(listing);
      record = { key, tree, marks, matched, leaves, folders, unknown, files, bytes, linked, stamps };
      if (!old || !sameRecord(old, record)) this.#records.set(folder, record);
    }
    const scanned: Scanned = {
      node: ["directory", record.tree, stats.mode & PERMISSION_BITS, stats.uid, stats.gid],
      files: record.files,
      bytes: record.bytes,
      unknown: record.unknown.map(([name, reason]) => ({ path: folder ? `${folder}/${name}` : name, reason })),
    };
    for (const [, child] of children) {
      scanned.files += child.files;
      scanned.bytes += child.bytes;
      for (const unknown of child.unknown) scanned.unknown.push(unknown);
    }
    this.#tracker?.vouchFor(surveyed, record, scanned);
    return scanned;
  }

  #readLeaves(folder: string, fresh: FreshListing, old: FolderRecord | undefined): Map<string, TreeNode> {
    const listing = new Map(fresh.uncaptured);
    const oldListing = old && this.#listingIfSound(old.tree);
    const oldIndex = new Map(old?.leaves.map((name, index) => [name, index + 1]));
    fresh.leaves.forEach((name, index) => {
      if (listing.has(name)) return;
      const stamp = stampAt(fresh.stamps, index + 1);
      const known =
        oldIndex.has(name) && stampAt(old!.stamps, oldIndex.get(name)!).every((field, at) => field === stamp[at])
          ? oldListing?.get(name)
          : undefined;
      const node =
        known && known[0] !== "unknown"
          ? known
          : this.#readLeaf(`${this.#project.root}/${folder && `${folder}/`}${name}`, stamp);
      listing.set(name, node);
      this.#advance(1);
      if (node[0] !== "unknown") return;
      fresh.files--;
      fresh.bytes -= stamp[FIELD.size]!;
      spoilStamp(fresh.stamps, index + 1);
    });
    return listing;
  }

  /** A damaged tree only costs reading the folder's files again, which also mends it. */
  #listingIfSound(tree: string): Listing | undefined {
    try {
      return this.#trees.read(tree);
    } catch (error) {
      if (error instanceof TxError && error.code === "CORRUPT") return undefined;
      throw error;
    }
  }

  #readLeaf(file: string, stamp: Float64Array): TreeNode {
    const [mode, uid, gid] = [stamp[FIELD.mode]!, stamp[FIELD.uid]!, stamp[FIELD.gid]!];
    let bytes: Buffer | undefined;
    try {
      if ((mode & fs.constants.S_IFMT) === fs.constants.S_IFLNK) {
        const target = fs.readlinkSync(file, "buffer");
        return isUtf8(target) ? ["symlink", target.toString(), uid, gid] : ["unknown", "its target is not UTF-8"];
      }
      bytes = readWhole(file, stamp[FIELD.size]!, this.#project.settings.snapshot.maxFileBytes);
    } catch (error) {
      return unknownFor(error);
    }
    if (!bytes) return CHANGED_MEANWHILE;
    const hash = sha256(bytes);
    if (!this.#met.has(hash) && (this.#wasEmpty || !this.#store.blobs.has(hash))) {
      this.#met.add(hash);
      this.#blobs.push(packBlob(hash, bytes));
      this.#batchBytes += bytes.length + ROW_OVERHEAD_BYTES;
      if (this.#batchBytes >= BATCH_BYTES) this.flush();
    }
    return ["file", hash, mode & PERMISSION_BITS, bytes.length, uid, gid];
  }
}

/** Undefined for a file that has grown past the limit, or become something else, since its size was seen. */
function readWhole(file: string, size: number, maxBytes: number): Buffer | undefined {
  const descriptor = fs.openSync(file, READ_FLAGS);
  try {
    const buffer = Buffer.allocUnsafe(size + 1);
    if (fs.readSync(descriptor, buffer, 0, buffer.length, 0) === size) return buffer.subarray(0, size);
    const stats = fs.fstatSync(descriptor);
    return stats.isFile() && stats.size <= maxBytes ? fs.readFileSync(descriptor) : undefined;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Stores the tree as it is now, and adds no step. The caller holds the lock. */
export function scan(project: Project, store: Store, options: ScanOptions = {}): Capture {
  const { named = [], rescue, onProgress } = options;
  assertIsProject(project);
  // A rescue leaves folders out, so a tracker must neither guide it nor learn from it.
  if (rescue) options.tracker?.reset();
  const tracker = rescue ? undefined : options.tracker;
  const cache = new StatCache(store.database);
  if (!tracker?.isWarm) cache.preload();
  // One bypass for the whole scan: `disk` would add a wrapper to each of its many calls.
  return withRealDisk(() => {
    try {
      const rescuer = rescue && new Rescuer(project.settings.snapshot, new Trees(store.blobs), rescue);
      const counter = rescuer ?? strictCounter(project);
      const { root, notes } = new Survey(project, cache, {
        named,
        counter,
        tracker,
        listsAll: rescue !== undefined,
      }).run();
      const isPartial = rescuer?.trim(root);
      let done = 0;
      const recorder = new Recorder(project, store, cache, tracker, (files) =>
        onProgress?.("snapshot", (done += files), counter.total.files),
      );
      const { node, ...totals } = recorder.folder(root);
      recorder.flush();
      // An index that could not be read this time may be read the next, though it has not changed.
      if (notes.length > 0) tracker?.unsettle();
      return { tree: node[1], ...totals, ...(isPartial && { isPartial }), ...(notes.length > 0 && { notes }) };
    } catch (error) {
      tracker?.reset();
      // A row whose tree is damaged would fail every later scan too.
      if (error instanceof TxError && error.code === "CORRUPT") cache.clear();
      throw error;
    }
  });
}
