// Who was in a position to write a path at a given time. docs/snapshots.md has these rules as a table.
import { ancestorsOf } from "../change/changeset.ts";
import type { OpenTurn, ToolCall, Window } from "../store/open-turns.ts";

export type Author =
  /** The turn itself. With `isUnsure`, somebody else may have been writing too. */
  | { is: "own"; isNamed?: boolean; isUnsure?: boolean }
  /** Another session, which has the better claim. With `isDisputed`, a tool of this turn was running too. */
  | { is: "session"; session: string | undefined; isDisputed?: boolean }
  /** Nobody whose tools were running: a person, an editor, a watcher. */
  | { is: "nobody" }
  /** The turn's last command or anyone after it, since the turn broke off and nothing says when the command ended. */
  | { is: "unfinished" }
  /** An undo or a redo of a step before the turn. Were it the turn's, `undo` would never walk back. */
  | { is: "reversal" };

/** How a turn came to its end: it said so, it was found interrupted, or it was found long dead. */
export type Ending = "stopped" | "interrupted" | "abandoned";

/** How well a window explains a change. The best one wins. */
const CLAIM = { none: 0, unfinishedCommand: 1, command: 2, name: 3 };

/** `stoppedAt` is the time of the turn's stop, if it had one. */
function windowOf({ session, coverage }: OpenTurn, call: ToolCall, stoppedAt: number | undefined): Window {
  const { paths, began, ended, overtaken, background } = call;
  const window = { session, paths, from: began };
  if (background) return { ...window, to: stoppedAt };
  if (ended !== undefined) return { ...window, to: ended };
  if (coverage === "tool windows") return { ...window, to: overtaken ?? stoppedAt, isGuessed: true, writesOnce: true };
  // Where no end is ever reported, several edits may be announced before the first is made.
  return paths.length > 0 ? { ...window, writesOnce: true } : { ...window, to: overtaken ?? stoppedAt };
}

/** A wrapped command, like any turn of which a live process keeps the ends, is a command that runs until its first tool. */
function isCommand({ coverage, holder }: OpenTurn): boolean {
  return coverage === "everything" && holder !== undefined;
}

export function windowsOf(turn: OpenTurn, stoppedAt?: number): Window[] {
  const whole = { paths: [], began: turn.looks[0]!.at, overtaken: turn.calls[0]?.began };
  return [...(isCommand(turn) ? [whole] : []), ...turn.calls].map((call) => windowOf(turn, call, stoppedAt));
}

/** A name for a folder covers what it holds. */
export function names(paths: readonly string[], path: string): boolean {
  return paths.includes(path) || [...ancestorsOf(path)].some((folder) => paths.includes(folder));
}

/** When a change was made: after the look at `after`, and after the path's last change was seen at `lastChange`. */
export interface When {
  after: number;
  lastChange: number;
}

function claimOf({ paths, from, to, writesOnce }: Window, path: string, { after, lastChange }: When): number {
  if (after < from || after >= (to ?? Infinity)) return CLAIM.none;
  if (paths.length === 0) return to === undefined ? CLAIM.unfinishedCommand : CLAIM.command;
  const hasWritten = writesOnce && lastChange > from;
  return names(paths, path) && !hasWritten ? CLAIM.name : CLAIM.none;
}

interface Claim {
  strength: number;
  window?: Window;
}

/** Tells who made each change during one turn. */
export class Authors {
  readonly own: readonly Window[];
  readonly #others: readonly Window[];
  readonly #turn: OpenTurn;
  readonly #ending: Ending;

  constructor(turn: OpenTurn, otherTurns: readonly OpenTurn[], ending: Ending, endedAt: number) {
    this.own = windowsOf(turn, ending === "stopped" ? endedAt : undefined);
    this.#others = [...turn.foreign, ...otherTurns.flatMap((other) => windowsOf(other))];
    this.#turn = turn;
    this.#ending = ending;
  }

  /** Hooks of the first release that reported no tool cannot tell a question from work by a tool that they miss. */
  get answersForAll(): boolean {
    const { coverage, calls } = this.#turn;
    return coverage === "everything" || (coverage === "tool starts" && calls.length === 0);
  }

  of(path: string, when: When): Author {
    const mine = this.#best(this.own, path, when);
    const theirs = this.#best(this.#others, path, when);
    if (theirs.strength > mine.strength || theirs.strength === CLAIM.name)
      return { is: "session", session: theirs.window!.session, isDisputed: mine.strength > CLAIM.none };
    const wasDead = this.#ending === "abandoned" && when.after >= this.#turn.lastSign;
    if (mine.strength === CLAIM.none) return this.answersForAll && !wasDead ? { is: "own" } : { is: "nobody" };
    if (mine.strength === CLAIM.unfinishedCommand && (wasDead || this.#turn.coverage === "tool windows"))
      return { is: "unfinished" };
    const isUnsure = (mine.strength < CLAIM.name && theirs.strength > CLAIM.none) || mine.window!.isGuessed;
    return { is: "own", isNamed: mine.strength === CLAIM.name, isUnsure };
  }

  #best(windows: readonly Window[], path: string, when: When): Claim {
    let best: Claim = { strength: CLAIM.none };
    for (const window of windows) {
      const strength = claimOf(window, path, when);
      if (strength > best.strength || (strength === best.strength && !window.isGuessed)) best = { strength, window };
    }
    return best;
  }
}
