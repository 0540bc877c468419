import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { thrownBy } from "../support/stage.ts";
import { failure, txOn } from "../support/workspace.ts";

const SERVER = [
  process.execPath,
  fileURLToPath(new URL("../semantic/mock-language-server.cjs", import.meta.url)),
  "plain",
];
const CODE = "// one\n\nexport const old = 1;\n// end\n";
const FINDERS = {
  grep: (tx) => tx.grep("a.ts", "old")[0],
  find: (tx) => tx.find("a.ts", { symbol: "old" }),
  findCode: (tx) => tx.findCode("*.ts", "old")[0],
  query: (tx) => tx.query("a.ts", "(identifier) @name")[0],
  outline: (tx) => tx.outline("a.ts")[0],
  nodeAt: (tx) => tx.nodeAt("a.ts", 3, 14),
  "nodeAt's ancestors": (tx) => tx.nodeAt("a.ts", 3, 14).ancestors[0],
  references: async (tx) => (await tx.references("a.ts", "old"))[0],
  "a scope": (tx) => tx.scope(() => tx.grep("a.ts", "old")[0]),
  "rewrite's callback"(tx) {
    let seen;
    tx.rewrite("a.ts", "old", (match) => void (seen = match));
    return seen;
  },
};

function open(files) {
  const { tx, transaction } = txOn(files);
  onTestFinished(() => transaction.finish());
  return tx;
}

const codeOf = (tx, path, { start, end }) => thrownBy(() => tx.splice(path, [{ start, end, text: "X" }])).code;

describe.each(Object.entries(FINDERS))("a span from %s", (_, find) => {
  test("is refused once it has shifted", async () => {
    const tx = open({ "a.ts": CODE });
    const span = await find(tx);
    tx.edit("a.ts", "one", "number one");
    expect(codeOf(tx, "a.ts", span)).toBe("COLLISION");
  });

  test("outlives edits that leave it in its place", async () => {
    const tx = open({ "a.ts": CODE });
    const { start, end } = await find(tx);
    tx.edit("a.ts", "one", "two");
    tx.edit("a.ts", "end", "the end");
    tx.splice("a.ts", [{ start, end, text: "X" }]);
    expect(tx.read("a.ts")).toBe(
      `${CODE.slice(0, start)}X${CODE.slice(end)}`.replace("one", "two").replace("end", "the end"),
    );
  });
});

test.each([
  ["an insertion", (tx) => tx.splice("f", [{ start: 0, end: 0, text: "a=1\n" }])],
  ["a deletion", (tx) => tx.edit("f", "a=1\n", "", { nth: 1 })],
  ["a whole write", (tx) => tx.write("f", `z=1\n${tx.read("f")}`)],
])("equal text that %s brings to a span's place is not taken for it", (_, shift) => {
  const tx = open({ f: "a=1\nb=1\nc=1\n" });
  const span = tx.grep("f", "1")[1];
  shift(tx);
  expect(tx.read("f").slice(span.start, span.end)).toBe("1");
  expect(codeOf(tx, "f", span)).toBe("COLLISION");
});

test("equal lines can be taken out one by one from the end", () => {
  const tx = open({ f: "x\nx\nx\n" });
  for (const match of tx.grep("f", "x\n").reverse()) tx.splice("f", [{ ...match, text: "" }]);
  expect(tx.read("f")).toBe("");
});

test("a span follows its file through a move", () => {
  const tx = open({ f: "one two" });
  const [span] = tx.grep("f", "two");
  tx.move("f", "g");
  tx.edit("g", "one", "first");
  expect(codeOf(tx, "g", span)).toBe("COLLISION");
});

test("an edit of CRLF lines that keeps their length shifts nothing", () => {
  const tx = open({ f: "a\r\nb\r\nz\r\n" });
  const [span] = tx.grep("f", "z");
  tx.edit("f", "a\nb", "c\nd");
  tx.splice("f", [{ ...span, text: "y" }]);
  expect(tx.read("f")).toBe("c\r\nd\r\ny\r\n");
});

test("a server's reference goes stale too, for a splice and for a code action", async () => {
  const tx = open({ "a.w": "an old one\n" });
  const server = await tx.lsp(SERVER);
  const [{ start, end }] = await server.references("a.w", "old");
  tx.edit("a.w", "an", "the");
  expect(codeOf(tx, "a.w", { start, end })).toBe("COLLISION");
  expect((await failure(server.codeActions("a.w", { start, end }))).code).toBe("COLLISION");
});

test("among equal items, a span is accepted just when its own item still stands there", () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.boolean()), { minLength: 1, maxLength: 4 });
  const holds = (wanted, steps) => {
    const { tx } = txOn({ f: "x;".repeat(6) });
    const span = tx.grep("f", "x;")[wanted];
    const items = [0, 1, 2, 3, 4, 5];
    for (const [place, isInsertion] of steps) {
      const at = place % items.length;
      if (isInsertion) tx.edit("f", /(?=x)/, "x;", { nth: at + 1 });
      else tx.edit("f", "x;", "", { nth: at + 1 });
      items.splice(at, isInsertion ? 0 : 1, ...(isInsertion ? [-1] : []));
    }
    // A file that reads as it did is the same file.
    fc.pre(items.length !== 6);
    if (items[wanted] === wanted) tx.splice("f", [{ ...span, text: "X" }]);
    else expect(codeOf(tx, "f", span)).toBe("COLLISION");
  };
  fc.assert(fc.property(fc.nat(5), edits, holds), { seed: 1, numRuns: 100 });
});
