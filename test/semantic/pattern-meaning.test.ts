import vm from "node:vm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Transaction } from "../../src/script/transaction.ts";
import { stagedFiles, stageOn, thrownBy } from "../support/stage.ts";

function rewritten(name, before, pattern, replacement) {
  const stage = stageOn({ [name]: before });
  new Transaction(stage, {}).tx.rewrite(name, pattern, replacement);
  return { text: stagedFiles(stage)[name], notes: [...stage.run.notes] };
}

const cases = (rows) =>
  test.each(rows)("%s: %j, %s to %j", (name, before, pattern, replacement, text) => {
    expect(rewritten(name, before, pattern, replacement)).toEqual({ text, notes: [] });
  });

describe("operands", () =>
  cases([
    ["a.js", "dbl(x);\ndbl(x + 1);", "dbl($A)", "$A * 2", "x * 2;\n(x + 1) * 2;"],
    ["a.js", "f(sum(a, b));\n2 * sum(a, b);", "sum($A, $B)", "$A + $B", "f(a + b);\n2 * (a + b);"],
    ["a.js", "'🦊';\nsum(sum(a, b), sum(c, d));", "sum($A, $B)", "$A - $B", "'🦊';\na - b - (c - d);"],
    ["a.js", "load(a).b;", "load($A)", "await get($A)", "(await get(a)).b;"],
    ["a.js", "dbl(x + 1);", "dbl($A)", (match) => match.fill("$A * 2"), "(x + 1) * 2;"],
    ["a.js", "!same(a, b);", "same($A, $B)", ({ captures }) => `${captures.A} === ${captures.B}`, "!(a === b);"],
    ["a.js", "w(a ||\r\n  b);", "w($A)", "v(\n  !$A\n)", "v(\r\n  !(a ||\r\n    b)\r\n);"],
    ["a.js", "x = str(1);", "str($A)", "$A.toString()", "x = (1).toString();"],
    ["a.js", "x = neg(-a);", "neg($A)", "-$A", "x = -(-a);"],
    ["a.js", "x = new Old();", "Old", "load()", "x = new (load())();"],
    ["a.js", "f(old(a));", "old($A)", "$A, b", "f(a, b);"],
    ["a.js", "say(a + b);", "say($A)", "log('$A is', $A)", "log('a + b is', a + b);"],
    ["a.js", "g = (x) => wrap(x);", "wrap($A)", "{ value: $A }", "g = (x) => ({ value: x });"],
    ["a.js", "g = lazy({ a });", "lazy($A)", "() => $A", "g = () => ({ a });"],
    ["a.js", "wrap(x).f();", "wrap($A)", "{ value: $A }", "({ value: x }).f();"],
    ["a.js", "wrap(x);", "wrap($A)", "{ a: $A, b: 2 }", "({ a: x, b: 2 });"],
    ["a.js", "wrap(x)();", "wrap($A)", "function () {}", "(function () {})();"],
    ["a.js", "function f() { return old(a); }", "old($A)", "// why\nf($A)", "function f() { return (// why\nf(a)); }"],
    ["a.js", "x = old(a) ?? c;", "old($A)", "$A || b", "x = (a || b) ?? c;"],
    ["a.js", "x = old(a) ** 2;", "old($A)", "-$A", "x = (-a) ** 2;"],
    ["a.py", "x = old(a +\n  b)\nf(old(a +\n  b))\n", "old($A)", "$A", "x = (a +\n  b)\nf(a +\n  b)\n"],
    ["a.rs", "fn f() { old(2) - 1 }", "old($A)", "unsafe { $A }", "fn f() { (unsafe { 2 }) - 1 }"],
    ["a.ts", "let a: Array<b | c>;", "Array<$T>", "$T[]", "let a: (b | c)[];"],
    ["a.py", "not isnone(a or b)\n", "isnone($A)", "$A is None", "not (a or b) is None\n"],
    ["a.py", "isnone(a < b)\n", "isnone($A)", "$A is None", "(a < b) is None\n"],
    ["a.rs", "fn f() { dbl(x + 1); }", "dbl($A)", "$A * 2", "fn f() { (x + 1) * 2; }"],
    ["a.go", "package a\nvar x = 2 * sum(a)\n", "sum($A)", "$A + 1", "package a\nvar x = 2 * (a + 1)\n"],
    ["a.rb", "x = dbl(a + 1).abs\n", "dbl($A)", "$A * 2", "x = ((a + 1) * 2).abs\n"],
    ["a.php", "<?php $x = !no($a);", "no($A)", "$A === null", "<?php $x = !($a === null);"],
    ["a.lua", "x = dbl(a + 1)\n", "dbl($A)", "$A * 2", "x = (a + 1) * 2\n"],
    ["a.kt", "val x = dbl(a + 1)\n", "dbl($A)", "$A * 2", "val x = (a + 1) * 2\n"],
    ["a.swift", "let x = dbl(a + 1)\n", "dbl($A)", "$A * 2", "let x = (a + 1) * 2\n"],
    ["a.cs", "var x = dbl(a + 1);\n", "dbl($A)", "$A * 2", "var x = (a + 1) * 2;\n"],
  ]));

