// Which step an undo with no id takes. It never passes over something newer in silence.
import { TxError } from "../../base/error.ts";
import { clip, count, printable, shortList } from "../../base/wording.ts";
import { significant } from "../../change/changeset.ts";
import { newestStanding, reversedPaths, standingPaths } from "../../store/history.ts";
import { hookFailures } from "../../store/hook-failures.ts";
import { HISTORY_LOST } from "../../store/lost-history.ts";
import { openTurns } from "../../store/open-turns.ts";
import type { Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { changesFoundBy } from "../history/moments.ts";
import type { UndoOptions } from "../options.ts";
import { isPartial, selectPaths } from "../selection.ts";
import type { Workspace } from "../workspace.ts";

/** Something that happened after the newest step that stands, and that undo cannot take back. */
interface Obstacle {
  time: number;
  what: string;
  /** Another way on, besides taking the older step. */
  otherwise?: string;
}

const SHOWN_MESSAGE_LENGTH = 60;

function title({ kind, id, message }: Step): string {
  return `${kind} ${id}${message ? ` ("${printable(clip(message, SHOWN_MESSAGE_LENGTH))}")` : ""}`;
}

function joined(obstacles: readonly Obstacle[]): Obstacle | undefined {
  const what = obstacles.map((obstacle) => obstacle.what).join("\nand ");
  return obstacles[0] && { ...obstacles[0], what, otherwise: obstacles.find(({ otherwise }) => otherwise)?.otherwise };
}

class Search {
  readonly #workspace: Workspace;
  readonly #store: Store;
  readonly #options: UndoOptions;
  readonly #obstacles: Obstacle[] = [];

  constructor(workspace: Workspace, store: Store, options: UndoOptions) {
    this.#workspace = workspace;
    this.#store = store;
    this.#options = options;
  }

  async find(): Promise<Step> {
    const standing = newestStanding(this.#store, (paths) => this.#wants(paths), this.#options.session);
    const after = standing?.seq ?? 0;
    const newer = (await this.#openTurn(after)) ?? this.#emptyTurn(after) ?? this.#watched(standing);
    const step = newer ?? standing;
    this.#addFailures();
    const newest = this.#obstacles.filter(({ time }) => time >= (step?.time ?? 0) && !this.#wasPassed(time));
    const obstacle = joined(newest.sort((a, b) => b.time - a.time));
    if (step && !obstacle) return step;
    throw step ? this.#stopped(obstacle!, step) : this.#nothing(obstacle);
  }

  #wants(paths: readonly string[]): boolean {
    return selectPaths(this.#workspace.project, paths, this.#options).length > 0;
  }

  #isOurs({ session }: { session?: string }): boolean {
    return this.#options.session === undefined || session === this.#options.session;
  }

  #hasWork(turn: Step): boolean {
    const left = this.#options.all ? (turn.turn!.left ?? []).map(({ path }) => path) : [];
    const reversed = reversedPaths(this.#store, turn);
    return this.#wants([...standingPaths(this.#store, turn), ...left.filter((path) => !reversed.has(path))]);
  }

  /** A turn that was interrupted is still open, and is the newest step unless something landed after it began. */
  async #openTurn(after: number): Promise<Step | undefined> {
    const newer = openTurns(this.#store).filter((turn) => this.#isOurs(turn) && turn.looks[0]!.seq >= after);
    for (const turn of newer.toReversed()) {
      const { turnSoFar } = await import("../turns/turns.ts");
      const step = await turnSoFar(this.#workspace, turn, (soFar) => !this.#options.dryRun && this.#hasWork(soFar));
      if (this.#hasWork(step)) return step;
      this.#addTurn({ ...step, time: turn.lastSign }, "txedit undo --all");
    }
    return undefined;
  }

  /** The turns since then have no changes of their own, but --all can take what they left. */
  #emptyTurn(after: number): Step | undefined {
    const empty = this.#store.steps.since(after, ["turn"]).filter((turn) => turn.summary.files === 0);
    for (const turn of empty.filter((one) => this.#isOurs(one)).toReversed()) {
      if (this.#hasWork(turn)) return turn;
      if (reversedPaths(this.#store, turn).size === 0) this.#addTurn(turn, `txedit undo ${turn.id} --all`);
    }
    return undefined;
  }

  #addTurn(step: Step, takeAll: string): void {
    const { unknown = [], left = [] } = step.turn!;
    const unsure = left.filter(({ by, own }) => by === "unfinished" || own === "tangled").map(({ path }) => path);
    const { time } = step;
    const disputed = left.filter(({ own }) => own === "possible").map(({ path }) => path);
    if (disputed.length > 0)
      this.#workspace.note(
        `${title(step)} is passed over, since another session has its files: ${shortList(disputed)}`,
      );
    if (unknown.length > 0 && this.#wants(unknown)) {
      const what = `${title(step)} changed what no snapshot holds, which cannot be taken back: ${shortList(unknown)}`;
      this.#obstacles.push({ time, what });
    }
    if (this.#wants(unsure)) {
      const what = `in ${title(step)} the agent's changes cannot be told from anyone else's: ${shortList(unsure)}`;
      this.#obstacles.unshift({ time, what, otherwise: `To take those back: ${takeAll}` });
    }
  }

  /** What `watch` recorded is the newest change. Where hooks record the agent, though, it is somebody else's. */
  #watched(standing: Step | undefined): Step | undefined {
    if (this.#options.session !== undefined) return undefined;
    const snapshots = this.#store.steps.since(standing?.seq ?? 0, ["snapshot"]).filter(({ watched }) => watched);
    for (const snapshot of snapshots.toReversed()) {
      const changes = changesFoundBy(this.#store, snapshot);
      const reversed = reversedPaths(this.#store, snapshot, changes);
      const found = significant(changes).map(({ path }) => path);
      const paths = found.filter((path) => !reversed.has(path));
      if (!this.#wants(paths)) continue;
      if (this.#store.steps.list({ kinds: ["turn"], limit: 1 }).length === 0) return snapshot;
      const what = `\`txedit watch\` has recorded later changes, which no turn made: ${shortList(paths)}`;
      this.#obstacles.push({ time: snapshot.time, what, otherwise: `To take those back: txedit undo ${snapshot.id}` });
      break;
    }
    return undefined;
  }

  #addFailures(): void {
    for (const failure of hookFailures(this.#store.folder)) {
      if (failure.isHarmless || (failure.session !== undefined && !this.#isOurs(failure))) continue;
      const failed = `${printable(failure.agent)}'s hook failed ${count(failure.times, "time")}`;
      const what = `the agent's newest work may not be recorded, since ${failed}: ${failure.message}`;
      this.#obstacles.push({ time: Date.parse(failure.skipped ?? failure.time), what, otherwise: failure.hint });
    }
    const lost = this.#store.fact<number>(HISTORY_LOST);
    if (lost) this.#obstacles.push({ time: lost, what: "newer history was kept in .txedit, which has been removed" });
  }

  /** Once the user has taken back a step from before an obstacle, they know of it. */
  #wasPassed(time: number): boolean {
    const { steps } = this.#store;
    const isBefore = (id: string | undefined): boolean => id !== undefined && (steps.byId(id)?.time ?? 0) <= time;
    return steps.list({ kinds: ["undo"] }).some((undo) => undo.time > time && isBefore(undo.origin));
  }

  #stopped({ what, otherwise }: Obstacle, older: Step): TxError {
    const take = `To take back the older ${title(older)}: txedit undo ${older.id}`;
    const hint = otherwise === undefined ? take : `${otherwise}\n${take}`;
    return new TxError("AMBIGUOUS", `nothing was undone, because ${what}`, hint, { id: older.id });
  }

  #nothing(obstacle: Obstacle | undefined): TxError {
    const { session } = this.#options;
    const where = session === undefined ? "" : ` in session ${session}`;
    const scope = where + (isPartial(this.#options) ? " for those files" : "");
    return new TxError(
      "NOT_FOUND",
      `there is nothing to undo${scope}${obstacle ? `: ${obstacle.what}` : ""}`,
      obstacle?.otherwise ?? "`txedit log` lists the steps; `txedit undo ID` takes back one of them.",
    );
  }
}

/** The newest landing, turn or recorded change that still stands. An open turn is closed for it, unless in a dry run. */
export function newestToUndo(workspace: Workspace, store: Store, options: UndoOptions): Promise<Step> {
  return new Search(workspace, store, options).find();
}
