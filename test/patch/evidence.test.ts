import { describe, expect, test } from "vitest";
import { diffOf, notesOf, patched, refusal, update } from "./support.ts";

const CHANGE = "-    x = 1\n+    x = 2\n";

describe("a last hunk that is short", () => {
  const files = { f: "def f():\n    a = 1\n    b = 2\n    return a + b\n", g: "1\n" };
  const cut = diffOf("f", "@@ -1,4 +1,4 @@\n def f():\n-    a = 1\n-    b = 2\n+    a = 10\n");
  const created = "--- /dev/null\n+++ b/n\n@@ -0,0 +1,40 @@\n+a\n+b\n";
  const counted = diffOf("g", "@@ -1 +1 @@\n-1\n+2\n");

  test.each([
    ["an open fence", `\`\`\`diff\n${cut}`],
    ["an open fence around a new file", `Here:\n~~~\n${created}\n`],
    ["an open fence and no counts", `\`\`\`\n${diffOf("g", "@@\n-1\n+2\n")}`],
    ["a second fence that stays open", `\`\`\`\n${counted}\`\`\`\n\`\`\`\n${diffOf("f", "")}`],
    ["an index line", `diff --git a/f b/f\nindex 1234567..89abcde 100644\n${cut}\n`],
    ["other hunks that count rightly", counted + cut],
    ["other hunks that count rightly, before a new file", counted + created],
  ])("is cut off, given %s", (_, patch) => {
    expect(refusal(files, patch)).toMatchObject({ code: "BAD_PATCH", message: expect.stringContaining("cut off") });
  });

  test.each([cut, created, diffOf("g", "@@ -1,5 +1,5 @@\n-1\n+2\n") + cut])(
    "is noted where it may be miscounted: %j",
    (patch) => {
      expect(notesOf(files, patch)).toContain("may be cut off");
    },
  );

  test("is whole before a closing fence, or when it lacks only blank context", () => {
    expect(notesOf(files, `\`\`\`diff\n${counted}${cut}\`\`\`\n`)).toBe("");
    expect(notesOf({ ...files, f: "a\n\n\nb\n" }, counted + diffOf("f", "@@ -1,3 +1,3 @@\n-a\n+A\n"))).toBe("");
  });

  test("is miscounted when the file has no room for the lines it lacks", () => {
    expect(notesOf({ ...files, f: "a\n" }, counted + diffOf("f", "@@ -1,3 +1,4 @@\n-a\n+A\n"))).toBe("");
  });
});

describe("an anchor that opens a block", () => {
  const functions = "def a():\n    x = 3\n\ndef b():\n    x = 1\ny = 1\n";
  const classes = "class A:\n  def f():\n    x = 3\n  def g():\n    x = 4\nclass B:\n  def h():\n    x = 1\n";

  test.each([
    [functions, `@@ def a():\n${CHANGE}`, "def b():"],
    [classes, `@@ class A:\n@@ def f():\n${CHANGE}`, "def h():"],
    [classes, `@@ class A:\n@@ def h():\n${CHANGE}`, "class B:"],
    [classes, "@@ class A:\n@@ def h():\n+    n\n", "class B:"],
    ["void a()\n{\n    x = 3\n}\nvoid b()\n{\n    x = 1\n}\n", `@@ void a()\n${CHANGE} }\n`, "void b()"],
  ])("does not reach into another: %j %j", (f, body, other) => {
    expect(refusal({ f }, update("f", body))).toMatchObject({
      code: "NO_MATCH",
      message: expect.stringContaining(`inside "${other}"`),
    });
  });

  test.each([
    ["context that names the next block", functions, `@@ def a():\n \n def b():\n${CHANGE}`],
    ["context that crosses into it", functions, `@@ def a():\n     x = 3\n \n def b():\n${CHANGE}`],
    ["an anchor for it", functions, `@@ def a():\n@@ def b():\n${CHANGE}`],
    ["a plain line", functions, `@@     x = 3\n${CHANGE}`],
    ["a section header", "[a]\nk\n[b]\n    x = 1\n", `@@ [a]\n${CHANGE}`],
    ["a label", "int f() {\n    go();\nout:\n    x = 1\n}\n", `@@ int f() {\n${CHANGE}`],
    ["code after the block", "def a():\n    pass\ny\nx = 1\n", "@@ def a():\n-x = 1\n+x = 2\n"],
  ])("is still a line to search on from: %s", (_, f, body) => {
    expect(patched({ f }, update("f", body))).toEqual({ f: f.replace("x = 1", "x = 2") });
  });
});

test("a line number does not override a heading that names another match", () => {
  const f = "def a():\n    x = 1\n\ndef b():\n    x = 1\n";
  expect(refusal({ f }, diffOf("f", `@@ -2,1 +2,1 @@ def b():\n${CHANGE}`))).toMatchObject({
    code: "AMBIGUOUS",
    message: expect.stringContaining("lines 2, 5"),
  });
  expect(
    refusal({ f: f.replace("\n\n", "\n".repeat(30)) }, update("f", `@@ -2,1 +2,1 @@ def b():\n${CHANGE}`)).code,
  ).toBe("AMBIGUOUS");
  for (const heading of ["def a():", "def gone():"])
    expect(patched({ f }, diffOf("f", `@@ -2,1 +2,1 @@ ${heading}\n${CHANGE}`))).toEqual({ f: f.replace("1", "2") });
});

describe("a list after a hunk", () => {
  const files = { f: "a\nb\n\nc\n" };
  const hunk = diffOf("f", "@@ -1,2 +1,2 @@\n a\n-b\n+B\n");

  test.each([
    "+ Also remember to run the tests\n",
    "- changed b to B\n  and no more\n- kept a\n",
    "Notes:\n+ one\n\nDone.\n",
  ])("is prose: %j", (list) => {
    expect(patched(files, `${hunk}\n${list}`)).toEqual({ f: "a\nB\n\nc\n" });
    expect(notesOf(files, `${hunk}\n${list}`)).toContain("taken for prose");
  });

  test.each([`${hunk}\n- c\n+ d\n`, `${hunk}\n+ d\n c\n`, diffOf("f", "@@\n a\n-b\n+B\n\n+ Also run the tests\n")])(
    "is refused where it may be a change: %j",
    (patch) => {
      expect(refusal(files, patch).code).toBe("BAD_PATCH");
    },
  );

  test("changes beyond counts that are too small still apply", () => {
    expect(patched(files, `${hunk}\n-c\n+C\n`)).toEqual({ f: "a\nB\n\nC\n" });
    expect(patched(files, `\`\`\`\n${hunk}\n+ n\n\`\`\`\n`)).toEqual({ f: "a\nB\n\n n\nc\n" });
  });
});
