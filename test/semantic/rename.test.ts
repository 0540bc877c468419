import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { move, remove } from "../../src/stage/file-operations.ts";
import { typeProblems } from "../support/findings.ts";
import { makeTree, raw } from "../support/tree.ts";
import { callsOn, config, leftovers, monorepo, versions } from "./typescript-support.ts";

/** The marks show what the rename must change. The compiler then judges the result. */
async function expectRename(marked, path, name, newName, options) {
  const [before, after] = versions({ "tsconfig.json": config({ jsx: "preserve" }), ...marked }, [
    name.split(".").at(-1),
    newName,
  ]);
  const { tx, stage, staged } = callsOn(before);
  const result = await tx.renameSymbol(path, name, newName, options);
  expect(staged()).toEqual(Object.fromEntries(Object.entries(after).filter(([file, text]) => text !== before[file])));
  expect((await typeProblems(stage.project, stage.overlay.changeset())).problems).toEqual([]);
  return { result, before, after, left: await leftovers(stage) };
}

async function refusal(files, ...args) {
  const { tx, staged } = callsOn({ "tsconfig.json": config({ jsx: "preserve" }), ...files });
  const error = await tx.renameSymbol(...args).then(
    () => expect.unreachable("the rename went through"),
    (thrown) => thrown,
  );
  expect(staged()).toEqual({});
  return error;
}

describe("what a rename reaches", () => {
  test("imports, barrels, namespaces and aliases, but no stranger of the same name", async () => {
    const { result } = await expectRename(
      {
        "a.ts": "/** See {@link «»}. */\nexport function «»() {} // load\n",
        "barrel.ts": 'export { «» } from "./a";\nexport { «» as fetchAll } from "./a";\n',
        "star.ts": 'export * from "./barrel";\n',
        "b.ts":
          'import { «», «» as l, fetchAll } from "./star";\nimport * as ns from "./a";\n«»(); l(); fetchAll(); ns.«»(); ns["«»"]();\nexport { «» };\n',
        "c.ts":
          'const { «load|read: load» } = await import("./b");\nload();\nexport type T = typeof import("./a").«»;\n',
        "other.ts": 'export const load = "load";\n',
      },
      "a.ts",
      "load",
      "read",
    );
    expect(result).toEqual({ files: ["a.ts", "b.ts", "barrel.ts", "c.ts"], count: 12 });
  });

  test("a shorthand keeps its key when its value is renamed", async () => {
    await expectRename(
      { "a.ts": "const «» = 1;\nexport const o = { «size|size: length» };\no.size;\n" },
      "a.ts",
      "size",
      "length",
    );
    await expectRename(
      { "a.ts": "const { «size|size: length» } = { size: 1 };\nexport const n = «»;\n" },
      "a.ts",
      "size",
      "length",
      { line: 2 },
    );
  });

  test("a property, through shorthands, destructuring, Pick and implementers", async () => {
    await expectRename(
      {
        "a.ts":
          "export interface Box { «»: number }\nexport class Crate implements Box { constructor(public «»: number) { console.log({ «size|size: width» }); } }\n",
        "b.ts":
          'import type { Box } from "./a";\nconst size = 1;\nexport const box: Box = { «size|width: size» };\nexport function f({ «size|width: size» }: Box) { return size; }\n' +
          'export const p: Pick<Box, "«»"> = { «»: 2 };\nexport type S = Box["«»"];\nexport const free = { size: 3 };\n',
      },
      "a.ts",
      "Box.size",
      "width",
    );
  });

  test("a method and its overrides, by dotted name", async () => {
    await expectRename(
      {
        "a.ts":
          "export class Parser { «»() {} }\nexport class Lexer { parse() {} }\nclass Strict extends Parser { override «»() { super.«»(); } }\nnew Strict().«»(); new Lexer().parse();\n",
      },
      "a.ts",
      "Parser.parse",
      "run",
    );
  });

  test("two interfaces that one class joins, and a literal typed by an heir", async () => {
    await expectRename(
      {
        "a.ts":
          "export interface A { «»: 1 }\ninterface B<T> { «»: T }\nclass C implements A, B<1> { «»: 1 = 1; static n = 2; }\n" +
          "interface D extends B<1> { «»: 1 }\nconst d: D = { «»: 1 };\nconst { «n|m: n» } = d;\n",
      },
      "a.ts",
      "A.n",
      "m",
    );
  });

  test("private names, types, enum members, parameters and JSX", async () => {
    await expectRename({ "a.ts": "export class A { «» = 1; get() { return this.«»; } }\n" }, "a.ts", "#n", "#count");
    await expectRename(
      {
        "a.ts": "export type «» = 1;\nexport const «»: «» = 1;\n",
        "b.ts": 'import { type «» } from "./a";\nlet x: «»;\n',
      },
      "a.ts",
      "Id",
      "Key",
    );
    await expectRename({ "a.ts": "export enum Color { «» }\nColor.«»;\n" }, "a.ts", "Color.Red", "Crimson");
    await expectRename(
      { "a.ts": "/** @param «» the input */\nexport function f(«»: number) { return «»; }\n" },
      "a.ts",
      "x",
      "input",
    );
    await expectRename(
      { "a.tsx": "export const «» = (p: { on: boolean }) => null;\nexport const x = <«» on></«»>;\n" },
      "a.tsx",
      "Button",
      "Switch",
    );
    await expectRename(
      { "a.tsx": "export const B = (p: { «»: boolean }) => p.«»;\nexport const x = <B «» />;\n" },
      "a.tsx",
      "on",
      "active",
      { line: 2 },
    );
  });

  test("from a file that only imports it, and a default export imported under its own name", async () => {
    await expectRename(
      { "a.ts": "export const «» = 1;\n", "b.ts": 'import { «» } from "./a";\n«»;\n' },
      "b.ts",
      "n",
      "m",
    );
    await expectRename(
      {
        "a.ts": "export default function «»() {}\n",
        "b.ts": 'import «» from "./a";\nimport other from "./a";\n«»();\n',
      },
      "a.ts",
      "App",
      "Main",
    );
  });

  test("a library's export gets a local alias", async () => {
    await expectRename(
      {
        "node_modules/lib/index.d.ts": "export function load(): void;\n",
        "a.ts": 'import { «load|load as read» } from "lib";\n«»();\n',
      },
      "a.ts",
      "load",
      "read",
    );
  });

  test("a member that only fits by its shape is listed", async () => {
    const { left } = await expectRename(
      { "a.ts": "export interface Sink { «»(): void }\nexport class Duck { next() {} }\n" },
      "a.ts",
      "Sink.next",
      "push",
    );
    expect(left).toEqual(["a.ts:2: export class Duck { next() {} }"]);
  });

  test("a function that repeats its property's name goes with it", async () => {
    await expectRename(
      { "a.js": "const app = {};\napp.«» = function «»() {};\napp.«»();\nexport {};\n" },
      "a.js",
      "start",
      "boot",
    );
  });

  test("what no type reaches is listed", async () => {
    const { left } = await expectRename(
      { "a.ts": "export class A { «» = 1 }\n\nexport const f = (x: any) => x.size;\n", "v.vue": "{{ a.size }}\n" },
      "a.ts",
      "size",
      "n",
    );
    expect(left).toEqual(["a.ts:3: export const f = (x: any) => x.size;", "v.vue:1: {{ a.size }}"]);
    const unresolved = await expectRename(
      { "a.ts": "export const «» = 1;\n", "b.ts": '// @ts-ignore\nimport { size } from "~/a";\n' },
      "a.ts",
      "size",
      "n",
    );
    expect(unresolved.left).toEqual([expect.stringContaining("b.ts:2")]);
  });
});

