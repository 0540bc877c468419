import { type Finding, findingsFor, notesOf } from "../base/finding.ts";
import { shortList } from "../base/wording.ts";
import type { Changeset } from "../change/changeset.ts";
import { isLeaf } from "../change/entry.ts";
import type { Project } from "../tree/project.ts";
import type { Breakage } from "../language/js/imports/breakage.ts";
import { isSource } from "../language/js/file-kinds.ts";
import { type SymbolChange, symbolChanges } from "../language/js/imports/symbols.ts";

export interface Impact {
  symbols: SymbolChange[];
  /** Imports that work now and will not after the change. */
  broken: Breakage[];
  /** A few lines, ready to print. */
  warnings: string[];
}

/** What landing `changes` does to JavaScript and TypeScript imports. Each `before` must be what is on disk now. */
export async function checkBreakage(
  project: Project,
  changes: Changeset,
): Promise<{ findings: Finding[]; impact: Impact }> {
  const { symbols, unchecked } = symbolChanges(changes);
  const gone = changes
    .filter(({ path, before, after }) => isSource(path) && isLeaf(before) && !isLeaf(after))
    .map(({ path }) => path);
  const losing = symbols.filter(({ exports }) => exports.removed.length > 0).map(({ path }) => path);
  const found =
    gone.length + losing.length > 0
      ? (await import("./broken-imports.ts")).findBrokenImports(project, changes, gone, losing)
      : { findings: [], broken: [], unchecked: [] };
  const unread = [...new Set([...unchecked, ...found.unchecked])];
  const note = `not checked for broken imports (unreadable, too large or not parsing): ${shortList(unread)}`;
  const findings = [...found.findings, ...findingsFor("check-incomplete", unread, note)];
  return { findings, impact: { symbols, broken: found.broken, warnings: notesOf(findings) } };
}
