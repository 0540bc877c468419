import { posix } from "node:path";
import { type Node as JsonNode, getNodePath, parseTree } from "jsonc-parser";
import type { Splice } from "../../../text/splice.ts";
import type { Layout } from "./layout.ts";
import { textAt } from "./sources.ts";

const PATHS_IN_CONFIG =
  /^(extends|files|include|exclude|references\.\d+\.path|compilerOptions\.(paths|baseUrl|rootDirs|typeRoots))(\.|$)/;
const PATHS_IN_MANIFEST = /^(main|module|types|typings|browser|bin|exports|imports)(\.|$)/;

/** Where a path is after the move. A path that did not move is given back. */
export type Relocate = (path: string) => string;

function stringsOf(node: JsonNode | undefined): JsonNode[] {
  if (node?.type === "string") return [node];
  return (node?.type === "property" ? node.children?.slice(1) : node?.children)?.flatMap(stringsOf) ?? [];
}

/** `to` as a path from `folder`, with the "./" and the final slash of `model`. */
export function pathLike(model: string, folder: string, to: string, needsDot = true): string {
  const relative = posix.relative(folder, to) || ".";
  const dotted = /^\.\.?(\/|$)/.test(relative) || !(needsDot || model.startsWith(".")) ? relative : `./${relative}`;
  return model.endsWith("/") ? `${dotted}/` : dotted;
}

/** The edits that keep each tsconfig and package.json pointing at what it names, by the file's path before the move. */
export function configSplices(layout: Layout, relocate: Relocate): Map<string, Splice[]> {
  const manifests = layout.files
    .filter((file) => file.endsWith("/package.json"))
    .map((file) => ({ file, fields: PATHS_IN_MANIFEST, baseUrl: undefined }));
  const configs = layout.configs.map(({ file, options }) => ({
    file,
    fields: PATHS_IN_CONFIG,
    baseUrl: options.baseUrl,
  }));
  const edits = new Map<string, Splice[]>();
  for (const { file, fields, baseUrl } of [...configs, ...manifests]) {
    const splices = stringsOf(parseTree(textAt(layout.overlay, file) ?? "")).flatMap((node) => {
      const field = getNodePath(node).join(".");
      const value = node.value as string;
      const namesAPackage = /^(extends|imports)/.test(field) && !value.startsWith(".");
      if (!fields.test(field) || namesAPackage || posix.isAbsolute(value) || value.startsWith("$")) return [];
      const usesBaseUrl = field.startsWith("compilerOptions.paths") && baseUrl !== undefined;
      const oldBase = usesBaseUrl ? baseUrl : posix.dirname(file);
      const newBase = usesBaseUrl ? relocate(baseUrl) : posix.dirname(relocate(file));
      const target = relocate(posix.resolve(oldBase, value));
      if (posix.resolve(newBase, value) === target) return [];
      const text = JSON.stringify(pathLike(value, newBase, target, false));
      return [{ start: node.offset, end: node.offset + node.length, text }];
    });
    if (splices.length > 0) edits.set(file, splices);
  }
  return edits;
}
