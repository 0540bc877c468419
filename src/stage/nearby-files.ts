import path from "node:path";
import { errorCode } from "../base/error.ts";
import { likeness, sharedEnds } from "../text/likeness.ts";
import { LineIndex } from "../text/lines.ts";
import { findMatches } from "../text/match.ts";
import { childPath, isInside, isReservedName } from "../tree/root.ts";
import { walkFiles } from "./find-files.ts";
import type { Stage } from "./stage.ts";

// A suggestion is a courtesy, so the search for one stops at these bounds however large the tree is.
const MAX_FOLDERS = 400;
const MAX_NAMES = 20_000;
const MAX_FILES_READ = 300;
const MAX_BYTES_READ = 8 * 1024 * 1024;
const SUGGESTIONS = 3;
const MIN_NAME_LIKENESS = 0.6;
/** How much the folders' likeness counts beside the name's. */
const FOLDER_WEIGHT = 0.3;
/** Suggestions that score this far below the best are noise. */
const CLOSE_TO_BEST = 0.15;

/** Files and folders that are not ignored, nearest to `start` first: its own, then those one folder up or down. */
function* outwardFrom({ overlay, project: { root } }: Stage, start: string): Generator<string> {
  let first = isInside(root, start) ? start : root;
  while (overlay.entry(first).kind !== "directory") first = path.dirname(first);
  const folders = new Set([first]);
  let visited = 0;
  let names = 0;
  for (const folder of folders) {
    if (++visited > MAX_FOLDERS) return;
    if (folder !== root) folders.add(path.dirname(folder));
    const files = unlessUnreadable(() => walkFiles(overlay, folder, 1)) ?? [];
    const kinds = unlessUnreadable(() => overlay.list(folder)) ?? new Map<string, string>();
    const subfolders = [...kinds]
      .filter(([name, kind]) => kind === "directory" && !isReservedName(name) && name !== "node_modules")
      .map(([name]) => name);
    // A folder whose files are all ignored is most likely ignored itself, and may be huge.
    const seemsIgnored = files.length === 0 && kinds.size > subfolders.length;
    if (seemsIgnored && folder !== root && folder !== first) continue;
    for (const name of subfolders) folders.add(childPath(folder, name));
    for (const name of [...files, ...subfolders]) {
      if (++names > MAX_NAMES) return;
      yield childPath(folder, name);
    }
  }
}

/** A path that cannot be read has nothing to suggest, and must not hide the error that is being explained. */
function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return undefined;
  }
}

/** "path:line" of the first other file that holds the text: staged files first, then those near `file`. */
export function otherHolder(stage: Stage, file: string, text: string): string | undefined {
  let files = 0;
  let bytes = 0;
  for (const group of [stage.overlay.staged.keys(), outwardFrom(stage, path.dirname(file))]) {
    for (const other of group) {
      const entry = unlessUnreadable(() => stage.overlay.entry(other));
      if (other === file || entry?.kind !== "file" || bytes + entry.content.weight > MAX_BYTES_READ) continue;
      if (++files > MAX_FILES_READ) return undefined;
      bytes += entry.content.weight;
      const match = unlessUnreadable(() =>
        entry.content.isBinary ? undefined : findMatches(entry.content.text, text)[0],
      );
      if (match) return `${stage.shown(other)}:${new LineIndex(entry.content.text).position(match.start).line}`;
    }
  }
  return undefined;
}

function nameLikeness(a: string, b: string): number {
  if (a.toLowerCase() === b.toLowerCase()) return 1;
  const { head, tail } = sharedEnds(a, b);
  const first = path.parse(a);
  const second = path.parse(b);
  const isTypo = Math.max(a.length, b.length) - head - tail <= Math.min(2, first.name.length / 2);
  return Math.max(
    isTypo || first.name === second.name ? 1 - CLOSE_TO_BEST : 0,
    likeness(first.name, second.name) * (first.ext === second.ext ? 1 - CLOSE_TO_BEST : MIN_NAME_LIKENESS),
  );
}

/** The existing paths most like the located path `file`, best first. */
export function nearestPaths(stage: Stage, file: string): string[] {
  const name = path.basename(file);
  const scored: { other: string; score: number }[] = [];
  for (const other of outwardFrom(stage, path.dirname(file))) {
    const score = nameLikeness(name, path.basename(other));
    if (score < MIN_NAME_LIKENESS) continue;
    const folderScore = likeness(stage.shown(path.dirname(file)), stage.shown(path.dirname(other)));
    scored.push({ other, score: score + FOLDER_WEIGHT * folderScore });
  }
  scored.sort((a, b) => b.score - a.score);
  return scored
    .slice(0, SUGGESTIONS)
    .filter(({ score }) => score >= scored[0]!.score - CLOSE_TO_BEST)
    .map(({ other }) => other);
}
