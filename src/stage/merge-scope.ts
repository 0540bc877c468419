import path from "node:path";
import { TxError } from "../base/error.ts";
import { ancestorsOf, type Change, type Changeset, movesOf } from "../change/changeset.ts";
import { ABSENT, describeKind, type Entry, isLeaf, sameEntry } from "../change/entry.ts";
import { mergeEntries } from "../merge/merge-entries.ts";
import { similarAdd } from "./similar-moves.ts";
import type { Stage } from "./stage.ts";

const NAMES = { ours: "staged", theirs: "scope" };
const SHOWN_COLLISIONS = 5;

/** One side's changes, with its moves. */
class Side {
  readonly changes: Changeset;
  readonly byPath: Map<string, Change>;
  readonly moves: Map<string, string>;

  constructor(stage: Stage) {
    this.changes = stage.overlay.changeset();
    this.byPath = new Map(this.changes.map((change) => [change.path, change]));
    this.moves = movesOf(this.changes);
  }

  /** What became of the file that is at `origin` on disk. */
  fateOf(origin: string, base: Entry): { path: string; entry: Entry } {
    const end = this.moves.get(origin) ?? origin;
    const entry = this.byPath.get(end)?.after ?? base;
    return { path: end, entry: isLeaf(entry) ? entry : ABSENT };
  }

  /** Takes a delete with one similar add for a move, where the other side edited the deleted file. */
  detectMoves(other: Side, note: (text: string) => void): void {
    for (const change of this.changes) {
      const isBareDelete =
        change.before.kind === "file" && change.after.kind === "absent" && !this.moves.has(change.path);
      const to =
        isBareDelete && other.byPath.get(change.path)?.after.kind === "file"
          ? similarAdd(this.changes, change)
          : undefined;
      if (to === undefined) continue;
      this.moves.set(change.path, to);
      note(
        `${change.path} was deleted and the similar ${to} added, so the edit to it went there (--no-rename-detection stops this)`,
      );
    }
  }
}

interface Placement {
  path: string;
  entry: Entry;
  origin?: string;
  /** True where the parent's entry at this path has been merged in already. */
  replaces: boolean;
}

/** Disk is the ancestor, the parent ours, the scope theirs. A collision throws and stages nothing. */
export function mergeScope(parent: Stage, scope: Stage, detectRenames: boolean): void {
  if (scope.overlay.staged.size === 0) return;
  const { overlay, project } = parent;
  const [ours, theirs] = [new Side(parent), new Side(scope)];
  const notes: string[] = [];
  if (detectRenames) {
    ours.detectMoves(theirs, (text) => notes.push(text));
    theirs.detectMoves(ours, (text) => notes.push(text));
  }
  const fileOf = (relative: string): string => path.join(project.root, relative);
  const collisions = new Map<string, string>();
  const vacated: string[] = [];
  const placements: Placement[] = [];
  const arrivals = new Set(theirs.moves.values());

  for (const { path: origin, before, after } of theirs.changes) {
    if (!isLeaf(before)) {
      if (isLeaf(after) && !arrivals.has(origin)) placements.push({ path: origin, entry: after, replaces: false });
      continue;
    }
    const [mine, yours] = [ours.fateOf(origin, before), theirs.fateOf(origin, before)];
    const end = mine.path === origin ? yours.path : mine.path;
    const went = ({ path: to, entry }: typeof mine): string => (entry.kind === "absent" ? "deleted" : `moved to ${to}`);
    const partedWays =
      end !== origin &&
      ((yours.path !== origin && yours.path !== end) || mine.entry.kind === "absent" || yours.entry.kind === "absent");
    const result = partedWays
      ? { reason: `${went(mine)} (staged) but ${went(yours)} (scope)` }
      : mergeEntries(before, mine.entry, yours.entry, NAMES, project.settings);
    if (!("entry" in result)) collisions.set(origin, result.reason);
    else {
      if (isLeaf(mine.entry) && (end !== mine.path || !isLeaf(result.entry))) vacated.push(mine.path);
      if (isLeaf(result.entry))
        placements.push({ path: end, entry: result.entry, origin, replaces: end === mine.path });
    }
  }

  const makeFolder = (folder: string, entry?: Entry): boolean => {
    const blocker = [folder, ...ancestorsOf(folder)].find((above) => isLeaf(overlay.entry(fileOf(above))));
    if (blocker !== undefined)
      collisions.set(blocker, `${describeKind(overlay.entry(fileOf(blocker)))} (staged) but a folder (scope)`);
    else if (entry) {
      overlay.makeParents(fileOf(folder));
      overlay.put(fileOf(folder), entry);
    }
    return blocker === undefined;
  };

  overlay.atomically(() => {
    for (const file of vacated) overlay.put(fileOf(file), ABSENT);
    for (const { path: folder, before, after } of theirs.changes.toReversed()) {
      // A folder that the parent has put something in stays.
      const isEmpty =
        before.kind === "directory" &&
        after.kind !== "directory" &&
        overlay.entry(fileOf(folder)).kind === "directory" &&
        overlay.list(fileOf(folder)).size === 0;
      if (isEmpty) overlay.put(fileOf(folder), ABSENT);
    }
    for (const { path: folder, before, after } of theirs.changes) {
      if (after.kind !== "directory") continue;
      const current = overlay.entry(fileOf(folder));
      const result =
        before.kind === "directory"
          ? mergeEntries(before, current, after, NAMES, project.settings)
          : { entry: current.kind === "directory" ? current : after };
      if ("entry" in result) makeFolder(folder, result.entry);
      else collisions.set(folder, result.reason);
    }
    for (const { path: end, entry, origin, replaces } of placements) {
      const current = overlay.entry(fileOf(end));
      const result =
        replaces || sameEntry(current, entry)
          ? { entry }
          : mergeEntries(ABSENT, current, entry, NAMES, project.settings);
      if (!("entry" in result)) collisions.set(end, result.reason);
      else if (makeFolder(path.posix.dirname(end))) {
        overlay.makeParents(fileOf(end));
        overlay.put(fileOf(end), entry, origin === undefined ? undefined : fileOf(origin));
      }
    }
    if (collisions.size === 0) return;
    const listed = [...collisions]
      .slice(0, SHOWN_COLLISIONS)
      .map(([file, reason]) => `${file}: ${reason}`)
      .join("\n");
    throw new TxError(
      "COLLISION",
      `a scope collides with edits staged before it\n${listed}`,
      "Edits to the same or neighbouring lines cannot be merged: make them in one scope, or one after the other without tx.scope.",
      { paths: [...collisions.keys()] },
    );
  });
  for (const note of notes) parent.note(note);
}
