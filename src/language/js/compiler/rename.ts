import { groupBy } from "../../../base/collections.ts";
import { TxError } from "../../../base/error.ts";
import type { Stage } from "../../../stage/stage.ts";
import type { Splice } from "../../../text/splice.ts";
import { sweepRename } from "../../sweep.ts";
import {
  assertNewName,
  nameTaken,
  placeKey,
  placeOf,
  type Reference,
  type RenameResult,
  type SymbolRequest,
  toReferences,
} from "../../symbol-request.ts";
import type { Site } from "./name-graph.ts";
import { explainer } from "./namesakes.ts";
import { NativeCompiler } from "./native.ts";
import { SymbolSearch } from "./symbol-search.ts";
import { isLexical, shorthandSeparator } from "./syntax-roles.ts";

const IDENTIFIER = /^#?[\p{ID_Start}$_][\p{ID_Continue}$\u200c\u200d]*$/u;
const RESERVED = new Set(
  (
    "arguments await break case catch class const continue debugger default delete do else enum eval export extends false finally " +
    "for function if implements import in instanceof interface let new null package private protected public return static super switch this throw true " +
    "try typeof undefined var void while with yield"
  ).split(" "),
);
/** The compiler's errors for a name that is declared, imported or exported twice, or that a type may not have. */
const CLASH_CODES = new Set([
  1117, 1118, 1119, 2300, 2308, 2323, 2393, 2395, 2397, 2414, 2427, 2431, 2440, 2451, 2457, 2484, 2567, 2699, 2804,
  17001,
]);
const EXPORTS_ALL = /\bexport\s*(type\s*)?\*/;

/** A splice, and where the new name begins within its text. */
interface Renaming extends Splice {
  file: string;
  nameAt: number;
}

/** One rename, as its checks need it. */
interface Job {
  readonly stage: Stage;
  readonly search: SymbolSearch;
  readonly sites: readonly Site[];
  readonly name: string;
  readonly newName: string;
}

const isLexicalSite = ({ analysis, node, side }: Site): boolean => isLexical(analysis, node, side);
const shown = ({ stage }: Job, { file, start }: Site): string => placeOf(stage, file, start);
const refusal = ({ name, newName }: Job, cause: string): TxError => nameTaken(name, newName, cause);

export function findReferences(stage: Stage, request: SymbolRequest): Reference[] {
  return NativeCompiler.use(stage.overlay, (compiler) => {
    const { sites, graph } = new SymbolSearch(stage, compiler, request).find();
    const named = sites.map(({ file, start }) => ({ file, start, end: start + request.name.length }));
    const places = [...named, ...graph.aliases(sites)].filter(({ file }) => stage.exists(file));
    return toReferences(stage, places);
  });
}

export function renameSymbol(stage: Stage, request: SymbolRequest, newName: string): RenameResult {
  const { name } = request;
  const isValid = (): boolean => IDENTIFIER.test(newName) && newName.startsWith("#") === name.startsWith("#");
  assertNewName(request, newName, isValid, "Give one identifier with no dots, and a # only if the old one has it.");
  return NativeCompiler.use(stage.overlay, (compiler) => {
    const search = new SymbolSearch(stage, compiler, request);
    const { sites, graph } = search.find();
    if (newName === name) return { files: [], count: 0 };
    const job = { stage, search, sites, name, newName };
    assertRenameable(job);
    const isGlobalName = assertFreeInScope(job);
    const needsProof = isGlobalName || !isPlainBinding(sites) || search.filesHolding(newName).size > 0;
    const all = renamings(job);
    const byFile = groupBy(all, ({ file }) => file);
    const isExplained = explainer(stage, graph, sites, byFile);
    return stage.overlay.atomically(() => {
      for (const [file, splices] of byFile) stageRenamings(job, file, splices);
      if (needsProof) assertSameMeaning(job, byFile);
      const files = [...byFile.keys()].map((file) => stage.scriptPath(file));
      return sweepRename(stage, { ...request, newName, isExplained }, { files, count: all.length });
    });
  });
}

function renamings({ sites, name, newName }: Job): Renaming[] {
  return [...groupBy(sites, placeKey).values()].map((sides) => {
    const { file, start, side, node, analysis } = sides[0]!;
    const renaming = { file, start, end: start + name.length, text: newName, nameAt: 0 };
    // Where only one side of a shorthand is renamed, the other is spelt out.
    const separator = sides.length === 1 ? shorthandSeparator(analysis, node) : undefined;
    if (separator === undefined) return renaming;
    if (side === "left") return { ...renaming, text: newName + separator + name };
    return { ...renaming, text: name + separator + newName, nameAt: name.length + separator.length };
  });
}

function stageRenamings({ stage, name }: Job, file: string, splices: readonly Splice[]): void {
  const opened = stage.open(file);
  const stray = splices.find(({ start }) => !opened.text.startsWith(name, start));
  if (!stray) return stage.splice(opened, splices);
  throw new TxError(
    "CONFLICT",
    `the compiler saw ${name} at ${placeOf(stage, file, stray.start)}, where the text differs`,
    "If the file was being edited, run the script again. Otherwise change that place with tx.edit first.",
  );
}

