import { count, printable } from "../../base/wording.ts";
import { entryOf } from "../../workspace/history/inspect.ts";
import type { SnapResult } from "../../workspace/history/snapshots.ts";
import { DEFAULT_QUIET_MS, record } from "../../host/recorder.ts";
import type { Command } from "../command.ts";
import type { Flags } from "../flags.ts";
import { errorText, notesText } from "../../present/results.ts";
import { withProgress } from "../progress.ts";
import { catchInterrupts, STDERR, STDOUT, write } from "../../base/terminal.ts";
import { logRow } from "../../present/history.ts";
import { styled } from "../colour.ts";

export const QUIET_FLAG: Flags = {
  "quiet-ms": { value: "MS", help: `take a snapshot when the tree has rested this long (${DEFAULT_QUIET_MS})` },
};

export const watchCommand: Command = {
  usage: "",
  about:
    "Take a snapshot whenever the tree has changed and come to rest, until Ctrl-C. While it runs, hooks ask it instead of scanning.",
  arity: [0, 0],
  flags: QUIET_FLAG,
  examples: ["txedit watch", "txedit watch --quiet-ms 5000"],
  async run({ workspace, flags, json }) {
    const snapshots: string[] = [];
    const said = new Set<string>();
    const sayOnce = (text: string): void => void (said.has(text) || (said.add(text), write(STDERR, text)));
    const onSnapshot = async ({ id, notes }: SnapResult): Promise<void> => {
      if (snapshots.push(id) === 1) write(STDERR, `watching ${printable(workspace.project.root)} (Ctrl-C stops)\n`);
      for (const note of [...notes, ...workspace.takeNotes()]) sayOnce(notesText([note]));
      if (!json) write(STDOUT, logRow(await entryOf(workspace, id), styled));
    };
    const quietMs = flags.number("quiet-ms");
    await withProgress((onProgress) =>
      record(workspace, {
        quietMs,
        signal: catchInterrupts(),
        onSnapshot,
        onError: (error) => sayOnce(errorText(error.toJSON())),
        onProgress,
      }),
    );
    const result = { ok: true, snapshots };
    return { result, text: `# txedit took ${count(snapshots.length, "snapshot")}\n` };
  },
};
