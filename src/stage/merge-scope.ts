import path from "node:path";
import { TxError } from "../base/error.ts";
import { printable } from "../base/wording.ts";
import { ancestorsOf, type Change, type Changeset, movesOf } from "../change/changeset.ts";
import { ABSENT, describeKind, type Entry, isLeaf } from "../change/entry.ts";
import { mergeEntries } from "../merge/merge-entries.ts";
import type { MergerFor } from "../merge/syntax-merger.ts";
import { similarAdd } from "./similar-moves.ts";
import type { Stage } from "./stage.ts";

const NAMES = { ours: "staged", theirs: "scope" };
const SHOWN_COLLISIONS = 5;
const COLLISION_HINTS = {
  mergeable:
    'These edits merge by syntax: ask for that with tx.scope(body, { merge: "syntax" }), or make them in one scope.',
  other: "These edits cannot be merged: make them in one scope, or one after the other without tx.scope.",
};

export interface ScopeMergeOptions {
  detectRenames: boolean;
  /** Whether the result of a merge by syntax is staged. Otherwise the collision only says that there is one. */
  bySyntax: boolean;
  mergerFor: MergerFor;
}

/** What one side made of a file: where it is now, and what it holds. */
interface Fate {
  path: string;
  entry: Entry;
}

/** One side's changes, with its moves. */
class Side {
  readonly changes: Changeset;
  readonly byPath: Map<string, Change>;
  readonly moves: Map<string, string>;

  constructor(stage: Stage) {
    this.changes = stage.overlay.changeset();
    this.byPath = new Map(this.changes.map((change) => [change.path, change]));
    this.moves = movesOf(this.changes);
  }

  /** What became of the file that is at `origin` on disk. */
  fateOf(origin: string, base: Entry): Fate {
    const end = this.moves.get(origin) ?? origin;
    const entry = this.byPath.get(end)?.after ?? base;
    return { path: end, entry: isLeaf(entry) ? entry : ABSENT };
  }

  /** Takes a delete with one similar add for a move, where the other side edited the deleted file. Gives notes. */
  detectMoves(other: Side): string[] {
    return this.changes.flatMap((change) => {
      const { path: from, before, after } = change;
      const isDeleted = before.kind === "file" && after.kind === "absent" && !this.moves.has(from);
      const otherEdited = other.byPath.get(from)?.after.kind === "file";
      const to = isDeleted && otherEdited ? similarAdd(this.changes, change) : undefined;
      if (to === undefined) return [];
      this.moves.set(from, to);
      return `${from} was deleted and the similar ${to} added, so the edit to it went there (--no-rename-detection stops this)`;
    });
  }
}

interface Placement extends Fate {
  origin?: string;
  /** True where the parent's entry at this path has been merged in already. */
  replaces: boolean;
}

/** One side moved the file, and the other deleted it or moved it elsewhere. */
function partedWays(origin: string, ours: Fate, theirs: Fate): boolean {
  const destinations = new Set([ours.path, theirs.path].filter((end) => end !== origin));
  const isDeleted = ours.entry.kind === "absent" || theirs.entry.kind === "absent";
  return destinations.size > 1 || (destinations.size === 1 && isDeleted);
}

function describeFate({ path: to, entry }: Fate): string {
  return entry.kind === "absent" ? "deleted" : `moved to ${to}`;
}

/** Stages one scope's changes on its parent, noting what collides. Paths are relative to the root. */
class ScopeMerge {
  readonly collisions = new Map<string, string>();
  /** The collisions that a merge by syntax would settle. */
  readonly mergeable = new Set<string>();
  readonly notes: string[] = [];
  readonly #parent: Stage;
  readonly #options: ScopeMergeOptions;

  constructor(parent: Stage, options: ScopeMergeOptions) {
    this.#parent = parent;
    this.#options = options;
  }

  /** Merges each file that the scope touched. Stages nothing: it gives the paths to clear, and those to fill. */
  mergeFiles(ours: Side, theirs: Side): { vacated: string[]; placements: Placement[] } {
    const vacated: string[] = [];
    const placements: Placement[] = [];
    const arrivals = new Set(theirs.moves.values());
    for (const { path: origin, before, after } of theirs.changes) {
      if (!isLeaf(before)) {
        if (isLeaf(after) && !arrivals.has(origin)) placements.push({ path: origin, entry: after, replaces: false });
        continue;
      }
      const staged = ours.fateOf(origin, before);
      const scoped = theirs.fateOf(origin, before);
      if (partedWays(origin, staged, scoped)) {
        this.collisions.set(origin, `${describeFate(staged)} (staged) but ${describeFate(scoped)} (scope)`);
        continue;
      }
      const entry = this.#merge(origin, before, staged.entry, scoped.entry);
      if (!entry) continue;
      const end = staged.path === origin ? scoped.path : staged.path;
      const replaces = end === staged.path;
      if (isLeaf(staged.entry) && !(replaces && isLeaf(entry))) vacated.push(staged.path);
      if (isLeaf(entry)) placements.push({ path: end, entry, origin, replaces });
    }
    return { vacated, placements };
  }

