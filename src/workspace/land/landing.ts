import { isDiskFull, releaseReserve } from "../../store/reserve.ts";
import { gitStateOf } from "../../tree/git-state.ts";
import { brokenSettingsNote } from "../../tree/settings.ts";
import { errorMessage, EXIT, TxError } from "../../base/error.ts";
import { withCode } from "../../base/finding.ts";
import { type Change, type Changeset, invert } from "../../change/changeset.ts";
import { sameEntry } from "../../change/entry.ts";
import { assertLandable, flawedPaths, lastingWarnings, refusalNotes, type Review } from "../../checks/review.ts";
import { commit } from "../../land/commit.ts";
import { CONFLICT_POLICIES } from "../../land/prepare.ts";
import { enclosingTurn } from "../../store/open-turns.ts";
import type { NewStep, Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { ChangedTree } from "../../tree/view.ts";
import type { ApplyOptions } from "../options.ts";
import { type EditResult, nothingChanged, notesOn, RenderedChanges, showCommand } from "../result.ts";
import { collectIfDue } from "../upkeep/auto-gc.ts";
import type { Workspace } from "../workspace.ts";
import { type Landing, PendingLanding } from "./pending.ts";
import { savePlan } from "./plans.ts";

/** Gives what is to be landed. It runs under the lock, so that two undos at once take two steps. */
export type ChooseLanding = (store: Store) => Landing | Promise<Landing>;

/** A pending landing that has been through the checks. */
interface Checked {
  pending: PendingLanding;
  rendered: RenderedChanges;
  found: Review;
}

function refuseConflicts(store: Store, pending: PendingLanding): void {
  const { landing, prepared, fields } = pending;
  const blocking = prepared.conflicts.filter(({ mergeable }) => !mergeable);
  if (blocking.length > 0) {
    const stored = (): Step => savePlan(store, new RenderedChanges(landing.changes), { ...fields, covers: undefined });
    throw pending.blockedError(blocking, landing.command ?? `txedit apply ${stored().id}`);
  }
  if (prepared.conflicts.length > 0 && !pending.options.dryRun && !landing.isPreviewed)
    throw pending.mergedError(savePlan(store, new RenderedChanges(prepared.changes), fields).id);
}

function stepFor(store: Store, pending: PendingLanding, rendered: RenderedChanges): NewStep {
  const { session } = pending.options;
  const { reverses } = pending.landing;
  const turn = enclosingTurn(store, session);
  return {
    ...pending.fields,
    kind: pending.kind,
    session: session ?? turn?.session,
    parent: turn?.id,
    origin: reverses && (reverses.origin ?? reverses.id),
    git: gitStateOf(pending.prepared.disk.project.root),
    summary: rendered.summary,
  };
}

function landNothing(workspace: Workspace, store: Store, pending: PendingLanding): EditResult {
  const { landing, options, prepared, findings } = pending;
  // An undo that finds its work done is still recorded, or the next undo would stop here again.
  if (landing.reverses && !options.dryRun && pending.covers.length > 0)
    store.steps.append(stepFor(store, pending, new RenderedChanges([])));
  const why = prepared.findings.length > 0 ? [] : ["the files are as this would leave them already"];
  return nothingChanged(workspace, { notes: [...(landing.notes ?? []), ...why], findings });
}

async function check(pending: PendingLanding): Promise<Checked> {
  const rendered = new RenderedChanges(pending.prepared.changes, pending.options);
  const isUnstored = pending.landing.id === undefined && !pending.takesBack;
  const [found] = await Promise.all([pending.check(), isUnstored && rendered.workAhead()]);
  return { pending, found, rendered };
}

function saveChecked(store: Store, { pending, rendered, found }: Checked): string {
  return savePlan(store, rendered, {
    ...pending.fields,
    flawed: flawedPaths(found.findings),
    warnings: lastingWarnings(found.findings),
  }).id;
}

function dryRun(workspace: Workspace, store: Store, checked: Checked): EditResult {
  const { pending, rendered, found } = checked;
  const { landing, prepared, takesBack, options } = pending;
  const notes = [
    ...(landing.notes ?? []),
    ...prepared.conflicts.map(({ path, reason }) => `${path}: ${reason}`),
    ...refusalNotes(found.findings, takesBack || options.force),
  ];
  return rendered.result(workspace, { ...found, id: saveChecked(store, checked), notes, takesBack });
}

/** The plan that holds a refused landing: the one that was applied, unless it was merged or only part of it was chosen. */
function refusedPlan(store: Store, checked: Checked): string {
  const { id, source, parts } = checked.pending.landing;
  const isAsPlanned = withCode(checked.found.findings, "merged", "followed").length === 0;
  const isWhole = id !== undefined && store.steps.byId(id)?.summary.files === checked.rendered.diffs.length;
  return source !== undefined && isAsPlanned && isWhole && !parts ? id : saveChecked(store, checked);
}

async function write(workspace: Workspace, store: Store, checked: Checked): Promise<EditResult> {
  const { pending, rendered, found } = checked;
  const { landing, options, takesBack } = pending;
  assertLandable(found.findings, takesBack || options.force === true, () => refusedPlan(store, checked));
  if (takesBack) options.beforeWriting?.(notesOn({ ...found, notes: landing.notes, takesBack }));
  const step = await commit(workspace.project, store, pending.prepared, stepFor(store, pending, rendered), {
    io: workspace.io,
    signal: options.signal,
    note: (text) => workspace.note(text),
  });
  return rendered.result(workspace, {
    ...found,
    id: landing.id ?? step.id,
    undoId: step.undoId,
    notes: landing.notes,
    takesBack,
    commandForAll: showCommand(step.id),
  });
}

/** The caller holds the lock. */
export async function landPending(workspace: Workspace, store: Store, pending: PendingLanding): Promise<EditResult> {
  refuseConflicts(store, pending);
  if (pending.prepared.changes.length === 0) return landNothing(workspace, store, pending);
  const checked = await check(pending);
  return pending.options.dryRun ? dryRun(workspace, store, checked) : write(workspace, store, checked);
}

function landLocked(workspace: Workspace, choose: ChooseLanding, options: ApplyOptions): Promise<EditResult> {
  return workspace.exclusively(
    async (store) => landPending(workspace, store, new PendingLanding(workspace.project, await choose(store), options)),
    { signal: options.signal },
  );
}

/** The plan that lands a reverted step again: the one that it came from, if it landed all of that. */
function planOf(store: Store, step: Step): string {
  const { source, message, session } = step;
  const plan = source === undefined ? undefined : store.steps.byId(source);
  if (plan?.kind === "plan" && plan.summary.files === step.summary.files) return plan.id;
  return savePlan(store, new RenderedChanges(store.changesOf(step)), { message, session, source, flawed: [] }).id;
}

/** Takes a landing as far as the commit, and gives the plan that holds it. Undefined where it changes nothing. */
async function planToCheck(store: Store, pending: PendingLanding): Promise<string | undefined> {
  refuseConflicts(store, pending);
  if (pending.prepared.changes.length === 0) return undefined;
  const checked = await check(pending);
  assertLandable(checked.found.findings, pending.takesBack || pending.options.force === true, () =>
    refusedPlan(store, checked),
  );
  return refusedPlan(store, checked);
}

function leaveTheSame(one: Changeset, other: Changeset): boolean {
  const isSame = ({ path, after }: Change, index: number): boolean =>
    path === other[index]!.path && sameEntry(after, other[index]!.after);
  return one.length === other.length && one.every(isSame);
}

/** Tries the landing with `check`, without the lock. What it gives lands only if that is still what was tried. */
async function checkFirst(workspace: Workspace, choose: ChooseLanding, options: ApplyOptions): Promise<ChooseLanding> {
  const hold = async (store: Store): Promise<PendingLanding> =>
    new PendingLanding(workspace.project, await choose(store), options);
  const { id, prepared } = await workspace.exclusively(
    async (store) => {
      const pending = await hold(store);
      return { id: await planToCheck(store, pending), prepared: pending.prepared };
    },
    { signal: options.signal },
  );
  const { assertPasses } = await import("../commands/try.ts");
  const view = new ChangedTree(prepared.disk, prepared.changes);
  const notes = id === undefined ? [] : await assertPasses(workspace, id, options, view);
  return async (store) => {
    const { landing, prepared: now } = await hold(store);
    if (leaveTheSame(prepared.changes, now.changes))
      return { ...landing, source: landing.source ?? id, notes: [...(landing.notes ?? []), ...notes] };
    const message =
      "its files changed on disk during the check, so what passed is not what would land; nothing was written";
    throw new TxError("CONFLICT", message, "Run the command again.", { id, notes });
  };
}

/** Runs without the lock, since the command may call txedit itself. */
async function verify(workspace: Workspace, undoId: string, command: string, options: ApplyOptions): Promise<void> {
  const { signal, session, timeout } = options;
  const { lastLines, supervise } = await import("../../checks/command.ts");
  const ended = await supervise(command, { cwd: workspace.project.cwd, signal, seconds: timeout });
  if (ended.status === 0) return;
  const cause = `\`${command}\` ${ended.how}`;
  const output = lastLines(ended.output);
  const { step } = workspace.store.steps.resolve(undoId);
  const revert = (store: Store): Landing => ({
    changes: invert(store.changesOf(step)),
    reverses: step,
    command: `txedit apply ${undoId}`,
    message: `verify failed: ${command}`,
    flawed: [],
  });
  const reverted = await landLocked(workspace, revert, { session, impact: false }).catch((error: unknown) => {
    throw new TxError(
      "VERIFY",
      `${cause}, and the change could not be reverted: ${errorMessage(error)}`,
      `The change is still on disk. To revert it: txedit apply ${undoId} --on-conflict=overwrite`,
      { output, exitCode: EXIT.rollbackUnfinished },
    );
  });
  const id = step.kind === "apply" ? planOf(workspace.store, step) : (reverted.undoId ?? step.id);
  throw new TxError(
    "VERIFY",
    `${cause}, so the change was reverted`,
    `Mend the edit and run it again. To land it all the same: txedit apply ${id}`,
    { id, output, ...(signal?.aborted && { exitCode: EXIT.interrupted }) },
  );
}

/** Prepares, checks and commits under the lock. With `dryRun` it stops before the commit, and stores a plan. */
export async function land(workspace: Workspace, choose: ChooseLanding, options: ApplyOptions): Promise<EditResult> {
  const { onConflict } = options;
  if (onConflict !== undefined && !CONFLICT_POLICIES.includes(onConflict)) {
    const hint = `Use one of: ${CONFLICT_POLICIES.join(", ")}.`;
    throw new TxError("USAGE", `--on-conflict cannot be "${onConflict}"`, hint);
  }
  if (workspace.project.settingsError) workspace.note(brokenSettingsNote(workspace.project.settingsError));
  const checksFirst = options.check !== undefined && !options.dryRun;
  const chosen = checksFirst ? await checkFirst(workspace, choose, options) : choose;
  const result = await landLocked(workspace, chosen, options).catch((error: unknown) => {
    // A failed landing has been rolled back. The reserve is kept for this: an undo after a turn has filled the disk.
    if (!isDiskFull(error) || releaseReserve(workspace.store.folder) === 0) throw error;
    return landLocked(workspace, chosen, options);
  });
  if (options.check !== undefined && options.dryRun && result.id !== null)
    result.notes.push(...(await (await import("../commands/try.ts")).assertPasses(workspace, result.id, options)));
  if (result.undoId !== null && options.verify !== undefined) {
    await verify(workspace, result.undoId, options.verify, options);
    result.notes.push(`verified: ${options.verify}`);
  }
  collectIfDue(workspace);
  return result;
}
