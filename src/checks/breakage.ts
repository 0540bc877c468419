import { type Finding, findingsFor, notesOf } from "../base/finding.ts";
import { shortList } from "../base/wording.ts";
import type { Changeset } from "../change/changeset.ts";
import { isLeaf } from "../change/entry.ts";
import type { Project } from "../tree/project.ts";
import type { Breakage, Dependent } from "../language/js/imports/breakage.ts";
import { mayImport } from "../language/js/file-kinds.ts";
import { type SymbolChange, symbolChanges } from "../language/js/imports/symbols.ts";

export interface Impact {
  symbols: SymbolChange[];
  /** Imports that work now and will not after the change, and new ones that lead nowhere. */
  broken: Breakage[];
  /** The files that import those importers, to any depth. Left out where there are none. */
  dependents?: Dependent[];
  /** A few lines, ready to print. */
  warnings: string[];
}

const ASSET = /\.(?:json|s?css|sass|less|svg|png|jpe?g|gif|webp|avif|woff2?|wasm|graphql|gql)$/;
const isImportable = (path: string): boolean => mayImport(path) || ASSET.test(path);

/** It is given as `name from specifier`. A specifier with a scheme, such as "node:fs", is not the project's. */
const mayLeadNowhere = (added: string): boolean => !/ from \w+:/.test(added);

/** What landing `changes` does to JavaScript and TypeScript imports. Each `before` must be what is on disk now. */
export async function checkBreakage(
  project: Project,
  changes: Changeset,
): Promise<{ findings: Finding[]; impact: Impact }> {
  const { symbols, unchecked } = symbolChanges(changes);
  const gone = changes
    .filter(({ path, before, after }) => isImportable(path) && isLeaf(before) && !isLeaf(after))
    .map(({ path }) => path);
  const losing = symbols.filter(({ exports }) => exports.removed.length > 0).map(({ path }) => path);
  const gaining = symbols.filter(({ imports }) => imports.added.some(mayLeadNowhere)).map(({ path }) => path);
  const found =
    gone.length + losing.length + gaining.length > 0
      ? (await import("./broken-imports.ts")).findBrokenImports(project, changes, { gone, losing, gaining })
      : { findings: [], broken: [], dependents: [], unchecked: [] };
  const { broken, dependents } = found;
  const unread = [...new Set([...unchecked, ...found.unchecked])];
  const note = `not checked for broken imports (unreadable, too large or not parsing): ${shortList(unread)}`;
  const findings = [...found.findings, ...findingsFor("check-incomplete", unread, note)];
  return {
    findings,
    impact: { symbols, broken, ...(dependents.length > 0 && { dependents }), warnings: notesOf(findings) },
  };
}
