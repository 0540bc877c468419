import { errorCode } from "../../base/error.ts";
import { type FileSummary, summarizeFiles } from "../../change/file-diff.ts";
import { lineTotals } from "../../change/file-summary.ts";
import { accountFor, type Books, type TurnAccount } from "../../snapshot/attribution.ts";
import { fillIgnored } from "../../snapshot/compare.ts";
import type { Capture } from "../../snapshot/scan.ts";
import { type Ending, windowsOf } from "../../snapshot/windows.ts";
import { summarize } from "../../store/history.ts";
import {
  LAST_STOPPED,
  type Look,
  type OpenTurn,
  openTurns,
  saveOpenTurns,
  type ToolCall,
} from "../../store/open-turns.ts";
import { LANDING_KINDS, type NewStep, type Step } from "../../store/steps.ts";
import { saveChanges } from "../../store/stored-changes.ts";
import { gitStateOf } from "../../tree/git-state.ts";
import { appendSnapshot, snapshotOf } from "../history/capture.ts";

/** The disk as an event saw it: all of it, or a tree that is true only of some paths. */
export type Sight = Capture | { tree: string; only: string[] };

export interface ClosedTurn extends Omit<TurnAccount, "changes"> {
  /** Null when no turn was open, or it changed nothing that was captured. */
  id: string | null;
  undoId: string | null;
  files: FileSummary[];
}

/** A turn that has been silent this long is over, and what changes from then on is not its doing. */
const ABANDONED_AFTER_MS = 12 * 60 * 60_000;

