import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Subject } from "../../workspace/history/comparison.ts";
import type { LogEntry } from "../../workspace/history/inspect.ts";
import type { Timeline } from "../../workspace/history/timeline.ts";
import { type Address, readAddress, writeAddress } from "./address.ts";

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

function listedIds(pending: readonly LogEntry[], moments: readonly LogEntry[]): string[] {
  return [...pending.map(({ id }) => id), ...(moments.length > 0 ? [NOW] : []), ...moments.map(({ id }) => id)];
}

/** From the oldest moment, which is 0. Anything that is no moment comes after the newest. */
export function positionOf(moments: readonly LogEntry[], id: string | undefined): number {
  return moments.length - 1 - moments.findIndex((moment) => moment.id === id);
}

function subjectOf(
  moments: readonly LogEntry[],
  id: string | undefined,
  pinned: string | undefined,
): Subject | undefined {
  if (id === undefined) return undefined;
  if (pinned === undefined || pinned === id) return id === NOW ? { now: true } : { id };
  const between = (from: string, to: string): Subject => ({ from, to: to === NOW ? undefined : to });
  return positionOf(moments, id) < positionOf(moments, pinned) ? between(id, pinned) : between(pinned, id);
}

/** An undo leaves the reader at the step that it took back, and a snapshot that found nothing has nothing to read. */
function isWorthFollowing({ kind, files, reverses }: LogEntry): boolean {
  return reverses === null && (kind !== "snapshot" || files > 0);
}

/** Keeps the address in step with the selection, both ways. */
function useAddress({ step, pinned }: Address, goTo: (address: Address) => void): void {
  useLayoutEffect(() => writeAddress({ step, pinned }), [step, pinned]);
  useLayoutEffect(() => {
    const onChange = (): void => goTo(readAddress());
    addEventListener("hashchange", onChange);
    return () => removeEventListener("hashchange", onChange);
  }, []);
}

/** What is being looked at. It follows new steps only while it rests on the newest, and never leaves a plan. */
export function useSelection({ pending, dropped, moments }: Timeline): Selection {
  const [chosen, setChosen] = useState(readAddress().step);
  const [pinnedId, pin] = useState(readAddress().pinned);
  const [isPlaying, setPlaying] = useState(false);
  const plans = useMemo(() => [...pending, ...dropped], [pending, dropped]);
  const listed = useMemo(() => listedIds(plans, moments), [plans, moments]);
  const ifListed = (id: string | undefined): string | undefined => listed.find((other) => other === id);
  const newest = moments[0]?.id;
  const lastNewest = useRef(newest);
  const restsOnNewest = chosen !== undefined && chosen === lastNewest.current && pinnedId === undefined;
  const follows = restsOnNewest && moments[0] !== undefined && isWorthFollowing(moments[0]);
  const id = follows ? newest : (ifListed(chosen) ?? pending[0]?.id ?? newest);
  useEffect(() => {
    lastNewest.current = newest;
    setChosen((current) => (current === chosen ? id : current));
  }, [id, newest]);

  const entry = plans.find((plan) => plan.id === id) ?? moments.find((moment) => moment.id === id);
  const position = positionOf(moments, id);
  const pinned = entry?.kind === "plan" ? undefined : ifListed(pinnedId);
  useAddress({ step: id, pinned }, (address) => {
    select(address.step);
    pin(address.pinned);
  });
  const idAt = (to: number): string => moments[moments.length - 1 - Math.max(0, to)]?.id ?? NOW;
  const isAtEnd = position >= moments.length - 1;

  useEffect(() => {
    if (!isPlaying) return undefined;
    if (isAtEnd) return setPlaying(false);
    const timer = setTimeout(() => setChosen(idAt(position + 1)), PLAY_STEP_MS);
    return () => clearTimeout(timer);
  }, [isPlaying, position]);

  function select(next: string | undefined): void {
    setPlaying(false);
    setChosen(next);
  }

  function play(plays: boolean): void {
    if (plays && isAtEnd) setChosen(idAt(0));
    setPlaying(plays && moments.length > 1);
  }

  const seek = (to: number): void => select(idAt(to));
  const move = (by: number): void => select(listed[listed.indexOf(id!) + by] ?? id);
  const subject = subjectOf(moments, id, pinned);
  return { id, entry, pinned, subject, position, isPlaying, select, seek, move, pin, setPlaying: play };
}
