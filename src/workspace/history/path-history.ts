// What the history holds about one path, followed back through its moves.
import path from "node:path";
import { TxError } from "../../base/error.ts";
import { printable } from "../../base/wording.ts";
import { type FilePair, filePairs } from "../../change/changeset.ts";
import { ABSENT, type Entry, isLeaf, sameEntry } from "../../change/entry.ts";
import { DiskView } from "../../land/disk-view.ts";
import { namesOf } from "../../store/progress.ts";
import { LANDING_KINDS, type Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { Trees } from "../../store/trees.ts";
import type { Project } from "../../tree/project.ts";
import { realPathOfNearest } from "../../tree/real-path.ts";
import { isInside, relativePath } from "../../tree/root.ts";
import type { Workspace } from "../workspace.ts";
import { changesFoundBy } from "./moments.ts";

/** What one step knows of a file. It has at least one of `change` and `seen`. */
export interface FileEvent {
  step: Step;
  /** What a landing or a turn did to it, or the move that a snapshot found. */
  change?: FilePair;
  /** What stood there at a snapshot, or at the end of a turn. */
  seen?: Entry;
}

/** A path from the current folder. One that is missing there is taken as printed, from the root, if it exists so. */
export function pathInProject(project: Project, given: string): string {
  const { root, cwd } = project;
  const candidates = [cwd, root]
    .map((folder) => path.resolve(folder, given))
    .map((file) => path.join(realPathOfNearest(path.dirname(file)), path.basename(file)));
  if (!isInside(root, candidates[0]!))
    throw new TxError(
      "OUTSIDE_ROOT",
      `${printable(given)} is outside the project`,
      "Add -C with its project's folder.",
    );
  const view = new DiskView(project);
  const inside = candidates.filter((file) => isInside(root, file)).map((file) => relativePath(root, file));
  return inside.find((file) => view.stats(file) !== undefined) ?? inside[0]!;
}

/** The `seq` of the snapshot that a turn began at, or 0 once gc has taken that. */
export function startOfTurn(store: Store, turn: Step): number {
  return store.steps.byId(turn.turn!.start)?.seq ?? 0;
}

/** Goes back through the steps, and keeps the names that the file had then. */
class Trail {
  readonly #store: Store;
  readonly #trees: Trees;
  /** Each name, with the `seq` at which it stops counting. Within a turn that moved the file, it has two. */
  readonly #names = new Map<string, number>();

  constructor(store: Store, file: string) {
    this.#store = store;
    this.#trees = new Trees(store.blobs);
    this.#names.set(file, -1);
  }

  /** `earlierTree` is that of the snapshot or turn before the step. */
  eventAt(step: Step, earlierTree: string | undefined): FileEvent | undefined {
    for (const [name, until] of this.#names) if (step.seq <= until) this.#names.delete(name);
    const event = step.kind === "snapshot" ? this.#atSnapshot(step, earlierTree) : this.#atChange(step);
    const { change } = event;
    if (change?.from !== undefined && this.#names.has(change.path)) {
      this.#names.set(change.path, step.turn ? startOfTurn(this.#store, step) : step.seq);
      this.#names.set(change.from, -1);
    }
    return event.change || event.seen ? event : undefined;
  }

  #atChange(step: Step): FileEvent {
    const changes = this.#store.changesOf(step);
    const isOurs = (change: { path: string }): boolean => this.#names.has(change.path);
    const pairs = changes.some(isOurs) ? filePairs(changes) : [];
    const movedAway = pairs.find(({ from }) => from !== undefined && this.#names.has(from));
    const change =
      pairs.find(isOurs) ?? (movedAway && { path: movedAway.from!, before: movedAway.before, after: ABSENT });
    const isConcerned = change !== undefined || step.turn?.left?.some(isOurs);
    return { step, change, seen: step.tree && isConcerned ? this.#seenIn(step.tree) : undefined };
  }

  #atSnapshot(step: Step, earlierTree: string | undefined): FileEvent {
    const seen = this.#seenIn(step.tree!);
    const hasAppeared = seen?.kind === "file" && earlierTree && this.#seenIn(earlierTree)?.kind === "absent";
    const found = hasAppeared ? filePairs(changesFoundBy(this.#store, step, this.#trees)) : [];
    return { step, seen, change: found.find((pair) => pair.from !== undefined && this.#names.has(pair.path)) };
  }

  /** Undefined where the tree did not capture it. */
  #seenIn(tree: string): Entry | undefined {
    const entries = [...this.#names.keys()].map((name) => this.#trees.entryOf(this.#trees.nodeAt(tree, name), name));
    return entries.find(isLeaf) ?? (entries.some(({ kind }) => kind === "unknown") ? undefined : ABSENT);
  }
}

/** Oldest first. `openTurns` are the steps that the turns under way would become. */
export function eventsOf(store: Store, file: string, openTurns: readonly Step[] = []): FileEvent[] {
  const all = [...store.steps.since(0, [...LANDING_KINDS, "turn", "snapshot"]), ...openTurns];
  // The snapshot that ends a turn has the turn's own tree.
  const turnEnds = new Set(all.map(({ turn }) => turn?.end));
  const steps = all.filter(({ id }) => !turnEnds.has(id));
  const trees = steps.flatMap(({ tree }) => tree ?? []);
  const trail = new Trail(store, file);
  const events: FileEvent[] = [];
  store.blobs.forEachReadingAhead(
    steps.toReversed(),
    ({ changes }) => changes,
    (step) => {
      if (step.tree !== undefined) trees.pop();
      const event = trail.eventAt(step, trees.at(-1));
      if (event) events.push(event);
    },
  );
  return events.reverse();
}

function stepsBelow(store: Store, folder: string): Step[] {
  const isBelow = (file: string): boolean => folder === "" || file.startsWith(`${folder}/`);
  const steps = store.steps.since(0, [...LANDING_KINDS, "turn"]);
  return steps.filter((step) => store.changesOf(step).flatMap(namesOf).some(isBelow));
}

/** The landings and turns that changed a file, and the snapshots that found it changed by somebody else. */
function stepsAt(store: Store, file: string): Step[] {
  const steps: Step[] = [];
  let known: Entry | undefined;
  for (const { step, change, seen } of eventsOf(store, file)) {
    const foundChanged = step.kind === "snapshot" && known !== undefined && !sameEntry(known, seen!);
    if (change || foundChanged) steps.push(step);
    known = seen ?? change!.after;
  }
  return steps;
}

/** The steps that touched a file or a folder, newest first. */
export function stepsTouching({ store, project }: Workspace, file: string): Step[] {
  const isFolder = new DiskView(project).stats(file)?.isDirectory();
  const read = (): Step[] => {
    const own = isFolder ? [] : stepsAt(store, file);
    // A folder that is gone can be told only by what was below it.
    return own.length > 0 ? own : stepsBelow(store, file);
  };
  return store.database.transaction(read, "DEFERRED").reverse();
}
