import path from "node:path";
import { TxError } from "../base/error.ts";
import { byteSize } from "../base/wording.ts";
import { type Changeset, comparePaths, toChangeset } from "../change/changeset.ts";
import { ABSENT, defaultMode, type Entry, type EntryKind, isLeaf } from "../change/entry.ts";
import { foldName } from "../tree/disk-entry.ts";
import { assertWritable, type Project } from "../tree/project.ts";
import { childPath, isInside, relativePath } from "../tree/root.ts";
import { assertWithinDepth } from "../tree/unreachable.ts";
import type { TreeView } from "../tree/view.ts";

/** Linux gives up on a chain of symlinks at the same length. */
const MAX_LINK_HOPS = 40;
/** NAME_MAX on every common file system. */
const MAX_NAME_BYTES = 255;
/** A new folder inherits this bit, by which a shared tree keeps its group. */
const SET_GROUP_ID = 0o2000;
const SEPARATORS = path.sep === "/" ? "/" : /[\\/]/;
/** The origin of a file made where another was moved away or removed: moving it on does not move that other file. */
const NEW_FILE = "";

/** Where a path leads. `obstacle` is the errno that the system would give on the way there. */
export interface Location {
  /** Absolute, with no symlink above its last name. */
  readonly file: string;
  readonly entry: Entry;
  readonly obstacle?: "ENOENT" | "ENOTDIR" | "ELOOP";
  /** The way led through a staged folder or link, so the system would not find the same place. */
  readonly viaStaged?: boolean;
}

/** What an open descriptor holds on to. It follows moves; when its last name goes, `file` becomes undefined. */
export interface Held {
  file: string | undefined;
  entry: Entry;
}

function weightOf(entry: Entry): number {
  return entry.kind === "file" ? entry.content.weight : 0;
}

/** What a staged entry counts towards the limits. */
function costOf(before: Entry, staged: Entry | undefined): { files: number; bytes: number } {
  if (!staged || !(isLeaf(before) || isLeaf(staged))) return { files: 0, bytes: 0 };
  return { files: 1, bytes: Math.max(weightOf(before), weightOf(staged)) };
}

/** Refuses a change that is larger than one run may stage. */
export function assertWithinLimits({ settings }: Project, files: number, bytes: number): void {
  const { stagedFiles, stagedBytes } = settings.limits;
  const hint = (limit: string): string => `Split the work into several runs, or raise limits.${limit} in txedit.json.`;
  if (files > stagedFiles) throw new TxError("LIMIT", `more than ${stagedFiles} files are staged`, hint("stagedFiles"));
  if (bytes > stagedBytes)
    throw new TxError("LIMIT", `more than ${byteSize(stagedBytes)} is staged`, hint("stagedBytes"));
}

/** The names below a path's root, last first, so that `pop` walks them. */
function namesToWalk(file: string): string[] {
  return file.slice(path.parse(file).root.length).split(SEPARATORS).filter(Boolean).reverse();
}

/** Staged entries over a tree view. Every `file` and `folder` here is a path that `locate` gave. */
export class Overlay {
  readonly base: TreeView;
  readonly project: Project;
  /** Tells the run what a walk of this overlay left out. */
  readonly note: (text: string) => void;
  readonly #staged = new Map<string, Entry>();
  readonly #stagedNames = new Map<string, Set<string>>();
  /** Destination to the path on disk that it came from, or to NEW_FILE. */
  readonly #origins = new Map<string, string>();
  readonly #held = new Map<string, Held>();
  /** Held files that lost their name, by origin: a scope's move arrives as a removal, then a put with that origin. */
  readonly #orphans = new Map<string, Held>();
  #cost = { files: 0, bytes: 0 };
  #revision = 0;
  #dotfileRevision = 0;
  #undo: (() => void)[] | undefined;

  constructor(base: TreeView, note: (text: string) => void = () => {}) {
    this.note = note;
    this.base = base;
    this.project = base.project;
  }

  /** Grows with every write, so that a cache can tell when it is stale. */
  get revision(): number {
    return this.#revision;
  }

  /** As revision, for a cache of settings files: editing any other plain file leaves it alone. */
  get dotfileRevision(): number {
    return this.#dotfileRevision;
  }

  /** Everything written so far, removals included. */
  get staged(): ReadonlyMap<string, Entry> {
    return this.#staged;
  }

  entry(file: string): Entry {
    return this.#staged.get(file) ?? this.base.entry(file);
  }

