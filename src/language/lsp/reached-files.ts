import path from "node:path";
import { walkFiles } from "../../stage/find-files.ts";
import type { Stage } from "../../stage/stage.ts";
import { familyOf } from "./known-servers.ts";

/** A line that may bring in another file: an import, an include, or a name in a list that spans lines. */
const IMPORTING_LINE = /^.*\b(?:import|include)\b.*$|^[ \t]*[\w., ]+\)?[ \t]*(?:#.*|\\)?$/gm;
const WORD = /[\p{ID_Continue}-]+/gu;
/** `from . import a` reads the package's own file without naming it. */
const OWN_PACKAGE = /^\s*from\s+\.+\s+import\b/m;
const PACKAGE_FILE = "__init__";

/** The text files of one family of languages. */
export function sourcesOf(stage: Stage, family: string): string[] {
  const { root } = stage.project;
  return walkFiles(stage.overlay, root)
    .filter((relative) => familyOf(relative) === family)
    .map((relative) => path.join(root, relative))
    .filter((file) => isText(stage, file));
}

export function isText(stage: Stage, file: string): boolean {
  const entry = stage.overlay.entry(file);
  return entry.kind === "file" && !entry.content.isBinary;
}

/** The word by which others import a file. */
function importName(file: string): string | undefined {
  const stem = path.parse(file).name;
  return (stem === PACKAGE_FILE ? path.basename(path.dirname(file)) : stem).match(WORD)?.[0];
}

function importedWords(file: string, text: string): Set<string | undefined> {
  const words = new Set<string | undefined>(text.match(IMPORTING_LINE)?.join("\n").match(WORD));
  if (OWN_PACKAGE.test(text)) for (const folder of path.dirname(file).split(path.sep)) words.add(folder);
  return words;
}

/**
 * The sources that may import one of `changed`, to any depth, the nearest first. It goes by words alone: a file too
 * many costs only time, since the server is the judge.
 */
export function importersOf(stage: Stage, sources: readonly string[], changed: readonly string[]): string[] {
  const unreached = new Map(sources.map((file) => [file, importedWords(file, stage.open(file).text)]));
  const names = new Set(changed.map(importName));
  const reached: string[] = [];
  // The loop also visits the names that it adds.
  for (const name of names) {
    for (const [file, words] of unreached) {
      if (!words.has(name)) continue;
      unreached.delete(file);
      reached.push(file);
      names.add(importName(file));
    }
  }
  return reached;
}
