import path from "node:path";
import { ancestorsOf, comparePaths } from "../change/changeset.ts";
import { ANOTHER_PROJECT, isLinkedWorktree } from "../tree/git-folder.ts";
import { isGlob, pathOrFolderMatcher } from "../tree/glob.ts";
import { globMatcher } from "../tree/glob-matcher.ts";
import { IgnoreRules } from "../tree/ignore.ts";
import { childPath, isInside, relativePath } from "../tree/root.ts";
import { isTooDeepToEnter, Skipped, TOO_DEEP } from "../tree/unreachable.ts";
import type { Overlay } from "./overlay.ts";

const WORKTREE_REASON = `${ANOTHER_PROJECT} (use -C)`;

function rulesAboveRoot(overlay: Overlay, skipped: Skipped): IgnoreRules {
  return IgnoreRules.of(overlay.project, (file) => {
    const entry = overlay.entry(path.join(overlay.project.root, file));
    return entry.kind === "file" ? skipped.unlessUnreadable(file, () => entry.content.text) : undefined;
  });
}

/** The rules in force just above `top`; undefined when it, or a folder above it, is ignored. */
function rulesAbove(overlay: Overlay, top: string, outermost: IgnoreRules): IgnoreRules | undefined {
  const { root } = overlay.project;
  if (top === root) return outermost;
  const parent = path.dirname(top);
  const has = (name: string): boolean => overlay.entry(childPath(parent, name)).kind !== "absent";
  const rules = rulesAbove(overlay, parent, outermost)?.enter(relativePath(root, parent), has);
  return rules?.ignoredBy(relativePath(root, top), true) === undefined ? rules : undefined;
}

/** The linked worktree below the root that a located folder is, or lies in. It is given from the root. */
function worktreeAround(root: string, folder: string): string | undefined {
  if (folder === root || !isInside(root, folder)) return undefined;
  const relative = relativePath(root, folder);
  return [relative, ...ancestorsOf(relative)].find((one) => isLinkedWorktree(path.join(root, one)));
}

/**
 * The files and symlinks below a located folder that are not ignored, relative to it, at most `depth` names deep.
 * A folder below it that cannot be entered, or is a linked worktree, is left out, with a note.
 */
export function walkFiles(overlay: Overlay, top: string, depth = Infinity): string[] {
  const { root } = overlay.project;
  if (!isInside(root, top) || overlay.entry(top).kind !== "directory" || worktreeAround(root, top)) return [];
  const found: string[] = [];
  const skipped = new Skipped();
  const visit = (folder: string, prefix: string, above: IgnoreRules, left: number): void => {
    const relative = relativePath(root, folder);
    if (isTooDeepToEnter(relative)) return skipped.add(relative, TOO_DEEP);
    if (overlay.entry(folder).kind !== "directory") return skipped.add(relative, "unreachable by its name");
    const names = overlay.list(folder);
    if (relative !== "" && names.has(".git") && isLinkedWorktree(folder)) return skipped.add(relative, WORKTREE_REASON);
    const rules = above.enter(relative, (name) => names.has(name));
    for (const [name, kind] of names) {
      const inner = relative ? `${relative}/${name}` : name;
      if (kind === "unknown" || rules.ignoredBy(inner, kind === "directory") !== undefined) continue;
      if (kind !== "directory") found.push(prefix + name);
      else if (left > 1)
        skipped.unlessUnreadable(inner, () => visit(childPath(folder, name), `${prefix}${name}/`, rules, left - 1));
    }
  };
  const outermost = rulesAboveRoot(overlay, skipped);
  const rules = rulesAbove(overlay, top, outermost);
  if (rules) visit(top, "", rules, depth);
  for (const note of [...skipped.notes(), ...outermost.notes()]) overlay.note(note);
  return found;
}

/** As `walkFiles`, for a folder that the user spelled out, who must hear why a worktree gives nothing. */
function walkNamed(overlay: Overlay, top: string, depth?: number): string[] {
  const worktree = worktreeAround(overlay.project.root, top);
  if (worktree === undefined) return walkFiles(overlay, top, depth);
  const skipped = new Skipped();
  skipped.add(worktree, WORKTREE_REASON);
  for (const note of skipped.notes()) overlay.note(note);
  return [];
}

/** Splits off the leading folders, so that the walk starts as deep as it can. A folder that exists, such as [id], means itself. */
function splitGlob(overlay: Overlay, cwd: string, glob: string): { folder: string; rest: string } {
  let folder = path.isAbsolute(glob) ? path.parse(glob).root : cwd;
  const names = glob.slice(path.parse(glob).root.length).split("/").filter(Boolean);
  const isPlain = (name: string): boolean =>
    !isGlob(name) || overlay.locate(path.join(folder, name)).entry.kind === "directory";
  while (names.length > 1 && isPlain(names[0]!)) folder = path.join(folder, names.shift()!);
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
  if (entry.kind === "directory") return below(absolute, walkNamed(overlay, file));
  if (overlay.locate(absolute, false).entry.kind !== "absent") return [relativePath(cwd, absolute)];
  if (!isGlob(pattern)) return [];
  const { folder, rest } = splitGlob(overlay, cwd, pattern);
  const depth = rest.includes("**") ? Infinity : rest.split("/").length;
  return below(folder, walkNamed(overlay, overlay.locate(folder).file, depth).filter(globMatcher(rest)));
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
