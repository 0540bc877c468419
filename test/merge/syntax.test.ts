import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findDuplicates, mergeFile } from "../../src/language/merge/syntax-merge.entry.ts";

const bytes = (base, ours, theirs, encoding = "utf8") => ({
  base: Buffer.from(base, encoding),
  ours: Buffer.from(ours, encoding),
  theirs: Buffer.from(theirs, encoding),
});

/** In a drawing, «old¦new» is a change of ours, and ‹old¦new› one of theirs. */
function drawn(drawing, withOurs, withTheirs) {
  return drawing
    .replace(/«(.*?)¦(.*?)»/gs, withOurs ? "$2" : "$1")
    .replace(/‹(.*?)¦(.*?)›/gs, withTheirs ? "$2" : "$1");
}
const versionsOf = (drawing) => [
  drawn(drawing, false, false),
  drawn(drawing, true, false),
  drawn(drawing, false, true),
];
const merge = (file, ...texts) => mergeFile(file, bytes(...texts)).merged?.toString();
const sortedWords = (text) => text?.split(/\W+/).toSorted();

describe("both changes are kept", () => {
  test.each([
    ["a.ts", 'import a from "a";\n«¦import c from "c";\n»‹¦import b from "b";\n›\nrun(a);\n'],
    ["a.ts", 'import { a«¦, c»‹¦, b› } from "a";\n'],
    ["a.js", 'const a = require("a");\n«¦const { c } = require("c");\n»‹¦const b = require("b");\n›run(a);\n'],
    ["a.ts", "const a = «1¦2»;\nconst b = ‹1¦3›;\n"],
    ["a.ts", "call(«1¦2», ‹x¦y›);\n"],
    ["a.ts", "function «total¦totals»(list) {\n  return list.length + ‹1¦2›;\n}\n"],
    ["a.ts", "class A {\n  x = 1;\n«¦\n  /** B. */\n  @log\n  b() {}\n»‹¦\n  // C.\n  c() {}\n›}\n"],
    ["a.ts", "interface A {\n  a: 1;\n«¦  b: 2;\n»‹¦  c(): void;\n›}\n"],
    ["a.ts", "export function a() {}\n«¦\nexport type B = 1;\n»‹¦\nexport const c = (x) => x;\n›"],
    ["a.ts", "first();\n«second();\n¦»third(‹1¦2›);\n"],
    ["a.ts", "f(«1¦2», ‹1¦2›);\ninterface TooNewForTheGrammar {\n  <T>(a: T): 1\n  <U>(a: U): 1\n}\n"],
    ["a.js", '#!/usr/bin/env node\n«¦import c from "c";\n»‹¦import b from "b";\n›import a from "a";\n'],
    ["a.js", "const o = {\n  a: 1, // one\n«¦  c: 2, // two\n»‹¦  b,\n›};\n"],
    ["a.tsx", 'const a = <A b="1"«¦ d»‹¦ c={2}› />;\n'],
    ["a.py", "import os\n«¦import sys\n»‹¦from a import b\n›\n\nrun()\n"],
    ["a.py", "«¦import sys\n»‹¦import os\n›def a():\n    pass\n"],
    [
      "a.py",
      "class A:\n    def a(self):\n        pass\n«¦\n    @b\n    def b(self): ...\n»‹¦\n    def c(self): ...\n›",
    ],
    ["a.py", "«¦@cached\n»def a(x‹¦, y›):\n    pass\n"],
    ["a.py", 'def a():\n    """«One¦First».\n    ‹Two¦Second›.\n    """\n'],
    ["a.py", "run(a, b=1«¦, d=2»‹¦, c=3›)\n"],
    ["a.go", 'package a\n\nimport (\n\t"a"\n«¦\t"c"\n»‹¦\t"b"\n›)\n«¦\nfunc (a A) F() {}\n»‹¦\nfunc (b B) F() {}\n›'],
    ["a.go", "package a\n\nfunc f() {\n\ta(«1¦2»)\n\tb(‹1¦2›)\n}\n"],
    [
      "a.rs",
      "use a::{b«¦, d»‹¦, c›};\n\n#[test]\nfn a() {}\n«¦\n/// B.\n#[test]\nfn b() {}\n»‹¦\n#[test]\nfn c() {}\n›",
    ],
    [
      "A.java",
      "import a.A;\n«¦import c.C;\n»‹¦import b.B;\n›class A {\n«¦  void f(int a) {}\n»‹¦  void f(long a) {}\n›}\n",
    ],
    ["a.c", "#include <a.h>\n«¦#include <c.h>\n»‹¦#include <b.h>\n›\nint a;\n«¦int *b() {}\n»‹¦int c() {}\n›"],
    ["a.cpp", "class A {\n public:\n  A();\n«¦  void f(int a);\n»‹¦  void f(long a) const;\n›};\n"],
    ["a.cs", "using A;\n«¦using C;\n»‹¦using B;\n›class A {\n  int a;\n«¦  int B { get; }\n»‹¦  void C() {}\n›}\n"],
    [
      "a.kt",
      "import a.A\n«¦import c.C\n»‹¦import b.B\n›\nclass A {\n  val a = 1\n«¦  fun b() {}\n»‹¦  fun c() {}\n›}\n",
    ],
    ["a.php", "<?php\nuse A;\n«¦use C;\n»‹¦use B;\n›$a = ['a' => 1«¦, 'c' => 2»‹¦, 'b' => 3›];\n"],
    ["a.php", "<?php\nclass A {\n  const A = 1;\n«¦  function b() {}\n»‹¦  function c() {}\n›}\n"],
    [
      "a.rb",
      'require "a"\n«¦require "c"\n»‹¦require "b"\n›class A\n  def a; end\n«¦  def b; end\n»‹¦  def c; end\n›end\n',
    ],
    ["a.json", '{\n  "a": 1«¦,\n  "c": 2»‹¦,\n  "b": 3›\n}\n'],
    ["a.rb", "class A\n  # «One¦First».\n  def a(‹b¦c›)\n  end\nend\n"],
    ["a.json", '{"a": «1¦2», "b": [‹1¦2›, 3]}'],
    ["a.json", '{«¦"b": 1, »‹¦"a": 2, ›"z": 0}'],
    ["tsconfig.json", '{\n  // A.\n  "a": 1,\n«¦  // C.\n  "c": 2,\n»‹¦  "b": 3,\n›}\n'],
    ["a.yaml", "a:\n  b: 1\n«¦  # D.\n  d: 2\n»‹¦  c:\n    - 3\n›z: 1\n"],
    ["a.yaml", "steps:\n  - run: «a¦b»\n    name: ‹c¦d›\n"],
    ["a.toml", "[a]\nb = 1 # one\n«¦d = 2\n»‹¦c = 3\n›\n[z]\n«¦\n[y]\n»‹¦\n# X.\n[x]\n›"],
    ["a.css", "a {\n  color: «red¦blue»;\n  margin: ‹0¦1px›;\n}\n"],
    ["notes.txt", "«one¦1»\n‹two¦2›\nthree"],
    ["notes.txt", "one\r\n«two¦2»‹¦\r\nthree›"],
  ])("%s %j", (file, drawing) => {
    const [base, ours, theirs] = versionsOf(drawing);
    expect(merge(file, base, ours, theirs)).toBe(drawn(drawing, true, true));
    expect(sortedWords(merge(file, base, theirs, ours))).toEqual(sortedWords(drawn(drawing, true, true)));
  });

  test.each([
    ["commas after two removals", "a.json", '{"a":1, "b":2, "c":3}', '{"a":1, "b":2}', '{"a":1, "c":3}', '{"a":1}'],
    ["an empty object", "a.json", "{}", '{\n  "b": 1\n}', '{\n  "a": 2\n}', '{\n  "b": 1,\n  "a": 2\n}'],
    ["one key, added alike", "a.json", '{"a":1}', '{"a":1,"b":2}', '{"b":2,"a":1}', '{"a":1,"b":2}'],
    ["a sorted list", "a.yaml", "a: 1\nz: 1\n", "a: 1\nm: 1\nz: 1\n", "a: 1\nc: 1\nz: 1\n", "a: 1\nc: 1\nm: 1\nz: 1\n"],
    [
      "an import and a function",
      "a.py",
      "import a\n\n\nrun()\n",
      "import a\n\n\ndef f(): ...\n\n\nrun()\n",
      "import a\nimport b\n\n\nrun()\n",
      "import a\nimport b\n\n\ndef f(): ...\n\n\nrun()\n",
    ],
  ])("with %s", (_, file, base, ours, theirs, expected) => expect(merge(file, base, ours, theirs)).toBe(expected));
});

