import { TxError } from "../base/error.ts";
import { Content } from "../change/content.ts";
import type { FileEntry } from "../change/entry.ts";
import { isBlobNamed } from "../change/git-binary.ts";
import { byteLines } from "../change/line-diff.ts";
import { BOM, decodeRaw, isUtf16, UNKNOWN_ENCODING } from "../text/encoding.ts";
import { isBlank } from "../text/likeness.ts";
import { lineBreakOf } from "../text/lines.ts";
import { asRawText, bytesOf } from "../text/raw-bytes.ts";
import { applyBinaryHunk } from "./binary.ts";
import { cutOff, judgeShortfall } from "./place/cut-off.ts";
import { type Attempt, applyHunks } from "./place/apply-hunks.ts";
import { badPatch, type Hunk, type HunkLine, isDiff, newLines, oldLines, quoted, type Section } from "./model.ts";

/** What only a diff of bytes holds: a BOM, a NUL, a CR inside a line, or bytes that are not UTF-8. */
const OF_BYTES = /^\ufeff|\0|\r[^]|[\udc80-\udcff]/u;
const MISSES_HASH = "the result is not what its index line promises";

function mapLines(hunks: readonly Hunk[], change: (line: HunkLine) => string): Hunk[] {
  return hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map((line) => ({ sign: line.sign, text: change(line) })) }));
}

function joined(lines: readonly string[], unterminated: boolean | undefined): string {
  return lines.join("\n") + (unterminated || lines.length === 0 ? "" : "\n");
}

/** The hunks applied byte for byte at their stated lines, as git would. */
function literally(before: Buffer, hunks: readonly Hunk[]): Buffer | undefined {
  const lines = byteLines(before);
  const parts: Buffer[] = [];
  const keep = (from: number, to?: number): number => parts.push(Buffer.from(lines.slice(from, to).join(""), "latin1"));
  let next = 0;
  for (const hunk of hunks) {
    if (hunk.stated === undefined || hunk.stated < next) return undefined;
    keep(next, hunk.stated);
    parts.push(bytesOf(joined(newLines(hunk), hunk.unterminated?.new)));
    next = hunk.stated + oldLines(hunk).length;
  }
  keep(next);
  return Buffer.concat(parts);
}

/** The result, where the index line's two hashes prove it. No line needs searching for then. */
function proven(attempt: Attempt, section: Section, before: Buffer, path: string): Buffer | undefined {
  const { binary, oldHash, newHash, hunks, action } = section;
  const isBase = action === "create" || isBlobNamed(before, oldHash);
  if (!isBase && oldHash !== newHash && isBlobNamed(before, newHash)) {
    throw new TxError(
      "NO_MATCH",
      `${path} is already what the patch would make it`,
      "Leave that file out: its part of the patch has been applied.",
    );
  }
  if (!binary) {
    const after = isBase && newHash !== undefined ? literally(before, hunks) : undefined;
    return after && (action === "delete" ? after.length === 0 : isBlobNamed(after, newHash)) ? after : undefined;
  }
  if (!isBase) {
    throw new TxError(
      "NO_MATCH",
      `${path} is not the file that this binary patch was made from`,
      "Make the patch again from the file as it is now.",
    );
  }
  const after = applyBinaryHunk(before, binary, attempt.stage.project.settings.limits.stagedBytes, path);
  if (action === "delete" || newHash === undefined || isBlobNamed(after, newHash)) return after;
  throw badPatch(
    section.at - 1,
    `the binary data for ${path} does not give the file that its index line names`,
    "Make the patch again with `git diff --binary`.",
  );
}

/** The bytes after the section, matched and written as bytes. `entry` may stand for a symlink, with its target as content. */
export function patchedBytes(attempt: Attempt, section: Section, file: string, entry: FileEntry): Buffer | undefined {
  const path = attempt.stage.shown(file);
  const { bytes } = entry.content;
  const sure = proven(attempt, section, bytes, path);
  if (sure) return sure;
  const view = { file, path, entry, text: decodeRaw(bytes), encoding: UNKNOWN_ENCODING };
  const hunks = mapLines(section.hunks, (line) => asRawText(line.text));
  const text = applyHunks(attempt, view, section, hunks, "\n");
  return text === undefined ? undefined : Buffer.from(text, "latin1");
}

