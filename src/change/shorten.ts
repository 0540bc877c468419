import { clip, count, printable } from "../base/wording.ts";
import type { FileDiff, FileSummary } from "./file-diff.ts";
import { lineTotals, STATUS_LETTERS } from "./file-summary.ts";
import { renderParts } from "./render.ts";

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
  let lines = [""];
  for (const part of renderParts([diff], 1)) {
    // Each part ends with a line break, so the last of the lines so far is empty.
    lines = [...lines.slice(0, -1), ...part.toString().split("\n", SAMPLE_LINES + 1)];
    if (lines.length > SAMPLE_LINES) break;
  }
  const shown = lines.slice(0, SAMPLE_LINES).map((line) => clip(line, SAMPLE_LINE_LENGTH));
  return shown.join("\n") + (lines.length > SAMPLE_LINES ? "\n…\n" : "");
}

/** Undefined as soon as the diff is known to be longer than `maxBytes`. */
function wholeDiff(diffs: readonly FileDiff[], maxBytes: number): string | undefined {
  const { added, removed } = lineTotals(diffs.map(({ summary }) => summary));
  if (added + removed > maxBytes) return undefined;
  let whole = "";
  let bytes = 0;
  for (const part of renderParts(diffs)) {
    const text = part.toString();
    bytes += Buffer.byteLength(text);
    if (bytes > maxBytes) return undefined;
    whole += text;
  }
  return whole;
}

/** The whole diff, or past `maxBytes` (0 for no limit) a summary, sample hunks and the command that shows the rest. */
export function renderWithin(
  diffs: readonly FileDiff[],
  maxBytes: number,
  commandForAll: string,
): { diff: string; truncated: boolean } {
  const whole = wholeDiff(diffs, maxBytes > 0 ? maxBytes : Infinity);
  return { diff: whole ?? shortened(diffs, maxBytes, commandForAll), truncated: whole === undefined };
}

function shortened(diffs: readonly FileDiff[], maxBytes: number, commandForAll: string): string {
  const closing = `# txedit: diff shortened (to see it all: ${commandForAll})\n`;
  const fits = (text: string): boolean => Buffer.byteLength(text + closing) <= maxBytes;
  const files = diffs.map(({ summary }) => summary);
  let rows = SUMMARY_ROWS;
  while (rows > 1 && !fits(renderSummary(files, rows))) rows = Math.floor(rows / 2);
  let text = renderSummary(files, rows);
  const sampled = diffs.filter(({ summary }) => summary.added + summary.removed > 0).slice(0, SAMPLE_FILES);
  for (const part of sampled.map(sample)) if (fits(text + part)) text += part;
  return text + closing;
}
