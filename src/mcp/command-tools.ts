import * as z from "zod";
import { tryText } from "../present/commands.ts";
import { resultText } from "../present/results.ts";
import { text } from "./edit-tools.ts";
import { EFFECTS, type Tool, tool } from "./tool.ts";

const timeout = z.number().min(0).optional();

export const COMMAND_TOOLS: Record<string, Tool> = {
  exec: tool(
    "As run, for what a shell command changes in a private copy.",
    EFFECTS.runsCode,
    { command: z.string(), apply: z.boolean().optional(), on: text, timeout },
    async ({ command, ...options }, { workspace, project, signal }) => {
      const { exec } = await import("../workspace/commands/exec.ts");
      const result = await exec(workspace, command, { ...options, session: project.session, signal });
      return { result, text: resultText(result, { withDiff: true }) };
    },
  ),

  try: tool(
    "Run a shell command (tests) on a private copy at id; its writes are dropped.",
    EFFECTS.runsCode,
    { id: z.string(), command: z.string(), timeout },
    async ({ id, command, ...options }, { workspace, project, signal }) => {
      const { tryOn } = await import("../workspace/commands/try.ts");
      const result = await tryOn(workspace, id, command, { ...options, session: project.session, signal });
      return { result, text: tryText(result) };
    },
  ),
};
