import { renderSummary } from "../../change/shorten.ts";
import { diffWithPatch } from "../../workspace/history/snapshots.ts";
import type { Command } from "../command.ts";
import { writeOutputFile } from "../edit-outcome.ts";
import { VIEW_FLAGS } from "../flags.ts";
import { patchOutcome } from "./show.ts";

const SUMMARY_ROWS = 200;

export const diffCommand: Command = {
  usage: "[ID [ID]]",
  about:
    "List what changed since the last turn began, since ID, or between two ids. An id is a snapshot, or the moment after a turn or a landing.",
  arity: [0, 2],
  flags: {
    patch: { help: "print the whole patch, which `git apply` takes" },
    ...VIEW_FLAGS,
    stat: { help: "list every file, however many" },
  },
  examples: ["txedit diff", "txedit diff 3fa9c21e --patch --include src", "txedit diff 3fa9c21e 77b0d4a2"],
  async run(invocation) {
    const {
      workspace,
      flags,
      json,
      positionals: [from, to],
    } = invocation;
    const { result, patch } = await diffWithPatch(workspace, from, to, flags.viewOptions);
    if (flags.has("output")) writeOutputFile(invocation, patch());
    else if (flags.has("patch")) return patchOutcome(result, patch(), json);
    const span = `from ${result.from} to ${result.to ?? "the disk"}`;
    if (result.files.length === 0) return { result, text: `# txedit: nothing changed ${span}\n` };
    return {
      result,
      text: `${renderSummary(result.files, flags.has("stat") ? Infinity : SUMMARY_ROWS)}# txedit diff ${span} (--patch shows the text)\n`,
    };
  },
};
