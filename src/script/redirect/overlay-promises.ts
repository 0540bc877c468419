// node:fs/promises over the overlay's callback functions.
import { isRealDisk, withRealDisk } from "../../base/disk.ts";
import { type AnyFunction, optionsArgument } from "./arguments.ts";
import { isCalledByLoader } from "./caller.ts";
import { FileHandle, isChunked, promised } from "./file-handle.ts";
import { disguise, type Functions } from "./overlay-fs.ts";

function isHandle(file: unknown): file is FileHandle {
  return typeof file === "object" && typeof (file as { fd?: unknown } | null)?.fd === "number";
}

/** The replacements for those functions of `real`, which is fs.promises, that reach files. */
export function createOverlayPromises(real: object, fs: Functions): Functions {
  const originals = { ...real } as Functions;
  const open = async (file: unknown, flags?: unknown, mode?: unknown): Promise<FileHandle> =>
    new FileHandle(fs, await promised(fs.open, file, flags ?? "r", mode));
  const writer =
    (name: string, defaultFlag: string): AnyFunction =>
    async (file, data, options) => {
      if (isHandle(file)) return file.writeFile(data, options);
      if (!isChunked(data)) return promised(fs[name], file, data, options);
      const { flag, mode } = optionsArgument(options);
      const handle = await open(file, flag || defaultFlag, mode);
      return handle.writeFile(data, options).finally(() => handle.close());
    };
  const readFile: AnyFunction = (file, options) => {
    if (!isRealDisk() && isCalledByLoader(readFile)) return withRealDisk(() => originals.readFile!(file, options));
    return isHandle(file) ? file.readFile(options) : promised(fs.readFile, file, options);
  };
  const special: Functions = {
    open,
    readFile,
    writeFile: writer("writeFile", "w"),
    appendFile: writer("appendFile", "a"),
    realpath: (...args) => promised((fs.realpath as AnyFunction & { native: AnyFunction }).native, ...args),
    async mkdtempDisposable(...args) {
      const made = fs.mkdtempDisposableSync!(...args) as { path: string; remove(): void };
      const remove = async (): Promise<void> => made.remove();
      return { path: made.path, remove, [Symbol.asyncDispose]: remove };
    },
  };
  const functions: Functions = {};
  for (const [name, original] of Object.entries(originals)) {
    const replacement = special[name] ?? (fs[name] && ((...args: unknown[]) => promised(fs[name], ...args)));
    if (replacement) functions[name] = disguise(replacement, original);
  }
  return functions;
}
