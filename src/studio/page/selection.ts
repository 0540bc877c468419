import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Subject } from "../../workspace/history/comparison.ts";
import type { LogEntry } from "../../workspace/history/inspect.ts";
import type { Timeline } from "../../workspace/history/timeline.ts";

/** Stands for the files as they are on disk, after the newest step. */
export const NOW = "now";
const PLAY_STEP_MS = 1100;

export interface Selection {
  id: string | undefined;
  /** Undefined for NOW. */
  entry: LogEntry | undefined;
  /** The other end of a comparison. */
  pinned: string | undefined;
  subject: Subject | undefined;
  /** From the oldest moment, which is 0; NOW and plans come after the newest. */
  position: number;
  isPlaying: boolean;
  select(id: string | undefined): void;
  seek(position: number): void;
  /** Moves in the list as drawn: plans, NOW, then the moments. */
  move(by: number): void;
  pin(id: string | undefined): void;
  setPlaying(isPlaying: boolean): void;
}

/** What is being looked at. It follows new steps only while it rests on the newest, and never leaves a plan that is being read. */
export function useSelection({ pending, moments }: Timeline): Selection {
  const [chosen, setChosen] = useState<string>();
  const [pinnedId, pin] = useState<string>();
  const [isPlaying, setPlaying] = useState(false);
  const listed = useMemo(
    () => [...pending.map(({ id }) => id), ...(moments.length > 0 ? [NOW] : []), ...moments.map(({ id }) => id)],
    [pending, moments],
  );
  const newest = moments[0]?.id;
  const lastNewest = useRef(newest);
  const follows = chosen !== undefined && chosen === lastNewest.current && pinnedId === undefined;
  const id = follows ? newest : chosen !== undefined && listed.includes(chosen) ? chosen : (pending[0]?.id ?? newest);
  useEffect(() => {
    lastNewest.current = newest;
    setChosen((current) => (current === chosen ? id : current));
  }, [id, newest]);

  const entry = pending.find((plan) => plan.id === id) ?? moments.find((moment) => moment.id === id);
  const positionOf = (wanted: string | undefined): number =>
    moments.length - moments.findIndex((moment) => moment.id === wanted) - 1;
  const position = positionOf(id);
  const pinned = pinnedId !== undefined && listed.includes(pinnedId) && entry?.kind !== "plan" ? pinnedId : undefined;
  const goTo = (to: number): void => setChosen(moments[moments.length - 1 - Math.max(0, to)]?.id ?? NOW);

  useEffect(() => {
    if (!isPlaying) return undefined;
    if (position >= moments.length - 1) return setPlaying(false);
    const timer = setTimeout(() => goTo(position + 1), PLAY_STEP_MS);
    return () => clearTimeout(timer);
  }, [isPlaying, position]);

  function subjectOf(): Subject | undefined {
    if (id === undefined) return undefined;
    if (pinned === undefined || pinned === id) return id === NOW ? { from: newest! } : { id };
    const [from, to] = position < positionOf(pinned) ? [id, pinned] : [pinned, id];
    return { from, to: to === NOW ? undefined : to };
  }

  function select(next: string | undefined): void {
    setPlaying(false);
    setChosen(next);
  }

  return {
    id,
    entry,
    pinned,
    position,
    isPlaying,
    pin,
    select,
    subject: subjectOf(),
    seek(to) {
      setPlaying(false);
      goTo(to);
    },
    move: (by) => select(listed[listed.indexOf(id!) + by] ?? id),
    setPlaying(play) {
      if (play && position >= moments.length - 1) goTo(0);
      setPlaying(play && moments.length > 1);
    },
  };
}
