import fs, { type FSWatcher, type Stats } from "node:fs";
import path from "node:path";
import { disk, readOptionalText, withRealDisk, PRIVATE_FILE, PRIVATE_FOLDER } from "../base/disk.ts";
import { errorCode, errorMessage } from "../base/error.ts";
import { ancestorsOf } from "../change/changeset.ts";
import type { FolderRecord } from "../store/stat-cache.ts";
import { isReservedName } from "../tree/root.ts";
import type { Scanned, SurveyedFolder } from "./survey.ts";

/** File systems whose every write passes through this kernel, by their statfs numbers. A network or FUSE mount can change unseen. */
const LOCAL_FILE_SYSTEMS = new Set(
  Object.values({
    ext: 0xef53,
    xfs: 0x58465342,
    btrfs: 0x9123683e,
    tmpfs: 0x01021994,
    overlay: 0x794c7630,
    zfs: 0x2fc12fc1,
    f2fs: 0xf2f52010,
    bcachefs: 0xca451a4e,
  }),
);
const QUEUE_SETTING = "/proc/sys/fs/inotify/max_queued_events";
const NO_SCAN = "the last scan failed";
const COOKIE_WAIT_MS = 500;
const MAX_RETIRED_WATCHES = 2000;
/** A folder that has gone or cannot be read is not captured either, and its parent hears when that changes. */
const NOTHING_TO_WATCH = ["ENOENT", "ENOTDIR", "EACCES"];

let cookies = 0;

/** Whether the system reports every change in a folder, those made from another machine included. */
function reportsChanges(folder: string, platform: NodeJS.Platform): boolean {
  if (platform === "win32") return true;
  const { type } = disk.statfsSync(folder);
  // macOS does not keep its numbers fixed, but it starts from a local disk.
  if (platform === "darwin") return type === disk.statfsSync("/").type;
  return platform === "linux" && LOCAL_FILE_SYSTEMS.has(type);
}

/**
 * Watches the folders that scans look at. Where it can prove that nothing has touched one since, a scan leaves it out.
 *
 * The proof holds on Linux's local disks: this thread's watches share one inotify queue, which is ordered. `catchUp`
 * makes a cookie file in the store's folder; when its event arrives, so has the event of every earlier write. The kernel
 * drops events only from a full queue, and Node hides that it did, so events are counted: half a queue's worth between
 * two cookies voids all that is known.
 */
export class ChangeTracker {
  /** Called on every event in the tree. */
  readonly listeners = new Set<() => void>();
  readonly canVouch: boolean;
  /** Why the listeners may miss a change, if they may. */
  blindSpot: string | undefined = NO_SCAN;
  readonly #platform: NodeJS.Platform;
  readonly #root: string;
  readonly #cookieFolder: string;
  readonly #trustedEvents: number;
  readonly #watches = new Map<string, FSWatcher>();
  /** Watches on folders that have gone or moved. They stay open, or their events would fill the queue uncounted. */
  readonly #retired: FSWatcher[] = [];
  readonly #scanned = new Set<string>();
  /** Folders whose own entries are as last scanned. */
  readonly #quiet = new Set<string>();
  /** Folders that are as last scanned all the way down. */
  readonly #settled = new Map<string, { context: string; scanned: Scanned }>();
  readonly #awaited = new Map<string, () => void>();
  #cookieWatch: FSWatcher | undefined;
  #rootStats: Stats | undefined;
  #events = 0;

  constructor(root: string, cookieFolder: string, platform = process.platform) {
    this.#root = root;
    this.#cookieFolder = cookieFolder;
    this.#platform = platform;
    const queueLength = Number(readOptionalText(QUEUE_SETTING));
    this.canVouch = platform === "linux" && queueLength > 0 && reportsChanges(root, platform);
    this.#trustedEvents = this.canVouch ? queueLength / 2 : Infinity;
  }

  get isWarm(): boolean {
    return this.#quiet.size > 0;
  }

