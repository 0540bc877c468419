const LOOK_ALIKE = /[\u2010-\u2015\u2212\u2018-\u201f\u00a0\u2002-\u200a\u202f\u205f\u3000]/g;

function plainMark(mark: string): string {
  if (mark >= "\u2018" && mark <= "\u201f") return mark <= "\u201b" ? "'" : '"';
  return isBlank(mark) ? " " : "-";
}

/** Typographic dashes, quotes and spaces as the ASCII that a model writes for them. The length stays the same. */
export function foldPunctuation(text: string): string {
  return text.replace(LOOK_ALIKE, plainMark);
}

export function indentationOf(line: string): string {
  return /^[ \t]*/.exec(line)![0];
}

export function isBlank(line: string): boolean {
  return !/\S/.test(line);
}

/** The greatest count up to `limit` for which the items match, given a test of those from one count to another. */
export function longestMatch(limit: number, matches: (from: number, to: number) => boolean): number {
  let shared = 0;
  // Halving leaves the comparing to native code.
  for (let most = limit; shared < most;) {
    const tried = Math.ceil((shared + most) / 2);
    if (matches(shared, tried)) shared = tried;
    else most = tried - 1;
  }
  return shared;
}

type Sequence = string | readonly unknown[];

function isSame(a: Sequence, b: Sequence): boolean {
  return typeof a === "string" ? a === b : a.every((item, at) => item === b[at]);
}

/** How many items two sequences share at their start, and how many more at their end. */
export function sharedEnds<T extends Sequence>(a: T, b: T): { head: number; tail: number } {
  const shorter = Math.min(a.length, b.length);
  const fromEnd = (items: T, from: number, to: number): Sequence => items.slice(items.length - to, items.length - from);
  const head = longestMatch(shorter, (from, to) => isSame(a.slice(from, to), b.slice(from, to)));
  const tail = longestMatch(shorter - head, (from, to) => isSame(fromEnd(a, from, to), fromEnd(b, from, to)));
  return { head, tail };
}

/** From 0 to 1: the share of character pairs in common, in any case and spacing. It suggests, never places an edit. */
export function likeness(a: string, b: string): number {
  const squeezed = (text: string): string => foldPunctuation(text.replace(/[\s\\]+/g, "")).toLowerCase();
  const first = squeezed(a);
  const second = squeezed(b);
  if (first === second) return 1;
  const pairs = new Map<number, number>();
  const pairAt = (text: string, at: number): number => (text.charCodeAt(at - 1) << 15) ^ text.charCodeAt(at);
  for (let at = 1; at < first.length; at++) pairs.set(pairAt(first, at), (pairs.get(pairAt(first, at)) ?? 0) + 1);
  let shared = 0;
  for (let at = 1; at < second.length; at++) {
    const left = pairs.get(pairAt(second, at));
    if (!left) continue;
    pairs.set(pairAt(second, at), left - 1);
    shared++;
  }
  return shared && (2 * shared) / (first.length + second.length - 2);
}
