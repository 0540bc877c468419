import { earlierForms } from "../../store/history.ts";
import type { Workspace } from "../workspace.ts";
import { type LogEntry, logEntry } from "./inspect.ts";

/** What a reviewer is told about a plan, besides its changes. */
export interface PlanFacts {
  /** The edits that it holds, oldest first. A draft has several. */
  edits: LogEntry[];
}

export async function planFacts(workspace: Workspace, id: string): Promise<PlanFacts> {
  const store = await workspace.ready();
  const { step } = store.steps.resolve(id);
  return { edits: [step, ...earlierForms(store, step)].toReversed().map((edit) => logEntry(store, edit)) };
}
