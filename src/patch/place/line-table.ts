import { addTo } from "../../base/collections.ts";
import { foldPunctuation, indentationOf, isBlank } from "../../text/likeness.ts";
import { splitLines, withoutEnding } from "../../text/lines.ts";

/** The ways to compare lines, strictest first. Each accepts all that the one before it does. */
export const PASSES = [
  { ignoring: "nothing", key: (line: string): string => line },
  { ignoring: "trailing space", key: (line: string): string => line.trimEnd() },
  { ignoring: "indentation", key: (line: string): string => line.trim() },
  { ignoring: "look-alike punctuation", key: (line: string): string => foldPunctuation(line).trim() },
] as const;

export const LOOSEST_PASS = PASSES.length - 1;
const FEW_MATCHES = 32;
/** A line that stands more often than this is no use for finding a hunk. A run of lines is. */
const COMMON_LINE = 500;
const MAX_RUN_WIDTH = 12;
const HASH_MULTIPLIER = 0x01000193;

/** Equal lines form a class, which is named by the first of them. */
interface Index {
  readonly classOfKey: Map<string, number>;
  readonly classOfLine: Int32Array;
  readonly sizeOfClass: Int32Array;
  /** The next line of the same class; 0 after the last. */
  readonly next: Int32Array;
  readonly found: Map<string, number[]>;
  /** By width: where each run of that many lines begins, keyed by its hash. */
  readonly runs: Map<number, number[]>[];
}

/** Knuth-Morris-Pratt, for files so repetitive that checking each candidate would take quadratic time. */
function scan(items: Int32Array, wanted: readonly number[]): number[] {
  const fallback = [0];
  const advance = (length: number, item: number): number => {
    while (length > 0 && wanted[length] !== item) length = fallback[length - 1]!;
    return wanted[length] === item ? length + 1 : 0;
  };
  for (let at = 1; at < wanted.length; at++) fallback.push(advance(fallback[at - 1]!, wanted[at]!));
  const starts: number[] = [];
  for (let at = 0, length = 0; at < items.length; at++) {
    length = advance(length, items[at]!);
    if (length === wanted.length) starts.push(at + 1 - length);
  }
  return starts;
}

function hashOf(classes: ArrayLike<number>, start: number, width: number): number {
  let hash = 0;
  for (let at = start; at < start + width; at++) hash = Math.imul(hash + 1, HASH_MULTIPLIER) ^ classes[at]!;
  return hash;
}

function findAmongCommonLines({ classOfLine, runs }: Index, wanted: readonly number[]): number[] {
  const width = Math.min(wanted.length, MAX_RUN_WIDTH);
  if (!runs[width]) {
    const byHash = (runs[width] = new Map<number, number[]>());
    for (let start = 0; start + width <= classOfLine.length; start++)
      addTo(byHash, hashOf(classOfLine, start, width), start);
  }
  const likely = runs[width].get(hashOf(wanted, 0, width)) ?? [];
  if (likely.length * wanted.length > classOfLine.length) return scan(classOfLine, wanted);
  return likely.filter((start) => wanted.every((lineClass, offset) => classOfLine[start + offset] === lineClass));
}

/** Tries each place where the run's rarest line stands. */
function findRun(index: Index, run: readonly number[]): number[] {
  const size = (offset: number): number => index.sizeOfClass[run[offset]!]!;
  const rarest = run.reduce((best, _, offset) => (size(offset) < size(best) ? offset : best), 0);
  if (size(rarest) > COMMON_LINE) return findAmongCommonLines(index, run);
  const starts: number[] = [];
  for (let line = run[rarest]!, left = size(rarest); left > 0; line = index.next[line]!, left--)
    starts.push(line - rarest);
  return starts.filter((start) => run.every((lineClass, offset) => index.classOfLine[start + offset] === lineClass));
}

/** A file's lines, indexed so that finding a run of them does not depend on the file's length. Lines count from 0. */
export class LineTable {
  /** With their endings. */
  readonly whole: readonly string[];
  readonly lines: readonly string[];
  readonly #indexes: Index[] = [];
  readonly #blockEnds = new Map<number, number>();
  readonly #byBeginning = new Map<string, readonly number[]>();
  #sorted: { key: string; at: number }[] | undefined;
  #enclosing: readonly number[] | undefined;

  constructor(text: string, lineBreak: "\n" | "\r") {
    this.whole = splitLines(text, lineBreak);
    this.lines = this.whole.map(withoutEnding);
  }