describe("statements", () =>
  cases([
    ["a.js", "if (c) old(1);\nz();", "old($A)", "a(); b($A)", "if (c) { a(); b(1); }\nz();"],
    ["a.js", "for (;;)\n  old(1);\nz();", "old($A);", "a();\nb($A);", "for (;;) {\n  a();\n  b(1);\n}\nz();"],
    [
      "a.js",
      "{\r\n  if (c) old(1);\r\n}",
      "old($A)",
      "a();\nb($A)",
      "{\r\n  if (c) {\r\n    a();\r\n    b(1);\r\n  }\r\n}",
    ],
    ["a.js", "if (c) old(1); else z();", "old($A)", "if (d) f($A)", "if (c) { if (d) f(1); } else z();"],
    ["a.js", "g = () => old(1);", "old($A)", "a(); b($A)", "g = () => { a(); return b(1) };"],
    ["a.js", "x = y\nold(a).f()", "old($A)", "[$A]", "x = y\n;[a].f()"],
    ["a.js", "x = y\nold(a)", "old($A)", "`${$A}`", "x = y\n;`${a}`"],
    ["a.js", "x = y\nold(a).f()", "old($A)", "$A + 1", "x = y\n;(a + 1).f()"],
    ["a.js", "old(a);\n[1].f()", "old($A);", "f($A)", "f(a);\n[1].f()"],
    ["a.js", "if (c) { a(); b(); }", "if ($C) { $$$B }", "while ($C) $$$B", "while (c) { a(); b(); }"],
    ["a.js", "t(() => { if (c) t(1); });", "t($A)", "a(); b($A)", "a(); b(() => { if (c) { a(); b(1); } });"],
    [
      "a.c",
      "void f() { if (c) old(1); else z(); }",
      "old($A)",
      "a(); b($A)",
      "void f() { if (c) { a(); b(1); } else z(); }",
    ],
    ["A.java", "class A { R r = () -> old(1); }", "old($A)", "a(); b($A)", "class A { R r = () -> { a(); b(1); }; }"],
    [
      "a.rs",
      "fn f() { match x { _ => old(1), } }",
      "old($A)",
      "a(); b($A)",
      "fn f() { match x { _ => { a(); b(1) }, } }",
    ],
    ["a.py", "if c: old(1)\nz()\n", "old($A)", "a()\nb($A)", "if c:\n    a()\n    b(1)\nz()\n"],
    ["a.py", "old(1)  # why\nz()\n", "old($A)", "if c:\n    b($A)", "if c:\n    b(1)  # why\nz()\n"],
    ["a.js", "if (c) old(1);", "old($A)", "const q = $A", "if (c) { const q = 1; }"],
    [
      "a.cpp",
      "void f() { for (auto x : y) old(1); }",
      "old($A)",
      "a(); b()",
      "void f() { for (auto x : y) { a(); b(); } }",
    ],
    ["A.java", "switch (x) { case 1 -> old(3); }", "old($A)", "a(); b()", "switch (x) { case 1 -> { a(); b(); } }"],
    ["a.rb", "old(1) if c\n", "old($A)", "a; b($A)", "(a; b(1)) if c\n"],
    ["a.sh", "if c && old 1; then z; fi\n", "old $A", "f $A", "if c && f 1; then z; fi\n"],
    ["a.kt", "fun f() { if (c) old(1); z() }\n", "old($A)", "a(); b($A)", "fun f() { if (c) { a(); b(1) }; z() }\n"],
    ["a.sh", "c && old 1\n", "old $A", "a; b $A", "c && { a; b 1; }\n"],
    ["a.kt", "fun f() {\n  if (c) old(1)\n}\n", "old($A)", "a(); b($A)", "fun f() {\n  if (c) { a(); b(1) }\n}\n"],
    ["a.php", "<?php if ($c) old(1);", "old($A)", "a(); b($A)", "<?php if ($c) { a(); b(1); }"],
    ["a.cs", "while (c) old(1);", "old($A)", "a(); b($A)", "while (c) { a(); b(1); }"],
    ["a.lua", "x = y\nold(a)\n", "old($A)", "(f or g)($A)", "x = y\n;(f or g)(a)\n"],
  ]));

