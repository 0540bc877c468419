import type { Entry, EntryKind } from "../change/entry.ts";
import { ALL_OTHERS, type TreeNode, type Trees } from "../store/trees.ts";
import type { Project } from "../tree/project.ts";
import { isInside, relativePath } from "../tree/root.ts";
import type { TreeView } from "../tree/view.ts";

const OUTSIDE: TreeNode = ["unknown", "outside the project"];

/** The project as a stored tree holds it. What was not captured then is unknown. */
export class MomentTree implements TreeView {
  readonly project: Project;
  readonly ignoresCase = false;
  readonly #trees: Trees;
  readonly #hash: string;

  constructor(project: Project, trees: Trees, hash: string) {
    this.project = project;
    this.#trees = trees;
    this.#hash = hash;
  }

  entry(file: string): Entry {
    return this.#trees.entryOf(this.#node(file), relativePath(this.project.root, file));
  }

  list(folder: string): ReadonlyMap<string, EntryKind> {
    const node = this.#node(folder);
    const rows = node?.[0] === "directory" ? [...this.#trees.read(node[1])] : [];
    return new Map(rows.filter(([name]) => name !== ALL_OTHERS).map(([name, [kind]]) => [name, kind]));
  }

  stats(): undefined {
    return undefined;
  }

  rulesOut(): boolean {
    return false;
  }

  changedPaths(): undefined {
    return undefined;
  }

  #node(file: string): TreeNode | undefined {
    const { root } = this.project;
    if (file === root) return ["directory", this.#hash, 0o755];
    return isInside(root, file) ? this.#trees.nodeAt(this.#hash, relativePath(root, file)) : OUTSIDE;
  }
}
