import fs from "node:fs";
import { afterEach, describe, expect, test, vi } from "vitest";
import { programsNamed } from "../../src/base/search-path.ts";
import { gateResult } from "../support/findings.ts";
import { stageOn } from "../support/stage.ts";
import { makeTree, raw } from "../support/tree.ts";
import { gateOn, problemLines } from "./support.ts";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["a.js", "export const a = <b>{c}</b>;\n"],
  ["a.js", "if (done) return;\nwith (a) {}\n"],
  ["a.js", "await load();\n"],
  ["a.cjs", "if (done) return;\n"],
  ["a.mjs", 'import a from "./a.json" with { type: "json" };\n@sealed class A { accessor b = 1; }\n'],
  ["a.d.ts", "export const a: number;\nexport function f(): void;\n"],
  ["a.ts", "class A { constructor(@Inject() private a: B) {} }\nconst a = <T>b;\nexport { later };\n"],
  ["a.cts", 'import a = require("a");\nexport = a;\n'],
  ["a.js", raw("const caf\xe9 = '\xe9';\n")],
  ["a.ts", Buffer.from("\ufeffconst a = 1;\r\n", "utf16le")],
  ["a.json", "\ufeff{}"],
  ["tsconfig.build.json", '{ // why\n "a": 1, }'],
  [".vscode/settings.json", "// none\n"],
  ["a.jsonl", '{"a":1}\n\n[2]\r\n'],
  ["a.yaml", "a: !Ref b\nc: &c {d: 1}\ne:\n  <<: *c\n  <<: *c\n---\na: !!python/name:x\nb: ${{ c.d }}\n"],
  ["a.yaml", ""],
  ["a.toml", "big = 9223372036854775807\n[[a]]\nb = 1979-05-27\n"],
  ["a.py", raw("# coding: latin-1\na = '\xe9'\n")],
  [
    "a.py",
    'type A[T] = list[T]\nclass B[\n  T = int,\n]:\n    def f[U](self): return f"{a["b"]}" t"{c}"\ntry: pass\nexcept A, B: pass\n',
  ],
  ["a.c", 'API int f(void) {\n  list_for_each(a, b) {\n    printf("%" PRId64, va_arg(c, struct d *));\n  }\n}\n'],
  ["a.h", '#ifdef __cplusplus\nextern "C" {\n#endif\nint f(void) NOTHROW;\n#ifdef __cplusplus\n}\n#endif\n'],
  ["a.c", "int f(int a) {\n#if A\n  if (a) {\n#else\n  if (!a) {\n#endif\n  }\n}\n"],
  [
    "a.css",
    "@container card (400px <= width) { a { --b: {}; } }\n@layer a, b;\n@import url(a.css) layer(a);\n.sm\\:w-1\\/2 { top: 0 }\n",
  ],
  ["a.html", "<p>a < b & c > d</p>\n{% if a %}<b {{ c }}>{% endif %}\n"],
  [
    "a.rs",
    'unsafe extern "C" { pub safe fn f(); }\nfn g() -> impl Sized + use<> { if let Some(a) = b && c { async || c"d"; } }\n',
  ],
  ["a.sh", "cat <<A <<B\na\nA\nb\nB\nexec 3<>file\n"],
  ["a.go", "package a\n\nvar b = 1"],
])("valid code passes: %s %#", async (path, text) => {
  expect(await gateOn(path, null, text)).toMatchObject({ problems: [], unchecked: [] });
});

test.each([
  ["a.ts", "const a = 1;\nconst a = 2;\n", 2],
  ["a.js", "\nlet a: number;\n", 2],
  ["a.mjs", "\nreturn;\n", 2],
  ["a.ts", "a;\n<<<<<<< ours\nb;\n=======\nc;\n>>>>>>> theirs\n", 2],
  ["package.json", '{\n// why\n"a": 1}', 2],
  ["a.json", '{"a": 1,\n}', 2],
  ["a.json", "", 1],
  ["tsconfig.json", '{"a": 1\n"b": 2}', 2],
  ["a.jsonl", '{"a":1}\n{"a":\n', 2],
  ["a.yml", "a: 1\na: 2\n", 2],
  ["a.yml", "a: 1\n---\nb: *c\n", 3],
  ["a.yml", "a:\n\tb: 1\n", 2],
  ["Cargo.toml", "a = 1\na = 2\n", 2],
  ["a.py", "def f():\nreturn 1\n", 2],
  ["a.py", "def f[T](a: T):\n    b = 1\n      c = 2\n", 3],
  ["a.py", 'a = 1\nb = f"{a"\n', 2],
  ["tool", "#!/usr/bin/env -S python3.12 -u\nif a:\n", 2],
  ["tool", "#!/usr/bin/env node\nf(;\n", 2],
  ["tool", "#!/bin/sh\nif a; then\n", 2],
  ["a.c", "API int f(void) {\n  CHECK(a;\n}\n", 2],
  ["a.c", "int f(void) {\n  char *a = NULL\n  return 0;\n}\n", 2],
  ["a.kt", "class A {\n  @B\n  fun f() {\n}\n", 1],
])("broken code blocks: %s %#", async (path, text, line) => {
  expect((await problemLines(path, null, text))[0]).toBe(line);
});

