import assert from "node:assert/strict";
import { commandLine, node, quoted, shell, txedit } from "../lib/processes.mjs";
import { count } from "../lib/report.mjs";
import { SnapshotTree } from "../lib/snapshots.mjs";

export const size = 10_000;
export const runs = 15;

/** Claude Code's hooks before and after its Edit tool, with no watcher. */
export async function measure(trial) {
  await SnapshotTree.make(trial);
  const file = trial.write("edited.ts", "export const round = -1;\n");
  const hook = (event) => {
    const fields = { session_id: "bench", cwd: trial.root, tool_name: "Edit", tool_input: { file_path: file } };
    const input = trial.aside(`${event}.json`, JSON.stringify({ ...fields, hook_event_name: event }));
    return { ...txedit("hook", "claude", "--all-tools"), input };
  };
  const around = (text) =>
    shell(`${commandLine(hook("PreToolUse"))}; echo ${quoted(text)} > edited.ts; ${commandLine(hook("PostToolUse"))}`);
  trial.run(hook("UserPromptSubmit"));
  let round = 0;
  const { ours, theirs } = await trial.race({
    ours: {
      command: () => around(`export const round = ${round++};`),
      check: ({ stdout }) => assert.equal(stdout, ""),
    },
    theirs: { peer: true, command: node("-e", "0") },
  });
  // A hook exits 0 whatever happens, so only a finding can show that these worked.
  assert.match(trial.run(around("export const round = (;")).stdout, /edited\.ts:1: syntax/);
  const work = `the hooks before and after one built-in edit, ${count(trial.size)} files`;
  return [{ work, ours, against: "`node -e 0`", theirs, limit: 5, aim: 3.5 }];
}
