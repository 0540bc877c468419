// Choosing what to capture of a tree that is past the limits: all that an earlier snapshot holds, and what else fits.
import path from "node:path";
import { byteSize } from "../base/wording.ts";
import type { Listing, TreeNode, Trees } from "../store/trees.ts";
import type { Settings } from "../tree/settings.ts";
import { addAmount, type Amount, type Counter } from "./guards.ts";
import { FIELD, stampAt } from "./stamps.ts";
import { type SurveyedFolder, uncapturedFolder } from "./survey.ts";

export interface Rescue {
  /** A stored tree. Every path that it holds is captured, whatever the limits say. */
  known: string;
  /** The most bytes to capture at paths that `known` does not hold. */
  newBytes?: number;
}

/** A new file, or a new folder with all that is in it, that stands in a known folder. */
interface Newcomer extends Amount {
  parent: SurveyedFolder;
  name: string;
  /** How much of the limits it takes, or it and the newcomers beside it. The lightest are let in first. */
  weight: number;
}

/** No survey asks for this key, so the stat cache never passes off a folder that lacks files as a whole one. */
const PARTIAL_KEY = "partial";

/** Counts in place of the limits while a survey runs, and then cuts that survey down to what fits. */
export class Rescuer implements Counter {
  /** What is to be captured. It is complete once `trim` has run. */
  readonly total: Amount = { files: 0, bytes: 0 };
  readonly #limits: Settings["snapshot"];
  readonly #trees: Trees;
  readonly #known: string;
  readonly #newBytes: number;
  /** For each new folder, the count of the outermost new folder that it lies in. */
  readonly #newFolders = new Map<string, Amount>();

  constructor(limits: Settings["snapshot"], trees: Trees, { known, newBytes = Infinity }: Rescue) {
    this.#limits = limits;
    this.#trees = trees;
    this.#known = known;
    this.#newBytes = newBytes;
  }

  count(folder: string, amount: Amount): void {
    if (this.#knownListing(folder)) return;
    const outermost = this.#newFolders.get(path.posix.dirname(folder)) ?? { files: 0, bytes: 0 };
    this.#newFolders.set(folder, outermost);
    addAmount(outermost, amount);
  }

  isHopeless(folder: string): boolean {
    const outermost = this.#newFolders.get(folder);
    return outermost !== undefined && this.#limitPassed(outermost, outermost.bytes) !== undefined;
  }

  /** Turns what does not fit into unknown nodes, and tells whether there was any. */
  trim(root: SurveyedFolder): boolean {
    const newcomers = [...this.#newcomersBelow(root)].sort((a, b) => a.weight - b.weight);
    const knownBytes = this.total.bytes;
    let isPartial = false;
    for (const newcomer of newcomers) {
      const wanted = { ...this.total };
      addAmount(wanted, newcomer);
      const limit = this.#limitPassed(wanted, wanted.bytes - knownBytes, newcomer);
      if (limit === undefined) addAmount(this.total, newcomer);
      else leaveOut(newcomer, ["unknown", `new, and past ${limit}`]);
      isPartial ||= limit !== undefined;
    }
    return isPartial;
  }

  #knownListing(folder: string): Listing | undefined {
    if (folder === "") return this.#trees.read(this.#known);
    const node = this.#trees.nodeAt(this.#known, folder);
    return node?.[0] === "directory" ? this.#trees.read(node[1]) : undefined;
  }

  /** A limit that the known paths have passed already does not bar what adds nothing to it, such as an empty folder. */
  #limitPassed(total: Amount, newBytes: number, added: Amount = total): string | undefined {
    const { maxFiles, maxBytes } = this.#limits;
    if (added.files > 0 && total.files > maxFiles) return `${maxFiles} files, the snapshot.maxFiles setting`;
    if (added.bytes > 0 && total.bytes > maxBytes) return `${byteSize(maxBytes)}, the snapshot.maxBytes setting`;
    return newBytes > this.#newBytes ? `the ${byteSize(this.#newBytes)} that the store has room for` : undefined;
  }

  /** Walks the known folders, and adds their known files to the total on its way. */
  *#newcomersBelow(parent: SurveyedFolder): Generator<Newcomer> {
    const known = this.#knownListing(parent.folder)!;
    const found = new Map<string, Amount>();
    for (const [name, amount] of filesOf(parent)) {
      const isKnown = known.has(name) && known.get(name)![0] !== "unknown";
      if (isKnown) addAmount(this.total, amount);
      else found.set(name, amount);
    }
    for (const [name, child] of parent.children) {
      if ("node" in child) continue;
      const amount = this.#newFolders.get(child.folder);
      if (amount) found.set(name, amount);
      else yield* this.#newcomersBelow(child);
    }
    const { maxFiles, maxBytes } = this.#limits;
    const mostBytes = Math.max(1, Math.min(maxBytes, this.#newBytes));
    for (const [name, { files, bytes }] of found) {
      // A flood of new files in one folder must not crowd out the one new file in another.
      const weight = (files + found.size) / maxFiles + bytes / mostBytes;
      yield { parent, name, files, bytes, weight };
    }
  }
}

function* filesOf({ fresh }: SurveyedFolder): Generator<[name: string, amount: Amount]> {
  const { leaves, uncaptured, stamps } = fresh!;
  for (const [index, name] of leaves.entries()) {
    if (!uncaptured.has(name)) yield [name, { files: 1, bytes: stampAt(stamps, index + 1)[FIELD.size]! }];
  }
}

function leaveOut({ parent, name, bytes }: Newcomer, node: TreeNode): void {
  if (parent.children.has(name)) {
    parent.children.set(name, uncapturedFolder(path.posix.join(parent.folder, name), node));
    return;
  }
  const fresh = parent.fresh!;
  fresh.uncaptured.set(name, node);
  addAmount(fresh, { files: -1, bytes: -bytes });
  fresh.key = PARTIAL_KEY;
}
