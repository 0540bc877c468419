import { needsMending, savedFolder, withSavedInput } from "./saved-input.ts";
import path from "node:path";
import { type TxError, withDetails } from "../../base/error.ts";
import { stageOn, startOf } from "./draft.ts";
import { executeScript } from "../../script/execute.ts";
import { ScriptOutput } from "../../script/output.ts";
import { splitPayloads } from "../../script/payloads.ts";
import { Transaction } from "../../script/transaction.ts";
import type { EditOptions } from "../options.ts";
import { propose } from "./propose.ts";
import type { EditResult } from "../result.ts";
import type { Workspace } from "../workspace.ts";

export interface ScriptInput {
  source: string;
  /** The file that it was read from, if any. */
  file?: string;
  /** What the script sees as process.argv after its own name. */
  args?: readonly string[];
}

export interface RunOptions extends EditOptions {
  /** Seconds; 0 for no limit. */
  timeout?: number;
  allowExec?: boolean;
  /** Takes what the script prints, as it prints it. Without this it is gathered into the result. */
  onOutput?: (text: string) => void;
  /** A busy script cannot be unwound, so this must report the error and end the process, synchronously. */
  onTimeout: (error: TxError) => never;
  /** Called when the script has ended well, before anything is checked or landed. */
  onStaged?: () => void;
}

/** Runs a script. It takes over this process (node:fs, the console, the exit), so a process can call it only once. */
export async function runScript(workspace: Workspace, input: ScriptInput, options: RunOptions): Promise<EditResult> {
  const { project } = workspace;
  const store = await workspace.ready();
  const { code, payloads } = splitPayloads(input.source, options.payloads);
  const output = new ScriptOutput(options.maxOutput ?? project.settings.maxOutput, options.onOutput);
  const failed = (error: TxError): TxError => {
    const saved = input.file === undefined ? withSavedInput(error, store, input.source, "ts") : error;
    return withDetails(saved, { output: output.text });
  };
  if (process.cwd() !== project.cwd) process.chdir(project.cwd);
  const start = await startOf(workspace, options);
  const stage = stageOn(start, () => process.cwd());
  const transaction = new Transaction(stage, { ...options, payloads });
  // A saved script came from standard input, so its imports still start from the current folder.
  const file = input.file !== undefined && path.dirname(input.file) !== savedFolder(store) ? input.file : undefined;
  await executeScript(
    { code, file, args: input.args ?? [] },
    {
      transaction,
      output,
      allowExec: options.allowExec ?? false,
      timeout: options.timeout ?? project.settings.timeout,
      onTimeout: (error) => options.onTimeout(failed(error)),
    },
  ).catch((error: TxError) => {
    throw failed(error);
  });
  options.onStaged?.();
  try {
    return {
      ...(await propose(workspace, start, transaction.root, { ...options, sent: input.source })),
      output: output.text,
    };
  } catch (error) {
    throw needsMending(error) ? failed(error) : withDetails(error, { output: output.text });
  }
}
