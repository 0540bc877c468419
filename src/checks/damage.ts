import { type Finding, findingsFor } from "../base/finding.ts";
import { type Changeset, filePairs } from "../change/changeset.ts";
import type { Content } from "../change/content.ts";
import { ENDING_NAMES, uniformEnding } from "../text/lines.ts";

function endingsChange(old: string, fresh: string): string | undefined {
  if (!old.includes("\r") && !fresh.includes("\r")) return undefined;
  const was = uniformEnding(old);
  const is = uniformEnding(fresh);
  if (!was || was === is || !/[\r\n]/.test(fresh)) return undefined;
  return `line endings change from ${ENDING_NAMES[was]} to ${is ? ENDING_NAMES[is] : "mixed"}`;
}

function damageTo(before: Content, after: Content): string | undefined {
  if (before === after || before.size === 0 || after.size === 0 || before.isBinary || after.isBinary) return undefined;
  const old = before.decoded;
  const fresh = after.decoded;
  if (old.encoding.name === "unknown" && fresh.text.includes("\ufffd"))
    return "bytes that were not UTF-8 are LOST, turned into U+FFFD (tx.edit would keep them)";
  if (old.encoding.bom !== fresh.encoding.bom) return `BOM ${fresh.encoding.bom ? "added" : "removed"}`;
  return endingsChange(old.text, fresh.text);
}

/** Changes to a file's bytes that look like nothing in a diff. */
export function checkDamage(changes: Changeset): Finding[] {
  return filePairs(changes).flatMap(({ path, before, after }) => {
    const what = before.kind === "file" && after.kind === "file" ? damageTo(before.content, after.content) : undefined;
    return what === undefined ? [] : findingsFor("damage", [path], what);
  });
}
