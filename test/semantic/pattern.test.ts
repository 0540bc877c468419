import { execFileSync } from "node:child_process";
import vm from "node:vm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Transaction } from "../../src/script/transaction.ts";
import { land } from "../support/command.ts";
import { stagedFiles, stageOn, thrownBy } from "../support/stage.ts";
import { makeTree, raw, readTree } from "../support/tree.ts";

function open(files) {
  const stage = stageOn(files);
  return { stage, tx: new Transaction(stage, {}).tx, notes: () => [...stage.run.notes] };
}

function rewritten(name, before, pattern, replacement) {
  const { stage, tx } = open({ [name]: before });
  tx.rewrite(name, pattern, replacement);
  return stagedFiles(stage)[name];
}

const cases = (rows) =>
  test.each(rows)("%s", (_title, name, before, pattern, replacement, after) => {
    expect(rewritten(name, before, pattern, replacement)).toEqual(after);
  });

describe("languages", () =>
  cases([
    ["JSX", "a.jsx", "x = <Old a={1} />;", "<Old $$$P />", "<New $$$P />", "x = <New a={1} />;"],
    ["TypeScript", "a.ts", "const a = b as any;", "$X as any", "$X as unknown", "const a = b as unknown;"],
    ["TSX", "a.tsx", "const a = <b>{old<T>(1)}</b>;", "old<$T>($A)", "f<$T>($A)", "const a = <b>{f<T>(1)}</b>;"],
    ["a bare name", "a.ts", "old(old, 'old'); // old", "old", "fresh", "fresh(fresh, 'old'); // old"],
    ["an object", "a.js", "f({ a: 1 });", "{ a: $V }", "{ b: $V }", "f({ b: 1 });"],
    ["a property", "a.js", "f({ a: 1, b: 2 });", "a: $V", "c: $V", "f({ c: 1, b: 2 });"],
    ["a generic type", "a.ts", "let a: Array<string>;", "Array<$T>", "$T[]", "let a: string[];"],
    ["a JSX attribute", "a.tsx", "<a old={1} />;", "old={$V}", "fresh={$V}", "<a fresh={1} />;"],
    ["a keyword argument", "a.py", "f(b, a=1)\n", "a=$V", "c=$V", "f(b, c=1)\n"],
    ["a Go type", "a.go", "package a\nvar a interface{}\n", "interface{}", "any", "package a\nvar a any\n"],
    [
      "an import's source",
      "a.js",
      `import a from "x";\nimport b from 'y'`,
      "import $A from $B",
      "const $A = require($B)",
      `const a = require("x");\nconst b = require('y')`,
    ],
    ["a Go field", "a.go", "package a\nvar a = T{K: 1}\n", "K: $V", "L: $V", "package a\nvar a = T{L: 1}\n"],
    [
      "a method",
      "a.ts",
      "class A { old(a) { go(); } }",
      "old($$$P) { $$$B }",
      "fresh($$$P) { $$$B }",
      "class A { fresh(a) { go(); } }",
    ],
    [
      "a catch clause",
      "a.js",
      "try { a(); } catch (e) { b(); }",
      "catch ($E) { $$$B }",
      "catch { $$$B }",
      "try { a(); } catch { b(); }",
    ],
    [
      "an import",
      "a.ts",
      'import { a, b } from "x";\n',
      'import { $$$N } from "x"',
      'import { $$$N } from "y"',
      'import { a, b } from "y";\n',
    ],
    ["Python", "a.py", "print(a, b)\n", "print($$$A)", "log($$$A)", "log(a, b)\n"],
    ["a Python decorator", "a.py", "@old(1)\ndef f(): pass\n", "@old($A)", "@fresh($A)", "@fresh(1)\ndef f(): pass\n"],
    [
      "a Go call that alone is a conversion",
      "a.go",
      "package a\nfunc f() { x, _ := os.Create(p) }\n",
      "os.Create($A)",
      "open($A)",
      "package a\nfunc f() { x, _ := open(p) }\n",
    ],
    [
      "a Go block",
      "a.go",
      "package a\nfunc f() {\n\tif err != nil {\n\t\ta()\n\t\tb()\n\t}\n}\n",
      "if err != nil { $$$B }",
      "if bad(err) { $$$B }",
      "package a\nfunc f() {\n\tif bad(err) {\n\t\ta()\n\t\tb()\n\t}\n}\n",
    ],
    [
      "a C call that alone is a type",
      "a.c",
      "void f() { jv_free(a); g(jv_free(b)); }",
      "jv_free($A)",
      "drop($A)",
      "void f() { drop(a); g(drop(b)); }",
    ],
    ["a C statement", "a.c", "void f() { jv_free(a); }", "jv_free($A);", "drop($A);", "void f() { drop(a); }"],
    [
      "a C function",
      "a.c",
      "int f(int a) { g(); return a; }",
      "int f($$$P) { $$$B }",
      "long f($$$P) { $$$B }",
      "long f(int a) { g(); return a; }",
    ],
    ["C names that start with _", "a.c", "void f() { g(_X); g(y); }", "g(_X)", "h()", "void f() { h(); g(y); }"],
    ["C without its semicolon", "a.c", "int f() { return a; }", "return $A", "return -$A", "int f() { return -a; }"],
    ["C++", "a.cpp", "void f() { auto p = std::move(a); }", "std::move($A)", "mv($A)", "void f() { auto p = mv(a); }"],
    [
      "C++ in a .h file",
      "a.h",
      "namespace n {\nint a = n::old(1);\n}\n",
      "n::old($A)",
      "f($A)",
      "namespace n {\nint a = f(1);\n}\n",
    ],
    ["Rust", "a.rs", "fn f() { a.b().unwrap(); }", "$A.unwrap()", "$A?", "fn f() { a.b()?; }"],
    [
      "a Rust macro",
      "a.rs",
      'fn f() { println!("{}", a); }',
      "println!($$$A)",
      "info!($$$A)",
      'fn f() { info!("{}", a); }',
    ],
    ["a Rust let", "a.rs", "fn f() { let a = 1; }", "let $A = $B", "let mut $A = $B", "fn f() { let mut a = 1; }"],
    [
      "Java",
      "A.java",
      "class A { void f() { System.out.println(a); } }",
      "System.out.println($A)",
      "log($A)",
      "class A { void f() { log(a); } }",
    ],
    [
      "a Java class",
      "A.java",
      "class A { int a; int b; }",
      "class A { $$$M }",
      "class B { $$$M }",
      "class B { int a; int b; }",
    ],
    ["CSS", "a.css", "a { color: red; }", "color: $C", "fill: $C", "a { fill: red; }"],
  ]));

