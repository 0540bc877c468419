// JSON lets an object have a key twice, and most readers then drop the first value without a word.
import { createScanner } from "jsonc-parser";
import { groupBy } from "../../base/collections.ts";
import { type Complaint, complaintAt, MAX_COMPLAINTS, quoted, type Subject } from "../gate/verdict.ts";

/** By custom this key holds a comment, and may be repeated. */
const COMMENT_KEY = "//";

interface Duplicate {
  readonly key: string;
  /** The keys that lead to it, which stay the same when lines move. */
  readonly address: string;
  readonly start: number;
}

function findDuplicates(text: string): Duplicate[] {
  const duplicates: Duplicate[] = [];
  const objects: { keys: Set<string>; lastKey?: string }[] = [];
  const scanner = createScanner(text, true);
  let key = "";
  let start = 0;
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const sign = text[scanner.getTokenOffset()];
    if (sign === "{") objects.push({ keys: new Set() });
    if (sign === "}") objects.pop();
    if (sign === '"') {
      key = scanner.getTokenValue();
      start = scanner.getTokenOffset();
    }
    const object = objects.at(-1);
    if (sign !== ":" || !object) continue;
    object.lastKey = key;
    if (object.keys.has(key) && key !== COMMENT_KEY) {
      const address = JSON.stringify(objects.map(({ lastKey }) => lastKey));
      if (duplicates.push({ key, address, start }) === MAX_COMPLAINTS) break;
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
