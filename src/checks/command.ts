import { Child, INTERRUPTED } from "../base/programs.ts";

const KEPT_OUTPUT_LINES = 40;

export interface VerifyFailure {
  /** Such as "exited with 1". */
  how: string;
  /** The last of what it printed. */
  output: string;
}

/** Runs the user's command in a shell. Undefined when it passes. */
export async function runVerify(
  command: string,
  cwd: string,
  signal?: AbortSignal,
): Promise<VerifyFailure | undefined> {
  if (signal?.aborted) return { how: INTERRUPTED.how, output: "" };
  const child = new Child(command, { cwd, signal });
  const { status, how } = await child.ended;
  const lines = child.tail.split(/(?<=\n)/);
  return status === 0 ? undefined : { how, output: lines.slice(-KEPT_OUTPUT_LINES).join("") };
}
