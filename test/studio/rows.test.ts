import fc from "fast-check";
import { expect, test } from "vitest";
import { Content } from "../../src/change/content.ts";
import { fileView } from "../../src/present/view/rows.ts";
import { numberedLines, raw } from "../support/tree.ts";

const file = (data, mode = 0o644) => ({ kind: "file", mode, content: Content.ofBytes(Buffer.from(data)) });
const view = (before, after, path = "a.txt", whole = false) =>
  fileView({ path, before: file(before), after: file(after) }, whole);
const textOf = ({ spans }) => spans.map(({ text }) => text).join("");
const drawn = ({ rows }) =>
  rows.map((row) => ("gap" in row ? row.gap : row.sign + textOf(row) + (row.remark ? ` (${row.remark})` : "")));

test("coloured and marked rows spell out both files exactly", () => {
  const line = fc
    .array(fc.constantFrom("const ", "a", "b", " = ", "`", "${", "}", "/*", "*/", "<b>", "&amp;", "'", "😀", "\t"), {
      maxLength: 8,
    })
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.array(line), fc.array(line), fc.constantFrom("a.ts", "a.html", "a.py"), (old, fresh, path) => {
      const { rows } = view(
        old.map((text) => `${text}\n`).join(""),
        fresh.map((text) => `${text}\n`).join(""),
        path,
        true,
      );
      expect(rows.filter(({ sign }) => sign !== "+").map(textOf)).toEqual(old);
      expect(rows.filter(({ sign }) => sign !== "-").map(textOf)).toEqual(fresh);
    }),
    { seed: 9, numRuns: 200 },
  );
});

test("gaps count the lines left out", () => {
  expect(drawn(view(numberedLines(20), numberedLines(20).replace("line 9", "nine")))).toEqual([
    5,
    " line 6",
    " line 7",
    " line 8",
    "-line 9",
    "+nine",
    " line 10",
    " line 11",
    " line 12",
    8,
  ]);
});

test("a change that no letter shows is still told", () => {
  expect(drawn(view("a\r\n", "b\r\n"))).toEqual(["-a", "+b"]);
  expect(drawn(view("a\r\n", "a\n"))).toEqual(["-a\\r", "+a"]);
  expect(view("a\r\n", "a\n").facts).toEqual(["Line endings CRLF → LF"]);
  expect(drawn(view("a\n", "a"))).toEqual(["-a", "+a (no final newline)"]);
  expect(view("a\n", "\ufeffa\n").facts).toEqual(["Encoding utf8 → utf8 with BOM"]);
  expect(drawn(view(raw("caf\xe9\n"), raw("caf\xe8\n")))).toEqual(["-caf\\xe9", "+caf\\xe8"]);
  expect(view("\0a", "\0ab")).toMatchObject({ rows: [], facts: ["Binary, 2 B → 3 B"] });
  expect(fileView({ path: "a", before: file("x\n"), after: file("x\n", 0o755) }).facts).toEqual(["Mode 644 → 755"]);
});

test("invisible characters are spelt out, and the joiners of an emoji are not", () => {
  expect(drawn(view("", "a\u200db\u{e0041}\u00ad\u2028\n"))).toEqual(["+a\\u200db\\u{e0041}\\u00ad\\u2028"]);
  expect(drawn(view("", "👩🏽‍💻 ❤️\n"))).toEqual(["+👩🏽‍💻 ❤️"]);
});

test("an opened gap gives lines at each end that touches a change, with both sides' numbers", () => {
  const before = numberedLines(100);
  const after = before.replace("line 1\n", "").replace("line 100", "end");
  const pair = { path: "a.txt", before: file(before), after: file(after) };
  const { name } = fileView(pair).rows.find((row) => "gap" in row);
  const { rows } = fileView(pair, false, [name]);
  expect(drawn({ rows }).slice(23, 26)).toEqual([" line 24", 52, " line 77"]);
  expect(rows[25]).toMatchObject({ old: 77, new: 76 });
  expect(fileView(pair, false, [name, name, name]).rows).toEqual(fileView(pair, true).rows);
});

test("what is past a limit is counted, not hidden", () => {
  expect(view("", `${"x".repeat(2500)}\n`).rows[0].remark).toBe("and 500 more characters");
  const { rows, facts } = view("", numberedLines(20_005));
  expect(rows.length).toBe(20_000);
  expect(facts[0]).toEqual(expect.stringContaining("last 5 lines"));
});
