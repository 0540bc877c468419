import { count } from "../lib/report.mjs";
import { GROWTH_BOUNDS, SnapshotTree } from "../lib/snapshots.mjs";

export const size = 10_000;
export const runs = 11;

export async function measure(trial) {
  const tree = await SnapshotTree.make(trial);
  tree.prime();
  const { ours, theirs } = await trial.race({ ours: tree.snap(), theirs: tree.shadowGit() });
  return [
    {
      work: `unchanged snapshot of ${count(trial.size)} files`,
      ours,
      against: "shadow git",
      theirs,
      limit: 3,
      aim: 2,
      ...GROWTH_BOUNDS,
    },
  ];
}
