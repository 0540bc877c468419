import { describe, expect, test } from "vitest";
import { move } from "../../src/stage/file-operations.ts";
import { noMatch } from "../../src/stage/misses.ts";
import { stageOn, thrownBy } from "../support/stage.ts";
import { numberedLines, raw } from "../support/tree.ts";
import { block, refusal } from "./support.ts";

function missIn(text, pattern, rest = {}, stage = stageOn({ f: text })) {
  const { code, message } = noMatch(stage, stage.open("f"), { pattern, ...rest });
  expect(code).toBe("NO_MATCH");
  if (process.env.SHOW) console.log(message);
  return message;
}

describe("NO_MATCH", () => {
  test.each([
    [
      "tabs",
      "if (a) {\n\treturn 1;\n}\n",
      "if (a) {\n    return 1;",
      /line 12 differs: the file indents with 1 tab, yours with 4 spaces/,
    ],
    [
      "a no-break space",
      "const price = '10\u00a0EUR';\n",
      "'10 EUR'",
      /no-break space \(U\+00A0\)\n {2}file: {2}«'10\\u00a0EUR'»/,
    ],
    ["a curly quote", "say(“hello”);\n", 'say("hello")', /the file has a curly quote \(U\+201C\)/],
    ["a backslash", "split(/\\s+/);\n", "split(/s+/)", /the file has a backslash/],
    ["trailing space", "first(); \nsecond();\n", "first();\nsecond();", /line 11 differs: the file has trailing space/],
    ["case", "const userId = 1;\n", "const userID = 1", /upper and lower case/],
    ["a typo", "total = compute(items)\n", "compote", /11\|total = compute\(items\)/],
    [
      "a dropped line",
      "open();\ncheck();\nclose();\n",
      "open();\nclose();",
      /13\|close\(\);\nline 12 is missing from yours/,
    ],
    ["an invented line", "open();\nclose();\n", "open();\ncheck();\nclose();", /the file has no line «check\(\);»/],
    ["line numbers", "open();\nclose();\n", "11\topen();\n12\tclose();", /without the line numbers/],
    ["an escaped newline", 'print("a\\nb")\n', 'print("a\nb")', /The file has a backslash and a letter/],
    ["a RegExp", "function load(path) {\n", /function load\(\w+, \w+\)/, /11\|function load\(path\)/],
    ["a RegExp's flag", "import x\n", /^import/, /the m flag/],
    ["nothing alike", "alpha\n", "zzzz qqqq", /Nothing in the file is like it/],
  ])("shows %s", (_, text, pattern, expected) => {
    expect(missIn(numberedLines(10) + text + numberedLines(10), pattern)).toMatch(expected);
  });

  test("names a legacy byte", () => {
    expect(missIn(raw("name = se\xf1al\n"), "name = señal")).toMatch(/not UTF-8[^]*se\\xf1al/);
  });

  test("says when the new text is already there", () => {
    expect(missIn("a\nport = 8080\n", "port = 90", { replacement: "port = 8080" })).toContain(
      "already there, at line 2",
    );
    expect(refusal({ f: "a\nb\n" }, block("f", "a\nx\n", "a\nb\n")).message).toContain("already there, at line 1");
  });

  test("says when the text is outside the range, or was changed by an earlier edit", () => {
    expect(missIn("a\nb\nc\n", "c", { range: { start: 0, end: 4 } })).toContain("at line 3, but only lines 1 to 2");
    const stage = stageOn({ f: "old name\n" });
    stage.write("f", "new name\n");
    expect(missIn("", "old name", {}, stage)).toContain("an earlier edit");
  });

  test("names a staged or nearby file that holds the text, but no ignored one", () => {
    const stage = stageOn({ f: "x\n", "lib/g": "\nnearby text\n", ".gitignore": "out\n", "out/h": "ignored text\n" });
    stage.write("far/away/s", "staged text\n");
    expect(missIn("", "nearby text", {}, stage)).toContain("is in lib/g:2");
    expect(missIn("", "staged text", {}, stage)).toContain("is in far/away/s:1");
    expect(missIn("", "ignored text", {}, stage)).not.toContain("out/h");
  });

  test("stays short on a huge line, a huge file and a huge pattern", () => {
    const minified = Array.from({ length: 200_000 }, (_, index) => `f${index}(a,b);`).join("");
    const messages = [
      missIn(minified, "f123456(a, b);"),
      missIn(numberedLines(200_000), numberedLines(50_000).replace("line 30000\n", "line thirty\n")),
      missIn("a".repeat(1e6), `${"a".repeat(1e5)}b`),
    ];
    expect(messages[0]).toContain("f123456(a,b)");
    expect(messages[1]).toContain("line 30000 differs");
    for (const message of messages) expect(message.length).toBeLessThan(1200);
  });

  test("holds no terminal escapes", () => {
    expect(missIn("colour \x1b[31m red\n", "colour \x1b[32m red")).not.toContain("\x1b");
  });
});

describe("NOT_FOUND", () => {
  const files = {
    "src/parser.ts": "",
    "src/util/index.ts": "",
    "README.md": "",
    "lib/deep/er/config.json": "",
    ".gitignore": "out\n",
    "out/secret.ts": "",
  };
  const missing = (name, stage = stageOn(files)) => thrownBy(() => stage.open(name)).message;

  test.each([
    ["src/parsre.ts", "src/parser.ts"],
    ["src/parser.js", "src/parser.ts"],
    ["parser.ts", "src/parser.ts"],
    ["readme.md", "README.md"],
    ["src/utils/index.ts", "src/util/index.ts"],
    ["config.json", "lib/deep/er/config.json"],
  ])("%s suggests %s", (name, meant) => {
    expect(missing(name)).toBe(`${name} does not exist. Did you mean ${meant}?`);
  });

  test.each(["secret.ts", "src/zebra.ts"])("%s suggests nothing", (name) => {
    expect(missing(name)).toBe(`${name} does not exist`);
  });

  test("follows a staged move", () => {
    const stage = stageOn(files);
    move(stage, "README.md", "docs/intro.md");
    expect(missing("README.md", stage)).toContain("moved to docs/intro.md");
  });
});
