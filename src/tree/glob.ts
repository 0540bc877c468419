import { ancestorsOf } from "../change/changeset.ts";
import { globMatcher } from "./glob-matcher.ts";

/** A path, a glob or a list of them. In a list, a glob that starts with ! takes matches away. */
export type Files = string | readonly string[];

export function isGlob(pattern: string): boolean {
  return /[*?[{]/.test(pattern);
}

/** Matches a path when one of the globs matches it or a folder above it. */
export function pathOrFolderMatcher(globs: readonly string[]): (path: string) => boolean {
  const matchers = globs.map((glob) =>
    glob === "." || glob === "" ? () => true : globMatcher(glob.replace(/\/+$/, "")),
  );
  return (path) => matchers.some((matches) => matches(path) || [...ancestorsOf(path)].some(matches));
}
