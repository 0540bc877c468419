import type * as Oxc from "oxc-parser";
import { loadPackage } from "../../../base/packages.ts";
import { readSyntaxTree } from "./syntax-tree.ts";

/** Something taken from another module. `names` is [] for the module itself, ["a"] for an export, ["ns", "a"] for a member of one. */
export interface Use {
  readonly specifier: string;
  readonly names: readonly string[];
  readonly offset: number;
}

/** A use that has a name of its own in the file. */
export type Bindings = Map<string, Use>;

/** What one file offers and takes, whether as an ES module or as CommonJS. */
export interface ModuleRecord {
  /** Each exported name, with where it is taken from when the file only passes it on. */
  readonly exports: Map<string, Use | undefined>;
  /** The specifiers whose every export is passed on. */
  readonly stars: string[];
  /** What is imported by name. */
  readonly imports: Use[];
  /** Members read from imported names, such as `ns.a`. It costs a walk of the whole syntax tree. */
  members: () => Use[];
  /** True when the file may export names that are not listed, as `module.exports = make()` does. */
  isOpen: boolean;
  /** False when a syntax error hid the file's contents. */
  readonly isParsed: boolean;
}

const MODULE_FILE = /\.(?:[cm]?[jt]s|[jt]sx)$/;
const COMPONENT_FILE = /\.(?:vue|svelte)$/;
/** The forms that the parser's module record leaves out. */
const NEEDS_SYNTAX_TREE =
  /\brequire\s*\(|\bexports\b|\bimport\s*\(|\bexport\s*(?:=|import\b|(?:type\s*)?\{\s*\}\s*from)/;
export const MODULE_KEYWORD = /\b(?:import|exports?|require)\b/;

export const isModuleFile = (path: string): boolean => MODULE_FILE.test(path);
export const mayImport = (path: string): boolean => MODULE_FILE.test(path) || COMPONENT_FILE.test(path);

/** A component's script blocks, with all else blanked so that offsets stay. */
function scriptsOf(component: string): string {
  return component
    .split(/(?<=<script\b(?:"[^"]*"|[^">])*>)([^]*?)(?=<\/script>)/)
    .map((part, index) => (index % 2 ? part : " ".repeat(part.length)))
    .join("");
}

function parse(path: string, text: string): Oxc.ParseResult {
  const { parseSync } = loadPackage<typeof Oxc>("oxc-parser");
  if (COMPONENT_FILE.test(path)) return parseSync(path, scriptsOf(text), { lang: "ts", sourceType: "module" });
  return parseSync(path, text.toWellFormed(), {
    lang: /\.[cm]?js$/.test(path) ? "jsx" : undefined,
    preserveParens: false,
  });
}

export function readModule(path: string, text: string): ModuleRecord {
  const record: ModuleRecord = {
    exports: new Map(),
    stars: [],
    imports: [],
    members: () => [],
    isOpen: false,
    isParsed: true,
  };
  if (!MODULE_KEYWORD.test(text)) return record;
  const parsed = parse(path, text);
  if (parsed.errors.length > 0 && parsed.program.body.length === 0) return { ...record, isOpen: true, isParsed: false };
  const bindings: Bindings = new Map();
  readImports(parsed.module, record, bindings);
  readExports(parsed.module, record, bindings, text);
  let members = NEEDS_SYNTAX_TREE.test(text) ? readSyntaxTree(parsed.program, record, bindings) : undefined;
  // Parsing again when asked costs less than keeping every importer's tree.
  record.members = () =>
    (members ??= bindings.size === 0 ? [] : readSyntaxTree(parse(path, text).program, record, bindings));
  return record;
}

function readImports({ staticImports }: Oxc.EcmaScriptModule, record: ModuleRecord, bindings: Bindings): void {
  for (const { moduleRequest, entries } of staticImports) {
    const specifier = moduleRequest.value;
    if (entries.length === 0) record.imports.push({ specifier, names: [], offset: moduleRequest.start });
    for (const { importName, localName } of entries) {
      const kind: string = importName.kind;
      const use = {
        specifier,
        names: kind === "Name" ? [importName.name!] : kind === "Default" ? ["default"] : [],
        offset: localName.start,
      };
      record.imports.push(use);
      bindings.set(localName.value, use);
    }
  }
}

function readExports(
  { staticExports, staticImports }: Oxc.EcmaScriptModule,
  record: ModuleRecord,
  bindings: Bindings,
  text: string,
): void {
  const importedAt = new Set(staticImports.map(({ moduleRequest }) => moduleRequest.start));
  for (const { moduleRequest, importName, exportName, localName, start, end } of staticExports.flatMap(
    ({ entries }) => entries,
  )) {
    const name = (exportName.kind as string) === "Default" ? "default" : exportName.name;
    if (!moduleRequest || importedAt.has(moduleRequest.start)) {
      // For `import a from "x"; export { a as b }` the record has no local name, so it is read from the text.
      const local = localName.name ?? /^(?:type\s+(?!as\b))?([^\s/]+)/.exec(text.slice(start, end))?.[1];
      if (name !== null) record.exports.set(name, bindings.get(local ?? ""));
      continue;
    }
    const use = {
      specifier: moduleRequest.value,
      names: importName.name === null ? [] : [importName.name],
      offset: start,
    };
    record.imports.push(use);
    if (name === null) record.stars.push(use.specifier);
    else record.exports.set(name, use);
  }
}
