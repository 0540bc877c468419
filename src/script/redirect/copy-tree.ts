// fs.cp. Newer Nodes do it in native code, past node:fs, so it cannot be left to them.
import type { BigIntStats, Stats } from "node:fs";
import path from "node:path";
import { PERMISSION_BITS } from "../../change/entry.ts";
import type { Stage } from "../../stage/stage.ts";
import { isInside } from "../../tree/root.ts";
import { optionsArgument, pathArgument } from "./arguments.ts";
import { cannotStage, invalidValue, type Refusal, refusal } from "./errors.ts";
import { readdir } from "./listing.ts";
import { lstat, readlink, stat } from "./reading.ts";
import { Target } from "./target.ts";
import { chmod, copyFile, mkdir, symlink, unlink, utimes } from "./writing.ts";

interface CopyOptions {
  dereference?: boolean;
  errorOnExist?: boolean;
  filter?: (source: string, destination: string) => unknown;
  force?: boolean;
  mode?: unknown;
  preserveTimestamps?: boolean;
  recursive?: boolean;
  verbatimSymlinks?: boolean;
}

type Found = Stats | BigIntStats;
/** Yields each answer of the filter and is given it back, awaited if need be. */
type Copying = Generator<unknown, void, unknown>;

/** What stands at both paths, once Node's reasons to refuse the copy are ruled out. */
function checkedEnds(stage: Stage, from: string, to: string, options: CopyOptions): [Found, Found | undefined] {
  const refuse = (code: Refusal, message: string): Error => refusal(code, "cp", message, to);
  const located = (file: string): string => new Target(stage, file, "cp", options.dereference ? "follow" : "keep").file;
  const look = options.dereference ? stat : lstat;
  const source = look(stage, from)!;
  const existing = look(stage, to, { throwIfNoEntry: false });
  const isFolder = source.isDirectory();
  if (existing && located(from) === located(to)) throw refuse("ERR_FS_CP_EINVAL", "src and dest cannot be the same");
  if (existing && isFolder && !existing.isDirectory())
    throw refuse("ERR_FS_CP_DIR_TO_NON_DIR", `cannot overwrite non-directory ${to} with directory ${from}`);
  if (existing?.isDirectory() && !isFolder)
    throw refuse("ERR_FS_CP_NON_DIR_TO_DIR", `cannot overwrite directory ${to} with non-directory ${from}`);
  if (isFolder && isInside(located(from), located(to)))
    throw refuse("ERR_FS_CP_EINVAL", `cannot copy ${from} to a subdirectory of self ${to}`);
  if (isFolder && !options.recursive) throw refusal("ERR_FS_EISDIR", "cp", `${from} is a directory (not copied)`, from);
  return [source, existing];
}

function* copy(stage: Stage, from: string, to: string, options: CopyOptions): Copying {
  if (options.filter && !(yield options.filter(from, to))) return;
  const [source, existing] = checkedEnds(stage, from, to, options);
  if (!existing) mkdir(stage, path.dirname(to), { recursive: true });

  if (source.isDirectory()) {
    const names = readdir(stage, from) as string[];
    if (!existing) mkdir(stage, to);
    for (const name of names) yield* copy(stage, path.join(from, name), path.join(to, name), options);
    if (!existing) chmod(stage, to, Number(source.mode) & PERMISSION_BITS);
  } else if (source.isSymbolicLink()) {
    const text = readlink(stage, from) as string;
    if (existing?.isSymbolicLink()) unlink(stage, to);
    symlink(stage, options.verbatimSymlinks ? text : path.resolve(stage.run.cwd(), path.dirname(from), text), to);
  } else if (!source.isFile()) {
    throw cannotStage(`fs.cp copies ${from}, a socket, pipe or device`, "Leave it out with the filter option.");
  } else if (!existing || (options.force ?? true)) {
    if (existing) unlink(stage, to);
    copyFile(stage, from, to, options.mode);
    if (options.preserveTimestamps) utimes(stage, to);
  } else if (options.errorOnExist) {
    throw refusal("ERR_FS_CP_EEXIST", "cp", `${to} already exists`, to);
  }
}

function startCopy(stage: Stage, from: unknown, to: unknown, options: unknown): Copying {
  return copy(stage, pathArgument(from), pathArgument(to), optionsArgument(options));
}

export function cp(stage: Stage, from: unknown, to: unknown, options?: unknown): void {
  const copying = startCopy(stage, from, to, options);
  for (let step = copying.next(); !step.done; step = copying.next(step.value)) {
    if (step.value instanceof Promise) throw invalidValue("filter", step.value, "must return a boolean in cpSync");
  }
}

/** As cp, and as synchronous, until the filter answers with a promise. */
export async function cpAwaitingFilter(stage: Stage, from: unknown, to: unknown, options?: unknown): Promise<void> {
  const copying = startCopy(stage, from, to, options);
  for (let step = copying.next(); !step.done;)
    step = copying.next(step.value instanceof Promise ? await step.value : step.value);
}
