import path from "node:path";
import { disk, PRIVATE_FILE, PRIVATE_FOLDER } from "../base/disk.ts";
import { errorCode, errorMessage, TxError } from "../base/error.ts";
import { localFolder, type Project } from "../tree/project.ts";
import { LOCAL_STORE_FOLDER } from "../tree/root.ts";
import { DATABASE_FILE, sharedStoreFolder, storeNamedAfter } from "../tree/state-folder.ts";
import { trueSpelling } from "../tree/real-path.ts";
import { Database } from "./database.ts";
import { isDiskFull } from "./reserve.ts";

export { expectedFolder, localFolder } from "../tree/project.ts";

export const LOCK_FILE = "lock.db";
const NOT_WRITABLE = ["EACCES", "EPERM", "EROFS", "ENOTDIR", "ENOENT", "EEXIST"];

function makePrivateFolder(folder: string): void {
  if (disk.existsSync(folder)) return;
  makePrivateFolder(path.dirname(folder));
  try {
    disk.mkdirSync(folder, PRIVATE_FOLDER);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
}

/** Sandboxes refuse a write without telling access(2), so this really opens a file for writing. */
export function refusalToWrite(folder: string): string | undefined {
  try {
    makePrivateFolder(folder);
    disk.closeSync(disk.openSync(path.join(folder, "writable"), "w", PRIVATE_FILE));
    return undefined;
  } catch (error) {
    // A full disk is no reason to move the history, which can still be read and pruned where it is.
    if (isDiskFull(error) && disk.existsSync(folder)) return undefined;
    if (NOT_WRITABLE.includes(errorCode(error) ?? "")) return errorMessage(error);
    throw error;
  }
}

/** Makes `target` a copy of an open database, whole or not at all. False when a file stands there already. */
export function copyDatabase(database: Database, target: string): boolean {
  if (disk.existsSync(target)) return false;
  const copy = `${target}.${process.pid}`;
  try {
    disk.writeFileSync(copy, "", { mode: PRIVATE_FILE });
    database.run("VACUUM INTO ?", copy);
    const descriptor = disk.openSync(copy, "r+");
    disk.fsyncSync(descriptor);
    disk.closeSync(descriptor);
    // Unlike a rename, a link fails when another process got there first.
    disk.linkSync(copy, target);
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  } finally {
    disk.rmSync(copy, { force: true });
  }
}

function carryHistoryOver(from: string, to: string): void {
  const source = path.join(from, DATABASE_FILE);
  const target = path.join(to, DATABASE_FILE);
  if (disk.existsSync(target) || !disk.existsSync(source)) return;
  // A read of the old lock waits for a landing that is still using the old store.
  const lock = disk.existsSync(path.join(from, LOCK_FILE)) ? new Database(path.join(from, LOCK_FILE)) : undefined;
  lock?.exec("SELECT count(*) FROM sqlite_master");
  lock?.close();
  const database = new Database(source);
  try {
    copyDatabase(database, target);
  } finally {
    database.close();
  }
}

/** Makes the folder for a store in the project private, and has git ignore it. */
export function prepareLocalFolder(project: Project): void {
  const local = localFolder(project);
  if (disk.existsSync(path.join(local, ".gitignore"))) return;
  makePrivateFolder(local);
  disk.chmodSync(local, PRIVATE_FOLDER);
  disk.writeFileSync(path.join(local, ".gitignore"), "*\n", { mode: PRIVATE_FILE });
}

/** Lets every spelling of the root find a store that an earlier release named after one of them. */
function shareWithOtherSpellings({ root, state }: Project, folder: string): void {
  const usual = storeNamedAfter(state, trueSpelling(root));
  try {
    if (!disk.existsSync(usual)) disk.symlinkSync(folder, usual, "junction");
  } catch (error) {
    if (!NOT_WRITABLE.includes(errorCode(error) ?? "")) throw error;
  }
}

/** The store's folder, made if need be: in the state folder, or in the project where that cannot be written. */
export function prepareFolder(project: Project, note: (text: string) => void): string {
  const local = localFolder(project);
  const shared = sharedStoreFolder(project);
  const isLocal = disk.existsSync(local);
  const refusal = isLocal ? undefined : refusalToWrite(shared);
  if (!isLocal && refusal === undefined) {
    shareWithOtherSpellings(project, shared);
    return shared;
  }
  const localRefusal = refusalToWrite(local);
  if (localRefusal !== undefined) {
    throw new TxError(
      "IO",
      `txedit cannot write its store: ${[refusal, localRefusal].filter(Boolean).join("; ")}`,
      isLocal
        ? `Make ${local} a folder that this user can write.`
        : "Set TXEDIT_HOME to a folder that this user can write.",
    );
  }
  prepareLocalFolder(project);
  carryHistoryOver(shared, local);
  if (!isLocal)
    note(
      `${project.state} cannot be written, so this project's history now lives in ${LOCAL_STORE_FOLDER}/ (which git ignores)`,
    );
  return local;
}
