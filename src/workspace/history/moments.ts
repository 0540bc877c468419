import { TxError } from "../../base/error.ts";
import type { Entry } from "../../change/entry.ts";
import { withEntries } from "../../snapshot/compare.ts";
import { LANDING_KINDS, type Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import type { Trees } from "../../store/trees.ts";
import { capture } from "./capture.ts";
import type { Workspace } from "../workspace.ts";

/** The whole tree at one point of history. */
export interface Moment {
  id: string;
  step: Step;
  tree: string;
  /** Set when no snapshot was taken then: says how the tree was worked out. */
  derived?: string;
}

/** The newest snapshot, apart from those that restores took first: else a second `restore` would take back the first. */
export function newestSnapshot(store: Store): Step | undefined {
  for (let before: number | undefined; ;) {
    const [step] = store.steps.list({ kinds: ["snapshot"], limit: 1, before });
    if (!step?.precaution) return step;
    before = step.seq;
  }
}

export function noSnapshot(): TxError {
  return new TxError(
    "NOT_FOUND",
    "this project has no snapshot yet",
    "Take one with `txedit snap`, or name a step from `txedit log`.",
  );
}

/** A snapshot; the moment just after a landing or a turn; or, by its undo id, the moment just before. */
export async function momentOf(workspace: Workspace, store: Store, trees: Trees, given: string): Promise<Moment> {
  const { step, inverse } = store.steps.resolve(given);
  const id = inverse ? step.undoId! : step.id;
  if (step.kind === "plan")
    throw new TxError("USAGE", `${id} is a plan, not a moment in the tree's history`, `To see it: txedit show ${id}`);
  const exact = inverse ? step.turn?.base : step.tree;
  if (exact !== undefined) return { id, step, tree: exact };

  const [earlier] = store.steps.list({ kinds: ["snapshot", "turn"], limit: 1, before: step.seq });
  const anchor = earlier ?? store.steps.since(step.seq, ["snapshot", "turn"])[0];
  const last = inverse ? step.seq - 1 : step.seq;
  const landings = earlier
    ? store.steps.since(earlier.seq, LANDING_KINDS).filter(({ seq }) => seq <= last)
    : store.steps
        .since(last, LANDING_KINDS)
        .filter(({ seq }) => seq < (anchor?.seq ?? Infinity))
        .reverse();
  const entries = new Map<string, Entry>();
  for (const landing of landings)
    for (const change of store.changesOf(landing)) entries.set(change.path, earlier ? change.after : change.before);
  // The step itself knows best what its own paths held.
  for (const change of store.changesOf(step)) entries.set(change.path, inverse ? change.before : change.after);
  const from = anchor?.tree ?? (await workspace.exclusively((held) => capture(workspace, held))).tree;
  const derived = `${id} is no snapshot: its files are derived from ${anchor ? `${anchor.kind} ${anchor.id}` : "the disk"} and the landings between, so other changes made between them are not accounted for`;
  return { id, step, tree: withEntries(trees, from, entries), derived };
}
