import { disk } from "../../base/disk.ts";
import { asTxError, TxError } from "../../base/error.ts";
import { byteSize, count, shortList } from "../../base/wording.ts";
import { chooseBinding } from "../../merge/libgit2.ts";
import type { OnProgress } from "../../snapshot/scan.ts";
import { DamagedStore } from "../../store/database.ts";
import { clearHookFailures, hookFailures } from "../../store/hook-failures.ts";
import { expectedFolder } from "../../store/location.ts";
import { openTurns } from "../../store/open-turns.ts";
import { Reach } from "../../store/reachable.ts";
import { StatCache } from "../../store/stat-cache.ts";
import type { Store } from "../../store/store.ts";
import { capture } from "../history/capture.ts";
import type { Workspace } from "../workspace.ts";

export interface Check {
  name: string;
  /** False only for a real fault. */
  ok: boolean;
  detail: string;
}

export interface DoctorResult {
  ok: boolean;
  checks: Check[];
  notes: string[];
}

export interface DoctorOptions {
  /** Replace damaged content with the disk's copy where there is one, and clear the log of hook failures. */
  repair?: boolean;
  onProgress?: OnProgress;
}

const SHOWN_FAILURES = 3;

function fault(message: string, hint: string): TxError {
  return new TxError("CORRUPT", message, hint);
}

function checkDatabase(store: Store): string {
  const found = store.database
    .all<{ integrity_check: string }>("PRAGMA integrity_check")
    .map((row) => row.integrity_check);
  if (found.join() === "ok") return "SQLite finds it sound";
  throw fault(
    `SQLite finds it damaged: ${shortList(found, 2)}`,
    `To start a new history, move ${store.database.file} away.`,
  );
}

/** Reads every blob back, and gives the hashes of the sound ones and of the rest. */
function verifyBlobs(store: Store, onProgress?: OnProgress): { sound: Set<string>; altered: string[] } {
  const hashes = store.database.all<{ hash: string }>("SELECT hash FROM blobs ORDER BY rowid").map(({ hash }) => hash);
  const sound = new Set(
    hashes.filter((hash, index) => {
      onProgress?.("verify", index, hashes.length);
      try {
        return store.blobs.get(hash, hash) !== undefined;
      } catch (error) {
        if (asTxError(error).code === "CORRUPT") return false;
        throw error;
      }
    }),
  );
  return { sound, altered: hashes.filter((hash) => !sound.has(hash)) };
}

async function repairFromDisk(workspace: Workspace, store: Store, onProgress?: OnProgress): Promise<string> {
  const { altered } = verifyBlobs(store, onProgress);
  store.database.transaction(() => {
    for (const hash of altered) store.database.run("DELETE FROM blobs WHERE hash = ?", hash);
    new StatCache(store.database).clear();
  });
  await capture(workspace, store, { onProgress });
  clearHookFailures(store.folder);
  return `read the tree afresh; of ${count(altered.length, "altered blob")}, ${altered.filter((hash) => store.blobs.has(hash)).length} mended from the disk`;
}

function checkContent(store: Store, onProgress?: OnProgress): string {
  // The steps come first: a plan stored meanwhile, without the lock, must not seem to lack its blobs.
  const steps = store.steps.list();
  const { sound, altered } = verifyBlobs(store, onProgress);
  const reach = new Reach(store, (hash) => sound.has(hash));
  const broken = steps.filter((step) => !reach.step(step)).map(({ id }) => id);
  const repair = "`txedit doctor --repair` mends what the disk still holds";
  if (broken.length > 0)
    throw fault(
      `content is altered or missing for ${count(broken.length, "step")}: ${shortList(broken)}`,
      `${repair}; \`txedit drop ID…\` gives up the rest.`,
    );
  if (!reach.openTurns()) throw fault("content is altered or missing for an open turn", `${repair}.`);
  if (altered.length > 0)
    throw fault(`${count(altered.length, "blob")} altered, though no step needs that yet`, `${repair}.`);
  return `${count(steps.length, "step")} and ${count(sound.size, "blob")} verified`;
}

/** A hook that failed is worth telling, but is no fault of the store. */
function aboutHooks(folder: string): string {
  const failures = hookFailures(folder).slice(0, SHOWN_FAILURES);
  return (
    failures
      .map(
        ({ agent, times, time, message, hint }) =>
          `${agent} failed ${count(times, "time")}, last at ${time}: ${message}. ${hint}`,
      )
      .join("\n") || "no failure logged"
  );
}

/** Never throws for a damaged store: that is a check which fails. */
export async function doctor(workspace: Workspace, { repair, onProgress }: DoctorOptions = {}): Promise<DoctorResult> {
  const checks: Check[] = [];
  const check = async (name: string, work: () => string | Promise<string>): Promise<boolean> => {
    try {
      checks.push({ name, ok: true, detail: await work() });
    } catch (error) {
      const { message, hint } = asTxError(error);
      checks.push({
        name,
        ok: false,
        detail: `${message}. ${error instanceof DamagedStore ? error.lastResort : hint}`,
      });
    }
    return checks.at(-1)!.ok;
  };
  if (
    await check(
      "store",
      () => `${workspace.store.folder} (${byteSize(disk.statSync(workspace.store.database.file).size)})`,
    )
  ) {
    const { store } = workspace;
    await check("database", () => checkDatabase(store));
    await check(
      "journal",
      async () =>
        `no landing is half done, and ${count(openTurns(await workspace.ready()).length, "turn is", "turns are")} open`,
    );
    if (repair)
      await check("repair", () => workspace.exclusively((held) => repairFromDisk(workspace, held, onProgress)));
    await check("content", () => store.lock.hold(() => checkContent(store, onProgress)));
  }
  if (workspace.project.settingsError) await check("settings", () => Promise.reject(workspace.project.settingsError));
  await check("merges", () => `libgit2 through ${chooseBinding(workspace.project.settings.mergeBinding)}`);
  await check("hooks", () => aboutHooks(expectedFolder(workspace.project)));
  return { ok: checks.every(({ ok }) => ok), checks, notes: workspace.takeNotes() };
}
