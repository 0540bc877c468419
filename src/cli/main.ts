import { disk } from "../base/disk.ts";
import { asTxError, errorMessage, EXIT, TxError, withDetails } from "../base/error.ts";
import { exitProcess } from "../base/exit.ts";
import { packageVersion } from "../base/packages.ts";
import { Workspace } from "../workspace/workspace.ts";
import { firstLook, parseArguments } from "./arguments.ts";
import type { Outcome } from "./command.ts";
import { errorText, notesText, problemsText } from "../present/results.ts";
import { COMMANDS } from "./registry.ts";
import { isTerminal, STDERR, STDIN, STDOUT, write } from "../base/terminal.ts";

function changeFolder(folder: string): void {
  try {
    process.chdir(folder);
  } catch (error) {
    throw new TxError(
      "USAGE",
      `cannot change to ${folder}: ${errorMessage(error).replace(/, chdir.*/, "")}`,
      "Give -C a folder that exists.",
    );
  }
}

function plainOutcome(key: string, text: string): Outcome {
  return { result: { ok: true, [key]: text.trimEnd() }, text };
}

/** Parses one command line, runs it, prints the outcome and ends the process. */
export async function main(args: readonly string[]): Promise<never> {
  const { word, json, version } = firstLook(args);
  let workspace: Workspace | undefined;

  const fail = (thrown: unknown): never => {
    const error = withDetails(asTxError(thrown), { notes: workspace?.takeNotes() });
    if (json) write(STDOUT, `${JSON.stringify({ ok: false, error })}\n`);
    else write(STDERR, errorText(error.toJSON()));
    // The inspector that stopped the script would add a line about a debugger.
    if (error.code === "TIMEOUT") disk.closeSync(STDERR);
    return exitProcess(error.exitCode);
  };

  const dispatch = async (): Promise<Outcome | number> => {
    const help = (): Promise<typeof import("./help.ts")> => import("./help.ts");
    if (version && !word) return plainOutcome("version", `${packageVersion()}\n`);
    if (word?.value === "help") return main([...args.toSpliced(word.index, 1), "--help"]);
    const isNamed = word !== undefined && Object.hasOwn(COMMANDS, word.value);
    const name = isNamed ? word.value : "run";
    const command = await COMMANDS[name]!();
    const { flags, positionals, rest } = parseArguments(name, command, isNamed ? args.toSpliced(word.index, 1) : args);
    if (flags.has("help") || (args.length === 0 && isTerminal(STDIN)))
      return plainOutcome(
        "help",
        isNamed ? (await help()).commandHelp(name, command) : await (await help()).overview(),
      );
    for (const folder of flags.all("directory")) changeFolder(folder);
    return command.run({
      flags,
      positionals,
      rest,
      json,
      fail,
      get workspace() {
        return (workspace ??= new Workspace(process.cwd(), {
          onWait: (message) => write(STDERR, notesText([message])),
        }));
      },
    });
  };

  try {
    if (
      word &&
      /^[a-z][a-z-]*$/.test(word.value) &&
      word.value !== "help" &&
      !Object.hasOwn(COMMANDS, word.value) &&
      !disk.existsSync(word.value)
    ) {
      throw new TxError(
        "USAGE",
        `"${word.value}" is neither a command nor a script file`,
        `The commands are: ${Object.keys(COMMANDS).join(", ")}.`,
      );
    }
    const outcome = await dispatch();
    if (typeof outcome === "number") return exitProcess(outcome);
    const notes = [...(outcome.result.notes ?? []), ...(workspace?.takeNotes() ?? [])];
    if (json) write(STDOUT, `${JSON.stringify(notes.length > 0 ? { ...outcome.result, notes } : outcome.result)}\n`);
    else {
      write(STDERR, notesText(notes) + problemsText(outcome.result.problems));
      write(STDOUT, outcome.text);
    }
    return exitProcess(outcome.exitCode ?? EXIT.done);
  } catch (error) {
    if (word?.value !== "hook") return fail(error);
    // An agent may take any output or exit code of a hook for a refusal.
    (await import("../agents/hook.ts")).logFailure("hook", error);
    return exitProcess(EXIT.done);
  }
}
