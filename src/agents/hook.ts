import path from "node:path";
import { disk, FILE_CLOCK_LAG_MS } from "../base/disk.ts";
import { asTxError, TxError } from "../base/error.ts";
import { isProjectFolder } from "../snapshot/guards.ts";
import { hookFailures, logHookFailure } from "../store/hook-failures.ts";
import { recordHook } from "../store/last-hook.ts";
import { expectedFolder, prepareFolder } from "../store/location.ts";
import { openProject, type Project } from "../tree/project.ts";
import { realPathOfNearest } from "../tree/real-path.ts";
import { findRoot, isInside, SETTINGS_FILE } from "../tree/root.ts";
import { defaultSettings, userSettingsFile } from "../tree/settings.ts";
import { stateFolder } from "../tree/state-folder.ts";
import { askWatcher } from "../host/watcher-socket.ts";
import type { TurnRequest } from "../workspace/turns/requests.ts";
import { HOOK_AGENTS, type HookEvent, readEvent } from "./hooks/events.ts";

/** How long a tree that was refused is left alone, since finding it too large again would cost every tool call a second. */
const REFUSAL_STANDS_MS = 10 * 60_000;

/** The folder that the agent was started in, while it works inside that: a `cd` into a nested repository must not split its turn. */
function foldersOf({ cwd, roots }: HookEvent): string[] {
  if (roots.length > 0) return roots;
  const here = realPathOfNearest(path.resolve(cwd ?? "."));
  const { GEMINI_PROJECT_DIR, CLAUDE_PROJECT_DIR } = process.env;
  const started = realPathOfNearest(path.resolve(GEMINI_PROJECT_DIR || CLAUDE_PROJECT_DIR || here));
  return [isInside(started, here) && isProjectFolder(started) ? started : here];
}

function isStillRefused(project: Project, storeFolder: string): boolean {
  const refusal = hookFailures(storeFolder).find(({ code }) => code === "LIMIT");
  if (!refusal) return false;
  const time = Date.parse(refusal.time);
  const causes = [
    userSettingsFile(),
    ...[".", SETTINGS_FILE, ".gitignore", ".txeditignore"].map((name) => path.join(project.root, name)),
  ];
  const isAsItWas = (file: string): boolean =>
    (disk.statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0) < time - FILE_CLOCK_LAG_MS;
  return !isProjectFolder(project.root) || (Date.now() - time < REFUSAL_STANDS_MS && causes.every(isAsItWas));
}

async function carryOut(agent: string, folder: string, request: TurnRequest): Promise<void> {
  const project = openProject(folder);
  const storeFolder = expectedFolder(project);
  if (isStillRefused(project, storeFolder)) return;
  const answer = await askWatcher(storeFolder, request);
  if (answer?.ok === false) throw TxError.fromJSON(answer.error);
  if (!answer) {
    const [{ Workspace }, { perform }] = await Promise.all([
      import("../workspace/workspace.ts"),
      import("../workspace/turns/requests.ts"),
    ]);
    await perform(new Workspace(folder), request);
  }
  recordHook(answer ? storeFolder : expectedFolder(project), { agent, does: request.does, session: request.session });
}

/** Keeps a failure for `status` and `doctor`. It needs neither the settings nor the database, since either may be the failure. */
export function logFailure(agent: string, error: unknown, folder = "."): void {
  try {
    const cwd = disk.realpathSync(disk.existsSync(folder) ? folder : ".");
    const project = { root: findRoot(cwd), cwd, state: stateFolder(), settings: defaultSettings() };
    const { code, message, hint } = asTxError(error);
    logHookFailure(
      prepareFolder(project, () => {}),
      { agent, code, message, hint },
    );
  } catch {
    // Nowhere can be written, and a hook must not print. `doctor` finds that for itself.
  }
}

/** Handles one event of an agent. It never throws and never prints. `folder` overrides where the event says it happened. */
export async function runHook(agent: string, input: string, folder?: string): Promise<void> {
  try {
    if (!(HOOK_AGENTS as readonly string[]).includes(agent))
      throw new TxError("USAGE", `there is no hook for "${agent}"`, `Use one of: ${HOOK_AGENTS.join(", ")}.`);
    const event = readEvent(input, process.cwd());
    const { request } = event;
    if (!request) return;
    for (const one of folder === undefined ? foldersOf(event) : [folder])
      await carryOut(agent, one, request).catch((error: unknown) => logFailure(agent, error, one));
  } catch (error) {
    logFailure(agent, error, folder);
  }
}
