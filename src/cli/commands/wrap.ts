import { asTxError, errorCode, errorMessage, TxError } from "../../base/error.ts";
import { Child } from "../../base/programs.ts";
import { shellWord } from "../../base/wording.ts";
import { exitCodeOf } from "../../checks/command.ts";
import { renderSummary } from "../../change/shorten.ts";
import { beginTurn, type EndResult, endTurn } from "../../workspace/turns/turns.ts";
import { DEFAULT_QUIET_MS, record } from "../../host/recorder.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Command } from "../command.ts";
import { MESSAGE_FLAG, SESSION_FLAG } from "../flags.ts";
import { notesText } from "../../present/results.ts";
import { withProgress } from "../progress.ts";
import { isTerminal, STDERR, STDIN, STDOUT, write } from "../../base/terminal.ts";
import { QUIET_FLAG } from "./watch.ts";

const PASSED_SIGNALS = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR2"] as const;
/** A terminal sends these to the command as well, and many agents quit on a second Ctrl-C. */
const KEYBOARD_SIGNALS = ["SIGINT", "SIGQUIT"];
/** A command that ends sooner never pays for a watcher. */
const RECORD_AFTER_MS = 300;

async function runCommand(words: readonly string[], session: string, json: boolean): Promise<number> {
  const hasKeyboard = [STDIN, STDERR].some(isTerminal);
  for (const name of PASSED_SIGNALS) {
    const hasArrived = hasKeyboard && KEYBOARD_SIGNALS.includes(name);
    process.on(name, () => hasArrived || child.kill(name));
  }
  const child = new Child(words, {
    // Under --json, standard output is the one object.
    stdio: [STDIN, json ? STDERR : STDOUT, STDERR],
    env: { ...process.env, TXEDIT_SESSION: session },
    inForeground: true,
  });
  const ending = await child.ended;
  const { error } = ending;
  if (!error) return exitCodeOf(ending);
  const isMissing = errorCode(error) === "ENOENT";
  throw new TxError(
    isMissing ? "NOT_FOUND" : "IO",
    `cannot run ${words[0]}: ${isMissing ? "no such command" : errorMessage(error)}`,
    "Name a program on PATH. For a pipe or a builtin: txedit wrap -- sh -c '…'",
    { exitCode: exitCodeOf(ending) },
  );
}

/** The command owns the terminal meanwhile, so the recorder's failures wait for the end. */
async function recording<T>(workspace: Workspace, session: string, quietMs: number, work: Promise<T>): Promise<T> {
  const stop = new AbortController();
  const failures = new Set<string>();
  const onError = (error: unknown): unknown => failures.add(errorMessage(error));
  let recorder: Promise<unknown> | undefined;
  const timer = setTimeout(
    () => (recorder = record(workspace, { quietMs, signal: stop.signal, within: session, onError }).catch(onError)),
    Math.min(quietMs, RECORD_AFTER_MS),
  );
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    stop.abort();
    await recorder;
    for (const failure of failures) workspace.note(`the recorder failed: ${failure}`);
  }
}

function turnText({ id, undoId, files, notes, unknown }: EndResult): string {
  const nothing = unknown.length > 0 ? "no captured file changed, so there is no turn to undo" : "nothing changed";
  return (
    notesText(notes) +
    (id === null
      ? `# txedit: ${nothing}\n`
      : `${renderSummary(files)}# txedit turn ${id} (to revert: txedit apply ${undoId})\n`)
  );
}

export const wrapCommand: Command = {
  usage: "-- COMMAND…",
  about:
    "Run any command as one turn, so that `txedit undo` takes back what it changed. Its terminal, signals and exit code pass through.",
  arity: [0, Infinity],
  takesRest: true,
  flags: { ...MESSAGE_FLAG, ...QUIET_FLAG, ...SESSION_FLAG },
  examples: ["txedit wrap -- npx prettier --write .", "txedit wrap -m 'port to ESM' -- aider"],
  async run({ workspace, flags, json, positionals, rest }) {
    const words = [...positionals, ...rest];
    if (!words[0]) throw new TxError("USAGE", "txedit wrap needs a command", "Usage: txedit wrap -- COMMAND…");
    const quietMs = flags.number("quiet-ms") ?? DEFAULT_QUIET_MS;
    const { message = words.map(shellWord).join(" "), session = `wrap-${process.pid}-${Date.now().toString(36)}` } =
      flags.landOptions;
    const begun = await withProgress((onProgress) =>
      beginTurn(workspace, { session, message, held: true, waitMs: Infinity, onProgress }),
    );
    write(STDERR, notesText(begun.notes));
    const end = (): Promise<EndResult> =>
      withProgress((onProgress) => endTurn(workspace, { session, waitMs: Infinity, onProgress }));
    const exitCode = await recording(workspace, session, quietMs, runCommand(words, session, json)).catch(
      async (error: unknown) => {
        await end();
        throw error;
      },
    );
    for (const name of PASSED_SIGNALS) process.removeAllListeners(name);
    const result = await end().catch((thrown: unknown) => {
      const { code, message: cause, hint } = asTxError(thrown);
      throw new TxError(
        code,
        `the command ran, but its turn is still open: ${cause}`,
        `${hint} To go back to before it: txedit restore ${begun.snapshot}`,
        { exitCode },
      );
    });
    if (json) return { result: Object.assign(result, { session, exitCode }), text: "", exitCode };
    write(STDERR, turnText(result));
    return exitCode;
  },
};
