import fs from "node:fs";
import { disk, withRealDisk, PRIVATE_FILE } from "../base/disk.ts";
import { errorCode } from "../base/error.ts";
import { sleepSync } from "../base/sleep.ts";

/** Every call by which a landing changes the disk or the store. Tests swap it to fail or die at the Nth call. */
export interface LandingIo {
  /** Opens a new file for writing, and fails if the name is taken. */
  create(file: string): Promise<number>;
  /** May write fewer bytes than it is given. */
  write(descriptor: number, bytes: Buffer, offset: number): number;
  sync(descriptor: number): Promise<void>;
  openFolder(folder: string): number;
  close(descriptor: number): void;
  chmod(file: string, mode: number): void;
  chown(file: string, uid: number, gid: number): void;
  symlink(target: string, file: string): void;
  rename(from: string, to: string): void;
  unlink(file: string): void;
  mkdir(folder: string): void;
  rmdir(folder: string): void;
  /** Runs one store transaction. */
  record<T>(transaction: () => T): T;
}

/** Nobody else may enter a folder until it has its own mode. */
export const OWNER_ACCESS = 0o700;
const BUSY_CODES = ["EBUSY", "EPERM", "EACCES"];
const BUSY_PAUSES_MS = [10, 20, 50, 100, 200, 400, 800];

/** Runs a call of node:fs on a thread of Node's pool. It is for those that may take a millisecond each. */
function onAThread<T>(call: (done: (error: Error | null, result?: T) => void) => void): Promise<T> {
  return new Promise((resolve, reject) =>
    withRealDisk(() => call((error, result) => (error ? reject(error) : resolve(result!)))),
  );
}

const plainIo: LandingIo = {
  create: (file) => onAThread((done) => fs.open(file, "wx", PRIVATE_FILE, done)),
  write: (descriptor, bytes, offset) => disk.writeSync(descriptor, bytes, offset),
  sync: (descriptor) => onAThread((done) => fs.fsync(descriptor, done)),
  openFolder: (folder) => disk.openSync(folder, "r"),
  close: (descriptor) => disk.closeSync(descriptor),
  chmod: (file, mode) => disk.chmodSync(file, mode),
  chown: (file, uid, gid) => disk.lchownSync(file, uid, gid),
  symlink: (target, file) => disk.symlinkSync(target, file),
  rename: (from, to) => disk.renameSync(from, to),
  unlink: (file) => disk.unlinkSync(file),
  mkdir: (folder) => disk.mkdirSync(folder, OWNER_ACCESS),
  rmdir: (folder) => disk.rmdirSync(folder),
  record: (transaction) => transaction(),
};

/** On Windows a virus scanner or an indexer holds a fresh file for a moment, when it cannot be renamed or removed. */
export function retryingWhileBusy(io: LandingIo): LandingIo {
  const patiently = (work: () => void): void => {
    for (const pause of BUSY_PAUSES_MS) {
      try {
        return work();
      } catch (error) {
        if (!BUSY_CODES.includes(errorCode(error) ?? "")) throw error;
        sleepSync(pause);
      }
    }
    work();
  };
  return {
    ...io,
    rename: (from, to) => patiently(() => io.rename(from, to)),
    unlink: (file) => patiently(() => io.unlink(file)),
    rmdir: (folder) => patiently(() => io.rmdir(folder)),
  };
}

export const realIo: LandingIo = process.platform === "win32" ? retryingWhileBusy(plainIo) : plainIo;