function speaksOfBytes(section: Section, { bytes, isBinary }: Content): boolean {
  if (!isDiff(section)) return false;
  const holds = (signs: RegExp): boolean =>
    section.hunks.some(({ lines }) => lines.some(({ text }) => signs.test(text)));
  if (isUtf16(bytes)) return holds(/\0/);
  const isUnhashedBinary = isBinary && section.format === "git" && section.oldHash === undefined;
  return holds(OF_BYTES) || (isUnhashedBinary && !holds(/[^\0-\x7f]/));
}

/** Stages the section's hunks on the file at the located path. False when a hunk failed. */
export function patchFile(attempt: Attempt, section: Section, located: string): boolean {
  const { stage } = attempt;
  const { file, entry } = stage.fileEntry(located);
  const put = (bytes: Buffer): void => stage.overlay.put(file, { ...entry, content: Content.ofBytes(bytes) });
  if (speaksOfBytes(section, entry.content)) {
    const bytes = patchedBytes(attempt, section, file, entry);
    if (!bytes) return false;
    put(bytes);
  } else {
    const sure = proven(attempt, section, entry.content.bytes, stage.shown(file));
    if (sure) {
      put(sure);
      return true;
    }
    if (!patchText(attempt, section, file)) return false;
  }
  const missesItsHash =
    section.action !== "delete" &&
    section.newHash !== undefined &&
    !isBlobNamed(stage.fileEntry(file).entry.content.bytes, section.newHash) &&
    isBlobNamed(entry.content.bytes, section.oldHash);
  if (missesItsHash) {
    if (section.shortfall) throw cutOff(section, MISSES_HASH);
    attempt.notes.push(
      `${stage.shown(file)} is not what the patch's index line promises, so the patch was edited or is not whole`,
    );
  }
  return true;
}

/** A printed diff shows bytes that are not UTF-8 as U+FFFD. This leads back to the file's line, where only one line prints that way. */
function rawLinesByPrintedForm(text: string): Map<string, string | undefined> {
  const lines = new Map<string, string | undefined>();
  for (const line of new Set(text.split("\n"))) {
    if (line.isWellFormed()) continue;
    const printed = bytesOf(line).toString();
    lines.set(printed, lines.has(printed) ? undefined : line);
  }
  return lines;
}

function patchText(attempt: Attempt, section: Section, file: string): boolean {
  const opened = attempt.stage.open(file);
  const unprinted = opened.encoding.name === "unknown" ? rawLinesByPrintedForm(opened.text) : undefined;
  // New lines stay text, so that the stage refuses those that have no safe bytes in this file.
  const asInFile = ({ sign, text }: HunkLine): string => {
    const line = opened.encoding.bom && text.startsWith(BOM) ? text.slice(1) : text;
    return unprinted && sign !== "+" ? (unprinted.get(line) ?? asRawText(line)) : line;
  };
  const hunks = unprinted || opened.encoding.bom ? mapLines(section.hunks, asInFile) : section.hunks;
  const text = applyHunks(attempt, opened, section, hunks, lineBreakOf(opened.text));
  if (text !== undefined) attempt.stage.splice(opened, [{ start: 0, end: opened.text.length, text, verbatim: true }]);
  return text !== undefined;
}

/** What a new file holds: bytes where the patch is exact about them, else text for the project's conventions to encode. */
export function newContent(attempt: Attempt, section: Section, path: string): string | Buffer {
  const sure = proven(attempt, section, Buffer.alloc(0), path);
  if (sure) return sure;
  for (const { at, lines } of section.hunks) {
    const old = lines.find(({ sign, text }) => sign === "-" || (sign === " " && !isBlank(text)));
    const cause = old && `${path} is a new file, but its line ${quoted(old.text)} does not start with +`;
    if (cause) throw badPatch(at - 1, cause, "Start every line of a new file with +.");
  }
  const text = section.hunks.map((hunk) => joined(newLines(hunk), hunk.unterminated?.new)).join("");
  if (section.shortfall && !isBlobNamed(bytesOf(text), section.newHash)) {
    if (section.newHash !== undefined) throw cutOff(section, MISSES_HASH);
    attempt.notes.push(...judgeShortfall(section, path, []));
  }
  return /\0|\r|[\udc80-\udcff]/u.test(text) ? bytesOf(text) : text;
}
