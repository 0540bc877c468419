import picomatch from "picomatch";
import { ancestorsOf } from "../change/changeset.ts";

/** A path, a glob or a list of them. In a list, a glob that starts with ! takes matches away. */
export type Files = string | readonly string[];

/** The one dialect: `*` stays in one folder, `**` crosses folders, dotfiles match. Paths have forward slashes. */
export function globMatcher(glob: string): (path: string) => boolean {
  if (glob === "") return () => false;
  // Parentheses name folders in many web frameworks, so they are literal here.
  const matches = picomatch.makeRe(glob.replace(/(?<!\\)[()|]/g, "\\$&"), {
    dot: true,
    nonegate: true,
    posix: true,
    windows: false,
  });
  const acrossLineBreaks = new RegExp(matches.source, "s");
  return (path) => path === glob || acrossLineBreaks.test(path);
}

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
