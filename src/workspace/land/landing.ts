import { errorMessage, EXIT, TxError } from "../../base/error.ts";
import { count, printable, shellWord, shortList } from "../../base/wording.ts";
import { type Changeset, invert, select } from "../../change/changeset.ts";
import { commit } from "../../land/commit.ts";
import {
  type Conflict,
  CONFLICT_POLICIES,
  prepare,
  type Prepared,
  type PrepareOptions,
  readOnlyEdits,
} from "../../land/prepare.ts";
import { enclosingTurn } from "../../store/open-turns.ts";
import type { LandingKind, Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { packChanges } from "../../store/stored-changes.ts";
import { collectIfDue } from "../upkeep/auto-gc.ts";
import type { ApplyOptions } from "../options.ts";
import { type PlanFields, savePlan } from "./plans.ts";
import { Described, type EditResult, nothingChanged, showCommand } from "../result.ts";
import { refusal, review } from "../../checks/review.ts";
import { runVerify } from "../../checks/command.ts";
import type { Workspace } from "../workspace.ts";

/** What is to be landed, and where it comes from. Apply, undo, redo and restore differ only in this. */
export interface Landing extends Omit<PrepareOptions, "onConflict"> {
  /** Already filtered by --include and --exclude. */
  changes: Changeset;
  /** The id that the user gave. Without one, the result carries the landing's own. */
  id?: string;
  /** The command that lands this, for hints, such as "txedit apply 3fa9c21e". */
  command?: string;
  message?: string;
  source?: string;
  reverses?: Step;
  /** The snapshot that a restore goes back to. */
  restores?: string;
  /** Paths that this answers for besides its own. */
  covers?: readonly string[];
  /** Set when the changes have been through the syntax gate: the paths where it found problems. */
  flawed?: readonly string[];
  notes?: string[];
}

const SHOWN_CONFLICTS = 5;

function kindOf({ reverses, restores }: Landing): LandingKind {
  if (reverses) return reverses.kind === "undo" ? "redo" : "undo";
  return restores === undefined ? "apply" : "restore";
}

function conflictError(
  conflicts: readonly Conflict[],
  id: string | undefined,
  command: string,
  notes: string[],
): TxError {
  const listed = conflicts.slice(0, SHOWN_CONFLICTS).map(({ path, reason }) => `${printable(path)}: ${reason}`);
  if (conflicts.length > SHOWN_CONFLICTS) listed.push(`and ${conflicts.length - SHOWN_CONFLICTS} more`);
  // A path that other files block has no `markable`, and no policy but skip gets past it.
  const overwrite = conflicts.every(({ markable }) => markable !== undefined)
    ? " or =overwrite (drop the disk's side)"
    : ", or again once what is in the way has been moved";
  const hint =
    id === undefined
      ? `Make the edit afresh on the files as they are now, or run \`${command}\` with --on-conflict=skip (leave those files)${conflicts.every(({ markable }) => markable) ? ", =markers (write both sides)" : ""}${overwrite}.`
      : `Review the merged result with \`txedit show ${id}\`, then land it with \`txedit apply ${id}\`.`;
  return new TxError(
    "CONFLICT",
    `${count(conflicts.length, "file")} changed on disk meanwhile; nothing was written\n${listed.join("\n")}`,
    hint,
    { ...(id === undefined ? {} : { id }), paths: conflicts.map(({ path }) => path), notes },
  );
}

export function readOnlyError(paths: readonly string[]): TxError {
  return new TxError(
    "IO",
    `read-only, so nothing was written: ${shortList(paths)}`,
    `If it is meant to change: chmod u+w ${shellWord(paths[0]!)}, then run the command again.`,
    { paths: [...paths] },
  );
}

/** The prepared changes that the gate has not seen as they are now. Conflict markers are asked for, so they pass. */
function stillToGate(landing: Landing, { changes, merged, marked }: Prepared): Changeset {
  const flawed = landing.flawed && new Set(landing.flawed);
  return flawed || marked.size > 0
    ? select(changes, (path) => !marked.has(path) && (!flawed || flawed.has(path) || merged.has(path)))
    : changes;
}

async function landLocked(
  workspace: Workspace,
  store: Store,
  landing: Landing,
  options: ApplyOptions,
): Promise<{ result: EditResult; step?: Step }> {
  const { project } = workspace;
  const kind = kindOf(landing);
  const prepared = prepare(project, landing.changes, { ...landing, onConflict: options.onConflict });
  const notes = [...(landing.notes ?? []), ...prepared.notes];
  const written = new Set(prepared.changes.map(({ path }) => path));
  const covers = [...new Set([...prepared.covers, ...(landing.covers ?? [])])].filter(
    (path) => written.has(path) || !landing.landed?.has(path),
  );
  const fields = {
    message: options.message ?? landing.message,
    session: options.session,
    source: landing.source,
    reverses: landing.reverses?.id,
    restores: landing.restores,
    covers: covers.length === written.size && covers.every((path) => written.has(path)) ? undefined : covers,
  } satisfies PlanFields;

  const blocking = prepared.conflicts.filter(({ mergeable }) => !mergeable);
  if (blocking.length > 0) {
    const command =
      landing.command ??
      `txedit apply ${savePlan(store, new Described(landing.changes, {}), { ...fields, covers: undefined }).id}`;
    throw conflictError(blocking, undefined, command, landing.notes ?? []);
  }
  const described = new Described(prepared.changes, options);
  if (prepared.conflicts.length > 0 && !options.dryRun)
    throw conflictError(prepared.conflicts, savePlan(store, described, fields).id, "", landing.notes ?? []);

  const turn = enclosingTurn(store, options.session);
  const step = {
    ...fields,
    kind,
    session: options.session ?? turn?.session,
    parent: turn?.id,
    origin: landing.reverses && (landing.reverses.origin ?? landing.reverses.id),
    summary: described.summary,
  };
  if (prepared.changes.length === 0) {
    // An undo that finds its work done is still recorded, or the next undo would stop here again.
    if (landing.reverses && !options.dryRun && covers.length > 0) store.steps.append(step);
    return {
      result: nothingChanged(
        workspace,
        prepared.notes.length > 0 ? notes : [...notes, "the files are as this would leave them already"],
      ),
    };
  }

  const takesBack = kind !== "apply";
  const isUnstored = landing.id === undefined && !takesBack;
  const [found] = await Promise.all([
    review(project, prepared.changes, {
      gated: stillToGate(landing, prepared),
      typecheck: options.typecheck,
      impact: options.impact ?? (kind === "undo" || kind === "restore"),
      notesUnchecked: !takesBack,
    }),
    isUnstored && packChanges(prepared.changes),
  ]);
  const plan = (): string => savePlan(store, described, { ...fields, flawed: found.syntax.map(({ path }) => path) }).id;
  if (options.dryRun) {
    const id = plan();
    const doubts = prepared.conflicts.map(({ path, reason }) => `${path}: ${reason}`);
    return { result: described.result(workspace, { id, notes: [...notes, ...doubts] }, showCommand(id), found) };
  }
  const isPlanItself =
    landing.source !== undefined &&
    landing.id !== undefined &&
    prepared.merged.size === 0 &&
    store.steps.byId(landing.id)?.summary.files === described.diffs.length;
  const readOnly = takesBack ? [] : readOnlyEdits(prepared.changes);
  const refused =
    readOnly.length > 0
      ? readOnlyError(readOnly)
      : refusal(found, takesBack || options.force === true, () => (isPlanItself ? landing.id! : plan()));
  if (refused) throw refused;
  const landed = await commit(project, store, prepared, step, {
    io: workspace.io,
    signal: options.signal,
    note: (text) => workspace.note(text),
  });
  return {
    step: landed,
    result: described.result(
      workspace,
      { id: landing.id ?? landed.id, applied: true, undoId: landed.undoId!, notes },
      showCommand(landed.id),
      found,
    ),
  };
}

/** Runs without the lock, since the command may call txedit itself. */
async function verifyOrRevert(
  workspace: Workspace,
  step: Step,
  command: string,
  { signal, session }: ApplyOptions,
): Promise<void> {
  const failure = await runVerify(command, workspace.project.cwd, signal);
  if (!failure) return;
  const cause = `\`${command}\` ${failure.how}`;
  const { output } = failure;
  const revert = (store: Store): Landing => ({
    changes: invert(store.changesOf(step)),
    reverses: step,
    command: `txedit apply ${step.undoId}`,
    message: `verify failed: ${command}`,
    flawed: [],
  });
  const { result } = await workspace
    .exclusively((store) => landLocked(workspace, store, revert(store), { session, impact: false }))
    .catch((error: unknown) => {
      throw new TxError(
        "VERIFY",
        `${cause}, and the change could not be reverted: ${errorMessage(error)}`,
        `The change is still on disk. To revert it: txedit apply ${step.undoId} --on-conflict=overwrite`,
        { output, exitCode: EXIT.rollbackUnfinished },
      );
    });
  throw new TxError(
    "VERIFY",
    `${cause}, so the change was reverted`,
    `Mend the edit and run it again. To land it all the same: txedit apply ${result.undoId ?? step.id}`,
    { id: result.undoId ?? step.id, output, ...(signal?.aborted ? { exitCode: EXIT.interrupted } : {}) },
  );
}

/**
 * Prepares, checks and commits under the lock; with `dryRun` it stops before the commit and stores a plan.
 * `choose` runs under the lock too, so that two undos at once take two steps.
 */
export async function land(
  workspace: Workspace,
  choose: (store: Store) => Landing | Promise<Landing>,
  options: ApplyOptions,
): Promise<EditResult> {
  if (options.onConflict !== undefined && !CONFLICT_POLICIES.includes(options.onConflict)) {
    throw new TxError(
      "USAGE",
      `--on-conflict cannot be "${options.onConflict}"`,
      `Use one of: ${CONFLICT_POLICIES.join(", ")}.`,
    );
  }
  const { result, step } = await workspace.exclusively(
    async (store) => landLocked(workspace, store, await choose(store), options),
    { signal: options.signal },
  );
  if (step && options.verify !== undefined) {
    await verifyOrRevert(workspace, step, options.verify, options);
    result.notes.push(`verified: ${options.verify}`);
  }
  collectIfDue(workspace);
  return result;
}
