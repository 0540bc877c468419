// The edits that need no script: blocks, and one action from a command line.
import { splitBlocks } from "../../actions/blocks.ts";
import { runBlocks } from "../../actions/run-blocks.ts";
import { type ActionName, perform, type Request } from "../../actions/table.ts";
import { TxError } from "../../base/error.ts";
import type { EditOptions } from "../options.ts";
import type { EditResult } from "../result.ts";
import type { Workspace } from "../workspace.ts";
import { editStage } from "./edit.ts";
import { needsMending, withSavedInput } from "./saved-input.ts";

export interface ActionOptions extends EditOptions {
  /** Called when all is staged, before anything is checked or landed. */
  onStaged?: () => void;
}

export function act(
  workspace: Workspace,
  name: ActionName,
  request: Request,
  options: ActionOptions,
): Promise<EditResult> {
  const sent = request.operands.join("\n");
  return editStage(workspace, (tx, stage) => perform(name, request, tx, stage).then(options.onStaged), {
    ...options,
    sent,
  });
}

export async function blocks(
  workspace: Workspace,
  input: string,
  options: ActionOptions & { isInAFile?: boolean } = {},
): Promise<EditResult> {
  const parsed = splitBlocks(input);
  let isRunning = false;
  try {
    return await editStage(
      workspace,
      async (tx, stage) => {
        isRunning = true;
        await runBlocks(parsed, tx, stage);
        isRunning = false;
        options.onStaged?.();
      },
      { ...options, sent: input },
    );
  } catch (error) {
    const isWorthSaving = error instanceof TxError && !options.isInAFile && (isRunning || needsMending(error));
    throw isWorthSaving ? withSavedInput(error, workspace.store, input, "txt") : error;
  }
}