describe("bytes", () =>
  cases([
    [
      "offsets after an emoji",
      "a.js",
      "log('🦊é'); old('🦊');\n",
      "old($A)",
      "fresh($A)",
      "log('🦊é'); fresh('🦊');\n",
    ],
    ["an emoji in Python", "a.py", "x = '🦊é'; old(é)\n", "old($A)", "fresh($A)", "x = '🦊é'; fresh(é)\n"],
    [
      "a BOM and CRLF",
      "a.js",
      "\ufeff{\r\n  old(1);\r\n}",
      "old($A);",
      "a();\nb($A);",
      "\ufeff{\r\n  a();\r\n  b(1);\r\n}",
    ],
    ["CR alone", "a.py", "if a:\r  old(1)\r", "old($A)", "a()\nb($A)", "if a:\r  a()\r  b(1)\r"],
    ["mixed endings in a capture", "a.js", "old(`a\nb\r\nc`);\r\n", "old($A)", "f(0, $A)", "f(0, `a\nb\r\nc`);\r\n"],
    ["a comment before CRLF", "a.py", "# old\r\na\r\n", { kind: "comment" }, "# new", "# new\r\na\r\n"],
    [
      "legacy bytes",
      "a.js",
      raw("/* \xe9 */ old(caf\xe9, '\xff');"),
      "old($A, $B)",
      "f($B, $A)",
      raw("/* \xe9 */ f('\xff', caf\xe9);"),
    ],
    [
      "UTF-16",
      "a.js",
      Buffer.from("\ufeffold('🦊');", "utf16le"),
      "old($A)",
      "f($A)",
      Buffer.from("\ufefff('🦊');", "utf16le"),
    ],
  ]));

