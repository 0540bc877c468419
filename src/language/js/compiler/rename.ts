import { TxError } from "../../../base/error.ts";
import { shortList } from "../../../base/wording.ts";
import type { Stage } from "../../../stage/stage.ts";
import type { Splice } from "../../../text/splice.ts";
import { scriptKindOf } from "../../registry.ts";
import {
  groupBy,
  placeOf,
  type Reference,
  type RenameResult,
  type SymbolOptions,
  symbolRequest,
  toReferences,
} from "../../symbol-request.ts";
import type { NameGraph, Site } from "./name-graph.ts";
import { NativeCompiler } from "./native.ts";
import { SymbolSearch } from "./symbol-search.ts";
import { declaresMember, isLexical, shorthandSeparator } from "./syntax-roles.ts";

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

/** A splice, and where the new name begins within its text. */
interface Renaming extends Splice {
  file: string;
  nameAt: number;
}

export function findReferences(stage: Stage, path: string, symbol: string, options?: SymbolOptions): Reference[] {
  const request = symbolRequest(stage, path, symbol, options);
  return NativeCompiler.use(stage.overlay, (compiler) => {
    const { sites, graph } = new SymbolSearch(stage, compiler, request).find();
    const found = [
      ...sites.map(({ file, start }) => ({ file, start, end: start + request.name.length })),
      ...graph.aliases(sites),
    ];
    const places = new Map(
      found.filter(({ file }) => stage.exists(file)).map((place) => [`${place.start}:${place.file}`, place]),
    );
    return toReferences(
      stage,
      groupBy(places.values(), ({ file }) => file),
    );
  });
}

export function renameSymbol(
  stage: Stage,
  path: string,
  symbol: string,
  newName: string,
  options?: SymbolOptions,
): RenameResult {
  const request = symbolRequest(stage, path, symbol, options);
  const { name } = request;
  if (!IDENTIFIER.test(newName) || newName.startsWith("#") !== name.startsWith("#")) {
    throw new TxError(
      "SCRIPT",
      `${JSON.stringify(newName)} cannot replace ${name} as a name`,
      "Give one identifier with no dots, which starts with # only if the old one does.",
    );
  }
  return NativeCompiler.use(stage.overlay, (compiler) => {
    const search = new SymbolSearch(stage, compiler, request);
    const { sites, graph } = search.find();
    if (newName === name) return { files: [], count: 0 };
    const refuse = (cause: string): TxError =>
      new TxError(
        "EXISTS",
        `cannot rename ${name} to ${newName}: ${cause}`,
        `Choose another name, or rename the other ${newName} first.`,
      );
    assertRenameable(stage, sites, name, newName);
    const isGlobalName = assertFreeInScope(stage, sites, newName, refuse);
    const needsProof = isGlobalName || !isPlainBinding(sites) || search.filesHolding(newName).size > 0;
    const notes = leftoverNotes(stage, search, graph, sites, name);
    const byFile = groupBy(renamings(sites, name, newName), ({ file }) => file);
    stage.overlay.atomically(() => {
      for (const [file, splices] of byFile) {
        const opened = stage.open(file);
        const stray = splices.find(({ start }) => !opened.text.startsWith(name, start));
        if (stray)
          throw new TxError(
            "CONFLICT",
            `the compiler saw ${name} at ${placeOf(stage, file, stray.start)}, where the text differs`,
            "If the file was being edited, run the script again. Otherwise change that place with tx.edit first.",
          );
        stage.splice(opened, splices);
      }
      if (needsProof) assertSameMeaning(stage, search, byFile, newName, refuse);
    });
    for (const note of notes) stage.note(note);
    return {
      files: [...byFile.keys()].sort().map((file) => stage.scriptPath(file)),
      count: [...byFile.values()].flat().length,
    };
  });
}

