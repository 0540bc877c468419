import { clip, count, printable } from "../base/wording.ts";
import type { FileDiff, FileSummary } from "./file-diff.ts";
import { lineTotals, STATUS_LETTERS } from "./file-summary.ts";
import { renderFile } from "./render.ts";

const SAMPLE_FILES = 3;
const SAMPLE_LINES = 24;
const SAMPLE_LINE_LENGTH = 200;
const SUMMARY_ROWS = 40;

function describeSize({ binary, kind, added, removed }: FileSummary): string {
  if (binary) return " (binary)";
  if (kind === "symlink") return " (symlink)";
  return added + removed > 0 ? ` +${added} -${removed}` : "";
}

function summaryRow(file: FileSummary): string {
  const { status, path, from, kind, mode } = file;
  const name = printable(from === undefined ? path : `${from} -> ${path}`) + (kind === "folder" ? "/" : "");
  return `${STATUS_LETTERS[status]} ${name}${describeSize(file)}${mode ? ` (mode ${mode.from} -> ${mode.to})` : ""}\n`;
}

/** One row for each file, up to `rows`, and the totals when there are several. */
export function renderSummary(files: readonly FileSummary[], rows = SUMMARY_ROWS): string {
  const { added, removed } = lineTotals(files);
  const hidden = files.length > rows ? `… and ${files.length - rows} more\n` : "";
  const totals = files.length > 1 ? `${count(files.length, "file")}, +${added} -${removed}\n` : "";
  return files.slice(0, rows).map(summaryRow).join("") + hidden + totals;
}

function sample(diff: FileDiff): string {
  const hunk = diff.hunks[0]!;
  const lines = renderFile({ ...diff, hunks: [hunk] }).split("\n", SAMPLE_LINES + 1);
  const shown = lines.slice(0, SAMPLE_LINES).map((line) => clip(line, SAMPLE_LINE_LENGTH));
  return shown.join("\n") + (lines.length > SAMPLE_LINES ? "\n…\n" : "");
}

/** The whole diff, or past `maxBytes` (0 for no limit) a summary, sample hunks and the command that shows the rest. */
export function renderWithin(
  diffs: readonly FileDiff[],
  maxBytes: number,
  commandForAll: string,
): { diff: string; truncated: boolean } {
  let whole = "";
  let bytes = 0;
  for (const diff of diffs) {
    const part = renderFile(diff);
    whole += part;
    bytes += Buffer.byteLength(part);
    if (maxBytes > 0 && bytes > maxBytes) return { diff: shortened(diffs, maxBytes, commandForAll), truncated: true };
  }
  return { diff: whole, truncated: false };
}

function shortened(diffs: readonly FileDiff[], maxBytes: number, commandForAll: string): string {
  const closing = `# txedit: diff shortened (to see it all: ${commandForAll})\n`;
  const fits = (text: string): boolean => Buffer.byteLength(text + closing) <= maxBytes;
  const files = diffs.map(({ summary }) => summary);
  let rows = SUMMARY_ROWS;
  while (rows > 1 && !fits(renderSummary(files, rows))) rows = Math.floor(rows / 2);
  let text = renderSummary(files, rows);
  const sampled = diffs.filter(({ hunks }) => hunks.length > 0).slice(0, SAMPLE_FILES);
  for (const part of sampled.map(sample)) if (fits(text + part)) text += part;
  return text + closing;
}
