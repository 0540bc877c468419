import type { Changeset } from "../../../change/changeset.ts";
import type { Entry } from "../../../change/entry.ts";
import { isModuleFile, MODULE_KEYWORD, type ModuleRecord, readModule } from "./module-record.ts";

export interface Difference {
  added: string[];
  removed: string[];
}

/** An export is a name or `* from ./x`. An import is `name from ./x`, with `*` where no name is taken from the module. */
export interface SymbolChange {
  path: string;
  exports: Difference;
  imports: Difference;
}

/** A larger file is generated, and parsing it would hold up an undo. */
export const MAX_MODULE_BYTES = 4 * 1024 * 1024;

/** A line after which no import or export is still being named. */
const FINISHED_LINE =
  /^(?:export (?:default )?(?:async |abstract )?(?:function\*?|class|interface|enum) [\w$]+\b.*|(?:import|export|const|\} from)\b[^/]*(?:["'][^"']*["']\)?;?|;))\s*$/;
const STATEMENT_START = /^(?:import|export|const|let|var|module|exports)\b/;
const OPENS_OR_CLOSES_TEXT = /\/\*|\*\/|`/;

/** The text of a file that can be read as a module; "" where no file stands. */
export function moduleText(entry: Entry): string | undefined {
  if (entry.kind !== "file") return entry.kind === "absent" || entry.kind === "directory" ? "" : undefined;
  return entry.content.weight > MAX_MODULE_BYTES || entry.content.isBinary ? undefined : entry.content.text;
}

/** True when the changed lines plainly lie outside every import and export, as most do. Loading the parser is then spared. */
function leavesSymbolsAlone(before: string, after: string): boolean {
  const [old, fresh] = [before.split("\n"), after.split("\n")];
  let head = 0;
  while (head < old.length && old[head] === fresh[head]) head++;
  let tail = 0;
  while (head + tail < Math.min(old.length, fresh.length) && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  const changed = [...old.slice(head, old.length - tail), ...fresh.slice(head, fresh.length - tail)].join("\n");
  if (MODULE_KEYWORD.test(changed) || OPENS_OR_CLOSES_TEXT.test(changed)) return false;
  const above = old.slice(0, head).findLast((line) => MODULE_KEYWORD.test(line));
  const below = old.slice(old.length - tail).find((line) => MODULE_KEYWORD.test(line));
  return (above === undefined || FINISHED_LINE.test(above)) && (below === undefined || STATEMENT_START.test(below));
}

export function starName(specifier: string): string {
  return `* from ${specifier}`;
}

function exportNames({ exports, stars }: ModuleRecord): Set<string> {
  return new Set([...exports.keys(), ...stars.map(starName)]);
}

function importNames({ imports }: ModuleRecord): Set<string> {
  const named = new Set(imports.filter(({ names }) => names.length > 0).map(({ specifier }) => specifier));
  const listed = imports.filter(({ specifier, names }) => names.length > 0 || !named.has(specifier));
  return new Set(listed.map(({ specifier, names }) => `${names[0] ?? "*"} from ${specifier}`));
}

function difference(before: Set<string>, after: Set<string>): Difference {
  return {
    added: [...after].filter((name) => !before.has(name)).sort(),
    removed: [...before].filter((name) => !after.has(name)).sort(),
  };
}

/** The exported and imported symbols that differ, for each JavaScript or TypeScript file that parses on both sides. */
export function symbolChanges(changes: Changeset): SymbolChange[] {
  return changes.flatMap(({ path, before, after }) => {
    if (!isModuleFile(path)) return [];
    const [oldText, newText] = [moduleText(before), moduleText(after)];
    if (oldText === undefined || newText === undefined || oldText === newText || leavesSymbolsAlone(oldText, newText))
      return [];
    const [old, fresh] = [readModule(path, oldText), readModule(path, newText)];
    if (!old.isParsed || !fresh.isParsed) return [];
    const [exports, imports] = [
      difference(exportNames(old), exportNames(fresh)),
      difference(importNames(old), importNames(fresh)),
    ];
    return [exports, imports].some(({ added, removed }) => added.length + removed.length > 0)
      ? [{ path, exports, imports }]
      : [];
  });
}
