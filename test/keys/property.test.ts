import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { jsonFormat } from "../../src/language/data/json-keys.ts";
import { KeyedText } from "../../src/language/data/keyed-text.ts";
import { tomlFormat } from "../../src/language/data/toml-keys.ts";
import { fromScript } from "../../src/language/data/value.ts";
import { yamlFormat } from "../../src/language/data/yaml-keys.ts";
import { sharedEnds } from "../../src/text/likeness.ts";
import { isObject, json, toml, yaml } from "./documents.ts";

const RUNS = { seed: 14, numRuns: Number(process.env.KEY_RUNS ?? 250) };
// prettier-ignore
const STRINGS = [
  "word", "other", "", "no", "on", "1.0", "010", "1_000", "null", "2024-01-01", "a: b", "a #b", "- x", "x,]}", "it's", '"q"',
  "back\\slash", " edge ", "two\nlines\n", "x\n\n y", "\nx\n\n", "cr\r\n", "é😀", "\0\x7f\x85\u2028", "*a", "'''", '"""', "<<",
];
const names = fc.constantFrom("a", "b", "c", "d", "a.b", "x y", "on", "");

function valuesFor(scalars) {
  const scalar = fc.constantFrom(...scalars, ...STRINGS);
  const objectOf = (inner) => fc.dictionary(names, inner, { maxKeys: 4, noNullPrototype: true });
  const around = (inner) =>
    fc.oneof(scalar, objectOf(inner), fc.array(inner, { maxLength: 3 }), fc.array(objectOf(scalar), { maxLength: 2 }));
  return { scalar, value: around(around(scalar)), document: objectOf(around(around(scalar))) };
}

const plain = (value) => JSON.parse(JSON.stringify(value));
const readYaml = (text, version) => parseYaml(text, { version });
// TOML leaves it to the parser whether a CRLF inside a string reads as LF.
const readToml = (text) => plain(parseToml(text.replaceAll("\r\n", "\n")));
const FORMATS = [
  { name: "JSONC", format: jsonFormat, write: json, readers: [parseJsonc] },
  {
    name: "JSON",
    format: jsonFormat,
    write: (value, pick) => json(value, pick, true),
    readers: [JSON.parse],
    python: "json.loads",
  },
  {
    name: "YAML",
    format: yamlFormat,
    write: yaml,
    readers: [(text) => readYaml(text, "1.2"), (text) => readYaml(text, "1.1")],
    python: "yaml.safe_load",
  },
  { name: "TOML", format: tomlFormat, write: toml, readers: [readToml], python: "tomllib.loads" },
];

const at = (value, keys) => keys.reduce((inner, key) => inner[key], value);

function pathsIn(value, keys = []) {
  if (typeof value !== "object" || value === null) return [keys];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return [keys, ...entries.flatMap(([key, item]) => pathsIn(item, [...keys, key]))];
}

function withValue(document, keys, value) {
  if (keys.length === 0) return value;
  const copy = plain(document);
  const parent = at(copy, keys.slice(0, -1));
  if (value !== undefined) parent[keys.at(-1)] = value;
  else if (Array.isArray(parent)) parent.splice(keys.at(-1), 1);
  else delete parent[keys.at(-1)];
  return copy;
}

function isSubsequence(short, long) {
  let found = 0;
  for (const character of long.split("")) if (character === short[found]) found++;
  return found === short.length;
}

