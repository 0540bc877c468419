import path from "node:path";
import type * as NativeFs from "typescript/fs";
import type * as Native from "typescript/sync";
import { withRealDisk } from "../../../base/disk.ts";
import { errorMessage, TxError } from "../../../base/error.ts";
import { loadPackage } from "../../../base/packages.ts";
import type { Overlay } from "../../../stage/overlay.ts";
import { compilerPath, isCompilerInput, listFolder, textAt } from "./sources.ts";

/** The parser still reports the two options that the published type leaves out. */
export type CompilerOptions = Native.CompilerOptions & {
  baseUrl?: string | undefined;
  pathsBasePath?: string | undefined;
};

export interface ProgramRequest {
  rootFiles: readonly string[];
  options: CompilerOptions;
}

/** What a specifier means in one folder. */
export interface AliasedImport {
  specifier: string;
  folder: string;
  file: string;
}

/** Files, symlinks and resolutions that only the compiler sees, over the overlay. */
export interface VirtualFiles {
  files: ReadonlyMap<string, string>;
  links: ReadonlyMap<string, string>;
  imports: readonly AliasedImport[];
}

export const nativePackage = (): typeof Native => loadPackage("typescript/sync");

/** The native compiler's process, reading through an overlay. */
export class NativeCompiler {
  readonly #overlay: Overlay;
  readonly #processes: Native.API[] = [];
  #plain: Native.API | undefined;
  #configReader: Native.API | undefined;

  private constructor(overlay: Overlay) {
    this.#overlay = overlay;
  }

  /** The work is synchronous, so nothing can be staged between what the compiler reads and what is made of its answer. */
  static use<T>(overlay: Overlay, work: (compiler: NativeCompiler) => T): T {
    const compiler = new NativeCompiler(overlay);
    return withRealDisk(() => {
      try {
        return work(compiler);
      } finally {
        for (const api of compiler.#processes) api.close();
      }
    });
  }

  parseConfig(file: string): Native.ParsedCommandLine {
    // Configs are parsed outside any snapshot, so only callbacks can show them staged files. Callbacks would slow programs down.
    this.#configReader ??= changesConfigs(this.#overlay)
      ? this.#start(callbacksOn(this.#overlay))
      : (this.#plain ??= this.#start());
    return this.#configReader.parseConfigFile(file);
  }

  programs(requests: readonly ProgramRequest[], virtual: VirtualFiles): Native.Program[] {
    const api = (this.#plain ??= this.#start());
    const entries = virtual.imports.map(({ specifier, folder, file }) => ({
      moduleName: specifier,
      containingDirectory: folder,
      result: { resolvedFileName: file },
    }));
    const createPrograms = requests.map(({ rootFiles, options: compilerOptions }) => {
      const moduleResolver =
        entries.length > 0
          ? api.createModuleResolver(compilerOptions, { moduleResolutions: { fallback: "resolve", entries } })
          : undefined;
      return { rootFiles, compilerOptions, options: { moduleResolver } };
    });
    const snapshot = api.createSnapshot({ createPrograms, fileSystem: layerOf(this.#overlay, virtual) });
    return [...snapshot.operation.createdPrograms];
  }

  #start(fs?: NativeFs.FileSystemCallbacks): Native.API {
    try {
      const api = new (nativePackage().API)({
        cwd: this.#overlay.project.root,
        useCaseSensitiveFileNames: !this.#overlay.base.ignoresCase,
        fs,
      });
      this.#processes.push(api);
      return api;
    } catch (error) {
      throw new TxError(
        "IO",
        `the TypeScript compiler does not start: ${errorMessage(error)}`,
        "Install txedit again, without --omit=optional.",
      );
    }
  }
}

function changesConfigs({ staged, base }: Overlay): boolean {
  // Where the base is a plan, it is not what the compiler finds on the disk.
  const keepsKind = (file: string, kind: string): boolean =>
    kind === base.entry(file).kind && base.stats(file) !== undefined;
  return [...staged].some(([file, { kind }]) => file.endsWith(".json") || kind === "symlink" || !keepsKind(file, kind));
}

function callbacksOn(overlay: Overlay): NativeFs.FileSystemCallbacks {
  const { serverFS } = loadPackage<typeof NativeFs>("typescript/fs");
  return {
    readFile: (file) => textAt(overlay, file),
    fileExists: (file) => overlay.locate(file).entry.kind === "file",
    directoryExists: (folder) => overlay.locate(folder).entry.kind === "directory",
    getAccessibleEntries: (folder) => listFolder(overlay, folder),
    realpath: (file) => compilerPath(overlay.locate(file).file),
    stat: serverFS.fakeStat,
    writeFile: serverFS.error,
    removeFile: serverFS.error,
  };
}

function layerOf(overlay: Overlay, virtual: VirtualFiles): ReturnType<typeof NativeFs.createFileSystemLayer> {
  const files: Record<string, string> = {};
  const symlinks: Record<string, { target: string }> = {};
  const removedPaths: string[] = [];
  for (const [file, entry] of overlay.staged) {
    if (entry.kind === "absent") removedPaths.push(compilerPath(file));
    else if (entry.kind === "symlink")
      symlinks[compilerPath(file)] = { target: compilerPath(path.resolve(path.dirname(file), entry.target)) };
    else if (entry.kind === "file")
      files[compilerPath(file)] = isCompilerInput(file) ? (textAt(overlay, file) ?? "") : "";
  }
  for (const [file, text] of virtual.files) files[file] = text.toWellFormed();
  for (const [link, target] of virtual.links) symlinks[link] = { target };
  return { kind: "layer", files, symlinks, removedPaths };
}
