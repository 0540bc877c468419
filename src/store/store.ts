import { migrateOpenTurns } from "./open-turns.ts";
import path from "node:path";
import { disk, PRIVATE_FILE } from "../base/disk.ts";
import { errorCode, TxError } from "../base/error.ts";
import type { Changeset } from "../change/changeset.ts";
import { DATABASE_FILE } from "../tree/state-folder.ts";
import { Blobs } from "./blobs.ts";
import { DamagedStore, Database } from "./database.ts";
import { LOCK_FILE } from "./location.ts";
import { Lock } from "./lock.ts";
import { explainIfDiskFull, withReserve } from "./reserve.ts";
import { fileBytes, makeShrinkable } from "./space.ts";
import { type Step, Steps } from "./steps.ts";
import { loadChanges } from "./stored-changes.ts";

/** Each entry takes the schema one version on. A released entry never changes. */
const MIGRATIONS: (string | ((store: Store) => void))[] = [
  `CREATE TABLE blobs (hash TEXT NOT NULL UNIQUE, size INTEGER NOT NULL, packing INTEGER NOT NULL, data BLOB NOT NULL);
   CREATE TABLE steps (seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, undo_id TEXT UNIQUE, kind TEXT NOT NULL,
                       origin TEXT, source TEXT, body TEXT NOT NULL);
   CREATE INDEX steps_by_origin ON steps (origin) WHERE origin IS NOT NULL;
   CREATE INDEX steps_by_source ON steps (source) WHERE source IS NOT NULL;
   CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
   CREATE TABLE stat_cache (folder TEXT NOT NULL UNIQUE, tree TEXT NOT NULL, about TEXT NOT NULL, stamps BLOB NOT NULL);`,
  migrateOpenTurns,
];

export const SCHEMA_VERSION = MIGRATIONS.length;

/** SQLite would make the file readable by all. An existing one is never opened here, which would drop its locks. */
function createPrivately(file: string): string {
  try {
    if (!disk.existsSync(file)) disk.writeFileSync(file, "", { flag: "wx", mode: PRIVATE_FILE });
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
  return file;
}

function migrate(store: Store): void {
  const { database } = store;
  const version = (): number => {
    const found = database.get<{ user_version: number }>("PRAGMA user_version")!.user_version;
    if (found <= SCHEMA_VERSION) return found;
    throw new TxError(
      "IO",
      `the store at ${database.file} has schema ${found}, made by a newer txedit; this one reads up to ${SCHEMA_VERSION}`,
      "Upgrade txedit. The store was not changed.",
    );
  };
  if (version() === SCHEMA_VERSION) return;
  database.transaction(() => {
    for (const migration of MIGRATIONS.slice(version())) {
      if (typeof migration === "string") database.exec(migration);
      else migration(store);
    }
    database.exec(`PRAGMA user_version = ${SCHEMA_VERSION}`);
  });
}

/** One project's history: one SQLite database, and the lock beside it. */
export class Store {
  readonly folder: string;
  readonly database: Database;
  readonly blobs: Blobs;
  readonly steps: Steps;
  readonly lock: Lock;

  constructor(folder: string) {
    this.folder = folder;
    this.database = new Database(createPrivately(path.join(folder, DATABASE_FILE)));
    // Not WAL: a sandbox that mounts the state folder read-only could not even read that.
    this.database.exec("PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL");
    this.blobs = new Blobs(this.database);
    this.steps = new Steps(this.database);
    try {
      if (fileBytes(this.database) === 0) makeShrinkable(this.database);
      withReserve(folder, () => migrate(this));
    } catch (error) {
      throw explainIfDiskFull(error, folder, "make or upgrade the store");
    }
    this.lock = new Lock(createPrivately(path.join(folder, LOCK_FILE)));
  }

  changesOf(step: Step): Changeset {
    return step.changes === undefined ? [] : loadChanges(this.blobs, step.changes);
  }

  /** Small state that is not history, such as the journal and the open turns. */
  fact<T>(name: string): T | undefined {
    const row = this.database.get<{ value: string }>("SELECT value FROM facts WHERE name = ?", name);
    try {
      return row && (JSON.parse(row.value) as T);
    } catch {
      throw new DamagedStore(`the record "${name}" cannot be read`, this.database.file);
    }
  }

  /** Undefined removes it. */
  setFact(name: string, value: unknown): void {
    if (value === undefined) this.database.run("DELETE FROM facts WHERE name = ?", name);
    else this.database.run("INSERT OR REPLACE INTO facts (name, value) VALUES (?, ?)", name, JSON.stringify(value));
  }

  close(): void {
    this.lock.close();
    this.database.close();
  }
}
