// node:fs's synchronous and callback functions over the overlay. Nothing here changes node:fs itself.
import type NodeFs from "node:fs";
import { promisify } from "node:util";
import { disk, isRealDisk, withRealDisk } from "../../base/disk.ts";
import { TxError } from "../../base/error.ts";
import type { Stage } from "../../stage/stage.ts";
import { type AnyFunction, optionsArgument } from "./arguments.ts";
import { isCalledByLoader } from "./caller.ts";
import { cp, cpAwaitingFilter } from "./copy-tree.ts";
import { DESCRIPTOR_CALLS } from "./descriptor-calls.ts";
import { closeDescriptor, descriptorNumbered, openDevice } from "./descriptor.ts";
import { invalidType, isArgumentError } from "./errors.ts";
import { opendir, readdir } from "./listing.ts";
import * as reading from "./reading.ts";
import { PassThrough } from "./target.ts";
import * as writing from "./writing.ts";

export type Functions = Record<string, AnyFunction>;
type PathCall = (stage: Stage, ...args: unknown[]) => unknown;

const PATH_CALLS: Record<string, PathCall> = {
  ...reading,
  ...writing,
  cp,
  opendir,
  readdir,
  chmod: (stage, file, mode) => writing.chmod(stage, file, mode),
  lchmod: (stage, file, mode) => writing.chmod(stage, file, mode, "keep"),
  chown: (stage, file, uid, gid) => writing.chown(stage, file, uid, gid),
  lchown: (stage, file, uid, gid) => writing.chown(stage, file, uid, gid, "keep"),
  utimes: (stage, file) => writing.utimes(stage, file),
  lutimes: (stage, file) => writing.utimes(stage, file, "keep"),
};

/** These change a file even through a descriptor that was opened for reading. */
const METADATA_CALLS = new Set(["fchmod", "fchown", "futimes"]);
/** Node's callback forms of these come back to node:fs in later ticks, when withRealDisk has ended. */
const MANY_STEP_CALLS = new Set(["cp", "rm", "rmdir", "realpath"]);
/** Their callbacks are given the caller's buffer after the count. */
const TRANSFER_CALLS = new Set(["read", "readv", "write", "writev"]);
const WRITE_CALLS = new Set(["write", "writev", "writeFile", "appendFile"]);
const LOADER_CALLS = new Set(["readFile", "realpath"]);
const DEFAULT_READ_BYTES = 16_384;

function assertNoRealFile(name: string, fd: number): void {
  const stats = disk.fstatSync(fd);
  if (!stats.isFile() && !stats.isDirectory()) return;
  throw new TxError(
    "OUTSIDE_ROOT",
    `fs.${name} would change a file that is open outside the project`,
    "Write only inside the project.",
  );
}

/** read(fd) and read(fd, options) as read(fd, buffer, options). */
export function withReadBuffer([fd, ...rest]: unknown[]): unknown[] {
  if (ArrayBuffer.isView(rest[0]) || rest.length > 1) return [fd, ...rest];
  const options = rest[0] as { buffer?: unknown } | null | undefined;
  return [fd, options?.buffer ?? Buffer.alloc(DEFAULT_READ_BYTES), options ?? {}];
}

/** Gives `replacement` the name, length and hidden marks of `original`, which util.promisify and libraries use. */
export function disguise<T extends AnyFunction>(replacement: T, original: AnyFunction): T {
  for (const key of ["name", "length", ...Object.getOwnPropertySymbols(original)]) {
    if (key !== promisify.custom)
      Object.defineProperty(replacement, key, Object.getOwnPropertyDescriptor(original, key)!);
  }
  return replacement;
}

function callbackArguments(name: string, result: unknown, [, buffer]: unknown[]): unknown[] {
  if (name === "exists") return [result];
  if (TRANSFER_CALLS.has(name)) return [null, result, buffer];
  return result === undefined ? [null] : [null, result];
}

class Dispatcher {
  readonly #stage: () => Stage;

  constructor(stage: () => Stage) {
    this.#stage = stage;
  }

  sync(name: string, original: AnyFunction): AnyFunction {
    const call = (...args: unknown[]): unknown => {
      if (LOADER_CALLS.has(name) && !isRealDisk() && isCalledByLoader(call))
        return withRealDisk(() => original(...args));
      const result = this.#run(name, args);
      return result instanceof PassThrough ? withRealDisk(() => original(result.first, ...args.slice(1))) : result;
    };
    return disguise(call, original);
  }