describe("project shapes", () => {
  test("paths, and tests that the config leaves out", async () => {
    await expectRename(
      {
        "tsconfig.json": config(
          { paths: { "@/*": ["./src/*"] }, outDir: "out" },
          { include: ["src"], exclude: ["**/*.test.ts"] },
        ),
        "src/a.ts": "export const «» = 1;\n",
        "src/a.test.ts": 'import { «» } from "@/a";\n',
        "test/b.ts": 'import { «» } from "../src/a.js";\n',
        "out/a.js": "export const n = 1;\n",
      },
      "src/a.ts",
      "n",
      "m",
    );
  });

  test("baseUrl", async () => {
    await expectRename(
      {
        "tsconfig.json": config({ baseUrl: "src" }),
        "src/lib/a.ts": "export const «» = 1;\n",
        "src/b.ts": 'import { «» } from "lib/a";\n',
      },
      "src/lib/a.ts",
      "n",
      "m",
    );
  });

  test.each([
    ["installed", {}],
    ["never built or installed", { "node_modules/@demo/core": undefined, "packages/core/dist/index.d.ts": undefined }],
  ])("project references, %s", async (_, rest) => {
    await expectRename(
      {
        ...monorepo,
        ...rest,
        "packages/core/src/load.ts": "export function «»() {}\n",
        "packages/app/src/main.ts":
          'import { «» } from "@demo/core";\nimport * as deep from "@demo/core/load";\n«»(); deep.«»();\n',
      },
      "packages/core/src/load.ts",
      "load",
      "read",
    );
  });

  test("packages that give one alias different meanings", async () => {
    const aliased = config({ composite: true, rootDir: "src", outDir: "dist", paths: { "@/*": ["./src/*"] } });
    await expectRename(
      {
        ...monorepo,
        "packages/core/tsconfig.json": aliased,
        "packages/app/tsconfig.json": aliased,
        "packages/core/src/index.ts": 'export * from "@/load";\n',
        "packages/core/src/load.ts": "export function «»() {}\n",
        "packages/app/src/load.ts": "export function load() {}\n",
        "packages/app/src/main.ts": 'import { «» } from "@demo/core";\nimport { load as own } from "@/load";\n',
      },
      "packages/core/src/load.ts",
      "load",
      "read",
    );
  });

  const output = (files) => execFileSync(process.execPath, ["main.js"], { cwd: makeTree(files), encoding: "utf8" });

  test.each([
    ["a shorthand export", "function «»() { return 1; }\nmodule.exports = { «» };\n"],
    ["a written-out export", "function «»() { return 1; }\nmodule.exports = { «»: «» };\n"],
    ["an assigned export", "function «»() { return 1; }\nexports.«» = «»;\n"],
    ["an export with no local", "module.exports.«» = () => 1;\n"],
    ["a method", "module.exports = { «»() { return 1; } };\n"],
  ])("require with no tsconfig: %s", async (_, source) => {
    const { before, after } = await expectRename(
      {
        "tsconfig.json": undefined,
        "a.js": source,
        "b.js": 'const «» = require("./a").«»;\nmodule.exports = { «», twice: () => «»() * 2 };\n',
        "main.js":
          'const { «», «»: l } = require("./a");\nconst b = require("./b");\nconsole.log(«»(), l(), b.«»(), b.twice(), require("./a").«»());\n',
      },
      "a.js",
      "load",
      "read",
    );
    expect(output(after)).toBe(output(before));
  });

  test("prototype methods", async () => {
    const { after } = await expectRename(
      {
        "tsconfig.json": undefined,
        "a.js":
          "function Stack() { this.n = 1; }\nStack.prototype.«» = function () { return this.n; };\nmodule.exports = { Stack };\n",
        "main.js": 'const { Stack } = require("./a");\nconsole.log(new Stack().«»());\n',
      },
      "a.js",
      "Stack.peek",
      "top",
    );
    expect(output(after)).toBe("1\n");
  });
});

