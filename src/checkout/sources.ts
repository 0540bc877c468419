// Brings the files that are not ignored up to date with a tree view.
import fs, { type Dirent } from "node:fs";
import path from "node:path";
import { ancestorsOf } from "../change/changeset.ts";
import { type Entry, type FileEntry, PERMISSION_BITS } from "../change/entry.ts";
import type { Amount, Counter } from "../snapshot/guards.ts";
import { quickStat } from "../snapshot/quick-stat.ts";
import { isTooYoung, type StampFields } from "../snapshot/stamps.ts";
import { IGNORED } from "../store/trees.ts";
import { ANOTHER_PROJECT, isLinkedWorktree } from "../tree/git-folder.ts";
import { IgnoreRules } from "../tree/ignore.ts";
import { relativePath } from "../tree/root.ts";
import { isTooDeepToEnter, Skipped, TOO_DEEP, whyUnreadable } from "../tree/unreachable.ts";
import type { TreeView } from "../tree/view.ts";
import { copyFile, createFile, hasKind, hasStamp, ifReadable, isGone, makeLink } from "./files.ts";
import { OWNER_RIGHTS, removeInside, removeTree, stampOf } from "./files.ts";
import { ignoresItself } from "./kinds.ts";
import { type FileItem, type FolderItem, hasName, identityOf, type Item, type LinkItem, pathIn } from "./manifest.ts";
import type { Site } from "./site.ts";

export interface SourceOptions {
  counter?: Counter;
  /** Gives the bytes to put in place of a file's own. It is not asked about files that are too large for a snapshot. */
  convert?: (file: string, bytes: Buffer) => Buffer;
}

/** One folder on the way down. `real` and `copy` end in a separator. */
interface Level {
  folder: string;
  real: string;
  copy: string;
  rules: IgnoreRules;
  amount: Amount;
}

type Listed = Pick<Dirent, "name" | "isDirectory" | "isFile" | "isSymbolicLink">;

/** A folder of the disk, or one to which the view gives a mode. */
type FolderSource = StampFields | { mode: number; isOnDisk: boolean };

/** What the copy has under one name, and what it was last given there. */
interface Existing {
  present: Listed | undefined;
  old: Item | undefined;
}

/** A file as the view has it. It comes from the disk, by its stats, or has an entry of its own. */
interface Wanted extends Pick<FileItem, "from" | "time"> {
  source: StampFields | FileEntry;
}

export function byName<T extends { name: string }>(list: readonly T[] = []): Map<string, T> {
  const map = new Map<string, T>();
  for (const one of list) map.set(one.name, one);
  return map;
}

function listedFolder(name: string): Listed {
  return { name, isDirectory: () => true, isFile: () => false, isSymbolicLink: () => false };
}

function keyOf(rules: IgnoreRules): string {
  return rules.signature + rules.indexStamp;
}

/** Its folders answer for themselves. */
function isSameFolder({ items, ...made }: FolderItem, old: FolderItem | undefined): boolean {
  if (!old) return false;
  const { items: oldItems, ...was } = old;
  const hasSameItems =
    items.length === oldItems.length && items.every((item, at) => "items" in item || item === oldItems[at]);
  return hasSameItems && JSON.stringify(made) === JSON.stringify(was);
}

export class Sources {
  /** From the root: what the project has and its rules leave out, and each .git. */
  readonly ignored: string[] = [];
  /** What commands left in the copy, where the rules ignore it. */
  readonly leftovers: string[] = [];
  /** Files with new bytes, and files that were put back after a command had changed them. */
  readonly written = new Set<FileItem>();
  readonly restored = new Set<FileItem>();
  /** Links by their path from the root. */
  readonly links = new Map<string, string>();
  /** Paths that a moment does not know, and that are therefore as the disk has them now. */
  readonly unknown: string[] = [];
  /** Folders whose mode denies their owner something. They get it once nothing more is written. */
  readonly closed: [folder: string, mode: number][] = [];
  readonly skipped = new Skipped();
  bytes = 0;
  /** False while the manifest still holds. */
  hasChanged = false;
  readonly #site: Site;
  readonly #view: TreeView;
  readonly #options: SourceOptions;
  readonly #began = Date.now();
  /** For each folder, the names at or below which a plan differs from the disk. Undefined for a moment. */
  readonly #planned: Map<string, Set<string>> | undefined;
  #isNew = false;

