// Without a namespace a command can still reach the project. What changes there meanwhile becomes a step to undo.
import { type Finding, findingsFor } from "../../base/finding.ts";
import { clip } from "../../base/wording.ts";
import { type Changeset, significant } from "../../change/changeset.ts";
import { diffFiles } from "../../change/file-diff.ts";
import { lineTotals } from "../../change/file-summary.ts";
import { compareTrees, withEntries, withMoves } from "../../snapshot/compare.ts";
import type { Capture } from "../../snapshot/scan.ts";
import { summarize } from "../../store/history.ts";
import { LANDING_KINDS, type Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { saveChanges } from "../../store/stored-changes.ts";
import { Trees } from "../../store/trees.ts";
import { gitStateOf } from "../../tree/git-state.ts";
import { appendSnapshot, capture, snapshotOf } from "../history/capture.ts";
import type { Workspace } from "../workspace.ts";

const KEPT_COMMAND_LENGTH = 200;

/** What differs from the start, and no landing or turn since then answers for. */
function unaccounted(store: Store, start: Step, now: Capture): Changeset {
  const trees = new Trees(store.blobs);
  const recorded = store.steps.since(start.seq, [...LANDING_KINDS, "turn"]).flatMap((step) => store.changesOf(step));
  const expected = withEntries(trees, start.tree!, new Map(recorded.map(({ path, after }) => [path, after])));
  return withMoves(compareTrees(trees, expected, now.tree).changes);
}

function record(
  { project }: Workspace,
  store: Store,
  start: Step,
  now: Capture,
  fields: Pick<Step, "message" | "session">,
): Finding[] {
  const changes = unaccounted(store, start, now);
  const paths = significant(changes).map(({ path }) => path);
  if (paths.length === 0) return [];
  const end = store.steps.newId();
  const { undoId } = store.steps.append({
    ...fields,
    kind: "turn",
    undoId: store.steps.newId(),
    tree: now.tree,
    git: gitStateOf(project.root),
    changes: saveChanges(store.blobs, changes),
    summary: summarize(paths, lineTotals(diffFiles(changes).map(({ summary }) => summary))),
    turn: { start: start.id, end, base: start.tree, git: start.git, unclaimed: paths, others: [] },
  });
  appendSnapshot({ project, store }, now, { id: end, session: fields.session, precaution: true });
  const what = "changed in the real project while the command ran, by it or by someone else";
  return findingsFor("reached-project", paths, `${what} (to revert: txedit apply ${undoId})`);
}

/** Takes a snapshot. The function that it gives records what has changed since. */
export async function watchProject(
  workspace: Workspace,
  command: string,
  { session, signal }: { session?: string; signal?: AbortSignal },
): Promise<() => Promise<Finding[]>> {
  const { project } = workspace;
  const start = await workspace.exclusively(
    async (store) => {
      const books = { project, store, trees: new Trees(store.blobs) };
      return snapshotOf(books, await capture(workspace, store), { session, precaution: true });
    },
    { signal },
  );
  const message = `changed during: ${clip(command, KEPT_COMMAND_LENGTH)}`;
  return () =>
    workspace.exclusively(async (store) => {
      const now = await capture(workspace, store, { against: start.tree });
      if (now.tree === start.tree) return [];
      return store.database.transaction(() => record(workspace, store, start, now, { message, session }));
    });
}
