import picomatch from "picomatch";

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
