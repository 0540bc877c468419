// Where checkouts are kept, and who may use one. A slot is a lock and a folder, which holds one checkout at most.
import fs from "node:fs";
import path from "node:path";
import { PRIVATE_FOLDER, withRealDisk } from "../base/disk.ts";
import { errorMessage, TxError } from "../base/error.ts";
import { temporaryFolders } from "../base/temporary.ts";
import { Lock } from "../store/lock.ts";
import { lstatIfPresent } from "../tree/disk-entry.ts";
import { readIfAllowed } from "../tree/git-folder.ts";
import { expectedFolder, type Project } from "../tree/project.ts";
import { realPathOfNearest } from "../tree/real-path.ts";
import { isInside } from "../tree/root.ts";
import { storeNamedAfter } from "../tree/state-folder.ts";
import { entriesOf, removeTree } from "./files.ts";

/** Stands in a checkout between two uses. Without it, a process that nobody watches may still be writing there. */
const IDLE = "idle";
const OTHERS_RIGHTS = 0o077;

export interface CheckoutCount {
  count: number;
  /** The size of the files that they copied from the project. What commands have built there comes on top. */
  bytes: number;
}

/** Tools look for settings and packages in the folders above their own, so no checkout lies inside the project. */
function placesFor(project: Project): string[] {
  const name = path.basename(storeNamedAfter(project.state, project.root));
  const user = `txedit-checkouts-${process.getuid?.() ?? "user"}`;
  const temporary = temporaryFolders().map((folder) => path.join(realPathOfNearest(folder), user, name));
  const places = [path.join(expectedFolder(project), "checkouts"), ...temporary];
  return [...new Set(places)].filter((place) => !isInside(project.root, place));
}

/** Anyone can make a folder of our name in the temporary folder. */
function isOurs(place: string): boolean {
  const stats = fs.statSync(path.dirname(place), { throwIfNoEntry: false });
  const owner = lstatIfPresent(path.dirname(place))?.uid;
  if (!process.getuid) return stats !== undefined;
  return owner === process.getuid() && stats?.uid === owner && (stats.mode & OTHERS_RIGHTS) === 0;
}

/** A process that outlived its command may write as fast as this removes. The next use or `gc` tries again. */
function removeIfPossible(folder: string): void {
  try {
    removeTree(folder);
  } catch {
    return;
  }
}

/** The right to one checkout. The kernel takes it back when this process dies. */
export class Slot {
  /** Its name is never used twice, so an orphan of an earlier use cannot reach a later one. */
  readonly folder: string;
  /** When the last use ended. */
  readonly lastUsed: number;
  readonly #lock: Lock;

  private constructor(home: string, lock: Lock) {
    this.#lock = lock;
    const folders = entriesOf(home).map(({ name }) => path.join(home, name));
    const kept = folders.find((folder) => lstatIfPresent(path.join(folder, IDLE))?.isFile());
    folders.filter((folder) => folder !== kept).forEach(removeIfPossible);
    fs.mkdirSync(home, { recursive: true, mode: PRIVATE_FOLDER });
    this.folder = kept ?? fs.mkdtempSync(home + path.sep);
    this.lastUsed = lstatIfPresent(path.join(this.folder, IDLE))?.mtimeMs ?? 0;
    fs.rmSync(path.join(this.folder, IDLE), { force: true });
  }

  /** The first free slot of a kind. */
  static claim(project: Project, kind: string): Slot {
    let refusal: unknown;
    for (const place of placesFor(project)) {
      try {
        return Slot.#claimIn(place, kind);
      } catch (error) {
        refusal ??= error;
      }
    }
    const hint = "Set TXEDIT_HOME or TMPDIR to a folder outside the project that this user can write.";
    throw new TxError("IO", `there is no place for a private copy: ${errorMessage(refusal)}`, hint);
  }

  static #claimIn(place: string, kind: string): Slot {
    fs.mkdirSync(place, { recursive: true, mode: PRIVATE_FOLDER });
    if (!isOurs(place)) throw new Error(`other users can reach ${path.dirname(place)}`);
    for (let number = 0; ; number++) {
      const home = path.join(fs.realpathSync(place), `${kind}-${number}`);
      const lock = takeLock(home);
      try {
        if (lock) return new Slot(home, lock);
      } catch (error) {
        letGo(lock!);
        throw error;
      }
    }
  }

  /** Keeps the checkout for the next use. */
  keep(bytes: number): void {
    try {
      fs.writeFileSync(path.join(this.folder, IDLE), String(bytes));
    } catch {
      // The command removed its own checkout, or the disk is full. The next use makes a new one.
      removeIfPossible(this.folder);
    }
    letGo(this.#lock);
  }

  discard(): void {
    removeIfPossible(this.folder);
    letGo(this.#lock);
  }
}

function letGo(lock: Lock): void {
  lock.release();
  lock.close();
}

function takeLock(home: string): Lock | undefined {
  const lock = new Lock(`${home}.lock`);
  try {
    if (lock.take()) return lock;
  } catch (error) {
    lock.close();
    if (!(error instanceof TxError && error.code === "CORRUPT")) throw error;
    // Nobody can hold a lock whose file is damaged.
    fs.rmSync(`${home}.lock`);
    return takeLock(home);
  }
  return void lock.close();
}

function homesOf(project: Project): string[] {
  return placesFor(project)
    .filter((place) => fs.existsSync(place) && isOurs(place))
    .flatMap((place) => entriesOf(place).map((entry) => (entry.isDirectory() ? path.join(place, entry.name) : "")))
    .filter(Boolean);
}

function countIn(homes: readonly string[]): CheckoutCount {
  const markers = homes.flatMap((home) => entriesOf(home).map(({ name }) => path.join(home, name, IDLE)));
  const sizes = markers.map((marker) => Number(readIfAllowed(marker)) || 0);
  return { count: markers.length, bytes: sizes.reduce((total, size) => total + size, 0) };
}

export function countCheckouts(project: Project): CheckoutCount {
  return withRealDisk(() => countIn(homesOf(project)));
}

/** Removes those that are not in use, and were last used before `time`. Gives what has gone. */
export function removeCheckouts(project: Project, time = Infinity): CheckoutCount {
  const before = countCheckouts(project);
  for (const home of homesOf(project)) {
    const lock = takeLock(home);
    if (!lock) continue;
    const isRecent = entriesOf(home).some(
      ({ name }) => (lstatIfPresent(path.join(home, name, IDLE))?.mtimeMs ?? 0) > time,
    );
    if (!isRecent) removeIfPossible(home);
    letGo(lock);
  }
  const after = countCheckouts(project);
  return { count: Math.max(0, before.count - after.count), bytes: Math.max(0, before.bytes - after.bytes) };
}
