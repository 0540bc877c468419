import path from "node:path";
import { printable } from "../base/wording.ts";
import { sha256 } from "../change/content.ts";
import { asRawText } from "../text/raw-bytes.ts";
import { isTrue, pathFromSetting, readGitConfig, userGitFile } from "./git-config.ts";
import { gitFoldersOf, isRepository, readIfAllowed } from "./git-folder.ts";
import { GitIndex } from "./git-index.ts";
import { type IgnorePattern, parseIgnoreFile } from "./ignore-patterns.ts";
import type { Project } from "./project.ts";
import { foldersUpFrom, isReservedName, relativePath } from "./root.ts";
import { storesFolder } from "./state-folder.ts";

const OWN_IGNORE_FILE = ".txeditignore";
export const IGNORE_FILES = [".gitignore", OWN_IGNORE_FILE] as const;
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
  /** Of every repository that the walk has met. */
  readonly indexes: GitIndex[];
}

interface Repository {
  readonly index: GitIndex;
  /** Turns a path from the root into one from the repository's top. */
  readonly fromTop: (file: string) => string;
}

/** What holds in one folder. */
interface InForce {
  /** The file that wins comes first. */
  readonly files: readonly RuleFile[];
  /** The nearest repository's core.ignoreCase. */
  readonly ignoreCase: boolean;
  /** Those that the folder lies in. */
  readonly repositories: readonly Repository[];
  /** The rule that matches this folder or one above it, which is entered only for the files that git tracks. */
  readonly folderRule?: string;
}

/** A rule that matches an entry. It leaves the entry out unless git tracks it. */
export interface RuleMatch {
  readonly rule: string;
  /** Undefined where tracking makes no difference. */
  readonly isTracked?: boolean;
}

function ruleFile(source: string, text: string | undefined, reach: Reach): RuleFile[] {
  return text ? [{ source, text, reach }] : [];
}

function outsideFiles(root: string, files: readonly string[], reach: Reach): RuleFile[] {
  return files.flatMap((file) => ruleFile(relativePath(root, file), readIfAllowed(file), reach));
}

/** What git's settings say for the repository at `top`. Of the rule files outside its tree, the first wins. */
function openRepository(tree: Tree, top: string): { excludes: string[]; ignoreCase: boolean; index: GitIndex } {
  const folders = gitFoldersOf(top);
  const config = readGitConfig(folders);
  const named = pathFromSetting(top, config.get("core.excludesfile") ?? userGitFile("ignore"));
  const ignoreCase = isTrue(config.get("core.ignorecase"));
  const index = new GitIndex({ index: path.join(folders.git, "index"), ignoreCase }, tree.project);
  tree.indexes.push(index);
  return { excludes: [path.join(folders.common, "info", "exclude"), named], ignoreCase, index };
}

function lastName(file: string): string {
  return file.slice(file.lastIndexOf("/") + 1);
}

/** The line of these files that decides on an entry, if it decides against it. */
function ruleAmong(files: readonly RuleFile[], file: string, isFolder: boolean): string | undefined {
  if (files.length === 0) return undefined;
  const bytes = asRawText(file);
  const name = lastName(bytes);
  for (const rules of files) {
    const below = rules.reach.prefix + bytes.slice(rules.reach.cut);
    rules.patterns ??= parseIgnoreFile(rules.text, rules.reach.ignoreCase);
    for (const { line, negated, foldersOnly, anchored, regex } of rules.patterns) {
      if ((isFolder || !foldersOnly) && regex.test(anchored ? below : name))
        return negated ? undefined : `${rules.source}: ${line}`;
    }
  }
  return undefined;
}

/** The rules in force in one folder. A walk calls `enter` on its way down, and never enters what is ignored. */
export class IgnoreRules {
  readonly #tree: Tree;
  readonly #inForce: InForce;
  #signature: string | undefined;

  private constructor(tree: Tree, inForce: InForce) {
    this.#tree = tree;
    this.#inForce = inForce;
  }

  /** The rules above a root that lies inside a larger repository: `enter("")` adds the root's own. */
  static of(project: Project, read: ReadRuleFile): IgnoreRules {
    const { root } = project;
    const stores = relativePath(root, storesFolder(project.state));
    const tree: Tree = { project, read, stores, indexes: [] };
    const upward = foldersUpFrom(root);
    const above = upward.slice(1, upward.findIndex(isRepository) + 1);
    const top = above.at(-1);
    if (top === undefined) return new IgnoreRules(tree, { files: [], ignoreCase: false, repositories: [] });
    const { excludes, ignoreCase, index } = openRepository(tree, top);
    const files = above.flatMap((folder) => {
      const reach = { cut: 0, prefix: asRawText(`${relativePath(folder, root)}/`), ignoreCase };
      return outsideFiles(root, [path.join(folder, ".gitignore"), ...(folder === top ? excludes : [])], reach);
    });
    const rootFromTop = relativePath(top, root);
    const repository: Repository = { index, fromTop: (file) => `${rootFromTop}/${file}` };
    return new IgnoreRules(tree, { files, ignoreCase, repositories: [repository] });
  }

