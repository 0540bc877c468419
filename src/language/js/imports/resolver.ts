import { posix } from "node:path";
import { parse } from "jsonc-parser";

/** A tree of files by root-relative path. */
export interface Sources {
  readonly files: ReadonlySet<string>;
  text(path: string): string | undefined;
}

/** Patterns with at most one `*`, each with its targets as root-relative paths. */
type Aliases = readonly (readonly [pattern: string, targets: readonly string[]])[];

interface CompilerPaths {
  baseUrl?: string;
  /** With the folder of the file that declares them. */
  paths?: { folder: string; map: Json };
}

type Json = Record<string, unknown>;

const EXTENSIONS = [".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts"];
/** TypeScript imports name the file that the compiler will write. */
const SOURCES_OF: Record<string, readonly string[]> = {
  ".js": [".ts", ".tsx", ".d.ts"],
  ".jsx": [".tsx"],
  ".mjs": [".mts", ".d.mts"],
  ".cjs": [".cts", ".d.cts"],
};
const COMPILER_SETTINGS = ["tsconfig.json", "jsconfig.json"];
const ENTRY_FIELDS = ["source", "module", "main", "types"];

const asJson = (value: unknown): Json => (typeof value === "object" && value !== null ? (value as Json) : {});

/** Every string in a value, in order: the targets of all conditions of a package's `exports`. */
function stringsIn(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(asJson(value)).flatMap(stringsIn);
}

function aliasesOf(map: Json, folder: string): Aliases {
  const fixedLength = (pattern: string): number =>
    pattern.includes("*") ? pattern.indexOf("*") : Number.MAX_SAFE_INTEGER;
  return Object.entries(map)
    .map(([pattern, targets]) => [pattern, stringsIn(targets).map((target) => posix.join(folder, target))] as const)
    .sort(([a], [b]) => fixedLength(b) - fixedLength(a));
}

function expand(aliases: Aliases, specifier: string): string[] {
  return aliases.flatMap(([pattern, targets]) => {
    const [prefix = "", suffix] = pattern.split("*");
    if (suffix === undefined) return pattern === specifier ? targets : [];
    if (!specifier.startsWith(prefix) || !specifier.endsWith(suffix)) return [];
    return targets.map((target) =>
      target.replaceAll("*", () => specifier.slice(prefix.length, specifier.length - suffix.length)),
    );
  });
}

function remembered<V>(cache: Map<string, V>, key: string, make: () => V): V {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key) as V;
}

/**
 * Finds the project file that a specifier names. Resolvers on npm read the disk, and this must also answer for a tree
 * that exists only as a changeset.
 */
