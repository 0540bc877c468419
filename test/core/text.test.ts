import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decode, encode } from "../../src/text/encoding.ts";
import { thrownBy } from "../support/stage.ts";
import { raw } from "../support/tree.ts";
import { after, txOn, workspaceOn } from "../support/workspace.ts";

const edited = (before, body) => after({ f: before }, body).f;
const refused = (before, body) => thrownBy(() => after({ f: before }, body));
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

describe("tx.edit", () => {
  test.each([
    ["one match", "a b\n", ["a", "x"], "x b\n"],
    ["dollar signs are literal", "a\n", ["a", "$& $1 $$"], "$& $1 $$\n"],
    ["all", "k k k", ["k", "j", { all: true }], "j j j"],
    ["count", "k k", ["k", "j", { count: 2 }], "j j"],
    ["nth", "k k k", ["k", "j", { nth: 2 }], "k j k"],
    ["lines", "k\nk\nk\n", ["k", "j", { lines: [2, 2] }], "k\nj\nk\n"],
    ["groups", "a=1 b=2", [/(\w)=(?<n>\d)/g, "$<n>=$1"], "1=a 2=b"],
    ["a literal template", "a", [/(a)/, "$1", { literal: true }], "$1"],
    ["a callback", "a1 a2", [/a(\d)/g, (_, digit) => `b${digit * 2}`], "b2 b4"],
    [
      "pairs see the text before the call",
      "a b",
      [
        [
          ["a", "b"],
          ["b", "a"],
        ],
      ],
      "b a",
    ],
  ])("%s", (_, before, args, expected) => expect(edited(before, (tx) => tx.edit("f", ...args))).toBe(expected));

  test.each([
    ["no match", "a", ["z", "y"], "NO_MATCH"],
    ["two matches", "k k", ["k", "j"], "AMBIGUOUS"],
    ["two that overlap", "aaa", ["aa", "b"], "AMBIGUOUS"],
    ["two matches of a RegExp without g", "k k", [/k/, "j"], "AMBIGUOUS"],
    ["more than count", "k k k", ["k", "j", { count: 2 }], "AMBIGUOUS"],
    ["fewer than count", "k", ["k", "j", { count: 2 }], "NO_MATCH"],
    ["nth past the last", "k", ["k", "j", { nth: 2 }], "NO_MATCH"],
    [
      "pairs that overlap",
      "abc",
      [
        [
          ["ab", "x"],
          ["bc", "y"],
        ],
      ],
      "COLLISION",
    ],
    ["empty search text", "a", ["", "x"], "SCRIPT"],
    ["no new text", "a", ["a"], "SCRIPT"],
    ["a callback that returns nothing", "a", [/a/, () => {}], "SCRIPT"],
    ["a misspelt option", "a", ["a", "b", { al: true }], "SCRIPT"],
    ["half an emoji", "\u{1f98a}", ["\ud83e", ""], "ENCODING"],
    ["a binary", raw("a\0b"), ["a", "x"], "ENCODING"],
  ])("refuses %s", (_, before, args, code) => expect(refused(before, (tx) => tx.edit("f", ...args)).code).toBe(code));

  test("returns the number replaced, and an optional miss is 0", () => {
    const { tx } = txOn({ f: "k k" });
    expect(tx.edit("f", "z", "y", { optional: true })).toBe(0);
    expect(tx.edit("f", /k/g, "j")).toBe(2);
  });

  test("an ambiguous match lists its lines", () => {
    expect(refused("k one\nx\nk two\n", (tx) => tx.edit("f", "k", "j")).message).toMatch(/1: k one\n.*3: k two/);
  });

  test("pairs report every failure and stage nothing", () => {
    const { tx, staged } = txOn({ f: "a k k\n" });
    expect(
      thrownBy(() =>
        tx.edit("f", [
          ["a", "b"],
          ["zebra", "y"],
          ["k", "j"],
        ]),
      ).message,
    ).toMatch(/edit 2:[^]*edit 3:/);
    expect(staged()).toEqual({});
  });

  test("a long list of pairs, which is searched in one pass, gives the same results and errors", () => {
    const rows = Array.from({ length: 300 }, (_, index) => `row ${index};\r\n`);
    const pairs = rows.map((_, index) => [`row ${index};${index % 2 ? "\n" : ""}`, `${index}${index % 2 ? "\n" : ""}`]);
    expect(edited(`${rows.join("")}aaaaa`, (tx) => tx.edit("f", [...pairs, ["aaaa", "b", { all: true }]]))).toBe(
      `${rows.map((_, index) => `${index}\r\n`).join("")}ba`,
    );
    expect(
      refused(`${rows.join("")}aaaaa`, (tx) => tx.edit("f", [...pairs, ["aaaa", "b"], ["zebra", ""]])).message,
    ).toMatch(/edit 301:.*matches 2 times[^]*edit 302:/);
  });

  test("a RegExp replaces as String.replace does", () => {
    const template = fc
      .array(fc.constantFrom("$", "1", "2", "0", "&", "`", "'", "<", "n", ">", "x"))
      .map((parts) => parts.join(""));
    fc.assert(
      fc.property(template, fc.constantFrom(/(a)(b)?/g, /(?<n>b)/g, /a*/g), (text, pattern) => {
        const { tx } = txOn({ f: "ab a cb" });
        tx.edit("f", pattern, text);
        expect(tx.read("f")).toBe("ab a cb".replace(pattern, text));
      }),
      { seed: 1, numRuns: 200 },
    );
  });
});

