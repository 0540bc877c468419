import { asTxError, TxError } from "../base/error.ts";
import { count } from "../base/wording.ts";
import { ACTION_WORDS, titleOf } from "../present/view/wording.ts";
import { type Action, type Forecast, forecast, perform } from "../workspace/land/forecast.ts";
import { compare, type ComparedFile, type Comparison, counted } from "../workspace/history/comparison.ts";
import type { LogEntry } from "../workspace/history/inspect.ts";
import { nextReversal, revisionOf, type Timeline, timeline } from "../workspace/history/timeline.ts";
import { discardPlan } from "../workspace/upkeep/upkeep.ts";
import type { Workspace } from "../workspace/workspace.ts";

export const PANES = ["timeline", "files", "diff"] as const;

/** A write that waits for a yes. */
interface Writing {
  title: string;
  /** The verb for the message afterwards, such as "Applied". */
  done: string;
  action: Action;
  forecast: Forecast;
  force: boolean;
}

const NOTHING: Comparison = { files: [], findings: [], problems: [], notes: [], pairs: new Map() };

export const clamp = (value: number, highest: number): number => Math.max(0, Math.min(value, highest));

/** What the terminal shows, and what can be done from it. It neither reads keys nor draws. */
export class Session {
  timeline: Timeline;
  steps: LogEntry[] = [];
  stepIndex = 0;
  fileIndex = 0;
  scroll = 0;
  warningsScroll = 0;
  pane: (typeof PANES)[number] = "timeline";
  question: Writing | { title: string; drops: string } | undefined;
  message: { text: string; isError?: boolean } | undefined;
  showsHelp = false;
  showsWhole = false;
  readonly #unticked = new Set<string>();
  readonly #workspace: Workspace;
  #loaded = { key: "", comparison: NOTHING };

  private constructor(workspace: Workspace, first: Timeline) {
    this.#workspace = workspace;
    this.timeline = first;
    this.#adopt(first);
  }

  static async open(workspace: Workspace): Promise<Session> {
    return new Session(workspace, await timeline(workspace));
  }

  get step(): LogEntry | undefined {
    return this.steps[this.stepIndex];
  }

  /** The open question, unless it is only about dropping a plan. */
  get writing(): Writing | undefined {
    return this.question && "forecast" in this.question ? this.question : undefined;
  }

  /** Whether there are conflicts to choose a policy for, or one was chosen that may be changed. */
  get offersPolicies(): boolean {
    return Boolean(this.writing?.forecast.conflicts.length || this.writing?.action.onConflict);
  }

  /** While a question is open, the panes show what it would write. */
  get shown(): Comparison {
    return this.writing?.forecast ?? this.#loaded.comparison;
  }

  get file(): ComparedFile | undefined {
    return this.shown.files[this.fileIndex];
  }

  /** A long list's lines are counted as its rows come into view. */
  withCounts(file: ComparedFile): ComparedFile {
    try {
      return Object.assign(file, counted(file, this.shown.pairs), { uncounted: undefined });
    } catch (error) {
      this.report(error);
      return file;
    }
  }

  isTicked({ path }: ComparedFile): boolean | undefined {
    return this.step?.kind === "plan" && !this.question ? !this.#unticked.has(`${this.step.id} ${path}`) : undefined;
  }

