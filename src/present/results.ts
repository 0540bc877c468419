import type { ErrorObject, Problem } from "../base/error.ts";
import { printable, printableLines, shellWord } from "../base/wording.ts";
import { renderSummary } from "../change/shorten.ts";
import type { EditResult } from "../workspace/result.ts";

const SHOWN_PROBLEMS = 20;

export interface ResultView {
  /** Show the file summary in place of the diff. */
  stat?: boolean;
  /** Show the diff of a landing too, as when nobody has seen it yet. */
  withDiff?: boolean;
  colour?: (diff: string) => string;
}

export function problemsText(problems: readonly Problem[] = []): string {
  const rows = problems
    .slice(0, SHOWN_PROBLEMS)
    .map(({ path, line, column, message }) => `${printable(path)}:${line}:${column}: ${printableLines(message)}\n`);
  if (problems.length > SHOWN_PROBLEMS) rows.push(`and ${problems.length - SHOWN_PROBLEMS} more problems\n`);
  return rows.join("");
}

export function notesText(notes: readonly string[] = []): string {
  return notes.map((note) => `note: ${printableLines(note)}\n`).join("");
}

export function errorText({ code, message, hint, frame, script, problems, notes, output }: ErrorObject): string {
  return [
    notesText(notes),
    output ? printableLines(output.endsWith("\n") ? output : `${output}\n`) : "",
    `error ${code}: ${printableLines(message)}\n`,
    problemsText(problems),
    frame ? `at ${frame}\n` : "",
    `hint: ${printableLines(hint)}\n`,
    script ? `The script is saved; once it is mended: txedit ${shellWord(script)}\n` : "",
  ].join("");
}

/** A dry run or a landing as standard output shows it. */
export function resultText(
  { id, applied, undoId, files, diff, truncated, brief }: EditResult,
  { stat, withDiff, colour = (text) => text }: ResultView = {},
): string {
  if (id === null) return "# txedit: nothing changed\n";
  if (applied) {
    const landed = `# txedit applied (to revert: txedit apply ${undoId})\n`;
    if (brief !== undefined) return brief + landed;
    const showsDiff = withDiff && !stat;
    // A shortened diff begins with the summary.
    const summary = showsDiff && truncated ? "" : renderSummary(files);
    return (showsDiff ? colour(diff) : "") + summary + landed;
  }
  const banner = `# txedit dry-run ${id}: nothing written (to land it: txedit apply ${id})\n`;
  if (brief !== undefined) return brief + banner;
  return banner + (stat ? renderSummary(files, Infinity) : colour(diff)) + banner;
}
