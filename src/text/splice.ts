import { TxError } from "../base/error.ts";
import { sharedEnds } from "./likeness.ts";
import { endingNear, endingOf, lineBreakOf, LineIndex, splitLines, withoutEnding } from "./lines.ts";

export interface Span {
  start: number;
  end: number;
}

/** Offsets always address the text as it was before any splice of the list. */
export interface Splice extends Span {
  text: string;
  /** Keep the line endings in `text`. By default new lines take the endings of the lines they replace. */
  verbatim?: boolean;
}

/** The replacement, each new line ending as the line it replaces did. Lines that did not change keep their own. */
function fitEndings(text: string, { start, end, text: replacement }: Splice, lineBreak: "\n" | "\r"): string {
  if (!replacement.includes("\n")) return replacement;
  if (lineBreak === "\r") return replacement.replace(/\r?\n/g, "\r");
  const old = splitLines(text.slice(start, end), "\n");
  const fresh = splitLines(replacement, "\n");
  const { tail } = sharedEnds(old.map(withoutEnding), fresh.map(withoutEnding));
  const around = endingNear(text, end, lineBreak);
  const splitsAnEnding = text[start - 1] === "\r" && replacement.startsWith("\n");
  return fresh
    .map((line, index) => {
      if (endingOf(line) !== "\n" || (index === 0 && splitsAnEnding)) return line;
      const fromEnd = fresh.length - index;
      const replaced = fromEnd <= tail ? old.at(-fromEnd) : old[Math.max(0, Math.min(index, old.length - tail - 1))];
      return line.slice(0, -1) + (replaced?.endsWith("\n") ? endingOf(replaced) : around);
    })
    .join("");
}

/** CRLF text, as from a script saved on Windows, takes an LF file's endings, unless only the endings change. */
function fitToLf(text: string, { start, end, text: replacement }: Splice): string {
  if (!replacement.includes("\r\n") || !text.includes("\n")) return replacement;
  const fitted = replacement.replaceAll("\r\n", "\n");
  return fitted === text.slice(start, end) ? replacement : fitted;
}

function assertInRange(text: string, { start, end, text: replacement }: Splice, path: string): void {
  const fits = Number.isInteger(start) && Number.isInteger(end) && start >= 0 && start <= end && end <= text.length;
  if (fits && typeof replacement === "string") return;
  throw new TxError(
    "SCRIPT",
    `the splice ${start}..${end} does not fit ${path}, which is ${text.length} characters long`,
    "Give { start, end, text } with 0 <= start <= end <= tx.read(path).length and a string as text.",
  );
}

function overlapError(text: string, first: Splice, second: Splice, path: string): TxError {
  const { line, column } = new LineIndex(text).position(second.start);
  const offsets = `${first.start}..${first.end} and ${second.start}..${second.end}`;
  const message = `two edits overlap at ${path}:${line}:${column} (offsets ${offsets})`;
  return new TxError("COLLISION", message, "Join them into one edit, or make them in separate calls.");
}

/** The one place where text changes. Inserts at one offset keep their order. */
export function applySplices(text: string, splices: readonly Splice[], path: string): string {
  for (const splice of splices) assertInRange(text, splice, path);
  const ordered = splices.toSorted((a, b) => a.start - b.start || a.end - b.end);
  const lineBreak = text.includes("\r") ? lineBreakOf(text) : undefined;
  const fit = (splice: Splice): string => (lineBreak ? fitEndings(text, splice, lineBreak) : fitToLf(text, splice));
  const pieces: string[] = [];
  let previous: Splice | undefined;
  for (const splice of ordered) {
    if (previous && splice.start < previous.end) throw overlapError(text, previous, splice, path);
    pieces.push(text.slice(previous?.end ?? 0, splice.start), splice.verbatim ? splice.text : fit(splice));
    previous = splice;
  }
  pieces.push(text.slice(previous?.end ?? 0));
  return pieces.join("");
}
