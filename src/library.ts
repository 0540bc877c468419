import { check, type CheckResult, fixDamage } from "./workspace/edit/check.ts";
import { blocks } from "./workspace/edit/actions.ts";
import { asTxError } from "./base/error.ts";
import type { Command } from "./base/programs.ts";
import type { PatchOptions } from "./patch/apply.ts";
import type { Tx } from "./script/api.ts";
import { apply, redo, undo } from "./workspace/land/apply.ts";
import { bisect, type BisectOptions, type BisectResult } from "./workspace/commands/bisect.ts";
import { exec, type ExecOptions } from "./workspace/commands/exec.ts";
import type { CommandOptions } from "./workspace/commands/run-in-copy.ts";
import { tryOn, type TryResult } from "./workspace/commands/try.ts";
import { edit, patch } from "./workspace/edit/edit.ts";
import { blame, type BlameOptions, type BlameResult } from "./workspace/history/blame.ts";
import {
  log,
  type LogOptions,
  type LogResult,
  patchOf,
  show,
  type ShowResult,
  status,
  type StatusResult,
} from "./workspace/history/inspect.ts";
import type { ApplyOptions, EditOptions, UndoOptions, ViewOptions } from "./workspace/options.ts";
import { restore, type RestoreOptions } from "./workspace/land/restore.ts";
import type { EditResult } from "./workspace/result.ts";
import { diff, type DiffResult, snap, type SnapOptions, type SnapResult } from "./workspace/history/snapshots.ts";
import {
  beforeTool,
  type BeginOptions,
  beginTurn,
  type EndResult,
  endTurn,
  type ToolOptions,
  type TurnOptions,
  type TurnResult,
} from "./workspace/turns/turns.ts";
import { drop, gc, type UpkeepResult } from "./workspace/upkeep/upkeep.ts";
import { Workspace } from "./workspace/workspace.ts";

/** One project. Results are the command line's JSON objects; a failure rejects with a TxError that holds its `error` object. */
export interface TxWorkspace {
  readonly root: string;
  /** Stages what the callback does with `tx`, and stores it as a plan; with `apply` it lands at once. */
  edit(body: (tx: Tx) => unknown, options?: EditOptions): Promise<EditResult>;
  /** As edit, but it never lands. */
  plan(body: (tx: Tx) => unknown, options?: Omit<EditOptions, "apply">): Promise<EditResult>;
  /** As edit, for a V4A envelope, a unified or git diff, or SEARCH/REPLACE blocks. */
  patch(text: string | Uint8Array, options?: EditOptions & { patch?: PatchOptions }): Promise<EditResult>;
  /** As edit, for blocks such as "@@@ a.ts after 1\n…". */
  blocks(text: string, options?: EditOptions): Promise<EditResult>;
  /** As edit, for what a command changes in a private copy. A string is a line for the shell. */
  exec(command: Command, options?: ExecOptions): Promise<EditResult>;
  /** Runs a command on a plan or at a moment, in a private copy. A command that fails is a result, not an error. */
  try(id: string, command: Command, options?: CommandOptions): Promise<TryResult>;
  /** Finds the first step after `good` at which a command fails. */
  bisect(good: string, command: Command, options?: BisectOptions): Promise<BisectResult>;
  /** Lands a plan or an undo id. */
  apply(id: string, options?: ApplyOptions): Promise<EditResult>;
  /** Takes back the step named, or the newest one. */
  undo(id?: string, options?: UndoOptions): Promise<EditResult>;
  redo(options?: ApplyOptions): Promise<EditResult>;
  show(id: string, options?: ViewOptions): Promise<ShowResult>;
  /** The whole patch of an id, which `git apply` takes. */
  gitPatch(id: string, options?: ViewOptions): Promise<Buffer>;
  log(options?: LogOptions): Promise<LogResult>;
  /** The step, turn, session and message that wrote each line of a file. */
  blame(path: string, options?: BlameOptions): Promise<BlameResult>;
  status(): Promise<StatusResult>;
  snapshot(options?: SnapOptions): Promise<SnapResult>;
  /** One moment against another, or against the disk. */
  diff(from?: string, to?: string, options?: ViewOptions): Promise<DiffResult>;
  /** Checks what has changed since a moment, the last turn's start by default. */
  check(since?: string, options?: Parameters<typeof check>[2]): Promise<CheckResult>;
  /** An edit that gives back the line endings, BOMs, encodings and modes that were damaged since then. */
  fixDamage(since?: string, options?: EditOptions): Promise<EditResult>;
  /** Makes the tree match a snapshot, the newest by default. */
  restore(id?: string, options?: RestoreOptions): Promise<EditResult>;
  /** Whatever changes between beginTurn and endTurn, by any means, becomes one step. */
  beginTurn(options?: BeginOptions): Promise<TurnResult>;
  /** Snapshots before a tool runs, and claims the paths that it names for the session. */
  beforeTool(options: ToolOptions): Promise<TurnResult>;
  endTurn(options?: TurnOptions): Promise<EndResult>;
  gc(options?: { keep?: number }): Promise<UpkeepResult>;
  drop(ids: readonly string[] | "all"): Promise<UpkeepResult>;
  /** Lets go of the store. A later call opens it again. */
  close(): void;
}

/** Opens the project that holds `folder`, which paths are then relative to. Nothing is printed, and node:fs is left alone. */
export function open(folder: string = process.cwd()): TxWorkspace {
  const workspace = new Workspace(folder);
  const bound =
    <Args extends unknown[], Result>(useCase: (workspace: Workspace, ...args: Args) => Promise<Result>) =>
    async (...args: Args): Promise<Result> => {
      try {
        workspace.reloadSettings();
        return await useCase(workspace, ...args);
      } catch (error) {
        // What the caller's own callback threw is theirs to see as it is.
        throw error instanceof Error && "syscall" in error ? asTxError(error) : error;
      }
    };
  return {
    root: workspace.project.root,
    edit: bound(edit),
    plan: (body, options) => bound(edit)(body, { ...options, apply: false }),
    patch: bound(patch),
    blocks: bound(blocks),
    exec: bound(exec),
    try: bound(tryOn),
    bisect: bound(bisect),
    apply: bound(apply),
    undo: bound(undo),
    redo: bound(redo),
    show: bound(show),
    gitPatch: bound(patchOf),
    log: bound(log),
    blame: bound(blame),
    status: bound(status),
    snapshot: bound(snap),
    diff: bound(diff),
    check: bound(check),
    fixDamage: bound(fixDamage),
    restore: bound(restore),
    beginTurn: bound(beginTurn),
    beforeTool: bound(beforeTool),
    endTurn: bound(endTurn),
    gc: bound(gc),
    drop: bound(drop),
    close: () => workspace.close(),
  };
}
