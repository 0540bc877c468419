import { clip, printable, shortList } from "../base/wording.ts";
import { Content } from "../change/content.ts";
import { describeKind, type Entry, type FileEntry, sameEntry } from "../change/entry.ts";
import { byteLines, diffLines } from "../change/line-diff.ts";
import { encode, isUtf16 } from "../text/encoding.ts";
import { withoutEnding } from "../text/lines.ts";
import type { Settings } from "../tree/settings.ts";
import { mergeBytes } from "./libgit2.ts";
import type { SyntaxMerger, Versions } from "./syntax-merger.ts";

/** What to call each side in messages and conflict markers. */
export interface SideNames {
  ours: string;
  theirs: string;
}

/** Lines that the two sides changed in different ways, without their endings. */
export interface ConflictRegion {
  /** Where they begin, from 1, in the file as it would be with our side of every region. */
  line: number;
  ours: string[];
  theirs: string[];
}

export interface MergeConflict {
  /** What stands in the way, with the lines of both sides where there are any. */
  reason: string;
  /** The file with git's conflict markers, where the conflict is one of lines. */
  marked?: Entry;
  regions?: ConflictRegion[];
  /** The file as the merge by syntax settles it. */
  bySyntax?: Entry;
  /** The file as libgit2 merges it, where that leaves a key, an import or a definition twice. */
  withDuplicates?: Entry;
}

export interface CleanMerge {
  entry: Entry;
  /** Set where the result could not be searched for duplicates. It says so, and why. */
  unchecked?: string;
}

export type MergeResult = CleanMerge | MergeConflict;

/** How to merge, and how to tell of it. */
interface Terms {
  names: SideNames;
  settings: Settings;
  merger: SyntaxMerger | undefined;
}

/** libgit2 merges bytes whose lines end in LF. Other text is converted there and back. */
export interface MergeForm {
  to(content: Content): Buffer;
  from(bytes: Buffer): Content;
}

interface MarkedConflict {
  /** Where the sides differ, with the lines of both. */
  places: string;
  marked: Buffer;
  regions: ConflictRegion[];
}

const SHOWN_REGIONS = 2;
const SHOWN_LINES = 4;
const SHOWN_LINE_LENGTH = 160;
const MARKER_LENGTH = 7;

/** Undefined when the versions have no form in common: one is binary, or they differ in encoding. */
export function mergeFormOf(versions: readonly Content[]): MergeForm | undefined {
  if (versions.some((content) => content.isBinary)) return undefined;
  const wide = versions.some((content) => isUtf16(content.bytes)) ? versions[0]!.decoded.encoding : undefined;
  if (wide && !versions.every(({ decoded }) => decoded.encoding.name === wide.name && decoded.text.isWellFormed()))
    return undefined;
  const narrow = (content: Content): Buffer => (wide ? Buffer.from(content.text) : content.bytes);
  const usesCr = versions.every((content) => !narrow(content).includes("\n"));
  const swap = (bytes: Buffer, old: string, fresh: string): Buffer =>
    usesCr ? Buffer.from(bytes.toString("latin1").replaceAll(old, fresh), "latin1") : bytes;
  return {
    to: (content) => swap(narrow(content), "\r", "\n"),
    from: (bytes) => Content.ofBytes(wide ? encode(swap(bytes, "\n", "\r").toString(), wide) : swap(bytes, "\n", "\r")),
  };
}

function readable(byteLine: string): string {
  return withoutEnding(Buffer.from(byteLine, "latin1").toString());
}

function showSide(name: string, lines: readonly string[]): string {
  const shown = lines.slice(0, SHOWN_LINES).map((line) => printable(clip(line, SHOWN_LINE_LENGTH)));
  if (lines.length > SHOWN_LINES) shown.push(`… ${lines.length - SHOWN_LINES} more`);
  return lines.length === 0 ? `\n  ${name}: (no lines)` : shown.map((line) => `\n  ${name}: ${line}`).join("");
}

function showRegions(regions: readonly ConflictRegion[], names: SideNames): string {
  const places = regions.slice(0, SHOWN_REGIONS).map(({ line, ours, theirs }) => {
    const where = ours.length > 1 ? `lines ${line}-${line + ours.length - 1}` : `line ${line}`;
    return where + showSide(names.ours, ours) + showSide(names.theirs, theirs);
  });
  if (regions.length > SHOWN_REGIONS) places.push(`${regions.length - SHOWN_REGIONS} more places`);
  return places.join("\nand ") || "the same lines";
}

