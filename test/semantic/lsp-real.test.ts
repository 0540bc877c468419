import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { move, remove } from "../../src/stage/file-operations.ts";
import { makeTree, readTree, writeTree } from "../support/tree.ts";
import { needs, served } from "./server-support.ts";
import { leftovers, versions } from "./typescript-support.ts";

describe("pyright", () => {
  test("a rename sees staged new, moved and deleted files, and so does the next", async () => {
    const { tx, stage, staged } = served({
      "old.py": '\ufeffs = "🦊"; load = 1\r\n',
      "gone.py": "from pkg.io import load\n",
      "other.py": "load = 2\n",
    });
    move(stage, "old.py", "pkg/io.py");
    remove(stage, "gone.py");
    stage.write("main.py", 'from pkg.io import load\nprint("é🦊", load)\n');
    await tx.renameSymbol("pkg/io.py", "load", "read");
    await tx.renameSymbol("main.py", "read", "fetch");
    expect(staged()).toEqual({
      "old.py": null,
      "gone.py": null,
      "pkg/io.py": '\ufeffs = "🦊"; fetch = 1\r\n',
      "main.py": 'from pkg.io import fetch\nprint("é🦊", fetch)\n',
    });
    expect(await leftovers(stage)).toEqual(["other.py:1: load = 2"]);
  });

  test("dotted names, ambiguity, clashes and references", async () => {
    const { tx, staged } = served({
      "a.py":
        "class A:\n    def run(self): ...\n    def stop(self): ...\nclass B:\n    def run(self): ...\nA().run()\nB().run()\n",
    });
    await expect(tx.renameSymbol("a.py", "run", "go")).rejects.toMatchObject({
      code: "AMBIGUOUS",
      message: expect.stringMatching(/A\.run.*B\.run/s),
    });
    await expect(tx.renameSymbol("a.py", "A.run", "stop")).rejects.toMatchObject({ code: "EXISTS" });
    await expect(tx.renameSymbol("a.py", "A.run", "a-b")).rejects.toMatchObject({ code: "SCRIPT" });
    expect((await tx.references("a.py", "B.run")).map(({ line, column }) => [line, column])).toEqual([
      [5, 9],
      [7, 5],
    ]);
    expect(staged()).toEqual({});
  });

  test("diagnostics follow the staged text", async () => {
    const { tx, stage } = served({ "a.py": "n: int = 1\n" });
    const server = await tx.lsp("pyright");
    expect(await server.diagnostics("a.py")).toEqual([]);
    stage.write("a.py", '"🦊"; n: int = "one"\n');
    expect(await server.diagnostics("a.py")).toEqual([
      expect.objectContaining({ path: "a.py", line: 1, column: 16, severity: "error" }),
    ]);
  });
});

describe("clangd", () => {
  needs("clangd", "--version");

  const [before, after] = versions(
    {
      "include/sum.h": "int «»(int a, int b);\n",
      "src/sum.c": '#include "sum.h"\nint «»(int a, int b) { return a + b; }\n',
      "src/main.c": '#include "sum.h"\r\nint main(void) { /*🦊é*/ return «»(1, -1); }\r\n',
    },
    ["add", "plus"],
  );

  test("a rename crosses files with no compilation database, and the result compiles", async () => {
    const { tx, staged } = served(before);
    await tx.renameSymbol("src/sum.c", "add", "sum");
    await tx.renameSymbol("include/sum.h", "sum", "plus");
    expect(staged()).toEqual(after);
    execFileSync("cc", ["-Werror", "-Iinclude", "src/sum.c", "src/main.c"], { cwd: makeTree(staged()) });
  });

  test("a compilation database leads to the staged files, and no index is left in the tree", async () => {
    const { tx, stage, staged } = served({ ...before, "src/main.c": "", ".gitignore": "build\n" });
    const { root } = stage.project;
    const commands = ["sum", "main"].map((name) => ({
      directory: `${root}/build`,
      file: `${root}/src/${name}.c`,
      command: `cc -I${root}/include -c ${root}/src/${name}.c`,
    }));
    const untouched = readTree(writeTree(root, { "build/compile_commands.json": JSON.stringify(commands) }));
    stage.write("src/main.c", before["src/main.c"]);
    await tx.renameSymbol("include/sum.h", "add", "plus");
    expect(staged()).toEqual(after);
    expect(readTree(root)).toEqual(untouched);
  });

  test("diagnostics, a quick fix, formatting and a refused clash", async () => {
    const { tx, staged } = served({ "a.c": "int  g;\r\nint  f(void){return 1}\r\n" });
    const server = await tx.lsp("clangd");
    expect(await server.diagnostics("a.c")).toEqual([expect.objectContaining({ line: 2, severity: "error" })]);
    expect(await server.codeActions("a.c", { line: 2 })).toContainEqual(expect.objectContaining({ kind: "quickfix" }));
    await server.codeAction("a.c", "quickfix", { line: 2 });
    await server.format("a.c");
    await expect(server.renameSymbol("a.c", "f", "g")).rejects.toMatchObject({ code: "EXISTS" });
    expect(staged()).toEqual({ "a.c": "int g;\r\nint f(void) { return 1; }\r\n" });
  });
});
