// Decides which members a merged list has, and in what order.
import type { Versions } from "../../merge/syntax-merger.ts";
import { match, type Matching } from "./match.ts";
import { MEMBER_KINDS } from "./rules.ts";
import { areInClearOrder, areSame, meetings, type Run } from "./runs.ts";
import type { Member, Syntax } from "./syntax.ts";

/** A member of the merged list, as each version has it. One that was added has only its own side's. */
export type Slot = Partial<Versions<Member>>;

/** Fewer members than this may be in order by chance. */
const SORTED_ON_PURPOSE = 3;

interface Side extends Matching {
  readonly list: Syntax;
}

export function memberIn({ base, ours, theirs }: Slot): Member {
  return (ours ?? theirs ?? base)!;
}

const removedBy = (run: Run<Member>, base: Syntax): Member[] => base.members.slice(run.from, run.to);
const additionsOf = ({ runs }: Side): Member[] => runs.flatMap(({ added }) => added);
const codeIn = (members: readonly Member[]): Member[] => members.filter(({ isComment }) => !isComment);

function addsUnordered({ added }: Run<Member>): boolean {
  return codeIn(added).length > 0 && codeIn(added).every(({ isUnordered }) => isUnordered);
}

function isAddedAgain(member: Member, side: Side): boolean {
  return member.key !== undefined && additionsOf(side).some(({ key }) => key === member.key);
}

/** Whether a member that a side took out of its place still stands somewhere in that side's file. */
function isMoved(member: Member, side: Side): boolean {
  // A name or a number is too short to be known again.
  if (member.isToken || /^\w*$/.test(member.text)) return false;
  const squeezed = (text: string): string => text.replace(/\n[ \t]+/g, "\n");
  const timesIn = ({ source }: Syntax): number => squeezed(source.text).split(squeezed(member.text)).length;
  return isAddedAgain(member, side) || timesIn(side.list) >= timesIn(member.list);
}

/** Whether `side` removes, or may remove, a member that `other` edits. */
function removesEdited(base: Syntax, side: Side, other: Side): boolean {
  const isEdited = (member: Member): boolean => (other.partners.get(member) ?? member).whole !== member.whole;
  return side.runs.some(({ earliest, latest }) => base.members.slice(Math.max(earliest, 0), latest).some(isEdited));
}

/** Whether `side` indents the list anew, while `other` brings lines that have the old indentation. */
function indentsAnew(side: Side, other: Side): boolean {
  return [...side.partners].some(([old, fresh]) => {
    const isShifted = old.indentation !== undefined && (fresh.indentation ?? old.indentation) !== old.indentation;
    if (!isShifted || old.isToken || other.partners.get(old)?.indentation === fresh.indentation) return false;
    return additionsOf(other).length > 0 || other.partners.get(old)?.whole !== old.whole;
  });
}

function isSorted(members: readonly Member[]): boolean {
  return members.every(({ text }, at) => at === 0 || members[at - 1]!.text <= text);
}

/** The members of one kind that stand together with `member`, with no blank line among them. */
function paragraphOf(member: Member): Member[] {
  const { members } = member.list;
  const continues = (at: number): boolean =>
    members[at]?.rule?.is === members[at - 1]?.rule?.is && !/\n\s*\n/.test(members[at]!.space);
  let start = member.index;
  while (continues(start)) start--;
  let end = member.index + 1;
  while (continues(end)) end++;
  return members.slice(start, end);
}

/** Ours come first, unless the list has an order of its own: imports before definitions, or the alphabet's. */
function inCustomaryOrder(ours: readonly Slot[], theirs: readonly Slot[]): Slot[] {
  const slots = [...ours, ...theirs];
  if (ours.length === 0 || theirs.length === 0) return slots;
  const members = slots.map(memberIn);
  const rankOf = (slot: Slot): number => MEMBER_KINDS.findIndex((kind) => kind === memberIn(slot).rule?.is);
  if (members.some(({ isComment }) => isComment)) return slots;
  if (slots.some((slot) => rankOf(slot) !== rankOf(slots[0]!))) return slots.sort((a, b) => rankOf(a) - rankOf(b));
  const keepsAlphabet = [ours, theirs].every((added) => {
    const paragraph = paragraphOf(memberIn(added[0]!));
    const holdsAll = paragraph.includes(memberIn(added.at(-1)!));
    return holdsAll && paragraph.length >= SORTED_ON_PURPOSE && isSorted(paragraph);
  });
  return keepsAlphabet ? slots.sort((a, b) => (memberIn(a).text < memberIn(b).text ? -1 : 1)) : slots;
}