describe("a conflict stays", () => {
  test.each([
    ["statements", "a.ts", "a();\n«¦b();\n»‹¦c();\n›"],
    ["constants", "a.ts", "const a = 1;\n«¦const b = f();\n»‹¦const c = g();\n›"],
    ["array items", "a.json", "[1«¦, 2»‹¦, 3›]"],
    ["arguments", "a.py", "f(a«¦, b»‹¦, c›)\n"],
    ["imports for their effects", "a.ts", 'import a from "a";\n«¦import "b";\n»‹¦import c from "c";\n›'],
    ["style sheets", "a.ts", 'import a from "a";\n«¦import b from "b.css";\n»‹¦import c from "c.css";\n›'],
    ["blank imports", "a.go", 'package a\nimport (\n\t"a"\n«¦\t_ "b"\n»‹¦\t_ "c"\n›)\n'],
    ["decorators", "a.py", "@a\n«¦@b\n»‹¦@c\n›def f(): ...\n"],
    ["first decorators", "a.ts", "class A {\n«¦  @b\n»‹¦  @c\n›  f() {}\n}\n"],
    ["struct fields", "a.c", "struct a {\n  int a;\n«¦  int b;\n»‹¦  int c;\n›};\n"],
    ["struct fields", "a.h", "struct a {\n  int a;\n«¦  int (*b)(int);\n»‹¦  int (*c)(int);\n›};\n"],
    ["struct fields", "a.cs", "struct A {\n  int a;\n«¦  int b;\n»‹¦  int c;\n›}\n"],
    ["virtual methods", "a.cpp", "class A {\n«¦  virtual void b();\n»‹¦  virtual void c();\n›};\n"],
    ["data class fields", "a.py", "class A:\n    a: int\n«¦    b: int\n»‹¦    c: int\n›"],
    ["enum values", "a.ts", "enum A {\n  A,\n«¦  B,\n»‹¦  C,\n›}\n"],
    ["enum values", "a.rs", "enum A {\n  A,\n«¦  B,\n»‹¦  C,\n›}\n"],
    ["a spread", "a.js", "x = { a«¦, ...b»‹¦, c› };\n"],
    ["a private section", "a.rb", "class A\n  def a; end\n«¦  private\n  def b; end\n»‹¦  def c; end\n›end\n"],
    ["items of a sequence", "a.yaml", "- a\n«¦- b\n»‹¦- c\n›"],
    ["lines", "notes.txt", "a\n«¦b\n»‹¦c\n›"],
    ["words of one line", "notes.txt", "«a¦b» ‹c¦d›\n"],
    ["words of one string", "a.ts", 'f("«a¦b» ‹c¦d›");\n'],
    ["two values for a key", "a.json", '{"a": 1«¦, "b": 1»‹¦, "b": 2›}'],
    ["two spellings of a key", "a.js", 'x = { a«¦, "b": 1»‹¦, b: 2› };\n'],
    ["two imports of a name", "a.py", "import a\n«¦from b import x\n»‹¦from c import x\n›"],
    ["two bodies for a method", "A.java", "class A {\n«¦  void f(int a) {}\n»‹¦  int f(int b) { return b; }\n›}\n"],
    ["a side that does not parse", "a.ts", "a(«1¦(»);\nb(‹1¦2›);\n"],
    ["a block that would be empty", "a.py", "if a:\n«    b()\n¦»‹    c()\n¦›"],
    ["a tuple that would be none", "a.py", "x = («a, ¦»b‹, c¦›)\n"],
    ["lines that would run together", "a.js", "a = «b;¦b»\n‹c¦[c]›.d()\n"],
    ["a use of a renamed name", "a.ts", "const «a¦z» = 1;\nconst b = ‹1¦a›;\n"],
    ["a chain that has grown", "a.js", "x.add(‹1¦2›)«¦.add(1)»;\n"],
    ["a sum that has grown", "a.js", "x = a ‹+¦-› b«¦ + c»;\n"],
    ["one of several equal items", "a.json", "[0, ‹0¦5›«¦, 0»]"],
    ["a comment whose statement is displaced", "a.py", "def f():\n«¦    # About a.\n»‹¦    z()\n›    a()\n"],
  ])("for %s in %s", (_, file, drawing) => {
    const [base, ours, theirs] = versionsOf(drawing);
    expect(merge(file, base, ours, theirs)).toBeUndefined();
    expect(merge(file, base, theirs, ours)).toBeUndefined();
  });

  test.each([
    ["an edit against a deletion", "a.ts", "a();\nb(1);\n", "a();\n", "a();\nb(2);\n"],
    ["a new comment against a deletion", "a.ts", "a();\nb();\n", "a();\n", "a();\n// B.\nb();\n"],
    ["an edit of a replaced key", "a.json", '{"name1": 1}', '{"name2": 1}', '{"name1": 2}'],
    ["a replacement against a deletion", "a.json", '{"a": 1, "z": 1}', '{"b": 1, "z": 1}', '{"z": 1}'],
    ["a move against a deletion", "a.ts", "a();\nb();\nc();\n", "b();\nc();\na();\n", "b();\nc();\n"],
    ["a line beside one that moved", "a.ts", "a();\nb();\nc();\n", "b();\nc();\na();\n", "a();\nx();\nb();\nc();\n"],
    ["arguments that may have shifted", "a.ts", "f(0, 1);\n", "f(1, 2);\n", "f(0, 5);\n"],
    ["another indentation", "a.yaml", "a:\n  b: 1\n", "a:\n    b: 1\n", "a:\n  b: 1\n  c: 1\n"],
    ["other line endings", "a.ts", "a(1);\nb(1);\n", "a(1);\r\nb(1);\r\n", "a(1);\nb(1);\nc();\n"],
  ])("for %s", (_, file, base, ours, theirs) => {
    expect(merge(file, base, ours, theirs)).toBeUndefined();
    expect(merge(file, base, theirs, ours)).toBeUndefined();
  });
});

