import { posix } from "node:path";
import { groupBy } from "../../../base/collections.ts";
import { shortList } from "../../../base/wording.ts";
import { move } from "../../../stage/file-operations.ts";
import type { Stage } from "../../../stage/stage.ts";
import type { Splice } from "../../../text/splice.ts";
import { type IsExplained, listFilesLeft } from "../../sweep.ts";
import { type MendedMove, sweepMove } from "../../sweep-move.ts";
import { placeOf, type RenameResult, resultOf } from "../../symbol-request.ts";
import { mayImport } from "../file-kinds.ts";
import { readModules } from "../imports/module-record.ts";
import { isRelative, possibleSpecifiers, type Specifier, specifierAt, withoutQuery } from "../imports/specifiers.ts";
import { companionsOf } from "./companions.ts";
import { configSplices, type Relocate } from "./config-paths.ts";
import { Layout } from "./layout.ts";
import { NativeCompiler } from "./native.ts";
import { Resolver } from "./resolver.ts";
import { type OldImport, respell, stemOf } from "./respell.ts";
import { compilerPath, isBelow } from "./sources.ts";

const OTHER_LANGUAGE =
  /\.(go|rs|java|kts?|scala|groovy|rb|php|cs|fs|swift|dart|lua|exs?|erl|hs|ml|zig|p[lm]|mm?|[ch](pp|xx)?|cc|hh|proto|s[ac]ss|less)$/;
/** No package has such a name, so where no tsconfig explains it, a bundler's settings do. */
const BUNDLER_ALIAS = /^(@|~|\$\w+)\//;

export type Import = Specifier & OldImport;

export const layoutOf = (stage: Stage, named: readonly string[]): Layout =>
  NativeCompiler.use(stage.overlay, (compiler) => new Layout(stage.overlay, compiler, named));
const mayBeOwn = (path: string): boolean => isRelative(path) || BUNDLER_ALIAS.test(path);
const listNote = (sentence: string, items: readonly string[]): string[] =>
  items.length > 0 ? [`${sentence} ${shortList(items)}`] : [];

/** Another language's part in a move. It reads the tree as it is, and gives the step that mends it afterwards. */
export type MovePlanner = (stage: Stage, source: string, target: string) => (() => MendedMove) | undefined;

export function moveModule(stage: Stage, from: string, to: string, planOthers?: MovePlanner): RenameResult {
  const { overlay } = stage;
  const located = stage.locateExisting(from, false);
  const source = compilerPath(located.file);
  const found = stage.locateTarget(to, false).file;
  // Where case is ignored, a change of case alone locates the source again.
  const target = found === located.file ? posix.join(posix.dirname(source), posix.basename(to)) : compilerPath(found);
  const relocate: Relocate = (path) =>
    path === source || isBelow(source, path) ? target + path.slice(source.length) : path;
  const named = located.entry.kind === "file" ? [source] : [];

  const before = layoutOf(stage, named);
  const imports = importsIn(stage, before);
  const isNamedByStem = named.length > 0 && overlay.locate(stemOf(source)).entry.kind === "absent";
  const configEdits = configSplices(before, (path) =>
    isNamedByStem && path === stemOf(source) ? stemOf(target) : relocate(path),
  );
  const edits = new Map([...configEdits].map(([file, splices]) => [relocate(file), splices]));
  const configs = [...edits.keys()].map((file) => stage.shown(file));
  const mendOthers = planOthers?.(stage, source, target);
  const { notes, others } = overlay.atomically(() => {
    move(stage, from, to);
    for (const [file, splices] of edits) stage.splice(stage.open(file), splices);
    const resolver = new Resolver(layoutOf(stage, named.map(relocate)));
    const mended = mendImports(stage, imports, resolver, relocate);
    for (const [file, splices] of mended.edits) edits.set(file, splices);
    const others = mendOthers?.();
    const isWorking = workingImports(resolver);
    sweepMove(stage, source, target, (opened, at) => isWorking(opened, at) || others?.isExplained(opened, at) === true);
    return { notes: mended.notes, others: others?.edits ?? [] };
  });
  const companions = companionsOf(stage, source).filter((file) => file !== target);
  listFilesLeft(stage, companions, `stayed behind when ${stage.shown(source)} moved`);
  if (configs.length > 0)
    notes.push(`paths were mended in ${shortList(configs)}; a bundler's or test runner's own copy of them is not`);
  for (const note of [...notes, ...otherLanguagesNote(stage, before, relocate)]) stage.note(note);
  const counts = [...edits].map(([file, { length }]): [string, number] => [file, length]);
  return resultOf(stage, new Map([...counts, ...others]));
}

