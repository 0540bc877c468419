import { join } from "node:path";
import { type Problem, TxError } from "../../base/error.ts";
import { type Finding, notesOf, problemsOf } from "../../base/finding.ts";
import { printable, shortList } from "../../base/wording.ts";
import { type Changeset, type FilePair, filePairs, withMovesWhole } from "../../change/changeset.ts";
import { diffPair, type FileSummary, statusOf } from "../../change/file-diff.ts";
import { listHunks } from "../../change/file-hunks.ts";
import { MomentTree } from "../../snapshot/moment-tree.ts";
import { assertIsProject } from "../../snapshot/guards.ts";
import { landedProgress, reversedProgress } from "../../store/history.ts";
import type { FileProgress, Progress } from "../../store/progress.ts";
import type { Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { Trees } from "../../store/trees.ts";
import { aboutTurn } from "../land/left-behind.ts";
import { stillToGate } from "../land/pending.ts";
import { authorsIn, othersChanges } from "./authors.ts";
import { capture } from "./capture.ts";
import { momentOf } from "./moments.ts";
import { review } from "../../checks/review.ts";
import { changesBetween } from "./snapshots.ts";
import { foundBySnapshot, foundOnDisk, type Unrecorded } from "./unrecorded.ts";
import type { Workspace } from "../workspace.ts";

/** One step; the way between two moments, which without `to` ends at the disk; or what no step has recorded yet. */
export type Subject = { id: string } | { from: string; to?: string } | { now: true };

export interface ComparedFile extends FileSummary {
  /** Of a plan: it has landed. Of any other step: it has been taken back. */
  done?: true;
  /** Where that is so of only some hunks: the lines that name them. */
  doneHunks?: number[];
  /** The same for all the files that a move ties together, which land together or not at all. */
  tie?: string;
  /** Its lines have not been counted yet, and read as none: see `counted`. */
  uncounted?: true;
  /** It was written, but nothing tells what it held before, or whether it existed. */
  unrecorded?: true;
  /** In a turn: who changed it. */
  author?: string;
}

/** A change for a person to read, with each file's two sides kept for when its diff is asked for. */
export interface Comparison {
  files: ComparedFile[];
  findings: Finding[];
  problems: Problem[];
  notes: string[];
  pairs: ReadonlyMap<string, FilePair>;
  /** Of a turn: what others changed meanwhile. Reverting the turn leaves it. */
  others?: ComparedFile[];
  /** It may leave changes out, and cannot be reverted. */
  isIncomplete?: true;
}

/** Counting lines reads both sides of a file, so a longer list is given first and counted later. */
const COUNTED_AT_ONCE = 60;

export function counted(file: ComparedFile, pairs: Comparison["pairs"]): ComparedFile {
  if (!file.uncounted) return file;
  return { ...file, ...diffPair(pairs.get(file.path)!, { context: 0 }).summary, uncounted: undefined };
}

/** For each path that is tied to another, the first path of its group. */
function tiesIn(changes: Changeset): Map<string, string> {
  const ties = new Map<string, string>();
  for (const { path, tiedTo } of changes) {
    if (tiedTo === undefined || ties.has(path)) continue;
    for (const other of withMovesWhole(changes, [path])) ties.set(other, path);
  }
  return ties;
}

function doneHunks(pair: FilePair, progress: FileProgress | undefined): number[] | undefined {
  if (!progress) return undefined;
  return listHunks(pair).flatMap(({ line }, index) => (progress.hunks[index] ? [line] : []));
}

export function listFiles(changes: Changeset, done?: Progress): Pick<Comparison, "files" | "pairs"> {
  const pairs = new Map(filePairs(changes).map((pair) => [pair.path, pair]));
  const ties = tiesIn(changes);
  const files = [...pairs.values()].map((pair): ComparedFile => {
    const { path, from } = pair;
    if (pair.before.kind === "unknown") return { path, status: "modified", added: 0, removed: 0, unrecorded: true };
    const file = {
      path,
      from,
      status: statusOf(pair),
      added: 0,
      removed: 0,
      done: done?.paths.has(path) || undefined,
      doneHunks: doneHunks(pair, done?.partly.get(path)),
      tie: ties.get(path),
      uncounted: true,
    } as const;
    return pairs.size <= COUNTED_AT_ONCE ? counted(file, pairs) : file;
  });
  return { files, pairs };
}

function comparison(changes: Changeset, findings: Finding[] = [], done?: Progress): Comparison {
  return { ...listFiles(changes, done), findings, problems: problemsOf(findings), notes: notesOf(findings) };
}

async function between(workspace: Workspace, from: string, to: string | undefined): Promise<Comparison> {
  return { ...comparison(await changesBetween(workspace, from, to)), notes: workspace.takeNotes() };
}

function ofUnrecorded({ changes, ...about }: Unrecorded, done?: Progress): Comparison {
  return { ...comparison(changes, [], done), ...about };
}

function ofTurn(store: Store, step: Step, changes: Changeset): Comparison {
  const own = comparison(changes, aboutTurn(step, changes), reversedProgress(store, step));
  const others = listFiles(othersChanges(store, step, changes));
  const authorOf = authorsIn(step.turn!);
  const signed = (files: ComparedFile[]): ComparedFile[] =>
    files.map((file) => ({ ...file, author: authorOf(file.path) }));
  const pairs = new Map([...others.pairs, ...own.pairs]);
  return { ...own, files: signed(own.files), others: signed(others.files), pairs };
}

/** A snapshot is shown as what it found changed since the step before it. */
export async function compare(workspace: Workspace, subject: Subject): Promise<Comparison> {
  if ("now" in subject) return ofUnrecorded(await foundOnDisk(workspace));
  if ("from" in subject) return between(workspace, subject.from, subject.to);
  const store = await workspace.ready();
  const { step } = store.steps.resolve(subject.id);
  if (step.kind === "snapshot") {
    const found = foundBySnapshot(store, step);
    return ofUnrecorded(found, reversedProgress(store, step, found.changes));
  }
  const changes = store.changesOf(step);
  if (step.turn) return ofTurn(store, step, changes);
  if (step.kind !== "plan") return comparison(changes, [], reversedProgress(store, step));
  const { findings } = await review(workspace.project, changes, { gated: stillToGate(changes, step.flawed) });
  return comparison(changes, [...(step.warnings ?? []), ...findings], landedProgress(store, step));
}

function endOf(subject: Subject): string | undefined {
  if ("now" in subject) return undefined;
  return "from" in subject ? subject.to : subject.id;
}

/** The tree at a subject's end, and what is in doubt about it. A plan is read against the disk. */
async function treeAt(
  workspace: Workspace,
  store: Store,
  trees: Trees,
  subject: Subject,
): Promise<{ tree: string; notes: string[] }> {
  const id = endOf(subject);
  if (id === undefined || store.steps.resolve(id).step.kind === "plan") {
    assertIsProject(workspace.project);
    return { tree: (await workspace.exclusively((held) => capture(workspace, held))).tree, notes: [] };
  }
  const { tree, step, unknown } = await momentOf(workspace, store, trees, id);
  const notes: string[] = [];
  if (unknown.length > 0)
    notes.push(`All files leaves these out, since nothing tells what they held at this moment: ${shortList(unknown)}`);
  if (!store.steps.newestWithTree(step.seq))
    notes.push("No snapshot came before this step, so All files lacks any file that has since been deleted by hand.");
  return { tree, notes };
}

export async function pathsAt(workspace: Workspace, subject: Subject): Promise<{ paths: string[]; notes: string[] }> {
  const store = await workspace.ready();
  const trees = new Trees(store.blobs);
  const { tree, notes } = await treeAt(workspace, store, trees, subject);
  const leaves = [...trees.walk(tree)].filter(([, [kind]]) => kind === "file" || kind === "symlink");
  return { paths: leaves.map(([path]) => path), notes };
}

/** One of `pathsAt`, as a pair whose sides are the same. */
export async function unchangedFile(workspace: Workspace, subject: Subject, path: string): Promise<FilePair> {
  const store = await workspace.ready();
  const { project } = workspace;
  const trees = new Trees(store.blobs);
  const moment = new MomentTree(project, trees, (await treeAt(workspace, store, trees, subject)).tree);
  const entry = moment.entry(join(project.root, path));
  if (entry.kind === "absent")
    throw new TxError("NOT_FOUND", `${printable(path)} did not exist at that moment`, "Choose another file or moment.");
  return { path, before: entry, after: entry };
}
