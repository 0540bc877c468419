import path from "node:path";
import { TxError } from "../../base/error.ts";
import { printable, shortList } from "../../base/wording.ts";
import { type Changeset, invert, select, significant, toChangeset } from "../../change/changeset.ts";
import { ABSENT, isLeaf } from "../../change/entry.ts";
import { writeCopy } from "../../land/write-copy.ts";
import { compareTrees } from "../../snapshot/compare.ts";
import type { OnProgress } from "../../snapshot/scan.ts";
import type { UnknownPath } from "../../snapshot/survey.ts";
import { lossNotes, movedIn } from "../../snapshot/uncaptured.ts";
import { enclosingTurn } from "../../store/open-turns.ts";
import type { Store } from "../../store/store.ts";
import { isIgnored, Trees } from "../../store/trees.ts";
import { storesFolder } from "../../tree/project.ts";
import { realPathOfNearest } from "../../tree/real-path.ts";
import { isInside, isReservedName } from "../../tree/root.ts";
import { collectIfDue } from "../upkeep/auto-gc.ts";
import { appendSnapshot, capture, currentSnapshot, unknownNotes } from "../history/capture.ts";
import { chosenPaths, filterChanges, isFiltered } from "../filter.ts";
import { land, type Landing } from "./landing.ts";
import { type Moment, momentOf, newestSnapshot, noSnapshot } from "../history/moments.ts";
import type { ApplyOptions, FilterOptions } from "../options.ts";
import type { EditResult } from "../result.ts";
import type { Workspace } from "../workspace.ts";

export interface RestoreOptions extends ApplyOptions {
  /** Leave the files that were made since. */
  keepNew?: boolean;
  onProgress?: OnProgress;
}

export interface RestoreToResult {
  ok: true;
  id: string;
  folder: string;
  /** How many files and symlinks were written. */
  files: number;
  unknown: UnknownPath[];
  notes: string[];
}

function targetOf(workspace: Workspace, store: Store, trees: Trees, id: string | undefined): Promise<Moment> {
  const wanted = id ?? newestSnapshot(store)?.id;
  if (wanted === undefined) throw noSnapshot();
  return momentOf(workspace, store, trees, wanted);
}

function without(changes: Changeset, isLeft: (path: string) => boolean, why: string, notes: string[]): Changeset {
  const left = significant(changes)
    .map((change) => change.path)
    .filter(isLeft);
  if (left.length === 0) return changes;
  notes.push(`${why}: ${shortList(left)}`);
  return select(changes, (file) => !isLeft(file));
}

/** A filter that picks only files which are as they were is no mistake; one that picks no file at all is. */
function filtered(
  workspace: Workspace,
  trees: Trees,
  target: Moment,
  changes: Changeset,
  options: FilterOptions,
  notes: string[],
): Changeset {
  if (!isFiltered(options)) return changes;
  const picks = (paths: string[]): boolean => chosenPaths(workspace.project, paths, options).length > 0;
  if (picks(significant(changes).map((change) => change.path)))
    return filterChanges(workspace.project, changes, options, notes);
  if (picks([...trees.walk(target.tree)].map(([file]) => file))) return [];
  throw new TxError(
    "NO_MATCH",
    `--include and --exclude match no file on disk or in ${target.id}`,
    `\`txedit show ${target.id} --files\` lists its files.`,
  );
}

