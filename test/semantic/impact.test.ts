import { spawnSync } from "node:child_process";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { symbolChanges } from "../../src/language/js/imports/symbols.ts";
import { checkBreakage } from "../../src/checks/breakage.ts";
import { stageOn } from "../support/stage.ts";
import { makeTree } from "../support/tree.ts";
import { config, monorepo } from "./typescript-support.ts";

/** `edits` maps a path to its new text, to null to remove it, or to { to } to move it. */
function staged(files, edits) {
  const stage = stageOn(files);
  for (const [name, edit] of Object.entries(edits)) {
    if (edit === null) stage.overlay.removeTree(stage.locate(name).file);
    else if (edit.to) stage.overlay.rename(stage.locate(name).file, stage.locate(edit.to).file);
    else stage.write(name, edit);
  }
  return [stage.project, stage.overlay.changeset()];
}

const impact = async (files, edits) => (await checkBreakage(...staged(files, edits))).impact;
const broken = async (files, edits) =>
  (await impact(files, edits)).broken.map(({ symbol, chain, line }) => `${symbol}: ${chain.join(" ")}:${line}`);
const LIB = { "lib.ts": "export const gone = 1;\nexport const kept = 2;\n" };
const LOSS = { "lib.ts": "export const kept = 2;\n" };

