import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { MB } from "../lib/installation.mjs";
import { canWeigh, txedit } from "../lib/processes.mjs";
import { size as megabytes } from "../lib/report.mjs";

export const size = 111 * MB;
const FILE_BYTES = 12 * MB;
const ROW_BYTES = 16;
const LIMIT_BYTES = 400 * MB;

/** Rows that are all different, in files that a snapshot takes. Gives the number of rows. */
function writeTables(trial) {
  const rows = Math.floor(trial.size / ROW_BYTES);
  const rowsInAFile = Math.floor(FILE_BYTES / ROW_BYTES);
  const row = (number) => `${String(number).padStart(10, "0")},${1000 + (number % 8999)}\n`;
  for (let first = 0; first < rows; first += rowsInAFile) {
    const table = Array.from({ length: Math.min(rowsInAFile, rows - first) }, (_, at) => row(first + at));
    trial.write(`data/${first}.csv`, table.join(""));
  }
  return rows;
}

export async function measure(trial) {
  assert.ok(canWeigh, "this row needs /usr/bin/time");
  const peakFile = path.join(trial.folder, "peak");
  const hook = (event) => ({
    ...txedit("hook", "claude"),
    input: trial.aside("event.json", JSON.stringify({ session_id: "bench", cwd: trial.root, hook_event_name: event })),
  });
  trial.write("README.md", "# Tables\n");
  trial.run(hook("UserPromptSubmit"));
  const rows = writeTables(trial);
  const recorded = trial.run(hook("Stop"), peakFile);
  assert.equal(trial.ask("status").last.added, rows);
  const undone = trial.run(txedit("undo"), peakFile);
  assert.equal(fs.existsSync(path.join(trial.root, "data")), false);
  const work = `a turn of ${megabytes(trial.size)} of text, recorded and undone`;
  return [{ work, bytes: Math.max(recorded.peak, undone.peak), limitBytes: LIMIT_BYTES }];
}
