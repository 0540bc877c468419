// A script can keep a span while it edits the file. Used after its place has shifted, the span would garble the file.
import { TxError } from "../base/error.ts";
import type { Content } from "../change/content.ts";
import { sharedEnds } from "../text/likeness.ts";
import type { Span, Splice } from "../text/splice.ts";
import type { Run, Stage, TextFile } from "./stage.ts";

/** A stretch of text that an edit made longer or shorter. */
type Shift = Span & { growth: number };

/** One state of a file that spans were given for, and how it came from the state before. */
interface Version {
  /** The file's name when the first of those spans was given. */
  readonly file: string;
  readonly previous?: Version;
  readonly shifts: readonly Shift[];
}

/** The file as it was when a span was given. */
type Origin = { readonly version: Version; readonly text: string };

/** A file before some splices. Only the parts that they replace are read. */
type Spliced = Pick<TextFile, "entry"> & { readonly text: { slice(start: number, end: number): string } };

const versions = new WeakMap<Content, Version>();
/** By file, then by the span's key. Scopes share it, since a script can carry a span from one to another. */
const given = new WeakMap<Run, Map<string, Map<string, Origin>>>();

const keyOf = ({ start, end }: Span): string => `${start}..${end}`;

function originsIn({ run }: Stage, file: string): Map<string, Origin> {
  if (!given.has(run)) given.set(run, new Map());
  const files = given.get(run)!;
  if (!files.has(file)) files.set(file, new Map());
  return files.get(file)!;
}

/** Remembers every { start, end } in what a call hands over. Each belongs to its own `path`, or else to `path`. */
export function rememberSpans(stage: () => Stage, handed: unknown, path: unknown, encoding?: string): void {
  let current: { path: unknown; origins: Map<string, Origin>; origin: Origin } | undefined;
  function remember(span: Span, where: unknown): void {
    if (!current || current.path !== where) {
      const { file, text, entry } = stage().open(where as string, encoding);
      if (!versions.has(entry.content)) versions.set(entry.content, { file, shifts: [] });
      const origin = { version: versions.get(entry.content)!, text };
      current = { path: where, origins: originsIn(stage(), file), origin };
    }
    current.origins.set(keyOf(span), current.origin);
  }
  function visit(value: unknown, outer: unknown): void {
    if (Array.isArray(value)) for (const item of value) visit(item, outer);
    // Bytes and class instances, such as a ts-morph project, hold no spans of ours.
    if (typeof value !== "object" || value?.constructor !== Object) return;
    const { path: where = outer, start, end } = value as Record<string, unknown>;
    if (typeof start === "number" && typeof end === "number") remember({ start, end }, where);
    for (const inner of Object.values(value)) visit(inner, where);
  }
  visit(handed, path);
}

/** How putting `fresh` in the place of `old` moves the text after it, if it does. */
function shiftOf({ start, end }: Span, old: string, fresh: string): Shift[] {
  if (fresh.length === old.length) return [];
  const { head, tail } = sharedEnds(old, fresh);
  return [{ start: start + head, end: end - tail, growth: fresh.length - old.length }];
}

/** Notes how splices made `content`. Text alone cannot tell which of several equal lines was taken out. */
export function followSplices({ entry, text }: Spliced, splices: readonly Splice[], content: Content): void {
  const previous = versions.get(entry.content);
  if (!previous) return;
  const shifts = splices.flatMap((splice) => {
    // New lines take the endings of the old ones, so these make no difference.
    const compared = (part: string): string => (splice.verbatim ? part : part.replaceAll("\r\n", "\n"));
    return shiftOf(splice, compared(text.slice(splice.start, splice.end)), compared(splice.text));
  });
  versions.set(content, { file: previous.file, previous, shifts });
}

/** The shifts of each edit since `origin`, in order. Where the file was written whole, all that differs is one edit. */
function editsSince(origin: Origin, { entry, text }: TextFile): (readonly Shift[])[] {
  const edits: (readonly Shift[])[] = [];
  for (let version = versions.get(entry.content); version; version = version.previous) {
    if (version === origin.version) return edits.reverse();
    edits.push(version.shifts);
  }
  return [shiftOf({ start: 0, end: origin.text.length }, origin.text, text)];
}

function hasShifted(span: Span, edits: (readonly Shift[])[]): boolean {
  let distance = 0;
  for (const shifts of edits) {
    const start = span.start + distance;
    const end = span.end + distance;
    for (const shift of shifts) {
      if (shift.start >= end) continue;
      if (shift.end > start) return true;
      distance += shift.growth;
    }
  }
  return distance !== 0;
}

/** Refuses a span that the script was given, if its text has changed or shifted since. */
export function assertInPlace(stage: Stage, opened: TextFile, spans: readonly Span[]): void {
  const { file, path, text, entry } = opened;
  const underOldName = originsIn(stage, versions.get(entry.content)?.file ?? file);
  const edits = new Map<Origin, (readonly Shift[])[]>();
  for (const span of spans) {
    const origin = originsIn(stage, file).get(keyOf(span)) ?? underOldName.get(keyOf(span));
    if (!origin || origin.text === text) continue;
    if (!edits.has(origin)) edits.set(origin, editsSince(origin, opened));
    const isSameText = origin.text.slice(span.start, span.end) === text.slice(span.start, span.end);
    if (isSameText && !hasShifted(span, edits.get(origin)!)) continue;
    throw new TxError(
      "COLLISION",
      `${path} has been edited since the span ${keyOf(span)} was found, and what was found no longer stands there`,
      "Find the place again after the edit, or give all of a file's spans to one tx.splice.",
    );
  }
}

/** Once a span is spliced, its offsets are the script's own. */
export function forgetSpans(stage: Stage, { file }: TextFile, spans: readonly Span[]): void {
  for (const span of spans) originsIn(stage, file).delete(keyOf(span));
}