describe("an export that is removed", () => {
  test.each([
    'import { NAME } from "./lib";',
    'import { NAME as a } from "./lib.js";',
    'import type { NAME } from "./lib";',
    'import * as ns from "./lib"; ns.NAME;',
    'import * as ns from "./lib"; ns["NAME"];',
    'import * as ns from "./lib"; const { NAME: a } = ns;',
    'import type * as ns from "./lib"; let a: ns.NAME;',
    'import * as ns from "./lib"; <ns.NAME />;',
    'import ns = require("./lib"); ns.NAME;',
    'const { NAME } = require("./lib");',
    'function f() { const ns = require("./lib"); return ns.NAME; }',
    'require("./lib").NAME();',
    'const { NAME } = await import(/* chunk */ "./lib");',
    "(await import(`./lib`)).NAME;",
    'import("./lib").then((m) => m.NAME);',
    'import("./lib").then(({ NAME }) => 1);',
    'let a: import("./lib").NAME;',
    'export { NAME as a } from "./lib";',
  ])("breaks %s", async (code) => {
    const files = {
      ...LIB,
      "a.tsx": `// 🦊\n${code.replace("NAME", "gone")}`,
      "b.tsx": `// gone\n${code.replace("NAME", "kept")}`,
    };
    expect(await broken(files, LOSS)).toEqual(["gone: lib.ts a.tsx:2"]);
  });

  test("is followed through barrels, renames, namespaces and cycles", async () => {
    const { broken: found, warnings } = await impact(
      {
        ...LIB,
        "one.ts": 'export * from "./two"; export * from "./lib"; export * from "react";',
        "two.ts": 'export * from "./one";',
        "api/index.ts": 'import { gone as g } from "../two"; export { g as other }; export * as all from "../one";',
        "a.ts": 'import { other } from "./api";',
        "b.ts": 'import { all } from "./api";\nall.kept;\nall.gone;',
      },
      LOSS,
    );
    expect(found).toEqual([
      {
        path: "lib.ts",
        symbol: "gone",
        importer: "a.ts",
        line: 1,
        chain: ["lib.ts", "one.ts", "two.ts", "api/index.ts", "a.ts"],
      },
      {
        path: "lib.ts",
        symbol: "gone",
        importer: "api/index.ts",
        line: 1,
        chain: ["lib.ts", "one.ts", "two.ts", "api/index.ts"],
      },
      {
        path: "lib.ts",
        symbol: "gone",
        importer: "b.ts",
        line: 3,
        chain: ["lib.ts", "one.ts", "api/index.ts", "b.ts"],
      },
    ]);
    expect(warnings).toEqual([
      expect.stringMatching(
        /^lib\.ts no longer exports gone, still imported by a\.ts:1 \(through one\.ts → two\.ts → api\/index\.ts\), /,
      ),
    ]);
  });

  test("from a barrel is the barrel's loss", async () => {
    const files = { ...LIB, "index.ts": 'export * from "./lib";', "a.ts": 'import { kept } from ".";' };
    expect(await broken(files, { "index.ts": "export {};" })).toEqual(["kept: index.ts a.ts:1"]);
  });

  test("may be the default", async () => {
    const files = {
      "lib.ts": "export default 1;",
      "b.ts": 'import x from "./lib"; export { x };',
      "a.ts": 'import { x } from "./b";',
    };
    expect(await broken(files, LOSS)).toEqual(["default: lib.ts b.ts a.ts:1", "default: lib.ts b.ts:1"]);
  });

  test.each([
    ["module.exports = { gone, kept };", "module.exports = { kept };"],
    ["exports.gone = 1;\nexports.kept = 2;", "exports.kept = 2;"],
    ["module.exports = {\n  gone() {},\n  kept() {},\n};", "module.exports = {\n  kept() {},\n};"],
  ])("may be CommonJS: %s", async (before, after) => {
    const files = {
      "lib.js": before,
      "index.js": 'module.exports = { ...require("./lib") };',
      "a.js": 'const { gone, kept } = require("./");',
    };
    expect(await broken(files, { "lib.js": after })).toEqual(["gone: lib.js index.js a.js:1"]);
  });

  test.each([
    [
      "paths",
      {
        "tsconfig.json": '{ "extends": "./cfg/base", }',
        "cfg/base.json": '// c\n{ "compilerOptions": { "paths": { "@/*": ["../p/src/*"] } } }',
      },
      "@/index",
    ],
    [
      "an exact alias",
      {
        "tsconfig.json": '{ "references": [{ "path": "./app.json" }] }',
        "app.json": '{ "compilerOptions": { "paths": { "x": ["./p/src"] } } }',
      },
      "x",
    ],
    ["baseUrl", { "jsconfig.json": '{ "compilerOptions": { "baseUrl": "p" } }' }, "src"],
    ["package imports", { "package.json": '{ "imports": { "#p/*": "./p/src/*.js" } }' }, "#p/index"],
    [
      "a workspace package",
      { "p/package.json": '{ "name": "@me/p", "exports": { ".": { "import": "./dist/index.js" } } }' },
      "@me/p",
    ],
  ])("is found through %s", async (_title, settings, specifier) => {
    const files = { ...settings, "p/src/index.ts": LIB["lib.ts"], "app/a.ts": `import { gone } from "${specifier}";` };
    expect(await broken(files, { "p/src/index.ts": LOSS["lib.ts"] })).toEqual(["gone: p/src/index.ts app/a.ts:1"]);
  });

  test.each([
    ["a.vue", '<template><p/></template>\n<script setup lang="ts">\nimport { gone } from "./lib";\n</script>'],
    ["a.vue", '<script lang="tsx">\nconst p = <p />;\nimport { gone } from "./lib";\n</script>'],
    [
      "a.svelte",
      '<script type="application/ld+json">{"a": 1}</script>\n<script>\nimport { gone } from "./lib"</script>',
    ],
    ["a.astro", '---\nif (!Astro.props) return;\nimport { gone } from "./lib";\n---\n<p>{gone}</p>'],
    ["a.astro", '<script src="x" />\n<script>\nimport { gone } from "./lib";\n</script>'],
    ["a.mdx", '# Title\n\nimport { gone } from "./lib";\n\n```js\nimport broken (\n```\n'],
  ])("is found in the script of %s", async (name, text) => {
    expect(await broken({ ...LIB, [name]: text }, LOSS)).toEqual([`gone: lib.ts ${name}:3`]);
  });

  test("is found behind a referenced project's build, and by a tsconfig that the change brings", async () => {
    expect(await broken(monorepo, { "packages/core/src/load.ts": "export {};\n" })).toEqual([
      "load: packages/core/src/load.ts packages/core/src/index.ts packages/app/src/main.ts:1",
    ]);
    const aliasTo = (file) => config({ paths: { x: [file] } });
    const files = { ...LIB, "tsconfig.json": aliasTo("./lib.ts"), "a.ts": 'import { gone } from "x";' };
    const moved = { "lib.ts": { to: "new.ts" } };
    expect(await broken(files, moved)).toEqual(["gone: lib.ts a.ts:1"]);
    expect(await broken(files, { ...moved, "tsconfig.json": aliasTo("./new.ts") })).toEqual([]);
  });
});

