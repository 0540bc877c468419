import { setTimeout as delay } from "node:timers/promises";
import { residentBytes, txedit } from "./processes.mjs";
import { count } from "./report.mjs";
import { startMcp, startWatch } from "./servers.mjs";
import { SnapshotTree } from "./snapshots.mjs";

/** A server goes on warming up after it first answers. */
const WARM_UP_MS = 1000;

/** Claude Code's hook before a shell command, within an open turn, right after one file has changed. */
export async function measureHooks(trial, bounds) {
  const tree = await SnapshotTree.make(trial);
  tree.prime();
  const hook = (event, fields) => ({
    ...txedit("hook", "claude"),
    input: trial.aside(
      `${event}.json`,
      JSON.stringify({ session_id: "bench", cwd: trial.root, hook_event_name: event, ...fields }),
    ),
  });
  const edit = () => tree.editOne();
  const lines = [];
  for (const [name, start] of [
    ["watch", startWatch],
    ["mcp", startMcp],
  ]) {
    const server = await start(trial);
    await delay(WARM_UP_MS);
    trial.run(hook("UserPromptSubmit", { prompt: "Tidy up" }));
    const { ours, theirs } = await trial.race({
      ours: {
        before: edit,
        command: hook("PreToolUse", { tool_name: "Bash", tool_input: { command: "make" } }),
        // A hook exits 0 whatever happens, so only the store can show that it worked.
        check: () => tree.checkSnapshot(trial.ask("log").entries.find((entry) => entry.kind === "snapshot").id),
      },
      theirs: tree.shadowGit(edit),
    });
    lines.push(
      {
        work: `a hook while \`${name}\` runs, ${count(trial.size)} files`,
        ours,
        against: "shadow git",
        theirs,
        ...bounds,
      },
      { work: `the memory of that \`${name}\``, bytes: residentBytes(server.pid) },
    );
    trial.run(hook("Stop"));
    await server.stop();
  }
  return lines;
}
