import { MB } from "../lib/installation.mjs";
import { oneEditLines, raceOneEdit } from "../lib/one-file.mjs";

export { FILE_BYTES as size } from "../lib/sources.mjs";
export const runs = 15;

export async function measure(trial) {
  const results = await raceOneEdit(trial, "ts", { withShortForms: true });
  const against = { against: "`node -e 0`", theirs: results.node, limit: 2, aim: 1.6 };
  const lines = [
    ...oneEditLines(results, "a .ts file", { limit: 2.2, aim: 1.6 }),
    { work: "the same dry run as `sub`", ours: results.sub, ...against },
    { work: "the same dry run as a block", ours: results.block, ...against },
  ];
  const { peak } = results.dryRun;
  return trial.withPeers && peak
    ? [...lines, { work: "the memory of the script's dry run", bytes: peak, limitBytes: 120 * MB }]
    : lines;
}
