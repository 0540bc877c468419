import { TxError } from "../base/error.ts";
import { openTurns } from "./open-turns.ts";
import type { Step } from "./steps.ts";
import type { Store } from "./store.ts";
import { loadChanges } from "./stored-changes.ts";
import { Trees } from "./trees.ts";

/** Gathers the blobs that steps need. */
export class Reach {
  readonly hashes = new Set<string>();
  readonly #store: Store;
  readonly #trees: Trees;
  /** Whether all below each tree is sound. Apart from `hashes`, since a user's file may have a tree's very bytes. */
  readonly #walked = new Map<string, boolean>();
  readonly #isSound: (hash: string) => boolean;
  readonly #onNew: ((hash: string) => void) | undefined;

  constructor(store: Store, isSound: (hash: string) => boolean = () => true, onNew?: (hash: string) => void) {
    this.#store = store;
    this.#trees = new Trees(store.blobs);
    this.#isSound = isSound;
    this.#onNew = onNew;
  }

  /** False when something that the step needs is damaged or missing. */
  step({ changes, tree, turn }: Step): boolean {
    const changesAreSound = changes === undefined || this.changes(changes);
    const treesAreSound = [tree, turn?.base].map((root) => root === undefined || this.tree(root)).every(Boolean);
    return changesAreSound && treesAreSound;
  }

  openTurns(): boolean {
    return openTurns(this.#store)
      .flatMap(({ base, looks }) => [this.tree(base), ...looks.map(({ tree }) => this.tree(tree))])
      .every(Boolean);
  }

  changes(hash: string): boolean {
    return this.#reading(hash, () =>
      loadChanges(this.#store.blobs, hash)
        .flatMap(({ before, after }) => [before, after])
        .map((entry) => entry.kind !== "file" || this.#file(entry.content.hash)),
    );
  }

  tree(hash: string): boolean {
    const isSound =
      this.#walked.get(hash) ??
      this.#reading(hash, () => {
        const { trees, files } = this.#trees.references(hash);
        return [...files.map((file) => this.#file(file)), ...trees.map((tree) => this.tree(tree))];
      });
    this.#walked.set(hash, isSound);
    return isSound;
  }

  hasTree(hash: string): boolean {
    return this.#walked.get(hash) === true;
  }

  #add(hash: string): void {
    if (!this.hashes.has(hash)) this.#onNew?.(hash);
    this.hashes.add(hash);
  }

  #file(hash: string): boolean {
    this.#add(hash);
    return this.#isSound(hash);
  }

  #reading(hash: string, verdicts: () => boolean[]): boolean {
    this.#add(hash);
    try {
      return verdicts().every(Boolean);
    } catch (error) {
      if (error instanceof TxError && error.code === "CORRUPT") return false;
      throw error;
    }
  }
}
