import { batchesBySize, type Changeset } from "../../../change/changeset.ts";
import { type Entry, sameEntry } from "../../../change/entry.ts";
import { isSource } from "../file-kinds.ts";
import { runJob } from "../oxc.ts";
import { linkageJob } from "./linkage.ts";
import { type ModuleRecord, readModules, scriptOf } from "./module-record.ts";

export interface Difference {
  added: string[];
  removed: string[];
}

/** An export is a name or `* from ./x`. An import is `name from ./x`, with `*` where no name is taken. */
export interface SymbolChange {
  path: string;
  exports: Difference;
  imports: Difference;
}

/** A larger file is generated, and parsing it would hold up an undo. */
const MAX_MODULE_BYTES = 4 * 1024 * 1024;
/** A text without these words imports and exports nothing. */
const LINKS = /import|export|require/;
/** Such a text is all but sure to need a module record, so the quick way is not tried first. */
const LOOKS_COMMON_JS = /\brequire\(|\bmodule\.exports\b|^exports\./m;

/** The text to read as a module: "" where no text file stands, and undefined for one that is unknown or too large. */
export function moduleText(entry: Entry): string | undefined {
  if (entry.kind !== "file") return entry.kind === "unknown" ? undefined : "";
  if (entry.content.weight > MAX_MODULE_BYTES) return undefined;
  return entry.content.isBinary ? "" : entry.content.text;
}

function exportNames({ exports, stars }: ModuleRecord): Set<string> {
  return new Set([...exports.map(({ name }) => name), ...stars.map((specifier) => `* from ${specifier}`)]);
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

function* recordsOf(changes: Changeset): Generator<{ path: string; old?: ModuleRecord; fresh?: ModuleRecord }> {
  for (const all of batchesBySize(changes)) {
    const batch = mayChangeSymbols(all);
    const records = readModules(
      batch.flatMap(({ path, before, after }) => [before, after].map((entry) => ({ path, text: moduleText(entry) }))),
    );
    for (const [at, { path }] of batch.entries()) yield { path, old: records[2 * at], fresh: records[2 * at + 1] };
  }
}

/** Leaves out the changes that are sure to keep every import and export, as most do. */
function mayChangeSymbols(changes: Changeset): Changeset {
  const textsOf = ({ before, after }: Changeset[number]): (string | undefined)[] => [before, after].map(moduleText);
  const linked = changes.filter((change) => textsOf(change).some((text) => text === undefined || LINKS.test(text)));
  const candidates = linked.filter((change) => textsOf(change).every((text) => text && !LOOKS_COMMON_JS.test(text)));
  const scripts = candidates.flatMap((change) => textsOf(change).map((text) => scriptOf(change.path, text!)));
  const answers = runJob(linkageJob, scripts);
  const same = new Set(candidates.filter((_, at) => answers[2 * at] && answers[2 * at] === answers[2 * at + 1]));
  return linked.filter((change) => !same.has(change));
}

/** The exported and imported symbols that differ in each source file, and the files that could not be parsed. */
export function symbolChanges(changes: Changeset): { symbols: SymbolChange[]; unchecked: string[] } {
  const edited = changes.filter(
    ({ path, before, after }) =>
      isSource(path) && ![before.kind, after.kind].includes("symlink") && !sameEntry(before, after),
  );
  const symbols: SymbolChange[] = [];
  const unchecked: string[] = [];
  for (const { path, old, fresh } of recordsOf(edited)) {
    if (!old || !fresh) {
      unchecked.push(path);
      continue;
    }
    const exports = difference(exportNames(old), exportNames(fresh));
    const imports = difference(importNames(old), importNames(fresh));
    const differs = [exports, imports].some(({ added, removed }) => added.length + removed.length > 0);
    if (differs) symbols.push({ path, exports, imports });
  }
  return { symbols, unchecked };
}
