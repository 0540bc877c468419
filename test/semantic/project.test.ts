import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { move, remove } from "../../src/stage/file-operations.ts";
import { raw, readTree } from "../support/tree.ts";
import { callsOn, config } from "./typescript-support.ts";

const three = "export const a = 1;\nexport const b = 2;\nexport const c = 3;\n";

async function open(files) {
  const calls = callsOn({ "tsconfig.json": config({ noLib: true, lib: undefined }), ...files });
  const project = await calls.tx.project();
  const edit = (path, old, text) => {
    const opened = calls.stage.open(path);
    calls.stage.splice(opened, [{ start: opened.text.indexOf(old), end: opened.text.indexOf(old) + old.length, text }]);
  };
  const set = (name, value) =>
    project.getSourceFileOrThrow("a.ts").getVariableDeclarationOrThrow(name).setInitializer(value);
  return { ...calls, project, edit, set };
}

describe("staging", () => {
  test("edits, new files and deletions are staged at the end, and the disk is left alone", async () => {
    const { project, stage, staged } = await open({
      "a.ts": three,
      "test/b.js": 'import { a } from "../a";\n',
      "gone.ts": "",
    });
    const untouched = readTree(stage.project.root);
    project.getSourceFileOrThrow("a.ts").getVariableDeclarationOrThrow("a").rename("first");
    project.createSourceFile("new/c.ts", "export {};\n");
    project.getSourceFileOrThrow("gone.ts").delete();
    expect(staged()).toEqual({});
    await stage.finish();
    expect(staged()).toEqual({
      "a.ts": three.replace(" a ", " first "),
      "test/b.js": 'import { first } from "../a";\n',
      "new/c.ts": "export {};\n",
      "gone.ts": null,
    });
    expect(readTree(stage.project.root)).toEqual(untouched);
  });

  test("it reads staged files, and globs find them", async () => {
    const { tx, stage } = callsOn({ "old.ts": three, "gone.ts": "" });
    move(stage, "old.ts", "lib/a.ts");
    remove(stage, "gone.ts");
    const project = await tx.project();
    expect(project.getSourceFiles().map((file) => stage.shown(file.getFilePath()))).toEqual(["lib/a.ts"]);
    expect(project.addSourceFilesAtPaths("lib/*.ts").map((file) => file.getFullText())).toEqual([three]);
  });

  test("BOM, line endings, legacy bytes and the project's style are kept", async () => {
    const { project, stage, staged } = await open({
      "a.ts": "\ufeffimport 'x';\r\nclass A {\r\n\tn = 1;\r\n}\r\n// 🦊\n",
      "l.ts": raw("let l = 1; // \xe9\n"),
    });
    project.getSourceFileOrThrow("a.ts").getClassOrThrow("A").addProperty({ name: "m" });
    project.getSourceFileOrThrow("a.ts").addImportDeclaration({ moduleSpecifier: "y" });
    project.getSourceFileOrThrow("l.ts").getVariableDeclarationOrThrow("l").setInitializer("2");
    await stage.finish();
    expect(staged()).toEqual({
      "a.ts": expect.stringMatching(
        /^\ufeffimport 'x';\r\nimport 'y';\r\n(\r\n)?class A {\r\n\tn = 1;\r\n\tm;\r\n}\r\n\/\/ 🦊\n$/,
      ),
      "l.ts": raw("let l = 2; // \xe9\n"),
    });
  });

  test("a moved file or folder is a move, and keeps its mode", async () => {
    const { project, stage, staged } = await open({
      "a.ts": { content: three, mode: 0o755 },
      "b.ts": 'import { a } from "./a";\n',
      "d/x.ts": "export {};\n",
      "d/x.css": "p {}\n",
    });
    project.getSourceFileOrThrow("a.ts").move("lib/a.ts");
    project.getDirectoryOrThrow("d").move("../e");
    await stage.finish();
    expect(staged()).toEqual({
      "a.ts": null,
      "lib/a.ts": three,
      "b.ts": 'import { a } from "./lib/a";\n',
      "d/x.ts": null,
      "d/x.css": null,
      "e/x.ts": "export {};\n",
      "e/x.css": "p {}\n",
    });
    expect(stage.overlay.changeset().find(({ path }) => path === "lib/a.ts")).toMatchObject({
      from: "a.ts",
      after: { mode: 0o755 },
    });
  });
});

test("a folder that moves into itself loses nothing", async () => {
  const { project, stage, staged } = await open({ "d/x.ts": "export {};\n", "d/x.css": "p {}\n" });
  project.getDirectoryOrThrow("d").move("inner");
  await stage.finish();
  expect(staged()).toEqual({
    "d/x.ts": null,
    "d/x.css": null,
    "d/inner/x.ts": "export {};\n",
    "d/inner/x.css": "p {}\n",
  });
});

