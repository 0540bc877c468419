// The part of a selection that is finer than a file.
import path from "node:path";
import { TxError } from "../base/error.ts";
import { count, printable, shellWord, shortList } from "../base/wording.ts";
import {
  ancestorsOf,
  type Change,
  type Changeset,
  type FilePair,
  filePairs,
  select,
  significant,
} from "../change/changeset.ts";
import { type Entry, sameEntry } from "../change/entry.ts";
import { FileHunks, hunkAt, type NamedHunk, nameHunks, wholeFileEdits } from "../change/file-hunks.ts";
import { type FileProgress, namesOf } from "../store/progress.ts";
import type { StepPart } from "../store/steps.ts";
import type { Project } from "../tree/project.ts";
import { relativePath } from "../tree/root.ts";
import type { Selection } from "./selection.ts";

/** How some changes stand to the diff whose lines name their hunks, and to what has been done of them. */
export interface HunkContext {
  /** The changes take a step back, so their hunks are those of its diff. */
  isInverse?: boolean;
  /** LINE counts in the file that the changes start from. */
  namesOldLines?: boolean;
  partly?: ReadonlyMap<string, FileProgress>;
  onDisk?: (path: string) => Entry;
}

export interface HunkName {
  /** From the root. */
  path: string;
  line: number;
}

/** Changes in which some files hold only some of their hunks. */
export interface Parted {
  changes: Changeset;
  parts: StepPart[];
  /** For the files that are in parts: how many of their hunks are left for later, and how many of their moves. */
  left: { hunks: number; moves: number };
}

const SHOWN_HUNKS = 20;

export function unparted(changes: Changeset): Parted {
  return { changes, parts: [], left: { hunks: 0, moves: 0 } };
}

/** Such as "2 other hunks and 1 other file". */
export function describeLeft(files: number, { hunks, moves }: Parted["left"]): string {
  const amounts = Object.entries({ "other hunk": hunks, move: moves, "other file": files });
  return amounts
    .filter(([, amount]) => amount > 0)
    .map(([noun, amount]) => count(amount, noun))
    .join(" and ");
}

/** PATH is from the current folder, or failing that from the root, where `files` and a selection's exact paths start. */
export function parseHunkName(
  project: Project,
  given: string,
  files: readonly string[],
  selection: Selection,
): HunkName {
  const [, file, line] = /^(.+):(\d+)$/s.exec(given) ?? [];
  if (file === undefined) {
    const hint = "Give PATH:LINE, such as src/app.ts:25, with a line on the new side of the diff.";
    throw new TxError("USAGE", `"${printable(String(given))}" does not name a hunk`, hint);
  }
  const fromCwd = relativePath(project.root, path.resolve(project.cwd, file));
  const isFromRoot = files.includes(file) && (selection.paths !== undefined || !files.includes(fromCwd));
  return { path: isFromRoot ? file : fromCwd, line: Number(line) };
}

function describeHunk({ line, lastLine, oldCount, newCount }: NamedHunk): string {
  return `${lastLine > line ? `${line}-${lastLine}` : line} (+${newCount} -${oldCount})`;
}

function noHunkAt({ path: file, line }: HunkName, hunks: readonly NamedHunk[]): TxError {
  if (hunks.length === 0) {
    const cause = `${printable(file)} has no hunks, since no line of text changes in it`;
    return new TxError("NO_MATCH", cause, `Choose it whole, with --include or --exclude ${shellWord(file)}`);
  }
  const first = Math.max(0, hunks.findLastIndex((hunk) => hunk.line < line) - SHOWN_HUNKS / 2);
  const shown = hunks.slice(first, first + SHOWN_HUNKS);
  const which = shown.length < hunks.length ? `Of its ${count(hunks.length, "hunk")}, the nearest` : "Its hunks";
  const hint = `${which} are at these lines: ${shown.map(describeHunk).join(", ")}.`;
  return new TxError("NO_MATCH", `line ${line} of ${printable(file)} is in no hunk`, hint);
}

/** The hunks that a selection names, checked against the changes. */
export class HunkChoice {
  /** For each file that is named, by its new path: whether each hunk is chosen. */
  readonly #chosen = new Map<string, boolean[]>();
  /** The files that `--hunk` names, of which nothing else was asked for. */
  readonly #picked = new Set<string>();
  readonly #files = new Map<string, FileHunks | undefined>();
  readonly #pairs: Map<string, FilePair>;
  readonly #tied: Set<string>;
  readonly #context: HunkContext;

  constructor(project: Project, changes: Changeset, selection: Selection, context: HunkContext) {
    this.#context = context;
    this.#pairs = new Map(filePairs(changes).flatMap((pair) => namesOf(pair).map((name) => [name, pair] as const)));
    this.#tied = new Set(
      changes.flatMap((change) => (change.tiedTo === undefined ? [] : [change.path, change.tiedTo])),
    );
    const files = [...this.#pairs.keys()];
    for (const given of selection.hunks ?? []) this.#mark(parseHunkName(project, given, files, selection), true);
    for (const given of selection.excludeHunks ?? [])
      this.#mark(parseHunkName(project, given, files, selection), false);
  }

