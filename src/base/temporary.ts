import os from "node:os";
import path from "node:path";
import { disk } from "./disk.ts";

export function temporaryFolders(): string[] {
  return [os.tmpdir(), "/tmp", "/dev/shm"];
}

/** Gives `make` an unused path in the first temporary folder where it succeeds. A sandbox may allow only one of them. */
export function inTemporaryFolder<T>(make: (file: string) => T): T {
  let refusal: unknown;
  for (const folder of temporaryFolders()) {
    try {
      return make(path.resolve(folder, `txedit-${process.pid}-${Math.random().toString(36).slice(2)}`));
    } catch (error) {
      refusal ??= error;
    }
  }
  throw refusal;
}

/** A new folder that only this user can enter. */
export function temporaryFolder(): string {
  return inTemporaryFolder((stem) => disk.mkdtempSync(stem));
}
