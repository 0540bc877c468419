// nodegit is asynchronous throughout, so it runs in this process: a request on standard input, the answer on standard output.
import fs from "node:fs";
import v8 from "node:v8";
import { errorMessage } from "../base/error.ts";
import { loadPackage } from "../base/packages.ts";
import { type Binding, mergeInScratch, type MergeRequest } from "./scratch-repository.ts";

/** The little of nodegit that is used. It is an optional peer, so its own types may be absent. */
interface NodeGit {
  Repository: {
    openBare(
      folder: string,
    ): Promise<{ getTree(id: string): Promise<object>; getBlob(id: object): Promise<{ content(): Buffer }> }>;
  };
  Merge: {
    trees(
      repository: object,
      base: object,
      ours: object,
      theirs: object,
      options: { fileFavor: number },
    ): Promise<{
      hasConflicts(): number;
      getByPath(path: string): { id: object };
    }>;
  };
}

const FAVOURS = { neither: 0, ours: 1, theirs: 2 } as const;

const nodeGit: Binding = async (folder, [base, ours, theirs]) => {
  const { Repository, Merge } = loadPackage<NodeGit>("nodegit");
  const repository = await Repository.openBare(folder);
  const trees = [
    await repository.getTree(base),
    await repository.getTree(ours),
    await repository.getTree(theirs),
  ] as const;
  return async (favour) => {
    const index = await Merge.trees(repository, ...trees, { fileFavor: FAVOURS[favour] });
    return index.hasConflicts()
      ? undefined
      : Buffer.from((await repository.getBlob(index.getByPath("file").id)).content());
  };
};

void mergeInScratch(nodeGit, v8.deserialize(fs.readFileSync(0)) as MergeRequest)
  .catch((error: unknown) => ({ failure: errorMessage(error) }))
  .then((answer) => process.stdout.write(v8.serialize(answer)));
