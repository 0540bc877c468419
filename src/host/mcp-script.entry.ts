// One script's process. It starts before its request is known, and gets ready while it waits.
import { asTxError, EXIT, withDetails } from "../base/error.ts";
import { exitProcess } from "../base/exit.ts";
import { catchInterrupts, readInput, write } from "../base/terminal.ts";
import { runScript } from "../workspace/edit/run-script.ts";
import { Workspace } from "../workspace/workspace.ts";
import { refreshed } from "./refreshed.ts";
import { REPORT_DESCRIPTOR, type ScriptReport, type ScriptRequest } from "./script-protocol.ts";
import { warmUp } from "./warm-up.ts";

const stringify = JSON.stringify;

function report(message: ScriptReport): void {
  write(REPORT_DESCRIPTOR, `${stringify(message)}\n`);
}

async function serve(folder: string, isSpare: boolean): Promise<never> {
  let workspace: Workspace | undefined;
  const fail = (thrown: unknown): never => {
    report({ ok: false, error: withDetails(asTxError(thrown), { notes: workspace?.takeNotes() }).toJSON() });
    return exitProcess(EXIT.failed);
  };
  try {
    workspace = new Workspace(folder);
    if (isSpare) await warmUp(workspace);
  } catch {
    // What is wrong may be mended before the request comes. If it is not, the request meets it again and reports it.
  }
  try {
    const input = readInput().toString();
    if (input === "") return exitProcess(EXIT.done);
    const { source, options } = JSON.parse(input) as ScriptRequest;
    workspace = refreshed(workspace, folder);
    const interrupts = new AbortController();
    const onStaged = (): void => {
      if (!options.apply) return;
      catchInterrupts(interrupts);
      report("landing");
    };
    report(
      await runScript(workspace, { source }, { ...options, signal: interrupts.signal, onStaged, onTimeout: fail }),
    );
    return exitProcess(EXIT.done);
  } catch (error) {
    return fail(error);
  }
}

void serve(process.argv[2]!, process.argv[3] === "spare");
