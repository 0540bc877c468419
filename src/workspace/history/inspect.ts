import { brokenSettingsNote } from "../../tree/settings.ts";
import { disk } from "../../base/disk.ts";
import { TxError } from "../../base/error.ts";
import { packageVersion } from "../../base/packages.ts";
import { type Changeset, invert } from "../../change/changeset.ts";
import { patchParts } from "../../change/render.ts";
import { type BindingName, chooseBinding } from "../../merge/libgit2.ts";
import { isWaiting, stateOf, type StepState } from "../../store/history.ts";
import { type HookFailure, hookFailures } from "../../store/hook-failures.ts";
import { openTurns } from "../../store/open-turns.ts";
import type { Step, StepKind, StepSummary, TurnRecord } from "../../store/steps.ts";
import { SCHEMA_VERSION, type Store } from "../../store/store.ts";
import type { CheckoutCount } from "../../checkout/slots.ts";
import { type LastTry, withTries } from "../commands/last-try.ts";
import { selectChanges } from "../selection.ts";
import type { ViewOptions } from "../options.ts";
import { RenderedChanges, type EditResult } from "../result.ts";
import { review } from "../../checks/review.ts";
import type { Workspace } from "../workspace.ts";

export interface LogEntry extends StepSummary {
  id: string;
  kind: StepKind;
  /** ISO 8601. */
  time: string;
  message: string | null;
  undoId: string | null;
  /** Null for a snapshot. */
  state: StepState | null;
  session: string | null;
  /** The turn that it happened in. */
  parent: string | null;
  reverses: string | null;
  /** The plan that it lands. */
  source: string | null;
  seq: number;
  /** For a turn: the snapshots around it, and its paths that no tool named, that were left to other sessions, or that were not captured. */
  turn?: Omit<TurnRecord, "base">;
  /** For a plan that has been tried. */
  lastTry?: LastTry;
}

export interface LogOptions {
  /** 50 by default; 0 for all. */
  limit?: number;
  /** Only the steps that touched this file, through its moves, or anything in this folder. */
  path?: string;
  session?: string;
}

export interface LogResult {
  ok: true;
  /** From the root, if one was asked for. */
  path?: string;
  /** Newest first. */
  entries: LogEntry[];
  /** The number of steps in the store, or of those that touched `path`. */
  total: number;
  notes: string[];
}

export interface ShowResult extends EditResult {
  step: LogEntry;
}

export interface Savings {
  snapshots: number;
  /** What the snapshots would take as plain copies. */
  snapshotBytes: number;
  /** All stored content, each piece counted once, before and after compression. */
  distinctBytes: number;
  compressedBytes: number;
}

export interface StatusResult {
  ok: true;
  version: string;
  root: string;
  mergeBinding: BindingName;
  store: { path: string; schema: number; bytes: number; steps: number };
  savings: Savings;
  /** The private copies that are kept for commands and language servers. */
  checkouts: CheckoutCount;
  /** Of the last week, newest first. */
  hookFailures: HookFailure[];
  /** Recent plans that have not landed, newest first. */
  pending: LogEntry[];
  /** The newest landing or turn. */
  last: LogEntry | null;
  openTurns: { id: string; start: string; session: string | null; message: string | null }[];
  notes: string[];
}

const DEFAULT_LOG_LIMIT = 50;
const RECENT_PLANS = 50;

/** Give `state` where it is known already, since working it out takes several queries. */
export function logEntry(store: Store, step: Step, state = stateOf(store, step)): LogEntry {
  const { base: _base, ...turn } = step.turn ?? {};
  return {
    id: step.id,
    kind: step.kind,
    time: new Date(step.time).toISOString(),
    message: step.message ?? null,
    undoId: step.undoId ?? null,
    state: state ?? null,
    session: step.session ?? null,
    parent: step.parent ?? null,
    reverses: step.reverses ?? null,
    source: step.source ?? null,
    seq: step.seq,
    ...step.summary,
    ...(step.turn && { turn: turn as LogEntry["turn"] }),
  };
}

/** The step that an id, an undo id or a prefix of either names. */
export async function entryOf(workspace: Workspace, id: string): Promise<LogEntry> {
  const store = await workspace.ready();
  return logEntry(store, store.steps.resolve(id).step);
}

async function logOfPath(workspace: Workspace, given: string): Promise<{ path: string; steps: Step[] }> {
  const { pathInProject, stepsTouching } = await import("./path-history.ts");
  const path = pathInProject(workspace.project, given);
  return { path, steps: stepsTouching(workspace, path) };
}

