// The one import scanner: what a JavaScript or TypeScript file, or the scripts of a component, offer and take.
import type { Comment, Program } from "oxc-parser";
import { scriptsIn } from "../component-scripts.ts";
import { isComponent, isJavaScript } from "../file-kinds.ts";
import { dialectOf, type Job, runJob, type Script } from "../oxc.ts";
import { possibleSpecifiers, type Specifier } from "./specifiers.ts";
import { TreeReader } from "./tree-reader.ts";

/** Something taken from another module. */
export interface Use {
  readonly specifier: string;
  /** [] for the module itself, ["a"] for an export, ["ns", "a"] for a member of one. */
  readonly names: readonly string[];
  readonly offset: number;
}

/** What one file offers and takes, whether as an ES module or as CommonJS. It is plain JSON. */
export interface ModuleRecord {
  /** Each exported name, with where it is taken from when the file only passes it on. */
  readonly exports: { name: string; from?: Use }[];
  /** The specifiers whose every export is passed on. */
  readonly stars: string[];
  /** The specifiers that load before the file runs: those of its static imports and re-exports, except types'. */
  readonly loads: string[];
  /** What is imported by name. */
  readonly imports: Use[];
  /** Members read from imported names, such as `ns.a`. */
  readonly members: Use[];
  /** Every place that names a module or a file, in mocks, doc comments and a component's markup too. */
  readonly specifiers: Specifier[];
  /** True when the file may export names that are not listed, as `module.exports = make()` does. */
  isOpen: boolean;
}

/** What stands before a specifier that counts inside a comment. */
const DOC_TAG = /(?:<reference\s+path\s*=\s*|@\w+\s*\{[^\n]*import\(\s*|@import\b[^@"']*)["']$/;

/** The code in a file. A component's markup is blanked, so that offsets stay. */
export function codeOf(path: string, text: string): string {
  if (!isComponent(path)) return text;
  let code = "";
  for (const { start, end } of scriptsIn(path, text)) code = code.padEnd(start, "\n") + text.slice(start, end);
  return code;
}

function specifiersInComment(text: string, { start, end }: Comment): Specifier[] {
  const comment = text.slice(start, end);
  return possibleSpecifiers(comment)
    .filter((found) => DOC_TAG.test(comment.slice(0, found.start)))
    .map((found) => ({ ...found, start: start + found.start, end: start + found.end }));
}

export const scanJob: Job<ModuleRecord | null> = {
  name: "scan",
  run({ text, readings }, parse) {
    for (const options of readings) {
      const { program, comments, gaveUp } = parse({ ...options, preserveParens: false });
      if (gaveUp) continue;
      const record = new TreeReader(text).read((JSON.parse(program()) as { node: Program }).node);
      record.specifiers.push(...comments.flatMap((comment) => specifiersInComment(text, comment)));
      return record;
    }
    return null;
  },
};

export function scriptOf(path: string, text: string): Script {
  const dialects = isComponent(path) ? (["ts", "tsx"] as const) : [dialectOf(path, !isJavaScript(path))];
  return {
    text: codeOf(path, text).toWellFormed(),
    readings: dialects.map((lang) => ({ lang, sourceType: "unambiguous" })),
  };
}

/** A record for each file, or undefined where it has no text or does not parse. Large files share one child process. */
export function readModules(files: readonly { path: string; text?: string }[]): (ModuleRecord | undefined)[] {
  const scripts = files.map(({ path, text = "" }) => scriptOf(path, text));
  return runJob(scanJob, scripts).map((record, at) => {
    const { path, text } = files[at]!;
    if (!record || text === undefined) return undefined;
    const isInMarkup = ({ end }: Specifier): boolean => scripts[at]!.text[end] !== text[end];
    if (isComponent(path)) record.specifiers.push(...possibleSpecifiers(text).filter(isInMarkup));
    return record;
  });
}