describe("a file that goes", () => {
  test("breaks every kind of import, once", async () => {
    const files = {
      ...LIB,
      "a.ts": 'import "./lib";',
      "b.ts": 'export * from "./lib";',
      "c.js": 'const { kept } = require("./lib");',
      "d.ts": 'import { kept } from "./b";',
    };
    expect(await broken(files, { "lib.ts": null })).toEqual([
      "*: lib.ts a.ts:1",
      "*: lib.ts b.ts:1",
      "kept: lib.ts c.js:1",
      "kept: lib.ts b.ts d.ts:1",
    ]);
  });

  test("by a move breaks its importers and its own imports", async () => {
    const files = {
      ...LIB,
      "m.ts": 'import { kept } from "./lib"; export const m = 1;',
      "a.ts": 'import { m } from "./m";',
      "d/x": "",
    };
    expect((await impact(files, { "m.ts": { to: "d/m.ts" } })).warnings).toEqual([
      "lib.ts is no longer found by the moved d/m.ts:1",
      "m.ts moves to d/m.ts, but is still imported by a.ts:1",
    ]);
  });

  test("gives few warnings however much breaks", async () => {
    const names = Array.from({ length: 20 }, (_, index) => `m${index}.ts`);
    const files = {
      ...Object.fromEntries(names.map((name) => [name, ""])),
      "a.ts": names.map((name) => `import "./${name}";`).join("\n"),
    };
    const { broken: found, warnings } = await impact(files, Object.fromEntries(names.map((name) => [name, null])));
    expect(found.length).toBe(20);
    expect(warnings.length).toBe(6);
    expect(warnings.at(-1)).toEqual(expect.stringContaining("15 more files"));
  });
});

describe("a new import", () => {
  const FILES = {
    ...LIB,
    "tsconfig.json": config({ paths: { "@/*": ["./*"] } }),
    "package.json": '{ "dependencies": { "later": "1" } }',
    ".gitignore": "node_modules\nbuilt.js\n",
    "node_modules/react/index.js": "",
    "built.js": "",
    "open.js": "module.exports = make();",
    "old.ts": 'import "virtual/x";',
    "a.ts": 'import "./never";\n',
  };
  const warningsOn = async (line) => (await impact(FILES, { "a.ts": `${FILES["a.ts"]}${line}` })).warnings;

  test.each([
    ['import { gone, kept } from "./lbi";', 'a.ts:2 imports "./lbi", which leads to nothing'],
    ['require("@/lbi");', 'a.ts:2 imports "@/lbi", which leads to nothing'],
    ['import "raect";', 'a.ts:2 imports "raect", which leads to nothing'],
    ['import { kpet } from "./lib";', "a.ts:2 imports kpet, which lib.ts does not export"],
  ])("is named: %s", async (line, warning) => {
    expect(await warningsOn(line)).toEqual([warning]);
  });

  test.each(["./lib", "./built", "react/x", "later", "fs", "node:test", "~/bundled", "virtual/y", "./lib?raw"])(
    "of %s may work",
    async (specifier) => expect(await warningsOn(`import "${specifier}";`)).toEqual([]),
  );

  test("of a name that cannot be looked up may work", async () => {
    expect(await warningsOn('import { any } from "./open";')).toEqual([]);
  });
});

