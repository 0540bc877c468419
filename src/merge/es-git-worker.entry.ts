// The worker that base/es-git.ts waits for. It merges files, and lists what an index tracks.
import fs from "node:fs";
import path from "node:path";
import { type MessagePort, workerData } from "node:worker_threads";
import type * as EsGit from "es-git";
import { errorMessage } from "../base/error.ts";
import { loadPackage } from "../base/packages.ts";
import type { IndexAnswer, IndexRequest } from "../tree/git-index.ts";
import { toPathList } from "../tree/path-list.ts";
import { type Binding, inScratchRepository, mergeInScratch, type MergeRequest } from "./scratch-repository.ts";

const FAVOURS = { neither: "Normal", ours: "Ours", theirs: "Theirs" } as const;
const SUBMODULE_MODE = 0o160000;

function open(folder: string): Promise<EsGit.Repository> {
  return loadPackage<typeof EsGit>("es-git").openRepository(folder, { bare: true, noSearch: true });
}

const esGit: Binding = async (folder, [base, ours, theirs]) => {
  const repository = await open(folder);
  return async (favour) => {
    const index = repository.mergeTrees(
      repository.getTree(base),
      repository.getTree(ours),
      repository.getTree(theirs),
      { filFavor: FAVOURS[favour] },
    );
    return index.hasConflicts()
      ? undefined
      : new Uint8Array(repository.getObject(index.getByPath("file")!.id).peelToBlob().content());
  };
};

function trackedPaths(index: EsGit.Index): string[] {
  // Its declarations leave out that it can be iterated.
  const entries = index.entries() as unknown as Iterable<EsGit.IndexEntry>;
  return Array.from(entries, (entry) => entry.path.toString() + (entry.mode === SUBMODULE_MODE ? "/" : ""));
}

/** libgit2 gets a copy, so it can write nothing in .git, and needs to understand nothing else of that repository. */
function readIndex({ index, ignoreCase }: IndexRequest): Promise<IndexAnswer> {
  return inScratchRepository(async (folder) => {
    fs.copyFileSync(index, path.join(folder, "index"));
    const repository = await open(folder);
    try {
      return { paths: toPathList(trackedPaths(repository.index()), ignoreCase) };
    } catch {
      return { paths: "", problem: "it is split, sparse, damaged or uses SHA-256" };
    }
  });
}

const { port, answered } = workerData as { port: MessagePort; answered: Int32Array };

port.on("message", async (request: MergeRequest | IndexRequest) => {
  const job = "index" in request ? readIndex(request) : mergeInScratch(esGit, request);
  port.postMessage(await job.catch((error: unknown) => ({ failure: errorMessage(error) })));
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
});
