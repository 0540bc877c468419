import { TxError } from "../base/error.ts";
import { clip, printable } from "../base/wording.ts";
import { isBlank } from "../text/likeness.ts";
import { LineIndex } from "../text/lines.ts";
import { findMatches, type Pattern } from "../text/match.ts";
import type { Span } from "../text/splice.ts";
import { showDifference } from "./difference.ts";
import { nearestPaths, otherHolder } from "./nearby-files.ts";
import { nearestText } from "./nearest-text.ts";
import type { Stage, TextFile } from "./stage.ts";

export interface Miss {
  pattern: Pattern;
  /** The text that was to go there, when it is a plain string. */
  replacement?: string;
  /** The part of the file that was searched, when it was not the whole. */
  range?: Span;
  /** What to call the text that was not found, such as "the hunk at patch line 4". */
  subject?: string;
  /** The pattern had to match whole lines. */
  wholeLines?: boolean;
}

/** One thing that may explain a miss. */
interface Clue {
  readonly says: string;
  readonly hint: string;
}

const SUBJECT_LENGTH = 60;
/** Shorter text turns up anywhere by chance. */
const TELLING_LENGTH = 4;
/** The line numbers that file viewers, and this error, put before each line. */
const NUMBERED_LINE = /^ *\d+(?:\t|→|[|:] ?)/;
/** A line that stands for code left out, such as "// ...". */
const ELLIPSIS_LINE = /^\s*(?:(?:\/\/|#) ?)?(?:\.\.\.|…)/;

const holds = (text: string, pattern: Pattern): boolean => pattern !== "" && findMatches(text, pattern).length > 0;
const lineOf = (text: string, offset: number): number => new LineIndex(text).position(offset).line;
const isTelling = (text: string): boolean => text.trim().length >= TELLING_LENGTH;

function outsideRange({ text }: TextFile, { pattern, range }: Miss): Clue | undefined {
  const match = range && findMatches(text, pattern)[0];
  if (!range || !match) return undefined;
  const searched = `lines ${lineOf(text, range.start)} to ${lineOf(text, Math.max(range.start, range.end - 1))}`;
  return {
    says: `It is at line ${lineOf(text, match.start)}, but only ${searched} were searched.`,
    hint: "Widen or drop `lines` or `within`. Line numbers count in the text as staged so far.",
  };
}

function changedEarlier(stage: Stage, { file, entry }: TextFile, { pattern }: Miss): Clue | undefined {
  const onDisk = stage.overlay.base.entry(file);
  if (onDisk.kind !== "file" || onDisk.content === entry.content) return undefined;
  const match = findMatches(onDisk.content.text, pattern)[0];
  if (!match) return undefined;
  return {
    says: `It was at line ${lineOf(onDisk.content.text, match.start)} until an earlier edit in this run changed it.`,
    hint: "Match the text as the earlier edit left it, or join the two edits.",
  };
}

function alreadyThere({ text }: TextFile, { pattern, replacement, range, wholeLines }: Miss): Clue | undefined {
  if (replacement === undefined || isBlank(replacement)) return undefined;
  // What is left after a removal is there before it too.
  if (!wholeLines && typeof pattern === "string" && pattern.includes(replacement)) return undefined;
  const matches = findMatches(text, replacement).filter(
    ({ start, end }) => !range || (start >= range.start && end <= range.end),
  );
  const isWholeLine = ({ start, end }: Span): boolean => !/[^\r\n]/.test((text[start - 1] ?? "") + (text[end] ?? ""));
  const match = matches.find(isWholeLine) ?? (isTelling(replacement) && !wholeLines ? matches[0] : undefined);
  if (!match) return undefined;
  const says = `The new text is already there, at line ${lineOf(text, match.start)}.`;
  return { says, hint: "If this edit has been made, leave it out." };
}

/** Mistakes in how a RegExp was written down. */
function miswrittenRegExp(text: string, { source, flags }: RegExp): Clue | undefined {
  const flag = ["m", "s", "i"].find((more) => !flags.includes(more) && holds(text, new RegExp(source, flags + more)));
  if (flag)
    return { says: `It matches with the ${flag} flag.`, hint: `Add the ${flag} flag if that is what you mean.` };
  if (!holds(text, source)) return undefined;
  const hint = "Pass a string, which is literal, or escape the RegExp's special characters.";
  return { says: "The file holds those very characters.", hint };
}

/** Mistakes in how the text was written down, rather than in the text. */
function miswritten({ text }: TextFile, { pattern, wholeLines }: Miss): Clue | undefined {
  if (typeof pattern !== "string") return miswrittenRegExp(text, pattern);
  const lines = pattern.replace(/\n$/, "").split("\n");
  const isNumbered = lines.every((line) => NUMBERED_LINE.test(line));
  if (isNumbered && holds(text, lines.map((line) => line.replace(NUMBERED_LINE, "")).join("\n")))
    return { says: "It matches without the line numbers.", hint: "Leave out the number before each line." };
  if (/\\[nt]/.test(pattern) && holds(text, pattern.replaceAll("\\n", "\n").replaceAll("\\t", "\t"))) {
    const says = "Yours has a backslash and a letter where the file has a real line break or tab.";
    return { says, hint: "Escape \\n and \\t once, not twice." };
  }
  if (/[\n\t]/.test(pattern) && holds(text, pattern.replaceAll("\n", "\\n").replaceAll("\t", "\\t"))) {
    const says = "The file has a backslash and a letter where yours has a real line break or tab.";
    return { says, hint: "Double the backslash, or pass the text as a payload." };
  }
  if (!wholeLines) {
    const lacksNewline = pattern.endsWith("\n") && pattern.length > 1 && text.endsWith(pattern.slice(0, -1));
    if (!lacksNewline) return undefined;
    return { says: "The file ends there without a final newline.", hint: "Leave the last \\n out of the text." };
  }
  if (lines.some((line) => ELLIPSIS_LINE.test(line) && !text.includes(line.trim()))) {
    const says = 'A line of "..." does not stand for other lines.';
    return { says, hint: "Write the lines out, or make one small edit for each place." };
  }
  if (!holds(text, pattern)) return undefined;
  return {
    says: "The file has it only as part of a line, and a patch matches whole lines.",
    hint: "Give the whole lines.",
  };
}

/** The longest run of plain characters in a RegExp, to look for in its stead. */
function literalPart({ source }: RegExp): string {
  const runs = source.replace(/\\[a-zA-Z0-9]|\[(?:\\.|[^\]\\])*\]|\{[\d,]+\}/g, "\0").split(/(?<!\\)[\0^$.*+?()|]|\0/);
  return runs
    .map((run) => run.replace(/\\(.)/g, "$1"))
    .reduce((longest, run) => (run.length > longest.length ? run : longest));
}

function nearest({ text }: TextFile, { pattern, range, wholeLines = false }: Miss): Clue | undefined {
  const given = typeof pattern === "string" ? pattern : literalPart(pattern);
  const wanted = (wholeLines ? given : given.replace(/^\r?\n|\r?\n$/g, "")).split(/\r?\n/);
  const found = nearestText(text, wanted, range);
  if (!found) return undefined;
  const hint =
    typeof pattern === "string"
      ? "Copy the text as the file has it, without the line numbers."
      : "Fit the RegExp to the text shown, or pass a string.";
  return {
    says: `The nearest text is at line ${found.firstLine}:\n${showDifference(found, wanted, wholeLines)}`,
    hint,
  };
}

function inOtherFile(stage: Stage, { file }: TextFile, { pattern }: Miss): Clue | undefined {
  const holder = typeof pattern === "string" && isTelling(pattern) ? otherHolder(stage, file, pattern) : undefined;
  if (holder === undefined) return undefined;
  return { says: `The text is in ${printable(holder)}.`, hint: "If you meant that file, change the path." };
}

/** Only ASCII can be found in a file whose encoding is unknown. */
export function inUnknownEncoding({ encoding }: TextFile, { pattern }: Miss): Clue | undefined {
  if (encoding.name !== "unknown" || !/[^\0-\x7f\p{Surrogate}]/u.test(String(pattern))) return undefined;
  const hint = "Declare its encoding in .editorconfig, as in `charset = latin1`, or look for ASCII text only.";
  return { says: "The file is not UTF-8, so only ASCII text can match.", hint };
}

/** The error for text that a file does not hold, with what a second try needs in order to succeed. */
export function noMatch(stage: Stage, file: TextFile, miss: Miss): TxError {
  const { pattern, range } = miss;
  const quoted =
    typeof pattern === "string" ? `"${clip(pattern, SUBJECT_LENGTH)}"` : clip(String(pattern), SUBJECT_LENGTH);
  const subject = miss.subject ?? printable(quoted);
  const misplaced = outsideRange(file, miss);
  const slip = misplaced ?? inUnknownEncoding(file, miss) ?? miswritten(file, miss);
  const clues = misplaced
    ? [misplaced]
    : [
        slip,
        changedEarlier(stage, file, miss),
        alreadyThere(file, miss),
        slip ? undefined : inOtherFile(stage, file, miss),
        nearest(file, miss),
      ];
  const found = clues.filter((clue) => clue !== undefined);
  if (found.length === 0) {
    const says =
      file.text === "" ? "The file is empty." : `Nothing in ${range ? "that part of " : ""}the file is like it.`;
    found.push({ says, hint: "Check the path, and read the file as it is now." });
  }
  const explanation = found.map(({ says }) => says).join(" ");
  const hint = slip?.hint ?? found.map((clue) => clue.hint).join(" ");
  return new TxError("NO_MATCH", `${printable(file.path)}: no match for ${subject}. ${explanation}`, hint);
}

/** The error for a located path where nothing stands. */
export function notFound(stage: Stage, file: string): TxError {
  const shown = printable(stage.shown(file));
  const missing = (detail: string, hint: string): TxError =>
    new TxError("NOT_FOUND", `${shown} does not exist${detail}`, hint);
  if (stage.overlay.staged.has(file)) {
    const move = stage.overlay.changeset().find(({ from }) => from === stage.shown(file));
    if (move) return missing(`: it was moved to ${printable(move.path)} earlier in this run`, "Use the new path.");
    return missing(": it was removed or moved earlier in this run", "Use it before that step, or leave this one out.");
  }
  for (let outer = stage.parent; outer; outer = outer.parent) {
    if (outer.overlay.entry(file).kind === "absent") continue;
    const message = `${shown} is only staged, and a scope sees the disk`;
    return new TxError("NOT_FOUND", message, "Make this edit outside tx.scope.");
  }
  if (file.includes("*")) return missing("", "This call takes one path. For a glob: for (const path of tx.glob(…)) …");
  const near = nearestPaths(stage, file).map((other) => printable(stage.scriptPath(other)));
  const cwd = stage.run.cwd();
  const start =
    cwd === stage.project.root ? "" : ` Paths start from the current folder, ${printable(stage.shown(cwd))}.`;
  const orCreate = `or create the file first (await the call that does).${start}`;
  if (near.length === 0) return missing("", `Check the path, ${orCreate}`);
  const choice = near.length === 1 ? near[0]! : "one of those paths";
  return missing(`. Did you mean ${near.join(" or ")}?`, `Use ${choice}, ${orCreate}`);
}