describe("nested matches", () => {
  cases([
    ["inside a capture", "a.js", "wrap(wrap(7), wrap(8));", "wrap($$$X)", "box($$$X)", "box(box(7), box(8));"],
    ["in a chain", "a.js", "a.old().old().b();", "$A.old()", "f($A)", "f(f(a)).b();"],
    ["in a capture that is used twice", "a.js", "d(d(1));", "d($A)", "[$A, $A]", "[[1, 1], [1, 1]];"],
    [
      "in the part that the pattern leaves out",
      "a.js",
      "if (a) x(); else if (b) y();",
      "if ($C) $S",
      "if (!$C) $S",
      "if (!a) x(); else if (!b) y();",
    ],
    ["under a function", "a.js", "n(n(1));", "n($A)", ({ captures }) => `(${captures.A} + 1)`, "((1 + 1) + 1);"],
    [
      "under a match that is left alone",
      "a.js",
      "n(n(1));",
      "n($A)",
      ({ captures }) => (captures.A === "1" ? "one" : null),
      "n(one);",
    ],
  ]);

  test("are counted, however deep", () => {
    const { tx, stage } = open({ "a.js": `x${".old()".repeat(2000)};` });
    expect(tx.rewrite("a.js", "$A.old()", "$A.f()")).toBe(2000);
    expect(stagedFiles(stage)["a.js"]).toBe(`x${".f()".repeat(2000)};`);
  });

  test("keep the value of any expression, as Node computes it", () => {
    const leaf = fc.constantFrom("'🦊'", "`a\n   b`", "'é'", "`\n`");
    const gap = fc.constantFrom("", " ", "\n", "\n    ", " /* c */ ", " // c\n");
    const { call } = fc.letrec((tie) => ({
      value: fc.oneof({ maxDepth: 4 }, leaf, tie("call")),
      call: fc
        .tuple(gap, tie("value"), gap, tie("value"), gap)
        .map(([a, left, b, right, c]) => `cat(${a}${left},${b}${right}${c})`),
    }));
    const world = { cat: (a, b) => a + b, tac: (b, a) => a + b, all: (...parts) => parts.join("") };
    const rules = [
      ["cat($A, $B)", "tac(\n  $B,\n  $A\n)"],
      ["cat($A, $B)", "all($A, $B)"],
      ["cat($$$A)", "all(\n  '', $$$A, '')"],
    ];
    fc.assert(
      fc.property(
        call,
        fc.constantFrom(...rules),
        fc.constantFrom("\n", "\r\n"),
        (code, [pattern, template], ending) => {
          const before = `{\n  ${code};\n}`.replaceAll("\n", ending);
          const after = rewritten("a.js", before, pattern, template);
          expect(after).not.toContain("cat(");
          expect(after.replaceAll(ending, "")).not.toMatch(/[\r\n]/);
          expect(vm.runInNewContext(after, world)).toBe(vm.runInNewContext(before, world));
        },
      ),
      { seed: 5, numRuns: 200 },
    );
  });
});

