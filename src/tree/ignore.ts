import path from "node:path";
import { sha256 } from "../change/content.ts";
import { asRawText } from "../text/raw-bytes.ts";
import { isTrue, pathFromSetting, readGitConfig, userGitFile } from "./git-config.ts";
import { gitFoldersOf, isRepository, readIfAllowed } from "./git-folder.ts";
import { type IgnorePattern, parseIgnoreFile } from "./ignore-patterns.ts";
import type { Project } from "./project.ts";
import { foldersUpFrom, isReservedName, relativePath } from "./root.ts";
import { storesFolder } from "./state-folder.ts";

export const IGNORE_FILES = [".gitignore", ".txeditignore"] as const;
export const GENERATED_RULE = "the generatedFolders setting";

/** How a file's patterns meet a root-relative path, which loses `cut` bytes and gains `prefix`. */
interface Reach {
  readonly cut: number;
  readonly prefix: string;
  readonly ignoreCase: boolean;
}

interface RuleFile {
  readonly source: string;
  readonly text: string;
  readonly reach: Reach;
  /** Compiled on first use, which a scan of an unchanged tree never reaches. */
  patterns?: IgnorePattern[];
}

/** Reads a root-relative file, from the disk or from an overlay. */
export type ReadRuleFile = (path: string) => string | undefined;

/** What the rules of all a project's folders share. */
interface Tree {
  readonly project: Project;
  readonly read: ReadRuleFile;
  /** The folder of stores, relative to the root. */
  readonly stores: string;
}

function ruleFile(source: string, text: string | undefined, reach: Reach): RuleFile[] {
  return text ? [{ source, text, reach }] : [];
}

function outsideFiles(root: string, files: readonly string[], reach: Reach): RuleFile[] {
  return files.flatMap((file) => ruleFile(relativePath(root, file), readIfAllowed(file), reach));
}

/** What git's settings say for the repository at `top`. Of the rule files outside its tree, the first wins. */
function repositoryRules(top: string): { excludes: string[]; ignoreCase: boolean } {
  const folders = gitFoldersOf(top);
  const config = readGitConfig(folders);
  const named = pathFromSetting(top, config.get("core.excludesfile") ?? userGitFile("ignore"));
  return {
    excludes: [path.join(folders.common, "info", "exclude"), named],
    ignoreCase: isTrue(config.get("core.ignorecase")),
  };
}

/** The rules in force in one folder. A walk calls `enter` on its way down, and never enters what is ignored. */
export class IgnoreRules {
  readonly #tree: Tree;
  /** The file that wins comes first. */
  readonly #files: readonly RuleFile[];
  /** The nearest repository's core.ignoreCase. */
  readonly #ignoreCase: boolean;
  #signature: string | undefined;

  private constructor(tree: Tree, files: readonly RuleFile[], ignoreCase: boolean) {
    this.#tree = tree;
    this.#files = files;
    this.#ignoreCase = ignoreCase;
  }

  /** The rules above a root that lies inside a larger repository: `enter("")` adds the root's own. */
  static of(project: Project, read: ReadRuleFile): IgnoreRules {
    const { root } = project;
    const tree = { project, read, stores: relativePath(root, storesFolder(project.state)) };
    const upward = foldersUpFrom(root);
    const above = upward.slice(1, upward.findIndex(isRepository) + 1);
    const top = above.at(-1);
    if (top === undefined) return new IgnoreRules(tree, [], false);
    const { excludes, ignoreCase } = repositoryRules(top);
    const files = above.flatMap((folder) => {
      const reach = { cut: 0, prefix: asRawText(`${relativePath(folder, root)}/`), ignoreCase };
      return outsideFiles(root, [path.join(folder, ".gitignore"), ...(folder === top ? excludes : [])], reach);
    });
    return new IgnoreRules(tree, files, ignoreCase);
  }

  /** Equal for rules that say the same. */
  get signature(): string {
    const said = (): unknown[] => [
      this.#tree.stores,
      this.#tree.project.settings.generatedFolders,
      this.#files.map(({ text, reach }) => [text, reach]),
      this.#ignoreCase,
    ];
    return (this.#signature ??= sha256(JSON.stringify(said())));
  }

  /** The rules inside `folder` (root-relative; "" for the root). `has` tells whether it holds an entry of that name. */
  enter(folder: string, has: (name: string) => boolean): IgnoreRules {
    const { project, read } = this.#tree;
    const base = folder === "" ? "" : `${folder}/`;
    const repository = has(".git") ? repositoryRules(path.join(project.root, folder)) : undefined;
    const reach = { cut: Buffer.byteLength(base), prefix: "", ignoreCase: repository?.ignoreCase ?? this.#ignoreCase };
    const own = IGNORE_FILES.filter(has)
      .toReversed()
      .flatMap((name) => ruleFile(base + name, read(base + name), reach));
    if (own.length === 0 && !repository) return this;
    const excludes = outsideFiles(project.root, repository?.excludes ?? [], reach);
    return new IgnoreRules(this.#tree, [...own, ...excludes, ...this.#files], reach.ignoreCase);
  }

  /** True for .git and the store, which nothing brings back. */
  isReserved(file: string): boolean {
    return file === this.#tree.stores || isReservedName(file.slice(file.lastIndexOf("/") + 1));
  }

  /** The rule that leaves out this entry of the entered folder, or undefined when none does. */
  ignoredBy(file: string, isFolder: boolean): string | undefined {
    if (this.isReserved(file)) return "the rule that .git and the store are never entered";
    const { generatedFolders } = this.#tree.project.settings;
    if (isFolder && generatedFolders.includes(file.slice(file.lastIndexOf("/") + 1))) return GENERATED_RULE;
    if (this.#files.length === 0) return undefined;
    const bytes = asRawText(file);
    const name = bytes.slice(bytes.lastIndexOf("/") + 1);
    for (const rules of this.#files) {
      const below = rules.reach.prefix + bytes.slice(rules.reach.cut);
      rules.patterns ??= parseIgnoreFile(rules.text, rules.reach.ignoreCase);
      for (const { line, negated, foldersOnly, anchored, regex } of rules.patterns) {
        if ((isFolder || !foldersOnly) && regex.test(anchored ? below : name))
          return negated ? undefined : `${rules.source}: ${line}`;
      }
    }
    return undefined;
  }
}
