import { posix } from "node:path";
import { isJavaScript } from "../file-kinds.ts";
import { isRelative } from "../imports/specifiers.ts";
import { sourcesByOutput, stringsIn } from "./built-outputs.ts";
import type { Config, Layout } from "./layout.ts";
import { absolutePaths } from "./options.ts";
import { foldersAbove, isBelow, jsonAt } from "./sources.ts";

const OMITTED_ENDINGS = [".ts", ".tsx", ".js", ".jsx", ".d.ts", ".mts", ".mjs", ".cts", ".cjs", ".json", ".vue"];
const SOURCES_OF: Record<string, string[]> = {
  ".js": [".ts", ".tsx", ".jsx", ".d.ts"],
  ".jsx": [".tsx"],
  ".mjs": [".mts", ".d.mts"],
  ".cjs": [".cts", ".d.cts"],
};

/** A rule from specifiers to paths. Both sides hold one `*`, or neither does. */
export interface Alias {
  pattern: string;
  target: string;
  /** It is the name of one of the tree's packages, which no relative path should replace. */
  crossesPackages?: boolean;
  isFromConfig?: boolean;
}

/** How a specifier names its file: in full, with the extension of its output, with none, or by its folder. */
export type Form = "exact" | "output" | "bare" | "folder";

export interface Resolution {
  file: string;
  /** The absolute path as the specifier spells it. */
  written: string;
  form: Form;
  alias?: Alias;
}

type Found = Pick<Resolution, "file" | "form">;

/** `text` carried from the pattern `from` to the pattern `to`; undefined where it does not fit. */
export function substitute(text: string, from: string, to: string): string | undefined {
  const [head = "", tail] = from.split("*");
  if (tail === undefined) return text === from ? to : undefined;
  const fits = text.length > head.length + tail.length && text.startsWith(head) && text.endsWith(tail);
  return fits ? to.replaceAll("*", () => text.slice(head.length, text.length - tail.length)) : undefined;
}

function withEndings(stem: string, prefersJavaScript: boolean): string[] {
  return [...(prefersJavaScript ? [".js", ".jsx"] : []), ...OMITTED_ENDINGS].map((ending) => stem + ending);
}

function aliasesOf(table: object, folder: string): Alias[] {
  const aliases = Object.entries(table).flatMap(([pattern, targets]) =>
    stringsIn(targets).map((target) => ({ pattern, target: posix.resolve(folder, target) })),
  );
  const precision = ({ pattern }: Alias): number =>
    pattern.includes("*") ? pattern.indexOf("*") : Number.MAX_SAFE_INTEGER;
  return aliases.sort((a, b) => precision(b) - precision(a));
}

/** The ways into the tree's own packages, by their names. */
function packageAliases({ packages, overlay }: Layout, findsSources: boolean): Alias[] {
  return [...packages].flatMap(([name, folder]) => {
    const { exports, source } = jsonAt(overlay, `${folder}/package.json`);
    const hasSubpaths = Object.keys(exports ?? {}).some((key) => key.startsWith("."));
    const exported = hasSubpaths ? (exports as object) : { ".": exports };
    // What a package exports is often built and ignored. By custom its source stands under src.
    const customary = { ".": [source, ".", "./src"], "./*": ["./*", "./src/*"] };
    return [exports ? exported : { ".": ".", "./*": "./*" }, findsSources ? customary : {}]
      .flatMap((table) => aliasesOf(table, folder))
      .map(({ pattern, target }) => ({ pattern: name + pattern.slice(1), target, crossesPackages: true }));
  });
}

/**
 * Resolves specifiers to the tree's own files, assets too, and says how each was spelled, which no compiler does.
 * Resolvers on npm read the disk, and this must also answer for a tree that exists only as a changeset.
 */
export class Resolver {
  readonly #layout: Layout;
  readonly #built: Map<string, string>;
  readonly #packageAliases: Alias[];
  readonly #listed: ReadonlySet<string> | undefined;
  readonly #aliases = new Map<string, Alias[]>();
  readonly #probes = new Map<string, Found | undefined>();

  /**
   * `findsSources` is for following imports, not for writing them. It passes over ignored files, and it also tries the
   * aliases of every config above the importer, and the customary places of a package's source.
   */
  constructor(layout: Layout, { findsSources = false } = {}) {
    this.#layout = layout;
    this.#built = sourcesByOutput(layout);
    this.#packageAliases = packageAliases(layout, findsSources);
    this.#listed = findsSources ? new Set(layout.files) : undefined;
  }

