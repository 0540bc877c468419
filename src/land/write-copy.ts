import path from "node:path";
import { disk } from "../base/disk.ts";
import { TxError } from "../base/error.ts";
import { printable } from "../base/wording.ts";
import type { Changeset } from "../change/changeset.ts";
import type { LandingIo } from "./io.ts";
import { writeTree } from "./write-tree.ts";

/** Builds a tree in a folder that is empty or missing. There is nothing to lose there, so it needs no journal. */
export async function writeCopy(
  folder: string,
  changes: Changeset,
  io: LandingIo,
  token: string,
  note: (text: string) => void,
): Promise<void> {
  const stats = disk.statSync(folder, { throwIfNoEntry: false });
  if (stats && (!stats.isDirectory() || disk.readdirSync(folder).length > 0)) {
    const hint = "Name a folder that is empty or does not exist yet.";
    throw new TxError("EXISTS", `${printable(folder)} is not an empty folder`, hint);
  }
  const made = disk.mkdirSync(folder, { recursive: true });
  try {
    await writeTree({ root: folder, io, token, note }, changes);
  } catch (error) {
    // Half a copy would pass for a whole one.
    const ours = new Set(changes.map((change) => change.path));
    for (const name of disk.readdirSync(folder))
      if (ours.has(name) || name.includes(token))
        disk.rmSync(path.join(folder, name), { recursive: true, force: true });
    if (made !== undefined && disk.readdirSync(folder).length === 0) disk.rmdirSync(folder);
    throw error;
  }
}
