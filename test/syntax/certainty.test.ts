import fs from "node:fs";
import { afterEach, describe, expect, test, vi } from "vitest";
import { programsNamed } from "../../src/base/search-path.ts";
import { bareCodeOf } from "../../src/language/gate/bare-code.ts";
import { LEXICONS } from "../../src/language/gate/lexicons.ts";
import { ask } from "../../src/language/gate/own-parser.ts";
import { findUnpaired } from "../../src/language/gate/pairs.ts";
import { allLanguages } from "../../src/language/registry.ts";
import { makeTree } from "../support/tree.ts";
import { gateOn, problemLines } from "./support.ts";

afterEach(() => vi.unstubAllEnvs());

const withoutTools = () => vi.stubEnv("PATH", makeTree());

test("every grammar that the gate judges by has a lexicon", () => {
  const without = allLanguages().filter(
    ({ hasGrammar, checker, lexicon }) => hasGrammar && !checker && !LEXICONS[lexicon],
  );
  expect(without).toEqual([]);
});

describe("with no parser on PATH", () => {
  test.each([
    ["a.cs", "class A { void M(Lamp? l) { l?.Level = 1; l?[0] += 2; } }"],
    ["a.cs", "class B { public void operator +=(int x) { } public void operator ++() { } }"],
    ["a.cs", "class C { Reader r = (text, out value) => true; string n = nameof(Dictionary<,>); }"],
    [
      "a.cs",
      "static class E\n{\n    extension<T>(List<T> all)\n    {\n        public bool None => all.Count == 0;\n    }\n}",
    ],
    ["a.cs", "#!/usr/bin/env dotnet\n#:package A@1.0\npublic union Pet(Cat, Dog);"],
    ["a.java", "import module java.base;\nclass D extends B {\n  D(int n) {\n    check(n);\n    super(n);\n  }\n}"],
    ["a.java", "class A { int f(Object o) { return switch (o) { case a.B(int _), C _ when x == 1 -> 1; }; } }"],
    ["a.php", '<?php\n$b = clone($a, ["size" => 2]);\n$c = $b\n    |> trim(...);\n(void) f();'],
    ["a.go", "package a\n\nvar b = new(1 + 2)\n\nfunc (l List) Map[T any](f func() T) T { return f() }"],
    ["a.c", 'int a[] = {\n#include "a.inc"\n};\nchar b[] = {\n#embed "b.bin"\n};'],
    ["a.c", "enum e {\n  A = 1,\n#if B\n  B = 2\n#endif\n};\nvoid f(void) {\n  LOCK(a)\n  each(b)\n    g(b);\n}"],
    ["a.cpp", "int f(int a)\n  pre(a > 0)\n  post(r: r > 0)\n{\n  return [:^^a:] + 1'000;\n}"],
    ["a.kt", 'context(log: Log)\nfun f(a: A) = when (a) {\n  is B if a.c == 1 -> $$"$a ${"\n  else -> ""\n}'],
    ["a.swift", "func f(_ a: [3 of Int]) throws(E) -> sending A {\n  unsafe g(/[(]/, 1,)\n}"],
    ["a.rb", "a = b\n  && c\nputs(<<~A) if d\n  it's (\nA"],
    ["a.lua", "global a <const> = 1\nfunction f(...rest) return [[ end ]] end"],
    ["a.rs", "pub const trait A {}\nfn f<'a>(b: &'a u8) { let c = try { '(' }; super let d = r#\"\"{\"#; }"],
    ["a.zig", "const A = struct {};\nfn f() void {\n    a: switch (b) {\n        else => continue :a '{',\n    }\n}"],
    ["a.dart", "void f() {\n  Color a = .red;\n  var b = [?c, 1_000];\n}"],
    ["a.scala", "given [A: Ord as o] => Ord[List[A]]:\n  def f(a: A^{b}) = 'c'"],
    ["a.scss", '@use "a" with ($b: (c: 1));\n// it\'s\n.a { #{$b}-top: if(sass($c): 1; else: 2); }'],
    ["a.tf", 'locals {\n  a = provider::b::c("$${", d["e"])\n}'],
    ["a.nix", "{ a = b |> c; d = ''it's ''${''; }"],
    ["a.sh", "a=${ b; }\ncase $(c -d) in\n  done|@(e|f)) exec 3<>g ;;\nesac\nfor h do :; done"],
  ])("new syntax does not block: %s %#", async (path, text) => {
    withoutTools();
    expect(await gateOn(path, null, `${text}\n`)).toMatchObject({ problems: [], unchecked: [] });
  });

  test.each([
    ["a.cs", "class A {\n  void M() { l?.Level = (1; }\n}", 2, '"(" is never closed'],
    ["a.cs", 'class A {\n  string a = $"{b["c"]};\n}', 2, "string is never closed"],
    ["a.cs", "class A {\n  int a = ;\n}", 2, "something is missing"],
    ["a.java", "class A {\n  /* why\n}", 2, "comment is never closed"],
    ["a.java", "class A {\n}\n}", 3, '"}" closes nothing'],
    ["a.java", "class A {\n  void f() { int a = 1 int b = 2; }\n}", 2, 'missing ";"'],
    ["a.java", "class A {\n  void f(int a\n         int b) {}\n}", 2, 'missing ","'],
    ["a.go", "package a\n\nvar b = []int{\n\t1\n\t2,\n}", 4, 'missing ","'],
    ["a.go", "package a\n\nfunc f() {\n\tb :=\n}", 4, "something is missing"],
    ["a.go", "package a\n\nvar b = `c", 3, "string is never closed"],
    ["a.rs", "struct A {\n    b: u8\n    c: u8,\n}", 2, 'missing ","'],
    ["a.rs", "fn f() {\n    let a = A {\n        b: 1,\n    }\n    g();\n}", 4, 'missing ";"'],
    ["a.php", "<p>it's</p>\n<?php $a = 1 $b = 2;", 2, 'missing ";"'],
    ["a.c", "int f(void)\n\nint g(void);", 1, 'missing ";"'],
    ["a.rb", "class A\n  def f\n    1 if b\n\n  def g = 2\nend", 1, '"def" on line 2'],
    ["a.lua", "repeat\n  a()", 1, '"repeat" is never closed'],
    ["a.sh", "for a in b; do\n  if c; then d\ndone", 2, '"if" is never closed'],
    ["a.sh", "a\n<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs", 2, "conflict marker"],
    ["a.scala", "val a = 1\n<<<<<<< ours\nval b = 2\n=======\n>>>>>>> theirs", 2, "conflict marker"],
    ["a.nix", "{\n  a = 1\n}", 2, 'missing ";"'],
    ["a.tf", 'a = "b\nc = 1', 1, "string is never closed"],
  ])("a certain problem blocks: %s %#", async (path, text, line, message) => {
    withoutTools();
    const { problems } = await gateOn(path, null, `${text}\n`);
    expect(problems[0]).toMatchObject({ line, message: expect.stringContaining(message) });
  });

  test("any other complaint is a doubt, which names its line and says that it does not block", async () => {
    withoutTools();
    const { problems, notes } = await gateOn("a.go", null, "package a\n\nfunc func f() {}\n");
    expect(problems).toEqual([]);
    expect(notes).toEqual([expect.stringMatching(/^a\.go:3: .*does not block/)]);
  });

  test("an old doubt is not told again, and hides no new problem", async () => {
    const old = "class A {\n  void M() {\n    l?.Level = 1;\n  }\n}\n";
    expect((await gateOn("a.cs", old, `// why\n${old}`)).notes).toEqual([]);
    expect(await problemLines("a.cs", old, old.replace("= 1", "= (1"))).toEqual([3]);
  });

  test("a conflict marker in a string is text", async () => {
    withoutTools();
    expect(await problemLines("a.go", null, "package a\n\nvar b = `\n<<<<<<< ours\n`\n")).toEqual([]);
  });
});

