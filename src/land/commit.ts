import { asTxError } from "../base/error.ts";
import type { NewStep, Step } from "../store/steps.ts";
import type { Store } from "../store/store.ts";
import { saveChanges } from "../store/stored-changes.ts";
import type { Project } from "../tree/project.ts";
import type { LandingIo } from "./io.ts";
import type { Prepared } from "./prepare.ts";
import { type Journal, JOURNAL, rollBack, rollbackUnfinished } from "./recover.ts";
import { writeTree } from "./write-tree.ts";

export interface CommitOptions {
  io: LandingIo;
  signal?: AbortSignal;
  note: (text: string) => void;
}

/**
 * The only code that writes to the user's tree. The caller holds the lock. The commit point is the last transaction,
 * which appends the step and clears the journal. Everything before it can be rolled back from the journal.
 */
export async function commit(
  project: Project,
  store: Store,
  { changes }: Prepared,
  step: Omit<NewStep, "changes" | "undoId">,
  { io, signal, note }: CommitOptions,
): Promise<Step> {
  const transaction = <T>(work: () => T): T => {
    try {
      return io.record(() => store.database.transaction(work));
    } catch (error) {
      throw asTxError(error);
    }
  };
  const journal = transaction((): Journal => {
    const begun = { token: store.steps.newId(), changes: saveChanges(store.blobs, changes, { verify: true }) };
    store.setFact(JOURNAL, begun);
    return begun;
  });
  // The files are about to be replaced, and both a rollback and the diff need what they held.
  for (const { path, before, after } of changes)
    for (const entry of [before, after])
      if (entry.kind === "file") entry.content.rereadFrom((hash) => store.blobs.get(hash!, path));
  try {
    await writeTree({ root: project.root, io, token: journal.token, signal, note }, changes);
    return transaction(() => {
      store.setFact(JOURNAL, undefined);
      return store.steps.append({ ...step, changes: journal.changes, undoId: store.steps.newId() });
    });
  } catch (error) {
    const failure = asTxError(error);
    const notes = await rollBack(project, store, io, journal.token, changes).catch((second: unknown) => {
      throw rollbackUnfinished(failure.message, second);
    });
    notes.forEach(note);
    throw failure;
  }
}
