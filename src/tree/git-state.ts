// Where git stands, from the files that gitrepository-layout(5) describes. Starting git would cost more than a hook.
import path from "node:path";
import { disk } from "../base/disk.ts";
import { type GitFolders, gitFoldersOf, isRepository, readIfAllowed } from "./git-folder.ts";
import { foldersUpFrom } from "./root.ts";

export interface GitState {
  /**
   * HEAD's commit, or null before the first one. Where refs are kept as reftables, it is a mark that starts with
   * REFTABLE_MARK, and that changes whenever any ref does.
   */
  head: string | null;
  /** The branch's short name. It is null when HEAD is detached, and where refs are kept as reftables. */
  branch: string | null;
  underWay?: "rebase" | "merge" | "cherry-pick" | "revert" | "bisect" | "am";
}

export const REFTABLE_MARK = "reftable:";

/** The file that each unfinished command leaves. The first wins, since a rebase merges and picks on its way. */
const UNDER_WAY: readonly (readonly [file: string, command: NonNullable<GitState["underWay"]>])[] = [
  ["rebase-apply/applying", "am"],
  ["rebase-apply", "rebase"],
  ["rebase-merge", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
  ["BISECT_LOG", "bisect"],
];
/** git follows no longer chain either. */
const MAX_SYMBOLIC_REFS = 5;
const OBJECT_ID = /^[0-9a-f]{40,64}$/;

function commandUnderWay({ git }: GitFolders): GitState["underWay"] {
  const marked = UNDER_WAY.find(([file]) => disk.existsSync(path.join(git, file)));
  if (marked) return marked[1];
  // Between two commits of a series, only the list of what is left remains.
  const todo = readIfAllowed(path.join(git, "sequencer", "todo"));
  if (todo === undefined) return undefined;
  return todo.startsWith("revert") ? "revert" : "cherry-pick";
}

function packedRef({ common }: GitFolders, ref: string): string | undefined {
  const packed = readIfAllowed(path.join(common, "packed-refs")) ?? "";
  const end = packed.indexOf(` ${ref}\n`);
  return end < 0 ? undefined : packed.slice(packed.lastIndexOf("\n", end) + 1, end);
}

function followHead(folders: GitFolders): GitState {
  let value = readIfAllowed(path.join(folders.git, "HEAD"))?.trim() ?? "";
  let branch: string | null = null;
  for (let followed = 0; followed < MAX_SYMBOLIC_REFS && value.startsWith("ref:"); followed++) {
    const ref = value.slice("ref:".length).trim();
    branch = ref.replace(/^refs\/heads\//, "");
    value = readIfAllowed(path.join(folders.common, ref))?.trim() ?? packedRef(folders, ref) ?? "";
  }
  return { head: OBJECT_ID.test(value) ? value : null, branch };
}

/** A table is named FIRST-LAST-RANDOM.ref after the updates it holds, so the newest LAST outlives a compaction. */
function lastReftableUpdate(folder: string): string | undefined {
  const tables = readIfAllowed(path.join(folder, "reftable", "tables.list"));
  return tables?.trim().split("\n").at(-1)?.split("-")[1];
}

function headOf(folders: GitFolders): GitState {
  const shared = lastReftableUpdate(folders.common);
  if (shared === undefined) return followHead(folders);
  return { head: `${REFTABLE_MARK}${shared}:${lastReftableUpdate(folders.git) ?? ""}`, branch: null };
}

/** The state of the repository that holds `root`. It is undefined where there is none, or none that can be read. */
export function gitStateOf(root: string): GitState | undefined {
  try {
    const top = foldersUpFrom(root).find(isRepository);
    if (top === undefined) return undefined;
    const folders = gitFoldersOf(top);
    if (!disk.existsSync(path.join(folders.git, "HEAD"))) return undefined;
    const underWay = commandUnderWay(folders);
    return { ...headOf(folders), ...(underWay && { underWay }) };
  } catch {
    // A snapshot matters more than this remark on it.
    return undefined;
  }
}
