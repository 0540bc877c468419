// The hunks that a person chooses among: runs of changed lines, whatever context the diff is shown with.
import { isUtf16 } from "../text/encoding.ts";
import { splitLines } from "../text/lines.ts";
import type { FilePair } from "./changeset.ts";
import { Content } from "./content.ts";
import type { Entry } from "./entry.ts";
import { byteLines, diffLines, type LineEdit } from "./line-diff.ts";

export type Side = "old" | "new";

/** A hunk, and the lines that name it on one side of the diff. */
export interface NamedHunk extends LineEdit {
  /** From 1. For a hunk that has no lines on that side, the line that follows the gap. */
  line: number;
  /** Lower than `line` for such a hunk. */
  lastLine: number;
}

/** Lines as the diff counts them, which join to the same bytes. Undefined for what is not text. */
export function linesOf(entry: Entry): string[] | undefined {
  if (entry.kind !== "file" || entry.content.isBinary) return undefined;
  const { content } = entry;
  return isUtf16(content.bytes) ? splitLines(content.text, "\n") : byteLines(content.bytes);
}

function wideEncodingOf(entry: Entry): string | undefined {
  return entry.kind === "file" && isUtf16(entry.content.bytes) ? entry.content.decoded.encoding.name : undefined;
}

function swapped({ oldStart, oldCount, newStart, newCount }: LineEdit): LineEdit {
  return { oldStart: newStart, oldCount: newCount, newStart: oldStart, newCount: oldCount };
}

/** Whether any edit changes these lines of its old side, or the gap at `start` when there are none. */
function touches(edits: readonly LineEdit[], start: number, count: number): boolean {
  return edits.some(({ oldStart, oldCount }) => {
    const oldEnd = oldStart + oldCount;
    return count === 0 ? oldStart <= start && start <= oldEnd : oldStart < start + count && start < oldEnd;
  });
}

/** One way to read the start of a file: the side of its latest hunk, and the reading before that. */
interface Reading {
  side: Side;
  earlier: Reading | undefined;
}

/** A text file that is changed in place or moved, so that any of its hunks can be had without the others. */
export class FileHunks {
  readonly edits: readonly LineEdit[];
  readonly #pair: FilePair;
  readonly #old: readonly string[];
  readonly #fresh: readonly string[];

  private constructor(pair: FilePair, old: readonly string[], fresh: readonly string[], isInverse: boolean) {
    this.#pair = pair;
    this.#old = old;
    this.#fresh = fresh;
    this.edits = isInverse ? diffLines(fresh, old).map(swapped) : diffLines(old, fresh);
  }

  /** A diff need not be the mirror of its inverse, so `isInverse` asks for the hunks of the diff that is taken back. */
  static of(pair: FilePair, isInverse = false): FileHunks | undefined {
    const old = linesOf(pair.before);
    const fresh = old && linesOf(pair.after);
    const isSameForm = wideEncodingOf(pair.before) === wideEncodingOf(pair.after);
    return old && fresh && isSameForm ? new FileHunks(pair, old, fresh, isInverse) : undefined;
  }

