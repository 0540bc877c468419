import path from "node:path";
import { TxError } from "../base/error.ts";
import { shortList } from "../base/wording.ts";
import { type Changeset, select, significant, withMovesWhole } from "../change/changeset.ts";
import { pathOrFolderMatcher } from "../tree/glob.ts";
import type { Project } from "../tree/project.ts";
import { relativePath } from "../tree/root.ts";
import type { FilterOptions } from "./options.ts";

/** A glob is relative to the current folder; one that matches nothing so is taken as printed, relative to the root. */
function matching(project: Project, glob: string, paths: readonly string[]): string[] {
  const fromCwd = paths.filter(pathOrFolderMatcher([relativePath(project.root, path.resolve(project.cwd, glob))]));
  return fromCwd.length > 0 ? fromCwd : paths.filter(pathOrFolderMatcher([glob]));
}

export function isFiltered({ include = [], exclude = [] }: FilterOptions): boolean {
  return include.length + exclude.length > 0;
}

/** The root-relative paths that the filters let through. */
export function chosenPaths(
  project: Project,
  paths: readonly string[],
  { include = [], exclude = [] }: FilterOptions,
): string[] {
  const excluded = new Set(exclude.flatMap((glob) => matching(project, glob, paths)));
  const included =
    include.length === 0 ? paths : [...new Set(include.flatMap((glob) => matching(project, glob, paths)))];
  return included.filter((file) => !excluded.has(file));
}

/** Throws when the filters leave nothing of a change, and notes a glob that matches nothing. */
export function filterChanges(
  project: Project,
  changes: Changeset,
  options: FilterOptions,
  notes: string[],
): Changeset {
  if (!isFiltered(options) || changes.length === 0) return changes;
  const paths = significant(changes).map((change) => change.path);
  // Excluding either end of a move excludes both, as including either end includes both.
  const excluded = withMovesWhole(
    changes,
    (options.exclude ?? []).flatMap((glob) => matching(project, glob, paths)),
  );
  const chosen = new Set(chosenPaths(project, paths, options).filter((file) => !excluded.has(file)));
  if (chosen.size === 0)
    throw new TxError(
      "NO_MATCH",
      "--include and --exclude leave none of the changed files",
      `The changed files are: ${shortList(paths)}.`,
    );
  const idle = [...(options.include ?? []), ...(options.exclude ?? [])].filter(
    (glob) => matching(project, glob, paths).length === 0,
  );
  if (idle.length > 0) notes.push(`no changed file matches ${shortList(idle)}`);
  return select(changes, (file) => chosen.has(file));
}
