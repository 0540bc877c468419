// JSON lets an object have a key twice, and most readers then drop the first value without a word.
import { groupBy } from "../../base/collections.ts";
import { type Complaint, complaintAt, MAX_COMPLAINTS, quoted, type Subject } from "../gate/verdict.ts";

/** A comment, a brace, or a string with the colon that makes it a key. */
const TOKEN = /\/\/.*|\/\*[^]*?\*\/|[{}]|("[^"\\\n]*(?:\\.[^"\\\n]*)*")(\s*:)?/g;
/** By custom this key holds a comment, and may be repeated. */
const COMMENT_KEY = "//";

interface Duplicate {
  readonly key: string;
  /** The keys that lead to it, which stay the same when lines move. */
  readonly address: string;
  readonly start: number;
}

function unquoted(literal: string): string {
  if (!literal.includes("\\")) return literal.slice(1, -1);
  try {
    return JSON.parse(literal) as string;
  } catch {
    // The old text of a file can be broken.
    return literal;
  }
}

function findDuplicates(text: string): Duplicate[] {
  const duplicates: Duplicate[] = [];
  const objects: { keys: Set<string>; lastKey?: string }[] = [];
  for (const { 0: token, 1: literal, 2: colon, index } of text.matchAll(TOKEN)) {
    if (token === "{") objects.push({ keys: new Set() });
    if (token === "}") objects.pop();
    const object = objects.at(-1);
    if (!colon || !object) continue;
    const key = unquoted(literal!);
    object.lastKey = key;
    if (object.keys.has(key) && key !== COMMENT_KEY) {
      const address = JSON.stringify(objects.map(({ lastKey }) => lastKey));
      if (duplicates.push({ key, address, start: index }) === MAX_COMPLAINTS) break;
    }
    object.keys.add(key);
  }
  return duplicates;
}

/** The keys that stand twice in one object, and did not before. */
export function newDuplicates({ text, earlier }: Subject): Complaint[] {
  const duplicates = findDuplicates(text);
  if (duplicates.length === 0) return [];
  const old = groupBy(findDuplicates(earlier?.()?.text ?? ""), ({ address }) => address);
  return duplicates
    .filter(({ address }) => !old.get(address)?.pop())
    .map(({ key, start }) =>
      complaintAt(start, `has the key "${quoted(key)}" twice in one object, and most readers keep only the last`),
    );
}
