// The imports between the source and the target. Two modules that import each other's names at their tops cannot load.
import { posix } from "node:path";
import { TxError } from "../../../base/error.ts";
import { groupBy } from "../../../base/collections.ts";
import { printable, shortList } from "../../../base/wording.ts";
import { shortestWay } from "../../import-cycles.ts";
import { isAtOrBelow } from "../../sweep-move.ts";
import { isStub } from "../file-kinds.ts";
import type { PythonModule } from "../module.ts";
import { importLines, insertion, type ModuleEdit } from "../module-edit.ts";
import { loadedBy } from "../references.ts";
import type { Use } from "../scopes.ts";
import { moduleName } from "../spelling.ts";
import { stemOf } from "../tree.ts";
import type { SymbolMove } from "./symbol-move.ts";
import { plainImportsOf } from "./transfer.ts";

/** The names that one of the two files must import from the other. */
interface Need {
  readonly importer: PythonModule;
  readonly owner: PythonModule;
  readonly names: readonly string[];
  /** They are offered to others, so they must be there once the module has loaded. */
  readonly isOffered: boolean;
}

/** As the source imports the project's modules, or else as the rest of its package does. */
function fromFor(move: SymbolMove, { importer, owner }: Need): string {
  const { before, source, target, taken } = move;
  const neighbours = taken
    .map(({ module }) => module)
    .filter(({ path }) => isAtOrBelow(posix.dirname(source.path), path));
  const own = [importer, source, target, ...neighbours]
    .flatMap(({ path, bindings }) => bindings.map(({ link }) => ({ path, written: link.from ?? link.name })))
    .find(({ path, written }) => before.resolve(written, path));
  const isRelative = own?.written.startsWith(".") ?? true;
  return moduleName(move.tree, importer.path, stemOf(owner.path), { isRelative });
}

function isOnlyForTypes(module: PythonModule, use: Use): boolean {
  const isLazy = module.futures.some(({ name }) => name === "annotations");
  return Boolean(use.isQuoted || use.isForTypes || (use.isAnnotation && isLazy && use.scope.kind !== "class"));
}

/** Whether every use can do with an import in its function, or below `if TYPE_CHECKING:`. */
function canDefer(move: SymbolMove, { importer, names, isOffered }: Need): boolean {
  const module = move.tree.module(importer.path);
  const fits = (use: Use): boolean => {
    const hasRoom = use.bodyStart !== undefined && module.before(use.bodyStart).trim() === "";
    return isOnlyForTypes(module, use) || (hasRoom && !use.scope.globals.has(use.name));
  };
  return !isOffered && module.globalUses.filter(({ name }) => names.includes(name)).every(fits);
}

function importLate(edit: ModuleEdit, from: string, names: readonly string[]): void {
  const { module } = edit;
  const uses = module.globalUses.filter(({ name }) => names.includes(name));
  for (const { name } of uses.filter((use) => isOnlyForTypes(module, use))) edit.addForTypes({ from, name });
  const atRunTime = uses.filter((use) => !isOnlyForTypes(module, use));
  for (const [start, group] of groupBy(atRunTime, ({ bodyStart }) => bodyStart!)) {
    const [line] = importLines(group.map(({ name }) => ({ from, name })));
    edit.others.push(insertion(start, `${line}\n\n${module.before(start)}`));
  }
}

function link(move: SymbolMove, need: Need, isLate: boolean): void {
  if (need.names.length === 0) return;
  const from = fromFor(move, need);
  move.edit(need.importer, (edit) => {
    const owner = move.tree.module(need.owner.path);
    if (isLate) return importLate(edit, from, need.names);
    for (const name of need.names) {
      const definitions = owner.globalUses.filter((use) => use.name === name && use.isStore);
      const existsOnlyForTypes = definitions.length > 0 && definitions.every((use) => use.isForTypes);
      if (existsOnlyForTypes) edit.addForTypes({ from, name });
      else edit.addAtHead({ from, name });
    }
  });
  if (!isLate) return;
  const files = `${printable(need.importer.path)} and ${printable(need.owner.path)}`;
  const how = `so the first imports ${shortList(need.names)} only where it is used`;
  move.stage.note(`new import cycle: ${files} need each other, ${how}; move what they share too, or to a third file`);
}

function needsOf(move: SymbolMove): { ofTarget: Need; ofSource: Need } {
  const { division, passedOn, tree } = move;
  const source = tree.module(move.source.path);
  const target = tree.module(move.target.path);
  const isShared = (name: string): boolean =>
    move.source.top.bound.has(name) && plainImportsOf(move.source, name).length === 0 && !target.top.bound.has(name);
  const used = new Set(source.globalUses.map(({ name }) => name));
  const stillUsed = [...division.names].filter((name) => used.has(name) || passedOn.has(name));
  return {
    ofTarget: { importer: target, owner: source, names: [...division.needs].filter(isShared), isOffered: false },
    ofSource: { importer: source, owner: target, names: stillUsed, isOffered: passedOn.size > 0 },
  };
}

/** Whether the owner is loading, or starts to load the importer, when the import is reached. */
function leadsBack(move: SymbolMove, { importer, owner }: Need): boolean {
  const { tree } = move;
  return shortestWay((path) => loadedBy(tree, path), [owner.path], importer.path) !== undefined;
}

export function linkBoth(move: SymbolMove): void {
  const { ofTarget, ofSource } = needsOf(move);
  const mayLoop = (need: Need): boolean => need.names.length > 0 && !isStub(need.importer.path);
  const isRisky = mayLoop(ofTarget) && (mayLoop(ofSource) || leadsBack(move, ofTarget));
  const targetWaits = isRisky && canDefer(move, ofTarget);
  link(move, ofTarget, targetWaits);
  const loops = mayLoop(ofSource) && leadsBack(move, ofSource);
  const sourceWaits = loops && canDefer(move, ofSource);
  if (loops && !sourceWaits && mayLoop(ofTarget) && !targetWaits) throw deadlock(ofTarget, ofSource);
  link(move, ofSource, sourceWaits);
}

function deadlock(ofTarget: Need, ofSource: Need): TxError {
  const side = ({ importer, names }: Need): string => `${printable(importer.path)} would need ${shortList(names)}`;
  return new TxError(
    "SCRIPT",
    `${side(ofTarget)} and ${side(ofSource)}, each from the other while it loads, and that import cycle cannot work`,
    `Move ${shortList(ofTarget.names)} too, or to a third file first.`,
  );
}
