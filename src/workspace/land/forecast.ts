import { TxError } from "../../base/error.ts";
import { shortList } from "../../base/wording.ts";
import { type Changeset, invert, select, significant, toChangeset } from "../../change/changeset.ts";
import { sha256 } from "../../change/content.ts";
import type { Entry } from "../../change/entry.ts";
import { type Conflict, type ConflictPolicy, prepare, type Prepared, type PrepareOptions } from "../../land/prepare.ts";
import type { Breakage } from "../../language/js/imports/breakage.ts";
import { stateOf } from "../../store/history.ts";
import type { Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { saveChanges } from "../../store/stored-changes.ts";
import { apply, backward, forward, undo } from "./apply.ts";
import { type Comparison, listFiles, ungated } from "../history/comparison.ts";
import { chosenPaths } from "../filter.ts";
import type { ApplyOptions } from "../options.ts";
import { restore } from "./restore.ts";
import type { EditResult } from "../result.ts";
import { review } from "../../checks/review.ts";
import { changesBetween } from "../history/snapshots.ts";
import { drop } from "../upkeep/upkeep.ts";
import type { Workspace } from "../workspace.ts";

export const ACTION_KINDS = ["apply", "revert", "restore"] as const;

/** A write that a person first sees and then confirms: landing a plan, taking back a step, or going back to a moment. */
export interface Action {
  kind: (typeof ACTION_KINDS)[number];
  id: string;
  /** Exact paths from the root, never globs; all of the step's by default. */
  paths?: readonly string[];
  onConflict?: ConflictPolicy;
}

/** What an action would write to the disk as it is now. A file in conflict is listed with the change that was wanted there. */
export interface Forecast extends Comparison {
  conflicts: readonly Conflict[];
  broken: Breakage[];
  /** The number of files that would be written. */
  writes: number;
  needsForce: boolean;
  /** Differs once the action would write anything else. */
  fingerprint: string;
}

export interface Performed {
  undoId: string | null;
  files: number;
}

interface Intent {
  step: Step;
  /** Before `paths` has chosen among them. */
  all: Changeset;
  wanted: Changeset;
  prepared: Prepared;
}

async function changesFor(
  workspace: Workspace,
  store: Store,
  step: Step,
  { kind, paths, onConflict = "refuse" }: Action,
): Promise<[Changeset, PrepareOptions]> {
  const unfit = (why: string): TxError => new TxError("USAGE", why, "Choose another step or action.");
  if (kind === "restore") {
    if (paths || onConflict !== "refuse") throw unfit("a restore here takes the whole tree, and stops at a conflict");
    return [invert(await changesBetween(workspace, step.id)), { merges: false }];
  }
  if (kind === "apply" && step.kind !== "plan") throw unfit(`${step.id} is not a plan`);
  if (kind === "revert" && step.undoId === undefined)
    throw unfit(`${step.id} is a ${step.kind}, which has written nothing`);
  const landing = kind === "apply" ? forward(store, step) : backward(store, step, false);
  return [landing.changes, { ...landing, onConflict }];
}

async function intend(workspace: Workspace, store: Store, action: Action): Promise<Intent> {
  const { step } = store.steps.resolve(action.id);
  const [all, options] = await changesFor(workspace, store, step, action);
  const chosen = new Set(action.paths);
  const wanted = action.paths ? select(all, (path) => chosen.has(path)) : all;
  if (action.paths && wanted.length === 0)
    throw new TxError("NO_MATCH", `${step.id} changes none of the chosen files`, "Choose at least one of its files.");
  return { step, all, wanted, prepared: prepare(workspace.project, wanted, options) };
}

function fingerprintOf({ changes, conflicts }: Prepared): string {
  const identity = (entry: Entry): unknown => (entry.kind === "file" ? [entry.mode, entry.content.hash] : entry);
  return sha256(
    JSON.stringify([conflicts, changes.map(({ path, before, after }) => [path, identity(before), identity(after)])]),
  );
}

/** Unlike a dry run, this adds nothing to the history. */
export async function forecast(workspace: Workspace, action: Action): Promise<Forecast> {
  workspace.reloadSettings();
  const { step, wanted, prepared } = await intend(workspace, await workspace.ready(), action);
  const { changes, conflicts, merged, marked } = prepared;
  const blocked = new Set(conflicts.filter(({ mergeable }) => !mergeable).map(({ path }) => path));
  const written = new Set(changes.map(({ path }) => path));
  const shown = toChangeset([
    ...changes,
    ...select(wanted, (path) => blocked.has(path)).filter(({ path }) => !written.has(path)),
  ]);
  const gated = (action.kind === "apply" ? ungated(step, changes, merged) : changes).filter(
    ({ path }) => !marked.has(path),
  );
  // A file in conflict is judged as it was meant to be, so that its importers are named too.
  const { syntax, impact } = await review(workspace.project, shown, { gated, impact: true });
  const listed = listFiles(shown);
  return {
    ...listed,
    conflicts,
    problems: syntax,
    broken: impact?.broken ?? [],
    notes: [
      ...workspace.takeNotes(),
      ...prepared.notes,
      ...(impact?.warnings.filter((warning) => warning.startsWith("not checked")) ?? []),
    ],
    writes: listed.files.filter(({ path }) => !blocked.has(path)).length,
    needsForce:
      syntax.length > 0 && action.kind === "apply" && step.reverses === undefined && step.restores === undefined,
    fingerprint: fingerprintOf(prepared),
  };
}

/** Filters that choose just the wanted paths. It names the shorter side, and refuses if globs cannot tell the two apart. */
function filtersFor({ project }: Workspace, { all, wanted }: Intent): ApplyOptions {
  const paths = significant(all).map(({ path }) => path);
  const chosen = new Set(wanted.map(({ path }) => path));
  const [taken, left] = [paths.filter((path) => chosen.has(path)), paths.filter((path) => !chosen.has(path))];
  if (left.length === 0) return {};
  const literal = (path: string): string =>
    `${project.root}/${path.replace(/[^\p{L}\p{N}/. _-]/gu, (character) => (character < "\x7f" ? `\\${character}` : character))}`;
  const filters = left.length < taken.length ? { exclude: left.map(literal) } : { include: taken.map(literal) };
  const found = new Set(chosenPaths(project, paths, filters));
  const misread = paths.filter((path) => found.has(path) !== chosen.has(path));
  if (misread.length === 0) return filters;
  throw new TxError(
    "AMBIGUOUS",
    `these cannot be chosen apart from the others: ${shortList(misread)}`,
    "Nothing was written. Choose them together.",
  );
}

/** Writes what the forecast with this fingerprint showed, or nothing. */
export function perform(
  workspace: Workspace,
  action: Action,
  { fingerprint, force }: { fingerprint: string; force?: boolean },
): Promise<Performed> {
  return workspace.exclusively(async (store) => {
    const intent = await intend(workspace, store, action);
    if (fingerprintOf(intent.prepared) !== fingerprint) {
      throw new TxError(
        "CONFLICT",
        "the files changed after the preview was made; nothing was written",
        "Look at the new preview, then confirm again.",
      );
    }
    const run = { apply, revert: undo, restore }[action.kind];
    const options = { force, impact: false };
    const result = await run(workspace, intent.step.id, {
      ...options,
      ...filtersFor(workspace, intent),
      onConflict: action.onConflict,
    }).catch((error: unknown): Promise<EditResult> => {
      // A merge that needs a look comes back as a plan, and the forecast was that look.
      if (error instanceof TxError && error.code === "CONFLICT" && error.details.id !== undefined)
        return apply(workspace, error.details.id, options);
      throw error;
    });
    return { undoId: result.undoId, files: result.files.length };
  });
}

/** Drops a plan that waits, and gives a function that brings it back under its id. Its bytes then live only in that function. */
export function discardPlan(workspace: Workspace, id: string): Promise<() => Promise<void>> {
  return workspace.exclusively(async (store) => {
    const { step } = store.steps.resolve(id);
    if (step.kind !== "plan" || stateOf(store, step) === "landed")
      throw new TxError(
        "USAGE",
        `${step.id} is not a plan that waits`,
        `To forget it all the same: txedit drop ${step.id}`,
      );
    const changes = store.changesOf(step);
    for (const entry of changes.flatMap(({ before, after }) => [before, after]))
      if (entry.kind === "file") entry.content.pin();
    await drop(workspace, [step.id]);
    return () =>
      workspace.exclusively(
        ({ database, steps, blobs }) =>
          void database.transaction(() => steps.append({ ...step, changes: saveChanges(blobs, changes) })),
      );
  });
}
