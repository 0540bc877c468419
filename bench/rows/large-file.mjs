import { MB } from "../lib/installation.mjs";
import { fileEdit, oneLineEdit } from "../lib/one-file.mjs";
import { txedit } from "../lib/processes.mjs";
import { size as megabytes } from "../lib/report.mjs";

export const size = 5 * MB;
export const growth = "only";
export const growthRuns = 1;

export async function measure(trial) {
  const { file, script, before, after } = oneLineEdit("ts", trial.size);
  const { ours } = await trial.race({
    ours: fileEdit(trial, file, before, after).landing(txedit("-e", script, "--apply")),
  });
  return [{ work: `one edit to a .ts file of ${megabytes(trial.size)}, landed`, ours }];
}
