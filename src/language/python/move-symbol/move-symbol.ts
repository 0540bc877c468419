// Moves top-level definitions from one Python module to another.
import { posix } from "node:path";
import { TxError } from "../../../base/error.ts";
import { printable, shortList } from "../../../base/wording.ts";
import type { Stage, TextFile } from "../../../stage/stage.ts";
import { uniformEnding } from "../../../text/lines.ts";
import { newCycle } from "../../import-cycles.ts";
import { listFilesLeft, sweep } from "../../sweep.ts";
import { type RenameResult, resultOf } from "../../symbol-request.ts";
import { isPython, isStub } from "../file-kinds.ts";
import { escaped, offsetsOf, ownPlaces } from "../leftovers.ts";
import { isBinding, isWithin, type PythonModule } from "../module.ts";
import { addPackageFiles, assertHidesNoModule, cycleNote } from "../move-module.ts";
import { loadedBy, moduleUses } from "../references.ts";
import { PythonTree } from "../tree.ts";
import { linkBoth } from "./cross-imports.ts";
import { followImporters } from "./importers.ts";
import { loadingNotes } from "./loading.ts";
import { SymbolMove } from "./symbol-move.ts";
import { assertNamesAgree, carryImports, dropUnused, moveExports, transferCode } from "./transfer.ts";

export function moveSymbol(stage: Stage, path: string, names: readonly string[], to: string): RenameResult {
  const source = stage.open(path);
  const { file, entry } = stage.locateTarget(to);
  const target = stage.shown(file);
  const fits = isPython(file) && isStub(file) === isStub(source.path) && !target.startsWith("../");
  if (file === source.file || !fits || entry.kind === "directory") {
    const message = `symbols of ${printable(source.path)} cannot move to ${printable(target)}`;
    const kind = posix.extname(source.path);
    throw new TxError("SCRIPT", message, `Give the full path of another ${kind} file in the project, new or not.`);
  }
  return stage.overlay.atomically(() => {
    const move = carryOut(stage, source, file, names);
    const inStubs = moveInStubs(move, entry.kind === "absent");
    sweepSymbols(move);
    for (const note of notesOn(move, names)) stage.note(note);
    return resultOf(stage, new Map([...inStubs, ...move.counts]));
  });
}

function assertReadable(tree: PythonTree, path: string): void {
  if (!tree.files.has(path)) {
    const message = `${printable(path)} is ignored, installed or not text, so its importers cannot be known`;
    throw new TxError("SCRIPT", message, "Move symbols only between the project's own files.");
  }
  const module = tree.module(path);
  if (module.errorAt !== undefined)
    throw new TxError("SCRIPT", `${module.place(module.errorAt)} does not parse`, "Mend that first.");
}

function carryOut(stage: Stage, source: TextFile, file: string, names: readonly string[]): SymbolMove {
  const target = stage.shown(file);
  const isNew = !stage.exists(file);
  if (isNew) {
    const without = new PythonTree(stage);
    assertHidesNoModule(without, target);
    stage.write(file, "");
    addPackageFiles(stage, without, target);
  }
  const tree = new PythonTree(stage);
  assertReadable(tree, source.path);
  assertReadable(tree, target);
  const move = new SymbolMove(stage, tree, source.path, target, names);
  assertNamesAgree(move);
  followImporters(move);
  transferCode(move);
  moveExports(move, isNew);
  move.edit(move.target, (edit) => carryImports(move, edit));
  move.edit(move.source, (edit) => dropUnused(move, edit, move.division.needs));
  // The last import for types may have taken its `if` along.
  move.edit(move.source, (edit) => dropUnused(move, edit, ["TYPE_CHECKING"]));
  linkBoth(move);
  if (isNew) stage.write(file, stage.open(file).text, { eol: uniformEnding(source.text) ?? "keep" });
  return move;
}

