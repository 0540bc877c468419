import { type ChildProcess, spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { errorMessage, TxError } from "../base/error.ts";
import { entryFile } from "../base/packages.ts";
import { interrupted } from "../store/lock.ts";
import { REPORT_DESCRIPTOR, type ScriptAnswer, type ScriptReport, type ScriptRequest } from "./script-protocol.ts";

const HAS_GROUPS = process.platform !== "win32";
const KEPT_STRAY_OUTPUT = 4000;
/** Something that the script started may outlive it and hold its pipes open. */
const DRAIN_MS = 200;

/** A process that runs one script. None of its descriptors is the server's, so nothing that it does reaches the protocol. */
export class ScriptProcess {
  readonly #child: ChildProcess;
  /** The answer, or how the process ended without one. */
  readonly #outcome: Promise<ScriptAnswer | string>;
  #isLanding = false;
  #hasEnded = false;
  /** What went past the console: writes to descriptors 1 and 2, the output of children, and a crash's last words. */
  #stray = "";

  constructor(folder: string, isSpare: boolean) {
    const args = [entryFile("mcp-script"), folder, ...(isSpare ? ["spare"] : [])];
    const child = (this.#child = spawn(process.execPath, args, {
      stdio: ["pipe", "pipe", "pipe", "pipe"],
      detached: HAS_GROUPS,
      windowsHide: true,
    }));
    this.#outcome = new Promise((resolve) => {
      child.on("error", (error) => {
        this.#hasEnded = true;
        resolve(`could not start (${errorMessage(error)})`);
      });
      child.on("exit", (code, signal) => {
        this.#hasEnded = true;
        const timer = setTimeout(() => child.stdio.forEach((stream) => stream?.destroy()), DRAIN_MS);
        child.on("close", () => {
          clearTimeout(timer);
          resolve(signal ? `was killed by ${signal}` : `ended with code ${code}`);
        });
      });
      if (child.pid !== undefined) this.#listen(resolve);
    });
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  /** A TxError is thrown only when the process gave no answer, and so may have died while it was landing. */
  async run(request: ScriptRequest, signal: AbortSignal): Promise<ScriptAnswer> {
    const stop = (): void => this.stop();
    signal.addEventListener("abort", stop);
    this.#child.stdin?.end(JSON.stringify(request));
    const outcome = await this.#outcome.finally(() => signal.removeEventListener("abort", stop));
    if (typeof outcome !== "string" && outcome.ok) return { ...outcome, output: outcome.output + this.#stray };
    this.#signal("SIGKILL");
    // The inspector that stops a busy script adds a line about a debugger.
    const output = this.#stray.replace(/^Waiting for the debugger.*\n?/m, "");
    if (typeof outcome !== "string")
      return { ok: false, error: { ...outcome.error, output: (outcome.error.output ?? "") + output || undefined } };
    if (signal.aborted) throw interrupted();
    const stuck = /^error TIMEOUT: (.*)/m.exec(output)?.[1];
    if (stuck) throw new TxError("TIMEOUT", stuck, "Mend the wait, or allow more with a longer timeout.");
    throw this.#isLanding
      ? new TxError(
          "IO",
          `the script's process ${outcome} while it was landing`,
          "The change is whole or absent; the log tells which.",
          { output: output || undefined },
        )
      : new TxError(
          "SCRIPT",
          `the script's process ${outcome}; nothing was written`,
          "Look for process.kill, process.abort, or work that uses up the memory.",
          { output: output || undefined },
        );
  }

  /** A running script is killed, since it may be too busy to listen. A landing is asked to roll back. */
  stop(): void {
    if (!this.#hasEnded) this.#signal(this.#isLanding ? "SIGTERM" : "SIGKILL");
  }

  #signal(name: NodeJS.Signals): void {
    const { pid } = this.#child;
    try {
      if (pid !== undefined && HAS_GROUPS) process.kill(-pid, name);
      else this.#child.kill(name);
    } catch {
      // It has gone already, with all that it started.
    }
  }

  #listen(answer: (answer: ScriptAnswer | string) => void): void {
    const { stdin, stdout, stderr, stdio } = this.#child;
    const reports = stdio[REPORT_DESCRIPTOR] as Readable;
    // A broken pipe means that the process has died, which its exit reports.
    for (const stream of [stdin, stdout, stderr, reports]) stream!.on("error", () => {});
    for (const stream of [stdout, stderr])
      stream!
        .setEncoding("utf8")
        .on("data", (text: string) => (this.#stray = (this.#stray + text).slice(-KEPT_STRAY_OUTPUT).toWellFormed()));
    let pending = "";
    reports.setEncoding("utf8").on("data", (text: string) => {
      const lines = text.split("\n");
      lines[0] = pending + lines[0];
      pending = lines.pop()!;
      for (const line of lines) {
        try {
          const report = JSON.parse(line) as ScriptReport;
          if (report === "landing") this.#isLanding = true;
          // Output that was written before the answer is read in the same turn of the event loop.
          else if (typeof report.ok === "boolean") setImmediate(answer, report);
        } catch {
          this.#stray = `${this.#stray}${line}\n`.slice(-KEPT_STRAY_OUTPUT);
        }
      }
    });
  }
}