  /** The paths of which nothing is left, once their excluded hunks are taken away. */
  get emptied(): string[] {
    const stillMoves = (file: string): boolean => this.#pairs.get(file)!.from !== undefined && !this.#picked.has(file);
    return [...this.#chosen]
      .filter(([file, hunks]) => !hunks.includes(true) && !stillMoves(file))
      .map(([file]) => file);
  }

  /** Narrows each file to its chosen hunks, starting from those that are done already. */
  narrow(changes: Changeset): Parted {
    const byPath = new Map(changes.map((change) => [change.path, change]));
    const parted = unparted(changes);
    for (const pair of filePairs(changes)) {
      const isConcerned = this.#chosen.has(pair.path) || this.#context.partly?.has(pair.path);
      const file = isConcerned ? this.#hunksOf(pair) : undefined;
      if (file) this.#narrowFile(pair, file, byPath, parted);
    }
    if (parted.parts.length === 0) return parted;
    // Where a move is left out, so are the folders that came or went only for it.
    for (const part of parted.parts)
      for (const folder of ancestorsOf(part.path))
        if (byPath.get(folder)?.after.kind === "absent") byPath.delete(folder);
    const listed = new Set(significant(changes).map((change) => change.path));
    return { ...parted, changes: select([...byPath.values()], (file) => listed.has(file)) };
  }

  #narrowFile(pair: FilePair, file: FileHunks, byPath: Map<string, Change>, parted: Parted): void {
    const { path: end, from: origin = end } = pair;
    const recorded = this.#context.partly?.get(end);
    const start = recorded?.isMoved ? end : origin;
    const done = this.#doneIn(file, start, recorded);
    const wanted = done.map((isDone, index) => isDone || (this.#chosen.get(end)?.[index] ?? true));
    // To take back some lines of a moved file is not to ask for its old name.
    const finish = this.#context.isInverse && this.#picked.has(end) ? start : end;
    if (!recorded && finish === end && wanted.every(Boolean) && !done.includes(true)) return;
    const before = file.entryWith(done);
    const after = file.entryWith(wanted);
    if (start === finish) {
      if (origin !== end) byPath.delete(start === end ? origin : end);
      byPath.set(start, { path: start, before, after });
    } else {
      byPath.set(origin, { ...byPath.get(origin)!, before });
      byPath.set(end, { ...byPath.get(end)!, after });
    }
    parted.parts.push({ path: start === finish ? start : end, hunks: [...wanted.keys()].filter((at) => wanted[at]) });
    parted.left.hunks += wanted.filter((isWanted) => !isWanted).length;
    if (finish !== end) parted.left.moves++;
  }

  /** The disk has the last word where it holds nothing but some of the hunks, as after a `git checkout`. */
  #doneIn(file: FileHunks, at: string, recorded: FileProgress | undefined): readonly boolean[] {
    const done = recorded?.hunks ?? file.edits.map(() => false);
    const now = this.#context.onDisk?.(at);
    if (!now || sameEntry(now, file.entryWith(done))) return done;
    return file.exactSidesIn(now)?.map((side) => side === "new") ?? done;
  }

  /** A file that a move has replaced, or whose old path it has filled again, goes whole. */
  #hunksOf(pair: FilePair): FileHunks | undefined {
    if (!this.#files.has(pair.path))
      this.#files.set(pair.path, this.#tied.has(pair.path) ? undefined : FileHunks.of(pair, this.#context.isInverse));
    return this.#files.get(pair.path);
  }

  #mark(name: HunkName, isChosen: boolean): void {
    const pair = this.#pairs.get(name.path);
    if (!pair) {
      const hint = `The changed files are: ${shortList([...this.#pairs.keys()])}.`;
      throw new TxError("NO_MATCH", `${printable(name.path)} is not among the changed files, so it has no hunks`, hint);
    }
    if (this.#tied.has(pair.path)) {
      const cause = `${printable(name.path)} is part of a move that replaces a file, which cannot be split into hunks`;
      throw new TxError("USAGE", cause, `Choose it whole, with --include or --exclude ${shellWord(name.path)}`);
    }
    const edits = this.#hunksOf(pair)?.edits ?? wholeFileEdits(pair);
    const hunks = nameHunks(edits, this.#context.namesOldLines ? "old" : "new");
    const index = hunkAt(hunks, name.line);
    if (index < 0) throw noHunkAt(name, hunks);
    const chosen = this.#chosen.get(pair.path) ?? hunks.map(() => !isChosen);
    this.#chosen.set(pair.path, chosen.with(index, isChosen));
    if (isChosen) this.#picked.add(pair.path);
  }
}
