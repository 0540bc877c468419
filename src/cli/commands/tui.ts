import { TxError } from "../../base/error.ts";
import { Workspace } from "../../workspace/workspace.ts";
import type { Command } from "../command.ts";
import { catchInterrupts, isTerminal, STDIN, STDOUT, usesColour } from "../../base/terminal.ts";

export const tuiCommand: Command = {
  usage: "",
  about:
    "Browse the timeline, files and diffs in the terminal, and apply, restore, undo or redo from there. ? lists the keys.",
  arity: [0, 0],
  flags: {},
  examples: ["txedit tui"],
  async run(invocation) {
    if (invocation.json || !isTerminal(STDIN) || !isTerminal(STDOUT) || process.env.TERM === "dumb") {
      throw new TxError(
        "USAGE",
        "txedit tui needs a terminal, and prints no JSON",
        "`txedit log` lists the same steps, and `txedit show ID` prints one's diff.",
      );
    }
    // The usual workspace prints a note while it waits for the lock, which would tear the screen.
    return (await import("../../tui/run.ts")).runTui(new Workspace(process.cwd()), {
      signal: catchInterrupts(),
      usesColour: usesColour(STDOUT),
    });
  },
};
