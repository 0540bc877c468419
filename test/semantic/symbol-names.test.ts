import { fileURLToPath } from "node:url";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { thrownBy } from "../support/stage.ts";
import { failure, txOn } from "../support/workspace.ts";

process.env.PATH =
  fileURLToPath(new URL("../../node_modules/.bin", import.meta.url)) + path.delimiter + process.env.PATH;

// In both files B.parse has its comment on line 6, its name on line 7 and its body on line 8.
const FILES = {
  "a.ts":
    "export class A {\n  parse() {\n    return 1;\n  } }\nexport class B {\n  /** The parse of B. */\n  parse() {\n    return 2;\n  }\n}\n",
  "a.py":
    "class A:\n    def parse(self):\n        return 1\n\nclass B:\n    # The parse of B.\n    def parse(self):\n        return 2\n",
};

function open(files = FILES) {
  const { tx, transaction } = txOn(files);
  onTestFinished(() => transaction.finish());
  return tx;
}

describe.each(Object.keys(FILES))("in %s", (file) => {
  test("each way to write a name means the same to find and to references", async () => {
    const tx = open();
    for (const name of ["B.parse", "B::parse", "B#parse", "parse@6", "parse@7", "parse@8", "B.parse@7"]) {
      expect(tx.find(file, { symbol: name }).text, name).toContain("return 2");
      expect(await tx.references(file, name), name).toMatchObject([{ line: 7 }]);
    }
  });

  test("a rename takes NAME@LINE", async () => {
    const tx = open();
    await tx.renameSymbol(file, "parse@2", "read");
    expect(tx.read(file)).toBe(FILES[file].replace("parse", "read"));
  });

  test("an ambiguous name and a missing one are worded alike", async () => {
    const tx = open();
    for (const [name, code] of [
      ["parse", "AMBIGUOUS"],
      ["parser", "NOT_FOUND"],
    ]) {
      const { message } = thrownBy(() => tx.find(file, { symbol: name }));
      expect(await failure(tx.references(file, name))).toMatchObject({ code, message });
    }
  });

  test("a line that declares another symbol of the name is not a match", async () => {
    expect((await failure(open().references(file, "A.parse@7"))).code).toBe("NOT_FOUND");
  });
});

test("the choices that an ambiguous name offers tell apart two symbols on one line", async () => {
  const tx = open({ "a.ts": "export const f = [(x: 1) => x, (x: 2) => x];\n" });
  const { message } = await failure(tx.references("a.ts", "x"));
  const choices = [...message.matchAll(/^ {2}"(.+?)"/gm)].map((match) => match[1]);
  expect(choices).toEqual(["f.x@1:20", "f.x@1:33"]);
  expect(await tx.references("a.ts", choices[1])).toMatchObject([{ column: 33 }, { column: 42 }]);
});

test.each([["A."], ["A::"], ["parse@2", { line: 7 }]])("%s %j is refused", async (name, options) => {
  expect((await failure(open().renameSymbol("a.ts", name, "read", options))).code).toBe("SCRIPT");
});