async function restoration(
  workspace: Workspace,
  store: Store,
  id: string | undefined,
  options: RestoreOptions,
): Promise<Landing> {
  const trees = new Trees(store.blobs);
  const target = await targetOf(workspace, store, trees, id);
  if (target.derived) store.database.transaction(() => trees.save());
  const now = await capture(workspace, store, { against: target.tree, onProgress: options.onProgress });
  const { changes: all, blind } = compareTrees(trees, now.tree, target.tree);
  const notes = target.derived ? [target.derived] : [];
  let changes = filtered(workspace, trees, target, all, options, notes);
  if (options.keepNew) {
    const made = new Set(changes.filter(({ after }) => after.kind === "absent").map((change) => change.path));
    changes = without(changes, (file) => made.has(file), "made since, and kept", notes);
  }
  const newest = options.onConflict === "skip" ? newestSnapshot(store) : undefined;
  if (newest) {
    const unsaved = new Set(compareTrees(trees, newest.tree!, now.tree).changes.map((change) => change.path));
    changes = without(
      changes,
      (file) => unsaved.has(file),
      `changed since the newest snapshot (${newest.id}), and skipped`,
      notes,
    );
  }
  const vanished = chosenPaths(
    workspace.project,
    blind.filter(({ before }) => before === undefined).map((one) => one.path),
    options,
  );
  const unseen = chosenPaths(
    workspace.project,
    [...new Set([...blind, ...now.unknown].map((one) => one.path))],
    options,
  ).filter((file) => !vanished.includes(file));
  if (unseen.length > 0)
    notes.push(`not captured then or now (ignored, too large or unreadable), so left alone: ${shortList(unseen)}`);
  const removed = changes.filter(({ before, after }) => isLeaf(before) && !isLeaf(after)).map((change) => change.path);
  if (removed.length > 0)
    notes.push(`made since, so removed (the undo id brings them back; --keep-new leaves them): ${shortList(removed)}`);
  notes.push(...lossNotes(vanished, movedIn(workspace.project.root, invert(all), target.step.time), removed));
  if (!options.dryRun && changes.length > 0 && !currentSnapshot(store, now.tree)) {
    const { session } = options;
    appendSnapshot(store, now, {
      message: `before restoring ${target.id}`,
      session,
      parent: enclosingTurn(store, session)?.id,
      precaution: true,
    });
  }
  if (id === undefined && all.length === 0)
    notes.push(
      `${target.id} is the newest snapshot; \`txedit undo\` takes back the last turn, and \`txedit log\` lists older ones`,
    );
  const message = `back to ${target.id}${target.step.message ? ` (${target.step.message})` : ""}`;
  return { changes, restores: target.id, merges: false, command: `txedit restore ${target.id}`, message, notes };
}

/** Makes the tree match a moment, the newest snapshot by default. It never merges, and snapshots first. */
export async function restore(workspace: Workspace, id?: string, options: RestoreOptions = {}): Promise<EditResult> {
  if (options.onConflict === "markers")
    throw new TxError(
      "USAGE",
      "a restore never merges, so it has no conflict markers to write",
      "Use --on-conflict=skip, or `txedit undo`, which merges.",
    );
  const result = await land(workspace, (store) => restoration(workspace, store, id, options), options);
  collectIfDue(workspace);
  return result;
}

/** Rebuilds a moment in a folder that is empty or missing. The project and its history stay as they are. */
export async function restoreTo(
  workspace: Workspace,
  id: string | undefined,
  dir: string,
  options: FilterOptions = {},
): Promise<RestoreToResult> {
  const { project } = workspace;
  const folder = realPathOfNearest(path.resolve(project.cwd, dir));
  if (folder.split(path.sep).some(isReservedName) || isInside(storesFolder(project), folder)) {
    throw new TxError(
      "OUTSIDE_ROOT",
      `${printable(dir)} belongs to git or to txedit's store, which txedit never changes`,
      "Name another folder.",
    );
  }
  return workspace.exclusively(async (store) => {
    const trees = new Trees(store.blobs);
    const target = await targetOf(workspace, store, trees, id);
    const nodes = [...trees.walk(target.tree)];
    const all = toChangeset(
      nodes
        .filter(([, node]) => node[0] !== "unknown")
        .map(([file, node]) => ({ path: file, before: ABSENT, after: trees.entryOf(node, file) })),
    );
    const unknown = nodes
      .filter(([, node]) => node[0] === "unknown" && !isIgnored(node))
      .map(([file, node]) => ({ path: file, reason: node[1] }));
    const notes = [...(target.derived ? [target.derived] : []), ...unknownNotes(unknown)];
    const changes = filterChanges(project, all, options, notes);
    await writeCopy(folder, changes, workspace.io, store.steps.newId(), (text) => notes.push(text));
    return {
      ok: true,
      id: target.id,
      folder,
      files: changes.filter(({ after }) => isLeaf(after)).length,
      unknown,
      notes: [...workspace.takeNotes(), ...notes],
    };
  });
}
