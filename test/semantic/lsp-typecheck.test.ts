import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { dryRun, json, land } from "../support/command.ts";
import { makeTree } from "../support/tree.ts";
import { needs, placesOf } from "./server-support.ts";

describe("pyright", () => {
  const files = {
    "pkg/__init__.py": "from .shape import area\n",
    "pkg/shape.py": 'old: int = "wrong"\ndef area(n: int): ...\n',
    "main.py": "from pkg import area\narea(1)\n",
  };

  test("a new error is found through a re-export, and an undefined name is told once", () => {
    const script =
      'tx.edit("pkg/shape.py", "n: int", "n: str"); tx.append("pkg/shape.py", "print(\\"é🦊\\", nothing)\\n")';
    const result = dryRun(makeTree(files), script, "--typecheck");
    expect(placesOf(result).sort()).toEqual(["main.py:2", "pkg/shape.py:3"]);
  });

  test("an old error moves with its file, and the importers of the old path break", () => {
    const result = dryRun(makeTree(files), 'tx.move("pkg/shape.py", "pkg/form.py")', "--typecheck");
    expect(placesOf(result).sort()).toEqual(["main.py:1", "pkg/__init__.py:1"]);
  });

  test("check finds the new error of an edit that is on the disk already", () => {
    const root = makeTree({ ...files, "txedit.json": "{}" });
    json(root, ["snap"]);
    fs.appendFileSync(path.join(root, "pkg/shape.py"), 'area("text")\n');
    expect(placesOf(json(root, ["check", "--typecheck"]))).toEqual(["pkg/shape.py:3"]);
  });
});

describe("clangd", () => {
  needs("clangd", "--version");
  const files = {
    "include/sum.h": "int add(int a);\n",
    "include/all.h": '#include "sum.h"\n',
    "src/main.c": '#include "all.h"\nint main(void) { return add(1); }\n',
  };
  const widen = 'tx.edit("include/sum.h", "int a)", "int a, int b)")';

  test("a header's change breaks a file that includes it through another, when the plan is applied", () => {
    const root = makeTree(files);
    const { error } = json(root, ["apply", dryRun(root, widen).id, "--typecheck"]);
    expect(error.code).toBe("TYPES");
    expect(placesOf(error)).toEqual(["src/main.c:2"]);
  });

  test("a draft is checked whole", () => {
    const root = makeTree(files);
    const { id } = dryRun(root, widen);
    expect(placesOf(dryRun(root, 'tx.write("notes.txt", "x")', "--typecheck", "--on", id))).toEqual(["src/main.c:2"]);
    const mended = land(root, 'tx.edit("src/main.c", "(1)", "(1, 2)")', "--typecheck", "--on", id);
    expect(mended).toMatchObject({ ok: true, problems: [] });
  });
});

describe("a file that nothing could check is named", () => {
  const notesWith = (bin) =>
    json(makeTree(), ["run", "--typecheck"], { input: 'tx.write("a.go", "package a\\n")', env: { PATH: bin } }).notes;

  test("with no server", () => {
    expect(notesWith(makeTree())).toEqual([expect.stringMatching(/type-checked: a\.go;.*not on PATH.*Install gopls/)]);
  });

  test("with a server that dies", () => {
    const bin = makeTree();
    fs.writeFileSync(path.join(bin, "gopls"), "#!/bin/sh\necho out of cheese >&2\nexit 3\n", { mode: 0o755 });
    expect(notesWith(bin)).toEqual([expect.stringMatching(/type-checked: a\.go;.*out of cheese/)]);
  });
});
