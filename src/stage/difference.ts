import { clip, count, printableLines } from "../base/wording.ts";
import { diffRuns } from "../change/line-diff.ts";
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
  const escaped = (character: string): string => {
    if (character === "\t") return "\\t";
    return character.isWellFormed() ? `\\u${hex(character)}` : `\\x${hex(character).slice(2)}`;
  };
  return text.replace(UNSEEN, escaped).toWellFormed();
}

function describeIndentation(line: string): string {
  const indentation = indentationOf(line);
  const tabs = indentation.split("\t").length - 1;
  const spaces = indentation.length - tabs;
  return [tabs && count(tabs, "tab"), spaces && count(spaces, "space")].filter(Boolean).join(" and ") || "nothing";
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
  const line = foldPunctuation(file);
  const part = foldPunctuation(wanted).trimStart();
  const fits = mayStartInside ? file.endsWith(wanted) : mayEndInside && file.startsWith(wanted);
  if (fits || (mayStartInside && mayEndInside && file.includes(wanted))) return wanted;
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
  const trimmed = (all: readonly string[]): string[] => all.map((line) => line.trim());
  const rows: Row[] = [];
  let inFile = 0;
  let inWanted = 0;
  const take = (hasFile: boolean, hasWanted: boolean): number =>
    rows.push({
      number: firstLine + inFile,
      file: hasFile ? lines[inFile++] : undefined,
      wanted: hasWanted ? wanted[inWanted++] : undefined,
    });
  for (const run of diffRuns(trimmed(lines), trimmed(wanted))) {
    run.kept.forEach(() => take(true, true));
    let removed = run.removed.length;
    let added = run.added.length;
    while (removed + added > 0) {
      const areAlike = removed > 0 && added > 0 && likeness(lines[inFile]!, wanted[inWanted]!) >= SAME_LINE_LIKENESS;
      const hasFile = areAlike || removed >= added;
      const hasWanted = areAlike || added >= removed;
      take(hasFile, hasWanted);
      removed -= Number(hasFile);
      added -= Number(hasWanted);
    }
  }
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

/** The rows that explain the miss. */
function differingRows(rows: readonly Row[], wholeLines: boolean): Row[] {
  const compared = rows.map((row, index): Row => {
    if (wholeLines || row.file === undefined || row.wanted === undefined) return row;
    return { ...row, file: counterpart(row.file, row.wanted, index === 0, index === rows.length - 1) };
  });
  const differing = compared.filter((row) => row.file !== row.wanted);
  // A patch's matching forgives spacing, so those differences are not why it failed.
  const isReal = (row: Row): boolean =>
    foldPunctuation(row.file ?? "\0").trim() !== foldPunctuation(row.wanted ?? "\0").trim();
  return wholeLines && differing.some(isReal) ? differing.filter(isReal) : differing;
}

/** The nearest text as it stands, ready to copy, and then what sets it apart from the wanted lines. */
export function showDifference(nearest: NearestText, wanted: readonly string[], wholeLines: boolean): string {
  const { firstLine, lines } = nearest;
  const differing = differingRows(rowsOf(nearest, wanted), wholeLines);
  const lead = (differing[0]?.number ?? 0) - firstLine - DIFFERENCES_NAMED;
  const skipped = Math.max(0, Math.min(lines.length - ROWS_SHOWN, lead));
  const shown = lines.slice(skipped, skipped + ROWS_SHOWN);
  const width = String(firstLine + skipped + shown.length - 1).length;
  const report = shown.map((line, offset) => {
    const number = String(firstLine + skipped + offset).padStart(width);
    return `  ${number}|${printableLines(clip(line, ROW_LENGTH)).toWellFormed()}`;
  });
  if (shown.length < lines.length) report.push(`  (${shown.length} of its ${lines.length} lines)`);
  else if (nearest.isCut) report.push("  (part of a long line)");
  report.push(...differing.slice(0, DIFFERENCES_NAMED).map(describe));
  const unnamed = differing.length - DIFFERENCES_NAMED;
  if (unnamed > 0) report.push(`and ${unnamed} more of the lines differ`);
  return report.join("\n");
}
