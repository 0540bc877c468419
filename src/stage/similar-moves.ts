import { type Change, type Changeset, movesOf } from "../change/changeset.ts";
import type { Entry } from "../change/entry.ts";

/** Git's own threshold for a rename. */
const MIN_SIMILARITY = 0.5;
const COMMENT_LINE = /^(\/\/|\/\*|\*|#\s|#$|--|;|<!--)/;

/** A file's lines without blanks and comments, so that a shared licence header does not make two files alike. */
function tellingLines(entry: Entry): Set<string> {
  if (entry.kind !== "file" || entry.content.isBinary) return new Set();
  const lines = entry.content.text.split(/[\r\n]+/).map((line) => line.trim());
  return new Set(lines.filter((line) => line !== "" && !COMMENT_LINE.test(line)));
}

function areSimilar(a: Entry, b: Entry): boolean {
  if (a.kind === "file" && b.kind === "file" && a.content.size > 0 && a.content.equals(b.content)) return true;
  const first = tellingLines(a);
  const second = tellingLines(b);
  const shared = [...first].filter((line) => second.has(line)).length;
  return shared > 0 && shared >= MIN_SIMILARITY * Math.max(first.size, second.size);
}

/** Where a deleted file seems to have gone: the one added file like it, if no other deleted file is like that too. */
export function similarAdd(changes: Changeset, deleted: Change): string | undefined {
  const moved = movesOf(changes);
  const adds = changes.filter(
    ({ before, after, from }) =>
      before.kind === "absent" && after.kind === "file" && from === undefined && areSimilar(deleted.before, after),
  );
  if (adds.length !== 1) return undefined;
  const rivals = changes.filter(
    ({ path, before, after }) =>
      path !== deleted.path && after.kind === "absent" && !moved.has(path) && areSimilar(before, adds[0]!.after),
  );
  return rivals.length === 0 ? adds[0]!.path : undefined;
}
