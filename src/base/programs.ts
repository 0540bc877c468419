// Every child process starts here.
import type ChildProcess from "node:child_process";
import type Net from "node:net";
import { type Channel, closeChannel, privateFile, realPipes } from "./channels.ts";
import { disk, withRealDisk } from "./disk.ts";
import { errorCode, errorMessage } from "./error.ts";
import { loadPackage } from "./packages.ts";
import { programsNamed } from "./search-path.ts";

/** A program with its arguments, or a line for the shell. */
export type Command = readonly string[] | string;

export interface Ending {
  /** The exit code. Null unless the command ran and ended by itself. */
  status: number | null;
  signal?: NodeJS.Signals | null;
  /** Why it could not start. */
  error?: unknown;
  timedOut?: boolean;
  /** Completes a sentence about the command, as in "exited with 1". */
  how: string;
}

export interface ChildOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** The whole of standard input. */
  input?: string | Uint8Array;
  /** By descriptor: one of ours, a stream in `pipes`, or output for `tail`. By default all output is for `tail`. */
  stdio?: readonly (number | "ignore" | "pipe" | "tail")[];
  seconds?: number;
  signal?: AbortSignal;
  /** Waits for the end of the output, until the time is up, even where the command has left that to another process. */
  needsWholeOutput?: boolean;
  /** Leaves the command in this process's group, with the terminal. What it starts may then outlive it. */
  inForeground?: boolean;
}

const PARSER_SECONDS = 30;
const TAIL_LENGTH = 4000;
/** Something that the command started may outlive it and hold its pipes open. */
const DRAIN_MS = 200;
const isWindows = (): boolean => process.platform === "win32";

export const INTERRUPTED: Ending = { status: null, how: "was interrupted" };

function timedOut(seconds: number): Ending {
  return { status: null, timedOut: true, how: `did not finish in ${seconds} s` };
}

function unstarted(error: unknown): Ending {
  return { status: null, error, how: `could not start (${errorMessage(error)})` };
}

function exited(status: number | null, signal: NodeJS.Signals | null): Ending {
  return { status, signal, how: signal ? `was killed by ${signal}` : `exited with ${status}` };
}

type Starter = Pick<typeof ChildProcess, "spawn" | "spawnSync">;

/** Node cannot start a .cmd or .bat file. cross-spawn hands one to cmd.exe, with its arguments quoted. */
function starter(): Starter {
  if (!isWindows()) return loadPackage<Starter>("node:child_process");
  const { spawn, sync } = loadPackage<Starter & { sync: Starter["spawnSync"] }>("cross-spawn");
  return { spawn, spawnSync: sync };
}

/** Left to itself, Windows prefers a program in the current folder to the one on PATH. */
function located(name: string): string {
  return isWindows() ? (programsNamed(name)[0] ?? name) : name;
}

function start(command: Command, options: ChildProcess.SpawnOptions): ChildProcess.ChildProcess {
  if (typeof command === "string") return withRealDisk(() => starter().spawn(command, { ...options, shell: true }));
  return withRealDisk(() => starter().spawn(located(command[0]!), command.slice(1), options));
}

function signalGroup(leader: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-leader, signal);
  } catch {
    // All of the group has ended.
  }
}

/** Runs a program that ends soon, and blocks until it has. */
export function runSync(
  [program = "", ...args]: readonly string[],
  { cwd, env, input, seconds }: Pick<ChildOptions, "cwd" | "env" | "input"> & { seconds: number },
): Ending & { stdout: Buffer; stderr: Buffer } {
  const files: Channel[] = [];
  try {
    for (const content of [input, "", ""]) files.push(privateFile(content));
    const [stdin, stdout, stderr] = files as [Channel, Channel, Channel];
    const stdio = [stdin.reader, stdout.writer, stderr.writer];
    const options = { cwd, env, stdio, timeout: seconds * 1000, detached: !isWindows(), windowsHide: true };
    const { pid, error, status, signal } = withRealDisk(() =>
      starter().spawnSync(located(program), args, { ...options, killSignal: "SIGKILL" }),
    );
    if (pid && options.detached) signalGroup(pid, "SIGKILL");
    if (error && errorCode(error) !== "ETIMEDOUT") throw error;
    const ending = error ? timedOut(seconds) : exited(status, signal);
    return { ...ending, stdout: disk.readFileSync(stdout.reader), stderr: disk.readFileSync(stderr.reader) };
  } catch (error) {
    return { ...unstarted(error), stdout: Buffer.alloc(0), stderr: Buffer.alloc(0) };
  } finally {
    files.forEach(closeChannel);
  }
}

