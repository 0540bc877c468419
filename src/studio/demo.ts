import os from "node:os";
import path from "node:path";
import { disk } from "../base/disk.ts";
import { asTxError } from "../base/error.ts";
import { entryFile } from "../base/packages.ts";
import { runSync } from "../base/programs.ts";
import { LOCAL_STORE_FOLDER } from "../tree/root.ts";
import { sharedStoreFolder } from "../tree/state-folder.ts";
import { snap } from "../workspace/history/snapshots.ts";
import { beginTurn, endTurn } from "../workspace/turns/turns.ts";
import { Workspace } from "../workspace/workspace.ts";
import * as demo from "./demo-project.ts";
import { DEMO_STEPS } from "./demo-steps.ts";

const SESSION = "demo";

async function makeHistory(workspace: Workspace): Promise<void> {
  const txedit = (args: string[], input = ""): void => {
    const { status, stderr } = runSync([process.execPath, entryFile("txedit"), ...args], {
      cwd: workspace.project.root,
      input,
      seconds: 60,
      env: { ...process.env, TXEDIT_SESSION: SESSION },
    });
    if (status !== 0) throw asTxError(`the demo's \`txedit ${args[0]}\` failed: ${stderr}`);
  };
  const land = (message: string, script: string): void => txedit(["run", "--apply", "-m", message], script);
  await snap(workspace, { message: DEMO_STEPS.start });
  land(DEMO_STEPS.oldLanding, demo.ADD_FORMAT);
  await beginTurn(workspace, { session: SESSION, message: "Make the receipt readable" });
  land("Format prices on the receipt", demo.USE_FORMAT);
  land("Rename print to receipt", demo.RENAME);
  await endTurn(workspace, { session: SESSION });
  land("Log each item", demo.DEBUG_LOGGING);
  txedit(["undo"]);
  land("Count quantities in the total", demo.COUNT_QUANTITIES);
  txedit(["run", "-m", DEMO_STEPS.brokenPlan], demo.BROKEN_PLAN);
  txedit(["run", "-m", DEMO_STEPS.soundPlan], demo.DISCOUNT_PLAN);
}

/** Runs `work` on a scratch project. Its store lies inside it, so nothing is left when it is removed. */
export async function withDemo(work: (workspace: Workspace) => Promise<void>): Promise<void> {
  const scratch = disk.mkdtempSync(path.join(os.tmpdir(), "txedit-demo-"));
  const root = path.join(scratch, "corner-shop");
  let workspace: Workspace | undefined;
  try {
    disk.mkdirSync(path.join(root, LOCAL_STORE_FOLDER), { recursive: true });
    for (const [file, text] of Object.entries(demo.FILES)) {
      disk.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
      disk.writeFileSync(path.join(root, file), text);
    }
    workspace = new Workspace(root);
    await makeHistory(workspace);
    await work(workspace);
  } finally {
    workspace?.close();
    // The state folder has only the marker that says where the store is.
    if (workspace) disk.rmSync(sharedStoreFolder(workspace.project), { recursive: true, force: true });
    disk.rmSync(scratch, { recursive: true, force: true });
  }
}
