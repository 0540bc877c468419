// On Linux a command can have mounts of its own. The copy is then bound over the project's path, and each shared folder
// has an overlay that takes the writes.
import fs from "node:fs";
import path from "node:path";
import { runSync } from "../base/programs.ts";
import { programsNamed } from "../base/search-path.ts";
import { shellWord } from "../base/wording.ts";
import { sha256 } from "../change/content.ts";
import { lstatIfPresent } from "../tree/disk-entry.ts";
import { ensureFolder, entriesOf, makeLink, removeInside, removeTree } from "./files.ts";
import { objectsOf } from "./git.ts";
import { isCacheAmongPackages } from "./kinds.ts";
import type { Held } from "./manifest.ts";
import type { Site } from "./site.ts";

const PROBE_SECONDS = 5;
const STARTED = "started";
const MOUNT_LOG = "mount.log";

/** The words that start a program in a new namespace, and those that then give it the user's own id back. */
export interface Namespace {
  enter: string[];
  asUser: string[];
  mount: string;
}

/** Undefined where the system, a sandbox or the user allows none. */
export function findNamespace(isWanted: boolean): Namespace | undefined {
  if (process.platform !== "linux" || !isWanted) return undefined;
  const [unshare] = programsNamed("unshare");
  const [mount] = programsNamed("mount");
  if (unshare === undefined || mount === undefined) return undefined;
  const ids = [`--map-user=${process.getuid!()}`, `--map-group=${process.getgid!()}`];
  const ordinary = { enter: [unshare, "-Urm"], asUser: [unshare, "-U", ...ids, "--"], mount };
  // In a user namespace, root would lose its rights over other users' files.
  const ways = process.getuid!() === 0 ? [{ enter: [unshare, "-m"], asUser: [], mount }, ordinary] : [ordinary];
  return ways.find(
    ({ enter, asUser }) => runSync([...enter, ...asUser, "true"], { seconds: PROBE_SECONDS }).status === 0,
  );
}

function layerOf({ folder }: Site, file: string): string {
  return path.join(folder, "layers", sha256(file).slice(0, 16));
}

/** What a command wrote to a shared folder, apart from caches. */
export function hasWritesOver(site: Site, file: string): boolean {
  return entriesOf(path.join(layerOf(site, file), "upper")).some(({ name }) => !isCacheAmongPackages(name));
}

/** The arguments of `mount`, run in the checkout's folder. Its options cannot hold every path, so they go through a link. */
function overlay(site: Site, file: string, lower: string, target: string): string[] {
  const layer = layerOf(site, file);
  fs.mkdirSync(layer, { recursive: true });
  removeInside(layer, (name) => name === "upper");
  ensureFolder(path.join(layer, "upper"));
  removeInside(path.join(layer, "upper"), isCacheAmongPackages);
  fs.mkdirSync(path.join(layer, "work"));
  makeLink(lower, path.join(layer, "lower"));
  const folders = ["lower", "upper", "work"].map((name) => `${name}dir=${path.relative(site.folder, layer)}/${name}`);
  // Without `volatile`, the end of the command waits for the whole disk to be synced.
  return ["-t", "overlay", "-o", [...folders, "userxattr", "volatile"].join(), "overlay", target];
}

function mountsFor(site: Site, file: string, { as }: Held): string[][] {
  const real = path.join(site.root, file);
  const copy = path.join(site.copy, file);
  if (as === "shared")
    return [fs.statSync(real).isDirectory() ? overlay(site, file, real, copy) : ["--bind", "-o", "ro", real, copy]];
  if (as !== "git" || !fs.existsSync(path.join(copy, "objects"))) return [];
  const objects = overlay(site, file, objectsOf(path.dirname(real)), path.join(copy, "objects"));
  if (!file.startsWith("..")) return [objects];
  if (lstatIfPresent(real)?.isDirectory()) return [objects, ["--rbind", copy, real]];
  const pointer = path.join(site.folder, "gitdir");
  fs.writeFileSync(pointer, `gitdir: ${copy}\n`);
  return [objects, ["--bind", pointer, real]];
}

/** The words that run a command with the copy at the project's path, in the folder `cwd`. */
export function inNamespace(
  site: Site,
  { enter, asUser, mount }: Namespace,
  held: ReadonlyMap<string, Held>,
  cwd: string,
): string[] {
  const mounts = [...[...held].flatMap(([file, one]) => mountsFor(site, file, one)), ["--rbind", site.copy, site.root]];
  const inFolder = (name: string): string => shellWord(path.join(site.folder, name));
  removeTree(path.join(site.folder, STARTED));
  const script = [
    `cd ${shellWord(site.folder)} || exit`,
    ...mounts.map(
      (words) => `${[mount, "-n", ...words].map(shellWord).join(" ")} </dev/null >${MOUNT_LOG} 2>&1 || exit`,
    ),
    `cd ${shellWord(cwd)} && : >${inFolder(STARTED)} && exec ${asUser.map(shellWord).join(" ")} "$@"`,
  ];
  const file = path.join(site.folder, "enter.sh");
  removeTree(file);
  fs.writeFileSync(file, script.join("\n"));
  return [...enter, "/bin/sh", file];
}

/** False when a mount failed, so that the command never ran. */
export function hasStarted({ folder }: Site): boolean {
  return fs.existsSync(path.join(folder, STARTED));
}
