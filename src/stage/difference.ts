import { diffArrays } from "diff";
import { clip, count, printableLines } from "../base/wording.ts";
import { foldPunctuation, indentationOf, isBlank, likeness, sharedEnds } from "../text/likeness.ts";
import type { NearestText } from "./nearest-text.ts";

/** A line of the file, a wanted line, or both where they stand for each other. */
interface Row {
  readonly number: number;
  readonly file?: string;
  readonly wanted?: string;
}

const ROWS_SHOWN = 14;
const ROW_LENGTH = 200;
const DIFFERENCES_NAMED = 3;
const EXCERPT = { margin: 24, length: 100 };
const MAX_ALIGNED_CHANGES = 200;
const SAME_LINE_LIKENESS = 0.5;
const UNSEEN = /[\u00a0\u00ad\u2000-\u200f\u2028-\u202f\u205f-\u2069\u3000\ufeff\0-\x1f\x7f-\x9f\udc80-\udcff]/gu;
const CHARACTER_NAMES: readonly (readonly [RegExp, string])[] = [
  [/\t/, "a tab"],
  [/[\u00a0\u202f]/, "a no-break space"],
  [/[\u2000-\u200a\u205f\u3000]/, "a typographic space"],
  [/[\u00ad\u200b-\u200f\u2060\ufeff]/, "an invisible character"],
  [/[\u2018-\u201f]/, "a curly quote"],
  [/[\u2010-\u2015\u2212]/, "a typographic dash"],
  [/…/, "an ellipsis character"],
  [/\\/, "a backslash"],
  [/\r/, "a carriage return"],
  [/[\udc80-\udcff]/u, "a byte that is not UTF-8"],
];

const hex = (character: string): string => character.charCodeAt(0).toString(16).padStart(4, "0");

function visible(text: string): string {
  return text
    .replace(UNSEEN, (character) =>
      character === "\t" ? "\\t" : character.isWellFormed() ? `\\u${hex(character)}` : `\\x${hex(character).slice(2)}`,
    )
    .toWellFormed();
}

function describeIndentation(line: string): string {
  const indentation = indentationOf(line);
  const tabs = indentation.split("\t").length - 1;
  return (
    [tabs > 0 && count(tabs, "tab"), indentation.length > tabs && count(indentation.length - tabs, "space")]
      .filter(Boolean)
      .join(" and ") || "nothing"
  );
}

/** The character that one side has more of, where it is of a kind that is easy to overlook. */
function overlooked(has: string, lacks: string, owner: string): string | undefined {
  for (const [kind, name] of CHARACTER_NAMES) {
    const character = kind.exec(has)?.[0];
    if (character === undefined || has.split(kind).length <= lacks.split(kind).length) continue;
    if (!character.isWellFormed()) return `${owner} has ${name}: name the file's encoding`;
    return `${owner} has ${name}${character > "\x7f" ? ` (U+${hex(character).toUpperCase()})` : ""}`;
  }
  return undefined;
}

function causeOf(file: string, wanted: string): string | undefined {
  if (file.trimEnd() === wanted.trimEnd())
    return `${file.length > wanted.length ? "the file" : "yours"} has trailing space`;
  if (file.replace(/^[ \t]+/, "") === wanted.replace(/^[ \t]+/, "")) {
    return `the file indents with ${describeIndentation(file)}, yours with ${describeIndentation(wanted)}`;
  }
  if (file.normalize() === wanted.normalize()) return "the accents are composed differently (Unicode NFC and NFD)";
  if (file.toLowerCase() === wanted.toLowerCase()) return "upper and lower case differ";
  return (
    overlooked(file, wanted, "the file") ??
    overlooked(wanted, file, "yours") ??
    (file.replace(/\s/g, "") === wanted.replace(/\s/g, "") ? "the spacing differs" : undefined)
  );
}

/** The part of a line that the wanted text stands for, where that text may begin or end inside the line. */
function counterpart(file: string, wanted: string, mayStartInside: boolean, mayEndInside: boolean): string {
  const [line, part] = [foldPunctuation(file), foldPunctuation(wanted).trimStart()];
  const longest = (find: (length: number) => number): number | undefined => {
    for (let length = Math.min(part.length, EXCERPT.margin); length > 1; length--)
      if (find(length) >= 0) return find(length);
    return undefined;
  };
  const found = mayStartInside ? (longest((length) => line.indexOf(part.slice(0, length))) ?? 0) : 0;
  const start = /^\s/.test(wanted) ? file.slice(0, found).trimEnd().length : found;
  const endOf = (length: number): number => {
    const at = line.indexOf(part.slice(-length), found + Math.max(0, Math.floor(part.length / 2) - length));
    return at < 0 ? at : at + length;
  };
  return file.slice(start, mayEndInside ? longest(endOf) : undefined);
}

