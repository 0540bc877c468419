// What a command in a checkout is given, so that what it does stays in the copy.
import fs from "node:fs";
import path from "node:path";
import type { Command } from "../base/programs.ts";
import { isInside, SETTINGS_FILE } from "../tree/root.ts";
import { userSettingsFile } from "../tree/settings.ts";
import { removeTree } from "./files.ts";
import type { Site } from "./site.ts";

/** git sets these for its hooks, and they name the real repository. */
const GIT_PLACES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];
const FLAG_WITH_VALUE = /^(--?[\w-]+=)?(.*)$/s;

/** A txedit that the command starts edits the copy, which must not go into the project's history. */
function nestedHome({ folder }: Site): string {
  const home = path.join(folder, "state");
  removeTree(home);
  if (!fs.existsSync(userSettingsFile())) return home;
  fs.mkdirSync(home);
  fs.copyFileSync(userSettingsFile(), path.join(home, SETTINGS_FILE));
  return home;
}

export function environmentIn(site: Site, cwd: string): NodeJS.ProcessEnv {
  const inward = (value = ""): string =>
    value
      .split(path.delimiter)
      .map((part) => site.inward(part))
      .join(path.delimiter);
  const kept = Object.entries(process.env).filter(([name]) => !GIT_PLACES.includes(name));
  const env: NodeJS.ProcessEnv = Object.fromEntries(kept.map(([name, value]) => [name, inward(value)]));
  // Cargo would later take what was built from a plan for the project's own build.
  const cargoTarget = process.env.CARGO_TARGET_DIR;
  if (cargoTarget && !isInside(site.root, path.resolve(cwd, cargoTarget)))
    env.CARGO_TARGET_DIR = path.join(site.folder, "cargo-target");
  return { ...env, PWD: site.seen(cwd), TXEDIT_HOME: nestedHome(site) };
}

/** Each word that is an absolute path into the project then leads into the copy. */
export function commandIn(site: Site, command: Command): Command {
  if (typeof command === "string") return command;
  return command.map((word) =>
    word.replace(FLAG_WITH_VALUE, (_, flag = "", value: string) => flag + site.inward(value)),
  );
}

/** Puts the project's path for the copy's in a stream. A path may be split between two pieces. */
export function outwardStream(site: Site): (piece?: Buffer) => Buffer {
  const copy = Buffer.from(site.copy);
  let held: Buffer = Buffer.alloc(0);
  return (piece) => {
    const bytes = piece ? Buffer.concat([held, piece]) : held;
    let length = piece ? Math.min(copy.length, bytes.length) : 0;
    while (length > 0 && copy.compare(bytes, bytes.length - length, bytes.length, 0, length) !== 0) length--;
    held = bytes.subarray(bytes.length - length);
    return site.outward(bytes.subarray(0, bytes.length - length));
  };
}
