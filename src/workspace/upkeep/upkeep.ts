import { assertSoundSettings } from "../../tree/project.ts";
import { disk } from "../../base/disk.ts";
import { TxError } from "../../base/error.ts";
import { byteSize, count, shortList } from "../../base/wording.ts";
import { type Journal, JOURNAL } from "../../land/recover.ts";
import type { OnProgress } from "../../snapshot/scan.ts";
import { stateOf } from "../../store/history.ts";
import { LAST_STOPPED, openTurns, saveOpenTurns } from "../../store/open-turns.ts";
import { Reach } from "../../store/reachable.ts";
import { keepWithNeeds, neededByOpenTurns } from "../../store/retention.ts";
import { StatCache } from "../../store/stat-cache.ts";
import type { Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { saveChanges } from "../../store/stored-changes.ts";
import { DAY_MS, LAST_GC } from "./auto-gc.ts";
import { closeAbandoned } from "../turns/turns.ts";
import type { Workspace } from "../workspace.ts";

export interface GcOptions {
  /** Keep just the newest so many steps, whatever their age. */
  keep?: number;
  /** The daily run, which rewrites the database only when that wins much. */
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

/** The share of the file that must be free before the daily run rewrites it. */
const WORTH_COMPACTING = 0.1;
/** What a blob costs besides its data: its hash twice, and half-filled pages. */
const BLOB_OVERHEAD = { bytes: 200, factor: 1.2 };

function fileSize(store: Store): number {
  return disk.statSync(store.database.file).size;
}

/** Deletes every blob that nothing needs. Call it in the transaction that removed the steps, so that no plan slips in between. */
function sweep(store: Store, onProgress?: OnProgress): void {
  store.setFact(LAST_STOPPED, undefined);
  const reach = new Reach(store);
  const steps = store.steps.list();
  const damaged = steps
    .filter((step, index) => {
      onProgress?.("gc", index, steps.length);
      return !reach.step(step);
    })
    .map(({ id }) => id);
  if (damaged.length > 0) {
    throw new TxError(
      "CORRUPT",
      `the store is damaged, so what these steps need cannot be told: ${shortList(damaged)}`,
      `Nothing was removed. Run \`txedit doctor --repair\`, or give them up: txedit drop ${damaged.join(" ")}`,
    );
  }
  reach.openTurns();
  const journal = store.fact<Journal>(JOURNAL);
  if (journal) reach.changes(journal.changes);
  new StatCache(store.database).keepOnly((tree) => reach.hasTree(tree));
  for (const { hash } of store.database.all<{ hash: string }>("SELECT hash FROM blobs")) {
    if (!reach.hashes.has(hash)) store.database.run("DELETE FROM blobs WHERE hash = ?", hash);
  }
}

/** Gives the free pages back to the file system, and with them the bytes of what was removed. */
function compact(store: Store, onlyIfWorthIt = false): void {
  const pragma = (name: string): number => store.database.get<Record<string, number>>(`PRAGMA ${name}`)![name]!;
  if (!onlyIfWorthIt || pragma("freelist_count") > WORTH_COMPACTING * pragma("page_count"))
    store.database.exec("VACUUM");
}

function outcome(
  workspace: Workspace,
  store: Store,
  removed: readonly Step[],
  sizeBefore: number,
  notes: string[],
): UpkeepResult {
  const bytes = fileSize(store);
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

/** Removes old steps and the content that only they needed. Every id that stays works as before. */
export async function gc(workspace: Workspace, { keep, auto, onProgress }: GcOptions = {}): Promise<UpkeepResult> {
  if (keep !== undefined && !(Number.isInteger(keep) && keep >= 0))
    throw new TxError("USAGE", `keep cannot be ${keep}`, "Give a whole number of steps, 0 or more.");
  assertSoundSettings(workspace.project);
  const { keepSteps, keepDays, maxBytes } = workspace.project.settings.gc;
  return workspace.exclusively(async (store) => {
    const sizeBefore = fileSize(store);
    const notes: string[] = [];
    await closeAbandoned(workspace, store);
    const keepNewest = (amount: (all: Step[]) => number): Step[] =>
      store.database.transaction(() => {
        const all = store.steps.list();
        const wanted = all.slice(0, amount(all));
        const kept = new Set<string>();
        for (const step of [...wanted, ...neededByOpenTurns(store, all)]) keepWithNeeds(store, step, kept);
        notes.splice(
          0,
          notes.length,
          ...(kept.size > wanted.length
            ? [
                `${count(kept.size - wanted.length, "older step")} kept too, for an open turn or for what newer steps undo`,
              ]
            : []),
        );
        const old = all.filter(({ id }) => !kept.has(id));
        for (const { id } of old) store.steps.remove(id);
        sweep(store, onProgress);
        store.setFact(LAST_GC, Date.now());
        return old;
      });
    // The cut is one place in the sequence, so a clock that jumped leaves no hole in the history.
    const removed = keepNewest(
      (all) => keep ?? Math.max(keepSteps, all.findLastIndex(({ time }) => Date.now() - time < keepDays * DAY_MS) + 1),
    );
    const isOverCap = (): boolean => maxBytes > 0 && fileSize(store) > maxBytes;
    compact(store, auto && !isOverCap());
    while (isOverCap()) {
      const more = keepNewest((all) => Math.max(1, Math.min(all.length - 1, stepsThatFit(store, all, maxBytes))));
      if (more.length === 0) break;
      removed.push(...more);
      compact(store);
    }
    if (isOverCap()) notes.push(`the newest step alone needs more than gc.maxBytes (${byteSize(maxBytes)})`);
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

function removeNamed(store: Store, ids: readonly string[], notes: string[]): Step[] {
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
  if (companions.length > 0) notes.push(`dropped with it, as its plan, undo or redo: ${shortList(companions)}`);
  return steps;
}

/** Forgets steps for good, with the content that only they needed. The project's files stay as they are. */
export async function drop(workspace: Workspace, ids: readonly string[] | "all"): Promise<UpkeepResult> {
  if (ids !== "all" && ids.length === 0)
    throw new TxError("USAGE", "no id to drop", "Name ids from `txedit log`, or drop everything with --all.");
  return workspace.exclusively((store) => {
    const sizeBefore = fileSize(store);
    const notes: string[] = [];
    const removed = store.database.transaction(() => {
      const steps = ids === "all" ? store.steps.list() : removeNamed(store, ids, notes);
      if (ids === "all") {
        for (const { id } of steps) store.steps.remove(id);
        saveOpenTurns(store, []);
      }
      sweep(store);
      return steps;
    });
    compact(store);
    return outcome(workspace, store, removed, sizeBefore, notes);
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
