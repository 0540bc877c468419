import { fileEdit } from "./one-file.mjs";
import { txedit } from "./processes.mjs";
import { count } from "./report.mjs";
import { statements } from "./sources.mjs";

export const FILE = "src/table.ts";
/** Every other line changes, so that the diff has as many changes as there are edits. */
const LINES_FOR_AN_EDIT = 2;

/** Makes `trial.size` edits to one file. The script may use `pairs`, each edit's old and new text. */
export async function measureEdits(trial, how, script) {
  const text = (name) =>
    statements(trial.size * LINES_FOR_AN_EDIT, (index) =>
      index % LINES_FOR_AN_EDIT === 0 ? `${name}(${index})` : index,
    );
  const pairs = `const pairs = Array.from({ length: ${trial.size} }, (_, n) => ["before", "after"].map((name) => name + "(" + n * ${LINES_FOR_AN_EDIT} + ")"));`;
  const { ours } = await trial.race({
    ours: fileEdit(trial, FILE, text("before"), text("after")).landing(txedit("-e", `${pairs} ${script}`, "--apply")),
  });
  return [{ work: `${count(trial.size)} edits to one file, ${how}`, ours }];
}
