import { posix } from "node:path";
import { isDeclaration, isSource } from "../file-kinds.ts";
import { type Config, type Layout, outputFolders } from "./layout.ts";
import { foldersAbove, isBelow, jsonAt, textAt } from "./sources.ts";

const EXTENSION = /(\.d)?\.([cm]?)[jt]sx?$/;
const BUNDLED_ENTRY = /^(?:\.\/)?(?:dist|lib|build|out)\/(?:(?:esm?|cjs|types)\/)?(.+?)(?:\.d)?\.[cm]?[jt]s$/;
const EXPORTS_DEFAULT = /\bexport\s+default\b|\bexport\s*(?:type\s*)?\{[^}]*\bdefault\s*[,}]/;

const declarationFor = (file: string): string => file.replace(EXTENSION, ".d.$2ts");

/** Every string in a package.json value such as `exports`. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

function sourceFolder(layout: Layout, config: Config, sources: readonly string[]): string {
  const own = posix.dirname(config.file);
  const common = [...foldersAbove(layout.root, sources[0] ?? own)].find((folder) =>
    sources.every((file) => isBelow(folder, file)),
  );
  return config.options.rootDir ?? (config.options.composite ? own : (common ?? own));
}

/** The declaration file that each source is built into, by the configs or by a bundled package's entries. */
export function sourcesByOutput(layout: Layout): Map<string, string> {
  const sources = new Map<string, string>();
  const known = new Set(layout.files);
  for (const folder of layout.packages.values()) {
    const { exports, types, typings, main, module } = jsonAt(layout.overlay, `${folder}/package.json`);
    for (const entry of stringsIn([exports, types, typings, main, module])) {
      const stem = BUNDLED_ENTRY.exec(entry)?.[1];
      const source =
        stem &&
        [".ts", ".tsx", ".mts", "/index.ts"]
          .map((ending) => `${folder}/src/${stem}${ending}`)
          .find((file) => known.has(file));
      if (source) sources.set(declarationFor(posix.join(folder, entry)), source);
    }
  }
  for (const config of layout.configs) {
    const inputs = [...config.fileNames].filter((file) => isSource(file) && !isDeclaration(file));
    const from = sourceFolder(layout, config, inputs);
    for (const output of outputFolders(config)) {
      for (const file of inputs)
        if (isBelow(from, file)) sources.set(declarationFor(output + file.slice(from.length)), file);
    }
  }
  return sources;
}

/** A declaration file that stands for its source. */
export function forwarder(layout: Layout, output: string, source: string): string {
  const specifier = JSON.stringify(`./${posix.relative(posix.dirname(output), source).replace(EXTENSION, ".$2js")}`);
  const text = textAt(layout.overlay, source) ?? "";
  if (/^export\s*=/m.test(text)) return `import source = require(${specifier});\nexport = source;\n`;
  return `export * from ${specifier};\n${EXPORTS_DEFAULT.test(text) ? `export { default } from ${specifier};\n` : ""}`;
}
