import { beforeTool, beginTurn, endTurn } from "./turns.ts";
import type { Workspace } from "../workspace.ts";

/** What a hook wants done. Each is safe to do twice. Paths are absolute. */
export type TurnRequest =
  | { does: "begin"; session?: string; message?: string }
  | { does: "tool"; session?: string; paths: string[] }
  | { does: "end"; session?: string };

/** What a hook does, whether in its own process or in a watcher's. */
export function perform(workspace: Workspace, request: TurnRequest): Promise<unknown> {
  const { session } = request;
  if (request.does === "begin") return beginTurn(workspace, { session, message: request.message });
  return request.does === "tool"
    ? beforeTool(workspace, { session, paths: request.paths })
    : endTurn(workspace, { session });
}
