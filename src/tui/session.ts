import { asTxError, TxError } from "../base/error.ts";
import { count } from "../base/wording.ts";
import { listHunks, type NamedHunk } from "../change/file-hunks.ts";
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

function toggle<T>(set: Set<T>, member: T): void {
  if (!set.delete(member)) set.add(member);
}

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
  /** Set when the diff is to scroll to the selected hunk. */
  seeksHunk = false;
  readonly #unticked = new Set<string>();
  /** By step and path: the lines that name the unticked hunks. */
  readonly #untickedHunks = new Map<string, Set<number>>();
  #cursor: { key: string; hunks: NamedHunk[]; index: number } | undefined;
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

  /** The selected hunk of the file that is shown. */
  get hunk(): NamedHunk | undefined {
    return !this.question && this.#cursor?.key === this.#keyOf(this.file)
      ? this.#cursor.hunks[this.#cursor.index]
      : undefined;
  }

  untickedLines(file: ComparedFile | undefined): number[] {
    return this.question ? [] : [...(this.#untickedHunks.get(this.#keyOf(file)) ?? [])];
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

  isTicked(file: ComparedFile): boolean | undefined {
    return this.step?.kind === "plan" && !this.question ? !this.#unticked.has(this.#keyOf(file)) : undefined;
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

  /** A step back from the first hunk selects the whole file again. */
  moveHunk(by: number): void {
    const pair = this.file && this.shown.pairs.get(this.file.path);
    const cursor = this.hunk
      ? this.#cursor!
      : { key: this.#keyOf(this.file), hunks: pair ? listHunks(pair) : [], index: -1 };
    if (cursor.hunks.length === 0) throw new TxError("USAGE", "There are no hunks here", "Select a file of text.");
    this.#cursor = { ...cursor, index: Math.min(cursor.index + by, cursor.hunks.length - 1) };
    this.seeksHunk = true;
    this.pane = "diff";
  }

  toggleTick(): void {
    this.#plan();
    const key = this.#keyOf(this.file);
    const hunk = this.pane === "diff" ? this.hunk : undefined;
    if (!hunk) return toggle(this.#unticked, key);
    if (!this.#untickedHunks.has(key)) this.#untickedHunks.set(key, new Set());
    toggle(this.#untickedHunks.get(key)!, hunk.line);
  }

  askToApply(): Promise<void> {
    const plan = this.#plan();
    const ticked = this.shown.files.filter((file) => !file.done && this.isTicked(file));
    if (ticked.length === 0) throw new TxError("USAGE", "No file is ticked", "Space ticks one.");
    const excludeHunks = ticked.flatMap((file) => this.untickedLines(file).map((line) => `${file.path}:${line}`));
    // With exact paths, the hunks' paths count from the root too.
    const paths = excludeHunks.length > 0 ? ticked.map(({ path }) => path) : this.#pathsOf(ticked);
    return this.ask(`Apply “${titleOf(plan)}”?`, { kind: "apply", id: plan.id, paths, excludeHunks });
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

  askToRevertHunk(): Promise<void> {
    const { step, file, hunk } = this;
    if (!step?.undoId || !file || !hunk)
      throw new TxError("USAGE", "No hunk of a landing or a turn is selected", "] selects the next hunk.");
    const name = `${file.path}:${hunk.line}`;
    return this.ask(`Revert ${name} from “${titleOf(step)}”?`, {
      kind: "revert",
      id: step.id,
      paths: [],
      hunks: [name],
    });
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
    const { writes, isBlocked, needsForce } = this.writing.forecast;
    return writes > 0 && !isBlocked && (this.writing.force || !needsForce);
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

  #keyOf(file: ComparedFile | undefined): string {
    return `${this.step?.id} ${file?.path}`;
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