/** This process's environment, without the variables that make an interpreter load other code. */
function parserEnvironment(): NodeJS.ProcessEnv {
  const env = { ...process.env };
  for (const name of ["BASH_ENV", "ENV", "NODE_OPTIONS", "NODE_EXTRA_CA_CERTS"]) delete env[name];
  return env;
}

/** Runs a parser on `input`. */
export function runParser(
  program: string,
  args: readonly string[],
  input: string,
  cwd?: string,
): Ending & { stdout: string; stderr: string } {
  const result = runSync([program, ...args], { cwd, input, env: parserEnvironment(), seconds: PARSER_SECONDS });
  return { ...result, stdout: result.stdout.toString(), stderr: result.stderr.toString() };
}

/** As `runParser`, while this process goes on. It gives what the parser printed, however it ended or failed to start. */
export async function startParser(program: string, args: readonly string[], input: string): Promise<string> {
  let output: Channel | undefined;
  try {
    output = privateFile();
    const stdio = ["ignore", output.writer, "ignore"] as const;
    await new Child([program, ...args], { input, stdio, env: parserEnvironment(), seconds: PARSER_SECONDS }).ended;
    return disk.readFileSync(output.reader, "utf8");
  } catch {
    return "";
  } finally {
    if (output) closeChannel(output);
  }
}

/** Starts a program that is meant to outlive this process. `onFailure` is told how it failed, if this process lasts. */
export function startDetached(command: Command, onFailure: (ending: Ending) => void, cwd?: string): void {
  start(command, { cwd, stdio: "ignore", detached: true, windowsHide: true })
    .on("error", (error) => onFailure(unstarted(error)))
    .on("exit", (status, signal) => status && onFailure(exited(status, signal)))
    .unref();
}

/** None where Node's own must do: on a system whose sandboxes allow them, and where there is no mkfifo. */
function pipesIfPossible(amount: number): Channel[] {
  if (amount === 0 || process.platform !== "linux") return [];
  const [mkfifo = "/usr/bin/mkfifo"] = programsNamed("mkfifo");
  try {
    return realPipes(amount, (args) => withRealDisk(() => starter().spawnSync(mkfifo, args, { stdio: "ignore" })));
  } catch {
    return [];
  }
}

/** A running command, in a process group of its own. However the command ends, the whole group ends with it. */
export class Child {
  /** Settles once the output is read and the group is killed. It never rejects. */
  readonly ended: Promise<Ending>;
  /** The streams that `stdio` asked for, by descriptor. To end standard input, destroy it: `end` is a socket call. */
  readonly pipes: Net.Socket[] = [];
  /** The end of the output. */
  tail = "";
  hasExited = false;
  /** Set at the end: whether the command read all of `input`. */
  hasReadInput = false;
  readonly #options: ChildOptions;
  readonly #process: ChildProcess.ChildProcess;
  #stoppedAs: Ending | undefined;

  constructor(command: Command, options: ChildOptions = {}) {
    this.#options = options;
    const input = options.input === undefined ? undefined : privateFile(options.input);
    try {
      this.#process = this.#start(command, input);
    } catch (error) {
      if (input) closeChannel(input);
      this.pipes.forEach((pipe) => pipe.destroy());
      throw error;
    }
    this.ended = this.#supervise(input);
  }

