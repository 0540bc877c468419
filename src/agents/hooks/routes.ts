// Which project's history an event belongs in.
import path from "node:path";
import { groupBy } from "../../base/collections.ts";
import { isProjectFolder } from "../../snapshot/guards.ts";
import { isLinkedWorktree } from "../../tree/git-folder.ts";
import { realPathOfNearest } from "../../tree/real-path.ts";
import { foldersUpFrom, isInside } from "../../tree/root.ts";
import type { TurnRequest } from "../../workspace/turns/requests.ts";
import type { HookEvent } from "./events.ts";

/** The folder that the agent was started in, while it works inside that: a `cd` into a nested repository must not split its turn. */
function startFolder(here: string): string {
  const { GEMINI_PROJECT_DIR, CLAUDE_PROJECT_DIR } = process.env;
  const started = realPathOfNearest(path.resolve(GEMINI_PROJECT_DIR || CLAUDE_PROJECT_DIR || here));
  return isInside(started, here) && isProjectFolder(started) ? started : here;
}

/** A git worktree below `top` is another project. */
function projectOf(top: string, file: string): string {
  const below = foldersUpFrom(file).filter((folder) => folder !== top && isInside(top, folder));
  return below.find(isLinkedWorktree) ?? top;
}

function routeBelow(top: string, here: string, request: TurnRequest): [string, TurnRequest][] {
  const current = projectOf(top, here);
  // The turn may have begun before the agent went into the worktree.
  if (request.does === "end") return [...new Set([current, top])].map((folder) => [folder, request]);
  if (request.does === "begin" || request.paths.length === 0) return [[current, request]];
  const byProject = groupBy(request.paths, (file) => projectOf(top, realPathOfNearest(path.dirname(file))));
  return [...byProject].map(([folder, paths]) => [folder, { ...request, paths }]);
}

/** Each project that the event bears on, with its part of the request. */
export function route({ cwd, roots }: HookEvent, request: TurnRequest): Map<string, TurnRequest> {
  const here = realPathOfNearest(path.resolve(cwd ?? "."));
  const tops = roots.length > 0 ? roots.map(realPathOfNearest) : [startFolder(here)];
  return new Map(tops.flatMap((top) => routeBelow(top, here, request)));
}
