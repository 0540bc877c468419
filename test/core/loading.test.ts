import { spawnSync } from "node:child_process";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { dryRun, json, txedit } from "../support/command.ts";
import { makeTree } from "../support/tree.ts";

const PROJECT = {
  "node_modules/greet/package.json": '{ "main": "main.js" }',
  "node_modules/greet/main.js":
    'exports.word = require("./word.js") + typeof require.cache + typeof require.extensions;',
  "node_modules/greet/word.js": 'module.exports = "hello ";',
};
const HELPERS = {
  "plain.ts": "export enum E { A = 7 }\nexport const word: string = `plain ${E.A}`;",
  "folder/index.ts": 'export const word: string = "index";',
  "nested.ts":
    'import { tx } from "txedit";\nimport { word as a } from "./plain.js";\nimport { word as b } from "greet";\nexport const word: string = [typeof tx.edit, a, b, import.meta.url.slice(-9)].join();',
};
const EXPECTED = {
  "./plain": "plain 7",
  "./plain.js": "plain 7",
  "./plain.ts": "plain 7",
  "./folder": "index",
  greet: "hello objectobject",
  "./nested": "function,plain 7,hello objectobject,nested.ts",
};
const SPECIFIERS = [...Object.keys(EXPECTED), "txedit", "txedit/global", "ts-morph"];
const REPORT =
  "console.log(JSON.stringify(loaded.map((one) => one.word ?? (one.tx ? one.tx === tx : typeof one.Project))));";

describe("a script outside the project finds the same modules", () => {
  const list = JSON.stringify(SPECIFIERS);
  const imports = SPECIFIERS.map((specifier, index) => `import * as m${index} from "${specifier}";`).join("\n");
  const dynamic = `Promise.all(${list}.map((name) => import(name)))`;
  test.each([
    ["by import", "s.ts", `${imports}\nconst loaded = [${SPECIFIERS.map((_, index) => `m${index}`)}];`],
    ["by import()", "s.ts", `const loaded: object[] = await ${dynamic};`],
    ["by import() in CommonJS", "s.cjs", `const loaded = await ${dynamic};`],
    ["by import() in a file that it requires", "s.cjs", 'const loaded = await require("./loader.cjs");'],
    ["by require", "s.cjs", `const loaded = ${list}.map((name) => require(name));`],
    ["by require in a module", "s.mjs", `export const loaded = ${list}.map((name) => require(name));`],
  ])("%s", (_, name, code) => {
    const scripts = makeTree({
      ...HELPERS,
      "loader.cjs": `module.exports = ${dynamic};`,
      [name]: `${code}\n${REPORT}`,
    });
    expect(json(makeTree(PROJECT), [path.join(scripts, name)])).toMatchObject({
      ok: true,
      output: `${JSON.stringify([...Object.values(EXPECTED), true, true, "function"])}\n`,
    });
  });
});

test("the project's own ts-morph comes before ours", () => {
  const root = makeTree({ "node_modules/ts-morph/index.js": 'exports.word = "theirs";' });
  const { output } = dryRun(root, 'console.log(require("ts-morph").word, (await import("ts-morph")).word)');
  expect(output).toBe("theirs theirs\n");
});

test("a .cjs script with import() sees what it sees under node", () => {
  const root = makeTree({
    "m.mjs": "export const one = 1;",
    "helper.cjs": 'module.exports = [require.main === module, require.main.id, require("./s.cjs").early];',
    "s.cjs": `sloppy = exports.early = 1;
      console.log(require.main === module, this === exports, require("./helper.cjs"), require.resolve("./m.mjs"));
      import("./m.mjs").then(console.log);
      new Function("name", "return import(name)")("./m.mjs").then(console.log);`,
  });
  const { stdout } = spawnSync(process.execPath, ["s.cjs"], { cwd: root, encoding: "utf8" });
  expect(stdout).toContain("true true");
  expect(json(root, ["s.cjs"]).output).toBe(stdout);
});

test("a TypeScript file in CommonJS can be required", () => {
  const root = makeTree({ "h.ts": 'import type { A } from "./gone";\nmodule.exports = 1 as A;' });
  expect(dryRun(root, 'console.log(require("./h"))').output).toBe("1\n");
});

test.each(['require("./gone")', 'await import("./gone")', 'require("gone")', 'import "gone";'])(
  "%s names what was asked for",
  (script) => {
    const { error } = dryRun(makeTree(), script);
    expect(error.message).toMatch(/^Error: Cannot find (module|package) '.*gone'$/);
    expect(error.hint).toContain("Install that package");
  },
);

test.each([
  ["the first line", "  null.x;", /^script:1:8\n/],
  ["the first line, after an import", 'import fs from "fs"; null.x;', /^script:1:27\n/],
  ["a required helper", 'require("./h").f();', /^h\.ts:4:3\d\n/],
])("a failure in %s shows its place", (_, script, frame) => {
  const root = makeTree({
    "h.ts": 'import { tx } from "txedit";\ntype T = 1;\n\nexport function f(): T { throw new Error(typeof tx); }',
  });
  expect(dryRun(root, script).error.frame).toMatch(frame);
});

test.each(['require("./h")', 'import "./h";'])("%s shows where a helper does not parse", (script) => {
  expect(dryRun(makeTree({ "h.ts": "\nlet a: = 1;" }), script).error.message).toMatch(/h\.ts:2:8: /);
});

describe("code that nests too deeply for the type stripper", () => {
  const deep = `const a: unknown = ${"[".repeat(100_000)}${"]".repeat(100_000)};`;
  test("is refused in a script", () => {
    expect(dryRun(makeTree(), deep)).toMatchObject({ exit: 1, error: { code: "LIMIT" } });
  });

  test.each(['require("./h")', 'import "./h";'])("is refused in %s", (script) => {
    expect(dryRun(makeTree({ "h.ts": deep }), script).error.message).toContain("h.ts nests too deeply");
  });

  test("is told apart from code that is only large", () => {
    const large = `export const n: number = [${"1, ".repeat(100_000)}].length;`;
    expect(dryRun(makeTree({ "h.ts": large }), `${large}\nconsole.log(n, (await import("./h")).n)`).output).toBe(
      "100000 100000\n",
    );
  });
});

describe("the version of Node", () => {
  const on = (version) => {
    const folder = makeTree({ "as.cjs": `Object.defineProperty(process.versions, "node", { value: "${version}" });` });
    return { env: { NODE_OPTIONS: `--require "${path.join(folder, "as.cjs")}"` } };
  };

  test.each(["18.20.8", "20.18.3", "21.7.3", "22.11.0"])("%s is refused in words", (version) => {
    const { error, exit } = json(makeTree(), ["-e", "1"], on(version));
    expect(error.message).toBe(`txedit needs Node ^20.19 || >=22.12, and this is Node ${version}`);
    expect(exit).toBe(1);
  });

  test.each(["20.19.0", "22.12.0", "23.0.0", "100.0.0"])("%s is taken", (version) => {
    expect(json(makeTree(), ["-e", "1"], on(version)).ok).toBe(true);
  });

  test("never makes a hook fail", () => {
    expect(txedit(makeTree(), ["hook", "claude"], { ...on("21.7.3"), input: "{}" })).toMatchObject({
      status: 0,
      stderr: "",
    });
  });
});
