// What an ignored folder is for, told from its name and from the marks that tools leave in it.
import fs from "node:fs";
import path from "node:path";
import { readIfAllowed } from "../tree/git-folder.ts";
import type { Project } from "../tree/project.ts";

const PYTHON_ENVIRONMENT_MARK = "pyvenv.cfg";
/** See https://bford.info/cachedir/. */
const CACHE_MARK = "CACHEDIR.TAG";
const CACHES = new Set(["target", ".cache", ".build", ".zig-cache", ".dart_tool", "dist-newstyle", ".stack-work"]);
const OUTPUTS = /^(dist|build|_build|out|output|obj|bin|lib|coverage|site|_site|\.output|(cmake-)?build[-_.].*)$/;
/** Where tools keep their caches among the packages. */
const CACHES_AMONG_PACKAGES = new Set([".cache", ".vite", ".vite-temp", ".vitest", "__pycache__"]);

export function isPythonEnvironment(folder: string): boolean {
  return fs.existsSync(path.join(folder, PYTHON_ENVIRONMENT_MARK));
}

export function holdsPackages(folder: string): boolean {
  return path.basename(folder) === "node_modules" || isPythonEnvironment(folder);
}

/** A folder whose tool checks for itself whether what it holds is still good. */
export function isCache({ settings }: Project, folder: string): boolean {
  const name = path.basename(folder);
  const isNamed = CACHES.has(name) || settings.generatedFolders.includes(name);
  return !holdsPackages(folder) && (isNamed || fs.existsSync(path.join(folder, CACHE_MARK)));
}

export function isCacheAmongPackages(name: string): boolean {
  return CACHES_AMONG_PACKAGES.has(name);
}

/** A folder that builds write to, which must therefore never be shared with the project. */
export function isOutput(folder: string): boolean {
  return OUTPUTS.test(path.basename(folder));
}

/** Many tools put a .gitignore into their own folder, so that the project needs no rule for it. */
export function ignoresItself(folder: string): boolean {
  return /^\*\r?$/m.test(readIfAllowed(path.join(folder, ".gitignore")) ?? "") && hasMark(folder);
}

function hasMark(folder: string): boolean {
  return isPythonEnvironment(folder) || fs.existsSync(path.join(folder, CACHE_MARK));
}
