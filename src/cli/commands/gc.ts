import { logFailure } from "../../agents/hook.ts";
import { byteSize, count } from "../../base/wording.ts";
import { gc, type UpkeepResult } from "../../workspace/upkeep/upkeep.ts";
import type { Command, Outcome } from "../command.ts";
import { withProgress } from "../progress.ts";

export function upkeepOutcome(result: UpkeepResult): Outcome {
  const { removed, kept, freedBytes, bytes } = result;
  return {
    result,
    text: `# txedit removed ${count(removed.length, "step")} and freed ${byteSize(freedBytes)}; the store has ${count(kept, "step")} in ${byteSize(bytes)}\n`,
  };
}

export const gcCommand: Command = {
  usage: "",
  about:
    "Remove old steps and give their space back. It keeps the newest 500 steps and the last 30 days, and runs by itself once a day or past gc.maxBytes.",
  arity: [0, 0],
  flags: {
    keep: { value: "N", help: "keep just the newest N steps, whatever their age" },
    auto: { help: "as the automatic run: quicker, and it always keeps the newest change" },
  },
  examples: ["txedit gc", "txedit gc --keep 20"],
  async run({ workspace, flags }) {
    const [keep, auto] = [flags.number("keep"), flags.has("auto")];
    try {
      return upkeepOutcome(await withProgress((onProgress) => gc(workspace, { keep, auto, onProgress })));
    } catch (error) {
      // Nobody reads what the daily run prints.
      if (auto) logFailure("the daily gc", error, ".", { isHarmless: true });
      throw error;
    }
  },
};
