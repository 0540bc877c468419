import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { typeProblems } from "../support/findings.ts";
import { makeTree } from "../support/tree.ts";
import { callsOn, config, leftovers, versions } from "./typescript-support.ts";

const STRICT = config({ verbatimModuleSyntax: true, noUnusedLocals: true, jsx: "preserve", paths: { "@/*": ["./*"] } });

/** In `marked`, «old|new» is text that the move must change. A file that is empty before is a new one. */
async function expectMove(marked, names, { from = "a.ts", to = "b.ts" } = {}) {
  const [before, after] = versions({ "tsconfig.json": STRICT, ...marked });
  const { tx, stage, staged } = callsOn(Object.fromEntries(Object.entries(before).filter(([, text]) => text !== "")));
  await tx.moveSymbol(from, names, to);
  expect(staged()).toEqual(Object.fromEntries(Object.entries(after).filter(([file, text]) => text !== before[file])));
  expect((await typeProblems(stage.project, stage.overlay.changeset())).problems).toEqual([]);
  return { notes: [...stage.run.notes], left: await leftovers(stage) };
}

const f = "export function f() {}\n";
const rest = "export const rest = 1;\n";
const MOVED = { "a.ts": `«${f}|»${rest}`, "b.ts": `«|${f}»` };

describe("what goes along", () => {
  test("comments, overloads, merged declarations, private helpers and imports", async () => {
    const helpers =
      "const even = (n: number): boolean => odd(n);\nconst odd = (n: number): boolean => even(n + x);\n\n";
    const code =
      "/** Doc. */\nexport function f(a: T): void;\nexport function f(a: T) { even(a + y); } // end\nf.size = 1;\nexport namespace f { export type N = 1; }\n";
    const { notes } = await expectMove(
      {
        "lib.ts": "export const x = 1, y = 2;\nexport type T = number;\n",
        "a.ts": `// Copyright\nimport { «x, |»y } from './lib';\n«import type { T } from './lib';\n|»\n«${helpers}${code}\n|»export const g = (x: number) => x + y;\n`,
        "d/b.ts": `«|import { x, y } from '../lib';\nimport type { T } from '../lib';\n\n${helpers}${code}»`,
      },
      "f",
      { to: "d/b.ts" },
    );
    expect(notes).toEqual([]);
  });

  test("shared state is exported, and the cycle is named", async () => {
    const code = "export const f = (k: K) => seen.has(k);\n";
    const { notes } = await expectMove(
      {
        "a.ts": `«|import { f } from "./b";\n\nexport »type K = string;\n«|export »const seen = new Set<K>();\n«${code}|»export const g = () => f("") && seen;\n`,
        "b.ts": `«|import type { K } from "./a";\nimport { seen } from "./a";\n\n${code}»`,
      },
      "f",
    );
    expect(notes).toEqual([
      "a.ts now exports K, seen, which both files use",
      expect.stringContaining("new import cycle: b.ts → a.ts → b.ts"),
    ]);
  });

  test("one variable of several, a listed export, and paths inside the code", async () => {
    await expectMove(
      {
        "lazy.ts": rest,
        "a.ts": 'const «p = () => import("./lazy"), |»q = 2;\nexport { «p as load, |»q };\n',
        "d/b.ts": '«|const p = () => import("../lazy");\n\nexport { p as load };\n»',
        "c.ts": 'export { load } from "«./a|./d/b»";\n',
      },
      "load",
      { to: "d/b.ts" },
    );
  });

  test("directives, JSX's factory and CRLF", async () => {
    const code = "export const V = () => <p />;\r\n";
    await expectMove(
      {
        "r.ts": "export default { createElement() {} };\n",
        "tsconfig.json": config({ jsx: "react", strict: false }),
        "a.tsx": `"use client";\r\n«import React from "./r";\r\n|»\r\n«${code}|»export const n = 1;\r\n`,
        "b.tsx": `«|"use client";\r\n\r\nimport React from "./r";\r\n\r\n${code}»`,
      },
      "V",
      { from: "a.tsx", to: "b.tsx" },
    );
  });

  test("a source with nothing left stays a module", async () => {
    const { notes } = await expectMove({ "a.ts": `«${f}|export {};\n»`, "b.ts": `«|${f}»` }, "f");
    expect(notes).toEqual([expect.stringContaining("no code left")]);
  });

  test("what runs when the source loads is pointed out", async () => {
    const { notes } = await expectMove({ ...MOVED, "c.ts": rest, "a.ts": `import "./c";\n${MOVED["a.ts"]}` }, "f");
    expect(notes).toEqual([expect.stringContaining('runs there: import "./c";')]);
  });

  test("code without semicolons does not run together", async () => {
    await expectMove({ "a.ts": `export const n = 1\n«${f}|;»[n].pop()\n`, "b.ts": `«|${f}»` }, "f");
  });
});

