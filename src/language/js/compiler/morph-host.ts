import { posix } from "node:path";
import type { FileSystemHost, RuntimeDirEntry } from "ts-morph";
import { TxError } from "../../../base/error.ts";
import { findFiles } from "../../../stage/find-files.ts";
import type { Overlay } from "../../../stage/overlay.ts";
import type { VirtualFiles } from "./native.ts";
import { compilerPath, isBelow, listFolder } from "./sources.ts";

/** How a host reads text and, unless it is only for searching, how it writes. */
export interface HostActions {
  read(file: string): string | undefined;
  cwd?(): string;
  write?(file: string, text: string): void;
  remove?(file: string): void;
  makeFolder?(folder: string): void;
  move?(from: string, to: string): void;
  copy?(from: string, to: string): void;
}

const NOTHING_VIRTUAL: VirtualFiles = { files: new Map(), links: new Map(), imports: [] };

function missing(file: string): Error {
  return Object.assign(new Error(`ENOENT: no such file or directory, '${file}'`), { code: "ENOENT" });
}

function readOnly(): never {
  throw new TxError("ESCAPE", "a search tried to write a file", "Make changes through tx.project().");
}

/** ts-morph's view of the overlay. It never touches node:fs, so it works the same with the redirect and without. */
export class OverlayHost implements FileSystemHost {
  readonly #overlay: Overlay;
  readonly #actions: HostActions;
  readonly #virtual: VirtualFiles;
  readonly #virtualFolders = new Set<string>();

  constructor(overlay: Overlay, actions: HostActions, virtual = NOTHING_VIRTUAL) {
    this.#overlay = overlay;
    this.#actions = actions;
    this.#virtual = virtual;
    for (const file of [...virtual.files.keys(), ...virtual.links.keys()]) {
      for (let folder = posix.dirname(file); !this.#virtualFolders.has(folder); folder = posix.dirname(folder))
        this.#virtualFolders.add(folder);
    }
  }

  isCaseSensitive(): boolean {
    return !this.#overlay.base.ignoresCase;
  }

  getCurrentDirectory(): string {
    return compilerPath(this.#actions.cwd?.() ?? this.#overlay.project.root);
  }

  realpathSync(file: string): string {
    const link = [...this.#virtual.links].find(([from]) => from === file || isBelow(from, file));
    return compilerPath(this.#overlay.locate(link ? link[1] + file.slice(link[0].length) : file).file);
  }

  fileExistsSync(file: string): boolean {
    const real = this.realpathSync(file);
    return this.#virtual.files.has(real) || this.#overlay.locate(real).entry.kind === "file";
  }

  directoryExistsSync(folder: string): boolean {
    const real = this.realpathSync(folder);
    return this.#virtualFolders.has(real) || this.#overlay.locate(real).entry.kind === "directory";
  }

  readFileSync(file: string): string {
    const real = this.realpathSync(file);
    const text = this.#virtual.files.get(real) ?? this.#actions.read(real);
    if (text === undefined) throw missing(file);
    return text;
  }

  readDirSync(folder: string): RuntimeDirEntry[] {
    if (!this.directoryExistsSync(folder)) throw missing(folder);
    const { files, directories, symlinks } = listFolder(this.#overlay, folder);
    const entry = (name: string, isFile: boolean): RuntimeDirEntry => ({
      name: posix.join(folder, name),
      isFile,
      isDirectory: !isFile,
      isSymlink: symlinks.includes(name),
    });
    return [...files.map((name) => entry(name, true)), ...directories.map((name) => entry(name, false))];
  }

  globSync(patterns: readonly string[]): string[] {
    const cwd = this.getCurrentDirectory();
    const relative = patterns.map((pattern) =>
      pattern.startsWith("!/") ? `!${posix.relative(cwd, pattern.slice(1))}` : pattern,
    );
    return findFiles(this.#overlay, cwd, relative).map((file) => posix.join(cwd, file));
  }

  writeFileSync(file: string, text: string): void {
    (this.#actions.write ?? readOnly)(file, text);
  }

  deleteSync(file: string): void {
    (this.#actions.remove ?? readOnly)(file);
  }

  mkdirSync(folder: string): void {
    (this.#actions.makeFolder ?? readOnly)(folder);
  }

  moveSync(from: string, to: string): void {
    (this.#actions.move ?? readOnly)(from, to);
  }

  copySync(from: string, to: string): void {
    (this.#actions.copy ?? readOnly)(from, to);
  }

  fileExists = async (file: string): Promise<boolean> => this.fileExistsSync(file);
  directoryExists = async (folder: string): Promise<boolean> => this.directoryExistsSync(folder);
  readFile = async (file: string): Promise<string> => this.readFileSync(file);
  glob = async (patterns: readonly string[]): Promise<string[]> => this.globSync(patterns);
  writeFile = async (file: string, text: string): Promise<void> => this.writeFileSync(file, text);
  delete = async (file: string): Promise<void> => this.deleteSync(file);
  mkdir = async (folder: string): Promise<void> => this.mkdirSync(folder);
  move = async (from: string, to: string): Promise<void> => this.moveSync(from, to);
  copy = async (from: string, to: string): Promise<void> => this.copySync(from, to);
}
