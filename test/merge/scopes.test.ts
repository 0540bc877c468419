import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { json, land } from "../support/command.ts";
import { thrownBy } from "../support/stage.ts";
import { makeTree, numberedLines, raw, readTree } from "../support/tree.ts";
import { after, txOn } from "../support/workspace.ts";

const NINE = numberedLines(9);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** What comes of `staged` followed by a scope that runs `scoped`; for a collision, the error. It must stage nothing then. */
function merged(files, staged, scoped, options) {
  const { tx, staged: result } = txOn(files, options);
  staged(tx);
  const before = result();
  try {
    tx.scope(() => scoped(tx));
    return result();
  } catch (error) {
    expect(error.code).toBe("COLLISION");
    expect(result()).toEqual(before);
    return error;
  }
}

test("status names the binding under test", () => {
  expect(json(makeTree(), ["status"]).mergeBinding).toBe(process.env.TXEDIT_TEST_BINDING ?? "es-git");
});

test("a scope merges as git merge-file does", () => {
  const base = Array.from({ length: 14 }, (_, index) => `line ${index}\n`);
  const side = (name) =>
    fc
      .array(fc.tuple(fc.nat(base.length - 1), fc.constantFrom("", "same\n", `${name}\n`, `$&${name} too\n`)), {
        minLength: 1,
        maxLength: 3,
      })
      .map((edits) =>
        base.map((line, index) => line.replace(/[^]*/, edits.find(([at]) => at === index)?.[1] ?? "$&")).join(""),
      );
  const outcomes = new Set();
  fc.assert(
    fc.property(side("ours"), side("theirs"), (ours, theirs) => {
      const git = spawnSync("git", ["merge-file", "-p", "ours", "base", "theirs"], {
        cwd: makeTree({ base: base.join(""), ours, theirs }),
        encoding: "utf8",
      });
      const result = merged(
        { f: base.join("") },
        (tx) => tx.write("f", ours),
        (tx) => tx.write("f", theirs),
      );
      expect(result.code ?? result.f).toBe(git.status === 0 ? git.stdout : "COLLISION");
      outcomes.add(git.status === 0);
    }),
    { seed: 5, numRuns: process.env.TXEDIT_TEST_BINDING ? 80 : 300 },
  );
  expect(outcomes.size).toBe(2);
});

test.each([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["CR only", (text) => text.replaceAll("\n", "\r")],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["Latin-1", (text) => raw(`\xf1${text}`)],
])("%s merges byte for byte", (_, form) => {
  expect(
    merged(
      { f: form(NINE) },
      (tx) => tx.edit("f", "line 2", "two"),
      (tx) => tx.edit("f", "line 8", "eight"),
    ),
  ).toEqual({ f: form(NINE.replace("line 2", "two").replace("line 8", "eight")) });
});

test("a collision shows the path and both sides", () => {
  expect(
    merged(
      { f: NINE },
      (tx) => tx.edit("f", "line 5", "mine"),
      (tx) => tx.edit("f", "line 5", "yours"),
    ).message,
  ).toContain("f: both changed line 5\n  staged: mine\n  scope: yours");
});

test("the user's git settings have no say", () => {
  const home = makeTree({ ".gitconfig": "[broken", ".config/git/attributes": "* merge=union\n" });
  const run = (line) =>
    json(
      makeTree({ f: NINE }),
      ["-e", `tx.edit("f", "line 1", "a"); tx.scope(() => tx.edit("f", "line ${line}", "b"))`],
      { env: { HOME: home } },
    );
  expect(run(9).ok).toBe(true);
  expect(run(1).error.code).toBe("COLLISION");
});

