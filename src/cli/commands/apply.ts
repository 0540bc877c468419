import { TxError } from "../../base/error.ts";
import type { ConflictPolicy } from "../../land/prepare.ts";
import { apply, redo, undo } from "../../workspace/land/apply.ts";
import type { ApplyOptions } from "../../workspace/options.ts";
import type { EditResult } from "../../workspace/result.ts";
import type { Command, Invocation, Outcome } from "../command.ts";
import { editOutcome } from "../edit-outcome.ts";
import { LAND_FLAGS } from "../flags.ts";
import { ask, catchInterrupts, personIsPresent, STDERR, write } from "../../base/terminal.ts";

const ANSWERS: Record<string, ConflictPolicy> = { s: "skip", m: "markers", o: "overwrite" };

/** Lands, and where that meets a conflict, asks the person at the terminal what to do about it. */
async function landOrAsk(
  invocation: Invocation,
  work: (options: ApplyOptions) => Promise<EditResult>,
): Promise<Outcome> {
  const { flags, json } = invocation;
  const options = { ...flags.landOptions, beforeWriting: invocation.sayNow, signal: catchInterrupts() };
  try {
    return editOutcome(invocation, await work(options));
  } catch (error) {
    // A conflict that comes with a merged plan needs a look, not an answer.
    const isQuestion = error instanceof TxError && error.code === "CONFLICT" && error.details.id === undefined;
    const mayAsk = !options.onConflict && !options.dryRun && !json;
    if (!isQuestion || !mayAsk || !personIsPresent()) throw error;
    process.removeAllListeners("SIGINT");
    write(STDERR, `${error.message}\n`);
    const answer = ask("[s]kip those files, write conflict [m]arkers, [o]verwrite them, or [c]ancel?");
    const onConflict = ANSWERS[answer.charAt(0)];
    if (!onConflict) throw new TxError("CONFLICT", "cancelled; nothing was written", error.hint);
    return editOutcome(invocation, await work({ ...options, onConflict, signal: catchInterrupts() }));
  }
}

export const applyCommand: Command = {
  usage: "ID",
  about:
    "Land a plan or an undo id, all or nothing, and print a new undo id. Files that changed meanwhile are merged where that is safe.",
  arity: [1, 1],
  flags: LAND_FLAGS,
  examples: ["txedit apply 3fa9c21e", "txedit apply 3fa9 --include 'src/**' --verify 'npm test'"],
  run: (invocation) =>
    landOrAsk(invocation, (options) => apply(invocation.workspace, invocation.positionals[0]!, options)),
};

export const undoCommand: Command = {
  usage: "[ID]",
  about:
    "Take back the newest landing or turn, or the one named. Later edits that do not overlap are kept. Repeat it to walk back.",
  arity: [0, 1],
  flags: { all: { help: "take back what others changed during the turn too" }, ...LAND_FLAGS },
  examples: ["txedit undo", "txedit undo 3fa9c21e --include src/app.ts --dry-run"],
  run: (invocation) =>
    landOrAsk(invocation, (options) =>
      undo(invocation.workspace, invocation.positionals[0], { ...options, all: invocation.flags.has("all") }),
    ),
};

export const redoCommand: Command = {
  usage: "",
  about: "Take back the newest undo. Repeat it to walk forward.",
  arity: [0, 0],
  flags: LAND_FLAGS,
  examples: ["txedit redo", "txedit redo --dry-run"],
  run: (invocation) => landOrAsk(invocation, (options) => redo(invocation.workspace, options)),
};
