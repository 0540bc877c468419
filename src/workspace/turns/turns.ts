import path from "node:path";
import { errorCode } from "../../base/error.ts";
import { clip, shortList } from "../../base/wording.ts";
import { significant } from "../../change/changeset.ts";
import { diffFiles, type FileSummary } from "../../change/file-diff.ts";
import { lineTotals } from "../../change/file-summary.ts";
import { accountFor, type Ending, type TurnAccount } from "../../snapshot/attribution.ts";
import { fillIgnored } from "../../snapshot/compare.ts";
import { assertIsProject } from "../../snapshot/guards.ts";
import type { Capture, OnProgress } from "../../snapshot/scan.ts";
import { summarize } from "../../store/history.ts";
import { type OpenTurn, openTurns, type RunningTools, saveOpenTurns } from "../../store/open-turns.ts";
import type { Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { saveChanges } from "../../store/stored-changes.ts";
import { sameNode, Trees } from "../../store/trees.ts";
import type { Project } from "../../tree/project.ts";
import { realPathOfNearest } from "../../tree/real-path.ts";
import { isInside, isReservedName, relativePath } from "../../tree/root.ts";
import { collectIfDue } from "../upkeep/auto-gc.ts";
import { appendSnapshot, assertCapturedSomething, capture, currentSnapshot, unknownNotes } from "../history/capture.ts";
import type { Workspace } from "../workspace.ts";

export interface TurnOptions {
  session?: string;
  /** How long to wait for the lock; 5 seconds by default, since an agent is waiting. */
  waitMs?: number;
  onProgress?: OnProgress;
}

export interface BeginOptions extends TurnOptions {
  /** The prompt. */
  message?: string;
  /** True when this process will end the turn. While it lives, the turn is never taken for an interrupted one. */
  held?: boolean;
}

export interface ToolOptions extends TurnOptions {
  /** What the tool says it will write: absolute, or relative to the current folder. None for a shell command. */
  paths: readonly string[];
}

export interface TurnResult {
  ok: true;
  /** The id that the turn will have, if it changes anything. */
  id: string;
  snapshot: string;
  notes: string[];
}

export interface EndResult extends Omit<TurnAccount, "changes"> {
  ok: true;
  /** Null when no turn was open, or it changed nothing. */
  id: string | null;
  undoId: string | null;
  files: FileSummary[];
  notes: string[];
}

const LOCK_WAIT_MS = 5000;
const MINUTE_MS = 60_000;
/** A turn that has been silent this long is over, and what changes from then on is not its doing. */
const ABANDONED_AFTER_MS = 12 * 60 * MINUTE_MS;
/** A sign of life that says nothing new is stored no more often than this. */
const SIGN_OF_LIFE_MS = MINUTE_MS;
const KEPT_PROMPT_LENGTH = 2000;
const NO_TURN = { id: null, undoId: null, files: [], unclaimed: [], others: [], unknown: [] };

function isHeld({ holder }: OpenTurn): boolean {
  try {
    return holder !== undefined && process.kill(holder, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

function isAbandoned(turn: OpenTurn): boolean {
  return !isHeld(turn) && Date.now() - turn.latest.time > ABANDONED_AFTER_MS;
}

function silentEnding(turn: OpenTurn): Ending {
  if (isHeld(turn)) return "stopped";
  return isAbandoned(turn) ? "abandoned" : "interrupted";
}

/** Root-relative. A tool that writes through a symlink changes its target, so both are claimed. */
function claimedPaths({ root, cwd }: Project, paths: readonly string[]): string[] {
  const files = paths
    .filter((file) => !file.includes("\0"))
    .map((file) => path.resolve(cwd, file))
    .flatMap((file) => [
      path.join(realPathOfNearest(path.dirname(file)), path.basename(file)),
      realPathOfNearest(file),
    ]);
  return union(
    files.filter((file) => file !== root && isInside(root, file)).map((file) => relativePath(root, file)),
  ).filter((file) => !file.split("/").some(isReservedName));
}

function union(...lists: (readonly string[])[]): string[] {
  return [...new Set(lists.flat())];
}

/** The open turns at one look at the tree. Use it inside one transaction. */
class Ledger {
  turns: OpenTurn[];
  readonly #project: Project;
  readonly #store: Store;
  readonly #trees: Trees;
  readonly #now: Capture;
  readonly #before: string;

  constructor(project: Project, store: Store, now: Capture) {
    this.#project = project;
    this.#store = store;
    this.#trees = new Trees(store.blobs);
    this.#now = now;
    this.turns = openTurns(store);
    this.#before = JSON.stringify(this.turns);
  }

  of(session: string | undefined): OpenTurn | undefined {
    return this.turns.find((turn) => turn.session === session);
  }

  open({ session, message, holder }: Pick<OpenTurn, "session" | "message" | "holder">): OpenTurn {
    const { id: start, seq } = this.#snapshot({ session });
    const { tree } = this.#now;
    // Another session's tool may have named a path just now, and write it only after this.
    const foreign = union(...this.turns.map((other) => this.#stillPending(other)));
    const turn = {
      id: this.#store.steps.newId(),
      start,
      base: tree,
      session,
      message,
      claimed: [],
      pending: [],
      foreign,
      latest: { tree, seq, time: Date.now() },
      holder,
      began: Date.now(),
    };
    this.turns.push(turn);
    return turn;
  }

  claim(turn: OpenTurn, paths: readonly string[]): Step {
    const snapshot = this.#snapshot({ session: turn.session, parent: turn.id });
    const { tree } = this.#now;
    turn.pending = union(this.#stillPending(turn), paths);
    turn.shell = paths.length === 0;
    turn.claimed = union(turn.claimed, paths);
    turn.base = fillIgnored(this.#trees, turn.base, tree);
    if (snapshot.seq !== turn.latest.seq || Date.now() - turn.latest.time > SIGN_OF_LIFE_MS)
      turn.latest = { tree, seq: snapshot.seq, time: Date.now() };
    for (const other of this.turns) if (other !== turn) other.foreign = union(other.foreign, paths);
    return snapshot;
  }

  account(turn: OpenTurn, ending: Ending): TurnAccount {
    return accountFor(this.#project, this.#store, this.#trees, turn, this.#now.tree, ending);
  }

  /** The end snapshot follows the turn in the log, so that the next turn can start from it. */
  close(turn: OpenTurn, { changes, ...paths }: TurnAccount): Omit<EndResult, "ok" | "notes"> {
    const { steps, blobs } = this.#store;
    const { id, start, base, session, message } = turn;
    this.turns = this.turns.filter((other) => other.id !== id);
    if (significant(changes).length === 0) return { ...NO_TURN, ...paths };
    const files = diffFiles(changes).map(({ summary }) => summary);
    const [end, undoId] = [steps.newId(), steps.newId()];
    const summary = summarize(
      files.map((file) => file.path),
      lineTotals(files),
    );
    steps.append({
      id,
      kind: "turn",
      undoId,
      session,
      message,
      tree: this.#now.tree,
      changes: saveChanges(blobs, changes),
      summary,
      turn: { start, end, base, ...paths },
    });
    appendSnapshot(this.#store, this.#now, { id: end, session });
    return { id, undoId, files, ...paths };
  }

  /** Closes the turns that nothing will ever end: long silent, or held by a process that has died. */
  closeStaleTurns(): void {
    for (const turn of this.turns.filter((one) => isAbandoned(one) || (one.holder !== undefined && !isHeld(one))))
      this.close(turn, this.account(turn, silentEnding(turn)));
  }

  /** Notes who is running what from here on, so that overlapping turns can tell later who made each change. */
  #mark(): void {
    const running = (turns: OpenTurn[]): RunningTools => ({
      paths: union(...turns.map((turn) => this.#stillPending(turn))),
      shell: turns.some(({ shell, holder }) => shell ?? holder !== undefined),
    });
    for (const turn of this.turns) {
      const others = this.turns.filter((other) => other !== turn);
      if (others.length === 0 && !turn.marks?.at(-1)?.others) continue;
      const { id: snapshot, seq } = this.#snapshot({ session: turn.session, parent: turn.id });
      const mark = { snapshot, seq, own: running([turn]), others: others.length > 0 ? running(others) : undefined };
      turn.marks = [...(turn.marks ?? []).filter((old) => old.snapshot !== snapshot), mark];
    }
  }

  save(): void {
    this.#mark();
    if (JSON.stringify(this.turns) === this.#before) return;
    this.#trees.save();
    saveOpenTurns(this.#store, this.turns);
  }

  #snapshot(fields: { session?: string; parent?: string }): Step {
    return currentSnapshot(this.#store, this.#now.tree) ?? appendSnapshot(this.#store, this.#now, fields);
  }

  #stillPending({ pending, latest }: OpenTurn): string[] {
    return pending.filter((file) =>
      sameNode(this.#trees.nodeAt(latest.tree, file), this.#trees.nodeAt(this.#now.tree, file)),
    );
  }
}

function inLedger<T>({ project }: Workspace, store: Store, now: Capture, work: (ledger: Ledger) => T): T {
  return store.database.transaction(() => {
    const ledger = new Ledger(project, store, now);
    const result = work(ledger);
    ledger.save();
    return result;
  });
}

function locked<T>(
  workspace: Workspace,
  { waitMs = LOCK_WAIT_MS }: TurnOptions,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  assertIsProject(workspace.project);
  return workspace.exclusively(work, { timeoutMs: waitMs });
}

function turnOf(store: Store, session: string | undefined): OpenTurn | undefined {
  return openTurns(store).find((turn) => turn.session === session);
}

/** Opens a session's turn at a snapshot. One that the session left open is closed first. */
export function beginTurn(workspace: Workspace, options: BeginOptions): Promise<TurnResult> {
  const { session, held, onProgress } = options;
  const message = options.message === undefined ? undefined : clip(options.message, KEPT_PROMPT_LENGTH);
  return locked(workspace, options, async (store) => {
    const now = await capture(workspace, store, {
      against: turnOf(store, session)?.base,
      trustsWatcher: true,
      onProgress,
    });
    const { id, start } = inLedger(workspace, store, now, (ledger) => {
      ledger.closeStaleTurns();
      const previous = ledger.of(session);
      if (previous) ledger.close(previous, ledger.account(previous, silentEnding(previous)));
      else assertCapturedSomething(workspace, store, now, { allowsGenerated: true });
      return ledger.open({ session, message, holder: previous?.holder ?? (held ? process.pid : undefined) });
    });
    return { ok: true, id, snapshot: start, notes: [...workspace.takeNotes(), ...unknownNotes(now.unknown)] };
  });
}

/** Snapshots before a tool that can write, and claims the paths that it names. It opens a turn if the session has none. */
export function beforeTool(workspace: Workspace, options: ToolOptions): Promise<TurnResult> {
  const { session, onProgress } = options;
  return locked(workspace, options, async (store) => {
    const named = claimedPaths(workspace.project, options.paths);
    const now = await capture(workspace, store, { named, trustsWatcher: true, onProgress });
    const ids = inLedger(workspace, store, now, (ledger) => {
      ledger.closeStaleTurns();
      if (!ledger.of(session) && named.length === 0)
        assertCapturedSomething(workspace, store, now, { allowsGenerated: true });
      const turn = ledger.of(session) ?? ledger.open({ session });
      return { id: turn.id, snapshot: ledger.claim(turn, named).id };
    });
    return { ok: true, ...ids, notes: workspace.takeNotes() };
  });
}

/** A command under `wrap` goes on after something else has closed its turn, so the rest of its work needs a turn too. */
function continueIfHeld(ledger: Ledger, turn: OpenTurn): void {
  if (turn.holder !== process.pid && isHeld(turn)) ledger.open(turn);
}

/** Closes the session's turn. It becomes a step only if it changed something. */
export async function endTurn(workspace: Workspace, options: TurnOptions): Promise<EndResult> {
  const closed = await locked(workspace, options, async (store) => {
    const turn = turnOf(store, options.session);
    if (!turn) return NO_TURN;
    const now = await capture(workspace, store, {
      against: turn.base,
      trustsWatcher: true,
      onProgress: options.onProgress,
    });
    return inLedger(workspace, store, now, (ledger) => {
      const result = ledger.close(turn, ledger.account(turn, "stopped"));
      continueIfHeld(ledger, turn);
      return result;
    });
  });
  collectIfDue(workspace);
  const notes =
    closed.unknown.length > 0
      ? [`changed, but not captured, so undo cannot take that back: ${shortList(closed.unknown)}`]
      : [];
  return { ok: true, ...closed, notes: [...workspace.takeNotes(), ...notes] };
}

/** Ends an open turn if the tree has changed during it, and tells whether it did. The caller holds the lock. */
export async function closeTurnIfChanged(workspace: Workspace, turn: OpenTurn): Promise<boolean> {
  const { store } = workspace;
  return inLedger(workspace, store, await capture(workspace, store, { against: turn.base }), (ledger) => {
    const account = ledger.account(turn, silentEnding(turn));
    if (significant(account.changes).length === 0) return false;
    ledger.close(turn, account);
    continueIfHeld(ledger, turn);
    return true;
  });
}

/** For gc, which must keep all that an open turn needs. The caller holds the lock. */
export async function closeAbandoned(workspace: Workspace, store: Store): Promise<void> {
  if (openTurns(store).some(isAbandoned))
    inLedger(workspace, store, await capture(workspace, store), (ledger) => ledger.closeStaleTurns());
}
