// The search that ends every rename and move. A refactoring is complete, or this lists what it left.
import type { Finding } from "../base/finding.ts";
import { clip, shortList } from "../base/wording.ts";
import { comparePaths } from "../change/changeset.ts";
import { diffLines } from "../change/line-diff.ts";
import { quickTest } from "../stage/search-files.ts";
import type { Stage, TextFile } from "../stage/stage.ts";
import { LineIndex, splitLines } from "../text/lines.ts";
import type { Splice } from "../text/splice.ts";
import { isInside } from "../tree/root.ts";
import { type Surrounding, surroundingsAt } from "./surroundings.ts";
import { type RenameResult, wordOffsets } from "./symbol-request.ts";

/** Files that a tool writes, and nobody mends by hand. */
const GENERATED = /(?:\.(?:lock|map|log|min\.js|tsbuildinfo)|[-.]lock\.(?:json|yaml)|(?:^|\/)go\.sum)$/;
const ORDER: readonly Surrounding[] = ["code", "string", "data", "comment", "doc"];
const PROSE: readonly Surrounding[] = ["string", "comment", "doc"];
const SHOWN_LENGTH = 120;
/** How much of a long line is shown before the mention. */
const SHOWN_LEAD = 40;
const PATH_BEFORE = /[\w.@~-]\/$/;
const PATH_AFTER = /^(?:\/[\w.*]|\.(?:[cm]?[jt]sx?|py|go|rs|[ch]|[ch]pp|md|css|html|vue|svelte)\b)/;
/** Enough of the text beside a word to tell that it is part of a path. */
const PATH_CONTEXT = 8;

/** What a sweep looks for. */
export interface Search {
  /** Text that each file with a mention holds. */
  readonly word: string;
  /** The offsets of the mentions in a file that holds the word. */
  find(opened: TextFile): number[];
  /** More files to look into, although they may lack the word. */
  readonly alsoIn?: readonly string[];
}

/** True for a mention that a compiler knows to mean something else, or to be right. It addresses the staged text. */
export type IsExplained = (opened: TextFile, offset: number) => boolean;

export interface Rename {
  readonly name: string;
  readonly newName: string;
  /** Rename the word in comments, strings and docs too. */
  readonly takesText?: boolean;
  readonly isExplained?: IsExplained;
}

interface Mention {
  readonly offset: number;
  readonly surrounding: Surrounding;
}

interface Mentions {
  readonly opened: TextFile;
  readonly mentions: readonly Mention[];
}

function mentionsOf(stage: Stage, { word, find, alsoIn = [] }: Search): Mentions[] {
  const { root } = stage.project;
  const holders = [...stage.textFiles(root, quickTest(word)), ...alsoIn.map((file) => stage.open(file))];
  return [...new Map(holders.map((opened) => [opened.file, opened])).values()]
    .filter(({ file, path }) => isInside(root, file) && !GENERATED.test(path))
    .map((opened) => ({ opened, offsets: find(opened) }))
    .filter(({ offsets }) => offsets.length > 0)
    .map(({ opened, offsets }) => {
      const surroundings = surroundingsAt(opened, offsets);
      return { opened, mentions: offsets.map((offset, at) => ({ offset, surrounding: surroundings[at]! })) };
    });
}

/** The line as it is shown: trimmed, and cut down to the part around the column. */
function excerpt(line: string, column: number): string {
  const from = line.trim().length > SHOWN_LENGTH ? Math.max(0, column - 1 - SHOWN_LEAD) : 0;
  return clip((from > 0 ? "…" : "") + line.slice(from).trim(), SHOWN_LENGTH).toWellFormed();
}

/** Where a mention stands after later edits. On a line that they changed, it is wherever its word still is. */
export function follower(old: string, fresh: string): (offset: number) => number[] {
  if (old === fresh) return (offset) => [offset];
  const before = new LineIndex(old);
  const after = new LineIndex(fresh);
  const edits = diffLines(splitLines(old), splitLines(fresh));
  return (offset) => {
    const { line, column } = before.position(offset);
    const edit = edits.findLast(({ oldStart }) => oldStart < line);
    if (!edit) return [offset];
    const below = line - edit.oldStart - edit.oldCount;
    if (below > 0) return [after.start(edit.newStart + edit.newCount + below) + column - 1];
    const start = after.start(edit.newStart + 1);
    const changed = fresh.slice(start, after.start(edit.newStart + edit.newCount + 1));
    const word = /^.[\p{ID_Continue}$]*/su.exec(old.slice(offset, offset + SHOWN_LENGTH))![0];
    return wordOffsets(changed, word).map((at) => start + at);
  };
}

function outermost(stage: Stage): Stage {
  return stage.parent ? outermost(stage.parent) : stage;
}

/** Findings are made when the script ends, so they are true of what it leaves, and a scope that fails has none. */
function reportAtEnd(stage: Stage, findingsOn: (final: Stage) => Finding[]): void {
  const { findings } = stage.run;
  let reported: Finding[] = [];
  stage.atEnd(() => {
    for (const finding of reported) findings.delete(finding);
    reported = findingsOn(outermost(stage));
    for (const finding of reported) findings.add(finding);
  });
}