  /** Every line at which the wanted lines begin, ascending. */
  find(wanted: readonly string[], pass: number): readonly number[] {
    // An index costs a pass over the file, so the middle passes sift the loosest one's few matches instead.
    const loose = pass > 0 && pass < LOOSEST_PASS ? this.find(wanted, LOOSEST_PASS) : undefined;
    if (loose && loose.length <= FEW_MATCHES) return loose.filter((start) => this.matchesAt(wanted, start, pass));
    const index = this.#index(pass);
    const { classOfKey, found } = index;
    const run = wanted.map((line) => classOfKey.get(PASSES[pass]!.key(line)) ?? -1);
    if (run.includes(-1)) return [];
    const name = run.join();
    if (found.has(name)) return found.get(name)!;
    const starts = findRun(index, run);
    found.set(name, starts);
    return starts;
  }

  /** The lines that begin with `beginning` after their indentation and pass `test`, which must depend on nothing else. */
  linesBeginning(beginning: string, test: (line: string) => boolean): readonly number[] {
    if (this.#byBeginning.has(beginning)) return this.#byBeginning.get(beginning)!;
    const sorted = (this.#sorted ??= this.lines
      .map((line, at) => ({ key: line.trimStart(), at }))
      .sort((a, b) => (a.key < b.key ? -1 : 1)));
    let low = 0;
    for (let high = sorted.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (sorted[middle]!.key < beginning) low = middle + 1;
      else high = middle;
    }
    const found: number[] = [];
    for (; sorted[low]?.key.startsWith(beginning); low++) if (test(sorted[low]!.key)) found.push(sorted[low]!.at);
    found.sort((a, b) => a - b);
    this.#byBeginning.set(beginning, found);
    return found;
  }

  matchesAt(wanted: readonly string[], start: number, pass: number): boolean {
    const { key } = PASSES[pass]!;
    if (start < 0 || start + wanted.length > this.lines.length) return false;
    return wanted.every((line, offset) => key(line) === key(this.lines[start + offset]!));
  }

  /** The next line that is a sibling of this one: the next function after a function, the next [section] after a [section]. */
  blockEnd(header: number): number {
    let end = this.#blockEnds.get(header);
    if (end !== undefined) return end;
    const depth = indentationOf(this.lines[header]!).length;
    const opensWithWord = (line: string, at: number): boolean => /[A-Za-z_$]/.test(line[at] ?? "");
    const isWord = opensWithWord(this.lines[header]!, depth);
    for (end = header + 1; end < this.lines.length; end++) {
      const line = this.lines[end]!;
      const own = indentationOf(line).length;
      if (own > depth || isBlank(line)) continue;
      if (line[own] === this.lines[header]![depth] || ((isWord || own < depth) && opensWithWord(line, own))) break;
    }
    this.#blockEnds.set(header, end);
    return end;
  }

  /** The nearest line above that is indented less, or -1. */
  enclosing(line: number): number {
    if (!this.#enclosing) {
      const open: { at: number; depth: number }[] = [];
      this.#enclosing = this.lines.map((text, at) => {
        if (isBlank(text) || text.trim() === "{") return open.at(-1)?.at ?? -1;
        const depth = indentationOf(text).length;
        while (open.length > 0 && open.at(-1)!.depth >= depth) open.pop();
        open.push({ at, depth });
        return open.at(-2)?.at ?? -1;
      });
    }
    return this.#enclosing[line]!;
  }

  #index(pass: number): Index {
    if (this.#indexes[pass]) return this.#indexes[pass];
    const classOfLine = new Int32Array(this.lines.length);
    const sizeOfClass = new Int32Array(this.lines.length);
    const next = new Int32Array(this.lines.length);
    const last = new Int32Array(this.lines.length);
    const classOfKey = new Map<string, number>();
    for (let line = 0; line < this.lines.length; line++) {
      const key = PASSES[pass]!.key(this.lines[line]!);
      const lineClass = classOfKey.get(key) ?? line;
      if (lineClass === line) classOfKey.set(key, line);
      else next[last[lineClass]!] = line;
      last[lineClass] = line;
      classOfLine[line] = lineClass;
      sizeOfClass[lineClass]!++;
    }
    return (this.#indexes[pass] = { classOfKey, classOfLine, sizeOfClass, next, found: new Map(), runs: [] });
  }
}
