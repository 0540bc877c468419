import type ChildProcess from "node:child_process";
import { withRealDisk } from "../base/disk.ts";
import { loadPackage } from "../base/packages.ts";

const KEPT_OUTPUT_LINES = 40;
const KEPT_OUTPUT_LENGTH = 4000;
/** Something that the command started may outlive it and hold its pipes open. */
const DRAIN_MS = 200;

export interface VerifyFailure {
  /** Such as "exited with 1". */
  how: string;
  /** The last of what it printed. */
  output: string;
}

/** Runs the user's command in a shell. Undefined when it passes. */
export function runVerify(
  command: string,
  cwd: string,
  signal: AbortSignal | undefined,
): Promise<VerifyFailure | undefined> {
  if (signal?.aborted) return Promise.resolve({ how: "was interrupted", output: "" });
  const hasGroups = process.platform !== "win32";
  const { spawn } = loadPackage<typeof ChildProcess>("node:child_process");
  const child = withRealDisk(() =>
    spawn(command, { cwd, shell: true, stdio: ["ignore", "pipe", "pipe"], detached: hasGroups }),
  );
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text: string) => (output = (output + text).slice(-KEPT_OUTPUT_LENGTH)));
  // The whole group goes, so that nothing writes on while the landing is reverted.
  const stop = (): void =>
    void (
      child.exitCode === null &&
      child.signalCode === null &&
      process.kill(hasGroups ? -child.pid! : child.pid!, "SIGKILL")
    );
  signal?.addEventListener("abort", stop);
  return new Promise((resolve) => {
    const finish = (how: string | undefined): void => {
      signal?.removeEventListener("abort", stop);
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
      resolve(
        how === undefined
          ? undefined
          : {
              how,
              output: output
                .toWellFormed()
                .split(/(?<=\n)/)
                .slice(-KEPT_OUTPUT_LINES)
                .join(""),
            },
      );
    };
    child.on("error", (error) => finish(`could not start (${error.message})`));
    child.on("exit", (code, killedBy) => {
      const how = signal?.aborted
        ? "was interrupted"
        : code === 0
          ? undefined
          : killedBy
            ? `was killed by ${killedBy}`
            : `exited with ${code}`;
      const timer = setTimeout(finish, DRAIN_MS, how);
      child.on("close", () => {
        clearTimeout(timer);
        finish(how);
      });
    });
  });
}
