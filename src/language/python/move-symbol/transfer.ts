// Takes the code out of the source, and puts it into the target with the imports that it needs.
import { TxError } from "../../../base/error.ts";
import { withGap } from "../../../text/gaps.ts";
import { applySplices, type Span, type Splice } from "../../../text/splice.ts";
import { boundBy, type Link, STAR } from "../import-syntax.ts";
import { type Binding, isBinding, isWithin, type PythonModule } from "../module.ts";
import { additions, insertion, type ModuleEdit, removals } from "../module-edit.ts";
import { moduleOf } from "../references.ts";
import { carriedLink } from "../relink.ts";
import type { PythonTree } from "../tree.ts";
import { isOffered } from "./importers.ts";
import type { SymbolMove } from "./symbol-move.ts";

/** What PEP 8 puts around a definition. */
const GAP = "\n\n";

function carried({ before, source, target }: SymbolMove, link: Link): Link {
  return carriedLink({ before, after: before, stem: (same) => same }, link, source.path, target.path);
}

/** Equal for two imports that bind the same thing. */
function meaningOf(tree: PythonTree, importer: string, link: Link): string {
  if (link.from === undefined && link.alias === undefined) return `import ${boundBy(link)}`;
  const from = link.from === undefined ? "" : (tree.resolve(link.from, importer)?.stem ?? link.from);
  return moduleOf(tree, importer, link)?.stem ?? `${from}:${link.name}`;
}

/** The imports that give the source a name, if nothing else does and they can be repeated elsewhere. */
export function plainImportsOf(source: PythonModule, name: string): Binding[] {
  const bindings = source.importsOf(name);
  const isPlain = ({ statement }: Binding): boolean => !statement.block || statement.isForTypes === true;
  const isAssigned = source.globalUses.some((use) => use.name === name && isBinding(use));
  return !isAssigned && bindings.every(isPlain) ? bindings : [];
}

/** Refuses a name that would mean one thing to the moved code, and another to the target. */
export function assertNamesAgree(move: SymbolMove): void {
  const { before, source, target, division } = move;
  for (const name of [...division.names, ...division.needs].filter((one) => !/^__\w+__$/.test(one))) {
    const own = [`${move.sourceStem}:${name}`];
    const meanings = [...own, ...source.importsOf(name).map(({ link }) => meaningOf(before, source.path, link))];
    const theirs = target.importsOf(name).map(({ link }) => meaningOf(before, target.path, link));
    const uses = target.globalUses.filter((use) => use.name === name);
    if (uses.some(isBinding)) theirs.push(`${move.targetStem}:${name}`);
    const hasStar = (module: PythonModule): boolean => module.top.bound.has(STAR);
    const hidesBuiltIn = theirs.length === 0 && uses.length > 0 && source.top.bound.has(name) && !hasStar(target);
    const differs = theirs.some((one) => !meanings.includes(one)) && (source.top.bound.has(name) || !hasStar(source));
    if (!hidesBuiltIn && !differs) continue;
    const at = (target.importsOf(name)[0]?.link ?? uses.find(isBinding) ?? uses[0]!).start;
    const message = `${name} means something else at ${target.place(at)} than it does to the moved code`;
    throw new TxError("EXISTS", message, "Rename one of the two first, or choose another file.");
  }
}

/** The moved code, with the relative imports inside it written for the target. */
function movedText(move: SymbolMove, run: Span): string {
  const { source } = move;
  const splices = source.imports
    .filter((statement) => isWithin(run, statement) && statement.from?.text.startsWith("."))
    .map(({ from, links }) => {
      const text = carried(move, { ...links[0]!, name: STAR }).from!;
      return { start: from!.start - run.start, end: from!.end - run.start, text };
    });
  const text = applySplices(source.opened.text.slice(run.start, run.end), splices, source.path);
  return text.replace(/\r\n?/g, "\n").replace(/\n?$/, "\n");
}

/** The code goes at the end, or else before the first statement that may run it while the target loads. */
function placing({ division }: SymbolMove, target: PythonModule, code: string): Splice {
  const { text } = target.opened;
  const uses = target.globalUses;
  const reaching = new Set(division.names);
  const first = target.statements.find((statement) => {
    const own = uses.filter((use) => isWithin(statement, use) && !use.isQuoted);
    const reached = own.filter((use) => reaching.has(use.name));
    if (reached.length > 0) for (const use of own.filter(isBinding)) reaching.add(use.name);
    return statement.kind === "main" || reached.some((use) => !use.isDeferred);
  });
  if (first) return insertion(target.lineStart(first.start), code + GAP);
  const end = text.trimEnd().length;
  return { start: end, end: text.length, text: end === 0 ? code : `\n${GAP}${code}` };
}

/** Refuses a place at which the moved code would run before something that it needs. */
function assertInOrder(move: SymbolMove, target: PythonModule, at: number): void {
  const { source, division } = move;
  const eager = source.globalUses.filter(
    (use) => !use.isDeferred && !use.isQuoted && division.statements.some((statement) => isWithin(statement, use)),
  );
  const definitions = target.globalUses.filter((use) => isBinding(use) && !use.isDeferred);
  const late = eager
    .map(({ name }) => definitions.find((use) => use.name === name))
    .find((use) => use && use.start >= at);
  if (!late) return;
  const message = `the moved code is needed at ${target.place(at)}, and needs ${late.name} from ${target.place(late.start)}`;
  throw new TxError("SCRIPT", message, `Put ${late.name} higher up in that file first.`);
}

