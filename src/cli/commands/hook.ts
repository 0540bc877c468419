import { runHook } from "../../agents/hook.ts";
import { HOOK_AGENTS } from "../../agents/hooks/events.ts";
import { EXIT } from "../../base/error.ts";
import type { Command } from "../command.ts";
import { isTerminal, readInput, STDIN } from "../../base/terminal.ts";

export const hookCommand: Command = {
  usage: HOOK_AGENTS.join("|"),
  about:
    "Record an agent's turns from its hook events on standard input. It always exits 0 in silence; `txedit status` shows its failures.",
  arity: [1, 1],
  flags: {},
  examples: [`echo '{"hook_event_name":"UserPromptSubmit","session_id":"s1","prompt":"tidy up"}' | txedit hook claude`],
  async run({ flags, positionals: [agent] }) {
    await runHook(
      agent!,
      isTerminal(STDIN) ? "" : readInput().toString(),
      flags.has("directory") ? process.cwd() : undefined,
    );
    return EXIT.done;
  },
};
