export type LineEnding = "\n" | "\r\n" | "\r";

export const ENDING_NAMES = { "\n": "LF", "\r\n": "CRLF", "\r": "CR" } as const;

export interface Position {
  line: number;
  column: number;
}

/** The character that ends every line: a lone CR counts only in text with no LF at all. */
export function lineBreakOf(text: string): "\n" | "\r" {
  return !text.includes("\n") && text.includes("\r") ? "\r" : "\n";
}

/** Lines with their endings, so that joining them gives the text back. */
export function splitLines(text: string, lineBreak = lineBreakOf(text)): string[] {
  const lines: string[] = [];
  for (let start = 0; start < text.length;) {
    const end = text.indexOf(lineBreak, start) + 1 || text.length;
    lines.push(text.slice(start, end));
    start = end;
  }
  return lines;
}

export function endingOf(line: string): LineEnding | "" {
  if (line.endsWith("\n")) return line.endsWith("\r\n") ? "\r\n" : "\n";
  return line.endsWith("\r") ? "\r" : "";
}

export function withoutEnding(line: string): string {
  return line.slice(0, line.length - endingOf(line).length);
}

/** The ending that all lines share; undefined for mixed endings or a text with none. */
export function uniformEnding(text: string): LineEnding | undefined {
  if (!text.includes("\n")) return text.includes("\r") ? "\r" : undefined;
  if (!text.includes("\r\n")) return "\n";
  return /(?<!\r)\n/.test(text) ? undefined : "\r\n";
}

export function withEndings(text: string, ending: LineEnding): string {
  return text.replace(lineBreakOf(text) === "\r" ? /\r/g : /\r?\n/g, ending);
}

/** The ending of the line that holds `offset`, or of the line before it when that is the unterminated last. */
export function endingNear(text: string, offset: number, lineBreak = lineBreakOf(text)): LineEnding {
  if (lineBreak === "\r") return "\r";
  const next = text.indexOf("\n", offset);
  const end = next >= 0 ? next : text.lastIndexOf("\n");
  return end > 0 && text[end - 1] === "\r" ? "\r\n" : "\n";
}

/** Converts between offsets and 1-based lines and columns. */
export class LineIndex {
  readonly #text: string;
  readonly #starts: number[] = [0];

  constructor(text: string) {
    this.#text = text;
    const lineBreak = lineBreakOf(text);
    for (let at = text.indexOf(lineBreak); at >= 0; at = text.indexOf(lineBreak, at + 1)) this.#starts.push(at + 1);
  }

  /** A final line ending does not begin another line. */
  get count(): number {
    return this.#starts.length - (this.#starts.at(-1) === this.#text.length ? 1 : 0);
  }

  /** Where the line begins; the text's end for a line past the last. */
  start(line: number): number {
    return this.#starts[line - 1] ?? this.#text.length;
  }

  /** The line without its ending. */
  text(line: number): string {
    return withoutEnding(this.#text.slice(this.start(line), this.start(line + 1)));
  }

  position(offset: number): Position {
    const line = countAtMost(this.#starts, offset);
    return { line, column: offset - this.start(line) + 1 };
  }
}

/** How many of the ascending numbers are at most `limit`. */
export function countAtMost(ascending: readonly number[], limit: number): number {
  let low = 0;
  for (let high = ascending.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (ascending[middle]! <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Adds `by` spaces, or the string `by`, to each line that is not blank. A negative number takes indentation away. */
export function indent(text: string, by: number | string): string {
  if (typeof by === "number" && by < 0) return text.replace(new RegExp(`^[ \\t]{1,${-by}}`, "gm"), "");
  const prefix = typeof by === "number" ? " ".repeat(by) : by;
  return splitLines(text)
    .map((line) => (line.trim() === "" ? line : prefix + line))
    .join("");
}
