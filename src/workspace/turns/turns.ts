import type { OpenTurn } from "../../store/open-turns.ts";
import type { BeginOptions, EndResult, ToolOptions, TurnOptions, TurnResult } from "./turn-keeping.ts";
import type { Workspace } from "../workspace.ts";

export type { BeginOptions, EndResult, ToolOptions, TurnOptions, TurnResult };

/** Every `undo` imports this file, and few of them meet an open turn, so the scanner loads on demand. */
const keeping = (): Promise<typeof import("./turn-keeping.ts")> => import("./turn-keeping.ts");

/** Opens a session's turn at a snapshot. One that the session left open is closed first. */
export async function beginTurn(workspace: Workspace, options: BeginOptions = {}): Promise<TurnResult> {
  return (await keeping()).begin(workspace, options);
}

/** Snapshots before a tool that can write, and claims the paths that it names. It opens a turn if the session has none. */
export async function beforeTool(workspace: Workspace, options: ToolOptions): Promise<TurnResult> {
  return (await keeping()).claim(workspace, options);
}

/** Closes the session's turn. It becomes a step only if it changed something. */
export async function endTurn(workspace: Workspace, options: TurnOptions = {}): Promise<EndResult> {
  return (await keeping()).end(workspace, options);
}

/** Ends an open turn if the tree has changed during it, and tells whether it did. The caller holds the lock. */
export async function closeTurnIfChanged(workspace: Workspace, turn: OpenTurn): Promise<boolean> {
  return (await keeping()).closeIfChanged(workspace, turn);
}