describe("removals", () =>
  cases([
    ["a.js", "if (c) log(1)\nz()", "log($$$)", "", "if (c) {}\nz()"],
    ["a.js", "if (c) log(1)\nz()", "log($$$)", "// gone", "if (c) {} // gone\nz()"],
    ["a.js", "x = y\nlog(1);\nlog(2);\n[1].f()", "log($$$)", "", "x = y\n;[1].f()"],
    ["a.js", "f(() => log(1));", "log($$$)", "", "f(() => {});"],
    ["a.c", "void f() { if (v) log(1); z(); }", "log($$$);", "", "void f() { if (v) {} z(); }"],
    ["a.py", "if c:\n    log(1)\n    log(2)\nlog(3)\n", "log($$$)", "", "if c:\n    pass\n"],
    ["a.py", "if c:\n    log(1); z()\n", "log($$$)", "", "if c:\n    z()\n"],
    ["a.sh", "if c; then\n  log 1\nelse\n  log 2\n  z\nfi\n", "log $A", "", "if c; then\n  :\nelse\n  z\nfi\n"],
    ["a.rb", "def f\n  log(1)\n  log(2) if c\nend\n", "log($A)", "", "def f\n  nil if c\nend\n"],
    ["a.kt", "fun f() {\n  if (c) log(1)\n  z()\n}\n", "log($A)", "", "fun f() {\n  if (c) {}\n  z()\n}\n"],
  ]));

describe("lists", () =>
  cases([
    ["a.js", "s({\n  a: 1,\n  b: 2,\n});", "s({$$$P})", "s({$$$P, c: 3})", "s({\n  a: 1,\n  b: 2,\n  c: 3,\n});"],
    ["a.js", "s(\n\ta,\n\tb\n);", "s($$$P)", "s(0, $$$P)", "s(\n\t0,\n\ta,\n\tb\n);"],
    ["a.js", "s(\n  a, // one\n  b // two\n);", "s($$$P)", "s($$$P, c)", "s(\n  a, // one\n  b, // two\n  c\n);"],
    ["a.js", "s(\n  a,\n  b,\n  c,\n);", "s($A, $$$R)", "s($$$R)", "s(\n  b,\n  c,\n);"],
    [
      "a.py",
      "if x:\n    s(\n        a,\n        b,\n    )\n",
      "s($A, $B)",
      "s($B, $A, c=1)",
      "if x:\n    s(\n        b,\n        a,\n        c=1,\n    )\n",
    ],
    ["a.go", "package a\nvar x = s(\n\ta,\n)\n", "s($$$P)", "s($$$P, b)", "package a\nvar x = s(\n\ta,\n\tb,\n)\n"],
    ["a.js", "eq(\n  a,\n  b,\n);", "eq($A, $B)", "expect($A).toBe($B)", "expect(a).toBe(b);"],
    ["a.js", "x = [\n  a,\n  old(1),\n  b,\n];", "old($A)", "", "x = [\n  a,\n  b,\n];"],
    ["a.js", "x = [\n  a,\n  old(1)\n];", "old($A)", "", "x = [\n  a\n];"],
    ["a.js", "x = [old(1), a, old(2), b, old(3)];", "old($A)", "", "x = [a, b];"],
    ["a.py", "x = (a, old(1))\n", "old($A)", "", "x = (a, )\n"],
    ["a.js", "f(old(1), old(2), a);", "old($A)", "", "f(a);"],
    ["a.js", "f(a, old(1), old(2));", "old($A)", "", "f(a);"],
    ["a.js", "x = {\n  a: 1,\n  old: 2,\n};", "old: $V", "", "x = {\n  a: 1,\n};"],
  ]));

