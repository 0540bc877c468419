import { TxError } from "../base/error.ts";
import { clip, shortList } from "../base/wording.ts";
import type { Stage, TextFile } from "../stage/stage.ts";
import { LineIndex } from "../text/lines.ts";
import type { Span } from "../text/splice.ts";

const CANDIDATES_LISTED = 8;
const LINE_SHOWN = 80;

export interface SymbolOptions {
  /** A line on which the symbol is declared or used, where the name alone could mean several. */
  line?: number;
  /** Any column of the name, where even the line has several. */
  column?: number;
}

/** One place where a symbol is named, its declaration included. It has the fields of a tx.grep match. */
export interface Reference extends Span {
  path: string;
  line: number;
  column: number;
  text: string;
  lineText: string;
}

export interface RenameResult {
  /** The files that changed. */
  files: string[];
  /** How many places changed. */
  count: number;
}

/** A symbol as the user named it. */
export interface SymbolRequest extends SymbolOptions {
  source: TextFile;
  /** Such as "Parser.parse". */
  dotted: string;
  /** Such as "parse". */
  name: string;
}

/** A place in the requested file that could be the one meant. */
export interface Candidate {
  start: number;
  /** The dotted name, where the place declares the symbol. */
  declares?: string | undefined;
}

export function symbolRequest(stage: Stage, path: string, dotted: string, options: SymbolOptions = {}): SymbolRequest {
  const source = stage.open(path);
  if (typeof dotted !== "string" || !/^[^\s.]+(\.[^\s.]+)*$/.test(dotted)) {
    throw new TxError(
      "SCRIPT",
      `${JSON.stringify(dotted)} is not a symbol's name`,
      'Give the file, then a name such as "load" or "Parser.parse".',
    );
  }
  const { line, column } = options ?? {};
  const isPosition = (value: number | undefined): boolean =>
    value === undefined || (Number.isInteger(value) && value >= 1);
  if (
    typeof options !== "object" ||
    !isPosition(line) ||
    !isPosition(column) ||
    (column !== undefined && line === undefined)
  ) {
    throw new TxError(
      "SCRIPT",
      `${JSON.stringify(options)} is not a position`,
      "Pass { line } or { line, column }, counted from 1.",
    );
  }
  const joined = dotted.replaceAll("::", ".");
  return { source, dotted: joined, name: joined.slice(joined.lastIndexOf(".") + 1), line, column };
}

const WORD_CHARACTER = /[\p{ID_Continue}$]/u;

/** The offsets at which `word` stands whole. */
export function wordOffsets(text: string, word: string): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    const joinsLeft = WORD_CHARACTER.test(word[0]!) && WORD_CHARACTER.test(text[at - 1] ?? "");
    if (!joinsLeft && !WORD_CHARACTER.test(text[at + word.length] ?? "")) offsets.push(at);
  }
  return offsets;
}

/** The candidates that fit the request best: on its line, then declared under its full name, then declared at all, then used. */
export function bestCandidates<T extends Candidate>(
  { source, dotted, name, line, column }: SymbolRequest,
  all: readonly T[],
): T[] {
  const lines = new LineIndex(source.text);
  const placed = all.filter(({ start }) => {
    const at = lines.position(start);
    return (
      (line === undefined || at.line === line) &&
      (column === undefined || (at.column <= column && column < at.column + name.length))
    );
  });
  const exact = placed.filter(({ declares }) => declares === dotted);
  const nested = placed.filter(({ declares }) => declares?.endsWith(`.${dotted}`));
  const used = placed.filter(
    ({ start }) => dotted === name || line !== undefined || source.text.endsWith(dotted, start + name.length),
  );
  const best = [exact, nested, used].find((group) => group.length > 0);
  if (best) return best;
  const where = line === undefined ? source.path : `${source.path}:${line}${column === undefined ? "" : `:${column}`}`;
  const hint =
    all.length > 0
      ? `Choose one of: ${describeCandidates(source, all)}.`
      : "Name a file that declares or uses it; tx.outline(path) lists a file's symbols.";
  throw new TxError("NOT_FOUND", `${where} has no symbol ${dotted}`, hint);
}

function describeCandidates({ text }: TextFile, candidates: readonly Candidate[]): string {
  const lines = new LineIndex(text);
  return shortList(
    candidates.map(({ start, declares }) => {
      const { line, column } = lines.position(start);
      return `${declares ?? `\`${clip(lines.text(line).trim(), LINE_SHOWN)}\``} { line: ${line}, column: ${column} }`;
    }),
    CANDIDATES_LISTED,
  );
}

export function ambiguousSymbol({ source, dotted }: SymbolRequest, candidates: readonly Candidate[]): TxError {
  return new TxError(
    "AMBIGUOUS",
    `${dotted} names ${candidates.length} symbols in ${source.path}: ${describeCandidates(source, candidates)}`,
    "Use the dotted name, or pass { line } as the last argument.",
  );
}

/** References from spans by located file, sorted by path and offset. */
export function toReferences(stage: Stage, spansByFile: ReadonlyMap<string, readonly Span[]>): Reference[] {
  return [...spansByFile.keys()].sort().flatMap((file) => {
    const { text } = stage.open(file);
    const lines = new LineIndex(text);
    return spansByFile
      .get(file)!
      .toSorted((a, b) => a.start - b.start)
      .map(({ start, end }) => {
        const { line, column } = lines.position(start);
        return {
          path: stage.scriptPath(file),
          line,
          column,
          start,
          end,
          text: text.slice(start, end),
          lineText: lines.text(line),
        };
      });
  });
}

/** "src/a.ts:12", for a message. */
export function placeOf(stage: Stage, file: string, offset: number): string {
  const opened = stage.open(file);
  return `${opened.path}:${new LineIndex(opened.text).position(offset).line}`;
}

/** Map.groupBy, which Node 20 lacks. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
