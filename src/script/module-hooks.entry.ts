// Node's hooks for `import`. A newer Node calls them in the script's thread, and an older one in a thread of their own.
import type { LoadHook, ResolveHook } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { disk } from "../base/disk.ts";
import { resolveModule } from "./resolve.ts";
import { javaScriptOf, TYPESCRIPT_FILE } from "./strip-types.ts";

export interface HookData {
  /** Where the run started. */
  folder: string;
  /** The script as JavaScript, when it runs as an ES module. It may have no file. */
  script?: { url: string; code: string };
}

let run: HookData;

export function initialize(data: HookData): void {
  run = data;
}

export const resolve: ResolveHook = (wanted, context, next) => {
  if (wanted === run.script?.url) return { url: wanted, shortCircuit: true };
  const { parentURL } = context;
  return resolveModule(wanted, run.folder, ({ specifier, from }) =>
    next(specifier, { ...context, parentURL: from ? pathToFileURL(from).href : parentURL }),
  );
};

export const load: LoadHook = (url, context, next) => {
  if (url === run.script?.url) return { format: "module", source: run.script.code, shortCircuit: true };
  const file = url.startsWith("file:") ? fileURLToPath(url) : "";
  if (!TYPESCRIPT_FILE.test(file)) return next(url, context);
  return { format: "module", source: javaScriptOf(file, disk.readFileSync(file, "utf8")), shortCircuit: true };
};
