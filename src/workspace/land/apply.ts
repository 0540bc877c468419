import { mergeEntries } from "../../merge/merge-entries.ts";
import { TxError } from "../../base/error.ts";
import { clip, printable } from "../../base/wording.ts";
import { type Changeset, invert, select, significant, toChangeset, withMovesWhole } from "../../change/changeset.ts";
import { DiskView } from "../../land/disk-view.ts";
import { compareTrees, withMoves } from "../../snapshot/compare.ts";
import { Trees } from "../../store/trees.ts";
import { changesFoundBy } from "../history/moments.ts";
import { aboutGit, aboutTurn } from "./left-behind.ts";
import { newestToUndo } from "./newest.ts";
import {
  landedPaths,
  landedProgress,
  movedSince,
  newestUndo,
  reversedPaths,
  reversedProgress,
  standingPaths,
} from "../../store/history.ts";
import { openTurns } from "../../store/open-turns.ts";
import type { FileProgress, Progress } from "../../store/progress.ts";
import type { Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { describeLeft, type HunkContext, type Parted } from "../hunk-choice.ts";
import { selectPaths, selectParts, isPartial, namesHunks, type Selection } from "../selection.ts";
import { holderOf, standingRootMove } from "../history/moved-root.ts";
import { land } from "./landing.ts";
import type { Landing } from "./pending.ts";
import { landingWithHunks } from "./plan-hunks.ts";
import type { ApplyOptions, UndoOptions } from "../options.ts";
import type { EditResult } from "../result.ts";
import type { Workspace } from "../workspace.ts";

const SHOWN_MESSAGE_LENGTH = 200;

function assertHoldsChanges(step: Step): void {
  if (step.kind === "snapshot")
    throw new TxError(
      "USAGE",
      `${step.id} is a snapshot, not a change`,
      `To make the tree match it: txedit restore ${step.id}`,
    );
}

/** Says what a choice leaves for later. */
function aboutTheRest(landing: Landing, { changes, parts, left }: Parted): string[] {
  const chosen = withMovesWhole(
    landing.changes,
    [...changes, ...parts].map(({ path }) => path),
  );
  const files = significant(landing.changes).filter(({ path }) => !chosen.has(path) && !landing.landed?.has(path));
  const total = files.length + left.hunks + left.moves;
  const what = describeLeft(files.length, left);
  return total > 0 ? [`${what} left as ${total === 1 ? "it is" : "they are"} (for the rest: ${landing.command})`] : [];
}

/** A plan's warnings, less those about its files that are not chosen. */
function warningsOn({ warnings, changes }: Landing, chosen: Changeset): Landing["warnings"] {
  if (!warnings) return undefined;
  const leftOut = new Set(changes.map(({ path }) => path));
  for (const { path } of chosen) leftOut.delete(path);
  return warnings.filter(({ path }) => !leftOut.has(path));
}

/** The part of a landing that the options choose, less the hunks that are done already. */
export function selected({ project }: Workspace, landing: Landing, options: Selection): Landing {
  const notes = [...(landing.notes ?? [])];
  const view = new DiskView(project);
  const context: HunkContext = { ...landing.hunkContext, onDisk: (path) => view.entry(path) };
  const parted = selectParts(project, landing.changes, options, notes, context);
  const split = parted.parts.map(({ path }) => path);
  const parts = [
    ...(landing.isSecondHand ? split.map((path) => ({ path })) : parted.parts),
    ...(landing.parts ?? []).filter(({ path }) => !split.includes(path)),
  ];
  return {
    ...landing,
    changes: parted.changes,
    notes: [...notes, ...aboutTheRest(landing, parted)],
    covers: isPartial(options) ? undefined : landing.covers,
    parts: parts.length > 0 ? parts : undefined,
    warnings: warningsOn(landing, parted.changes),
    // A part of a sound file may be broken.
    flawed: landing.flawed && [...landing.flawed, ...split],
  };
}

/** What is in place of a landing that is to land again: all but what has been taken back. */
function standingProgress(store: Store, step: Step): Progress {
  const opposite = ({ hunks, isMoved }: FileProgress): FileProgress => ({
    hunks: hunks.map((isDone) => !isDone),
    isMoved: !isMoved,
  });
  const partly = new Map([...reversedProgress(store, step).partly].map(([path, undone]) => [path, opposite(undone)]));
  const paths = [...standingPaths(store, step), ...landedPaths(store, { ...step, kind: "plan", reverses: undefined })];
  return { paths: new Set(paths.filter((path) => !partly.has(path))), partly };
}

/** The paths that a step answers for without having a change of its own there. */
function coversBeyond(step: Step, changes: Changeset): string[] | undefined {
  const own = new Set(changes.map(({ path }) => path));
  return step.covers?.filter((path) => !own.has(path));
}

export function forward(store: Store, step: Step): Landing {
  assertHoldsChanges(step);
  const changes = store.changesOf(step);
  const isPlan = step.kind === "plan";
  const { paths: landed, partly } = isPlan ? landedProgress(store, step) : standingProgress(store, step);
  return {
    changes,
    id: step.id,
    command: `txedit apply ${step.id}`,
    message: step.message,
    source: step.source ?? step.id,
    flawed: step.flawed,
    warnings: step.warnings,
    landed,
    hunkContext: { partly },
    isSecondHand: !isPlan || step.source !== undefined || step.reverses !== undefined,
    parts: isPlan || step.reverses === undefined ? step.parts : undefined,
    movedTo: (path) => movedSince(store, step, path),
    ...(isPlan
      ? {
          reverses: step.reverses === undefined ? undefined : store.steps.byId(step.reverses),
          restores: step.restores,
          merges: step.restores === undefined,
          covers: coversBeyond(step, changes),
        }
      : {}),
  };
}

/** A turn's changes, with all that anyone did meanwhile to the paths that it leaves, less what is taken back already. */
function withEveryonesChanges({ store, project }: Workspace, step: Step, left: ReadonlySet<string>): Changeset {
  const { base } = step.turn!;
  const changes = new Map(store.changesOf(step).map((change) => [change.path, change]));
  const reversed = reversedPaths(store, step);
  const net = base === undefined ? [] : compareTrees(new Trees(store.blobs), base, step.tree!).changes;
  for (const whole of select(net, (path) => left.has(path))) {
    const own = reversed.has(whole.path) ? changes.get(whole.path) : undefined;
    const rest =
      own && mergeEntries(own.after, whole.after, own.before, { ours: "others", theirs: "turn" }, project.settings);
    changes.set(whole.path, rest && "entry" in rest ? { ...whole, after: rest.entry } : whole);
  }
  return withMoves(toChangeset(changes.values()));
}

interface BackwardOptions {
  /** Leaves out the paths where the step has been taken back already. */
  whatStands?: boolean;
  all?: boolean;
}

export function backward(workspace: Workspace, step: Step, { whatStands, all }: BackwardOptions = {}): Landing {
  const { store, project } = workspace;
  const left = new Set(all ? (step.turn?.left?.map(({ path }) => path) ?? step.turn?.others) : []);
  const own = step.kind === "snapshot" ? changesFoundBy(store, step) : store.changesOf(step);
  const reversed = reversedProgress(store, step, own);
  // Where only the turn's own part has been taken back, the rest is still to do.
  const landed = new Set([...reversed.paths].filter((path) => !left.has(path)));
  const partly = new Map([...reversed.partly].filter(([path]) => !left.has(path)));
  const inverse = invert(left.size > 0 ? withEveryonesChanges(workspace, step, left) : own);
  const changes = whatStands && landed.size > 0 ? select(inverse, (path) => !landed.has(path)) : inverse;
  const message = step.message ? `: ${printable(clip(step.message, SHOWN_MESSAGE_LENGTH))}` : "";
  const hasPlainId = step.undoId !== undefined && left.size === 0 && store.steps.byId(step.id) !== undefined;
  return {
    changes,
    landed,
    hunkContext: { isInverse: true, namesOldLines: true, partly },
    isSecondHand: left.size > 0,
    id: hasPlainId ? step.undoId : undefined,
    command: hasPlainId ? `txedit apply ${step.undoId}` : `txedit undo ${step.id}${left.size > 0 ? " --all" : ""}`,
    reverses: step,
    message: step.message,
    notes: [`taking back ${step.kind} ${step.id}${message}`],
    findings: [
      ...aboutTurn(step, changes, left.size > 0),
      ...aboutGit(project.root, step.turn ? step.turn.git : step.git),
    ],
    covers: coversBeyond(step, inverse),
    movedTo: (path) => movedSince(store, step, path),
  };
}

/** The step of a turn that is still open, which is closed for this unless it is a dry run. */
export async function stepOfOpenTurn(
  workspace: Workspace,
  id: string | undefined,
  dryRun?: boolean,
): Promise<Step | undefined> {
  const turn = id === undefined ? undefined : openTurns(workspace.store).find((open) => open.id === id);
  return turn && (await import("../turns/turns.ts")).turnSoFar(workspace, turn, () => !dryRun);
}

/** Lands a plan, or an undo id. */
export async function apply(current: Workspace, id: string, options: ApplyOptions = {}): Promise<EditResult> {
  const workspace = holderOf(current, id);
  return land(
    workspace,
    async (store) => {
      const { step, inverse } = store.steps.resolve(id);
      if (inverse) {
        const back = backward(workspace, step);
        // An undo id has a diff of its own, whose new side names the hunks.
        return selected(workspace, { ...back, hunkContext: { ...back.hunkContext, namesOldLines: false } }, options);
      }
      // The dry run of an undo leaves a turn open, so its plan may be the first to need that turn's step.
      const turn = await stepOfOpenTurn(workspace, step.reverses, options.dryRun);
      const landing = forward(store, step);
      return selected(workspace, { ...landing, reverses: turn ?? landing.reverses }, options);
    },
    options,
  );
}

function wantedBy(workspace: Workspace, options: ApplyOptions): (paths: string[]) => boolean {
  return (paths) => selectPaths(workspace.project, paths, options).length > 0;
}

/** A step to take back. `selection` names the chosen hunks afresh, where the id was not that step's own. */
interface Target {
  step: Step;
  selection?: Selection;
}

function named(workspace: Workspace, store: Store, id: string, options: ApplyOptions): Target {
  const { step } = store.steps.resolve(id);
  if (!step.watched) assertHoldsChanges(step);
  if (step.kind !== "plan") return { step };
  const landings = store.steps.landingsOf(step.source ?? step.id).filter(({ undoId }) => undoId !== undefined);
  const standing = landings.filter((landing) => wantedBy(workspace, options)(standingPaths(store, landing)));
  if (namesHunks(options) && landings.length > 0)
    return landingWithHunks(workspace, step, standing.length > 0 ? standing : landings, options);
  if (standing.length > 1)
    workspace.note(
      `${step.id} landed in parts, and this takes back the last (for the one before: txedit undo ${step.id})`,
    );
  const landing = standing.at(-1) ?? landings.at(-1);
  if (landing) return { step: landing };
  throw new TxError(
    "NOT_FOUND",
    `${step.id} is a plan that has not landed, so there is nothing to undo`,
    `To discard it: txedit drop ${step.id}`,
  );
}

/** Takes back a landing or a turn: the one named, or the newest outermost one that still stands. */
export async function undo(current: Workspace, given?: string, options: UndoOptions = {}): Promise<EditResult> {
  const id = given ?? standingRootMove(current, options);
  const workspace = id === undefined ? current : holderOf(current, id);
  const choose = async (store: Store): Promise<Target> => {
    if (id === undefined) return { step: await newestToUndo(workspace, store, options) };
    const turn = await stepOfOpenTurn(workspace, id, options.dryRun);
    return turn ? { step: turn } : named(workspace, store, id, options);
  };
  const how = { whatStands: given === undefined, all: options.all };
  return land(
    workspace,
    async (store) => {
      const { step, selection } = await choose(store);
      return selected(workspace, backward(workspace, step, how), { ...options, ...selection });
    },
    options,
  );
}

/** Takes back the newest undo that still stands. */
export function redo(workspace: Workspace, options: ApplyOptions = {}): Promise<EditResult> {
  return land(
    workspace,
    (store) => {
      const step = newestUndo(store, wantedBy(workspace, options));
      if (!step)
        throw new TxError(
          "NOT_FOUND",
          "there is nothing to redo",
          "`txedit log` lists the steps; `txedit apply ID` lands one again.",
        );
      return selected(workspace, backward(workspace, step, { whatStands: true }), options);
    },
    options,
  );
}
