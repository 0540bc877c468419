// Moves top-level declarations to another file. The compiler's own "Move to file" reprints the code that it touches
// and leaves re-exports behind, so the compiler is asked only what each name means.
import type { ts as TS } from "ts-morph";
import { TxError } from "../../../../base/error.ts";
import { clip, printable, shortList } from "../../../../base/wording.ts";
import type { Stage } from "../../../../stage/stage.ts";
import { uniformEnding } from "../../../../text/lines.ts";
import { applySplices, type Splice } from "../../../../text/splice.ts";
import { newCycle } from "../../../import-cycles.ts";
import type { RenameResult } from "../../../symbol-request.ts";
import { isSource } from "../../file-kinds.ts";
import type { ModuleGraph } from "../../imports/module-graph.ts";
import { layoutOf } from "../move.ts";
import { compilerPath } from "../sources.ts";
import { divide, localName } from "./division.ts";
import { followImporters } from "./importers.ts";
import { sweepSymbols } from "./leftovers.ts";
import { ParsedModule } from "./parsed-module.ts";
import { assertBarrelsAgree, assertFits, assertHidesNoFile, assertModule } from "./refusals.ts";
import { SymbolMove } from "./symbol-move.ts";
import { isDirective, ts } from "./syntax.ts";
import { transfer } from "./transfer.ts";

/** A comment at the head of a file that decides how its code is compiled or checked. */
const PRAGMA = /@(?:jsx\w*|ts-check|ts-nocheck)\b/;
const STATEMENT_SHOWN = 40;
const STATEMENTS_NAMED = 2;

export function moveSymbol(stage: Stage, path: string, names: readonly string[], to: string): RenameResult {
  const source = new ParsedModule(stage.open(path));
  assertModule(source);
  const asked = names.map((name) => localName(source, name));
  const division = divide(source, asked);
  const { file, entry } = stage.locateTarget(to);
  if (compilerPath(file) === source.file || !isSource(file) || entry.kind === "directory") {
    const message = `symbols of ${source.opened.path} cannot move to ${printable(stage.shown(file))}`;
    throw new TxError("SCRIPT", message, "Give the full path of another TypeScript or JavaScript file, new or not.");
  }
  const isNew = entry.kind === "absent";
  return stage.overlay.atomically(() => {
    if (isNew) stage.write(file, headOf(source), { eol: "keep" });
    const target = new ParsedModule(stage.open(file));
    assertModule(target);
    assertFits(source, target, division);
    const layout = layoutOf(stage, [source.file, target.file]);
    if (isNew) assertHidesNoFile(layout, target.file);
    return carryOut(new SymbolMove(stage, layout, source, target, division), asked, isNew);
  });
}

function loadedBy(graph: ModuleGraph, file: string): string[] {
  return (graph.record(file)?.loads ?? []).flatMap((specifier) => graph.resolve(specifier, file) ?? []);
}

function directivesOf({ tree }: ParsedModule): string[] {
  const body = tree.statements.findIndex((statement) => !isDirective(statement));
  return tree.statements.slice(0, body < 0 ? undefined : body).map((statement) => statement.getText());
}

/** A new file begins with what decides how the source's code runs, such as "use client". */
function headOf(source: ParsedModule): string {
  const { text } = source.tree;
  const comments = (ts.getLeadingCommentRanges(text, 0) ?? []).map(({ pos, end }) => text.slice(pos, end));
  return [...comments.filter((one) => PRAGMA.test(one)), ...directivesOf(source)].map((line) => `${line}\n`).join("");
}

function carryOut(move: SymbolMove, asked: readonly string[], isNew: boolean): RenameResult {
  const { stage, graph, source, target } = move;
  const unfollowed = followImporters(move);
  const { inSource, inTarget } = transfer(move, asked);
  assertBarrelsAgree(move, source.module.file, inSource);
  assertBarrelsAgree(move, target.module.file, inTarget);
  const isWanted = unfollowed.some(({ needsReExport }) => needsReExport);
  const notes = isWanted || isEntryPoint(move) ? passOn(move, isWanted) : [];
  for (const edit of move.edits.values()) if (edit !== target) edit.writeLinks();
  const all = [...move.edits].map(([file, edit]): [string, Splice[]] => [file, edit.splices()]);
  const edits = new Map(all.filter(([, splices]) => splices.length > 0));
  const loadedBefore = new Map([...edits.keys()].map((file) => [file, loadedBy(graph, file)]));
  for (const [file, splices] of edits) {
    const { opened } = move.edits.get(file)!.module;
    if (isNew && file === target.module.file) writeNew(move, applySplices(opened.text, splices, opened.path));
    else stage.splice(opened, splices);
  }
  notes.push(...keepModule(move), ...remarks(move, inSource), ...sideEffectNote(move));
  const cycle = newCycle((file) => loadedBy(graph, file), target.module.file, loadedBefore)?.map((file) =>
    printable(stage.shown(file)),
  );
  if (cycle) notes.push(`new import cycle: ${cycle.join(" → ")}; move what they share too, or to a third file`);
  sweepSymbols(move, unfollowed);
  for (const note of notes) stage.note(note);
  return {
    files: [...edits.keys()].sort().map((file) => stage.scriptPath(file)),
    count: [...edits.values()].flat().length,
  };
}