  /** The importer's tsconfig paths, then its package's imports, then the tree's packages. */
  aliasesFor(importer: string): Alias[] {
    const config = this.#configFor(importer);
    const key = `${config?.file}\0${posix.dirname(importer)}`;
    if (!this.#aliases.has(key)) {
      const { root, overlay } = this.#layout;
      const folder = [...foldersAbove(root, importer)].find((above) => this.#isFile(`${above}/package.json`)) ?? root;
      const configs = this.#listed ? [config, ...this.#layout.configsAbove(importer)] : [config];
      this.#aliases.set(key, [
        ...configs.flatMap((one) => aliasesOf(absolutePaths(one), "/")).map((one) => ({ ...one, isFromConfig: true })),
        ...aliasesOf(jsonAt(overlay, `${folder}/package.json`).imports ?? {}, folder),
        ...this.#packageAliases,
      ]);
    }
    return this.#aliases.get(key)!;
  }

  resolve(specifier: string, importer: string): Resolution | undefined {
    const find = (written: string | undefined, alias?: Alias): Resolution[] => {
      const found = written === undefined ? undefined : this.#probe(written, isJavaScript(importer));
      return found ? [{ ...found, written: written!, alias }] : [];
    };
    if (!isRelative(specifier))
      return this.aliasesFor(importer).flatMap((one) => find(substitute(specifier, one.pattern, one.target), one))[0];
    const namesFolder = /(^|\/)\.\.?$/.test(specifier);
    const written = posix.join(posix.dirname(importer), specifier, namesFolder ? "/" : "");
    return this.#withRootDirs(written, importer).flatMap((one) => find(one))[0];
  }

  /** The paths, without extension, that a source is built to. */
  outputsOf(source: string): string[] {
    return [...this.#built]
      .filter(([, from]) => from === source)
      .map(([output]) => output.replace(/\.d\.[cm]?ts$/, ""));
  }

  #configFor(file: string): Config | undefined {
    return this.#layout.groupOf(file)?.config ?? this.#layout.configFor(file);
  }

  #withRootDirs(written: string, importer: string): string[] {
    const rootDirs: readonly string[] = this.#configFor(importer)?.options.rootDirs ?? [];
    const own = rootDirs.find((folder) => isBelow(folder, written));
    return own === undefined ? [written] : [written, ...rootDirs.map((folder) => folder + written.slice(own.length))];
  }

  #isFile(file: string): boolean {
    return this.#listed?.has(file) !== false && this.#layout.overlay.locate(file).entry.kind === "file";
  }

  #probe(written: string, prefersJavaScript: boolean): Found | undefined {
    const key = `${prefersJavaScript}:${written}`;
    if (this.#probes.has(key)) return this.#probes.get(key);
    // Set first, so that a package.json whose main is its own folder ends the search.
    this.#probes.set(key, undefined);
    const asFile = written.endsWith("/") ? undefined : this.#asFile(written, prefersJavaScript);
    this.#probes.set(key, asFile ?? this.#asFolder(written, prefersJavaScript));
    return this.#probes.get(key);
  }

  #first(form: Form, candidates: readonly string[]): Found | undefined {
    const file = candidates.map((one) => this.#built.get(one) ?? one).find((one) => this.#isFile(one));
    return file === undefined ? undefined : { file, form };
  }

  #asFile(written: string, prefersJavaScript: boolean): Found | undefined {
    const extension = posix.extname(written);
    const sources = (SOURCES_OF[extension] ?? []).map((ending) => written.slice(0, -extension.length) + ending);
    const outranksOutput = (file: string): boolean =>
      this.#built.has(file) || (!prefersJavaScript && /(?<!\.d)\.[cm]?tsx?$/.test(file));
    return (
      this.#first("output", sources.filter(outranksOutput)) ??
      this.#first("bare", this.#built.has(`${written}.d.ts`) ? [`${written}.d.ts`] : []) ??
      this.#first("exact", [written]) ??
      this.#first("output", sources) ??
      this.#first("bare", withEndings(written, prefersJavaScript))
    );
  }

  #asFolder(folder: string, prefersJavaScript: boolean): Found | undefined {
    const { main, module, types, typings, source } = jsonAt(this.#layout.overlay, posix.join(folder, "package.json"));
    const entries = stringsIn([main, module, types, typings, source]).flatMap(
      (entry) => this.#probe(posix.join(folder, entry), prefersJavaScript)?.file ?? [],
    );
    return this.#first("folder", [...entries, ...withEndings(posix.join(folder, "index"), prefersJavaScript)]);
  }
}