describe("moves, kinds and modes", () => {
  const FIVE = NINE.replace("line 5", "five");
  const edit = (tx) => tx.edit("f", "line 5", "five");
  const licence = "// Copyright\n// All rights\n// reserved\n// by us\n// for ever\n";
  const cases = [
    ["an edit follows a move", (tx) => tx.move("f", "d/g"), edit, { f: null, "d/g": FIVE }],
    [
      "an edit follows the right one of two equal files",
      (tx) => [tx.move("twin", "a"), tx.move("f", "z")],
      edit,
      { f: null, twin: null, a: NINE, z: FIVE },
    ],
    [
      "an edit follows a delete with one similar add",
      (tx) => [tx.write("g", `${NINE}more\n`), tx.remove("f")],
      edit,
      { f: null, g: `${FIVE}more\n` },
    ],
    ["the same move twice", (tx) => tx.move("f", "g"), (tx) => tx.move("f", "g"), { f: null, g: NINE }],
    ["the same delete twice", (tx) => tx.remove("f"), (tx) => tx.remove("f"), { f: null }],
    [
      "a new file in a removed folder",
      (tx) => tx.remove("dir"),
      (tx) => tx.write("dir/new", "1"),
      { "dir/old": null, "dir/new": "1" },
    ],
    ["two similar adds", (tx) => [tx.write("g", NINE), tx.write("h", NINE), tx.remove("f")], edit],
    [
      "an add that shares only a licence",
      (tx) => [tx.write("g", `${licence}other();\n`), tx.remove("code")],
      (tx) => tx.edit("code", "one", "two"),
    ],
    ["an edit and a delete", (tx) => tx.remove("f"), edit],
    ["a move and a delete", (tx) => tx.remove("f"), (tx) => tx.move("f", "g")],
    ["two moves", (tx) => tx.move("f", "g"), (tx) => tx.move("f", "h")],
    ["a move onto a new file", (tx) => tx.write("g", "1"), (tx) => tx.move("f", "g")],
    ["two different adds", (tx) => tx.write("g", "1"), (tx) => tx.write("g", "2")],
    ["a file and a folder", (tx) => tx.write("x", "1"), (tx) => tx.write("x/y", "2")],
    ["two modes", (tx) => tx.chmod("f", 0o600), (tx) => tx.chmod("f", 0o755)],
    ["two changes to a binary", (tx) => tx.write("bin", raw("\0a")), (tx) => tx.write("bin", raw("\0b"))],
  ];
  const files = { f: NINE, twin: NINE, "dir/old": "", code: `${licence}one();\n`, bin: raw("\0") };
  test.each(cases)("%s, in either order", (_, one, other, expected) => {
    for (const result of [merged(files, one, other), merged(files, other, one)])
      expect(result instanceof Error ? undefined : result).toEqual(expected);
  });

  test("--no-rename-detection follows only recorded moves", () => {
    expect(merged(files, (tx) => [tx.write("g", NINE), tx.remove("f")], edit, { renameDetection: false }).code).toBe(
      "COLLISION",
    );
  });

  test("a mode and an edit both land, and a move is still shown as one", () => {
    const root = makeTree({ f: NINE });
    const { files: listed } = land(
      root,
      'tx.chmod("f", 0o600); tx.scope(() => tx.move("f", "g")); tx.scope(() => tx.edit("f", "line 5", "five"))',
    );
    expect(readTree(root)).toMatchObject({ g: { content: FIVE, mode: 0o600 } });
    expect(listed).toMatchObject([{ status: "moved", from: "f" }]);
  });
});

test("a scope sees neither its parent's edits nor its siblings', nests, and returns its body's value", () => {
  expect(
    after({ f: NINE }, (tx) => {
      tx.edit("f", "line 1", "one");
      expect(
        tx.scope(() => {
          tx.edit("f", "line 5", "five");
          return tx.scope(() => [tx.read("f"), tx.edit("f", "line 9", "nine")][0]);
        }),
      ).toBe(NINE);
    }),
  ).toEqual({ f: NINE.replace("line 1", "one").replace("line 5", "five").replace("line 9", "nine") });
});

test("a body that throws is discarded", async () => {
  const { tx, staged } = txOn({ f: NINE });
  expect(thrownBy(() => tx.scope(() => [tx.remove("f"), tx.read("f")])).code).toBe("NOT_FOUND");
  await expect(tx.scope(async () => [tx.remove("f"), tx.read("f")])).rejects.toMatchObject({ code: "NOT_FOUND" });
  expect(staged()).toEqual({});
});

test("concurrent scopes keep apart across awaits", async () => {
  const { tx, staged } = txOn({ f: NINE });
  await Promise.all(
    [1, 5, 9].map((line) =>
      tx.scope(async () => {
        tx.edit("f", `line ${line}`, "x");
        await pause(10 - line);
        expect(tx.read("f")).toBe(NINE.replace(`line ${line}`, "x"));
      }),
    ),
  );
  expect(staged()).toEqual({ f: NINE.replace(/line [159]/g, "x") });
});

test("a ts-morph project that is edited after its scope has ended fails the run", async () => {
  const { tx, transaction } = txOn({ "a.ts": "export const a = 1;\n" });
  (await tx.scope(() => tx.project())).getSourceFileOrThrow("a.ts").addStatements("late();");
  await expect(transaction.finish()).rejects.toMatchObject({
    code: "SCRIPT",
    message: expect.stringContaining("after it had ended"),
  });
});
