// Plans that a person has dropped. They are out of the history, but keep their content until gc.
import type { Step } from "./steps.ts";
import type { Store } from "./store.ts";

const DROPPED_PLANS = "dropped plans";

export interface DroppedPlan {
  /** The plan, and then the earlier forms of its draft that went with it. */
  steps: [Step, ...Step[]];
  /** When it was dropped, in milliseconds since 1970. */
  time: number;
}

/** The last to be dropped comes first. */
export function droppedPlans(store: Store): DroppedPlan[] {
  return store.fact<DroppedPlan[]>(DROPPED_PLANS) ?? [];
}

export function saveDroppedPlans(store: Store, plans: readonly DroppedPlan[]): void {
  store.setFact(DROPPED_PLANS, plans.length > 0 ? plans : undefined);
}

/** Lets `work` see the dropped plans as steps. Those that it leaves stay dropped. Call it in a transaction. */
export function withDroppedPlans<T>(store: Store, work: () => T): T {
  const plans = droppedPlans(store);
  const steps = plans.flatMap((plan) => plan.steps);
  for (const step of steps) store.steps.putBack(step);
  const result = work();
  const left = plans.filter((plan) => plan.steps.every(({ id }) => store.steps.byId(id)));
  for (const { id } of steps) store.steps.remove(id);
  saveDroppedPlans(store, left);
  return result;
}
