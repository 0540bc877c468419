// An edit starts from the disk, or, with `on`, from a plan. The new plan then holds both.
import type { Finding } from "../../base/finding.ts";
import { TxError } from "../../base/error.ts";
import type { Changeset } from "../../change/changeset.ts";
import { Stage } from "../../stage/stage.ts";
import { DiskTree } from "../../tree/disk-tree.ts";
import { ChangedTree, type TreeView } from "../../tree/view.ts";
import type { EditOptions } from "../options.ts";
import type { Workspace } from "../workspace.ts";

/** What an edit starts from. */
export interface Start {
  readonly disk: TreeView;
  /** The disk, with the draft on it if there is one. */
  readonly view: TreeView;
  /** The plan that it goes on from, with its changes as they would land now. Without `id` it goes on waiting. */
  readonly draft?: { readonly id?: string; readonly changes: Changeset; readonly findings: readonly Finding[] };
}

function onDisk(disk: TreeView): Start {
  return { disk, view: disk };
}

export async function startOf(workspace: Workspace, { on }: Pick<EditOptions, "on">): Promise<Start> {
  const store = await workspace.ready();
  if (on === undefined) return onDisk(new DiskTree(workspace.project));
  const { step } = store.steps.resolve(on);
  if (step.kind !== "plan") {
    const hint = "Leave --on out to start from the files as they are. `txedit status` lists the plans.";
    throw new TxError("USAGE", `--on needs a plan, and ${on} names a step of the kind "${step.kind}"`, hint);
  }
  const { forward } = await import("../land/apply.ts");
  const { PendingLanding } = await import("../land/pending.ts");
  const { prepared } = new PendingLanding(workspace.project, forward(store, step), {});
  if (prepared.conflicts.length > 0) {
    const reasons = prepared.conflicts.map(({ path, reason }) => `\n  ${path}: ${reason}`).join("");
    const hint = `To see the ways out: txedit apply ${step.id} --dry-run. Or make the edit anew, on the files as they are.`;
    throw new TxError("CONFLICT", `the plan ${step.id} no longer fits the disk${reasons}`, hint);
  }
  const { changes, disk, findings } = prepared;
  return { disk, view: new ChangedTree(disk, changes), draft: { id: step.id, changes, findings } };
}

export function stageOn({ view, draft }: Start, cwd?: () => string): Stage {
  return Stage.on(view, { cwd, planned: draft?.changes });
}
