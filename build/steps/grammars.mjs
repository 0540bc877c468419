import fs from "node:fs";
import path from "node:path";
import { minifySync } from "rolldown/utils";
import { copyParser, packageFolder, readLanguages } from "../languages.mjs";

/**
 * web-tree-sitter starts asynchronously, and tx.outline is a synchronous call. Nothing in its start-up has to wait once it is
 * handed bytes and an instantiateWasm hook, so the copy that ships has the awaits taken out. Each text must stand exactly once.
 */
const WITHOUT_AWAITS = [
  ["return async function(moduleArg = {})", "return function(moduleArg = {})"],
  // A failed start is thrown to the caller. It also rejects two promises that nobody awaits, which would end the process.
  ["var wasmExports = await createWasm();", "var wasmExports; createWasm().catch(() => {});"],
  ["readyPromiseReject = reject;", "readyPromiseReject = () => {};"],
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

/** Writes ID.wasm, ID.scm and ID.LICENSE. */
function copyGrammar(root, target, language) {
  const { id, folder, outline = ["outline.scm"] } = language;
  copyParser(root, target, language);
  const queries = outline.map((file) => fs.readFileSync(path.join(folder, file), "utf8"));
  fs.writeFileSync(path.join(target, `${id}.scm`), queries.join("\n"));
}

/** A language without the keys that only the build reads. JSON leaves out what is undefined. */
function indexEntry(language, languages) {
  const model = languages.find(({ id }) => id === language.patterns?.like);
  const patterns = language.patterns && {
    ...model?.patterns,
    ...language.patterns,
    like: undefined,
    package: undefined,
  };
  const hasGrammar = language.parser && true;
  return { ...language, folder: undefined, parser: undefined, outline: undefined, hasGrammar, patterns };
}

/** Turns the folders of grammars/ into dist/grammars: the parsers, and index.json, which is the registry. */
export default function copyGrammars({ root, dist }) {
  const target = path.join(dist, "grammars");
  fs.mkdirSync(target, { recursive: true });
  writeRuntime(root, target);
  const languages = readLanguages(root);
  for (const language of languages) if (language.parser) copyGrammar(root, target, language);
  const index = languages.map((language) => indexEntry(language, languages));
  fs.writeFileSync(path.join(target, "index.json"), JSON.stringify(index));
}