export function transferCode(move: SymbolMove): void {
  const runs = move.source.runsOf(move.division.statements);
  const code = runs.map((run) => movedText(move, run)).join(GAP);
  move.splice(move.target, (target) => {
    const splice = placing(move, target, code);
    assertInOrder(move, target, splice.start);
    return [splice];
  });
  const { lines } = move.source;
  const cuts = runs.map((run) => withGap(lines, run, 0));
  const splices = cuts.map((cut) => ({ ...cut, text: "" }));
  move.splice(move.source, () => splices);
}

/** Of `import a.b` and `import a.c`, only one is needed where every use spells it out. */
function neededOf(bindings: readonly Binding[], dottedUses: readonly string[]): Binding[] {
  const spells = (dotted: string, { link }: Binding): boolean => `${dotted}.`.startsWith(`${link.name}.`);
  const isAllSpelled = dottedUses.every((dotted) => bindings.some((binding) => spells(dotted, binding)));
  return bindings.filter((binding) => !isAllSpelled || dottedUses.some((dotted) => spells(dotted, binding)));
}

function dottedUses(module: PythonModule, name: string): string[] {
  const uses = module.globalUses.filter((use) => use.name === name);
  return uses.map((use) => [use, ...use.attributes].map((word) => word.name).join("."));
}

/** Whether `import *` may be what gives the moved code a name. */
function needsStar({ before, source, division }: SymbolMove, { from }: Link): boolean {
  const file = before.fileOf(before.resolve(from!, source.path)?.stem ?? "?");
  const offered = file === undefined ? undefined : before.outline(file).top.bound;
  const unbound = [...division.needs].filter((name) => !source.top.bound.has(name));
  return unbound.some((name) => !offered || offered.has(name) || offered.has(STAR));
}

export function carryImports(move: SymbolMove, edit: ModuleEdit): void {
  const { before, source, division } = move;
  const target = edit.module;
  for (const link of source.futures) if (!target.futures.some(({ name }) => name === link.name)) edit.addAtHead(link);
  const needed = [...division.needs].flatMap((name) =>
    neededOf(plainImportsOf(source, name), dottedUses(target, name)),
  );
  const stars = source.importsOf(STAR).filter(({ link }) => needsStar(move, link));
  for (const { link, statement } of [...needed, ...stars].sort((a, b) => a.link.start - b.link.start)) {
    const meaning = meaningOf(before, source.path, link);
    if (meaning === `${move.targetStem}:${link.name}`) {
      const uses = target.globalUses.filter(({ name }) => name === link.alias);
      edit.others.push(...uses.map(({ start, end }) => ({ start, end, text: link.name })));
      continue;
    }
    const isThere = target.importsOf(boundBy(link)).some((other) => {
      const isInForce = statement.isForTypes || !other.statement.isForTypes;
      return isInForce && other.link.name === link.name && meaningOf(before, target.path, other.link) === meaning;
    });
    if (isThere) continue;
    if (statement.isForTypes) edit.addForTypes(carried(move, link));
    else edit.addAtHead(carried(move, link));
  }
}

/** Drops the imports of these names that the module no longer uses. */
export function dropUnused(move: SymbolMove, edit: ModuleEdit, names: Iterable<string>): void {
  const { module } = edit;
  for (const name of names) {
    const bindings = plainImportsOf(module, name);
    const needed = neededOf(bindings, dottedUses(module, name));
    const wasNeeded = neededOf(plainImportsOf(move.source, name), dottedUses(move.source, name));
    for (const { link } of bindings.filter((binding) => !needed.includes(binding))) {
      const wasUsed = wasNeeded.some((old) => old.link.name === link.name);
      if (wasUsed && !isOffered(move, module, link)) edit.drop(link);
    }
  }
}

/** A name that the source's `__all__` listed goes to the target's, which a new file gets. */
export function moveExports(move: SymbolMove, isNew: boolean): void {
  const { source, division, passedOn } = move;
  const listed = (source.exported ?? []).filter(({ name }) => division.names.has(name));
  const quoted = listed.map(({ start, end }) => source.opened.text.slice(start, end));
  if (listed.length === 0) return;
  move.splice(source, (now) =>
    now.statements
      .flatMap(({ exportLists }) => exportLists)
      .flatMap((list) => {
        const gone = new Set(list.names.filter(({ name }) => division.names.has(name) && !passedOn.has(name)));
        const kept = list.names.filter((word) => !gone.has(word));
        const { text } = now.opened;
        // A tuple of one needs its comma, and a tuple of none its parentheses.
        const isShortTuple = gone.size > 0 && kept.length < 2 && text[list.start] !== "[";
        if (!isShortTuple) return removals(now, list.names, gone);
        return [{ ...list, text: `(${kept.map(({ start, end }) => `${text.slice(start, end)},`).join("")})` }];
      }),
  );
  move.splice(move.target, (target) => {
    const list = target.statements.flatMap(({ exportLists }) => exportLists).at(-1);
    const fresh = quoted.filter((_, at) => !target.exported?.some(({ name }) => name === listed[at]!.name));
    const last = list?.names.at(-1);
    if (last) return additions(target, last, fresh);
    if (list) return [insertion(list.start + 1, fresh.map((one) => `${one},`).join(" "))];
    return isNew ? [insertion(0, `__all__ = [${fresh.join(", ")}]\n${GAP}`)] : [];
  });
}
