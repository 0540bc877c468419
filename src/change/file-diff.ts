import { isUtf16 } from "../text/encoding.ts";
import { type Changeset, type FilePair, filePairs } from "./changeset.ts";
import { type Entry, isLeaf } from "./entry.ts";
import { DEFAULT_CONTEXT, type Hunk, hunksBetween } from "./hunks.ts";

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

export interface FileDiff {
  pair: FilePair;
  summary: FileSummary;
  hunks: Hunk[];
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

export function diffPair(pair: FilePair, { context = DEFAULT_CONTEXT, exact = false }: DiffOptions = {}): FileDiff {
  const { path, from, before, after } = pair;
  const sameContent = before.kind === "file" && after.kind === "file" && before.content.equals(after.content);
  const old = sameContent ? NO_BYTES : textBytes(before, exact);
  const fresh = sameContent ? NO_BYTES : textBytes(after, exact);
  const hunks = old && fresh ? hunksBetween(old, fresh, context) : [];
  const tally = (wanted: string): number =>
    hunks.reduce((total, { lines }) => total + lines.filter(({ sign }) => sign === wanted).length, 0);
  const summary: FileSummary = {
    path,
    status: statusOf(pair),
    ...(from === undefined ? {} : { from }),
    added: tally("+"),
    removed: tally("-"),
  };
  if (before.kind === "file" && after.kind === "file" && before.mode !== after.mode)
    summary.mode = { from: before.mode.toString(8), to: after.mode.toString(8) };
  const shown = [after, before].find(isLeaf);
  if (shown?.kind !== "file") summary.kind = shown ? "symlink" : "folder";
  const onlyEncodingDiffers = hunks.length === 0 && !sameContent && !bytesOf(before).equals(bytesOf(after));
  if (!old || !fresh || onlyEncodingDiffers) summary.binary = true;
  return { pair, summary, hunks };
}

export function diffFiles(changes: Changeset, options: DiffOptions = {}): FileDiff[] {
  return filePairs(changes).map((pair) => diffPair(pair, options));
}

/** What a changeset does to each file. It holds no more than one file's lines at a time. */
export function summarizeFiles(changes: Changeset): FileSummary[] {
  return filePairs(changes).map((pair) => diffPair(pair).summary);
}
