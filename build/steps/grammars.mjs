import fs from "node:fs";
import path from "node:path";
import { createRequire } from "node:module";
import { minifySync } from "rolldown/utils";

/**
 * web-tree-sitter starts asynchronously, and tx.outline is a synchronous call. Nothing in its start-up has to wait once it is
 * handed bytes and an instantiateWasm hook, so the copy that ships has the awaits taken out. Each text must stand exactly once.
 */
const WITHOUT_AWAITS = [
  ["return async function(moduleArg = {})", "return function(moduleArg = {})"],
  ["var wasmExports = await createWasm();", "var wasmExports; createWasm();"],
  ["moduleRtn = readyPromise;", "moduleRtn = Module;"],
  ["async function initializeBinding(", "function initializeBinding("],
  ["Module2 = await (0,", "Module2 = (0,"],
  ["static async init(", "static init("],
  ["setModule(await initializeBinding(", "setModule(initializeBinding("],
  ["static async load(", "static load("],
  ['await import("fs/promises")', 'require("fs/promises")'],
  [
    "await C.loadWebAssemblyModule(await bytes, { loadAsync: true })",
    "C.loadWebAssemblyModule(input, { loadAsync: false })",
  ],
];

/** The folder of an installed package. Not require.resolve: some export neither a main file nor their package.json. */
function packageFolder(root, name) {
  const folder = createRequire(path.join(root, "package.json"))
    .resolve.paths(name)
    .map((base) => path.join(base, name))
    .find(fs.existsSync);
  if (!folder) throw new Error(`${name} is not installed: run npm install`);
  return folder;
}

function writeRuntime(root, target) {
  const folder = packageFolder(root, "web-tree-sitter");
  let source = fs.readFileSync(path.join(folder, "tree-sitter.cjs"), "utf8");
  for (const [old, fresh] of WITHOUT_AWAITS) {
    if (source.split(old).length !== 2)
      throw new Error(`web-tree-sitter has changed: "${old}" does not stand exactly once in tree-sitter.cjs`);
    source = source.replace(old, () => fresh);
  }
  // Names are kept because the runtime evals snippets that refer to them.
  const { code, errors } = minifySync("runtime.cjs", source, { compress: false, mangle: false });
  if (errors.length > 0) throw new Error(`the synchronous web-tree-sitter does not parse: ${errors[0].message}`);
  fs.writeFileSync(path.join(target, "runtime.cjs"), code);
  fs.copyFileSync(path.join(folder, "tree-sitter.wasm"), path.join(target, "runtime.wasm"));
  fs.copyFileSync(path.join(folder, "LICENSE"), path.join(target, "runtime.LICENSE"));
}

/** Turns each folder of grammars/ into NAME.wasm, NAME.scm and NAME.LICENSE in dist/grammars, and one entry of index.json. */
export default function copyGrammars({ root, dist }) {
  const target = path.join(dist, "grammars");
  fs.mkdirSync(target, { recursive: true });
  writeRuntime(root, target);
  const folders = fs
    .readdirSync(path.join(root, "grammars"), { withFileTypes: true })
    .filter((entry) => entry.isDirectory());
  const index = folders.map(({ name: id }) => {
    const folder = path.join(root, "grammars", id);
    const {
      parser,
      outline = ["outline.scm"],
      ...grammar
    } = JSON.parse(fs.readFileSync(path.join(folder, "grammar.json"), "utf8"));
    fs.copyFileSync(
      path.join(packageFolder(root, parser.package), parser.file),
      path.join(target, `${id}.wasm`),
      fs.constants.COPYFILE_FICLONE,
    );
    fs.copyFileSync(path.join(folder, "LICENSE"), path.join(target, `${id}.LICENSE`));
    fs.writeFileSync(
      path.join(target, `${id}.scm`),
      outline.map((file) => fs.readFileSync(path.join(folder, file), "utf8")).join("\n"),
    );
    return { id, ...grammar };
  });
  fs.writeFileSync(path.join(target, "index.json"), JSON.stringify(index));
}