/** The new file's lines end as the source's do. */
function writeNew({ stage, source, target }: SymbolMove, text: string): void {
  stage.write(target.module.file, text, { eol: uniformEnding(source.module.opened.text) ?? "keep" });
}

/** Code outside the project may import a package's entry point. */
function isEntryPoint({ resolver, source, division }: SymbolMove): boolean {
  const { file } = source.module;
  const entries = resolver.aliasesFor(file).filter((alias) => alias.crossesPackages && !alias.pattern.includes("*"));
  return division.exports.length > 0 && entries.some(({ pattern }) => resolver.resolve(pattern, file)?.file === file);
}

/** The source goes on offering the moved names. */
function passOn(move: SymbolMove, hasUnfollowed: boolean): string[] {
  const { source, target, division } = move;
  const specifier = move.between(source, target.module.file);
  const after = division.declarations.at(-1)!.statement;
  for (const { name, local } of division.exports)
    source.add({ keyword: "export", specifier, taken: name, name, isType: source.module.isType(local), after });
  const names = shortList(division.exports.map(({ name }) => name));
  const reason = hasUnfollowed ? "for the imports that are left over" : "since it is an entry point of its package";
  return [`${printable(source.module.opened.path)} re-exports ${names}, ${reason}`];
}

/** Without any import or export, the source would turn into a script. */
function keepModule({ stage, source }: SymbolMove): string[] {
  const opened = stage.open(source.module.file);
  const { tree } = new ParsedModule(opened);
  if (ts.isExternalModule(tree)) return [];
  const gap = opened.text === "" || opened.text.endsWith("\n") ? "" : "\n";
  const end = opened.text.length;
  stage.splice(opened, [{ start: end, end, text: `${gap}export {}${source.style.semicolon}\n` }]);
  return tree.statements.every(isDirective) ? [`${printable(opened.path)} has no code left, so it can be removed`] : [];
}

function remarks({ source, target }: SymbolMove, newlyExported: readonly string[]): string[] {
  const from = printable(source.module.opened.path);
  const wordsOf = (module: ParsedModule): string => directivesOf(module).join(" ").replace(/["';]/g, "");
  const notes: string[] = [];
  if (newlyExported.length > 0) notes.push(`${from} now exports ${shortList(newlyExported)}, which both files use`);
  if (wordsOf(source.module) !== wordsOf(target.module))
    notes.push(
      `${from} and ${printable(target.module.opened.path)} begin with different directives, such as "use client"`,
    );
  return notes;
}

/** An importer that has followed the moved names may no longer load the source. */
function sideEffectNote({ graph, source, target, division }: SymbolMove): string[] {
  const { module } = source;
  const hasEffect = (statement: TS.Statement): boolean => {
    if (ts.isImportDeclaration(statement)) return !statement.importClause;
    const hasMoved = division.declarations.some((one) => one.statement === statement);
    return ts.isExpressionStatement(statement) && !isDirective(statement) && !hasMoved;
  };
  const places = module.tree.statements.filter(hasEffect).map((statement) => statement.getText().split("\n")[0]!);
  const isStillLoaded = loadedBy(graph, target.module.file).includes(module.file);
  if (places.length === 0 || isStillLoaded || division.exports.every(({ local }) => module.isType(local))) return [];
  const shown = shortList(
    places.map((text) => clip(text, STATEMENT_SHOWN)),
    STATEMENTS_NAMED,
  );
  return [
    `the moved code no longer loads ${printable(module.opened.path)}, in case it relies on what runs there: ${shown}`,
  ];
}
