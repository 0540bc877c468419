import path from "node:path";
import { pathToFileURL } from "node:url";
import type * as Oxc from "oxc-transform";
import type * as TsMorph from "ts-morph";
import { loadNativeBinding, loadPackage } from "../base/packages.ts";
import { LineIndex, type Position } from "../text/lines.ts";

export const TYPESCRIPT_FILE = /\.[cm]?tsx?$/;
/** oxc adds this where it has removed the last import. It would keep the code from running as CommonJS. */
const EMPTY_EXPORT = /(?<=^|\n)export \{\};\s*$/;

export interface Stripped {
  code: string;
  map?: object;
  /** The first syntax error. */
  error?: { message: string; position: Position };
}

/** The source maps of the files that were turned into CommonJS. */
const commonJsMaps = new Map<string, object>();

/** TypeScript to JavaScript. The code is printed afresh, so positions in it need the map. */
export function stripTypes(file: string, source: string): Stripped {
  const oxc = loadNativeBinding<typeof Oxc>("oxc-transform", "@oxc-transform/binding-");
  const { code, map, errors } = oxc.transformSync(file, source, {
    lang: file.endsWith("x") ? "tsx" : "ts",
    sourceType: "module",
    sourcemap: true,
    target: "node20",
  });
  const first = errors.find(({ severity }) => severity === "Error");
  if (!first) return { code: code.replace(EMPTY_EXPORT, ""), map };
  // oxc counts bytes.
  const before = Buffer.from(source).toString("utf8", 0, first.labels[0]?.start ?? 0);
  return { code, error: { message: first.message, position: new LineIndex(source).position(before.length) } };
}

/** The JavaScript of a TypeScript file that a script loads. */
export function javaScriptOf(file: string, source: string): string {
  const { code, error } = stripTypes(file, source);
  if (error) throw new SyntaxError(`${file}:${error.position.line}:${error.position.column}: ${error.message}`);
  return code;
}

/** Only TypeScript's own compiler can do this, and it is slow to load. */
export function toCommonJs(file: string, source: string): string {
  const { ts } = loadPackage<typeof TsMorph>("ts-morph");
  const meta = JSON.stringify({ url: pathToFileURL(file).href, filename: file, dirname: path.dirname(file) });
  const spellOutMeta = <T extends TsMorph.ts.Node>(node: T): T =>
    ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword
      ? (ts.factory.createIdentifier(`(${meta})`) as never)
      : ts.visitEachChild(node, spellOutMeta, undefined);
  const { outputText, sourceMapText } = ts.transpileModule(source, {
    fileName: file.replace(/\.mts$/, ".ts"),
    compilerOptions: { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2023, sourceMap: true },
    transformers: { before: [() => spellOutMeta] },
  });
  commonJsMaps.set(file, JSON.parse(sourceMapText!) as object);
  return outputText;
}

export function sourceMapOf(file: string, source: string): object | undefined {
  return commonJsMaps.get(file) ?? stripTypes(file, source).map;
}