  /** Catches up with other processes, except under a question, and reads the selected step. */
  async refresh(): Promise<void> {
    if (this.question) return;
    if (revisionOf(this.#workspace) !== this.timeline.revision) this.#adopt(await timeline(this.#workspace));
    const { step } = this;
    const key = `${step?.id} ${this.timeline.revision}`;
    if (key === this.#loaded.key) return;
    this.#loaded = { key, comparison: NOTHING };
    if (step) this.#loaded = { key, comparison: await compare(this.#workspace, { id: step.id }) };
    this.fileIndex = clamp(this.fileIndex, this.shown.files.length - 1);
  }

  report(thrown: unknown): void {
    const { message, hint } = asTxError(thrown);
    this.message = { text: `${message.replaceAll("\n", "; ")}. ${hint}`, isError: true };
  }

  moveStep(by: number): void {
    this.stepIndex = clamp(this.stepIndex + by, this.steps.length - 1);
    this.fileIndex = this.scroll = 0;
  }

  moveFile(by: number): void {
    this.fileIndex = clamp(this.fileIndex + by, this.shown.files.length - 1);
    this.scroll = 0;
  }

  toggleTick(): void {
    const key = `${this.#plan().id} ${this.file?.path}`;
    if (!this.#unticked.delete(key)) this.#unticked.add(key);
  }

  askToApply(): Promise<void> {
    const plan = this.#plan();
    const ticked = this.shown.files.filter((file) => !file.done && this.isTicked(file));
    if (ticked.length === 0) throw new TxError("USAGE", "No file is ticked", "Space ticks one.");
    return this.ask(`Apply “${titleOf(plan)}”?`, { kind: "apply", id: plan.id, paths: this.#pathsOf(ticked) });
  }

  askToDrop(): void {
    const plan = this.#plan();
    this.question = { title: `Drop “${titleOf(plan)}” for good?`, drops: plan.id };
  }

  askToRevert(scope: "step" | "file"): Promise<void> {
    const { step, file } = this;
    if (!step?.undoId || !file)
      throw new TxError("USAGE", "Only a landing or a turn can be reverted", "Select one in the timeline.");
    const files = (scope === "file" ? [file] : this.shown.files).filter(({ done }) => !done);
    if (files.length === 0) throw new TxError("USAGE", "That is reverted already", "U redoes the newest undo.");
    const title = `Revert ${scope === "file" ? `${file.path} from ` : ""}“${titleOf(step)}”?`;
    return this.ask(title, { kind: "revert", id: step.id, paths: this.#pathsOf(files) });
  }

  askToRestore(): Promise<void> {
    const { step } = this;
    if (!step || step.kind === "plan")
      throw new TxError("USAGE", "There is no moment to restore here", "Select a snapshot, a turn or a landing.");
    return this.ask(`Restore the tree as it was after “${titleOf(step)}”?`, { kind: "restore", id: step.id });
  }

  async askToReverse(verb: "undo" | "redo"): Promise<void> {
    const action = await nextReversal(this.#workspace, verb);
    const step = this.steps.find(({ id }) => id === action.id);
    const name = step ? titleOf({ ...step, reverses: null }) : action.id;
    if (verb === "undo") await this.ask(`Undo “${name}”?`, action, "Undid");
    else await this.ask(`Redo “${name}”?`, action, "Redid");
  }

  async ask(title: string, action: Action, done = ACTION_WORDS[action.kind].done): Promise<void> {
    this.question = { title, done, action, forecast: await forecast(this.#workspace, action), force: false };
    this.fileIndex = this.scroll = this.warningsScroll = 0;
  }

  get canConfirm(): boolean {
    if (!this.writing) return this.question !== undefined;
    const { writes, conflicts, needsForce } = this.writing.forecast;
    return writes > 0 && conflicts.every(({ mergeable }) => mergeable) && (this.writing.force || !needsForce);
  }

  dismiss(): void {
    this.question = undefined;
    this.fileIndex = this.scroll = 0;
  }

  async confirm(): Promise<void> {
    const { question } = this;
    if (!question || !this.canConfirm) return;
    this.dismiss();
    if ("drops" in question) {
      await discardPlan(this.#workspace, question.drops);
      this.message = { text: `Dropped ${question.drops}.` };
      return;
    }
    const confirmation = { fingerprint: question.forecast.fingerprint, force: question.force };
    const { undoId, files } = await perform(this.#workspace, question.action, confirmation);
    const wayBack = undoId === null ? "" : ` To take it back: txedit apply ${undoId}`;
    this.message = { text: `${question.done} ${count(files, "file")}.${wayBack}` };
    this.#adopt(await timeline(this.#workspace));
    this.stepIndex = this.timeline.pending.length;
  }

  #plan(): LogEntry {
    if (this.step?.kind === "plan") return this.step;
    throw new TxError("USAGE", "This is not a plan", "Plans that wait are at the top of the timeline.");
  }

  #pathsOf(files: readonly ComparedFile[]): string[] | undefined {
    return files.length === this.shown.files.length ? undefined : files.map(({ path }) => path);
  }

  /** The selection stays on its step, wherever that has moved in the list. */
  #adopt(next: Timeline): void {
    const selected = this.step?.id;
    this.timeline = next;
    this.steps = [...next.pending, ...next.moments];
    const index = this.steps.findIndex(({ id }) => id === selected);
    this.stepIndex = Math.max(0, index);
    if (next.notes.length > 0) this.message = { text: next.notes.join("; ") };
  }
}
