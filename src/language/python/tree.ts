// The Python files of a staged tree, and the names that imports know them by. Nothing is installed or run.
import { posix } from "node:path";
import { walkFiles } from "../../stage/find-files.ts";
import type { Stage, TextFile } from "../../stage/stage.ts";
import { isAtOrBelow } from "../sweep-move.ts";
import { isPackageFile, isPython } from "./file-kinds.ts";
import { PythonModule } from "./module.ts";

/**
 * A module that an import leads to. A stem is its path from the project's root without ".py" or "/__init__.py".
 * `root` is the folder that an absolute import starts from.
 */
export interface Resolved {
  readonly stem: string;
  readonly root?: string | undefined;
}

const MANIFEST = /(?:^|\/)(?:pyproject\.toml|setup\.py|setup\.cfg)$/;
const INSTALLED = /(?:^|\/)(?:site-packages|dist-packages|node_modules)\//;
const IMPORTED_HEAD = /^[ \t]*(?:from|import)[ \t]+(\w+)/gm;
const KEYWORD =
  /^(?:False|None|True|and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield)$/;

const { dirname, basename, join } = posix;
export const stemOf = (path: string): string => (isPackageFile(path) ? dirname(path) : path.replace(/\.pyi?$/, ""));
export const partsBelow = (top: string, path: string): string[] =>
  posix.relative(`/${top}`, `/${path}`).split("/").filter(Boolean);
export const isName = (word: string): boolean => /^[\p{ID_Start}_]\p{ID_Continue}*$/u.test(word) && !KEYWORD.test(word);

/** The folders that hold a path, from the nearest up to ".". */
export function foldersAbove(path: string): string[] {
  return path === "." ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}

export class PythonTree {
  readonly files = new Map<string, TextFile>();
  readonly #folders = new Set<string>();
  /** The first words of the project's absolute imports. They tell a namespace package from a mere folder. */
  readonly #heads: Set<string>;
  /** The folders that a manifest or the name "src" marks as the start of absolute imports. */
  readonly #declaredRoots = new Set<string>(["."]);
  readonly #modules = new Map<string, PythonModule>();
  readonly #outlines = new Map<string, PythonModule>();

