import type { Stage } from "../../stage/stage.ts";
import { stageOn, startOf } from "./draft.ts";
import { applyPatch, type PatchOptions } from "../../patch/apply.ts";
import type { Tx } from "../../script/api.ts";
import { Transaction } from "../../script/transaction.ts";
import type { EditOptions } from "../options.ts";
import { propose } from "./propose.ts";
import type { EditResult } from "../result.ts";
import type { Workspace } from "../workspace.ts";

export async function editStage(
  workspace: Workspace,
  body: (tx: Tx, stage: Stage) => unknown,
  options: EditOptions,
): Promise<EditResult> {
  const start = await startOf(workspace, options);
  const transaction = new Transaction(stageOn(start), options);
  await body(transaction.tx, transaction.root);
  await transaction.finish();
  return propose(workspace, start, transaction.root, options);
}

/** Stages what a callback does with `tx`. node:fs is left alone, so any number of these can run in one process. */
export function edit(workspace: Workspace, body: (tx: Tx) => unknown, options: EditOptions = {}): Promise<EditResult> {
  return editStage(workspace, (tx) => body(tx), options);
}

export async function patch(
  workspace: Workspace,
  text: string | Uint8Array,
  options: EditOptions & { patch?: PatchOptions } = {},
): Promise<EditResult> {
  const start = await startOf(workspace, options);
  const stage = stageOn(start);
  applyPatch(stage, text, options.patch);
  return propose(workspace, start, stage, {
    ...options,
    sent: options.brief ? Buffer.from(text).toString() : undefined,
  });
}
