import path from "node:path";
import { forEachOverlapping } from "../base/collections.ts";
import { disk } from "../base/disk.ts";
import { asTxError, errorCode, errorMessage, TxError } from "../base/error.ts";
import { ancestorsOf, type Change, type Changeset } from "../change/changeset.ts";
import { ABSENT, isLeaf, ownerOf } from "../change/entry.ts";
import { interrupted } from "../store/lock.ts";
import { type LandingIo, OWNER_ACCESS } from "./io.ts";
import { releaseReplaced, replacing } from "./replace.ts";

/** Well below any limit on open files. */
const OPEN_AT_ONCE = 128;
/** Some systems cannot sync a folder at all. */
const CANNOT_SYNC_FOLDER = ["EINVAL", "ENOTSUP", "EISDIR", "EPERM", "EBADF"];

export interface TreeWrite {
  root: string;
  io: LandingIo;
  /** Part of each temporary file's name, so that recovery can find them all. */
  token: string;
  signal?: AbortSignal;
  note?: (text: string) => void;
}

export function temporaryPrefix(token: string): string {
  return `.txedit-${token}-`;
}

/** The error, naming the user's path in place of the system call and its temporary file. */
function failureAt(file: string, error: unknown): TxError {
  if (error instanceof TxError) return error;
  const cause = errorMessage(error).replace(/, \w+( '.*)?$/s, "");
  return new TxError("IO", `cannot write ${file}: ${cause}`, asTxError(error).hint).causedBy(error);
}

/** Works on many paths at once, so that their slow calls overlap. A failure names its path. */
function eachAtOnce<T extends { path: string }>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
  return forEachOverlapping(items, OPEN_AT_ONCE, (item) =>
    work(item).catch((error: unknown) => {
      throw failureAt(item.path, error);
    }),
  );
}

/** Closes the descriptor however the work ends. If both fail, the work's error is the cause to report. */
async function closingAfter(io: LandingIo, descriptor: number, work: () => Promise<void>): Promise<void> {
  const errors: unknown[] = [];
  await work().catch((error: unknown) => errors.push(error));
  try {
    io.close(descriptor);
  } catch (error) {
    errors.push(error);
  }
  if (errors.length > 0) throw errors[0];
}

async function writeTemporary(write: TreeWrite, file: string, change: Change): Promise<void> {
  const { io } = write;
  const { after } = change;
  if (after.kind === "symlink") {
    io.symlink(after.target, file);
    giveOwner(write, file, change);
  } else if (after.kind === "file") {
    const descriptor = await io.create(file);
    await closingAfter(io, descriptor, async () => {
      writeAll(io, descriptor, after.content.bytes);
      // In this order, since a change of owner clears the set-user-id bit.
      giveOwner(write, file, change);
      io.chmod(file, after.mode);
      await io.sync(descriptor);
    });
  }
}

function writeAll(io: LandingIo, descriptor: number, bytes: Buffer): void {
  for (let offset = 0; offset < bytes.length;) offset += io.write(descriptor, bytes, offset);
}

function giveOwner({ io, note }: TreeWrite, file: string, { path: shown, before, after }: Change): void {
  const owner = ownerOf(after);
  const now = owner && disk.lstatSync(file);
  if (!owner || !now || (now.uid === owner.uid && now.gid === owner.gid)) return;
  try {
    io.chown(file, owner.uid, owner.gid);
  } catch (error) {
    if (errorCode(error) !== "EPERM" && errorCode(error) !== "EINVAL") throw error;
    if (before.kind !== after.kind)
      return note?.(`${shown} now belongs to this user, who cannot give it back to ${owner.uid}:${owner.gid}`);
    throw new TxError(
      "IO",
      `${shown} belongs to ${owner.uid}:${owner.gid}, and this user could not keep it so`,
      "Run the command as its owner, or change the file's owner first.",
    );
  }
}

function changesOnlyMode({ before, after }: Change): boolean {
  return before.kind === "file" && after.kind === "file" && before.content.equals(after.content);
}

/** Writes and syncs every new file and link under a temporary name, in the nearest folder that exists already. */
async function writeTemporaries(write: TreeWrite, changes: Changeset): Promise<Map<string, string>> {
  const { root, token } = write;
  const made = changes.filter(({ before, after }) => before.kind !== "directory" && after.kind === "directory");
  const newFolders = new Set(made.map((change) => change.path));
  const leaves = changes.filter((change) => isLeaf(change.after) && !changesOnlyMode(change));
  const temporaries = new Map(
    leaves.map((change, index) => {
      const folder = [...ancestorsOf(change.path)].find((above) => !newFolders.has(above)) ?? "";
      return [change.path, path.join(root, folder, `${temporaryPrefix(token)}${index}.tmp`)];
    }),
  );
  await eachAtOnce(leaves, (change) => writeTemporary(write, temporaries.get(change.path)!, change));
  return temporaries;
}

async function syncFolders({ root, io }: TreeWrite, changes: Changeset): Promise<void> {
  if (process.platform === "win32") return;
  const gone = new Set(changes.filter(({ after }) => after.kind !== "directory").map((change) => change.path));
  const parents = new Set(changes.map((change) => path.posix.dirname(change.path)));
  const folders = [...parents].filter((folder) => !gone.has(folder)).map((folder) => ({ path: folder }));
  await eachAtOnce(folders, async (folder) => {
    const descriptor = io.openFolder(path.join(root, folder.path));
    await closingAfter(io, descriptor, async () => {
      await io.sync(descriptor).catch((error: unknown) => {
        if (!CANNOT_SYNC_FOLDER.includes(errorCode(error) ?? "")) throw error;
      });
    });
  });
}

/** Takes the tree from each `before` to each `after`. Stopped anywhere, it leaves a state that recovery knows. */
export async function writeTree(write: TreeWrite, changes: Changeset): Promise<void> {
  const { root, io } = write;
  const each = (list: Changeset, work: (file: string, change: Change) => void): void => {
    for (const change of list) {
      try {
        work(path.join(root, change.path), change);
      } catch (error) {
        throw failureAt(change.path, error);
      }
    }
  };
  const inBatches = async (list: Changeset, work: (file: string, change: Change) => void): Promise<void> => {
    for (let start = 0; start < list.length; start += OPEN_AT_ONCE) {
      each(list.slice(start, start + OPEN_AT_ONCE), work);
      await releaseReplaced(OPEN_AT_ONCE);
    }
  };
  const deepestFirst = changes.toReversed();
  each(changes, (file, { before }) => {
    if (before.kind === "directory" && (before.mode & OWNER_ACCESS) !== OWNER_ACCESS)
      io.chmod(file, before.mode | OWNER_ACCESS);
  });
  const temporaries = await writeTemporaries(write, changes);
  if (write.signal?.aborted) throw interrupted();
  // Removals come first, which lets a file become a folder, and a name change only its case.
  await inBatches(deepestFirst, (file, { path: shown, before, after }) => {
    if (before.kind === "directory" && after.kind !== "directory") io.rmdir(file);
    if (!isLeaf(before) || isLeaf(after)) return;
    replacing(file, shown, before, () => io.unlink(file));
  });
  await inBatches(changes, (file, { path: shown, before, after }) => {
    if (after.kind === "directory" && before.kind !== "directory") io.mkdir(file);
    if (!isLeaf(after)) return;
    replacing(file, shown, isLeaf(before) ? before : ABSENT, () => {
      if (temporaries.has(shown)) io.rename(temporaries.get(shown)!, file);
      else if (after.kind === "file") io.chmod(file, after.mode);
    });
  });
  await syncFolders(write, changes);
  each(deepestFirst, (file, change) => {
    const { before, after } = change;
    if (after.kind !== "directory") return;
    if (before.kind !== "directory") giveOwner(write, file, change);
    io.chmod(file, after.mode);
  });
}
