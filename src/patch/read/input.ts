import { isUtf8 } from "node:buffer";
import { TxError } from "../../base/error.ts";
import { BOM, decode, isUtf16 } from "../../text/encoding.ts";
import { indentationOf, isBlank } from "../../text/likeness.ts";
import { textOf } from "../../text/raw-bytes.ts";
import { badPatch, type PatchFormat, withoutCr } from "../model.ts";
import { COMMIT_LINE } from "./hunk.ts";
import { DRY_RUN_LINE, FENCE, formatOpenedAt, TAG_FENCE } from "./markers.ts";

export interface PatchInput {
  readonly format: PatchFormat;
  /** Without their LF, and without the CR or the indentation that the whole patch picked up on its way here. */
  readonly lines: readonly string[];
  /** It is what a dry run printed, so its paths start at the root. */
  readonly isOwnOutput: boolean;
}

const PLAN_HINT = "Land the plan with `txedit apply ID`, or get all of it with `txedit show ID --patch`.";
const FORMATS_HINT =
  "Send a unified diff (--- a/path, +++ b/path, @@), a *** Begin Patch envelope, or a path followed by <<<<<<< SEARCH, =======, >>>>>>> REPLACE.";

/** Each line is decoded alone, since one patch may hold files of several encodings. */
function linesOf(patch: string | Uint8Array): string[] {
  if (typeof patch === "string") return (patch.startsWith(BOM) ? patch.slice(1) : patch).split("\n");
  const bytes = Buffer.from(patch.buffer, patch.byteOffset, patch.length);
  if (isUtf16(bytes) || isUtf8(bytes)) return decode(bytes).text.split("\n");
  return bytes
    .toString("latin1")
    .replace(/^\xef\xbb\xbf/, "")
    .split("\n")
    .map((line) => textOf(Buffer.from(line, "latin1")));
}

function isKind(found: PatchFormat | undefined, wanted: PatchFormat | undefined): boolean {
  const family = (format: PatchFormat): PatchFormat => (format === "git" ? "unified" : format);
  return found !== undefined && (wanted === undefined || family(found) === family(wanted));
}

function findOpening(lines: readonly string[], wanted: PatchFormat | undefined): number {
  // A commit's message may quote any format.
  const opening = lines.findIndex((_, index) => isKind(formatOpenedAt(lines, index), wanted));
  const isCommit = isKind("git", wanted) && lines.slice(0, Math.max(opening, 0)).some((line) => COMMIT_LINE.test(line));
  const diff = isCommit ? lines.findIndex((line) => line.startsWith("diff --git ")) : -1;
  return diff >= 0 ? diff : opening;
}

/** Undoes the indentation of a patch that stood in a list item or an indented string. */
function dedented(lines: string[], opening: number): string[] {
  const margin = indentationOf(lines[opening]!);
  if (margin === "") return lines;
  const shifted = lines.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line));
  const fence = shifted.findIndex((line, index) => index > opening && FENCE.test(line));
  const body = lines.slice(opening, fence < 0 ? undefined : fence);
  return body.every((line) => line.startsWith(margin) || isBlank(line)) ? shifted : lines;
}

/** Turns the tags around a diff into backticks. Any other tag may be a line of context that lost its space. */
function withPlainFences(lines: readonly string[]): string[] {
  const result = [...lines];
  let closingTag: string | undefined;
  let closer: number | undefined;
  const close = (): void => {
    if (closer !== undefined) result[closer] = "```";
    closer = undefined;
  };
  for (const [index, line] of lines.entries()) {
    if (!TAG_FENCE.test(line)) continue;
    const opensDiff = !line.startsWith("</") && index + 1 < lines.length && formatOpenedAt(lines, index + 1);
    if (opensDiff) {
      close();
      closingTag = `</${/[\w-]+/.exec(line)![0]}>`;
      result[index] = "```diff";
    } else if (closingTag && line.trimEnd().endsWith(closingTag)) closer = index;
  }
  close();
  return result;
}

/** What a dry run prints is for reading: it may have been cut on its way here, and it cannot show every byte. */
function assertWhole(lines: readonly string[], opening: number): void {
  if (!lines.slice(opening).some((line) => DRY_RUN_LINE.test(line))) {
    throw badPatch(lines.length - 1, "this dry run is cut off before its closing line", PLAN_HINT);
  }
  const lossy = lines.findIndex((line) => line.startsWith("+") && line.includes("\ufffd"));
  if (lossy >= 0) throw badPatch(lossy, "this line lost bytes that are not UTF-8 when it was printed", PLAN_HINT);
}

export function readInput(patch: string | Uint8Array, wanted: PatchFormat | undefined): PatchInput {
  const lines = linesOf(patch);
  if (lines.at(-1) === "") lines.pop();
  const shortened = lines.findIndex((line) => line.startsWith("# txedit: diff shortened"));
  if (shortened >= 0) throw badPatch(shortened, "this diff was shortened when it was printed", PLAN_HINT);
  const opening = findOpening(lines, wanted);
  if (opening < 0) {
    const hunk = lines.findIndex((line) => line.startsWith("@@"));
    if (hunk >= 0 && isKind("unified", wanted))
      throw badPatch(hunk, "this hunk names no file", "Put the lines `--- a/path` and `+++ b/path` above it.");
    const cause = lines.every(isBlank) ? "the patch is empty" : `the input holds no ${wanted ?? "recognisable"} patch`;
    throw new TxError("BAD_PATCH", cause, FORMATS_HINT);
  }
  const format = formatOpenedAt(lines, opening)!;
  // Only a diff can speak of a file's own CRs, and then its headers have none.
  const dropsCr = !isKind(format, "unified") || lines[opening]!.endsWith("\r");
  const plain = dropsCr ? lines.map(withoutCr) : lines;
  const isOwnOutput = lines.slice(0, opening).some((line) => DRY_RUN_LINE.test(line));
  if (isOwnOutput) assertWhole(lines, opening);
  const body = dedented(plain, opening);
  return { format, lines: isKind(format, "unified") ? withPlainFences(body) : body, isOwnOutput };
}