function rowsOf({ firstLine, lines }: NearestText, wanted: readonly string[]): Row[] {
  const parts = diffArrays(
    lines.map((line) => line.trim()),
    wanted.map((line) => line.trim()),
    { maxEditLength: MAX_ALIGNED_CHANGES },
  );
  if (!parts) return lines.map((file, offset) => ({ number: firstLine + offset, file, wanted: wanted[offset] }));
  const rows: Row[] = [];
  let [inFile, inWanted] = [0, 0];
  const take = (hasFile: boolean, hasWanted: boolean): number =>
    rows.push({
      number: firstLine + inFile,
      file: hasFile ? lines[inFile++] : undefined,
      wanted: hasWanted ? wanted[inWanted++] : undefined,
    });
  let [removed, added] = [0, 0];
  const pairUp = (): void => {
    while (removed + added > 0) {
      const arePair =
        removed > 0 &&
        added > 0 &&
        (removed === added || likeness(lines[inFile]!, wanted[inWanted]!) >= SAME_LINE_LIKENESS);
      const [hasFile, hasWanted] = [arePair || removed > added, arePair || removed <= added];
      take(hasFile, hasWanted);
      removed -= Number(hasFile);
      added -= Number(hasWanted);
    }
  };
  for (const part of parts) {
    if (part.removed) removed += part.value.length;
    else if (part.added) added += part.value.length;
    else {
      pairUp();
      part.value.forEach(() => take(true, true));
    }
  }
  pairUp();
  return rows;
}

function describe({ number, file, wanted }: Row): string {
  if (wanted === undefined) return `line ${number}${isBlank(file!) ? ", which is blank," : ""} is missing from yours`;
  if (file === undefined) {
    return isBlank(wanted)
      ? `yours has a blank line before line ${number}, and the file does not`
      : `the file has no line «${visible(clip(wanted.trim(), EXCERPT.length))}» there`;
  }
  const from = Math.max(0, sharedEnds(file, wanted).head - EXCERPT.margin);
  const excerpt = (line: string): string =>
    `«${from > 0 ? "…" : ""}${visible(clip(line.slice(from), EXCERPT.length))}»`;
  const cause = causeOf(file, wanted);
  return `line ${number} differs${cause ? `: ${cause}` : ""}\n  file:  ${excerpt(file)}\n  yours: ${excerpt(wanted)}`;
}

/** The nearest text as it stands, ready to copy, and then what sets it apart from the wanted lines. */
export function showDifference(nearest: NearestText, wanted: readonly string[], wholeLines: boolean): string {
  const rows = rowsOf(nearest, wanted);
  const compared = rows.map((row, index): Row => {
    if (wholeLines || row.file === undefined || row.wanted === undefined) return row;
    const [isFirst, isLast] = [index === 0, index === rows.length - 1];
    const fits =
      isFirst && isLast
        ? row.file.includes(row.wanted)
        : isFirst
          ? row.file.endsWith(row.wanted)
          : isLast && row.file.startsWith(row.wanted);
    return { ...row, file: fits ? row.wanted : counterpart(row.file, row.wanted, isFirst, isLast) };
  });
  const differing = compared.filter((row) => row.file !== row.wanted);
  // A patch's matching forgives spacing, so those differences are not why it failed.
  const isReal = (row: Row): boolean =>
    foldPunctuation(row.file ?? "\0").trim() !== foldPunctuation(row.wanted ?? "\0").trim();
  const telling = wholeLines && differing.some(isReal) ? differing.filter(isReal) : differing;
  const inFile = rows.filter(({ file }) => file !== undefined);
  const skipped = Math.max(
    0,
    Math.min(inFile.length - ROWS_SHOWN, (telling[0]?.number ?? 0) - nearest.firstLine - DIFFERENCES_NAMED),
  );
  const shown = inFile.slice(skipped, skipped + ROWS_SHOWN);
  const width = String(shown.at(-1)!.number).length;
  return [
    ...shown.map(
      ({ number, file }) =>
        `  ${String(number).padStart(width)}|${printableLines(clip(file!, ROW_LENGTH)).toWellFormed()}`,
    ),
    ...(shown.length < inFile.length
      ? [`  (${shown.length} of its ${inFile.length} lines)`]
      : nearest.isCut
        ? ["  (part of a long line)"]
        : []),
    ...telling.slice(0, DIFFERENCES_NAMED).map(describe),
    ...(telling.length > DIFFERENCES_NAMED
      ? [`and ${telling.length - DIFFERENCES_NAMED} more of the lines differ`]
      : []),
  ].join("\n");
}