describe("layout", () => {
  cases([
    [
      "a capture moves right",
      "a.js",
      "{\n  run(() => {\n    a();\n\n    b();\n  });\n}",
      "run($F);",
      "try {\n  go($F);\n} finally {}",
      "{\n  try {\n    go(() => {\n      a();\n\n      b();\n    });\n  } finally {}\n}",
    ],
    [
      "a capture moves left",
      "a.js",
      "{\n  if (true) {\n    a();\n    b();\n  }\n}",
      "if (true) { $$$B }",
      "$$$B",
      "{\n  a();\n  b();\n}",
    ],
    [
      "strings stay where they are",
      "a.js",
      "if (true) {\n  a(`x\n  y`);\n  b();\n}",
      "if (true) { $$$B }",
      "$$$B",
      "a(`x\n  y`);\nb();",
    ],
    [
      "a template's own string stays",
      "a.js",
      "{\n  old(1);\n}",
      "old($A)",
      "f(`a\nb`,\n  $A)",
      "{\n  f(`a\nb`,\n    1);\n}",
    ],
    [
      "tabs follow the file",
      "a.go",
      "package a\nfunc f() {\n\tmust(`a\nb`)\n}\n",
      "must($A)",
      "if ok {\n  g($A)\n}",
      "package a\nfunc f() {\n\tif ok {\n\t\tg(`a\nb`)\n\t}\n}\n",
    ],
    [
      "arguments keep their lines and comments",
      "a.js",
      "old(\n  a, // one\n  b,\n);",
      "old($A, $B)",
      "fresh($A, $B)",
      "fresh(\n  a, // one\n  b,\n);",
    ],
    ["a last comma makes no tuple", "a.py", "x = old(\n  a,\n)\n", "old($A)", "($A)", "x = (a)\n"],
    ["an empty list takes its comma", "a.js", "f(); f(1);", "f($$$A)", "g(0, $$$A)", "g(0); g(0, 1);"],
    ["a last comma is not doubled", "a.js", "f(); f(1,);", "f($$$A)", "g($$$A, 0)", "g(0); g(1, 0);"],
    [
      "a semicolon is kept, once",
      "a.js",
      "var a = 1; var b = 2",
      "var $A = $B",
      "let $A = $B;",
      "let a = 1; let b = 2;",
    ],
    [
      "async is kept",
      "a.js",
      "async function f() { a(); }",
      "function f() { $$$B }",
      "function g() { $$$B }",
      "async function g() { a(); }",
    ],
    [
      "a removed statement takes its line",
      "a.js",
      "a();\n  log(1);\nb(); log(2);\nif (c)\n  log(3);\nd();",
      "log($$$)",
      "",
      "a();\nb(); \nif (c)\n  ;\nd();",
    ],
    [
      "names can be joined, and $ escaped",
      "a.js",
      "old(get);",
      "old($A)",
      "$AAsync($el, '\\$HOME', `${$A}`)",
      "getAsync($el, '$HOME', `${get}`);",
    ],
    [
      "fill indents for a function",
      "a.js",
      "{\n  old(1);\n}",
      "old($A);",
      (match) => match.fill("a();\nb($A);"),
      "{\n  a();\n  b(1);\n}",
    ],
  ]);

  test("nested Python blocks print what they did", () => {
    const before =
      'def f():\n    with old:\n        a = """x\n        y"""\n        with old:\n            a += """\n z"""\n            print(a)\n        print(1)\n';
    const after = rewritten("a.py", before, "with old:\n    $$$B", "if True:\n    if True:\n        $$$B");
    const run = (code) =>
      execFileSync("python3", ["-c", `import contextlib\nold = contextlib.nullcontext()\n${code}f()`], {
        encoding: "utf8",
      });
    expect(after).not.toContain("with old");
    expect(run(after)).toBe(run(before));
  });

  test("a dropped comment or keyword is reported", () => {
    const { tx, notes } = open({ "a.ts": "class A { static async m() {} }\nold(a /* why */, b);\n" });
    tx.rewrite("a.ts", "old($A, $B)", "f($B, $A)");
    tx.rewrite("a.ts", "class A { m() {} }", "class B { m() {} }");
    expect(notes()).toEqual([
      expect.stringContaining("a.ts:2 (a comment)"),
      expect.stringContaining("a.ts:1 (static)"),
    ]);
  });
});

describe("rules", () =>
  cases([
    [
      "a relation",
      "a.js",
      "log(1); try {} catch { log(2); }",
      { pattern: "log($A)", inside: { kind: "catch_clause", stopBy: "end" } },
      "warn($A)",
      "log(1); try {} catch { warn(2); }",
    ],
    ["a choice", "a.js", "two(2);", { any: [{ pattern: "one($A)" }, { pattern: "two($A)" }] }, "f($A)", "f(2);"],
    [
      "a variable from outside the match",
      "a.js",
      "function g() { who(); }",
      { pattern: "who()", inside: { pattern: "function $F() { $$$ }", stopBy: "end" } },
      "'$F'",
      "function g() { 'g'; }",
    ],
    [
      "constraints and a transform",
      "a.js",
      "f(a_b); f(1);",
      {
        rule: { pattern: "f($A)" },
        constraints: { A: { kind: "identifier" } },
        transform: { B: { convert: { source: "$A", toCase: "camelCase" } } },
      },
      "f($B)",
      "f(aB); f(1);",
    ],
    [
      "the C trap inside a rule",
      "a.c",
      "void f() { a(); if (x) { free(p); } }",
      { kind: "if_statement", has: { pattern: "free($P)", stopBy: "end" } },
      "drop($P);",
      "void f() { a(); drop(p); }",
    ],
    [
      "a context and selector",
      "a.js",
      "class A { a = 1 }",
      { pattern: { context: "class C { $F = $V }", selector: "field_definition" } },
      "#$F = $V",
      "class A { #a = 1 }",
    ],
  ]));

