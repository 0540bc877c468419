import { expect, test } from "vitest";
import { blocks } from "../../src/workspace/edit/actions.ts";
import { workspaceOn } from "../support/workspace.ts";

const briefFor = async (files, input) => (await blocks(workspaceOn(files).workspace, input, { brief: true })).brief;
const CLASS = "class A {\n  m() {\n    first();\n    second();\n  }\n}\n";

test("an insertion is told by the line before it and its symbol, and is not said back", async () => {
  expect(await briefFor({ "a.ts": CLASS }, "@@@ a.ts after 3\n    sent();\n")).toBe(
    "a.ts:4 +1 after `first();` in A.m\n",
  );
});

test("a closing brace is told by the symbol that it ends", async () => {
  expect(await briefFor({ "a.ts": CLASS }, "@@@ a.ts after A.m\nn() {}\n")).toBe("a.ts:6 +1 after `}` of A.m in A\n");
});

test("a replaced line is told by what it was", async () => {
  expect(await briefFor({ "a.ts": CLASS }, "@@@ a.ts replace 4\n    sent();\n")).toBe("a.ts:4 was `second();`\n");
});

test("equal changes are counted, and a match inside a longer word stands out", async () => {
  const files = { a: "id\nid\n", b: "id\nkeep\nkeep\nvalid\n" };
  expect(await briefFor(files, "@@@ sub id key\n")).toBe("3× `id` → `key` in a, b\nb:4 was `valid`, now `valkey`\n");
});

test("a moved block is one line", async () => {
  const block = "one\ntwo\nthree\n";
  expect(await briefFor({ a: `top\n${block}`, b: "head\n" }, `@@@ a delete 2-4\n@@@ b append\n${block}`)).toBe(
    "a:2 moved 3 lines from `one` to b:2, after `head`\n",
  );
});

test("whole files are named", async () => {
  expect(await briefFor({ a: "x\n" }, "@@@ a remove\n@@@ b write\nsent\n")).toBe(
    "deleted a (1 line)\nadded b (1 line)\n",
  );
});

test("many different changes stay within 1,000 bytes, and the rest is counted", async () => {
  const files = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`file${n}`, `name${n}\n`]));
  const brief = await briefFor(files, "@@@ sub name other\n");
  expect(Buffer.byteLength(brief)).toBeLessThan(950);
  expect(brief).toMatch(/… and \d+ more changes; in all 200 files, \+200 -200 \(txedit show \w+ --patch\)\n$/);
});

test("bytes of an unknown encoding are spelt out, and not shown as damage", async () => {
  const files = { a: Buffer.from("caf\xe9 = 1\n", "latin1") };
  expect(await briefFor(files, "@@@ a edit 1 2\n")).toBe("a:1 was `caf\\xE9 = 1`\n");
});
