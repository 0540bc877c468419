import { TxError } from "../../base/error.ts";
import { shortList } from "../../base/wording.ts";
import { ancestorsOf, type Changeset } from "../../change/changeset.ts";
import { type Entry, isLeaf, sameEntry } from "../../change/entry.ts";
import { compareTrees, withEntries, withMoves } from "../../snapshot/compare.ts";
import { LANDING_KINDS, type Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { Trees } from "../../store/trees.ts";
import type { GitState } from "../../tree/git-state.ts";
import type { Workspace } from "../workspace.ts";

/** The whole tree at one point of history. */
export interface Moment {
  id: string;
  step: Step;
  tree: string;
  git?: GitState;
  /** Set when no snapshot was taken then: says how the tree was worked out. */
  derived?: string;
  /** The paths that changed about then, and whose state at that very moment nothing tells. `tree` has them as unknown. */
  unknown: string[];
}

/** What the history says of the tree on one side of a moment: a snapshot, and the landings between the two. */
interface Evidence {
  snapshot: Step | undefined;
  entries: Map<string, Entry>;
}

const NOT_KNOWN: Entry = { kind: "unknown", reason: "it changed about then, and no snapshot was taken" };

/** The newest snapshot, apart from those that restores took first: else a second `restore` would take back the first. */
export function newestSnapshot(store: Store): Step | undefined {
  for (let before: number | undefined; ;) {
    const [step] = store.steps.list({ kinds: ["snapshot"], limit: 1, before });
    if (!step?.precaution) return step;
    before = step.seq;
  }
}

export function noSnapshot(): TxError {
  return new TxError(
    "NOT_FOUND",
    "this project has no snapshot yet",
    "Take one with `txedit snap`, or name a step from `txedit log`.",
  );
}

/** The last snapshot up to the step numbered `last`, and what the landings since have left. */
export function evidenceBefore(store: Store, last = Number.MAX_SAFE_INTEGER - 1): Evidence {
  const snapshot = store.steps.newestWithTree(last);
  const landings = store.steps.since(snapshot?.seq ?? 0, LANDING_KINDS, last);
  const changes = landings.flatMap((landing) => store.changesOf(landing));
  return { snapshot, entries: new Map(changes.map(({ path, after }) => [path, after])) };
}

/** The first snapshot after that step, and what the landings before it found. */
function evidenceAfter(store: Store, last: number): Evidence {
  const [snapshot] = store.steps.since(last, ["snapshot", "turn"]);
  const landings = store.steps.since(last, LANDING_KINDS).filter(({ seq }) => seq < (snapshot?.seq ?? Infinity));
  const changes = landings.toReversed().flatMap((landing) => store.changesOf(landing));
  return { snapshot, entries: new Map(changes.map(({ path, before }) => [path, before])) };
}

/** The tree as the history last knew it, up to the step numbered `last`. Undefined before the first snapshot. */
export function recordedTree(store: Store, trees: Trees, last?: number): string | undefined {
  const { snapshot, entries } = evidenceBefore(store, last);
  return snapshot && withEntries(trees, snapshot.tree!, entries);
}

/** What a snapshot found changed that no earlier step had recorded. */
export function changesFoundBy(store: Store, snapshot: Step, trees = new Trees(store.blobs)): Changeset {
  const recorded = recordedTree(store, trees, snapshot.seq - 1);
  return recorded === undefined ? [] : withMoves(compareTrees(trees, recorded, snapshot.tree!).changes);
}

/** The first sight of each path after a moment, with the time of its last write where that is known and late. */
async function laterSight(workspace: Workspace, trees: Trees, after: Evidence, since: number, known?: string) {
  const { capture, writtenSince } = await import("./capture.ts");
  const onDisk = (): Promise<{ tree: string }> =>
    workspace.exclusively((held) => capture(workspace, held, { against: known }));
  const seen = after.snapshot?.tree ?? (await onDisk()).tree;
  const times = new Map(after.snapshot ? after.snapshot.written : writtenSince(workspace.project, trees, seen, since));
  const hasTimes = !after.snapshot || after.snapshot.written !== undefined;
  const writtenAt = (path: string): number | undefined => {
    const entry = after.entries.get(path);
    if (entry) return entry.kind === "file" ? entry.writtenAt : undefined;
    return times.get(path) ?? (hasTimes && trees.nodeAt(seen, path) ? 0 : undefined);
  };
  return {
    tree: withEntries(trees, seen, after.entries),
    writtenAt,
    suspects: [...times.keys(), ...after.entries.keys()],
  };
}

/**
 * A landing knows its own paths. Any other path held what it is next seen to hold, if its time of writing is earlier
 * than the landing, or if it was last seen to hold the same. Otherwise it changed at some time between the two sights.
 */
async function derive(workspace: Workspace, store: Store, trees: Trees, step: Step, inverse: boolean) {
  const last = inverse ? step.seq - 1 : step.seq;
  const before = evidenceBefore(store, last);
  const after = evidenceAfter(store, last);
  for (const change of store.changesOf(step))
    for (const { entries } of [before, after]) entries.set(change.path, inverse ? change.before : change.after);
  const earlier = before.snapshot && withEntries(trees, before.snapshot.tree!, before.entries);
  store.database.transaction(() => trees.save());
  const later = await laterSight(workspace, trees, after, step.time, earlier);
  const entryIn = (tree: string, path: string): Entry => trees.entryOf(trees.nodeAt(tree, path), path);
  const differs = (path: string): boolean =>
    !before.entries.has(path) || !sameEntry(before.entries.get(path)!, entryIn(later.tree, path));
  const suspects = earlier
    ? compareTrees(trees, earlier, later.tree)
        .changes.filter((change) => isLeaf(change.before) || change.after.kind !== "directory")
        .map(({ path }) => path)
    : later.suspects.filter((path) => differs(path) && (before.entries.has(path) || later.writtenAt(path)));
  const doubtful = new Set(suspects.filter((path) => (later.writtenAt(path) ?? Infinity) > step.time));
  const unknown = [...doubtful].filter((path) => ![...ancestorsOf(path)].some((folder) => doubtful.has(folder))).sort();
  const source = before.snapshot ?? after.snapshot;
  return {
    tree: withEntries(trees, later.tree, new Map(unknown.map((path) => [path, NOT_KNOWN]))),
    source: source ? `${source.kind} ${source.id}` : "the disk",
    unknown,
  };
}

/** A snapshot; the moment just after a landing or a turn; or, by its undo id, the moment just before. */
export async function momentOf(workspace: Workspace, store: Store, trees: Trees, given: string): Promise<Moment> {
  const { step, inverse } = store.steps.resolve(given);
  const id = inverse ? step.undoId! : step.id;
  if (step.kind === "plan")
    throw new TxError("USAGE", `${id} is a plan, not a moment in the tree's history`, `To see it: txedit show ${id}`);
  const git = inverse && step.turn ? step.turn.git : step.git;
  const exact = inverse ? step.turn?.base : step.tree;
  if (exact !== undefined) return { id, step, git, tree: exact, unknown: [] };
  const { tree, source, unknown } = await derive(workspace, store, trees, step, inverse);
  const rest =
    unknown.length > 0
      ? `; what these held at that moment is unknown, so they are left out: ${shortList(unknown)}`
      : "";
  return {
    id,
    step,
    git,
    tree,
    unknown,
    derived: `${id} is no snapshot, so its files are derived from ${source} and the landings between${rest}`,
  };
}
