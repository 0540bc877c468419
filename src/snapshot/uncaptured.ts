// What undo cannot take back, because no snapshot holds it. It can still be named.
import { isWorktree } from "./survey.ts";
import path from "node:path";
import { disk, FILE_CLOCK_LAG_MS } from "../base/disk.ts";
import { type Finding, findingsFor } from "../base/finding.ts";
import type { Changeset } from "../change/changeset.ts";
import type { OpenTurn } from "../store/open-turns.ts";
import { isIgnored, type TreeNode, type Trees } from "../store/trees.ts";
import { lstatIfPresent } from "../tree/disk-entry.ts";
import { gitStateOf } from "../tree/git-state.ts";
import type { Project } from "../tree/project.ts";
import type { Books } from "./attribution.ts";
import { compareTrees } from "./compare.ts";
import type { Stretches } from "./stretches.ts";
import type { Authors } from "./windows.ts";

/** An ignored folder may be huge, so the search for overwritten files reads only so many names below each. */
const NAMES_BELOW_A_FOLDER = 2000;

/** The added files that are older than `since` and match no captured file: they came from where no snapshot looks. */
export function movedIn(root: string, changes: Changeset, since: number): string[] {
  const known = new Set(changes.flatMap(({ before }) => (before.kind === "file" ? [before.content.hash] : [])));
  const isOlder = (file: string): boolean => {
    const stats = lstatIfPresent(path.join(root, file));
    return stats !== undefined && (stats.birthtimeMs || stats.mtimeMs) < since - FILE_CLOCK_LAG_MS;
  };
  return changes
    .filter(({ before, after }) => before.kind === "absent" && after.kind === "file" && !known.has(after.content.hash))
    .map((change) => change.path)
    .filter(isOlder);
}

/** True if the file, or anything in the folder, was written at a time that passes the test. */
function wasWritten(top: string, isInWindow: (time: number) => boolean): boolean {
  const files = [top];
  for (const file of files) {
    try {
      const stats = disk.lstatSync(file);
      if (isInWindow(stats.ctimeMs)) return true;
      if (!stats.isDirectory() || files.length > NAMES_BELOW_A_FOLDER) continue;
      for (const name of disk.readdirSync(file).slice(0, NAMES_BELOW_A_FOLDER)) files.push(path.join(file, name));
    } catch {
      // What cannot be read has no time to go by.
    }
  }
  return false;
}

/** Caches are rebuilt, and git and other projects change their own folders, so a write there is no loss of the turn's. */
function isWorthWatching({ root, settings }: Project, file: string, node: TreeNode): boolean {
  const name = path.basename(file);
  if (node[0] !== "unknown" || name === ".git" || settings.generatedFolders.includes(name)) return false;
  return isIgnored(node) || !lstatIfPresent(path.join(root, file))?.isDirectory();
}

/** The paths that were uncaptured at both ends of the turn, and whose times say that it wrote them. */
function overwritten(project: Project, trees: Trees, turn: OpenTurn, authors: Authors): string[] {
  const start = turn.looks[0]!.at;
  const spans: { from: number; to?: number }[] = authors.answersForAll
    ? [{ from: start }]
    : authors.own.filter(({ paths }) => paths.length === 0);
  if (spans.length === 0) return [];
  const isInWindow = (time: number): boolean => spans.some(({ from, to = Infinity }) => time >= from && time <= to);
  return [...trees.walk(turn.looks.at(-1)!.tree)]
    .filter(([file, node]) => isWorthWatching(project, file, node) && trees.nodeAt(turn.base, file)?.[0] === "unknown")
    .map(([file]) => file)
    .filter((file) => wasWritten(path.join(project.root, file), isInWindow));
}

/** What the turn changed that is not captured, and of that, what is gone. */
export function uncapturedChanges(
  { project, trees }: Books,
  turn: OpenTurn,
  authors: Authors,
  { blind, byPath }: Stretches,
): { unknown: string[]; vanished: string[] } {
  const named = new Set(turn.calls.flatMap(({ paths }) => paths));
  const isKnown = (file: string): boolean => byPath.has(file);
  // Ignored files appear all the time; only those that a tool named, or that are gone, are worth a word.
  const came = compareTrees(trees, turn.base, turn.looks.at(-1)!.tree).blind.filter(
    ({ path: file, before, after }) =>
      (blind.has(file) || named.has(file)) &&
      !isKnown(file) &&
      !isWorktree(after) &&
      (named.has(file) || after === undefined || !(isIgnored(before) || isIgnored(after))),
  );
  const repository = turn.git && !gitStateOf(project.root) ? [".git"] : [];
  const vanished = [...repository, ...came.filter(({ after }) => after === undefined).map((one) => one.path)];
  const holdsKnown = (file: string): boolean => isKnown(file) && !named.has(file);
  const written = overwritten(project, trees, turn, authors).filter((file) => !holdsKnown(file));
  return { unknown: [...new Set([...vanished, ...came.map((one) => one.path), ...written])], vanished };
}

/** For an undo or a restore: the uncaptured paths that have gone, and the removed files that may be their only copy. */
export function losses(vanished: readonly string[], older: readonly string[], removed: readonly string[]): Finding[] {
  const mayHaveMoved = vanished.some((file) => path.basename(file) !== ".git");
  return [
    ...findingsFor("lost", vanished, "gone, and never captured, so NOT brought back (if moved, move back by hand)"),
    ...findingsFor(
      "only-copy",
      removed.filter((file) => mayHaveMoved || older.includes(file)),
      "removed as new, but may be the only copy of something uncaptured that was moved (the undo id brings them back)",
    ),
  ];
}
