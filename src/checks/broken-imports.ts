// Loaded only when a file goes or loses an export.
import { groupBy } from "../base/collections.ts";
import { type Finding, findingsFor } from "../base/finding.ts";
import { count, printable, shortList } from "../base/wording.ts";
import { type Changeset, movesOf } from "../change/changeset.ts";
import { type Breakage, BreakageSearch } from "../language/js/imports/breakage.ts";
import type { Project } from "../tree/project.ts";

const MAX_WARNINGS = 5;
const IMPORTERS_IN_A_WARNING = 3;

export function findBrokenImports(
  project: Project,
  changes: Changeset,
  gone: readonly string[],
  losingExports: readonly string[],
): { findings: Finding[]; broken: Breakage[]; unchecked: string[] } {
  const { broken, unchecked } = new BreakageSearch(project, changes).find([...gone, ...losingExports]);
  return { findings: describe(broken, new Set(gone), movesOf(changes)), broken, unchecked };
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
