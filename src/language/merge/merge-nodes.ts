// The three-way merge of one node. It goes down only where both sides changed something.
import type { Versions } from "../../merge/syntax-merger.ts";
import { likeness } from "../../text/likeness.ts";
import { arrange, memberIn, type Slot } from "./arrange.ts";
import { separatorOf, spaceBetween } from "./joints.ts";
import { mergeLines } from "./merge-lines.ts";
import { eachVersion, pick } from "./runs.ts";
import type { Member, Syntax } from "./syntax.ts";

/** A node's merged text, with the shape that a parser must find in it. */
export interface Merged {
  readonly type: string;
  readonly text: string;
  /** Its nodes, where it was put together from them. */
  readonly parts?: readonly Merged[];
}

interface MergedMember {
  readonly above: string;
  readonly content: Merged;
  readonly trail: string;
}

/** Throws once the time for the merge is up. */
export type CheckTime = () => void;

/**
 * Whether `outer` is `inner` with more put around it, as `a.f(1).g(1)` is to `a.f(1)`. Their parts then do not
 * correspond, although they look as if they did. Members that have keys are known by those.
 */
function wraps(outer: Syntax, inner: Syntax): boolean {
  const excess = outer.text.length - inner.text.length;
  const isOnlyAShell = inner.members[1]?.text === inner.text;
  if (excess <= 0 || isOnlyAShell || inner.members.some(({ rule }) => rule !== undefined)) return false;
  const holdsBetterFit = (node: Syntax): boolean =>
    node.members.some(({ syntax }) => {
      if (!syntax || syntax.text.length <= inner.text.length - excess) return false;
      const isBetter =
        syntax.type === inner.type && likeness(syntax.text, inner.text) > likeness(outer.text, inner.text);
      return isBetter || holdsBetterFit(syntax);
    });
  return holdsBetterFit(outer);
}

/** One side comments on the first member of a list without brackets, and the other may have put another first. */
function partsCommentFromMember({ base, ours, theirs }: Versions<Member>): boolean {
  if (!base.list.source.rules.facts.unbracketed?.includes(base.type)) return false;
  const firstLine = ({ text }: Member): string => text.split("\n", 1)[0]!;
  const lineCount = ({ text }: Member): number => text.split("\n").length;
  const hasNewFirst = (side: Member): boolean =>
    firstLine(side) !== firstLine(base) && lineCount(side) !== lineCount(base);
  const parts = (side: Member, other: Member): boolean =>
    side.above !== other.above &&
    side.above !== base.above &&
    hasNewFirst(other) &&
    firstLine(other) !== firstLine(side);
  return parts(ours, theirs) || parts(theirs, ours);
}

function mergeMember(slot: Slot, checkTime: CheckTime): MergedMember | undefined {
  const { type, text, above, trail } = memberIn(slot);
  if (!slot.base) return { above, content: { type, text }, trail };
  const members = slot as Versions<Member>;
  if (partsCommentFromMember(members)) return undefined;
  const part = (name: "above" | "text" | "trail"): Versions<string> => eachVersion(members, (member) => member[name]);
  const content = slot.base.syntax
    ? mergeNodes(
        eachVersion(members, ({ syntax }) => syntax!),
        checkTime,
      )
    : asNode(type, mergeLines(part("text"), "neighbours"));
  const mergedAbove = mergeLines(part("above"), "neighbours");
  const mergedTrail = pick(part("trail"));
  if (!content || mergedAbove === undefined || mergedTrail === undefined) return undefined;
  return { above: mergedAbove, content, trail: mergedTrail };
}

function asNode(type: string, text: string | undefined): Merged | undefined {
  return text === undefined ? undefined : { type, text };
}

/** Both sides put a member between a heading and the member that it stood above. The heading is written once. */
function repeatsHeading(slots: readonly Slot[], at: number): boolean {
  const { above } = memberIn(slots[at]!);
  if (slots[at]!.base || above === "") return false;
  const next = slots.find((slot, index) => index > at && slot.base)!;
  if (next.base!.above !== above || next.ours!.above === above || next.theirs!.above === above) return false;
  return slots.slice(0, at).findLast((slot) => slot.base || memberIn(slot).above === above)!.base === undefined;
}

function comesLast(slots: readonly Slot[], at: number): boolean {
  let next = at + 1;
  while (slots[next] && memberIn(slots[next]!).isComment) next++;
  return !slots[next] || memberIn(slots[next]!).isToken;
}

function mergeLists(lists: Versions<Syntax>, checkTime: CheckTime): Merged | undefined {
  const { base, ours, theirs } = lists;
  if ([base, ours, theirs].some(({ members }) => members.length === 0)) return undefined;
  if (!base.hasKey && [ours, theirs].some((side) => wraps(side, base) || wraps(base, side))) return undefined;
  const slots = arrange(lists);
  if (!slots) return undefined;
  const parts: Merged[] = [];
  let text = "";
  for (const [at, slot] of slots.entries()) {
    const member = mergeMember(slot, checkTime);
    const space = at === 0 ? "" : spaceBetween(lists, slots[at - 1]!, slot);
    const separator = separatorOf(lists, slot, comesLast(slots, at));
    if (!member || space === undefined || separator === undefined) return undefined;
    const above = repeatsHeading(slots, at) ? "" : member.above;
    text += space + above + member.content.text + separator + member.trail;
    if (memberIn(slot).syntax) parts.push(member.content);
  }
  return { type: base.type, text, parts };
}

/** The three nodes have one type. Undefined on a conflict. */
export function mergeNodes(nodes: Versions<Syntax>, checkTime: CheckTime): Merged | undefined {
  const { type, isText } = nodes.base;
  const texts = eachVersion(nodes, ({ text }) => text);
  const picked = pick(texts);
  if (picked !== undefined) return { type, text: picked };
  checkTime();
  // Changes that lie apart merge as git would merge them, even where their nodes cannot be told apart.
  return mergeLists(nodes, checkTime) ?? asNode(type, mergeLines(texts, isText ? "neighbours" : "apart"));
}

/** Whether a parser reads the merged text as it was put together. A lost semicolon or indentation would change that. */
export function readsAsMerged(read: Syntax, { type, text, parts }: Merged): boolean {
  if (read.type !== type || read.text !== text) return false;
  if (!parts) return true;
  const nodes = read.members.flatMap(({ syntax }) => syntax ?? []);
  return nodes.length === parts.length && nodes.every((node, at) => readsAsMerged(node, parts[at]!));
}
