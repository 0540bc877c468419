import { fileEdit } from "../lib/one-file.mjs";
import { txedit } from "../lib/processes.mjs";
import { count } from "../lib/report.mjs";
import { statements } from "../lib/sources.mjs";

export const size = 1000;
export const runs = 9;
export const growthRuns = 1;
const LINES_FOR_A_HUNK = 100;
const CONTEXT = 3;
const FILE = "src/table.ts";

export async function measure(trial) {
  const total = trial.size * LINES_FOR_A_HUNK;
  const isChanged = (index) => index % LINES_FOR_A_HUNK === LINES_FOR_A_HUNK / 2;
  const [before, after] = [statements(total, () => 0), statements(total, (index) => Number(isChanged(index)))];
  const [old, changed] = [before.split("\n"), after.split("\n")];
  const context = (from) =>
    old
      .slice(from, from + CONTEXT)
      .map((line) => ` ${line}\n`)
      .join("");
  const hunks = (header) =>
    [...old.keys()]
      .filter(isChanged)
      .map(
        (at) =>
          `${header(`${at - CONTEXT + 1},${2 * CONTEXT + 1}`)}\n${context(at - CONTEXT)}-${old[at]}\n+${changed[at]}\n${context(at + 1)}`,
      )
      .join("");
  const { landing } = fileEdit(trial, FILE, before, after);
  const patching = (name, text) => landing(txedit("patch", trial.aside(name, text), "--apply"));
  const diff = `--- a/${FILE}\n+++ b/${FILE}\n${hunks((range) => `@@ -${range} +${range} @@`)}`;
  const { unified, v4a, theirs } = await trial.race({
    unified: patching("change.diff", diff),
    v4a: patching("change.v4a", `*** Begin Patch\n*** Update File: ${FILE}\n${hunks(() => "@@")}*** End Patch\n`),
    theirs: { ...landing({ argv: ["git", "apply", trial.aside("change.diff", diff)] }), peer: true },
  });
  const against = { against: "`git apply`", theirs, aim: 5 };
  return [
    {
      work: `a patch of ${count(trial.size)} hunks on ${count(total)} lines, checked and landed`,
      ours: unified,
      ...against,
    },
    { work: "the same as V4A, which has no line numbers", ours: v4a, ...against },
  ];
}
