// Loaded only when a file goes, loses an export or gains an import.
import { groupBy } from "../base/collections.ts";
import { type Finding, findingsFor } from "../base/finding.ts";
import { count, printable, shortList } from "../base/wording.ts";
import { type Changeset, movesOf } from "../change/changeset.ts";
import { type Breakage, BreakageSearch, type Dependent, type Found } from "../language/js/imports/breakage.ts";
import type { Project } from "../tree/project.ts";

const MAX_WARNINGS = 5;
const IMPORTERS_IN_A_WARNING = 3;

export function findBrokenImports(
  project: Project,
  changes: Changeset,
  { gone, losing, gaining }: Record<"gone" | "losing" | "gaining", readonly string[]>,
): Found & { findings: Finding[] } {
  const found = new BreakageSearch(project, changes).find([...gone, ...losing], gaining);
  const lost = found.broken.filter(({ specifier }) => specifier === undefined);
  const written = found.broken.filter(({ specifier }) => specifier !== undefined);
  const findings = [
    ...describe(lost, new Set(gone), movesOf(changes)),
    ...describeWritten(written),
    ...describeDependents(found.dependents),
  ];
  return { ...found, findings };
}

/** One finding for each new import that does not work. */
function describeWritten(broken: readonly Breakage[]): Finding[] {
  const more = `${count(broken.length - MAX_WARNINGS, "more new import")} cannot work either; --json lists them all`;
  return broken.map(({ path, symbol, importer, line, specifier }, at) => {
    const fault =
      symbol === "*" ? `"${specifier}", which leads to nothing` : `${symbol}, which ${path} does not export`;
    const message = at < MAX_WARNINGS ? printable(`${importer}:${line} imports ${fault}`) : more;
    return { code: "broken-import", path: importer, line, message };
  });
}

function describeDependents(dependents: readonly Dependent[]): Finding[] {
  const paths = dependents.map(({ path }) => path);
  const message = `the breakage reaches ${count(paths.length, "more file")} through imports: ${shortList(paths)}`;
  return findingsFor("broken-dependent", paths, message);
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
