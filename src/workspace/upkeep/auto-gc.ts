import { errorMessage } from "../../base/error.ts";
import { entryFile } from "../../base/packages.ts";
import { type Ending, startDetached } from "../../base/programs.ts";
import type { Workspace } from "../workspace.ts";

export const DAY_MS = 24 * 60 * 60 * 1000;
export const LAST_GC = "last gc";

/** At most once a day, starts `txedit gc --auto` as a process of its own, so that no result waits for it or fails with it. */
export function collectIfDue(workspace: Workspace): void {
  const { root, settings } = workspace.project;
  if (!settings.gc.auto) return;
  try {
    const { store } = workspace;
    // A store that was never collected is as old as its first step.
    const last = store.fact<number>(LAST_GC) ?? store.steps.oldest()?.time;
    if (last === undefined || Math.abs(Date.now() - last) < DAY_MS) return;
    store.setFact(LAST_GC, Date.now());
    const onFailure = ({ error, how }: Ending): unknown => error && workspace.note(`automatic gc ${how}`);
    startDetached([process.execPath, entryFile("txedit"), "gc", "--auto"], onFailure, root);
  } catch (error) {
    workspace.note(`automatic gc could not start: ${errorMessage(error)}`);
  }
}