test.each([
  ["CRLF and a BOM", "utf8", '\ufeff«¦import c from "c";\r\n»‹¦import b from "b";\r\n›f("é😀", «1¦2», ‹1¦2›);\r\n'],
  ["Latin-1", "latin1", 'f("é", «1¦"ü"», ‹1¦2›); // ß\n'],
])("%s come through", (_, encoding, drawing) => {
  const { merged } = mergeFile("a.ts", bytes(...versionsOf(drawing), encoding));
  expect(merged).toEqual(Buffer.from(drawn(drawing, true, true), encoding));
});

test("it says when it gives up", () => {
  const versions = bytes(...versionsOf("f(«1¦2», ‹1¦2›);\n"));
  expect(mergeFile("a.ts", versions, 0)).toEqual({ obstacle: "it took too long, so txedit gave up" });
  const large = bytes(...versionsOf(`f(«1¦2», ‹1¦2›);${" ".repeat(3e6)}`));
  expect(mergeFile("a.ts", large).obstacle).toMatch(/^it is over 2/);
});

test.each([
  ["a.json", '{"o": {«¦"k": 1, »"a": 1‹¦, "k": 2›}}', ['the key "k"']],
  ["a.json", '[{«¦"k": 1»}, {‹¦"k": 2›}]', []],
  ["a.json", '{"k": 1, «¦"a": 1, »"k": 2‹¦, "b": 1›}', []],
  ["a.toml", "[t]\n«¦k = 1\n»a = 1\n‹¦k = 2\n›", ['the key "k"']],
  ["a.ts", '«¦import { a } from "a";\n»f();\n‹¦import { b, c as a } from "c";\n›', ['the import "a"']],
  ["a.ts", "«¦function f(a: 1): 1;\n»function f(a: 3): 3;\n‹¦function f(a: 2): 2;\n›function f(a) {}\n", []],
  ["a.ts", "class A {\n«¦get a() {}\n»b() {}\n‹¦set a(x) {}\n›}\n", []],
  ["a.py", "«¦def f(): ...\n»x = 1\n‹¦@d\ndef f(): ...\n›", ['the definition "f"']],
  ["a.py", "class A:\n«¦  @a.setter\n  def a(s, v): ...\n»  x = 1\n‹¦  @a.deleter\n  def a(s): ...\n›", []],
  ["a.py", "«¦x = 2\n»f()\n‹¦x = 3\n›", ['the field "x"']],
  ["a.go", 'package a\nimport (\n«¦"os"\n»"a"\n‹¦"os"\n›)\n', ['the import "os"']],
  ["a.rs", "«¦#[cfg(unix)]\nfn f() {}\n»fn g() {}\n‹¦#[cfg(windows)]\nfn f() {}\n›", []],
])("duplicates in %s %j", (file, drawing, twice) => {
  const merged = Buffer.from(drawn(drawing, true, true));
  expect(findDuplicates(file, bytes(...versionsOf(drawing)), merged)).toEqual({ twice });
});

