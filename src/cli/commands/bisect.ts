import { catchInterrupts, isTerminal, STDERR, write } from "../../base/terminal.ts";
import { count, printableLines } from "../../base/wording.ts";
import { bisectText } from "../../present/commands.ts";
import { bisect, type Verdict } from "../../workspace/commands/bisect.ts";
import type { Command } from "../command.ts";
import { SESSION_FLAG, TIMEOUT_FLAG } from "../flags.ts";

function showVerdict(id: string, verdict: Verdict, left: number): void {
  write(STDERR, `bisect: ${id} ${verdict} (of ${count(left, "step")} in question)\n`);
}

export const bisectCommand: Command = {
  usage: "GOOD [BAD] -- COMMAND…",
  about:
    "Find the first step at which a command fails. It must pass at GOOD, and fail at BAD or on the disk. It runs on a private copy,\nand its exit code 125 skips a step.",
  arity: [1, 2],
  takesRest: true,
  flags: { ...TIMEOUT_FLAG, ...SESSION_FLAG },
  examples: ["txedit bisect 3fa9c21e -- npm test"],
  async run({ workspace, flags, positionals: [good, bad], rest }) {
    const { timeout, session } = flags.landOptions;
    const onVerdict = isTerminal(STDERR) ? showVerdict : undefined;
    const result = await bisect(workspace, good!, rest, {
      bad,
      timeout,
      session,
      onVerdict,
      signal: catchInterrupts(),
    });
    const output = result.output && printableLines(result.output.replace(/\n?$/, "\n"));
    return { result, text: output + bisectText(result) };
  },
};
