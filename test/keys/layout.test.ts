// Each row is a text, a change, and the exact text that it gives.
import { describe, expect, test } from "vitest";
import { getKey, setKey, setKeyFromText, unsetKey } from "../../src/language/data/keys.ts";
import { stagedFiles, stageOn } from "../support/stage.ts";

const set = (key, value) => (stage, path) => setKey(stage, path, key, value);
const typed = (key, text) => (stage, path) => setKeyFromText(stage, path, key, text);
const unset = (key) => (stage, path) => unsetKey(stage, path, key);
const update = (key, change) => (stage, path) => setKey(stage, path, key, change(getKey(stage, path, key)));

function rows(path, table) {
  const changed = (text, change) => {
    const stage = stageOn({ [path]: text });
    change(stage, path);
    return stagedFiles(stage)[path] ?? text;
  };
  const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  test.each(table)("%s", (_, before, change, after) => {
    expect(changed(before, change)).toBe(after);
    if (before.includes("\n")) expect(changed(windows(before), change)).toBe(windows(after));
  });
}

describe("JSON", () => {
  // prettier-ignore
  rows("a.json", [
    ["a string stays one", '{ "v": "1.0" /* c */ }', typed("v", "2.0"), '{ "v": "2.0" /* c */ }'],
    ["digits stay", '{"a":1.1}', typed("a", "1.10"), '{"a":1.10}'],
    ["digits and order stay inside a value", '{"a":1}', typed("b", '{"z": 12345678901234567890, "1": 2}'), '{"a":1,"b":{"z":12345678901234567890,"1":2}}'],
    ["what is no JSON is a string", '{"a":1}', typed("a", "^1.2"), '{"a":"^1.2"}'],
    ["an equal value changes nothing", '{ "a": [1.0, "\\u0061"] }', set("a", [1, "a"]), '{ "a": [1.0, "\\u0061"] }'],
    ["the comma goes before a comment", '{\n\t"a": 1 // c\n}\n', set("b.c", 2), '{\n\t"a": 1, // c\n\t"b": {\n\t\t"c": 2\n\t}\n}\n'],
    ["trailing commas", '{\n  "a": 1,\n}', set("b", { c: 2 }), '{\n  "a": 1,\n  "b": {\n    "c": 2,\n  },\n}'],
    ["short lists", '{\n  "a": [1]\n}\n', set("b", [1, 2]), '{\n  "a": [1],\n  "b": [1, 2]\n}\n'],
    ["an empty object on its own line", '{\n    "a": {}\n}\n', set("a.b", 1), '{\n    "a": {\n        "b": 1\n    }\n}\n'],
    ["an empty file", "", set("a", 1), '{\n  "a": 1\n}\n'],
    ["the length appends", "[1, 2]", set("[2]", 3), "[1, 2, 3]"],
    ["a quoted part", '{ "a.b": { "c d": 1 } }', set(`"a.b"['c d']`, 2), '{ "a.b": { "c d": 2 } }'],
    ["an item in front", '[\n  // one\n  1\n]\n', update([], (list) => [0, ...list]), '[\n  0,\n  // one\n  1\n]\n'],
    ["a whole object keeps what it shares", '{\n  "a": 1, // c\n  "b": 2\n}\n', set([], { a: 5, c: 3 }), '{\n  "a": 5, // c\n  "c": 3\n}\n'],
    ["unset the last", '{\n  "a": 1, // a\n  // above\n  "b": 2 // b\n}\n', unset("b"), '{\n  "a": 1 // a\n  // above\n}\n'],
    ["unset the first of a line", "[\n  1, 2,\n  3\n]\n", unset("[0]"), "[\n  2,\n  3\n]\n"],
    ["unset the only one", '{\n  "a": 1\n}\n', unset("a"), "{}\n"],
    ["commas in front", '{ "a": 1\n, "b": 2\n}\n', unset("b"), '{ "a": 1\n}\n'],
    ["lines that end in CR", '{\r  "a": 1\r}\r', set("b", 2), '{\r  "a": 1,\r  "b": 2\r}\r'],
  ]);
});

