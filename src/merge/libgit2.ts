import type V8 from "node:v8";
import type Threads from "node:worker_threads";
import { withRealDisk } from "../base/disk.ts";
import { TxError } from "../base/error.ts";
import { entryFile, loadPackage, packageFile, resolvePackage } from "../base/packages.ts";
import { runSync } from "../base/programs.ts";
import type { Settings } from "../tree/settings.ts";
import type { MergeAnswer, MergeRequest } from "./scratch-repository.ts";

export type BindingName = "es-git" | "nodegit";
type Reply = MergeAnswer | { failure: string };

/** Far longer than any merge takes: it only keeps a dead worker from hanging the command. */
const MERGE_SECONDS = 120;
const CONFIG_VARIABLES = ["HOME", "XDG_CONFIG_HOME", "USERPROFILE"];

let esGitWorker: { port: Threads.MessagePort; answered: Int32Array } | undefined;

/** libgit2 finds the user's git settings when it starts. They have no say in our merges, and a malformed one would throw. */
function withoutGitSettings<T>(work: () => T): T {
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

function askEsGit(request: MergeRequest): Reply {
  const { Worker, MessageChannel, receiveMessageOnPort } = loadPackage<typeof Threads>("node:worker_threads");
  if (!esGitWorker) {
    const { port1, port2 } = new MessageChannel();
    esGitWorker = { port: port1, answered: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)) };
    new Worker(entryFile("es-git-worker"), {
      workerData: { port: port2, answered: esGitWorker.answered },
      transferList: [port2],
      execArgv: [],
    }).unref();
  }
  const { port, answered } = esGitWorker;
  Atomics.store(answered, 0, 0);
  port.postMessage(request, []);
  if (Atomics.wait(answered, 0, 0, MERGE_SECONDS * 1000) !== "timed-out")
    return receiveMessageOnPort(port)!.message as Reply;
  esGitWorker = undefined;
  return { failure: "it did not answer" };
}

function askNodeGit(request: MergeRequest): Reply {
  const { serialize, deserialize } = loadPackage<typeof V8>("node:v8");
  const helper = [process.execPath, entryFile("nodegit-helper")];
  const { status, how, stdout, stderr } = runSync(helper, { input: serialize(request), seconds: MERGE_SECONDS });
  return status === 0 ? (deserialize(stdout) as Reply) : { failure: stderr.toString() || `its process ${how}` };
}

function succeeds(work: () => unknown): boolean {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}

/** The binding that merges will use. */
export function chooseBinding(setting: Settings["mergeBinding"]): BindingName {
  if (setting !== "auto") return setting;
  return succeeds(() => resolvePackage("nodegit")) && !succeeds(() => withoutGitSettings(() => loadPackage("es-git")))
    ? "nodegit"
    : "es-git";
}

/** libgit2's three-way merge of one file's text. */
export function mergeBytes(request: MergeRequest, setting: Settings["mergeBinding"]): MergeAnswer {
  const binding = chooseBinding(setting);
  const reply = withoutGitSettings(() => (binding === "es-git" ? askEsGit(request) : askNodeGit(request)));
  if (!("failure" in reply)) return reply;
  throw new TxError(
    "IO",
    `libgit2 could not merge through ${binding}: ${reply.failure.split("\n")[0]}`,
    binding === "nodegit"
      ? 'Install it beside txedit (npm install nodegit@0.28.0-alpha.36), or set "mergeBinding" to "auto" in txedit.json.'
      : "Check that TMPDIR can be written. Where es-git cannot load, install nodegit beside txedit: npm install nodegit@0.28.0-alpha.36",
  );
}
