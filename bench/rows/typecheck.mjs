import assert from "node:assert/strict";
import { nativeTsc } from "../lib/peers.mjs";
import { quoted, shell, txedit } from "../lib/processes.mjs";
import { DEFINITION, writeRxjs } from "../lib/rxjs.mjs";

export const growthRuns = 1;
const MISTAKE = "export const mistake: string = 1;\n";
const MESSAGE = "Type 'number' is not assignable to type 'string'";

export async function measure(trial) {
  const files = writeRxjs(trial);
  const text = files.get(DEFINITION);
  const line = text.split("\n").length;
  const { theirs, ours } = await trial.race({
    theirs: {
      peer: true,
      before: () => trial.write(DEFINITION, text + MISTAKE),
      command: shell(`! ${quoted(nativeTsc())} --noEmit`),
      check: ({ stdout }) =>
        assert.ok(
          stdout.split("\n").some((said) => said.startsWith(`${DEFINITION}(${line},`) && said.includes(MESSAGE)),
          stdout,
        ),
    },
    ours: {
      before: () => trial.write(DEFINITION, text),
      command: txedit("-e", `tx.append("${DEFINITION}", ${JSON.stringify(MISTAKE)})`, "--typecheck", "--json"),
      check({ stdout }) {
        const found = JSON.parse(stdout).problems.map((problem) => [
          problem.path,
          problem.line,
          problem.message.includes(MESSAGE),
        ]);
        assert.deepEqual(found, [[DEFINITION, line, true]]);
      },
    },
  });
  return [
    {
      work: `\`--typecheck\` finds a new error in rxjs (${files.size} files)`,
      ours,
      against: "native `tsc --noEmit`",
      theirs,
      limit: 3,
    },
  ];
}