describe("YAML", () => {
  // prettier-ignore
  rows("a.yml", [
    ["a comment stays", "s:\n- u: a@v1   # keep\n", typed("s[0].u", "a@v2"), "s:\n- u: a@v2   # keep\n"],
    ["quotes stay", "a: 'x'\n", set("a", "it's"), "a: 'it''s'\n"],
    ["other types are quoted", "a: 1\n", set("b", ["no", "on", "1.0", "010", "1:30", "~", "", "x"]), 'a: 1\nb:\n  - "no"\n  - "on"\n  - "1.0"\n  - "010"\n  - "1:30"\n  - "~"\n  - ""\n  - x\n'],
    ["yes may become no", "a: yes\n", typed("a", "no"), "a: no\n"],
    ["yes may become false", "a: yes\n", typed("a", "false"), "a: false\n"],
    ["a date stays one", "a: 2024-01-01\n", typed("a", "2025-02-03"), "a: 2025-02-03\n"],
    ["digits stay", "python: 3.1\n", typed("python", "3.10"), "python: 3.10\n"],
    ["the neighbours' quotes", "- 'a'\n- 'b'\n", set("[2]", "c"), "- 'a'\n- 'b'\n- 'c'\n"],
    ["lists at their key's indent", "a:\n    b:\n    - 1\n", set("c.d[0].e", 1), "a:\n    b:\n    - 1\nc:\n    d:\n    - e: 1\n"],
    ["blank lines between all keys", "a: 1\n\nb: 2\n", set("c", 3), "a: 1\n\nb: 2\n\nc: 3\n"],
    ["flow", "a: [x, y] # c\n", set("a[2]", "p,q"), 'a: [x, y, "p,q"] # c\n'],
    ["flow like the neighbours", "a: {x: 1}\n", set("b.z", 2), "a: {x: 1}\nb: {z: 2}\n"],
    ["an empty object", "a: {} # c\n", set("a.b", 1), "a: # c\n  b: 1\n"],
    ["a key with no value", "on:\n  push: # c\n", set("on.push.tags[0]", "v*"), "on:\n  push: # c\n    tags:\n      - v*\n"],
    ["a block scalar", "r: | # c\n    a\n\nb: 1\n", set("r", "x\n\n y\n"), "r: | # c\n    x\n\n     y\n\nb: 1\n"],
    ["a folded scalar", "r: >-\n  a\n  b\n", set("r", "x\ny"), "r: >-\n  x\n\n  y\n"],
    ["new lines make a block", "- r: a # c\n", set("[0].r", "x\ny\n"), "- r: | # c\n    x\n    y\n"],
    ["a block that would take in a comment", "r: a\n    # c\n", set("r", "x\ny"), 'r: "x\\ny"\n    # c\n'],
    ["a block to a scalar", "a: # c\n  b: 1\nd: 2\n", set("a", 3), "a: 3 # c\nd: 2\n"],
    ["a tag stays", "a: !Ref x\n", typed("a", "z"), "a: !Ref z\n"],
    ["an unused anchor stays", "a: &x\n  b: 1\n", set("a.b", 2), "a: &x\n  b: 2\n"],
    ["a number as a key", "200: a\n", set("200", "b"), "200: b\n"],
    ["no final newline", "a: 1", set("b", 2), "a: 1\nb: 2"],
    ["only comments", "# c\n", set("a.b", 1), "# c\na:\n  b: 1\n"],
    ["an item in front", "s:\n  # one\n  - a: 1\n", update("s", (list) => [{ b: 2 }, ...list]), "s:\n  - b: 2\n  # one\n  - a: 1\n"],
    ["unset a block", "a:\n  b: 1 # c\n\n# d\nd: 2\n", unset("a"), "\n# d\nd: 2\n"],
    ["unset after a dash", "- a: 1 # c\n  b: 2\n", unset("[0].a"), "- b: 2\n"],
    ["unset the only one", "a: # c\n  - 1\nb: 2\n", unset("a[0]"), "a: [] # c\nb: 2\n"],
    ["unset the last line", "a: 1\nb: 2", unset("b"), "a: 1"],
  ]);
});

