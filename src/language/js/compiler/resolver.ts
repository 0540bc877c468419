import { posix } from "node:path";
import { sourcesByOutput, stringsIn } from "./built-outputs.ts";
import type { Config, Layout } from "./layout.ts";
import { absolutePaths } from "./options.ts";
import { foldersAbove, isBelow, isJavaScript, jsonAt } from "./sources.ts";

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

export const isRelative = (specifier: string): boolean => /^\.\.?(\/|$)/.test(specifier);

/** `text` carried from the pattern `from` to the pattern `to`; undefined where it does not fit. */
export function substitute(text: string, from: string, to: string): string | undefined {
  const [head = "", tail] = from.split("*");
  if (tail === undefined) return text === from ? to : undefined;
  const fits = text.length > head.length + tail.length && text.startsWith(head) && text.endsWith(tail);
  return fits ? to.replaceAll("*", () => text.slice(head.length, text.length - tail.length)) : undefined;
}

function aliasesOf(table: object, folder: string): Alias[] {
  const aliases = Object.entries(table).flatMap(([pattern, targets]) =>
    stringsIn(targets).map((target) => ({ pattern, target: posix.resolve(folder, target) })),
  );
  const precision = ({ pattern }: Alias): number =>
    pattern.includes("*") ? pattern.indexOf("*") : Number.MAX_SAFE_INTEGER;
  return aliases.sort((a, b) => precision(b) - precision(a));
}

/** Resolves specifiers to the tree's own files, and says how each was spelled, which no compiler does. It takes assets too. */
export class Resolver {
  readonly #layout: Layout;
  readonly #built: Map<string, string>;
  readonly #packageAliases: Alias[];
  readonly #aliases = new Map<string, Alias[]>();
  readonly #probes = new Map<string, Pick<Resolution, "file" | "form"> | undefined>();

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#built = sourcesByOutput(layout);
    this.#packageAliases = [...layout.packages].flatMap(([name, folder]) => {
      const { exports } = jsonAt(layout.overlay, `${folder}/package.json`);
      const hasSubpaths =
        typeof exports === "object" && exports !== null && Object.keys(exports).some((key) => key.startsWith("."));
      const table = hasSubpaths ? exports : exports ? { ".": exports } : { ".": ".", "./*": "./*" };
      return aliasesOf(table, folder).map(({ pattern, target }) => ({
        pattern: name + pattern.slice(1),
        target,
        crossesPackages: true,
      }));
    });
  }

  /** The importer's tsconfig paths, then its package's imports, then the tree's packages. */
  aliasesFor(importer: string): Alias[] {
    const config = this.#configFor(importer);
    const key = `${config?.file}\0${posix.dirname(importer)}`;
    if (!this.#aliases.has(key)) {
      const folder = [...foldersAbove(this.#layout.root, importer)].find((above) =>
        this.#isFile(`${above}/package.json`),
      );
      const imports =
        folder === undefined
          ? []
          : aliasesOf(jsonAt(this.#layout.overlay, `${folder}/package.json`).imports ?? {}, folder);
      this.#aliases.set(key, [
        ...aliasesOf(absolutePaths(config), "/").map((alias) => ({ ...alias, isFromConfig: true })),
        ...imports,
        ...this.#packageAliases,
      ]);
    }
    return this.#aliases.get(key)!;
  }

  resolve(specifier: string, importer: string): Resolution | undefined {
    const routes: { written: string | undefined; alias?: Alias }[] = isRelative(specifier)
      ? this.#withRootDirs(
          posix.join(posix.dirname(importer), /(^|\/)\.\.?$/.test(specifier) ? `${specifier}/` : specifier),
          importer,
        ).map((written) => ({ written }))
      : this.aliasesFor(importer).map((alias) => ({
          written: substitute(specifier, alias.pattern, alias.target),
          alias,
        }));
    for (const { written, alias } of routes) {
      const found = written === undefined ? undefined : this.#probe(written, isJavaScript(importer));
      if (found) return { ...found, written: written!, alias };
    }
    return undefined;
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
    return this.#layout.overlay.locate(file).entry.kind === "file";
  }

  #probe(written: string, prefersJavaScript: boolean): Pick<Resolution, "file" | "form"> | undefined {
    const key = `${prefersJavaScript}:${written}`;
    if (this.#probes.has(key)) return this.#probes.get(key);
    // Set first, so that a package.json whose main is its own folder ends the search.
    this.#probes.set(key, undefined);
    const endings = prefersJavaScript ? [".js", ".jsx", ...OMITTED_ENDINGS] : OMITTED_ENDINGS;
    const extension = posix.extname(written);
    const sources = (SOURCES_OF[extension] ?? []).map((ending) => written.slice(0, -extension.length) + ending);
    const fileForms: [Form, string[]][] = [
      [
        "output",
        sources.filter((file) => this.#built.has(file) || (!prefersJavaScript && /(?<!\.d)\.[cm]?tsx?$/.test(file))),
      ],
      ["bare", this.#built.has(`${written}.d.ts`) ? [`${written}.d.ts`] : []],
      ["exact", [written]],
      ["output", sources],
      ["bare", endings.map((ending) => written + ending)],
    ];
    const forms: [Form, string[]][] = [...(written.endsWith("/") ? [] : fileForms), ["folder", []]];
    for (const [form, listed] of forms) {
      const candidates =
        form === "folder"
          ? [
              ...this.#entriesOf(written, prefersJavaScript),
              ...endings.map((ending) => posix.join(written, `index${ending}`)),
            ]
          : listed;
      const file = candidates
        .map((candidate) => this.#built.get(candidate) ?? candidate)
        .find((candidate) => this.#isFile(candidate));
      if (file !== undefined) return this.#probes.set(key, { file, form }).get(key);
    }
    return undefined;
  }

  #entriesOf(folder: string, prefersJavaScript: boolean): string[] {
    const { types, typings, module, main } = jsonAt(this.#layout.overlay, posix.join(folder, "package.json"));
    return stringsIn([main, module, types, typings]).flatMap(
      (entry) => this.#probe(posix.join(folder, entry), prefersJavaScript)?.file ?? [],
    );
  }
}
