import { isBlank } from "../../text/likeness.ts";
import { badPatch, type Hunk, type HunkLine, newLines, oldLines, quoted, type Surroundings } from "../model.ts";
import { FENCE, formatOpenedAt, isFileHeader } from "./markers.ts";

export interface HunkHeader {
  start?: number;
  oldCount?: number;
  newCount?: number;
  heading?: string;
}

export const COMMIT_LINE = /^(?:From|commit) [0-9a-f]{40,64}\b/;
const NUMBERS = /^@@+ ?-(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? ?(?:@@+|$)/;
/** What models write where the numbers belong: "@@ ... @@", "@@ -X,Y +X,Y @@", "@@ @@". */
const STAND_IN = /^@@+(?: ?(?:\.{3}|…|-\S* \+\S*|-\d\S*)? ?@@+| (?:\.{3}|…)$)?/;
const BETWEEN_FILES = /^(?:@@|diff |Index: |Only in |Binary files |# txedit)/;
// As constants, the patterns with Unicode classes would look those up at every start.
const isSentence = (text: string): boolean => /^(?:\p{Lu}|\*\*|#+ ).*(?:[.!?:]| \S+ \S+)\**\s*$/u.test(text);
const SENTENCE_LENGTH = 200;
/** A list item, or else a changed line that is indented by one space. The lines of a block comment are surely the second. */
const BULLET = /^[-+] (?!\*(?:[\s/]|$))\S/;
const isWordyBullet = (text: string): boolean => /^[-+] \p{L}+ \p{L}/u.test(text);
export const SIGNATURE = /^-- ?\r?$/;

export function readHunkHeader(given: string): HunkHeader {
  const line = given.trimEnd();
  const numbers = NUMBERS.exec(line);
  const rest = line
    .slice((numbers ?? STAND_IN.exec(line)!)[0].length)
    .replace(/^ /, "")
    .replace(/ @@$/, "");
  const heading = isBlank(rest) ? undefined : rest;
  return numbers
    ? { start: Number(numbers[1]), oldCount: Number(numbers[2] ?? 1), newCount: Number(numbers[3] ?? 1), heading }
    : { heading };
}

/** A line that changes something, as opposed to a list item or a rule in the prose around a patch. */
export function looksLikeChange(line: string): boolean {
  return line.startsWith("+") || (line.startsWith("-") && !/^(?:- \S|-+\s*$)/.test(line));
}

const isEmpty = (line: string): boolean => line === "" || line === "\r";
const isSigned = (line: string): boolean => isEmpty(line) || /^(?:[ +-]|\\ )/.test(line);

/** "--- x" over "+++ y" may also be the removal of "-- x" and the addition of "++ y". */
function isSurelyFileHeader(lines: readonly string[], index: number): boolean {
  if (!isFileHeader(lines, index)) return false;
  const [from, to] = [lines[index]!, lines[index + 1]!].map((line) => line.slice("--- ".length).split("\t")[0]!.trim());
  return from === to || from === "/dev/null" || to === "/dev/null" || (/^"?a\//.test(from!) && /^"?b\//.test(to!));
}

/** Where the body ends if the header's counts are right. */
function countedEnd(lines: readonly string[], first: number, { oldCount, newCount }: HunkHeader): number | undefined {
  if (oldCount === undefined || newCount === undefined) return undefined;
  let index = first;
  for (; oldCount > 0 || newCount > 0; index++) {
    const line = lines[index];
    if (line === undefined || !isSigned(line)) return undefined;
    if (lines[index + 2]?.startsWith("@@") && isSurelyFileHeader(lines, index)) return undefined;
    if (line[0] !== "+" && line[0] !== "\\") oldCount--;
    if (line[0] !== "-" && line[0] !== "\\") newCount--;
  }
  if (oldCount < 0 || newCount < 0) return undefined;
  return lines[index]?.startsWith("\\ ") ? index + 1 : index;
}

function endsHunk(lines: readonly string[], index: number): boolean {
  const line = lines[index]!;
  if (isFileHeader(lines, index))
    return isSurelyFileHeader(lines, index) || (lines[index + 2]?.startsWith("@@") ?? true);
  if (isSigned(line)) return SIGNATURE.test(line) && /^\d+\.\d+/.test(lines[index + 1] ?? "");
  return (
    BETWEEN_FILES.test(line) || FENCE.test(line) || COMMIT_LINE.test(line) || formatOpenedAt(lines, index) !== undefined
  );
}

/**
 * Where the body ends, judged by its lines. A line with no sign is context that lost its space when changes follow it,
 * and else the start of prose. Context is checked against the file, so a mistake here ends in a refusal.
 */
function apparentEnd(lines: readonly string[], first: number): number {
  let end = first;
  let isProse = false;
  let followsGap = false;
  for (let index = first; index < lines.length && !endsHunk(lines, index); index++) {
    const line = lines[index]!;
    if (!isSigned(line)) {
      if (!isProse) followsGap = isEmpty(lines[index - 1]!) || line.trimEnd().endsWith(":");
      isProse = true;
    } else if (looksLikeChange(line) || (line.startsWith("-") && !followsGap)) isProse = false;
    if (!isProse && !isEmpty(line)) end = index + 1;
  }
  return end;
}

/** Unsigned lines right after a new line have lost either a space or a +. As context they are checked, where skipping them would lose the second kind. */
function pastAttachedLines(lines: readonly string[], end: number, header: HunkHeader): number {
  const isAttached = (index: number): boolean =>
    index < lines.length && !isEmpty(lines[index]!) && !endsHunk(lines, index);
  if (!lines[end - 1]?.startsWith("+") || !isAttached(end)) return end;
  if (header.oldCount !== 0 && isSentence(lines[end]!.slice(0, SENTENCE_LENGTH))) return end;
  while (isAttached(end)) end++;
  return end;
}

const isIndentedByOne = (line: string): boolean => /^[ +-]/.test(line) && BULLET.test(`+${line.slice(1)}`);

function listOrChange(lines: readonly string[], index: number): Error {
  return badPatch(
    index,
    `${quoted(lines[index]!)} may be a line of the hunk above or a list item in the prose after it`,
    "Remove it if it is prose. Otherwise put a space on the blank line above it, or make the hunk's counts include it.",
  );
}

/** Where a list ends that follows a rightly counted hunk after an empty line. Undefined when what follows is no such list. */
function endOfList(
  lines: readonly string[],
  first: number,
  counted: number,
  { note }: Surroundings,
): number | undefined {
  if (!isEmpty(lines[counted] ?? "")) return undefined;
  const end = apparentEnd(lines, counted);
  const tail = lines.slice(counted, end);
  const items = tail.filter((line) => /^[-+]/.test(line) && !/^-{3,}\s*$/.test(line));
  if (items.length === 0 || !items.every((line) => BULLET.test(line))) return undefined;
  const at = counted + tail.indexOf(items[0]!);
  const hasContext = tail.some((line, offset) => /^ \S/.test(line) || (/^ +\S/.test(line) && counted + offset < at));
  const hasBothSigns = items.some((line) => line[0] !== items[0]![0]);
  if (hasContext || hasBothSigns || lines[end]?.startsWith("@@") || lines.slice(first, counted).some(isIndentedByOne))
    throw listOrChange(lines, at);
  note(
    `patch line ${at + 1}: ${quoted(items[0]!)} follows a complete hunk and a blank line, so it was taken for prose`,
  );
  return end;
}

/** With no counts to go by, a last paragraph that reads like a list may be either. */
function assertNoListAtEnd(lines: readonly string[], first: number, end: number): void {
  const body = lines.slice(first, end);
  const gap = body.findLastIndex(isEmpty);
  const above = body.slice(0, gap);
  const last = body.slice(gap + 1);
  if (gap < 0 || last.length === 0 || !last.every((line) => isWordyBullet(line))) return;
  if (above.some((line) => /^[-+]/.test(line)) && !above.some(isIndentedByOne))
    throw listOrChange(lines, first + gap + 1);
}

function readBody(given: readonly string[]): Pick<Hunk, "lines" | "unterminated"> {
  const lines: HunkLine[] = [];
  const unterminated = { old: false, new: false };
  for (const line of given) {
    const sign = line[0];
    if (line.startsWith("\\ ")) {
      unterminated.old ||= lines.at(-1)?.sign !== "+";
      unterminated.new ||= lines.at(-1)?.sign !== "-";
    } else if (sign === " " || sign === "-" || sign === "+") lines.push({ sign, text: line.slice(1) });
    else lines.push({ sign: " ", text: line });
  }
  return { lines, unterminated };
}

interface ReadHunk {
  hunk: Hunk;
  /** The index after the hunk, and after any list that follows it. */
  end: number;
  /** The lines that the header counts and the body lacks. */
  lacking: { old: number; new: number };
}

/** Reads the hunk whose body begins at `first`. Inside a fence, no prose is expected. */
export function readHunk(
  lines: readonly string[],
  first: number,
  header: HunkHeader,
  isFenced: boolean,
  around: Surroundings,
): ReadHunk {
  const counted = countedEnd(lines, first, header);
  const listEnd = counted === undefined || isFenced ? undefined : endOfList(lines, first, counted, around);
  const goesOn =
    counted !== undefined &&
    listEnd === undefined &&
    lines.slice(counted, apparentEnd(lines, counted)).some((line) => !isBlank(line) && !/^(?:-- ?|---)\r?$/.test(line));
  const end =
    counted === undefined || goesOn ? pastAttachedLines(lines, apparentEnd(lines, counted ?? first), header) : counted;
  const body = readBody(lines.slice(first, end));
  const miscounted = end !== counted;
  if (miscounted && !isFenced) assertNoListAtEnd(lines, first, end);
  if (miscounted && end < lines.length && !isEmpty(lines[end]!) && !endsHunk(lines, end)) {
    around.note(
      `patch line ${end + 1}: ${quoted(lines[end]!)} starts with no space, - or +, so it was taken for prose after the hunk`,
    );
  }
  const oldCount = oldLines(body).length;
  // A hunk with no old lines names the line above it.
  const stated = header.start && header.start - (oldCount === 0 ? 0 : 1);
  return {
    hunk: { at: first, ...body, stated, miscounted, heading: header.heading },
    end: listEnd ?? end,
    lacking: { old: (header.oldCount ?? 0) - oldCount, new: (header.newCount ?? 0) - newLines(body).length },
  };
}
