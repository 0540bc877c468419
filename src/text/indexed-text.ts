// A large text that takes many small edits. Neither an edit nor a search reads all of it.
import { countAtMost } from "./lines.ts";
import { literalMatches } from "./match.ts";
import type { Span } from "./splice.ts";

/** A piece runs on to the end of its line. */
const PIECE_LENGTH = 8192;
/** A gram is this many characters in a row. */
const GRAM_LENGTH = 4;
const HASH_BITS = 16;
const HASH_MULTIPLIER = 0x9e3779b1;

/** Whole lines, with a Bloom filter of their grams. */
interface Piece {
  readonly text: string;
  /** Bits are only ever set, so one filter serves every version of its piece. A stale bit only costs a search. */
  readonly filter: Uint8Array;
}

function gramAt(text: string, start: number): number {
  let hash = 0;
  for (let at = start; at < start + GRAM_LENGTH; at++) hash = Math.imul(hash + text.charCodeAt(at), HASH_MULTIPLIER);
  return hash >>> (32 - HASH_BITS);
}

function addGrams(filter: Uint8Array, text: string): void {
  for (let start = 0; start + GRAM_LENGTH <= text.length; start++) {
    const gram = gramAt(text, start);
    filter[gram >> 3]! |= 1 << (gram & 7);
  }
}

function mayHold({ filter }: Piece, grams: readonly number[]): boolean {
  for (const gram of grams) if ((filter[gram >> 3]! & (1 << (gram & 7))) === 0) return false;
  return true;
}

/** The grams of one line of a literal. Wherever the literal stands, that line lies within one piece. */
function gramsToFind(literal: string): number[] {
  const longest = literal.split("\n").reduce((best, line) => (line.length > best.length ? line : best));
  const grams: number[] = [];
  for (let start = 0; start + GRAM_LENGTH <= longest.length; start++) grams.push(gramAt(longest, start));
  return grams;
}

function piecesOf(text: string): Piece[] {
  const pieces: Piece[] = [];
  for (let start = 0; start < text.length;) {
    const end = text.indexOf("\n", start + PIECE_LENGTH) + 1 || text.length;
    const piece = { text: text.slice(start, end), filter: new Uint8Array(2 ** HASH_BITS / 8) };
    addGrams(piece.filter, piece.text);
    pieces.push(piece);
    start = end;
  }
  return pieces;
}

/** It never changes: an edit gives another, which shares all the pieces that the edit left alone. */
export class IndexedText {
  /** V8 copies a sum of strings only when it is read, so this costs little until then. */
  readonly text: string = "";
  readonly #pieces: readonly Piece[];
  readonly #starts: number[] = [];

  private constructor(pieces: readonly Piece[]) {
    this.#pieces = pieces;
    for (const piece of pieces) {
      this.#starts.push(this.text.length);
      this.text += piece.text;
    }
  }

  static of(text: string): IndexedText {
    return new IndexedText(piecesOf(text));
  }

  /** How the first piece's last line ends. Undefined for a text that is too short to be in several pieces. */
  get ending(): "\n" | "\r\n" | undefined {
    if (this.#pieces.length < 2) return undefined;
    return this.#pieces[0]!.text.endsWith("\r\n") ? "\r\n" : "\n";
  }

  slice(start: number, end: number): string {
    let part = "";
    for (let at = this.#pieceAt(start); this.#starts[at]! < end; at++)
      part += this.#pieces[at]!.text.slice(Math.max(0, start - this.#starts[at]!), end - this.#starts[at]!);
    return part;
  }

  /** Where a literal stands, if it stands just once. Its line endings must be the text's own. */
  onlyMatch(literal: string): Span | undefined {
    const grams = gramsToFind(literal);
    let found: number | undefined;
    for (let at = 0; at < this.#pieces.length; at++) {
      if (!mayHold(this.#pieces[at]!, grams)) continue;
      for (const start of this.#matchesNear(at, literal)) {
        if (found !== undefined && found !== start) return undefined;
        found = start;
      }
    }
    return found === undefined ? undefined : { start: found, end: found + literal.length };
  }

  replaced({ start, end }: Span, replacement: string): IndexedText {
    const first = this.#pieceAt(start);
    // The piece that holds what follows the span, so that the new piece ends with a whole line too.
    const last = this.#pieceAt(end);
    const head = this.#pieces[first]!.text.slice(0, start - this.#starts[first]!);
    const tail = this.#pieces[last]!.text.slice(end - this.#starts[last]!);
    const text = head + replacement + tail;
    const staysOnePiece = first === last && text.length <= 2 * PIECE_LENGTH;
    if (!staysOnePiece) return new IndexedText(this.#pieces.toSpliced(first, last - first + 1, ...piecesOf(text)));
    const { filter } = this.#pieces[first]!;
    addGrams(filter, head.slice(-GRAM_LENGTH) + replacement + tail.slice(0, GRAM_LENGTH));
    return new IndexedText(this.#pieces.with(first, { text, filter }));
  }

  #pieceAt(offset: number): number {
    return countAtMost(this.#starts, offset) - 1;
  }

  /** The starts of the matches that touch a piece, those that overlap included. */
  #matchesNear(at: number, literal: string): number[] {
    const reach = literal.includes("\n") ? literal.length : 0;
    const from = Math.max(0, this.#starts[at]! - reach);
    const around = this.slice(from, this.#starts[at]! + this.#pieces[at]!.text.length + reach);
    return literalMatches(around, literal, true).map(({ start }) => from + start);
  }
}
