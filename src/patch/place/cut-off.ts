// A last hunk with fewer lines than its header counts was either cut off or miscounted. This weighs the two.
import type { TxError } from "../../base/error.ts";
import { isBlank } from "../../text/likeness.ts";
import { badPatch, type Section } from "../model.ts";

export function cutOff({ hunks }: Section, evidence: string): TxError {
  return badPatch(
    hunks.at(-1)!.at - 1,
    `the patch is cut off inside this hunk: it has fewer lines than its header counts, and ${evidence}`,
    "Send the whole patch again. If it is whole, correct this hunk's counts or write a bare @@.",
  );
}

/** Throws where the evidence says cut off, and returns a note where it leaves that open. `following`: the file's lines below the last hunk. */
export function judgeShortfall(section: Section, path: string, following: readonly string[]): string[] {
  const { shortfall, hunks, newHash, action } = section;
  if (!shortfall || action === "delete") return [];
  // Trimming a patch takes its last blank context lines with it.
  if (shortfall.old === shortfall.new && following.slice(0, shortfall.old).every(isBlank)) return [];
  const fitsACut = shortfall.old >= 0 && shortfall.new >= 0 && shortfall.old <= following.length;
  if (fitsACut && shortfall.isOnlyMiscount) throw cutOff(section, "every other hunk is counted rightly");
  const { at, lines } = hunks.at(-1)!;
  if (lines.at(-1)!.sign === " ") return [];
  if (fitsACut && newHash !== undefined && following.length > 0)
    throw cutOff(section, "its index line does not confirm the result");
  if (!fitsACut && following.length === 0) return [];
  return [
    `${path}: the patch may be cut off: its last hunk (patch line ${at}) has fewer lines than its header counts and ends on a changed line; check the result`,
  ];
}
