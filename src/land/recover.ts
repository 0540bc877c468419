import path from "node:path";
import { errorMessage, EXIT, TxError } from "../base/error.ts";
import { shortList } from "../base/wording.ts";
import { ancestorsOf, type Change, type Changeset, invert, toChangeset } from "../change/changeset.ts";
import { type Entry, isLeaf, sameEntry } from "../change/entry.ts";
import { summarize } from "../store/history.ts";
import type { Store } from "../store/store.ts";
import { loadChanges, saveChanges } from "../store/stored-changes.ts";
import type { Project } from "../tree/project.ts";
import { DiskView, fitFolders } from "./disk-view.ts";
import { type LandingIo, OWNER_ACCESS } from "./io.ts";
import { temporaryPrefix, writeTree } from "./write-tree.ts";

/** A landing that has begun and not reached its commit point. */
export interface Journal {
  token: string;
  /** The blob that holds the changeset, both of whose sides are stored. */
  changes: string;
}

export const JOURNAL = "journal";

function removeTemporaries(project: Project, io: LandingIo, token: string, changes: Changeset): void {
  const view = new DiskView(project);
  for (const folder of new Set(["", ...changes.flatMap((change) => [...ancestorsOf(change.path)])])) {
    for (const name of view.names(folder))
      if (name.startsWith(temporaryPrefix(token))) io.unlink(path.join(project.root, folder, name));
  }
}

/** True when a landing or a rollback, stopped at some point, could have left `now` at this path. */
function isOurDoing(now: Entry, { before, after }: Change): boolean {
  if (now.kind === "directory" && before.kind === "directory" && after.kind === "directory") {
    return [after.mode, after.mode | OWNER_ACCESS, before.mode | OWNER_ACCESS].includes(now.mode);
  }
  if (now.kind === "directory") return before.kind === "directory" || after.kind === "directory";
  const passesThroughAbsent = isLeaf(before) !== isLeaf(after);
  return sameEntry(now, after) || (now.kind === "absent" && passesThroughAbsent);
}

/** Puts back each path that the landing changed, unless someone has edited it since. It may stop and be run again. */
export async function rollBack(
  project: Project,
  store: Store,
  io: LandingIo,
  token: string,
  changes: Changeset,
): Promise<string[]> {
  removeTemporaries(project, io, token, changes);
  const view = new DiskView(project);
  const writes = new Map<string, Change>();
  const edited = new Set<string>();
  for (const change of changes) {
    const now = view.entry(change.path);
    if (sameEntry(now, change.before)) continue;
    if (isOurDoing(now, change)) writes.set(change.path, { path: change.path, before: now, after: change.before });
    else edited.add(change.path);
  }
  for (const blocked of fitFolders(view, writes).blocked.keys()) edited.add(blocked);
  await writeTree({ root: project.root, io, token }, toChangeset(writes.values()));
  return io.record(() =>
    store.database.transaction(() => {
      store.setFact(JOURNAL, undefined);
      if (edited.size === 0) return [];
      // Their old bytes may now exist only in the store, so a plan keeps them within reach.
      const rest = toChangeset(invert(changes).filter((change) => edited.has(change.path)));
      const plan = store.steps.append({
        kind: "plan",
        message: "the rest of a rollback",
        changes: saveChanges(store.blobs, rest),
        summary: summarize([...edited]),
      });
      const kept = `edited by someone else meanwhile, and kept: ${shortList([...edited])}`;
      return [`${kept} (their earlier bytes: txedit show ${plan.id})`];
    }),
  );
}

export function rollbackUnfinished(cause: string, failure: unknown): TxError {
  return new TxError(
    "IO",
    `${cause}, and the rollback is unfinished: ${errorMessage(failure)}`,
    "Some files are still changed. Mend the cause, then run `txedit status`: any command finishes the rollback first.",
    { exitCode: EXIT.rollbackUnfinished },
  ).causedBy(failure);
}

/** Rolls back a landing whose process died. The caller holds the lock. Gives what the user should be told. */
export async function recover(project: Project, store: Store, io: LandingIo): Promise<string[]> {
  const journal = store.fact<Journal>(JOURNAL);
  if (!journal) return [];
  try {
    const changes = loadChanges(store.blobs, journal.changes);
    const notes = await rollBack(project, store, io, journal.token, changes);
    return [`an interrupted landing was rolled back: ${shortList(changes.map((change) => change.path))}`, ...notes];
  } catch (error) {
    const isDamaged = error instanceof TxError && error.code === "CORRUPT";
    if (!isDamaged) throw rollbackUnfinished("an earlier landing was interrupted", error);
    const message = `an interrupted landing cannot be rolled back: ${error.message}`;
    throw new TxError("CORRUPT", message, error.hint, { exitCode: EXIT.rollbackUnfinished });
  }
}
