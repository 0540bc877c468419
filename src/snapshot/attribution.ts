// Decides which changes a turn answers for. windows.ts says who could write when, stretches.ts cuts each path's way
// into changes by one author each, and this file joins a turn's own stretches and lists the rest.
import { type Change, type Changeset, select, significant, toChangeset } from "../change/changeset.ts";
import { mergeEntries } from "../merge/merge-entries.ts";
import type { OpenTurn } from "../store/open-turns.ts";
import { LANDING_KINDS, type LeftPath, type Step, type TurnRecord } from "../store/steps.ts";
import type { Store } from "../store/store.ts";
import type { Trees } from "../store/trees.ts";
import type { Project } from "../tree/project.ts";
import { compareTrees, withMoves } from "./compare.ts";
import { type Landed, type Stretch, Stretches } from "./stretches.ts";
import { movedIn, uncapturedChanges } from "./uncaptured.ts";
import { type Author, Authors, type Ending } from "./windows.ts";

/** What a turn changed, and what it leaves or is unsure of. */
export interface TurnAccount extends Omit<TurnRecord, "start" | "end" | "base" | "git"> {
  changes: Changeset;
}

export interface Books {
  project: Project;
  store: Store;
  trees: Trees;
}

const isOwn = ({ author }: Stretch): boolean => author.is === "own";

function authorOfLanding(store: Store, turn: OpenTurn, { origin, parent, session }: Step): Author {
  if (origin !== undefined && store.steps.byId(origin)?.parent !== turn.id) return { is: "reversal" };
  if (parent === turn.id) return { is: "own", isNamed: true };
  return session === undefined && parent === undefined ? { is: "nobody" } : { is: "session", session };
}

export function landingsDuring(store: Store, turn: OpenTurn): Landed[] {
  return store.steps.since(turn.looks[0]!.seq, LANDING_KINDS).map((step) => ({
    seq: step.seq,
    changes: store.changesOf(step),
    author: authorOfLanding(store, turn, step),
  }));
}

/** All that differs between the turn's ends. A landing knows both sides of a file that no snapshot captured. */
function netChanges(trees: Trees, turn: OpenTurn, { byPath }: Stretches): Changeset {
  const ends = [turn.base, turn.looks.at(-1)!.tree] as const;
  const uncaptured = [...byPath]
    .filter(([path]) => ends.some((tree) => trees.nodeAt(tree, path)?.[0] === "unknown"))
    .map(([path, stretches]) => ({ path, before: stretches[0]!.before, after: stretches.at(-1)!.after }));
  return toChangeset([...compareTrees(trees, ...ends).changes, ...uncaptured]);
}

/**
 * The turn's own stretches as one change, with what others did between them on both of its sides. It takes them back
 * one by one, from the last. Undefined if there are none, or if they do not come apart from the others.
 */
function ownShare({ settings }: Project, path: string, stretches: readonly Stretch[]): Change | undefined {
  const own = stretches.filter(isOwn);
  const after = own.at(-1)?.after;
  if (!after) return undefined;
  let before = after;
  for (const stretch of own.toReversed()) {
    const result = mergeEntries(stretch.after, before, stretch.before, { ours: "others", theirs: "turn" }, settings);
    if (!("entry" in result)) return undefined;
    before = result.entry;
  }
  return { path, before, after };
}

/** Who else has changed the path, if anyone has. */
function leftOf(path: string, stretches: readonly Stretch[], hasShare: boolean): LeftPath[] {
  const authors = stretches.map(({ author }) => author);
  const other = authors.find((author) => author.is === "session");
  const by = (["unfinished", "session", "nobody"] as const).find((is) => authors.some((author) => author.is === is));
  const isTangled = !hasShare && stretches.some(isOwn);
  if (by === undefined && !isTangled) return [];
  const left = { path, by: by ?? "nobody", session: other?.session };
  if (stretches.some(isOwn)) return [{ ...left, own: hasShare ? "kept apart" : "tangled" }];
  return [authors.some((author) => author.is === "session" && author.isDisputed) ? { ...left, own: "possible" } : left];
}

/** `turn` ends with its last look. `otherTurns` are those that are still open. */
export function accountFor(books: Books, turn: OpenTurn, otherTurns: OpenTurn[], ending: Ending): TurnAccount {
  const { project, store, trees } = books;
  const authors = new Authors(turn, otherTurns, ending, turn.looks.at(-1)!.at);
  const landings = landingsDuring(store, turn);
  const stretches = new Stretches(trees, authors, turn.looks, landings);
  const stretchesOf = (path: string): Stretch[] => stretches.byPath.get(path) ?? [];
  const net = netChanges(trees, turn, stretches);
  const shares = new Map(significant(net).map(({ path }) => [path, ownShare(project, path, stretchesOf(path))]));
  const own = toChangeset(net.map((change) => shares.get(change.path) ?? change));
  const changes = withMoves(select(own, (path) => shares.get(path) !== undefined));
  const left = [...shares].flatMap(([path, share]) => leftOf(path, stretchesOf(path), share !== undefined));
  const ownPathsWhere = (test: (authors: (Author & { is: "own" })[]) => boolean): string[] =>
    significant(changes)
      .map(({ path }) => path)
      .filter((path) => test(stretchesOf(path).flatMap(({ author }) => (author.is === "own" ? [author] : []))));
  // One wrapped command names nothing, so that is no news.
  const isAlone = otherTurns.length + turn.foreign.length + turn.calls.length + landings.length === 0;
  const isOneCommand = turn.holder !== undefined && isAlone;
  return {
    changes,
    unclaimed: isOneCommand ? [] : ownPathsWhere((some) => !some.some(({ isNamed }) => isNamed)),
    unsure: ownPathsWhere((some) => some.some(({ isUnsure }) => isUnsure)),
    others: left.filter(({ by, own: part }) => by === "session" && part !== "kept apart").map(({ path }) => path),
    left,
    ...uncapturedChanges(books, turn, authors, stretches),
    movedIn: movedIn(project.root, changes, turn.looks[0]!.at),
  };
}