describe("bytes", () => {
  test.each([
    ["CRLF", "a\r\nb\r\nc\r\n", ["a\nb", "a\nx\nb"], "a\r\nx\r\nb\r\nc\r\n"],
    ["mixed endings", "a\nb\r\nc\nd\r\n", ["a\nb\nc\nd", "a\nB\nB2\nc\nd"], "a\nB\r\nB2\r\nc\nd\r\n"],
    ["CR only", "a\rb\r", ["a\nb", "a\nx\nb"], "a\rx\rb\r"],
    ["a new line inside a CRLF line", "a b\r\n", [" ", "\n"], "a\r\nb\r\n"],
    ["a RegExp does not eat the CR", "a  \r\nb\r\n", [/a[^\n]*/, "x"], "x\r\nb\r\n"],
    ["an edit about endings", "a\r\nb\r\n", [/\r\n/g, "\n"], "a\nb\n"],
    ["the same with a string", "a\r\nb\r\n", ["\r\n", "\n", { all: true }], "a\nb\n"],
    ["CRLF search in an LF file", "a\nb\n", ["a\r\nb", "c"], "c\n"],
    ["CRLF text into an LF file", "a\nb\n", ["a", "x\r\ny"], "x\ny\nb\n"],
    ["LF to CRLF on purpose", "a\nb\n", [/\n/g, "\r\n"], "a\r\nb\r\n"],
    ["no final newline", "a\nb", ["a", "x"], "x\nb"],
    ["a BOM", "\ufeffa\n", [/^a/, "b"], "\ufeffb\n"],
    ["UTF-16", utf16("é=1\r\n"), ["é=1", "é=2\nü"], utf16("é=2\r\nü\r\n")],
    ["UTF-16BE", utf16("v=1").swap16(), ["1", "2"], utf16("v=2").swap16()],
    ["unknown bytes", raw("\xf1\x81\nmax=1\n"), ["1", "2"], raw("\xf1\x81\nmax=2\n")],
    ["a named encoding", raw("\xf1=1\n"), ["ñ=1", "ü=2", { encoding: "latin1" }], raw("\xfc=2\n")],
  ])("%s", (_, before, args, expected) => expect(edited(before, (tx) => tx.edit("f", ...args))).toEqual(expected));

  test("any bytes decode and encode to themselves", () => {
    const prefix = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]);
    fc.assert(
      fc.property(prefix, fc.uint8Array({ maxLength: 12 }), (head, tail) => {
        const bytes = Buffer.from([...head, ...tail]);
        const { text, encoding } = decode(bytes);
        expect(encode(text, encoding)).toEqual(bytes);
      }),
      { seed: 2, numRuns: 2000 },
    );
  });

  test("non-ASCII text does not go into a file of unknown encoding", () => {
    for (const body of [(tx) => tx.edit("f", "x", "é"), (tx) => tx.append("f", "é"), (tx) => tx.write("f", "é")])
      expect(refused(raw("\x82\xa0x"), body).code).toBe("ENCODING");
  });

  test("text read from a legacy file is written back as it was", () => {
    expect(after({ f: raw("\xf1\n") }, (tx) => tx.write("g", `# top\n${tx.read("f")}`))).toEqual({
      g: raw("# top\n\xf1\n"),
    });
  });

  test("tx.write keeps encoding, BOM and uniform CRLF, and says so", () => {
    const { tx, staged, notes } = txOn({ f: utf16("a\r\n"), g: "a\r\n", mixed: "a\r\nb\n" });
    tx.write("f", "x\ny\n");
    tx.write("g", "x\n", { eol: "lf" });
    tx.write("mixed", "x\n");
    expect(staged()).toEqual({ f: utf16("x\r\ny\r\n"), g: "x\n", mixed: "x\n" });
    expect(notes()).toEqual([expect.stringMatching(/^f: .*eol/)]);
  });
});

