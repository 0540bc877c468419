/** The files of the project that must load before a file can. */
export type LoadedBy = (file: string) => readonly string[];

export function shortestWay(loadedBy: LoadedBy, starts: readonly string[], goal: string): string[] | undefined {
  const ways = new Map(starts.map((file) => [file, [file]]));
  for (const [file, way] of ways) {
    if (file === goal) return way;
    for (const next of loadedBy(file)) if (!ways.has(next)) ways.set(next, [...way, next]);
  }
  return undefined;
}

/** A cycle through `target` that needs an import which is new. `before` has what each edited file used to load. */
export function newCycle(
  loadedBy: LoadedBy,
  target: string,
  before: ReadonlyMap<string, readonly string[]>,
): string[] | undefined {
  const isNew = (file: string, loaded: string): boolean => before.get(file)?.includes(loaded) === false;
  const added = loadedBy(target).filter((loaded) => isNew(target, loaded));
  const back = shortestWay(loadedBy, added, target);
  if (back) return [target, ...back];
  for (const file of before.keys()) {
    const way = isNew(file, target) && loadedBy(file).includes(target) && shortestWay(loadedBy, [target], file);
    if (way) return [...way, target];
  }
  return undefined;
}