function report(stage: Stage, found: readonly Mentions[], isStillThere: (now: TextFile) => Set<number>): void {
  const followed = found.map((one) => ({ ...one, held: stage.overlay.hold(one.opened.file) }));
  reportAtEnd(stage, (final) => {
    const left = followed.flatMap(({ opened, mentions, held }) => {
      const { file, entry } = final.overlay.locate(held.file ?? opened.file);
      if (entry.kind !== "file" || entry.content.isBinary) return [];
      const now = final.open(file);
      const lines = new LineIndex(now.text);
      const follow = follower(opened.text, now.text);
      const remaining = now.text === opened.text ? undefined : isStillThere(now);
      return mentions.flatMap(({ offset, surrounding }) =>
        follow(offset)
          .filter((at) => remaining?.has(at) !== false)
          .map((at) => ({ path: now.path, ...lines.position(at), lines, rank: ORDER.indexOf(surrounding) })),
      );
    });
    left.sort((a, b) => a.rank - b.rank || comparePaths(a.path, b.path) || a.line - b.line);
    const seen = new Set<string>();
    return left
      .filter(({ path, line }) => !seen.has(`${line}:${path}`) && seen.add(`${line}:${path}`))
      .map(({ path, line, column, lines }) => {
        return { code: "leftover", path, line, column, message: excerpt(lines.text(line), column) };
      });
  });
}

/** Searches the whole staged project, and lists each line with a mention as a `leftover` finding, code first. */
export function sweep(stage: Stage, search: Search, isExplained: IsExplained = () => false): void {
  const find = (opened: TextFile): number[] => search.find(opened).filter((offset) => !isExplained(opened, offset));
  report(stage, mentionsOf(stage, { ...search, find }), (now) => new Set(search.find(now)));
}

/** Lists whole files as left over, for as long as they stay where they are. */
export function listFilesLeft(stage: Stage, files: readonly string[], message: string): void {
  reportAtEnd(stage, (final) =>
    files
      .filter((file) => final.exists(file))
      .map((file) => ({ code: "leftover", path: final.shown(file), line: null, message })),
  );
}

/** A word in "src/load.ts" names a file, which keeps its name. */
function isInPath(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - PATH_CONTEXT), start);
  return PATH_BEFORE.test(before) || PATH_AFTER.test(text.slice(end, end + PATH_CONTEXT));
}

/** Whether `takesText` renames the name at this mention. */
function isRenamedAsText(text: string, { offset, surrounding }: Mention, name: string): boolean {
  return PROSE.includes(surrounding) && !isInPath(text, offset, offset + name.length);
}

/** A program may compare a string, or run it. So the caller hears which ones changed, unlike comments and docs. */
function noteStrings(stage: Stage, found: readonly Mentions[], name: string): void {
  const places = found.flatMap(({ opened: { path, text }, mentions }) => {
    const lines = new LineIndex(text);
    return mentions
      .filter((mention) => mention.surrounding === "string" && isRenamedAsText(text, mention, name))
      .map(({ offset }) => `${path}:${lines.position(offset).line}`);
  });
  if (places.length > 0)
    stage.note(`renamed in strings too, so check that each meant this ${name}: ${shortList([...new Set(places)])}`);
}

/** Stages the new name in a file's comments, strings or prose. Gives back the other mentions, where they now stand. */
function renameInText(stage: Stage, { opened, mentions }: Mentions, { name, newName }: Rename): Mentions {
  const splices: Splice[] = [];
  const others: Mention[] = [];
  for (const mention of mentions) {
    const { offset, surrounding } = mention;
    if (isRenamedAsText(opened.text, mention, name))
      splices.push({ start: offset, end: offset + name.length, text: newName });
    else others.push({ offset: offset + splices.length * (newName.length - name.length), surrounding });
  }
  stage.splice(opened, splices);
  return { opened: stage.open(opened.file), mentions: others };
}

/**
 * The sweep for a symbol's old name. Call it with the rename staged, inside the same `overlay.atomically`.
 * It gives back `renamed`, with the places that `takesText` added.
 */
export function sweepRename(stage: Stage, rename: Rename, renamed: RenameResult): RenameResult {
  const { name, takesText, isExplained } = rename;
  const find = (opened: TextFile): number[] =>
    wordOffsets(opened.text, name).filter((offset) => !isExplained?.(opened, offset));
  const files = new Set(renamed.files);
  let { count } = renamed;
  const mentioned = mentionsOf(stage, { word: name, find });
  if (takesText) noteStrings(stage, mentioned, name);
  const left = mentioned.map((found) => {
    const rest = takesText ? renameInText(stage, found, rename) : found;
    const taken = found.mentions.length - rest.mentions.length;
    if (taken > 0) files.add(stage.scriptPath(found.opened.file));
    count += taken;
    return rest;
  });
  report(stage, left, ({ text }) => new Set(wordOffsets(text, name)));
  return { files: [...files].sort(), count };
}
