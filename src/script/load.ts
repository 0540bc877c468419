import Module from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import vm from "node:vm";
import { withRealDisk } from "../base/disk.ts";
import { TxError } from "../base/error.ts";
import { entryFile, loadPackage } from "../base/packages.ts";
import { LineIndex } from "../text/lines.ts";
import type { Tx } from "./api.ts";
import { codeFrame, type ScriptSource } from "./failure.ts";
import type { importModule } from "./import-module.entry.ts";
import type { HookData } from "./module-hooks.entry.ts";
import { stripTypes } from "./strip-types.ts";

export interface LoadedScript extends ScriptSource {
  start(): Promise<unknown>;
}

const LEADING_IMPORT =
  /(?:\s|;|\/\/[^\n]*\n)*import\s+(?!type\b)([\w$]+)?\s*,?\s*(?:\*\s*as\s+([\w$]+)|\{([\w$,\s]*)\})?\s*from\s*["']([\w:/]+)["']/y;
const COMMON_JS = ["require", "module", "exports", "__filename", "__dirname"];

/** `f<T>(x)` is valid JavaScript too, with another meaning. */
function mayHoldTypeArguments(code: string): boolean {
  return code.includes("<") && /(?<!=)>\s*[(`]/.test(code);
}

/**
 * Blanks the opening imports of built-ins and txedit, and gives their bindings as values, so that positions stay as they were.
 * Module hooks cost as much as the rest of a run, and most scripts import nothing else.
 */
function liftImports(
  code: string,
  load: (name: string) => Record<string, unknown>,
): { body: string; bindings: Map<string, () => unknown> } {
  const bindings = new Map<string, () => unknown>();
  let end = 0;
  for (LEADING_IMPORT.lastIndex = 0; ; end = LEADING_IMPORT.lastIndex) {
    const [, whole, namespace, named = "", from] = LEADING_IMPORT.exec(code) ?? [];
    const pairs = named
      .split(",")
      .map((item) => item.trim().split(/\s+as\s+/))
      .filter(([name]) => name !== "");
    if (
      from === undefined ||
      !(from === "txedit" || Module.isBuiltin(from)) ||
      !pairs.every(([name]) => name! in load(from))
    )
      break;
    for (const local of [whole, namespace]) if (local) bindings.set(local, () => load(from));
    for (const [name, local = name] of pairs) bindings.set(local!, () => load(from)[name!]);
  }
  return { body: code.slice(0, end).replace(/[^\n]/g, " ") + code.slice(end), bindings };
}

/** The script as an async function; undefined when it needs to be a real module, or does not parse. */
function asFunction(code: string, file: string, tx: Tx): (() => Promise<unknown>) | undefined {
  if (/\bimport\s*\(/.test(code)) return undefined;
  const [own, project] = [Module.createRequire(file), Module.createRequire(path.join(process.cwd(), "script"))];
  const load = (name: string): Record<string, unknown> => {
    if (name === "txedit") return { tx };
    const isProjects = !Module.isBuiltin(name) && !/^[./]/.test(name) && !resolves(own, name);
    return (isProjects ? project : own)(name) as Record<string, unknown>;
  };
  const { body, bindings } = liftImports(code.replace(/^#!/, "//"), load);
  const module = { exports: {}, filename: file };
  const values = [Object.assign(load, own, { main: module }), module, module.exports, file, path.dirname(file)];
  const given = new Map<string, () => unknown>([
    ...COMMON_JS.map((name, index) => [name, () => values[index]] as const),
    ...bindings,
  ]);
  let compiled: vm.Script;
  try {
    compiled = new vm.Script(
      `(${[...given.keys()].join(", ")}) => async () => {${file.endsWith(".cjs") ? "" : '"use strict";'}\n${body}\n}`,
      { filename: file, lineOffset: -1 },
    );
  } catch {
    return undefined;
  }
  return () =>
    (compiled.runInThisContext({ displayErrors: false }) as (...args: unknown[]) => () => Promise<unknown>)(
      ...[...given.values()].map((value) => value()),
    )();
}

function resolves(require: NodeJS.Require, name: string): boolean {
  try {
    return Boolean(require.resolve(name));
  } catch {
    return false;
  }
}

function asModule(code: string, file: string): () => Promise<unknown> {
  const url = pathToFileURL(file).href;
  const isFree = (name: string): boolean =>
    new RegExp(`\\b${name}\\b`).test(code) &&
    !new RegExp(`\\b(const|let|var|function|import|as)\\s+${name}\\b`).test(code);
  const extras = {
    require: `(await import("node:module")).createRequire(${JSON.stringify(url)})`,
    __filename: JSON.stringify(file),
    __dirname: JSON.stringify(path.dirname(file)),
  };
  // Imports are hoisted, so one at the end gives these names without shifting a line.
  const hoisted = Object.entries(extras)
    .filter(([name]) => isFree(name))
    .map(
      ([name, value]) =>
        `\nimport ${name} from ${JSON.stringify(`data:text/javascript,${encodeURIComponent(`export default ${value}`)}`)};`,
    );
  const data: HookData = {
    url,
    code: code + hoisted.join(""),
    cwdUrl: pathToFileURL(path.join(process.cwd(), "script")).href,
  };
  withRealDisk(() => Module.register(pathToFileURL(entryFile("module-hooks")), { data }));
  return () => loadPackage<{ importModule: typeof importModule }>(entryFile("import-module")).importModule(url);
}

/** Compiles a script in the cheapest way that runs it rightly. `file` need not exist: imports start from there. */
export function loadScript(code: string, file: string, name: string, tx: Tx): LoadedScript {
  const source = { file, name, code };
  const isJavaScript = /\.[cm]?js$/.test(file);
  const plain = isJavaScript || !mayHoldTypeArguments(code) ? asFunction(code, file, tx) : undefined;
  if (plain) return { ...source, stripped: false, start: plain };
  const { code: javaScript, error } = stripTypes(file, code);
  if (error) {
    const frame = codeFrame(name, code, new LineIndex(code).position(error.offset));
    throw new TxError(
      "SCRIPT",
      `the script does not parse: ${error.message}`,
      "Mend that line. Text with backticks, ${…} or backslashes needs no escaping in a payload (see `txedit skill`).",
      { frame },
    );
  }
  if (isJavaScript) return { ...source, stripped: false, start: asModule(code, file) };
  return {
    ...source,
    stripped: true,
    start: asFunction(javaScript.replace(/^export \{\};\s*$(?![^])/m, ""), file, tx) ?? asModule(javaScript, file),
  };
}