test("a stylesheet or a component that goes breaks its importers", async () => {
  const files = { "a.css": "", "b.vue": "", "c.ts": 'import "./a.css";\nimport B from "./b.vue";' };
  expect(await broken(files, { "a.css": null, "b.vue": null })).toEqual(["*: a.css c.ts:1", "default: b.vue c.ts:2"]);
});

test("breakage is followed through importers to any depth", async () => {
  const files = {
    ...LIB,
    "a.ts": 'import { gone } from "./lib";\nimport "./c";',
    "b.ts": 'import "./a";',
    "c.js": 'require("./b");',
    "d.ts": '// import "./c";',
  };
  const { dependents, warnings } = await impact(files, LOSS);
  expect(dependents).toEqual([
    { path: "b.ts", through: "a.ts" },
    { path: "c.js", through: "b.ts" },
  ]);
  expect(warnings.at(-1)).toBe("the breakage reaches 2 more files through imports: b.ts, c.js");
});

describe("no warning", () => {
  const USER = { ...LIB, "a.ts": 'import { gone } from "./lib";' };
  test.each([
    ["for an importer that is mended", USER, { ...LOSS, "a.ts": 'import { kept } from "./lib"; // gone' }],
    ["for an importer that is removed", USER, { ...LOSS, "a.ts": null }],
    [
      "for an export that moves behind a star",
      USER,
      { "lib.ts": 'export * from "./new";', "new.ts": "export const gone = 1;" },
    ],
    ["for an export that may now come from a package", USER, { "lib.ts": 'export * from "some-package";' }],
    ["for a file that becomes a folder", USER, { "lib.ts": null, "lib/index.ts": LIB["lib.ts"] }],
    ["for exports that cannot be listed", USER, { "lib.ts": "module.exports = make();" }],
    [
      "for comments and strings",
      { ...LIB, "a.ts": '// import { gone } from "./lib";\nconst s = \'require("./lib").gone\';' },
      LOSS,
    ],
    [
      "for a parameter with the namespace's name",
      { ...LIB, "a.ts": 'import * as ns from "./lib"; const f = (ns) => ns.gone;' },
      LOSS,
    ],
    ["for an import that was broken already", { ...LIB, "a.ts": 'import { never } from "./lib"; // gone' }, LOSS],
    ["for ignored files", { ...USER, ".gitignore": "a.ts" }, LOSS],
    ["for a file of the same name elsewhere", { ...LIB, "d/lib.ts": LIB["lib.ts"], "d/a.ts": USER["a.ts"] }, LOSS],
  ])("%s", async (_title, files, edits) => {
    expect(await impact(files, edits)).toMatchObject({ broken: [], warnings: [] });
  });

  test("but a word about a changed file that does not parse", async () => {
    expect((await impact(USER, { "lib.ts": "export const kept = (;" })).warnings).toEqual([
      expect.stringMatching(/^not checked.*: lib\.ts$/),
    ]);
  });

  test("but a word about an importer that does not parse", async () => {
    expect((await impact({ ...LIB, "a.ts": 'import { gone } from "./lib"; ((' }, LOSS)).warnings).toEqual([
      expect.stringMatching(/not checked.*a\.ts/),
    ]);
  });
});

