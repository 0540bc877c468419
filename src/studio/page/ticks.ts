import { useMemo, useState } from "preact/hooks";
import type { ComparedFile } from "../../workspace/history/comparison.ts";

/** Which files and hunks of a plan are to land. A hunk goes by the line that names it. */
export interface Ticks {
  /** Whether all of the file is ticked. */
  isTicked(file: ComparedFile): boolean;
  /** Where only some of the file is ticked: those hunks, less the ones that have landed. */
  tickedHunks(file: ComparedFile): number[];
  /** Unticks the files if all are ticked, and else ticks them. Those that a move ties to them go along. */
  toggle(files: readonly ComparedFile[]): void;
  /** `waiting` are all the file's hunks that have not landed. */
  toggleHunk(file: ComparedFile, hunk: number, waiting: readonly number[]): void;
}

/** For each file that is not ticked whole, the hunks of it that are. */
type Exceptions = ReadonlyMap<string, readonly number[]>;

/** The tab keeps a plan's ticks through a reload, and while other plans are looked at. */
function useExceptions(plan: string | undefined): [Exceptions, save: (next: Exceptions) => void] {
  const [saves, setSaves] = useState(0);
  const name = `ticks of ${plan}`;
  const exceptions = useMemo(
    (): Exceptions => new Map(JSON.parse(sessionStorage.getItem(name) ?? "[]")),
    [name, saves],
  );
  const save = (next: Exceptions): void => {
    sessionStorage.setItem(name, JSON.stringify([...next]));
    setSaves(saves + 1);
  };
  return [exceptions, save];
}

function withTied(some: readonly ComparedFile[], all: readonly ComparedFile[]): ComparedFile[] {
  const ties = new Set(some.map(({ tie }) => tie));
  return [...some, ...all.filter(({ tie }) => tie !== undefined && ties.has(tie))];
}

export function useTicks(plan: string | undefined, all: readonly ComparedFile[]): Ticks | undefined {
  const [exceptions, save] = useExceptions(plan);
  if (plan === undefined) return undefined;
  const isTicked = ({ path }: ComparedFile): boolean => !exceptions.has(path);
  const tickedHunks = ({ path, doneHunks }: ComparedFile): number[] =>
    exceptions.get(path)?.filter((hunk) => !doneHunks?.includes(hunk)) ?? [];

  function toggle(files: readonly ComparedFile[]): void {
    const next = new Map(exceptions);
    const wereTicked = files.every(isTicked);
    for (const { path } of withTied(files, all)) {
      if (wereTicked) next.set(path, []);
      else next.delete(path);
    }
    save(next);
  }

  function toggleHunk(file: ComparedFile, hunk: number, waiting: readonly number[]): void {
    const before = isTicked(file) ? waiting : tickedHunks(file);
    const after = before.includes(hunk) ? before.filter((other) => other !== hunk) : [...before, hunk];
    const next = new Map(exceptions).set(file.path, after);
    if (after.length === waiting.length) next.delete(file.path);
    save(next);
  }

  return { isTicked, tickedHunks, toggle, toggleHunk };
}

export function hasTick(ticks: Ticks, file: ComparedFile): boolean {
  return ticks.isTicked(file) || ticks.tickedHunks(file).length > 0;
}

/** The ticks, as an action names them. */
export function tickedPart(ticks: Ticks, waiting: ComparedFile[]): { whole: ComparedFile[]; hunks: string[] } {
  return {
    whole: waiting.filter(ticks.isTicked),
    hunks: waiting.flatMap((file) => ticks.tickedHunks(file).map((hunk) => `${file.path}:${hunk}`)),
  };
}
