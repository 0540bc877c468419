import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { fileEdit, oneLineEdit } from "../lib/one-file.mjs";
import { median, node } from "../lib/processes.mjs";
import { startMcp } from "../lib/servers.mjs";

export { FILE_BYTES as size } from "../lib/sources.mjs";
export const runs = 15;
const PAUSE_MS = 500;

export async function measure(trial) {
  const { file, script, added, before, after } = oneLineEdit("ts", trial.size);
  const { reset, isUnchanged } = fileEdit(trial, file, before, after);
  const { call } = await startMcp(trial);
  const times = [];
  for (let round = 0; round <= trial.runs; round++) {
    reset(round);
    await delay(PAUSE_MS);
    const start = performance.now();
    const result = await call("run", { script });
    if (round > 0) times.push(performance.now() - start);
    assert.ok(result.diff.includes(added), "the diff lacks the edit");
    isUnchanged(result, round);
  }
  await delay(PAUSE_MS); // The server is warming its next process.
  const { theirs } = await trial.race({ theirs: { peer: true, command: node("-e", "0") } });
  return [
    {
      work: "a warm one-edit `run` over MCP",
      ours: { ms: median(times) },
      against: "`node -e 0`",
      theirs,
      limitMs: 25,
    },
  ];
}
