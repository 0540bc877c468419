// The imports that a change writes, and that lead nowhere.
import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { Resolver, substitute } from "../compiler/resolver.ts";
import { jsonAt } from "../compiler/sources.ts";
import { isDeclaration, isJavaScript, isSource, mayImport } from "../file-kinds.ts";
import type { ModuleGraph } from "./module-graph.ts";
import type { Use } from "./module-record.ts";
import { isRelative, withoutQuery } from "./specifiers.ts";

/** The first part of a specifier that can be the name of a package on npm. */
const PACKAGE_NAME = /^(?:@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*(?=\/|$)/i;
const DEPENDENCIES = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
/** Such a file can export what its record does not list. */
const EXPORTS_MORE = /\bexports\b|@typedef\b|@callback\b/;

function foldersUp(file: string): string[] {
  const folder = posix.dirname(file);
  return folder === file ? [] : [folder, ...foldersUp(folder)];
}

/** Judges imports in the tree after a change. Whatever a bundler or an install could still make work, it lets pass. */
export class ImportJudge {
  readonly #before: ModuleGraph;
  readonly #after: ModuleGraph;
  /** It finds ignored files too, such as generated ones. */
  readonly #resolver: Resolver;

  constructor(before: ModuleGraph, after: ModuleGraph) {
    this.#before = before;
    this.#after = after;
    this.#resolver = new Resolver(after.layout);
  }

  leadsNowhere(specifier: string, importer: string): boolean {
    const path = withoutQuery(specifier);
    if (this.#after.resolve(path, importer) ?? this.#resolver.resolve(path, importer)) return false;
    if (isRelative(path)) return !this.#exists(`${posix.join(posix.dirname(importer), path)}.node`);
    const name = PACKAGE_NAME.exec(path)?.[0];
    const isOwnAlias = this.#resolver
      .aliasesFor(importer)
      .some((one) => one.isFromConfig && one.pattern !== "*" && substitute(path, one.pattern, one.target));
    if (name === undefined) return isOwnAlias;
    if (isBuiltin(path) || this.#isKnownPackage(name, importer)) return false;
    return isOwnAlias || (this.#hasInstalls(importer) && !this.#wasUsed(name));
  }

  /** The file that lacks the name which an import takes from it, if it plainly does. */
  lacking({ specifier, names }: Use, importer: string): string | undefined {
    const path = this.#after.resolve(specifier, importer);
    const isPlain = path !== undefined && isSource(path) && specifier === withoutQuery(specifier);
    if (!isPlain || names.length === 0) return undefined;
    const mayExportMore = (file: string): boolean =>
      isDeclaration(file) ||
      EXPORTS_MORE.test(this.#after.text(file) ?? "") ||
      (isJavaScript(file) && this.#after.has(file.replace(/\.([cm]?)jsx?$/, ".d.$1ts")));
    const isFound = this.#after.trace({ path, names: names.slice(0, 1) }, () => true) !== undefined;
    return isFound || this.#after.starred(path).some(mayExportMore) ? undefined : path;
  }

  #exists(path: string): boolean {
    return this.#after.layout.overlay.locate(path).entry.kind !== "absent";
  }

  #hasInstalls(importer: string): boolean {
    const { root } = this.#after.layout;
    return foldersUp(importer).some((folder) => folder.startsWith(root) && this.#exists(`${folder}/node_modules`));
  }

  #isKnownPackage(name: string, importer: string): boolean {
    const { overlay, packages } = this.#after.layout;
    const types = `@types/${name.replace(/^@(.*)\//, "$1__")}`;
    const isKnownIn = (folder: string): boolean => {
      const manifest = jsonAt(overlay, posix.join(folder, "package.json"));
      const isDeclared = DEPENDENCIES.some((key) => Object.hasOwn(manifest[key] ?? {}, name));
      return isDeclared || [name, types].some((one) => this.#exists(posix.join(folder, "node_modules", one)));
    };
    return packages.has(name) || foldersUp(importer).some(isKnownIn);
  }

  /** A name that the project quoted before may be a bundler's alias, or an ambient module. */
  #wasUsed(name: string): boolean {
    const quoted = new RegExp(`["']${name.replaceAll(".", "\\.")}["'/]`);
    return this.#before.layout.files.filter(mayImport).some((file) => quoted.test(this.#before.text(file) ?? ""));
  }
}
