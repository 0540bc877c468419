import { ancestorsOf, type Change } from "../change/changeset.ts";
import { type Entry, sameEntry } from "../change/entry.ts";
import { mergeEntries } from "../merge/merge-entries.ts";
import type { Mark, RunningTools } from "../store/open-turns.ts";
import type { Trees } from "../store/trees.ts";
import type { Settings } from "../tree/settings.ts";

type Author = "own" | "other" | "both" | "unknown";

/** What is known of a turn's course, in order: a look at the tree (none, if its snapshot was dropped), or a landing. */
export type Observation =
  | { mark: Mark; tree: string | undefined }
  | { landed: ReadonlyMap<string, Change>; isOwn: boolean };

export interface Stretch {
  before: Entry;
  after: Entry;
  author: Author;
}

/** A claim on a folder covers what it holds. */
export function claims(paths: Iterable<string>): (path: string) => boolean {
  const set = new Set(paths);
  return (path) => set.has(path) || [...ancestorsOf(path)].some((folder) => set.has(folder));
}

/** A tool that named the path outweighs a shell command, which may have written anything. */
function authorAfter({ own, others }: Mark, path: string): Author {
  if (!others) return "own";
  const names = ({ paths }: RunningTools): boolean => paths.length > 0 && claims(paths)(path);
  if (names(own)) return names(others) ? "both" : "own";
  if (names(others)) return "other";
  if (own.shell === others.shell) return "unknown";
  return own.shell ? "own" : "other";
}

/** Cuts one path's change into the stretches between observations, and says who made each. */
export function stretchesOf(
  trees: Trees,
  { path, before, after }: Change,
  observations: readonly Observation[],
): Stretch[] {
  const stretches: Stretch[] = [];
  let [at, running]: [Entry, Author] = [before, "own"];
  const reach = (entry: Entry, author: Author): void => {
    if (!sameEntry(at, entry)) stretches.push({ before: at, after: entry, author });
    at = entry;
  };
  for (const observation of observations) {
    if ("landed" in observation) {
      const change = observation.landed.get(path);
      if (!change) continue;
      reach(change.before, running);
      reach(change.after, observation.isOwn ? "own" : "other");
    } else {
      const entry =
        observation.tree === undefined ? undefined : trees.entryOf(trees.nodeAt(observation.tree, path), path);
      const next = authorAfter(observation.mark, path);
      const isSeen = entry !== undefined && entry.kind !== "unknown";
      if (isSeen) reach(entry, running);
      running = isSeen || next === running ? next : "unknown";
    }
  }
  reach(after, running);
  return stretches;
}

/** The turn's own stretches as one change, with what others did between them on both sides. Undefined where they do not come apart. */
function joined(path: string, own: readonly Stretch[], settings: Settings): Change | undefined {
  const after = own.at(-1)?.after;
  if (!after) return undefined;
  let before = after;
  for (const stretch of own.toReversed()) {
    const result = mergeEntries(
      stretch.after,
      before,
      stretch.before,
      { ours: "others", theirs: "this turn" },
      settings,
    );
    if (!("entry" in result)) return undefined;
    before = result.entry;
  }
  return { path, before, after };
}

/** The turn's part of one path: all of it, some of it, or none that can be told. */
export function ownShare(
  stretches: Stretch[],
  path: string,
  isTheirsToo: boolean,
  settings: Settings,
): Change | "all" | undefined {
  if (stretches.some(({ author }) => author === "both" || (author === "unknown" && isTheirsToo))) return undefined;
  const own = stretches.filter(({ author }) => author !== "other");
  return own.length === stretches.length ? "all" : joined(path, own, settings);
}