test.each([
  ["a.ts", 'f("😀é", ;\n', 10],
  ["a.py", 'f("😀é", $)\n', 10],
])("columns count UTF-16 units: %s", async (path, text, column) => {
  expect((await gateOn(path, null, text)).problems).toMatchObject([{ path, line: 1, column }]);
});

describe.each([
  ["a.ts", "const a = (1;\n", "const b = 2;\n", "const c = [3;\n"],
  ["a.py", "a = = 1\n", "b = 2\n", "  c = 3\n"],
  ["a.rs", "fn a() { 1 2; }\n", "fn b() {}\n", "fn c() { let = ; }\n"],
  ["a.toml", "a = = 1\n", "b = 2\n", "c = 'x\n"],
  ["a.yaml", "a: @1\n", "b: 2\n", "c: `3\n"],
  ["a.jsonl", "{\n", "2\n", "[\n"],
])("an already broken %s", (path, old, good, bad) => {
  test("takes valid lines", async () => expect(await problemLines(path, old, good + old)).toEqual([]));
  test("takes an edit of the broken line", async () =>
    expect(await problemLines(path, old + good, old.replace("1", "10") + good + "\n")).toEqual([]));
  test("refuses a new problem after the old", async () =>
    expect(await problemLines(path, old + good, old + good + bad)).toContain(3));
  test("refuses a new problem before the old", async () =>
    expect(await problemLines(path, good + old, bad + good + old)).toContain(1));
  test("takes the mending of one of two", async () =>
    expect(await problemLines(path, old + good + bad, good + bad)).toEqual([]));
});

test("a move carries old problems along, and a new extension brings a new parser", async () => {
  const stage = stageOn({ "old.ts": "f(;\n", "typed.ts": "let a: number;\n" });
  const moved = (from, path, text) => {
    const before = stage.fileEntry(from).entry;
    stage.write(path, text);
    return [
      { path: from, before, after: { kind: "absent" } },
      { path, from, before: { kind: "absent" }, after: stage.fileEntry(path).entry },
    ];
  };
  const { problems } = await gateResult([
    ...moved("old.ts", "new.ts", "\nf(;\n"),
    ...moved("typed.ts", "typed.js", "let a: number;\n"),
  ]);
  expect(problems.map(({ path }) => path)).toEqual(["typed.js"]);
});

test("a file's old text shows its dialect", async () => {
  expect(await problemLines("a.json", "// a\n{}", "// a\n// b\n{}")).toEqual([]);
  expect(await problemLines("a.js", "let a: A;\n", "let b: B;\nlet a: A;\n")).toEqual([]);
  expect(await problemLines("a.js", "let a: A;\n", "let a: A;\nf(;\n")).toEqual([2]);
});

test.each(
  [
    ["a.md", "# a\n", undefined],
    ["a.sh", "#!/bin/zsh\nfor a (b) c\n", undefined],
    ["a.js", "// @flow\ntype A = {| a: ?B |};\n", "Flow"],
    ["a.yaml", "{{- if .Values.a }}\na: 1\n{{- end }}\n", "template"],
    ["a.ts", "a;".repeat(3_000_000), "over 4 MiB"],
    ["a.js", "[".repeat(100_000), "nested too deeply"],
    ["a.js", `a${"\n.b()".repeat(45_000)}`, "nested too deeply"],
    ["a.js", `${"a =\n".repeat(30_000)}1`, "nested too deeply"],
    ["a.ts", `${"if (a)\n".repeat(30_000)}1`, "nested too deeply"],
    ["a.json", "[".repeat(100_000), "nested too deeply"],
  ].map(([path, text, reason]) => ({ path, text, reason })),
)("$path is named as unchecked: $reason", async ({ path, text, reason }) => {
  expect(await gateOn(path, null, text)).toEqual({
    problems: [],
    unchecked: [path],
    notes: reason ? [expect.stringContaining(reason)] : [],
  });
});

test("a large script is checked", async () => {
  expect(await problemLines("a.js", null, `${"f(1);\n".repeat(60_000)}f(;\n`)).toEqual([60_001]);
});

test("binaries are neither checked nor named", async () => {
  expect(await gateOn("a.ts", null, raw("G\0\x01"))).toEqual({ problems: [], unchecked: [], notes: [] });
});

describe("python3", () => {
  test("runs once for a batch, and runs none of the code", async () => {
    const tools = makeTree();
    fs.writeFileSync(
      `${tools}/python3`,
      `#!/bin/sh\necho >> ${tools}/calls\nPATH='${process.env.PATH}' exec ${programsNamed("python3")[0]} "$@"\n`,
      { mode: 0o755 },
    );
    vi.stubEnv("PATH", tools);
    const stage = stageOn();
    for (const name of ["a", "b", "c"]) stage.write(`${name}.py`, `open("${tools}/ran", "w")\n`);
    expect(await gateResult(stage.overlay.changeset())).toEqual({ problems: [], unchecked: [], notes: [] });
    expect(fs.readdirSync(tools).toSorted()).toEqual(["calls", "python3"]);
    expect(fs.readFileSync(`${tools}/calls`, "utf8")).toBe("\n");
  });

  test("gives way to tree-sitter where it is missing, with a note", async () => {
    vi.stubEnv("PATH", makeTree());
    const { problems, notes } = await gateOn("a.py", null, "def f(:\n    pass\n");
    expect(problems).toMatchObject([{ line: 1 }]);
    expect(notes).toEqual([expect.stringContaining("python3 on PATH")]);
  });
});
