import { EXIT, TxError } from "../../base/error.ts";
import { type Finding, notesOf } from "../../base/finding.ts";
import type { Command } from "../../base/programs.ts";
import { commandText, exitCodeOf, lastLines } from "../../checks/command.ts";
import { MomentTree } from "../../snapshot/moment-tree.ts";
import { Trees } from "../../store/trees.ts";
import { saveTry } from "../../store/tries.ts";
import type { TreeView } from "../../tree/view.ts";
import { startOf } from "../edit/draft.ts";
import { momentOf } from "../history/moments.ts";
import type { LandOptions } from "../options.ts";
import type { Workspace } from "../workspace.ts";
import { treeOnDisk } from "./last-try.ts";
import { assertIsCommand, type CommandOptions, type Ran, runInCopy } from "./run-in-copy.ts";

export interface TryResult {
  /** The command was run. Whether it passed is another matter. */
  ok: true;
  id: string;
  command: string;
  passed: boolean;
  /** As a shell would give it; 124 when the time ran out. */
  exitCode: number;
  /** Completes a sentence about the command, as in "exited with 1". */
  how: string;
  /** The end of what it printed. */
  output: string;
  notes: string[];
  findings: Finding[];
}

export function runOn(workspace: Workspace, view: TreeView, command: Command, options: CommandOptions): Promise<Ran> {
  return runInCopy({ workspace, view, command, options }, (ran) => ran);
}

function resultOf(id: string, command: Command, ran: Ran): TryResult {
  const { how, output, findings } = ran;
  const notes = [...ran.notes, ...notesOf(findings)];
  if (ran.timedOut) notes.push("for more time, give a longer --timeout, or 0 for no limit");
  const verdict = { passed: ran.status === 0, exitCode: exitCodeOf(ran), how };
  return { ok: true, id, command: commandText(command), ...verdict, output, notes, findings };
}

/** `view` is the disk with the plan on it, where the caller has that already. */
async function tryPlan(
  workspace: Workspace,
  id: string,
  command: Command,
  options: CommandOptions,
  view?: TreeView,
): Promise<TryResult> {
  const tree = await treeOnDisk(workspace, options.signal);
  const start = view ? { view } : await startOf(workspace, { on: id });
  const ran = await runOn(workspace, start.view, command, options);
  if ("draft" in start) ran.findings.unshift(...(start.draft?.findings ?? []));
  const result = resultOf(id, command, ran);
  if (ran.wasInterrupted) return result;
  const { passed, exitCode, how } = result;
  const time = new Date().toISOString();
  const output = lastLines(ran.output);
  saveTry(workspace.store, id, { command: result.command, passed, exitCode, how, time, output, tree });
  return result;
}

/** Runs a command on a plan, or at a moment. What it writes is dropped. */
export async function tryOn(
  workspace: Workspace,
  given: string,
  command: Command,
  options: CommandOptions = {},
): Promise<TryResult> {
  assertIsCommand(command, "txedit try ID -- COMMAND…");
  const store = await workspace.ready();
  const { step } = store.steps.resolve(given);
  if (step.kind === "plan") return tryPlan(workspace, step.id, command, options);
  const trees = new Trees(store.blobs);
  const { id, tree, derived } = await momentOf(workspace, store, trees, given);
  const ran = await runOn(workspace, new MomentTree(workspace.project, trees, tree), command, options);
  if (derived) ran.notes.unshift(derived);
  return resultOf(id, command, ran);
}

/** Tries a plan for --check, and throws VERIFY unless it passes. Gives the notes for the result. */
export async function assertPasses(
  workspace: Workspace,
  id: string,
  options: LandOptions,
  view?: TreeView,
): Promise<string[]> {
  const { check = "", timeout, session, signal } = options;
  assertIsCommand(check, "--check 'COMMAND'");
  const { passed, how, output, notes } = await tryPlan(workspace, id, check, { timeout, session, signal }, view);
  if (passed) return [...notes, `checked: ${check}`];
  throw new TxError(
    "VERIFY",
    `\`${check}\` ${how} on the plan; nothing was written`,
    `Mend the plan with an edit that has --on ${id}. To land it all the same: txedit apply ${id}`,
    { id, notes, output: lastLines(output), ...(signal?.aborted && { exitCode: EXIT.interrupted }) },
  );
}
