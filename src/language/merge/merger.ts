import { loadEntry } from "../../base/packages.ts";
import type { MergerFor } from "../../merge/syntax-merger.ts";
import type * as SyntaxMerge from "./syntax-merge.entry.ts";

const load = (): typeof SyntaxMerge => loadEntry("syntax-merge");

/** The door to the merge by syntax. Its code, its rules and the parser load only when two changes really meet. */
export const mergerFor: MergerFor = (path) => ({
  merge: (versions) => load().mergeFile(path, versions),
  duplicates: (versions, merged) => load().findDuplicates(path, versions, merged),
});
