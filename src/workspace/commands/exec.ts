import { EXIT, TxError, withDetails } from "../../base/error.ts";
import { notesOf } from "../../base/finding.ts";
import type { Command } from "../../base/programs.ts";
import { clip } from "../../base/wording.ts";
import type { Checkout } from "../../checkout/checkout.ts";
import { commandText, SHELL_EXIT } from "../../checks/command.ts";
import { type Start, startOf } from "../edit/draft.ts";
import { type Made, proposeChanges } from "../edit/propose.ts";
import type { EditOptions } from "../options.ts";
import type { EditResult } from "../result.ts";
import type { Workspace } from "../workspace.ts";
import { assertIsCommand, type CommandOptions, type Ran, runInCopy } from "./run-in-copy.ts";

export interface ExecOptions extends EditOptions, CommandOptions {}

const SHOWN_COMMAND_LENGTH = 200;

function madeBy(ran: Ran, checkout: Checkout): Made {
  const { changes, findings, notes } = checkout.changes();
  return { changes, findings: [...ran.findings, ...findings], notes: [...ran.notes, ...notes] };
}

/** Keeps what a failed command had changed as a plan. A draft that it started from goes on waiting. */
async function failure(
  workspace: Workspace,
  start: Start,
  made: Made,
  ran: Ran,
  options: ExecOptions,
  shown: string,
): Promise<TxError> {
  const { message, session } = options;
  const beside = { ...start, draft: start.draft && { ...start.draft, id: undefined } };
  const plan =
    made.changes.length > 0 ? await proposeChanges(workspace, beside, made, { message, session }) : undefined;
  const mend = ran.timedOut ? "Run it again with a longer --timeout." : "Mend the command and run it again.";
  const kept = plan?.id ? ` What it had changed is kept as a plan: txedit show ${plan.id}` : "";
  const isMissing = ran.error !== undefined || ran.status === SHELL_EXIT.notFound;
  const hint = isMissing ? "Name a program on PATH. For a pipe or a builtin: txedit exec -- sh -c '…'" : mend;
  return new TxError(ran.timedOut ? "TIMEOUT" : "COMMAND", `\`${shown}\` ${ran.how}; nothing landed`, hint + kept, {
    ...(plan?.id && { id: plan.id }),
    ...(ran.wasInterrupted && { exitCode: EXIT.interrupted }),
  });
}

/** Runs a command on a private copy. What it changes there becomes a plan like any other. */
export async function exec(workspace: Workspace, command: Command, given: ExecOptions = {}): Promise<EditResult> {
  assertIsCommand(command, "txedit exec -- COMMAND…");
  const shown = clip(commandText(command), SHOWN_COMMAND_LENGTH);
  const options = { ...given, message: given.message ?? shown };
  const start = await startOf(workspace, options);
  // What was passed on as it came is not given a second time.
  const outputOf = (ran: Ran): string => (options.onOutput ? "" : ran.output);
  const { ran, made } = await runInCopy({ workspace, view: start.view, command, options }, (ran, checkout) => {
    try {
      return { ran, made: madeBy(ran, checkout) };
    } catch (error) {
      throw withDetails(error, { output: outputOf(ran), notes: [...ran.notes, ...notesOf(ran.findings)] });
    }
  });
  try {
    if (ran.status !== 0) throw await failure(workspace, start, made, ran, options, shown);
    return { ...(await proposeChanges(workspace, start, made, options)), output: outputOf(ran) };
  } catch (error) {
    throw withDetails(error, { output: outputOf(ran), notes: [...made.notes, ...notesOf(made.findings)] });
  }
}
