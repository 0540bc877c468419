import { useMemo, useState } from "preact/hooks";
import type { ComparedFile } from "../../workspace/history/comparison.ts";

/** Which files of a plan are to land. */
export interface Ticks {
  isTicked(path: string): boolean;
  /** Unticks the files if all are ticked, and else ticks them. Those that a move ties to them go along. */
  toggle(files: readonly ComparedFile[]): void;
}

/** What is unticked of a plan. The tab keeps it through a reload, and while other plans are looked at. */
function useUnticked(plan: string | undefined): [ReadonlySet<string>, save: (next: ReadonlySet<string>) => void] {
  const [saves, setSaves] = useState(0);
  const name = `unticked ${plan}`;
  const unticked = useMemo(() => new Set<string>(JSON.parse(sessionStorage.getItem(name) ?? "[]")), [name, saves]);
  const save = (next: ReadonlySet<string>): void => {
    sessionStorage.setItem(name, JSON.stringify([...next]));
    setSaves(saves + 1);
  };
  return [unticked, save];
}

function withTied(some: readonly ComparedFile[], all: readonly ComparedFile[]): ComparedFile[] {
  const ties = new Set(some.map(({ tie }) => tie));
  return [...some, ...all.filter(({ tie }) => tie !== undefined && ties.has(tie))];
}

export function useTicks(plan: string | undefined, all: readonly ComparedFile[]): Ticks | undefined {
  const [unticked, save] = useUnticked(plan);
  if (plan === undefined) return undefined;
  return {
    isTicked: (path) => !unticked.has(path),
    toggle(files) {
      const next = new Set(unticked);
      const allTicked = files.every(({ path }) => !unticked.has(path));
      for (const { path } of withTied(files, all)) next[allTicked ? "add" : "delete"](path);
      save(next);
    },
  };
}
