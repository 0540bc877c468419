import { posix } from "node:path";
import { TxError } from "../../../base/error.ts";
import { printable, shortList } from "../../../base/wording.ts";
import { move } from "../../../stage/file-operations.ts";
import type { Stage } from "../../../stage/stage.ts";
import { groupBy, placeOf, type RenameResult } from "../../symbol-request.ts";
import { configSplices, pathLike, type Relocate } from "./config-paths.ts";
import { Layout } from "./layout.ts";
import { NativeCompiler } from "./native.ts";
import { type Form, isRelative, type Resolution, Resolver, substitute } from "./resolver.ts";
import { compilerPath, isBelow, isJavaScript, isSource } from "./sources.ts";
import { holdsImports, scanSpecifiers, type Specifier, withoutLookAlikes } from "./specifiers.ts";

const MODULE_EXTENSION = /(\.d)?\.([cm]?)[jt]sx?$|\.(json|vue)$/;
const OTHER_LANGUAGE =
  /\.(pyi?|go|rs|java|kts?|scala|groovy|rb|php|cs|fs|swift|dart|lua|exs?|erl|hs|ml|zig|p[lm]|mm?|[ch](pp|xx)?|cc|hh|proto|s[ac]ss|less)$/;
/** No package has such a name, so where no tsconfig explains it, a bundler's settings do. */
const BUNDLER_ALIAS = /^(@|~|\$\w+)\//;
/** A bundler's suffix, as in "./icon.svg?raw". */
const QUERY = /(?<=.)\?[\w&=-]*$/;

/** A specifier as it stood before the move. */
interface Import extends Specifier {
  importer: string;
  /** Without a bundler's suffix, and with "./" where that is implied. */
  path: string;
  resolution: Resolution | undefined;
}

const stemOf = (file: string): string => file.replace(MODULE_EXTENSION, "");
const layoutOf = (stage: Stage, named: readonly string[]): Layout =>
  NativeCompiler.use(stage.overlay, (compiler) => new Layout(stage.overlay, compiler, named));

