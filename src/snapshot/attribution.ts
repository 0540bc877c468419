import { type Change, type Changeset, select, significant, toChangeset } from "../change/changeset.ts";
import { sameEntry } from "../change/entry.ts";
import type { OpenTurn } from "../store/open-turns.ts";
import { LANDING_KINDS, type Step } from "../store/steps.ts";
import type { Store } from "../store/store.ts";
import { isIgnored, type Trees } from "../store/trees.ts";
import type { Project } from "../tree/project.ts";
import { type Blind, compareTrees, withMoves } from "./compare.ts";
import { claims, ownShare, type Observation, stretchesOf } from "./shares.ts";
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

/** The steps that landed or ended during a turn, by whose they are. */
function stepsDuring(store: Store, turn: OpenTurn, ending: Ending): Record<"landings" | "own" | "theirs", Step[]> {
  const during = store.steps.since(store.steps.byId(turn.start)?.seq ?? turn.latest.seq, [...LANDING_KINDS, "turn"]);
  const landings = during.filter(({ kind }) => kind !== "turn");
  // Were these part of the turn, undoing it would redo the earlier step, and `undo` would never walk back.
  const fresh = landings.filter(({ origin }) => origin === undefined || store.steps.byId(origin)?.parent === turn.id);
  // Whole turns that others took after this one fell silent are theirs, shell commands and all.
  const isLater = (other: Step): boolean => (store.steps.byId(other.turn!.start)?.seq ?? 0) >= turn.latest.seq;
  const laterTurns = during.filter((step) => ending !== "stopped" && step.kind === "turn" && isLater(step));
  const own = fresh.filter(({ parent }) => parent === turn.id);
  return { landings, own, theirs: [...fresh.filter((step) => !own.includes(step)), ...laterTurns] };
}

function observationsOf(store: Store, turn: OpenTurn, landings: Step[], own: Step[]): Observation[] {
  const looks = (turn.marks ?? []).map((mark) => ({
    seq: mark.seq,
    mark,
    tree: store.steps.byId(mark.snapshot)?.tree,
  }));
  const landed = landings.map((step) => ({
    seq: step.seq,
    landed: new Map(store.changesOf(step).map((change) => [change.path, change])),
    isOwn: own.includes(step),
  }));
  return [...looks, ...landed].sort((a, b) => a.seq - b.seq);
}

function pathsIn(changes: Changeset): string[] {
  return significant(changes).map(({ path }) => path);
}

/** Ignored files appear all the time; only those that a tool named, or that are gone, are worth a word. */
function uncaptured(blind: Blind[], isMine: (path: string) => boolean): Pick<TurnAccount, "unknown" | "vanished"> {
  const told = blind.filter(
    ({ path, before, after }) => isMine(path) || after === undefined || !(isIgnored(before) || isIgnored(after)),
  );
  const vanished = told.filter(({ after }) => after === undefined).map(({ path }) => path);
  return { unknown: told.map(({ path }) => path), ...(vanished.length > 0 && { vanished }) };
}

/** Sorts out what changed between a turn's start and `end`. An abandoned turn answers only for what it did while it was alive. */
export function accountFor(
  project: Project,
  store: Store,
  trees: Trees,
  turn: OpenTurn,
  end: string,
  ending: Ending,
): TurnAccount {
  const { landings, own, theirs } = stepsDuring(store, turn, ending);
  const changesOf = (steps: Step[]): Change[] => steps.flatMap((step) => store.changesOf(step));
  const { changes: seen, blind } = compareTrees(trees, turn.base, end);
  const net = new Map(seen.map((change) => [change.path, change]));
  addUncaptured(net, changesOf(own), (path) =>
    [turn.base, end].every((tree) => trees.nodeAt(tree, path)?.[0] !== "unknown"),
  );
  const whole = significant(toChangeset(net.values()));
  peel(net, changesOf(landings.filter((step) => !own.includes(step))));
  const isMine = claims([...turn.claimed, ...pathsIn(changesOf(own))]);
  const isTheirs = claims([...turn.foreign, ...pathsIn(changesOf(theirs))]);
  const observations = observationsOf(store, turn, landings, own);
  const leftToOthers = new Set<string>();
  for (const change of turn.marks || theirs.length > 0 ? whole : []) {
    const { path } = change;
    if (!isMine(path) && isTheirs(path)) continue;
    const share = ownShare(stretchesOf(trees, change, observations), path, isTheirs(path), project.settings);
    if (share === "all") continue;
    if (share) net.set(path, share);
    else if (!sameEntry(net.get(path)!.before, net.get(path)!.after)) leftToOthers.add(path);
  }
  const whileAlive =
    ending === "abandoned" ? claims(pathsIn(compareTrees(trees, turn.base, turn.latest.tree).changes)) : () => true;
  const isKept = (path: string): boolean =>
    !leftToOthers.has(path) && (isMine(path) || (!isTheirs(path) && whileAlive(path)));
  const changes = withMoves(select(toChangeset(net.values()), isKept));
  const older = turn.began === undefined ? [] : movedIn(project.root, changes, turn.began);
  // One wrapped command names nothing, so that is no news.
  const isOneCommand = turn.holder !== undefined && turn.shell === undefined && !turn.marks && landings.length === 0;
  return {
    changes,
    unclaimed: isOneCommand ? [] : pathsIn(changes).filter((path) => !isMine(path)),
    others: [...new Set([...pathsIn(seen).filter((path) => !isMine(path) && isTheirs(path)), ...leftToOthers])].sort(),
    ...uncaptured(
      blind.filter(({ path }) => !net.has(path)),
      isMine,
    ),
    ...(older.length > 0 && { movedIn: older }),
  };
}
