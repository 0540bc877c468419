import { posix } from "node:path";
import type { Config, Layout } from "./layout.ts";
import { type CompilerOptions, nativePackage } from "./native.ts";
import { jsonAt } from "./sources.ts";

/** The first TypeScript whose defaults are strict, with no automatic @types. */
const STRICT_BY_DEFAULT_SINCE = 6;

/** Options about output. The programs here emit nothing, and take in other projects' sources. */
const ABOUT_OUTPUT = [
  "composite",
  "incremental",
  "tsBuildInfoFile",
  "outDir",
  "outFile",
  "rootDir",
  "declarationDir",
  "emitDeclarationOnly",
  "noCheck",
];

/** A config's `paths` with absolute targets. Its `baseUrl`, which TypeScript 7 has dropped, is the last of them. */
export function absolutePaths(config: Config | undefined): Record<string, string[]> {
  if (!config) return {};
  const { paths = {}, baseUrl, pathsBasePath } = config.options;
  const base = baseUrl ?? pathsBasePath ?? posix.dirname(config.file);
  const absolute = (target: string): string => (posix.isAbsolute(target) ? target : posix.join(base, target));
  const table = Object.fromEntries(
    Object.entries(paths).map(([alias, targets]) => [alias, (targets ?? []).map(absolute)]),
  );
  return baseUrl === undefined ? table : { ...table, "*": [...(table["*"] ?? []), `${baseUrl}/*`] };
}

function installedMajor(layout: Layout, folder: string): number | undefined {
  const { version } = jsonAt(layout.overlay, posix.join(folder, "node_modules/typescript/package.json"));
  if (typeof version === "string") return Number.parseInt(version, 10);
  return posix.dirname(folder) === folder ? undefined : installedMajor(layout, posix.dirname(folder));
}

function lenientDefaults(): CompilerOptions {
  const { ModuleKind, ModuleResolutionKind, ScriptTarget, JsxEmit } = nativePackage();
  return {
    module: ModuleKind.Preserve,
    moduleResolution: ModuleResolutionKind.Bundler,
    target: ScriptTarget.ESNext,
    jsx: JsxEmit.Preserve,
    allowJs: true,
    allowImportingTsExtensions: true,
    resolveJsonModule: true,
    skipLibCheck: true,
  };
}

/** The options that judge a config's files as its own compiler would, in terms that TypeScript 7 accepts. */
export function checkingOptions(layout: Layout, config: Config | undefined): CompilerOptions {
  if (!config) return { ...lenientDefaults(), noEmit: true, noImplicitAny: false, types: ["*"] };
  const { ModuleResolutionKind } = nativePackage();
  const options = Object.fromEntries(
    Object.entries(config.options).filter(([name]) => !ABOUT_OUTPUT.includes(name)),
  ) as CompilerOptions;
  const major = installedMajor(layout, posix.dirname(config.file));
  const resolvesTheOldWay =
    options.moduleResolution === ModuleResolutionKind.Node10 ||
    options.moduleResolution === ModuleResolutionKind.Classic;
  const isOld =
    major === undefined ? resolvesTheOldWay || options.baseUrl !== undefined : major < STRICT_BY_DEFAULT_SINCE;
  return {
    ...(isOld && { strict: false, types: ["*"], noUncheckedSideEffectImports: false }),
    ...options,
    ...(resolvesTheOldWay && { moduleResolution: ModuleResolutionKind.Bundler, resolvePackageJsonExports: false }),
    ...(config.options.composite && { declaration: true }),
    baseUrl: undefined,
    paths: absolutePaths(config),
    noEmit: true,
  };
}

/** The options that connect the most files: an import that any bundler or test runner would follow is followed. */
export function searchingOptions(layout: Layout, config: Config | undefined): CompilerOptions {
  const options = checkingOptions(layout, config);
  return {
    ...options,
    ...lenientDefaults(),
    checkJs: true,
    noImplicitThis: true,
    resolvePackageJsonExports: true,
    customConditions: [...(options.customConditions ?? []), "node"],
    // A package of this tree that is written in JavaScript is reached through node_modules.
    maxNodeModuleJsDepth: layout.packages.size > 1 && layout.groups.length > 1 ? 1 : 0,
  };
}
