// The calls that only look at a path, in their synchronous form.
import { type BigIntStats, constants, type Stats } from "node:fs";
import path from "node:path";
import { disk } from "../../base/disk.ts";
import { TxError } from "../../base/error.ts";
import type { Stage } from "../../stage/stage.ts";
import { encodeName, integerArgument, optionsArgument, pathArgument } from "./arguments.ts";
import { readFile as readRest } from "./descriptor-calls.ts";
import { openDescriptor } from "./descriptor.ts";
import { failingAs } from "./errors.ts";
import { statsOf } from "./stats.ts";
import { PassThrough, Target } from "./target.ts";

function statTarget(target: Target, call: "statSync" | "lstatSync", options: unknown): Stats | BigIntStats | undefined {
  const { bigint = false, throwIfNoEntry = true } = optionsArgument(options);
  const { realPath, problem } = target;
  if (realPath) return failingAs(target.fail, () => disk[call](realPath, { bigint, throwIfNoEntry }));
  if (!throwIfNoEntry && (problem === "ENOENT" || problem === "ENOTDIR")) return undefined;
  return statsOf(target.stage.overlay, target.existing().file, target.entry, bigint);
}

export function stat(stage: Stage, file: unknown, options?: unknown): Stats | BigIntStats | undefined {
  return statTarget(new Target(stage, file, "stat"), "statSync", options);
}

export function lstat(stage: Stage, file: unknown, options?: unknown): Stats | BigIntStats | undefined {
  return statTarget(new Target(stage, file, "lstat", "keep"), "lstatSync", options);
}

export function statfs(stage: Stage, file: unknown): PassThrough {
  const target = new Target(stage, file, "statfs");
  return new PassThrough(target.realPath ?? target.existing().stage.project.root);
}

export function access(stage: Stage, file: unknown, mode?: unknown): void {
  const target = new Target(stage, file, "access");
  const wanted = integerArgument("mode", mode ?? constants.F_OK, 0, constants.R_OK | constants.W_OK | constants.X_OK);
  if (target.realPath) failingAs(target.fail, () => disk.accessSync(target.realPath!, wanted));
  else target.existing().assertPermits(wanted);
}

export function exists(stage: Stage, file: unknown): boolean {
  try {
    const { realPath, problem } = new Target(stage, file, "access");
    return realPath ? disk.existsSync(realPath) : problem === undefined;
  } catch (error) {
    if (error instanceof TxError) throw error;
    return false;
  }
}

export function readFile(stage: Stage, file: unknown, options?: unknown): string | Buffer | PassThrough {
  const opened = openDescriptor(stage, file, optionsArgument(options).flag);
  return opened instanceof PassThrough ? opened : readRest(opened, options);
}

export function readlink(stage: Stage, file: unknown, options?: unknown): string | Buffer {
  const target = new Target(stage, file, "readlink", "keep");
  const { realPath, entry } = target;
  if (realPath) return failingAs(target.fail, () => encodeName(disk.readlinkSync(realPath), optionsArgument(options)));
  if (entry.kind === "symlink" && !target.problem) return encodeName(entry.target, optionsArgument(options));
  throw target.fail(target.problem ?? "EINVAL");
}

function realPathOf(target: Target, options: unknown): string | Buffer | PassThrough {
  if (target.realPath) return new PassThrough(target.realPath);
  return encodeName(target.existing().file, optionsArgument(options));
}

export function realpathNative(stage: Stage, file: unknown, options?: unknown): string | Buffer | PassThrough {
  return realPathOf(new Target(stage, file, "realpath"), options);
}

/** Unlike the system's, Node's own realpath folds ".." before it follows links, and fails in lstat. */
export function realpath(stage: Stage, file: unknown, options?: unknown): string | Buffer | PassThrough {
  return realPathOf(new Target(stage, path.resolve(stage.run.cwd(), pathArgument(file)), "lstat"), options);
}
