import type { Database } from "./database.ts";

/** What the last scan saw in one folder. A row is stored only after every blob that its tree needs. */
export interface FolderRecord {
  /** The rules and settings that chose its entries. */
  key: string;
  tree: string;
  /** The names present that bear on ignore rules. */
  marks: string[];
  /** Each entry that a rule matches, so that it is captured only while git tracks it. */
  matched: [name: string, isFolder: boolean, isTracked: boolean][];
  /** Everything looked at but folders. */
  leaves: string[];
  /** Each entered subfolder, with the node that `tree` has for it, joined into one string. */
  folders: [name: string, node: string][];
  unknown: [name: string, reason: string][];
  files: number;
  bytes: number;
  /** Whether a file here has another name, through which it can change unseen by a watcher. */
  linked: boolean;
  /** The folder's own stamp, then each leaf's. */
  stamps: Float64Array;
}

interface Row {
  folder: string;
  about: string;
  stamps: ArrayBuffer;
}

function decode({ about, stamps }: Row): FolderRecord | undefined {
  try {
    const record = JSON.parse(about) as FolderRecord;
    record.stamps = new Float64Array(stamps);
    return record;
  } catch {
    // It is only a cache: the folder is read afresh.
    return undefined;
  }
}

function bytesOf({ buffer, byteOffset, byteLength }: Float64Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}

function aboutOf(record: FolderRecord): string {
  return JSON.stringify({ ...record, stamps: undefined });
}

export function sameRecord(a: FolderRecord, b: FolderRecord): boolean {
  return a.tree === b.tree && bytesOf(a.stamps).equals(bytesOf(b.stamps)) && aboutOf(a) === aboutOf(b);
}

export class StatCache {
  readonly #database: Database;
  #rows: Map<string, Row> | undefined;

  constructor(database: Database) {
    this.#database = database;
  }

  /** One query in place of one for each folder, for a scan that will visit them all. */
  preload(): void {
    const rows = this.#database.all<Row>("SELECT folder, about, stamps FROM stat_cache");
    this.#rows = new Map(rows.map((row) => [row.folder, row]));
  }

  get(folder: string): FolderRecord | undefined {
    const row = this.#rows
      ? this.#rows.get(folder)
      : this.#database.get<Row>("SELECT folder, about, stamps FROM stat_cache WHERE folder = ?", folder);
    return row && decode(row);
  }

  put(folder: string, record: FolderRecord): void {
    const sql = "INSERT OR REPLACE INTO stat_cache (folder, tree, about, stamps) VALUES (?, ?, ?, ?)";
    this.#database.run(sql, folder, record.tree, aboutOf(record), bytesOf(record.stamps));
  }

  /** A row must not outlive its tree, or a snapshot would name content that is gone. */
  foldersWhere(isGone: (tree: string) => boolean): string[] {
    const rows = this.#database.all<{ folder: string; tree: string }>("SELECT folder, tree FROM stat_cache");
    return rows.filter(({ tree }) => isGone(tree)).map(({ folder }) => folder);
  }

  forget(folders: readonly string[]): void {
    for (const folder of folders) this.#database.run("DELETE FROM stat_cache WHERE folder = ?", folder);
  }

  clear(): void {
    this.#database.run("DELETE FROM stat_cache");
  }
}
