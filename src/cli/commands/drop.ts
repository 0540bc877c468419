import { TxError } from "../../base/error.ts";
import { drop } from "../../workspace/upkeep/upkeep.ts";
import type { Command } from "../command.ts";
import { upkeepOutcome } from "./gc.ts";

export const dropCommand: Command = {
  usage: "ID… | --all",
  about: "Forget steps for good, with the content that only they hold. The project's files stay as they are.",
  arity: [0, Infinity],
  flags: { all: { help: "forget this project's whole history" } },
  examples: ["txedit drop 3fa9c21e 77b0d4a2", "txedit drop --all"],
  async run({ workspace, flags, positionals }) {
    if (flags.has("all") && positionals.length > 0)
      throw new TxError("USAGE", "--all does not go with ids", "Give the ids alone, or --all alone.");
    return upkeepOutcome(await drop(workspace, flags.has("all") ? "all" : positionals));
  },
};
