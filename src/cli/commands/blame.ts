import { blameText } from "../../present/blame.ts";
import { blame } from "../../workspace/history/blame.ts";
import { styled } from "../colour.ts";
import type { Command } from "../command.ts";

export const blameCommand: Command = {
  usage: "PATH",
  about: "Give each line of a file the step, session and message that wrote it.",
  arity: [1, 1],
  flags: { lines: { short: "L", value: "RANGE", help: "only these lines, such as 25 or 25-30" } },
  examples: ["txedit blame src/app.ts", "txedit blame src/app.ts -L 25-30 --json"],
  async run({ workspace, flags, positionals: [file] }) {
    const result = await blame(workspace, file!, { lines: flags.text("lines") });
    return { result, text: blameText(result, styled) };
  },
};
