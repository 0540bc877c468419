// Runs real agents, at pinned versions from npm, against a scripted model and an installed txedit.
// Usage: node test/real-agents/run.mjs [AGENT…] [--keep]
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { install, pack } from "../../bench/lib/installation.mjs";
import { AGENTS } from "./agents.mjs";

const cache = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), ".cache"), "txedit");
const trial = fileURLToPath(new URL("trial.mjs", import.meta.url));

/** Gives the folder of the agent's commands. No install script runs. */
function installAgent(agent) {
  const folder = path.join(cache, "agents", agent.package.replace(/[@/]/g, "-"));
  const commands = path.join(folder, "node_modules", agent.commands ?? ".bin");
  if (!fs.existsSync(commands)) {
    fs.mkdirSync(folder, { recursive: true });
    const args = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder, agent.package];
    execFileSync("npm", args, { cwd: folder, stdio: "inherit" });
  }
  return commands;
}

/** The folder of a newer Node, for an agent that needs one. .ci/run installs those. */
function nodeFor(agent) {
  if (Number.parseInt(process.versions.node) >= (agent.node ?? 0)) return [];
  const folder = path.join(cache, `node-${agent.node}`, "bin");
  if (fs.existsSync(folder)) return [folder];
  throw new Error(`${agent.name} needs Node ${agent.node}: run this with it, or run .ci/run once`);
}

function runIsolated(agent, scratch, folders) {
  const PATH = [...folders, path.dirname(process.execPath), "/usr/sbin", "/usr/bin", "/sbin", "/bin"].join(":");
  const namespaces = process.getuid() === 0 ? "-n" : "-rn";
  const command = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", process.execPath, trial, agent.name, scratch];
  const { status, error } = spawnSync("unshare", [namespaces, ...command], { env: { PATH }, stdio: "inherit" });
  if (error) throw new Error(`these tests need Linux, with unshare and ip: ${error.message}`);
  return status === 0;
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { keep: { type: "boolean" } } });
const unknown = positionals.find((name) => !AGENTS.some((agent) => agent.name === name));
if (unknown) throw new Error(`there is no agent "${unknown}": use ${AGENTS.map(({ name }) => name).join(", ")}`);
fs.mkdirSync(cache, { recursive: true });
// Not in the temporary folder, which sandboxes leave writable.
const scratch = fs.mkdtempSync(path.join(cache, "agent-trials-"));
try {
  const installed = path.join(scratch, "installed");
  install(pack(scratch), installed, process.env);
  for (const agent of AGENTS.filter(({ name }) => positionals.length === 0 || positionals.includes(name))) {
    const folders = [path.join(installed, "node_modules", ".bin"), installAgent(agent), ...nodeFor(agent)];
    if (!runIsolated(agent, scratch, folders)) process.exitCode = 1;
  }
} finally {
  if (values.keep) console.log(`Kept in ${scratch}`);
  else fs.rmSync(scratch, { recursive: true, force: true });
}