describe.each(FORMATS)("$name", ({ name, format, write, readers, python }) => {
  const values = valuesFor(name === "TOML" ? [1, -2.5, true] : [1, -2.5, true, null]);
  const samples = [];

  /** `change` gets a generated file, and gives the value that the file should then hold. */
  function forAll(change) {
    const choices = fc.infiniteStream(fc.noBias(fc.nat()));
    const property = fc.property(
      values.document,
      values.value,
      values.scalar,
      choices,
      (document, value, scalar, stream) => {
        const pick = (list) => list[stream.next().value % list.length];
        const written = write(document, pick);
        const before = (written + (written.endsWith(" lines") ? "\n" : pick(["\n", "\n", ""]))).replaceAll(
          "\n",
          pick(["\n", "\r\n"]),
        );
        const file = new KeyedText(format, { path: "file", text: before });
        try {
          const expected = change({ file, before, document, value, scalar, pick, paths: pathsIn(document) });
          for (const read of readers) expect(read(file.text)).toEqual(expected);
          if (before.includes("\r\n")) expect(file.text).not.toMatch(/(?<!\r)\n/);
          samples.push([file.text, expected]);
        } catch (error) {
          if (fc.PreconditionFailure.isFailure(error)) throw error;
          // TOML's arrays of tables hold nothing else.
          fc.pre(!/an array of tables cannot hold/.test(error.message));
          throw new Error(`${error.message}\n${before}\nbecame\n${file.text}`, { cause: error });
        }
      },
    );
    fc.assert(property, { ...RUNS, endOnFailure: true });
  }

  test("setting a scalar changes only that scalar's text", () => {
    forAll(({ file, before, document, scalar, pick, paths }) => {
      const keys = pick(paths.filter((path) => typeof at(document, path) !== "object"));
      fc.pre(keys !== undefined);
      const { start, end } = file.find(keys);
      file.set(keys, fromScript(scalar));
      expect(file.text.match(/ c\d+/g)).toEqual(before.match(/ c\d+/g));
      expect(file.text.slice(0, start)).toBe(before.slice(0, start));
      const isBlock = /^[|>]/.test(file.text[start]);
      const rest = isBlock ? before.slice(end).replace(/^.*/, "") : before.slice(end);
      expect(sharedEnds([...file.text].reverse(), [...rest].reverse()).head).toBe([...rest].length);
      return withValue(document, keys, scalar);
    });
  });

  test("a new key only adds bytes", () => {
    forAll(({ file, before, document, value, pick, paths }) => {
      const parent = pick(paths.filter((path) => at(document, path) && typeof at(document, path) === "object"));
      const siblings = at(document, parent);
      const keys = [...parent, isObject(siblings) ? "fresh" : siblings.length];
      const hasParent = pick([true, false]);
      file.set(hasParent ? [...keys, "inner"] : keys, fromScript(value));
      if (Object.keys(siblings).length > 0) expect(isSubsequence(before, file.text)).toBe(true);
      expect(file.text.match(/ c\d+/g)).toEqual(before.match(/ c\d+/g));
      return withValue(document, keys, hasParent ? { inner: value } : value);
    });
  });

  test("unset only takes bytes away, and keeps every comment on the lines before it", () => {
    forAll(({ file, before, document, pick, paths }) => {
      const keys = pick(paths.slice(1));
      fc.pre(keys !== undefined);
      const above = before.slice(0, file.lookup.follow(keys).members.at(-1).start).match(/ c\d+/g) ?? [];
      file.unset(keys);
      if (Object.keys(at(document, keys.slice(0, -1))).length > 1) expect(isSubsequence(file.text, before)).toBe(true);
      expect(file.text.match(/ c\d+/g) ?? []).toEqual(expect.arrayContaining(above));
      return withValue(document, keys, undefined);
    });
  });

  test("any value can replace any other, and setting it again changes nothing", () => {
    forAll(({ file, document, value, pick, paths }) => {
      const keys = pick(paths.slice(1));
      fc.pre(keys !== undefined);
      const old = at(document, keys);
      const wanted = Array.isArray(old) && pick([true, false]) ? old.toSpliced(pick([0, 1]), 0, value) : value;
      file.set(keys, fromScript(wanted));
      const edits = file.edits.length;
      file.set(keys, fromScript(wanted));
      expect(file.edits).toHaveLength(edits);
      return withValue(document, keys, wanted);
    });
  });

  const library = python?.split(".")[0];
  const hasPython = python !== undefined && spawnSync("python3", ["-c", `import ${library}`]).status === 0;
  test.runIf(hasPython)("Python reads the results in the same way", () => {
    const program = `import json, sys, ${library}; json.dump([${python}(text) for text in json.load(sys.stdin.buffer)], sys.stdout)`;
    const input = JSON.stringify(samples.map(([text]) => text));
    const { stdout, stderr } = spawnSync("python3", ["-c", program], { input, encoding: "utf8", maxBuffer: Infinity });
    expect(stderr).toBe("");
    expect(samples.length).toBeGreaterThan(0);
    expect(JSON.parse(stdout)).toEqual(samples.map(([, value]) => value));
  });
});