/** The two one-sided merges differ exactly where the sides conflict. */
function describeConflict(favouringOurs: Uint8Array, favouringTheirs: Uint8Array, names: SideNames): MarkedConflict {
  const ours = byteLines(Buffer.from(favouringOurs));
  const theirs = byteLines(Buffer.from(favouringTheirs));
  const ending = ours[0]?.endsWith("\r\n") ? "\r\n" : "\n";
  const marker = (sign: string, label = ""): string => `${sign.repeat(MARKER_LENGTH)} ${label}`.trimEnd() + ending;
  const closed = (lines: string[]): string => lines.join("") + (lines.at(-1)?.endsWith("\n") === false ? ending : "");
  const regions: ConflictRegion[] = [];
  let marked = "";
  let at = 0;
  for (const { oldStart, oldCount, newStart, newCount } of diffLines(ours, theirs)) {
    const ourLines = ours.slice(oldStart, oldStart + oldCount);
    const theirLines = theirs.slice(newStart, newStart + newCount);
    marked += closed(ours.slice(at, oldStart));
    marked += marker("<", names.ours) + closed(ourLines) + marker("=") + closed(theirLines) + marker(">", names.theirs);
    at = oldStart + oldCount;
    regions.push({ line: oldStart + 1, ours: ourLines.map(readable), theirs: theirLines.map(readable) });
  }
  marked += ours.slice(at).join("");
  return { places: showRegions(regions, names), marked: Buffer.from(marked, "latin1"), regions };
}

/** libgit2 merges first. Only where it conflicts, or leaves something twice, does the merge by syntax try. */
function mergeContent(versions: Versions<Buffer>, toEntry: (bytes: Buffer) => Entry, terms: Terms): MergeResult {
  const { names, settings, merger } = terms;
  const answer = mergeBytes(versions, settings.mergeBinding);
  if ("merged" in answer) {
    const merged = Buffer.from(answer.merged);
    const found = merger?.duplicates(versions, merged) ?? { twice: [] };
    if ("obstacle" in found)
      return { entry: toEntry(merged), unchecked: `not searched for duplicates (${found.obstacle})` };
    if (found.twice.length === 0) return { entry: toEntry(merged) };
    const second = merger!.merge(versions);
    const reason = `both added ${shortList(found.twice)}, which a merge of lines leaves twice`;
    return "merged" in second
      ? { reason, bySyntax: toEntry(second.merged) }
      : { reason, withDuplicates: toEntry(merged) };
  }
  const { places, marked, regions } = describeConflict(answer.favouringOurs, answer.favouringTheirs, names);
  const conflict = { reason: `both changed ${places}`, marked: toEntry(marked), regions };
  const second = merger?.merge(versions) ?? {};
  if ("merged" in second) return { ...conflict, bySyntax: toEntry(second.merged) };
  if (second.obstacle === undefined) return conflict;
  return { ...conflict, reason: `${conflict.reason}\nnot merged by syntax: ${second.obstacle}` };
}

function mergeFiles(base: FileEntry, ours: FileEntry, theirs: FileEntry, terms: Terms): MergeResult {
  const { names } = terms;
  const modesClash = ours.mode !== base.mode && theirs.mode !== base.mode && ours.mode !== theirs.mode;
  if (modesClash) {
    const modes = `${ours.mode.toString(8)} (${names.ours}) and ${theirs.mode.toString(8)} (${names.theirs})`;
    return { reason: `its mode is ${modes}` };
  }
  const mode = theirs.mode === base.mode ? ours.mode : theirs.mode;
  const file = (content: Content): Entry => ({ ...ours, mode, content });
  if (ours.content.equals(base.content)) return { entry: file(theirs.content) };
  if (theirs.content.equals(base.content) || theirs.content.equals(ours.content)) return { entry: file(ours.content) };
  const form = mergeFormOf([base.content, ours.content, theirs.content]);
  if (!form) return { reason: "both changed it, and it is binary or its encoding changed" };
  const versions = { base: form.to(base.content), ours: form.to(ours.content), theirs: form.to(theirs.content) };
  return mergeContent(versions, (bytes) => file(form.from(bytes)), terms);
}

function bothAdded(ours: FileEntry, theirs: FileEntry, names: SideNames): MergeResult {
  const form = ours.content.equals(theirs.content) ? undefined : mergeFormOf([ours.content, theirs.content]);
  if (!form) return { reason: "both created it, with different bytes or modes" };
  const { places, marked, regions } = describeConflict(form.to(ours.content), form.to(theirs.content), names);
  return {
    reason: `both created it; they differ at ${places}`,
    marked: { ...ours, content: form.from(marked) },
    regions,
  };
}

/**
 * A three-way merge of what stands at one path. Kinds and modes are settled here; libgit2 sees only content. With a
 * `merger`, a conflict may come with the result `bySyntax`, and a merge that leaves something twice is a conflict.
 */
export function mergeEntries(
  base: Entry,
  ours: Entry,
  theirs: Entry,
  names: SideNames,
  settings: Settings,
  merger?: SyntaxMerger,
): MergeResult {
  const terms = { names, settings, merger };
  if (sameEntry(ours, base)) return { entry: theirs };
  if (sameEntry(theirs, base) || sameEntry(ours, theirs)) return { entry: ours };
  if (ours.kind === "file" && theirs.kind === "file")
    return base.kind === "file" ? mergeFiles(base, ours, theirs, terms) : bothAdded(ours, theirs, names);
  const state = (entry: Entry): string => {
    if (entry.kind === "symlink") return `a symlink to ${printable(entry.target)}`;
    if (entry.kind === "absent") return "deleted";
    return entry.kind === base.kind ? "changed" : describeKind(entry);
  };
  return { reason: `${state(ours)} (${names.ours}) but ${state(theirs)} (${names.theirs})` };
}
