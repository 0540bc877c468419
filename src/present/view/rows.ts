import { byteSize, count } from "../../base/wording.ts";
import type { FilePair } from "../../change/changeset.ts";
import type { Entry } from "../../change/entry.ts";
import { diffPair } from "../../change/file-diff.ts";
import type { Hunk } from "../../change/hunks.ts";
import { symbolChanges, type SymbolChange } from "../../language/js/imports/symbols.ts";
import type { DecodedText } from "../../text/encoding.ts";
import { ENDING_NAMES, uniformEnding } from "../../text/lines.ts";
import { markChangedWords, withFlag } from "./changed-words.ts";
import { highlight, MAX_COLOURED_TEXT, type Span } from "./highlight.ts";
import { spellOut } from "./invisible.ts";

export interface LineRow {
  sign: " " | "-" | "+";
  /** Line numbers, from 1. */
  old?: number;
  new?: number;
  spans: Span[];
  /** What the text cannot show, such as a missing final newline. */
  remark?: string;
  /** On the first row of a hunk that can be chosen: the line that names it. */
  hunk?: number;
}

/** Stands for unchanged lines that are left out. */
export interface GapRow {
  gap: number;
  /** Names it, however much of it has been opened. */
  name: string;
}

export type Row = LineRow | GapRow;

/** One file's diff, ready to draw in a page or a terminal. */
export interface FileView {
  rows: Row[];
  /** Changes that no line shows, and limits met. */
  facts: string[];
  symbols?: SymbolChange;
  /** The lines that name its hunks, where they can be chosen. */
  hunks?: number[];
}

const MAX_ROWS = 20_000;
const MAX_LINE_LENGTH = 2000;
const WHOLE_FILE = 2 ** 30;
/** The lines that a gap gives up beside a change when it is first opened. Each further time doubles them. */
const OPENED_LINES = 20;
/** What a new file has unless the view says otherwise. */
const USUAL = new Set(["Mode 644", "Encoding utf8", "Line endings LF"]);

function decodedOf(entry: Entry): DecodedText | undefined {
  return entry.kind === "file" && !entry.content.isBinary ? entry.content.decoded : undefined;
}

function textOf(entry: Entry): string {
  return entry.kind === "symlink" ? entry.target : (decodedOf(entry)?.text ?? "");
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
    const from = this.#isSmall ? 0 : start;
    const lines = this.#isSmall ? this.lines : this.lines.slice(start, start + length);
    const spelt = lines.map((line) => spellOut(line.slice(0, MAX_LINE_LENGTH)));
    const texts = spelt.map(({ text }) => text);
    for (const [index, spans] of highlight(this.#path, texts).entries()) {
      const { escapes } = spelt[index]!;
      this.#spans.set(from + index, escapes ? withFlag(spans, "escaped", escapes) : spans);
    }
  }

  line(index: number, isChanged: boolean): Pick<LineRow, "spans" | "remark"> {
    const cut = (this.lines[index]?.length ?? 0) - MAX_LINE_LENGTH;
    const spans = this.#spans.get(index) ?? [];
    if (cut > 0) return { spans, remark: `and ${count(cut, "more character")}` };
    const lacksNewline = this.#endsOpen && index === this.lines.length - 1;
    if (lacksNewline) return { spans, remark: "no final newline" };
    const endsInSpace = isChanged && /[ \t]$/.test(this.lines[index] ?? "");
    return { spans, remark: endsInSpace ? "trailing space" : undefined };
  }
}

function hunkRows({ oldStart, newStart, lines }: Hunk, old: Side, fresh: Side): LineRow[] {
  old.colour(oldStart, lines.length);
  fresh.colour(newStart, lines.length);
  const rows = lines.map(({ sign }): LineRow => ({
    sign,
    ...(sign === "-" ? old.line(oldStart, true) : fresh.line(newStart, sign === "+")),
    old: sign === "+" ? undefined : ++oldStart,
    new: sign === "-" ? undefined : ++newStart,
  }));
  const signs = rows.map(({ sign }) => sign).join("");
  for (const { index, 0: run, 1: removed } of signs.matchAll(/(-+)\+*/g)) {
    const firstAdded = index + removed!.length;
    markChangedWords(rows.slice(index, firstAdded), rows.slice(firstAdded, index + run.length));
  }
  return rows;
}

function describeEncoding(entry: Entry): string | undefined {
  const encoding = decodedOf(entry)?.encoding;
  return encoding?.bom ? `${encoding.name} with BOM` : encoding?.name;
}

function describeEndings(entry: Entry): string | undefined {
  const text = decodedOf(entry)?.text ?? "";
  if (!/[\r\n]/.test(text)) return undefined;
  const ending = uniformEnding(text);
  return ending ? ENDING_NAMES[ending] : "mixed";
}

