// Breaks a file's change into spots: the things that a brief report can say in one line each.
import type { FilePair } from "../../change/changeset.ts";
import { diffLines, type LineEdit } from "../../change/line-diff.ts";
import { isBlank } from "../../text/likeness.ts";
import type { Entry } from "../../change/entry.ts";
import { decode } from "../../text/encoding.ts";
import { splitLines, withEndings } from "../../text/lines.ts";

export interface Sides {
  readonly path: string;
  readonly old: readonly string[];
  readonly fresh: readonly string[];
}

export interface Spot extends LineEdit {
  readonly file: Sides;
  /** Set where only some words of one line changed. */
  readonly words?: { old: string; fresh: string; column: number };
}

/** A version such as v1.2.3 is one word. */
const tokensOf = (line: string): string[] => line.match(/[\p{L}\p{N}_$]+(?:\.\d+)*|\s+|./gsu) ?? [];
/** Past these, a line was rewritten and not retouched. */
const MAX_WORDS_LENGTH = 60;
const MAX_LINE_LENGTH = 2000;

export const removedBy = ({ file, oldStart, oldCount }: Spot): string[] =>
  file.old.slice(oldStart, oldStart + oldCount);
export const addedBy = ({ file, newStart, newCount }: Spot): string[] =>
  file.fresh.slice(newStart, newStart + newCount);

/** Joins edits while what lies between them passes `isSlight`. */
export function joined<T extends LineEdit>(edits: readonly T[], isSlight: (last: T, next: T) => boolean): T[] {
  const all: T[] = [];
  for (const next of edits) {
    const last = all.at(-1);
    if (!last || !isSlight(last, next)) all.push(next);
    else {
      const oldCount = Math.max(last.oldCount, next.oldStart + next.oldCount - last.oldStart);
      const newCount = Math.max(last.newCount, next.newStart + next.newCount - last.newStart);
      all[all.length - 1] = { ...last, oldCount, newCount };
    }
  }
  return all;
}

/** The runs of words that differ. Whole words are shown, so that a match inside a longer name stands out. */
function changedWords(oldLine: string, newLine: string): Spot["words"][] | undefined {
  if (oldLine.length + newLine.length > MAX_LINE_LENGTH) return undefined;
  const old = tokensOf(oldLine);
  const fresh = tokensOf(newLine);
  const onlyMarksBetween = (last: LineEdit, next: LineEdit): boolean =>
    /^[^\p{L}\p{N}\s]?$/u.test(old.slice(last.oldStart + last.oldCount, next.oldStart).join(""));
  const runs = joined(diffLines(old, fresh), onlyMarksBetween).map((edit) => {
    const removed = old.slice(edit.oldStart, edit.oldStart + edit.oldCount).join("");
    // What is only added, or is only punctuation, is told with the word before it.
    const wordBefore = old.slice(0, edit.oldStart).findLastIndex((token) => /\w/.test(token));
    const lead = /\w/.test(removed) || wordBefore < 0 ? "" : old.slice(wordBefore, edit.oldStart).join("");
    return {
      old: lead + removed,
      fresh: lead + fresh.slice(edit.newStart, edit.newStart + edit.newCount).join(""),
      column: old.slice(0, edit.oldStart).join("").length,
    };
  });
  return runs.every((run) => Math.max(run.old.length, run.fresh.length) <= MAX_WORDS_LENGTH) ? runs : undefined;
}

function spotsOfEdit(file: Sides, edit: LineEdit): Spot[] {
  const whole = { ...edit, file };
  if (edit.oldCount !== edit.newCount) return [whole];
  return removedBy(whole).flatMap((line, offset) => {
    const spot = { file, oldStart: edit.oldStart + offset, oldCount: 1, newStart: edit.newStart + offset, newCount: 1 };
    return changedWords(line, file.fresh[spot.newStart]!)?.map((words) => ({ ...spot, words })) ?? [spot];
  });
}

/** Both sides are read the same way, whatever encoding the edit named. Line endings are told for the whole file. */
export function linesIn(entry: Entry): string[] {
  if (entry.kind !== "file") return [];
  const { content } = entry;
  const text = content.decoded.encoding.name === "utf8" ? content.text : decode(content.bytes).text;
  return splitLines(text.includes("\r") ? withEndings(text, "\n") : text);
}

export function spotsOf({ path, before, after }: FilePair): Spot[] {
  const file = { path, old: linesIn(before), fresh: linesIn(after) };
  return diffLines(file.old, file.fresh).flatMap((edit) => spotsOfEdit(file, edit));
}

/** Equal changes have equal keys. */
export function keyOf(spot: Spot): string {
  const { old, fresh } = spot.words ?? { old: removedBy(spot).join(""), fresh: addedBy(spot).join("") };
  return `${old}\0${fresh}`;
}

/** A block is the same block at another depth, between other blank lines, or once it is exported. */
export function blockOf(lines: readonly string[]): string[] {
  return lines.filter((line) => !isBlank(line)).map((line) => line.trim().replace(/^export /, ""));
}
