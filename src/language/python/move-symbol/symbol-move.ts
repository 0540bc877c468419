import type { Stage } from "../../../stage/stage.ts";
import type { Splice } from "../../../text/splice.ts";
import { isPackageFile } from "../file-kinds.ts";
import type { PythonModule } from "../module.ts";
import { ModuleEdit } from "../module-edit.ts";
import { type Taken, takenFrom } from "../references.ts";
import { PythonTree, stemOf } from "../tree.ts";
import { divide, type Division } from "./division.ts";

/** One move of symbols. It is staged in steps, and each step reads the files as the one before has left them. */
export class SymbolMove {
  readonly stage: Stage;
  /** The two files before the move. */
  readonly source: PythonModule;
  readonly target: PythonModule;
  readonly sourceStem: string;
  readonly targetStem: string;
  readonly before: PythonTree;
  readonly taken: readonly Taken[];
  readonly division: Division;
  /** The moved names that the source goes on offering, since code outside the project imports from a package. */
  readonly passedOn: ReadonlySet<string>;
  /** The number of changes in each file. */
  readonly counts = new Map<string, number>();
  #tree: PythonTree | undefined;
  #earlier: PythonTree;

  constructor(stage: Stage, tree: PythonTree, from: string, to: string, asked: readonly string[]) {
    this.stage = stage;
    this.before = tree;
    this.#earlier = tree;
    this.source = tree.module(from);
    this.target = tree.module(to);
    this.sourceStem = stemOf(from);
    this.targetStem = stemOf(to);
    this.taken = takenFrom(tree, this.source);
    this.division = divide(this.source, asked, this.taken);
    this.passedOn = new Set(isPackageFile(from) ? asked.filter((name) => this.source.offersByStar(name)) : []);
  }

  /** The tree as it is staged now. */
  get tree(): PythonTree {
    this.#tree ??= new PythonTree(this.stage, this.#earlier);
    this.#earlier = this.#tree;
    return this.#tree;
  }

  edit({ path }: PythonModule, change: (edit: ModuleEdit) => void): void {
    const edit = new ModuleEdit(this.tree.module(path));
    change(edit);
    this.commit(edit);
  }

  splice(module: PythonModule, splicesFor: (now: PythonModule) => Splice[]): void {
    this.edit(module, (edit) => edit.others.push(...splicesFor(edit.module)));
  }

  commit(edit: ModuleEdit): void {
    const count = edit.stage(this.stage);
    if (count === 0) return;
    const { file } = edit.module.opened;
    this.counts.set(file, (this.counts.get(file) ?? 0) + count);
    this.#tree = undefined;
  }
}
