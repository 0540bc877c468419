import type * as Oxc from "oxc-transform";
import { loadPackage } from "../base/packages.ts";

export const TYPESCRIPT_FILE = /\.[cm]?tsx?$/;

export interface Stripped {
  code: string;
  map?: object;
  /** The first syntax error, with its offset in the source. */
  error?: { message: string; offset: number };
}

/** TypeScript to JavaScript. The code is printed afresh, so positions in it need the map. */
export function stripTypes(file: string, source: string, withMap = false): Stripped {
  const { code, map, errors } = loadPackage<typeof Oxc>("oxc-transform").transformSync(file, source, {
    lang: file.endsWith("x") ? "tsx" : "ts",
    sourceType: "module",
    sourcemap: withMap,
    target: "node20",
  });
  const first = errors.find(({ severity }) => severity === "Error");
  if (!first) return { code, map };
  // oxc counts bytes.
  const offset = Buffer.from(source)
    .subarray(0, first.labels[0]?.start ?? 0)
    .toString().length;
  return { code, error: { message: first.message, offset } };
}
