import type ChildProcess from "node:child_process";
import { withRealDisk } from "../base/disk.ts";
import { loadPackage } from "../base/packages.ts";

const TIMEOUT_MS = 30_000;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

/** Runs a parser on `input`, without the variables that make an interpreter load other code. */
export function runParser(
  program: string,
  args: readonly string[],
  input: string,
): ChildProcess.SpawnSyncReturns<string> {
  const env = {
    ...process.env,
    BASH_ENV: undefined,
    ENV: undefined,
    NODE_OPTIONS: undefined,
    NODE_EXTRA_CA_CERTS: undefined,
  };
  const { spawnSync } = loadPackage<typeof ChildProcess>("node:child_process");
  return withRealDisk(() =>
    spawnSync(program, args, {
      input,
      env,
      encoding: "utf8",
      timeout: TIMEOUT_MS,
      killSignal: "SIGKILL",
      maxBuffer: MAX_OUTPUT_BYTES,
      windowsHide: true,
    }),
  );
}