describe("more languages", () =>
  cases([
    ["a.rb", "x.old(1, b: 2)\n", "$O.old($$$A)", "$O.fresh($$$A)", "x.fresh(1, b: 2)\n"],
    ["a.rb", "puts a\n", "puts $A", "log($A)", "log(a)\n"],
    ["a.rb", "f(:a => 1)\n", ":a => $V", "a: $V", "f(a: 1)\n"],
    [
      "a.rb",
      "def old(a)\n  b\n  c\nend\n",
      "def old($$$P)\n  $$$B\nend",
      "def f($$$P)\n  $$$B\nend",
      "def f(a)\n  b\n  c\nend\n",
    ],
    ["a.php", "<p><?php $this->old($a, 2); ?>", "$this->old($$$A)", "$this->f($$$A)", "<p><?php $this->f($a, 2); ?>"],
    ["a.php", "<?php f($_GET['a'], $b['c']);", "$_GET[$K]", "get($_GET, $K)", "<?php f(get($_GET, 'a'), $b['c']);"],
    ["a.php", "<?php $a = array(1, 2);", "array($$$A)", "[$$$A]", "<?php $a = [1, 2];"],
    ["a.php", "<?php echo A::old($a);", "$C::old($A)", "$C::f($A)", "<?php echo A::f($a);"],
    [
      "a.cs",
      "class A { void F() { Console.WriteLine(a, b); } }",
      "Console.WriteLine($$$A)",
      "Log($$$A)",
      "class A { void F() { Log(a, b); } }",
    ],
    ["a.cs", "class A { List<int> a; }", "List<$T>", "IList<$T>", "class A { IList<int> a; }"],
    ["a.cs", "class A { int F() { return a; } }", "return $A;", "return -$A;", "class A { int F() { return -a; } }"],
    ["a.kt", "fun f() { a.old(1, 2) }\n", "$O.old($$$A)", "$O.f($$$A)", "fun f() { a.f(1, 2) }\n"],
    ["a.kt", "val a = b!!\n", "$A!!", "checkNotNull($A)", "val a = checkNotNull(b)\n"],
    ["a.swift", "a.old(x: 1)\n", "$O.old(x: $A)", "$O.f(y: $A)", "a.f(y: 1)\n"],
    ["a.swift", "print(a, b)\n", "print($$$A)", "log($$$A)", "log(a, b)\n"],
    ["a.lua", "local n = table.getn(t)\n", "table.getn($A)", "#$A", "local n = #t\n"],
    ["a.lua", "a:old(1, 2)\n", "$O:old($$$A)", "$O:f($$$A)", "a:f(1, 2)\n"],
    ["a.sh", 'egrep -i "$x" f | wc\n', "egrep $$$A", "grep -E $$$A", 'grep -E -i "$x" f | wc\n'],
    ["tool", "#!/bin/bash\nx=$(which a)\n", "which $A", "command -v $A", "#!/bin/bash\nx=$(command -v a)\n"],
  ]));

test.each([
  ["a.js", "\nx = old(1)\nz()", ""],
  ["a.js", "\nc && old(1)\nz()", ""],
  ["a.go", "func f() {\n\tdefer old(1)\n\tz()\n}\n", ""],
  ["a.py", "\nx = (old(1), a)\n", ""],
  ["a.js", "\nx = old(1);", "a(); b($A)"],
  ["a.js", "\nold(1); z();", "f($A) // why"],
  ["a.py", "\nf = lambda: old(1)\n", "a()\nb($A)"],
])("what no repair can fit is refused: %s %j to %j", (name, before, replacement) => {
  expect(thrownBy(() => rewritten(name, before, "old($A)", replacement)).message).toContain(`${name}:2`);
});

test("an else is not removed where the next one would take its place", () => {
  const before = "if (a) if (b) y(); else log(); else z();";
  expect(thrownBy(() => rewritten("a.js", before, { kind: "else_clause", regex: "log" }, "")).code).toBe("SCRIPT");
});

