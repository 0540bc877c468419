import type ChildProcess from "node:child_process";
import { constants } from "node:fs";
import path from "node:path";
import { disk, withRealDisk } from "../base/disk.ts";
import { loadPackage } from "../base/packages.ts";
import { foldersOnPath } from "../base/search-path.ts";

const TIMEOUT_MS = 30_000;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

function isProgram(file: string): boolean {
  try {
    if (!disk.statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    disk.accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Every program of that name on PATH, in order. */
export function programsNamed(name: string): string[] {
  return foldersOnPath()
    .map((folder) => path.join(folder, process.platform === "win32" ? `${name}.exe` : name))
    .filter(isProgram);
}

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
