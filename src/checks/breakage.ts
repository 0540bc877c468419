import { type Finding, findingsFor, notesOf } from "../base/finding.ts";
import { groupBy } from "../base/collections.ts";
import { count, printable, shortList } from "../base/wording.ts";
import { type Changeset, movesOf } from "../change/changeset.ts";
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

const MAX_WARNINGS = 5;
const IMPORTERS_IN_A_WARNING = 3;

/** What landing `changes` does to JavaScript and TypeScript imports. Each change's `before` must be what is on disk now. */
export async function checkBreakage(
  project: Project,
  changes: Changeset,
): Promise<{ findings: Finding[]; impact: Impact }> {
  const { symbols, unchecked } = symbolChanges(changes);
  const gone = changes
    .filter(({ path, before, after }) => isSource(path) && isLeaf(before) && !isLeaf(after))
    .map(({ path }) => path);
  const losers = [...gone, ...symbols.filter(({ exports }) => exports.removed.length > 0).map(({ path }) => path)];
  const search = losers.length > 0 ? await import("../language/js/imports/breakage.ts") : undefined;
  const found = search && new search.BreakageSearch(project, changes).find(losers);
  const broken = found?.broken ?? [];
  const unread = [...new Set([...unchecked, ...(found?.unchecked ?? [])])];
  const note = `not checked for broken imports (unreadable, too large or not parsing): ${shortList(unread)}`;
  const findings = [
    ...describe(broken, new Set(gone), movesOf(changes)),
    ...findingsFor("check-incomplete", unread, note),
  ];
  return { findings, impact: { symbols, broken, warnings: notesOf(findings) } };
}

function importersOf(breakages: readonly Breakage[]): string {
  const places = new Map(
    breakages.toReversed().map(({ importer, line, chain }) => {
      const barrels = chain.slice(1, -1).join(" → ");
      return [importer, barrels ? `${importer}:${line} (through ${barrels})` : `${importer}:${line}`];
    }),
  );
  return shortList([...places.values()].sort(), IMPORTERS_IN_A_WARNING);
}

/** One finding for each file that loses something. */
function describe(broken: Breakage[], gone: ReadonlySet<string>, moves: ReadonlyMap<string, string>): Finding[] {
  const byFile = groupBy(broken, ({ path }) => path);
  const files = [...byFile.keys()];
  const destinations = new Set(moves.values());
  const lossOf = (file: string): string => {
    const breakages = byFile.get(file)!;
    const importers = importersOf(breakages);
    const fate = moves.has(file) ? `moves to ${printable(moves.get(file)!)}` : "is removed";
    if (gone.has(file)) return `${fate}, but is still imported by ${importers}`;
    if (breakages.every(({ importer }) => destinations.has(importer)))
      return `is no longer found by the moved ${importers}`;
    const symbols = new Set(breakages.map(({ symbol }) => symbol));
    return `no longer exports ${shortList([...symbols])}, still imported by ${importers}`;
  };
  const rest = files.splice(MAX_WARNINGS);
  const more = `imports of ${count(rest.length, "more file")} break too; --json lists them all`;
  return [
    ...files.flatMap((file) => findingsFor("broken-import", [file], `${printable(file)} ${lossOf(file)}`)),
    ...findingsFor("broken-import", rest, more),
  ];
}
