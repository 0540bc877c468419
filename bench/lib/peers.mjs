import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { CHECKOUT, npm } from "./installation.mjs";

const BENCH = path.join(CHECKOUT, "bench");
const manifestOf = (folder) => JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
const isInstalled = (folder, version) =>
  fs.existsSync(path.join(folder, "package.json")) && manifestOf(folder).version === version;

/** A file of a package in bench/package.json, which is installed on first use. */
export function peerFile(name, file) {
  const folder = path.join(BENCH, "node_modules", name);
  if (!isInstalled(folder, manifestOf(BENCH).dependencies[name])) {
    console.error("Installing the peers in bench/node_modules");
    // ast-grep's install script puts the native program in place of a Node launcher, whose start would count against it.
    npm(["install", "--no-package-lock", "--ignore-scripts=false"], BENCH);
  }
  return path.join(folder, file);
}

/** ts-morph and tsc are the very copies that txedit uses. */
export const productRequire = createRequire(path.join(CHECKOUT, "package.json"));

/** The compiler itself, without the Node launcher in typescript/bin. */
export function nativeTsc() {
  const manifest = createRequire(productRequire.resolve("typescript/package.json")).resolve(
    `@typescript/typescript-${process.platform}-${process.arch}/package.json`,
  );
  return path.join(path.dirname(manifest), "lib", "tsc");
}
