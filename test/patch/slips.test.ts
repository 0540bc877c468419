import { describe, expect, test } from "vitest";
import { block, diffOf, notesOf, patched, refusal } from "./support.ts";

describe("tag fences", () => {
  test.each([
    ["f.md\n<source>", "</source>"],
    ["f.md\n<source>python", "</source>"],
    ["<codeblock>\nf.md", "</codeblock>"],
    ['f.md\n<pre><code class="language-md">', "</code></pre>"],
    ["<sourcecode>f.md", "</sourcecode>"],
    ['<code path="f.md">', "</code>"],
    ["f.md\n````markdown", "````"],
  ])("%j is no path", (head, tail) => {
    const patch = `${block(head, "a\n", "A\n")}${tail}\n${block("<source>", "b\n", "B\n")}</source>\n`;
    expect(patched({ "f.md": "a\nb\n" }, patch)).toEqual({ "f.md": "A\nB\n" });
  });

  test("a tag alone names no file", () => {
    expect(refusal({}, block("<source>", "", "a\n")).message).toContain("names no file");
  });

  test("a diff ends at its closing tag, and not at the same tag in its context", () => {
    const patch = `<pre>\n${diffOf("f", "@@\n-a\n+A\n</pre>\n-b\n+B\n")}</pre>\n`;
    expect(patched({ f: "a\n</pre>\nb\n" }, patch)).toEqual({ f: "A\n</pre>\nB\n" });
  });

  test("a diff whose tag never closes is cut off", () => {
    expect(refusal({ f: "a\n" }, `<source>\n${diffOf("f", "@@\n-a\n+A\n")}`).code).toBe("BAD_PATCH");
  });
});

describe("a second divider", () => {
  const CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n";

  test.each([
    ["f.py", "a\n", "=======\nb\n", "b\n"],
    ["f.py", "a\n", "b\n=======\n\n", "b\n\n"],
    ["f.txt", "a\n", "=======\n", ""],
    ["f.md", "# a\n", "b\n=======\n", "b\n"],
    ["f.js", CONFLICT, "b\n=======\n", "b\n"],
    ["f.md", "a\n", "a\n=======\n", "a\n=======\n"],
    ["f.rst", "a\n", "=======\nTitle\n=======\n", "=======\nTitle\n=======\n"],
    ["f.py", "a\n", '"""\nExample\n=======\n"""\n', '"""\nExample\n=======\n"""\n'],
    ["f.js", "a\n", CONFLICT, CONFLICT],
  ])("in %s, %j to %j", (path, old, text, after) => {
    expect(patched({ [path]: old }, block(path, old, text))).toEqual({ [path]: after });
  });

  test("is left out of a new file, with a note", () => {
    const patch = block("n.py", "", "a\n=======\n");
    expect(patched({}, patch)).toEqual({ "n.py": "a\n" });
    expect(notesOf({}, patch)).toContain("stray =======");
  });

  test.each([
    ["f.py", "a\n", "a\n", "b = 1\n=======\nb = 2\n"],
    ["f.md", "Top\n===\n\na\n", "a\n", "Next\n=======\n"],
    ["f.md", "a\n", "", "a\n=======\nb\n"],
  ])("that may be either is refused in %s holding %j", (path, file, old, text) => {
    expect(refusal({ [path]: file }, block(path, old, text)).hint).toContain("nine characters");
  });

  test("is text between longer markers", () => {
    const patch = "f.py\n<<<<<<<<< SEARCH\na\n=========\nb\n=======\n>>>>>>>>> REPLACE\n";
    expect(patched({ "f.py": "a\n" }, patch)).toEqual({ "f.py": "b\n=======\n" });
  });
});

test.each([
  ["a.js", "{\n\tx;\n}\n", "  x;\n", "  s = `a\n  b`;\n  y;\n", "{\n\ts = `a\n  b`;\n\ty;\n}\n"],
  ["a.sh", "f() {\n  x\n}\n", "x\n", "cat <<E\n a\nE\ny\n", "f() {\n  cat <<E\n a\nE\n  y\n}\n"],
  ["a.yml", "a:\n    b: 1\n", "  b: 1\n", "  b: |\n    x\n      y\n", "a:\n    b: |\n      x\n        y\n"],
  ["a.py", 'def f():\n    """\n    a\n    """\n', "a\n", "a\nb\n", 'def f():\n    """\n    a\n    b\n    """\n'],
])("a loose match in %s keeps what a string holds", (path, file, old, text, after) => {
  expect(patched({ [path]: file }, block(path, old, text))).toEqual({ [path]: after });
});
