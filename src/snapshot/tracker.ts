import fs, { type FSWatcher, type Stats } from "node:fs";
import path from "node:path";
import { disk, readOptionalText, withRealDisk } from "../base/disk.ts";
import { ancestorsOf } from "../change/changeset.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../store/location.ts";
import type { FolderRecord } from "../store/stat-cache.ts";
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
const COOKIE_WAIT_MS = 500;
const MAX_RETIRED_WATCHES = 2000;

let cookies = 0;

/**
 * Knows which folders nothing has touched since they were last scanned, so that a scan can leave them out.
 *
 * The proof: this thread's watches share one inotify queue, which is ordered. `catchUp` makes a cookie file in the store's folder;
 * when its event arrives, so has the event of every earlier write. The kernel drops events only from a full queue, and Node hides
 * that it did, so events are counted: half a queue's worth between two cookies voids all that is known. @parcel/watcher cannot give
 * this proof, since it merges events, hides overflows too, and misses folders made inside new folders.
 */
export class ChangeTracker {
  /** Called on every event in the tree. */
  readonly listeners = new Set<() => void>();
  readonly #root: string;
  readonly #cookieFolder: string;
  readonly #trustedEvents: number;
  readonly #watches = new Map<string, FSWatcher>();
  /** Watches on folders that have gone or moved. They stay open, or their events would fill the queue uncounted. */
  readonly #retired: FSWatcher[] = [];
  /** Folders whose own entries are as last scanned. */
  readonly #quiet = new Set<string>();
  /** Folders that are as last scanned all the way down. */
  readonly #settled = new Map<string, { context: string; scanned: Scanned }>();
  readonly #awaited = new Map<string, () => void>();
  #cookieWatch: FSWatcher | undefined;
  #rootStats: Stats | undefined;
  #events = 0;

  private constructor(root: string, cookieFolder: string, queueLength: number) {
    this.#root = root;
    this.#cookieFolder = cookieFolder;
    this.#trustedEvents = queueLength / 2;
  }

  /** Undefined where the proof does not hold. */
  static open(root: string, cookieFolder: string): ChangeTracker | undefined {
    if (process.platform !== "linux" || !LOCAL_FILE_SYSTEMS.has(disk.statfsSync(root).type)) return undefined;
    const queueLength = Number(readOptionalText(QUEUE_SETTING));
    return queueLength > 0 ? new ChangeTracker(root, cookieFolder, queueLength) : undefined;
  }

  get isWarm(): boolean {
    return this.#quiet.size > 0;
  }

  /** Settles once every earlier write has been seen, or else everything has been forgotten. */
  async catchUp(): Promise<void> {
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
  }

  /** Forgets everything, so the next scan is a whole one. */
  reset(): void {
    for (const watch of [...this.#watches.values(), ...this.#retired.splice(0)]) watch.close();
    for (const known of [this.#watches, this.#quiet, this.#settled]) known.clear();
    this.#rootStats = undefined;
  }

  close(): void {
    this.reset();
    this.#cookieWatch?.close();
    this.#cookieWatch = undefined;
  }

  /** Watches a folder that is about to be looked at, and tells whether its own entries are as last scanned. */
  watch(folder: string, stats: Stats): boolean {
    if (this.#watches.has(folder)) return this.#quiet.has(folder);
    // Another mount may be of a kind that reports nothing.
    if (stats.dev !== this.#rootStats?.dev) return false;
    const watch = this.#startWatch(
      path.join(this.#root, folder),
      (name) => this.#watches.get(folder) === watch && this.#touched(folder, name),
    );
    if (watch) this.#watches.set(folder, watch);
    return false;
  }

  /** A folder's last scan, if it still holds. `recorded` is its node in the stat cache, which shows that gc has not taken its blobs. */
  settled(folder: string, context: string, recorded: string | undefined): Scanned | undefined {
    const known = this.#settled.get(folder);
    return known?.context === context && known.scanned.node.join() === recorded ? known.scanned : undefined;
  }

  vouchFor({ folder, context, children }: SurveyedFolder, record: FolderRecord, scanned: Scanned): void {
    const isQuiet = this.#watches.has(folder) && !record.linked;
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

  /** Undefined when the system has no watch to spare; such a folder is scanned every time. */
  #startWatch(folder: string, onName: (name: string) => unknown): FSWatcher | undefined {
    try {
      return withRealDisk(() =>
        fs.watch(folder, { persistent: false }, (_event, name) => {
          this.#events++;
          onName(name ?? "");
        }),
      ).on("error", () => (this.#events = Infinity));
    } catch {
      return undefined;
    }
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
    const name = `cookie-${process.pid}-${cookies++}`;
    let timer: NodeJS.Timeout | undefined;
    try {
      disk.mkdirSync(this.#cookieFolder, { recursive: true, mode: PRIVATE_FOLDER });
      this.#cookieWatch ??= this.#startWatch(this.#cookieFolder, (seen) => this.#awaited.get(seen)?.());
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
