// A semicolon or a comma is missing for certain where a statement or an item plainly ends, and putting one in ends the
// grammar's complaints about that place.
import { LineIndex } from "../../text/lines.ts";
import type { Span } from "../../text/splice.ts";
import type { Lexicon } from "./lexicons.ts";
import { type Complaint, complaintAt } from "./verdict.ts";

/** Each trial parses the whole text again. */
const MAX_TRIALS = 8;
const MAX_REPARSED_LENGTH = 1024 * 1024;
/** A longer line is generated, and its layout tells nothing. */
const MAX_LINE_LENGTH = 500;

const VALUE_END = String.raw`(?<=[\w)\]}"%]|\+\+|--|[\w\]][?!>]|[:.]\*)`;
/** The blanks where a separator may be missing. */
const GAP = new RegExp(
  [
    // Before the next line, or the end of the text.
    String.raw`${VALUE_END}(?:[ \t\r]*\n\s*(?=[\w$"}()*#@&[]|--|\+\+|-\w|\.\w+ =)|\s+$)`,
    String.raw`(?<=\})[ \t\r]*\n\s*(?=\{)`,
    // Before the end of a block, or the start of a statement, on the same line.
    String.raw`(?<=[\w)\]"]) +(?=\})`,
    String.raw`(?= )(?<=\b\d+|[)"]) +(?=(?:return|if|for|while|let|const|var|int|echo)\b|\$\w)`,
  ].join("|"),
  "g",
);

/** In C, any line but these may be a macro, or a part of a declaration, that needs no separator. */
const PLAIN_C = [
  /^\s*(?:return|break|continue|goto|throw|delete)\b/,
  /^(?!\s*[A-Z]\w* +=).*[\w\])] [-+*/|&]?= |\+\+|--/,
  /^\s+[a-z][\w.:>-]* ?\(.*\)$/,
  /^\s+(?:\{.*\}|\d\w*)$/,
];
const C_DECLARATION = /^\s*\w[\w:<>, *&]*[ *&]\w+ ?(?:\[.*\]|\(.*\)(?: const)?)$/;
const C_VARIABLE =
  /^\s+(?:const |unsigned )*(?:int|long|char|float|double|bool|struct \w+|\w+_t) [*&]*(?!int|long|const)[a-z]\w*$/;
const MACRO_CALL = /\b(?:[A-Z_][A-Z\d_]+|__\w+|\w*for_?each\w*) ?\(/;

interface Texts {
  readonly text: string;
  /** The text without its comments and strings. */
  readonly code: string;
}

/** A place where a separator may be missing, with the lines on both sides of it. */
interface Trial extends Span {
  readonly offset: number;
  readonly separators: string[];
}

function overlaps(a: Span, b: Span): boolean {
  return a.start <= b.end && b.start <= a.end;
}

function isPlainC(line: string, gap: string, nextLine: string): boolean {
  const endsEnum = /^\s*\w+ += /.test(line) && /^\s*\} *\w*;/.test(nextLine);
  if (endsEnum || MACRO_CALL.test(line)) return false;
  const isSetOff = /^\r?\n\r?\n/.test(gap);
  return PLAIN_C.some((form) => form.test(line)) || C_VARIABLE.test(line) || (isSetOff && C_DECLARATION.test(line));
}

/** A line that is indented further goes on with the one before, unless both are in a list in parentheses. */
function separatorsBetween(before: string, after: string, { separators, hasMacros }: Lexicon): string[] {
  if (after.search(/\S/) <= before.search(/\S/)) return [...separators];
  const isInList = before.split("(").length > before.split(")").length;
  return isInList && !hasMacros && separators.includes(",") ? [","] : [];
}

/** True for the "}" of a function or a loop, which needs no semicolon, unlike that of a value. */
function endsPlainBlock(lines: LineIndex, last: number, code: string): boolean {
  if (code.trim() !== "}") return false;
  const isInside = (line: number): boolean => !/\S/.test(lines.text(line).slice(0, code.length));
  let head = last - 1;
  while (head > 1 && isInside(head)) head--;
  return !/ = |\b(?:return|use)\b/.test(lines.text(Math.max(1, head)));
}

function* trialsIn(lexicon: Lexicon, { text, code }: Texts): Generator<Trial> {
  const lines = new LineIndex(code);
  for (const { 0: blanks, index: offset } of code.matchAll(GAP)) {
    const first = lines.position(offset).line;
    const last = lines.position(offset + blanks.length).line;
    const start = lines.start(first);
    if (lines.start(first + 1) - start > MAX_LINE_LENGTH) continue;
    const before = code.slice(start, offset);
    const after = lines.text(last);
    if (lexicon.hasMacros && !isPlainC(before, text.slice(offset, offset + blanks.length), after)) continue;
    const isPossible = (separator: string): boolean => separator !== ";" || !endsPlainBlock(lines, first, before);
    const separators = separatorsBetween(before, after, lexicon).filter(isPossible);
    if (separators.length > 0) yield { start, end: lines.start(last) + after.length, offset, separators };
  }
}

/** A parser that has lost its way can do better by chance, but then its other complaints change too. */
function isMended(trial: Trial, before: readonly Complaint[], after: readonly Complaint[]): boolean {
  const unshifted = (offset: number): number => (offset > trial.offset ? offset - 1 : offset);
  const left = after.map(({ start, end }) => ({ start: unshifted(start), end: unshifted(end) }));
  const others = before.filter((complaint) => !overlaps(complaint, trial));
  const isOld = ({ start, end }: Span): boolean => others.some((old) => old.start === start && old.end === end);
  return left.every(isOld);
}

export function findMissingSeparators(
  lexicon: Lexicon,
  texts: Texts,
  complaints: readonly Complaint[],
  parse: (text: string) => Complaint[],
): Complaint[] {
  const { text } = texts;
  const missing: Complaint[] = [];
  let trialsLeft = Math.min(MAX_TRIALS, Math.ceil(MAX_REPARSED_LENGTH / text.length));
  for (const trial of trialsIn(lexicon, texts)) {
    if (!complaints.some((complaint) => overlaps(complaint, trial))) continue;
    const { offset, separators } = trial;
    const separator = separators.find((candidate) =>
      isMended(trial, complaints, parse(text.slice(0, offset) + candidate + text.slice(offset))),
    );
    if (separator) missing.push({ ...complaintAt(offset, `missing "${separator}"`), kind: "grammar" });
    if (--trialsLeft === 0) break;
  }
  return missing;
}
