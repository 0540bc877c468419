// What a merge can do to names although each side is sound: leave one twice, or leave one in use that has gone.
import { groupBy } from "../../base/collections.ts";
import { clip, printable } from "../../base/wording.ts";
import { diffLines } from "../../change/line-diff.ts";
import type { Versions } from "../../merge/syntax-merger.ts";
import { countAtMost, LineIndex, splitLines } from "../../text/lines.ts";
import { eachVersion } from "./runs.ts";
import type { Member, Syntax } from "./syntax.ts";

const SHOWN_NAME_LENGTH = 80;
const WORD = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
const NAME_TYPE = /identifier$|^name$|^constant$/;
/** Names that bind nothing, and so may stand any number of times. */
const PLACEHOLDERS = ["", "_", "*"];

/** Each as its kind, a space and its spelling. */
function namesOf(member: Member): string[] {
  const { rule, syntax } = member;
  if (!rule) return [];
  const names = rule.names?.flatMap((path) => syntax!.namesAt(path)) ?? [member.key!];
  return names.filter((name) => !PLACEHOLDERS.includes(name)).map((name) => `${rule.is} ${name}`);
}

const spelling = (name: string): string => name.slice(name.indexOf(" ") + 1);

/** A quick test that every text passes which holds one of the names. Reading a member's names takes far longer. */
function mayHold(names: readonly string[]): (text: string) => boolean {
  const clues = new Set(names.map((name) => spelling(name).match(WORD)?.at(-1)));
  return (text) => clues.has(undefined) || (text.match(WORD)?.some((word) => clues.has(word)) ?? false);
}

/** The names of some members of one list, once for each time that they are repeated. */
function repeatsAmong(members: readonly Member[]): string[] {
  const groups = groupBy(members.flatMap(namesOf), (name) => name);
  return [...groups.values()].flatMap((equals) => equals.slice(1));
}

function* listsIn(root: Syntax, isWanted: (list: Syntax) => boolean): Generator<Syntax> {
  yield root;
  for (const { syntax } of root.members) if (syntax && isWanted(syntax)) yield* listsIn(syntax, isWanted);
}

/** Tells whether a node of `merged` lies on a line that `side` lacks. */
function differsFrom(merged: string, side: string): (node: Syntax) => boolean {
  const lines = new LineIndex(merged);
  const added = diffLines(splitLines(side), splitLines(merged)).filter(({ newCount }) => newCount > 0);
  const starts = added.map(({ newStart }) => lines.start(newStart + 1));
  const ends = added.map(({ newStart, newCount }) => lines.start(newStart + newCount + 1));
  return ({ span }) => (ends[countAtMost(starts, span.end - 1) - 1] ?? 0) > span.start;
}

/** The repeated names that their changes have a part in, in the lists that both sides changed. */
function suspectsIn(merged: Syntax, texts: Versions<string>): string[] {
  const isTheirs = differsFrom(merged.text, texts.ours);
  const isOurs = differsFrom(merged.text, texts.theirs);
  return [...listsIn(merged, (list) => isTheirs(list) && isOurs(list))].flatMap(({ members }) => {
    const theirs = members.filter(({ syntax }) => syntax && isTheirs(syntax)).flatMap(namesOf);
    const isCandidate = mayHold(theirs);
    return theirs.length === 0 ? [] : repeatsAmong(members.filter(({ text }) => isCandidate(text)));
  });
}

/**
 * The names that `merged` repeats more often than the sides account for, as in `the key "a"`. The versions are parsed
 * only if there is a suspect.
 */
export function newDuplicates(merged: Syntax, texts: Versions<string>, parse: () => Versions<Syntax>): string[] {
  const suspects = [...new Set(suspectsIn(merged, texts))];
  if (suspects.length === 0) return [];
  const isCandidate = mayHold(suspects);
  const repeatsIn = (root: Syntax): string[] =>
    [...listsIn(root, ({ text }) => isCandidate(text))].flatMap(({ members }) =>
      repeatsAmong(members.filter(({ text }) => isCandidate(text))),
    );
  const inMerged = repeatsIn(merged);
  const inVersions = eachVersion(parse(), repeatsIn);
  const isNew = (name: string): boolean => {
    const timesIn = (repeats: readonly string[]): number => repeats.filter((other) => other === name).length;
    const { base, ours, theirs } = eachVersion(inVersions, timesIn);
    return timesIn(inMerged) > Math.max(ours, theirs, ours + theirs - base);
  };
  const inWords = (name: string): string =>
    `the ${name.split(" ", 1)[0]} "${printable(clip(spelling(name), SHOWN_NAME_LENGTH))}"`;
  return suspects.filter(isNew).map(inWords);
}

function usesName({ node, text }: Syntax, name: string): boolean {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + name.length)) {
    const found = node.descendantForIndex(at, at + name.length);
    if (found?.text === name && NAME_TYPE.test(found.type)) return true;
  }
  return false;
}

/** A name that one side has taken out of the file altogether, as a rename does, and that the other side's change uses. */
export function strandedName(merged: Syntax, { base, ours, theirs }: Versions<Syntax>): string | undefined {
  const wordsOf = ({ text }: Syntax): Set<string> => new Set(text.match(WORD));
  const inBase = wordsOf(base);
  const inOurs = wordsOf(ours);
  const inTheirs = wordsOf(theirs);
  const isGone = (word: string): boolean => inBase.has(word) && !(inOurs.has(word) && inTheirs.has(word));
  return [...wordsOf(merged)].find((word) => isGone(word) && usesName(base, word) && usesName(merged, word));
}