class Arrangement {
  readonly #base: Syntax;
  readonly #ours: Side;
  readonly #theirs: Side;
  /** Their additions that we have made too. */
  readonly #repeated = new Set<Member>();

  constructor({ base, ours, theirs }: Versions<Syntax>) {
    const matched = match({ base: base.members, ours: ours.members, theirs: theirs.members });
    this.#base = base;
    this.#ours = { list: ours, ...matched.ours };
    this.#theirs = { list: theirs, ...matched.theirs };
  }

  slots(): Slot[] | undefined {
    const ours = this.#ours;
    const theirs = this.#theirs;
    if (removesEdited(this.#base, ours, theirs) || removesEdited(this.#base, theirs, ours)) return undefined;
    if (indentsAnew(ours, theirs) || indentsAnew(theirs, ours)) return undefined;
    if (!meetings(ours.runs, theirs.runs).every(([our, their]) => this.#settle(our, their))) return undefined;
    if (!this.#dropRepeats()) return undefined;
    const ourRuns = new Map(ours.runs.map((run) => [run.from, run]));
    const theirRuns = new Map(theirs.runs.map((run) => [run.from, run]));
    return this.#base.members.flatMap((base) => {
      const added = this.#additions(ourRuns.get(base.index), theirRuns.get(base.index));
      const kept = { base, ours: ours.partners.get(base), theirs: theirs.partners.get(base) };
      return kept.ours && kept.theirs ? [...added, kept] : added;
    });
  }

  /** Whether two runs that meet can both be carried out. */
  #settle(our: Run<Member>, their: Run<Member>): boolean {
    const isSame = areSame(our, their, ({ whole }) => whole);
    if (isSame) for (const member of their.added) this.#repeated.add(member);
    if (isSame && our.added.length > 0) return true;
    if (this.#movesAway(our, this.#ours, their) || this.#movesAway(their, this.#theirs, our)) return false;
    const adding = [our, their].filter(({ added }) => added.length > 0);
    const removeOneMember = Math.max(our.from, their.from) < Math.min(our.to, their.to);
    // What one side puts in the place of a removed member may be that member, edited.
    if (removeOneMember) return adding.length === 0;
    return areInClearOrder(our, their) || (adding.length > 0 && adding.every(addsUnordered));
  }

  /** Whether `run` moves a member that `other` removes, or puts something beside. */
  #movesAway(run: Run<Member>, side: Side, other: Run<Member>): boolean {
    return removedBy(run, this.#base).some((member) => {
      const isRemovedTwice = member.index >= other.from && member.index < other.to;
      const isOnlyReordered = member.isUnordered && isAddedAgain(member, side);
      if (isOnlyReordered && [this.#ours, this.#theirs].every((either) => isAddedAgain(member, either))) return false;
      const matters = isRemovedTwice || (other.added.length > 0 && !isOnlyReordered);
      return matters && isMoved(member, side);
    });
  }

  /** What both sides add is kept once, if its place does not matter. False if it does, and the places differ. */
  #dropRepeats(): boolean {
    const ours = new Set(additionsOf(this.#ours).map(({ whole }) => whole));
    for (const member of additionsOf(this.#theirs)) {
      if (member.isToken || this.#repeated.has(member) || !ours.has(member.whole)) continue;
      if (!member.isUnordered) return false;
      this.#repeated.add(member);
    }
    return true;
  }

  /** What the runs that begin at one place add. */
  #additions(our: Run<Member> | undefined, their: Run<Member> | undefined): Slot[] {
    const ours = (our?.added ?? []).map((member) => ({ ours: member }));
    const fresh = (their?.added ?? []).filter((member) => !this.#repeated.has(member));
    const theirs = fresh.map((member) => ({ theirs: member }));
    if (our?.to === their?.to) return inCustomaryOrder(ours, theirs);
    // An insertion goes before the replacement of the member that it stood before.
    return their && their.from === their.to ? [...theirs, ...ours] : [...ours, ...theirs];
  }
}

/** Undefined on a conflict. The first and the last slot are the list's edges. */
export function arrange(lists: Versions<Syntax>): Slot[] | undefined {
  return new Arrangement(lists).slots();
}