  /** Follows an absolute path as the system would, through staged symlinks too. `follow` is about its last name. */
  locate(absolute: string, follow = true): Location {
    let file = path.parse(absolute).root;
    const pending = namesToWalk(absolute);
    let entry = this.entry(file);
    let obstacle: Location["obstacle"];
    let viaStaged = false;
    for (let hops = 0, name = pending.pop(); name !== undefined; name = pending.pop()) {
      if (entry.kind !== "directory") obstacle ??= entry.kind === "absent" ? "ENOENT" : "ENOTDIR";
      const folder = file;
      if (name === "..") file = path.dirname(folder);
      else if (name !== ".") file = childPath(folder, this.#spelling(folder, name));
      assertWithinDepth(this.project.root, file);
      const staged = this.#staged.get(file);
      entry = staged ?? this.base.entry(file);
      viaStaged ||= staged !== undefined && (pending.length > 0 || entry.kind === "symlink");
      if (entry.kind !== "symlink" || (pending.length === 0 && !follow)) continue;
      if (++hops > MAX_LINK_HOPS) return { file, entry: ABSENT, obstacle: "ELOOP", viaStaged };
      pending.push(...namesToWalk(entry.target));
      file = path.parse(entry.target).root || folder;
      entry = this.entry(file);
    }
    return { file, entry, obstacle, viaStaged };
  }

  /** Names and kinds, sorted by name. */
  list(folder: string): Map<string, EntryKind> {
    const names = new Map(this.base.list(folder));
    for (const name of this.#stagedNames.get(folder) ?? []) {
      const { kind } = this.#staged.get(childPath(folder, name))!;
      if (kind === "absent") names.delete(name);
      else names.set(name, kind);
    }
    return new Map([...names].sort(([a], [b]) => comparePaths(a, b)));
  }

  /** `file` and all below it, each folder before its contents. */
  *subtree(file: string): Generator<string> {
    assertWithinDepth(this.project.root, file);
    yield file;
    if (this.entry(file).kind === "directory")
      for (const name of this.list(file).keys()) yield* this.subtree(childPath(file, name));
  }

  /** Stages one entry. Its folder must exist, and a folder that it replaces must be empty. */
  put(file: string, entry: Entry, origin?: string): void {
    this.#stage(file, entry, origin, true);
  }

  hold(file: string): Held {
    if (!this.#held.has(file)) this.#held.set(file, { file, entry: this.entry(file) });
    return this.#held.get(file)!;
  }

  /** Changes what is held. Its content is not worked out until someone reads it, so it must not depend on the disk. */
  revise(held: Held, entry: Entry): void {
    if (held.file === undefined) held.entry = entry;
    else this.#stage(held.file, entry, undefined, false);
  }

  #stage(file: string, entry: Entry, origin: string | undefined, pins: boolean): void {
    const before = this.#assertReplaceable(file);
    const previous = this.#staged.get(file);
    const previousOrigin = this.#origins.get(file) ?? file;
    const oldCost = costOf(before, previous);
    const newCost = costOf(before, entry);
    const files = this.#cost.files + newCost.files - oldCost.files;
    const bytes = this.#cost.bytes + newCost.bytes - oldCost.bytes;
    assertWithinLimits(this.project, files, bytes);
    if (before.kind === "file") before.content.pin();
    if (pins && entry.kind === "file") entry.content.pin();
    this.#undo?.push(this.#restorer(file));
    this.#cost = { files, bytes };
    this.#revision++;
    if (entry.kind !== "file" || path.basename(file).startsWith(".")) this.#dotfileRevision++;
    this.#staged.set(file, entry);
    const folder = path.dirname(file);
    this.#stagedNames.set(folder, (this.#stagedNames.get(folder) ?? new Set<string>()).add(path.basename(file)));
    if (origin !== undefined && origin !== file) this.#origins.set(file, origin);
    else if (!isLeaf(entry) || origin === file) this.#origins.delete(file);
    else if (previous && !isLeaf(previous)) this.#origins.set(file, NEW_FILE);
    this.#updateHeld(file, entry, origin, previousOrigin);
  }

  #updateHeld(file: string, entry: Entry, origin: string | undefined, previousOrigin: string): void {
    const held = this.#held.get(file);
    if (held) this.#repoint(held, held.entry.kind === entry.kind ? file : undefined);
    if (held && held.file === undefined && previousOrigin !== NEW_FILE) this.#orphans.set(previousOrigin, held);
    if (origin === undefined) return;
    const moved = this.#orphans.get(origin);
    this.#orphans.delete(origin);
    if (moved && moved.file === undefined && !this.#held.has(file)) this.#repoint(moved, file);
  }

  #repoint(held: Held, file: string | undefined): void {
    const point = (to: string | undefined, entry: Entry): void => {
      if (held.file !== undefined) this.#held.delete(held.file);
      if (to !== undefined) this.#held.set(to, held);
      held.file = to;
      held.entry = entry;
    };
    this.#undo?.push(point.bind(undefined, held.file, held.entry));
    point(file, file === undefined ? held.entry : this.entry(file));
  }

