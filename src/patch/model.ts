import { TxError } from "../base/error.ts";
import { clip, printable } from "../base/wording.ts";

export type PatchFormat = "v4a" | "unified" | "git" | "search-replace";

export interface HunkLine {
  readonly sign: " " | "-" | "+";
  /** Without its LF. In a diff it may end in the file's own CR. */
  readonly text: string;
}

export interface Hunk {
  /** The line of the patch where it begins. */
  readonly at: number;
  readonly lines: readonly HunkLine[];
  /** Where the header says the old lines begin, as an index from 0. */
  readonly stated?: number;
  /** The header's counts are missing or differ from the body, which casts doubt on its line number too. */
  readonly miscounted?: boolean;
  /** Lines that must stand above it, outermost first. */
  readonly anchors?: readonly string[];
  /** The text after a diff's @@. It may choose between matches, but need not be found. */
  readonly heading?: string;
  readonly atEnd?: boolean;
  /** Which sides carry "\ No newline at end of file". */
  readonly unterminated?: { readonly old: boolean; readonly new: boolean };
  /** For a block with several divider lines: each way to split it, longest SEARCH first. */
  readonly splits?: readonly BlockSplit[];
}

export interface BlockSplit {
  readonly search: readonly string[];
  readonly divider: string;
  readonly replace: readonly string[];
}

/** How many lines a hunk lacks on each side. Negative where it has too many. */
export interface Shortfall {
  readonly old: number;
  readonly new: number;
  /** The input has other hunks, and all their counts are right. */
  readonly isOnlyMiscount: boolean;
}

export interface BinaryHunk {
  readonly kind: "literal" | "delta";
  readonly size: number;
  readonly deflated: Buffer;
}

/** What a patch does to one file. `from` and `to` differ only for a move or a copy. */
export interface Section {
  readonly format: PatchFormat;
  readonly at: number;
  action: "update" | "create" | "delete" | "move" | "copy";
  from: string;
  to: string;
  hunks: Hunk[];
  /** Git's six octal digits. */
  oldMode?: string;
  newMode?: string;
  /** Git's blob names, perhaps abbreviated. */
  oldHash?: string;
  newHash?: string;
  binary?: BinaryHunk;
  /** Set when the input ended before the last hunk had the lines that its header counts. */
  shortfall?: Shortfall;
  /** Which mail or commit of the input holds it. */
  commit?: number;
}

/** What a reader may ask and say while it reads. */
export interface Surroundings {
  exists(path: string): boolean;
  note(text: string): void;
}

export const SYMLINK_MODE = "120000";
const QUOTED_LENGTH = 80;

export function oldLines(hunk: Pick<Hunk, "lines">): string[] {
  return hunk.lines.filter(({ sign }) => sign !== "+").map(({ text }) => text);
}

export function newLines(hunk: Pick<Hunk, "lines">): string[] {
  return hunk.lines.filter(({ sign }) => sign !== "-").map(({ text }) => text);
}

/** A line without the CR that a diff carries for its file. */
export function withoutCr(line: string): string {
  return line.endsWith("\r") ? line.slice(0, -1) : line;
}

export function onlyAdds(lines: readonly HunkLine[]): boolean {
  return lines.every(({ sign }) => sign === "+");
}

export function changesSomething(hunk: Hunk): boolean {
  return hunk.lines.some(({ sign }) => sign !== " ");
}

export function isDiff({ format }: Section): boolean {
  return format === "git" || format === "unified";
}

export function quoted(line: string): string {
  return `"${printable(clip(line, QUOTED_LENGTH))}"`;
}

/** `index` counts the patch's lines from 0. */
export function badPatch(index: number, cause: string, hint: string): TxError {
  return new TxError("BAD_PATCH", `patch line ${index + 1}: ${cause}`, hint);
}
