import { posix } from "node:path";
import { groupBy } from "../../../base/collections.ts";
import { walkFiles } from "../../../stage/find-files.ts";
import type { Overlay } from "../../../stage/overlay.ts";
import { isDeclaration, isJavaScript, isSource } from "../file-kinds.ts";
import type { CompilerOptions, NativeCompiler } from "./native.ts";
import { compilerPath, foldersAbove, isBelow, isInstalled, jsonAt } from "./sources.ts";

const CONFIG_NAME = /^[tj]sconfig([.-].+)?\.json$/;
const MAIN_CONFIG_NAMES = ["tsconfig.json", "jsconfig.json"];

export interface Config {
  readonly file: string;
  readonly options: CompilerOptions;
  readonly fileNames: ReadonlySet<string>;
  readonly references: readonly string[];
  readonly errors: readonly { code: number; text: string }[];
}

/** The files that are compiled with one config's options, or with the defaults where no config stands above them. */
export interface Group {
  readonly config: Config | undefined;
  /** What the config includes, and the files near it that no config includes, such as tests. */
  readonly files: string[];
}

/** How a tree's TypeScript and JavaScript divide among its configs and packages. */
export class Layout {
  readonly overlay: Overlay;
  readonly root: string;
  /** Every file that is not ignored, sources or not, without build output. */
  readonly files: readonly string[];
  readonly configs: readonly Config[];
  readonly groups: readonly Group[];
  /** The folders of the tree's own packages, by name. */
  readonly packages = new Map<string, string>();
  readonly #configsByFolder: ReadonlyMap<string, Config[]>;
  readonly #owners: ReadonlyMap<string, Group>;

  /** `named` are files that the user asked about, which count even where they are ignored. */
  constructor(overlay: Overlay, compiler: Pick<NativeCompiler, "parseConfig">, named: readonly string[] = []) {
    this.overlay = overlay;
    this.root = compilerPath(overlay.project.root);
    const found = walkFiles(overlay, overlay.project.root).map((file) => `${this.root}/${file}`);
    this.configs = this.#readConfigs(
      compiler,
      found.filter((file) => CONFIG_NAME.test(posix.basename(file))),
    );
    this.#configsByFolder = groupBy(this.configs, ({ file }) => posix.dirname(file));
    const outputs = [...new Set(this.configs.flatMap(outputFolders))];
    const isBuilt = (file: string): boolean =>
      (isJavaScript(file) || isDeclaration(file)) && outputs.some((folder) => isBelow(folder, file));
    const included = this.configs
      .flatMap(({ fileNames }) => [...fileNames])
      .filter((file) => !isInstalled(this.root, file));
    this.files = [...new Set([...found, ...included].filter((file) => !isBuilt(file)).concat(named))];
    for (const file of this.files) if (file.endsWith("/package.json")) this.#addPackage(file);
    const byConfig = groupBy(this.files.filter(isSource), (file) => this.configFor(file));
    this.groups = [...byConfig].map(([config, files]) => ({ config, files }));
    this.#owners = new Map(this.groups.flatMap((group) => group.files.map((file) => [file, group])));
  }

  groupOf(file: string): Group | undefined {
    return this.#owners.get(file);
  }

  /** Nearest first. */
  configsAbove(file: string): Config[] {
    return [...foldersAbove(this.root, file)].flatMap((folder) => this.#configsByFolder.get(folder) ?? []);
  }

  /** The nearest main config that includes the file, else any config that does, else the nearest with files. */
  configFor(file: string): Config | undefined {
    const above = this.configsAbove(file);
    const main = above
      .filter(isMain)
      .flatMap((config) => [config, ...this.configs.filter((other) => config.references.includes(other.file))]);
    const includes = (config: Config): boolean => config.fileNames.has(file);
    const nearby = [...main, ...above].filter((config) => above.includes(config));
    return (
      main.find(includes) ??
      above.find(includes) ??
      this.configs.find(includes) ??
      nearby.find(({ fileNames }) => fileNames.size > 0) ??
      nearby[0]
    );
  }

  #readConfigs(compiler: Pick<NativeCompiler, "parseConfig">, files: readonly string[]): Config[] {
    const configs: Config[] = [];
    // A Set's iterator also visits what is added on the way: the configs that others refer to.
    const pending = new Set(files);
    for (const file of pending) {
      if (this.overlay.locate(file).entry.kind !== "file") continue;
      const { options, fileNames, projectReferences = [], errors } = compiler.parseConfig(file);
      const references = projectReferences.map(({ path }) => (path.endsWith(".json") ? path : `${path}/tsconfig.json`));
      for (const reference of references) pending.add(reference);
      configs.push({ file, options, fileNames: new Set(fileNames), references, errors });
    }
    return configs;
  }

  #addPackage(manifest: string): void {
    const { name } = jsonAt(this.overlay, manifest);
    const known = typeof name === "string" ? this.packages.get(name) : undefined;
    // Of two packages with one name, the deeper is a fixture or a copy.
    if (typeof name === "string" && (known === undefined || known.length > posix.dirname(manifest).length))
      this.packages.set(name, posix.dirname(manifest));
  }
}

function isMain(config: Config): boolean {
  return MAIN_CONFIG_NAMES.includes(posix.basename(config.file));
}

/** Where a config's build goes, unless its own sources are there too. */
export function outputFolders({ options, fileNames }: Config): string[] {
  const folders: (string | undefined)[] = [options.declarationDir, options.outDir];
  return folders
    .filter((folder) => folder !== undefined)
    .filter((folder) => ![...fileNames].some((file) => isBelow(folder, file) && !isDeclaration(file)));
}
