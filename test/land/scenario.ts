// One landing with every kind of change in it, for the tests that fail or kill it at every point.
import { makeTree, raw, readTree } from "../support/tree.ts";

export const FIRST = {
  edited: "old\n",
  "kept/deleted": raw("\0\x01"),
  "kept/other": "stays\n",
  "from/moved": { content: "moved\n", mode: 0o750 },
  becomesFolder: "file\n",
  "becomesFile/inner": "inner\n",
  link: { link: "edited" },
  mode: "mode\n",
  locked: { folder: true, mode: 0o700 },
};

export function everyKindOfChange(tx) {
  tx.write("edited", "new text\n");
  tx.remove("kept/deleted");
  tx.move("from", "to/deep");
  for (const name of ["becomesFolder", "becomesFile", "link"]) tx.remove(name);
  tx.write("becomesFolder/inner", "now inner\n");
  tx.write("becomesFile", "now a file\n");
  tx.symlink("mode", "link");
  tx.chmod("mode", 0o600);
  tx.chmod("locked", 0o750);
}

export const BEFORE = readTree(makeTree(FIRST));
export const AFTER = {
  edited: "new text\n",
  "kept/other": "stays\n",
  "to/deep/moved": { content: "moved\n", mode: 0o750 },
  "becomesFolder/inner": "now inner\n",
  becomesFile: "now a file\n",
  link: { link: "mode" },
  mode: { content: "mode\n", mode: 0o600 },
  locked: { folder: true, mode: 0o750 },
};