function renamings(sites: readonly Site[], name: string, newName: string): Renaming[] {
  return [...groupBy(sites, ({ file, start }) => `${start}:${file}`).values()].map((sides) => {
    const { file, start, side, node, analysis } = sides[0]!;
    const separator = sides.length === 1 ? shorthandSeparator(analysis, node) : undefined;
    const [prefix, suffix] =
      separator === undefined ? ["", ""] : side === "left" ? ["", separator + name] : [name + separator, ""];
    return { file, start, end: start + name.length, text: prefix + newName + suffix, nameAt: prefix.length };
  });
}

function assertRenameable(stage: Stage, sites: readonly Site[], name: string, newName: string): void {
  const foreign = sites.find(({ declaredOutside }) => declaredOutside !== undefined);
  if (foreign) {
    const where = foreign
      .declaredOutside!.split("/node_modules/")
      .at(-1)!
      .replace(/^@typescript\/.*\/(?=lib\.)/, "");
    throw new TxError(
      "OUTSIDE_ROOT",
      `${name} at ${placeOf(stage, foreign.file, foreign.start)} is declared outside the project, in ${where}`,
      "Only the project's own symbols can be renamed. To change these uses alone, use tx.references and tx.splice.",
    );
  }
  if (
    newName === "constructor" ||
    (RESERVED.has(newName) && sites.some(({ analysis, node, side }) => isLexical(analysis, node, side)))
  ) {
    throw new TxError("SCRIPT", `${newName} is a reserved word`, "Choose another name.");
  }
}

/** Refuses a name that the project's own code has in scope at any site. True where a global has it, which matters only if that is used. */
function assertFreeInScope(
  stage: Stage,
  sites: readonly Site[],
  newName: string,
  refuse: (cause: string) => TxError,
): boolean {
  const lexical = sites.filter(({ analysis, node, side }) => isLexical(analysis, node, side));
  if (lexical.length === 0) return false;
  const meaningAt = ({ analysis: { flags } }: Site): number => flags.Value | flags.Type | flags.Namespace | flags.Alias;
  for (const site of lexical) {
    const { analysis, node, file, start } = site;
    if (!node.getSourceFile().text?.includes(newName)) continue;
    const other = analysis
      .declarations(analysis.checker.resolveName(newName, meaningAt(site), node, false))
      .find((found) => typeof found !== "string");
    if (!other) continue;
    throw refuse(
      `at ${placeOf(stage, file, start)}, ${newName} already means the one declared at ${placeOf(stage, other.getSourceFile().fileName, other.getStart())}`,
    );
  }
  const first = lexical[0]!;
  return first.analysis.checker.resolveName(newName, meaningAt(first), first.node, false) !== undefined;
}

/** True for a variable or a function, whose meaning only a scope decides. A member can be inherited, and a JSX tag depends on its case. */
function isPlainBinding(sites: readonly Site[]): boolean {
  return (
    sites.some(
      ({ analysis, node, side }) =>
        isLexical(analysis, node, side) && analysis.is(node.parent, "FunctionDeclaration", "VariableDeclaration"),
    ) && !sites.some(({ node }) => node.parent.tagName === node)
  );
}