describe("importers follow", () => {
  test.each([
    "import { f } from '«./a.js|./b.js»'\nf()\n",
    'import {«f as g, |»rest} from "@/a";\n«|import {f as g} from "@/b";\n»g(), rest;\n',
    'import {\n  rest,\n«  f,\n|»} from "./a";\n«|import { f } from "./b";\n»f(), rest;\n',
    'export { rest«, f as g|» } from "./a";\n«|export { f as g } from "./b";\n»',
    'export * from "./a";\n«|export { f } from "./b";\n»',
    'import * as a from "«./a|./b»";\na.f();\n',
    'import * as a from "./a";\n«|import * as b from "./b";\n»«a|b».f(), a.rest;\n',
    'export const { f } = await import("«./a|./b»");\nexport const { rest } = await import("./a");\n',
    'import("«./a|./b»").then((m) => m.f());\nexport type F = typeof import("«./a|./b»").f;\n',
  ])("%j", async (text) => {
    expect(await expectMove({ ...MOVED, "c.ts": text }, "f")).toEqual({ notes: [], left: [] });
  });

  test("types, defaults and components", async () => {
    const code = "export interface T {}\nexport default class C {}\n";
    await expectMove(
      {
        "a.ts": `«${code}|»${rest}`,
        "b.ts": `«|${code}»`,
        "c.ts":
          'import «D, |»{ «type T, |»rest } from "./a";\n«|import D, { type T } from "./b";\n»export const t: T = [D, rest];\n',
        "d.ts": 'export * from "./a";\n«|export type { T } from "./b";\n»',
        "e.vue": '<script>\n  import C from "«./a|./b»";\n</script>\n',
      },
      ["T", "default"],
    );
  });

  test.each(['export * as all from "./a";', 'import * as a from "./a"; Object.keys(a);', 'import "~/a"; // f'])(
    "the source passes the name on for %s",
    async (line) => {
      const files = { ...MOVED, "a.ts": `«${f}|export { f } from "./b";\n»${rest}`, "c.ts": `${line}\n` };
      expect((await expectMove(files, "f")).left).toEqual([`c.ts:1: ${line}`]);
    },
  );

  test("mocks, docs and code that asks where it is are listed", async () => {
    const code = "export const f = () => __dirname;\n";
    const { left } = await expectMove(
      {
        "a.ts": `«${code}|»${rest}`,
        "b.ts": `«|${code}»`,
        "c.js": 'import { «f, |»rest } from "./a";\n«|import { f } from "./b";\n»vi.mock("./a");\n',
        "node.d.ts": "declare const __dirname: string;\n",
        "README.md": "`f` is in a.ts.\n`rest` is in a.ts.\n",
      },
      "f",
    );
    expect(left.map((line) => line.split(": ")[0])).toEqual(["b.ts:1", "c.js:3", "README.md:1"]);
  });
});

describe("into a file that exists", () => {
  test("imports are joined, and those between the two files become plain names", async () => {
    await expectMove(
      {
        "lib.ts": "export const x = 1, y = 2;\n",
        "a.ts": `«import { x } from "./lib";\nimport { base as b } from "./b";\n\nexport const n = { b, x };\n|»${rest}`,
        "b.ts": `import { y«|, x» } from "./lib";\n«import { n as m } from "./a";\n|»\nexport const base = y;\n«|export const n = { b: base, x };\n\n»export const twice = «m|n».x;\n`,
        "c.ts": '«import { n } from "./a";\n|»import { base«|, n» } from "./b";\nn, base;\n',
      },
      "n",
    );
  });

  test("a list stays in order, and a path takes no detour", async () => {
    const code = "export const f = () => x;\n";
    await expectMove(
      {
        "d/lib.ts": "export const x = 1;\n",
        "e/a.ts": `«import { x } from "../d/lib";\n${code}|»${rest}`,
        "d/b.ts": `«|import { x } from "./lib";\n\n»export const e = 1, g = 2;\n«|\n${code}»`,
        "c.ts": '«import { f } from "./e/a";\n|»import { e, «|f, »g } from "./d/b";\ne, f, g;\n',
      },
      "f",
      { from: "e/a.ts", to: "d/b.ts" },
    );
  });

  test("a barrel takes the place of its re-export", async () => {
    await expectMove({ ...MOVED, "b.ts": `export { «f, |»rest } from "./a";\n«|\n${f}»` }, "f");
  });
});

