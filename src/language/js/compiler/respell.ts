// Writes a specifier anew after a move, as like the old one as it can be.
import { posix } from "node:path";
import { isJavaScript, isSource } from "../file-kinds.ts";
import { isRelative } from "../imports/specifiers.ts";
import { pathLike, type Relocate } from "./config-paths.ts";
import { type Form, type Resolution, type Resolver, substitute } from "./resolver.ts";
import { isBelow } from "./sources.ts";

const MODULE_EXTENSION = /(\.d)?\.([cm]?)[jt]sx?$|\.(json|vue)$/;

/** A specifier as it stood before the move. */
export interface OldImport {
  importer: string;
  /** Without a bundler's suffix, and with "./" where that is implied. */
  path: string;
  resolution: Resolution | undefined;
}

export const stemOf = (file: string): string => file.replace(MODULE_EXTENSION, "");
const isIndex = (file: string): boolean => posix.basename(stemOf(file)) === "index";

/** Ways to write a path to the moved file, starting with the one most like the old. */
function spellings(model: Resolution, file: string, resolver: Resolver, relocate: Relocate): string[] {
  const { form, written, file: oldFile } = model;
  const folder = written.replace(/\/$/, "");
  const keepsExtension = posix.extname(oldFile) === posix.extname(file);
  const outputExtension =
    form === "output" && keepsExtension ? posix.extname(written) : `.${MODULE_EXTENSION.exec(file)?.[2] ?? ""}js`;
  const namedSource =
    [written, stemOf(written)].includes(stemOf(oldFile)) || (form === "folder" && isBelow(folder, oldFile));
  const stems = [...(namedSource ? [] : resolver.outputsOf(file)), stemOf(file)];
  const folders = isIndex(file) ? stems.map((stem) => posix.dirname(stem)) : [];
  const outputs = isSource(file) ? stems.map((stem) => stem + outputExtension) : [];
  // Only a few extensions may be left out.
  const bare = /\.[cm][jt]s$/.test(file) && !keepsExtension ? [] : stems;
  const byForm: Record<Form, string[]> = {
    exact: isJavaScript(oldFile) && !isJavaScript(file) ? outputs : [file],
    output: outputs,
    bare: isIndex(oldFile) ? bare : [...folders, ...bare],
    folder: [relocate(folder), ...folders, ...bare],
  };
  return [...byForm[form], ...outputs, file];
}

function relativeSpelling(way: string, file: string, folder: string, model: string): string {
  const spelled = pathLike(model.endsWith("/") && isBelow(way, file) ? "/" : "", folder, way);
  // "." and ".." can only name a folder, so a file that shares its folder's name is reached from above.
  const namesFolder = /(^|\/)\.\.?$/.test(spelled) && way === stemOf(file);
  return namesFolder ? `${pathLike("", folder, posix.dirname(way))}/${posix.basename(way)}` : spelled;
}

/** The specifier that reaches the same file after the move; undefined where there is none. */
export function respell(
  old: OldImport,
  resolver: Resolver,
  relocate: Relocate,
  importer = relocate(old.importer),
): string | undefined {
  const { path, resolution } = old;
  const folder = posix.dirname(importer);
  if (!resolution && !isRelative(path)) return path;
  if (!resolution) {
    // A generated file, a glob or a template: it keeps pointing at the same place.
    const place = relocate(posix.resolve(posix.dirname(old.importer), path));
    return place === posix.resolve(folder, path) ? path : pathLike(path, folder, place);
  }
  const hasMoved = folder !== posix.dirname(old.importer);
  return spellLike({ path, resolution }, importer, relocate(resolution.file), resolver, relocate, hasMoved);
}

/** The relative path without a step out of a folder and back in, if that reaches the same file. */
function direct(path: string, folder: string, reaches: (specifier: string) => boolean): string {
  const shorter = pathLike(path, folder, posix.resolve(folder, path));
  return path.startsWith("../") && reaches(shorter) ? shorter : path;
}

/** A specifier from `importer` to `file` in the style of another; undefined where there is none. */
export function spellLike(
  { path, resolution }: { path: string; resolution: Resolution },
  importer: string,
  file: string,
  resolver: Resolver,
  relocate: Relocate = (same) => same,
  hasMoved = false,
): string | undefined {
  const folder = posix.dirname(importer);
  const reaches = (specifier: string | undefined): boolean =>
    specifier !== undefined && resolver.resolve(specifier, importer)?.file === file;
  // From inside "tree/", "../tree/x.ts" still reaches the file, where "./x.ts" is meant.
  if (reaches(path)) return hasMoved && isRelative(path) ? direct(path, folder, reaches) : path;
  const { alias } = resolution;
  const ways = spellings(resolution, file, resolver, relocate);
  const aliases = resolver.aliasesFor(importer).filter((one) => alias && one.crossesPackages === alias.crossesPackages);
  const ordered = [
    ...aliases.filter(({ pattern }) => pattern === alias?.pattern),
    ...aliases.toSorted((a, b) => b.target.length - a.target.length),
  ];
  const byAlias = ordered.flatMap(({ pattern, target }) => ways.map((way) => substitute(way, target, pattern)));
  const relative = alias?.crossesPackages ? [] : ways.map((way) => relativeSpelling(way, file, folder, path));
  return [...byAlias, ...relative].find(reaches);
}
