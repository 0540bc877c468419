import type { Books } from "../../snapshot/attribution.ts";
import { isDiskFull, releaseReserve } from "../../store/reserve.ts";
import { lstatIfPresent } from "../../tree/disk-entry.ts";
import { gitStateOf } from "../../tree/git-state.ts";
import type { Project } from "../../tree/project.ts";
import path from "node:path";
import { TxError } from "../../base/error.ts";
import { printable, shortList } from "../../base/wording.ts";
import { compareTrees, newlyIgnored } from "../../snapshot/compare.ts";
import { holdsFiles } from "../../snapshot/guards.ts";
import { type Capture, type OnProgress, scan, type ScanOptions } from "../../snapshot/scan.ts";
import { rulesOnDisk, type UnknownPath } from "../../snapshot/survey.ts";
import type { ChangeTracker } from "../../snapshot/tracker.ts";
import { openTurns } from "../../store/open-turns.ts";
import { LANDING_KINDS, type NewStep, type Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { isIgnored, Trees } from "../../store/trees.ts";
import { GENERATED_RULE } from "../../tree/ignore.ts";
import type { Workspace } from "../workspace.ts";

export interface CaptureOptions {
  /** Ignored files to capture, besides those that open turns have named. */
  named?: readonly string[];
  /**
   * A tree that the result will be compared with. What that captured is captured again, even if it is ignored by now,
   * and even if the tree has grown past a limit or filled the disk. New things that do not fit are then left out.
   */
  against?: string;
  /** Take a running watcher's word for what has not changed. */
  trustsWatcher?: boolean;
  onProgress?: OnProgress;
}

/** The workspaces that a watcher serves in this process. */
export const trackers = new WeakMap<Workspace, ChangeTracker>();

/** After a full disk, new content may take this much of the reserve. The rest is for the undo. */
const SHARE_OF_RESERVE = 0.25;

function scanOrRescue(project: Project, store: Store, options: ScanOptions, known: string | undefined): Capture {
  try {
    return scan(project, store, options);
  } catch (error) {
    const isPastLimit = error instanceof TxError && error.code === "LIMIT";
    if (known === undefined || !(isPastLimit || isDiskFull(error))) throw error;
    const newBytes = isPastLimit ? undefined : releaseReserve(store.folder) * SHARE_OF_RESERVE;
    return scan(project, store, { ...options, rescue: { known, newBytes } });
  }
}

/** Stores the tree as it is now, and adds no step. The caller holds the lock. */
export async function capture(workspace: Workspace, store: Store, options: CaptureOptions = {}): Promise<Capture> {
  const { against, trustsWatcher, onProgress } = options;
  const tracker = trustsWatcher ? trackers.get(workspace) : undefined;
  await tracker?.catchUp();
  const named = [
    ...(options.named ?? []),
    ...openTurns(store).flatMap(({ calls }) => calls.flatMap(({ paths }) => paths)),
  ];
  const captured = scanOrRescue(workspace.project, store, { named, tracker, onProgress }, against);
  for (const note of captured.notes ?? []) workspace.note(note);
  if (against === undefined) return captured;
  const trees = new Trees(store.blobs);
  const missed = newlyIgnored(trees, compareTrees(trees, against, captured.tree).blind);
  if (missed.length === 0) return captured;
  return scanOrRescue(workspace.project, store, { named: [...named, ...missed], tracker, onProgress }, against);
}

/** The newest step, if it is a snapshot of just this tree. */
export function currentSnapshot(store: Store, tree: string): Step | undefined {
  const [newest] = store.steps.list({ kinds: [...LANDING_KINDS, "snapshot", "turn"], limit: 1 });
  return newest?.kind === "snapshot" && newest.tree === tree ? newest : undefined;
}

export function hasSameGitState({ git }: Step, { root }: Project): boolean {
  return JSON.stringify(git) === JSON.stringify(gitStateOf(root));
}

/** The files of a tree just captured that were written after `time`, each with the time of that. */
export function writtenSince({ root }: Project, trees: Trees, tree: string, time: number): [string, number][] {
  return [...trees.walk(tree)]
    .filter(([, [kind]]) => kind === "file" || kind === "symlink")
    .map(([file]): [string, number] => [file, lstatIfPresent(path.join(root, file))?.ctimeMs ?? Date.now()])
    .filter(([, writtenAt]) => writtenAt > time);
}

type SnapshotFields = Pick<NewStep, "id" | "message" | "session" | "parent" | "precaution" | "watched">;

export function appendSnapshot(
  { project, store }: Omit<Books, "trees">,
  captured: Capture,
  fields: SnapshotFields,
): Step {
  const { tree, files, bytes } = captured;
  // Landings before the first snapshot have no other witness of what the rest of the tree held.
  const isFirst = store.steps.newestWithTree() === undefined;
  const [landing] = isFirst ? store.steps.since(0, LANDING_KINDS) : [];
  const written = landing && writtenSince(project, new Trees(store.blobs), tree, landing.time);
  const summary = { files, bytes, paths: [] };
  return store.steps.append({ ...fields, kind: "snapshot", tree, written, git: gitStateOf(project.root), summary });
}

/** A snapshot of what was just captured: the newest step if that is one, and otherwise a new one. */
export function snapshotOf(books: Books, captured: Capture, fields: SnapshotFields): Step {
  const current = currentSnapshot(books.store, captured.tree);
  return current && hasSameGitState(current, books.project) ? current : appendSnapshot(books, captured, fields);
}

export function unknownNotes(unknown: readonly UnknownPath[]): string[] {
  const reasons = [...new Set(unknown.map(({ reason }) => reason))];
  return reasons.map(
    (reason) =>
      `not captured (${reason}): ${shortList(unknown.filter((one) => one.reason === reason).map((one) => one.path))}`,
  );
}

/** An empty snapshot of a folder with files in it would be a safety net in name only. A new project may have just its packages, though. */
export function assertCapturedSomething(
  { project }: Workspace,
  store: Store,
  { tree, files, unknown }: Capture,
  { allowsGenerated = false } = {},
): void {
  if (files > 0) return;
  const trees = new Trees(store.blobs);
  const ruleFor = (file: string): string | undefined => {
    const folders = file.split("/").map((_, index, names) => names.slice(0, index).join("/"));
    const rules = folders.reduce((above, folder) => above.enter(folder, () => true), rulesOnDisk(project));
    return rules.ignoredBy(file, true) ?? rules.ignoredBy(file, false);
  };
  const ignored = [...trees.walk(tree)].filter(
    ([file, node]) => isIgnored(node) && holdsFiles(path.join(project.root, file)),
  );
  const cause = [...ignored.map(([file]) => ({ path: file, reason: `ignored by ${ruleFor(file)}` })), ...unknown].find(
    ({ reason }) => !allowsGenerated || !reason.endsWith(GENERATED_RULE),
  );
  if (!cause) return;
  throw new TxError(
    "NO_MATCH",
    `the snapshot would hold no file: ${printable(cause.path)} is ${printable(cause.reason)}`,
    "Change that rule, or bring files back with a line such as `!*` in .txeditignore.",
  );
}
