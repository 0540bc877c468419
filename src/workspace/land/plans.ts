import type { NewStep, Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { saveChanges } from "../../store/stored-changes.ts";
import type { RenderedChanges } from "../result.ts";

export type PlanFields = Pick<
  NewStep,
  "message" | "session" | "source" | "replaces" | "reverses" | "restores" | "covers" | "parts" | "flawed" | "warnings"
>;

/** Stores a changeset for good, with both sides of every file, under a new id. */
export function savePlan(store: Store, rendered: RenderedChanges, fields: PlanFields): Step {
  return store.database.transaction(() =>
    store.steps.append({
      ...fields,
      kind: "plan",
      changes: saveChanges(store.blobs, rendered.changes),
      summary: rendered.summary,
    }),
  );
}
