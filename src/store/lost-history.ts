// A store in the project goes with `git clean -fdx`. A process that has it open writes it back. Any other process
// learns of the loss from a marker in the state folder, and must not take an older history for the whole one.
import path from "node:path";
import { disk, PRIVATE_FILE, readOptionalText } from "../base/disk.ts";
import { errorMessage } from "../base/error.ts";
import { localFolder, type Project } from "../tree/project.ts";
import { LOCAL_STORE_FOLDER } from "../tree/root.ts";
import { DATABASE_FILE, sharedStoreFolder } from "../tree/state-folder.ts";
import { copyDatabase, prepareLocalFolder, refusalToWrite } from "./location.ts";
import { isDiskFull, withReserve } from "./reserve.ts";
import { Store } from "./store.ts";

/** The time, in milliseconds, at which steps were found to be missing. A step from before it may not be the newest. */
export const HISTORY_LOST = "history lost";
/** Set until the user has been told of a loss. */
const UNTOLD = "history loss untold";
/** What the marker calls a store: its place, and an id. A copy in the other place gets a name of its own. */
const NAME = "name";
/** The store that this one has taken over from, for as long as the marker cannot be changed and still names that. */
const PREDECESSOR = "predecessor";
/** It names the store that was last in use. Only a project whose history has ever been kept inside it has one. */
const MARKER = "store-in-use";
const REMOVED = `${LOCAL_STORE_FOLDER}/, which held this project's history, was removed (as \`git clean -x\` does)`;

function markerOf(project: Project): string {
  return path.join(sharedStoreFolder(project), MARKER);
}

/** False inside a sandbox or on a full disk. A later process makes up for that. */
function setMarker(project: Project, name: string): boolean {
  const marker = markerOf(project);
  try {
    if (refusalToWrite(path.dirname(marker)) !== undefined) return false;
    disk.writeFileSync(marker, name, { mode: PRIVATE_FILE });
    return true;
  } catch (error) {
    if (isDiskFull(error)) return false;
    throw error;
  }
}

/** Names the store, and records a loss if the marker names a stranger. Call it in a transaction. */
function takeOver(store: Store, place: string, marked: string | undefined): void {
  const name = store.fact<string>(NAME);
  if (!name?.startsWith(place)) store.setFact(NAME, `${place} ${store.steps.newId()}`);
  if (![undefined, name, store.fact(PREDECESSOR)].includes(marked)) {
    store.setFact(HISTORY_LOST, Date.now());
    store.setFact(UNTOLD, true);
  }
  store.setFact(PREDECESSOR, marked);
}

/** For a store that has just been opened. If another was in use before it, it records that those steps are lost. */
export function checkMarker(project: Project, store: Store): void {
  const place = store.folder === localFolder(project) ? "project" : "state";
  const marked = readOptionalText(markerOf(project)) || undefined;
  if (marked === undefined && place === "state") return;
  const write = (work: () => void): void => withReserve(store.folder, () => store.database.transaction(work));
  const name = store.fact<string>(NAME);
  const hasTakenOver = name?.startsWith(place) && (marked === name || marked === store.fact(PREDECESSOR));
  if (!hasTakenOver) write(() => takeOver(store, place, marked));
  const own = store.fact<string>(NAME)!;
  if (own !== marked && setMarker(project, own)) write(() => store.setFact(PREDECESSOR, undefined));
}

/** What to tell the user about a loss. It is given once. */
export function takeLossNote(store: Store): string | undefined {
  if (store.fact(UNTOLD) === undefined) return undefined;
  withReserve(store.folder, () => store.setFact(UNTOLD, undefined));
  return `${REMOVED}, so steps are missing and cannot be undone; \`txedit log\` lists what is left`;
}

function alreadyWrittenBack(store: Store): boolean {
  const there = new Store(store.folder);
  try {
    return there.fact(NAME) === store.fact(NAME);
  } finally {
    there.close();
  }
}

/** Gives what became of the history. */
function copyBack(project: Project, store: Store): string {
  prepareLocalFolder(project);
  if (copyDatabase(store.database, store.database.file) || alreadyWrittenBack(store))
    return "txedit still had it open, and wrote it back";
  const spare = `recovered-${Date.now()}.db`;
  copyDatabase(store.database, path.join(store.folder, spare));
  const wayBack = `rename ${LOCAL_STORE_FOLDER}/${spare} to ${DATABASE_FILE}`;
  return `a new history has begun there; to go back to the old one, ${wayBack}`;
}

/** Writes a store that has been removed from the project back from its open connection. Gives what to tell the user. */
export function writeBack(project: Project, store: Store): string {
  try {
    return `${REMOVED}; ${copyBack(project, store)}`;
  } catch (error) {
    return `${REMOVED}, and txedit could not write it back: ${errorMessage(error)}`;
  }
}