describe("symbolChanges", () => {
  test.each([
    [
      'import { a } from "x";\nexport const b = 1;',
      'import c from "y";\nexport type E = 1;\nexport * from "z";',
      { added: ["* from z", "E"], removed: ["b"] },
      { added: ["* from z", "default from y"], removed: ["a from x"] },
    ],
    ["export {\n  a,\n  b,\n};", "export {\n  a,\n};", { added: [], removed: ["b"] }, { added: [], removed: [] }],
    [
      "export const a = 1,\n  b = 2;",
      "export const a = 1,\n  c = 2;",
      { added: ["c"], removed: ["b"] },
      { added: [], removed: [] },
    ],
    [
      "export const { a, b: [c = 1], ...d } = e;\nexport namespace f.g { export const h = 1; }",
      "export {};",
      { added: [], removed: ["a", "c", "d", "f"] },
      { added: [], removed: [] },
    ],
    [
      'const {\n  a,\n  b,\n} = require("x");',
      'const {\n  a,\n} = require("x");',
      { added: [], removed: [] },
      { added: [], removed: ["b from x"] },
    ],
  ])("of %j", (before, after, exports, imports) => {
    expect(symbolChanges(staged({ "a.ts": before }, { "a.ts": after })[1]).symbols).toEqual([
      { path: "a.ts", exports, imports },
    ]);
  });

  test.each([
    'import { NAME } from "x";',
    'import "NAME";',
    'export {} from "NAME";',
    'export * as NAME from "x";',
    'export { NAME as a } from "x";',
    "export declare function NAME(): void;",
    "export type NAME = 1;",
    'export const f = async () => (await import("x")).NAME;',
    'export type T = import("x").NAME;',
    'import a = require ("NAME");',
    'export const a = require ("x").NAME;',
    'module["exports"].NAME; ;exports.NAME = 1;',
    "export = { NAME };",
    'declare module "m" { import "NAME"; }',
  ])("sees a change in %s", (code) => {
    const [before, after] = ["one", "two"].map((name) => ({ "a.ts": code.replaceAll("NAME", name) }));
    expect(symbolChanges(staged(before, after)[1]).symbols).toHaveLength(1);
  });

  test("is empty for a change inside a function", () => {
    expect(
      symbolChanges(
        staged({ "a.ts": "export function f() {\n  a();\n}" }, { "a.ts": "export function f() {\n  b();\n}" })[1],
      ).symbols,
    ).toEqual([]);
  });
});

test("agrees with Node's own linker on random graphs of modules", async () => {
  const MODULES = [0, 1, 2, 3, 4];
  const module = fc.record({ stars: fc.subarray(MODULES, { maxLength: 2 }) });
  const graphs = fc.sample(
    fc.tuple(
      fc.tuple(...MODULES.map(() => module)),
      fc.constantFrom(...MODULES),
      fc.constantFrom("export", "stars", "all"),
    ),
    { seed: 7, numRuns: 25 },
  );
  let total = 0;
  for (const [modules, victim, loss] of graphs) {
    const stars = (at) => modules[at].stars.map((to) => `export * from "./m${to}.mjs";\n`).join("");
    const own = (at) => `export const v${at} = 1;\n`;
    const files = Object.fromEntries(MODULES.map((at) => [`m${at}.mjs`, stars(at) + own(at)]));
    const users = MODULES.flatMap((from) =>
      MODULES.map((name) => [`u${from}${name}.mjs`, `import { v${name} } from "./m${from}.mjs";`]),
    );
    Object.assign(files, Object.fromEntries(users));
    const edit = { [`m${victim}.mjs`]: loss === "all" ? "" : loss === "stars" ? own(victim) : stars(victim) };
    const roots = [makeTree(files), makeTree({ ...files, ...edit })];
    const linking = `for (const file of process.argv.slice(1)) console.log(await import(file).then(() => 1, () => 0));`;
    const paths = roots.flatMap((root) => users.map(([name]) => path.join(root, name)));
    const links = spawnSync(process.execPath, ["--input-type=module", "-e", linking, ...paths], {
      encoding: "utf8",
    }).stdout.split("\n");
    const expected = users
      .map(([name]) => name)
      .filter((_, at) => links[at] === "1" && links[at + users.length] === "0");
    expect((await impact(files, edit)).broken.map(({ importer }) => importer).sort()).toEqual(expected);
    total += expected.length;
  }
  expect(total).toBeGreaterThan(20);
});
