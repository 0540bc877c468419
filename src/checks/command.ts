// The one supervisor of the user's own commands: those of exec, try, bisect, --check and --verify.
import os from "node:os";
import { stripVTControlCharacters } from "node:util";
import { errorCode, EXIT } from "../base/error.ts";
import { Child, type ChildOptions, type Command, type Ending, INTERRUPTED } from "../base/programs.ts";
import { STDERR, STDIN, STDOUT } from "../base/terminal.ts";
import { shellWord } from "../base/wording.ts";

const PASSED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;
/** How long a command may take to tidy up after a signal. */
const GRACE_MS = 3000;
const KEPT_BYTES = 20_000;
export const SHELL_EXIT = { cannotRun: 126, notFound: 127, signalled: 128 };
const LINES_IN_AN_ERROR = 40;
const LINES_LEFT_OUT = "… (earlier output is left out)\n";

/** Changes a stream piece by piece. It may hold the end of a piece back, and is called with none at the end. */
export type Rewriter = (piece?: Buffer) => Buffer;

export interface SuperviseOptions extends Pick<ChildOptions, "cwd" | "env" | "input" | "seconds" | "signal"> {
  /** Gives the command this process's standard input. */
  sharesInput?: boolean;
  /** Takes the output as it comes, with the descriptor that it came on. */
  onOutput?: (bytes: Buffer, descriptor: number) => void;
  /** Makes the rewriter for one of the two streams. */
  rewriter?: () => Rewriter;
}

export interface Supervised extends Ending {
  /** The end of what it printed on both streams, without colour codes. */
  output: string;
  wasInterrupted: boolean;
}

/** A command as a shell would take it. */
export function commandText(command: Command): string {
  return typeof command === "string" ? command : command.map(shellWord).join(" ");
}

export function lastLines(output: string): string {
  return output
    .split(/(?<=\n)/)
    .slice(-LINES_IN_AN_ERROR)
    .join("");
}

/** Gives a function that tells the end of the output, once the command has ended. */
function gatherOutput(child: Child, { onOutput, rewriter }: SuperviseOptions): () => string {
  let tail = Buffer.alloc(0);
  let isCut = false;
  const take = (bytes: Buffer, descriptor: number): void => {
    if (bytes.length > 0) onOutput?.(bytes, descriptor);
    isCut ||= tail.length + bytes.length > KEPT_BYTES;
    tail = Buffer.concat([tail, bytes]).subarray(-KEPT_BYTES);
  };
  const flushes = [STDOUT, STDERR].map((descriptor) => {
    const rewrite: Rewriter = rewriter?.() ?? ((piece = Buffer.alloc(0)) => piece);
    child.pipes[descriptor]!.on("data", (piece: Buffer) => take(rewrite(piece), descriptor));
    return () => take(rewrite(), descriptor);
  });
  return () => {
    for (const flush of flushes) flush();
    const text = stripVTControlCharacters(tail.toString());
    return isCut ? LINES_LEFT_OUT + text.replace(/^.*\n(?=[^])/, "") : text;
  };
}

/** The command's group is out of the terminal's reach. Gives a function that ends this, and tells if a signal came. */
function passSignals(child: Child, abort: AbortSignal | undefined): () => boolean {
  let grace: NodeJS.Timeout | undefined;
  let unhandled: NodeJS.Signals | undefined;
  const pass = (signal: NodeJS.Signals): void => {
    child.kill(signal);
    grace ??= setTimeout(() => child.stop(), GRACE_MS);
  };
  const onSignal = (signal: NodeJS.Signals): void => {
    if (process.listenerCount(signal) === 1) unhandled = signal;
    pass(signal);
  };
  const onAbort = (): unknown => grace ?? pass("SIGTERM");
  const onExit = (): void => child.stop();
  for (const signal of PASSED_SIGNALS) process.prependListener(signal, onSignal);
  process.on("exit", onExit);
  abort?.addEventListener("abort", onAbort);
  return () => {
    clearTimeout(grace);
    for (const signal of PASSED_SIGNALS) process.off(signal, onSignal);
    process.off("exit", onExit);
    abort?.removeEventListener("abort", onAbort);
    // Listening must not save a process that the signal would have ended.
    if (unhandled) process.kill(process.pid, unhandled);
    return grace !== undefined;
  };
}

/** Runs a command to its end. However it ends, its whole process group ends with it. */
export async function supervise(command: Command, options: SuperviseOptions): Promise<Supervised> {
  const { cwd, env, input, seconds, signal } = options;
  if (signal?.aborted) return { ...INTERRUPTED, output: "", wasInterrupted: true };
  const stdio = [options.sharesInput ? STDIN : "ignore", "pipe", "pipe"] as const;
  const child = new Child(command, { cwd, env, input, seconds, stdio });
  const outputOf = gatherOutput(child, options);
  const stopPassing = passSignals(child, signal);
  const ending = await child.ended;
  const output = outputOf();
  const wasInterrupted = stopPassing();
  return { ...(wasInterrupted ? INTERRUPTED : ending), output, wasInterrupted };
}

/** The exit code that a shell would give. */
export function exitCodeOf({ status, signal, error, timedOut }: Ending): number {
  if (error) return errorCode(error) === "ENOENT" ? SHELL_EXIT.notFound : SHELL_EXIT.cannotRun;
  if (signal) return SHELL_EXIT.signalled + os.constants.signals[signal];
  return status ?? (timedOut ? EXIT.timeout : EXIT.interrupted);
}