  /** `earlier` is the same tree before some edits. Its unchanged files are not parsed again. */
  constructor(stage: Stage, earlier?: PythonTree) {
    const { root } = stage.project;
    for (const path of walkFiles(stage.overlay, root).filter((one) => !INSTALLED.test(one))) {
      if (MANIFEST.test(path)) this.#declaredRoots.add(dirname(path));
      if (!isPython(path)) continue;
      const { file, entry } = stage.overlay.locate(`${root}/${path}`, false);
      if (entry.kind === "file" && !entry.content.isBinary) this.files.set(path, stage.open(file));
      for (const folder of foldersAbove(path)) this.#folders.add(folder);
    }
    const texts = [...this.files.values()].map(({ text }) => text);
    this.#heads = new Set(texts.flatMap((text) => Array.from(text.matchAll(IMPORTED_HEAD), ([, head]) => head!)));
    for (const root of this.#declaredRoots) if (root !== "." && this.isPackage(root)) this.#declaredRoots.delete(root);
    for (const folder of this.#folders) {
      const isSourceFolder = basename(folder) === "src" && !this.#heads.has("src") && !this.isPackage(folder);
      if (isSourceFolder) this.#declaredRoots.add(folder);
    }
    if (!earlier) return;
    const isUnchanged = ({ path, opened }: PythonModule): boolean => this.files.get(path)?.text === opened.text;
    for (const one of earlier.#modules.values()) if (isUnchanged(one)) this.#modules.set(one.path, one);
    for (const one of earlier.#outlines.values()) if (isUnchanged(one)) this.#outlines.set(one.path, one);
  }

  module(path: string): PythonModule {
    if (!this.#modules.has(path)) this.#modules.set(path, new PythonModule(this.files.get(path)!));
    return this.#modules.get(path)!;
  }

  /** The module, perhaps without the insides of its functions. */
  outline(path: string): PythonModule {
    if (this.#modules.has(path)) return this.module(path);
    if (!this.#outlines.has(path)) this.#outlines.set(path, new PythonModule(this.files.get(path)!, true));
    return this.#outlines.get(path)!;
  }

  /** The modules that may name a stem: those that hold its last word, and those inside it. */
  modulesNear(stem: string): PythonModule[] {
    const word = basename(stem);
    const near = [...this.files.values()].filter(({ path, text }) => text.includes(word) || isAtOrBelow(stem, path));
    return near.map(({ path }) => this.module(path));
  }

  /** Whether the folder has an `__init__`. */
  isPackage(folder: string): boolean {
    return this.files.has(join(folder, "__init__.py")) || this.files.has(join(folder, "__init__.pyi"));
  }

  fileOf(stem: string): string | undefined {
    const ways = [join(stem, "__init__.py"), `${stem}.py`, join(stem, "__init__.pyi"), `${stem}.pyi`];
    return ways.find((path) => this.files.has(path));
  }

  has(stem: string): boolean {
    return this.#folders.has(stem) || this.fileOf(stem) !== undefined;
  }

  declaredRootOf(stem: string): string {
    return foldersAbove(stem).find((folder) => this.#declaredRoots.has(folder)) ?? ".";
  }

  /** The folder that a module's absolute name most likely starts from. */
  rootOf(stem: string): string {
    const declared = this.declaredRootOf(stem);
    const way = [stem, ...foldersAbove(stem)].filter((one) => one !== declared && isAtOrBelow(declared, one));
    const top = way.findLast((one) => this.isPackage(one) || this.#heads.has(basename(one)));
    return top === undefined ? declared : dirname(top);
  }

  /** Where a file's absolute imports are looked for, the likeliest first. */
  #rootsFor(importer: string): string[] {
    const above = foldersAbove(importer).filter((folder) => folder === "." || !this.isPackage(folder));
    return [...new Set([this.rootOf(stemOf(importer)), ...above, ...this.#declaredRoots])];
  }

  /** The project's module that `importer` means by a name, which may begin with dots. */
  resolve(name: string, importer: string): Resolved | undefined {
    const dots = /^\.*/.exec(name)![0].length;
    const parts = name.slice(dots).split(".").filter(Boolean);
    if (dots > 0) {
      // A generated or compiled module has no source here, and still has its place.
      const folder = foldersAbove(importer)[dots - 1];
      return folder === undefined ? undefined : { stem: join(folder, ...parts) };
    }
    const ways = [...this.#rootsFor(importer), ...this.#otherRoots(parts[0]!)].map((root) => {
      return { root, stem: join(root, ...parts) };
    });
    return (
      ways.find(({ stem }) => this.fileOf(stem)) ??
      ways.find(({ stem }) => this.has(stem)) ??
      ways.find(({ root }) => this.isPackage(join(root, parts[0]!)))
    );
  }

  /** The folder of the one top-level package with that name, wherever it is, as for tests beside "lib/". */
  #otherRoots(head: string): string[] {
    const isTop = (folder: string): boolean => this.isPackage(folder) && this.rootOf(folder) === dirname(folder);
    const found = [...this.#folders].filter((folder) => folder.endsWith(`/${head}`) && isTop(folder));
    return found.length === 1 ? found.map(dirname) : [];
  }

  /** The stem of `package.name`, unless the package gives that name to something else. */
  submodule(stem: string, name: string): string | undefined {
    const child = join(stem, name);
    if (name === "*" || !this.has(child)) return undefined;
    const file = this.isPackage(stem) ? this.fileOf(stem)! : undefined;
    if (file === undefined || !this.files.get(file)!.text.includes(name)) return child;
    const module = this.outline(file);
    const isTheChild = module.importsOf(name).some(({ link }) => {
      const from = link.from === undefined ? "." : this.resolve(link.from, file)?.stem;
      return link.name.split(".").at(-1) === name && (link.from === undefined || from === stem);
    });
    return isTheChild || !module.top.bound.has(name) ? child : undefined;
  }
}
