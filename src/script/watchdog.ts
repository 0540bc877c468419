import type Threads from "node:worker_threads";
import { withRealDisk } from "../base/disk.ts";
import { loadPackage } from "../base/packages.ts";

const HANDLER = "txedit: timeout";
/** How long past the limit a main thread that is stuck in a system call gets, before the process is killed. */
const GRACE_MS = 5000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

// A timer never fires in a busy loop. The inspector can interrupt one, and run code on top of its stack.
const WATCHDOG = `
const { workerData: { milliseconds, expression, grace } } = require("node:worker_threads");
setTimeout(() => {
  const session = new (require("node:inspector").Session)();
  session.connectToMainThread();
  session.post("Runtime.evaluate", { expression });
  setTimeout(() => {
    require("node:fs").writeSync(2, "error TIMEOUT: the script is stuck in a system call or a child process; nothing was written\\n");
    process.kill(process.pid, "SIGKILL");
  }, grace);
}, milliseconds);`;

const INERT = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'|`[^`\\]*`|\/\/[^\n]*/g;
const PLAIN_CALLS =
  "read|exists|write|append|edit|insert|replace|delete|replaceAll|get|set|unset|remove|move|copy|symlink|chmod|payload|indent";
const PLAIN_CALL = new RegExp(`(?<![\\w$.])(?:tx\\.(?:${PLAIN_CALLS})|console\\.log)\\(`, "g");
/** No run of plain calls within the staging limits comes near this. */
const AMPLE_SECONDS = 120;

/** False for plain edits with literal text, as most scripts are. A thread would double the time of such a run. */
export function needsWatchdog(code: string, seconds: number): boolean {
  if (seconds === 0) return false;
  const bare = code.replace(INERT, (inert) => (inert.startsWith("`") && inert.includes("${") ? "(" : " "));
  return seconds < AMPLE_SECONDS || /[(/`]|=>|\b(?:import|export|await|new)\b/.test(bare.replace(PLAIN_CALL, " "));
}

/** Calls `onTimeout` on the main thread, with the stack that it was busy in. The function returned calls it off. */
export function startWatchdog(seconds: number, onTimeout: (stack: string) => never): () => void {
  let isWatching = true;
  Object.assign(globalThis, { [Symbol.for(HANDLER)]: () => isWatching && onTimeout(new Error("timeout").stack ?? "") });
  const workerData = {
    milliseconds: Math.min(seconds * 1000, LONGEST_TIMER_MS),
    expression: `globalThis[Symbol.for("${HANDLER}")]()`,
    grace: GRACE_MS,
  };
  const { Worker } = loadPackage<typeof Threads>("node:worker_threads");
  const worker = withRealDisk(
    () => new Worker(WATCHDOG, { eval: true, workerData, execArgv: [], stdout: true, stderr: true }),
  );
  worker.unref();
  return () => {
    isWatching = false;
    void worker.terminate();
  };
}
