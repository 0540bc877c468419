import { byteSize, count } from "../../base/wording.ts";
import { snap } from "../../workspace/history/snapshots.ts";
import type { Command } from "../command.ts";
import { MESSAGE_FLAG, SESSION_FLAG } from "../flags.ts";
import { withProgress } from "../progress.ts";

export const snapCommand: Command = {
  usage: "",
  about:
    "Take a snapshot of the whole tree, to compare with or go back to. It needs no git, and stores only what changed.",
  arity: [0, 0],
  flags: { ...MESSAGE_FLAG, ...SESSION_FLAG },
  examples: ["txedit snap -m 'before the upgrade'"],
  async run({ workspace, flags }) {
    const { message, session } = flags.landOptions;
    const result = await withProgress((onProgress) => snap(workspace, { message, session, onProgress }));
    const { id, files, bytes, unchanged } = result;
    return {
      result,
      text: `# txedit snapshot ${id}: ${count(files, "file")}, ${byteSize(bytes)}${unchanged ? ", unchanged" : ""} (to go back: txedit restore ${id})\n`,
    };
  },
};
