import path from "node:path";
import { sha256 } from "../change/content.ts";
import { excludeFiles, foldersUpToRepository, readIfAllowed } from "./git-excludes.ts";
import { asBytes, type IgnorePattern, parseIgnoreFile } from "./ignore-patterns.ts";
import { type Project, storesFolder } from "./project.ts";
import { isReservedName, relativePath } from "./root.ts";

export const IGNORE_FILES = [".gitignore", ".txeditignore"] as const;
export const GENERATED_RULE = "the generatedFolders setting";

interface RuleFile {
  readonly source: string;
  readonly text: string;
  /** A root-relative path becomes relative to this file's folder by losing `cut` bytes and gaining `prefix`. */
  readonly cut: number;
  readonly prefix: string;
  /** Compiled on first use, which a scan of an unchanged tree never reaches. */
  patterns?: IgnorePattern[];
}

/** Reads a root-relative file, from the disk or from an overlay. */
export type ReadRuleFile = (path: string) => string | undefined;

function ruleFile(source: string, text: string | undefined, base: string, prefix = ""): RuleFile[] {
  return text ? [{ source, text, cut: Buffer.byteLength(base), prefix: asBytes(prefix) }] : [];
}

function outsideFiles(root: string, files: readonly string[], base: string, prefix = ""): RuleFile[] {
  return files.flatMap((file) => ruleFile(relativePath(root, file), readIfAllowed(file), base, prefix));
}

/** The rules in force in one folder. A walk calls `enter` on its way down, and never enters what is ignored. */
export class IgnoreRules {
  readonly #project: Project;
  readonly #read: ReadRuleFile;
  readonly #stores: string;
  /** The file that wins comes first. */
  readonly #files: readonly RuleFile[];
  #signature: string | undefined;

  private constructor(project: Project, read: ReadRuleFile, stores: string, files: readonly RuleFile[]) {
    this.#project = project;
    this.#read = read;
    this.#stores = stores;
    this.#files = files;
  }

  /** The rules above the root: `enter("")` gives the root's own. */
  static of(project: Project, read: ReadRuleFile): IgnoreRules {
    const { root } = project;
    const above = foldersUpToRepository(root).flatMap((folder, index, all) =>
      outsideFiles(
        root,
        [path.join(folder, ".gitignore"), ...(index === all.length - 1 ? excludeFiles(folder) : [])],
        "",
        `${relativePath(folder, root)}/`,
      ),
    );
    return new IgnoreRules(project, read, relativePath(root, storesFolder(project)), above);
  }

  /** Equal for rules that say the same. */
  get signature(): string {
    const said = (): unknown[] => [
      this.#stores,
      this.#project.settings.generatedFolders,
      this.#files.map(({ text, cut, prefix }) => [text, cut, prefix]),
    ];
    return (this.#signature ??= sha256(JSON.stringify(said())));
  }

  /** The rules inside `folder` (root-relative; "" for the root). `has` tells whether it holds an entry of that name. */
  enter(folder: string, has: (name: string) => boolean): IgnoreRules {
    const { root } = this.#project;
    const base = folder === "" ? "" : `${folder}/`;
    const own = IGNORE_FILES.filter(has)
      .toReversed()
      .flatMap((name) => ruleFile(base + name, this.#read(base + name), base));
    const excludes = has(".git") ? outsideFiles(root, excludeFiles(path.join(root, folder)), base) : [];
    if (own.length + excludes.length === 0) return this;
    return new IgnoreRules(this.#project, this.#read, this.#stores, [...own, ...excludes, ...this.#files]);
  }

  /** True for .git and the store, which nothing brings back. */
  isReserved(file: string): boolean {
    return file === this.#stores || isReservedName(file.slice(file.lastIndexOf("/") + 1));
  }

  /** The rule that leaves out this entry of the entered folder, or undefined when none does. */
  ignoredBy(file: string, isFolder: boolean): string | undefined {
    if (this.isReserved(file)) return "the rule that .git and the store are never entered";
    if (isFolder && this.#project.settings.generatedFolders.includes(file.slice(file.lastIndexOf("/") + 1)))
      return GENERATED_RULE;
    if (this.#files.length === 0) return undefined;
    const bytes = asBytes(file);
    const name = bytes.slice(bytes.lastIndexOf("/") + 1);
    for (const rules of this.#files) {
      const below = rules.prefix + bytes.slice(rules.cut);
      for (const { line, negated, foldersOnly, anchored, regex } of (rules.patterns ??= parseIgnoreFile(rules.text))) {
        if ((isFolder || !foldersOnly) && regex.test(anchored ? below : name))
          return negated ? undefined : `${rules.source}: ${line}`;
      }
    }
    return undefined;
  }
}
