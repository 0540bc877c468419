import { type Change, type Changeset, select, significant, toChangeset } from "../change/changeset.ts";
import { sameEntry } from "../change/entry.ts";
import type { OpenTurn } from "../store/open-turns.ts";
import { LANDING_KINDS, type Step } from "../store/steps.ts";
import type { Store } from "../store/store.ts";
import { isIgnored, type Trees } from "../store/trees.ts";
import type { Project } from "../tree/project.ts";
import { compareTrees, withMoves } from "./compare.ts";
import { claims, joined, type Sighting, stretchesOf } from "./shares.ts";
import { movedIn } from "./uncaptured.ts";

/** What a turn answers for. */
export interface TurnAccount {
  changes: Changeset;
  /** Among the changes, but named by no tool. */
  unclaimed: string[];
  /** Left out, since another session changed them, and no part can be told to be this turn's. */
  others: string[];
  /** Left out, since one side was not captured. */
  unknown: string[];
  /** Those of them that are gone. */
  vanished?: string[];
  /** Added, but older than the turn. */
  movedIn?: string[];
}

/** A landing knows both sides of a file that no snapshot captured. */
function addUncaptured(
  net: Map<string, Change>,
  landed: readonly Change[],
  isCaptured: (path: string) => boolean,
): void {
  for (const { path, before, after } of landed)
    if (!isCaptured(path)) net.set(path, { path, before: net.get(path)?.before ?? before, after });
}

/** Takes out what other steps did at the very start or the very end of a path's way through the turn. */
function peel(net: Map<string, Change>, theirs: readonly Change[]): void {
  const used = new Set<Change>();
  for (const step of theirs) {
    const change = net.get(step.path);
    if (!change || !sameEntry(change.before, step.before)) continue;
    net.set(step.path, { ...change, before: step.after });
    used.add(step);
  }
  for (const step of theirs.toReversed()) {
    const change = net.get(step.path);
    if (change && !used.has(step) && !sameEntry(change.before, change.after) && sameEntry(change.after, step.after))
      net.set(step.path, { ...change, after: step.before });
  }
}

/** How a turn came to its end: it said so, it was found interrupted, or it was found long dead. */
export type Ending = "stopped" | "interrupted" | "abandoned";

/** Sorts out what changed between a turn's start and `end`. An abandoned turn answers only for what it did while it was alive. */
export function accountFor(
  project: Project,
  store: Store,
  trees: Trees,
  turn: OpenTurn,
  end: string,
  ending: Ending,
): TurnAccount {
  const during = store.steps.since(store.steps.byId(turn.start)?.seq ?? turn.latest.seq, [...LANDING_KINDS, "turn"]);
  const landings = during.filter(({ kind }) => kind !== "turn");
  // Were these part of the turn, undoing it would redo the earlier step, and `undo` would never walk back.
  const reversesEarlier = (step: Step): boolean =>
    step.origin !== undefined && store.steps.byId(step.origin)?.parent !== turn.id;
  const isOwn = (step: Step): boolean => step.parent === turn.id && !reversesEarlier(step);
  const changesOf = (steps: Step[]): Change[] => steps.flatMap((step) => store.changesOf(step));
  const pathsOf = (steps: Step[]): string[] =>
    steps.flatMap((step) => significant(store.changesOf(step)).map(({ path }) => path));

  const { changes: seen, blind } = compareTrees(trees, turn.base, end);
  const net = new Map(seen.map((change) => [change.path, change]));
  addUncaptured(net, changesOf(landings.filter(isOwn)), (path) =>
    [turn.base, end].every((tree) => trees.nodeAt(tree, path)?.[0] !== "unknown"),
  );
  const whole = significant(toChangeset(net.values()));
  peel(net, changesOf(landings.filter((step) => !isOwn(step))));

  // Whole turns that others took after this one fell silent are theirs, shell commands and all.
  const beganAfterLastSign = (other: Step): boolean =>
    (store.steps.byId(other.turn!.start)?.seq ?? 0) >= turn.latest.seq;
  const laterTurns = during.filter((step) => ending !== "stopped" && step.kind === "turn" && beganAfterLastSign(step));
  const theirLandings = landings.filter((step) => step.parent !== turn.id && !reversesEarlier(step));
  const isMine = claims([...turn.claimed, ...pathsOf(landings.filter(isOwn))]);
  const isTheirs = claims([...turn.foreign, ...pathsOf([...theirLandings, ...laterTurns])]);
  const whileAlive =
    ending === "abandoned"
      ? new Set(compareTrees(trees, turn.base, turn.latest.tree).changes.map(({ path }) => path))
      : undefined;

  const sightings = [
    ...(turn.marks ?? []).map((mark): [number, Sighting] => [
      mark.seq,
      { mark, tree: store.steps.byId(mark.snapshot)?.tree },
    ]),
    ...landings.map((step): [number, Sighting] => [
      step.seq,
      { landed: new Map(store.changesOf(step).map((change) => [change.path, change])), isOwn: isOwn(step) },
    ]),
  ]
    .sort(([a], [b]) => a - b)
    .map(([, sighting]) => sighting);
  const leftToOthers = new Set<string>();
  for (const change of turn.marks || theirLandings.length > 0 ? whole : []) {
    const { path } = change;
    if (!isMine(path) && isTheirs(path)) continue;
    const stretches = stretchesOf(trees, change, sightings);
    const own = stretches.filter(({ author }) => author === "own" || author === "unknown");
    const isMixed = stretches.some(({ author }) => author === "both" || (author === "unknown" && isTheirs(path)));
    if (!isMixed && own.length === stretches.length) continue;
    const share = isMixed ? undefined : joined(path, own, project.settings);
    const peeled = net.get(path)!;
    if (share) net.set(path, share);
    else if (!sameEntry(peeled.before, peeled.after)) leftToOthers.add(path);
  }

  const isKept = (path: string): boolean =>
    !leftToOthers.has(path) && (isMine(path) || (!isTheirs(path) && (whileAlive?.has(path) ?? true)));
  const changes = withMoves(select(toChangeset(net.values()), isKept));
  const pathsIn = (list: Changeset): string[] => significant(list).map(({ path }) => path);
  // Ignored files appear all the time; only those that a tool named, or that are gone, are worth a word.
  const unknown = blind.filter(
    ({ path, before, after }) =>
      !net.has(path) && (isMine(path) || after === undefined || !(isIgnored(before) || isIgnored(after))),
  );
  const vanished = unknown.filter(({ after }) => after === undefined).map(({ path }) => path);
  const older = turn.began === undefined ? [] : movedIn(project.root, changes, turn.began);
  // One wrapped command names nothing, so that is no news.
  const isOneCommand = turn.holder !== undefined && turn.shell === undefined && !turn.marks && landings.length === 0;
  return {
    changes,
    unclaimed: isOneCommand ? [] : pathsIn(changes).filter((path) => !isMine(path)),
    others: [...new Set([...pathsIn(seen).filter((path) => !isMine(path) && isTheirs(path)), ...leftToOthers])].sort(),
    unknown: unknown.map(({ path }) => path),
    ...(vanished.length > 0 ? { vanished } : {}),
    ...(older.length > 0 ? { movedIn: older } : {}),
  };
}
