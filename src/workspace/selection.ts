import path from "node:path";
import { TxError } from "../base/error.ts";
import { shortList } from "../base/wording.ts";
import { type Changeset, select, significant, withMovesWhole } from "../change/changeset.ts";
import { pathOrFolderMatcher } from "../tree/glob.ts";
import type { Project } from "../tree/project.ts";
import { relativePath } from "../tree/root.ts";

/** The part of a change to show or land. With nothing set it is all of it. A move stays whole. */
export interface Selection {
  /** Globs, from the current folder. */
  include?: readonly string[];
  exclude?: readonly string[];
  /** Exact paths from the root, as the studio's ticks are. */
  paths?: readonly string[];
}

/** A glob is relative to the current folder; one that matches nothing so is taken as printed, relative to the root. */
function matching(project: Project, glob: string, paths: readonly string[]): string[] {
  const fromCwd = paths.filter(pathOrFolderMatcher([relativePath(project.root, path.resolve(project.cwd, glob))]));
  return fromCwd.length > 0 ? fromCwd : paths.filter(pathOrFolderMatcher([glob]));
}

export function isPartial({ include = [], exclude = [], paths }: Selection): boolean {
  return include.length + exclude.length > 0 || paths !== undefined;
}

/** Those of the root-relative paths that are selected. */
export function selectPaths(project: Project, paths: readonly string[], selection: Selection): string[] {
  const { include = [], exclude = [] } = selection;
  const matchingAny = (globs: readonly string[]): Set<string> =>
    new Set(globs.flatMap((glob) => matching(project, glob, paths)));
  const included = include.length > 0 ? matchingAny(include) : undefined;
  const excluded = matchingAny(exclude);
  const ticked = selection.paths && new Set(selection.paths);
  return paths.filter((file) => (included?.has(file) ?? true) && (ticked?.has(file) ?? true) && !excluded.has(file));
}

export function selectsAny(project: Project, changes: Changeset, selection: Selection): boolean {
  const paths = significant(changes).map((change) => change.path);
  return selectPaths(project, paths, selection).length > 0;
}

/** Throws when the selection leaves nothing of a change, and notes a glob that matches nothing. */
export function selectChanges(project: Project, changes: Changeset, selection: Selection, notes: string[]): Changeset {
  if (!isPartial(selection) || changes.length === 0) return changes;
  const { include = [], exclude = [] } = selection;
  const paths = significant(changes).map((change) => change.path);
  // Excluding either end of a move excludes both, as including either end includes both.
  const excluded = withMovesWhole(
    changes,
    exclude.flatMap((glob) => matching(project, glob, paths)),
  );
  const chosen = new Set(selectPaths(project, paths, selection).filter((file) => !excluded.has(file)));
  if (chosen.size === 0) {
    const chooser = selection.paths ? "the chosen paths are" : "--include and --exclude leave";
    throw new TxError(
      "NO_MATCH",
      `${chooser} none of the changed files`,
      `The changed files are: ${shortList(paths)}.`,
    );
  }
  const idle = [...include, ...exclude].filter((glob) => matching(project, glob, paths).length === 0);
  if (idle.length > 0) notes.push(`no changed file matches ${shortList(idle)}`);
  return select(changes, (file) => chosen.has(file));
}