test.each([
  ["ruby", "a = b / c % d\ne(/[(]/, %w[( '], ?(, $', :if, f.end, end: 1)\nwhile g do h end\nx = if y then 1 end\n"],
  ["ruby", 'def a.<=>(b) = 1\nc :d= if e\nf(<<A, <<~"B C")\n(\nA\n  end\n  B C\n"#{g("}")}"\n__END__\n(\n'],
  ["shell", 'a | \\\n  while b; do echo done ${#c} "$(d ")")" $((1 << e)); done\ncat <<-\'A\'\n\tfi (\n\tA\n'],
  ["csharp", 'var a = $@"{b}""{{" + $$"""{{c}} " (""" + \'"\' + @"\\";\n'],
  ["php", "it's ( <?php #[A('(')] $b = <<<C\n  it's\n  C; // ( ?> it's\n"],
  ["elixir", 'a = [?(, ~r/[(]/, ~S("), do: :end]\nif b?(c), do: "#{d["("]}"\n'],
  ["python", "a = f\"{b['(']:#x} {{\" + r'\\'(' # it's\n"],
  ["c", '#define OPEN {\n#if 0\nit\'s " (\n#endif\nchar *a = R"x()" ()x", b = \'"\';\n'],
])("the lexicon of %s finds nothing open in valid code %#", (name, text) => {
  const { code, unclosed } = bareCodeOf(LEXICONS[name], text);
  expect(code).toHaveLength(text.length);
  expect(unclosed).toEqual([]);
  expect(findUnpaired(text, code, LEXICONS[name].pairs)).toEqual([]);
});

