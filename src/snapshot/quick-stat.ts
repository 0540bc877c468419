import fs from "node:fs";
import type { StampFields } from "./stamps.ts";

interface FsBinding {
  lstat(file: string, asBigInt: false, request: undefined, throwIfNoEntry: false): Float64Array | undefined;
}

/** Where libuv's fields stand in the binding's answer. A time is seconds, then nanoseconds. */
const AT = { mode: 1, ino: 7, size: 8, mtime: 12, ctime: 14 };
const MS_PER_SECOND = 1e3;
const NS_PER_MS = 1e6;

let chosen: ((file: string) => StampFields | undefined) | undefined;

function throughBinding(): typeof chosen {
  // Only Node 20, whose binding will not change again. Later versions make their Dates on demand.
  if (
    !process.versions.node.startsWith("20.") ||
    process.platform === "win32" ||
    process.versions.bun ||
    "permission" in process
  )
    return undefined;
  const binding = (process as unknown as { binding(name: "fs"): FsBinding }).binding("fs");
  return (file) => {
    const raw = binding.lstat(file, false, undefined, false);
    return (
      raw && {
        size: raw[AT.size]!,
        ino: raw[AT.ino]!,
        mode: raw[AT.mode]!,
        mtimeMs: raw[AT.mtime]! * MS_PER_SECOND + raw[AT.mtime + 1]! / NS_PER_MS,
        ctimeMs: raw[AT.ctime]! * MS_PER_SECOND + raw[AT.ctime + 1]! / NS_PER_MS,
      }
    );
  };
}

/**
 * lstat for the hot loop of a scan. Node 20's own makes four Dates for each file, which costs more than the system call. The answer
 * is only ever compared with a stamp from the public call, so a wrong one could only send a folder the slow way.
 */
export function quickStat(file: string): StampFields | undefined {
  return (chosen ??= throughBinding() ?? ((name) => fs.lstatSync(name, { throwIfNoEntry: false })))(file);
}
