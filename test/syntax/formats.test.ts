import { describe, expect, test } from "vitest";
import { checkSyntax } from "../../src/checks/syntax.ts";
import { outlineOf } from "../../src/language/outline/outline.ts";
import { findSymbol } from "../../src/language/outline/symbols.ts";
import { stageOn } from "../support/stage.ts";
import { gateOn, problemLines } from "./support.ts";

const CLEAN = { problems: [], unchecked: [], notes: [] };

describe("a JSON key that stands twice", () => {
  test("is a finding that does not block", async () => {
    const stage = stageOn({ "a.json": '{"a": {"b": 1}}' });
    stage.write("a.json", '{"a": {"b": 1,\n"\\u0062": 2}}');
    expect(await checkSyntax(stage.overlay.changeset())).toEqual([
      { code: "duplicate", path: "a.json", line: 2, message: expect.stringContaining('"b" twice') },
    ]);
  });

  test.each([
    ["a.json", null, '[{"a": {"a": 1}, "b": "a"}, {"a": "\\"a\\": {", "//": 1, "//": 2}]'],
    ["a.jsonc", null, '{"a": 1 // "a": 2\n}'],
    ["a.jsonl", null, '{"a": 1}\n{"a": 2}\n'],
    ["a.json", '{"a": 1, "a": 2, "b": 3}', '{\n  "b": 3,\n  "a": 1,\n  "a": 4\n}'],
  ])("is not seen in, or not new to, %s %#", async (path, before, after) => {
    expect(await gateOn(path, before, after)).toEqual(CLEAN);
  });

  test("counts beside an old one", async () => {
    const { notes } = await gateOn("a.json", '{"a": 1, "a": 2}', '{"a": 1, "a": 2, "b": {"a": 1,\n"a": 2}}');
    expect(notes).toEqual([expect.stringContaining("a.json:2:")]);
  });
});

test.each([
  [
    "a.vue",
    '<script>import a from "a";</script>\n<script setup lang="ts" generic="T extends A<B>">import a from "a";</script>',
  ],
  [
    "a.vue",
    '<!-- <script>f(</script> -->\n<script lang="coffee">a = -> 1</script>\n<script lang="tsx">f(<a />)</script>',
  ],
  [
    "a.svelte",
    "<script module>export { row };</script>\n<script>$: a = $b;</script>\n{@html `<script>${c}(</script>`}",
  ],
  ["a.astro", '---\nif (!(await a())) return b();\n---\n<script type="text/plain">f(</script>\n<script src="c" />'],
  ["a.astro", "<script is:inline set:html={`(() => {})();`}></script>"],
  ["a.svg", '\ufeff<?xml version="1.0"?>\r\n<!DOCTYPE svg [<!ENTITY a "b">]>\n<svg c="&a;"><![CDATA[<]]></svg>'],
])("valid %s passes %#", async (path, text) => {
  expect(await gateOn(path, null, text)).toEqual(CLEAN);
});

test.each([
  ["a.vue", "<template>\n  <p>é😀</p>\n</template>\n<script setup>\nconst a = (1;\n</script>\n", 5],
  ["a.vue", "<template></template>\n<script setup>\nconst a = 1;\n", 2],
  ["a.svelte", '<script lang="ts">\r\nlet a: number;\r\nlet a;\r\n</script>', 3],
  ["a.astro", "---\nconst a = [1;\n---\n", 2],
  ["a.astro", "---\nreturn a;\n---\n<script>\nf(;\n</script>", 5],
  ["a.csproj", "<Project>\n  <A>😀\n</Project>\n", 3],
  ["a.xml", "<a>\n  b & c\n</a>", 2],
  ["a.plist", '<a>\n  <b c="1" c="2"/>\n</a>', 2],
  ["a.svg", "<a/>\n<b/>", 2],
])("broken %s blocks %#", async (path, text, line) => {
  expect(await problemLines(path, null, text)).toEqual([line]);
  expect(await problemLines(path, text, `\n${text}`)).toEqual([]);
});

test.each([
  ["a.go", "package a\nfunc (b *Box[T]) Area() {}\nfunc (p Pair[K, V]) Key() {}\n", ["Box.Area", "Pair.Key"]],
  ["a.tf", 'resource "file" "notes" {\n  name = 1\n}\n', ["file.notes", "file.notes.name"]],
  ["a.dart", "class A {\n  int b = 1;\n  A.named();\n  void f() {}\n}\n", ["A", "A.b", "A.named", "A.f"]],
  ["a.scala", "object A:\n  def f() =\n    val b = 1\n    b\n", ["A", "A.f"]],
  ["a.ex", "defmodule A.B do\n  def f(0), do: 0\n  def f(c) when c > 0, do: 1\nend\n", ["A.B", "A.B.f"]],
  ["a.nix", "{ a.b = { c = 1; }; }\n", ["a.b", "a.b.c"]],
  ["a.scss", "$a: 1;\n@mixin b { top: 0; }\n.c { top: 0; }\n", ["$a", "b", ".c"]],
])("the outline of %s", (path, text, names) => {
  expect(outlineOf(path, text).map(({ qualifiedName }) => qualifiedName)).toEqual(names);
  for (const name of names) expect(findSymbol(path, text, name).end).toBeGreaterThan(0);
});
