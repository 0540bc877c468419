import type { Position, Range } from "vscode-languageserver-protocol";
import { countAtMost } from "../../text/lines.ts";
import type { Span } from "../../text/splice.ts";

const WIDTHS: Record<string, (character: string) => number> = {
  "utf-16": (character) => character.length,
  "utf-8": (character) => Buffer.byteLength(character),
  "utf-32": () => 1,
};

export const POSITION_ENCODINGS = Object.keys(WIDTHS);

/** Converts between offsets and a server's positions. Unlike LineIndex, the protocol ends a line at any lone CR. */
export class Positions {
  readonly #text: string;
  readonly #width: (character: string) => number;
  readonly #starts = [0];
  readonly #ends: number[] = [];

  constructor(text: string, encoding: string) {
    this.#text = text;
    this.#width = WIDTHS[encoding]!;
    for (const { index, 0: ending } of text.matchAll(/\r\n?|\n/g)) {
      this.#ends.push(index);
      this.#starts.push(index + ending.length);
    }
    this.#ends.push(text.length);
  }

  position(offset: number): Position {
    const line = countAtMost(this.#starts, offset) - 1;
    let character = 0;
    for (const one of this.#text.slice(this.#starts[line], offset)) character += this.#width(one);
    return { line, character };
  }

  /** A position past the end of its line, or of the text, means that end. */
  offset({ line, character }: Position): number {
    let offset = this.#starts[line] ?? this.#text.length;
    let passed = 0;
    for (const one of this.#text.slice(offset, this.#ends[line])) {
      if (passed >= character) break;
      passed += this.#width(one);
      offset += one.length;
    }
    return offset;
  }

  span({ start, end }: Range): Span {
    return { start: this.offset(start), end: this.offset(end) };
  }

  range({ start, end }: Span): Range {
    return { start: this.position(start), end: this.position(end) };
  }
}
