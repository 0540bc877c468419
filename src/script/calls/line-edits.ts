// Inserting, replacing and deleting whole lines.
import { linesInsideStrings } from "../../language/outline/strings.ts";
import type { Stage, TextFile } from "../../stage/stage.ts";
import { withGap } from "../../text/gaps.ts";
import { indentationOf, isBlank } from "../../text/likeness.ts";
import { endingNear, endingOf, lineBreakOf, splitLines, uniformEnding, withoutEnding } from "../../text/lines.ts";
import type { Span, Splice } from "../../text/splice.ts";
import { type Lines, linesOf } from "./places.ts";

const COMMENT = /^\s*(?:\/\/|\/\*|--|#(?![[\w]))/;
const COMMENT_LINES = /^(?:[ \t]*(?:\/\*[^]*?\*\/[ \t]*|(?:\/\/|--|#(?!\[)).*)(?:\r\n?|\n))*/;
const DECORATOR = /^\s*(?:@|#\[|\[[A-Z])/;

function asLines(text: string): string {
  return text === "" || endingOf(text) !== "" ? text : `${text}\n`;
}

function endsBare({ text }: TextFile, at: number): boolean {
  return at === text.length && at > 0 && !text.endsWith(lineBreakOf(text));
}

/** Moves the lines to a symbol's depth. The inside of a multi-line string is data, and stays. */
function indentedAs(file: TextFile, place: Lines, text: string, at: Span): string {
  if (!place.symbol) return text;
  const lines = splitLines(text);
  const wanted = file.text.slice(place.start, place.symbol.start);
  const given = indentationOf(lines.find((line) => !isBlank(line)) ?? wanted);
  if (given === wanted) return text;
  const moved = lines.map((line) =>
    isBlank(line) || !line.startsWith(given) ? line : wanted + line.slice(given.length),
  );
  // The text is parsed where it will stand, since a method is no program by itself.
  const before = splitLines(file.text.slice(0, at.start)).map((line) => `${withoutEnding(line)}\n`);
  const inStrings = linesInsideStrings(file.path, before.join("") + moved.join("") + file.text.slice(at.end));
  return moved.map((line, index) => (inStrings.has(before.length + index + 1) ? lines[index] : line)).join("");
}

export function inserting(file: TextFile, place: Lines, text: string, isAfter: boolean): Splice {
  const at = isAfter ? place.end : place.start;
  const ending = endingNear(file.text, isAfter ? Math.max(0, at - 1) : at);
  const indented = indentedAs(file, place, asLines(text), { start: at, end: at });
  const lines = indented.replace(uniformEnding(file.text) ? /\r?\n/g : /(?<!\r)\n/g, ending);
  // After a last line with no newline, the file still ends with none.
  return { start: at, end: at, text: endsBare(file, at) ? ending + withoutEnding(lines) : lines, verbatim: true };
}

/** How much of a symbol's doc comment and decorators the new text does not bring itself. */
function keptHead(file: TextFile, { start, symbol }: Lines, text: string): string {
  if (!symbol || isBlank(text) || COMMENT.test(text)) return "";
  const aboveName = file.text.slice(start, linesOf(file).start(symbol.line));
  const comment = COMMENT_LINES.exec(aboveName)![0];
  return DECORATOR.test(aboveName.slice(comment.length)) && !DECORATOR.test(text) ? aboveName : comment;
}

/** A member of a list needs its comma, whoever writes it. */
function withCommaOf(file: TextFile, { symbol }: Lines, text: string): string {
  const needsComma = symbol !== undefined && file.text[symbol.end] === "," && /[^\s,]\s*$/.test(text);
  return needsComma ? text.replace(/\s*$/, (space) => `,${space}`) : text;
}

/** Text that begins with a comment replaces all that stood above the name, which may be more than was meant. */
function losesHead(file: TextFile, { start, symbol }: Lines, text: string): boolean {
  if (!symbol || !COMMENT.test(text)) return false;
  const opening = (head: string): string | undefined => /\S{1,3}/.exec(head)?.[0];
  const isDecorated = (head: string): boolean => DECORATOR.test(head.replace(COMMENT_LINES, ""));
  const aboveName = file.text.slice(start, linesOf(file).start(symbol.line));
  const losesComment = COMMENT.test(aboveName) && opening(aboveName) !== opening(text);
  return losesComment || (isDecorated(aboveName) && !isDecorated(text));
}

export function replacing(stage: Stage, file: TextFile, place: Lines, text: string): Splice {
  const head = keptHead(file, place, text);
  const what = `the comment or decorators above ${place.symbol?.name}`;
  if (head !== "") stage.note(`${file.path}: kept ${what}; text that begins with its own replaces them`);
  if (losesHead(file, place, text)) stage.note(`${file.path}: REMOVED ${what}, since the text begins with a comment`);
  const span = { start: place.start + head.length, end: place.end };
  const lines = indentedAs(file, place, withCommaOf(file, place, asLines(text)), span);
  return { ...span, text: endsBare(file, place.end) ? withoutEnding(lines) : lines };
}

export function deleting(file: TextFile, { start, end, symbol }: Lines): Splice {
  const span = symbol ? withGap(linesOf(file), { start, end }, symbol.start - start) : { start, end };
  return { ...span, text: "" };
}
