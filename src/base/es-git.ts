// es-git opens a repository asynchronously, and its callers are synchronous: so it runs in a worker, while they wait.
import type Threads from "node:worker_threads";
import { withRealDisk } from "./disk.ts";
import { entryFile, loadPackage, packageFile } from "./packages.ts";

export interface Libgit2Failure {
  failure: string;
}

/** Far longer than any job takes: it only keeps a dead worker from hanging the command. */
export const LIBGIT2_SECONDS = 120;
const CONFIG_VARIABLES = ["HOME", "XDG_CONFIG_HOME", "USERPROFILE"];

let worker: { port: Threads.MessagePort; answered: Int32Array } | undefined;

/** libgit2 finds the user's git settings when it starts. They have no say here, and a malformed one would throw. */
export function withoutGitSettings<T>(work: () => T): T {
  const saved = CONFIG_VARIABLES.map((name) => [name, process.env[name]] as const);
  for (const name of CONFIG_VARIABLES) process.env[name] = packageFile("dist");
  try {
    return withRealDisk(work);
  } finally {
    for (const [name, value] of saved) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  }
}

/** Waits for merge/es-git-worker.entry.ts to answer. Call it inside `withoutGitSettings`. */
export function askEsGit<Answer>(request: object): Answer | Libgit2Failure {
  const { Worker, MessageChannel, receiveMessageOnPort } = loadPackage<typeof Threads>("node:worker_threads");
  if (!worker) {
    const { port1, port2 } = new MessageChannel();
    const answered = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    new Worker(entryFile("es-git-worker"), {
      workerData: { port: port2, answered },
      transferList: [port2],
      execArgv: [],
    }).unref();
    worker = { port: port1, answered };
  }
  const { port, answered } = worker;
  Atomics.store(answered, 0, 0);
  port.postMessage(request, []);
  if (Atomics.wait(answered, 0, 0, LIBGIT2_SECONDS * 1000) !== "timed-out")
    return receiveMessageOnPort(port)!.message as Answer | Libgit2Failure;
  worker = undefined;
  return { failure: "it did not answer" };
}
