// How far a step has been landed or taken back, inside the files that were dealt with hunk by hunk.
import { type Changeset, type FilePair, filePairs } from "../change/changeset.ts";
import { FileHunks, type Side } from "../change/file-hunks.ts";
import type { Step } from "./steps.ts";
import type { Store } from "./store.ts";

/** What is done of one file's change: each of its hunks, and its move. */
export interface FileProgress {
  hunks: readonly boolean[];
  isMoved: boolean;
}

export interface Progress {
  /** The paths where all is done. */
  paths: Set<string>;
  /** The files where only some is, under both names of a moved one. */
  partly: Map<string, FileProgress>;
}

/** A step, and the steps that have landed it or taken it back, at first or second hand. */
export interface Family {
  step: Step;
  members: readonly Step[];
  changes: () => Changeset;
  /** Where the file at a path has gone since. */
  movedTo: (path: string) => string | undefined;
}

/** The paths that a step answers for. */
export function coveredPaths(store: Store, step: Step): string[] {
  return step.covers ?? store.changesOf(step).map(({ path }) => path);
}

export function namesOf({ path, from }: Pick<FilePair, "path" | "from">): string[] {
  return from === undefined ? [path] : [path, from];
}

/** Goes through the later steps in order, and keeps what each did to one file of a step. */
class Replay implements FileProgress {
  hunks: boolean[];
  isMoved = false;
  readonly #family: Family;
  readonly #pair: FilePair;
  readonly #file: FileHunks;
  /** A plan is done once it has landed, and any other step once it is taken back. */
  readonly #doneSide: Side;

  constructor(family: Family, pair: FilePair, file: FileHunks) {
    this.#family = family;
    this.#pair = pair;
    this.#file = file;
    this.#doneSide = family.step.kind === "plan" ? "new" : "old";
    this.hunks = file.edits.map(() => false);
  }

  add(store: Store, later: Step): void {
    const { step, movedTo } = this.#family;
    const names = namesOf(this.#pair);
    if (!coveredPaths(store, later).some((path) => names.includes(path))) return;
    const target = later.reverses ?? later.source;
    const part = later.parts?.find(({ path }) => names.includes(path));
    const takesBackItsTurn = step.kind !== "undo" && target === step.parent;
    if (!part && (target === step.id || takesBackItsTurn)) {
      this.hunks.fill(true);
      this.isMoved = true;
      return;
    }
    const pairs = filePairs(store.changesOf(later));
    const writtenAt = (path: string | undefined): FilePair | undefined =>
      pairs.find((pair) => pair.path === path || (path !== undefined && pair.from === path));
    const written = writtenAt(this.#pair.path) ?? writtenAt(this.#pair.from) ?? writtenAt(movedTo(this.#pair.path));
    if (written?.from !== undefined) this.isMoved = (written.path === this.#pair.path) === (this.#doneSide === "new");
    if (part?.hunks && target === step.id) for (const index of part.hunks) this.hunks[index] = true;
    else if (written) this.#read(written);
  }

  /** A step at second hand, such as the redo of an undo, has hunks of its own. What it wrote tells which these are. */
  #read({ before, after }: FilePair): void {
    const earlier = this.#file.sidesIn(before);
    for (const [index, side] of this.#file.sidesIn(after).entries())
      if (side !== undefined && side !== earlier[index]) this.hunks[index] = side === this.#doneSide;
  }
}

/** Corrects `paths`, which counts whole files, for the files of which some step took only a part. */
export function progressOf(store: Store, family: Family, paths: Set<string>): Progress {
  const progress: Progress = { paths, partly: new Map() };
  const { step, members } = family;
  const split = new Set(members.flatMap(({ parts = [] }) => parts.map(({ path }) => path)));
  if (split.size === 0) return progress;
  const later = members.filter(({ seq }) => seq > step.seq).toSorted((a, b) => a.seq - b.seq);
  for (const pair of filePairs(family.changes())) {
    const names = namesOf(pair);
    const file = names.some((name) => split.has(name)) ? FileHunks.of(pair) : undefined;
    if (!file) continue;
    const replay = new Replay(family, pair, file);
    for (const member of later) replay.add(store, member);
    const done = pair.from === undefined ? replay.hunks : [...replay.hunks, replay.isMoved];
    if (done.length === 0) continue;
    for (const name of names) {
      if (done.every(Boolean)) paths.add(name);
      else paths.delete(name);
      if (done.includes(true) && done.includes(false)) progress.partly.set(name, replay);
    }
  }
  return progress;
}
