import { MB } from "../lib/installation.mjs";
import { oneEditLines, raceOneEdit } from "../lib/one-file.mjs";

export { FILE_BYTES as size } from "../lib/sources.mjs";
export const runs = 15;

export async function measure(trial) {
  const results = await raceOneEdit(trial, "ts");
  const lines = oneEditLines(results, "a .ts file", { limit: 3.5, aim: 2 });
  const { peak } = results.dryRun;
  return trial.withPeers && peak
    ? [...lines, { work: "the memory of that dry run", bytes: peak, limitBytes: 120 * MB }]
    : lines;
}
