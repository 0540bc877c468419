import { TxError } from "../../../base/error.ts";
import type { Stage } from "../../../stage/stage.ts";
import { isDeclaration, isJavaScript, isSource } from "../file-kinds.ts";
import { assertUnambiguous, type Candidate } from "../../symbol-name.ts";
import { placesMeant, type SymbolRequest, wordOffsets } from "../../symbol-request.ts";
import { type Analysis, nativeAnalysis } from "./analysis.ts";
import { sourceRedirects } from "./redirects.ts";
import { classicAnalysis } from "./classic.ts";
import { Layout } from "./layout.ts";
import { NameGraph, type Site } from "./name-graph.ts";
import type { NativeCompiler } from "./native.ts";
import { searchingOptions } from "./options.ts";
import { compilerPath, isInstalled, textAt } from "./sources.ts";
import { declaredSide, dottedName } from "./syntax-roles.ts";

/** A file that can declare globals, or add to other modules, bears on files that never import it. */
const REACHES_UNASKED = /\bdeclare\s+(global|module)\b/;
const IS_MODULE = /^\s*(import|export)\b|\brequire\(|\bexports\b/m;

/** TypeScript 7 no longer reads constructor functions and prototype assignments as classes. */
function declaresOldStyleMember(text: string, name: string): boolean {
  const word = name.replaceAll("$", "\\$");
  const holds = (pattern: string): boolean => new RegExp(pattern).test(text);
  return (
    holds(`\\.prototype\\.${word}\\s*=[^=]`) ||
    (holds("\\.prototype\\s*=\\s*\\{") && holds(`\\b${word}\\s*[:(]`)) ||
    (holds(`\\bthis\\.${word}\\s*=[^=]`) &&
      holds("\\bfunction\\s+[A-Z]|\\b[A-Z]\\w*\\s*=\\s*function\\b|\\.prototype\\b"))
  );
}

/** Finds what a name means across all of a tree's TypeScript and JavaScript. */
export class SymbolSearch {
  readonly layout: Layout;
  readonly #stage: Stage;
  readonly #compiler: NativeCompiler;
  readonly #request: SymbolRequest;
  readonly #file: string;
  #isClassic: boolean | undefined;

  constructor(stage: Stage, compiler: NativeCompiler, request: SymbolRequest) {
    this.#stage = stage;
    this.#compiler = compiler;
    this.#request = request;
    this.#file = compilerPath(request.source.file);
    if (isInstalled(compilerPath(stage.project.root), this.#file)) {
      throw new TxError(
        "OUTSIDE_ROOT",
        `${request.source.path} is not one of the project's own sources`,
        "Name a file of the project that uses the symbol.",
      );
    }
    this.layout = new Layout(stage.overlay, compiler, [this.#file]);
  }

  /** The staged text of each file that holds the word. */
  filesHolding(word: string): Map<string, string> {
    const texts = new Map<string, string>();
    for (const file of this.layout.files.filter(isSource)) {
      const { entry } = this.#stage.overlay.locate(file, false);
      if (entry.kind !== "file" || entry.content.isBinary) continue;
      // Only a declared legacy encoding reads differently through the stage, and only where the bytes are not ASCII.
      const text = entry.content.decoded.encoding.name === "unknown" ? this.#stage.open(file).text : entry.content.text;
      if (wordOffsets(text, word).length > 0) texts.set(file, text);
    }
    return texts;
  }

  /** The graph of a name in the staged text. `alsoLoad` are files to compile although they lack the name. */
  graph(
    name: string,
    mayTie?: (a: Site, b: Site) => boolean,
    alsoLoad: readonly string[] = [],
  ): { graph: NameGraph; analysisOf: (file: string) => Analysis } {
    const { layout } = this;
    const texts = this.filesHolding(name);
    const asked = new Set([...texts.keys(), ...alsoLoad]);
    const groups = [...new Set([...asked].map((file) => layout.groupOf(file)!))];
    const isRoot = (file: string): boolean => {
      const text = textAt(layout.overlay, file) ?? "";
      return asked.has(file) || isDeclaration(file) || REACHES_UNASKED.test(text) || !IS_MODULE.test(text);
    };
    const requests = groups.map(({ config, files }) => ({
      rootFiles: files.filter(isRoot),
      options: searchingOptions(layout, config),
    }));
    // The compiler is handed the very text that the splices will address.
    const redirects = sourceRedirects(layout);
    const virtual = { ...redirects, files: new Map([...texts, ...redirects.files]) };
    // Decided once, so that the check after a rename is made by the compiler that found its places.
    this.#isClassic ??=
      isJavaScript(this.#file) &&
      [...texts].some(([file, text]) => isJavaScript(file) && declaresOldStyleMember(text, name));
    const analyses = this.#isClassic
      ? requests.map((request) => classicAnalysis(layout.overlay, request, virtual))
      : this.#compiler.programs(requests, virtual).map((program) => nativeAnalysis(program, layout.root));
    const analysisOf = (file: string): Analysis => analyses[groups.indexOf(layout.groupOf(file)!)]!;
    const files = new Map(
      [...texts]
        .filter(([file]) => !redirects.files.has(file))
        .map(([file, text]) => [file, { text, analysis: analysisOf(file) }]),
    );
    return { graph: new NameGraph(name, files, mayTie), analysisOf };
  }

  /** The sites of the one symbol that the request names. */
  find(): { sites: Site[]; graph: NameGraph } {
    const { name, dotted } = this.#request;
    const { graph } = this.graph(name);
    const own = graph.sites.filter(({ file }) => file === this.#file).sort((a, b) => a.start - b.start);
    const candidates = own.flatMap((site) => {
      const { analysis, node, side, start } = site;
      const declares = side === declaredSide(analysis, node) ? dottedName(analysis, node) : undefined;
      // A shorthand stands for its value, unless a dotted name asks for its key, which is its left side.
      const isWanted = side === "left" ? declares && dotted !== name : declares || !site.unresolved;
      return isWanted ? [{ site, start, end: start + name.length, declares }] : [];
    });
    const symbols: (Candidate & { sites: Set<Site> })[] = [];
    for (const candidate of placesMeant(this.#request, candidates)) {
      if (!symbols.some(({ sites }) => sites.has(candidate.site)))
        symbols.push({ ...candidate, sites: graph.connected(candidate.site) });
    }
    assertUnambiguous(this.#request, symbols);
    return { sites: [...symbols[0]!.sites], graph };
  }
}
