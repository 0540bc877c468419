// Dropping a plan in a view. Unlike `txedit drop`, this can be taken back, and asking twice does no more than once.
import { TxError } from "../../base/error.ts";
import { type DroppedPlan, droppedPlans, saveDroppedPlans } from "../../store/dropped-plans.ts";
import { earlierForms, stateOf } from "../../store/history.ts";
import type { Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import type { Workspace } from "../workspace.ts";

export function unlandedPlan(store: Store, id: string): Step {
  const { step } = store.steps.resolve(id);
  if (step.kind === "plan" && stateOf(store, step) !== "landed") return step;
  throw new TxError(
    "USAGE",
    `${step.id} is not a plan that waits`,
    `To forget it all the same: txedit drop ${step.id}`,
  );
}

/** A draft goes as one plan, or its earlier forms would wait again, one after the other. */
function takeOut(store: Store, plan: Step): DroppedPlan {
  const dropped: DroppedPlan = { steps: [plan], time: Date.now() };
  store.steps.remove(plan.id);
  for (const earlier of earlierForms(store, plan)) {
    if (stateOf(store, earlier) !== "pending") break;
    store.steps.remove(earlier.id);
    dropped.steps.push(earlier);
  }
  return dropped;
}

export function dropPlan(workspace: Workspace, id: string): Promise<void> {
  return workspace.exclusively((store) =>
    store.database.transaction(() => {
      const dropped = droppedPlans(store);
      if (dropped.some(({ steps }) => steps[0].id === id)) return;
      saveDroppedPlans(store, [takeOut(store, unlandedPlan(store, id)), ...dropped]);
    }),
  );
}

/** It comes back as the same plan, with its id, its time and its place in the history. */
export function bringBackPlan(workspace: Workspace, id: string): Promise<void> {
  return workspace.exclusively((store) =>
    store.database.transaction(() => {
      if (store.steps.byId(id)) return;
      const dropped = droppedPlans(store);
      const wanted = dropped.find(({ steps }) => steps[0].id === id);
      if (!wanted) {
        const cause = "that plan is gone, since `txedit gc` or `txedit drop` has removed it";
        throw new TxError("NOT_FOUND", cause, "Run the script or the patch again.");
      }
      for (const step of wanted.steps) store.steps.putBack(step);
      saveDroppedPlans(
        store,
        dropped.filter((plan) => plan !== wanted),
      );
    }),
  );
}
