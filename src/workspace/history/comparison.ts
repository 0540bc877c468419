import { join } from "node:path";
import { type Problem, TxError } from "../../base/error.ts";
import { type Finding, notesOf, problemsOf } from "../../base/finding.ts";
import { printable } from "../../base/wording.ts";
import { type Changeset, type FilePair, filePairs, withMovesWhole } from "../../change/changeset.ts";
import { diffPair, type FileSummary, statusOf } from "../../change/file-diff.ts";
import { MomentTree } from "../../snapshot/moment-tree.ts";
import { assertIsProject } from "../../snapshot/guards.ts";
import { landedPaths, reversedPaths } from "../../store/history.ts";
import type { Store } from "../../store/store.ts";
import { Trees } from "../../store/trees.ts";
import { aboutTurn } from "../land/left-behind.ts";
import { stillToGate } from "../land/pending.ts";
import { capture } from "./capture.ts";
import { changesFoundBy, momentOf } from "./moments.ts";
import { review } from "../../checks/review.ts";
import { changesBetween } from "./snapshots.ts";
import type { Workspace } from "../workspace.ts";

/** One step, or the way between two moments. Without `to`, that ends at the disk. */
export type Subject = { id: string } | { from: string; to?: string };

export interface ComparedFile extends FileSummary {
  /** Of a plan: it has landed. Of any other step: it has been taken back. */
  done?: true;
  /** The same for all the files that a move ties together, which land together or not at all. */
  tie?: string;
  /** Its lines have not been counted yet, and read as none: see `counted`. */
  uncounted?: true;
}

/** A change for a person to read, with each file's two sides kept for when its diff is asked for. */
export interface Comparison {
  files: ComparedFile[];
  findings: Finding[];
  problems: Problem[];
  notes: string[];
  pairs: ReadonlyMap<string, FilePair>;
}

/** Counting lines reads both sides of a file, so a longer list is given first and counted later. */
const COUNTED_AT_ONCE = 60;

export function counted(file: ComparedFile, pairs: Comparison["pairs"]): ComparedFile {
  return file.uncounted
    ? { ...diffPair(pairs.get(file.path)!, { context: 0 }).summary, done: file.done, tie: file.tie }
    : file;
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

export function listFiles(changes: Changeset, done?: ReadonlySet<string>): Pick<Comparison, "files" | "pairs"> {
  const pairs = new Map(filePairs(changes).map((pair) => [pair.path, pair]));
  const ties = tiesIn(changes);
  const files = [...pairs.values()].map((pair): ComparedFile => {
    const { path, from } = pair;
    const file = {
      path,
      from,
      status: statusOf(pair),
      added: 0,
      removed: 0,
      done: done?.has(path) || undefined,
      tie: ties.get(path),
      uncounted: true,
    } as const;
    return pairs.size <= COUNTED_AT_ONCE ? counted(file, pairs) : file;
  });
  return { files, pairs };
}

function comparison(changes: Changeset, findings: Finding[] = [], done?: ReadonlySet<string>): Comparison {
  return { ...listFiles(changes, done), findings, problems: problemsOf(findings), notes: notesOf(findings) };
}

async function between(workspace: Workspace, from: string, to: string | undefined): Promise<Comparison> {
  return { ...comparison(await changesBetween(workspace, from, to)), notes: workspace.takeNotes() };
}

/** A snapshot is shown as what it found changed since the step before it. */
export async function compare(workspace: Workspace, subject: Subject): Promise<Comparison> {
  if ("from" in subject) return between(workspace, subject.from, subject.to);
  const store = await workspace.ready();
  const { step } = store.steps.resolve(subject.id);
  const changes = step.kind === "snapshot" ? changesFoundBy(store, step) : store.changesOf(step);
  if (step.kind === "snapshot") return comparison(changes, [], reversedPaths(store, step, changes));
  if (step.kind !== "plan") return comparison(changes, aboutTurn(step, changes), reversedPaths(store, step));
  const { findings } = await review(workspace.project, changes, { gated: stillToGate(changes, step.flawed) });
  return comparison(changes, [...(step.warnings ?? []), ...findings], landedPaths(store, step));
}

/** The tree at a subject's end. A plan is read against the disk. */
async function treeAt(workspace: Workspace, store: Store, trees: Trees, subject: Subject): Promise<string> {
  const id = "from" in subject ? subject.to : subject.id;
  if (id !== undefined && store.steps.resolve(id).step.kind !== "plan")
    return (await momentOf(workspace, store, trees, id)).tree;
  assertIsProject(workspace.project);
  return (await workspace.exclusively((held) => capture(workspace, held))).tree;
}

export async function pathsAt(workspace: Workspace, subject: Subject): Promise<string[]> {
  const store = await workspace.ready();
  const trees = new Trees(store.blobs);
  return [...trees.walk(await treeAt(workspace, store, trees, subject))]
    .filter(([, [kind]]) => kind === "file" || kind === "symlink")
    .map(([path]) => path);
}

/** One of `pathsAt`, as a pair whose sides are the same. */
export async function unchangedFile(workspace: Workspace, subject: Subject, path: string): Promise<FilePair> {
  const store = await workspace.ready();
  const { project } = workspace;
  const trees = new Trees(store.blobs);
  const moment = new MomentTree(project, trees, await treeAt(workspace, store, trees, subject));
  const entry = moment.entry(join(project.root, path));
  if (entry.kind === "absent")
    throw new TxError("NOT_FOUND", `${printable(path)} did not exist at that moment`, "Choose another file or moment.");
  return { path, before: entry, after: entry };
}
