// The calls that change what stands at a path, in their synchronous form. Checks come in Linux's order.
import { constants } from "node:fs";
import path from "node:path";
import { disk } from "../../base/disk.ts";
import { Content } from "../../change/content.ts";
import { ABSENT, type FileEntry } from "../../change/entry.ts";
import type { Stage } from "../../stage/stage.ts";
import { isInside } from "../../tree/root.ts";
import {
  bytesOf,
  encodeName,
  integerArgument,
  lengthArgument,
  modeArgument,
  optionsArgument,
  pathArgument,
} from "./arguments.ts";
import { type Descriptor, numberDescriptor, openDescriptor } from "./descriptor.ts";
import { cannotStage, failingAs, failure, refusal } from "./errors.ts";
import { changeOwner, changeTimes } from "./metadata.ts";
import { type LastLink, PassThrough, Target } from "./target.ts";

const NEW_FOLDER_MODE = 0o777;
const PRIVATE_FOLDER_MODE = 0o700;
const SET_ID_BITS = 0o6000;
const SET_GROUP_BIT = 0o2000;
const TEMPORARY_SUFFIX = "XXXXXX";
const SUFFIX_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

export function open(stage: Stage, file: unknown, flags?: unknown, mode?: unknown): number | PassThrough {
  const opened = openDescriptor(stage, file, flags, mode);
  return opened instanceof PassThrough ? opened : numberDescriptor(opened);
}

function writeWhole(stage: Stage, file: unknown, data: unknown, options: unknown, defaultFlag: string): void {
  const { encoding, flag, mode } = optionsArgument(options);
  const bytes = bytesOf(data, encoding);
  // A write that is refused must not leave the file emptied.
  stage.overlay.atomically(() => {
    const opened = openDescriptor(stage, file, flag || defaultFlag, mode);
    if (opened instanceof PassThrough) throw failure("write")("EBADF");
    if (bytes.length > 0) opened.write(bytes);
  });
}

export function writeFile(stage: Stage, file: unknown, data: unknown, options?: unknown): void {
  writeWhole(stage, file, data, options, "w");
}

export function appendFile(stage: Stage, file: unknown, data: unknown, options?: unknown): void {
  writeWhole(stage, file, data, options, "a");
}

export function truncate(stage: Stage, file: unknown, length?: unknown): void {
  (openDescriptor(stage, file, "r+") as Descriptor).truncate(lengthArgument(length));
}

function contentToCopy({ entry, realPath, fail }: Target): FileEntry {
  if (!realPath && entry.kind === "file") return entry;
  if (!realPath) throw fail("EISDIR");
  const content = Content.ofBytes(failingAs(fail, () => disk.readFileSync(realPath)));
  return { kind: "file", mode: modeArgument(disk.statSync(realPath).mode), content };
}

export function copyFile(stage: Stage, from: unknown, to: unknown, mode?: unknown): void {
  const { COPYFILE_EXCL, O_CREAT, O_EXCL, O_WRONLY, R_OK } = constants;
  const fail = failure("copyfile", pathArgument(from), pathArgument(to));
  const flags = O_WRONLY | O_CREAT | (integerArgument("mode", mode ?? 0) & COPYFILE_EXCL ? O_EXCL : 0);
  const source = new Target(stage, from, fail);
  if (source.realPath) failingAs(fail, () => disk.statSync(source.realPath!));
  else source.existing().assertPermits(R_OK);
  stage.overlay.atomically(() => {
    const copy = openDescriptor(stage, to, flags, undefined, fail) as Descriptor;
    const entry = contentToCopy(source);
    if (copy.held.file === undefined) copy.write(entry.content.bytes);
    else stage.overlay.put(copy.held.file, entry);
  });
}

function makeFolder(target: Target, mode: number): void {
  const { overlay } = target.stage;
  if (target.reachable().entry.kind !== "absent") throw target.fail("EEXIST");
  target.assertNameCanChange();
  const parent = overlay.entry(path.dirname(target.file));
  const inherited = process.platform === "linux" && "mode" in parent ? parent.mode & SET_GROUP_BIT : 0;
  overlay.put(target.file, { kind: "directory", mode: (mode & ~SET_ID_BITS & ~process.umask()) | inherited });
}

/** Gives the first folder that it had to make. */
function makeFolders(stage: Stage, folder: string, mode: number, fail: Target["fail"]): string | undefined {
  let target = new Target(stage, folder, fail, "name");
  let first: string | undefined;
  if (target.problem === "ENOENT" && folder !== "" && path.dirname(folder) !== folder) {
    first = makeFolders(stage, path.dirname(folder), mode, (code) => fail(code === "EEXIST" ? "ENOTDIR" : code));
    target = new Target(stage, folder, fail, "name");
  }
  if (target.reachable().entry.kind === "absent") {
    makeFolder(target, mode);
    return first ?? folder;
  }
  if (new Target(stage, folder, fail).existing().entry.kind !== "directory") throw fail("EEXIST");
  return first;
}

export function mkdir(stage: Stage, folder: unknown, options?: unknown): string | undefined {
  const given = pathArgument(folder);
  const { recursive, mode } =
    typeof options === "object" ? optionsArgument(options) : { recursive: false, mode: options };
  const bits = modeArgument(mode, NEW_FOLDER_MODE);
  if (recursive) return stage.overlay.atomically(() => makeFolders(stage, given, bits, failure("mkdir", given)));
  makeFolder(new Target(stage, given, "mkdir", "name"), bits);
  return undefined;
}

