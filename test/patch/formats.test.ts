import { describe, expect, test } from "vitest";
import { numberedLines, raw } from "../support/tree.ts";
import { block, diffOf, envelope, notesOf, patched, refusal, update } from "./support.ts";

/** Each row: a name, the text of the file "f", the patch, and the text after it or the code of the refusal. */
function rows(table) {
  test.each(table)("%s", (_, before, patch, after) => {
    if (after.code) expect(refusal({ f: before }, patch).code).toBe(after.code);
    else expect(patched({ f: before }, patch)).toEqual({ f: after });
  });
}
const [AMBIGUOUS, NO_MATCH, BAD_PATCH, COLLISION, ENCODING] = [
  "AMBIGUOUS",
  "NO_MATCH",
  "BAD_PATCH",
  "COLLISION",
  "ENCODING",
].map((code) => ({ code }));
const CLASSES =
  "class A:\n    def f(self):\n        x = 1\n    def g(self):\n        x = 1\nclass B:\n    def f(self):\n        x = 1\n";

describe("V4A", () => {
  rows([
    ["no @@ before the first chunk", "a\nb\n", update("f", " a\n-b\n+c\n"), "a\nc\n"],
    [
      "an anchor chooses its section",
      "[a]\nx=1\n[b]\nx=1\n[c]\nx=1\n",
      update("f", "@@ [b]\n-x=1\n+x=2\n"),
      "[a]\nx=1\n[b]\nx=2\n[c]\nx=1\n",
    ],
    [
      "an anchor in flat text",
      "one\nx\ntwo\nx\nthree\nx\n",
      update("f", "@@ two\n-x\n+y\n"),
      "one\nx\ntwo\ny\nthree\nx\n",
    ],
    [
      "stacked anchors",
      CLASSES,
      update("f", "@@ class B:\n@@ def f(self):\n-        x = 1\n+        x = 2\n"),
      CLASSES.replace(/1\n$/, "2\n"),
    ],
    [
      "an anchor that stands twice",
      CLASSES,
      update("f", "@@ def f(self):\n-        x = 1\n+        x = 2\n"),
      AMBIGUOUS,
    ],
    ["two places under one anchor", CLASSES, update("f", "@@ class A:\n-        x = 1\n+        x = 2\n"), AMBIGUOUS],
    [
      "the beginning of a line as anchor",
      CLASSES,
      update("f", "@@ def g\n-        x = 1\n+        x = 2\n"),
      CLASSES.replace("1\nclass B", "2\nclass B"),
    ],
    ["the anchor repeated as context", "a\nb\n", update("f", "@@ a\n a\n-b\n+c\n"), "a\nc\n"],
    ["a missing anchor", "a\n", update("f", "@@ nowhere\n-a\n+b\n"), NO_MATCH],
    ["a match only above the anchor", "a\nb\n", update("f", "@@ b\n-a\n+c\n"), NO_MATCH],
    ["order settles equal chunks", "x\nm\nx\n", update("f", "@@\n-x\n+1\n@@\n-x\n+2\n"), "1\nm\n2\n"],
    ["chunks out of order", "a\nb\nc\n", update("f", "@@\n-c\n+C\n@@\n-a\n+A\n"), "A\nb\nC\n"],
    ["a context-only chunk moves on", "x\nm\nx\n", update("f", "@@\n m\n@@\n-x\n+y\n"), "x\nm\ny\n"],
    ["End of File", "x\nm\nx\n", update("f", "@@\n-x\n+y\n*** End of File\n"), "x\nm\ny\n"],
    ["End of File elsewhere", "x\nm\n", update("f", "@@\n-x\n+y\n*** End of File\n"), NO_MATCH],
    ["an insert at its anchor", "a\nb\n", update("f", "@@ a\n+n\n"), "a\nn\nb\n"],
    ["an insert with no anchor", "a\r\nb", update("f", "@@\n+n\n"), "a\r\nb\r\nn"],
    ["the final newline taken for a line", "a\nb\n", update("f", "@@\n-b\n-\n+c\n+\n"), "a\nc\n"],
    [
      "padded markers and a heredoc",
      "a\n",
      "apply_patch <<'EOF'\n  *** Begin Patch \n*** Environment ID: x\n *** Update File: f \n@@\n-a\n+b\n *** End Patch\nEOF\n",
      "b\n",
    ],
    ["a marker as context", "*** End Patch\na\n", update("f", " *** End Patch\n-a\n+b\n"), "*** End Patch\nb\n"],
    ["saved with CRLF", "a\nb\n", update("f", "@@\n a\n-b\n+c\n").replaceAll("\n", "\r\n"), "a\nc\n"],
    ["cut off", "a\n", "*** Begin Patch\n*** Update File: f\n@@\n-a\n+b\n", BAD_PATCH],
    ["a line with no sign", "a\n", update("f", "@@\n-a\nb\n"), BAD_PATCH],
    ["an update with nothing in it", "a\n", update("f", ""), BAD_PATCH],
    ["two chunks change one line", "a\nb\n", update("f", "@@\n-a\n+1\n@@\n-a\n+2\n"), COLLISION],
  ]);

  test("add, delete, move and a bare move", () => {
    const patch = envelope(
      "*** Add File: d/new\n+n\n*** Add File: empty\n*** Delete File: gone\n*** Update File: a\n*** Move to: e/b\n@@\n-1\n+2\n*** Update File: c\n*** Move to: c2\n",
    );
    expect(patched({ gone: "g\n", a: "1\n", c: "c\n" }, patch)).toEqual({
      "d/new": "n\n",
      empty: "",
      gone: null,
      a: null,
      "e/b": "2\n",
      c: null,
      c2: "c\n",
    });
  });

  test.each(["*** Add File: b\n+1\n", "*** Update File: a\n*** Move to: b\n"])(
    "an existing file is replaced only on request: %j",
    (body) => {
      expect(refusal({ a: "1\n", b: "2\n" }, envelope(body)).code).toBe("EXISTS");
      expect(patched({ a: "1\n", b: "2\n" }, envelope(body), { overwrite: true }).b).toBe("1\n");
    },
  );

  test("the wrapper's cd names the folder", () => {
    expect(patched({ "d/f": "a\n", f: "a\n" }, `cd d && apply_patch <<EOF\n${update("f", "-a\n+b\n")}EOF\n`)).toEqual({
      "d/f": "b\n",
    });
  });

  test("folders and paths outside the project are refused", () => {
    expect(refusal({ "d/f": "" }, envelope("*** Delete File: d\n")).code).toBe("NOT_FOUND");
    expect(refusal({}, envelope("*** Add File: ../out\n+x\n")).code).toBe("OUTSIDE_ROOT");
    expect(refusal({}, envelope("*** Add File: .git/config\n+x\n")).code).toBe("OUTSIDE_ROOT");
  });
});

