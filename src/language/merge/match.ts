// Finds what became of each member of a list on one side. A member with no sure partner counts as removed.
import { groupBy } from "../../base/collections.ts";
import { diffLines, type LineEdit } from "../../change/line-diff.ts";
import type { Versions } from "../../merge/syntax-merger.ts";
import { likeness, sharedEnds } from "../../text/likeness.ts";
import { type Run, runOf } from "./runs.ts";
import type { Member } from "./syntax.ts";

/** How alike two members must be to count as one: as a rule, under another name, and when no other could be meant. */
const ALIKE = { usual: 0.5, renamed: 0.7, alone: 0.3 };
/** How much better a partner must fit than the next best. */
const MARGIN = 0.1;
/** Past this many possible pairs, only members at equal positions are compared. */
const MAX_PAIRS = 400;

type Members = readonly Member[];
type Pair = readonly [old: Member, fresh: Member];
type Matcher = (old: Members, fresh: Members) => Pair[];

/** One side's changes to a list. */
export interface Matching {
  /** For each member of the base, the member that it became. */
  readonly partners: ReadonlyMap<Member, Member>;
  /** The members that have no partner. */
  readonly runs: readonly Run<Member>[];
}

/** The stretches of two lists that lie around some pairs, which are in order. */
function stretchesAround(old: Members, fresh: Members, pairs: readonly Pair[]): LineEdit[] {
  const oldFirst = old[0]!.index;
  const newFirst = fresh[0]!.index;
  const stops = pairs.map(([a, b]) => ({ oldAt: a.index - oldFirst, newAt: b.index - newFirst }));
  const stretches: LineEdit[] = [];
  let oldStart = 0;
  let newStart = 0;
  for (const { oldAt, newAt } of [...stops, { oldAt: old.length, newAt: fresh.length }]) {
    const stretch = { oldStart, oldCount: oldAt - oldStart, newStart, newCount: newAt - newStart };
    if (stretch.oldCount + stretch.newCount > 0) stretches.push(stretch);
    oldStart = oldAt + 1;
    newStart = newAt + 1;
  }
  return stretches;
}

/** Pairs the equal members at both ends, and leaves the middle to `matchMiddle`. */
function fromBothEnds(old: Members, fresh: Members, matchMiddle: Matcher): Pair[] {
  const wholes = (members: Members): string[] => members.map(({ whole }) => whole);
  const { head, tail } = sharedEnds(wholes(old), wholes(fresh));
  const oldMiddle = old.slice(head, old.length - tail);
  const newMiddle = fresh.slice(head, fresh.length - tail);
  return [
    ...old.slice(0, head).map((member, at): Pair => [member, fresh[at]!]),
    ...(oldMiddle.length > 0 && newMiddle.length > 0 ? matchMiddle(oldMiddle, newMiddle) : []),
    ...old.slice(old.length - tail).map((member, at): Pair => [member, fresh[fresh.length - tail + at]!]),
  ];
}

/** The members whose identity stands once in each list, and which have kept their order. */
function anchors(old: Members, fresh: Members, identityOf: (member: Member) => string): Pair[] {
  const inOld = groupBy(old, identityOf);
  const inFresh = groupBy(fresh, identityOf);
  const unique = (identity: string): boolean =>
    inOld.get(identity)?.length === 1 && inFresh.get(identity)?.length === 1;
  const oldOrder = [...inOld.keys()].filter(unique);
  const moved = diffLines(oldOrder, [...inFresh.keys()].filter(unique));
  for (const { oldStart, oldCount } of moved.toReversed()) oldOrder.splice(oldStart, oldCount);
  return oldOrder.map((identity) => [inOld.get(identity)![0]!, inFresh.get(identity)![0]!]);
}

/** How alike the two must be. Another key or import is another member, however alike they are. */
function leastLikeness(old: Member, fresh: Member, areAlone: boolean): number {
  if (old.key !== fresh.key) return old.rule?.is === "key" || old.rule?.is === "import" ? Infinity : ALIKE.renamed;
  if (!areAlone) return ALIKE.usual;
  const isOneOfMany = old.list.members.some((other) => other !== old && other.type === old.type);
  return isOneOfMany && old.indentation !== undefined ? ALIKE.alone : 0;
}