  constructor(site: Site, view: TreeView, options: SourceOptions) {
    this.#site = site;
    this.#view = view;
    this.#options = options;
    const changed = view.changedPaths()?.map((file) => relativePath(site.root, file));
    this.#planned = changed && new Map();
    for (const file of changed?.flatMap((one) => [one, ...ancestorsOf(one)]) ?? []) {
      const [folder = ""] = ancestorsOf(file);
      this.#planned!.set(folder, (this.#planned!.get(folder) ?? new Set<string>()).add(path.posix.basename(file)));
    }
  }

  sync(old: FolderItem | undefined): FolderItem {
    const { root, copy } = this.#site;
    this.#isNew = old === undefined;
    const rules = IgnoreRules.of(this.#view.project, (file) => {
      const entry = this.#view.entry(path.join(root, file));
      return entry.kind === "file" ? ifReadable(() => entry.content.text) : undefined;
    });
    const level = { folder: "", real: root + path.sep, copy: copy + path.sep, rules, amount: { files: 0, bytes: 0 } };
    return this.#folder(level, fs.statSync(root), old)!;
  }

  /** `level` comes with the rules of the folder above. */
  #folder(level: Level, source: FolderSource, old: FolderItem | undefined): FolderItem | undefined {
    const { folder, real } = level;
    const ofView = this.#planned ? this.#planned.get(folder) : new Set(this.#view.list(path.resolve(real)).keys());
    const isVouchedFor = !ofView && "ino" in source && !isTooYoung(source, this.#began);
    const realStamp = isVouchedFor ? stampOf(source) : undefined;
    let item = old && isVouchedFor && realStamp === old.realStamp ? this.#asBefore(level, old) : undefined;
    if (!item) {
      const entries = "ino" in source || source.isOnDisk ? fs.readdirSync(real, { withFileTypes: true }) : [];
      if (folder !== "" && entries.some(({ name }) => name === ".git") && isLinkedWorktree(real)) return undefined;
      const name = path.posix.basename(folder);
      item = { name, mode: source.mode & PERMISSION_BITS, rules: "", items: [], ignored: [], realStamp };
      this.#fill(level, item, byName(entries), ofView, old);
    }
    for (const name of item.ignored) this.ignored.push(pathIn(folder, name));
    this.#options.counter?.count(folder, level.amount);
    this.bytes += level.amount.bytes;
    return item;
  }

  /** The quick way through a folder in which no name and no file has changed, on either side. */
  #asBefore(above: Level, old: FolderItem): FolderItem | undefined {
    const { folder, real, copy } = above;
    const rules = above.rules.enter(folder, (name) => hasName(old, name));
    if (keyOf(rules) !== old.rules || !hasStamp(copy, old.copyStamp)) return undefined;
    const amount = { files: 0, bytes: 0 };
    for (const item of old.items) {
      if (!("stamp" in item)) continue;
      const stats = quickStat(real + item.name);
      if (!stats || stampOf(stats) !== item.from || !hasStamp(copy + item.name, item.stamp)) return undefined;
      amount.files++;
      amount.bytes += stats.size;
    }
    const level = Object.assign(above, { rules, amount });
    const items = old.items.flatMap((item): Item | Item[] => {
      if ("target" in item) this.links.set(pathIn(folder, item.name), item.target);
      if (!("items" in item)) return item;
      const listed = listedFolder(item.name);
      return this.#attempt(level, item.name, () => this.#fromDisk(level, listed, { present: listed, old: item })) ?? [];
    });
    return { ...old, items, ...(items.length !== old.items.length && { realStamp: undefined }) };
  }

  #fill(
    level: Level,
    made: FolderItem,
    onDisk: Map<string, Listed>,
    ofView: Set<string> | undefined,
    old?: FolderItem,
  ): void {
    const { folder, real, copy } = level;
    level.rules = level.rules.enter(folder, (name) => onDisk.has(name) || ofView?.has(name) === true);
    // A plan's paths are there whatever the rules say, so such a folder tells nothing about the rules.
    made.rules = ofView ? "" : keyOf(level.rules);
    const hasSameRules = !ofView && made.rules === old?.rules;
    this.#open(copy, made.mode);
    const present = byName(fs.readdirSync(copy, { withFileTypes: true }));
    const given = byName(old?.items);
    for (const name of ofView ? new Set([...onDisk.keys(), ...ofView]) : onDisk.keys()) {
      if (name !== ".git" && level.rules.isReserved(pathIn(folder, name))) continue;
      const existing = { present: present.get(name), old: given.get(name) };
      const entry = ofView?.has(name) ? this.#view.entry(real + name) : undefined;
      const item = this.#attempt(level, name, () =>
        this.#place(level, name, entry, onDisk.get(name), existing, hasSameRules),
      );
      if (item === "ignored") made.ignored.push(name);
      else if (item) made.items.push(item);
      // What was left out is looked at again, and said again, each time.
      else made.realStamp = undefined;
      if (item) present.delete(name);
    }
    if (!this.#sweep(level, present)) made.copyStamp = stampOf(quickStat(copy)!);
    this.hasChanged ||= !isSameFolder(made, old);
  }

  #open(copy: string, mode: number): void {
    if ((quickStat(copy)!.mode & PERMISSION_BITS) !== (mode | OWNER_RIGHTS)) fs.chmodSync(copy, mode | OWNER_RIGHTS);
    if ((mode & OWNER_RIGHTS) !== OWNER_RIGHTS) this.closed.push([copy, mode]);
  }

  /**
   * Removes what the view does not have. What the rules ignore may be something built, so that is only listed.
   * Tells whether any of that stays.
   */
  #sweep({ folder, copy, rules }: Level, extra: Map<string, Listed>): boolean {
    const known = this.leftovers.length;
    for (const [name, entry] of extra) {
      const file = pathIn(folder, name);
      const isIgnored = !rules.isReserved(file) && rules.ignoredBy(file, entry.isDirectory()) !== undefined;
      if (!isIgnored && !(entry.isDirectory() && ignoresItself(copy + name))) continue;
      this.leftovers.push(file);
      extra.delete(name);
    }
    if (extra.size > 0) removeInside(copy, (name) => !extra.has(name));
    return this.leftovers.length > known;
  }

  /** Undefined, with a note, for a path that cannot be read. */
  #attempt<T>({ folder, copy }: Level, name: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      const reason = whyUnreadable(error);
      if (reason === undefined && !isGone(error)) throw error;
      if (reason !== undefined) this.skipped.add(pathIn(folder, name), reason);
      return void removeTree(copy + name);
    }
  }

  #place(
    level: Level,
    name: string,
    entry: Entry | undefined,
    onDisk: Listed | undefined,
    existing: Existing,
    hasSameRules: boolean,
  ): Item | "ignored" | undefined {
    if (entry && entry.kind !== "unknown") return this.#fromView(level, name, entry, onDisk, existing);
    const isAsBefore = hasSameRules && existing.old && "items" in existing.old === onDisk?.isDirectory();
    if (onDisk && !isAsBefore && this.#isIgnored(level, onDisk)) return "ignored";
    if (entry && entry.reason !== IGNORED[1] && entry.reason !== ANOTHER_PROJECT)
      this.unknown.push(pathIn(level.folder, name));
    // A moment has nothing where it lists nothing, unless it knows that folder only in part.
    if (!onDisk || (!this.#planned && this.#view.entry(level.real + name).kind === "absent")) return undefined;
    return this.#fromDisk(level, onDisk, existing);
  }

  #isIgnored({ folder, real, rules }: Level, entry: Listed): boolean {
    const file = pathIn(folder, entry.name);
    if (rules.ignoredBy(file, entry.isDirectory()) !== undefined) return true;
    return entry.isDirectory() && ignoresItself(real + entry.name) && !rules.tracks(file, true);
  }

  #fromView(
    level: Level,
    name: string,
    entry: Entry,
    onDisk: Listed | undefined,
    existing: Existing,
  ): Item | undefined {
    if (entry.kind === "symlink") return this.#link(level, name, entry.target, existing);
    if (entry.kind === "directory")
      return this.#enter(level, name, { mode: entry.mode, isOnDisk: onDisk?.isDirectory() === true }, existing);
    if (entry.kind === "file") return this.#file(level, name, { from: identityOf(entry), source: entry }, existing);
    return void removeTree(level.copy + name);
  }

  #fromDisk(level: Level, onDisk: Listed, existing: Existing): Item | undefined {
    const { name } = onDisk;
    const real = level.real + name;
    const stats = quickStat(real);
    if (!stats && name.includes("\ufffd")) this.skipped.add(pathIn(level.folder, name), "not named in UTF-8");
    if (!stats) return undefined;
    if (hasKind(stats, "S_IFDIR")) return this.#enter(level, name, stats, existing);
    if (hasKind(stats, "S_IFLNK")) return this.#link(level, name, fs.readlinkSync(real), existing);
    if (!hasKind(stats, "S_IFREG"))
      return void this.skipped.add(pathIn(level.folder, name), "a socket, pipe or device");
    const time = stats.mtimeMs;
    // No stamp vouches for a file that was written within a tick of the clock, so the view is asked for its bytes.
    const entry = isTooYoung(stats, this.#began) && this.#isSmall(stats.size) ? this.#view.entry(real) : undefined;
    const wanted =
      entry?.kind === "file"
        ? { from: identityOf(entry), time, source: entry }
        : { from: stampOf(stats), time, source: stats };
    return this.#file(level, name, wanted, existing);
  }

  #isSmall(size: number): boolean {
    const { snapshot, limits } = this.#view.project.settings;
    return size <= Math.min(snapshot.maxFileBytes, limits.stagedBytes);
  }

  #enter(above: Level, name: string, source: FolderSource, { present, old }: Existing): Item | undefined {
    const folder = pathIn(above.folder, name);
    const real = above.real + name + path.sep;
    if (isTooDeepToEnter(folder)) return void this.skipped.add(folder, TOO_DEEP);
    if (!present?.isDirectory()) {
      if (present) removeTree(above.copy + name);
      fs.mkdirSync(above.copy + name);
    }
    const level = {
      folder,
      real,
      copy: above.copy + name + path.sep,
      rules: above.rules,
      amount: { files: 0, bytes: 0 },
    };
    return this.#folder(level, source, old && "items" in old ? old : undefined);
  }

  #link({ folder, copy }: Level, name: string, target: string, { present, old }: Existing): LinkItem {
    const wanted = this.#site.inward(target);
    if (!present?.isSymbolicLink() || fs.readlinkSync(copy + name) !== wanted) {
      removeTree(copy + name);
      makeLink(wanted, copy + name);
    }
    this.links.set(pathIn(folder, name), target);
    return old && "target" in old && old.target === target ? old : { name, target };
  }

  #file(level: Level, name: string, wanted: Wanted, existing: Existing): FileItem {
    const { from, time, source } = wanted;
    const copy = level.copy + name;
    const size = "content" in source ? source.content.size : source.size;
    level.amount.files++;
    level.amount.bytes += size;
    const old = existing.old && "stamp" in existing.old ? existing.old : undefined;
    const found = existing.present?.isFile() ? quickStat(copy) : undefined;
    const isUntouched = found !== undefined && stampOf(found) === old?.stamp;
    if (isUntouched && old.from === from && old.time === time) return old;
    const item: FileItem = { name, from, stamp: 0, time };
    const isNoOlder = isUntouched && (time === undefined || time === old.time || time < found.mtimeMs);
    if (isNoOlder && this.#isSmall(size) && this.#holds(level.real + name, source, copy, found))
      return { ...item, stamp: old.stamp, dated: found.mtimeMs };
    if (existing.present) removeTree(copy);
    this.#write(level.real + name, source, copy, size, time);
    item.stamp = stampOf(quickStat(copy)!);
    const isSameFile = old !== undefined && (old.from === from || (time !== undefined && old.time === time));
    if (isSameFile && !isUntouched) this.restored.add(Object.assign(item, { dated: old.dated }));
    else if (!this.#isNew || time === undefined) this.written.add(item);
    return item;
  }

  #bytesOf(real: string, source: Wanted["source"]): Buffer {
    const bytes = "content" in source ? source.content.bytes : fs.readFileSync(real);
    return this.#options.convert?.(real, bytes) ?? bytes;
  }

  #holds(real: string, source: Wanted["source"], copy: string, found: StampFields): boolean {
    const hasSameMode = (source.mode & PERMISSION_BITS) === (found.mode & PERMISSION_BITS);
    return hasSameMode && this.#bytesOf(real, source).equals(fs.readFileSync(copy));
  }

  #write(real: string, source: Wanted["source"], copy: string, size: number, time: number | undefined): void {
    if ("content" in source || (this.#options.convert && this.#isSmall(size)))
      createFile(copy, this.#bytesOf(real, source), source.mode, time);
    else copyFile(real, copy, source);
  }
}