describe("findCode", () => {
  test("gives places and captures in staged text", () => {
    const { stage, tx } = open({ "gone.ts": "f(0);", "b.py": "g(1)\n" });
    stage.overlay.removeTree(stage.locate("gone.ts").file);
    stage.write("src/a.ts", "// 🦊\n  f(a, /* c */ b, c);");
    expect(tx.findCode("**", "f($A, $$$REST)")).toMatchObject([
      {
        path: "src/a.ts",
        line: 2,
        column: 3,
        start: 8,
        end: 26,
        text: "f(a, /* c */ b, c)",
        kind: "call_expression",
        captures: { A: "a" },
        lists: { REST: ["b", "c"] },
      },
    ]);
    expect(tx.findCode("**", "h($A)")).toEqual([]);
  });

  test("finds the same in a part of a file as a rule does in the whole", () => {
    const piece = fc.constantFrom(
      "const a = old(1);",
      "export function f() {\n  return 1;\n}",
      "const b = 2;",
      "/** doc */",
      "const c = x.old(old(2));",
      "const t = `;\nconst u = old(3);\nconst v = 1;\n`;",
      "/*;\nconst w = old(4);\nconst x = 1; */",
      "const j = <p>;\nconst k = old(5);\nconst l </p>;",
      "old(() => {\nconst y = 1;\nconst z = 2;\n});",
      "(() => {\nconst y = 1;\nconst z = old(6);\nconst q = 1;\n})();",
    );
    const padding = "export const padding = [1, 2, 3];\n".repeat(10);
    const files = Object.fromEntries(
      fc
        .sample(fc.array(piece, { minLength: 1, maxLength: 4 }), { seed: 3, numRuns: 200 })
        .map((pieces, index) => [`${index}.js`, `${padding}${pieces.join("\n")}\n${padding}`]),
    );
    const { tx } = open(files);
    const found = tx.findCode("*.js", "old($A)");
    expect(found.length).toBeGreaterThan(100);
    expect(found).toEqual(tx.findCode("*.js", { pattern: "old($A)" }));
  });

  test("names the files that it could not search", () => {
    const { tx, notes } = open({
      "a.ts": "old(() => a);",
      "b.py": "old(a)\n",
      "c.vue": "old(() => a)",
      "d.md": "other",
    });
    expect(tx.findCode("*", "old(() => $A)")).toHaveLength(1);
    expect(notes()).toEqual([
      expect.stringMatching(/b\.py: it is not valid python/),
      expect.stringMatching(/in c\.vue: .*no parser/),
    ]);
  });

  test("takes a language for a file with no extension", () => {
    expect(open({ tool: "old(1)\n" }).tx.findCode("tool", "old($A)", { language: "python" })).toHaveLength(1);
  });
});

test("the built command rewrites with the parsers that it ships", () => {
  const root = makeTree({ "a.rs": "fn f() { a.unwrap(); }\n", "b.ts": "a.unwrap();\n" });
  expect(land(root, 'console.log(tx.rewrite("*", "$A.unwrap()", "must($A)"))')).toMatchObject({
    ok: true,
    output: "2\n",
  });
  expect(readTree(root)).toEqual({ "a.rs": "fn f() { must(a); }\n", "b.ts": "must(a);\n" });
});

