import { expect, test } from "vitest";
import { getKey, setKey, setKeyFromText, unsetKey } from "../../src/language/data/keys.ts";
import { txedit } from "../support/command.ts";
import { stagedFiles, stageOn, thrownBy } from "../support/stage.ts";
import { makeTree, readTree } from "../support/tree.ts";

const ANCHORS = "base: &b\n  x: 1\n  deep:\n    z: 1\ncopy: *b\nmerged:\n  <<: *b\n  own: 2\n";
const LAUGHS = Array.from({ length: 12 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n},`.repeat(9)}]\n`).join("");
const FILES = {
  "a.json": '{ "name": "x", "scripts": { "build": "b", "test": "t" }, "list": [1], "editor.tabSize": 2 }',
  "twice.json": '{\n"a": 1,\n"a": 2,\n"b": 3}',
  "broken.json": '{\n"a" 1}',
  "deep.json": "[".repeat(100_000),
  "a.yml": ANCHORS,
  "two.yml": "a: 1\n---\na: 2\n",
  "twice.yml": "a: 1\na: 2\n",
  "tagged.yml": "a: !!str x\n",
  "loop.yml": "a: &a\n  b: *a\n",
  "laughs.yml": `l0: &l0 1\n${LAUGHS}`,
  "a.toml": "a = 1\n[[t]]\n",
  "twice.toml": "a = 1\na = 2\n",
  "a.txt": "{}",
};

// prettier-ignore
test.each([
  [getKey, "a.json", "scripts.tests", undefined, "NOT_FOUND", /scripts has test, build/],
  [unsetKey, "a.json", "script", undefined, "NOT_FOUND", /the top level has scripts, /],
  [getKey, "a.json", "toString", undefined, "NOT_FOUND", /has no key toString/],
  [setKey, "a.json", "name.first", 1, "NOT_FOUND", /name is a string, among name, /],
  [setKey, "a.json", "list[2]", 1, "NOT_FOUND", /a list of 1 item.*list\[1\] appends/],
  [setKey, "a.json", "fresh[1]", 1, "NOT_FOUND", /begins at the index 0/],
  [setKey, "a.json", "scripts[0]", 1, "NOT_FOUND", /this is an object/],
  [setKey, "a.json", "editor.tabSize", 4, "AMBIGUOUS", /it has "editor.tabSize"/],
  [setKey, "a.json", "a..b", 1, "SCRIPT", /is not a key/],
  [setKey, "a.json", ["list", -1], 1, "SCRIPT", /is not a key/],
  [setKey, "a.json", "a", undefined, "SCRIPT", /undefined.*unset/],
  [setKey, "a.json", "a", [NaN], "SCRIPT", /JSON cannot hold NaN/],
  [setKey, "a.json", "a", new Set(), "SCRIPT", /this Set/],
  [setKey, "a.json", "scripts", { build: "c", test: Infinity }, "SCRIPT", /Infinity/],
  [setKey, "twice.json", "a", 1, "AMBIGUOUS", /twice.json:2, twice.json:3/],
  [getKey, "twice.json", [], undefined, "AMBIGUOUS", /more than once/],
  [setKey, "broken.json", "a", 1, "SYNTAX", /broken.json:2:5/],
  [getKey, "deep.json", "a", undefined, "LIMIT", /too deeply/],
  [setKey, "a.yml", "copy.x", 2, "AMBIGUOUS", /copy, which is an alias.*a.yml:2/],
  [setKey, "a.yml", "base.x", 2, "AMBIGUOUS", /anchor &b/],
  [unsetKey, "a.yml", "base", undefined, "AMBIGUOUS", /anchor &b/],
  [setKey, "a.yml", "merged.deep.z", 2, "AMBIGUOUS", /merged.deep comes from a merge key/],
  [unsetKey, "a.yml", "merged.x", undefined, "AMBIGUOUS", /merge key/],
  [setKey, "two.yml", "a", 1, "AMBIGUOUS", /2 YAML documents.*two.yml:2/],
  [setKey, "twice.yml", "a", 1, "AMBIGUOUS", /more than once/],
  [setKey, "tagged.yml", "a", 1, "SYNTAX", /would not read back.*its tag !!str/],
  [getKey, "loop.yml", "a", undefined, "LIMIT", /without end/],
  [getKey, "laughs.yml", "l12", undefined, "LIMIT", /repeat too much/],
  [setKey, "a.toml", "a", null, "SCRIPT", /TOML cannot hold null.*unset/],
  [setKeyFromText, "a.toml", "a", "12345678901234567890", "SCRIPT", /64 bits/],
  [setKey, "a.toml", "t[1]", 1, "SCRIPT", /anything but a table/],
  [setKey, "twice.toml", "a", 1, "SYNTAX", /twice.toml:2/],
  [getKey, "a.txt", "a", undefined, "SCRIPT", /not JSON, YAML or TOML/],
].map(([call, ...rest]) => [call.name, ...rest, call]))("%s in %s at %j is refused", (_, path, key, value, code, words, call) => {
  const stage = stageOn({ [path]: FILES[path] });
  const error = thrownBy(() => call(stage, path, key, value));
  expect(error.code).toBe(code);
  expect(`${error.message} ${error.hint}`).toMatch(words);
  expect(stagedFiles(stage)).toEqual({});
});

