// What changed that no landing or turn accounts for: what a snapshot found, and what is on the disk now.
import { type Changeset, toChangeset } from "../../change/changeset.ts";
import type { Entry } from "../../change/entry.ts";
import { compareTrees, withEntries, withMoves } from "../../snapshot/compare.ts";
import { assertIsProject } from "../../snapshot/guards.ts";
import { openTurns } from "../../store/open-turns.ts";
import { LANDING_KINDS, type Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { Trees } from "../../store/trees.ts";
import type { Workspace } from "../workspace.ts";
import { capture, writtenSince } from "./capture.ts";
import { changesFoundBy, evidenceBefore, recordedTree } from "./moments.ts";
import { compareWith } from "./snapshots.ts";

export interface Unrecorded {
  changes: Changeset;
  notes: string[];
  /** No snapshot came before, so the changes may not be all, and they cannot be taken back. */
  isIncomplete?: true;
}

const NOT_RECORDED: Entry = { kind: "unknown", reason: "no snapshot was taken before it was written" };
const NO_EARLIER_SNAPSHOT =
  "No snapshot came before this. For a file that no step wrote, txedit can tell only that it was written, " +
  "and cannot tell that it was deleted. `txedit snap` or `txedit studio --watch` records the whole tree.";

/** Before the first snapshot, the landings know their own paths, and a time of writing gives away any other. */
function sinceLandings(
  trees: Trees,
  tree: string,
  landed: Map<string, Entry>,
  written: [string, number][],
): Unrecorded {
  const known = withMoves(compareTrees(trees, withEntries(trees, tree, landed), tree).changes);
  const listed = new Set([...landed.keys(), ...known.map(({ path }) => path)]);
  const others = written
    .filter(([path]) => !listed.has(path))
    .map(([path]) => ({ path, before: NOT_RECORDED, after: trees.entryOf(trees.nodeAt(tree, path), path) }));
  return { changes: toChangeset([...known, ...others]), notes: [NO_EARLIER_SNAPSHOT], isIncomplete: true };
}

export function foundBySnapshot(store: Store, snapshot: Step, trees = new Trees(store.blobs)): Unrecorded {
  if (!snapshot.written) return { changes: changesFoundBy(store, snapshot, trees), notes: [] };
  return sinceLandings(trees, snapshot.tree!, evidenceBefore(store, snapshot.seq - 1).entries, snapshot.written);
}

/** The disk against what the history last knew. A turn is no step until it ends, so all that it has done so far counts. */
export async function foundOnDisk(workspace: Workspace): Promise<Unrecorded> {
  const { project } = workspace;
  assertIsProject(project);
  workspace.reloadSettings();
  // Under one lock, so that a landing cannot come between the two sides.
  return workspace.exclusively(async (store) => {
    const trees = new Trees(store.blobs);
    const recorded = openTurns(store)[0]?.base ?? recordedTree(store, trees);
    if (recorded !== undefined) return compareWith(workspace, trees, recorded);
    const landed = evidenceBefore(store).entries;
    const named = [...landed].filter(([, { kind }]) => kind !== "directory").map(([path]) => path);
    const { tree } = await capture(workspace, store, { named });
    const [first] = store.steps.since(0, LANDING_KINDS);
    return sinceLandings(trees, tree, landed, first ? writtenSince(project, trees, tree, first.time) : []);
  });
}
