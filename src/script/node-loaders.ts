// Teaches Node's two loaders what resolve.ts finds, and TypeScript. Both read the real disk.
import Module from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { isRealDisk, withRealDisk } from "../base/disk.ts";
import { nodeIsIn } from "../base/node-version.ts";
import { entryFile } from "../base/packages.ts";
import { isUsersFile } from "./failure.ts";
import * as hooks from "./module-hooks.entry.ts";
import { resolveModule } from "./resolve.ts";
import { javaScriptOf, toCommonJs, TYPESCRIPT_FILE } from "./strip-types.ts";

/** What Node's types leave out. Node 20 has no public hook for `require`, so tools replace these functions. */
interface Loader {
  registerHooks(hooks: object): void;
  _cache: Record<string, Module>;
  _nodeModulePaths(folder: string): string[];
  _resolveFilename(specifier: string, parent: unknown, isMain?: boolean, options?: { paths?: unknown }): string;
  prototype: { _compile(this: Module, code: string, file: string, format?: string): unknown };
}

export const DYNAMIC_IMPORT = /\bimport\s*\((?!\s*["']node:)/;
const STATIC_IMPORT = /\b(from|import)\s*["'](?!node:)/;
/** Some earlier releases have `registerHooks` too, but under it an imported package gets a broken `require`. */
const HAS_SYNC_HOOKS = nodeIsIn("^22.22.3 || ^24.16 || >=26");

const loader = Module as unknown as Loader;
const { _compile: compile } = loader.prototype;
let importsAreHooked = false;

/** Synchronous hooks are called for `require` too, which hookRequire serves on every Node. */
function forImports(hook: typeof hooks.resolve | typeof hooks.load): unknown {
  return (name: string, context: { conditions?: string[] }, next: (name: string, context?: object) => never) => {
    const isRequire = new Set(context.conditions).has("require");
    return isRequire ? next(name, context) : withRealDisk(() => hook(name, context as never, next));
  };
}

/** Only for code that imports: on an older Node it starts a thread, which costs as much as the rest of a run. */
export function hookImports(data: hooks.HookData): void {
  if (importsAreHooked) return;
  importsAreHooked = true;
  if (!HAS_SYNC_HOOKS) return withRealDisk(() => Module.register(pathToFileURL(entryFile("module-hooks")), { data }));
  hooks.initialize(data);
  loader.registerHooks({ resolve: forImports(hooks.resolve), load: forImports(hooks.load) });
}

function requiredTypeScript(file: string, source: string): string {
  const code = javaScriptOf(file, source);
  // An older Node asks no hook about the imports of an ES module that is required, so they must become requires.
  return !HAS_SYNC_HOOKS && STATIC_IMPORT.test(code) ? toCommonJs(file, source) : code;
}

export function hookRequire(folder: string): void {
  const { _resolveFilename: resolveFilename } = loader;
  loader._resolveFilename = (wanted, parent, isMain, options) => {
    const asNodeDoes = (specifier: string): string => resolveFilename(specifier, parent, isMain, options);
    if (isRealDisk() || options?.paths) return asNodeDoes(wanted);
    return withRealDisk(() =>
      resolveModule(wanted, folder, ({ specifier, from }) =>
        from ? Module.createRequire(from).resolve(specifier) : asNodeDoes(specifier),
      ),
    );
  };
  loader.prototype._compile = function (source, file, format) {
    const mayImport = (): boolean => DYNAMIC_IMPORT.test(source) || (HAS_SYNC_HOOKS && STATIC_IMPORT.test(source));
    if (isUsersFile(file) && mayImport()) hookImports({ folder });
    if (TYPESCRIPT_FILE.test(file)) return compile.call(this, requiredTypeScript(file, source), file);
    return compile.call(this, source, file, format);
  };
}

/** Runs `code` as the main CommonJS module, at `file`, and gives what it returns. */
export function evaluateAsMain(code: string, file: string): unknown {
  const module = Object.assign(new Module("."), {
    filename: file,
    path: path.dirname(file),
    paths: loader._nodeModulePaths(path.dirname(file)),
  });
  process.mainModule = loader._cache[file] = module;
  return compile.call(module, code, file, "commonjs");
}