describe("TOML", () => {
  // prettier-ignore
  rows("a.toml", [
    ["a comment stays", "[p]\nv = '1.0'  # keep\n", typed("p.v", "2.0"), "[p]\nv = '2.0'  # keep\n"],
    ["a float stays one", "a = 1.5\n", set("a", 2), "a = 2.0\n"],
    ["a date stays one", "a = 2024-01-01\n", typed("a", "2025-02-03"), "a = 2025-02-03\n"],
    ["a string of several lines", 'a = """\nx\n"""\n', set("a", 'p "q"\n\\\n'), 'a = """\np "q"\n\\\\\n"""\n'],
    ["a pair in its table", "[a]\nx = 1 # c\n\n[b]\n", set("a.y z", 2), '[a]\nx = 1 # c\n"y z" = 2\n\n[b]\n'],
    ["signs in a column", "name    = 1\nversion = 2\n", set("id", 3), "name    = 1\nversion = 2\nid      = 3\n"],
    ["the first pair at the top", "# a\n[a]\n", set("x", 1), "x = 1\n\n# a\n[a]\n"],
    ["a table beside its like", "[t.a]\nx = 1\n\n# z\n[z]\n", set("t.b.c.x", 2), "[t.a]\nx = 1\n\n[t.b.c]\nx = 2\n\n# z\n[z]\n"],
    ["a whole table among pairs", '[d]\na = "1"\n', typed("d.b", '{"v":"1","f":["x"]}'), '[d]\na = "1"\nb = { v = "1", f = ["x"] }\n'],
    ["inline like the neighbours", "[d]\na = {v = 1}\n", set("d.b.v", 2), "[d]\na = {v = 1}\nb = {v = 2}\n"],
    ["dotted like the neighbours", "[p]\nv.w = true\n", set("p.e.w", true), "[p]\nv.w = true\ne.w = true\n"],
    ["a dotted key", "a.b = 1\nc = 2\n", set("a.d", 3), "a.b = 1\na.d = 3\nc = 2\n"],
    ["a table with no header", "[a.b]\n", set("a.x", 1), "[a]\nx = 1\n\n[a.b]\n"],
    ["an array of tables", "[[b]]\nn = 1\n[b.c]\n\n[z]\n", set("b[1].n", 2), "[[b]]\nn = 1\n[b.c]\n\n[[b]]\nn = 2\n\n[z]\n"],
    ["a table in an item", "[[b]]\n\n[[b]]\n", set("b[0].c.n", 2), "[[b]]\n\n[b.c]\nn = 2\n\n[[b]]\n"],
    ["a list over lines", 'a = [\n    "x", # c\n]\n', set("a[1]", "y"), 'a = [\n    "x", # c\n    "y",\n]\n'],
    ["a table to a scalar", "[d]\na = 1\n\n[d.b]\nv = 1\n", set("d.b", 2), "[d]\na = 1\nb = 2\n"],
    ["unset a table", "[a]\n\n[b]\nx = 1\n\n[b.c]\n\n[d]\n", unset("b"), "[a]\n\n[d]\n"],
    ["unset in braces", "a = { x = 1, y = 2 }\n", unset("a.y"), "a = { x = 1 }\n"],
    ["the parent of a dotted key stays", "a.b = 1\n", unset("a.b"), "a = {}\n"],
    ["the parent of a table stays", "[a.b]\nx = 1\n", unset("a.b"), "[a]\n"],
    ["an array of tables stays", "x = 1\n\n[[a]]\ny = 1\n", unset("a[0]"), "x = 1\na = []\n"],
  ]);
});
