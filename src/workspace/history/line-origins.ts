// Plays a file's history forward, and keeps where each of its lines came from.
import { addTo } from "../../base/collections.ts";
import { countLines } from "../../change/changed-lines.ts";
import type { FilePair } from "../../change/changeset.ts";
import type { Entry } from "../../change/entry.ts";
import { type LazyHunk, lazyHunksBetween } from "../../change/hunks.ts";
import type { Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { isUtf16 } from "../../text/encoding.ts";
import { type FileEvent, startOfTurn } from "./path-history.ts";

export interface Origin {
  /** "earlier" lines were there when the history first saw the file. "outside" lines came by no step. */
  by: "step" | "earlier" | "outside";
  step?: Step;
  /** The undo, redo or restore that last put the line back. */
  broughtBackBy?: Step;
  /** When it came, as a step's `seq`. */
  since: number;
}

/** A line that is gone, and that an undo may bring back. */
interface Removed {
  origin: Origin;
  at: number;
}

const NO_BYTES = Buffer.alloc(0);
/** What happened between two steps lies between their `seq`s. */
const BETWEEN = 0.5;

/** Bytes whose lines are the ones that a diff shows. */
export function textOf(entry: Entry): Buffer {
  if (entry.kind !== "file" || entry.content.isBinary) return NO_BYTES;
  return isUtf16(entry.content.bytes) ? Buffer.from(entry.content.text) : entry.content.bytes;
}

function linesWith(hunk: LazyHunk, wanted: "+" | "-"): string[] {
  return [...hunk.lines()].filter(({ sign }) => sign === wanted).map(({ text }) => text);
}

/** The lines that `after` has and `before` lacks, marked with 1. */
function addedLines(before: Buffer, after: Buffer): Uint8Array {
  const marks = new Uint8Array(countLines(after));
  for (const { newStart, newCount } of lazyHunksBetween(before, after, 0)) marks.fill(1, newStart, newStart + newCount);
  return marks;
}

/** One value for each line of a new text: the old one where the line is kept, and what `fill` gives for a hunk. */
function carried<T>(values: readonly T[], hunks: Iterable<LazyHunk>, fill: (hunk: LazyHunk) => T[]): T[] {
  const result: T[] = [];
  let at = 0;
  for (const hunk of hunks) {
    while (at < hunk.oldStart) result.push(values[at++]!);
    for (const value of fill(hunk)) result.push(value);
    at += hunk.oldCount;
  }
  return result.concat(values.slice(at));
}

export class LineOrigins {
  origins: Origin[] = [];
  readonly #store: Store;
  /** By text, oldest first. They are kept only if some step takes another back. */
  readonly #removed: Map<string, Removed[]> | undefined;
  #entry: Entry | undefined;
  #text: Buffer = NO_BYTES;
  #lastSeq = -1;

  constructor(store: Store, events: readonly FileEvent[]) {
    this.#store = store;
    this.#removed = events.some(({ step }) => step.reverses ?? step.restores) ? new Map() : undefined;
    const hashOf = ({ change, seen = change!.after }: FileEvent): string | undefined =>
      seen.kind === "file" ? seen.content.hash : undefined;
    store.blobs.forEachReadingAhead(events, hashOf, (event) => {
      this.#play(event);
      this.#lastSeq = event.step.seq;
    });
  }

  /** The file is found like this, and no step is known to have made it so. */
  see(entry: Entry, at: number): void {
    const origin: Origin = { by: this.#entry ? "outside" : "earlier", since: this.#entry ? at : -1 };
    this.#become(entry, origin, at);
  }

  #play({ step, change, seen }: FileEvent): void {
    if (step.kind === "snapshot" || !change) return this.see(seen!, step.seq);
    if (step.kind === "turn") return this.#playTurn(step, change, seen);
    this.see(change.before, step.seq - BETWEEN);
    this.#become(change.after, { by: "step", step, since: step.seq }, step.seq, this.#momentBroughtBack(step));
  }

  /** The landings inside a turn keep their lines. It takes those of its own change that nobody has answered for. */
  #playTurn(step: Step, change: FilePair, seen: Entry | undefined): void {
    const start = startOfTurn(this.#store, step);
    if (this.#lastSeq < start || !this.#entry) this.see(change.before, start);
    this.see(seen ?? change.after, step.seq);
    const after = textOf(change.after);
    const added = [...addedLines(textOf(change.before), after)];
    const isOwn = carried(added, lazyHunksBetween(after, this.#text, 0), ({ newCount }) => Array(newCount).fill(0));
    this.origins = this.origins.map((origin, line) => {
      const isUnanswered = origin.by === "outside" && origin.since > start;
      return isOwn[line] && isUnanswered ? { ...origin, by: "step", step } : origin;
    });
  }

  /** For an undo, a redo or a restore: the time whose lines it puts back. */
  #momentBroughtBack({ reverses, restores }: Step): number | undefined {
    const id = reverses ?? restores;
    const target = id === undefined ? undefined : this.#store.steps.matching(id)[0]?.step;
    if (!target) return undefined;
    if (restores === target.id) return target.seq;
    return target.turn ? startOfTurn(this.#store, target) : target.seq - BETWEEN;
  }

  #become(entry: Entry, origin: Origin, at: number, moment?: number): void {
    const known = this.#entry;
    if (known?.kind === "file" && entry.kind === "file" && known.content.equals(entry.content)) return;
    const text = textOf(entry);
    this.origins = carried(this.origins, lazyHunksBetween(this.#text, text, 0), (hunk) => {
      this.#keepRemoved(hunk, at);
      if (moment === undefined) return Array<Origin>(hunk.newCount).fill(origin);
      return linesWith(hunk, "+").map((line) => {
        const first = this.#takeRemoved(line, moment);
        return first ? { ...first, broughtBackBy: origin.step } : origin;
      });
    });
    this.#entry = entry;
    this.#text = text;
  }

  #keepRemoved(hunk: LazyHunk, at: number): void {
    if (!this.#removed) return;
    for (const [index, line] of linesWith(hunk, "-").entries())
      addTo(this.#removed, line, { origin: this.origins[hunk.oldStart + index]!, at });
  }

  /** Where a line with this text came from, which stood at that moment and has been removed since. */
  #takeRemoved(line: string, moment: number): Origin | undefined {
    const removed = this.#removed?.get(line) ?? [];
    const index = removed.findIndex(({ origin, at }) => origin.since <= moment && at > moment);
    return index < 0 ? undefined : removed.splice(index, 1)[0]!.origin;
  }
}
