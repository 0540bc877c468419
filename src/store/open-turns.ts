import type { GitState } from "../tree/git-state.ts";
import type { Store } from "./store.ts";

/**
 * What a turn answers for:
 * - "tool windows": what changed while its tools ran. Its hooks report each tool before and after.
 * - "tool starts": the same, for hooks of the first release, which report only that some tools begin.
 * - "everything": all that changed between its ends, as for `wrap`, MCP's `turn` and the library.
 */
export type Coverage = "tool windows" | "tool starts" | "everything";

/** One look at the disk, taken at an event of a turn. */
export interface Look {
  /** Milliseconds since 1970, raised where needed so that no two looks share a time and their order holds. */
  at: number;
  /** The newest step then. */
  seq: number;
  tree: string;
  /** Set when only these paths were looked at. The rest of `tree` is then from an earlier look. */
  only?: string[];
}

/** One call of a tool. Its times are those of looks. */
export interface ToolCall {
  /** Pairs the event before the call with the one after it. */
  key?: string;
  subagent?: string;
  /** The paths that it named. A shell command or an unknown tool names none, and may write anything. */
  paths: string[];
  background?: boolean;
  /** git's HEAD when a command began. */
  head?: string | null;
  began: number;
  /** When it said that it had ended. */
  ended?: number;
  /** When its agent next began something. A call that fails may never report its end, and this then stands in. */
  overtaken?: number;
}

/** The time in which one session may have written some paths, or with none listed, any path. */
export interface Window {
  session?: string;
  paths: string[];
  from: number;
  /** Missing while the tool may still be running. */
  to?: number;
  /** The tool never reported its end. */
  isGuessed?: boolean;
  /** A tool that names a file and is not heard of again is taken to write that file once. */
  writesOnce?: boolean;
}

/** A turn that has begun. It becomes a step, with this id, when it ends. */
export interface OpenTurn {
  id: string;
  /** The snapshot that it began at. Every later step happened during the turn. */
  start: string;
  /** That snapshot's tree, with each ignored file that a tool has named filled in as it was just before. */
  base: string;
  session?: string;
  message?: string;
  coverage: Coverage;
  /** The process that will end it, as `wrap` does. */
  holder?: number;
  git?: GitState;
  calls: ToolCall[];
  /** Every look since it began, whichever session took it. The first is its start. */
  looks: Look[];
  /** The time of its own newest event. */
  lastSign: number;
  /** The windows of other sessions' turns that have ended meanwhile. */
  foreign: Window[];
}

/** An open turn as format 1 stored it. */
interface FirstTurn extends Pick<OpenTurn, "id" | "start" | "base" | "session" | "message" | "holder"> {
  claimed: string[];
  foreign: string[];
  latest: { tree: string; seq: number; time: number };
  began?: number;
}

const FACT = "open turns";
/** The turn that stopped last, as it was while open, in case a system's prompt carries it on. */
export const LAST_STOPPED = "last stopped turn";

/** Oldest first; at most one for each session. */
export function openTurns(store: Store): OpenTurn[] {
  return store.fact<OpenTurn[]>(FACT) ?? [];
}

export function saveOpenTurns(store: Store, turns: readonly OpenTurn[]): void {
  store.setFact(FACT, turns.length === 0 ? undefined : turns);
}

/** It goes on answering for everything but what other sessions named, as it did. */
function fromFormat1(store: Store, { claimed, foreign, latest, began, ...same }: FirstTurn): OpenTurn {
  const at = Math.min(began ?? Infinity, latest.time - 1);
  const last = { at: latest.time, seq: latest.seq, tree: latest.tree };
  const theirs = foreign.filter((path) => !claimed.includes(path));
  const { id, start, base, session, message, holder } = same;
  return {
    id,
    start,
    base,
    session,
    message,
    holder,
    coverage: "everything",
    calls: claimed.map((path) => ({ paths: [path], began: at, ended: Number.MAX_SAFE_INTEGER })),
    looks: [{ at, seq: store.steps.byId(start)?.seq ?? latest.seq, tree: base }, last],
    lastSign: latest.time,
    foreign: theirs.map((path) => ({ paths: [path], from: at, to: Number.MAX_SAFE_INTEGER })),
  };
}

export function migrateOpenTurns(store: Store): void {
  const turns = store.fact<FirstTurn[]>(FACT) ?? [];
  saveOpenTurns(
    store,
    turns.map((turn) => fromFormat1(store, turn)),
  );
}

/** The call that could be running txedit now: the turn's newest shell command or unknown tool, if it has not ended. */
function runningCall({ calls }: OpenTurn): ToolCall | undefined {
  return calls.findLast(({ paths, ended, background }) => paths.length === 0 && (ended === undefined || background));
}

/** The turn that a step belongs to. Where no session is named, a turn that runs no tool now cannot have made it. */
export function enclosingTurn(store: Store, session: string | undefined): OpenTurn | undefined {
  const turns = openTurns(store);
  if (session !== undefined) return turns.find((turn) => turn.session === session);
  const activeSince = (turn: OpenTurn): number | undefined =>
    runningCall(turn)?.began ?? (turn.coverage === "tool windows" ? undefined : turn.looks[0]!.at);
  return turns
    .filter((turn) => activeSince(turn) !== undefined)
    .sort((a, b) => activeSince(a)! - activeSince(b)!)
    .at(-1);
}
