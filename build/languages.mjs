import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

/** Each folder's grammar.json, with its `id` and `folder`. `Language` in src/language/registry.ts explains the keys. */
export function readLanguages(root) {
  const folders = fs.readdirSync(path.join(root, "grammars"), { withFileTypes: true });
  return folders
    .filter((entry) => entry.isDirectory())
    .map(({ name: id }) => {
      const folder = path.join(root, "grammars", id);
      return { id, folder, ...JSON.parse(fs.readFileSync(path.join(folder, "grammar.json"), "utf8")) };
    });
}

/** The folder of an installed package. Not require.resolve: some export neither a main file nor their package.json. */
export function packageFolder(root, name) {
  const folder = createRequire(path.join(root, "package.json"))
    .resolve.paths(name)
    .map((base) => path.join(base, name))
    .find(fs.existsSync);
  if (!folder) throw new Error(`${name} is not installed: run npm install`);
  return folder;
}

/** Writes ID.wasm and ID.LICENSE. */
export function copyParser(root, target, { id, folder, parser }) {
  const wasm = path.join(packageFolder(root, parser.package), parser.file);
  fs.copyFileSync(wasm, path.join(target, `${id}.wasm`), fs.constants.COPYFILE_FICLONE);
  fs.copyFileSync(path.join(folder, "LICENSE"), path.join(target, `${id}.LICENSE`));
}
