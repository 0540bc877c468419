// Points the other modules at the moved names, each in the way that it imported them.
import { posix } from "node:path";
import { groupBy } from "../../../base/collections.ts";
import { isPackageFile, isStub } from "../file-kinds.ts";
import { boundBy, STAR, type WrittenLink } from "../import-syntax.ts";
import type { PythonModule } from "../module.ts";
import { ModuleEdit } from "../module-edit.ts";
import { isPlain, linksFrom, moduleOf, type ModuleUse, moduleUses, takenFrom } from "../references.ts";
import { freeName, plainLink } from "../relink.ts";
import { absoluteName, moduleLink, moduleName, styleOf } from "../spelling.ts";
import { stemOf } from "../tree.ts";
import type { SymbolMove } from "./symbol-move.ts";

/** A comment that tells a linter not to mind an unused import. */
const KEPT_ON_PURPOSE = /#\s*noqa(?!:)|\bF401\b|\bunused-import\b/;

/** Whether an import that its own module no longer uses is there for others. */
export function isOffered({ before }: SymbolMove, module: PythonModule, link: WrittenLink): boolean {
  const name = boundBy(link);
  if (KEPT_ON_PURPOSE.test(module.after(link.end))) return true;
  if (link.alias === link.name || module.exported?.some((word) => word.name === name)) return true;
  const isPublic = isPackageFile(module.path) && link.from?.startsWith(".") && module.offersByStar(name);
  return isPublic || takenFrom(before, before.module(module.path)).some((taken) => taken.name === name);
}

function followNames(move: SymbolMove, edit: ModuleEdit, follows: (name: string) => boolean): void {
  const { module } = edit;
  const isTarget = stemOf(module.path) === move.targetStem;
  for (const { statement, link, root } of linksFrom(move.before, module, move.sourceStem)) {
    const byStar = [...move.division.names].filter((name) => follows(name) && move.source.offersByStar(name));
    if (link.name === STAR ? isTarget || byStar.length === 0 : !follows(link.name)) continue;
    if (isTarget) {
      edit.drop(link);
      const uses = module.uses.filter(
        ({ name, scope }) => name === link.alias && scope.ownerOf(name) === statement.scope,
      );
      edit.others.push(...uses.map(({ start, end }) => ({ start, end, text: link.name })));
      continue;
    }
    const from = moduleName(move.before, module.path, move.targetStem, styleOf(link, root));
    if (link.name !== STAR) edit.replace(link, { ...link, from });
    else for (const name of byStar) edit.addBeside(statement, { from, name });
  }
}

/** Imports the target as the source was imported, and gives the words that name it. */
function importTarget(move: SymbolMove, edit: ModuleEdit, { link, statement, root }: ModuleUse): string {
  const { before, targetStem } = move;
  const { module } = edit;
  const present = module.bindings.find((other) => {
    const isInReach =
      other.statement.scope === statement.scope && other.statement.block?.start === statement.block?.start;
    return isInReach && moduleOf(before, module.path, other.link)?.stem === targetStem;
  })?.link;
  if (present) return present.alias ?? present.name;
  if (isPlain(link)) {
    const plain = plainLink(edit, absoluteName(before, module.path, targetStem, root), link);
    edit.addBeside(statement, plain.link);
    return plain.spelled;
  }
  const bound = freeName(edit, posix.basename(targetStem));
  edit.addBeside(statement, moduleLink(before, module.path, targetStem, styleOf(link, root), bound));
  return bound;
}

function followAttributes(move: SymbolMove, edit: ModuleEdit, follows: (name: string) => boolean): void {
  const { module } = edit;
  const isTarget = stemOf(module.path) === move.targetStem;
  const isMoved = ({ stem, use, depth }: ModuleUse): boolean =>
    stem === move.sourceStem && follows(use.attributes[depth]?.name ?? "");
  for (const [link, uses] of groupBy(moduleUses(move.before, module), (found) => found.link)) {
    const moved = uses.filter(isMoved);
    if (moved.length === 0) continue;
    const text = isTarget ? "" : `${importTarget(move, edit, moved[0]!)}.`;
    for (const { use, depth } of moved) edit.others.push({ start: use.start, end: use.attributes[depth]!.start, text });
    const namesSource = moduleOf(move.before, module.path, link)?.stem === move.sourceStem;
    if (namesSource && moved.length === uses.length && !isOffered(move, module, link)) edit.drop(link);
  }
}

export function followImporters(move: SymbolMove): void {
  const { sourceStem, targetStem, division, passedOn } = move;
  for (const module of move.before.modulesNear(sourceStem).filter(({ path }) => stemOf(path) !== sourceStem)) {
    const isTarget = stemOf(module.path) === targetStem;
    const follows = (name: string): boolean => division.names.has(name) && (isTarget || !passedOn.has(name));
    // The target's twin has a move of its own, and the other modules follow the code and not its stub.
    const isDone = isTarget || (move.before.files.has(move.source.path.replace(/i$/, "")) && isStub(move.source.path));
    if (isDone && module.path !== move.target.path) continue;
    const edit = new ModuleEdit(module);
    followNames(move, edit, follows);
    followAttributes(move, edit, follows);
    move.commit(edit);
  }
}
