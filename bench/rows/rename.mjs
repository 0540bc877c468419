import assert from "node:assert/strict";
import { productRequire } from "../lib/peers.mjs";
import { flushDisk, node, txedit } from "../lib/processes.mjs";
import { DEFINITION, writeRxjs } from "../lib/rxjs.mjs";

export const growthRuns = 1;
const IMPORTERS_IN_A_COPY = 28;

const MORPH = `const { Project } = require(${JSON.stringify(productRequire.resolve("ts-morph"))});
const project = new Project({ tsConfigFilePath: "tsconfig.json" });
project.getSourceFileOrThrow("${DEFINITION}").getFunctionOrThrow("isFunction").rename("isCallable");
project.saveSync();`;

export async function measure(trial) {
  const files = writeRxjs(trial);
  const changed = () => [...files].filter(([file, text]) => trial.read(file) !== text).map(([file]) => file);
  // Each round's texts are new to the store.
  const mark = (round) => `// round ${round}\n`;
  let first;
  const renaming = {
    before(round) {
      for (const [file, text] of files) {
        files.set(file, text.replace(/\/\/ round \d+\n$/, "") + mark(round));
        trial.write(file, files.get(file));
      }
      flushDisk();
    },
    check(_, round) {
      const result = changed().map((file) => [file, trial.read(file).replace(mark(round), "")]);
      assert.equal(result.length, IMPORTERS_IN_A_COPY * trial.size + 1);
      assert.deepEqual(result, (first ??= result));
    },
  };
  const rename = ["-e", `await tx.renameSymbol("${DEFINITION}", "isFunction", "isCallable")`, "--apply"];
  if (trial.withPeers) {
    trial.ask("apply", trial.ask(...rename, "--typecheck").undoId);
    assert.deepEqual(changed(), [], "the undo left changes");
  }
  const { ours, theirs } = await trial.race({
    ours: { ...renaming, command: txedit(...rename) },
    theirs: { ...renaming, peer: true, command: node(trial.aside("rename.cjs", MORPH)) },
  });
  return [
    {
      work: `rename across rxjs (${first.length} of ${files.size} files), landed`,
      ours,
      against: "a ts-morph script",
      theirs,
      limit: 1 / 3,
      aim: 1 / 5,
    },
  ];
}
