// The commas and the white space between the members of a merged list. Each is copied from one of the versions.
import type { Versions } from "../../merge/syntax-merger.ts";
import { memberIn, type Slot } from "./arrange.ts";
import { pick } from "./runs.ts";
import type { Member, Syntax } from "./syntax.ts";

type Version = keyof Slot;

/** Merges what the versions say. A side that has no say agrees with the base. Undefined on a conflict. */
function agreed({ base, ours, theirs }: Partial<Versions<string>>): string | undefined {
  const ancestor = base ?? ours ?? theirs;
  return ancestor === undefined
    ? undefined
    : pick({ base: ancestor, ours: ours ?? ancestor, theirs: theirs ?? ancestor });
}

function ask(question: (version: Version) => string | undefined): Partial<Versions<string>> | undefined {
  const answers = { base: question("base"), ours: question("ours"), theirs: question("theirs") };
  return Object.values(answers).some((answer) => answer !== undefined) ? answers : undefined;
}

const before = ({ list, index }: Member): Member | undefined => list.members[index - 1];
const after = ({ list, index }: Member): Member | undefined => list.members[index + 1];

/** Whether only a bracket or the list's edge follows, apart from comments. */
function isLast(member: Member): boolean {
  let next = after(member);
  while (next?.isComment) next = after(next);
  return next?.isToken ?? true;
}

/** The comma of the member in `slot`. The last member of a list has one only where that is the list's custom. */
export function separatorOf(lists: Versions<Syntax>, slot: Slot, comesLast: boolean): string | undefined {
  const member = memberIn(slot);
  if (member.isToken || member.isComment) return "";
  const standsAlike = (other: Member): boolean => !other.isToken && !other.isComment && isLast(other) === comesLast;
  const own = ask((version) => (slot[version] && standsAlike(slot[version]) ? slot[version].separator : undefined));
  if (own) return agreed(own);
  const custom = ask((version) => lists[version].members.findLast(standsAlike)?.separator);
  if (custom) return agreed(custom);
  return comesLast ? "" : (member.rule?.separator ?? "");
}

const roughShape = (member: Member): string => (member.isToken ? member.type : "member");
const fineShape = (member: Member): string => member.rule?.is ?? (member.isComment ? "comments" : roughShape(member));

/** For two members that were neighbours in no version: the space between two others that are like them. */
function borrowedSpace(lists: Versions<Syntax>, first: Member, second: Member): string {
  const models = [second, after(first)!, ...lists.ours.members, ...lists.theirs.members, ...lists.base.members];
  const spaceBy = (shapeOf: (member: Member) => string): string | undefined =>
    models.find(
      (model) => model.index > 0 && shapeOf(model) === shapeOf(second) && shapeOf(before(model)!) === shapeOf(first),
    )?.space;
  const fitting = spaceBy(fineShape);
  if (fitting !== undefined) return fitting;
  const space = spaceBy(roughShape);
  if (space === undefined && (first.isToken || second.isToken)) return second.space;
  const lineBreak = /\r?\n/.exec(second.list.source.text)?.[0] ?? "\n";
  const tightest = second.indentation === undefined ? " " : lineBreak + second.indentation;
  const standClose = fineShape(first) === fineShape(second) && second.rule?.is !== "definition";
  return standClose ? tightest : (space ?? tightest);
}

/** Undefined on a conflict. */
export function spaceBetween(lists: Versions<Syntax>, first: Slot, second: Slot): string | undefined {
  const known = ask((version) => {
    const member = second[version];
    return member && first[version] && before(member) === first[version] ? member.space : undefined;
  });
  return known ? agreed(known) : borrowedSpace(lists, memberIn(first), memberIn(second));
}
