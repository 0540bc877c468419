import { countAtMost, lineBreakOf } from "./lines.ts";
import type { Span } from "./splice.ts";

export type Pattern = string | RegExp;

export interface Match extends Span {
  /** For a RegExp: its captures, with every line ending as LF. */
  captures?: RegExpExecArray;
}

/** A text with every line ending as LF, and the way back to the real offsets. */
class LfView {
  readonly text: string;
  /** The view's offset of each LF that lost its CR. */
  readonly #shortened: number[] = [];

  constructor(real: string) {
    if (!real.includes("\r")) this.text = real;
    else if (lineBreakOf(real) === "\r") this.text = real.replaceAll("\r", "\n");
    else {
      this.text = real.replaceAll("\r\n", "\n");
      for (let at = real.indexOf("\r\n"); at >= 0; at = real.indexOf("\r\n", at + 2))
        this.#shortened.push(at - this.#shortened.length);
    }
  }

  toReal<T extends Span>(span: T): T {
    if (this.#shortened.length === 0) return span;
    const real = (offset: number): number => offset + countAtMost(this.#shortened, offset - 1);
    return { ...span, start: real(span.start), end: real(span.end) };
  }
}

export function literalMatches(text: string, literal: string, overlapping: boolean): Match[] {
  const matches: Match[] = [];
  const step = overlapping ? 1 : literal.length;
  for (let at = text.indexOf(literal); at >= 0; at = text.indexOf(literal, at + step))
    matches.push({ start: at, end: at + literal.length });
  return matches;
}

function regExpMatches(text: string, pattern: RegExp): Match[] {
  const global = new RegExp(pattern.source, pattern.global ? pattern.flags : `${pattern.flags}g`);
  return Array.from(text.matchAll(global), (captures) => ({
    start: captures.index,
    end: captures.index + captures[0].length,
    captures,
  }));
}

/** A pattern that spells out a CR is about line endings, so it sees them as they are. */
export function namesCarriageReturn(pattern: Pattern): boolean {
  return typeof pattern === "string"
    ? pattern.includes("\r")
    : /(?<!\\)(?:\\\\)*\\(?:r|x0[dD]|u000[dD])/.test(pattern.source);
}

/**
 * The one matcher. A string is literal and must not be empty; its line endings match any line ending.
 * `overlapping` also finds a string that begins inside an earlier match, which makes a single edit ambiguous.
 */
export function findMatches(text: string, pattern: Pattern, overlapping = false): Match[] {
  if (typeof pattern === "string") {
    if (!/[\r\n]/.test(pattern)) return literalMatches(text, pattern, overlapping);
    const exact = namesCarriageReturn(pattern) ? literalMatches(text, pattern, overlapping) : [];
    if (exact.length > 0) return exact;
    const view = new LfView(text);
    return literalMatches(view.text, pattern.replaceAll("\r\n", "\n"), overlapping).map((match) => view.toReal(match));
  }
  if (namesCarriageReturn(pattern)) return regExpMatches(text, pattern);
  const view = new LfView(text);
  return regExpMatches(view.text, pattern).map((match) => view.toReal(match));
}

const PREFIX_LENGTH = 4;

/** `findMatches(text, literal, true)` for many literals in one pass. Very short ones and any with a CR are left out. */
export function findEach(text: string, literals: readonly string[]): Map<string, Match[]> {
  const wanted = literals.filter((literal) => literal.length >= PREFIX_LENGTH && !literal.includes("\r"));
  const found = new Map<string, Match[]>(wanted.map((literal) => [literal, []]));
  const prefixAt = (source: string, at: number): number =>
    (source.charCodeAt(at) << 21) ^
    (source.charCodeAt(at + 1) << 14) ^
    (source.charCodeAt(at + 2) << 7) ^
    source.charCodeAt(at + 3);
  const lengths = new Map<number, Set<number>>();
  for (const literal of found.keys())
    lengths.set(prefixAt(literal, 0), (lengths.get(prefixAt(literal, 0)) ?? new Set<number>()).add(literal.length));
  const view = new LfView(text);
  for (let start = 0; start + PREFIX_LENGTH <= view.text.length; start++) {
    const candidates = lengths.get(prefixAt(view.text, start));
    if (!candidates) continue;
    for (const length of candidates)
      if (start + length <= view.text.length)
        found.get(view.text.slice(start, start + length))?.push(view.toReal({ start, end: start + length }));
  }
  return found;
}

/** Expands `$1`, `$<name>`, `$&` and the rest as String.replace does. */
export function expandTemplate(template: string, captures: RegExpExecArray): string {
  return template.replace(
    /\$(?:([$&`'])|(\d\d?)|<([^>]*)>)/g,
    (whole, sign?: string, digits?: string, name?: string) => {
      if (sign === "$") return "$";
      if (sign === "&") return captures[0];
      if (sign === "`") return captures.input.slice(0, captures.index);
      if (sign === "'") return captures.input.slice(captures.index + captures[0].length);
      if (name !== undefined) return captures.groups ? (captures.groups[name] ?? "") : whole;
      const used = Number(digits) < captures.length ? digits! : digits![0]!;
      const group = Number(used);
      return group >= 1 && group < captures.length ? (captures[group] ?? "") + digits!.slice(used.length) : whole;
    },
  );
}
