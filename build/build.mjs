// Builds dist/: one CommonJS bundle for each entry, then whatever the files in build/steps add.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "rolldown";
import { chunkGroups, lightInterop, loadOnFirstUse } from "./chunks.mjs";

const root = path.dirname(path.dirname(fileURLToPath(import.meta.url)));
const dist = path.join(root, "dist");
const manifest = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
const installed = Object.keys({
  ...manifest.dependencies,
  ...manifest.optionalDependencies,
  ...manifest.peerDependencies,
});

/** Every src/**\/NAME.entry.ts starts a process, a worker or an export, and becomes dist/NAME.cjs. */
function findEntries() {
  const files = fs
    .readdirSync(path.join(root, "src"), { recursive: true })
    .filter((file) => file.endsWith(".entry.ts"));
  return Object.fromEntries(files.map((file) => [path.basename(file, ".entry.ts"), path.join(root, "src", file)]));
}

function emitTypes() {
  const compiler = path.join(
    path.dirname(createRequire(import.meta.url).resolve("typescript/package.json")),
    "bin",
    "tsc",
  );
  execFileSync(process.execPath, [compiler, "-p", path.join(root, "build", "tsconfig.types.json")], {
    stdio: "inherit",
  });
}

fs.rmSync(dist, { recursive: true, force: true });
const { output } = await build({
  cwd: root,
  input: findEntries(),
  platform: "node",
  preserveEntrySignatures: "allow-extension",
  plugins: [lightInterop, loadOnFirstUse],
  external: (id) => installed.some((name) => id === name || id.startsWith(`${name}/`)),
  resolve: { mainFields: ["module", "main"] },
  output: {
    dir: dist,
    format: "cjs",
    entryFileNames: "[name].cjs",
    chunkFileNames: "chunk-[name].cjs",
    codeSplitting: chunkGroups(root),
    comments: false,
    // One wider character makes a whole chunk slower to read.
    charset: "ascii",
  },
});
for (const { fileName, dynamicImports = [] } of output) {
  const outside = dynamicImports.find((name) => !name.endsWith(".cjs"));
  if (outside)
    throw new Error(`${fileName} has import("${outside}"), which cannot work behind the code cache. Use loadPackage.`);
}
const bundled = new Set(output.flatMap((chunk) => chunk.moduleIds ?? []));

const steps = path.join(root, "build", "steps");
for (const file of fs.readdirSync(steps).toSorted()) {
  const { default: step } = await import(pathToFileURL(path.join(steps, file)).href);
  await step({ root, dist, bundled });
}
if (process.argv.includes("--types")) emitTypes();
