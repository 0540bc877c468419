import { logText } from "../../present/history.ts";
import { log } from "../../workspace/history/inspect.ts";
import { styled } from "../colour.ts";
import type { Command } from "../command.ts";
import { SESSION_FLAG } from "../flags.ts";

export const logCommand: Command = {
  usage: "[PATH]",
  about:
    "List plans, landings, turns and snapshots, newest first. A dot marks a step inside a turn. Landed plans show only as their landings. With PATH, only the steps that touched it, through its moves.",
  arity: [0, 1],
  flags: {
    limit: { short: "n", value: "N", help: "the newest N steps (50; 0 for all)" },
    session: { ...SESSION_FLAG.session!, help: "only this agent session's steps" },
  },
  examples: ["txedit log", "txedit log src/app.ts", "txedit log -n 0 --json"],
  async run({ workspace, flags, positionals: [path] }) {
    const result = await log(workspace, { path, limit: flags.number("limit"), session: flags.text("session") });
    return { result, text: logText(result, flags.has("session"), styled) };
  },
};