describe("staged text and bytes", () => {
  test("new, moved and deleted files, a staged tsconfig and an earlier rename all count", async () => {
    const { tx, stage, staged } = callsOn({
      "old.ts": "export const n = 1;\n",
      "gone.ts": 'import { n } from "./lib/a";\n',
    });
    move(stage, "old.ts", "lib/a.ts");
    remove(stage, "gone.ts");
    stage.write("tsconfig.json", config({ paths: { "~/*": ["./lib/*"] } }));
    stage.write("new/b.ts", 'import { n } from "~/a";\n');
    await tx.renameSymbol("lib/a.ts", "n", "m");
    await tx.renameSymbol("lib/a.ts", "m", "k");
    expect(staged()).toMatchObject({
      "old.ts": null,
      "gone.ts": null,
      "lib/a.ts": "export const k = 1;\n",
      "new/b.ts": 'import { k } from "~/a";\n',
    });
  });

  test("BOM, CRLF, emoji, Latin-1 and UTF-16 survive", async () => {
    const files = (name) => ({
      "a.ts": `\ufeff/*🦊é*/ export const ${name} = 1;\r\n${name};\n`,
      "latin.ts": raw(`/*\xe9\xe8*/ import { ${name} } from "./a";\r\n`),
      "wide.ts": Buffer.from(`\ufeff/*🦊*/ import { ${name} } from "./a";\n`, "utf16le"),
    });
    const { tx, staged } = callsOn({ ...files("n"), "tsconfig.json": config() });
    await tx.renameSymbol("a.ts", "n", "total");
    expect(staged()).toEqual(files("total"));
  });

  test("a file that cannot take the new name stops the whole rename", async () => {
    expect(
      (
        await refusal(
          { "a.ts": "export const n = 1;\n", "z.ts": raw('/*\xe9*/ import { n } from "./a";\n') },
          "a.ts",
          "n",
          "größe",
        )
      ).code,
    ).toBe("ENCODING");
  });
});

