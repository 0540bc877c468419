import fs from "node:fs";
import path from "node:path";
import { withRealDisk } from "../base/disk.ts";
import { TxError } from "../base/error.ts";
import { type Finding, findingsFor } from "../base/finding.ts";
import { shortList } from "../base/wording.ts";
import type { Changeset } from "../change/changeset.ts";
import { quickStat } from "../snapshot/quick-stat.ts";
import { realPathOfNearest } from "../tree/real-path.ts";
import { childPath, isInside } from "../tree/root.ts";
import type { TreeView } from "../tree/view.ts";
import { ChangeFinder } from "./changes.ts";
import { entriesOf, hasKind, ifReadable, removeInside } from "./files.ts";
import { IgnoredThings } from "./ignored.ts";
import { type FolderItem, type Held, loadManifest, saveManifest } from "./manifest.ts";
import { hasWritesOver } from "./namespace.ts";
import { Site } from "./site.ts";
import { Slot } from "./slots.ts";
import { type SourceOptions, Sources } from "./sources.ts";
import { outerGit, surround } from "./surroundings.ts";
import { dateFiles, letClockPass } from "./times.ts";

export interface CheckoutOptions extends SourceOptions {
  /** Each kind has checkouts of its own. A bound one is seen at the project's path, and a linked one at its own. */
  kind: "bound" | "linked" | "server";
  /** What will run there. What it builds is kept for the next run of the same. */
  command: string;
}

/** A search for new writes gives up on a cache after this many entries. */
const MOST_ENTRIES_SEARCHED = 2000;

function hasWritesSince(top: string, time: number): boolean {
  const waiting = [top];
  for (const file of waiting) {
    const stats = ifReadable(() => quickStat(file));
    if (stats && stats.ctimeMs >= time) return true;
    if (stats && hasKind(stats, "S_IFDIR") && waiting.length < MOST_ENTRIES_SEARCHED)
      for (const { name } of entriesOf(file)) waiting.push(childPath(file, name));
  }
  return false;
}

/** A private copy of a tree view. It is this process's alone until `release`, and is then kept for the next use. */
export class Checkout {
  readonly site: Site;
  /** What of the view the copy lacks, or has in another way. */
  readonly notes: string[];
  readonly #view: TreeView;
  readonly #slot: Slot;
  readonly #sources: Sources;
  readonly #ignored: IgnoredThings;
  readonly #root: FolderItem;
  /** By the file system's clock. All that is this new was written by the command. */
  readonly #readyAt: number;

  private constructor(view: TreeView, slot: Slot, options: CheckoutOptions, startsAfresh: boolean) {
    const site = new Site(view.project.root, slot.folder, options.kind === "bound");
    const manifest = loadManifest(site);
    if (startsAfresh) Object.assign(manifest, { root: undefined, held: [] });
    if (!manifest.root) removeInside(site.folder);
    this.site = site;
    this.#view = view;
    this.#slot = slot;
    this.notes = surround(site);
    this.#sources = new Sources(site, view, options);
    this.#root = this.#sources.sync(manifest.root);
    this.#ignored = new IgnoredThings(site, view.project, manifest.held);
    const { command } = options;
    const wanted = [...outerGit(site.root), ...this.#sources.ignored];
    const built = this.#ignored.sync(wanted, this.#sources.leftovers, command === manifest.command, slot.lastUsed);
    const latest = dateFiles(site, this.#root, this.#sources, built);
    for (const [folder, mode] of this.#sources.closed) fs.chmodSync(folder, mode);
    const isAsSaved = !this.#sources.hasChanged && !this.#ignored.hasChanged && latest === undefined;
    if (!isAsSaved || command !== manifest.command)
      saveManifest(site, { ...manifest, root: this.#root, held: [...this.held], command });
    this.notes.push(...this.#sources.skipped.notes(), ...[...this.held.values()].flatMap(({ remark }) => remark ?? []));
    this.#readyAt = letClockPass(site, latest);
  }

  static open(view: TreeView, options: CheckoutOptions): Checkout {
    return withRealDisk(() => {
      const slot = Slot.claim(view.project, options.kind);
      try {
        return Checkout.#mended(view, slot, options);
      } catch (error) {
        slot.discard();
        throw error;
      }
    });
  }

  /** A kept checkout may be damaged in any way, so a failure there is worth one more try from nothing. */
  static #mended(view: TreeView, slot: Slot, options: CheckoutOptions): Checkout {
    try {
      return new Checkout(view, slot, options, false);
    } catch (error) {
      if (slot.lastUsed === 0 || error instanceof TxError) throw error;
      return new Checkout(view, slot, options, true);
    }
  }

  /** The ignored things, by their path from the root. */
  get held(): ReadonlyMap<string, Held> {
    return this.#ignored.held;
  }

  /** Paths that the view does not know, and that are as the disk has them now. */
  get unknown(): readonly string[] {
    return this.#sources.unknown;
  }

  /** The links through which a command reaches something real, outside the project. */
  #linksLeavingRoot(): string[] {
    const { root } = this.site;
    const leaves = ([file, target]: [string, string]): boolean => {
      const end = path.resolve(root, path.dirname(file), target);
      return !isInside(root, ifReadable(() => realPathOfNearest(end)) ?? end);
    };
    return [...this.#sources.links].filter(leaves).map(([file]) => file);
  }

  /** What has changed in the copy, against the view. */
  changes(): { changes: Changeset; findings: Finding[]; notes: string[] } {
    return withRealDisk(() => {
      const finder = new ChangeFinder(this.site, this.#view, (file) => this.held.has(file));
      const changes = finder.find(this.#root);
      const ignored = [
        ...[...this.held].filter(([file, held]) => this.#wasWritten(file, held)).map(([file]) => file),
        ...finder.ignored.filter((file) => hasWritesSince(path.join(this.site.copy, file), this.#readyAt)),
      ];
      const findings = [
        ...findingsFor("not-staged", ignored, "written by the command but ignored, so not staged"),
        ...findingsFor(
          "relocated",
          finder.relocated,
          "the command wrote the copy's path, and the plan has the project's",
        ),
      ];
      const leaving = this.#linksLeavingRoot();
      const notes = finder.skipped.notes();
      if (leaving.length > 0)
        notes.push(`these links leave the project, so writes through them are real: ${shortList(leaving)}`);
      return { changes, findings, notes };
    });
  }

  release(): void {
    withRealDisk(() => this.#slot.keep(this.#sources.bytes));
  }

  #wasWritten(file: string, { as }: Held): boolean {
    const copy = path.join(this.site.copy, file);
    const isNew = (one: string): boolean => hasWritesSince(one, this.#readyAt);
    // git rewrites its index even when it only reads.
    if (as === "git") return ["HEAD", "refs", "config"].some((name) => isNew(path.join(copy, name)));
    if (as === "shared" && this.site.isBound) return hasWritesOver(this.site, file);
    if (as === "shared" || as === "installed") return !this.#ignored.isAsGiven(file);
    return isNew(copy) || !fs.existsSync(copy);
  }
}
