import type { Dirent, Stats } from "node:fs";
import path from "node:path";
import { disk } from "../base/disk.ts";
import { TxError } from "../base/error.ts";
import { byteSize } from "../base/wording.ts";
import { ABSENT, type Entry, type EntryKind } from "../change/entry.ts";
import { entryOfStats, ignoresCase, lstatIfPresent } from "../tree/disk-entry.ts";
import type { Project } from "../tree/project.ts";
import { childPath, isInside, relativePath } from "../tree/root.ts";

interface Sighting {
  entry: Entry;
  stats: Stats | undefined;
}

function kindOf(entry: Dirent): EntryKind {
  return entry.isFile() ? "file" : entry.isDirectory() ? "directory" : entry.isSymbolicLink() ? "symlink" : "unknown";
}

/** Most source files fit, and a larger one takes the ordinary way. */
const PEEK_BYTES = 256 * 1024;
let peeked: Buffer | undefined;

const NO_NAMES: ReadonlyMap<string, EntryKind> = new Map();

/** The disk as first seen in this run, shared by the run's overlays. Paths are absolute, and no symlink is followed. */
export class DiskTruth {
  readonly project: Project;
  readonly ignoresCase: boolean;
  readonly #seen = new Map<string, Sighting>();
  readonly #listings = new Map<string, ReadonlyMap<string, EntryKind>>();

  constructor(project: Project) {
    this.project = project;
    this.ignoresCase = ignoresCase(project.root);
  }

  entry(file: string): Entry {
    return this.#sight(file).entry;
  }

  stats(file: string): Stats | undefined {
    return this.#sight(file).stats;
  }

  list(folder: string): ReadonlyMap<string, EntryKind> {
    let listing = this.#listings.get(folder);
    if (!listing) {
      listing =
        this.entry(folder).kind === "directory"
          ? new Map(disk.readdirSync(folder, { withFileTypes: true }).map((entry) => [entry.name, kindOf(entry)]))
          : NO_NAMES;
      this.#listings.set(folder, listing);
    }
    return listing;
  }

  /** True when a plain file that this run has not seen fails `test`. It spares a search the stats and buffer of each miss. */
  rulesOut(folder: string, name: string, test: (bytes: Buffer) => boolean): boolean {
    const file = childPath(folder, name);
    if (this.#seen.has(file) || name.includes("\ufffd") || this.#listings.get(folder)?.get(name) !== "file")
      return false;
    const descriptor = disk.openSync(file, "r");
    try {
      peeked ??= Buffer.allocUnsafe(PEEK_BYTES);
      let size = 0;
      for (let got = 1; got > 0 && size < PEEK_BYTES; size += got)
        got = disk.readSync(descriptor, peeked, size, PEEK_BYTES - size, size);
      return size < PEEK_BYTES && !test(peeked.subarray(0, size));
    } finally {
      disk.closeSync(descriptor);
    }
  }

  #sight(file: string): Sighting {
    let sighting = this.#seen.get(file);
    if (!sighting) {
      const stats = this.#canExist(file) ? lstatIfPresent(file) : undefined;
      sighting = {
        stats,
        entry: stats ? entryOfStats(file, stats, () => this.#read(file, stats.size)) : this.#unseen(file),
      };
      this.#seen.set(file, sighting);
    }
    return sighting;
  }

  /** A name that is not UTF-8 is listed with U+FFFD in it, and cannot be reached by that spelling. */
  #unseen(file: string): Entry {
    const name = path.basename(file);
    return name.includes("\ufffd") && this.list(path.dirname(file)).has(name)
      ? { kind: "unknown", reason: "a name that is not UTF-8" }
      : ABSENT;
  }

  #canExist(file: string): boolean {
    const parent = path.dirname(file);
    if (parent === file) return true;
    if (this.entry(parent).kind !== "directory") return false;
    return !this.ignoresCase || !isInside(this.project.root, parent) || this.list(parent).has(path.basename(file));
  }

  #read(file: string, size: number): Buffer {
    const { stagedBytes } = this.project.settings.limits;
    if (size <= stagedBytes) return disk.readFileSync(file);
    throw new TxError(
      "LIMIT",
      `${relativePath(this.project.root, file)} is ${byteSize(size)}, past the limit of ${byteSize(stagedBytes)}`,
      "Leave that file out, or raise limits.stagedBytes in txedit.json.",
    );
  }
}
