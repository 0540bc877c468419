import assert from "node:assert/strict";
import { node, txedit } from "../lib/processes.mjs";
import { count } from "../lib/report.mjs";

export const size = 5000;
export const runs = 3;
const LINES = 500;
const LIBRARY = new URL("../../dist/index.cjs", import.meta.url).href;

/** Every step changes a line of the one file, so none can be passed over. */
const history = (steps) => `import library from ${JSON.stringify(LIBRARY)};
const project = library.open(".");
const lines = Array.from({ length: ${LINES} }, (_, line) => "the first text of line " + line + "\\n");
for (let step = 0; step < ${steps}; step++) {
  lines[step % ${LINES}] = "the text of step " + step + "\\n";
  await project.edit((tx) => tx.write("notes.txt", lines.join("")), { apply: true, message: "Step " + step });
}
project.close();`;

export async function measure(trial) {
  trial.run(node(trial.aside("history.mjs", history(trial.size))));
  const check = ({ stdout }) => {
    const written = JSON.parse(stdout).lines.filter(({ text }) => text.includes("step"));
    assert.equal(written.length, Math.min(LINES, trial.size));
    for (const { text, message } of written) assert.equal(message, text.replace("the text of step", "Step"));
  };
  const { ours } = await trial.race({ ours: { command: txedit("blame", "notes.txt", "--json"), check } });
  return [{ work: `blame of a ${LINES}-line file that ${count(trial.size)} steps changed`, ours, limitMs: 1000 }];
}
