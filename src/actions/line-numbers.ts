// A block's line numbers mean the file as it was before the call. This follows them through the blocks before it.
import { TxError } from "../base/error.ts";
import type { Content } from "../change/content.ts";
import { assertHasLine, linesOf } from "../script/calls/places.ts";
import type { Stage, TextFile } from "../stage/stage.ts";
import { lineBreakOf } from "../text/lines.ts";
import type { Splice } from "../text/splice.ts";

/** Gap n lies between lines n and n + 1. The lines between the gaps `from` and `to` became `growth` more. */
interface Shift {
  readonly from: number;
  readonly to: number;
  readonly growth: number;
}

interface Lineage {
  /** The number of lines before the call. */
  readonly lines: number;
  /** In the order to follow them, each with the header's line of the block that made it. */
  readonly shifts: readonly (Shift & { block: number })[];
}

function shiftOf(file: TextFile, { start, end, text }: Splice): Shift {
  const index = linesOf(file);
  const first = index.position(start);
  const last = index.position(end);
  const growth = text.split(lineBreakOf(file.text) === "\r" ? /\r\n?|\n/ : "\n").length - 1 - (last.line - first.line);
  const addsAfterLastLine = start === file.text.length && /^[\r\n]/.test(text);
  if (addsAfterLastLine) return { from: index.count, to: index.count, growth };
  const leavesLastLineAlone = last.column === 1 && (text === "" ? first.column === 1 : /[\r\n]$/.test(text));
  return { from: first.line - 1, to: leavesLastLineAlone ? last.line - 1 : last.line, growth };
}

export class LineNumbers {
  /** The header's line of the block that is running. */
  block = 0;
  readonly #stage: Stage;
  readonly #lineages = new WeakMap<Content, Lineage>();

  constructor(stage: Stage) {
    this.#stage = stage;
    stage.onSplice = (file, splices, content) => {
      const lineage = this.#lineageOf(file);
      // From the bottom up, so that each shift leaves the numbers of the next one as they are.
      const bottomUp = splices.toSorted((a, b) => b.start - a.start);
      const shifts = bottomUp.map((splice) => ({ ...shiftOf(file, splice), block: this.block }));
      if (lineage) this.#lineages.set(content, { ...lineage, shifts: [...lineage.shifts, ...shifts] });
    };
  }

  /** The line that now stands just above what followed line `gap`; 0 for the top. */
  gap(path: string, gap: number, named: number): number {
    const file = this.#stage.open(path);
    let at = gap;
    for (const { from, to, growth, block } of this.#shiftsUpTo(file, named)) {
      if (from < at && at < to) throw overlap(file, block);
      if (at >= to) at += growth;
    }
    return Math.min(at, linesOf(file).count);
  }

  /** Where some lines stand now. No block before may have touched them. */
  range(path: string, [first, last]: readonly [number, number]): [number, number] {
    const file = this.#stage.open(path);
    let moved = 0;
    for (const { from, to, growth, block } of this.#shiftsUpTo(file, last)) {
      if (from < last + moved && to >= first + moved) throw overlap(file, block);
      if (to < first + moved) moved += growth;
    }
    return [first + moved, last + moved];
  }

  #shiftsUpTo(file: TextFile, line: number): Lineage["shifts"] {
    const lineage = this.#lineageOf(file);
    if (!lineage) {
      const message = `${file.path} was written or moved by an earlier block, so its old line numbers mean nothing`;
      throw new TxError("COLLISION", message, "Put this block before that one, or name the place by its text.");
    }
    assertHasLine(file.path, lineage.lines, line);
    return lineage.shifts;
  }

  #lineageOf(file: TextFile): Lineage | undefined {
    const isUntouched = this.#stage.contentBeforeRun(file.file) === file.entry.content;
    return isUntouched ? { lines: linesOf(file).count, shifts: [] } : this.#lineages.get(file.entry.content);
  }
}

function overlap({ path }: TextFile, block: number): TxError {
  const hint = "Line numbers mean the file as it was before the call. Join the two blocks into one.";
  return new TxError("COLLISION", `${path}: its lines overlap those that the block on line ${block} changed`, hint);
}
