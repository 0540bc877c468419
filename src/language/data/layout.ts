import { indentationOf } from "../../text/likeness.ts";
import type { Span, Splice } from "../../text/splice.ts";

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** Where the next line begins, or the text ends. */
export function nextLine(text: string, offset: number): number {
  return text.indexOf("\n", offset) + 1 || text.length;
}

/** Before the line's ending. */
export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  if (end < 0) return text.length;
  return text[end - 1] === "\r" ? end - 1 : end;
}

export function lineAt(text: string, offset: number): string {
  return text.slice(lineStart(text, offset), lineEnd(text, offset));
}

export function lineAbove(text: string, offset: number): string | undefined {
  const start = lineStart(text, offset);
  return start === 0 ? undefined : lineAt(text, start - 1);
}

export function lineBelow(text: string, offset: number): string | undefined {
  const start = nextLine(text, offset);
  return start === text.length ? undefined : lineAt(text, start);
}

export function indentAt(text: string, offset: number): string {
  return indentationOf(lineAt(text, offset));
}

export function startsLine(text: string, offset: number): boolean {
  const start = blanksBefore(text, offset);
  return start === 0 || text[start - 1] === "\n";
}

/** Where the spaces and tabs before the offset begin. */
export function blanksBefore(text: string, offset: number): number {
  let start = offset;
  while (text[start - 1] === " " || text[start - 1] === "\t") start--;
  return start;
}

/** Where the match of a sticky pattern at the offset ends; the offset itself if there is none. */
export function skip(text: string, offset: number, pattern: RegExp): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : offset;
}

/** The start of the offset's line, or of the comment lines straight above it. */
export function aboveComments(text: string, offset: number, commentLine: RegExp): number {
  let start = lineStart(text, offset);
  while (commentLine.test(lineAbove(text, start) ?? "")) start = lineStart(text, start - 1);
  return start;
}

export function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

export function replacement({ start, end }: Span, text: string): Splice {
  return { start, end, text };
}

/** New lines after the text's last. A text without a final newline stays so. */
export function appendLines(text: string, lines: string): Splice {
  return insertion(text.length, text === "" || text.endsWith("\n") ? `${lines}\n` : `\n${lines}`);
}

/** Removes the whole lines of spans that are in order. A text without a final newline stays so. */
export function cutLines(text: string, spans: readonly Span[]): Splice[] {
  const cuts: Splice[] = [];
  for (const span of spans) {
    const cut = { start: lineStart(text, span.start), end: nextLine(text, span.end), text: "" };
    const previous = cuts.at(-1);
    if (previous && cut.start <= previous.end) previous.end = cut.end;
    else cuts.push(cut);
  }
  const last = cuts.at(-1);
  if (last?.end === text.length && last.start > 0 && !text.endsWith("\n")) last.start = lineEnd(text, last.start - 1);
  return cuts;
}
