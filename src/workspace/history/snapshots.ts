import type { TreeView } from "../../tree/view.ts";
import { assertSoundSettings } from "../../tree/project.ts";
import path from "node:path";
import { TxError } from "../../base/error.ts";
import { printable, shortList } from "../../base/wording.ts";
import type { Changeset } from "../../change/changeset.ts";
import { bytesOf } from "../../change/file-diff.ts";
import { isLeaf } from "../../change/entry.ts";
import { patchParts } from "../../change/render.ts";
import { compareTrees, withMoves } from "../../snapshot/compare.ts";
import { assertIsProject } from "../../snapshot/guards.ts";
import { MomentTree } from "../../snapshot/moment-tree.ts";
import type { OnProgress } from "../../snapshot/scan.ts";
import type { UnknownPath } from "../../snapshot/survey.ts";
import { enclosingTurn, openTurns } from "../../store/open-turns.ts";
import type { Store } from "../../store/store.ts";
import { isIgnored, Trees } from "../../store/trees.ts";
import { isInside } from "../../tree/root.ts";
import { collectIfDue } from "../upkeep/auto-gc.ts";
import {
  appendSnapshot,
  assertCapturedSomething,
  capture,
  currentSnapshot,
  hasSameGitState,
  unknownNotes,
} from "./capture.ts";
import { selectPaths, selectChanges, type Selection, selectsAny } from "../selection.ts";
import { momentOf, newestSnapshot, noSnapshot } from "./moments.ts";
import type { ViewOptions } from "../options.ts";
import { RenderedChanges, type EditResult } from "../result.ts";
import type { Workspace } from "../workspace.ts";

export interface SnapOptions {
  message?: string;
  session?: string;
  onProgress?: OnProgress;
}

export interface SnapResult {
  ok: true;
  id: string;
  /** How many files and symlinks it holds, and their size. */
  files: number;
  bytes: number;
  /** What is too large or unreadable. Ignored paths are not listed. */
  unknown: UnknownPath[];
  /** True when the newest step was a snapshot of the same tree. Without a new message, `id` is that one's. */
  unchanged: boolean;
  notes: string[];
}

export interface DiffResult extends EditResult {
  from: string;
  /** Null for the disk. */
  to: string | null;
}

export interface FileAtMoment {
  path: string;
  kind: "file" | "symlink";
  size: number;
  mode?: number;
  target?: string;
}

export interface FilesResult {
  ok: true;
  id: string;
  files: FileAtMoment[];
  /** What stood there but was not captured, ignored paths included. */
  unknown: UnknownPath[];
  derived: boolean;
  notes: string[];
}

export async function snap(
  workspace: Workspace,
  { message, session, onProgress }: SnapOptions = {},
): Promise<SnapResult> {
  assertIsProject(workspace.project);
  assertSoundSettings(workspace.project);
  const result = await workspace.exclusively(async (store): Promise<SnapResult> => {
    const captured = await capture(workspace, store, { onProgress });
    assertCapturedSomething(workspace, store, captured);
    const same = currentSnapshot(store, captured.tree);
    const isRepeat =
      same &&
      hasSameGitState(same, workspace.project) &&
      !same.precaution &&
      (message === undefined || message === same.message);
    const { id } = isRepeat
      ? same
      : appendSnapshot({ project: workspace.project, store }, captured, {
          message,
          session,
          parent: enclosingTurn(store, session)?.id,
        });
    const { files, bytes, unknown } = captured;
    return {
      ok: true,
      id,
      files,
      bytes,
      unknown,
      unchanged: same !== undefined,
      notes: [...workspace.takeNotes(), ...unknownNotes(unknown)],
    };
  });
  collectIfDue(workspace);
  return result;
}

/** The start of the last turn, open or closed; with no turn, the newest snapshot. */
function defaultStart(store: Store): { id: string; tree: string } {
  const open = openTurns(store).at(-1);
  if (open) return { id: open.start, tree: open.base };
  const [last] = store.steps.list({ kinds: ["turn"], limit: 1 });
  if (last?.turn?.base) return { id: store.steps.byId(last.turn.start)?.id ?? last.undoId!, tree: last.turn.base };
  const snapshot = newestSnapshot(store);
  if (!snapshot) throw noSnapshot();
  return { id: snapshot.id, tree: snapshot.tree! };
}

export async function compare(
  workspace: Workspace,
  from: string | undefined,
  to: string | undefined,
): Promise<{ from: string; to: string | null; changes: Changeset; notes: string[] }> {
  const store = await workspace.ready();
  const trees = new Trees(store.blobs);
  const start: { id: string; tree: string; derived?: string } =
    from === undefined ? defaultStart(store) : await momentOf(workspace, store, trees, from);
  const end = to === undefined ? undefined : await momentOf(workspace, store, trees, to);
  const { changes, notes } = await compareWith(workspace, trees, start.tree, end?.tree);
  const derived = [start.derived, end?.derived].filter((note) => note !== undefined);
  return { from: start.id, to: end?.id ?? null, changes, notes: [...derived, ...notes] };
}

