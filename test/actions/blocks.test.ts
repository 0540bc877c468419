import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { splitBlocks } from "../../src/actions/blocks.ts";
import { headerWords } from "../../src/actions/header-words.ts";
import { runBlocks } from "../../src/actions/run-blocks.ts";
import { blocks } from "../../src/workspace/edit/actions.ts";
import { json, txedit } from "../support/command.ts";
import { makeTree, readTree } from "../support/tree.ts";
import { failure, txOn, workspaceOn } from "../support/workspace.ts";

const FIVE = { "a.txt": "l1\nl2\nl3\nl4\nl5\n" };

async function staging(files, input) {
  const { tx, staged, transaction } = txOn(files);
  await runBlocks(splitBlocks(input), tx, transaction.root);
  return staged();
}

test("a header is quoted as in a shell, with no expansion", () => {
  const words = headerWords(String.raw`a\ b 'c "d"' "e \"$f\" \n" $'g\nh' '' *`);
  expect(words.map(({ text }) => text)).toEqual(["a b", 'c "d"', 'e "$f" \\n', "g\nh", "", "*"]);
});

test("a longer mark lets a body hold headers", async () => {
  expect(await staging({}, "\n@@@@ a.md write\n@@@ b write\n")).toEqual({ "a.md": "@@@ b write\n" });
});

test("a quoted word is never an action, a flag or a line", async () => {
  const input = `@@@ "write" replace "2"\n-E\n@@@ sub '-E' x\n`;
  expect(await staging({ write: "2\nb\n" }, input)).toEqual({ write: "x\nb\n" });
});

test("line numbers survive other kinds of edit", async () => {
  const input = `@@@ a.txt sub l1 $'x\\ny'\n@@@ delete "l2"\n@@@ append\nend\n@@@ replace 4\nfour\n@@@ after 2\ngap\n`;
  expect(await staging(FIVE, input)).toEqual({ "a.txt": "x\ny\ngap\nl3\nfour\nl5\nend\n" });
});

test.each([
  ["a line past the end, though an earlier block adds it", "@@@ a.txt append\nl6\n@@@ delete 6\n", "NO_MATCH"],
  ["ranges that overlap", "@@@ a.txt delete 2-3\n@@@ replace 3-4\nx\n", "COLLISION"],
  ["a range around an insertion", "@@@ a.txt after 2\nx\n@@@ delete 2-3\n", "COLLISION"],
  ["an insertion inside a range", "@@@ a.txt delete 2-3\n@@@ after 2\nx\n", "COLLISION"],
  ["a line that an edit changed", "@@@ a.txt edit l2 x\n@@@ delete 2\n", "COLLISION"],
  ["a line of a file that was rewritten", "@@@ a.txt write\nx\n@@@ delete 1\n", "COLLISION"],
  ["an ambiguous text", '@@@ a.txt delete "l"\n', "AMBIGUOUS"],
  ["text under a header that takes none", "@@@ a.txt delete 1\nx\n", "USAGE"],
  ["a replacement with no text", "@@@ a.txt replace 1\n", "USAGE"],
  ["an open quote", "@@@ a.txt edit 'a b\n", "USAGE"],
  ["no action", "@@@ a.txt chnage 1\n", "USAGE"],
  ["no path", "@@@ delete 1\n", "USAGE"],
  ["a bad RegExp", "@@@ a.txt sub -E ( x\n", "USAGE"],
])("%s writes nothing", async (_, input, code) => {
  const { workspace, tree } = workspaceOn(FIVE);
  expect((await failure(blocks(workspace, input, { apply: true }))).code).toBe(code);
  expect(tree()).toEqual(FIVE);
});

test("every failure is reported with its header's line, and the saved input runs once it is mended", () => {
  const root = makeTree(FIVE);
  const { error } = json(root, ["-y"], { input: "@@@ a.txt edit l9 x\n@@@ after 1\nnew\n@@@ delete 99\n" });
  expect(error.message).toMatch(/^2 of 3 blocks failed.*\nline 1 \(a.txt edit l9 x\)[^]*\nline 4 \(delete 99\)/);
  fs.writeFileSync(error.script, fs.readFileSync(error.script, "utf8").replace("l9", "l2").replace("99", "5"));
  expect(txedit(root, ["-y", error.script]).status).toBe(0);
  expect(readTree(root)).toEqual({ "a.txt": "l1\nnew\nx\nl3\nl4\n" });
});