  /** A folder that the parent has put something in stays. */
  removeFolder({ path: folder, before, after }: Change): void {
    const isRemoved = before.kind === "directory" && after.kind !== "directory";
    if (!isRemoved || this.#entry(folder).kind !== "directory") return;
    if (this.#parent.overlay.list(this.#locate(folder)).size === 0) this.put(folder, ABSENT);
  }

  makeFolder({ path: folder, before, after }: Change): void {
    if (after.kind !== "directory") return;
    const current = this.#entry(folder);
    const made = current.kind === "directory" ? current : after;
    const entry = before.kind === "directory" ? this.#merge(folder, before, current, after) : made;
    if (entry && this.#makeWay(folder, folder)) this.put(folder, entry);
  }

  placeFile({ path: end, entry, origin, replaces }: Placement): void {
    const isFree = replaces || this.#merge(end, ABSENT, this.#entry(end), entry) !== undefined;
    if (isFree && this.#makeWay(path.posix.dirname(end), end)) this.put(end, entry, origin);
  }

  put(file: string, entry: Entry, origin?: string): void {
    this.#parent.overlay.put(this.#locate(file), entry, origin && this.#locate(origin));
  }

  /** Makes the folders above `file`, unless a staged file stands at or above `folder`, which is a collision. */
  #makeWay(folder: string, file: string): boolean {
    const blocker = [folder, ...ancestorsOf(folder)].find((above) => isLeaf(this.#entry(above)));
    if (blocker === undefined) this.#parent.overlay.makeParents(this.#locate(file));
    else this.collisions.set(blocker, `${describeKind(this.#entry(blocker))} (staged) but a folder (scope)`);
    return blocker === undefined;
  }

  /** Undefined on a collision. */
  #merge(file: string, base: Entry, ours: Entry, theirs: Entry): Entry | undefined {
    const { bySyntax, mergerFor } = this.#options;
    const result = mergeEntries(base, ours, theirs, NAMES, this.#parent.project.settings, mergerFor(file));
    if ("entry" in result) {
      if (result.unchecked) this.notes.push(`${result.unchecked}: ${printable(file)}`);
      return result.entry;
    }
    if (result.bySyntax && bySyntax) return result.bySyntax;
    if (result.bySyntax) this.mergeable.add(file);
    this.collisions.set(file, result.reason);
    return undefined;
  }

  #entry(file: string): Entry {
    return this.#parent.overlay.entry(this.#locate(file));
  }

  #locate(file: string): string {
    return path.join(this.#parent.project.root, file);
  }
}

function collisionError({ collisions, mergeable }: ScopeMerge): TxError {
  const listed = [...collisions].slice(0, SHOWN_COLLISIONS).map(([file, reason]) => `${file}: ${reason}`);
  return new TxError(
    "COLLISION",
    `a scope collides with edits staged before it\n${listed.join("\n")}`,
    mergeable.size === collisions.size ? COLLISION_HINTS.mergeable : COLLISION_HINTS.other,
    { paths: [...collisions.keys()] },
  );
}

/** Disk is the ancestor, the parent ours, the scope theirs. A collision throws and stages nothing. */
export function mergeScope(parent: Stage, scope: Stage, options: ScopeMergeOptions): void {
  if (scope.overlay.staged.size === 0) return;
  const ours = new Side(parent);
  const theirs = new Side(scope);
  const notes = options.detectRenames ? [...ours.detectMoves(theirs), ...theirs.detectMoves(ours)] : [];
  const merge = new ScopeMerge(parent, options);
  const { vacated, placements } = merge.mergeFiles(ours, theirs);
  parent.overlay.atomically(() => {
    for (const file of vacated) merge.put(file, ABSENT);
    for (const change of theirs.changes.toReversed()) merge.removeFolder(change);
    for (const change of theirs.changes) merge.makeFolder(change);
    for (const placement of placements) merge.placeFile(placement);
    if (merge.collisions.size > 0) throw collisionError(merge);
  });
  for (const note of [...notes, ...merge.notes]) parent.note(note);
}
