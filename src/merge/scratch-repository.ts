import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import { temporaryFolder } from "../base/temporary.ts";
import { gitObject } from "../change/git-binary.ts";

export interface MergeRequest {
  base: Uint8Array;
  ours: Uint8Array;
  theirs: Uint8Array;
}

/** Where the sides conflict, the whole merge twice: with every conflict settled for ours, and for theirs. */
export type MergeAnswer = { merged: Uint8Array } | { favouringOurs: Uint8Array; favouringTheirs: Uint8Array };

export type Favour = "neither" | "ours" | "theirs";
export type TreeIds = [base: string, ours: string, theirs: string];

/** All that a libgit2 binding has to do: merge three trees of one file each, giving its bytes, or undefined on a conflict. */
export type Binding = (
  repository: string,
  trees: TreeIds,
) => Promise<(favour: Favour) => Promise<Uint8Array | undefined>>;

function writeObject(repository: string, type: "blob" | "tree", body: Uint8Array): string {
  const { id, bytes } = gitObject(type, body);
  const file = path.join(repository, "objects", id.slice(0, 2), id.slice(2));
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, zlib.deflateSync(bytes, { level: zlib.constants.Z_NO_COMPRESSION }));
  return id;
}

/** Neither binding has an object database in memory, so each job gets a private bare repository. */
export async function inScratchRepository<T>(work: (repository: string) => Promise<T>): Promise<T> {
  const repository = temporaryFolder();
  try {
    for (const folder of ["objects", "refs", "info"]) fs.mkdirSync(path.join(repository, folder));
    fs.writeFileSync(path.join(repository, "HEAD"), "ref: refs/heads/main\n");
    return await work(repository);
  } finally {
    fs.rmSync(repository, { recursive: true, force: true });
  }
}

export function mergeInScratch(binding: Binding, { base, ours, theirs }: MergeRequest): Promise<MergeAnswer> {
  return inScratchRepository(async (repository) => {
    // Outranks a merge=union of the user's, which would turn conflicts into silent merges.
    fs.writeFileSync(path.join(repository, "info", "attributes"), "* merge\n");
    const tree = (bytes: Uint8Array): string =>
      writeObject(
        repository,
        "tree",
        Buffer.concat([Buffer.from("100644 file\0"), Buffer.from(writeObject(repository, "blob", bytes), "hex")]),
      );
    const merge = await binding(repository, [tree(base), tree(ours), tree(theirs)]);
    const merged = await merge("neither");
    return merged
      ? { merged }
      : { favouringOurs: (await merge("ours")) ?? ours, favouringTheirs: (await merge("theirs")) ?? theirs };
  });
}
