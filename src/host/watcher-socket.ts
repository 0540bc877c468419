import type Net from "node:net";
import path from "node:path";
import { disk } from "../base/disk.ts";
import { errorCode, type ErrorObject } from "../base/error.ts";
import { loadPackage } from "../base/packages.ts";
import { readLines } from "./lines.ts";
import type { TurnRequest } from "../workspace/turns/requests.ts";

/** One line each way. The watcher says TAKEN at once, and later gives an answer. */
export interface Envelope {
  request: TurnRequest;
  /** A watcher that was stopped must not act on a request that the hook has long since done itself. */
  expires: number;
}

export type Answer = { ok: true; tell?: string } | { ok: false; error: ErrorObject };

export const TAKEN = "taken";
/** Another version of the protocol takes another prefix. */
export const SOCKET_PREFIX = "socket-2-";
const TAKE_WITHIN_MS = 750;
const TRANSIT_MS = 250;
/** Inside the shortest time that an agent allows a hook. */
const ANSWER_WITHIN_MS = 25_000;
const TOO_SLOW: ErrorObject = {
  code: "TIMEOUT",
  message: "the running watcher took too long to answer",
  hint: "Restart `txedit watch` or the MCP server.",
};

/** Sockets and cookies. Only the user can enter it, as the store around it. */
export function watchersFolder(storeFolder: string): string {
  return path.join(storeFolder, "watchers");
}

/** A socket's path may have about 100 bytes, so it is reached through its open folder. */
export function socketAddress(folderDescriptor: number, name: string): string {
  return `/proc/self/fd/${folderDescriptor}/${name}`;
}

function askOne(address: string, request: TurnRequest): Promise<Answer | undefined> {
  return new Promise((resolve) => {
    const socket = loadPackage<typeof Net>("node:net").connect(address);
    const finish = (answer?: Answer): void => {
      clearTimeout(timer);
      socket.destroy();
      resolve(answer);
    };
    let timer = setTimeout(finish, TAKE_WITHIN_MS + TRANSIT_MS);
    readLines(socket, (line) => {
      if (line !== TAKEN) return finish(JSON.parse(line) as Answer);
      clearTimeout(timer);
      timer = setTimeout(finish, ANSWER_WITHIN_MS, { ok: false, error: TOO_SLOW });
    });
    socket.on("close", () => finish());
    socket.on("error", (error) => {
      // Nobody listens there: its watcher was killed.
      if (errorCode(error) === "ECONNREFUSED") disk.rmSync(address, { force: true });
      finish();
    });
    socket.write(`${JSON.stringify({ request, expires: Date.now() + TAKE_WITHIN_MS } satisfies Envelope)}\n`);
  });
}

/** Hands the request to a running watcher. Undefined when there is none, or it is stuck or died: the caller then does the work itself. */
export async function askWatcher(storeFolder: string, request: TurnRequest): Promise<Answer | undefined> {
  const folder = watchersFolder(storeFolder);
  if (!disk.existsSync(folder)) return undefined;
  const descriptor = disk.openSync(folder, "r");
  try {
    const names = disk.readdirSync(folder).filter((name) => name.startsWith(SOCKET_PREFIX));
    // Always in one order, so that the same watcher is asked and stays warm.
    for (const name of names.sort()) {
      const answer = await askOne(socketAddress(descriptor, name), request);
      if (answer) return answer;
    }
    return undefined;
  } finally {
    disk.closeSync(descriptor);
  }
}
