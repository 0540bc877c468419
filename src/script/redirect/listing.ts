import fs, { type Dirent } from "node:fs";
import path from "node:path";
import { disk } from "../../base/disk.ts";
import type { EntryKind } from "../../change/entry.ts";
import type { Stage } from "../../stage/stage.ts";
import { childPath } from "../../tree/root.ts";
import { type AnyFunction, encodeName, type Options, optionsArgument, pathArgument } from "./arguments.ts";
import { failingAs } from "./errors.ts";
import { Target } from "./target.ts";

/** libuv's numbers for the kinds of entry, which the Dirent constructor takes. */
const DIRENT_TYPES = {
  isFile: 1,
  isDirectory: 2,
  isSymbolicLink: 3,
  isFIFO: 4,
  isSocket: 5,
  isCharacterDevice: 6,
  isBlockDevice: 7,
} as const;
const KIND_TYPES: Partial<Record<EntryKind, number>> = {
  file: DIRENT_TYPES.isFile,
  directory: DIRENT_TYPES.isDirectory,
  symlink: DIRENT_TYPES.isSymbolicLink,
};

type TypeTest = keyof typeof DIRENT_TYPES;
type Listed = [name: string, type: number];

function typeOf(found: Pick<Dirent, TypeTest> | undefined): number {
  return DIRENT_TYPES[(Object.keys(DIRENT_TYPES) as TypeTest[]).find((test) => found?.[test]()) ?? "isFile"];
}

function list(target: Target): Listed[] {
  const { file, realPath } = target;
  const { overlay } = target.stage;
  if (realPath) {
    const entries = failingAs(target.fail, () => disk.readdirSync(realPath, { withFileTypes: true }));
    return entries.map((found) => [found.name, typeOf(found)]);
  }
  if (target.existing().entry.kind !== "directory") throw target.fail("ENOTDIR");
  target.assertPermits(fs.constants.R_OK);
  const names = failingAs(target.fail, () => overlay.list(file));
  return Array.from(names, ([name, kind]) => [
    name,
    KIND_TYPES[kind] ?? typeOf(overlay.base.stats(childPath(file, name))),
  ]);
}

function leadsToFolder(stage: Stage, link: string): boolean {
  const { entry, problem } = new Target(stage, link, "stat");
  return !problem && entry.kind === "directory";
}

function walk(stage: Stage, top: string, syscall: string, options: Options): (string | Buffer | Dirent)[] {
  const NodeDirent = fs.Dirent as unknown as new (name: string | Buffer, type: number, parentPath: string) => Dirent;
  const found: (string | Buffer | Dirent)[] = [];
  const folders = [{ folder: top, prefix: "" }];
  for (const { folder, prefix } of folders) {
    for (const [name, type] of list(new Target(stage, folder, syscall))) {
      if (options.withFileTypes) found.push(new NodeDirent(encodeName(name, options), type, folder));
      else found.push(encodeName(prefix + name, options));
      if (!options.recursive || type === DIRENT_TYPES.isFile) continue;
      const inner = path.join(folder, name);
      // Node follows links to folders when it lists names alone.
      const descends = type === DIRENT_TYPES.isDirectory || (!options.withFileTypes && leadsToFolder(stage, inner));
      if (descends) folders.push({ folder: inner, prefix: prefix + name + path.sep });
    }
  }
  return found;
}

export function readdir(stage: Stage, folder: unknown, options?: unknown): (string | Buffer | Dirent)[] {
  return walk(stage, pathArgument(folder), "scandir", optionsArgument(options));
}

/** fs.Dir over the entries that a folder had when it was opened. */
class OverlayDir {
  readonly #path: string;
  #entries: Iterator<Dirent, undefined> | undefined;

  constructor(folder: string, entries: Dirent[]) {
    this.#path = folder;
    this.#entries = entries.values();
  }

  get path(): string {
    return this.#path;
  }

  readSync(): Dirent | null {
    return this.#open().next().value ?? null;
  }

  closeSync(): void {
    this.#open();
    this.#entries = undefined;
  }

  read(callback?: AnyFunction): Promise<Dirent | null> | void {
    return later(() => this.readSync(), callback);
  }

  close(callback?: AnyFunction): Promise<void> | void {
    return later(() => this.closeSync(), callback);
  }

  async *entries(): AsyncGenerator<Dirent> {
    try {
      for (let entry = this.readSync(); entry; entry = this.readSync()) yield entry;
    } finally {
      this.#entries = undefined;
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    return this.entries();
  }

  [Symbol.dispose](): void {
    this.#entries = undefined;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#entries = undefined;
  }

  #open(): Iterator<Dirent, undefined> {
    if (this.#entries) return this.#entries;
    throw Object.assign(new Error("Directory handle was closed"), { code: "ERR_DIR_CLOSED" });
  }
}

function later<T>(work: () => T, callback: AnyFunction | undefined): Promise<T> | void {
  const result = new Promise<T>((resolve) => resolve(work()));
  if (!callback) return result;
  result.then(
    (value) => process.nextTick(callback, null, value),
    (error: unknown) => process.nextTick(callback, error),
  );
}

export function opendir(stage: Stage, folder: unknown, options?: unknown): OverlayDir {
  const given = pathArgument(folder);
  Object.setPrototypeOf(OverlayDir.prototype, fs.Dir.prototype);
  const entries = walk(stage, given, "opendir", { ...optionsArgument(options), withFileTypes: true });
  return new OverlayDir(given, entries as Dirent[]);
}