export function mkdtemp(stage: Stage, prefix: unknown, options?: unknown): string | Buffer {
  const start = pathArgument(prefix);
  const randomLetter = (): string => SUFFIX_LETTERS[Math.floor(Math.random() * SUFFIX_LETTERS.length)]!;
  const folder = start + TEMPORARY_SUFFIX.replace(/X/g, randomLetter);
  const target = new Target(stage, folder, failure("mkdtemp", start + TEMPORARY_SUFFIX), "name");
  if (target.reachable().entry.kind !== "absent") return mkdtemp(stage, prefix, options);
  makeFolder(target, PRIVATE_FOLDER_MODE);
  return encodeName(folder, optionsArgument(options));
}

export function mkdtempDisposable(
  stage: Stage,
  prefix: unknown,
  options?: unknown,
): { path: string | Buffer; remove(): void } & Disposable {
  const folder = mkdtemp(stage, prefix);
  const { file } = new Target(stage, folder, "mkdtemp");
  const remove = (): void => rm(stage, file, { recursive: true, force: true });
  return { path: encodeName(folder as string, optionsArgument(options)), remove, [Symbol.dispose]: remove };
}

export function unlink(stage: Stage, file: unknown): void {
  const target = new Target(stage, file, "unlink", "name").existing();
  if (target.entry.kind === "directory") throw target.fail(process.platform === "linux" ? "EISDIR" : "EPERM");
  target.assertNameCanChange();
  stage.overlay.put(target.file, ABSENT);
}

function endsInDots({ given }: Target): boolean {
  return [".", ".."].includes(path.basename(given));
}

export function rmdir(stage: Stage, folder: unknown, options?: unknown): void {
  const target = new Target(stage, folder, "rmdir", "name").existing();
  if (target.entry.kind !== "directory") throw target.fail("ENOTDIR");
  if (endsInDots(target)) throw target.fail(path.basename(target.given) === "." ? "EINVAL" : "ENOTEMPTY");
  if (!optionsArgument(options).recursive && stage.overlay.list(target.file).size > 0) throw target.fail("ENOTEMPTY");
  target.removeTree();
}

export function rm(stage: Stage, file: unknown, options?: unknown): void {
  const { force, recursive } = optionsArgument(options);
  const target = new Target(stage, file, "lstat", "name");
  if (force && (target.problem === "ENOENT" || target.problem === "ENOTDIR")) return;
  if (target.existing().entry.kind === "directory" && !recursive) {
    throw refusal("ERR_FS_EISDIR", "rm", "is a directory", target.given);
  }
  if (endsInDots(target)) throw failure("rmdir", target.given)("EINVAL");
  target.removeTree();
}

export function rename(stage: Stage, oldPath: unknown, newPath: unknown): void {
  const { overlay } = stage;
  const fail = failure("rename", pathArgument(oldPath), pathArgument(newPath));
  const from = new Target(stage, oldPath, fail, "name").reachable();
  const to = new Target(stage, newPath, fail, "name").reachable();
  if (endsInDots(from) || endsInDots(to)) throw fail("EBUSY");
  if (from.entry.kind === "absent") throw fail("ENOENT");
  if (from.file !== to.file && isInside(from.file, to.file)) throw fail("EINVAL");
  if (from.file !== to.file && isInside(to.file, from.file)) throw fail("ENOTEMPTY");
  const movesFolder = from.entry.kind === "directory";
  if (!movesFolder && (from.endsInSlash || to.endsInSlash)) throw fail("ENOTDIR");
  if (from.file === to.file) {
    // Where case is ignored, both spellings lead to the one entry.
    const respelled = path.join(path.dirname(to.file), path.basename(to.given));
    return respelled === from.file ? undefined : overlay.rename(from.file, respelled);
  }
  if (to.entry.kind !== "absent" && movesFolder !== (to.entry.kind === "directory"))
    throw fail(movesFolder ? "ENOTDIR" : "EISDIR");
  from.assertNameCanChange();
  to.assertNameCanChange();
  if (to.entry.kind === "directory" && overlay.list(to.file).size > 0) throw fail("ENOTEMPTY");
  overlay.rename(from.file, to.file);
}

export function symlink(stage: Stage, linkTarget: unknown, file: unknown): void {
  const text = pathArgument(linkTarget);
  const link = new Target(stage, file, failure("symlink", text, pathArgument(file)), "name");
  if (text === "") throw link.fail("ENOENT");
  if (link.reachable().entry.kind !== "absent") throw link.fail("EEXIST");
  if (link.endsInSlash) throw link.fail("ENOENT");
  link.assertNameCanChange();
  stage.overlay.put(link.file, { kind: "symlink", target: text });
}

export function link(_stage: Stage, _existing: unknown, file: unknown): never {
  throw cannotStage(`fs.link makes ${pathArgument(file)} a hard link`, "Use fs.copyFile or fs.symlink instead.");
}

export function chmod(stage: Stage, file: unknown, value: unknown, lastLink: LastLink = "follow"): void {
  const mode = modeArgument(value);
  const { entry, file: located } = new Target(stage, file, "chmod", lastLink).existing();
  if (!("mode" in entry))
    throw cannotStage(
      `chmod changes ${pathArgument(file)}, a symlink or a special file`,
      "Leave the call out, or name a file or a folder.",
    );
  if (entry.mode !== mode) stage.overlay.put(located, { ...entry, mode });
}

export function chown(stage: Stage, file: unknown, uid: unknown, gid: unknown, lastLink: LastLink = "follow"): void {
  changeOwner(stage, new Target(stage, file, "chown", lastLink).existing().file, uid, gid);
}

export function utimes(stage: Stage, file: unknown, lastLink: LastLink = "follow"): void {
  changeTimes(stage, new Target(stage, file, "utime", lastLink).existing().file);
}
