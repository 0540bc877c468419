import { aboutGit } from "./left-behind.ts";
import path from "node:path";
import { TxError } from "../../base/error.ts";
import { printable } from "../../base/wording.ts";
import { type Finding, type FindingCode, findingsFor } from "../../base/finding.ts";
import { type Changeset, invert, select, significant, toChangeset } from "../../change/changeset.ts";
import { ABSENT, isLeaf } from "../../change/entry.ts";
import { writeCopy } from "../../land/write-copy.ts";
import { type Blind, compareTrees } from "../../snapshot/compare.ts";
import type { Capture, OnProgress } from "../../snapshot/scan.ts";
import type { UnknownPath } from "../../snapshot/survey.ts";
import { losses, movedIn } from "../../snapshot/uncaptured.ts";
import { enclosingTurn } from "../../store/open-turns.ts";
import type { Store } from "../../store/store.ts";
import { isIgnored, Trees } from "../../store/trees.ts";
import { storesFolder } from "../../tree/state-folder.ts";
import { realPathOfNearest } from "../../tree/real-path.ts";
import { isInside, isReservedName } from "../../tree/root.ts";
import { appendSnapshot, capture, currentSnapshot, unknownNotes } from "../history/capture.ts";
import { selectPaths, selectChanges, isPartial, namesHunks, type Selection, selectsAny } from "../selection.ts";
import { land } from "./landing.ts";
import type { Landing } from "./pending.ts";
import { type Moment, momentOf, newestSnapshot, noSnapshot } from "../history/moments.ts";
import type { ApplyOptions } from "../options.ts";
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

/** What a restore with no id goes back to. */
export async function defaultMoment(workspace: Workspace): Promise<string> {
  const snapshot = newestSnapshot(await workspace.ready());
  if (!snapshot) throw noSnapshot();
  return snapshot.id;
}

/** A restore as it is being put together: what it will write, and what it says about the rest. */
interface Restoration {
  changes: Changeset;
  notes: string[];
  findings: Finding[];
}

function leave(plan: Restoration, left: ReadonlySet<string>, code: FindingCode, why: string): void {
  const paths = significant(plan.changes).map((change) => change.path);
  plan.findings.push(
    ...findingsFor(
      code,
      paths.filter((file) => left.has(file)),
      why,
    ),
  );
  plan.changes = select(plan.changes, (file) => !left.has(file));
}

function pathsOf(changes: Changeset): Set<string> {
  return new Set(changes.map((change) => change.path));
}

/** A selection of files that are as they were is no mistake; one that picks no file at all is. */
function narrow({ project }: Workspace, trees: Trees, target: Moment, plan: Restoration, selection: Selection): void {
  if (!isPartial(selection)) return;
  const pathsThen = (): string[] => [...trees.walk(target.tree)].map(([file]) => file);
  if (selectsAny(project, plan.changes, selection))
    plan.changes = selectChanges(project, plan.changes, selection, plan.notes, {
      isInverse: true,
      namesOldLines: true,
    });
  else if (selectPaths(project, pathsThen(), selection).length > 0) plan.changes = [];
  else {
    throw new TxError(
      "NO_MATCH",
      `${namesHunks(selection) ? "the chosen paths and hunks" : "--include and --exclude"} match no file on disk or in ${target.id}`,
      `\`txedit show ${target.id} --files\` lists its files.`,
    );
  }
}

/** What a restore cannot bring back, and the files that it removes. */
function aboutTheRest(
  workspace: Workspace,
  plan: Restoration,
  blind: Blind[],
  now: Capture,
  older: string[],
  selection: Selection,
): Finding[] {
  const chosen = (some: readonly { path: string }[]): string[] =>
    selectPaths(workspace.project, [...new Set(some.map((one) => one.path))], selection);
  const vanished = chosen(blind.filter(({ before }) => before === undefined));
  const unseen = chosen([...blind, ...now.unknown]).filter((file) => !vanished.includes(file));
  const removed = [...pathsOf(plan.changes.filter(({ before, after }) => isLeaf(before) && !isLeaf(after)))];
  return [
    ...findingsFor(
      "not-captured",
      unseen,
      "not captured then or now (ignored, too large or unreadable), so left alone",
    ),
    ...findingsFor(
      "made-since",
      removed,
      "made since, so removed (the undo id brings them back; --keep-new leaves them)",
    ),
    ...losses(vanished, older, removed),
  ];
}