describe("the other text calls", () => {
  test.each([
    ["after", "a\nb\n", ["x", { after: "a" }], "a\nx\nb\n"],
    ["before, at a part of a line", "a\nlet b = 1\n", ["x\n", { before: "b =" }], "a\nx\nlet b = 1\n"],
    ["after an anchor that ends its line", "a\nb\n", ["x\n", { after: "a\n" }], "a\nx\nb\n"],
    ["before the first line", "a\n", ["$&\n", { before: "a" }], "$&\na\n"],
    ["after a last line with no newline", "a\r\nb", ["x\ny\n", { after: "b" }], "a\r\nb\r\nx\r\ny"],
    ["with the anchor's ending", "a\r\nb\n", ["x\n", { after: "a" }], "a\r\nx\r\nb\n"],
    ["CRLF text into an LF file", "a\n", ["x\r\ny\r\n", { after: "a" }], "a\nx\ny\n"],
  ])("insert %s", (_, before, args, expected) =>
    expect(edited(before, (tx) => tx.insert("f", ...args))).toBe(expected),
  );

  test("insert needs one unambiguous anchor", () => {
    expect(refused("k\nk\n", (tx) => tx.insert("f", "x", { after: /k/g })).code).toBe("AMBIGUOUS");
    expect(refused("k\n", (tx) => tx.insert("f", "x", {})).code).toBe("SCRIPT");
  });

  test("append creates, and follows the file's endings", () => {
    expect(after({ f: "a\r\n" }, (tx) => ["f", "g"].forEach((file) => tx.append(file, "b\n")))).toEqual({
      f: "a\r\nb\r\n",
      g: "b\n",
    });
  });

  test("grep's and find's offsets index what read returns", () => {
    const { tx } = txOn({ f: "\ufeff\u{1f98a} one\r\ntwo (x) end\r\n", "b.bin": raw("(x)\0") });
    const [hit, ...more] = tx.grep("*", "(x)");
    expect(hit).toEqual({ path: "f", line: 2, column: 5, start: 12, end: 15, text: "(x)", lineText: "two (x) end" });
    expect(more).toEqual([]);
    const found = tx.find("f", { from: "one\ntwo", to: "end" });
    expect(found.text).toBe("one\r\ntwo (x) end");
    tx.splice("f", [{ ...found, text: "1\n2" }]);
    expect(tx.read("f")).toBe("\u{1f98a} 1\r\n2\r\n");
  });

  test("splice refuses overlaps and spans out of range", () => {
    expect(
      refused("abcd", (tx) =>
        tx.splice("f", [
          { start: 0, end: 2, text: "" },
          { start: 1, end: 3, text: "" },
        ]),
      ).code,
    ).toBe("COLLISION");
    expect(refused("abcd", (tx) => tx.splice("f", [{ start: 2, end: 9, text: "" }])).code).toBe("SCRIPT");
  });

  test("replaceAll counts across files, once for each however many links lead to it", () => {
    const { tx, staged } = txOn({ a: "k k", "d/b": utf16("k"), link: { link: "a" }, bin: raw("k\0"), none: "x" });
    expect(thrownBy(() => tx.replaceAll("**", "k", "kk", { count: 2 })).code).toBe("AMBIGUOUS");
    expect(staged()).toEqual({});
    expect(tx.replaceAll("**", "k", "kk")).toBe(3);
    expect(staged()).toEqual({ a: "kk kk", "d/b": utf16("kk") });
    expect(thrownBy(() => tx.replaceAll("**", "zebra", "")).code).toBe("NO_MATCH");
    expect(thrownBy(() => tx.replaceAll(["a", "typo"], "k", "")).code).toBe("NOT_FOUND");
  });

  test("indent leaves blank lines alone", () => {
    const { tx } = txOn();
    expect(tx.indent("a\n\n b\n", 2)).toBe("  a\n\n   b\n");
    expect(tx.indent("a", "\t")).toBe("\ta");
    expect(tx.indent("   a\n b", -2)).toBe(" a\nb");
  });
});

describe("mistakes that would garble a file unseen", () => {
  test("a span that has gone stale is refused", () => {
    for (const spanOf of [(tx) => tx.find("f", { from: "two" }), (tx) => tx.grep("f", "two")[0]]) {
      const { tx } = txOn({ f: "one two three" });
      const span = spanOf(tx);
      tx.edit("f", "three", "3");
      tx.edit("f", "one", "1");
      expect(thrownBy(() => tx.splice("f", [{ ...span, text: "2" }])).code).toBe("COLLISION");
      tx.splice("f", [{ ...spanOf(tx), text: "2" }]);
      expect(tx.read("f")).toBe("1 2 3");
    }
  });

  test("half of a double-byte character is not replaced", () => {
    const shiftJis = raw("\x83\x41 A \x95\x5c\n");
    for (const old of ["A", "\\"])
      expect(refused(shiftJis, (tx) => tx.replaceAll("f", old, "B")).code).toBe("ENCODING");
    expect(edited(shiftJis, (tx) => tx.edit("f", "A", "B", { encoding: "shift_jis" }))).toEqual(
      raw("\x83\x41 B \x95\x5c\n"),
    );
  });

  test("what a diff cannot show, a skipped binary and an unused payload get notes", async () => {
    const { notes } = await workspaceOn({ latin: raw("caf\xe9\n"), crlf: "a\r\n", bin: raw("a\0") }).plan(
      (tx) => {
        tx.write("latin", Buffer.from(tx.readBytes("latin").toString()));
        tx.replaceAll(["crlf", "bin"], /\r\n/, "\n");
      },
      { payloads: { spare: "" } },
    );
    for (const note of [/LOST.*: latin/, /CRLF to LF: crlf/, /binary: bin/, /never used: spare/])
      expect(notes.join("\n")).toMatch(note);
  });
});
