import path from "node:path";
import { type Finding, type FindingCode, findingsFor } from "../base/finding.ts";
import { shortList } from "../base/wording.ts";
import { type Change, type Changeset, movesOf, toChangeset, withMovesWhole } from "../change/changeset.ts";
import { describeKind, type Entry, isLeaf, ownerOf, sameEntry, withOwner } from "../change/entry.ts";
import { type ConflictRegion, type MergeConflict, mergeEntries } from "../merge/merge-entries.ts";
import type { MergerFor } from "../merge/syntax-merger.ts";
import { assertWritable, type Project } from "../tree/project.ts";
import type { TreeView } from "../tree/view.ts";
import { isCertainMerge } from "./certainty.ts";
import { DiskView, fitFolders } from "./disk-view.ts";

export const CONFLICT_POLICIES = ["refuse", "merge", "skip", "markers", "overwrite"] as const;
export type ConflictPolicy = (typeof CONFLICT_POLICIES)[number];

export interface PrepareOptions {
  onConflict?: ConflictPolicy;
  /** Policies for single files, by the path of their conflict. They come before `onConflict`. */
  choices?: ReadonlyMap<string, ConflictPolicy>;
  /** False for a restore, which never merges. */
  merges?: boolean;
  /** Paths where these changes have landed and are not undone. They are never merged a second time. */
  landed?: ReadonlySet<string>;
  /** Where history says that a file has been moved since the changes were made. */
  movedTo?: (path: string) => string | undefined;
  /** The merge by syntax, which also finds what a merge leaves twice. */
  mergerFor?: MergerFor;
}

export interface Conflict {
  path: string;
  reason: string;
  /** True when there is a merged result that needs a look. It is then among the prepared changes. */
  mergeable: boolean;
  /** The policies that would get past it. */
  policies: ConflictPolicy[];
  /** The lines in conflict. Ours are the disk's. */
  regions?: ConflictRegion[];
}

/** Changes held against the disk: every `before` is what is there now. With no conflicts, it is ready for `commit`. */
export interface Prepared {
  readonly disk: TreeView;
  readonly changes: Changeset;
  readonly conflicts: readonly Conflict[];
  /** The wanted paths that are dealt with: written, or as wanted already. */
  readonly covers: readonly string[];
  /** What became of each path that could not simply be written as wanted. */
  readonly findings: readonly Finding[];
}

const SIDES = { ours: "disk", theirs: "txedit" };
const NEEDS_A_LOOK =
  "it changed close to these edits, or their lines are no longer unique; the merge is clean but needs a look";
const SETTLED_BY_SYNTAX = "a merge by syntax settles this, but its result needs a look";
const OUTCOMES = {
  merged: "changed on disk meanwhile, and merged",
  marked: "conflict markers written; resolve them by hand",
  skipped: "in conflict, and skipped",
  overwritten: "later changes overwritten (the undo id brings them back)",
  "landed-before": "landed before and changed since, so left alone",
  "folder-kept": "folder kept, since it holds other files",
} satisfies Partial<Record<FindingCode, string>>;

/** What is wanted for one file: from `origin`, where `base` stood, to `end`. The two paths differ for a move. */
interface FileChange {
  origin: string;
  end: string;
  base: Entry;
  wanted: Entry;
  /** For a move: what is to be left at its origin, and what was expected at its end. */
  move?: { leaves: Entry; replaces: Entry };
}

/** A folder stands as expected whatever its mode is. */
function standsAs(entry: Entry, expected: Entry): boolean {
  return expected.kind === "directory" ? entry.kind === "directory" : sameEntry(entry, expected);
}

class Preparation {
  readonly #view: DiskView;
  readonly #project: Project;
  readonly #options: PrepareOptions;
  readonly #writes = new Map<string, Change>();
  readonly #conflicts: Conflict[] = [];
  readonly #unchecked: Finding[] = [];
  readonly #covers = new Set<string>();
  readonly #outcomes = new Map(Object.keys(OUTCOMES).map((code) => [code as keyof typeof OUTCOMES, [] as string[]]));
  /** New path to old, for each file that has moved since the changes were made. */
  readonly #followed = new Map<string, string>();

  constructor(project: Project, options: PrepareOptions) {
    this.#project = project;
    this.#options = options;
    this.#view = new DiskView(project);
  }