test.each([
  ["EXISTS", "is taken", { "b.ts": "export const f = 1;\n" }],
  ["EXISTS", "the global one", { "a.ts": "export const f = () => Map;\n", "b.ts": "export const Map = 1;\n" }],
  ["EXISTS", "export already", { "a.ts": "export default function f() {}\n", "b.ts": "export default 1;\n" }],
  ["EXISTS", "could not tell", { "b/index.ts": rest }],
  ["EXISTS", "passes on", { "b.ts": rest, "c.ts": f, "i.ts": 'export * from "./b";\nexport * from "./c";\n' }],
  [
    "SCRIPT",
    "a.ts:2: this assigns to n",
    { "a.ts": "let n = 0;\nexport const f = () => n++;\nexport const g = () => n;\n" },
  ],
  ["SCRIPT", "a.ts:2: this assigns to f", { "a.ts": "export let f = 0;\n[f] = [1];\n" }],
  ["SCRIPT", "CommonJS", { "a.ts": "function f() {}\nmodule.exports = { f };\n" }],
  ["SCRIPT", "does not parse", { "b.ts": "export const = ;\n" }],
  ["NOT_FOUND", "takes it from ./c", { "a.ts": 'export { f } from "./c";\n' }],
  ["NOT_FOUND", "declares no f", { "a.ts": rest }],
])("%s, %s, and nothing is staged", async (code, words, files) => {
  const { tx, staged } = callsOn({ "a.ts": f, ...files });
  await expect(tx.moveSymbol("a.ts", "f", "b.ts")).rejects.toMatchObject({
    code,
    message: expect.stringContaining(words),
  });
  expect(staged()).toEqual({});
});

test("random moves among random functions leave what the program prints", async () => {
  const functions = fc.array(fc.record({ calls: fc.array(fc.nat(), { maxLength: 2 }), isExported: fc.boolean() }), {
    minLength: 3,
    maxLength: 7,
  });
  const moves = fc.array(fc.tuple(fc.nat(), fc.constantFrom("a.js", "b.js", "d/c.js")), { minLength: 2, maxLength: 4 });
  const output = (files) =>
    execFileSync(process.execPath, ["main.js"], { cwd: makeTree(files), encoding: "utf8", env: {} });
  const property = fc.asyncProperty(functions, moves, async (shapes, steps) => {
    const offered = shapes.flatMap(({ isExported }, at) => (isExported || at === shapes.length - 1 ? `f${at}` : []));
    const code = shapes.map(({ calls }, at) => {
      const inner = at === 0 ? [] : calls.map((one) => `f${one % at}()`);
      return `${offered.includes(`f${at}`) ? "export " : ""}const f${at} = () => [log.push(${at}), ${inner}];\n`;
    });
    const files = {
      "package.json": '{ "type": "module" }',
      "a.js": `const log = [];\n${code.join("\n")}`,
      "index.js": 'export * from "./a.js";\n',
      "main.js": `import { ${offered} } from "./index.js";\nconsole.log(JSON.stringify([${offered}].map((f) => f())));\n`,
    };
    const { tx, staged } = callsOn(files);
    for (const [pick, to] of steps) {
      const name = offered[pick % offered.length];
      const [{ path }] = tx.grep(".", `const ${name} =`);
      if (path !== to) await tx.moveSymbol(path, name, to);
    }
    expect(output({ ...files, ...staged() })).toBe(output(files));
  });
  await fc.assert(property, { seed: 17, numRuns: 12, endOnFailure: true });
});