describe("unified diffs", () => {
  const twice = `x\n${numberedLines(40)}x\n`;
  rows([
    ["an exact number chooses", "x\nm\nx\n", diffOf("f", "@@ -3 +3 @@\n-x\n+y\n"), "x\nm\ny\n"],
    ["a near number chooses", twice, diffOf("f", "@@ -40 +40 @@\n-x\n+y\n"), twice.replace(/x\n$/, "y\n")],
    ["a number in between does not", twice, diffOf("f", "@@ -25 +25 @@\n-x\n+y\n"), AMBIGUOUS],
    ["nor one from a header that miscounts", "x\nm\nx\n", diffOf("f", "@@ -3,5 +3,7 @@\n-x\n+y\n"), AMBIGUOUS],
    [
      "a heading chooses",
      "f():\n  x\ng():\n  x\n",
      diffOf("f", "@@ ... @@ g():\n-  x\n+  y\n"),
      "f():\n  x\ng():\n  y\n",
    ],
    ["counts that are too small", "a\nb\nc\n", diffOf("f", "@@ -1 +1 @@\n-a\n+A\n b\n-c\n+C\n"), "A\nb\nC\n"],
    ["no @@ at all", "a\n", diffOf("f", "-a\n+b\n"), "b\n"],
    ["context that lost its space", "a\nb\nc\n", diffOf("f", "@@\n-a\n+A\nb\n-c\n+C\n"), "A\nb\nC\n"],
    [
      "indented context that lost its space",
      "if a:\n    b\n    c\n",
      diffOf("f", "@@\n    b\n+    n\n    c\n"),
      "if a:\n    b\n    n\n    c\n",
    ],
    ["a sentence right after it", "a\n", `${diffOf("f", "@@\n-a\n+b\n")}That should do it.\n`, "b\n"],
    ["a new line that lost its +", "a\n", diffOf("f", "@@\n-a\n+b(\nc);\n"), NO_MATCH],
    ["a last line that ends in a bare CR", "a\nb\r", diffOf("f", "@@\n-a\n+c\n"), "c\nb\r"],
    [
      "a list in the prose after it",
      "a\n",
      `${diffOf("f", "@@\n-a\n+b\n")}\nThis changes:\n- one thing\n- another\n`,
      "b\n",
    ],
    [
      "hunks in two fences",
      "a\nb\n",
      `\`\`\`diff\n${diffOf("f", "@@\n-a\n+A\n")}\`\`\`\nAnd:\n\`\`\`diff\n@@\n-b\n+B\n\`\`\`\n`,
      "A\nB\n",
    ],
    ["changes outside any hunk", "a\nb\n", `${diffOf("f", "@@\n-a\n+A\n")}\`\`\`\n-b\n+B\n`, BAD_PATCH],
    ["indented as a whole", "a\n", "1. Do this:\n   ```diff\n   --- f\n   +++ f\n   @@\n   -a\n   +b\n   ```\n", "b\n"],
    ["lines that look like a header", "-- a\nk\n", diffOf("f", "@@\n--- a\n+++ b\n k\n"), "++ b\nk\n"],
    ["several sections for one file", "a\n", diffOf("f", "@@\n-a\n+b\n") + diffOf("f", "@@\n-b\n+c\n"), "c\n"],
    ["an empty section", "a\n", diffOf("other", "") + diffOf("f", "@@\n-a\n+b\n"), "b\n"],
    [
      "a backup's name and timestamps",
      "a\n",
      "--- f.orig\t2020-01-01 10:00:00\n+++ f\t2020-01-02 10:00:00\n@@ -1 +1 @@\n-a\n+b\n",
      "b\n",
    ],
    [
      "CRLF and a BOM on the patch",
      "a\nb\n",
      `\ufeff${diffOf("f", "@@ -1,2 +1,2 @@\n a\n-b\n+c\n").replaceAll("\n", "\r\n")}`,
      "a\nc\n",
    ],
    ["an LF patch on a CRLF file", "a\r\nb\r\n", diffOf("f", "@@\n a\n+n\n b\n"), "a\r\nn\r\nb\r\n"],
    ["a patch that changes line endings", "a\r\nb\r\n", diffOf("f", "@@ -1,2 +1,2 @@\n-a\r\n+a\n b\r\n"), "a\nb\r\n"],
    ["a CR-only file", "a\rb\r", diffOf("f", "@@\n a\n-b\n+c\n"), "a\rc\r"],
    ["a file's BOM stays", "\ufeffa\n", diffOf("f", "@@\n-a\n+b\n"), "\ufeffb\n"],
    ["UTF-16 as its text", raw("\xff\xfea\0\n\0"), diffOf("f", "@@\n-a\n+é\n"), raw("\xff\xfe\xe9\0\n\0")],
    ["legacy bytes in the patch", raw("\xe9\na\n"), raw(diffOf("f", "@@\n \xe9\n-a\n+\xf1\n")), raw("\xe9\n\xf1\n")],
    ["UTF-8 into a file of unknown encoding", raw("\xe9\na\n"), diffOf("f", "@@\n-a\n+ñ\n"), ENCODING],
    ["the final newline comes", "a", diffOf("f", "@@\n-a\n\\ No newline at end of file\n+a\n"), "a\n"],
    ["the final newline goes", "a\n", diffOf("f", "@@\n-a\n+a\n\\ No newline at end of file\n"), "a"],
    ["an insert by number alone", "a\nb\n", diffOf("f", "@@ -1,0 +2 @@\n+n\n"), "a\nn\nb\n"],
    ["an insert with nothing to go by", "a\nb\n", diffOf("f", "@@\n+n\n"), AMBIGUOUS],
    ["a deletion that lists too little", "a\nb\n", "--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", NO_MATCH],
    ["another format after it", "a\n", diffOf("f", "@@\n-a\n+b\n") + block("f", "b\n", "c\n"), BAD_PATCH],
    ["a shortened diff", "a\n", `${diffOf("f", "@@\n-a\n+b\n")}# txedit: diff shortened\n`, BAD_PATCH],
    ["only prose", "a\n", "I changed the file.\n", BAD_PATCH],
    ["nothing", "a\n", "", BAD_PATCH],
  ]);

  test("numbers that a later file shows to be wrong choose nothing", () => {
    const patch = diffOf("f", "@@ -3 +3 @@\n-x\n+y\n") + diffOf("g", "@@ -9 +9 @@\n-a\n+b\n");
    expect(refusal({ f: "x\nm\nx\n", g: "a\n" }, patch).message).toMatch(/2 places equally well: lines 1, 3/);
  });

  test("a hunk is found among lines that all repeat", () => {
    const bits = Array.from({ length: 4000 }, (_, index) => (index === 3000 ? "1\n1\n1\n0\n" : "0\n1\n")).join("");
    expect(patched({ f: bits }, diffOf("f", "@@\n 1\n 1\n 1\n-1\n+2\n 0\n"))).toEqual({
      f: bits.replace("1\n1\n1\n1\n", "1\n1\n1\n2\n"),
    });
    expect(refusal({ f: bits }, diffOf("f", "@@\n 1\n 0\n-1\n+2\n")).message).toContain("fits 3997 places");
  });

  test("a real folder named a is told from the prefix", () => {
    const files = { "a/f": "1\n", f: "1\n" };
    expect(patched(files, diffOf("f", "@@\n-1\n+2\n"))).toEqual({ f: "2\n" });
    expect(patched(files, "--- a/f\n+++ a/f\n@@\n-1\n+2\n")).toEqual({ "a/f": "2\n" });
    expect(refusal(files, "--- a/f\n+++ /dev/null\n@@\n-1\n").code).toBe("AMBIGUOUS");
  });

  test("a hunk from line 0 creates its file", () => {
    expect(patched({}, diffOf("n", "@@ -0,0 +1,3 @@\n+a\n\n+b\n"))).toEqual({ n: "a\n\nb\n" });
  });

  test("a new file whose lines lose their + is refused", () => {
    expect(refusal({}, "--- /dev/null\n+++ b/n\n@@ -0,0 +1,3 @@\n+a\nb\nc\n").code).toBe("BAD_PATCH");
  });
});