describe("clashes", () => {
  test.each([
    ["the same scope", { "a.ts": "export const a = 1;\nconst b = 2;\n" }, "a", "a.ts:2"],
    [
      "an inner name would capture a use",
      { "a.ts": "export const a = 1;\nfunction f(b: number) {\n  return a;\n}\n" },
      "a",
      "a.ts:3",
    ],
    [
      "it would hide an outer name",
      { "a.ts": "export const b = 1;\nfunction f(a: number) { return a + b; }\n" },
      "a",
      "a.ts:1",
    ],
    [
      "an importer has the name",
      { "a.ts": "export const a = 1;\n", "z.ts": 'import { a } from "./a";\nconst b = 2;\n' },
      "a",
      "z.ts:2",
    ],
    [
      "a global that is used",
      { "g.d.ts": "declare const b: number;\n", "a.ts": "export const a = 1;\nb;\n" },
      "a",
      "g.d.ts:1",
    ],
    ["another export", { "a.ts": "export const a = 1;\nconst c = 2;\nexport { c as b };\n" }, "a", "a.ts:"],
    [
      "two stars of a barrel",
      {
        "a.ts": "export const a = 1;\n",
        "z.ts": "export const b = 1;\n",
        "i.ts": 'export * from "./a";\nexport * from "./z";\n',
      },
      "a",
      "i.ts:2",
    ],
    [
      "a barrel's own export",
      {
        "a.ts": "export const a = 1;\n",
        "i.ts": 'export * from "./a";\nexport const b = 2;\n',
        "u.ts": 'import { a } from "./i";\n',
      },
      "a",
      ".ts:",
    ],
    ["a sibling member", { "a.ts": "export class C {\n  a() {}\n  b = 1;\n}\n" }, "C.a", "a.ts:"],
    [
      "a subclass would override it",
      { "a.ts": "export class C { a() {} }\nclass D extends C { b() {} }\n" },
      "C.a",
      "a.ts:2",
    ],
    ["interfaces would merge", { "a.ts": "export interface a {}\nexport interface b {}\n" }, "a", "a.ts:2"],
    [
      "a component would become a tag",
      { "a.tsx": "export const A = () => null;\nexport const x = <A />;\n" },
      "A",
      "a.tsx:2",
    ],
  ])("%s", async (_, files, name, place) => {
    const error = await refusal(
      files,
      Object.keys(files).find((file) => file.startsWith("a.")),
      name,
      "b",
    );
    expect(error).toMatchObject({ code: "EXISTS", message: expect.stringContaining(place) });
  });

  test("a library's global that the file uses", async () => {
    expect((await refusal({ "a.ts": "export const a = 1;\nnew Map();\n" }, "a.ts", "a", "Map")).code).toBe("EXISTS");
  });

  test("the name is free where it is out of scope, a key, or an unused global", async () => {
    await expectRename(
      { "a.ts": "export function f(«»: number) { return { b: «» }; }\nexport function g(b: number) { return b; }\n" },
      "a.ts",
      "a",
      "b",
    );
    await expectRename({ "a.ts": "export const «» = 1;\n" }, "a.ts", "a", "escape");
    await expectRename(
      { "a.js": "function «»() {}\nmodule.exports = { b: «» };\n", "u.js": 'require("./a").b();\n' },
      "a.js",
      "a",
      "b",
    );
  });
});

describe("bad requests", () => {
  const files = { "a.ts": "export class A { run() {} }\nexport class B { run() {} }\n[].length;\n" };

  test("an ambiguous name lists its candidates", async () => {
    expect(await refusal(files, "a.ts", "run", "go")).toMatchObject({
      code: "AMBIGUOUS",
      message: expect.stringMatching(/"A\.run" {2}line 1.*\n.*"B\.run" {2}line 2/),
    });
  });

  test.each([
    ["NOT_FOUND", "a.ts", "walk", "go"],
    ["NOT_FOUND", "z.ts", "run", "go"],
    ["NOT_FOUND", "a.ts", "C.run", "go"],
    ["NOT_FOUND", "a.ts", "run", "go", { line: 3 }],
    ["SCRIPT", "a.ts", "A", "two words"],
    ["SCRIPT", "a.ts", "A", "class"],
    ["SCRIPT", "a.ts", "A"],
    ["SCRIPT", "a.ts", "", "go"],
    ["SCRIPT", "a.ts", "A", "C", 1],
    ["OUTSIDE_ROOT", "a.ts", "length", "size"],
  ])("%s for %s %s %s", async (code, ...args) => {
    expect((await refusal(files, ...args)).code).toBe(code);
  });
});

test("references are listed as tx.grep lists matches, and stage nothing", async () => {
  const { tx, staged } = callsOn({
    "a.ts": "export const n = 1;\n",
    "b.ts": 'import { n as m } from "./a";\r\n/*🦊*/ m;\n',
    "c.ts": "export const n = 2;\n",
  });
  expect(await tx.references("a.ts", "n")).toEqual([
    { path: "a.ts", line: 1, column: 14, start: 13, end: 14, text: "n", lineText: "export const n = 1;" },
    { path: "b.ts", line: 1, column: 10, start: 9, end: 10, text: "n", lineText: 'import { n as m } from "./a";' },
    { path: "b.ts", line: 1, column: 15, start: 14, end: 15, text: "m", lineText: 'import { n as m } from "./a";' },
    { path: "b.ts", line: 2, column: 8, start: 38, end: 39, text: "m", lineText: "/*🦊*/ m;" },
  ]);
  expect(staged()).toEqual({});
});
