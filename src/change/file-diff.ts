import { isUtf16 } from "../text/encoding.ts";
import { type Changeset, type FilePair, filePairs } from "./changeset.ts";
import { type Entry, isLeaf } from "./entry.ts";
import {
  compareLines,
  type Comparison,
  countChangedLines,
  type Hunk,
  type LazyHunk,
  lazyHunksBetween,
  wholeHunk,
} from "./hunks.ts";

export interface FileSummary {
  path: string;
  status: "added" | "modified" | "deleted" | "moved";
  from?: string;
  /** Lines. */
  added: number;
  removed: number;
  binary?: true;
  /** In octal, where a file's mode changes. */
  mode?: { from: string; to: string };
  /** Set for anything but a plain file. */
  kind?: "symlink" | "folder";
}

export interface DiffOptions {
  context?: number;
  /** For `git apply`: every byte as it is. Otherwise for a reader, who is shown UTF-16 as text. */
  exact?: boolean;
}

const NO_BYTES = Buffer.alloc(0);

export function bytesOf(entry: Entry): Buffer {
  if (entry.kind === "file") return entry.content.bytes;
  return entry.kind === "symlink" ? Buffer.from(entry.target) : NO_BYTES;
}

/** Undefined for what cannot be shown as lines. */
function textBytes(entry: Entry, exact: boolean): Buffer | undefined {
  if (entry.kind !== "file") return bytesOf(entry);
  if (isUtf16(entry.content.bytes)) return exact ? undefined : Buffer.from(entry.content.text);
  return entry.content.isBinary ? undefined : entry.content.bytes;
}

export function statusOf({ from, before, after }: FilePair): FileSummary["status"] {
  if (from !== undefined) return "moved";
  if (isLeaf(before) !== isLeaf(after)) return isLeaf(after) ? "added" : "deleted";
  if (before.kind === "absent") return "added";
  return after.kind === "absent" ? "deleted" : "modified";
}

function hasSameContent({ before, after }: FilePair): boolean {
  return before.kind === "file" && after.kind === "file" && before.content.equals(after.content);
}

/** The two sides to compare line by line. Undefined when the difference cannot be shown as lines. */
function sidesOf(pair: FilePair, exact: boolean): [old: Buffer, fresh: Buffer] | undefined {
  if (hasSameContent(pair)) return [NO_BYTES, NO_BYTES];
  const old = textBytes(pair.before, exact);
  const fresh = old && textBytes(pair.after, exact);
  if (!old || !fresh) return undefined;
  const onlyEncodingDiffers = old.equals(fresh) && !bytesOf(pair.before).equals(bytesOf(pair.after));
  return onlyEncodingDiffers ? undefined : [old, fresh];
}

function summarizePair(pair: FilePair, exact = false, compare = compareLines): FileSummary {
  const { path, from, before, after } = pair;
  const sides = sidesOf(pair, exact);
  const { added, removed } = sides ? countChangedLines(...sides, compare) : { added: 0, removed: 0 };
  const status = statusOf(pair);
  const summary: FileSummary =
    from === undefined ? { path, status, added, removed } : { path, status, from, added, removed };
  if (before.kind === "file" && after.kind === "file" && before.mode !== after.mode)
    summary.mode = { from: before.mode.toString(8), to: after.mode.toString(8) };
  const shown = [after, before].find(isLeaf);
  if (shown?.kind !== "file") summary.kind = shown ? "symlink" : "folder";
  if (!sides) summary.binary = true;
  return summary;
}

/** One file's diff. Each part is worked out when it is asked for, and no line's text is kept. */
export class FileDiff {
  readonly pair: FilePair;
  readonly options: DiffOptions;
  #summary: FileSummary | undefined;
  #compared: Comparison | undefined;

  constructor(pair: FilePair, options: DiffOptions) {
    this.pair = pair;
    this.options = options;
  }

  get summary(): FileSummary {
    return (this.#summary ??= summarizePair(this.pair, this.options.exact, (...sides) => this.#compare(...sides)));
  }

  /** Undefined for a binary file. */
  lazyHunks(): Iterable<LazyHunk> | undefined {
    const sides = sidesOf(this.pair, this.options.exact ?? false);
    return sides && lazyHunksBetween(...sides, this.options.context, this.#compare(...sides));
  }

  /** Every line at once, made afresh each time. */
  get hunks(): Hunk[] {
    return Array.from(this.lazyHunks() ?? [], wholeHunk);
  }

  #compare(old: Buffer, fresh: Buffer): Comparison {
    return (this.#compared ??= compareLines(old, fresh));
  }
}

export function diffPair(pair: FilePair, options: DiffOptions = {}): FileDiff {
  return new FileDiff(pair, options);
}

export function diffFiles(changes: Changeset, options: DiffOptions = {}): FileDiff[] {
  return filePairs(changes).map((pair) => diffPair(pair, options));
}

/** What a changeset does to each file. It holds no more than one file's lines at a time. */
export function summarizeFiles(changes: Changeset): FileSummary[] {
  return filePairs(changes).map((pair) => summarizePair(pair));
}
