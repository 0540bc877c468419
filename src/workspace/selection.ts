import path from "node:path";
import { TxError } from "../base/error.ts";
import { shortList } from "../base/wording.ts";
import { type Changeset, select, significant, withMovesWhole } from "../change/changeset.ts";
import { pathOrFolderMatcher } from "../tree/glob.ts";
import type { Project } from "../tree/project.ts";
import { relativePath } from "../tree/root.ts";
import { HunkChoice, type HunkContext, type Parted, parseHunkName, unparted } from "./hunk-choice.ts";

/** The part of a change to show or land. With nothing set it is all of it. A move stays whole. */
export interface Selection {
  /** Globs, from the current folder. */
  include?: readonly string[];
  exclude?: readonly string[];
  /** Exact paths from the root, as the studio's ticks are. */
  paths?: readonly string[];
  /** Each is "PATH:LINE". Only these hunks of their files are chosen, besides the files that the others choose. */
  hunks?: readonly string[];
  excludeHunks?: readonly string[];
}

/** A glob is relative to the current folder; one that matches nothing so is taken as printed, relative to the root. */
function matching(project: Project, glob: string, paths: readonly string[]): string[] {
  const fromCwd = paths.filter(pathOrFolderMatcher([relativePath(project.root, path.resolve(project.cwd, glob))]));
  return fromCwd.length > 0 ? fromCwd : paths.filter(pathOrFolderMatcher([glob]));
}

export function namesHunks({ hunks = [], excludeHunks = [] }: Selection): boolean {
  return hunks.length + excludeHunks.length > 0;
}

export function isPartial(selection: Selection): boolean {
  const { include = [], exclude = [], paths } = selection;
  return include.length + exclude.length > 0 || paths !== undefined || namesHunks(selection);
}

/** Those of the root-relative paths that are selected. */
export function selectPaths(project: Project, paths: readonly string[], selection: Selection): string[] {
  const { include = [], exclude = [], hunks = [] } = selection;
  const matchingAny = (globs: readonly string[]): Set<string> =>
    new Set(globs.flatMap((glob) => matching(project, glob, paths)));
  const included = include.length > 0 ? matchingAny(include) : undefined;
  const excluded = matchingAny(exclude);
  const ticked = selection.paths && new Set(selection.paths);
  const withHunks = new Set(hunks.map((given) => parseHunkName(project, given, paths, selection).path));
  const isOnlyHunks = hunks.length > 0 && !included && !ticked;
  const isWhole = (file: string): boolean =>
    !isOnlyHunks && (included?.has(file) ?? true) && (ticked?.has(file) ?? true);
  return paths.filter((file) => (withHunks.has(file) || isWhole(file)) && !excluded.has(file));
}

export function selectsAny(project: Project, changes: Changeset, selection: Selection): boolean {
  const paths = significant(changes).map((change) => change.path);
  return selectPaths(project, paths, selection).length > 0;
}

function chooserOf(selection: Selection): string {
  if (namesHunks(selection)) return "the chosen paths and hunks leave";
  return selection.paths ? "the chosen paths are" : "--include and --exclude leave";
}

/** `emptied` are the files whose every hunk is excluded. */
function selectFiles(
  project: Project,
  changes: Changeset,
  selection: Selection,
  notes: string[],
  emptied: readonly string[],
): Changeset {
  if (!isPartial(selection)) return changes;
  const { include = [], exclude = [] } = selection;
  const paths = significant(changes).map((change) => change.path);
  // Excluding either end of a move excludes both, as including either end includes both.
  const excluded = withMovesWhole(changes, [...emptied, ...exclude.flatMap((glob) => matching(project, glob, paths))]);
  const chosen = new Set(selectPaths(project, paths, selection).filter((file) => !excluded.has(file)));
  if (chosen.size === 0) {
    throw new TxError(
      "NO_MATCH",
      `${chooserOf(selection)} none of the changed files`,
      `The changed files are: ${shortList(paths)}.`,
    );
  }
  const idle = [...include, ...exclude].filter((glob) => matching(project, glob, paths).length === 0);
  if (idle.length > 0) notes.push(`no changed file matches ${shortList(idle)}`);
  return select(changes, (file) => chosen.has(file));
}

/** As `selectChanges`, and tells which files it has split into hunks. */
export function selectParts(
  project: Project,
  changes: Changeset,
  selection: Selection,
  notes: string[],
  context: HunkContext = {},
): Parted {
  if (changes.length === 0) return unparted(changes);
  if (!namesHunks(selection) && !context.partly?.size)
    return unparted(selectFiles(project, changes, selection, notes, []));
  const choice = new HunkChoice(project, changes, selection, context);
  return choice.narrow(selectFiles(project, changes, selection, notes, choice.emptied));
}

/** Throws when the selection leaves nothing of a change, and notes a glob that matches nothing. */
export function selectChanges(
  project: Project,
  changes: Changeset,
  selection: Selection,
  notes: string[],
  context?: HunkContext,
): Changeset {
  return selectParts(project, changes, selection, notes, context).changes;
}