describe("SEARCH/REPLACE", () => {
  rows([
    ["a block that edits another's result", "a\n", block("f", "b\n", "c\n") + block("f", "a\n", "b\n"), "c\n"],
    [
      "fences inside and around",
      "```\na\n```\n",
      `**f**\n\`\`\`\`md${block("", "```\na\n```\n", "```js\na\n```\n")}\`\`\`\`\n`,
      "```js\na\n```\n",
    ],
    [
      "the path of the block before",
      "a\nb\n",
      block("f", "a\n", "A\n") + block("And then this:", "b\n", "B\n"),
      "A\nB\n",
    ],
    [
      "a divider in both halves",
      "Title\n=======\nold\n",
      block("f", "Title\n=======\nold\n", "Name\n=======\nnew\n"),
      "Name\n=======\nnew\n",
    ],
    ["a divider in the new half", "old\n", block("f", "old\n", "Name\n=======\nnew\n"), "Name\n=======\nnew\n"],
    ["two dividers that fit equally", "=======\na\n=======\n", block("f", "=======\na\n", "=======\nb\n"), BAD_PATCH],
    ["a miss below a divider", "Title\n=======\nold\n", block("f", "Title\n=======\nodd\n", "new\n"), NO_MATCH],
    [
      "a conflict is resolved",
      "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n",
      block("f", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n", "b\n"),
      "b\n",
    ],
    ["a whole block as new text", "doc\n", block("f", "doc\n", block("x", "1\n", "2\n")), block("x", "1\n", "2\n")],
    ["a second divider closes", "a\n", "f\n<<<<< SEARCH\na\n=====\nb\n=====\n", "b\n"],
    ["an empty SEARCH appends", "a\n", block("f", "", "b\n"), "a\nb\n"],
    ["an empty REPLACE removes", "a\nb\n", block("f", "a\n", ""), "b\n"],
    ["two equal places", "x\nx\n", block("f", "x\n", "y\n"), AMBIGUOUS],
    ["part of a line", "max = 10\n", block("f", "x = 1\n", "x = 2\n"), NO_MATCH],
    ["cut off", "a\n", "f\n<<<<<<< SEARCH\na\n=======\nb\n", BAD_PATCH],
    [
      "a block that runs into the next",
      "a\nc\n",
      `f\n<<<<<<< SEARCH\na\n=======\nb\n${block("f", "c\n", "d\n")}`,
      BAD_PATCH,
    ],
  ]);

  test("an empty SEARCH creates a file", () => {
    expect(patched({}, block("d/new.txt", "", "a\n") + block("d/new.txt", "a\n", "b\n"))).toEqual({
      "d/new.txt": "b\n",
    });
  });
});

describe("loose matches", () => {
  rows([
    ["an exact match beats a loose one", "  x\nx\n", block("f", "x\n", "y\n"), "  x\ny\n"],
    [
      "context keeps its trailing space",
      "a  \nb\nc\t\nd\n",
      block("f", "a\nb\nc\nd\n", "a\nB\nc\nD\n"),
      "a  \nB\nc\t\nD\n",
    ],
    [
      "deeper lines take the file's step",
      "def f():\n    a\n",
      block("f", "  a\n", "  if x:\n    a\n"),
      "def f():\n    if x:\n        a\n",
    ],
    [
      "spaces become tabs",
      "f {\n\ta\n}\n",
      block("f", "    a\n", "    if {\n        a\n    }\n"),
      "f {\n\tif {\n\t\ta\n\t}\n}\n",
    ],
    [
      "tabs become spaces",
      "f {\n  a\n}\n",
      block("f", "\ta\n", "\tif {\n\t\ta\n\t}\n"),
      "f {\n  if {\n    a\n  }\n}\n",
    ],
    [
      "a dedented block",
      "class A:\n    def f():\n        a\n",
      block("f", "def f():\n    a\n", "def f():\n    a\n\ndef g():\n    b\n"),
      "class A:\n    def f():\n        a\n\n    def g():\n        b\n",
    ],
    ["a line shallower than any matched", "def f():\n    a\n", block("f", "  a\n", "  a\nb\n"), "def f():\n    a\nb\n"],
    ["flattened lines leave the depth open", "if a:\n    b\nc\n", block("f", "b\nc\n", "b\nn\nc\n"), AMBIGUOUS],
    ["dashes and no-break spaces", "a\u00a0– b\nc\n", block("f", "a - b\nc\n", "a - b\nd\n"), "a\u00a0– b\nd\n"],
    ["similar is not the same", "total = a + b\n", block("f", "total = a - b\n", "x\n"), NO_MATCH],
  ]);

  test("they are noted", () => {
    expect(notesOf({ f: "x\n  a\n" }, block("f", "a\n", "b\n"))).toBe("f: matched at line 2 by ignoring indentation");
  });
});

describe("failures", () => {
  const files = { a: "1\n", b: "x\nx\n", c: "1\n" };
  const patch = envelope(
    "*** Update File: a\n@@\n-1\n+2\n*** Update File: b\n@@\n-x\n+y\n@@\n-q\n+r\n*** Update File: c\n*** Move to: d\n@@\n-7\n+8\n*** Delete File: e\n",
  );

  test("all are reported at once", () => {
    expect(refusal(files, patch).message).toMatch(
      /^4 parts[^]*\nb: .* 2 places[^]*\nb: no match[^]*\nc: no match[^]*\ne does not exist/,
    );
  });

  test("equal places are told apart", () => {
    const { message } = refusal({ f: "def a():\n  p\n  x\ndef b():\n  q\n  x\n" }, update("f", "-  x\n+  y\n"));
    expect(message).toContain('3: after "p", in "def a():"\n  6: after "q", in "def b():"');
  });

  test("skipFailed leaves out whole files, by name", () => {
    expect(patched(files, patch, { skipFailed: true })).toEqual({ a: "2\n" });
    expect(notesOf(files, patch, { skipFailed: true })).toMatch(/^skipped b, d, e, c: /);
    expect(refusal(files, update("a", "-7\n+8\n"), { skipFailed: true }).code).toBe("NO_MATCH");
  });

  test("a thousand of them stay short", () => {
    const hunks = Array.from({ length: 1000 }, (_, index) => `@@\n-row ${index}\n+x\n`).join("");
    expect(refusal({ f: numberedLines(5000) }, update("f", hunks)).message.length).toBeLessThan(4000);
  });

  test("a named format is not second-guessed", () => {
    expect(refusal({ f: "a\n" }, block("f", "a\n", "b\n"), { format: "v4a" }).code).toBe("BAD_PATCH");
    expect(refusal({}, "", { format: "ed" }).code).toBe("USAGE");
  });
});
