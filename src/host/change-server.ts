import type Net from "node:net";
import path from "node:path";
import { disk, PRIVATE_FILE, PRIVATE_FOLDER } from "../base/disk.ts";
import { asTxError, errorMessage } from "../base/error.ts";
import { loadPackage } from "../base/packages.ts";
import { isProjectFolder } from "../snapshot/guards.ts";
import { ChangeTracker } from "../snapshot/tracker.ts";
import { trackers } from "../workspace/history/capture.ts";
import { perform } from "../workspace/turns/requests.ts";
import { readLines } from "./lines.ts";
import { type Answer, type Envelope, SOCKET_PREFIX, socketAddress, TAKEN, watchersFolder } from "./watcher-socket.ts";
import { Workspace } from "../workspace/workspace.ts";

export interface ChangeServer {
  close(): void;
}

async function answer(workspace: Workspace, socket: Net.Socket, line: string): Promise<void> {
  let result: Answer = { ok: true };
  try {
    const { request, expires } = JSON.parse(line) as Envelope;
    if (!(Date.now() <= expires)) return void socket.destroy();
    socket.write(`${TAKEN}\n`);
    workspace.reloadSettings();
    result = { ok: true, tell: await perform(workspace, request) };
  } catch (error) {
    result = { ok: false, error: asTxError(error).toJSON() };
  }
  socket.end(`${JSON.stringify(result)}\n`);
}

/** Gives what stops the listening, which settles once the hooks that were taken on have their answers. */
function listen(workspace: Workspace, folder: string, tracker: ChangeTracker): () => Promise<void> {
  // Hooks get a workspace of their own, or they would take the notes meant for the host's next result.
  const forHooks = new Workspace(workspace.project.root);
  trackers.set(forHooks, tracker);
  const name = `${SOCKET_PREFIX}${Date.now()}-${workspace.store.steps.newId()}`;
  disk.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  const descriptor = disk.openSync(folder, "r");
  const working = new Set<Promise<void>>();
  const server = loadPackage<typeof Net>("node:net").createServer((socket) => {
    socket.unref().on("error", () => socket.destroy());
    readLines(socket, (line) => {
      const work = answer(forHooks, socket, line).finally(() => working.delete(work));
      working.add(work);
    });
  });
  server.on("error", (error) => workspace.note(cannotServe(error)));
  server.listen(socketAddress(descriptor, name)).unref();
  if (server.listening) disk.chmodSync(path.join(folder, name), PRIVATE_FILE);
  return async () => {
    server.close();
    disk.rmSync(path.join(folder, name), { force: true });
    disk.closeSync(descriptor);
    await Promise.all(working);
    forHooks.close();
  };
}

function cannotServe(error: unknown): string {
  return `hooks will scan the tree themselves, since they cannot ask this process: ${errorMessage(error)}`;
}

/**
 * Gives the workspace a tracker, which watches nothing until the first snapshot and never keeps the process alive. Where
 * that can prove that it has seen every write, hooks can hand their work to this process.
 */
export function serveChanges(workspace: Workspace): ChangeServer {
  const { root } = workspace.project;
  if (trackers.has(workspace) || !isProjectFolder(root)) return { close: () => {} };
  let tracker: ChangeTracker | undefined;
  let stopListening: (() => Promise<void>) | undefined;
  try {
    const folder = watchersFolder(workspace.store.folder);
    tracker = new ChangeTracker(root, folder);
    trackers.set(workspace, tracker);
    if (tracker.canVouch) stopListening = listen(workspace, folder, tracker);
  } catch (error) {
    workspace.note(cannotServe(error));
  }
  return {
    close() {
      if (trackers.get(workspace) !== tracker) return;
      trackers.delete(workspace);
      void Promise.resolve(stopListening?.()).finally(() => tracker?.close());
    },
  };
}
