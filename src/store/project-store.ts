import { disk } from "../base/disk.ts";
import { localFolder, type Project } from "../tree/project.ts";
import { prepareFolder } from "./location.ts";
import { checkMarker, takeLossNote, writeBack } from "./lost-history.ts";
import { Store } from "./store.ts";

/** While a file is open, no other can get its number. */
function inodeOf(file: string): bigint | undefined {
  return disk.statSync(file, { bigint: true, throwIfNoEntry: false })?.ino;
}

/** Keeps a project's store open, and follows it when it moves or is removed. */
export class ProjectStore {
  readonly #note: (text: string) => void;
  readonly #isUnheard: boolean;
  #store: Store | undefined;
  #inode: bigint | undefined;

  /** Where nobody hears the notes, one that is given only once is left for the next process. */
  constructor(note: (text: string) => void, isUnheard: boolean) {
    this.#note = note;
    this.#isUnheard = isUnheard;
  }

  current(project: Project): Store {
    if (this.#store && !this.#isStale(project, this.#store)) return this.#store;
    this.#rescue(project);
    this.#store = undefined;
    const store = new Store(prepareFolder(project, this.#note));
    checkMarker(project, store);
    const loss = this.#isUnheard ? undefined : takeLossNote(store);
    if (loss !== undefined) this.#note(loss);
    this.#inode = inodeOf(store.database.file);
    return (this.#store = store);
  }

  close(project: Project): void {
    this.#rescue(project);
    this.#store?.close();
    this.#store = undefined;
  }

  #isStale(project: Project, store: Store): boolean {
    const local = localFolder(project);
    // Once another process has moved the history into the project, everyone must share its lock.
    const hasMoved = store.folder !== local && disk.existsSync(local);
    return hasMoved || inodeOf(store.database.file) !== this.#inode;
  }

  #rescue(project: Project): void {
    const store = this.#store;
    const wasRemoved = store?.folder === localFolder(project) && this.#isStale(project, store);
    if (wasRemoved && disk.existsSync(project.root)) this.#note(writeBack(project, store));
  }
}
