// What a specifier means in a script and in all that it loads. `import`, `import()` and `require` all ask here.
import path from "node:path";
import { errorCode } from "../base/error.ts";
import { entryFile } from "../base/packages.ts";

/** A question for Node's own resolver. */
export interface Request {
  specifier: string;
  /** The file to resolve from, in place of the one that asked. */
  from?: string;
}

const TXEDIT = ["txedit", "txedit/global"];
/** txedit has its own copy, for a project that has none. */
const SHARED_PACKAGES = ["ts-morph"];
const ENDINGS = [".ts", ".tsx", ".js", "/index.ts", "/index.tsx", "/index.js"];
const NOT_FOUND = ["MODULE_NOT_FOUND", "ERR_MODULE_NOT_FOUND", "ERR_UNSUPPORTED_DIR_IMPORT"];

/** All that a specifier may mean, in order: itself, then TypeScript's names for a file or a package from elsewhere. */
function meaningsOf(specifier: string, folder: string): Request[] {
  const ownFile = entryFile("script-exports");
  if (TXEDIT.includes(specifier)) return [{ specifier: `./${path.basename(ownFile)}`, from: ownFile }];
  if (/^(\.|file:)/.test(specifier) || path.isAbsolute(specifier)) {
    const asTypeScript = specifier.replace(/\.([cm]?)js(x?)$/, ".$1ts$2");
    return [specifier, asTypeScript, ...ENDINGS.map((ending) => specifier + ending)].map((specifier) => ({
      specifier,
    }));
  }
  const ownCopy = SHARED_PACKAGES.includes(specifier) ? [{ specifier, from: ownFile }] : [];
  return [{ specifier }, { specifier, from: path.join(folder, "script") }, ...ownCopy];
}

/**
 * Gives the first answer of `ask`, which is Node's resolver and may be asynchronous. `folder` is where the run
 * started: its packages can be imported wherever the script itself lives.
 */
export function resolveModule<T>(specifier: string, folder: string, ask: (request: Request) => T): T {
  const attempt = ([request, ...others]: Request[]): T => {
    // Asked once more, Node says in its own words that the specifier, as written, was not found.
    if (!request) return ask({ specifier });
    const attemptOthers = (error: unknown): T => {
      if (NOT_FOUND.includes(errorCode(error) ?? "")) return attempt(others);
      throw error;
    };
    try {
      const answer = ask(request);
      return answer instanceof Promise ? (answer.catch(attemptOthers) as T) : answer;
    } catch (error) {
      return attemptOthers(error);
    }
  };
  return attempt(meaningsOf(specifier, folder));
}
