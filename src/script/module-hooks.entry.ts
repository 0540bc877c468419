// Node's module hooks for a script that imports packages or local files. They run in a thread of their own, on the real disk.
import fs from "node:fs";
import type { InitializeHook, LoadHook, ResolveHook } from "node:module";
import { fileURLToPath } from "node:url";
import { errorCode } from "../base/error.ts";
import { LineIndex } from "../text/lines.ts";
import { stripTypes, TYPESCRIPT_FILE } from "./strip-types.ts";

export interface HookData {
  url: string;
  /** The script, as JavaScript. */
  code: string;
  /** The current folder, whose packages a script may import wherever it lives itself. */
  cwdUrl: string;
}

const TX_MODULE = "txedit:script";
const NOT_FOUND = ["ERR_MODULE_NOT_FOUND", "ERR_UNSUPPORTED_DIR_IMPORT"];
/** txedit has its own copy, for a project that has none. */
const SHARED_PACKAGES = ["ts-morph"];

let script: HookData;

export const initialize: InitializeHook<HookData> = (data) => void (script = data);

/** What else a specifier may mean: TypeScript's ways to name a file, or a package that is installed elsewhere. */
function alternatives(
  specifier: string,
  parentURL: string | undefined,
): { specifier: string; parentURL: string | undefined }[] {
  if (!/^(\.|\/|file:)/.test(specifier))
    return [script.cwdUrl, ...(SHARED_PACKAGES.includes(specifier) ? [import.meta.url] : [])].map((url) => ({
      specifier,
      parentURL: url,
    }));
  const spellings = [
    specifier.replace(/\.([cm]?)js(x?)$/, ".$1ts$2"),
    ...[".ts", ".tsx", ".js", "/index.ts", "/index.js"].map((ending) => specifier + ending),
  ];
  return spellings.map((spelling) => ({ specifier: spelling, parentURL }));
}

export const resolve: ResolveHook = async (specifier, context, next) => {
  if (specifier === script.url) return { url: script.url, shortCircuit: true };
  if (specifier === "txedit" || specifier === "txedit/global") return { url: TX_MODULE, shortCircuit: true };
  const { parentURL } = context;
  try {
    return await next(specifier, context);
  } catch (error) {
    if (!NOT_FOUND.includes(errorCode(error) ?? "")) throw error;
    for (const other of alternatives(specifier, parentURL)) {
      const found = await Promise.resolve(next(other.specifier, { ...context, parentURL: other.parentURL })).catch(
        () => undefined,
      );
      if (found) return found;
    }
    throw error;
  }
};

export const load: LoadHook = (url, context, next) => {
  if (url === script.url) return { format: "module", source: script.code, shortCircuit: true };
  if (url === TX_MODULE)
    return { format: "module", source: "export const { tx } = globalThis; export default { tx };", shortCircuit: true };
  if (!url.startsWith("file:") || !TYPESCRIPT_FILE.test(fileURLToPath(url))) return next(url, context);
  const file = fileURLToPath(url);
  const source = fs.readFileSync(file, "utf8");
  const { code, error } = stripTypes(file, source);
  if (!error) return { format: "module", source: code, shortCircuit: true };
  const { line, column } = new LineIndex(source).position(error.offset);
  throw new SyntaxError(`${file}:${line}:${column}: ${error.message}`);
};
