import { type LandingIo, realIo } from "../land/io.ts";
import { JOURNAL, recover } from "../land/recover.ts";
import type { LockOptions } from "../store/lock.ts";
import { ProjectStore } from "../store/project-store.ts";
import type { Store } from "../store/store.ts";
import { openProject, type Project } from "../tree/project.ts";
import { loadSettings } from "../tree/settings.ts";

export interface WorkspaceOptions {
  /** Told at once about a wait, which cannot be left for the result. */
  onWait?: (message: string) => void;
  io?: LandingIo;
  /** True where nobody reads the notes, as in a hook. */
  isUnheard?: boolean;
}

/** A project and its store. The use cases in this folder take one, return data, and never print. */
export class Workspace {
  readonly io: LandingIo;
  readonly #onWait: WorkspaceOptions["onWait"];
  readonly #others = new Map<string, Workspace>();
  readonly #store: ProjectStore;
  #notes: string[] = [];
  #project: Project;

  constructor(folder: string, { onWait, io = realIo, isUnheard = false }: WorkspaceOptions = {}) {
    this.#project = openProject(folder);
    this.#onWait = onWait;
    this.#store = new ProjectStore((text) => this.note(text), isUnheard);
    this.io = io;
  }

  get project(): Project {
    return this.#project;
  }

  /** Opened on first use. Prefer `ready` or `exclusively`, which also finish an interrupted landing. */
  get store(): Store {
    return this.#store.current(this.#project);
  }

  /** The same folder under another root, with this one's settings and notes. It closes with this one. */
  withRoot(root: string): Workspace {
    const other = this.#others.get(root) ?? new Workspace(this.#project.cwd, { onWait: this.#onWait, io: this.io });
    other.#project = { ...this.#project, root };
    other.#notes = this.#notes;
    this.#others.set(root, other);
    return other;
  }

  /** Something that happened on the side, such as a recovery. It goes out with the next result. */
  note(text: string): void {
    this.#notes.push(text);
  }

  takeNotes(): string[] {
    return this.#notes.splice(0);
  }

  /** For a process that outlives one command. */
  reloadSettings(): void {
    this.#project = { ...this.#project, ...loadSettings(this.#project.root) };
  }

  /** The store, once no landing is half done. Every use case starts here or in `exclusively`. */
  async ready(): Promise<Store> {
    const { store } = this;
    return store.fact(JOURNAL) === undefined ? store : this.exclusively((held) => held);
  }

  /** Runs work under the project's lock. It may be nested. */
  async exclusively<T>(work: (store: Store) => T | Promise<T>, options: Omit<LockOptions, "onWait"> = {}): Promise<T> {
    const { store } = this;
    const onWait = (): void => this.#onWait?.("waiting for another txedit command that is writing to this project");
    return store.lock.hold(
      async () => {
        if (this.store !== store) return this.exclusively(work, options);
        for (const text of await recover(this.#project, store, this.io)) this.note(text);
        return work(store);
      },
      { ...options, onWait },
    );
  }

  close(): void {
    for (const other of this.#others.values()) other.close();
    this.#store.close(this.#project);
  }
}
