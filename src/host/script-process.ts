import { setImmediate } from "node:timers/promises";
import { TxError } from "../base/error.ts";
import { entryFile } from "../base/packages.ts";
import { Child, type Ending } from "../base/programs.ts";
import { STDIN } from "../base/terminal.ts";
import { interrupted } from "../store/lock.ts";
import { readLines } from "./lines.ts";
import { REPORT_DESCRIPTOR, type ScriptAnswer, type ScriptReport, type ScriptRequest } from "./script-protocol.ts";

/** A process that runs one script. None of its descriptors is the server's, so nothing that it does reaches the protocol. */
export class ScriptProcess {
  /** Its tail is what went past the console: writes to descriptors 1 and 2, children's output, a crash's last words. */
  readonly #child: Child;
  readonly #answer: Promise<ScriptAnswer>;
  #isLanding = false;

  constructor(folder: string, isSpare: boolean) {
    const command = [process.execPath, entryFile("mcp-script"), folder, ...(isSpare ? ["spare"] : [])];
    this.#child = new Child(command, { stdio: ["pipe", "tail", "tail", "pipe"] });
    const reports = this.#child.pipes[REPORT_DESCRIPTOR]!;
    this.#answer = new Promise((resolve) => readLines(reports, (line) => this.#takeReport(line, resolve)));
  }

  get hasEnded(): boolean {
    return this.#child.hasExited;
  }

  /** A TxError is thrown only when the process gave no answer, and so may have died while it was landing. */
  async run(request: ScriptRequest, signal: AbortSignal): Promise<ScriptAnswer> {
    const stop = (): void => this.stop();
    signal.addEventListener("abort", stop);
    const input = this.#child.pipes[STDIN]!;
    input.write(JSON.stringify(request), () => input.destroy());
    const outcome = await Promise.race([this.#answer, this.#child.ended]);
    signal.removeEventListener("abort", stop);
    // Output that was written before the answer is read in the same turn of the event loop.
    await setImmediate();
    // The inspector that stops a busy script adds a line about a debugger.
    const stray = this.#child.tail.replace(/^Waiting for the debugger.*\n?/m, "");
    if ("how" in outcome) throw signal.aborted ? interrupted() : this.#death(outcome, stray);
    if (outcome.ok) return { ...outcome, output: outcome.output + stray };
    this.#child.stop();
    return { ok: false, error: { ...outcome.error, output: (outcome.error.output ?? "") + stray || undefined } };
  }

  /** A running script is killed, since it may be too busy to listen. A landing is asked to roll back. */
  stop(): void {
    if (!this.hasEnded) this.#child.kill(this.#isLanding ? "SIGTERM" : "SIGKILL");
  }

  #death({ how }: Ending, output: string): TxError {
    const stuck = /^error TIMEOUT: (.*)/m.exec(output)?.[1];
    if (stuck) return new TxError("TIMEOUT", stuck, "Mend the wait, or allow more with a longer timeout.");
    const details = { output: output || undefined };
    if (this.#isLanding) {
      const hint = "The change is whole or absent; the log tells which.";
      return new TxError("IO", `the script's process ${how} while it was landing`, hint, details);
    }
    const hint = "Look for process.kill, process.abort, or work that uses up the memory.";
    return new TxError("SCRIPT", `the script's process ${how}; nothing was written`, hint, details);
  }

  #takeReport(line: string, answer: (answer: ScriptAnswer) => void): void {
    try {
      const report = JSON.parse(line) as ScriptReport;
      if (report === "landing") this.#isLanding = true;
      else if (typeof report.ok === "boolean") answer(report);
    } catch {
      this.#child.keep(`${line}\n`);
    }
  }
}
