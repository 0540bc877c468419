import { bytesUnder, MB } from "../lib/installation.mjs";
import { count } from "../lib/report.mjs";
import { GROWTH_BOUNDS, SnapshotTree } from "../lib/snapshots.mjs";

export const size = 10_000;
const FILES_FOR_A_SNAPSHOT = 100;

export async function measure(trial) {
  const tree = await SnapshotTree.make(trial);
  tree.prime();
  const edit = () => tree.editOne();
  const { ours, theirs } = await trial.race({ ours: tree.snap(edit), theirs: tree.shadowGit(edit) });
  const line = {
    work: `snapshot of one changed file among ${count(trial.size)}`,
    ours,
    against: "shadow git",
    theirs,
    ...GROWTH_BOUNDS,
  };
  if (!trial.withPeers) return [line];

  const snapshots = Math.ceil(trial.size / FILES_FOR_A_SNAPSHOT);
  const before = bytesUnder(trial.state);
  let id;
  for (let taken = 0; taken < snapshots; taken++) {
    edit();
    ({ id } = trial.ask("snap"));
  }
  tree.checkSnapshot(id);
  return [
    line,
    {
      work: `what ${snapshots} of those add to the store`,
      bytes: bytesUnder(trial.state) - before,
      limitBytes: 2 * MB,
    },
  ];
}