describe("what a pattern passes over is listed", () => {
  const listed = (...row) => rewritten(...row).notes.slice(1);

  test("near forms", () => {
    const lines = ['a.has("k");', 'a?.has("k");', 'a.has<string>("k");', "a.has?.('k');", 'a.has("other");'];
    expect(listed("a.ts", lines.join("\n"), '$X.has("k")', "f($X)")).toEqual(
      [2, 3, 4].map((line) => `a.ts:${line}: ${lines[line - 1]}`),
    );
  });

  test("a statement without the pattern's semicolon, but no call inside another statement", () => {
    expect(listed("a.js", "log(1);\nlog(2)\nx = log(3)\n", "log($A);", "f($A);")).toEqual(["a.js:2: log(2)"]);
  });

  test("a call with a bare generator", () => {
    const code = "sum(xs)\nsum(x for x in xs)\nmax(x for x in xs)\n";
    expect(listed("a.py", code, "sum($$$A)", "f($$$A)")).toEqual(["a.py:2: sum(x for x in xs)"]);
  });

  test("the plain form of an optional call", () => {
    expect(listed("a.ts", "a?.has(1);\nb.has(2);", "$X?.has($A)", "f($X)")).toEqual(["a.ts:2: b.has(2);"]);
  });

  test("code that does not parse, in a file with other matches", () => {
    expect(listed("a.c", "void f() { old(1); }\nint g( old(2, @ ;\n", "old($A)", "f($A)")).toEqual([
      "a.c:2: int g( old(2, @ ;",
    ]);
  });
});

test("a program prints the same when its calls are replaced by the function's body", () => {
  const { statement } = fc.letrec((tie) => {
    const of = (shapes, ...parts) =>
      fc
        .tuple(fc.constantFrom(...shapes), ...parts)
        .map(([shape, ...texts]) => shape.replace(/#(\d)/g, (_, at) => texts[at]));
    const values = [
      "val(#0)",
      "val(#0)",
      "#0 + #1",
      "#0 * #1",
      "- #0",
      "(#0 ? #1 : 4)",
      "(() => val(#0))()",
      "val(#0).valueOf()",
    ];
    const simple = [
      "act(#0)",
      "act(#0);",
      "say(#0)",
      "val(#0).toString()",
      "n = #0",
      "{ n = 1\nact(#0);\n[#0].map(say) }",
      "run(() => act(#0))",
    ];
    const compound = ["if (#0) #1", "if (#0)\n  #1\nelse #2", "for (const i of [1, 2]) #1", "{\n#1\n#2\n}"];
    return {
      value: fc.oneof({ maxDepth: 3 }, fc.constantFrom("0", "1", "2", "n"), of(values, tie("value"), tie("value"))),
      statement: fc.oneof(
        { maxDepth: 3 },
        of(simple, tie("value")),
        of(compound, tie("value"), tie("statement"), tie("statement")),
      ),
    };
  });
  const values = ["$A + 1", "2 * $A", "-$A", "$A ? 3 : 5", "[$A][0]", "{ v: $A }.v", "`${$A}`.length", "$A || 7"];
  const actions = ["", "say(8); say($A)", "say($A)\nsay(9)", "if ($A) say(6)", "[$A].map(say)", "(say)($A)"];
  const rule = fc.constantFrom(...values.map((body) => ["val", body]), ...actions.map((body) => ["act", body]));
  const printedBy = (code) => {
    const printed = [];
    const say = (value) => void printed.push(value);
    vm.runInNewContext(code, { say, act: say, val: Number, run: (work) => work(), n: 3 });
    return printed;
  };
  fc.assert(
    fc.property(fc.array(statement, { minLength: 1, maxLength: 4 }), rule, (statements, [name, body]) => {
      const before = `${statements.join("\n")}\nact(val(n));\nsay(n)`;
      const after = rewritten("a.js", before, `${name}($A)`, body).text;
      const definition = `function ${name}($A) { ${name === "val" ? "return " : ""}${body} }\n`;
      expect(after).not.toContain(`${name}(`);
      expect(printedBy(after), after).toEqual(printedBy(definition + before));
    }),
    { seed: 17, numRuns: 200 },
  );
});
