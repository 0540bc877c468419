import { disk } from "../base/disk.ts";
import { errorMessage, EXIT, TxError, withDetails } from "../base/error.ts";
import { exitProcess } from "../base/exit.ts";
import { packageVersion } from "../base/packages.ts";
import { Workspace } from "../workspace/workspace.ts";
import { type FirstLook, firstLook, parseArguments } from "./arguments.ts";
import type { Outcome } from "./command.ts";
import { errorText, notesText, problemsText } from "../present/results.ts";
import { COMMANDS } from "./registry.ts";
import { isTerminal, STDERR, STDIN, STDOUT, write } from "../base/terminal.ts";

let workspace: Workspace | undefined;
const said = new Set<string>();

function sayNow(notes: readonly string[]): void {
  write(STDERR, notesText(notes.filter((note) => !said.has(note))));
  for (const note of notes) said.add(note);
}

function changeFolder(folder: string): void {
  try {
    process.chdir(folder);
  } catch (error) {
    const cause = errorMessage(error).replace(/, chdir.*/, "");
    throw new TxError("USAGE", `cannot change to ${folder}: ${cause}`, "Give -C a folder that exists.");
  }
}

function plainOutcome(key: string, text: string): Outcome {
  return { result: { ok: true, [key]: text.trimEnd() }, text };
}

/** A first word that is no command names a script, but one that looks like a command and is no file is a slip. */
function assertNotMistyped(word: string): void {
  if (!/^[a-z][a-z-]*$/.test(word) || disk.existsSync(word)) return;
  const hint = `The commands are: ${Object.keys(COMMANDS).join(", ")}.`;
  throw new TxError("USAGE", `"${word}" is neither a command nor a script file`, hint);
}

async function dispatch(args: readonly string[], { word, json, version }: FirstLook): Promise<Outcome | number> {
  if (version && !word) return plainOutcome("version", `${packageVersion()}\n`);
  if (word?.value === "help") return main([...args.toSpliced(word.index, 1), "--help"]);
  const isNamed = word !== undefined && Object.hasOwn(COMMANDS, word.value);
  if (word && !isNamed) assertNotMistyped(word.value);
  const name = isNamed ? word.value : "run";
  const command = await COMMANDS[name]!();
  const given = parseArguments(name, command, isNamed ? args.toSpliced(word.index, 1) : args);
  if (given.flags.has("help") || (args.length === 0 && isTerminal(STDIN))) {
    const { commandHelp, overview } = await import("./help.ts");
    return plainOutcome("help", isNamed ? commandHelp(name, command) : await overview());
  }
  for (const folder of given.flags.all("directory")) if (folder !== command.noFolder) changeFolder(folder);
  const onWait = (message: string): void => write(STDERR, notesText([message]));
  return command.run({
    ...given,
    json,
    sayNow: (notes) => json || sayNow(notes),
    fail: (error) => fail(error, json),
    get workspace() {
      return (workspace ??= new Workspace(process.cwd(), { onWait }));
    },
  });
}

function finish({ result, text, exitCode = EXIT.done }: Outcome, json: boolean): never {
  const notes = [...(result.notes ?? []), ...(workspace?.takeNotes() ?? [])];
  if (json) write(STDOUT, `${JSON.stringify(notes.length > 0 ? { ...result, notes } : result)}\n`);
  else {
    sayNow(notes);
    write(STDERR, problemsText(result.problems));
    for (const part of typeof text === "object" && "parts" in text ? text.parts : [text]) write(STDOUT, part);
  }
  return exitProcess(exitCode);
}

function fail(thrown: unknown, json: boolean): never {
  const error = withDetails(thrown, { notes: workspace?.takeNotes() });
  if (json) write(STDOUT, `${JSON.stringify({ ok: false, error })}\n`);
  else write(STDERR, errorText(error.toJSON()));
  // The inspector that stopped the script would add a line about a debugger.
  if (error.code === "TIMEOUT") disk.closeSync(STDERR);
  return exitProcess(error.exitCode);
}

/** Parses one command line, runs it, prints the outcome and ends the process. */
export async function main(args: readonly string[]): Promise<never> {
  const look = firstLook(args);
  try {
    const outcome = await dispatch(args, look);
    return typeof outcome === "number" ? exitProcess(outcome) : finish(outcome, look.json);
  } catch (error) {
    if (look.word?.value !== "hook") return fail(error, look.json);
    // An agent may take any output or exit code of a hook for a refusal.
    (await import("../agents/hook.ts")).logFailure("hook", error);
    return exitProcess(EXIT.done);
  }
}