/** An import that reaches a file, or names a package, is right whatever it looks like. */
function workingImports(resolver: Resolver): IsExplained {
  return (opened, offset) => {
    const specifier = mayImport(opened.file) ? specifierAt(opened, offset) : undefined;
    if (!specifier) return false;
    const path = pathOf(specifier);
    return !mayBeOwn(path) || resolver.resolve(path, compilerPath(opened.file)) !== undefined;
  };
}

export function pathOf({ text, isPlainPath }: Specifier): string {
  const bare = withoutQuery(text);
  return isPlainPath && !isRelative(bare) && !/^(\/|\w+:)/.test(bare) ? `./${bare}` : bare;
}

/** Every import in the tree, since a move can also put a file in the way of an import of another. */
export function importsIn(stage: Stage, layout: Layout): Import[] {
  const resolver = new Resolver(layout);
  return layout.files.filter(mayImport).flatMap((importer) => {
    const { entry } = stage.overlay.locate(importer, false);
    if (entry.kind !== "file" || entry.content.isBinary) return [];
    return possibleSpecifiers(stage.open(importer).text).flatMap((specifier) => {
      const path = pathOf(specifier);
      const resolution = resolver.resolve(path, importer);
      return resolution || mayBeOwn(path) ? [{ ...specifier, importer, path, resolution }] : [];
    });
  });
}

/** Stages the new spelling of each import that the move has cut off. Only files that seem to hold one are parsed. */
function mendImports(
  stage: Stage,
  imports: readonly Import[],
  resolver: Resolver,
  relocate: Relocate,
): { edits: Map<string, Splice[]>; notes: string[] } {
  const cutOff = imports
    .map((old) => ({ ...old, newPath: respell(old, resolver, relocate) }))
    .filter(({ path, newPath }) => path !== newPath);
  const byImporter = [...groupBy(cutOff, ({ importer }) => relocate(importer))];
  const records = readModules(byImporter.map(([file]) => stage.open(file)));
  const edits = new Map<string, Splice[]>();
  const stranded: string[] = [];
  const unparsed: string[] = [];
  for (const [at, [file, candidates]] of byImporter.entries()) {
    const opened = stage.open(file);
    if (!records[at]) unparsed.push(opened.path);
    const starts = new Set((records[at]?.specifiers ?? candidates).map(({ start }) => start));
    const splices: Splice[] = [];
    for (const old of candidates.filter(({ start }) => starts.has(start))) {
      if (old.newPath === undefined) stranded.push(`${placeOf(stage, file, old.start)} (${old.text})`);
      else splices.push(spliceFor(old, old.newPath, opened.text[old.end]!));
    }
    stage.splice(opened, splices);
    if (splices.length > 0) edits.set(file, splices);
  }
  const notes = [
    ...listNote("their package no longer exports the moved file, so mend its package.json or these imports:", stranded),
    ...listNote("these do not parse, so all that looks like an import in them was mended unchecked:", unparsed),
  ];
  return { edits, notes };
}

export function spliceFor({ start, end, text, isPlainPath }: Specifier, path: string, quote: string): Splice {
  const spelled = isPlainPath && !isRelative(text) ? path.replace(/^\.\//, "") : path;
  return { start, end, text: spelled.replaceAll(quote, `\\${quote}`) + text.slice(withoutQuery(text).length) };
}

function otherLanguagesNote(stage: Stage, before: Layout, relocate: Relocate): string[] {
  const foreign = before.files
    .filter((file) => relocate(file) !== file && OTHER_LANGUAGE.test(file))
    .map((file) => stage.shown(relocate(file)));
  return listNote(
    "only TypeScript, JavaScript and Python imports were mended, and not other languages' imports of",
    foreign,
  );
}
