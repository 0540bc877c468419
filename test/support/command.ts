import { spawn, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const COMMAND = fileURLToPath(new URL("../../dist/txedit.cjs", import.meta.url));

/** Runs the built command in `cwd` and waits for it. */
export function txedit(cwd, args, { input = "", env = {}, ...options } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [COMMAND, ...args], {
    cwd,
    input,
    env: { ...process.env, ...env },
    maxBuffer: 1 << 28,
    ...options,
  });
  return { status, stdout: stdout.toString(), stderr: stderr.toString(), bytes: stdout };
}

/** The one JSON object that the command prints under --json, with its exit code as `exit`. */
export function json(cwd, args, options) {
  const { status, stdout, stderr } = txedit(cwd, ["--json", ...args], options);
  try {
    return { ...JSON.parse(stdout), exit: status };
  } catch {
    throw new Error(`not one JSON object (exit ${status}):\n${stdout}\n${stderr}`);
  }
}

export const dryRun = (cwd, script, ...flags) => json(cwd, ["run", ...flags], { input: script });
export const land = (cwd, script, ...flags) => dryRun(cwd, script, "--apply", ...flags);

/** Starts the command; `done` settles when it has ended. */
export function start(cwd, args, { input = "", env = {} } = {}) {
  const child = spawn(process.execPath, [COMMAND, ...args], { cwd, env: { ...process.env, ...env } });
  const seen = { stdout: "", stderr: "" };
  child.stdout.on("data", (data) => (seen.stdout += data));
  child.stderr.on("data", (data) => (seen.stderr += data));
  child.stdin.on("error", () => {}).end(input);
  return {
    child,
    seen,
    done: new Promise((resolve) => child.on("close", (status, signal) => resolve({ status, signal, ...seen }))),
  };
}
