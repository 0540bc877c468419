import { byteSize, count, printableLines } from "../../base/wording.ts";
import type { FilePair } from "../../change/changeset.ts";
import type { Entry } from "../../change/entry.ts";
import { diffPair } from "../../change/file-diff.ts";
import type { Hunk } from "../../change/hunks.ts";
import { symbolChanges, type SymbolChange } from "../../language/js/imports/symbols.ts";
import { ENDING_NAMES, uniformEnding } from "../../text/lines.ts";
import { markChangedWords } from "./changed-words.ts";
import { highlight, MAX_COLOURED_TEXT, type Span } from "./highlight.ts";

export interface LineRow {
  sign: " " | "-" | "+";
  /** Line numbers, from 1. */
  old?: number;
  new?: number;
  spans: Span[];
  /** What the text cannot show, such as a missing final newline. */
  remark?: string;
}

/** A gap stands for unchanged lines that are left out. */
export type Row = LineRow | { gap: number };

/** One file's diff, ready to draw in a page or a terminal. */
export interface FileView {
  rows: Row[];
  /** Changes that no line shows, and limits met. */
  facts: string[];
  symbols?: SymbolChange;
}

const MAX_ROWS = 20_000;
const MAX_LINE_LENGTH = 2000;
const WHOLE_FILE = 2 ** 30;

function textOf(entry: Entry): string {
  return entry.kind === "symlink"
    ? entry.target
    : entry.kind === "file" && !entry.content.isBinary
      ? entry.content.text
      : "";
}

/** Control characters, direction overrides and bytes of an unknown encoding are spelled out, so that none can hide or act. */
function visible(line: string): string {
  const shown = line.length > MAX_LINE_LENGTH ? line.slice(0, MAX_LINE_LENGTH) : line;
  return printableLines(shown).replace(
    /\p{Surrogate}/gu,
    (unit) => `\\x${(unit.charCodeAt(0) & 0xff).toString(16).padStart(2, "0")}`,
  );
}

/** One side of a diff. A small file is coloured whole, so that a hunk inside a comment or a string looks right. */
class Side {
  readonly lines: string[];
  readonly #path: string;
  readonly #endsOpen: boolean;
  readonly #isSmall: boolean;
  readonly #spans = new Map<number, Span[]>();

  constructor(path: string, entry: Entry, hidesCr: boolean) {
    const text = textOf(entry);
    this.lines = text.split(hidesCr ? /\r?\n/ : "\n");
    if (this.lines.at(-1) === "") this.lines.pop();
    this.#path = path;
    this.#endsOpen = entry.kind === "file" && !text.endsWith("\n");
    this.#isSmall = text.length <= MAX_COLOURED_TEXT;
  }

