// What a command changed in the copy, as a changeset on the view.
import fs, { type Dirent } from "node:fs";
import path from "node:path";
import { TxError } from "../base/error.ts";
import { printable } from "../base/wording.ts";
import { type Change, type Changeset, toChangeset } from "../change/changeset.ts";
import { Content } from "../change/content.ts";
import { ABSENT, type Entry, isLeaf, PERMISSION_BITS, sameEntry } from "../change/entry.ts";
import { withMoves } from "../snapshot/compare.ts";
import { quickStat } from "../snapshot/quick-stat.ts";
import { assertWithinLimits } from "../stage/overlay.ts";
import { similarAdd } from "../stage/similar-moves.ts";
import { isBinary } from "../text/encoding.ts";
import { lstatIfPresent } from "../tree/disk-entry.ts";
import { readIfAllowed } from "../tree/git-folder.ts";
import { IgnoreRules } from "../tree/ignore.ts";
import type { Project } from "../tree/project.ts";
import { isTooDeepToEnter, Skipped, TOO_DEEP } from "../tree/unreachable.ts";
import type { TreeView } from "../tree/view.ts";
import { hasKind, hasStamp, ifReadable, OWNER_RIGHTS, stampOf } from "./files.ts";
import { ignoresItself } from "./kinds.ts";
import { type FolderItem, hasName, identityOf, type Item, pathIn } from "./manifest.ts";
import type { Site } from "./site.ts";
import { byName } from "./sources.ts";

/** Each deleted file is compared with each added one, so past this many pairs only equal bytes make a move. */
const MOST_PAIRS_COMPARED = 2500;
const OWNER_READS = 0o400;

/** Marks the moves: a deleted file whose bytes, or most of whose lines, are in just one added file. */
function findMoves(all: Changeset): Changeset {
  const changes = withMoves(all);
  const moved = new Set(changes.map(({ from }) => from));
  const deleted = changes.filter(
    ({ path: file, before, after }) => isLeaf(before) && !isLeaf(after) && !moved.has(file),
  );
  const added = changes.filter(({ before, from }) => before.kind === "absent" && from === undefined);
  if (deleted.length * added.length > MOST_PAIRS_COMPARED) return changes;
  const origins = new Map(deleted.map((change) => [similarAdd(changes, change), change.path]));
  return toChangeset(changes.map((change) => ({ ...change, from: change.from ?? origins.get(change.path) })));
}

function readIfUnchanged(project: Project, file: string, stamp: number): Entry | undefined {
  const stats = lstatIfPresent(file);
  if (!stats || stampOf(stats) !== stamp) return undefined;
  assertWithinLimits(project, 0, stats.size);
  const bytes = fs.readFileSync(file);
  if (stampOf(fs.lstatSync(file)) !== stamp) return undefined;
  return { kind: "file", mode: stats.mode & PERMISSION_BITS, content: Content.ofBytes(bytes) };
}

export class ChangeFinder {
  /** New paths that the rules ignore. */
  readonly ignored: string[] = [];
  /** Files in which the copy's path was replaced by the project's. */
  readonly relocated: string[] = [];
  readonly skipped = new Skipped();
  readonly #site: Site;
  readonly #view: TreeView;
  readonly #isHeld: (file: string) => boolean;
  readonly #changes: Change[] = [];
  #files = 0;
  #bytes = 0;

  constructor(site: Site, view: TreeView, isHeld: (file: string) => boolean) {
    this.#site = site;
    this.#view = view;
    this.#isHeld = isHeld;
  }