  /** The file with just these hunks made. A change of mode comes with the last of them. */
  entryWith(isMade: readonly boolean[]): Entry {
    const { before, after } = this.#pair;
    if (isMade.every(Boolean)) return after;
    if (!isMade.includes(true) || before.kind !== "file") return before;
    const text = [
      ...this.edits.flatMap((_, index) => this.#stretch(index, isMade[index] ? "new" : "old")),
      ...this.#keptBefore(this.edits.length),
    ].join("");
    const content = wideEncodingOf(before)
      ? Content.ofText({ text, encoding: before.content.decoded.encoding })
      : Content.ofBytes(Buffer.from(text, "latin1"));
    return { ...before, content };
  }

  /** The side that each hunk has in a file, if that is this one with some hunks made and nothing else. */
  exactSidesIn(entry: Entry): Side[] | undefined {
    const lines = linesOf(entry);
    if (!lines) return undefined;
    const standsAt = (at: number, some: readonly string[]): boolean => some.every((line, n) => lines[at + n] === line);
    let readings = new Map<number, Reading | undefined>([[0, undefined]]);
    for (const index of this.edits.keys()) {
      const longer = new Map<number, Reading>();
      for (const side of ["old", "new"] as const) {
        const stretch = this.#stretch(index, side);
        for (const [at, earlier] of readings)
          if (standsAt(at, stretch)) longer.set(at + stretch.length, { side, earlier });
      }
      readings = longer;
    }
    const tail = this.#keptBefore(this.edits.length);
    const end = lines.length - tail.length;
    if (!readings.has(end) || !standsAt(end, tail)) return undefined;
    const sides: Side[] = [];
    for (let reading = readings.get(end); reading; reading = reading.earlier) sides.push(reading.side);
    return sides.reverse();
  }

  /** The side that each hunk has in any later form of the file. Undefined for one whose lines are neither. */
  sidesIn(entry: Entry): (Side | undefined)[] {
    const exact = this.exactSidesIn(entry);
    const lines = exact ? undefined : linesOf(entry);
    if (!lines) return exact ?? this.edits.map(() => undefined);
    const sinceOld = diffLines(this.#old, lines);
    const sinceNew = diffLines(this.#fresh, lines);
    return this.edits.map(({ oldStart, oldCount, newStart, newCount }) => {
      const isOld = !touches(sinceOld, oldStart, oldCount);
      const isNew = !touches(sinceNew, newStart, newCount);
      if (isOld === isNew) return undefined;
      return isOld ? "old" : "new";
    });
  }

  #keptBefore(index: number): readonly string[] {
    const previous = this.edits[index - 1];
    return this.#old.slice(previous ? previous.oldStart + previous.oldCount : 0, this.edits[index]?.oldStart);
  }

  /** One side of a hunk, after the unchanged lines that lead to it. */
  #stretch(index: number, side: Side): readonly string[] {
    const { oldStart, oldCount, newStart, newCount } = this.edits[index]!;
    const lines =
      side === "old"
        ? this.#old.slice(oldStart, oldStart + oldCount)
        : this.#fresh.slice(newStart, newStart + newCount);
    return this.#keptBefore(index).concat(lines);
  }
}

export function nameHunks(edits: readonly LineEdit[], side: Side): NamedHunk[] {
  return edits.map((edit) => {
    const start = side === "new" ? edit.newStart : edit.oldStart;
    const count = side === "new" ? edit.newCount : edit.oldCount;
    return { ...edit, line: start + 1, lastLine: start + count };
  });
}

/** A text file that is added, deleted or given another encoding is one hunk. What is not text has none. */
export function wholeFileEdits({ before, after }: FilePair): LineEdit[] {
  const old = before.kind === "absent" ? [] : linesOf(before);
  const fresh = after.kind === "absent" ? [] : linesOf(after);
  const hasLines = old && fresh && old.length + fresh.length > 0;
  return hasLines ? [{ oldStart: 0, oldCount: old.length, newStart: 0, newCount: fresh.length }] : [];
}

/**
 * A file's hunks, each with the LINE that `--hunk PATH:LINE` takes. For the preview of an undo, a redo or a restore,
 * which shows the inverse of the diff that names the hunks, pass `isInverse`.
 */
export function listHunks(pair: FilePair, isInverse = false): NamedHunk[] {
  return nameHunks(FileHunks.of(pair, isInverse)?.edits ?? wholeFileEdits(pair), isInverse ? "old" : "new");
}

/** The position of the hunk that a line names, or -1. The line on either side of a gap names it, the later one first. */
export function hunkAt(hunks: readonly NamedHunk[], wanted: number): number {
  const holder = hunks.findIndex(({ line, lastLine }) => line === wanted || (line < wanted && wanted <= lastLine));
  return holder >= 0 ? holder : hunks.findIndex(({ line, lastLine }) => lastLine < line && lastLine === wanted);
}
