import { stripVTControlCharacters } from "node:util";
import { earlierForms } from "../../store/history.ts";
import { type LastTry, withTries } from "../commands/last-try.ts";
import type { Workspace } from "../workspace.ts";
import { type LogEntry, logEntry } from "./inspect.ts";

/** What a reviewer is told about a plan, besides its changes. */
export interface PlanFacts {
  /** The edits that it holds, oldest first. A draft has several. */
  edits: LogEntry[];
  /** Its output is without a terminal's colours. */
  lastTry?: LastTry;
}

export async function planFacts(workspace: Workspace, id: string): Promise<PlanFacts> {
  const store = await workspace.ready();
  const { step } = store.steps.resolve(id);
  const edits = [step, ...earlierForms(store, step)].toReversed().map((edit) => logEntry(store, edit));
  const [plan] = await withTries(workspace, edits.slice(-1));
  const tried = plan!.lastTry;
  return { edits, lastTry: tried && { ...tried, output: stripVTControlCharacters(tried.output) } };
}
