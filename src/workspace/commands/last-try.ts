import { TxError } from "../../base/error.ts";
import { lastTryOf, type StoredTry } from "../../store/tries.ts";
import type { Workspace } from "../workspace.ts";

export interface LastTry extends Omit<StoredTry, "tree"> {
  /** True once the disk differs from the one that the plan was tried on. */
  stale: boolean;
}

/** The hash of the tree as it is now. */
export async function treeOnDisk(workspace: Workspace, signal?: AbortSignal): Promise<string> {
  const { capture } = await import("../history/capture.ts");
  return (await workspace.exclusively((store) => capture(workspace, store), { signal })).tree;
}

/** Gives each plan that has been tried its `lastTry`. The disk is looked at only if there is one. */
export async function withTries<T extends { id: string; kind: string; lastTry?: LastTry }>(
  workspace: Workspace,
  entries: readonly T[],
): Promise<T[]> {
  const tries = entries.map(({ id, kind }) => (kind === "plan" ? lastTryOf(workspace.store, id) : undefined));
  if (!tries.some(Boolean)) return [...entries];
  const now = await treeOnDisk(workspace).catch((error: unknown) => {
    // A tree that has grown past the limits is not the one that was tried.
    if (!(error instanceof TxError && error.code === "LIMIT")) throw error;
  });
  return entries.map((entry, index) => {
    if (!tries[index]) return entry;
    const { tree, ...tried } = tries[index];
    return { ...entry, lastTry: { ...tried, stale: tree !== now } };
  });
}
