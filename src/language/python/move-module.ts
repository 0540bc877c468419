// The Python half of tx.moveModule: mends the imports of a module or a package that moves, and those in it.
import { posix } from "node:path";
import { TxError } from "../../base/error.ts";
import { printable, shortList } from "../../base/wording.ts";
import { move } from "../../stage/file-operations.ts";
import type { Stage, TextFile } from "../../stage/stage.ts";
import { shortestWay } from "../import-cycles.ts";
import { sweep } from "../sweep.ts";
import { isAtOrBelow, type MendedMove } from "../sweep-move.ts";
import { isPackageFile, isPython, isStub } from "./file-kinds.ts";
import { dottedName, lostChildren, oldNameFinder, ownPlaces } from "./leftovers.ts";
import { isWithin } from "./module.ts";
import { loadedBy } from "./references.ts";
import { relink, type Relocation } from "./relink.ts";
import { foldersAbove, PythonTree, stemOf } from "./tree.ts";

/** A new folder in a package becomes a package too, since tools that build one skip any other folder. */
export function addPackageFiles(stage: Stage, before: PythonTree, path: string): void {
  const folders = foldersAbove(path);
  const nearest = folders.findIndex((folder) => before.has(folder));
  if (nearest < 0 || !before.isPackage(folders[nearest]!) || isStub(path)) return;
  for (const folder of folders.slice(0, nearest)) {
    const file = `${stage.project.root}/${folder}/__init__.py`;
    if (!stage.exists(file)) stage.write(file, "");
  }
}

/** Python would load only one of "a.py" and "a/". */
export function assertHidesNoModule(tree: PythonTree, path: string, leaving?: string): void {
  const stems = [stemOf(path), ...foldersAbove(path)];
  const rivals = stems.flatMap((stem) => (stem === stemOf(path) ? tree.fileOf(stem) : `${stem}.py`) ?? []);
  const hidden = rivals.find((one) => tree.files.has(one) && one !== leaving && one !== path && !isStub(one));
  if (hidden === undefined || (isStub(path) && `${hidden}i` === path)) return;
  const message = `imports could not tell ${printable(path)} from ${printable(hidden)}`;
  throw new TxError("EXISTS", message, `Choose another name, or move ${printable(hidden)} first.`);
}

class ModuleMove {
  readonly #stage: Stage;
  readonly #before: PythonTree;
  /** Both are from the project's root. */
  readonly #from: string;
  readonly #to: string;
  readonly #isFile: boolean;
  readonly #oldStem: string;
  readonly #newStem: string;

