import assert from "node:assert/strict";
import { txedit } from "../lib/processes.mjs";
import { count } from "../lib/report.mjs";
import { statements } from "../lib/sources.mjs";

export const size = 5000;
export const runs = 5;
const FILE = "src/table.ts";

export async function measure(trial) {
  const middle = Math.floor(trial.size / 2);
  const table = (round, ...changed) =>
    `${statements(trial.size, (index) => Number(changed.includes(index)))}// round ${round}\n`;
  let id;
  const { ours } = await trial.race({
    ours: {
      before(round) {
        trial.write(FILE, table(round));
        ({ id } = trial.ask("-e", `tx.edit("${FILE}", "item${middle} = 0", "item${middle} = 1")`));
        trial.write(FILE, table(round, middle + 1));
      },
      command: () => txedit("apply", id, "--on-conflict=merge"),
      check: (_, round) => assert.ok(trial.read(FILE) === table(round, middle, middle + 1), "an edit is missing"),
    },
  });
  return [{ work: `a conflict in ${count(trial.size)} lines, merged by syntax and landed`, ours, limitMs: 1000 }];
}
