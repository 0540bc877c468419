import type { Stats } from "node:fs";
import path from "node:path";
import { type Change, type Changeset, invert } from "../change/changeset.ts";
import { type Entry, type EntryKind, sameEntry } from "../change/entry.ts";
import type { Project } from "./project.ts";

/**
 * A tree to read: the disk (`DiskTree`), another view with a plan on it (`ChangedTree`), or a moment (`MomentTree`).
 * Paths are absolute, and no symlink is followed. A view never changes its answer about a path.
 */
export interface TreeView {
  readonly project: Project;
  readonly ignoresCase: boolean;
  entry(file: string): Entry;
  list(folder: string): ReadonlyMap<string, EntryKind>;
  /** What lstat says, where the view holds the disk's own entry. */
  stats(file: string): Stats | undefined;
  /** True when a file is known to fail `test`. It spares a search from keeping each file that it rejects. */
  rulesOut(folder: string, name: string, test: (bytes: Buffer) => boolean): boolean;
  /** The only paths at which it differs from the disk. Undefined for a view that does not rest on the disk. */
  changedPaths(): readonly string[] | undefined;
}

/** What takes a view back to before `changes`. It is empty unless they have been written, as for `txedit check`. */
export function backTo(view: TreeView, changes: Changeset): Changeset {
  const differs = ({ path: file, after }: Change): boolean =>
    after.kind !== "unknown" && !sameEntry(view.entry(path.join(view.project.root, file)), after);
  return invert(changes).filter(differs);
}

/** A view with one side of a changeset put on it. */
export class ChangedTree implements TreeView {
  readonly project: Project;
  readonly ignoresCase: boolean;
  readonly #base: TreeView;
  readonly #byFolder = new Map<string, Map<string, Entry>>();

  constructor(base: TreeView, changes: Changeset, side: "before" | "after" = "after") {
    this.project = base.project;
    this.ignoresCase = base.ignoresCase;
    this.#base = base;
    for (const change of changes) {
      const file = path.join(base.project.root, change.path);
      const siblings = this.#byFolder.get(path.dirname(file)) ?? new Map<string, Entry>();
      this.#byFolder.set(path.dirname(file), siblings.set(path.basename(file), change[side]));
    }
  }

  entry(file: string): Entry {
    return this.#changed(file) ?? this.#base.entry(file);
  }

  list(folder: string): ReadonlyMap<string, EntryKind> {
    const changed = this.#byFolder.get(folder);
    if (!changed) return this.#base.list(folder);
    const names = new Map(this.#base.list(folder));
    for (const [name, { kind }] of changed) {
      if (kind === "absent") names.delete(name);
      else names.set(name, kind);
    }
    return names;
  }

  stats(file: string): Stats | undefined {
    return this.#changed(file) ? undefined : this.#base.stats(file);
  }

  rulesOut(folder: string, name: string, test: (bytes: Buffer) => boolean): boolean {
    return !this.#byFolder.get(folder)?.has(name) && this.#base.rulesOut(folder, name, test);
  }

  changedPaths(): readonly string[] | undefined {
    const own = [...this.#byFolder].flatMap(([folder, names]) =>
      [...names.keys()].map((name) => path.join(folder, name)),
    );
    return this.#base.changedPaths()?.concat(own);
  }

  #changed(file: string): Entry | undefined {
    return this.#byFolder.get(path.dirname(file))?.get(path.basename(file));
  }
}