  folder({ path: folder, before, after }: Change): void {
    const now = this.#view.entry(folder);
    const isTaken = isLeaf(now) || now.kind === "unknown";
    if (isTaken && after.kind !== "absent") {
      const change = { origin: folder, end: folder, base: before, wanted: after };
      return this.#conflict(change, { reason: `it is ${describeKind(now)} now, not a folder` });
    }
    this.#covers.add(folder);
    // A folder that someone else has made or removed meanwhile is no loss.
    if (!isTaken && (now.kind === "directory") === (before.kind === "directory")) this.#write(folder, after);
  }

  file(change: FileChange): void {
    const { origin, end, base, wanted, move } = change;
    const now = this.#view.entry(origin);
    const atEnd = this.#view.entry(end);
    const isDone = standsAs(atEnd, wanted) && !(move && isLeaf(now));
    if (isDone) return void this.#covers.add(origin).add(end);
    const endIsFree = !move || atEnd.kind === "absent" || standsAs(atEnd, move.replaces);
    if (endIsFree && standsAs(now, base)) return this.#land(change, wanted);
    if (this.#options.landed?.has(end)) return this.#record("landed-before", end);
    const cannotMove = (entry: Entry): void =>
      this.#conflict(change, { reason: `${origin} was to move here, but it is ${describeKind(entry)} now` });
    if (!endIsFree) return cannotMove(atEnd);
    if (now.kind === "absent" && !move && isLeaf(base) && isLeaf(wanted) && this.#follow(change)) return;
    if (this.#options.merges === false)
      return this.#conflict(change, { reason: "it has changed since the snapshot was taken" });
    if (move && !isLeaf(now)) return cannotMove(now);
    this.#merge(change, now);
  }

  /** Fits the writes to the folders that are really there, and gives the result. */
  finish(wanted: Changeset): Prepared {
    const { kept, blocked } = fitFolders(this.#view, this.#writes);
    for (const [file, reason] of blocked) {
      if (this.#policyAt(file) === "skip") this.#record("skipped", file);
      else this.#conflicts.push({ path: file, reason, mergeable: false, policies: ["skip"] });
    }
    // A move that cannot arrive must not leave.
    const unwritten = withMovesWhole(wanted, this.#outcomes.get("skipped")!);
    for (const file of unwritten) if (this.#covers.delete(file)) this.#writes.delete(file);
    if (unwritten.size > 0) kept.push(...fitFolders(this.#view, this.#writes).kept);
    for (const folder of kept) this.#record("folder-kept", folder);
    const ties = new Map(wanted.map(({ path: file, tiedTo }) => [file, tiedTo]));
    const withTie = (change: Change): Change =>
      ties.get(change.path) === undefined ? change : { ...change, tiedTo: ties.get(change.path) };
    return {
      disk: this.#view.tree,
      changes: toChangeset([...this.#writes.values()].map(withTie)),
      conflicts: this.#conflicts,
      covers: [...this.#covers],
      findings: this.#findings(),
    };
  }

  #policyAt(file: string): ConflictPolicy {
    return this.#options.choices?.get(file) ?? this.#options.onConflict ?? "refuse";
  }

  #findings(): Finding[] {
    const moves = shortList([...this.#followed].map(([now, old]) => `${old} -> ${now}`));
    return [
      ...findingsFor("followed", this.#followed.keys(), `moved meanwhile, so the change follows: ${moves}`),
      ...[...this.#outcomes].flatMap(([code, paths]) => findingsFor(code, paths, OUTCOMES[code])),
      ...this.#unchecked,
    ];
  }

  #merge(change: FileChange, now: Entry): void {
    const { end, base, wanted } = change;
    const differsOnlyInMode = now.kind === "file" && base.kind === "file" && now.content.equals(base.content);
    if (differsOnlyInMode && !isLeaf(wanted)) return this.#land(change, wanted);
    const result = mergeEntries(base, now, wanted, SIDES, this.#project.settings, this.#options.mergerFor?.(end));
    if (!("entry" in result)) return this.#settle(change, now, result);
    const policy = this.#policyAt(end);
    const landsUnseen = policy === "merge" || policy === "markers";
    if (!landsUnseen && !isCertainMerge(base, now, wanted, result.entry)) {
      if (policy !== "refuse") return this.#conflict(change, { reason: NEEDS_A_LOOK });
      const policies: ConflictPolicy[] = ["merge", "skip", "overwrite"];
      this.#conflicts.push({ path: end, reason: NEEDS_A_LOOK, mergeable: true, policies });
    }
    if (result.unchecked) this.#unchecked.push(...findingsFor("unchecked", [end], result.unchecked));
    if (!differsOnlyInMode && !sameEntry(result.entry, now)) this.#record("merged", end);
    this.#land(change, result.entry);
  }

  /** Prepares the merged result that came with a conflict, if there is one and the policy asks for nothing else. */
  #settle(change: FileChange, now: Entry, conflict: MergeConflict): void {
    const { bySyntax, withDuplicates, regions } = conflict;
    const merged = bySyntax ?? withDuplicates;
    const policy = this.#policyAt(change.end);
    const others = this.#policiesFor(change, conflict);
    if (!merged || others.includes(policy)) return this.#conflict(change, conflict);
    if (!bySyntax || policy !== "merge") {
      const reason = bySyntax ? `${conflict.reason}\n${SETTLED_BY_SYNTAX}` : conflict.reason;
      const policies: ConflictPolicy[] = bySyntax ? ["merge", ...others] : others;
      this.#conflicts.push({ path: change.end, reason, mergeable: true, policies, regions });
    }
    if (!sameEntry(merged, now)) this.#record("merged", change.end);
    this.#land(change, merged);
  }

  #follow(change: FileChange): boolean {
    const now = this.#options.movedTo?.(change.origin);
    if (now === undefined || !isLeaf(this.#view.entry(now)) || this.#writes.has(now)) return false;
    this.file({ ...change, origin: now, end: now });
    if (this.#covers.has(now)) this.#covers.add(change.origin);
    this.#followed.set(now, change.origin);
    return true;
  }

  /** The policies that get past a conflict without merging it. */
  #policiesFor({ origin, end }: FileChange, { marked }: MergeConflict): ConflictPolicy[] {
    const policies: ConflictPolicy[] = ["skip"];
    if (marked) policies.push("markers");
    if ([origin, end].every((file) => this.#view.entry(file).kind !== "unknown")) policies.push("overwrite");
    return policies;
  }

  #conflict(change: FileChange, conflict: MergeConflict): void {
    const { end, wanted } = change;
    const { reason, marked, regions } = conflict;
    const policies = this.#policiesFor(change, conflict);
    const policy = policies.find((possible) => possible === this.#policyAt(end));
    if (policy === undefined)
      return void this.#conflicts.push({ path: end, reason, mergeable: false, policies, regions });
    if (policy === "skip") return this.#record("skipped", end);
    this.#land(change, policy === "markers" ? marked! : wanted);
    this.#record(policy === "markers" ? "marked" : "overwritten", end);
  }

  #land({ origin, end, move }: FileChange, entry: Entry): void {
    if (move && isLeaf(this.#view.entry(origin))) this.#write(origin, move.leaves);
    this.#write(end, entry, move && origin);
    this.#covers.add(origin).add(end);
  }

  #write(file: string, after: Entry, from?: string): void {
    const before = this.#view.entry(file);
    const replaced = before.kind === after.kind ? before : after;
    const owner = ownerOf(from === undefined ? replaced : this.#view.entry(from));
    this.#writes.set(file, { path: file, before, after: withOwner(after, owner), from });
  }

  #record(outcome: keyof typeof OUTCOMES, file: string): void {
    this.#outcomes.get(outcome)!.push(file);
  }
}

/** Holds changes against the disk by content, never by timestamp, and finds every conflict before any write. */
export function prepare(project: Project, wanted: Changeset, options: PrepareOptions = {}): Prepared {
  const preparation = new Preparation(project, options);
  const byPath = new Map(wanted.map((change) => [change.path, change]));
  const moves = movesOf(wanted);
  for (const change of wanted) {
    const { path: end, before, after, from } = change;
    assertWritable(project, path.join(project.root, end));
    if (moves.has(end) || before.kind === "unknown" || after.kind === "unknown") continue;
    const source = from === undefined ? undefined : byPath.get(from)!;
    if (source) {
      const move = { leaves: source.after, replaces: before };
      preparation.file({ origin: source.path, end, base: source.before, wanted: after, move });
    } else if (isLeaf(before) || isLeaf(after)) preparation.file({ origin: end, end, base: before, wanted: after });
    else preparation.folder(change);
  }
  return preparation.finish(wanted);
}
