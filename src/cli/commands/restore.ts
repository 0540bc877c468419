import { TxError } from "../../base/error.ts";
import { count, printable } from "../../base/wording.ts";
import { renderSummary } from "../../change/shorten.ts";
import { defaultMoment, restore, type RestoreOptions, restoreTo } from "../../workspace/land/restore.ts";
import type { Command, Invocation, Outcome } from "../command.ts";
import { editOutcome } from "../edit-outcome.ts";
import { LAND_FLAGS } from "../flags.ts";
import { notesText } from "../../present/results.ts";
import { withProgress } from "../progress.ts";
import { ask, catchInterrupts, personIsPresent, STDERR, write } from "../../base/terminal.ts";

const ONLY_IN_PLACE = ["dry-run", "keep-new", "on-conflict", "verify", "typecheck", "output"];

async function intoFolder({ workspace, flags, positionals: [id] }: Invocation): Promise<Outcome> {
  const stray = ONLY_IN_PLACE.find((name) => flags.has(name));
  if (stray)
    throw new TxError(
      "USAGE",
      `--to does not go with --${stray}`,
      "Leave one of them out. `txedit show ID --files` lists what --to would write.",
    );
  const result = await restoreTo(workspace, id, flags.text("to")!, flags.viewOptions);
  return {
    result,
    text: `# txedit wrote ${count(result.files, "file")} of ${result.id} to ${printable(result.folder)}\n`,
  };
}

/** Shows what would change and asks. It gives the moment that was shown, since a newer snapshot may be taken while the person reads. */
async function confirmed(
  { workspace, positionals: [given] }: Invocation,
  options: RestoreOptions,
): Promise<string | undefined> {
  const { forecast } = await import("../../workspace/land/forecast.ts");
  const { counted } = await import("../../workspace/history/comparison.ts");
  const id = given ?? (await defaultMoment(workspace));
  const { files, pairs, notes } = await withProgress((onProgress) =>
    forecast(workspace, { ...options, kind: "restore", id, onProgress }),
  );
  if (files.length === 0) return given;
  write(STDERR, notesText(notes) + renderSummary(files.map((file) => counted(file, pairs))));
  if (/^y(es)?$/.test(ask(`Restore ${count(files.length, "file")} to ${id}? [y/N]`))) return id;
  throw new TxError("CONFLICT", "cancelled; nothing was written", "To restore only some files, add --include GLOB.");
}

export const restoreCommand: Command = {
  usage: "[ID]",
  about:
    "Make the tree match a snapshot, the newest by default. It never merges: it snapshots first, and prints an undo id.",
  arity: [0, 1],
  flags: {
    "keep-new": { help: "leave the files that were made since" },
    to: { value: "DIR", help: "rebuild that moment in an empty folder instead" },
    yes: { short: "y", help: "do not ask at a terminal" },
    ...LAND_FLAGS,
    "on-conflict": { value: "skip", help: "leave the files that changed since the newest snapshot" },
  },
  examples: [
    "txedit restore",
    "txedit restore 3fa9c21e --include src/app.ts",
    "txedit restore 3fa9c21e --to ../as-it-was",
  ],
  async run(invocation) {
    const { workspace, flags, json, positionals } = invocation;
    if (flags.has("to")) return intoFolder(invocation);
    const options = { ...flags.landOptions, keepNew: flags.has("keep-new") };
    const id =
      options.dryRun || json || flags.has("yes") || !personIsPresent()
        ? positionals[0]
        : await confirmed(invocation, options);
    return editOutcome(
      invocation,
      await withProgress((onProgress) =>
        restore(workspace, id, { ...options, onProgress, beforeWriting: invocation.sayNow, signal: catchInterrupts() }),
      ),
    );
  },
};