  /** Settles once every earlier write has been seen, or else everything has been forgotten. */
  async catchUp(): Promise<void> {
    this.blindSpot = NO_SCAN;
    const hasSeenAll =
      this.#rootStats !== undefined && (await this.#cookieArrives()) && this.#events < this.#trustedEvents;
    const now = disk.lstatSync(this.#root);
    const isProven = hasSeenAll && now.ino === this.#rootStats?.ino && now.dev === this.#rootStats.dev;
    this.#events = 0;
    if (!isProven || this.#retired.length > MAX_RETIRED_WATCHES) {
      this.reset();
      // Closing watches queues events that are never counted; they must be gone before anything is trusted again.
      if (!(await this.#cookieArrives())) this.#events = Infinity;
    }
    this.#rootStats = now;
    this.blindSpot = undefined;
  }

  /** Forgets everything, so the next scan is a whole one. */
  reset(): void {
    for (const watch of [...this.#watches.values(), ...this.#retired.splice(0)]) watch.close();
    for (const known of [this.#watches, this.#scanned, this.#quiet, this.#settled]) known.clear();
    this.#rootStats = undefined;
    this.blindSpot = NO_SCAN;
  }

  /** Makes the next scan look at every folder's record, though not at its files. */
  unsettle(): void {
    this.#settled.clear();
  }

  close(): void {
    this.reset();
    this.#cookieWatch?.close();
    this.#cookieWatch = undefined;
  }

  /** Watches a folder that is about to be looked at, and tells whether its own entries are as last scanned. */
  watch(folder: string, stats: Stats): boolean {
    if (!this.canVouch && this.listeners.size === 0) return false;
    const absolute = path.join(this.#root, folder);
    const isMount = folder === "" || stats.dev !== this.#rootStats?.dev;
    if (isMount && !reportsChanges(absolute, this.#platform))
      this.blindSpot = `the disk of ${absolute} may not report every change`;
    if (!this.#watches.has(folder)) this.#watchFolder(folder);
    return this.#quiet.has(folder);
  }

  /** A folder's last scan, if it still holds. `recorded` is its node in the stat cache, which shows that gc has not taken its blobs. */
  settled(folder: string, context: string, recorded: string | undefined): Scanned | undefined {
    const known = this.#settled.get(folder);
    return known?.context === context && known.scanned.node.join() === recorded ? known.scanned : undefined;
  }

  vouchFor({ folder, stats, context, children }: SurveyedFolder, record: FolderRecord, scanned: Scanned): void {
    // Another mount may be of a kind that reports nothing.
    const isProvable = this.canVouch && stats.dev === this.#rootStats?.dev;
    const isQuiet = isProvable && this.#watches.has(folder) && !record.linked;
    if (isQuiet) this.#quiet.add(folder);
    else this.#quiet.delete(folder);
    // A repository's own exclude file is not watched, so its rules are read each time.
    const isSettled =
      isQuiet &&
      !record.marks.includes(".git") &&
      [...children.keys()].every((name) => this.#settled.has(folder ? `${folder}/${name}` : name));
    if (isSettled) this.#settled.set(folder, { context, scanned });
    else this.#settled.delete(folder);
  }

  /** On macOS and Windows one watch hears the whole tree. A watch on each folder would keep Windows from renaming it. */
  #watchFolder(folder: string): void {
    const recursive = this.#platform === "darwin" || this.#platform === "win32";
    this.#scanned.add(folder);
    if (recursive && folder !== "") return;
    const watch = this.#startWatch(path.join(this.#root, folder), recursive, (name) => {
      if (recursive) this.#heardOf(name);
      else if (this.#watches.get(folder) === watch) this.#touched(folder, name);
    });
    if (watch) this.#watches.set(folder, watch);
  }

  /** Undefined when the system has no watch to spare; such a folder is scanned every time. */
  #startWatch(folder: string, recursive: boolean, onName: (name: string) => unknown): FSWatcher | undefined {
    try {
      return withRealDisk(() =>
        fs.watch(folder, { persistent: false, recursive }, (_event, name) => {
          this.#events++;
          onName(name ?? "");
        }),
      ).on("error", (error) => {
        this.#events = Infinity;
        this.blindSpot = errorMessage(error);
      });
    } catch (error) {
      if (!NOTHING_TO_WATCH.includes(errorCode(error) ?? "")) this.blindSpot = errorMessage(error);
      return undefined;
    }
  }

  /** A watch on the whole tree also hears what no scan looks at, such as the store's own writes. */
  #heardOf(file: string): void {
    const names = file.split(path.sep);
    const name = names.pop()!;
    if (this.#scanned.has(names.join("/")) && !isReservedName(name)) this.listeners.forEach((listener) => listener());
  }

  #touched(folder: string, name: string): void {
    this.#quiet.delete(folder);
    for (const above of [folder, ...ancestorsOf(folder)]) this.#settled.delete(above);
    const child = folder ? `${folder}/${name}` : name;
    if (this.#watches.has(child)) this.#retire(child);
    // An event on a watched folder itself carries that folder's name.
    if (folder === "" && name === path.basename(this.#root)) this.#rootStats = undefined;
    for (const listener of this.listeners) listener();
  }

  /** The name may stand for another folder by now, even one with the same inode number. */
  #retire(top: string): void {
    for (const [folder, watch] of this.#watches) {
      if (folder !== top && !folder.startsWith(`${top}/`)) continue;
      this.#retired.push(watch);
      for (const known of [this.#watches, this.#quiet, this.#settled]) known.delete(folder);
    }
  }

  async #cookieArrives(): Promise<boolean> {
    if (!this.canVouch) return true;
    const name = `cookie-${process.pid}-${cookies++}`;
    let timer: NodeJS.Timeout | undefined;
    try {
      disk.mkdirSync(this.#cookieFolder, { recursive: true, mode: PRIVATE_FOLDER });
      this.#cookieWatch ??= this.#startWatch(this.#cookieFolder, false, (seen) => this.#awaited.get(seen)?.());
      if (!this.#cookieWatch) return false;
      disk.writeFileSync(path.join(this.#cookieFolder, name), "", { mode: PRIVATE_FILE });
      disk.unlinkSync(path.join(this.#cookieFolder, name));
      return await new Promise<boolean>((resolve) => {
        this.#awaited.set(name, () => resolve(true));
        timer = setTimeout(() => {
          this.#cookieWatch?.close();
          this.#cookieWatch = undefined;
          resolve(false);
        }, COOKIE_WAIT_MS);
      });
    } finally {
      clearTimeout(timer);
      this.#awaited.delete(name);
    }
  }
}