  /** What is new is judged by the ignore rules as the command left them. */
  find(root: FolderItem): Changeset {
    const { copy } = this.#site;
    if (!lstatIfPresent(copy)?.isDirectory()) {
      const hint = "Nothing was written. Let the command work inside the project's folder.";
      throw new TxError("OUTSIDE_ROOT", "the command removed or replaced the project's root", hint);
    }
    const rules = IgnoreRules.of(this.#view.project, (file) => readIfAllowed(path.join(copy, file)));
    this.#folder("", root, rules);
    return findMoves(toChangeset(this.#changes));
  }

  /** Tells whether the folder holds something, and nothing but what is ignored. */
  #folder(folder: string, given: FolderItem | undefined, above: IgnoreRules): boolean {
    const copy = path.join(this.#site.copy, folder) + path.sep;
    const items = given?.items ?? [];
    const hasSameNames = given !== undefined && hasStamp(copy, given.copyStamp);
    const present = hasSameNames ? [] : fs.readdirSync(copy, { withFileTypes: true });
    const rules = above.enter(folder, (name) =>
      hasSameNames ? hasName(given, name) : present.some((entry) => entry.name === name),
    );
    for (const item of items) {
      const isUntouched = "stamp" in item && hasStamp(copy + item.name, item.stamp);
      if (!isUntouched) this.#compare(pathIn(folder, item.name), item, rules);
    }
    if (present.length === 0) return false;
    const known = byName(items);
    const added = present.filter(({ name }) => !known.has(name));
    return added.map((entry) => this.#add(folder, entry, rules)).every((isIgnored) => isIgnored);
  }

  /** Tells whether it is ignored. */
  #add(folder: string, entry: Dirent, rules: IgnoreRules): boolean {
    const file = pathIn(folder, entry.name);
    if (this.#isHeld(file)) return true;
    const isFolder = entry.isDirectory();
    const isIgnored = rules.ignoredBy(file, isFolder) !== undefined;
    if (!isIgnored && !(isFolder && ignoresItself(path.join(this.#site.copy, file))))
      return this.#compare(file, undefined, rules);
    this.ignored.push(file);
    return true;
  }

  /** Tells whether it is a new folder that holds only what is ignored, which is no change. */
  #compare(file: string, item: Item | undefined, rules: IgnoreRules): boolean {
    const after = this.#now(file);
    if (after.kind === "unknown") this.skipped.add(file, after.reason);
    const folder = item && "items" in item ? item : undefined;
    const isEntered = after.kind === "directory";
    if (!isEntered) for (const inner of folder?.items ?? []) this.#removed(pathIn(file, inner.name), inner);
    if (isEntered && this.#folder(file, folder, rules) && !item) return true;
    this.#record(file, item, after.kind === "unknown" ? ABSENT : after);
    return false;
  }

  #removed(file: string, item: Item): void {
    for (const inner of "items" in item ? item.items : []) this.#removed(pathIn(file, inner.name), inner);
    this.#record(file, item, ABSENT);
  }

  #record(file: string, item: Item | undefined, after: Entry): void {
    if (item && "items" in item && after.kind === "directory" && after.mode === item.mode) return;
    if (item && "target" in item && after.kind === "symlink" && this.#isSameLink(item.target, after.target)) return;
    const before = item ? this.#given(file, item) : ABSENT;
    if (sameEntry(before, after)) return;
    const weights = [before, after].map((entry) => (entry.kind === "file" ? entry.content.size : 0));
    this.#bytes += Math.max(...weights);
    if (isLeaf(before) || isLeaf(after)) assertWithinLimits(this.#view.project, ++this.#files, this.#bytes);
    this.#changes.push({ path: file, before, after });
  }

  #isSameLink(given: string, found: string): boolean {
    return found === given || found === this.#outward(this.#site.inward(given));
  }

  #outward(target: string): string {
    return this.#site.outward(Buffer.from(target)).toString();
  }

  /** What the command was given. Where the project's file has changed since, those bytes are nowhere to be had. */
  #given(file: string, item: Item): Entry {
    if ("items" in item) return { kind: "directory", mode: item.mode };
    if ("target" in item) return { kind: "symlink", target: item.target };
    const real = path.join(this.#site.root, file);
    const entry =
      typeof item.from === "number" ? readIfUnchanged(this.#view.project, real, item.from) : this.#view.entry(real);
    if (entry?.kind === "file" && (typeof item.from === "number" || identityOf(entry) === item.from)) return entry;
    const message = `${printable(file)} changed on disk while the command changed its copy; no plan was made`;
    throw new TxError("CONFLICT", message, "Run the command again.", { paths: [file] });
  }

  #now(file: string): Entry {
    const copy = path.join(this.#site.copy, file);
    const stats = ifReadable(() => quickStat(copy));
    if (!stats) return file.includes("\ufffd") ? { kind: "unknown", reason: "not named in UTF-8" } : ABSENT;
    const mode = stats.mode & PERMISSION_BITS;
    if (hasKind(stats, "S_IFLNK")) return { kind: "symlink", target: this.#outward(fs.readlinkSync(copy)) };
    if (hasKind(stats, "S_IFDIR")) {
      if ((mode & OWNER_RIGHTS) !== OWNER_RIGHTS) fs.chmodSync(copy, mode | OWNER_RIGHTS);
      return isTooDeepToEnter(file) ? { kind: "unknown", reason: TOO_DEEP } : { kind: "directory", mode };
    }
    if (!hasKind(stats, "S_IFREG")) return { kind: "unknown", reason: "a socket, pipe or device" };
    assertWithinLimits(this.#view.project, 0, stats.size);
    if ((mode & OWNER_READS) === 0) fs.chmodSync(copy, mode | OWNER_READS);
    const bytes = fs.readFileSync(copy);
    const relocated = this.#site.outward(bytes);
    if (relocated === bytes || isBinary(bytes)) return { kind: "file", mode, content: Content.ofBytes(bytes) };
    this.relocated.push(file);
    return { kind: "file", mode, content: Content.ofBytes(relocated) };
  }
}
