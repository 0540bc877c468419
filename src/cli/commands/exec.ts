import { catchInterrupts, STDERR, write } from "../../base/terminal.ts";
import { exec } from "../../workspace/commands/exec.ts";
import type { Command } from "../command.ts";
import { editOptions, editOutcome } from "../edit-outcome.ts";
import { EDIT_FLAGS } from "../flags.ts";

export const execCommand: Command = {
  usage: "-- COMMAND…",
  about:
    "Run any command on a private copy, and print what it changed as a diff with an id. Standard input passes through.\nNothing is written without --apply. It is no sandbox.",
  arity: [0, Infinity],
  takesRest: true,
  flags: EDIT_FLAGS,
  examples: [
    "txedit exec -- npx prettier --write .",
    "txedit exec --apply -- python3 - <<'PY'\nopen('a.txt', 'a').write('more\\n')\nPY",
  ],
  async run(invocation) {
    const { workspace, flags, json, positionals, rest } = invocation;
    const result = await exec(workspace, [...positionals, ...rest], {
      ...editOptions(flags),
      signal: catchInterrupts(),
      sharesInput: true,
      // Standard output is the diff's.
      onOutput: json ? undefined : (bytes) => write(STDERR, bytes),
    });
    return editOutcome(invocation, result, true);
  },
};