/** With the rename staged, the new name must connect exactly the places that the old one did, and be declared once. */
function assertSameMeaning(
  stage: Stage,
  search: SymbolSearch,
  byFile: Map<string, Renaming[]>,
  newName: string,
  refuse: (cause: string) => TxError,
): void {
  const expected = new Set<string>();
  for (const [file, splices] of byFile) {
    let shift = 0;
    for (const { start, end, text, nameAt } of splices.toSorted((a, b) => a.start - b.start)) {
      expected.add(`${start + shift + nameAt}:${file}`);
      shift += text.length - (end - start);
    }
  }
  const isExpected = ({ file, start }: Site): boolean => expected.has(`${start}:${file}`);
  const barrels = [...search.filesHolding("export")]
    .filter(([, text]) => /\bexport\s*(type\s*)?\*/.test(text))
    .map(([file]) => file);
  const { graph, analysisOf } = search.graph(newName, (a, b) => isExpected(a) === isExpected(b), barrels);
  const renamed = graph.sites.filter(isExpected);
  // A shorthand can have one side renamed, so the search starts from a name that has only one.
  const seed = renamed.find(({ analysis, node }) => !shorthandSeparator(analysis, node));
  const connected = seed ? [...graph.connected(seed)] : renamed;
  const reached = new Set(connected.map(({ file, start }) => `${start}:${file}`));

  const joined = connected.find((site) => !isExpected(site));
  if (joined)
    throw refuse(`the ${newName} at ${placeOf(stage, joined.file, joined.start)} would become the same symbol`);
  const foreign = connected.find(({ declaredOutside }) => declaredOutside !== undefined);
  if (foreign)
    throw refuse(
      `at ${placeOf(stage, foreign.file, foreign.start)} it would join a ${newName} that a library declares`,
    );
  const lost = renamed.find(({ file, start }) => !reached.has(`${start}:${file}`));
  if (lost)
    throw refuse(
      `the ${newName} at ${placeOf(stage, lost.file, lost.start)} would no longer mean the same symbol as the one at ${placeOf(stage, seed!.file, seed!.start)}`,
    );

  const holders = new Set(graph.sites.filter((site) => !isExpected(site)).map(({ file }) => file));
  const declaring = renamed.filter(({ node }) => node.parent.name === node).map(({ file }) => file);
  for (const file of new Set([...declaring, ...(holders.size > 0 ? barrels : [])])) {
    const clash = analysisOf(file)
      .errors(file)
      .find(
        ({ code, start, text }) =>
          CLASH_CODES.has(code) && (text.includes(`'${newName}'`) || stage.open(file).text.startsWith(newName, start)),
      );
    if (clash) throw refuse(`${placeOf(stage, file, clash.start)}: ${clash.text}`);
  }
}

/** The places that may mean the symbol although no compiler can tell. */
function leftoverNotes(
  stage: Stage,
  search: SymbolSearch,
  graph: NameGraph,
  sites: readonly Site[],
  name: string,
): string[] {
  const renamed = new Set(sites);
  const isReachableByKey = sites.some(
    ({ analysis, node, side }) => !isLexical(analysis, node, side) || analysis.is(node.parent, "ImportSpecifier"),
  );
  const unsure = graph.sites
    .filter((site) => site.unresolved && !renamed.has(site))
    .filter(
      ({ analysis, node, side }) =>
        !isLexical(analysis, node, side) &&
        (isReachableByKey || analysis.is(node.parent, "ImportSpecifier", "ExportSpecifier", "BindingElement")),
    );
  const places = [
    ...new Set(unsure.map(({ file, start }) => placeOf(stage, file, start))),
    ...[...search.filesHolding(name, (file) => scriptKindOf(file) === "component").keys()].map((file) =>
      stage.shown(file),
    ),
  ];
  const isMember = ({ analysis, node, side }: Site): boolean =>
    declaresMember(analysis, node) || (side === "left" && analysis.is(node.parent, "ShorthandPropertyAssignment"));
  const fitsByShape = sites.some(
    ({ analysis, node }) =>
      declaresMember(analysis, node) && !analysis.is(node.parent, "EnumMember", "PropertyAssignment"),
  );
  const twins = fitsByShape
    ? graph.sites
        .filter((site) => !renamed.has(site) && isMember(site))
        .map(({ file, start }) => placeOf(stage, file, start))
    : [];
  return [
    ...(places.length > 0
      ? [`${name} was left as it is where no type ties it to the renamed symbol; check ${shortList(places)}`]
      : []),
    ...(twins.length > 0
      ? [
          `other members named ${name} were left: ${shortList(twins)}; --typecheck shows whether one must match the renamed member`,
        ]
      : []),
  ];
}
