import path from "node:path";
import { TxError } from "../../base/error.ts";
import { printable, shortList } from "../../base/wording.ts";
import { compareTrees, newlyIgnored } from "../../snapshot/compare.ts";
import { holdsFiles } from "../../snapshot/guards.ts";
import { type Capture, type OnProgress, scan } from "../../snapshot/scan.ts";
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
  /** A tree that the result will be compared with. What that captured is captured again, even if it is ignored by now. */
  against?: string;
  /** Take a running watcher's word for what has not changed. */
  trustsWatcher?: boolean;
  onProgress?: OnProgress;
}

/** The workspaces that a watcher serves in this process. */
export const trackers = new WeakMap<Workspace, ChangeTracker>();

/** Stores the tree as it is now, and adds no step. The caller holds the lock. */
export async function capture(
  workspace: Workspace,
  store: Store,
  { named = [], against, trustsWatcher, onProgress }: CaptureOptions = {},
): Promise<Capture> {
  const tracker = trustsWatcher ? trackers.get(workspace) : undefined;
  await tracker?.catchUp();
  const wanted = [...named, ...openTurns(store).flatMap(({ claimed }) => claimed)];
  const captured = scan(workspace.project, store, { named: wanted, tracker, onProgress });
  if (against === undefined) return captured;
  const trees = new Trees(store.blobs);
  const missed = newlyIgnored(trees, compareTrees(trees, against, captured.tree).blind);
  return missed.length === 0
    ? captured
    : scan(workspace.project, store, { named: [...wanted, ...missed], tracker, onProgress });
}

/** The newest step, if it is a snapshot of just this tree. */
export function currentSnapshot(store: Store, tree: string): Step | undefined {
  const [newest] = store.steps.list({ kinds: [...LANDING_KINDS, "snapshot", "turn"], limit: 1 });
  return newest?.kind === "snapshot" && newest.tree === tree ? newest : undefined;
}

export function appendSnapshot(
  store: Store,
  { tree, files, bytes }: Capture,
  fields: Pick<NewStep, "id" | "message" | "session" | "parent" | "precaution">,
): Step {
  return store.steps.append({ ...fields, kind: "snapshot", tree, summary: { files, bytes, paths: [] } });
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