  /** Stages the missing folders above `file`. Nothing else may stand in their way. */
  makeParents(file: string): void {
    const folder = path.dirname(file);
    if (this.entry(folder).kind !== "absent") return;
    this.makeParents(folder);
    const above = this.entry(path.dirname(folder));
    const inherited = above.kind === "directory" ? above.mode & SET_GROUP_ID : 0;
    this.put(folder, { kind: "directory", mode: defaultMode("directory") | inherited });
  }

  removeTree(file: string): void {
    this.atomically(() => {
      for (const inner of this.#writableSubtree(file).reverse()) this.put(inner, ABSENT);
    });
  }

  /** Moves a file, link or folder onto a free path, or onto a file or an empty folder, and remembers the move. */
  rename(from: string, to: string): void {
    this.atomically(() => {
      const moved = this.#writableSubtree(from).map((file) => ({
        file,
        entry: this.entry(file),
        origin: this.#origins.get(file) ?? file,
        held: this.#held.get(file),
      }));
      const replaced = this.#held.get(to);
      if (replaced) this.#repoint(replaced, undefined);
      for (const { file } of moved.toReversed()) this.put(file, ABSENT);
      for (const { file, entry, origin, held } of moved) {
        const destination = to + file.slice(from.length);
        this.put(destination, entry, isLeaf(entry) ? origin : undefined);
        if (held) this.#repoint(held, destination);
      }
    });
  }

  /** Runs synchronous work that stages all of its writes or, if it throws, none. */
  atomically<T>(work: () => T): T {
    const outermost = this.#undo === undefined;
    const undo = (this.#undo ??= []);
    const mark = undo.length;
    try {
      return work();
    } catch (error) {
      for (const step of undo.splice(mark).reverse()) step();
      throw error;
    } finally {
      if (outermost) this.#undo = undefined;
    }
  }

  changeset(): Changeset {
    const relative = (file: string): string => relativePath(this.project.root, file);
    const changes = Array.from(this.#staged, ([file, after]) => {
      const origin = this.#origins.get(file) ?? NEW_FILE;
      const from = origin === NEW_FILE ? undefined : relative(origin);
      return { path: relative(file), before: this.base.entry(file), after, from };
    });
    return toChangeset(changes);
  }

  #restorer(file: string): () => void {
    const entry = this.#staged.get(file);
    const origin = this.#origins.get(file);
    const cost = this.#cost;
    return () => {
      this.#cost = cost;
      this.#revision++;
      this.#dotfileRevision++;
      if (origin === undefined) this.#origins.delete(file);
      else this.#origins.set(file, origin);
      if (entry) return void this.#staged.set(file, entry);
      this.#staged.delete(file);
      this.#stagedNames.get(path.dirname(file))!.delete(path.basename(file));
    };
  }

  #writableSubtree(top: string): string[] {
    const files: string[] = [];
    let leaves = 0;
    for (const file of this.subtree(top)) {
      if (isLeaf(this.#assertReplaceable(file))) assertWithinLimits(this.project, ++leaves, 0);
      files.push(file);
    }
    return files;
  }

  #assertReplaceable(file: string): Entry {
    if (this.#staged.has(file)) return this.base.entry(file);
    assertWritable(this.project, file);
    assertWithinDepth(this.project.root, file);
    const shown = relativePath(this.project.root, file);
    if (Buffer.byteLength(path.basename(file)) > MAX_NAME_BYTES)
      throw new TxError("IO", `${shown} has a name longer than ${MAX_NAME_BYTES} bytes`, "Use a shorter name.");
    const before = this.base.entry(file);
    if (before.kind === "unknown")
      throw new TxError("IO", `${shown} is ${before.reason}, which txedit cannot put back`, "Leave that path out.");
    return before;
  }

  /** Where case is ignored, every spelling of a name must reach the one entry. */
  #spelling(folder: string, name: string): string {
    const caseIsIgnored = this.base.ignoresCase && isInside(this.project.root, folder);
    if (!caseIsIgnored || this.entry(childPath(folder, name)).kind !== "absent") return name;
    return [...this.list(folder).keys()].find((other) => foldName(other) === foldName(name)) ?? name;
  }
}