describe("beside other edits", () => {
  test("edits to different lines are both kept, through several saves", async () => {
    const { project, edit, set, stage, staged } = await open({ "a.ts": three });
    set("c", "30");
    edit("a.ts", "export const a", "// one\n// two\nexport const a");
    await project.save();
    set("b", "20");
    await stage.finish();
    expect(staged()).toEqual({ "a.ts": `// one\n// two\n${three.replace("2", "20").replace("3", "30")}` });
  });

  test("edits to neighbouring lines are both kept", async () => {
    const { edit, set, stage, staged } = await open({ "a.ts": three });
    set("b", "20");
    edit("a.ts", "= 1", "= 10");
    edit("a.ts", "export const c = 3;\n", "");
    await stage.finish();
    expect(staged()).toEqual({ "a.ts": "export const a = 10;\nexport const b = 20;\n" });
  });

  test("a collision names its line in the staged text", async () => {
    const { edit, set, stage } = await open({ "a.ts": three });
    set("c", "30");
    edit("a.ts", "export const a", "// one\n// two\nexport const a");
    edit("a.ts", "= 3", "= 31");
    await expect(stage.finish()).rejects.toThrow(/^a\.ts:5: /);
  });

  test("a line is never joined to a last line that lost its ending", async () => {
    const { project, edit, stage } = await open({ "a.ts": three });
    project.getSourceFileOrThrow("a.ts").insertText(three.length, "added();\n");
    edit("a.ts", "3;\n", "3; // last");
    await expect(stage.finish()).rejects.toMatchObject({ code: "COLLISION" });
  });

  test.each([
    ["the same line", ({ edit, set }) => (set("a", "10"), edit("a.ts", "= 1", "= 11"))],
    ["a file that was moved away", ({ stage, set }) => (set("a", "10"), move(stage, "a.ts", "z.ts"))],
    [
      "a delete of an edited file",
      ({ edit, project }) => (edit("a.ts", "1", "11"), project.getSourceFileOrThrow("a.ts").delete()),
    ],
    ["two new files", ({ stage, project }) => (project.createSourceFile("n.ts", "1;\n"), stage.write("n.ts", "2;\n"))],
  ])("%s collides, and none of the project is staged", async (_, act) => {
    const opened = await open({ "0.ts": "", "a.ts": three });
    opened.project.getSourceFileOrThrow("0.ts").addStatements("0;");
    act(opened);
    const others = opened.staged();
    await expect(opened.stage.finish()).rejects.toMatchObject({ code: "COLLISION" });
    expect(opened.staged()).toEqual(others);
  });

  test("asking again, or renaming, brings both sides up to date", async () => {
    const { tx, project, edit, set, stage, staged } = await open({ "a.ts": three });
    set("a", "10");
    await tx.renameSymbol("a.ts", "a", "first");
    edit("a.ts", "= 10", "= 11");
    stage.write("n.ts", "");
    expect(await tx.project()).toBe(project);
    expect(project.getSourceFile("n.ts")).toBeDefined();
    set(
      "first",
      `${project.getSourceFileOrThrow("a.ts").getVariableDeclarationOrThrow("first").getInitializer().getText()} + 1`,
    );
    await stage.finish();
    expect(staged()["a.ts"]).toBe(three.replace("a = 1", "first = 11 + 1"));
  });

  test("whatever lines each side changes, the result holds both or collides", async () => {
    const { tx, project, stage } = await open({ "a.ts": "" });
    const steps = fc.array(fc.constantFrom("keep", "keep", "keep", "keep", "change", "drop", "add"), {
      minLength: 6,
      maxLength: 6,
    });
    let merged = 0;
    await fc.assert(
      fc.asyncProperty(steps, steps, fc.constantFrom("\n", "\r\n"), fc.boolean(), async (mine, theirs, eol, ends) => {
        const lines = (step, at, who) =>
          ({ keep: [`l${at};`], change: [`${who}${at};`], drop: [], add: [`${who}${at};`, `l${at};`] })[step];
        const join = (list) => [...list, "last;"].join(eol) + (ends ? eol : "");
        const side = (chosen, who) => join(chosen.flatMap((step, at) => lines(step, at, who)));
        stage.write("a.ts", side(mine.map(() => "keep")), { eol: "keep" });
        const file = project.getSourceFileOrThrow("a.ts");
        await tx.project();
        file.replaceText([0, file.getFullWidth()], side(mine, "m").replaceAll("\r", ""));
        stage.write("a.ts", side(theirs, "t"), { eol: "keep" });
        const error = await project.save().catch((thrown) => thrown);
        if (error) {
          expect(error.code).toBe("COLLISION");
          project.removeSourceFile(file);
          return void project.addSourceFileAtPath("a.ts");
        }
        merged++;
        const expected = mine.flatMap((step, at) => {
          const both = [...lines(step, at, "m"), ...lines(theirs[at], at, "t")];
          return [
            ...both.filter((line) => line[0] !== "l"),
            ...(both.filter((line) => line[0] === "l").length === 2 ? [`l${at};`] : []),
          ];
        });
        const { text } = stage.open("a.ts");
        expect(text.split(eol).toSorted()).toEqual(join(expected).split(eol).toSorted());
        expect(text.match(/\d/g) ?? []).toEqual((text.match(/\d/g) ?? []).toSorted());
      }),
      { seed: 5, numRuns: 150 },
    );
    expect(merged).toBeGreaterThan(30);
  });
});
