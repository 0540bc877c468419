import { MB } from "../lib/installation.mjs";
import { fileEdit, oneLineEdit } from "../lib/one-file.mjs";
import { txedit } from "../lib/processes.mjs";
import { size as megabytes } from "../lib/report.mjs";

export const size = MB / 2;
export const growth = "only";

/** A line comment would swallow the rest, but the generated TypeScript has none. */
const onOneLine = (text) => `${text.replaceAll("\n", " ")}\n`;

export async function measure(trial) {
  const { file, script, before, after } = oneLineEdit("ts", trial.size);
  const { ours } = await trial.race({
    ours: fileEdit(trial, file, onOneLine(before), onOneLine(after)).landing(txedit("-e", script, "--apply")),
  });
  return [{ work: `one edit to a line of ${megabytes(trial.size)}, landed`, ours }];
}
