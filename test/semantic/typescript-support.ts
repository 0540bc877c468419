import { Transaction } from "../../src/script/transaction.ts";
import { stagedFiles, stageOn } from "../support/stage.ts";

/** A tsconfig. Its small library keeps the compiler quick. */
export function config(options = {}, rest = {}) {
  return JSON.stringify({
    compilerOptions: { module: "esnext", moduleResolution: "bundler", lib: ["es2020"], ...options },
    ...rest,
  });
}

/** The language calls on a fresh tree. */
export function callsOn(files) {
  const stage = stageOn(files);
  return { stage, tx: new Transaction(stage, {}).tx, staged: () => stagedFiles(stage) };
}

/** Ends the script, and gives what its renames and moves left, as `path:line: text`. */
export async function leftovers(stage) {
  await stage.finish();
  return [...stage.run.findings].map(({ path, line, message }) => `${path}${line ? `:${line}` : ""}: ${message}`);
}

const built = { composite: true, rootDir: "src", outDir: "dist" };

/** Two packages joined by a project reference, with a build that is out of date. */
export const monorepo = {
  "tsconfig.json": JSON.stringify({ files: [], references: [{ path: "packages/core" }, { path: "packages/app" }] }),
  "node_modules/@demo/core": { link: "../../packages/core" },
  "packages/core/package.json": JSON.stringify({
    name: "@demo/core",
    exports: { ".": { types: "./dist/index.d.ts" }, "./*": "./dist/*.js" },
  }),
  "packages/core/tsconfig.json": config(built, { include: ["src"] }),
  "packages/core/src/index.ts": 'export * from "./load";\n',
  "packages/core/src/load.ts": "export function load() {}\n",
  "packages/core/dist/index.d.ts": "export declare function load(): void;\n",
  "packages/app/package.json": JSON.stringify({ name: "@demo/app" }),
  "packages/app/tsconfig.json": config(built, { include: ["src"], references: [{ path: "../core" }] }),
  "packages/app/src/main.ts": 'import { load } from "@demo/core";\nload();\n',
};

/** The files before and after. «old|new» is text that changes, and «» is short for the two `names`. Undefined files are left out. */
export function versions(marked, names = []) {
  return [0, 1].map((side) =>
    Object.fromEntries(
      Object.entries(marked)
        .filter(([, text]) => text !== undefined)
        .map(([file, text]) => [
          file,
          text.replace?.(/«(?:([^»]*)\|([^»]*))?»/g, (_, ...sides) => sides[side] ?? names[side]) ?? text,
        ]),
    ),
  );
}