/** The landing that makes the tree match a moment. Unless it is a dry run, it snapshots first. The caller holds the lock. */
export async function restoration(
  workspace: Workspace,
  store: Store,
  id: string | undefined,
  options: RestoreOptions,
): Promise<Landing> {
  const { onConflict, session, onProgress } = options;
  if (onConflict === "markers" || onConflict === "merge") {
    const hint = "Use --on-conflict=skip, or `txedit undo`, which merges.";
    const lacks = onConflict === "merge" ? "merged result" : "conflict markers";
    throw new TxError("USAGE", `a restore never merges, so it has no ${lacks} to write`, hint);
  }
  const trees = new Trees(store.blobs);
  const target = await momentOf(workspace, store, trees, id ?? (await defaultMoment(workspace)));
  if (target.derived) store.database.transaction(() => trees.save());
  const now = await capture(workspace, store, { against: target.tree, onProgress });
  const { changes: all, blind } = compareTrees(trees, now.tree, target.tree);
  const plan: Restoration = { changes: all, notes: target.derived ? [target.derived] : [], findings: [] };
  narrow(workspace, trees, target, plan, options);
  if (options.keepNew)
    leave(plan, pathsOf(all.filter(({ after }) => after.kind === "absent")), "made-since", "made since, and kept");
  const newest = onConflict === "skip" ? newestSnapshot(store) : undefined;
  if (newest) {
    const unsaved = pathsOf(compareTrees(trees, newest.tree!, now.tree).changes);
    leave(plan, unsaved, "skipped", `changed since the newest snapshot (${newest.id}), and skipped`);
  }
  const older = movedIn(workspace.project.root, invert(all), target.step.time);
  const uncaptured = blind.filter((one) => !target.unknown.includes(one.path));
  const unknown = selectPaths(workspace.project, target.unknown, options);
  plan.findings.push(
    ...findingsFor("not-captured", unknown, "left alone, since what they held at that moment is unknown"),
    ...aboutTheRest(workspace, plan, uncaptured, now, older, options),
    ...aboutGit(workspace.project.root, target.git),
  );
  if (!options.dryRun && plan.changes.length > 0 && !currentSnapshot(store, now.tree)) {
    const parent = enclosingTurn(store, session)?.id;
    appendSnapshot({ project: workspace.project, store }, now, {
      message: `before restoring ${target.id}`,
      session,
      parent,
      precaution: true,
    });
  }
  if (id === undefined && all.length === 0) {
    const others = "`txedit undo` takes back the last turn, and `txedit log` lists older ones";
    plan.notes.push(`${target.id} is the newest snapshot; ${others}`);
  }
  const message = `back to ${target.id}${target.step.message ? ` (${target.step.message})` : ""}`;
  return { ...plan, restores: target.id, merges: false, command: `txedit restore ${target.id}`, message };
}

/** Makes the tree match a moment, the newest snapshot by default. It never merges, and snapshots first. */
export function restore(workspace: Workspace, id?: string, options: RestoreOptions = {}): Promise<EditResult> {
  return land(workspace, (store) => restoration(workspace, store, id, options), options);
}

/** Rebuilds a moment in a folder that is empty or missing. The project and its history stay as they are. */
export async function restoreTo(
  workspace: Workspace,
  id: string | undefined,
  dir: string,
  options: Selection = {},
): Promise<RestoreToResult> {
  const { project } = workspace;
  const folder = realPathOfNearest(path.resolve(project.cwd, dir));
  if (folder.split(path.sep).some(isReservedName) || isInside(storesFolder(project.state), folder)) {
    throw new TxError(
      "OUTSIDE_ROOT",
      `${printable(dir)} belongs to git or to txedit's store, which txedit never changes`,
      "Name another folder.",
    );
  }
  return workspace.exclusively(async (store) => {
    const trees = new Trees(store.blobs);
    const target = await momentOf(workspace, store, trees, id ?? (await defaultMoment(workspace)));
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
    const changes = selectChanges(project, all, options, notes);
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
