// How the bundle is cut into files. Loading is most of the time that a small edit takes, and it grows with both the
// number of files and their size. So the code that common commands run is in a few chunks, with little else in them.
import path from "node:path";

/**
 * Each of these chunks holds a module and all that it imports, apart from rare code and what a chunk above it holds.
 * The bundler cuts up the rest by itself.
 */
const COMMON = {
  start: ["store/location", "base/terminal", "base/heap", "base/collections", "tree/unreachable"],
  hook: ["agents/hook"],
  store: ["workspace/workspace", "workspace/upkeep/auto-gc", "tree/git-state"],
  command: ["cli/main"],
  review: ["cli/edit-outcome", "workspace/result", "workspace/selection", "checks/review", "checks/file-marks"],
  stage: ["workspace/edit/actions"],
  script: ["workspace/edit/run-script"],
  landing: ["workspace/land/landing"],
  snapshot: ["workspace/history/capture"],
};

/** What common code imports, but a small edit does not call. */
const RARE = {
  patch: /^src\/patch\/(?!model)/,
  pattern: /^src\/language\/pattern\//,
  keys: /^src\/language\/data\/(?!.*(-check|-duplicates|entry)\.ts)/,
  gate: /^src\/language\/(gate\/(?!choose|verdict|templates|problems)|python\/(check|compile|newer)|js\/component-check|data\/)/,
  symbols: /^src\/language\/(outline\/|symbol-)/,
  misses: /^src\/stage\/(difference|nearby-files|nearest-text)/,
  "indexed-text": /^src\/text\/indexed-text/,
  brief: /^src\/workspace\/brief\//,
  hunks: /^src\/(change\/file-hunks|store\/progress)/,
  write: /^src\/land\/(write-tree|replace|disk-view)/,
  merge: /^src\/(merge\/(?!.*entry)|stage\/(merge-scope|similar-moves)|land\/certainty)/,
  ignore: /^src\/tree\/(ignore|git-config|git-index|path-list)/,
  programs: /^src\/base\/(programs|channels|search-path|temporary)/,
  inspect: /^src\/workspace\/history\/inspect/,
  glob: /^(node_modules\/picomatch\/|src\/tree\/glob-matcher)/,
  diff: /^node_modules\/diff\//,
  jsonc: /^node_modules\/jsonc-parser\//,
};

const rareChunkOf = (file) => Object.keys(RARE).find((name) => RARE[name].test(file));

/** The bundler's `codeSplitting` option. */
export function chunkGroups(root) {
  const fileOf = (id) => id.slice(root.length + 1).replaceAll("\\", "/");
  const common = new Map();
  const claim = (name, id, context) => {
    if (common.has(id) || !id.startsWith(root) || rareChunkOf(fileOf(id))) return;
    common.set(id, name);
    for (const imported of context.getModuleInfo(id).importedIds) claim(name, imported, context);
  };
  const name = (id, context) => {
    if (common.size === 0)
      for (const [chunk, files] of Object.entries(COMMON))
        for (const file of files) claim(chunk, path.join(root, "src", `${file}.ts`), context);
    return id.endsWith(".entry.ts") ? undefined : (common.get(id) ?? rareChunkOf(fileOf(id)));
  };
  return { includeDependenciesRecursively: false, groups: [{ debugName: "by use", name }] };
}

/** Stands in for a chunk's exports. The first look at it loads them, and they then become its prototype. */
function onFirstUse(load) {
  const get = (_, name) => {
    const exported = load();
    if (!(name in exported)) throw new Error(`${name} is used while its chunk is still loading; see build/chunks.mjs`);
    return Object.setPrototypeOf(standIn, exported)[name];
  };
  const standIn = Object.create(new Proxy({}, { get }));
  return standIn;
}

/** Makes a chunk load another only when it uses something of it. So no module may be imported just for its effects. */
export const loadOnFirstUse = {
  name: "load-on-first-use",
  renderChunk(code) {
    const lazy = code
      .replace(/^require\("\.\/chunk-.*"\);\n/gm, "")
      .replace(/^(const \S+) = (require\("\.\/chunk-.*"\));$/gm, "$1 = onFirstUse(() => $2);");
    return `${lazy}\n${onFirstUse}\n`;
  },
};

/** The bundler's own interop copies every export of a built-in into each chunk that imports it, at every start. */
export const lightInterop = {
  name: "light-interop",
  renderChunk: (code) =>
    code.replace(/^(node_\w+) = (?:\w+\.)?__toESM\(\1, 1\);$/gm, "$1 = { __proto__: $1, default: $1 };"),
};
