import { runHook } from "../../agents/hook.ts";
import { HOOK_AGENTS } from "../../agents/hooks/events.ts";
import { EXIT } from "../../base/error.ts";
import type { Command } from "../command.ts";

export const hookCommand: Command = {
  usage: HOOK_AGENTS.join("|"),
  about:
    "Record an agent's turns from its hook events on standard input. It always exits 0; `txedit status` shows its failures.",
  arity: [1, 1],
  flags: { "all-tools": { help: "these hooks report every tool that may write, both before and after" } },
  examples: [`echo '{"hook_event_name":"UserPromptSubmit","session_id":"s1","prompt":"tidy up"}' | txedit hook claude`],
  async run({ flags, positionals: [agent = ""] }) {
    const folder = flags.has("directory") ? process.cwd() : undefined;
    await runHook(agent, { folder, reportsAllTools: flags.has("all-tools") });
    return EXIT.done;
  },
};
