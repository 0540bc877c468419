// Python runs a module's statements when something imports it. After a move, an importer may load only one of the two.
import { printable, shortList } from "../../../base/wording.ts";
import { isBinding, isWithin, type PythonModule, type Statement } from "../module.ts";
import { loadedBy } from "../references.ts";
import type { SymbolMove } from "./symbol-move.ts";

/** The standard library's decorators that only wrap or describe what they are given. */
const ONLY_WRAPS =
  /^@(?:\w+\.)?(?:dataclass|(?:lru_)?cache|wraps|total_ordering|singledispatch|\w*contextmanager|overload|final|unique|runtime_checkable)\b/;
const RUNS_FOR_EFFECT: readonly Statement["kind"][] = ["assignment", "choice", "other"];

/** The places of the statements that use one of the names while the module loads, and may so change its value. */
function changesAtLoad(module: PythonModule, names: ReadonlySet<string>): string[] {
  const atLoad = module.globalUses.filter((use) => !use.isDeferred);
  const onlyDefines = (statement: Statement): boolean =>
    statement.kind === "assignment" && atLoad.some((use) => isBinding(use) && isWithin(statement, use));
  return module.statements
    .filter((statement) => RUNS_FOR_EFFECT.includes(statement.kind) && !onlyDefines(statement))
    .filter((statement) => atLoad.some((use) => names.has(use.name) && isWithin(statement, use)))
    .map(({ codeStart }) => module.place(codeStart));
}

/** The decorators of the moved definitions that may enter them somewhere, as that of a route does. */
function registeringDecorators({ source, division }: SymbolMove): string[] {
  const code = division.statements.map(({ codeStart, end }) => source.opened.text.slice(codeStart, end));
  const decorators = code.flatMap((text) => text.match(/^@[\w.]+/gm) ?? []);
  return [...new Set(decorators.filter((decorator) => !ONLY_WRAPS.test(decorator)))];
}

export function loadingNotes(move: SymbolMove): string[] {
  const { tree, source, target, division } = move;
  const [from, to] = [printable(source.path), printable(target.path)];
  const notes: string[] = [];
  const changes = changesAtLoad(tree.module(source.path), division.names);
  if (changes.length > 0 && !loadedBy(tree, target.path).includes(source.path))
    notes.push(`importing ${to} does not load ${from}, in case it relies on what runs there: ${shortList(changes)}`);
  const decorators = registeringDecorators(move);
  if (decorators.length > 0 && !loadedBy(tree, source.path).includes(target.path))
    notes.push(`importing ${from} no longer runs ${shortList(decorators)}; if that registers something, import ${to}`);
  return notes;
}
