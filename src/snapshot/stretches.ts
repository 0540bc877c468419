// Follows every path through a turn, look by look and landing by landing, and cuts its way into stretches.
import { addTo } from "../base/collections.ts";
import type { Change } from "../change/changeset.ts";
import { type Entry, sameEntry } from "../change/entry.ts";
import type { Look } from "../store/open-turns.ts";
import type { Trees } from "../store/trees.ts";
import { type Blind, compareTrees } from "./compare.ts";
import type { Author, Authors } from "./windows.ts";

/** One change to one path, by one author. */
export interface Stretch {
  before: Entry;
  after: Entry;
  author: Author;
}

/** A landing during the turn. Unlike a look, it knows who made it. */
export interface Landed {
  seq: number;
  changes: readonly Change[];
  author: Author;
}

/** What is known of a path that has changed, or been looked at alone. */
interface Known {
  entry: Entry;
  /** The time of the last look at it, and of the look that saw its last change. */
  seenAt: number;
  changedAt: number;
}

export class Stretches {
  readonly byPath = new Map<string, Stretch[]>();
  /** The uncaptured paths that came or went by the turn's own doing. */
  readonly blind = new Map<string, Blind>();
  readonly #trees: Trees;
  readonly #authors: Authors;
  readonly #known = new Map<string, Known>();
  /** The paths that have been seen since the last look at the whole tree. */
  readonly #seenAlone = new Set<string>();
  #whole: Look;
  #now: number;

  constructor(trees: Trees, authors: Authors, [start, ...looks]: readonly Look[], landings: readonly Landed[]) {
    this.#trees = trees;
    this.#authors = authors;
    this.#whole = start!;
    this.#now = start!.at;
    const waiting = [...landings];
    for (const look of looks) {
      while (waiting.length > 0 && waiting[0]!.seq <= look.seq) this.#land(waiting.shift()!);
      this.#now = look.at;
      if (look.only) this.#lookAt(look.only, look);
      else this.#lookAtAll(look);
    }
  }

  #entryIn({ tree }: Look, path: string): Entry {
    return this.#trees.entryOf(this.#trees.nodeAt(tree, path), path);
  }

  #lookAt(paths: Iterable<string>, look: Look): void {
    for (const path of paths) this.#see(path, this.#entryIn(look, path));
  }

  #lookAtAll(look: Look): void {
    const { changes, blind } = compareTrees(this.#trees, this.#whole.tree, look.tree);
    this.#lookAt(new Set([...changes.map(({ path }) => path), ...this.#seenAlone]), look);
    for (const one of blind) {
      const author = this.#authors.of(one.path, { after: this.#whole.at, lastChange: 0 });
      if (author.is === "own" || author.is === "unfinished") this.blind.set(one.path, one);
    }
    this.#seenAlone.clear();
    this.#whole = look;
  }

  #land({ changes, author }: Landed): void {
    for (const { path, before, after } of changes) {
      this.#see(path, before);
      this.#see(path, after, author);
    }
  }

  /** Whatever differs from the last sight of the path was written in the windows that were open after that sight. */
  #see(path: string, entry: Entry, author?: Author): void {
    if (entry.kind === "unknown") return;
    const known = this.#known.get(path) ?? { entry: this.#entryIn(this.#whole, path), seenAt: 0, changedAt: 0 };
    const hasChanged = known.entry.kind !== "unknown" && !sameEntry(known.entry, entry);
    if (hasChanged) {
      const when = { after: Math.max(known.seenAt, this.#whole.at), lastChange: known.changedAt };
      addTo(this.byPath, path, { before: known.entry, after: entry, author: author ?? this.#authors.of(path, when) });
    }
    this.#known.set(path, { entry, seenAt: this.#now, changedAt: hasChanged ? this.#now : known.changedAt });
    this.#seenAlone.add(path);
  }
}