export function moveModule(stage: Stage, from: string, to: string): RenameResult {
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
  if (named.length > 0 && OTHER_LANGUAGE.test(source) && !imports.some((one) => mayName(one, source))) {
    throw new TxError(
      "SCRIPT",
      `tx.moveModule mends only TypeScript and JavaScript imports, so it would break those of ${printable(stage.shown(located.file))}`,
      "Move the file with tx.move, and mend its imports by hand with tx.edit or tx.replaceAll.",
    );
  }
  const configEdits = configSplices(before, (path) =>
    named.length > 0 && path === stemOf(source) && overlay.locate(path).entry.kind === "absent"
      ? stemOf(target)
      : relocate(path),
  );
  const unknown = imports
    .filter(
      ({ path, resolution }) =>
        !resolution &&
        !isRelative(path) &&
        path
          .split("/")
          .map(stemOf)
          .includes(posix.basename(stemOf(source))),
    )
    .map(({ importer, start, text }) => `${placeOf(stage, importer, start)} (${text})`);
  const notes =
    unknown.length > 0
      ? [`no tsconfig defines the alias of these imports, so they were left: ${shortList(unknown)}`]
      : [];
  const result = overlay.atomically(() => {
    move(stage, from, to);
    for (const [file, splices] of configEdits) stage.splice(stage.open(relocate(file)), splices);
    const resolver = new Resolver(layoutOf(stage, named.map(relocate)));
    const affected = imports
      .map((old) => ({ ...old, path: respell(old, resolver, relocate), was: old.path }))
      .filter(({ path, was }) => path !== was);
    const changed = new Map([...configEdits].map(([file, splices]) => [relocate(file), splices.length]));
    const stranded: string[] = [];
    for (const [importer, candidates] of groupBy(affected, (old) => relocate(old.importer))) {
      const opened = stage.open(importer);
      const splices = withoutLookAlikes(importer, opened.text, candidates).flatMap(
        ({ start, end, text, quote, path, isPlainPath }) => {
          if (path === undefined) stranded.push(`${placeOf(stage, importer, start)} (${text})`);
          const spelled = isPlainPath && !isRelative(text) ? path?.replace(/^\.\//, "") : path;
          return spelled === undefined
            ? []
            : [{ start, end, text: spelled.replaceAll(quote, `\\${quote}`) + (QUERY.exec(text)?.[0] ?? "") }];
        },
      );
      stage.splice(opened, splices);
      if (splices.length > 0) changed.set(importer, splices.length);
    }
    if (stranded.length > 0)
      notes.push(
        `their package no longer exports the moved file, so mend its package.json or these imports: ${shortList(stranded)}`,
      );
    return {
      files: [...changed.keys()].sort().map((file) => stage.scriptPath(file)),
      count: [...changed.values()].reduce((sum, count) => sum + count, 0),
    };
  });
  if (configEdits.size > 0) {
    notes.push(
      `paths were mended in ${shortList([...configEdits.keys()].map((file) => stage.shown(relocate(file))))}; a bundler's or test runner's own copy of them is not`,
    );
  }
  const declaration = source.replace(/\.([cm]?)jsx?$/, ".d.$1ts");
  if (isJavaScript(source) && overlay.locate(declaration).entry.kind === "file")
    notes.push(`${stage.shown(declaration)} stayed behind; move it with tx.moveModule too`);
  const foreign = before.files
    .filter((file) => relocate(file) !== file && OTHER_LANGUAGE.test(file))
    .map((file) => stage.shown(relocate(file)));
  if (foreign.length > 0)
    notes.push(
      `only TypeScript and JavaScript imports were mended, and not other languages' imports of ${shortList(foreign)}`,
    );
  for (const note of notes) stage.note(note);
  return result;
}

/** An import that resolves to nothing may still reach the file through a bundler. */
function mayName({ path, resolution }: Import, file: string): boolean {
  return resolution ? resolution.file === file : posix.basename(path) === posix.basename(file);
}

/** Every import in the tree, since a move can also put a new file in the way of an import that never named the old one. */
function importsIn(stage: Stage, layout: Layout): Import[] {
  const resolver = new Resolver(layout);
  return layout.files.filter(holdsImports).flatMap((importer) => {
    const { entry } = stage.overlay.locate(importer, false);
    if (entry.kind !== "file" || entry.content.isBinary) return [];
    return scanSpecifiers(stage.open(importer).text).flatMap((specifier) => {
      const bare = specifier.text.replace(QUERY, "");
      const path = specifier.isPlainPath && !isRelative(bare) && !/^(\/|\w+:)/.test(bare) ? `./${bare}` : bare;
      const resolution = resolver.resolve(path, importer);
      return resolution || isRelative(path) || BUNDLER_ALIAS.test(path)
        ? [{ ...specifier, importer, path, resolution }]
        : [];
    });
  });
}

/** Ways to write a path to `file`, starting with the one most like the old. */
function spellings(
  { form, written, file: oldFile }: Resolution,
  file: string,
  resolver: Resolver,
  relocate: Relocate,
): string[] {
  const isIndex = (path: string): boolean => posix.basename(stemOf(path)) === "index";
  const keepsExtension = posix.extname(oldFile) === posix.extname(file);
  const outputExtension =
    form === "output" && keepsExtension ? posix.extname(written) : `.${MODULE_EXTENSION.exec(file)?.[2] ?? ""}js`;
  const wasBuilt =
    stemOf(written) !== stemOf(oldFile) &&
    (form !== "folder" || !isBelow(written.replace(/\/$/, ""), oldFile)) &&
    written !== stemOf(oldFile);
  const stems = [...(wasBuilt ? resolver.outputsOf(file) : []), stemOf(file)];
  const folders = isIndex(file) ? stems.map((stem) => posix.dirname(stem)) : [];
  const outputs = isSource(file) ? stems.map((stem) => stem + outputExtension) : [];
  // Only a few extensions may be left out.
  const bare = /\.[cm][jt]s$/.test(file) && !keepsExtension ? [] : stems;
  const byForm: Record<Form, string[]> = {
    exact: isJavaScript(oldFile) && !isJavaScript(file) ? outputs : [file],
    output: outputs,
    bare: isIndex(oldFile) ? bare : [...folders, ...bare],
    folder: [relocate(written.replace(/\/$/, "")), ...folders, ...bare],
  };
  return [...byForm[form], ...(form === "exact" ? [file] : []), ...outputs, file];
}

/** The specifier that reaches the same file after the move; undefined where there is none. */
function respell(
  { importer: oldImporter, path, resolution }: Import,
  resolver: Resolver,
  relocate: Relocate,
): string | undefined {
  const importer = relocate(oldImporter);
  const folder = posix.dirname(importer);
  if (!resolution && !isRelative(path)) return path;
  if (!resolution) {
    // A generated file, a glob or a template: it keeps pointing at the same place.
    const place = relocate(posix.resolve(posix.dirname(oldImporter), path));
    return place === posix.resolve(folder, path) ? path : pathLike(path, folder, place);
  }
  const file = relocate(resolution.file);
  const reaches = (specifier: string | undefined): boolean =>
    specifier !== undefined && resolver.resolve(specifier, importer)?.file === file;
  if (reaches(path)) return path;
  const { alias } = resolution;
  const ways = spellings(resolution, file, resolver, relocate);
  const slash = (way: string): string => (path.endsWith("/") && isBelow(way, file) ? "/" : "");
  const aliases = alias
    ? resolver.aliasesFor(importer).filter(({ crossesPackages }) => crossesPackages === alias.crossesPackages)
    : [];
  const ordered = [
    ...aliases.filter(({ pattern }) => pattern === alias?.pattern),
    ...aliases.toSorted((a, b) => b.target.length - a.target.length),
  ];
  const byAlias = ordered.flatMap(({ pattern, target }) => ways.map((way) => substitute(way, target, pattern)));
  const relative = alias?.crossesPackages
    ? []
    : ways.map((way) => {
        // "." and ".." can only name a folder, so a file that shares its folder's name is reached from above.
        const spelled = pathLike(slash(way), folder, way);
        return /(^|\/)\.\.?$/.test(spelled) && way === stemOf(file)
          ? `${pathLike("", folder, posix.dirname(way))}/${posix.basename(way)}`
          : spelled;
      });
  return [...byAlias, ...relative].find(reaches);
}
