import fs from "node:fs";
import { expect, test } from "vitest";
import { familyOf, languageId } from "../../src/language/lsp/known-servers.ts";
import { patternLanguageOf } from "../../src/language/pattern/languages.ts";
import { allLanguages, languageOf, scriptKindOf } from "../../src/language/registry.ts";
import { highlight } from "../../src/present/view/highlight.ts";

test("every folder of grammars/ is a language", () => {
  expect(allLanguages().map(({ id }) => id)).toEqual(fs.readdirSync(new URL("../../grammars/", import.meta.url)));
});

test.each(["extensions", "fileNames", "interpreters"])("no two languages share one of their %s", (key) => {
  const claimed = allLanguages().flatMap((language) => language[key] ?? []);
  expect(claimed).toEqual([...new Set(claimed)]);
});

test.each([
  ["src/A.PY", "", "python"],
  ["x/Cargo.lock", "", "toml"],
  ["yarn.lock", "", "text"],
  [".babelrc", "", "json"],
  ["ci/.clang-format", "", "yaml"],
  ["bin/tool", "#!/usr/bin/env -S python3.12 -u\n", "python"],
  ["run.sh", "#!/bin/zsh\n", undefined],
  ["de.ts", '<?xml version="1.0"?>', undefined],
  ["browser.profile", "", undefined],
])("%s, starting with %j, is %s", (path, head, id) => {
  expect(languageOf(path, head)?.id).toBe(id);
});

test.each([
  ["a.cjs", "javascript"],
  ["a.jsx", "javascript"],
  ["a.d.mts", "typescript"],
  ["a.tsx", "typescript"],
  ["a.vue", "component"],
  ["a.mdx", "component"],
  ["a.json", undefined],
  ["A.TS", undefined],
])("as a script, %s is %s", (path, kind) => {
  expect(scriptKindOf(path)).toBe(kind);
});

test.each([
  ["a.h", "int f(void);", "c"],
  ["a.h", "namespace n {\n}", "cpp"],
  ["a.cu", "", "cpp"],
  ["a.rb", "", "ruby"],
  ["a.zig", "", undefined],
])("patterns read %s holding %j as %s", (path, text, id) => {
  expect(patternLanguageOf(path, text)?.id).toBe(id);
});

test.each([
  ["a.jsx", "javascriptreact", "javascript"],
  ["a.tsx", "typescriptreact", "javascript"],
  ["a.h", "c", "c"],
  ["a.mm", "objective-cpp", "c"],
  ["a.go", "go", "go"],
  ["a.w", "w", ".w"],
])("to a server %s is %s, of the family %s", (path, id, family) => {
  expect(languageId(path)).toBe(id);
  expect(familyOf(path)).toBe(family);
});

test.each(["Makefile", "Cargo.lock", "a.pyi", "a.zsh"])("%s is highlighted", (path) => {
  expect(highlight(path, ["# note"])).toEqual([[{ text: "# note", token: "comment" }]]);
});
