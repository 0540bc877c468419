// git's settings, as git-config(1) describes them. Starting git, or loading libgit2, would cost more than a small edit.
import os from "node:os";
import path from "node:path";
import { type GitFolders, readIfAllowed } from "./git-folder.ts";
import { gitGlob } from "./ignore-patterns.ts";
import { realPathOfNearest } from "./real-path.ts";

/** The key's section and name are in lower case, as in `core.ignorecase`. */
type Setting = readonly [key: string, value: string];

const SECTION = /\[(?<section>[\w.-]+)(?:[ \t]+"(?<subsection>(?:[^"\\\n]|\\.)*)")?\]/;
const VARIABLE = /(?<name>[a-z][a-z\d-]*)[ \t]*(?:=(?<value>(?:"(?:[^"\\\n]|\\[^])*"|\\[^]|[^"\\#;\n])*))?/;
/** What is neither is a comment or a mistake, and is skipped to the end of its line. */
const ITEM = new RegExp(`${SECTION.source}|${VARIABLE.source}|\\S.*`, "gi");
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", b: "\b", "\n": "" };

function unquote(value: string): string {
  return value
    .replace(/^(?:[ \t]|\\\n)+|[ \t]+$/g, "")
    .replace(/\\([^])|"/g, (_, escaped: string = "") => ESCAPES[escaped] ?? escaped);
}

function* settingsIn(text: string): Generator<Setting> {
  let prefix = "";
  for (const { groups } of text.replaceAll("\r\n", "\n").matchAll(ITEM)) {
    const { section, subsection, name, value = "true" } = groups!;
    if (section) prefix = `${section.toLowerCase()}.`;
    if (subsection !== undefined) prefix += `${subsection.replace(/\\(.)/g, "$1")}.`;
    if (name) yield [prefix + name.toLowerCase(), unquote(value)];
  }
}

function* settingsInEnvironment(): Generator<Setting> {
  const { env } = process;
  for (let index = 0; index < Number(env.GIT_CONFIG_COUNT) && env[`GIT_CONFIG_KEY_${index}`]; index++) {
    const key = env[`GIT_CONFIG_KEY_${index}`]!.replace(/^[^.]*|[^.]*$/g, (part) => part.toLowerCase());
    yield [key, env[`GIT_CONFIG_VALUE_${index}`] ?? ""];
  }
}

export function isTrue(value = ""): boolean {
  return /^(?:true|yes|on|[-+]?0*[1-9]\d*[kmg]?)$/i.test(value);
}

/** The file that a setting's value names. */
export function pathFromSetting(folder: string, value: string): string {
  return value.startsWith("~/") ? path.join(os.homedir(), value.slice(1)) : path.resolve(folder, value);
}

export function userGitFile(name: string): string {
  return path.join(process.env.XDG_CONFIG_HOME || path.join(os.homedir(), ".config"), "git", name);
}

/** Whether the condition of an [includeIf] in `file` holds. As in git, one of an unknown kind does not. */
function holds(condition: string, file: string, { git }: GitFolders): boolean {
  const [, kind, given] = /^(gitdir|gitdir\/i|onbranch):(.*)$/s.exec(condition) ?? [];
  if (given === undefined) return false;
  const withSlashes = (folder: string): string => folder.replaceAll(path.sep, "/");
  const asGlob = (folder: string): string => withSlashes(folder).replace(/[*?[\\]/g, "\\$&");
  let glob = given.replace(/\/$/, "/**");
  if (kind === "onbranch") {
    const branch = /^ref: refs\/heads\/(.*)/.exec(readIfAllowed(path.join(git, "HEAD")) ?? "")?.[1];
    return branch !== undefined && gitGlob(glob)(branch);
  }
  if (glob.startsWith("~/")) glob = asGlob(realPathOfNearest(os.homedir())) + glob.slice(1);
  else if (glob.startsWith("./")) glob = asGlob(path.dirname(realPathOfNearest(file))) + glob.slice(1);
  else if (!path.isAbsolute(glob)) glob = `**/${glob}`;
  return [git, realPathOfNearest(git)].map(withSlashes).some(gitGlob(glob, kind === "gitdir/i"));
}

function systemAndUserFiles(): string[] {
  const { GIT_CONFIG_NOSYSTEM, GIT_CONFIG_SYSTEM, GIT_CONFIG_GLOBAL, ProgramFiles } = process.env;
  const installed = process.platform === "win32" ? `${ProgramFiles}/Git` : "";
  const system = isTrue(GIT_CONFIG_NOSYSTEM) ? [] : [GIT_CONFIG_SYSTEM ?? `${installed}/etc/gitconfig`];
  if (GIT_CONFIG_GLOBAL !== undefined) return [...system, GIT_CONFIG_GLOBAL];
  return [...system, userGitFile("config"), path.join(os.homedir(), ".gitconfig")];
}

/** The last value of each setting in a repository. */
export function readGitConfig(folders: GitFolders): ReadonlyMap<string, string> {
  const config = new Map<string, string>();
  const reading = new Set<string>();
  const take = (settings: Iterable<Setting>, file: string): void => {
    for (const [key, value] of settings) {
      config.set(key, value);
      const condition = /^includeif\.(.*)\.path$/s.exec(key)?.[1];
      const includes = condition === undefined ? key === "include.path" : holds(condition, file, folders);
      if (includes) read(pathFromSetting(path.dirname(file), value));
    }
  };
  const read = (file: string): void => {
    const text = file.includes("\0") ? undefined : readIfAllowed(file);
    const real = text && realPathOfNearest(file);
    if (!real || reading.has(real)) return;
    reading.add(real);
    take(settingsIn(text), file);
    reading.delete(real);
  };
  systemAndUserFiles().forEach(read);
  // Only the repository's own file can turn this on.
  config.delete("extensions.worktreeconfig");
  read(path.join(folders.common, "config"));
  if (isTrue(config.get("extensions.worktreeconfig"))) read(path.join(folders.git, "config.worktree"));
  take(settingsInEnvironment(), "");
  return config;
}