describe("errors stage nothing and name a next step", () => {
  test.each([
    ["no match", ["*.js", "old($A, $B)", "f($A)"], "NO_MATCH", /a\.js:2: old\(1\)/],
    ["no file with the words", ["*.js", "older($A)", "f($A)"], "NO_MATCH", /no file holds older/],
    ["no file", ["*.go", "old($A)", "f($A)"], "NO_MATCH", /no file matches/],
    ["a lower-case variable", ["*.js", "old($arg)", "f()"], "NO_MATCH", /\$ARG/],
    ["a missing file", ["c.js", "old($A)", "f($A)"], "NOT_FOUND", /c\.js/],
    ["an open bracket", ["*.js", "old($A", "f($A)"], "SCRIPT", /does not parse as javascript/],
    ["a bad pattern whose words are nowhere", ["*.js", "absent($A +)", "f($A)"], "SCRIPT", /does not parse/],
    ["two statements", ["*.js", "old($A); b();", "f($A)"], "SCRIPT", /several/],
    ["an empty pattern", ["*.js", " ", "f()"], "SCRIPT", /piece of code/],
    ["a RegExp", ["*.js", /old/, "f()"], "SCRIPT", /tx\.replaceAll/],
    ["an unbound variable", ["*.js", "old($A)", "f($B)"], "SCRIPT", /\$B.*Use \$A/s],
    ["a nameless variable", ["*.js", "old($$$)", "f($$$)"], "SCRIPT", /does not capture/],
    [
      "a variable of another branch",
      ["*.js", { any: [{ pattern: "old($A)" }, { pattern: "two($B)" }] }, "f($A)"],
      "SCRIPT",
      /b\.js:1/,
    ],
    ["an unknown kind", ["*.js", { kind: "nope" }, "f()"], "SCRIPT", /nope/],
    ["an unknown key", ["*.js", { patern: "old($A)" }, "f()"], "SCRIPT", /patern/],
    ["an async function", ["*.js", "old($A)", async () => "f()"], "SCRIPT", /promise/],
    ["no replacement", ["*.js", "old($A)"], "SCRIPT", /string or a function/],
    ["a file with no parser", ["c.zig", "old($A)", "f($A)"], "SCRIPT", /no parser for c\.zig/],
    ["an unknown language", ["*.js", "old($A)", "f($A)", { language: "cobol" }], "SCRIPT", /python/],
    ["text that a later file cannot hold", ["*.js", "$F($A)", "é($A)"], "ENCODING", /b\.js/],
  ])("%s", (_title, args, code, words) => {
    const { stage, tx } = open({
      "a.js": "let old;\nold(1);\n",
      "b.js": raw("two(2); // \xe9\n"),
      "c.zig": "old(1)\n",
    });
    const error = thrownBy(() => tx.rewrite(...args));
    expect(error.code).toBe(code);
    expect(`${error.message}\n${error.hint}`).toMatch(words);
    expect(stagedFiles(stage)).toEqual({});
  });

  test("a function that edits the file under the rewrite", () => {
    const { stage, tx } = open({ "a.js": "old(1);" });
    expect(thrownBy(() => tx.rewrite("a.js", "old($A)", () => (stage.write("a.js", "mine"), "f()"))).code).toBe(
      "COLLISION",
    );
    expect(stagedFiles(stage)).toEqual({ "a.js": "mine" });
  });
});

describe("notes on what a rewrite passes over", () => {
  const notesAfter = (name, before, pattern, replacement) => {
    const { tx, notes } = open({ [name]: before });
    tx.rewrite(name, pattern, replacement);
    return notes();
  };

  test.each([
    ["a.js", "dbl(x + 1);", "dbl($A)", "($A) * 2"],
    ["a.js", "inc(x * 3) + 1; y = inc(f(a + b));", "inc($A)", "$A + 1"],
    ["a.js", "log(a + b);", "log($A)", "before(); after($A)"],
    ["a.js", "1 + old(a);", "old($A)", "/* why */ f($A)"],
    ["a.js", "f(a, b); f(a,);", "f($A, $$$R)", "g($A, $$$R)"],
    ["a.py", "if isnone(a + b):\n    pass\n", "isnone($A)", "$A is None"],
    ["a.rs", 'fn f() { old(1); println!("old {}", older(2)); }', "old($A)", "fresh($A)"],
    ["a.rs", 'fn f() { println!("{}", old); }', "old", "fresh"],
  ])("nothing to say: %s %j", (...row) => expect(notesAfter(...row)).toEqual([]));

  test.each([
    ["a.js", "f(a, b);\nf(a);\nf();", "f($A, $$$REST)", "at a.js:2: use `f($A)`"],
    ["a.rs", "fn m() { f(1);\n  assert!(g(f(2))); }", "f($A)", "at a.rs:2: code inside a macro"],
    ["a.c", "int m() { return f(1); }\n#define G(x) f(x)\n", "f($A)", "at a.c:2: code inside a macro"],
  ])("passed over: %s %j", (name, before, pattern, note) => {
    expect(notesAfter(name, before, pattern, "g($A)").at(0)).toContain(note);
  });

  test("NO_MATCH gives the same reason", () => {
    expect(thrownBy(() => notesAfter("a.js", "f(a);", "f($A, $$$R)", "")).message).toContain("needs its comma");
  });
});
