import Module from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import vm from "node:vm";
import { TxError } from "../base/error.ts";
import { LineIndex } from "../text/lines.ts";
import { hintForPython, codeFrame, type ScriptSource } from "./failure.ts";
import { DYNAMIC_IMPORT, evaluateAsMain, hookImports } from "./node-loaders.ts";
import { stripTypes } from "./strip-types.ts";

export interface LoadedScript extends ScriptSource {
  start(): Promise<unknown>;
}

type Compiled = Pick<LoadedScript, "start" | "addedColumns">;

const LEADING_IMPORT =
  /(?:\s|;|\/\/[^\n]*\n)*import\s+(?!type\b)([\w$]+)?\s*,?\s*(?:\*\s*as\s+([\w$]+)|\{([\w$,\s]*)\})?\s*from\s*["']([\w:/]+)["']/gy;

/** `f<T>(x)` is valid JavaScript too, with another meaning. */
function mayHoldTypeArguments(code: string): boolean {
  return code.includes("<") && /(?<!=)>\s*[(`]/.test(code);
}

/**
 * Blanks the opening imports of built-ins and txedit, so that positions stay as they were, and gives their bindings
 * as values. Most scripts import nothing else, and so need not be modules.
 */
function liftImports(code: string, file: string): { body: string; bindings: Map<string, unknown> } {
  const bindings = new Map<string, unknown>();
  let end = 0;
  for (const [statement, whole, namespace, named = "", from] of code.matchAll(LEADING_IMPORT)) {
    if (from !== "txedit" && !Module.isBuiltin(from!)) break;
    const exported = Module.createRequire(file)(from!) as Record<string, unknown>;
    const pairs = Array.from(named.matchAll(/([\w$]+)(?:\s+as\s+([\w$]+))?/g));
    if (!pairs.every(([, name]) => name! in exported)) break;
    for (const local of [whole, namespace]) if (local) bindings.set(local, exported);
    for (const [, name, local = name] of pairs) bindings.set(local!, exported[name!]);
    end += statement.length;
  }
  return { body: code.slice(0, end).replace(/[^\n]/g, " ") + code.slice(end), bindings };
}

/** The script as an async function in CommonJS; undefined for an ES module, or one that does not parse. */
function asCommonJs(code: string, file: string): Compiled | undefined {
  const { body, bindings } = liftImports(code.replace(/^#!/, "//"), file);
  const directive = file.endsWith(".cjs") ? "" : '"use strict";';
  const opening = `return (${[...bindings.keys()].join(", ")}) => async () => {${directive}`;
  const wrapped = `${opening}${body}\n}`;
  try {
    // Node's loader would print a warning where this only throws.
    vm.compileFunction(wrapped);
  } catch {
    return undefined;
  }
  if (DYNAMIC_IMPORT.test(body)) hookImports({ folder: process.cwd() });
  const withBindings = evaluateAsMain(wrapped, file) as (...values: unknown[]) => Compiled["start"];
  return { start: withBindings(...bindings.values()), addedColumns: opening.length };
}

/** Imports that give a module the CommonJS names that it uses. Being hoisted, they can follow its last line. */
function commonJsNames(code: string, file: string): string[] {
  const isFree = (name: string): boolean =>
    new RegExp(`\\b${name}\\b`).test(code) &&
    !new RegExp(`\\b(const|let|var|function|import|as)\\s+${name}\\b`).test(code);
  const values = {
    require: `process.getBuiltinModule("module").createRequire(${JSON.stringify(file)})`,
    __filename: JSON.stringify(file),
    __dirname: JSON.stringify(path.dirname(file)),
  };
  return Object.entries(values)
    .filter(([name]) => isFree(name))
    .map(([name, value]) => `import ${name} from "data:text/javascript,export default ${encodeURIComponent(value)}";`);
}

function asModule(code: string, file: string): Compiled {
  const url = pathToFileURL(file).href;
  hookImports({ folder: process.cwd(), script: { url, code: [code, ...commonJsNames(code, file)].join("\n") } });
  // import() does not work in our own code, which came through the launcher's cache.
  return { start: evaluateAsMain(`return () => import(${JSON.stringify(url)})`, file) as Compiled["start"] };
}

/** Compiles a script in the cheapest way that runs it rightly. `file` need not exist: imports start from there. */
export function loadScript(code: string, file: string, name: string): LoadedScript {
  const source = { file, name, code };
  const isJavaScript = /\.[cm]?js$/.test(file);
  const plain = isJavaScript || !mayHoldTypeArguments(code) ? asCommonJs(code, file) : undefined;
  if (plain) return { ...source, ...plain, stripped: false };
  const { code: javaScript, error } = stripTypes(file, code);
  if (error) {
    throw new TxError(
      "SCRIPT",
      `the script does not parse: ${error.message}`,
      hintForPython(code) ??
        "Mend that line. Text with backticks, ${…} or backslashes needs no escaping in a payload (see `txedit skill script`).",
      { frame: codeFrame(name, code, new LineIndex(code).position(error.offset)) },
    );
  }
  if (isJavaScript) return { ...source, ...asModule(code, file), stripped: false };
  return { ...source, ...(asCommonJs(javaScript, file) ?? asModule(javaScript, file)), stripped: true };
}