function assertRenameable(job: Job): void {
  const { sites, name, newName } = job;
  const foreign = sites.find(({ declaredOutside }) => declaredOutside !== undefined);
  if (foreign) {
    const where = foreign.declaredOutside!.replace(/^.*\/node_modules\/(@typescript\/.*\/(?=lib\.))?/, "");
    throw new TxError(
      "OUTSIDE_ROOT",
      `${name} at ${shown(job, foreign)} is declared outside the project, in ${where}`,
      "Only the project's own symbols can be renamed. To change these uses alone, use tx.references and tx.splice.",
    );
  }
  if (newName === "constructor" || (RESERVED.has(newName) && sites.some(isLexicalSite)))
    throw new TxError("SCRIPT", `${newName} is a reserved word`, "Choose another name.");
}

/** Refuses a name that the project has in scope at any site. True where a global has it, which matters only if used. */
function assertFreeInScope(job: Job): boolean {
  const { stage, sites, newName } = job;
  const resolveAt = ({ analysis: { checker, flags }, node }: Site): ReturnType<typeof checker.resolveName> =>
    checker.resolveName(newName, flags.Value | flags.Type | flags.Namespace | flags.Alias, node, false);
  const lexical = sites.filter(isLexicalSite);
  for (const site of lexical) {
    if (!site.node.getSourceFile().text?.includes(newName)) continue;
    const other = site.analysis.declarations(resolveAt(site)).find((found) => typeof found !== "string");
    if (!other) continue;
    const declared = placeOf(stage, other.getSourceFile().fileName, other.getStart());
    throw refusal(job, `at ${shown(job, site)}, ${newName} already means the one declared at ${declared}`);
  }
  return lexical[0] !== undefined && resolveAt(lexical[0]) !== undefined;
}

/** True where only a scope decides the meaning. A member can be inherited, and a JSX tag depends on its case. */
function isPlainBinding(sites: readonly Site[]): boolean {
  const isBinding = ({ analysis, node }: Site): boolean =>
    analysis.is(node.parent, "FunctionDeclaration", "VariableDeclaration");
  return sites.filter(isLexicalSite).some(isBinding) && !sites.some(({ node }) => node.parent.tagName === node);
}

/** The keys of the places where the new name stands once the renamings are made. */
function placesAfter(byFile: Map<string, Renaming[]>): Set<string> {
  const places = new Set<string>();
  for (const [file, splices] of byFile) {
    let shift = 0;
    for (const { start, end, text, nameAt } of splices.toSorted((a, b) => a.start - b.start)) {
      places.add(placeKey({ file, start: start + shift + nameAt }));
      shift += text.length - (end - start);
    }
  }
  return places;
}

/** With the rename staged, the new name must connect exactly the places that the old one did, and be declared once. */
function assertSameMeaning(job: Job, byFile: Map<string, Renaming[]>): void {
  const { stage, search, newName } = job;
  const expected = placesAfter(byFile);
  const isExpected = (site: Site): boolean => expected.has(placeKey(site));
  const barrels = [...search.filesHolding("export")].flatMap(([file, text]) => (EXPORTS_ALL.test(text) ? file : []));
  const { graph, analysisOf } = search.graph(newName, (a, b) => isExpected(a) === isExpected(b), barrels);
  const renamed = graph.sites.filter(isExpected);
  // A shorthand can have one side renamed, so the search starts from a name that has only one.
  const seed = renamed.find(({ analysis, node }) => !shorthandSeparator(analysis, node));
  const connected = seed ? [...graph.connected(seed)] : renamed;
  const reached = new Set(connected.map(placeKey));
  const theName = (site: Site): string => `the ${newName} at ${shown(job, site)}`;

  const joined = connected.find((site) => !isExpected(site));
  if (joined) throw refusal(job, `${theName(joined)} would become the same symbol`);
  const foreign = connected.find(({ declaredOutside }) => declaredOutside !== undefined);
  if (foreign) throw refusal(job, `at ${shown(job, foreign)} it would join a ${newName} that a library declares`);
  const lost = renamed.find((site) => !reached.has(placeKey(site)));
  if (lost)
    throw refusal(job, `${theName(lost)} would no longer mean the same symbol as the one at ${shown(job, seed!)}`);

  const hasNamesakes = renamed.length < graph.sites.length;
  const declaring = renamed.filter(({ node }) => node.parent.name === node).map(({ file }) => file);
  for (const file of new Set([...declaring, ...(hasNamesakes ? barrels : [])])) {
    for (const { code, start, text } of analysisOf(file).errors(file)) {
      if (!CLASH_CODES.has(code)) continue;
      const isAboutName = text.includes(`'${newName}'`) || stage.open(file).text.startsWith(newName, start);
      if (isAboutName) throw refusal(job, `${placeOf(stage, file, start)}: ${text}`);
    }
  }
}
