import type * as Oxc from "oxc-transform";
import { loadNativeBinding } from "../../base/packages.ts";
import type { Job } from "./oxc.ts";

export interface Transformed {
  code: string;
  /** The code is printed afresh, so positions in it need this source map. */
  map?: object;
  /** The first syntax error, with its offset in the source. */
  error?: { message: string; offset: number };
}

/** TypeScript to JavaScript. It is a job because oxc's transformer recurses as its parser does. */
export const transformJob: Job<Transformed> = {
  name: "transform",
  run({ text, readings }) {
    const oxc = loadNativeBinding<typeof Oxc>("oxc-transform", "@oxc-transform/binding-");
    const { code, map, errors } = oxc.transformSync("file", text, {
      lang: readings[0]!.lang,
      sourceType: "module",
      sourcemap: true,
      target: "node20",
    });
    const first = errors.find(({ severity }) => severity === "Error");
    if (!first) return { code, map };
    // oxc counts bytes.
    const offset = Buffer.from(text).toString("utf8", 0, first.labels[0]?.start ?? 0).length;
    return { code, error: { message: first.message, offset } };
  },
};
