import { badPatch, type PatchFormat, quoted } from "../model.ts";

export const FENCE = /^(?:`{3,}|~{3,})/;
/** Tags such as <source> or <pre><code>, which fence a patch for a file that holds backticks. */
export const TAG_FENCE = /^(?:<\/?[a-z][\w-]*(?:\s[^<>]*)?>)+/i;
export const SEARCH_MARKER = /^\s*<{5,9} ?SEARCH>?\s*$/;
export const V4A_BEGIN = /^(?:(?:cd .* )?apply_?patch\s+["'])?\*\*\* Begin Patch$/;
export const V4A_FILE_HEADER = /^\*\*\* (Add|Update|Delete) File:(.*)$/s;
export const DRY_RUN_LINE = /^# txedit dry-run /;

export function isFileHeader(lines: readonly string[], index: number): boolean {
  return lines[index]!.startsWith("--- ") && (lines[index + 1]?.startsWith("+++ ") ?? false);
}

/** The format whose opening stands at this line, however far it is indented. */
export function formatOpenedAt(lines: readonly string[], index: number): PatchFormat | undefined {
  const line = lines[index]!.trimStart();
  if (V4A_BEGIN.test(line.trimEnd()) || V4A_FILE_HEADER.test(line)) return "v4a";
  if (/^diff --(?:git|cc|combined) /.test(line)) return "git";
  if (line.startsWith("--- ") && lines[index + 1]?.trimStart().startsWith("+++ ")) return "unified";
  return SEARCH_MARKER.test(line) ? "search-replace" : undefined;
}

/** Text between a patch's parts is prose, and is skipped. An edit in another format must not be skipped with it. */
export function assertProse(lines: readonly string[], index: number): void {
  if (formatOpenedAt(lines, index) === undefined) return;
  throw badPatch(
    index,
    `${quoted(lines[index]!)} begins an edit that is not part of the patch around it`,
    "Write all the edits in one format, with the same indentation.",
  );
}
