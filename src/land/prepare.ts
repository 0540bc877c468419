import path from "node:path";
import { shortList } from "../base/wording.ts";
import { type Change, type Changeset, movesOf, toChangeset, withMovesWhole } from "../change/changeset.ts";
import { describeKind, type Entry, isLeaf, ownerOf, sameEntry, withOwner } from "../change/entry.ts";
import { mergeEntries, type MergeResult } from "../merge/merge-entries.ts";
import { assertWritable, type Project } from "../tree/project.ts";
import { isCertainMerge } from "./certainty.ts";
import { DiskView, fitFolders } from "./disk-view.ts";

export const CONFLICT_POLICIES = ["refuse", "skip", "markers", "overwrite"] as const;
export type ConflictPolicy = (typeof CONFLICT_POLICIES)[number];

export interface PrepareOptions {
  onConflict?: ConflictPolicy;
  /** False for a restore, which never merges. */
  merges?: boolean;
  /** Paths where these changes have landed and are not undone. They are never merged a second time. */
  landed?: ReadonlySet<string>;
  /** Where history says that a file has been moved since the changes were made. */
  movedTo?: (path: string) => string | undefined;
}

export interface Conflict {
  path: string;
  reason: string;
  /** True when the merge is clean but not certain. Its result is then among the prepared changes. */
  mergeable: boolean;
  /** True when it is a conflict of lines, which markers can show. */
  markable?: boolean;
}

/** Changes held against the disk: every `before` is what is there now. With no conflicts, it is ready for `commit`. */
export interface Prepared {
  readonly changes: Changeset;
  readonly conflicts: readonly Conflict[];
  /** The wanted paths that are dealt with: written, or as wanted already. */
  readonly covers: readonly string[];
  /** Written paths whose content nobody has seen yet, since it comes of a merge. */
  readonly merged: ReadonlySet<string>;
  readonly marked: ReadonlySet<string>;
  readonly notes: readonly string[];
}

const NAMES = { ours: "disk", theirs: "txedit" };

/** One file's way: from `origin`, where `base` stood, to `end`. The two paths differ for a move. */
interface Journey {
  origin: string;
  end: string;
  base: Entry;
  wanted: Entry;
  /** What is to be left at the origin of a move, and what was expected at its end. */
  leaves?: Entry;
  replaces?: Entry;
}

class Preparation {
  readonly writes = new Map<string, Change>();
  readonly conflicts: Conflict[] = [];
  readonly covers = new Set<string>();
  readonly outcomes = {
    merged: [] as string[],
    marked: [] as string[],
    skipped: [] as string[],
    overwritten: [] as string[],
    landed: [] as string[],
    followed: [] as string[],
  };
  readonly view: DiskView;
  readonly #project: Project;
  readonly #options: PrepareOptions;

  constructor(project: Project, options: PrepareOptions) {
    this.#project = project;
    this.#options = options;
    this.view = new DiskView(project);
  }

  folder({ path: folder, before, after }: Change): void {
    const now = this.view.entry(folder);
    if (isLeaf(now) || now.kind === "unknown") {
      if (after.kind === "absent") this.covers.add(folder);
      else
        this.#conflict(
          { origin: folder, end: folder, base: before, wanted: after },
          { reason: `it is ${describeKind(now)} now, not a folder` },
          () => this.#write(folder, after),
        );
      return;
    }
    this.covers.add(folder);
    // A folder that someone else has made or removed meanwhile is no loss.
    if ((now.kind === "directory") === (before.kind === "directory")) this.#write(folder, after);
  }

  file(journey: Journey): void {
    const { origin, end, base, wanted } = journey;
    const isMove = origin !== end;
    const [now, atEnd] = [this.view.entry(origin), this.view.entry(end)];
    const land = (entry: Entry): void => {
      if (isMove && isLeaf(now)) this.#write(origin, journey.leaves!);
      this.#write(end, entry, isMove ? origin : undefined);
      this.covers.add(origin).add(end);
    };
    const stands = (entry: Entry, expected: Entry): boolean =>
      expected.kind === "directory" ? entry.kind === "directory" : sameEntry(entry, expected);
    const endIsFree = !isMove || atEnd.kind === "absent" || stands(atEnd, journey.replaces!);
    if (stands(atEnd, wanted) && (!isMove || !isLeaf(now))) return void this.covers.add(origin).add(end);
    if (endIsFree && stands(now, base)) return land(wanted);
    if (this.#options.landed?.has(end)) return void this.outcomes.landed.push(end);
    const overwrite = (): void => land(wanted);
    if (!endIsFree)
      return this.#conflict(
        journey,
        { reason: `${origin} was to move here, but it is ${describeKind(atEnd)} now` },
        overwrite,
      );
    if (now.kind === "absent" && !isMove && isLeaf(base) && isLeaf(wanted) && this.#follow(journey)) return;
    if (this.#options.merges === false)
      return this.#conflict(journey, { reason: "it has changed since the snapshot was taken" }, overwrite);
    const differsOnlyInMode = now.kind === "file" && base.kind === "file" && now.content.equals(base.content);
    const result =
      differsOnlyInMode && !isLeaf(wanted)
        ? { entry: wanted }
        : mergeEntries(base, now, wanted, NAMES, this.#project.settings);
    if (isMove && !isLeaf(now))
      return this.#conflict(
        journey,
        { reason: `${origin} was to move here, but it is ${describeKind(now)} now` },
        overwrite,
      );
    if (!("entry" in result)) return this.#conflict(journey, result, overwrite, land);
    const policy = this.#options.onConflict ?? "refuse";
    if (policy !== "markers" && !isCertainMerge(base, now, wanted, result.entry)) {
      const reason =
        "it changed close to these edits, or their lines are no longer unique; the merge is clean but needs a look";
      if (policy !== "refuse") return this.#conflict(journey, { reason }, overwrite);
      this.conflicts.push({ path: end, reason, mergeable: true });
    }
    if (!differsOnlyInMode && !sameEntry(result.entry, now)) this.outcomes.merged.push(end);
    land(result.entry);
  }

  #follow(journey: Journey): boolean {
    const now = this.#options.movedTo?.(journey.origin);
    if (now === undefined || !isLeaf(this.view.entry(now)) || this.writes.has(now)) return false;
    this.file({ ...journey, origin: now, end: now });
    if (this.covers.has(now)) this.covers.add(journey.origin);
    this.outcomes.followed.push(`${journey.origin} -> ${now}`);
    return true;
  }

  #conflict(
    { origin, end }: Journey,
    { reason, marked }: Exclude<MergeResult, { entry: Entry }>,
    overwrite: () => void,
    land?: (entry: Entry) => void,
  ): void {
    const policy = this.#options.onConflict;
    const canOverwrite = [origin, end].every((file) => this.view.entry(file).kind !== "unknown");
    if (policy === "skip") this.outcomes.skipped.push(end);
    else if (policy === "overwrite" && canOverwrite) {
      overwrite();
      this.covers.add(end);
      this.outcomes.overwritten.push(end);
    } else if (policy === "markers" && marked && land) {
      land(marked);
      this.outcomes.marked.push(end);
    } else this.conflicts.push({ path: end, reason, mergeable: false, markable: marked !== undefined });
  }

  #write(file: string, after: Entry, from?: string): void {
    const before = this.view.entry(file);
    const owner = ownerOf(from !== undefined ? this.view.entry(from) : before.kind === after.kind ? before : after);
    this.writes.set(file, { path: file, before, after: withOwner(after, owner), from });
  }
}

