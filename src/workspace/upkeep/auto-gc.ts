import type ChildProcess from "node:child_process";
import { withRealDisk } from "../../base/disk.ts";
import { errorMessage } from "../../base/error.ts";
import { entryFile, loadPackage } from "../../base/packages.ts";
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
    const { spawn } = loadPackage<typeof ChildProcess>("node:child_process");
    withRealDisk(() =>
      spawn(process.execPath, [entryFile("txedit"), "gc", "--auto"], {
        cwd: root,
        detached: true,
        stdio: "ignore",
        windowsHide: true,
      }),
    )
      .on("error", (error) => workspace.note(`automatic gc could not start: ${error.message}`))
      .unref();
  } catch (error) {
    workspace.note(`automatic gc could not start: ${errorMessage(error)}`);
  }
}