  constructor(stage: Stage, before: PythonTree, from: string, to: string) {
    this.#stage = stage;
    this.#before = before;
    this.#from = from;
    this.#to = to;
    this.#isFile = before.files.has(from);
    this.#oldStem = this.#isFile ? stemOf(from) : from;
    this.#newStem = this.#isFile ? stemOf(to) : to;
    assertHidesNoModule(before, this.#isFile ? to : `${to}/__init__.py`, from);
  }

  #newPath(path: string): string {
    const isMoved = isAtOrBelow(this.#from, path) || (this.#isFile && path === `${this.#from}i`);
    return isMoved ? this.#to + path.slice(this.#from.length) : path;
  }

  #stem(old: string): string {
    if (!this.#isFile) return this.#newPath(old);
    // A stub that leaves its module takes no importer along.
    const leavesModule = isStub(this.#from) && this.#before.files.has(this.#from.slice(0, -1));
    return old === this.#oldStem && !leavesModule ? this.#newStem : old;
  }

  /** Call it with the move staged. */
  mend(): MendedMove {
    const stage = this.#stage;
    const before = this.#before;
    const { root } = stage.project;
    const hasStub = this.#isFile && before.files.has(`${this.#from}i`) && !isStub(this.#to);
    if (hasStub) move(stage, `${root}/${this.#from}i`, `${root}/${this.#to}i`);
    addPackageFiles(stage, before, this.#to);
    const relocation: Relocation = { before, after: new PythonTree(stage), stem: (old) => this.#stem(old) };
    const moved = [...before.files.keys()].filter((path) => this.#newPath(path) !== path);
    const modules = new Set([...before.modulesNear(this.#oldStem), ...moved.map((path) => before.module(path))]);
    const counts = new Map<string, number>();
    for (const module of modules) {
      const path = this.#newPath(module.path);
      const count = relink(relocation, module, path).stage(stage, path);
      if (count > 0) counts.set(path, count);
    }
    const unparsed = [...modules].filter(({ errorAt }) => errorAt !== undefined).map(({ path }) => this.#newPath(path));
    if (unparsed.length > 0) stage.note(`these do not parse, so check their imports: ${shortList(unparsed)}`);
    const mended = new PythonTree(stage, before);
    this.#noteCycle(mended, [...counts.keys()]);
    this.#noteSearchPath(mended, counts.size > 0);
    const edits = new Map([...counts].map(([path, count]) => [`${root}/${path}`, count]));
    return {
      edits,
      isExplained: this.#sweep(
        mended,
        moved.map((path) => this.#newPath(path)),
      ),
    };
  }

  /** Importing a module runs the `__init__` of each package around it, which may lead back to the importer. */
  #noteCycle(tree: PythonTree, importers: readonly string[]): void {
    const entered = foldersAbove(this.#newStem).filter((folder) => !isAtOrBelow(folder, this.#from));
    for (const folder of entered.filter((one) => tree.isPackage(one))) {
      const start = tree.fileOf(folder)!;
      for (const importer of importers.filter((path) => loadedBy(tree, path).includes(start))) {
        const way = shortestWay((path) => loadedBy(tree, path), [start], importer);
        const wasThere = loadedBy(this.#before, importer).includes(start);
        if (way && !wasThere) return this.#stage.note(cycleNote([importer, ...way]));
      }
    }
  }

  /** A script finds its neighbours because Python searches its folder. That does not hold for other folders. */
  #noteSearchPath(tree: PythonTree, hasImports: boolean): void {
    const oldRoot = this.#before.rootOf(this.#oldStem);
    const isScriptFolder = oldRoot !== this.#before.declaredRootOf(this.#oldStem);
    if (!hasImports || !isScriptFolder || isAtOrBelow(oldRoot, this.#to)) return;
    const root = tree.rootOf(this.#newStem);
    const folder = root === "." ? "the project's root" : printable(root);
    this.#stage.note(
      `${printable(this.#to)} has left ${printable(oldRoot)}, so its imports need ${folder} on sys.path`,
    );
  }

  /** Lists the old dotted name. Gives back what the sweep for the old path need not list. */
  #sweep(tree: PythonTree, moved: readonly string[]): MendedMove["isExplained"] {
    const findName = oldNameFinder(dottedName(this.#before, this.#oldStem), dottedName(tree, this.#newStem));
    const changesFolder = posix.dirname(this.#from) !== posix.dirname(this.#to);
    const changesDepth = foldersAbove(this.#from).length !== foldersAbove(this.#to).length;
    const asksForPlace = (this.#isFile ? changesFolder : changesDepth) ? moved : [];
    const isCode = ({ path, text }: TextFile, start: number): boolean => {
      if (tree.files.get(path)?.text !== text) return false;
      const { imports, uses, errorAt } = tree.module(path);
      const at = { start, end: start };
      const spans = uses.map((use) => ({ start: use.start, end: (use.attributes.at(-1) ?? use).end }));
      return errorAt === undefined && [...imports, ...spans].some((span) => isWithin(span, at));
    };
    const find = (opened: TextFile): number[] => {
      const { path, text } = opened;
      const found = findName(opened).filter((at) => !isCode(opened, at) && !this.#isInPlace(tree, opened, at));
      if (tree.files.get(path)?.text !== text) return found;
      if (asksForPlace.includes(path)) found.push(...ownPlaces(tree.module(path), ["__file__", "__package__"]));
      const isOldPackage = isPackageFile(path) && stemOf(path) === posix.dirname(this.#oldStem);
      return isOldPackage ? [...found, ...lostChildren(tree, tree.module(path), this.#oldStem)] : found;
    };
    const alsoIn = asksForPlace.map((path) => `${this.#stage.project.root}/${path}`);
    sweep(this.#stage, { word: posix.basename(this.#oldStem), find, alsoIn });
    return (opened, offset) => {
      const isOnSameLine = (at: number): boolean =>
        !opened.text.slice(Math.min(at, offset), Math.max(at, offset)).includes("\n");
      return isCode(opened, offset) || find(opened).some(isOnSameLine);
    };
  }

  /** When only a package's `__init__` has moved, the names of its other modules still hold. */
  #isInPlace(tree: PythonTree, { text }: TextFile, at: number): boolean {
    const name = dottedName(this.#before, this.#oldStem);
    const child = text.startsWith(name, at)
      ? /^\.(\w+)/.exec(text.slice(at + name.length, at + name.length + 100))
      : null;
    return child !== null && tree.has(posix.join(this.#oldStem, child[1]!));
  }
}

export function cycleNote(way: readonly string[]): string {
  const shown = way.map(printable).join(" → ");
  return `new import cycle: ${shown}; Python may fail to load it, so import inside a function, or move what they share`;
}

/** Reads the tree before a move. Gives the step that mends it afterwards, if Python modules are moving. */
export function planModuleMove(stage: Stage, source: string, target: string): (() => MendedMove) | undefined {
  const from = stage.shown(source);
  const to = stage.shown(target);
  const before = new PythonTree(stage);
  const movesPython = before.files.has(from) ? isPython(to) : before.has(from);
  if (!movesPython || to.startsWith("../")) return undefined;
  const planned = new ModuleMove(stage, before, from, to);
  return () => planned.mend();
}
