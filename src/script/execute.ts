import path from "node:path";
import { EXIT, TxError } from "../base/error.ts";
import { relativePath } from "../tree/root.ts";
import { frameOfStack, scriptFailure } from "./failure.ts";
import { type LoadedScript, loadScript } from "./load.ts";
import { hookRequire } from "./node-loaders.ts";
import type { ScriptOutput } from "./output.ts";
import { installRedirect } from "./redirect/install.ts";
import type { Transaction } from "./transaction.ts";
import { needsWatchdog, startWatchdog } from "./watchdog.ts";

export interface Script {
  code: string;
  /** Absent for standard input and -e. */
  file?: string;
  args: readonly string[];
}

export interface ExecuteOptions {
  transaction: Transaction;
  output: ScriptOutput;
  allowExec: boolean;
  /** Seconds; 0 for no limit. */
  timeout: number;
  onTimeout: (error: TxError) => never;
}

/** Deep enough to reach the script's own line from inside a library. */
const STACK_DEPTH = 100;
const NO_FILE = "[script].ts";

/** Settles when the event loop is empty, so forgotten awaits still count, or as soon as the script fails or exits. */
function runToEnd(script: LoadedScript): Promise<void> {
  return new Promise((resolve, reject) => {
    let hasSettled = false;
    const fail = (message: string, hint: string): void => reject(new TxError("SCRIPT", message, hint));
    const exited = (code: unknown): void => {
      process.exitCode = undefined;
      if (!code || code === "0") return resolve();
      fail(
        `the script exited with code ${String(code)}`,
        "Nothing was written. Its output says why; mend that and run it again.",
      );
    };
    process.on("uncaughtException", reject).on("unhandledRejection", reject);
    process.exit = (code = process.exitCode) => {
      exited(code);
      throw new Error("the script has exited");
    };
    process.once("beforeExit", () => {
      if (hasSettled) return exited(process.exitCode);
      fail(
        "the script never finished: it awaits a promise that nothing will settle",
        "Look for an await of a promise whose resolve is never called.",
      );
    });
    script.start().then(() => (hasSettled = true), reject);
  });
}

function timeoutError(seconds: number, frame: string | undefined): TxError {
  const waiting = frame ? "" : ", waiting on a timer, a server or a child process";
  const message = `the script ran past ${seconds} s${waiting}; nothing was written`;
  return new TxError("TIMEOUT", message, "Mend the loop or the wait, or allow more with --timeout SECONDS.", { frame });
}

/** Runs one script with `tx` as a global and node:fs redirected. It rejects only with a TxError. */
export async function executeScript(
  { code, file, args }: Script,
  { transaction, output, allowExec, timeout, onTimeout }: ExecuteOptions,
): Promise<void> {
  const { tx } = transaction;
  const location = file ?? path.join(process.cwd(), NO_FILE);
  const name = file === undefined ? "script" : relativePath(process.cwd(), file);
  let script: LoadedScript | undefined;
  const timedOut = (stack: string): never => onTimeout(timeoutError(timeout, script && frameOfStack(stack, script)));
  const stopWatchdog = needsWatchdog(code, timeout) ? startWatchdog(timeout, timedOut) : undefined;
  Error.stackTraceLimit = STACK_DEPTH;
  Object.assign(globalThis, { tx });
  process.argv = [process.execPath, location, ...args];
  output.capture();
  installRedirect({ stage: () => transaction.stage(), allowExec });
  hookRequire(process.cwd());
  const ownListeners = process.listeners("exit");
  const takeExitListeners = (): NodeJS.ExitListener[] =>
    process.listeners("exit").filter((listener) => !ownListeners.includes(listener) && process.off("exit", listener));
  try {
    script = loadScript(code, location, name);
    await runToEnd(script);
    // Some codemods flush their work at exit, which would be too late to stage.
    for (const listener of takeExitListeners()) listener(EXIT.done);
    await transaction.finish();
  } catch (thrown) {
    throw scriptFailure(thrown, script, Object.keys(tx));
  } finally {
    // After a failure they only clean up, and the first error is the one to report.
    void Promise.allSettled(takeExitListeners().map(async (listener) => listener(EXIT.failed)));
    stopWatchdog?.();
  }
}
