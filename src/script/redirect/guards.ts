// Refuses the ways to the disk that go past the overlay.
import { promisify } from "node:util";
import { isRealDisk } from "../../base/disk.ts";
import { TxError } from "../../base/error.ts";
import { printable } from "../../base/wording.ts";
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

/** `original`, which now calls `check` first, unless txedit itself calls or constructs it. */
function guarded(original: AnyFunction, check: (args: unknown[]) => void): AnyFunction {
  const checked = (args: unknown[]): unknown[] => {
    if (!isRealDisk()) check(args);
    return args;
  };
  return new Proxy(original, {
    apply: (target, self, args) => Reflect.apply(target, self, checked(args)),
    construct: (target, args, newTarget) => Reflect.construct(target, checked(args), newTarget),
  });
}

/** Guards each function of node:fs that is neither replaced nor known to be harmless, such as a newer Node's. */
export function guardUnknown(exports: Exports, label: string, replaced: object): void {
  for (const name of Object.keys(exports)) {
    if (HARMLESS.has(name) || name in replaced || typeof exports[name] !== "function") continue;
    const refuse = (): never => {
      const hint = "Use another node:fs call, such as writeFile, rename or rm, or a tx call.";
      throw new TxError(
        "ESCAPE",
        `${label}.${name} is not carried by txedit's overlay, so it could write to the disk`,
        hint,
      );
    };
    // A plain assignment would fail on a property that has only a getter.
    const value = guarded(exports[name] as AnyFunction, refuse);
    Object.defineProperty(exports, name, { value, writable: true, enumerable: true, configurable: true });
  }
}

function assertMayStart(call: string, allowExec: boolean, stagedFolder: string | undefined): void {
  if (!allowExec) {
    throw new TxError(
      "ESCAPE",
      `${call} starts work that sees the real disk, not the staged files, and whose writes cannot be undone`,
      "Do the work in the script itself, or run it after the change has landed. If it only reads, pass --allow-exec.",
    );
  }
  if (stagedFolder === undefined) return;
  const message = `${call} cannot start in ${printable(stagedFolder)}, which is only staged`;
  throw new TxError("ESCAPE", message, "First call process.chdir with a folder that is on the disk.");
}

/** Guards what starts processes and threads. The patches are for the built-ins that do so. */
export function guardExec(allowExec: boolean, stagedFolder: () => string | undefined): BuiltInPatch[] {
  const guard = (owner: Exports, name: string, label: string): void => {
    const original = owner[name] as (AnyFunction & { [promisify.custom]?: AnyFunction }) | undefined;
    if (typeof original !== "function") return;
    const check = ([command]: unknown[]): void => {
      const shown = typeof command === "string" ? `(${JSON.stringify(command.slice(0, MAX_COMMAND_SHOWN))})` : "";
      assertMayStart(label + shown, allowExec, stagedFolder());
    };
    // A proxy cannot hide the promise form, which is a fixed property and calls the original directly.
    const promised = original[promisify.custom];
    owner[name] = guarded(promised ? (...args) => original(...args) : original, check);
    if (promised) Object.assign(owner[name] as object, { [promisify.custom]: guarded(promised, check) });
  };
  const guardChildProcess = (exports: Exports): void => {
    for (const name of Object.keys(exports)) if (/^[a-z]/.test(name)) guard(exports, name, `child_process.${name}`);
    guard((exports.ChildProcess as { prototype: Exports }).prototype, "spawn", "ChildProcess.spawn");
  };
  guard(process as unknown as Exports, "execve", "process.execve");
  return [
    { name: "child_process", patch: guardChildProcess },
    { name: "cluster", patch: (exports) => guard(exports, "fork", "cluster.fork") },
    { name: "worker_threads", patch: (exports) => guard(exports, "Worker", "new Worker") },
  ];
}