export class Resolver {
  readonly #sources: Sources;
  readonly #resolved = new Map<string, string | undefined>();
  readonly #aliases = new Map<string, Aliases>();
  readonly #json = new Map<string, Json>();
  #packages: Map<unknown, string> | undefined;

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  /** Undefined for a package from outside the project, and for a file that is missing or ignored. */
  resolve(importer: string, specifier: string): string | undefined {
    const folder = posix.dirname(importer);
    return remembered(this.#resolved, `${folder}\0${specifier}`, () => {
      const bare = specifier.replace(/\?.*/, "");
      if (/^\.\.?(?:\/|$)/.test(bare))
        return this.#first([posix.join(folder, /(?:^|\/)\.\.?$/.test(bare) ? `${bare}/` : bare)]);
      return this.#first(expand(this.#aliasesIn(folder), bare)) ?? this.#first(this.#inPackage(bare));
    });
  }

  #first(targets: readonly string[]): string | undefined {
    for (const target of targets) {
      const found = this.#asFile(target) ?? this.#asFolder(target);
      if (found !== undefined) return found;
    }
    return undefined;
  }

  #asFile(target: string): string | undefined {
    const { files } = this.#sources;
    if (files.has(target)) return target;
    const written = posix.extname(target);
    const stem = target.slice(0, target.length - written.length);
    const source = SOURCES_OF[written]?.find((extension) => files.has(stem + extension));
    if (source) return stem + source;
    const added = EXTENSIONS.find((extension) => files.has(target + extension));
    return added && target + added;
  }

  #asFolder(folder: string): string | undefined {
    const manifest = this.#read(posix.join(folder, "package.json"));
    const entries = [...ENTRY_FIELDS.flatMap((field) => stringsIn(manifest[field])), "index"];
    return entries.map((entry) => this.#asFile(posix.join(folder, entry))).find(Boolean);
  }

  #read(file: string): Json {
    if (!this.#sources.files.has(file)) return {};
    return remembered(this.#json, file, () =>
      asJson(parse(this.#sources.text(file) ?? "", [], { allowTrailingComma: true })),
    );
  }

  /** The aliases of this folder's settings, then those of the folders above. */
  #aliasesIn(folder: string): Aliases {
    return remembered(this.#aliases, folder, () => {
      const own = COMPILER_SETTINGS.map((name) => posix.join(folder, name));
      // A solution-style tsconfig.json keeps its options in the files beside it that it refers to.
      const referenced = own
        .flatMap((file) => stringsIn(this.#read(file).references))
        .map((file) => posix.join(folder, file));
      const compiler = [...own, ...referenced.filter((file) => posix.dirname(file) === folder)].flatMap(
        (file): Aliases => {
          const { baseUrl, paths } = this.#compilerPaths(file, new Set());
          return [
            ...(paths ? aliasesOf(paths.map, baseUrl ?? paths.folder) : []),
            ...(baseUrl === undefined ? [] : aliasesOf({ "*": "*" }, baseUrl)),
          ];
        },
      );
      const imports = aliasesOf(asJson(this.#read(posix.join(folder, "package.json")).imports), folder);
      return [...compiler, ...imports, ...(folder === "." ? [] : this.#aliasesIn(posix.dirname(folder)))];
    });
  }

  #compilerPaths(file: string, seen: Set<string>): CompilerPaths {
    if (seen.has(file)) return {};
    seen.add(file);
    const [folder, settings] = [posix.dirname(file), this.#read(file)];
    const found: CompilerPaths = {};
    for (const base of stringsIn(settings.extends)) {
      const targets = base.startsWith(".") ? [posix.join(folder, base)] : this.#inPackage(base);
      const parent = targets
        .flatMap((target) => [target, `${target}.json`, posix.join(target, "tsconfig.json")])
        .find((name) => this.#sources.files.has(name));
      if (parent !== undefined) Object.assign(found, this.#compilerPaths(parent, seen));
    }
    const { baseUrl, paths } = asJson(settings.compilerOptions);
    if (typeof baseUrl === "string") found.baseUrl = posix.join(folder, baseUrl);
    if (paths) found.paths = { folder, map: asJson(paths) };
    return found;
  }

  /** Where a specifier may lead when it names one of the project's own packages. */
  #inPackage(specifier: string): string[] {
    this.#packages ??= new Map(
      [...this.#sources.files]
        .filter((file) => file === "package.json" || file.endsWith("/package.json"))
        .map((file) => [this.#read(file).name, posix.dirname(file)]),
    );
    const name = /^(?:@[^/]+\/)?[^/]*/.exec(specifier)![0];
    const folder = this.#packages.get(name);
    if (folder === undefined) return [];
    const inner = `.${specifier.slice(name.length)}`;
    const { exports } = this.#read(posix.join(folder, "package.json"));
    const map = Object.keys(asJson(exports))[0]?.startsWith(".") ? asJson(exports) : { ".": exports };
    // A package's entry is often built and ignored. By custom its source stands under src.
    return [
      ...expand(aliasesOf(map, folder), inner),
      posix.join(folder, inner, inner === "." ? "/" : ""),
      posix.join(folder, "src", inner),
    ];
  }
}
