import { expect, test } from "vitest";
import { linesInsideStrings } from "../../src/language/outline/strings.ts";

test.each([
  ["a.ts", "  async parse(text: string) {\n    return `a\n  b\n`;\n  }\n", [3, 4]],
  ["a.js", "get x() {\r\n  return `a\r\nb`;\r\n}", [3]],
  ["a.py", '    def f(self):\n        return """\n  a\n"""\n    x = 1\n', [3, 4]],
  ["a.go", "func f() {\n\tx := `a\nb`\n}\n", [3]],
  ["a.rs", 'fn f(&self) {\n  r#"a\nb"#;\n}\n', [3]],
  ["a.java", 'public C() {\n  s = """\n  a\n  """;\n}\n', [3, 4]],
  ["a.cs", 'public string F() {\n  return @"a\nb";\n}\n', [3]],
  ["a.cpp", 'void f() {\n  g(R"(a\nb)");\n}\n', [3]],
  ["a.kt", 'fun f() {\n  g("""a\nb""")\n}\n', [3]],
  ["a.swift", 'func f() {\n  g("""\n  b\n  """)\n}\n', [3, 4]],
  ["a.lua", "function f()\n  g([[a\nb]])\nend\n", [3]],
  ["a.rb", "def f\n  g(<<EOS)\n  a\nEOS\nend\n", [3, 4]],
  ["a.php", "public function f() {\n  return <<<EOS\n  a\nEOS;\n}\n", [3, 4]],
  ["a.sh", "f() {\n  cat <<EOS\n  a\nb\nEOS\n}\n", [3, 4, 5]],
  ["a.yml", "  run: | # why\n    a\n      b\n  next: x\n  last: >-\n    c", [2, 3, 6]],
  ["a.ts", "// `\nf(); // `\n", []],
  ["a.txt", "`a\nb`\n", []],
])("finds the lines inside strings in %s: %j", (path, text, lines) => {
  expect([...linesInsideStrings(path, text)]).toEqual(lines);
});
