/** Sorted paths in one string, each ended by a NUL. It is searched as it is, so a long one costs nothing to load. */
export type PathList = string;

const END = "\0";

/** git on macOS composes the accents that the disk may keep apart. */
function comparable(path: string, ignoreCase: boolean): string {
  return (ignoreCase ? path.toLowerCase() : path).normalize();
}

/** A path that ends with a slash stands for a folder. */
export function toPathList(paths: readonly string[], ignoreCase: boolean): PathList {
  return paths
    .map((path) => comparable(path, ignoreCase) + END)
    .sort()
    .join("");
}

/** Whether the list has this file, or this folder or something in it. */
export function holdsPath(list: PathList, path: string, isFolder: boolean, ignoreCase: boolean): boolean {
  const wanted = comparable(path, ignoreCase) + (isFolder ? "/" : END);
  // Both always stand at the start of a path.
  let low = 0;
  let high = list.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const start = middle === 0 ? 0 : list.lastIndexOf(END, middle - 1) + 1;
    const next = list.indexOf(END, start) + 1 || list.length;
    if (list.slice(start, next) < wanted) low = next;
    else high = start;
  }
  return list.startsWith(wanted, low);
}
