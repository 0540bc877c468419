import { TxError } from "../../base/error.ts";
import { type Finding, findingsFor } from "../../base/finding.ts";
import { clip, count, printable } from "../../base/wording.ts";
import { type Changeset, invert, select, significant } from "../../change/changeset.ts";
import { isLeaf } from "../../change/entry.ts";
import { losses } from "../../snapshot/uncaptured.ts";
import {
  landedPaths,
  movedSince,
  newestStanding,
  newestUndo,
  reversedPaths,
  standingPaths,
} from "../../store/history.ts";
import { enclosingTurn } from "../../store/open-turns.ts";
import type { Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { selectPaths, selectChanges, isPartial, type Selection } from "../selection.ts";
import { holderOf, standingRootMove } from "../history/moved-root.ts";
import { land } from "./landing.ts";
import type { Landing } from "./pending.ts";
import type { ApplyOptions } from "../options.ts";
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

/** The part of a landing that the options choose. */
export function selected(workspace: Workspace, landing: Landing, options: Selection): Landing {
  const notes = [...(landing.notes ?? [])];
  const changes = selectChanges(workspace.project, landing.changes, options, notes);
  const chosen = new Set(changes.map(({ path }) => path));
  const left = significant(landing.changes).filter(
    ({ path }) => !chosen.has(path) && !landing.landed?.has(path),
  ).length;
  if (left > 0)
    notes.push(
      `${count(left, "other file")} left as ${left === 1 ? "it is" : "they are"} (for the rest: ${landing.command})`,
    );
  return { ...landing, changes, notes, covers: isPartial(options) ? undefined : landing.covers };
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
  return {
    changes,
    id: step.id,
    command: `txedit apply ${step.id}`,
    message: step.message,
    source: step.source ?? step.id,
    flawed: step.flawed,
    landed: new Set([
      ...(isPlan ? [] : standingPaths(store, step)),
      ...landedPaths(store, isPlan ? step : { ...step, reverses: undefined }),
    ]),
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

/** What taking back a turn by these changes leaves, or is unsure of. */
export function aboutTurn({ turn }: Step, changes: Changeset): Finding[] {
  if (!turn) return [];
  const { others, vanished = [], movedIn = [] } = turn;
  const touched = new Set(changes.map(({ path }) => path));
  const unnamed = turn.unclaimed.filter((path) => touched.has(path));
  const unknown = turn.unknown?.filter((path) => !vanished.includes(path)) ?? [];
  const removed = changes.filter(({ before, after }) => isLeaf(before) && !isLeaf(after)).map(({ path }) => path);
  return [
    ...findingsFor("unnamed", unnamed, "changed in that turn, but named by no tool (a shell command, or someone else)"),
    ...findingsFor("not-ours", others, "skipped, since another session changed them"),
    ...findingsFor("not-captured", unknown, "changed in that turn but not captured, so left as they are"),
    ...losses(vanished, movedIn, removed),
  ];
}

/** `whatStands` leaves out the paths where the step has been taken back already. */
export function backward(store: Store, step: Step, whatStands: boolean): Landing {
  const landed = reversedPaths(store, step);
  const all = invert(store.changesOf(step));
  const changes = whatStands && landed.size > 0 ? select(all, (path) => !landed.has(path)) : all;
  return {
    changes,
    landed,
    id: step.undoId,
    command: `txedit apply ${step.undoId}`,
    reverses: step,
    message: step.message,
    notes: [
      `taking back ${step.kind} ${step.id}${step.message ? `: ${printable(clip(step.message, SHOWN_MESSAGE_LENGTH))}` : ""}`,
    ],
    findings: aboutTurn(step, changes),
    covers: coversBeyond(step, all),
    movedTo: (path) => movedSince(store, step, path),
  };
}

/** Lands a plan, or an undo id. */
export async function apply(current: Workspace, id: string, options: ApplyOptions = {}): Promise<EditResult> {
  const workspace = holderOf(current, id);
  return land(
    workspace,
    (store) => {
      const { step, inverse } = store.steps.resolve(id);
      return selected(workspace, inverse ? backward(store, step, false) : forward(store, step), options);
    },
    options,
  );
}

function wantedBy(workspace: Workspace, options: ApplyOptions): (paths: string[]) => boolean {
  return (paths) => selectPaths(workspace.project, paths, options).length > 0;
}

function named(workspace: Workspace, store: Store, id: string, options: ApplyOptions): Step {
  const { step } = store.steps.resolve(id);
  assertHoldsChanges(step);
  if (step.kind !== "plan") return step;
  const landings = store.steps.landingsOf(step.source ?? step.id).filter(({ undoId }) => undoId !== undefined);
  const standing = landings.filter((landing) => wantedBy(workspace, options)(standingPaths(store, landing)));
  if (standing.length > 1)
    workspace.note(
      `${step.id} landed in parts, and this takes back the last (for the one before: txedit undo ${step.id})`,
    );
  const landing = standing.at(-1) ?? landings.at(-1);
  if (landing) return landing;
  throw new TxError(
    "NOT_FOUND",
    `${step.id} is a plan that has not landed, so there is nothing to undo`,
    `To discard it: txedit drop ${step.id}`,
  );
}

async function newest(workspace: Workspace, store: Store, options: ApplyOptions): Promise<Step> {
  const find = (): Step | undefined => newestStanding(store, wantedBy(workspace, options), options.session);
  const turn = enclosingTurn(store, options.session);
  const found = find();
  // A turn that was interrupted is still open, and is the newest step unless something landed after it began.
  const turnIsNewer = turn && (!found || found.seq < (store.steps.byId(turn.start)?.seq ?? 0));
  const step =
    turnIsNewer && (await (await import("../turns/turns.ts")).closeTurnIfChanged(workspace, turn)) ? find() : found;
  if (step) return step;
  const scope =
    (options.session === undefined ? "" : ` in session ${options.session}`) +
    (isPartial(options) ? " for those files" : "");
  throw new TxError(
    "NOT_FOUND",
    `there is nothing to undo${scope}`,
    "`txedit log` lists the steps; `txedit undo ID` takes back one of them.",
  );
}

/** Takes back a landing or a turn: the one named, or the newest outermost one that still stands. */
export async function undo(current: Workspace, given?: string, options: ApplyOptions = {}): Promise<EditResult> {
  const id = given ?? standingRootMove(current, options);
  const workspace = id === undefined ? current : holderOf(current, id);
  return land(
    workspace,
    async (store) => {
      const step = id === undefined ? await newest(workspace, store, options) : named(workspace, store, id, options);
      return selected(workspace, backward(store, step, given === undefined), options);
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
      return selected(workspace, backward(store, step, true), options);
    },
    options,
  );
}
