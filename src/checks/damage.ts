import { type Finding, findingsFor } from "../base/finding.ts";
import { type Changeset, type FilePair, filePairs } from "../change/changeset.ts";
import type { Content } from "../change/content.ts";
import { ENDING_NAMES, endingOf, splitLines, uniformEnding } from "../text/lines.ts";

const REPLACEMENT_CHARACTER = "\ufffd";
const EXECUTABLE = 0o111;

/** Mixed endings became one kind, in lines that are otherwise as they were. */
function isFlattened(old: string, fresh: string): boolean {
  const kept = new Set(splitLines(fresh));
  const ending = uniformEnding(fresh);
  const withNewEnding = (line: string): string => line.slice(0, -endingOf(line).length) + ending;
  const isRestyled = (line: string): boolean => /\S/.test(line) && !kept.has(line) && kept.has(withNewEnding(line));
  return ending !== undefined && splitLines(old).some((line) => endingOf(line) !== "" && isRestyled(line));
}

function endingsChange(old: string, fresh: string): string | undefined {
  if (!old.includes("\r") && !fresh.includes("\r")) return undefined;
  const was = uniformEnding(old);
  const is = uniformEnding(fresh);
  if (was === is || !/[\r\n]/.test(fresh) || (!was && !isFlattened(old, fresh))) return undefined;
  return `line endings change from ${was ? ENDING_NAMES[was] : "mixed"} to ${is ? ENDING_NAMES[is] : "mixed"}`;
}

export function damageTo(before: Content, after: Content): string | undefined {
  if (before === after || before.size === 0 || after.size === 0 || before.isBinary) return undefined;
  const old = before.decoded;
  const isMangled = old.encoding.name !== "utf8" && after.bytes.includes(REPLACEMENT_CHARACTER);
  if (isMangled && !before.bytes.includes(REPLACEMENT_CHARACTER))
    return "bytes that were not UTF-8 are LOST, turned into U+FFFD (tx.edit would keep them)";
  if (after.isBinary) return undefined;
  const fresh = after.decoded;
  if (old.encoding.bom !== fresh.encoding.bom) return `BOM ${fresh.encoding.bom ? "added" : "removed"}`;
  const isRecoded = old.encoding.name !== "utf8" && fresh.encoding.name === "utf8" && /[^\0-\x7f]/.test(fresh.text);
  return isRecoded ? "the encoding changes to UTF-8" : endingsChange(old.text, fresh.text);
}

/** Changes to a file's bytes that look like nothing in a diff. */
export function checkDamage(changes: Changeset): Finding[] {
  return filePairs(changes).flatMap(({ path, before, after }) => {
    const what = before.kind === "file" && after.kind === "file" ? damageTo(before.content, after.content) : undefined;
    return what === undefined ? [] : findingsFor("damage", [path], what);
  });
}

/** A tool that writes a new file over the old one loses its mode. A chmod alone, or a new x bit, is meant. */
export function losesMode({ before, after }: FilePair): boolean {
  if (before.kind !== "file" || after.kind !== "file" || before.mode === after.mode) return false;
  return !before.content.equals(after.content) && (after.mode & ~before.mode & EXECUTABLE) === 0;
}

/** For a change that nobody saw as a diff, which would have shown the mode. */
export function checkModes(changes: Changeset): Finding[] {
  const modeOf = (entry: FilePair["before"]): string => ("mode" in entry ? entry.mode.toString(8) : "");
  return filePairs(changes)
    .filter(losesMode)
    .flatMap(({ path, before, after }) =>
      findingsFor("damage", [path], `the mode changes from ${modeOf(before)} to ${modeOf(after)}`),
    );
}