/** Among members of one type, those that are each other's best fit by far. */
function bestFits(old: Members, fresh: Members): Pair[] {
  const areAlone = old.length === 1 && fresh.length === 1;
  const isInPlace = (row: number, column: number): boolean => old.length === fresh.length && row === column;
  const fits = (a: Member, b: Member): boolean => {
    const least = leastLikeness(a, b, areAlone);
    return least === 0 || likeness(a.text, b.text) >= least;
  };
  if (areAlone || old.length * fresh.length > MAX_PAIRS) {
    const inPlace = old.length === fresh.length ? old.map((member, at): Pair => [member, fresh[at]!]) : [];
    return inPlace.filter(([a, b]) => fits(a, b));
  }
  const scores = old.map((a) => fresh.map((b) => likeness(a.text, b.text)));
  return old.flatMap((a, row) =>
    fresh.flatMap((b, column): Pair[] => {
      const rivals = [...scores[row]!.toSpliced(column, 1), ...scores.toSpliced(row, 1).map((line) => line[column]!)];
      const lead = scores[row]![column]! - Math.max(...rivals);
      return lead >= (isInPlace(row, column) ? 0 : MARGIN) && fits(a, b) ? [[a, b]] : [];
    }),
  );
}

function areInOrder(pairs: readonly Pair[]): boolean {
  return pairs.every(([, member], at) => at === 0 || pairs[at - 1]![1].index < member.index);
}

function byLikeness(old: Members, fresh: Members): Pair[] {
  const inFresh = groupBy(fresh, ({ type }) => type);
  const pairs = [...groupBy(old, ({ type }) => type)]
    .flatMap(([type, members]) => bestFits(members, inFresh.get(type) ?? []))
    .sort(([a], [b]) => a.index - b.index);
  return areInOrder(pairs) ? pairs : [];
}

/** Pairs the members that `identityOf` tells apart, and leaves each stretch between them to `matchRest`. */
function anchoredBy(identityOf: (member: Member) => string, matchRest: Matcher): Matcher {
  return (old, fresh) => {
    const sure = anchors(old, fresh, identityOf);
    const likely = stretchesAround(old, fresh, sure).flatMap(({ oldStart, oldCount, newStart, newCount }) =>
      fromBothEnds(old.slice(oldStart, oldStart + oldCount), fresh.slice(newStart, newStart + newCount), matchRest),
    );
    return [...sure, ...likely].sort(([a], [b]) => a.index - b.index);
  };
}

const byKey = anchoredBy((member) => `${member.type} ${member.key ?? member.text}`, byLikeness);
/** Texts come first, because reading a key takes far longer. */
const byText = anchoredBy(({ text }) => text, byKey);

/** From `f(0, 1)` to `f(1, 2)` the 1 may have moved, or each argument may have changed in its place. */
function mayBeChance([old, fresh]: Pair): boolean {
  const isShifted = old.index !== fresh.index && old.list.members.length === fresh.list.members.length;
  if (!isShifted || !old.syntax || old.isToken || old.rule) return false;
  return old.syntax.isText || old.syntax.node.namedChildCount === 0 || old.indentation === undefined;
}

/** Pairs a member that is left over with a new one that is just what the other side made of it. */
function withAgreed(base: Members, side: Members, pairs: readonly Pair[], other: ReadonlyMap<Member, Member>): Pair[] {
  const agreed = stretchesAround(base, side, pairs).flatMap(({ oldStart, oldCount, newStart, newCount }) => {
    const fresh = groupBy(side.slice(newStart, newStart + newCount), ({ whole }) => whole);
    const found = base.slice(oldStart, oldStart + oldCount).flatMap((old): Pair[] => {
      const whole = other.get(old)?.whole ?? old.whole;
      const equals = whole === old.whole ? [] : (fresh.get(whole) ?? []);
      return equals.length === 1 ? [[old, equals[0]!]] : [];
    });
    return areInOrder(found) ? found : [];
  });
  return [...pairs, ...agreed].sort(([a], [b]) => a.index - b.index);
}

function pairsOf(base: Members, side: Members): Pair[] {
  const inner = (members: Members): Members => members.slice(1, -1);
  return [
    [base[0]!, side[0]!],
    ...fromBothEnds(inner(base), inner(side), byText).filter((pair) => !mayBeChance(pair)),
    [base.at(-1)!, side.at(-1)!],
  ];
}

function matchingOf(base: Members, side: Members, pairs: readonly Pair[]): Matching {
  const old = base.map(({ whole }) => whole);
  const fresh = side.map(({ whole }) => whole);
  const runs = stretchesAround(base, side, pairs).map((stretch) => runOf(stretch, old, fresh, side));
  return { partners: new Map(pairs), runs };
}

export function match({ base, ours, theirs }: Versions<Members>): { ours: Matching; theirs: Matching } {
  const ourPairs = pairsOf(base, ours);
  const theirPairs = pairsOf(base, theirs);
  return {
    ours: matchingOf(base, ours, withAgreed(base, ours, ourPairs, new Map(theirPairs))),
    theirs: matchingOf(base, theirs, withAgreed(base, theirs, theirPairs, new Map(ourPairs))),
  };
}