describe("the language's own parser", () => {
  const ODD = "package a\n\nfunc func f() {}\n";
  const REFUSES = `echo "<standard input>:3:6: expected 'IDENT', found 'func'" >&2; exit 2`;
  function standIn(body) {
    const tools = makeTree();
    fs.writeFileSync(`${tools}/gofmt`, `#!/bin/sh\npwd >> ${tools}/calls\n${body}\n`, { mode: 0o755 });
    vi.stubEnv("PATH", tools);
    return `${tools}/calls`;
  }

  test("is not started while the grammar is content", async () => {
    const calls = standIn("exit 0");
    await gateOn("a.go", null, "package a\n");
    expect(fs.existsSync(calls)).toBe(false);
  });

  test("clears a text, and runs outside the project", async () => {
    const calls = standIn("exit 0");
    expect(await gateOn("a.go", null, ODD)).toEqual({ problems: [], unchecked: [], notes: [] });
    expect(fs.readFileSync(calls, "utf8")).toBe("/\n");
  });

  test("blocks if it knows the newest syntax", async () => {
    standIn(`while read -r line; do case $line in *"func func"*) ${REFUSES};; esac; done`);
    expect(await problemLines("a.go", null, ODD)).toEqual([3]);
  });

  test.each([
    ["is older than the language", REFUSES],
    ["is broken", "exit 127"],
  ])("leaves a doubt if it %s", async (_, body) => {
    standIn(body);
    const { problems, notes } = await gateOn("a.go", null, ODD);
    expect(problems).toEqual([]);
    expect(notes).toEqual([expect.stringContaining("does not block")]);
  });

  const REAL = [
    ["bash", "a.sh", "exec 3<>a\n", "a\nb && && c\n"],
    ["gofmt", "a.go", "package a\nvar b = new(1 + 2)\n", "package a\nfunc func f() {}\n"],
    ["javac", "a.java", "class A { void f(int @B ... c) {} }\n", "class A {\n  void f() { if if (a) {} }\n}\n"],
    ["luac", "a.lua", "a = 1\n", "a = 1\nlocal 2 b\n"],
    ["php", "a.php", "<?php $a = 1;\n", "<?php\nfunction function f() {}\n"],
    ["ruby", "a.rb", "a = 1\n", "a = 1\nb = * / 2 => ,\n"],
    ["rustfmt", "a.rs", "macro a() {}\n", "\nstruct fn A {}\n"],
  ].filter(([program]) => programsNamed(program).length > 0);

  test.each(REAL)("the installed %s is understood", async (program, path, valid, broken) => {
    const { ownParser } = allLanguages().find((language) => language.ownParser?.command[0] === program);
    expect(await gateOn(path, null, valid)).toEqual({ problems: [], unchecked: [], notes: [] });
    expect(ask(ownParser, broken).complaint.start).toBe(broken.indexOf("\n") + 1 + /\n( *)/.exec(broken)[1].length);
  });
});

describe("a Python that is older than the code", () => {
  test.each([
    "lazy import json\nlazy from a import (\n    b,\n)\n",
    "a = [*b for b in c]\nd = {**e for e in f}\n",
    "match a:\n    case +1 | [+2]:\n        pass\n",
    "defer from a import (\n    b,\n)\n",
    'a = d"""\n  b\n"""\n',
  ])("does not block %j", async (text) => {
    expect(await problemLines("a.py", null, text)).toEqual([]);
  });

  test.each([
    "lazy import json\nif a\n    pass\n",
    "defer import json\na = (1\n",
    "a = 1\nimprot json\n",
    'a = 1\nb = "say "hi" now"\n',
    "a = 1\nexport def f(): pass\n",
  ])("still blocks %j", async (text) => {
    expect(await problemLines("a.py", null, text)).toEqual([2]);
  });
});
