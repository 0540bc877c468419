import type Net from "node:net";
import path from "node:path";
import { disk } from "../base/disk.ts";
import { asTxError, errorMessage } from "../base/error.ts";
import { loadPackage } from "../base/packages.ts";
import { isProjectFolder } from "../snapshot/guards.ts";
import { ChangeTracker } from "../snapshot/tracker.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../store/location.ts";
import { trackers } from "../workspace/history/capture.ts";
import { perform } from "../workspace/turns/requests.ts";
import {
  type Answer,
  type Envelope,
  SOCKET_PREFIX,
  socketAddress,
  TAKEN,
  watchersFolder,
} from "../host/watcher-socket.ts";
import { Workspace } from "../workspace/workspace.ts";

export interface ChangeServer {
  close(): void;
}

const NOT_SERVING: ChangeServer = { close: () => {} };

async function answer(workspace: Workspace, socket: Net.Socket, line: string): Promise<void> {
  let result: Answer = { ok: true };
  try {
    const { request, expires } = JSON.parse(line) as Envelope;
    if (!(Date.now() <= expires)) return void socket.destroy();
    socket.write(TAKEN);
    workspace.reloadSettings();
    await perform(workspace, request);
  } catch (error) {
    result = { ok: false, error: asTxError(error).toJSON() };
  }
  socket.end(`${JSON.stringify(result)}\n`);
}

function listen(workspace: Workspace, folder: string, tracker: ChangeTracker): ChangeServer {
  // Hooks get a workspace of their own, or they would take the notes meant for the host's next result.
  const forHooks = new Workspace(workspace.project.root);
  const name = `${SOCKET_PREFIX}${Date.now()}-${workspace.store.steps.newId()}`;
  disk.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  const descriptor = disk.openSync(folder, "r");
  const working = new Set<Promise<void>>();
  const server = loadPackage<typeof Net>("node:net").createServer((socket) => {
    let received = "";
    socket
      .unref()
      .setEncoding("utf8")
      .on("error", () => socket.destroy())
      .on("data", function read(text: string) {
        received += text;
        if (!text.endsWith("\n")) return;
        socket.off("data", read);
        const work = answer(forHooks, socket, received).finally(() => working.delete(work));
        working.add(work);
      });
  });
  server
    .on("error", (error) => workspace.note(cannotServe(error)))
    .listen(socketAddress(descriptor, name))
    .unref();
  if (server.listening) disk.chmodSync(path.join(folder, name), PRIVATE_FILE);
  for (const served of [workspace, forHooks]) trackers.set(served, tracker);
  let isClosed = false;
  return {
    close() {
      if (isClosed) return;
      isClosed = true;
      trackers.delete(workspace);
      server.close();
      disk.rmSync(path.join(folder, name), { force: true });
      disk.closeSync(descriptor);
      void Promise.all(working).then(() => {
        tracker.close();
        forHooks.close();
      });
    },
  };
}

function cannotServe(error: unknown): string {
  return `hooks will scan the tree themselves, since they cannot ask this process: ${errorMessage(error)}`;
}

/**
 * Lets hooks hand their work to this process, which then looks only at the folders that changed. It watches nothing until the
 * first snapshot, and never keeps the process alive. Where it could not prove that it has seen every write, it serves nothing.
 */
export function serveChanges(workspace: Workspace): ChangeServer {
  if (trackers.has(workspace) || !isProjectFolder(workspace.project.root)) return NOT_SERVING;
  try {
    const folder = watchersFolder(workspace.store.folder);
    const tracker = ChangeTracker.open(workspace.project.root, folder);
    return tracker ? listen(workspace, folder, tracker) : NOT_SERVING;
  } catch (error) {
    workspace.note(cannotServe(error));
    return NOT_SERVING;
  }
}