describe("for any two sets of edits", () => {
  const lines = (head, line, foot) => (members) => head + members.map(line).join("") + foot;
  /** Each writes a list of members, given as [name, value]. Their order does not matter in any of these. */
  const WRITERS = {
    "a.json": (members) => `{${members.map(([name, value]) => `"${name}": ${value}`).join(", ")}}`,
    "b.json": (members) => `{\r\n${members.map(([name, value]) => `\t"${name}": [${value}]`).join(",\r\n")}\r\n}\r\n`,
    "a.yaml": lines("top:\n", ([name, value]) => `  ${name}: ${value} # ${name}\n`, "end: 1\n"),
    "a.toml": lines("[top]\n", ([name, value]) => `# ${name}\n${name} = ${value} # is\n`, "\n[end]\n"),
    "a.ts": lines("class A {\n", ([name, value]) => `  ${name}() { return ${value}; }\n`, "}\n"),
    "a.go": lines("package a\n", ([name, value]) => `\nfunc ${name}() int { return ${value} }\n`, ""),
    "a.rs": lines("impl A {\n", ([name, value]) => `    #[inline]\n    fn ${name}() -> u8 { ${value} }\n`, "}\n"),
    "a.rb": lines("class A\n", ([name, value]) => `  def ${name}\n    ${value}\n  end\n`, "end\n"),
  };
  const side = fc.constantFrom("ours", "theirs");
  const fate = fc.record({ by: side, does: fc.constantFrom("keep", "edit", "remove"), adders: fc.uniqueArray(side) });
  const cases = fc.tuple(fc.constantFrom(...Object.keys(WRITERS)), fc.array(fate, { minLength: 1, maxLength: 6 }));

  /** The list after the edits of some sides. One member always stays. */
  function membersAfter(fates, ...sides) {
    const members = fates.flatMap(({ by, does, adders }, at) => {
      const done = sides.includes(by) ? does : "keep";
      const added = sides.filter((adder) => adders.includes(adder)).map((adder) => [`${adder}${at}`, 7]);
      return done === "remove" ? added : [[`m${at}`, done === "edit" ? 2 : 1], ...added];
    });
    return [["zero", 0], ...members];
  }
  const textsOf = (file, fates) =>
    [[], ["ours"], ["theirs"]].map((sides) => WRITERS[file](membersAfter(fates, ...sides)));
  const addsNothing = (fates) => fates.map((one) => ({ ...one, adders: [] }));

  test("changes to different members merge to the text with both", () => {
    const property = fc.property(cases, ([file, all]) => {
      const fates = addsNothing(all);
      expect(merge(file, ...textsOf(file, fates))).toBe(WRITERS[file](membersAfter(fates, "ours", "theirs")));
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test("additions are all kept, and the sides commute apart from their order", () => {
    const property = fc.property(cases, ([file, fates]) => {
      const [base, ours, theirs] = textsOf(file, fates);
      const both = membersAfter(fates, "ours", "theirs");
      for (const merged of [merge(file, base, ours, theirs), merge(file, base, theirs, ours)]) {
        expect(merged).toBeDefined();
        const asMerged = both.toSorted(([a], [b]) => merged.indexOf(a) - merged.indexOf(b));
        expect(merged).toBe(WRITERS[file](asMerged));
        expect(asMerged.filter(([, value]) => value !== 7)).toEqual(both.filter(([, value]) => value !== 7));
      }
    });
    fc.assert(property, { seed: 2, numRuns: 200 });
  });

  test("changes to different leaves of statements merge, on one line or several", () => {
    const leaves = fc.array(fc.array(fc.option(side), { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 5 });
    const property = fc.property(leaves, fc.constantFrom("\n", " "), (calls, between) => {
      const write = (...sides) =>
        calls
          .map(
            (owners, at) => `call${at}(${owners.map((by, nth) => (sides.includes(by) ? 90 : 10) + nth).join(", ")});`,
          )
          .join(between);
      expect(merge("a.js", write(), write("ours"), write("theirs"))).toBe(write("ours", "theirs"));
    });
    fc.assert(property, { seed: 3, numRuns: 200 });
  });
});
