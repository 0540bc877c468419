import type { Dirent, Stats } from "node:fs";
import path from "node:path";
import { disk } from "../base/disk.ts";
import { TxError } from "../base/error.ts";
import { byteSize } from "../base/wording.ts";
import { ABSENT, type Entry, type EntryKind, withOwner } from "../change/entry.ts";
import { entryOfStats, ignoresCase, lstatIfPresent, rereadableFile } from "./disk-entry.ts";
import type { Project } from "./project.ts";
import { childPath, isInside, relativePath } from "./root.ts";
import type { TreeView } from "./view.ts";

interface Seen {
  entry: Entry;
  stats: Stats | undefined;
}

function kindOf(entry: Dirent): EntryKind {
  if (entry.isFile()) return "file";
  if (entry.isDirectory()) return "directory";
  return entry.isSymbolicLink() ? "symlink" : "unknown";
}

/** Most source files fit, and a larger one takes the ordinary way. */
const PEEK_BYTES = 256 * 1024;
let peeked: Buffer | undefined;

const NO_NAMES: ReadonlyMap<string, EntryKind> = new Map();

/** The disk, each path as it was when first looked at. */
export class DiskTree implements TreeView {
  readonly project: Project;
  readonly ignoresCase: boolean;
  readonly #isLight: boolean;
  readonly #seen = new Map<string, Seen>();
  readonly #listings = new Map<string, ReadonlyMap<string, EntryKind>>();
  /** The file that `rulesOut` last let through, which its caller reads next. */
  #lastHit: { file: string; bytes: Buffer } | undefined;

  /**
   * A `light` tree is for changes of any size. It keeps entries, with their owners, but neither bytes nor stats. So a
   * file must not change for as long as its bytes are needed.
   */
  constructor(project: Project, { light = false } = {}) {
    this.#isLight = light;
    this.project = project;
    this.ignoresCase = ignoresCase(project.root);
  }

  entry(file: string): Entry {
    return this.#look(file).entry;
  }

  stats(file: string): Stats | undefined {
    const { entry, stats } = this.#look(file);
    return this.#isLight && entry.kind !== "absent" ? lstatIfPresent(file) : stats;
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
      if (size === PEEK_BYTES) return false;
      if (!test(peeked.subarray(0, size))) return true;
      this.#lastHit = { file, bytes: Buffer.from(peeked.subarray(0, size)) };
      return false;
    } finally {
      disk.closeSync(descriptor);
    }
  }

  changedPaths(): readonly string[] {
    return [];
  }

  #look(file: string): Seen {
    let seen = this.#seen.get(file);
    if (!seen) {
      const stats = this.#canExist(file) ? lstatIfPresent(file) : undefined;
      seen = stats ? this.#present(file, stats) : { entry: this.#unseen(file), stats };
      this.#seen.set(file, seen);
    }
    return seen;
  }

  #present(file: string, stats: Stats): Seen {
    const entry = entryOfStats(file, stats, () => this.#read(file, stats.size));
    if (!this.#isLight) return { entry, stats };
    const owner = { uid: stats.uid, gid: stats.gid };
    if (entry.kind !== "file") return { entry: withOwner(entry, owner), stats: undefined };
    const content = rereadableFile(this.project.root, file, stats.size);
    return { entry: { kind: "file", content, mode: entry.mode, owner, writtenAt: stats.ctimeMs }, stats: undefined };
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
    if (size <= stagedBytes) return this.#lastHit?.file === file ? this.#lastHit.bytes : disk.readFileSync(file);
    throw new TxError(
      "LIMIT",
      `${relativePath(this.project.root, file)} is ${byteSize(size)}, past the limit of ${byteSize(stagedBytes)}`,
      "Leave that file out, or raise limits.stagedBytes in txedit.json.",
    );
  }
}
