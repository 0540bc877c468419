import { spawn } from "node:child_process";
import { once } from "node:events";
import { txedit } from "./processes.mjs";

/** Starts `txedit mcp` under the SDK's own client. */
export async function startMcp(trial) {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const [command, ...args] = txedit("mcp").argv;
  const transport = new StdioClientTransport({ command, args, cwd: trial.root, env: trial.env });
  const client = new Client({ name: "bench", version: "1" });
  const stop = () => client.close();
  trial.onClose(stop);
  trial.replay("the server", txedit("mcp"));
  await client.connect(transport);
  async function call(name, input = {}) {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(`${name}: ${content[0].text}`);
    return structuredContent;
  }
  return { pid: transport.pid, call, stop };
}

/** Longer than any row, so that the snapshot which a check finds is the hook's and not the watcher's own. */
const QUIET_MS = 3_600_000;

/** Starts `txedit watch`, and waits for its first words. */
export async function startWatch(trial) {
  const command = txedit("watch", "--quiet-ms", String(QUIET_MS));
  const child = spawn(command.argv[0], command.argv.slice(1), { cwd: trial.root, env: trial.env });
  const ended = once(child, "close");
  let said = "";
  const spoke = new Promise((resolve) =>
    [child.stdout, child.stderr].forEach((stream) => stream.on("data", (text) => resolve((said += text)))),
  );
  async function stop() {
    if (child.exitCode !== null && !child.killed)
      throw new Error(`txedit watch ended by itself with ${child.exitCode}: ${said}`);
    child.kill();
    await ended;
  }
  trial.onClose(stop);
  trial.replay("the server", command);
  await Promise.race([spoke, ended]);
  return { pid: child.pid, stop };
}
