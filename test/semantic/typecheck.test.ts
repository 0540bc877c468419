import { describe, expect, test } from "vitest";
import { move, remove } from "../../src/stage/file-operations.ts";
import { typeProblems } from "../support/findings.ts";
import { stageOn } from "../support/stage.ts";
import { readTree } from "../support/tree.ts";
import { config, monorepo } from "./typescript-support.ts";

async function check(files, edit) {
  const stage = stageOn(files);
  const untouched = readTree(stage.project.root);
  if (typeof edit === "function") edit(stage);
  else for (const [path, text] of Object.entries(edit)) stage.write(path, text);
  const { problems, notes } = await typeProblems(stage.project, stage.overlay.changeset());
  expect(readTree(stage.project.root)).toEqual(untouched);
  return {
    problems,
    notes,
    places: problems.map(({ path, line, message }) => `${path}:${line} ${message.split(":")[0]}`),
  };
}

const pair = {
  "tsconfig.json": config({ incremental: true }),
  "a.ts": "export const n = 1;\n",
  "b.ts": 'import { n } from "./a";\n/*🦊*/ const m: number = n;\n',
};
const wrong = "const old: string = 1;\n";

describe("introduced errors", () => {
  test("an error in a file that did not change", async () => {
    const { problems } = await check(pair, { "a.ts": 'export const n = "1";\n' });
    expect(problems).toEqual([
      { path: "b.ts", line: 2, column: 14, message: "TS2322: Type 'string' is not assignable to type 'number'." },
    ]);
  });

  test("a sound change has none", async () => {
    expect(await check(pair, { "a.ts": "export const n = 2;\n" })).toMatchObject({ problems: [], notes: [] });
  });

  test("new and deleted files count", async () => {
    expect((await check(pair, { "deep/er/c.ts": wrong })).places).toEqual(["deep/er/c.ts:1 TS2322"]);
    expect((await check(pair, (stage) => remove(stage, "a.ts"))).places).toEqual(["b.ts:1 TS2307"]);
  });

  test("a staged tsconfig counts", async () => {
    const files = { "tsconfig.json": config({ strict: false }), "a.ts": "export function f(x) {}\n" };
    expect((await check(files, { "tsconfig.json": config({ strict: true }) })).places).toEqual(["a.ts:1 TS7006"]);
    expect((await check(files, { "tsconfig.json": config({ strict: false, strikt: true }) })).places).toEqual([
      expect.stringMatching(/^tsconfig.json:1 TS502/),
    ]);
  });

  test("a listed file that is gone, and a declaration that cannot be emitted", async () => {
    const listed = {
      "tsconfig.json": config({ declaration: true }, { files: ["a.ts", "b.ts"] }),
      "a.ts": "",
      "b.ts": "",
    };
    expect((await check(listed, (stage) => remove(stage, "a.ts"))).places).toEqual(["tsconfig.json:1 TS6053"]);
    expect((await check(listed, { "a.ts": "export const A = class { private n = 1; };\n" })).places).toEqual([
      "a.ts:1 TS4094",
    ]);
  });

  test("with no tsconfig", async () => {
    expect((await check({ "a.ts": pair["a.ts"], "b.ts": pair["b.ts"] }, { "a.ts": "export {};\n" })).places).toEqual([
      "b.ts:1 TS2305",
    ]);
  });

  test("options that TypeScript 7 has dropped still resolve imports", async () => {
    const files = {
      "tsconfig.json": config({ baseUrl: "src", module: "commonjs", moduleResolution: "node" }),
      "src/lib/a.ts": pair["a.ts"],
    };
    expect(
      (
        await check(files, {
          "src/b.ts": 'import { n } from "lib/a";\nexport const s: string = n;\nexport function f(x) {}\n',
        })
      ).places,
    ).toEqual(["src/b.ts:2 TS2322"]);
  });

  test("a referenced project is judged by its source, not its stale build", async () => {
    const { places } = await check(monorepo, {
      "packages/core/src/load.ts": "export function load(path: string) {}\n",
    });
    expect(places).toEqual(["packages/app/src/main.ts:2 TS2554"]);
  });
});

describe("old errors", () => {
  const files = { ...pair, "old.ts": `export {};\n${wrong}` };

  test("stay excused when lines shift or the file moves", async () => {
    expect((await check(files, { "old.ts": `export {};\n\n\n${wrong}` })).places).toEqual([]);
    expect((await check(files, (stage) => move(stage, "old.ts", "lib/moved.ts"))).places).toEqual([]);
  });

  test("do not excuse a second of their kind", async () => {
    expect((await check(files, { "old.ts": `export {};\nconst fresh: string = 2;\n${wrong}` })).places).toEqual([
      "old.ts:2 TS2322",
    ]);
  });
});

test("what was not checked is said", async () => {
  const files = { "tsconfig.json": config({}, { include: ["src"] }), "src/a.ts": "export {};\n" };
  expect(await check(files, { "scripts/x.ts": wrong })).toMatchObject({
    problems: [],
    notes: [expect.stringContaining("scripts/x.ts")],
  });
  expect((await check(files, { "README.md": "hello\n" })).notes).toEqual([
    expect.stringContaining("no types were checked"),
  ]);
});