/** What changed from one tree to another, or to the disk. */
export async function compareWith(
  workspace: Workspace,
  trees: Trees,
  from: string,
  to?: string,
): Promise<{ changes: Changeset; notes: string[] }> {
  // A derived tree is only in memory, where a scan's own comparison would not find it.
  const onDisk = async (held: Store): Promise<string> => {
    held.database.transaction(() => trees.save());
    return (await capture(workspace, held, { against: from })).tree;
  };
  const { changes, blind } = compareTrees(trees, from, to ?? (await workspace.exclusively(onDisk)));
  const unseen = blind
    .filter(({ before, after }) => ![before, after].every((node) => node === undefined || isIgnored(node)))
    .map((one) => one.path);
  const notes = unseen.length > 0 ? [`not captured on one side, so not compared: ${shortList(unseen)}`] : [];
  return { changes: withMoves(changes), notes };
}

/** What changed from one moment to another, or to the disk. Its notes go out with the workspace's next result. */
export async function changesBetween(workspace: Workspace, from: string, to?: string): Promise<Changeset> {
  const { changes, notes } = await compare(workspace, from, to);
  for (const note of notes) workspace.note(note);
  return changes;
}

/** As `diff`, with the whole patch on request, from the same look at the disk. */
export async function diffWithPatch(
  workspace: Workspace,
  from?: string,
  to?: string,
  options: ViewOptions = {},
): Promise<{ result: DiffResult; patch: () => Iterable<Buffer> }> {
  const { changes: all, notes, ...ends } = await compare(workspace, from, to);
  const { project } = workspace;
  const changes = selectsAny(project, all, options) ? selectChanges(project, all, options, notes) : [];
  const { review } = await import("../../checks/review.ts");
  const result = new RenderedChanges(changes, options).result(workspace, {
    ...(await review(project, changes, { gated: [], impact: options.impact })),
    id: changes.length > 0 ? ends.from : null,
    notes,
    commandForAll: `txedit diff ${ends.from}${ends.to === null ? "" : ` ${ends.to}`} --patch`,
  });
  return { result: { ...result, ...ends }, patch: () => patchParts(changes, options.context) };
}

/** `from` is the last turn's start by default, and `to` the disk. The result's id is `from`'s: it names no plan. */
export async function diff(
  workspace: Workspace,
  from?: string,
  to?: string,
  options: ViewOptions = {},
): Promise<DiffResult> {
  return (await diffWithPatch(workspace, from, to, options)).result;
}

export async function filesAt(workspace: Workspace, id: string, options: Selection = {}): Promise<FilesResult> {
  const store = await workspace.ready();
  const trees = new Trees(store.blobs);
  const moment = await momentOf(workspace, store, trees, id);
  const nodes = [...trees.walk(moment.tree)];
  const chosen = new Set(
    selectPaths(
      workspace.project,
      nodes.map(([file]) => file),
      options,
    ),
  );
  const result: FilesResult = {
    ok: true,
    id: moment.id,
    files: [],
    unknown: [],
    derived: moment.derived !== undefined,
    notes: workspace.takeNotes(),
  };
  for (const [file, node] of nodes.filter(([name]) => chosen.has(name))) {
    if (node[0] === "file") result.files.push({ path: file, kind: "file", size: node[3], mode: node[2] });
    else if (node[0] === "symlink")
      result.files.push({ path: file, kind: "symlink", size: Buffer.byteLength(node[1]), target: node[1] });
    else if (node[0] === "unknown") result.unknown.push({ path: file, reason: node[1] });
  }
  if (moment.derived) result.notes.push(moment.derived);
  return result;
}

/** A file's bytes as they were, or a symlink's target. The path is taken from the current folder, and failing that from the root. */
export async function fileAt(workspace: Workspace, id: string, given: string): Promise<Buffer> {
  const { root, cwd } = workspace.project;
  const moment = await viewAt(workspace, id);
  const tree = moment.view;
  const entry = [cwd, root]
    .map((folder) => path.resolve(folder, given))
    .filter((file) => isInside(root, file))
    .map((file) => tree.entry(file))
    .find(({ kind }) => kind !== "absent");
  if (entry && isLeaf(entry)) return bytesOf(entry);
  let why = "did not exist";
  if (entry) why = entry.kind === "unknown" ? `was not captured (${entry.reason})` : "was a folder";
  throw new TxError(
    "NOT_FOUND",
    `${printable(given)} ${why} at ${moment.id}`,
    `\`txedit show ${moment.id} --files\` lists the files there.`,
  );
}

/** The tree as a plan would leave it, or as it was at a moment. */
export async function viewAt(workspace: Workspace, given: string): Promise<{ id: string; view: TreeView }> {
  const store = await workspace.ready();
  const plan = store.steps.matching(given).find(({ step }) => step.kind === "plan");
  const { startOf } = await import("../edit/draft.ts");
  if (plan) return { id: plan.id, view: (await startOf(workspace, { on: given })).view };
  const trees = new Trees(store.blobs);
  const moment = await momentOf(workspace, store, trees, given);
  if (moment.derived) workspace.note(moment.derived);
  return { id: moment.id, view: new MomentTree(workspace.project, trees, moment.tree) };
}
