import { gitStateOf } from "../../tree/git-state.ts";
import { brokenSettingsNote } from "../../tree/settings.ts";
import { clip, shortList } from "../../base/wording.ts";
import type { Changeset } from "../../change/changeset.ts";
import type { Books } from "../../snapshot/attribution.ts";
import { assertIsProject } from "../../snapshot/guards.ts";
import type { Capture, OnProgress } from "../../snapshot/scan.ts";
import { type Coverage, type OpenTurn, openTurns } from "../../store/open-turns.ts";
import { keepReserve } from "../../store/reserve.ts";
import type { Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { Trees } from "../../store/trees.ts";
import { assertCapturedSomething, capture, unknownNotes } from "../history/capture.ts";
import { collectIfDue } from "../upkeep/auto-gc.ts";
import type { Workspace } from "../workspace.ts";
import { type ClosedTurn, isAbandoned, isHeld, Ledger, type Sight, silentEnding } from "./ledger.ts";
import { lookAtFiles, namedPaths } from "./sight.ts";
import { changesOfCall } from "./tool-changes.ts";

export interface TurnOptions {
  session?: string;
  /** How long to wait for the lock; 5 seconds by default, since an agent is waiting. */
  waitMs?: number;
  onProgress?: OnProgress;
  /** What a turn that this opens answers for; "everything" by default. */
  coverage?: Coverage;
}

export interface BeginOptions extends TurnOptions {
  /** The prompt. */
  message?: string;
  /** True when this process will end the turn. While it lives, the turn is never taken for an interrupted one. */
  held?: boolean;
  /** The prompt is a subagent's or a system's, so it carries on the person's turn. */
  continues?: boolean;
}

export interface ToolOptions extends TurnOptions {
  /** What the tool says it will write: absolute, or relative to the current folder. None for a shell command. */
  paths: readonly string[];
  /** The same before and after one call. */
  key?: string;
  subagent?: string;
  /** The command goes on after the call, until the turn stops. */
  background?: boolean;
}

export interface TurnResult {
  ok: true;
  /** The id that the turn will have, if it changes anything. */
  id: string;
  snapshot: string;
  notes: string[];
}

export interface EndResult extends ClosedTurn {
  ok: true;
  unknown: string[];
  notes: string[];
}

const LOCK_WAIT_MS = 5000;
const KEPT_PROMPT_LENGTH = 2000;
const NO_TURN: ClosedTurn = { id: null, undoId: null, files: [], unclaimed: [], others: [] };

function booksOf({ project }: Workspace, store: Store): Books {
  return { project, store, trees: new Trees(store.blobs) };
}

function inLedger<T>(books: Books, sight: Sight, work: (ledger: Ledger) => T): T {
  return books.store.database.transaction(() => {
    const ledger = new Ledger(books, sight);
    const result = work(ledger);
    ledger.save();
    return result;
  });
}

function locked<T>(workspace: Workspace, options: TurnOptions, work: (books: Books) => Promise<T>): Promise<T> {
  assertIsProject(workspace.project);
  const timeoutMs = options.waitMs ?? LOCK_WAIT_MS;
  return workspace.exclusively((store) => work(booksOf(workspace, store)), { timeoutMs });
}

function turnOf(store: Store, session: string | undefined): OpenTurn | undefined {
  return openTurns(store).find((turn) => turn.session === session);
}

function lookAtAll(workspace: Workspace, store: Store, options: TurnOptions, named?: string[]): Promise<Capture> {
  const against = turnOf(store, options.session)?.base;
  return capture(workspace, store, { named, against, trustsWatcher: true, onProgress: options.onProgress });
}

/** Runs `work` on a look at the files that a tool names, or if that will not do, at the whole tree. */
async function atTool<T>(
  workspace: Workspace,
  books: Books,
  options: ToolOptions,
  work: (ledger: Ledger, named: string[], sight: Sight) => T,
): Promise<T> {
  const { store, project } = books;
  const named = namedPaths(project, options.paths);
  const quickly = store.database.transaction(() => {
    const turns = openTurns(store);
    const turn = turns.find(({ session }) => session === options.session);
    const sight = turn && lookAtFiles(books, turns, turn, named);
    return sight && { result: inLedger(books, sight, (ledger) => work(ledger, named, sight)) };
  });
  if (quickly) return quickly.result;
  const sight = await lookAtAll(workspace, store, options, named);
  return inLedger(books, sight, (ledger) => {
    ledger.closeStaleTurns();
    return work(ledger, named, sight);
  });
}

/** Opens a session's turn at a snapshot. One that the session left open is closed first. */
export function beginTurn(workspace: Workspace, options: BeginOptions = {}): Promise<TurnResult> {
  const { session, held, continues, coverage = "everything" } = options;
  const message = options.message === undefined ? undefined : clip(options.message, KEPT_PROMPT_LENGTH);
  return locked(workspace, options, async (books) => {
    const { store } = books;
    keepReserve(store.folder);
    const now = await lookAtAll(workspace, store, options);
    const turn = inLedger(books, now, (ledger) => {
      ledger.closeStaleTurns();
      const previous = ledger.of(session) ?? (continues ? ledger.reopen(session) : undefined);
      if (previous && continues) return Object.assign(previous, { lastSign: ledger.look.at });
      if (previous) ledger.close(previous, silentEnding(previous));
      else assertCapturedSomething(workspace, store, now, { allowsGenerated: true });
      if (now.isPartial) return undefined;
      // An agent inside `wrap` begins turns of its own, and the wrapped command still answers for everything.
      const isWrapped = previous?.holder !== undefined && previous.holder !== process.pid;
      return ledger.open(
        isWrapped ? { ...previous, message } : { session, message, coverage, holder: held ? process.pid : undefined },
      );
    });
    // The last turn has been closed with what fits. A new one starts only from the whole tree, or fails as that does.
    if (!turn) return beginTurn(workspace, options);
    const { settingsError } = books.project;
    if (settingsError) workspace.note(brokenSettingsNote(settingsError));
    const notes = [...workspace.takeNotes(), ...unknownNotes(now.unknown)];
    return { ok: true, id: turn.id, snapshot: turn.start, notes };
  });
}

/** Looks at the disk before a tool that can write, and opens its window. It opens a turn if the session has none. */
export function beforeTool(workspace: Workspace, options: ToolOptions): Promise<TurnResult> {
  const { session, key, subagent, background, coverage = "everything" } = options;
  return locked(workspace, options, async (books) => {
    const ids = await atTool(workspace, books, options, (ledger, paths, sight) => {
      const running = ledger.of(session) ?? (subagent === undefined ? undefined : ledger.reopen(session));
      if (!running && paths.length === 0)
        assertCapturedSomething(workspace, books.store, sight as Capture, { allowsGenerated: true });
      const turn = running ?? ledger.open({ session, coverage });
      // A tool whose files all lie elsewhere writes nothing here.
      const head = paths.length === 0 ? gitStateOf(books.project.root)?.head : undefined;
      if (paths.length > 0 || options.paths.length === 0)
        ledger.beginCall(turn, { key, subagent, background, paths, head });
      return { id: turn.id, snapshot: ledger.snapshot(turn) };
    });
    return { ok: true, ...ids, notes: workspace.takeNotes() };
  });
}

/** Closes a tool's window, and gives what that call wrote. Where git's HEAD has moved, the files are git's work. */
export function afterTool(workspace: Workspace, options: ToolOptions): Promise<Changeset> {
  return locked(workspace, options, async (books) => {
    const isRunning = turnOf(books.store, options.session)?.calls.some(({ key }) => key === options.key);
    if (!isRunning) return [];
    return atTool(workspace, books, options, (ledger) => {
      const turn = ledger.of(options.session);
      const call = turn && ledger.endCall(turn, options.key);
      if (!turn || !call) return [];
      ledger.snapshot(turn);
      const hasCheckedOut = typeof call.head === "string" && call.head !== gitStateOf(books.project.root)?.head;
      return hasCheckedOut ? [] : changesOfCall(books, turn, ledger.turns, call);
    });
  });
}

/** A command under `wrap` goes on after something else has closed its turn, so the rest of its work needs a turn too. */
function continueIfHeld(ledger: Ledger, turn: OpenTurn): void {
  if (turn.holder !== process.pid && isHeld(turn)) ledger.open(turn);
}

/** Closes the session's turn. It becomes a step only if it changed something. */
export async function endTurn(workspace: Workspace, options: TurnOptions = {}): Promise<EndResult> {
  const closed = await locked(workspace, options, async (books) => {
    if (!turnOf(books.store, options.session)) return NO_TURN;
    return inLedger(books, await lookAtAll(workspace, books.store, options), (ledger) => {
      const turn = ledger.of(options.session)!;
      const result = ledger.close(turn, "stopped");
      continueIfHeld(ledger, turn);
      return result;
    });
  });
  collectIfDue(workspace);
  const { unknown = [] } = closed;
  const notes =
    unknown.length > 0 ? [`changed, but not captured, so undo cannot take that back: ${shortList(unknown)}`] : [];
  return { ok: true, ...closed, unknown, notes: [...workspace.takeNotes(), ...notes] };
}

/**
 * The step that an open turn would become now. The turn is closed only if `closes` says so of that step, and otherwise
 * stays exactly as it was. The caller holds the lock.
 */
export async function turnSoFar(
  workspace: Workspace,
  { id, base }: OpenTurn,
  closes: (step: Step) => boolean,
): Promise<Step> {
  const { store } = workspace;
  const books = booksOf(workspace, store);
  const now = await capture(workspace, store, { against: base });
  return store.database.transaction(() => {
    const ledger = new Ledger(books, now);
    const turn = ledger.turns.find((open) => open.id === id)!;
    const account = ledger.account(turn, silentEnding(turn));
    const step = { ...ledger.stepOf(turn, account), seq: ledger.look.seq + 1, time: ledger.look.at };
    books.trees.save();
    if (!closes(step)) return step;
    ledger.close(turn, silentEnding(turn), account, true);
    continueIfHeld(ledger, turn);
    ledger.save();
    return store.steps.byId(id)!;
  });
}

/** For gc, which must keep all that an open turn needs. The caller holds the lock. */
export async function closeAbandoned(workspace: Workspace, store: Store): Promise<void> {
  const abandoned = openTurns(store).find(isAbandoned);
  if (!abandoned) return;
  const now = await capture(workspace, store, { against: abandoned.base });
  inLedger(booksOf(workspace, store), now, (ledger) => ledger.closeStaleTurns());
}
