import path from "node:path";
import { disk, PRIVATE_FILE, PRIVATE_FOLDER } from "../../base/disk.ts";
import { TxError, withDetails } from "../../base/error.ts";
import { sha256 } from "../../change/content.ts";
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

const SAVED_FOLDER = "scripts";
const SAVED_SCRIPTS = 20;
const SAVED_NAME_LENGTH = 8;

/** Keeps a failed script, so that one line can be mended without sending the whole again. Only the newest few stay. */
function saveFailed(folder: string, source: string): string {
  disk.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  const age = (name: string): number =>
    -(disk.statSync(path.join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  const newestFirst = disk.readdirSync(folder).sort((a, b) => age(a) - age(b));
  for (const name of newestFirst.slice(SAVED_SCRIPTS - 1)) disk.rmSync(path.join(folder, name), { force: true });
  const file = path.join(folder, `${sha256(source).slice(0, SAVED_NAME_LENGTH)}.ts`);
  disk.writeFileSync(file, source, { mode: PRIVATE_FILE });
  return file;
}

/** Runs a script. It takes over this process (node:fs, the console, the exit), so a process can call it only once. */
export async function runScript(workspace: Workspace, input: ScriptInput, options: RunOptions): Promise<EditResult> {
  const { project } = workspace;
  const savedFolder = path.join((await workspace.ready()).folder, SAVED_FOLDER);
  const { code, payloads } = splitPayloads(input.source, options.payloads);
  const output = new ScriptOutput(options.maxOutput ?? project.settings.maxOutput, options.onOutput);
  const failed = (error: TxError): TxError => {
    const script = input.file === undefined ? saveFailed(savedFolder, input.source) : undefined;
    return withDetails(TxError.fromJSON({ ...error.toJSON(), script }), { output: output.text });
  };
  if (process.cwd() !== project.cwd) process.chdir(project.cwd);
  const start = await startOf(workspace, options);
  const stage = stageOn(start, () => process.cwd());
  const transaction = new Transaction(stage, { ...options, payloads });
  // A saved script came from standard input, so its imports still start from the current folder.
  const file = input.file !== undefined && path.dirname(input.file) !== savedFolder ? input.file : undefined;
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
    return { ...(await propose(workspace, start, transaction.root, options)), output: output.text };
  } catch (error) {
    const needsMending = error instanceof TxError && (error.code === "SYNTAX" || error.code === "TYPES");
    throw needsMending ? failed(error) : withDetails(error, { output: output.text });
  }
}
