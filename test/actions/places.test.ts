import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { thrownBy } from "../support/stage.ts";
import { after, txOn } from "../support/workspace.ts";

const LINES = { "a.txt": "one\ntwo\nthree\nfour\n" };
const CLASS = `class A {
  /** First. */
  @logged
  first() {
    return 1;
  }

  second() {
    return 2;
  }

  third() {}
}
`;
const on = (name, text, body) => after({ [name]: text }, body)[name];

describe.each([
  [2, "two\n"],
  [[2, 3], "two\nthree\n"],
  ["hre", "three\n"],
  [/^t.o/m, "two\n"],
  [{ from: "wo", to: "fo" }, "two\nthree\nfour\n"],
])("the place %j", (place, lines) => {
  const whole = LINES["a.txt"];
  test("is read", () => expect(txOn(LINES).tx.read("a.txt", { place })).toBe(lines));
  test("is replaced", () =>
    expect(on("a.txt", whole, (tx) => tx.replace("a.txt", place, "X"))).toBe(whole.replace(lines, "X\n")));
  test("is deleted", () =>
    expect(on("a.txt", whole, (tx) => tx.delete("a.txt", place))).toBe(whole.replace(lines, "")));
  test("takes lines after it", () =>
    expect(on("a.txt", whole, (tx) => tx.insert("a.txt", "X", { after: place }))).toBe(
      whole.replace(lines, `${lines}X\n`),
    ));
});

test.each([
  [5, "NO_MATCH"],
  [[3, 9], "NO_MATCH"],
  [0, "SCRIPT"],
  [[3, 2], "SCRIPT"],
  ["t", "AMBIGUOUS"],
  [{ symbl: "x" }, "SCRIPT"],
  [undefined, "SCRIPT"],
])("%j is refused with %s", (place, code) => {
  expect(thrownBy(() => txOn(LINES).tx.delete("a.txt", place)).code).toBe(code);
});

test("new lines take CRLF, and a file with no final newline stays so", () => {
  expect(on("a.txt", "a\r\nb", (tx) => tx.replace("a.txt", 2, "x\ny\n"))).toBe("a\r\nx\r\ny");
});

describe("a symbol", () => {
  const replace = (symbol, text) => on("a.ts", CLASS, (tx) => tx.replace("a.ts", { symbol }, text));
  const without = (symbol) => on("a.ts", CLASS, (tx) => tx.delete("a.ts", { symbol }));

  test.each(["", "  ", "      "])("gives text that is indented by %j its own indentation", (by) => {
    expect(replace("second", `${by}second() {\n${by}  return 5;\n${by}}`)).toBe(CLASS.replace("2", "5"));
  });

  test("leaves the inside of a string as it was sent", () => {
    expect(replace("second", "second() {\n  return `a\nb`;\n}")).toBe(CLASS.replace("2", "`a\nb`"));
  });

  test("keeps the comment and decorators that the text does not bring", () => {
    const body = "first() {\n  return 1;\n}";
    expect(replace("first", body.replace("1", "7"))).toBe(CLASS.replace("1", "7"));
    expect(replace("first", `@timed\n${body}`)).toBe(CLASS.replace("logged", "timed"));
    expect(replace("first", `// New.\n${body}`)).toBe(CLASS.replace("/** First. */\n  @logged", "// New."));
  });

  test("says when a plain comment has replaced its doc comment", () => {
    const { tx, notes } = txOn({ "a.ts": CLASS });
    tx.replace("a.ts", { symbol: "first" }, "// New.\nfirst() {}");
    expect(notes().join()).toContain("REMOVED");
  });

  test("is deleted with its comment, decorators and one gap", () => {
    expect(without("first")).toBe("class A {\n  second() {\n    return 2;\n  }\n\n  third() {}\n}\n");
    expect(without("second")).toBe(CLASS.replace("  second() {\n    return 2;\n  }\n\n", ""));
    expect(without("third")).toBe(CLASS.replace("\n  third() {}\n", ""));
  });

  test("does not take the gap between two groups", () => {
    const text = "const a = 1;\nconst b = 2;\n\nfunction f() {}\n";
    expect(on("a.ts", text, (tx) => tx.delete("a.ts", { symbol: "b" }))).toBe("const a = 1;\n\nfunction f() {}\n");
  });

  test("that shares its line is refused", () => {
    const { tx } = txOn({ "a.ts": "function f() {} function g() {}\n" });
    expect(thrownBy(() => tx.delete("a.ts", { symbol: "f" })).message).toContain("shares a line");
  });

  test("covers its last newline under within, but not a neighbour on its line", () => {
    const python = "def one():\n    return 1\n\n\ndef two():\n    return 1\n";
    expect(on("a.py", python, (tx) => tx.edit("a.py", "    return 1\n", "    pass\n", { within: "one" }))).toBe(
      python.replace("return 1", "pass"),
    );
    const shared = "function f() { x; } function g() { x; }\n";
    expect(on("a.ts", shared, (tx) => tx.edit("a.ts", "x", "y", { within: "f" }))).toBe(shared.replace("x", "y"));
  });
});

describe("replaceAll", () => {
  test("swaps two names with a list of pairs", () => {
    const pairs = [
      ["a", "b"],
      ["b", "a"],
    ];
    expect(after({ x: "a b\n" }, (tx) => tx.replaceAll("*", pairs))).toEqual({ x: "b a\n" });
  });

  test("names every pair that matches nothing, and stages none", () => {
    const { tx, staged } = txOn({ x: "a\n" });
    const error = thrownBy(() =>
      tx.replaceAll("*", [
        ["a", "b"],
        ["q", ""],
        ["z", ""],
      ]),
    );
    expect(error.message).toMatch(/^2 of 3 edits failed[^]*"q"[^]*"z"/);
    expect(staged()).toEqual({});
  });

  test.each(["id", /i|id/g])("takes only whole words for %s", (old) => {
    expect(on("x", "id valid idé id_ (id)", (tx) => tx.replaceAll("x", old, "k", { word: true }))).toBe(
      "k valid idé id_ (k)",
    );
  });

  test("says when a RegExp has written after the last newline", () => {
    const { tx, notes } = txOn({ x: "a\n", y: "a\n" });
    tx.replaceAll("x", /$(?=[^])/gm, ";");
    expect(notes()).toEqual([]);
    tx.replaceAll("y", /$/gm, ";");
    expect(notes().join()).toContain("after a file's last newline");
  });

  test("renames files and folders with paths, and leaves no empty folder", () => {
    const { tx, staged } = txOn({ "old/old.txt": "old\n", "old/b.txt": "b\n" });
    expect(tx.replaceAll(".", "old", "new", { paths: true })).toBe(4);
    expect(staged()).toEqual({ "old/old.txt": null, "old/b.txt": null, "new/new.txt": "new\n", "new/b.txt": "b\n" });
    expect(tx.exists("old")).toBe(false);
  });
});

test("matches print a line each", () => {
  expect(inspect(txOn(LINES).tx.grep("*", /^t/gm))).toBe("a.txt:2: two\na.txt:3: three");
});
