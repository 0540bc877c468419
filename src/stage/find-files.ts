import path from "node:path";
import { comparePaths } from "../change/changeset.ts";
import { globMatcher, isGlob, pathOrFolderMatcher } from "../tree/glob.ts";
import { IgnoreRules } from "../tree/ignore.ts";
import { childPath, isInside, relativePath } from "../tree/root.ts";
import type { Overlay } from "./overlay.ts";

function rulesInside(overlay: Overlay, above: IgnoreRules, folder: string): IgnoreRules {
  return above.enter(
    relativePath(overlay.project.root, folder),
    (name) => overlay.entry(childPath(folder, name)).kind !== "absent",
  );
}

/** The rules in force just above `folder`; undefined when it, or a folder above it, is ignored. */
function rulesAbove(overlay: Overlay, folder: string): IgnoreRules | undefined {
  const { root } = overlay.project;
  if (folder === root) {
    return IgnoreRules.of(overlay.project, (file) => {
      const entry = overlay.entry(path.join(root, file));
      return entry.kind === "file" ? entry.content.text : undefined;
    });
  }
  const above = rulesAbove(overlay, path.dirname(folder));
  const rules = above && rulesInside(overlay, above, path.dirname(folder));
  return rules?.ignoredBy(relativePath(root, folder), true) === undefined ? rules : undefined;
}

/** The files and symlinks below a located folder that are not ignored, relative to it, at most `depth` names deep. */
export function walkFiles(overlay: Overlay, top: string, depth = Infinity): string[] {
  const { root } = overlay.project;
  const found: string[] = [];
  const visit = (folder: string, prefix: string, above: IgnoreRules, left: number): void => {
    const names = overlay.list(folder);
    const relative = relativePath(root, folder);
    const rules = above.enter(relative, (name) => names.has(name));
    for (const [name, kind] of names) {
      if (
        kind === "unknown" ||
        rules.ignoredBy(relative ? `${relative}/${name}` : name, kind === "directory") !== undefined
      )
        continue;
      if (kind !== "directory") found.push(prefix + name);
      else if (left > 1) visit(childPath(folder, name), `${prefix}${name}/`, rules, left - 1);
    }
  };
  const rules = isInside(root, top) && overlay.entry(top).kind === "directory" ? rulesAbove(overlay, top) : undefined;
  if (rules) visit(top, "", rules, depth);
  return found;
}

/** Splits off the leading folders, so that the walk starts as deep as it can. A folder that exists, such as [id], means itself. */
function splitGlob(overlay: Overlay, cwd: string, glob: string): { folder: string; rest: string } {
  let folder = path.isAbsolute(glob) ? path.parse(glob).root : cwd;
  const names = glob.slice(path.parse(glob).root.length).split("/").filter(Boolean);
  while (
    names.length > 1 &&
    (!isGlob(names[0]!) || overlay.locate(path.join(folder, names[0]!)).entry.kind === "directory")
  )
    folder = path.join(folder, names.shift()!);
  return { folder, rest: names.join("/") };
}

function expand(overlay: Overlay, cwd: string, pattern: string): string[] {
  const absolute = path.resolve(cwd, pattern);
  const below = (folder: string, files: string[]): string[] => {
    const prefix = relativePath(cwd, folder);
    if (prefix.startsWith("..")) return files.map((file) => relativePath(cwd, path.join(folder, file)));
    return prefix === "" ? files : files.map((file) => `${prefix}/${file}`);
  };
  const { file, entry } = overlay.locate(absolute);
  if (entry.kind === "directory") return below(absolute, walkFiles(overlay, file));
  if (overlay.locate(absolute, false).entry.kind !== "absent") return [relativePath(cwd, absolute)];
  if (!isGlob(pattern)) return [];
  const { folder, rest } = splitGlob(overlay, cwd, pattern);
  const depth = rest.includes("**") ? Infinity : rest.split("/").length;
  return below(folder, walkFiles(overlay, overlay.locate(folder).file, depth).filter(globMatcher(rest)));
}

/** Sorted paths, relative to `cwd`. A path that exists means itself, ignored or not; a folder means the files below it. */
export function findFiles(overlay: Overlay, cwd: string, patterns: readonly string[]): string[] {
  const isExclusion = (pattern: string): boolean =>
    pattern.startsWith("!") && overlay.locate(path.resolve(cwd, pattern), false).entry.kind === "absent";
  const excluded = pathOrFolderMatcher(
    patterns.filter(isExclusion).map((pattern) => path.posix.normalize(pattern.slice(1))),
  );
  const found = patterns.filter((pattern) => !isExclusion(pattern)).flatMap((pattern) => expand(overlay, cwd, pattern));
  return [...new Set(found)].filter((file) => !excluded(file)).sort(comparePaths);
}
