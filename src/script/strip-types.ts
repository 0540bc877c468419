import path from "node:path";
import { pathToFileURL } from "node:url";
import type * as TsMorph from "ts-morph";
import { TxError } from "../base/error.ts";
import { loadPackage } from "../base/packages.ts";
import { runJob } from "../language/js/oxc.ts";
import { type Transformed, transformJob } from "../language/js/transform.ts";
import { LineIndex } from "../text/lines.ts";

export const TYPESCRIPT_FILE = /\.[cm]?tsx?$/;
/** oxc adds this where it has removed the last import. It would keep the code from running as CommonJS. */
const EMPTY_EXPORT = /(?<=^|\n)export \{\};\s*$/;

/** The source maps of the files that were turned into CommonJS. */
const commonJsMaps = new Map<string, object>();

export function stripTypes(file: string, text: string): Transformed {
  const [stripped] = runJob(transformJob, [{ text, readings: [{ lang: file.endsWith("x") ? "tsx" : "ts" }] }]);
  if (stripped) return { ...stripped, code: stripped.code.replace(EMPTY_EXPORT, "") };
  const hint = "Flatten that code, or give the data as a payload.";
  throw new TxError("LIMIT", `${path.basename(file)} nests too deeply, or is too large, to be read`, hint);
}

/** The JavaScript of a TypeScript file that a script loads. */
export function javaScriptOf(file: string, source: string): string {
  const { code, error } = stripTypes(file, source);
  if (!error) return code;
  const { line, column } = new LineIndex(source).position(error.offset);
  throw new SyntaxError(`${file}:${line}:${column}: ${error.message}`);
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
