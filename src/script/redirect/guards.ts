// Refuses the ways to the disk that go past the overlay.
import { promisify } from "node:util";
import { isRealDisk } from "../../base/disk.ts";
import { TxError } from "../../base/error.ts";
import type { AnyFunction } from "./arguments.ts";
import type { BuiltInPatch } from "./built-ins.ts";

type Exports = Record<string, unknown>;

/** What may stay as Node made it: these only read, or do all their work through the functions that are replaced. */
const HARMLESS = new Set([
  "Dir",
  "Dirent",
  "Stats",
  "ReadStream",
  "WriteStream",
  "FileReadStream",
  "FileWriteStream",
  "Utf8Stream",
  "glob",
  "globSync",
  "watch",
  "watchFile",
  "unwatchFile",
  "_toUnixTimestamp",
  "promises",
  "constants",
  "F_OK",
  "R_OK",
  "W_OK",
  "X_OK",
]);
const MAX_COMMAND_SHOWN = 60;

/** `original`, which now throws unless txedit itself calls or constructs it. */
function guarded(original: AnyFunction, refuse: (args: unknown[]) => TxError): AnyFunction {
  const check = (args: unknown[]): unknown[] => {
    if (isRealDisk()) return args;
    throw refuse(args);
  };
  return new Proxy(original, {
    apply: (target, self, args) => Reflect.apply(target, self, check(args)),
    construct: (target, args, newTarget) => Reflect.construct(target, check(args), newTarget),
  });
}

/** Guards every function of node:fs or fs.promises that is neither replaced nor known to be harmless, such as a newer Node's. */
export function guardUnknown(exports: Exports, label: string, replaced: object): void {
  for (const name of Object.keys(exports)) {
    if (HARMLESS.has(name) || name in replaced || typeof exports[name] !== "function") continue;
    const refuse = (): TxError =>
      new TxError(
        "ESCAPE",
        `${label}.${name} is not carried by txedit's overlay, so it could write to the disk`,
        "Use another node:fs call, such as writeFile, rename or rm, or a tx call.",
      );
    Object.defineProperty(exports, name, {
      value: guarded(exports[name] as AnyFunction, refuse),
      writable: true,
      enumerable: true,
      configurable: true,
    });
  }
}

function guardStarter(owner: Exports, name: string, label: string): void {
  const original = owner[name] as (AnyFunction & { [promisify.custom]?: AnyFunction }) | undefined;
  if (typeof original !== "function") return;
  const refuse = ([command]: unknown[]): TxError => {
    const shown = typeof command === "string" ? `(${JSON.stringify(command.slice(0, MAX_COMMAND_SHOWN))})` : "";
    return new TxError(
      "ESCAPE",
      `${label}${shown} starts work that sees the real disk, not the staged files, and whose writes cannot be undone`,
      "Do the work in the script itself, or run it after the change has landed. If it only reads, pass --allow-exec.",
    );
  };
  const promised = original[promisify.custom];
  // A proxy cannot hide the promise form, which is a fixed property and calls the original directly.
  owner[name] = promised
    ? Object.assign(
        guarded((...args) => original(...args), refuse),
        { [promisify.custom]: guarded(promised, refuse) },
      )
    : guarded(original, refuse);
}

/** Guards what starts processes and threads. The patches are for the built-ins that do so. */
export function guardExec(): BuiltInPatch[] {
  guardStarter(process as unknown as Exports, "execve", "process.execve");
  return [
    {
      name: "child_process",
      patch(exports) {
        for (const name of Object.keys(exports))
          if (/^[a-z]/.test(name)) guardStarter(exports, name, `child_process.${name}`);
        guardStarter((exports.ChildProcess as { prototype: Exports }).prototype, "spawn", "ChildProcess.spawn");
      },
    },
    { name: "cluster", patch: (exports) => guardStarter(exports, "fork", "cluster.fork") },
    { name: "worker_threads", patch: (exports) => guardStarter(exports, "Worker", "new Worker") },
  ];
}
