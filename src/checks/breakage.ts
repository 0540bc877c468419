import { type Finding, findingsFor, notesOf } from "../base/finding.ts";
import { count, printable, shortList } from "../base/wording.ts";
import { type Changeset, movesOf } from "../change/changeset.ts";
import { isLeaf } from "../change/entry.ts";
import type { Project } from "../tree/project.ts";
import type { Breakage } from "../language/js/imports/breakage.ts";
import { isModuleFile } from "../language/js/imports/module-record.ts";
import { type SymbolChange, symbolChanges } from "../language/js/imports/symbols.ts";

export interface Impact {
  symbols: SymbolChange[];
  /** Imports that work now and will not after the change. */
  broken: Breakage[];
  /** A few lines, ready to print. */
  warnings: string[];
}

const MAX_WARNINGS = 5;
const IMPORTERS_IN_A_WARNING = 3;

/** What landing `changes` does to JavaScript and TypeScript imports. Each change's `before` must be what is on disk now. */
export async function checkBreakage(
  project: Project,
  changes: Changeset,
): Promise<{ findings: Finding[]; impact: Impact }> {
  const symbols = symbolChanges(changes);
  const gone = changes
    .filter(({ path, before, after }) => isModuleFile(path) && isLeaf(before) && !isLeaf(after))
    .map(({ path }) => path);
  const losers = new Set([
    ...gone,
    ...symbols.filter(({ exports }) => exports.removed.length > 0).map(({ path }) => path),
  ]);
  if (losers.size === 0) return { findings: [], impact: { symbols, broken: [], warnings: [] } };
  const { BreakageSearch } = await import("../language/js/imports/breakage.ts");
  const search = new BreakageSearch(project, changes);
  const broken = search.find([...losers]);
  const unread = `not checked for broken imports (unreadable, too large or not parsing): ${shortList([...search.unchecked])}`;
  const findings = [
    ...describe(broken, new Set(gone), movesOf(changes)),
    ...findingsFor("check-incomplete", search.unchecked, unread),
  ];
  return { findings, impact: { symbols, broken, warnings: notesOf(findings) } };
}

/** One finding for each file that loses something. */
function describe(
  broken: readonly Breakage[],
  gone: ReadonlySet<string>,
  moves: ReadonlyMap<string, string>,
): Finding[] {
  const byFile = new Map<string, Breakage[]>();
  for (const breakage of broken) {
    if (!byFile.has(breakage.path)) byFile.set(breakage.path, []);
    byFile.get(breakage.path)!.push(breakage);
  }
  const destinations = new Set(moves.values());
  const sentence = (file: string, breakages: readonly Breakage[]): string => {
    const places = new Map(
      breakages.toReversed().map(({ importer, line, chain }) => {
        const barrels = chain.slice(1, -1);
        return [importer, `${importer}:${line}${barrels.length > 0 ? ` (through ${barrels.join(" → ")})` : ""}`];
      }),
    );
    const importers = shortList([...places.values()].sort(), IMPORTERS_IN_A_WARNING);
    const shown = printable(file);
    if (gone.has(file))
      return `${shown} ${moves.has(file) ? `moves to ${printable(moves.get(file)!)}` : "is removed"}, but is still imported by ${importers}`;
    if (breakages.every(({ importer }) => destinations.has(importer)))
      return `${shown} is no longer found by the moved ${importers}`;
    return `${shown} no longer exports ${shortList([...new Set(breakages.map(({ symbol }) => symbol))])}, still imported by ${importers}`;
  };
  const told = [...byFile]
    .slice(0, MAX_WARNINGS)
    .flatMap(([file, breakages]) => findingsFor("broken-import", [file], sentence(file, breakages)));
  const rest = [...byFile.keys()].slice(MAX_WARNINGS);
  const more = `imports of ${count(rest.length, "more file")} break too; --json lists them all`;
  return [...told, ...findingsFor("broken-import", rest, more)];
}
