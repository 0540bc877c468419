import { isTerminal, readInput, STDIN, STDOUT, write } from "../base/terminal.ts";
import { replyFor } from "./hooks/replies.ts";
import { route } from "./hooks/routes.ts";
import path from "node:path";
import { disk, FILE_CLOCK_LAG_MS } from "../base/disk.ts";
import { asTxError, TxError } from "../base/error.ts";
import { isProjectFolder } from "../snapshot/guards.ts";
import { type HookFailure, hookFailures, logHookFailure, logSkippedEvent } from "../store/hook-failures.ts";
import { recordHook } from "../store/last-hook.ts";
import { expectedFolder, prepareFolder } from "../store/location.ts";
import { openProject, type Project } from "../tree/project.ts";
import { SETTINGS_FILE } from "../tree/root.ts";
import { userSettingsFile } from "../tree/settings.ts";
import { askWatcher } from "../host/watcher-socket.ts";
import type { TurnRequest } from "../workspace/turns/requests.ts";
import { HOOK_AGENTS, readEvent } from "./hooks/events.ts";

/** How long a tree that was refused is left alone, since finding it too large again would cost every tool call a second. */
const REFUSAL_STANDS_MS = 10 * 60_000;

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

/** Gives what the model should be told, if anything. */
async function carryOut(agent: string, folder: string, request: TurnRequest): Promise<string | undefined> {
  const project = openProject(folder);
  const storeFolder = expectedFolder(project);
  if (project.settingsError && request.does === "begin")
    logFailure(agent, project.settingsError, folder, { isHarmless: true });
  // The end of a turn is cheap where none is open, and must be recorded where one is.
  if (request.does !== "end" && isStillRefused(project, storeFolder)) return void logSkippedEvent(storeFolder, "LIMIT");
  const answer = (await askWatcher(storeFolder, request)) ?? { ok: true, tell: await performHere(folder, request) };
  if (!answer.ok) throw TxError.fromJSON(answer.error);
  recordHook(expectedFolder(project), { agent, does: request.does, session: request.session });
  return answer.tell;
}

async function performHere(folder: string, request: TurnRequest): Promise<string | undefined> {
  const { Workspace } = await import("../workspace/workspace.ts");
  const { perform } = await import("../workspace/turns/requests.ts");
  return perform(new Workspace(folder, { isUnheard: true }), request);
}

/** Keeps a failure for `status`, `doctor` and `undo`. It needs no database, since that may be the failure. */
export function logFailure(
  agent: string,
  error: unknown,
  folder = ".",
  more: Pick<HookFailure, "session" | "isHarmless"> = {},
): void {
  try {
    const { code, message, hint } = asTxError(error);
    const project = openProject(disk.existsSync(folder) ? folder : ".");
    logHookFailure(
      prepareFolder(project, () => {}),
      { agent, code, message, hint, ...more },
    );
  } catch {
    // Nowhere can be written, and a hook must not print. `doctor` finds that for itself.
  }
}

export interface HookOptions {
  reportsAllTools: boolean;
  /** Overrides where the event says it happened. */
  folder?: string;
}

/** Handles the event on standard input. It never throws, and prints only what it has to tell the model. */
export async function runHook(agent: string, { reportsAllTools, folder }: HookOptions): Promise<void> {
  try {
    if (!(HOOK_AGENTS as readonly string[]).includes(agent))
      throw new TxError("USAGE", `there is no hook for "${agent}"`, `Use one of: ${HOOK_AGENTS.join(", ")}.`);
    const event = readEvent(isTerminal(STDIN) ? "" : readInput().toString(), process.cwd());
    if (!event.request) return;
    const request: TurnRequest = { ...event.request, coverage: reportsAllTools ? "tool windows" : "tool starts" };
    const told: string[] = [];
    for (const [where, part] of folder === undefined ? route(event, request) : new Map([[folder, request]])) {
      const failed = (error: unknown): void => logFailure(agent, error, where, { session: request.session });
      told.push((await carryOut(agent, where, part).catch(failed)) ?? "");
    }
    if (told.some(Boolean)) write(STDOUT, replyFor(agent, event, told.filter(Boolean).join("\n")));
  } catch (error) {
    logFailure(agent, error, folder);
  }
}