function factsOf({ before, after }: FilePair): string[] {
  const facts: string[] = [];
  const isNewFile = before.kind === "absent" && after.kind === "file";
  const compare = (label: string, describe: (entry: Entry) => string | undefined): void => {
    const old = describe(before);
    const fresh = describe(after);
    if (old !== undefined && fresh !== undefined && old !== fresh) facts.push(`${label} ${old} → ${fresh}`);
    if (isNewFile && fresh !== undefined && !USUAL.has(`${label} ${fresh}`)) facts.push(`${label} ${fresh}`);
  };
  const shown = after.kind === "absent" ? before : after;
  if (shown.kind === "unknown") facts.push(`Not recorded: ${shown.reason}`);
  if (shown.kind === "symlink") facts.push("Symbolic link");
  if (shown.kind === "directory") facts.push("Folder");
  if (shown.kind === "file" && shown.content.size === 0) facts.push("Empty file");
  const files = [...new Set([before, after])].filter((entry) => entry.kind === "file");
  const sizes = files.map(({ content }) => byteSize(content.size));
  if (files.some(({ content }) => content.isBinary)) facts.push(`Binary, ${sizes.join(" → ")}`);
  if (!isNewFile) compare("Kind", (entry) => (entry.kind === "absent" ? undefined : entry.kind));
  compare("Mode", (entry) => ("mode" in entry ? entry.mode.toString(8) : undefined));
  compare("Encoding", describeEncoding);
  compare("Line endings", describeEndings);
  return facts;
}

/** A run of lines that both sides share. The starts count from 0. */
interface Unchanged {
  oldStart: number;
  newStart: number;
  length: number;
}

/** A gap, with the lines that have been opened at each of its ends that touches a change. */
function gapRows({ oldStart, newStart, length }: Unchanged, opened: readonly string[], old: Side, fresh: Side): Row[] {
  const name = String(newStart);
  const times = opened.filter((other) => other === name).length;
  const wanted = times === 0 ? 0 : Math.min(MAX_ROWS, OPENED_LINES * 2 ** (times - 1));
  const isAtStart = newStart === 0;
  const isAtEnd = newStart + length === fresh.lines.length;
  const first = isAtStart && !isAtEnd ? 0 : Math.min(wanted, length);
  const last = isAtEnd ? 0 : Math.min(wanted, length - first);
  const linesFrom = (offset: number, total: number): LineRow[] => {
    const start = newStart + offset;
    const lines = fresh.lines.slice(start, start + total).map((text) => ({ sign: " " as const, text }));
    return total === 0 ? [] : hunkRows({ oldStart: oldStart + offset, newStart: start, lines }, old, fresh);
  };
  const gap = length - first - last;
  return [...linesFrom(0, first), ...(gap > 0 ? [{ gap, name }] : []), ...linesFrom(length - last, last)];
}

/**
 * `whole` shows the unchanged lines too, and so a file that has not changed at all.
 * `opened` holds a gap's name once for each time that it has been opened.
 */
export function fileView(pair: FilePair, whole = false, opened: readonly string[] = []): FileView {
  const { path, before, after } = pair;
  if (before.kind === "unknown" && after.kind !== "unknown") {
    const { rows, facts } = fileView({ path, before: after, after }, true);
    return { rows, facts: [`What it held before is not known: ${before.reason}`, ...facts] };
  }
  const { hunks, summary } = diffPair(pair, { context: whole ? WHOLE_FILE : undefined });
  const texts = [textOf(before), textOf(after)].filter((text) => text.includes("\n"));
  const hidesCr = texts.every((text) => uniformEnding(text) === "\r\n");
  const old = new Side(pair.from ?? path, before, hidesCr);
  const fresh = new Side(path, after, hidesCr);
  if (whole && hunks.length === 0 && !summary.binary)
    hunks.push({ oldStart: 0, newStart: 0, lines: fresh.lines.map((text) => ({ sign: " ", text })) });
  const facts = factsOf(pair);
  const rows: Row[] = [];
  let shownUpTo = 0;
  let omitted = 0;
  let room = MAX_ROWS;
  const addGap = (oldEnd: number, newEnd: number): void => {
    const length = newEnd - shownUpTo;
    if (length <= 0) return;
    const unchanged = { oldStart: oldEnd - length, newStart: shownUpTo, length };
    for (const row of gapRows(unchanged, opened, old, fresh)) rows.push(row);
  };
  for (const hunk of hunks) {
    const lines = hunk.lines.slice(0, room);
    room -= lines.length;
    omitted += hunk.lines.length - lines.length;
    if (lines.length === 0) continue;
    addGap(hunk.oldStart, hunk.newStart);
    for (const row of hunkRows({ ...hunk, lines }, old, fresh)) rows.push(row);
    shownUpTo = hunk.newStart + lines.filter(({ sign }) => sign !== "-").length;
  }
  if (omitted > 0)
    facts.push(`The last ${count(omitted, "line")} are not shown; \`txedit show ID --patch\` prints them all`);
  else if (!summary.binary) addGap(old.lines.length, fresh.lines.length);
  return { rows, facts, symbols: symbolChanges([{ path, before, after }]).symbols[0] };
}