export function isHeld({ holder }: OpenTurn): boolean {
  try {
    return holder !== undefined && process.kill(holder, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

export function isAbandoned(turn: OpenTurn): boolean {
  return !isHeld(turn) && Date.now() - turn.lastSign > ABANDONED_AFTER_MS;
}

/** Nothing will ever end it: it has long been silent, or the process that held it has died. */
export function isStale(turn: OpenTurn): boolean {
  return isAbandoned(turn) || (turn.holder !== undefined && !isHeld(turn));
}

/** How a turn ends that has not said so. */
export function silentEnding(turn: OpenTurn): Ending {
  if (isHeld(turn)) return "stopped";
  return isAbandoned(turn) ? "abandoned" : "interrupted";
}

/** True for a turn that undo must not pass over in silence, though it may have nothing to take back. */
function leftItsMark({ unknown = [], left = [] }: Omit<TurnAccount, "changes">): boolean {
  return unknown.length > 0 || left.some(({ by, own }) => by === "unfinished" || own !== undefined);
}

/** The open turns at one event, which each of them takes as a look. Use it inside one transaction. */
export class Ledger {
  turns: OpenTurn[];
  readonly look: Look;
  readonly #books: Books;
  readonly #sight: Sight;

  constructor(books: Books, sight: Sight) {
    const { store, trees } = books;
    this.#books = books;
    this.#sight = sight;
    this.turns = openTurns(store);
    const at = Math.max(Date.now(), ...this.turns.map(({ looks }) => looks.at(-1)!.at + 1));
    const seq = store.steps.list({ limit: 1 })[0]?.seq ?? 0;
    this.look = { at, seq, tree: sight.tree, only: "only" in sight ? sight.only : undefined };
    for (const turn of this.turns) {
      turn.looks.push(this.look);
      turn.base = fillIgnored(trees, turn.base, sight.tree);
    }
  }

  of(session: string | undefined): OpenTurn | undefined {
    return this.turns.find((turn) => turn.session === session);
  }

  /** The snapshot of this look, or for a look at a few paths, the turn's start. */
  snapshot({ session, id, start }: OpenTurn): string {
    if ("only" in this.#sight) return start;
    return snapshotOf(this.#books, this.#sight, { session, parent: id }).id;
  }

  open({
    session,
    message,
    holder,
    coverage,
  }: Pick<OpenTurn, "session" | "message" | "holder" | "coverage">): OpenTurn {
    const { store, project } = this.#books;
    const start = snapshotOf(this.#books, this.#sight as Capture, { session });
    const turn = {
      id: store.steps.newId(),
      start: start.id,
      base: this.look.tree,
      session,
      message,
      holder,
      coverage,
      git: gitStateOf(project.root),
      calls: [],
      // It is newer than the turns that this same event has just closed.
      looks: [{ ...this.look, seq: Math.max(this.look.seq, start.seq) }],
      lastSign: this.look.at,
      foreign: [],
    };
    this.turns.push(turn);
    return turn;
  }

  /** Opens the session's turn again if it was the last to stop and nothing has happened since. Its step is taken out. */
  reopen(session: string | undefined): OpenTurn | undefined {
    const { store } = this.#books;
    const turn = store.fact<OpenTurn>(LAST_STOPPED);
    const [newest] = store.steps.list({ kinds: [...LANDING_KINDS, "turn"], limit: 1 });
    if (!turn || turn.session !== session || newest?.id !== turn.id || this.turns.length > 0) return undefined;
    store.steps.remove(turn.id);
    const stoppedAt = turn.looks.at(-1)!.at;
    for (const call of turn.calls) Object.assign(call, { background: false, overtaken: call.overtaken ?? stoppedAt });
    turn.looks.push({ ...this.look, at: (this.look.at = Math.max(this.look.at, stoppedAt + 1)) });
    this.turns.push(turn);
    return turn;
  }

  beginCall(turn: OpenTurn, call: Omit<ToolCall, "began">): void {
    const { at } = this.look;
    for (const earlier of turn.calls) {
      if (earlier.subagent === call.subagent && earlier.ended === undefined) earlier.overtaken ??= at;
    }
    turn.calls.push({ ...call, began: at });
    turn.lastSign = at;
  }

  /** Undefined if its beginning was not reported, or its end has been already. */
  endCall(turn: OpenTurn, key: string | undefined): ToolCall | undefined {
    // An agent that runs two agents' hooks reports one call twice, and a retry may have the key of a failed call.
    const calls = turn.calls.filter((call) => call.key === key);
    const call = calls.at(-1);
    turn.lastSign = this.look.at;
    if (!call || call.ended !== undefined) return undefined;
    call.ended = this.look.at;
    return call;
  }

  account(turn: OpenTurn, ending: Ending): TurnAccount {
    const others = this.turns.filter((other) => other !== turn);
    return accountFor(this.#books, turn, others, ending);
  }

  /** The step that the turn would become if it closed now. */
  stepOf(
    turn: OpenTurn,
    { changes, ...about }: TurnAccount,
    files = summarizeFiles(changes),
  ): NewStep & { id: string } {
    const { store, project } = this.#books;
    const { id, start, base, session, message, git } = turn;
    const paths = files.map((file) => file.path);
    return {
      id,
      kind: "turn",
      undoId: store.steps.newId(),
      session,
      message,
      tree: this.look.tree,
      git: gitStateOf(project.root),
      changes: saveChanges(store.blobs, changes),
      summary: summarize(paths, lineTotals(files)),
      turn: { start, end: store.steps.newId(), base, git, ...about },
    };
  }

  /** The end snapshot follows the turn in the log, so that the next turn can start from it. */
  close(turn: OpenTurn, ending: Ending, account = this.account(turn, ending), isWanted = false): ClosedTurn {
    const { store } = this.#books;
    const { changes, ...about } = account;
    this.turns = this.turns.filter((other) => other !== turn);
    const windows = windowsOf(turn, this.look.at).map((window) => ({ ...window, to: window.to ?? this.look.at }));
    for (const other of this.turns) other.foreign.push(...windows);
    const files = summarizeFiles(changes);
    if (files.length === 0 && !leftItsMark(about) && !isWanted) return { id: null, undoId: null, files, ...about };
    const step: Step = store.steps.append(this.stepOf(turn, account, files));
    appendSnapshot(this.#books, this.#sight as Capture, { id: step.turn!.end, session: turn.session });
    store.setFact(LAST_STOPPED, ending === "stopped" ? turn : undefined);
    return {
      ...(files.length > 0 ? { id: step.id, undoId: step.undoId! } : { id: null, undoId: null }),
      files,
      ...about,
    };
  }

  closeStaleTurns(): void {
    for (const turn of this.turns.filter(isStale)) this.close(turn, silentEnding(turn));
  }

  save(): void {
    this.#books.trees.save();
    saveOpenTurns(this.#books.store, this.turns);
  }
}