function notesOn({ outcomes }: Preparation, kept: readonly string[], linked: readonly string[]): string[] {
  const said: [readonly string[], string][] = [
    [outcomes.merged, "changed on disk meanwhile, and merged"],
    [outcomes.followed, "moved meanwhile, so the change follows"],
    [outcomes.marked, "conflict markers written; resolve them by hand"],
    [outcomes.skipped, "in conflict, and skipped"],
    [outcomes.overwritten, "later changes overwritten (the undo id brings them back)"],
    [outcomes.landed, "landed before and changed since, so left alone"],
    [kept, "folder kept, since it holds other files"],
    [linked, "hard link broken; its other names keep the old bytes"],
  ];
  return said.filter(([paths]) => paths.length > 0).map(([paths, what]) => `${what}: ${shortList(paths)}`);
}

/** Holds changes against the disk by content, never by timestamp, and finds every conflict before anything is written. */
export function prepare(project: Project, wanted: Changeset, options: PrepareOptions = {}): Prepared {
  const preparation = new Preparation(project, options);
  const { view, writes, conflicts, covers, outcomes } = preparation;
  const byPath = new Map(wanted.map((change) => [change.path, change]));
  const moves = movesOf(wanted);
  for (const change of wanted) {
    const { path: end, before, after, from } = change;
    assertWritable(project, path.join(project.root, end));
    if (moves.has(end) || before.kind === "unknown" || after.kind === "unknown") continue;
    const source = from === undefined ? undefined : byPath.get(from)!;
    if (source)
      preparation.file({
        origin: source.path,
        end,
        base: source.before,
        wanted: after,
        leaves: source.after,
        replaces: before,
      });
    else if (isLeaf(before) || isLeaf(after)) preparation.file({ origin: end, end, base: before, wanted: after });
    else preparation.folder(change);
  }
  const { kept, blocked } = fitFolders(view, writes);
  for (const [file, reason] of blocked) {
    if (options.onConflict === "skip") outcomes.skipped.push(file);
    else conflicts.push({ path: file, reason, mergeable: false });
  }
  // A move that cannot arrive must not leave.
  const unwritten = withMovesWhole(wanted, outcomes.skipped);
  for (const file of unwritten) if (covers.delete(file)) writes.delete(file);
  if (unwritten.size > 0) kept.push(...fitFolders(view, writes).kept);
  const changes = toChangeset(
    [...writes.values()].map((change) => ({ ...change, tiedTo: byPath.get(change.path)?.tiedTo })),
  );
  const isRewritten = ({ path: file, before, after }: Change): boolean =>
    before.kind === "file" && (after.kind === "file" ? !before.content.equals(after.content) : moves.has(file));
  const linked = changes
    .filter((change) => (view.stats(change.path)?.nlink ?? 0) > 1 && isRewritten(change))
    .map((change) => change.path);
  return {
    changes,
    conflicts,
    covers: [...covers],
    merged: new Set(outcomes.merged),
    marked: new Set(outcomes.marked),
    notes: notesOn(preparation, kept, linked),
  };
}

const OWNER_WRITE = 0o200;

/** Files that are marked read-only and would get new content while staying so. A rename would succeed there; the mark says not to. */
export function readOnlyEdits(changes: Changeset): string[] {
  const isReadOnly = (entry: Entry): boolean => entry.kind === "file" && (entry.mode & OWNER_WRITE) === 0;
  return changes
    .filter(
      ({ before, after }) =>
        isReadOnly(before) &&
        isReadOnly(after) &&
        before.kind === "file" &&
        after.kind === "file" &&
        !before.content.equals(after.content),
    )
    .map((change) => change.path);
}
