import { endingNear, endingOf, withoutEnding } from "../../text/lines.ts";
import { applySplices } from "../../text/splice.ts";
import type { Placed } from "./anchoring.ts";
import { LineTable } from "./line-table.ts";
import { isDiff, oldLines, type Section, withoutCr } from "../model.ts";
import { type AddedLine, restoreNewStrings } from "./new-strings.ts";
import { reindent } from "./reindent.ts";

/** Lines `from` up to `to` give way to `added`. */
interface LineSplice {
  from: number;
  to: number;
  readonly added: AddedLine[];
  readonly verbatim: boolean;
}

function textOf({ added }: LineSplice): string {
  return added.map(({ fitted }) => `${fitted}\n`).join("");
}

export type Refusal =
  | { readonly kind: "overlap"; readonly line: number }
  | { readonly kind: "depth"; readonly line: number };

/** Collects placed hunks for one text. Only changed lines are touched, so context keeps the file's own bytes. */
export class Rewrite {
  readonly table: LineTable;
  /** With a final newline, so that the last line is like any other. */
  readonly #text: string;
  readonly #edits: LineSplice[] = [];
  /** Slot 2n is the gap above line n, and slot 2n + 1 the line itself. */
  readonly #taken: Uint8Array;
  #endsInNewline: boolean;
  /** The unterminated last line ends in a CR of its own, which is not part of the newline that it was lent. */
  #endsInOwnCr: boolean;

  constructor(text: string, lineBreak: "\n" | "\r") {
    this.#endsInNewline = text === "" || text.endsWith(lineBreak);
    this.#endsInOwnCr = !this.#endsInNewline && text.endsWith("\r");
    const lentEnding = this.#endsInOwnCr ? "\n" : endingNear(text, text.length, lineBreak);
    this.#text = this.#endsInNewline ? text : text + lentEnding;
    this.table = new LineTable(this.#text, lineBreak);
    this.#taken = new Uint8Array(2 * this.table.lines.length + 1);
  }

  add(placed: Placed, section: Section): Refusal | undefined {
    const { hunk, start, pass } = placed;
    const lines = pass === 0 ? hunk.lines : reindent(hunk.lines, this.table.lines, start);
    if (!lines) return { kind: "depth", line: start };
    const verbatim = isDiff(section) && this.#knowsEndings(placed);
    const asAdded = (text: string): string => (verbatim ? text : withoutCr(text));
    const edits: LineSplice[] = [];
    let line = start;
    for (const [index, { sign, text }] of lines.entries()) {
      if (sign !== " " && (lines[index - 1]?.sign ?? " ") === " ")
        edits.push({ from: line, to: line, added: [], verbatim });
      if (sign === "+") edits.at(-1)!.added.push({ written: asAdded(hunk.lines[index]!.text), fitted: asAdded(text) });
      else line++;
      if (sign === "-") edits.at(-1)!.to = line;
    }
    const slots = ({ from, to }: LineSplice): Uint8Array =>
      from === to ? this.#taken.subarray(2 * from, 2 * from + 1) : this.#taken.subarray(2 * from + 1, 2 * to);
    const isInsideRemoval = ({ from }: LineSplice): boolean =>
      this.#taken[2 * from - 1] === 1 && this.#taken[2 * from + 1] === 1;
    // Insertions at one place follow each other, except that blocks have no order.
    const sharesGaps = section.format !== "search-replace";
    const clash = edits.find(
      (edit) => slots(edit).includes(1) && (edit.from < edit.to || !sharesGaps || isInsideRemoval(edit)),
    );
    if (clash) return { kind: "overlap", line: clash.from };
    for (const edit of edits) {
      slots(edit).fill(1);
      this.#edits.push(edit);
      if (edit.to === this.table.lines.length)
        this.#endsInOwnCr = verbatim && hunk.unterminated?.new === true && textOf(edit).endsWith("\r\n");
    }
    const { unterminated } = hunk;
    if (unterminated && unterminated.old !== unterminated.new && line === this.table.lines.length)
      this.#endsInNewline = unterminated.old;
    return undefined;
  }

  result(path: string): string {
    const isReindented = this.#edits.some(({ added }) => added.some(({ written, fitted }) => written !== fitted));
    if (isReindented) restoreNewStrings(path, this.#newLines());
    const offsets = [0];
    for (const line of this.table.whole) offsets.push(offsets.at(-1)! + line.length);
    const splices = this.#edits.map((edit) => ({
      start: offsets[edit.from]!,
      end: offsets[edit.to]!,
      text: textOf(edit),
      verbatim: edit.verbatim,
    }));
    const text = applySplices(this.#text, splices, path);
    if (this.#endsInNewline) return text;
    return this.#endsInOwnCr ? text.slice(0, -1) : withoutEnding(text);
  }

  #newLines(): (string | AddedLine)[] {
    const parts: (readonly (string | AddedLine)[])[] = [];
    let done = 0;
    for (const { from, to, added } of this.#edits.toSorted((a, b) => a.from - b.from || a.to - b.to)) {
      parts.push(this.table.lines.slice(done, from), added);
      done = to;
    }
    return [...parts, this.table.lines.slice(done)].flat();
  }

  /** A diff whose old lines end exactly as the file's do is believed about its new lines too. */
  #knowsEndings({ hunk, start }: Placed): boolean {
    const old = oldLines(hunk).slice(0, hunk.unterminated?.old ? -1 : undefined);
    if (old.length === 0) return hunk.lines.some(({ text }) => text.endsWith("\r"));
    return old.every((line, offset) => endingOf(`${line}\n`) === endingOf(this.table.whole[start + offset]!));
  }
}
