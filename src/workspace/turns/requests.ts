import { beforeTool, beginTurn, endTurn } from "./turns.ts";
import type { TurnRequest } from "../../host/watcher-socket.ts";
import type { Workspace } from "../workspace.ts";

/** What a hook does, whether in its own process or in a watcher's. */
export function perform(workspace: Workspace, request: TurnRequest): Promise<unknown> {
  const { session } = request;
  if (request.does === "begin") return beginTurn(workspace, { session, message: request.message });
  return request.does === "tool"
    ? beforeTool(workspace, { session, paths: request.paths })
    : endTurn(workspace, { session });
}