export async function log(workspace: Workspace, options: LogOptions = {}): Promise<LogResult> {
  const { limit = DEFAULT_LOG_LIMIT, session } = options;
  const store = await workspace.ready();
  const ofPath = options.path === undefined ? undefined : await logOfPath(workspace, options.path);
  const all = ofPath?.steps ?? store.steps.list({ limit: (session === undefined && limit) || undefined });
  const steps = all.filter((step) => session === undefined || step.session === session).slice(0, limit || undefined);
  return {
    ok: true,
    ...(ofPath && { path: ofPath.path }),
    entries: steps.map((step) => logEntry(store, step)),
    total: ofPath?.steps.length ?? store.steps.count(),
    notes: workspace.takeNotes(),
  };
}

/** What an id holds, filtered: for an undo id, the inverse of its step. */
export function changesNamed(
  workspace: Workspace,
  id: string,
  options: ViewOptions,
  notes: string[] = [],
): { step: Step; id: string; changes: Changeset } {
  const { store, project } = workspace;
  const { step, inverse } = store.steps.resolve(id);
  if (step.kind === "snapshot")
    throw new TxError(
      "USAGE",
      `${step.id} is a snapshot, not a change`,
      `To compare it with the disk: txedit diff ${step.id}`,
    );
  const changes = store.changesOf(step);
  return {
    step,
    id: inverse ? step.undoId! : step.id,
    changes: selectChanges(project, inverse ? invert(changes) : changes, options, notes),
  };
}

/** A plan, landing, turn or undo id as a diff. For a plan that still waits, its problems too. */
export async function show(workspace: Workspace, given: string, options: ViewOptions = {}): Promise<ShowResult> {
  const store = await workspace.ready();
  const notes: string[] = [];
  const { step, id, changes } = changesNamed(workspace, given, options, notes);
  const hasProblems = step.kind === "plan" && step.flawed?.length !== 0;
  const found = await review(workspace.project, changes, { gated: hasProblems ? changes : [], impact: options.impact });
  const undoId = id === step.id ? step.undoId : undefined;
  const result = new RenderedChanges(changes, options).result(workspace, { ...found, id, undoId, notes });
  const [entry] = await withTries(workspace, [logEntry(store, step)]);
  return { ...result, step: entry! };
}

/** The patch of an id in parts, each of which is made when it is read. */
export async function patchPartsOf(workspace: Workspace, id: string, options: ViewOptions): Promise<Iterable<Buffer>> {
  await workspace.ready();
  return patchParts(changesNamed(workspace, id, options).changes, options.context);
}

/** The whole patch of an id, which `git apply` turns into the same bytes. */
export async function patchOf(workspace: Workspace, id: string, options: ViewOptions = {}): Promise<Buffer> {
  return Buffer.concat([...(await patchPartsOf(workspace, id, options))]);
}

function savingsOf({ database }: Store): Savings {
  return {
    ...database.get(
      "SELECT count(*) AS snapshots, total(json_extract(body, '$.summary.bytes')) AS snapshotBytes FROM steps WHERE kind = 'snapshot'",
    )!,
    ...database.get("SELECT total(size) AS distinctBytes, total(length(data)) AS compressedBytes FROM blobs")!,
  } as Savings;
}

export async function status(workspace: Workspace): Promise<StatusResult> {
  const store = await workspace.ready();
  const { root, settings, settingsError } = workspace.project;
  if (settingsError) workspace.note(brokenSettingsNote(settingsError));
  const last = store.steps.list({ kinds: ["apply", "undo", "redo", "restore", "turn"], limit: 1 })[0];
  const plans = store.steps.list({ kinds: ["plan"], limit: RECENT_PLANS }).map((plan) => logEntry(store, plan));
  return {
    ok: true,
    version: packageVersion(),
    root,
    mergeBinding: chooseBinding(settings.mergeBinding),
    store: {
      path: store.folder,
      schema: SCHEMA_VERSION,
      bytes: disk.statSync(store.database.file).size,
      steps: store.steps.count(),
    },
    savings: savingsOf(store),
    checkouts: (await import("../../checkout/slots.ts")).countCheckouts(workspace.project),
    hookFailures: hookFailures(store.folder),
    pending: await withTries(
      workspace,
      plans.filter(({ state }) => isWaiting(state)),
    ),
    last: last ? logEntry(store, last) : null,
    openTurns: openTurns(store).map(({ id, start, session = null, message = null }) => ({
      id,
      start,
      session,
      message,
    })),
    notes: workspace.takeNotes(),
  };
}
