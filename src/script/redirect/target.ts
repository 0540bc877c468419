import { constants } from "node:fs";
import path from "node:path";
import { disk } from "../../base/disk.ts";
import { errorCode } from "../../base/error.ts";
import type { Entry } from "../../change/entry.ts";
import type { Stage } from "../../stage/stage.ts";
import { assertWritable } from "../../tree/project.ts";
import { isInside } from "../../tree/root.ts";
import { pathArgument } from "./arguments.ts";
import { type Fail, failingAs, failure } from "./errors.ts";

const OWNER_SHIFT = 6;
const ANY_EXECUTE = 0o111;

/** A call's answer when Node's own function should do the work, with `first` as its first argument. */
export class PassThrough {
  readonly first: unknown;

  constructor(first: unknown) {
    this.first = first;
  }
}

/** "name" is for calls that make, move or remove the last name: they never follow it, even before a slash. */
export type LastLink = "follow" | "keep" | "name";

/** One path argument of one call, followed through the overlay as the system would follow it. */
export class Target {
  readonly stage: Stage;
  readonly given: string;
  readonly fail: Fail;
  readonly file: string;
  readonly entry: Entry;
  /** A slash at the end says that the path names a folder. */
  readonly endsInSlash: boolean;
  /** The path to give the system for what the overlay does not hold: a special file, or one outside the root. */
  readonly realPath: string | undefined;
  readonly #obstacle: string | undefined;

  /** `call` is the system call's name, or its errors when they name two paths. */
  constructor(stage: Stage, value: unknown, call: string | Fail, lastLink: LastLink = "follow") {
    const given = pathArgument(value);
    this.stage = stage;
    this.given = given;
    this.fail = typeof call === "string" ? failure(call, given) : call;
    this.endsInSlash = given.endsWith("/") || given.endsWith(path.sep);
    const follows = lastLink === "follow" || (lastLink === "keep" && this.endsInSlash);
    const absolute = path.isAbsolute(given) ? given : stage.run.cwd() + path.sep + given;
    const { file, entry, obstacle, viaStaged } = failingAs(this.fail, () => stage.overlay.locate(absolute, follows));
    this.file = file;
    this.entry = entry;
    this.#obstacle = given === "" ? "ENOENT" : obstacle;
    const isForeign = given !== "" && (entry.kind === "unknown" || !isInside(stage.project.root, file));
    if (isForeign && !viaStaged) this.realPath = absolute;
    else if (isForeign && !obstacle) this.realPath = file + (this.endsInSlash ? path.sep : "");
  }

  /** Why nothing can be found here, as an errno name. */
  get problem(): string | undefined {
    const { kind } = this.entry;
    if (this.#obstacle) return this.#obstacle;
    if (kind === "absent") return "ENOENT";
    return this.endsInSlash && kind !== "directory" ? "ENOTDIR" : undefined;
  }

  /** Insists on the folders above the last name. */
  reachable(): this {
    if (this.#obstacle) throw this.fail(this.#obstacle);
    return this;
  }

  existing(): this {
    if (this.problem) throw this.fail(this.problem);
    return this;
  }

  /** `access` is made of R_OK, W_OK and X_OK. */
  assertPermits(access: number): void {
    if (!permits(this.stage, this.file, access)) throw this.fail("EACCES");
  }

  /** Insists that this name may be made or removed. */
  assertNameCanChange(): void {
    assertWritable(this.stage.project, this.file);
    if (!permits(this.stage, path.dirname(this.file), constants.W_OK)) throw this.fail("EACCES");
  }

  /** Removes this name and all below it, if every folder on the way may be changed. */
  removeTree(): void {
    const { overlay } = this.stage;
    this.assertNameCanChange();
    for (const file of overlay.subtree(this.file)) {
      const isLocked = overlay.entry(file).kind === "directory" && !permits(this.stage, file, constants.W_OK);
      if (isLocked && overlay.list(file).size > 0) throw failure("rm", file)("EACCES");
    }
    overlay.removeTree(this.file);
  }
}

function permits({ overlay }: Stage, file: string, access: number): boolean {
  const entry = overlay.entry(file);
  if (!("mode" in entry) || access === constants.F_OK) return true;
  if (!process.geteuid) return true;
  const isExecutable = entry.kind === "directory" || (entry.mode & ANY_EXECUTE) !== 0;
  // The superuser may do all but run a file that nobody may run.
  if (process.geteuid() === 0) return isExecutable || !(access & constants.X_OK);
  if (overlay.staged.has(file)) return ((entry.mode >> OWNER_SHIFT) & access) === access;
  try {
    disk.accessSync(file, access);
    return true;
  } catch (error) {
    // A read-only mount stops a landing, not a dry run.
    return errorCode(error) !== "EACCES";
  }
}
