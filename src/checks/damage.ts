import { shortList } from "../base/wording.ts";
import { ENDING_NAMES, uniformEnding } from "../text/lines.ts";
import { type Changeset, filePairs } from "../change/changeset.ts";
import type { Content } from "../change/content.ts";

function unseenChange(before: Content, after: Content): string | undefined {
  if (before === after || before.size === 0 || after.size === 0 || before.isBinary || after.isBinary) return undefined;
  const [old, fresh] = [before.decoded, after.decoded];
  if (old.encoding.name === "unknown" && fresh.text.includes("\ufffd"))
    return "bytes that were not UTF-8 are LOST, turned into U+FFFD (tx.edit would keep them)";
  if (old.encoding.bom !== fresh.encoding.bom) return `BOM ${fresh.encoding.bom ? "added" : "removed"}`;
  if (!old.text.includes("\r") && !fresh.text.includes("\r")) return undefined;
  const [was, is] = [uniformEnding(old.text), uniformEnding(fresh.text)];
  return was && was !== is && /[\r\n]/.test(fresh.text)
    ? `line endings change from ${ENDING_NAMES[was]} to ${is ? ENDING_NAMES[is] : "mixed"}`
    : undefined;
}

/** Notes on changes that look like nothing in a diff. */
export function unseenChanges(changes: Changeset): string[] {
  const found = new Map<string, string[]>();
  for (const { path, before, after } of filePairs(changes)) {
    const what =
      before.kind === "file" && after.kind === "file" ? unseenChange(before.content, after.content) : undefined;
    if (what !== undefined)
      found
        .set(what, found.get(what) ?? [])
        .get(what)!
        .push(path);
  }
  return [...found].map(([what, paths]) => `${what}: ${shortList(paths)}`);
}
