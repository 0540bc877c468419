import { expect, test } from "vitest";
import { dryRun, land } from "../support/command.ts";
import { makeTree, readTree } from "../support/tree.ts";
import { needs, placesOf, served } from "./server-support.ts";
import { versions } from "./typescript-support.ts";

needs("gopls", "version");

const MODULE = "module example.test/m\n\ngo 1.21\n";
const files = {
  "go.mod": MODULE,
  "lib/a.go": 'package lib\n\nvar Old int = "wrong"\n\nfunc Area(n int) int { return n }\n',
  "main.go": 'package main\n\nimport "example.test/m/lib"\n\nfunc main() { lib.Area(1) }\n',
};

test("a method of a generic type is renamed", async () => {
  const [before, after] = versions(
    {
      "box.go":
        "package m\n\ntype Box[K, V any] struct{}\ntype Bag[T any] struct{}\n\nfunc (b *Box[K, V]) «»() {}\nfunc (b Bag[T]) Area() {}\n",
      "use.go": "package m\n\nfunc use(b Box[int, int]) { b.«»() }\n",
    },
    ["Area", "Size"],
  );
  const { tx, staged } = served({ "go.mod": MODULE, ...before });
  await tx.renameSymbol("box.go", "Box.Area", "Size");
  expect(staged()).toEqual(after);
});

test("a broken go.mod is named when a rename fails", async () => {
  const { tx, staged } = served({ ...files, "go.mod": `${MODULE}bogus line\n` });
  await expect(tx.renameSymbol("lib/a.go", "Area", "Size")).rejects.toThrow(/could not load.*go\.mod:4/);
  expect(staged()).toEqual({});
});

test("--typecheck refuses a new error in an importer, and excuses an old one that moved", () => {
  const root = makeTree(files);
  const script = 'tx.edit("lib/a.go", "n int", "n, m int"); tx.edit("lib/a.go", "var Old", "// Old.\\nvar Old")';
  const { error } = land(root, script, "--typecheck");
  expect(error.code).toBe("TYPES");
  expect(placesOf(error)).toEqual(["main.go:5"]);
  expect(readTree(root)).toEqual(files);
});

test("--typecheck finds what a removed file breaks, and names a file that a build tag leaves out", () => {
  const root = makeTree({ ...files, "lib/b.go": "package lib\n" });
  const script = 'tx.remove("lib/a.go"); tx.write("lib/t.go", "//go:build never\\n\\npackage lib\\n")';
  const result = dryRun(root, script, "--typecheck");
  expect(placesOf(result)).toEqual(["main.go:5"]);
  expect(result.notes).toContainEqual(expect.stringContaining("not fully type-checked: lib/t.go;"));
});
