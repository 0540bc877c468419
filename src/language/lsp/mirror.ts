import { isUtf8 } from "node:buffer";
import os from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { disk, readOptionalText } from "../../base/disk.ts";
import { errorCode, TxError } from "../../base/error.ts";
import type { Entry, FileEntry } from "../../change/entry.ts";
import { walkFiles } from "../../stage/find-files.ts";
import type { Stage } from "../../stage/stage.ts";
import { isBinary } from "../../text/encoding.ts";
import { childPath, isInside, isReservedName } from "../../tree/root.ts";

/** Larger files are data rather than source, and are linked instead of copied. */
const LARGEST_COPIED_BYTES = 4 * 1024 * 1024;
/** Ignored folders that servers write to. Each server makes its own in the mirror. */
const SERVER_OUTPUT = new Set([".cache", "target", "__pycache__", ".mypy_cache", ".ruff_cache", ".gradle"]);
const COMPILE_COMMANDS = "compile_commands.json";
const PREFIX = "txedit-lsp-";
const UTF8_BOM_START = 0xef;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== "ESRCH";
  }
}

/** A process that is killed outright leaves its mirror behind. */
function removeAbandoned(folder: string): void {
  for (const name of disk.readdirSync(folder).filter((other) => other.startsWith(PREFIX))) {
    const pid = Number.parseInt(name.slice(PREFIX.length), 10);
    const isOurs = disk.lstatSync(path.join(folder, name), { throwIfNoEntry: false })?.uid === process.getuid?.();
    if (isOurs && pid > 0 && !isRunning(pid)) disk.rmSync(path.join(folder, name), { recursive: true, force: true });
  }
}

/**
 * A private copy of the staged tree. The protocol can show a server edited text, but no new, moved or deleted file; and servers
 * write caches and lock files beside the sources, which a dry run must not do to the real tree.
 */
export class Mirror {
  readonly root: string;
  readonly #scratch: string;
  readonly #stage: Stage;
  #staged: ReadonlyMap<string, Entry>;

  constructor(stage: Stage) {
    const { overlay, project } = stage;
    this.#stage = stage;
    this.#staged = new Map(overlay.staged);
    const temporary = disk.realpathSync(os.tmpdir());
    removeAbandoned(temporary);
    const wanted = new Set([project.root]);
    const files = walkFiles(overlay, project.root).map((name) => path.join(project.root, name));
    for (const file of [...files, ...overlay.staged.keys()]) {
      for (let folder = path.dirname(file); !wanted.has(folder); folder = path.dirname(folder)) wanted.add(folder);
    }
    this.#scratch = disk.mkdtempSync(path.join(temporary, `${PREFIX}${process.pid}-`));
    this.root = path.join(this.#scratch, path.basename(project.root));
    try {
      this.#copyFolder(project.root, wanted);
      this.#redirectCompileCommands();
    } catch (error) {
      this.remove();
      throw error;
    }
  }

  pathOf(file: string): string {
    return this.root + file.slice(this.#stage.project.root.length);
  }

  uriOf(file: string): string {
    return pathToFileURL(this.pathOf(file)).href;
  }

  /** The real path that a server's URI stands for. */
  fileOf(uri: string): string {
    if (!uri.startsWith("file:"))
      throw new TxError(
        "OUTSIDE_ROOT",
        `the language server names ${uri}, which is not a file`,
        "Choose a symbol or an action within the project's own files.",
      );
    const file = fileURLToPath(uri);
    return isInside(this.root, file) ? this.#stage.project.root + file.slice(this.root.length) : file;
  }

  /** The text that the server can see. */
  text(file: string): string | undefined {
    return readOptionalText(this.pathOf(file));
  }

  write(file: string, text: string): void {
    // Removed first, in case it is a link to the real file.
    disk.rmSync(this.pathOf(file), { force: true });
    disk.writeFileSync(this.pathOf(file), text);
  }

  /** The paths that were staged or unstaged since the last call. */
  takeChanges(): string[] {
    const old = this.#staged;
    const { staged } = this.#stage.overlay;
    this.#staged = new Map(staged);
    return [...new Set([...old.keys(), ...staged.keys()])].filter((file) => old.get(file) !== staged.get(file));
  }

  remove(): void {
    // A dying server may still be writing.
    disk.rmSync(this.#scratch, { recursive: true, force: true, maxRetries: 3 });
  }

  #copyFolder(folder: string, wanted: ReadonlySet<string>): void {
    const { overlay, project } = this.#stage;
    disk.mkdirSync(this.pathOf(folder));
    for (const name of overlay.list(folder).keys()) {
      const file = childPath(folder, name);
      const entry = overlay.entry(file);
      if (isReservedName(name) || file === this.#scratch) continue;
      if (entry.kind === "file") this.#copyFile(file, entry);
      else if (entry.kind === "symlink") {
        const target = path.resolve(folder, entry.target);
        disk.symlinkSync(isInside(project.root, target) ? this.pathOf(target) : target, this.pathOf(file));
      } else if (wanted.has(file)) this.#copyFolder(file, wanted);
      else if (entry.kind === "directory" && !SERVER_OUTPUT.has(name)) this.#linkContents(file);
    }
  }

  /** An ignored folder, such as a virtual environment, is read where it is. */
  #linkContents(folder: string): void {
    disk.mkdirSync(this.pathOf(folder));
    for (const name of this.#stage.overlay.list(folder).keys()) {
      if (!SERVER_OUTPUT.has(name)) disk.symlinkSync(childPath(folder, name), this.pathOf(childPath(folder, name)));
    }
  }

  #copyFile(file: string, { content, mode }: FileEntry): void {
    if (content.weight > LARGEST_COPIED_BYTES && !this.#staged.has(file))
      return disk.symlinkSync(file, this.pathOf(file));
    const put = (data: Buffer | string): void => disk.writeFileSync(this.pathOf(file), data, { mode });
    // Servers disagree on BOMs and legacy encodings, so those files are given as the plain UTF-8 of their text.
    const needsDecoding = content.passes((bytes) => {
      if (!isBinary(bytes) && (bytes[0] === UTF8_BOM_START || !isUtf8(bytes))) return true;
      put(bytes);
      return false;
    });
    if (needsDecoding) put(this.#stage.open(file).text.toWellFormed());
  }

  /** A compilation database holds absolute paths, which would lead clangd back to the real tree. */
  #redirectCompileCommands(): void {
    const { root } = this.#stage.project;
    const text = this.text(path.join(root, COMPILE_COMMANDS)) ?? this.text(path.join(root, "build", COMPILE_COMMANDS));
    const inJson = (name: string): string => JSON.stringify(name).slice(1, -1);
    if (text === undefined) return;
    const parts = text.split(inJson(root));
    this.write(
      path.join(root, COMPILE_COMMANDS),
      parts.reduce((whole, part) => whole + inJson(/^[\w.-]/.test(part) ? root : this.root) + part),
    );
  }
}
