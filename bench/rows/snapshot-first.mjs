import fs from "node:fs";
import path from "node:path";
import { flushDisk } from "../lib/processes.mjs";
import { count } from "../lib/report.mjs";
import { GROWTH_BOUNDS, SnapshotTree } from "../lib/snapshots.mjs";

export const size = 10_000;
export const runs = 3;
export const growthRuns = 1;

export async function measure(trial) {
  const tree = await SnapshotTree.make(trial);
  const store = path.join(trial.state, "stores");
  const { ours, theirs } = await trial.race({
    ours: tree.snap(() => {
      fs.rmSync(store, { recursive: true, force: true });
      flushDisk();
    }),
    theirs: tree.shadowGit(() => {
      tree.emptyShadow();
      flushDisk();
    }),
  });
  return [
    {
      work: `first snapshot of ${count(trial.size)} files`,
      ours,
      against: "shadow git",
      theirs,
      limit: 1,
      ...GROWTH_BOUNDS,
    },
  ];
}