  /** Equal for rules that match the same entries. What git tracks is no part of it, since each commit changes that. */
  get signature(): string {
    const { files, ignoreCase, folderRule } = this.#inForce;
    const said = (): unknown[] => [
      this.#tree.stores,
      this.#tree.project.settings.generatedFolders,
      files.map(({ source, text, reach }) => [lastName(source), text, reach]),
      ignoreCase,
      folderRule !== undefined,
    ];
    return (this.#signature ??= sha256(JSON.stringify(said())));
  }

  /** Changes whenever `tracks` may give another answer. */
  get indexStamp(): string {
    return this.#inForce.repositories.map(({ index }) => index.stamp).join();
  }

  /**
   * The rules inside `folder` (root-relative; "" for the root). `has` tells whether it holds an entry of that name.
   * A caller that knows that no rule matches the folder itself saves the matching by saying so.
   */
  enter(folder: string, has: (name: string) => boolean, mayMatch = true): IgnoreRules {
    const { project, read } = this.#tree;
    const above = this.#inForce;
    const base = folder === "" ? "" : `${folder}/`;
    const folderRule = mayMatch && folder !== "" ? this.#ruleFor(folder, true) : above.folderRule;
    const git = has(".git") ? openRepository(this.#tree, path.join(project.root, folder)) : undefined;
    const ignoreCase = git?.ignoreCase ?? above.ignoreCase;
    const reach = { cut: Buffer.byteLength(base), prefix: "", ignoreCase };
    const own = IGNORE_FILES.filter(has)
      .toReversed()
      .flatMap((name) => ruleFile(base + name, read(base + name), reach));
    if (own.length === 0 && !git && folderRule === above.folderRule) return this;
    const files = [...own, ...outsideFiles(project.root, git?.excludes ?? [], reach), ...above.files];
    const entered: Repository[] = git ? [{ index: git.index, fromTop: (file) => file.slice(base.length) }] : [];
    const repositories = [...entered, ...above.repositories];
    return new IgnoreRules(this.#tree, { files, ignoreCase, repositories, folderRule });
  }

  /** True for .git and the store, which nothing brings back. */
  isReserved(file: string): boolean {
    return file === this.#tree.stores || isReservedName(lastName(file));
  }

  /** The rule that leaves out this entry of the entered folder, or undefined when none does. */
  ignoredBy(file: string, isFolder: boolean): string | undefined {
    const match = this.match(file, isFolder);
    return match?.isTracked ? undefined : match?.rule;
  }

  /** As `ignoredBy`, for a caller that keeps the verdict, and so must know whether it rests on git's index. */
  match(file: string, isFolder: boolean): RuleMatch | undefined {
    if (this.isReserved(file)) return { rule: "the rule that .git and the store are never entered" };
    const rule = this.#ruleFor(file, isFolder);
    if (rule === undefined) return undefined;
    const ownFiles = this.#inForce.files.filter(({ source }) => lastName(source) === OWN_IGNORE_FILE);
    const isOurChoice = ruleAmong(ownFiles, file, isFolder) !== undefined;
    return isOurChoice ? { rule } : { rule, isTracked: this.tracks(file, isFolder) };
  }

  /** Whether git tracks this file, or anything in this folder. */
  tracks(file: string, isFolder: boolean): boolean {
    return this.#inForce.repositories.some(({ index, fromTop }) => index.tracks(fromTop(file), isFolder));
  }

  /** One for each index that the whole walk has needed so far, and could not read. */
  notes(): string[] {
    const unread = this.#tree.indexes.filter(({ problem }) => problem !== undefined);
    return unread.map(({ file, problem }) => {
      const index = printable(relativePath(this.#tree.project.root, file));
      return `${index} cannot be read (${printable(problem!)}), so ignore rules also leave out files that git tracks`;
    });
  }

  #ruleFor(file: string, isFolder: boolean): string | undefined {
    const { files, folderRule } = this.#inForce;
    if (folderRule !== undefined) return folderRule;
    const isGenerated = isFolder && this.#tree.project.settings.generatedFolders.includes(lastName(file));
    return isGenerated ? GENERATED_RULE : ruleAmong(files, file, isFolder);
  }
}
