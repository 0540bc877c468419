// es-git opens a repository asynchronously, and a scope merges synchronously: so it runs here, while the caller waits.
import { type MessagePort, workerData } from "node:worker_threads";
import type * as EsGit from "es-git";
import { errorMessage } from "../base/error.ts";
import { loadPackage } from "../base/packages.ts";
import { type Binding, mergeInScratch, type MergeRequest } from "./scratch-repository.ts";

const FAVOURS = { neither: "Normal", ours: "Ours", theirs: "Theirs" } as const;

const esGit: Binding = async (folder, [base, ours, theirs]) => {
  const repository = await loadPackage<typeof EsGit>("es-git").openRepository(folder, { bare: true, noSearch: true });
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

const { port, answered } = workerData as { port: MessagePort; answered: Int32Array };

port.on("message", async (request: MergeRequest) => {
  port.postMessage(await mergeInScratch(esGit, request).catch((error: unknown) => ({ failure: errorMessage(error) })));
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
});
