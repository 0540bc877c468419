import type Net from "node:net";
import path from "node:path";
import { disk } from "../base/disk.ts";
import { errorCode, type ErrorObject, TxError } from "../base/error.ts";
import { loadPackage } from "../base/packages.ts";
import type { TurnRequest } from "../workspace/turns/requests.ts";

/** One line each way. The watcher says TAKEN at once, and later gives an answer. */
export interface Envelope {
  request: TurnRequest;
  /** A watcher that was stopped must not act on a request that the hook has long since done itself. */
  expires: number;
}

export type Answer = { ok: true } | { ok: false; error: ErrorObject };

export const TAKEN = "taken\n";
/** Another version of the protocol takes another prefix. */
export const SOCKET_PREFIX = "socket-1-";
const TAKE_WITHIN_MS = 750;
const TRANSIT_MS = 250;
/** Inside the shortest time that an agent allows a hook. */
const ANSWER_WITHIN_MS = 25_000;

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
    const tooSlow = (): void =>
      finish({
        ok: false,
        error: new TxError(
          "TIMEOUT",
          "the running watcher took too long to answer",
          "Restart `txedit watch` or the MCP server.",
        ).toJSON(),
      });
    let timer = setTimeout(finish, TAKE_WITHIN_MS + TRANSIT_MS);
    let received = "";
    socket.setEncoding("utf8").on("data", (text: string) => {
      received += text;
      clearTimeout(timer);
      timer = setTimeout(tooSlow, ANSWER_WITHIN_MS);
      if (received.length > TAKEN.length && received.endsWith("\n"))
        finish(JSON.parse(received.slice(TAKEN.length)) as Answer);
    });
    socket
      .on("close", () => finish())
      .on("error", (error) => {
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
    // Always in one order, so that the same watcher is asked and stays warm.
    for (const name of disk
      .readdirSync(folder)
      .filter((entry) => entry.startsWith(SOCKET_PREFIX))
      .sort()) {
      const answer = await askOne(socketAddress(descriptor, name), request);
      if (answer) return answer;
    }
    return undefined;
  } finally {
    disk.closeSync(descriptor);
  }
}
