// What an event looks at. A tool that names its files needs only those, which costs the same in a tree of any size.
import path from "node:path";
import { type Entry, withOwner } from "../../change/entry.ts";
import type { Books } from "../../snapshot/attribution.ts";
import { withEntries } from "../../snapshot/compare.ts";
import type { OpenTurn } from "../../store/open-turns.ts";
import { entryOfStats, lstatIfPresent } from "../../tree/disk-entry.ts";
import type { Project } from "../../tree/project.ts";
import { realPathOfNearest } from "../../tree/real-path.ts";
import { isInside, isReservedName, relativePath } from "../../tree/root.ts";
import { isStale, type Sight } from "./ledger.ts";

/** Root-relative. A tool that writes through a symlink changes its target, so both are named. */
export function namedPaths({ root, cwd }: Project, paths: readonly string[]): string[] {
  const files = paths
    .filter((file) => !file.includes("\0"))
    .map((file) => path.resolve(cwd, file))
    .flatMap((file) => [path.join(realPathOfNearest(path.dirname(file)), path.basename(file)), realPathOfNearest(file)])
    .filter((file) => file !== root && isInside(root, file))
    .map((file) => relativePath(root, file));
  return [...new Set(files)].filter((file) => !file.split("/").some(isReservedName));
}

/** Undefined for what only a scan can judge: a folder, a device, or a file that is too large or cannot be read. */
function plainEntry({ project, store }: Books, relative: string): Entry | undefined {
  const file = path.join(project.root, relative);
  try {
    const stats = lstatIfPresent(file);
    if (stats && (stats.isDirectory() || stats.size > project.settings.snapshot.maxFileBytes)) return undefined;
    const entry = withOwner(entryOfStats(file, stats), stats && { uid: stats.uid, gid: stats.gid });
    if (entry.kind === "file") store.blobs.put(entry.content);
    return entry.kind === "unknown" ? undefined : entry;
  } catch {
    return undefined;
  }
}

/**
 * A look at `named` alone, or undefined where the event needs the whole tree. A call that has not reported its end is
 * taken to end at this event, so the look must also see whatever such a call may have written. Call it in a transaction.
 */
export function lookAtFiles(books: Books, turns: OpenTurn[], turn: OpenTurn, named: string[]): Sight | undefined {
  const unended = turn.calls.filter(
    ({ ended, overtaken, background }) => (ended ?? overtaken) === undefined && !background,
  );
  const needsAll = named.length === 0 || unended.some(({ paths }) => paths.length === 0) || turns.some(isStale);
  if (turn.coverage !== "tool windows" || needsAll) return undefined;
  const only = [...new Set([...named, ...unended.flatMap(({ paths }) => paths)])];
  const { tree } = turn.looks.at(-1)!;
  const entries = new Map<string, Entry>();
  for (const file of only) {
    const entry = books.trees.nodeAt(tree, file)?.[0] === "unknown" ? undefined : plainEntry(books, file);
    if (!entry) return undefined;
    entries.set(file, entry);
  }
  return { only, tree: withEntries(books.trees, tree, entries) };
}