  /** Passes a signal on to the whole group. */
  kill(signal: NodeJS.Signals): void {
    const { pid } = this.#process;
    if (pid === undefined) return;
    if (this.#options.inForeground) this.#process.kill(signal);
    else if (!isWindows()) signalGroup(pid, signal);
    // Windows has no groups, and can find a process's children only while it lives.
    else if (!this.hasExited) runSync(["taskkill", "/pid", String(pid), "/t", "/f"], { seconds: PARSER_SECONDS });
  }

  /** Ends the command at once. */
  stop(ending = INTERRUPTED): void {
    if (this.#stoppedAs) return;
    this.#stoppedAs = ending;
    this.kill("SIGKILL");
    this.pipes.forEach((pipe) => pipe.destroy());
  }

  /** Adds to the tail. */
  keep(text: string): void {
    this.tail = (this.tail + text).slice(-TAIL_LENGTH).toWellFormed();
  }

  /** Lets this process exit while the command runs. */
  unref(): void {
    this.#process.unref();
    this.pipes.forEach((pipe) => pipe.unref());
  }

  #start(command: Command, input: Channel | undefined): ChildProcess.ChildProcess {
    const { cwd, env, inForeground, stdio: wanted = ["ignore", "tail", "tail"] } = this.#options;
    const stdio = wanted.map((kind) => (kind === "tail" ? "pipe" : kind));
    if (input) stdio[0] = input.reader;
    const piped = [...stdio.keys()].filter((descriptor) => stdio[descriptor] === "pipe");
    const { Socket } = loadPackage<typeof Net>("node:net");
    const childEnds = pipesIfPossible(piped.length).map(({ reader, writer }, index) => {
      const descriptor = piped[index]!;
      const isInput = descriptor === 0;
      this.pipes[descriptor] = new Socket({ fd: isInput ? writer : reader, readable: !isInput, writable: isInput });
      return (stdio[descriptor] = isInput ? reader : writer);
    });
    try {
      const detached = !inForeground && !isWindows();
      const child = start(command, { cwd, env, stdio, detached, windowsHide: !inForeground });
      for (const descriptor of piped) {
        // Out of descriptors, Node makes no streams.
        const pipe = (this.pipes[descriptor] ??= (child.stdio?.[descriptor] as Net.Socket) ?? new Socket());
        // A broken pipe means that the command has died, which its ending tells better.
        pipe.on("error", () => {});
        if (wanted[descriptor] === "tail") pipe.setEncoding("utf8").on("data", (text: string) => this.keep(text));
      }
      return child;
    } finally {
      for (const end of childEnds) disk.closeSync(end);
    }
  }

  async #supervise(input: Channel | undefined): Promise<Ending> {
    const { seconds, signal } = this.#options;
    const timer = seconds ? setTimeout(() => this.stop(timedOut(seconds)), seconds * 1000) : undefined;
    const interrupt = (): void => this.stop();
    signal?.addEventListener("abort", interrupt);
    if (signal?.aborted) interrupt();
    const ending = await new Promise<Ending>((resolve) => {
      this.#process.on("error", (error) => resolve(unstarted(error)));
      this.#process.on("exit", (status, killedBy) => resolve(exited(status, killedBy)));
    });
    this.hasExited = true;
    if (!ending.error) await this.#drain();
    clearTimeout(timer);
    signal?.removeEventListener("abort", interrupt);
    this.stop(ending);
    if (input) {
      // The command shares this descriptor's position.
      this.hasReadInput = disk.readSync(input.reader, Buffer.alloc(1)) === 0;
      closeChannel(input);
    }
    return this.#stoppedAs!;
  }

  async #drain(): Promise<void> {
    const open = this.pipes.slice(1).filter((pipe) => !pipe.destroyed);
    let timer: NodeJS.Timeout | undefined;
    await new Promise((resolve) => {
      void Promise.all(open.map((pipe) => new Promise((closed) => pipe.once("close", closed)))).then(resolve);
      // On a busy machine the timer can come first, so the event loop gets one more turn to read.
      if (!this.#options.needsWholeOutput) timer = setTimeout(() => setImmediate(resolve), DRAIN_MS);
    });
    clearTimeout(timer);
  }
}
