import { TxError } from "../../base/error.ts";
import { notesOf } from "../../base/finding.ts";
import type { Command } from "../../base/programs.ts";
import { shortList } from "../../base/wording.ts";
import { commandText, lastLines } from "../../checks/command.ts";
import { MomentTree } from "../../snapshot/moment-tree.ts";
import { interrupted } from "../../store/lock.ts";
import { LANDING_KINDS, type Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { Trees } from "../../store/trees.ts";
import { capture, snapshotOf } from "../history/capture.ts";
import { type LogEntry, logEntry } from "../history/inspect.ts";
import { momentOf } from "../history/moments.ts";
import type { Workspace } from "../workspace.ts";
import { assertIsCommand, type CommandOptions, type Ran } from "./run-in-copy.ts";
import { runOn } from "./try.ts";

export type Verdict = "passed" | "failed" | "skipped";

export interface BisectOptions extends Pick<CommandOptions, "timeout" | "session" | "signal"> {
  /** A moment at which the command fails. By default, the disk as it is now. */
  bad?: string;
  /** Told of each run, with the number of steps that may still be the first to fail. */
  onVerdict?: (id: string, verdict: Verdict, left: number) => void;
}

export interface BisectResult {
  ok: true;
  /** The first step at which the command fails. */
  step: LogEntry;
  /** The command that takes that step back. */
  undo: string;
  /** The steps just before it that were skipped. Any of them may be the real first. */
  skipped: string[];
  /** How often the command ran. */
  runs: number;
  /** The end of what it printed at that step. */
  output: string;
  notes: string[];
}

/** As in git bisect. */
const SKIP_EXIT_CODE = 125;

/** A moment, by the id that names it. */
interface Point {
  id: string;
  step: Step;
}

function verdictOf({ status }: Ran): Verdict {
  if (status === SKIP_EXIT_CODE) return "skipped";
  return status === 0 ? "passed" : "failed";
}

/** Runs the command at moments, and only once for each tree. */
class Trials {
  readonly notes = new Set<string>();
  readonly byTree = new Map<string, Ran>();
  readonly #workspace: Workspace;
  readonly #command: Command;
  readonly #options: BisectOptions;

  constructor(workspace: Workspace, command: Command, options: BisectOptions) {
    this.#workspace = workspace;
    this.#command = command;
    this.#options = options;
  }

  async at({ id }: Point, left: number): Promise<Ran> {
    const { store, project } = this.#workspace;
    const trees = new Trees(store.blobs);
    const { tree } = await momentOf(this.#workspace, store, trees, id);
    const known = this.byTree.get(tree);
    if (known) return known;
    const ran = await runOn(this.#workspace, new MomentTree(project, trees, tree), this.#command, this.#options);
    if (ran.wasInterrupted) throw interrupted();
    for (const note of [...ran.notes, ...notesOf(ran.findings)]) this.notes.add(note);
    if (ran.timedOut) this.notes.add(`at ${id} the command ${ran.how}, which counts as a failure`);
    this.byTree.set(tree, ran);
    this.#options.onVerdict?.(id, verdictOf(ran), left);
    return ran;
  }

  /** Throws unless the command gives that verdict there. */
  async expect(point: Point, wanted: Verdict, left: number, hint: string): Promise<Ran> {
    const ran = await this.at(point, left);
    if (verdictOf(ran) === wanted) return ran;
    const message = `\`${commandText(this.#command)}\` ${ran.how} at ${point.id}, where it must ${wanted === "passed" ? "pass" : "fail"}`;
    throw new TxError("COMMAND", message, hint, { output: lastLines(ran.output), notes: [...this.notes] });
  }
}

/** The moment that an id names, and the number of the last step that has happened by then. */
function endNamed(store: Store, given: string): Point & { last: number } {
  const { step, inverse } = store.steps.resolve(given);
  if (!inverse) return { id: step.id, step, last: step.seq };
  const start = step.turn && store.steps.byId(step.turn.start);
  return { id: step.undoId!, step, last: start?.seq ?? step.seq - 1 };
}

function snapshotNow(workspace: Workspace, { session, signal }: BisectOptions): Promise<Step> {
  const take = async (store: Store): Promise<Step> => {
    const books = { project: workspace.project, store, trees: new Trees(store.blobs) };
    return snapshotOf(books, await capture(workspace, store), { session, precaution: true });
  };
  return workspace.exclusively(take, { signal });
}

/** From GOOD to BAD, oldest first. */
async function pointsBetween(workspace: Workspace, good: string, options: BisectOptions): Promise<Point[]> {
  const { bad } = options;
  const store = await workspace.ready();
  const first = endNamed(store, good);
  const end = endNamed(store, bad ?? (await snapshotNow(workspace, options)).id);
  const steps = store.steps
    .since(first.last, [...LANDING_KINDS, "snapshot", "turn"])
    .filter(({ seq }) => seq <= end.last);
  if (steps.length > 0) return [first, ...steps.map((step) => ({ id: step.id, step }))];
  const hint = "Name an earlier moment first, and then a later one. `txedit log` lists them.";
  throw new TxError(
    "USAGE",
    `there is no step after ${first.id}${bad === undefined ? "" : ` and up to ${end.id}`}`,
    hint,
  );
}

/** A snapshot inside a turn shows what that turn had done so far. */
function culpritAt(store: Store, { step }: Point): Step {
  const turn = step.kind === "snapshot" && step.parent !== undefined ? store.steps.byId(step.parent) : undefined;
  return turn ?? step;
}

/** A landing's moment also holds what changed by hand before it. So it is to blame only if the command passes before it. */
async function failsBefore(trials: Trials, { step }: Point): Promise<boolean> {
  if (step.tree !== undefined) return false;
  return verdictOf(await trials.at({ id: step.undoId!, step }, 1)) === "failed";
}

/** The snapshot that first saw the changes by hand around a landing. */
async function nextSight(workspace: Workspace, landing: Step, options: BisectOptions): Promise<Point> {
  const [next] = workspace.store.steps.since(landing.seq, ["snapshot", "turn"]);
  const step = next ?? (await snapshotNow(workspace, options));
  return { id: step.id, step };
}

/** Finds the first step after `good` at which a command fails. */
export async function bisect(
  workspace: Workspace,
  good: string,
  command: Command,
  options: BisectOptions = {},
): Promise<BisectResult> {
  assertIsCommand(command, "txedit bisect GOOD [BAD] -- COMMAND…");
  const points = await pointsBetween(workspace, good, options);
  const trials = new Trials(workspace, command, options);
  const skipped = new Set<number>();
  let passing = 0;
  let failing = points.length - 1;
  await trials.expect(points[passing]!, "passed", failing, "Name an earlier moment as GOOD, or mend the command.");
  let failure = await trials.expect(
    points[failing]!,
    "failed",
    failing,
    "Give a command that fails there, or name another BAD.",
  );
  const between = (): number[] => [...points.keys()].slice(passing + 1, failing);
  for (let open = between(); open.length > 0; open = between().filter((index) => !skipped.has(index))) {
    const middle = open[Math.floor(open.length / 2)]!;
    const ran = await trials.at(points[middle]!, open.length + 1);
    const verdict = verdictOf(ran);
    if (verdict === "skipped") skipped.add(middle);
    if (verdict === "passed") passing = middle;
    if (verdict !== "failed") continue;
    failing = middle;
    failure = ran;
  }
  const { store } = workspace;
  const first = points[failing]!;
  // After a skip, the moment before is one of the skipped, and what fails there is named with those.
  const isInnocent = between().length === 0 && (await failsBefore(trials, first));
  const step = culpritAt(store, isInnocent ? await nextSight(workspace, first.step, options) : first);
  const doubtful = between().map((index) => culpritAt(store, points[index]!));
  const others = [...new Set(doubtful.filter(({ kind }) => kind !== "snapshot").map(({ id }) => id))].filter(
    (id) => id !== step.id,
  );
  const notes = [...workspace.takeNotes(), ...trials.notes];
  if (others.length > 0) notes.push(`skipped, so the first to fail may also be: ${shortList(others)}`);
  if (step.kind === "snapshot")
    notes.push(`no step made that change; to see it: txedit diff ${points[passing]!.id} ${step.id}`);
  const undo = step.kind === "snapshot" ? `txedit restore ${points[passing]!.id}` : `txedit undo ${step.id}`;
  const output = lastLines(failure.output);
  return { ok: true, step: logEntry(store, step), undo, skipped: others, runs: trials.byTree.size, output, notes };
}