test("get follows aliases and merge keys, and keeps large integers and dates exact", () => {
  const stage = stageOn({ "a.yml": ANCHORS, "a.toml": "n = 9007199254740993\nd = 1979-05-27\n" });
  expect(getKey(stage, "a.yml", "copy.deep.z")).toBe(1);
  expect(getKey(stage, "a.yml", "merged")).toEqual({ own: 2, x: 1, deep: { z: 1 } });
  expect(getKey(stage, "a.toml", [])).toEqual({ n: 9007199254740993n, d: "1979-05-27" });
});

test("an alias or an inherited key can get a value of its own, with a note", () => {
  const stage = stageOn({ "a.yml": ANCHORS });
  setKey(stage, "a.yml", "copy", 5);
  setKey(stage, "a.yml", "merged", { own: 2, x: 1, deep: { z: 7 } });
  expect(stagedFiles(stage)["a.yml"]).toBe(`${ANCHORS.replace("copy: *b", "copy: 5")}  deep:\n    z: 7\n`);
  expect([...stage.run.notes]).toEqual([
    expect.stringContaining("copy was an alias"),
    expect.stringContaining("merged.deep came from a merge key"),
  ]);
});

test.each(["a.json", "a.yml", "a.toml"])("__proto__ is a key like any other in %s", (path) => {
  const stage = stageOn({ [path]: "" });
  setKey(stage, path, "__proto__.polluted", 1);
  setKey(stage, path, "constructor.prototype.polluted", 2);
  expect(JSON.stringify(getKey(stage, path, []))).toBe(
    '{"__proto__":{"polluted":1},"constructor":{"prototype":{"polluted":2}}}',
  );
  expect({}.polluted).toBeUndefined();
});

test("notes tell of a similar key, and of a comment that stays", () => {
  const stage = stageOn({ "a.yml": "# why\nold: 1\ndependencies: 2\n" });
  setKey(stage, "a.yml", "unrelated", 1);
  setKey(stage, "a.yml", "dependences.a", 1);
  unsetKey(stage, "a.yml", "old");
  expect([...stage.run.notes]).toEqual([
    "a.yml: dependences is a new key, beside the similar dependencies",
    expect.stringContaining("the comment above old stays"),
  ]);
});

test("a value with very many changes is laid out afresh, but a TOML table keeps its lines", () => {
  const many = Object.fromEntries(Array.from({ length: 201 }, (_, n) => [`k${n}`, n]));
  const stage = stageOn({ "a.json": '{ "t": { /* c */ "k0": 0.5 } }', "a.toml": "[t]\nk0 = 5 # c\n" });
  for (const path of ["a.json", "a.toml"]) setKey(stage, path, "t", many);
  expect(JSON.parse(stagedFiles(stage)["a.json"])).toEqual({ t: many });
  expect(stagedFiles(stage)["a.toml"]).toMatch(/^\[t\]\nk0 = 0 # c\nk1 = 1\n/);
  expect([...stage.run.notes]).toEqual([expect.stringMatching(/^a.json: .*laid out afresh/)]);
});

test("a script gets, sets and unsets, also where the data looks like a span", () => {
  const root = makeTree({ "a.json": '{ "a": { "path": "gone", "start": 1, "end": 2 } }', "b.toml": "x = 1\n" });
  const input = 'tx.set("b.toml", "a", tx.get("a.json", "a")); tx.unset("a.json", ["a"]);';
  txedit(root, ["run", "--apply"], { input });
  expect(readTree(root)).toEqual({ "a.json": "{}", "b.toml": 'x = 1\n\n[a]\npath = "gone"\nstart = 1\nend = 2\n' });
});
