import { TxError } from "../../base/error.ts";
import { byteSize, count, shortList } from "../../base/wording.ts";
import { removeCheckouts } from "../../checkout/slots.ts";
import type { OnProgress } from "../../snapshot/scan.ts";
import { droppedPlans, saveDroppedPlans, withDroppedPlans } from "../../store/dropped-plans.ts";
import { stateOf } from "../../store/history.ts";
import { openTurns, saveOpenTurns } from "../../store/open-turns.ts";
import { Reach } from "../../store/reachable.ts";
import { isDiskFull } from "../../store/reserve.ts";
import { keepWithNeeds, neededByOpenTurns } from "../../store/retention.ts";
import { fileBytes, isShrinkable, rewrite, shrink, unusedBytes, usedBytes } from "../../store/space.ts";
import { LANDING_KINDS, type Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { assertSoundSettings } from "../../tree/project.ts";
import { DAY_MS, recordCollection } from "./auto-gc.ts";
import { unlandedPlan } from "./dropping.ts";
import { sweepAfter } from "./sweep.ts";
import { closeAbandoned } from "../turns/turns.ts";
import type { Workspace } from "../workspace.ts";

export interface GcOptions {
  /** Keep just the newest so many steps, whatever their age. */
  keep?: number;
  /** The run that txedit starts by itself, which must be quick and must leave the newest change to undo. */
  auto?: boolean;
  onProgress?: OnProgress;
}

export interface UpkeepResult {
  ok: true;
  /** The ids of the steps that are gone. */
  removed: string[];
  /** How many steps are left. */
  kept: number;
  /** The store's size now, and how much smaller that is. */
  bytes: number;
  freedBytes: number;
  notes: string[];
}

/** The share of the file that must be free before the automatic run rewrites it. */
const WORTH_COMPACTING = 0.1;
/** The automatic run leaves a checkout, with its warm caches, until it has been idle this long. */
const CHECKOUT_DAYS = 7;
/** What a blob costs besides its data: its hash twice, and half-filled pages. */
const BLOB_OVERHEAD = { bytes: 200, factor: 1.2 };

/** Gives the unused pages back to the disk, and with them the bytes of what was removed. Tells what it could not do. */
function compact({ database }: Store, needsRewrite: boolean): string[] {
  if (isShrinkable(database)) shrink(database);
  if (!needsRewrite || rewrite(database)) return [];
  const needs = `the disk needs ${byteSize(usedBytes(database))} free to rewrite the store`;
  if (isShrinkable(database)) return [`${needs}, so scraps of what was removed may remain in it until a later gc`];
  const unused = byteSize(unusedBytes(database));
  return [`${needs}, so its ${unused} of room serves only new steps; keep fewer steps, or free some space and run gc`];
}

function outcome(
  workspace: Workspace,
  store: Store,
  removed: readonly Step[],
  sizeBefore: number,
  notes: string[],
): UpkeepResult {
  const bytes = fileBytes(store.database);
  return {
    ok: true,
    removed: removed.map(({ id }) => id),
    kept: store.steps.count(),
    bytes,
    freedBytes: Math.max(0, sizeBefore - bytes),
    notes: [...workspace.takeNotes(), ...notes],
  };
}

/** How many of the newest steps fit under a size cap. The newest always stays. */
function stepsThatFit(store: Store, newestFirst: readonly Step[], maxBytes: number): number {
  const sizes = new Map(
    store.database
      .all<{ hash: string; bytes: number }>("SELECT hash, length(data) AS bytes FROM blobs")
      .map(({ hash, bytes }) => [hash, bytes]),
  );
  let total = 0;
  const reach = new Reach(
    store,
    undefined,
    (hash) => (total += (sizes.get(hash) ?? 0) * BLOB_OVERHEAD.factor + BLOB_OVERHEAD.bytes),
  );
  const kept = new Set<string>();
  const firstTooMany = newestFirst.findIndex((step) => {
    for (const needed of keepWithNeeds(store, step, kept)) reach.step(needed);
    return total > maxBytes;
  });
  return firstTooMany < 0 ? newestFirst.length : Math.max(1, firstTooMany);
}

/** What someone may be about to undo or apply: the newest landing or turn, and the newest plan if it came after. */
function stepsInPlay(newestFirst: readonly Step[]): Step[] {
  const change = newestFirst.find(({ kind }) => [...LANDING_KINDS, "turn"].includes(kind));
  const plan = newestFirst.find(({ kind, seq }) => kind === "plan" && seq > (change?.seq ?? 0));
  return [change, plan].filter((step) => step !== undefined);
}

interface Pruned {
  removed: Step[];
  /** How many more steps were kept than were asked for. */
  extra: number;
}

/** Removes all but the newest `amount` steps and those that they need. Call it in a transaction. */
function keepNewest(store: Store, amount: (all: Step[]) => number, alsoKept?: (all: Step[]) => Step[]): Pruned {
  const all = store.steps.list();
  const wanted = all.slice(0, amount(all));
  const kept = new Set<string>();
  for (const step of [...wanted, ...neededByOpenTurns(store, all), ...(alsoKept?.(all) ?? [])])
    keepWithNeeds(store, step, kept);
  const removed = all.filter(({ id }) => !kept.has(id));
  for (const { id } of removed) store.steps.remove(id);
  return { removed, extra: kept.size - wanted.length };
}

/** Removes the oldest steps until the store fits, or no more can go. Gives what each round did. */
function fitUnder(store: Store, maxBytes: number, { auto, onProgress }: GcOptions): Pruned[] {
  const rounds: Pruned[] = [];
  let budget = maxBytes;
  const amount = (all: Step[]): number => Math.max(1, Math.min(all.length - 1, stepsThatFit(store, all, budget)));
  while (usedBytes(store.database) > maxBytes && rounds.at(-1)?.removed.length !== 0) {
    rounds.push(sweepAfter(store, () => keepNewest(store, amount, auto ? stepsInPlay : undefined), onProgress));
    // The estimate of what steps take has fallen short by this much.
    budget *= maxBytes / usedBytes(store.database);
  }
  return rounds;
}

/** Closing a turn stores the tree. Where there is no room for that, the turn stays open and gc goes on. */
async function closeAbandonedIfRoom(workspace: Workspace, store: Store): Promise<void> {
  try {
    await closeAbandoned(workspace, store);
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    workspace.note("an abandoned turn stays open, since the disk is too full to record it");
  }
}

/** The automatic run rewrites only a store that cannot shrink any other way, and only when that wins much. */
function isWorthRewriting({ database }: Store, maxBytes: number): boolean {
  if (isShrinkable(database)) return false;
  const bytes = fileBytes(database);
  return unusedBytes(database) > WORTH_COMPACTING * bytes || (maxBytes > 0 && bytes > maxBytes);
}

/** Nobody asked for the automatic run, so it spares the last day's, unless steps would have to go for their room. */
function forgetDroppedPlans(store: Store, maxBytes: number, { auto }: GcOptions): void {
  const hasRoom = maxBytes === 0 || usedBytes(store.database) <= maxBytes;
  const spared = auto && hasRoom ? droppedPlans(store).filter(({ time }) => Date.now() - time < DAY_MS) : [];
  saveDroppedPlans(store, spared);
}

function dropCheckouts(workspace: Workspace, usedBefore: number): void {
  const removed = removeCheckouts(workspace.project, usedBefore);
  if (removed.count > 0)
    workspace.note(`removed ${count(removed.count, "checkout")} (${byteSize(removed.bytes)} of sources)`);
}

/** Removes old steps and the content that only they needed. Every id that stays works as before. */
export async function gc(workspace: Workspace, options: GcOptions = {}): Promise<UpkeepResult> {
  const { keep, auto, onProgress } = options;
  if (keep !== undefined && !(Number.isInteger(keep) && keep >= 0))
    throw new TxError("USAGE", `keep cannot be ${keep}`, "Give a whole number of steps, 0 or more.");
  assertSoundSettings(workspace.project);
  const { keepSteps, keepDays, maxBytes } = workspace.project.settings.gc;
  // The cut is one place in the sequence, so a clock that jumped leaves no hole in the history.
  const recent = (all: Step[]): number =>
    keep ?? Math.max(keepSteps, all.findLastIndex(({ time }) => Date.now() - time < keepDays * DAY_MS) + 1);
  dropCheckouts(workspace, auto ? Date.now() - CHECKOUT_DAYS * DAY_MS : Infinity);
  return workspace.exclusively(async (store) => {
    const sizeBefore = fileBytes(store.database);
    await closeAbandonedIfRoom(workspace, store);
    const prune = (): Pruned => {
      forgetDroppedPlans(store, maxBytes, options);
      return keepNewest(store, recent);
    };
    const rounds = [sweepAfter(store, prune, onProgress)];
    if (maxBytes > 0) rounds.push(...fitUnder(store, maxBytes, options));
    const notes = compact(store, !auto || isWorthRewriting(store, maxBytes));
    recordCollection(store, maxBytes);
    const { extra } = rounds.at(-1)!;
    if (extra > 0) notes.push(`${count(extra, "older step")} kept too, for an open turn or for what newer steps undo`);
    if (maxBytes > 0 && usedBytes(store.database) > maxBytes)
      notes.push(`the newest step alone needs more than gc.maxBytes (${byteSize(maxBytes)})`);
    const removed = rounds.flatMap((round) => round.removed);
    return outcome(workspace, store, removed, sizeBefore, notes);
  });
}

/** A step's undos and redos hold the same bytes and mean nothing without it, and its plan would seem to wait again. */
function withCompanions(store: Store, named: readonly Step[]): Step[] {
  const reversals = named.flatMap((step) => store.steps.reversalsOf(step.id));
  const gone = new Map([...named, ...reversals].map((step) => [step.id, step]));
  const plans = store.steps.list({ kinds: ["plan"] }).filter((plan) => {
    const landings = store.steps.landingsOf(plan.source ?? plan.id);
    return gone.has(plan.reverses ?? "") || (landings.length > 0 && landings.every(({ id }) => gone.has(id)));
  });
  return [...new Map([...gone.values(), ...plans].map((step) => [step.id, step])).values()];
}

interface Dropped {
  removed: Step[];
  notes: string[];
}

function removeAll(store: Store): Dropped {
  const removed = store.steps.list();
  for (const { id } of removed) store.steps.remove(id);
  saveOpenTurns(store, []);
  return { removed, notes: [] };
}

function removeNamed(store: Store, ids: readonly string[]): Dropped {
  const named = ids.map((id) => store.steps.resolve(id).step);
  const steps = withCompanions(store, named);
  const gone = new Set(steps.map(({ id }) => id));
  const busy = neededByOpenTurns(store, store.steps.list())
    .filter(({ id }) => gone.has(id))
    .map(({ id }) => id);
  if (busy.length > 0) {
    throw new TxError(
      "CONFLICT",
      `the open turn ${openTurns(store)[0]!.id} needs ${shortList(busy)}`,
      "Drop it when the turn has ended, or drop everything with --all.",
    );
  }
  const tied = new Set(steps.flatMap(({ id, origin }) => [id, origin ?? id]));
  const affected = store.steps
    .list()
    .filter(({ id, kind, parent }) => !gone.has(id) && kind !== "plan" && (tied.has(id) || tied.has(parent ?? "")));
  const states = affected.map((step) => stateOf(store, step));
  for (const id of gone) store.steps.remove(id);
  const misread = affected.filter((step, index) => stateOf(store, step) !== states[index]).map(({ id }) => id);
  if (misread.length > 0) {
    throw new TxError(
      "CONFLICT",
      `without that, the log would be wrong about whether ${shortList(misread)} is undone; nothing was dropped`,
      `Drop them together: txedit drop ${[...ids, ...misread].join(" ")}`,
    );
  }
  const companions = [...gone].filter((id) => !named.some((step) => step.id === id));
  const notes = companions.length > 0 ? [`dropped with it, as its plan, undo or redo: ${shortList(companions)}`] : [];
  return { removed: steps, notes };
}

/** Forgets steps for good, with the content that only they needed. The project's files stay as they are. */
export async function drop(workspace: Workspace, ids: readonly string[] | "all"): Promise<UpkeepResult> {
  if (ids !== "all" && ids.length === 0)
    throw new TxError("USAGE", "no id to drop", "Name ids from `txedit log`, or drop everything with --all.");
  // A checkout may hold the very bytes that are to be forgotten.
  dropCheckouts(workspace, Infinity);
  return workspace.exclusively((store) => {
    const sizeBefore = fileBytes(store.database);
    const remove = (): Dropped => (ids === "all" ? removeAll(store) : removeNamed(store, ids));
    const { removed, notes } = sweepAfter(store, () => withDroppedPlans(store, remove));
    return outcome(workspace, store, removed, sizeBefore, [...notes, ...compact(store, true)]);
  });
}

/** Drops a plan that waits, for good. */
export function discardPlan(workspace: Workspace, id: string): Promise<UpkeepResult> {
  return workspace.exclusively((store) => drop(workspace, [unlandedPlan(store, id).id]));
}