/** A stub follows its module, unless the target has code that no stub describes, which a new stub would hide. */
function moveInStubs({ stage, before, source, target, division }: SymbolMove, isNew: boolean): Map<string, number> {
  const stub = `${source.path}i`;
  if (!before.files.has(stub)) return new Map();
  const { globalUses, opened } = before.module(stub);
  const names = [...division.names].filter((name) => globalUses.some((use) => use.name === name && isBinding(use)));
  if (names.length === 0) return new Map();
  if (isNew || before.files.has(`${target.path}i`))
    return carryOut(stage, stage.open(opened.file), `${target.opened.file}i`, names).counts;
  listFilesLeft(stage, [opened.file], `still declares ${shortList(names)}`);
  return new Map();
}

function notesOn(move: SymbolMove, asked: readonly string[]): string[] {
  const { before, tree, source, target, division, passedOn } = move;
  const from = printable(source.path);
  const edited = [...move.counts.keys()].map((file) => move.stage.shown(file));
  const loadedBefore = new Map(edited.map((path) => [path, loadedBy(before, path)]));
  const cycle = newCycle((path) => loadedBy(tree, path), target.path, loadedBefore);
  const helpers = [...division.names].filter((name) => !asked.includes(name) && source.offersByStar(name));
  const unparsed = before.modulesNear(move.sourceStem).filter(({ errorAt }) => errorAt !== undefined);
  const notes: string[] = [];
  if (cycle) notes.push(cycleNote(cycle));
  if (helpers.length > 0) notes.push(`${shortList(helpers)} went along, since nothing else in the project uses them`);
  if (passedOn.size > 0) notes.push(`${from} re-exports ${shortList([...passedOn])}, since it is a package's __init__`);
  if (unparsed.length > 0)
    notes.push(`these do not parse, so check their imports: ${shortList(unparsed.map(({ path }) => path))}`);
  return [...notes, ...loadingNotes(move)];
}

/** Where the moved code asks about its module, which is another one now. */
function doubtsIn(target: PythonModule, names: ReadonlySet<string>): number[] {
  const definitions = target.globalUses.filter((use) => isBinding(use) && names.has(use.name));
  const moved = target.statements.filter((statement) => definitions.some((use) => isWithin(statement, use)));
  const places = ownPlaces(target, ["__file__", "__name__", "__package__", "globals"]);
  return places.filter((start) => moved.some((statement) => isWithin(statement, { start, end: start })));
}

/** Lists what still puts a moved name in the old module, and the places that pass that module on as a whole. */
function sweepSymbols(move: SymbolMove): void {
  const { tree, source, target, sourceStem, division, passedOn } = move;
  const gone = [...division.names].filter((name) => !passedOn.has(name));
  const word = posix.basename(sourceStem);
  const anyName = `\\b(?:${gone.map(escaped).join("|")})\\b`;
  const oldHome = new RegExp(`\\b${escaped(word)}(?:[.:]|\\.py\\b.*| import .*|["']?, *["'])${anyName}`, "g");
  // `mock.patch("source.name")` no longer reaches the moved code, which has its own import of that name.
  const imported = [...division.needs].filter((name) => source.top.bound.has(name)).map(escaped);
  const patched = new RegExp(`\\b${escaped(word)}\\.(?:${imported.join("|")})\\b[\\w.]*["']`, "g");
  const find = ({ path, text }: TextFile): number[] => {
    const found = [
      ...(gone.length > 0 ? offsetsOf(text, oldHome) : []),
      ...(imported.length > 0 ? offsetsOf(text, patched) : []),
    ];
    if (tree.files.get(path)?.text !== text) return found;
    const module = tree.module(path);
    const uses = moduleUses(tree, module);
    const passedWhole = uses.filter(({ stem, use, depth }) => stem === sourceStem && use.attributes.length === depth);
    const isRight = (start: number): boolean =>
      uses.some(({ stem, use, end }) => stem === move.targetStem && use.start <= start && start < end) ||
      (module.errorAt === undefined && module.imports.some((statement) => isWithin(statement, { start, end: start })));
    const inTarget = path === target.path ? doubtsIn(module, division.names) : [];
    const wholes = gone.length > 0 ? passedWhole.map(({ use }) => use.start) : [];
    return [...found.filter((start) => !isRight(start)), ...wholes, ...inTarget];
  };
  sweep(move.stage, { word, find, alsoIn: [source.opened.file, target.opened.file] });
}
