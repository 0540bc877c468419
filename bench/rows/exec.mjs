import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { flushDisk, txedit } from "../lib/processes.mjs";
import { count } from "../lib/report.mjs";
import { SnapshotTree } from "../lib/snapshots.mjs";

export const size = 10_000;
export const runs = 5;
export const growthRuns = 1;

const PACKAGES = 1000;
const FILES_IN_A_PACKAGE = 20;

function install(trial) {
  for (let number = 0; number < PACKAGES; number++) {
    trial.write(`node_modules/package${number}/package.json`, "{}");
    for (let file = 1; file < FILES_IN_A_PACKAGE; file++) trial.write(`node_modules/package${number}/${file}.js`, "");
  }
}

function execTrue(before) {
  return {
    before,
    command: txedit("exec", "--json", "--", "true"),
    check: ({ stdout }) => assert.deepEqual(JSON.parse(stdout).files, []),
  };
}

/** The old folder is moved, since ext4 is slow to reuse the inodes of files that have just been deleted. */
function setAside(trial, folder) {
  if (fs.existsSync(folder)) fs.renameSync(folder, path.join(fs.mkdtempSync(path.join(trial.folder, "old-")), "old"));
  flushDisk();
}

async function measureMode(trial, mode) {
  const twin = path.join(trial.folder, "twin");
  const first = await trial.race({
    ours: execTrue(() => setAside(trial, path.join(trial.state, "stores"))),
    theirs: { peer: true, before: () => setAside(trial, twin), command: { argv: ["cp", "-a", "src", twin] } },
  });
  const kept = await trial.race({
    ours: execTrue(),
    theirs: { peer: true, command: { argv: [process.execPath, "-e", "0"] } },
  });
  assert.equal(
    Number(
      trial
        .run(txedit("exec", "--json", "--", "sh", "-c", "find src -type f | wc -l"))
        .stdout.match(/"output":"(\d+)/)[1],
    ),
    trial.size,
  );
  const files = `${count(trial.size)} files${mode}`;
  return [
    { work: `first exec in ${files}`, ...first, against: "cp -a", limit: 1.5 },
    { work: `later exec in ${files}`, ...kept, against: "node -e 0", limit: 8 },
  ];
}

export async function measure(trial) {
  install(trial);
  await SnapshotTree.make(trial);
  const usual = await measureMode(trial, "");
  trial.env.TXEDIT_NO_NAMESPACE = "1";
  return [...usual, ...(await measureMode(trial, ", with no namespace"))];
}
