import { isBlank, likeness } from "../text/likeness.ts";
import { LineIndex } from "../text/lines.ts";
import type { Span } from "../text/splice.ts";

/** The lines of a file that most resemble some wanted lines. */
export interface NearestText {
  /** From 1. */
  readonly firstLine: number;
  /** A very long line is cut down to the part that resembles the wanted one. */
  readonly lines: readonly string[];
  readonly isCut: boolean;
}

/** A piece of the wanted text to look for. */
interface Probe {
  readonly text: string;
  readonly line: number;
  readonly column: number;
}

// These bounds keep a miss quick on any file: each probe costs at most one scan.
const PROBES_OF_A_KIND = 16;
const HITS_PER_PROBE = 300;
const PLACES_COMPARED = 40;
const COMPARED_LENGTH = 4000;
const PROBE_LENGTH = { whole: 60, word: 24, fragment: 4 };
/** Lines this much longer than the wanted one are compared and shown in part. */
const LONG_LINE_EXCESS = 200;
const LONG_LINE_MARGIN = 20;
/** How many lines the wanted text may have dropped or invented. */
const LINE_SLACK = 8;
const MIN_LIKENESS = 0.4;

function spread<T>(items: readonly T[]): T[] {
  const length = Math.min(items.length, PROBES_OF_A_KIND);
  return Array.from({ length }, (_, index) => items[Math.floor((index * items.length) / length)]!);
}

/** Whole lines, words, and fragments of words for when every word is misspelt. */
function probesOf(wanted: readonly string[]): Probe[] {
  const lines = spread(
    wanted.map((text, line) => ({ text: text.slice(0, COMPARED_LENGTH), line })).filter(({ text }) => !isBlank(text)),
  );
  const pieces = (pattern: RegExp): Probe[] =>
    lines.flatMap(({ text, line }) =>
      Array.from(text.matchAll(pattern), (found) => ({ text: found[0], line, column: found.index })),
    );
  const whole = lines.map(({ text, line }) => ({
    text: text.trim().slice(0, PROBE_LENGTH.whole),
    line,
    column: text.search(/\S/),
  }));
  const words = spread(pieces(new RegExp(String.raw`[\p{L}\p{N}_]{1,${PROBE_LENGTH.word}}`, "gu")));
  if (words.length >= PROBES_OF_A_KIND) return [...whole, ...words];
  return [...whole, ...words, ...spread(pieces(new RegExp(String.raw`\S{${PROBE_LENGTH.fragment}}`, "g")))];
}

interface Place {
  votes: number;
  readonly firstLine: number;
  /** Where on a long line the wanted text would begin. */
  readonly column: number;
}

/** Each hit votes for the place where the wanted text would begin. A rare probe's vote counts for more. */
function likelyPlaces(text: string, index: LineIndex, wanted: readonly string[], range: Span): Place[] {
  const searched = text.slice(range.start, range.end);
  const places = new Map<string, Place>();
  for (const probe of probesOf(wanted)) {
    const hits: number[] = [];
    let at = searched.indexOf(probe.text);
    for (; at >= 0 && hits.length < HITS_PER_PROBE; at = searched.indexOf(probe.text, at + probe.text.length))
      hits.push(range.start + at);
    for (const hit of hits) {
      const { line, column } = index.position(hit);
      const place = {
        votes: 0,
        firstLine: Math.max(1, line - probe.line),
        column: Math.max(0, column - 1 - probe.column),
      };
      const key = `${place.firstLine} ${Math.floor(place.column / LONG_LINE_EXCESS)}`;
      if (!places.has(key)) places.set(key, place);
      places.get(key)!.votes += 1 / hits.length;
    }
  }
  return [...places.values()].sort((a, b) => b.votes - a.votes).slice(0, PLACES_COMPARED);
}

/** Moves one edge of the lines to where the wanted text's own edge stands, if that is near. */
function edgeNear(index: LineIndex, line: number, wanted: string, low: number, high: number): number {
  const alike = likeness(index.text(line).slice(0, COMPARED_LENGTH), wanted.slice(0, COMPARED_LENGTH));
  if (isBlank(wanted) || alike > 2 * MIN_LIKENESS) return line;
  const isEdge = (near: number): boolean => near >= low && near <= high && index.text(near).trim() === wanted.trim();
  for (let distance = 0; distance <= LINE_SLACK; distance++) {
    const found = [line - distance, line + distance].find(isEdge);
    if (found !== undefined) return found;
  }
  return line;
}

function textAt(index: LineIndex, place: Place, wanted: readonly string[]): NearestText {
  let firstLine = Math.min(index.count, place.firstLine);
  let lastLine = Math.min(index.count, place.firstLine + wanted.length - 1);
  if (wanted.length > 1) {
    firstLine = edgeNear(index, firstLine, wanted[0]!, 1, lastLine);
    lastLine = edgeNear(index, lastLine, wanted.at(-1)!, firstLine + 1, index.count);
  }
  let isCut = false;
  const lines = Array.from({ length: lastLine - firstLine + 1 }, (_, offset) => {
    const line = index.text(firstLine + offset);
    const length = wanted[offset]?.length ?? 0;
    if (line.length <= length + LONG_LINE_EXCESS) return line;
    isCut = true;
    const start = offset === 0 ? Math.max(0, place.column - LONG_LINE_MARGIN) : 0;
    return line.slice(start, start + length + 2 * LONG_LINE_MARGIN);
  });
  return { firstLine, lines, isCut };
}

export function nearestText(
  text: string,
  wanted: readonly string[],
  range: Span = { start: 0, end: text.length },
): NearestText | undefined {
  const index = new LineIndex(text);
  const sample = wanted.join("\n").slice(0, COMPARED_LENGTH);
  let best: (NearestText & { score: number }) | undefined;
  for (const place of likelyPlaces(text, index, wanted, range)) {
    const found = textAt(index, place, wanted);
    const whole = found.lines.join("\n").slice(0, COMPARED_LENGTH);
    // The wanted text may be only a part of its line.
    const part =
      wanted.length === 1 ? index.text(found.firstLine).slice(place.column, place.column + sample.length) : "";
    const score = Math.max(likeness(whole, sample), likeness(part, sample));
    if (score >= MIN_LIKENESS && score > (best?.score ?? 0)) best = { ...found, score };
  }
  return best;
}
