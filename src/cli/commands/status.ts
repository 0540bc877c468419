import { statusText } from "../../present/history.ts";
import { status } from "../../workspace/history/inspect.ts";
import { styled } from "../colour.ts";
import type { Command } from "../command.ts";

export const statusCommand: Command = {
  usage: "",
  about: "Show the root, the store and what it saves, open turns, failed hooks, the last step and the plans that wait.",
  arity: [0, 0],
  flags: {},
  examples: ["txedit status"],
  async run({ workspace }) {
    const result = await status(workspace);
    return { result, text: statusText(result, styled) };
  },
};
