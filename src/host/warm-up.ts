import path from "node:path";
import type Threads from "node:worker_threads";
import { loadPackage } from "../base/packages.ts";
import type { Changeset } from "../change/changeset.ts";
import { Content } from "../change/content.ts";
import { Stage } from "../stage/stage.ts";
import { checkSuspiciousText } from "../checks/suspicious-text.ts";
import { loadScript } from "../script/load.ts";
import { stripTypes } from "../script/strip-types.ts";
import { Transaction } from "../script/transaction.ts";
import type { Store } from "../store/store.ts";
import { savePlan } from "../workspace/land/plans.ts";
import { RenderedChanges } from "../workspace/result.ts";
import { review } from "../checks/review.ts";
import type { Workspace } from "../workspace/workspace.ts";

const SAMPLE_NAME = "txedit-warm-up.ts";
/** Enough for the paths that a file of ordinary size takes, such as compression. */
const SAMPLE_FUNCTIONS = 100;

async function sampleEdit({ project }: Workspace): Promise<Changeset> {
  const text = Array.from(
    { length: SAMPLE_FUNCTIONS },
    (_, index) => `export function f${index}(): number {\n  return ${index};\n}\n`,
  ).join("");
  const stage = Stage.open(project);
  const { tx } = new Transaction(stage, {});
  stripTypes(SAMPLE_NAME, "let typed: number");
  await loadScript("", path.join(project.cwd, SAMPLE_NAME), SAMPLE_NAME).start();
  tx.write(SAMPLE_NAME, Buffer.from(text));
  tx.edit(SAMPLE_NAME, "return 1;", "return -1;");
  tx.edit(SAMPLE_NAME, /return 2;/, "return -2;");
  return stage.overlay
    .changeset()
    .map((change) => ({ ...change, before: { ...change.after, content: Content.ofBytes(Buffer.from(text)) } }));
}

function saveAndRollBack(store: Store, rendered: RenderedChanges): void {
  const rehearsed = new Error("only a rehearsal");
  try {
    store.database.transaction(() => {
      savePlan(store, rendered, {});
      throw rehearsed;
    });
  } catch (error) {
    if (error !== rehearsed) throw error;
  }
}

/** The first worker of a process costs several times what the next does, and the timeout's watchdog is one. */
function startOneWorker(): Promise<unknown> {
  const worker = new (loadPackage<typeof Threads>("node:worker_threads").Worker)("", {
    eval: true,
    execArgv: [],
    stdout: true,
    stderr: true,
  });
  return new Promise((resolve, reject) => worker.once("exit", resolve).once("error", reject));
}

/** Loads and compiles what a small edit needs, by making one in memory. Neither the tree nor the history changes. */
export async function warmUp(workspace: Workspace): Promise<void> {
  const { project, store } = workspace;
  const changes = await sampleEdit(workspace);
  await checkSuspiciousText(changes);
  const rendered = new RenderedChanges(changes, {});
  await review(project, changes, {});
  // A result takes the workspace's notes, which belong to the real one.
  for (const note of rendered.result(workspace, {}).notes) workspace.note(note);
  saveAndRollBack(store, rendered);
  await startOneWorker();
}