test("blocks in any order equal the same edits made one by one from the bottom up", async () => {
  const edit = fc.record({
    kind: fc.constantFrom("keep", "before", "after", "replace", "delete"),
    size: fc.integer({ min: 1, max: 3 }),
    added: fc.integer({ min: 1, max: 3 }),
    order: fc.nat(),
  });
  const sample = fc.tuple(fc.array(edit, { minLength: 1, maxLength: 7 }), fc.constantFrom("\n", "\r\n", "\r"));
  const property = fc.asyncProperty(sample, async ([given, ending]) => {
    let lines = 0;
    // A line between any two edits keeps two insertions from meeting, where their order would matter.
    const all = given.map((one, index) => {
      const first = lines + 1;
      lines += one.size + (one.kind === "after" ? 1 : 0);
      return { ...one, place: [first, first + one.size - 1], text: `new ${index}\n`.repeat(one.added) };
    });
    const edits = all.filter(({ kind }) => kind !== "keep");
    fc.pre(edits.length > 0);
    // Equal lines, so that only counting can tell them apart.
    const files = { "a.txt": Array.from({ length: lines + 1 }, (_, line) => `${line % 2}${ending}`).join("") };
    const oneByOne = txOn(files);
    for (const { kind, place, text } of edits.toReversed()) {
      if (kind === "delete") oneByOne.tx.delete("a.txt", place);
      else if (kind === "replace") oneByOne.tx.replace("a.txt", place, text);
      else oneByOne.tx.insert("a.txt", text, { [kind]: place });
    }
    const input = edits
      .toSorted((a, b) => a.order - b.order)
      .map(({ kind, place, text }) => `@@@ a.txt ${kind} ${place.join("-")}\n${kind === "delete" ? "" : text}`);
    expect(await staging(files, input.join(""))).toEqual(oneByOne.staged());
  });
  await fc.assert(property, { seed: 14, numRuns: 300 });
});

describe("the commands", () => {
  const FILES = {
    "a.ts": "export const old = f(1);\n",
    "b.ts": 'import { old } from "./a";\n',
    "c.json": '{ "n": 1 }\n',
  };

  test.each([
    [["sub", "-E", "f\\((\\d)\\)", "g($1)", "a.ts"], "a.ts sub -E 'f\\((\\d)\\)' 'g($1)'"],
    [["rewrite", "f($A)", "g($A)"], "rewrite 'f($A)' 'g($A)'"],
    [["rename", "a.ts", "old", "fresh"], "a.ts rename old fresh"],
    [["move", "a.ts", "lib/a.ts"], "a.ts move lib/a.ts"],
    [["set", "c.json", "n", "-12"], "c.json set n -12"],
    [["unset", "c.json", "n"], "c.json unset n"],
  ])("%j previews what its block does", async (args, header) => {
    const { root, workspace, tree } = workspaceOn(FILES);
    const result = json(root, args);
    expect(result.files.length).toBeGreaterThan(0);
    expect(result.diff).toBe((await blocks(workspace, `@@@ ${header}\n`)).diff);
    expect(tree()).toEqual(FILES);
  });

  test("a RegExp that backtracks for ever is stopped", () => {
    const root = makeTree({ "a.txt": `${"a".repeat(60)}!\n`, "txedit.json": '{ "timeout": 1 }' });
    expect(json(root, ["sub", "-yE", "(a+)+$", "x", "a.txt"]).error.code).toBe("TIMEOUT");
  });
});

test.each(["import os\nos.remove('a')\n", "print(1)\n"])("Python on standard input is pointed to exec", (input) => {
  expect(json(makeTree({}), [], { input }).error.hint).toContain("txedit exec -- python3");
});

test("sed's \\1 is refused, with the right spelling", async () => {
  expect((await failure(staging(FIVE, "@@@ a.txt sub -E '(l)1' '\\1x'\n"))).hint).toBe("Write $1 for that group.");
});

test.each(["edit", "sub"])("%s says when an encoding keeps a text from matching", async (action) => {
  const error = await failure(staging({ x: Buffer.from("café\n", "latin1") }, `@@@ x ${action} café tea\n`));
  expect(JSON.stringify(error)).toContain("not UTF-8");
});

describe("after an earlier block has moved the lines", () => {
  const failing = (header) =>
    failure(staging({ "a.txt": "foo\nbar\nfoo\nkeep\n" }, `@@@ a.txt before 1\nbar\n@@@ ${header}\n`));

  test.each(['delete "foo"', "edit foo x"])("%s lists the lines as a header counts them", async (header) => {
    const { message } = await failing(header);
    expect(message.match(/^ +\d+(?=: foo)/gm).map(Number)).toEqual([1, 3]);
  });

  test.each(['delete "bar"', 'delete "keeps"'])("%s says that its numbers are not for a header", async (header) => {
    expect((await failing(header)).hint).toContain("do not put them in a header");
  });
});

test.each([
  ["[😀😁] ?", "ok \n"],
  ["\\p{L}+", "😀  😁\n"],
])("sub -E %s matches whole characters", async (pattern, left) => {
  expect(await staging({ "a.md": "😀 ok 😁\n" }, `@@@ a.md sub -E '${pattern}' ''\n`)).toEqual({ "a.md": left });
});
