import { shell, txedit } from "../lib/processes.mjs";
import { count } from "../lib/report.mjs";
import { NEW_NAME, OLD_NAME, Tree } from "../lib/tree.mjs";

export const size = 10_000;
export const growthRuns = 1;
const IN_PLACE = process.platform === "darwin" ? "-i ''" : "-i";

export async function measure(trial) {
  const tree = new Tree(trial);
  const { ours, theirs } = await trial.race({
    ours: tree.renaming({
      command: txedit("-e", `tx.replaceAll("src/**/*.ts", "${OLD_NAME}", "${NEW_NAME}")`, "--apply"),
    }),
    theirs: tree.renaming({
      peer: true,
      command: shell(`grep -rl ${OLD_NAME} src | xargs sed ${IN_PLACE} s/${OLD_NAME}/${NEW_NAME}/g`),
    }),
  });
  const work = `replace a name in ${count(tree.callers.length)} of ${count(trial.size)} files, checked and landed`;
  return [{ work, ours, against: "`grep -rl` and `sed -i`", theirs, limit: 3, aim: 2 }];
}
