// A step that adds or removes txedit.json can give the current folder another root. The step stays in the store of the
// root that it landed in, which is this folder or one above it, and is followed there so that it can be taken back.
import path from "node:path";
import { disk } from "../../base/disk.ts";
import { errorMessage } from "../../base/error.ts";
import { printable } from "../../base/wording.ts";
import type { Change } from "../../change/changeset.ts";
import { isLeaf } from "../../change/entry.ts";
import { newestStanding } from "../../store/history.ts";
import { expectedFolder } from "../../store/location.ts";
import { openTurns } from "../../store/open-turns.ts";
import type { Step } from "../../store/steps.ts";
import { Store } from "../../store/store.ts";
import type { Project } from "../../tree/project.ts";
import { isRepository } from "../../tree/git-folder.ts";
import { foldersUpFrom, isInside, SETTINGS_FILE } from "../../tree/root.ts";
import { DATABASE_FILE } from "../../tree/state-folder.ts";
import { selectPaths } from "../selection.ts";
import type { ApplyOptions } from "../options.ts";
import type { Workspace } from "../workspace.ts";

interface RootMove {
  readonly root: string;
  readonly step: Step;
}

/** Asking must not make a store: in a sandbox that would make .txedit, which marks a root for good. */
function hasStore(project: Project): boolean {
  return disk.existsSync(path.join(expectedFolder(project), DATABASE_FILE));
}

function marksCurrentFolder({ root, cwd }: Project, file: string): boolean {
  return path.basename(file) === SETTINGS_FILE && isInside(path.join(root, path.dirname(file)), cwd);
}

/** Of the steps that `choose` takes from the stores of this folder's other roots, the newest that moved the root. */
function findMove(
  workspace: Workspace,
  choose: (store: Store, project: Project) => Step | undefined,
): RootMove | undefined {
  const moves: RootMove[] = [];
  const upward = foldersUpFrom(workspace.project.cwd);
  // No step moves a repository, so the search ends at one.
  for (const root of upward.slice(0, upward.findIndex(isRepository) + 1 || undefined)) {
    const project = { ...workspace.project, root };
    if (root === workspace.project.root || !hasStore(project)) continue;
    const movesRoot = ({ path: file, before, after }: Change): boolean =>
      isLeaf(before) !== isLeaf(after) && marksCurrentFolder(project, file);
    let store: Store | undefined;
    try {
      store = new Store(expectedFolder(project));
      const step = choose(store, project);
      if (step && store.changesOf(step).some(movesRoot)) moves.push({ root, step });
    } catch (error) {
      workspace.note(`the history of ${printable(root)} was not searched: ${errorMessage(error)}`);
    } finally {
      store?.close();
    }
  }
  return moves.sort((a, b) => b.step.time - a.step.time)[0];
}

/** The workspace whose store holds `id`: the given one, unless that step moved the root. */
export function holderOf(workspace: Workspace, id: string): Workspace {
  const move = findMove(workspace, (store) => store.steps.matching(id)[0]?.step);
  if (!move || (hasStore(workspace.project) && workspace.store.steps.matching(id).length > 0)) return workspace;
  return workspace.withRoot(move.root);
}

/** The id of the step that moved the root, if it still stands and nothing newer does under this root. */
export function standingRootMove(workspace: Workspace, options: ApplyOptions): string | undefined {
  const newest = (store: Store, project: Project, isWanted: (file: string) => boolean): Step | undefined =>
    newestStanding(store, (paths) => selectPaths(project, paths, options).some(isWanted), options.session);
  const move = findMove(workspace, (store, project) =>
    newest(store, project, (file) => marksCurrentFolder(project, file)),
  );
  if (!move || !hasStore(workspace.project)) return move?.step.id;
  const { store, project } = workspace;
  const ownTimes = [newest(store, project, () => true)?.time, openTurns(store).at(-1)?.looks[0]!.at];
  return ownTimes.some((time = 0) => time > move.step.time) ? undefined : move.step.id;
}
