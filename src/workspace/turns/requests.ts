import type { Coverage } from "../../store/open-turns.ts";
import type { Workspace } from "../workspace.ts";
import { afterTool, beforeTool, beginTurn, endTurn, type ToolOptions } from "./turns.ts";

interface ToolRequest {
  /** Absolute. */
  paths: string[];
  key?: string;
  subagent?: string;
  background?: boolean;
  runsGit?: boolean;
}

/** What a hook wants done. Each is safe to do twice. */
export type TurnRequest = { session?: string; coverage?: Coverage } & (
  | { does: "begin"; message?: string; continues?: boolean }
  | ({ does: "tool" | "tool done" } & ToolRequest)
  | { does: "end" }
);

/** What a hook does, whether in its own process or in a watcher's. It gives what the model should be told, if anything. */
export async function perform(workspace: Workspace, request: TurnRequest): Promise<string | undefined> {
  if (request.does === "begin") await beginTurn(workspace, request);
  else if (request.does === "end") await endTurn(workspace, request);
  else if (request.does === "tool") await beforeTool(workspace, request);
  else return finishTool(workspace, request);
  return undefined;
}

/** Closes a tool's window, and checks what it wrote. What git checked out is not the agent's writing. */
export async function finishTool(
  workspace: Workspace,
  options: ToolOptions & { runsGit?: boolean },
): Promise<string | undefined> {
  const changes = await afterTool(workspace, options);
  if (changes.length === 0 || options.runsGit || !workspace.project.settings.checkToolEdits) return undefined;
  return (await import("./tool-check.ts")).checkTool(workspace, changes, options.session);
}
