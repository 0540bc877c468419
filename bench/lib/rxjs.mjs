import fs from "node:fs";
import path from "node:path";
import { peerFile } from "./peers.mjs";

export const DEFINITION = "src/copy0/internal/util/isFunction.ts";
// rxjs's own options, without those that TypeScript 7 has removed, so that plain tsc runs too.
const compilerOptions = {
  strict: true,
  noImplicitReturns: true,
  noEmit: true,
  lib: ["esnext", "dom"],
  target: "esnext",
  module: "esnext",
  moduleResolution: "bundler",
};

/** Writes `trial.size` copies of rxjs's source that all import the first one's isFunction, and returns path → text. */
export function writeRxjs(trial) {
  const from = peerFile("rxjs", "src");
  const names = fs.readdirSync(from, { recursive: true }).filter((name) => name.endsWith(".ts"));
  const files = new Map();
  for (let copy = 0; copy < trial.size; copy++) {
    for (const name of names.filter((one) => copy === 0 || path.basename(one) !== path.basename(DEFINITION))) {
      const file = `src/copy${copy}/${name}`;
      const text = fs.readFileSync(path.join(from, name), "utf8");
      const shared = path.relative(path.dirname(file), DEFINITION).replace(/\.ts$/, "");
      files.set(file, copy === 0 ? text : text.replace(/from ['"][^'"]*\/isFunction['"]/, `from '${shared}'`));
    }
  }
  for (const [file, text] of files) trial.write(file, text);
  trial.write("tsconfig.json", JSON.stringify({ compilerOptions }));
  return files;
}