  /** The work is done at once, in the caller's scope. Only the answer waits. */
  callback(name: string, original: AnyFunction): AnyFunction {
    return disguise((...all: unknown[]): unknown => {
      const end = all.findLastIndex((argument) => typeof argument === "function");
      const callback = (end < 0 && name === "close" ? () => {} : all[end]) as AnyFunction | undefined;
      if (!callback) throw invalidType("cb", "of type function", all.at(-1));
      const given = end < 0 ? all : all.slice(0, end);
      const args = name === "read" ? withReadBuffer(given) : given;
      const succeed = (result: unknown): unknown => setImmediate(callback, ...callbackArguments(name, result, args));
      try {
        const result = this.#runForCallback(name, args);
        if (result instanceof PassThrough) return withRealDisk(() => original(result.first, ...all.slice(1)));
        if (result instanceof Promise) result.then(succeed, (error: unknown) => setImmediate(callback, error));
        else succeed(result);
      } catch (error) {
        if (isArgumentError(error) || name === "exists") throw error;
        setImmediate(callback, error);
      }
      return undefined;
    }, original);
  }

  #runForCallback(name: string, args: unknown[]): unknown {
    const result =
      name === "cp" && !isRealDisk()
        ? cpAwaitingFilter(this.#stage(), args[0], args[1], args[2])
        : this.#run(name, args);
    return result instanceof PassThrough && MANY_STEP_CALLS.has(name)
      ? (disk as unknown as Functions)[`${name}Sync`]!(result.first, ...args.slice(1))
      : result;
  }

  #run(name: string, args: unknown[]): unknown {
    const [first, ...rest] = args;
    const onDescriptor = DESCRIPTOR_CALLS[name];
    const onPath = PATH_CALLS[name];
    const prints = (first === 1 || first === 2) && WRITE_CALLS.has(name) && !isRealDisk();
    const descriptor = prints ? openDevice(this.#stage()) : descriptorNumbered(first);
    if (descriptor && onDescriptor)
      return name === "close" ? closeDescriptor(first) : onDescriptor(descriptor, ...rest);
    if (isRealDisk()) return new PassThrough(first);
    if (onPath && !(onDescriptor && typeof first === "number")) return onPath(this.#stage(), ...args);
    if (METADATA_CALLS.has(name)) assertNoRealFile(name, first as number);
    return new PassThrough(first);
  }
}

/** Node's own streams do their work through node:fs. They open their file a tick later, so they are told where to. */
function streamFactory(original: AnyFunction, functions: Functions, openerNow: () => AnyFunction): AnyFunction {
  return disguise((file, given) => {
    const options = (typeof given === "string" ? { encoding: given } : (given ?? {})) as { fd?: unknown; fs?: unknown };
    const handle = options.fd as { fd?: unknown; close?: () => Promise<void> } | null | undefined;
    if (typeof options !== "object" || options.fs) return original(file, given);
    const { read, write, writev, fsync, close } = functions;
    const fs = { open: openerNow(), read, write, writev, fsync, close };
    if (typeof handle?.fd !== "number") return original(file, { ...options, fs });
    const closeHandle = (_fd: number, done: AnyFunction): unknown => handle.close!().then(() => done(), done);
    return original(file, { ...options, fd: handle.fd, fs: { ...fs, close: closeHandle } });
  }, original);
}

/** The replacements for those functions of `real` that reach files, by name. */
export function createOverlayFs(real: typeof NodeFs, stage: () => Stage): Functions {
  const originals = real as unknown as Functions;
  const dispatcher = new Dispatcher(stage);
  const functions: Functions = {};
  for (const name of Object.keys({ ...PATH_CALLS, ...DESCRIPTOR_CALLS })) {
    const { [`${name}Sync`]: sync, [name]: callback } = originals;
    if (sync) functions[`${name}Sync`] = dispatcher.sync(name, sync);
    if (callback) functions[name] = dispatcher.callback(name, callback);
  }
  Object.assign(functions.realpathSync!, {
    native: dispatcher.sync("realpathNative", real.realpathSync.native as AnyFunction),
  });
  Object.assign(functions.realpath!, {
    native: dispatcher.callback("realpathNative", real.realpath.native as AnyFunction),
  });
  Object.assign(functions.exists!, {
    [promisify.custom]: (file: unknown) => new Promise((resolve) => functions.exists!(file, resolve)),
  });

  const realOpen = originals.open!;
  const openerNow = (): AnyFunction => {
    if (isRealDisk()) return realOpen;
    const current = stage();
    return new Dispatcher(() => current).callback("open", realOpen);
  };
  for (const name of ["createReadStream", "createWriteStream"])
    functions[name] = streamFactory(originals[name]!, functions, openerNow);
  const openAsBlobSync: AnyFunction = (file, options) =>
    new Blob([functions.readFileSync!(file) as Buffer], optionsArgument(options) as { type?: string });
  functions.openAsBlob = async (file, options) => openAsBlobSync(file, options);
  if (originals.openAsBlobSync) functions.openAsBlobSync = openAsBlobSync;
  return functions;
}