  colour(start: number, length: number): void {
    if (this.#isSmall && this.#spans.size > 0) return;
    const [from, to] = this.#isSmall ? [0, this.lines.length] : [start, start + length];
    highlight(this.#path, this.lines.slice(from, to).map(visible)).forEach((spans, index) =>
      this.#spans.set(from + index, spans),
    );
  }

  line(index: number): Pick<LineRow, "spans" | "remark"> {
    const cut = (this.lines[index]?.length ?? 0) - MAX_LINE_LENGTH;
    const remark =
      cut > 0
        ? `and ${count(cut, "more character")}`
        : this.#endsOpen && index === this.lines.length - 1
          ? "no final newline"
          : undefined;
    return { spans: this.#spans.get(index) ?? [], remark };
  }
}

function hunkRows({ oldStart, newStart, lines }: Hunk, old: Side, fresh: Side): LineRow[] {
  old.colour(oldStart, lines.length);
  fresh.colour(newStart, lines.length);
  const rows = lines.map(({ sign }): LineRow => ({
    sign,
    ...(sign === "-" ? old.line(oldStart) : fresh.line(newStart)),
    old: sign === "+" ? undefined : ++oldStart,
    new: sign === "-" ? undefined : ++newStart,
  }));
  for (const { index, 0: run, 1: removed } of rows
    .map(({ sign }) => sign)
    .join("")
    .matchAll(/(-+)\+*/g)) {
    markChangedWords(
      rows.slice(index, index + removed!.length),
      rows.slice(index + removed!.length, index + run.length),
    );
  }
  return rows;
}

function factsOf({ before, after }: FilePair, isBinary: boolean): string[] {
  const facts: string[] = [];
  const compare = (label: string, describe: (entry: Entry) => string | undefined): void => {
    const [old, fresh] = [describe(before), describe(after)];
    if (old !== undefined && fresh !== undefined && old !== fresh) facts.push(`${label} ${old} → ${fresh}`);
  };
  const text = (entry: Entry) => (entry.kind === "file" && !entry.content.isBinary ? entry.content.decoded : undefined);
  const shown = after.kind === "absent" ? before : after;
  if (shown.kind === "unknown") facts.push(`Not recorded: ${shown.reason}`);
  if (shown.kind === "symlink") facts.push("Symbolic link");
  if (shown.kind === "directory") facts.push("Folder");
  if (shown.kind === "file" && shown.content.size === 0) facts.push("Empty file");
  const sizes = [...new Set([before, after])].flatMap((entry) =>
    entry.kind === "file" ? [byteSize(entry.content.size)] : [],
  );
  if (isBinary) facts.push(`Binary, ${sizes.join(" → ")}`);
  compare("Kind", (entry) => (entry.kind === "absent" ? undefined : entry.kind));
  compare("Mode", (entry) => ("mode" in entry ? entry.mode.toString(8) : undefined));
  compare(
    "Encoding",
    (entry) => text(entry) && text(entry)!.encoding.name + (text(entry)!.encoding.bom ? " with BOM" : ""),
  );
  compare("Line endings", (entry) =>
    /[\r\n]/.test(text(entry)?.text ?? "") ? (ENDING_NAMES[uniformEnding(text(entry)!.text)!] ?? "mixed") : undefined,
  );
  return facts;
}

/** `whole` shows the unchanged lines too, and so a file that has not changed at all. */
export function fileView(pair: FilePair, whole = false): FileView {
  const { path, before, after } = pair;
  const { hunks, summary } = diffPair(pair, { context: whole ? WHOLE_FILE : undefined });
  const endings = new Set(
    [before, after]
      .map(textOf)
      .filter((text) => text.includes("\n"))
      .map(uniformEnding),
  );
  const hidesCr = endings.size === 1 && endings.has("\r\n");
  const [old, fresh] = [new Side(pair.from ?? path, before, hidesCr), new Side(path, after, hidesCr)];
  if (whole && hunks.length === 0 && !summary.binary)
    hunks.push({ oldStart: 0, newStart: 0, lines: fresh.lines.map((text) => ({ sign: " ", text })) });
  const facts = factsOf(
    pair,
    [before, after].some((entry) => entry.kind === "file" && entry.content.isBinary),
  );
  const rows: Row[] = [];
  let shownUpTo = 0;
  let omitted = 0;
  for (const hunk of hunks) {
    const lines = hunk.lines.slice(0, Math.max(0, MAX_ROWS - rows.length));
    omitted += hunk.lines.length - lines.length;
    if (lines.length === 0) continue;
    if (hunk.newStart > shownUpTo) rows.push({ gap: hunk.newStart - shownUpTo });
    for (const row of hunkRows({ ...hunk, lines }, old, fresh)) rows.push(row);
    shownUpTo = hunk.newStart + lines.filter(({ sign }) => sign !== "-").length;
  }
  if (omitted > 0)
    facts.push(`The last ${count(omitted, "line")} are not shown; \`txedit show ID --patch\` prints them all`);
  else if (!summary.binary && fresh.lines.length > shownUpTo) rows.push({ gap: fresh.lines.length - shownUpTo });
  return { rows, facts, symbols: symbolChanges([{ path, before, after }]).symbols[0] };
}
