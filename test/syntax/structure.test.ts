import { describe, expect, test } from "vitest";
import { structureCalls } from "../../src/script/calls/structure.ts";
import { findSymbol } from "../../src/language/outline/symbols.ts";
import { stageOn, thrownBy } from "../support/stage.ts";

function symbolText(path, text, symbol) {
  const { start, end } = findSymbol(path, text, symbol);
  return text.slice(start, end);
}

describe("findSymbol", () => {
  // The symbol is what stands between « and ».
  test.each([
    ["a.ts", "f", "// 😀 licence\n\n«/** Doc. */\nexport async function f() {}»\n"],
    ["a.ts", "f", "a(); // not its comment\n«const f = () => 1;»\n"],
    ["a.ts", "b", "const a = 1, «b = 2»;\n"],
    ["a.ts", "f", "«function f(a: A): A;\nfunction f(a: B): B;\nfunction f(a) {}»\n"],
    ["a.ts", "A.b", "class A {\n  «@c()\n  b = 1;»\n}\n"],
    ["a.ts", "A.constructor", "class A {\n  «constructor() {}»\n}\n"],
    ["a.ts", "A", "«@b\nexport class A {}»\n"],
    ["a.ts", "f", "class A { f() {} }\n«function f() {}»\n"],
    ["a.js", "api.get", "const api = {\n  «get() {}»,\n};\n"],
    ["a.js", "A.f", "«A.prototype.f = function () {};»\n"],
    ["a.js", "f", "#!/usr/bin/env node\n«function f() {}»"],
    [
      "a.py",
      "A.f",
      "class A:\n    «# Doc.\n    @b\n    def f(self):\n        pass»\n\n    # Next.\n    def g(self): pass\n",
    ],
    ["a.py", "f.g", "def f():\n    «def g(): pass»\n"],
    ["a.py", "f", "«@overload\ndef f(a: A): ...\ndef f(a): pass»\n"],
    ["a.rs", "A", "«#[derive(B)]\nstruct A;»\nimpl A {}\n"],
    ["a.rs", "A::fmt", "impl<T> fmt::Debug for A<T> {\n    «fn fmt() {}»\n}\n"],
    ["a.rs", "f", "//! The module.\n«/// Doc.\nfn f() {}»\n"],
    ["a.go", "A.F", "package a\nfunc (b B) F() {}\n«func (a *A) F() {}»\n"],
    ["a.go", "B", "package a\nconst (\n\tA = 1\n\t«// Doc.\n\tB = 2»\n)\n"],
    ["a.c", "f", "int *f(void);\n«int *f(void) { return 0; }»\n"],
    ["a.c", "A", "«struct A { int b; };»\n"],
    ["a.cpp", "A::operator==", "«bool A::operator==(A b) { return true; }»\n"],
    ["a.cpp", "A.f", "«template <class T>\nvoid A<T>::f() {}»\n"],
    ["A.java", "A", "package p;\n«class A { A() {} }»\n"],
    ["A.java", "A.A", "class A { «A() {}» }\n"],
    ["a.kt", "f", "package a\nimport b.C\n\n«/** Doc. */\nfun String.f() = 1»\n"],
    ["a.rb", "A#ok?", "class A\n  «def ok?\n  end»\nend\n"],
  ])("%s %s %#", (path, symbol, marked) => {
    expect(symbolText(path, marked.replace(/[«»]/g, ""), symbol)).toBe(/«(.*)»/s.exec(marked)[1]);
  });

  test("each candidate of an ambiguous name is listed under a name that picks it", () => {
    const text = "class A {\n  void f() {}\n  void f(int b) {}\n}\nclass B {\n  int f() {}\n}\n";
    const error = thrownBy(() => findSymbol("A.java", text, "f"));
    expect(error.code).toBe("AMBIGUOUS");
    const choices = [...error.message.matchAll(/^ {2}"(.+?)"/gm)].map((match) => match[1]);
    expect(choices).toEqual(["A.f@2", "A.f@3", "B.f"]);
    expect(choices.map((choice) => symbolText("A.java", text, choice))).toEqual([
      "void f() {}",
      "void f(int b) {}",
      "int f() {}",
    ]);
  });

  test("a miss names the near symbols", () => {
    const error = thrownBy(() => findSymbol("a.ts", "function other() {}\nclass A { parseText() {} }\n", "parse_text"));
    expect(error).toMatchObject({
      code: "NOT_FOUND",
      message: 'a.ts has no symbol "parse_text"; the nearest: A.parseText (line 2)',
    });
  });

  test("a file without a grammar, or past the limit, is an error", () => {
    expect(thrownBy(() => findSymbol("a.txt", "f", "f")).code).toBe("NOT_FOUND");
    expect(thrownBy(() => findSymbol("a.ts", " ".repeat(5_000_000), "f")).code).toBe("LIMIT");
  });
});

describe("the calls", () => {
  const stage = stageOn({ "a.ts": "old;\n", "a.md": "" });
  const tx = structureCalls(() => stage);
  stage.write("a.ts", "class A {\n  /** Doc. */\n  f() {\n    const local = g(1);\n  }\n}\nh(2);\n");

  test("outline lists staged definitions, and no locals", () => {
    expect(tx.outline("a.ts")).toMatchObject([
      { name: "A", qualifiedName: "A", kind: "class", depth: 0, line: 1, endLine: 6, start: 0 },
      {
        name: "f",
        qualifiedName: "A.f",
        kind: "method",
        depth: 1,
        startLine: 2,
        line: 3,
        endLine: 5,
        signature: "f() {",
      },
    ]);
  });

  test("nodeAt gives the node and the definition around it", () => {
    const node = tx.nodeAt("a.ts", 4, 19);
    expect(node).toMatchObject({
      type: "identifier",
      text: "g",
      line: 4,
      column: 19,
      definition: { qualifiedName: "A.f" },
    });
    expect(node.ancestors[0].type).toBe("call_expression");
    expect(tx.nodeAt("a.ts", 7)).toMatchObject({ text: "h", definition: null });
    expect(thrownBy(() => tx.nodeAt("a.ts", 8, 1)).message).toBe("a.ts has 7 lines, so no line 8");
  });

  test("query gives captures, and refuses a query that cannot work", () => {
    expect(tx.query("a.ts", '(call_expression function: (_) @f (#eq? @f "h")) @call')).toMatchObject([
      { name: "call", text: "h(2)", match: 0, line: 7 },
      { name: "f", text: "h", match: 0 },
    ]);
    for (const bad of ["(no_such_node) @a", "(identifier", "(identifier)", '((identifier) @a (#like? @a "b"))']) {
      expect(thrownBy(() => tx.query("a.ts", bad)).code).toBe("SCRIPT");
    }
  });

  test("check gives problems, and never passes what it cannot read", () => {
    expect(tx.check("a.ts")).toEqual([]);
    stage.write("b.py", "if a:\npass\n");
    expect(tx.check("b.py")).toMatchObject([{ path: "b.py", line: 2 }]);
    expect(thrownBy(() => tx.check("a.md")).code).toBe("NOT_FOUND");
  });
});
