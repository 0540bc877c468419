import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parserLibraries } from "../../src/language/pattern/parser-cache.ts";
import { thrownBy } from "../support/stage.ts";
import { makeTree } from "../support/tree.ts";

test("a parser that was changed after it was unpacked is unpacked again", () => {
  const folders = [path.join(makeTree(), "cache")];
  const file = parserLibraries(folders).get("lua");
  const bytes = fs.readFileSync(file);
  fs.chmodSync(file, 0o700);
  fs.writeFileSync(file, Buffer.alloc(bytes.length));
  expect(fs.readFileSync(parserLibraries(folders).get("lua")).equals(bytes)).toBe(true);
});

test.skipIf(process.platform === "win32")(
  "a folder that others can write, or that cannot be made, is passed over",
  () => {
    const root = makeTree({ file: "" });
    const unfit = [path.join(root, "open"), path.join(root, "file", "below")];
    fs.mkdirSync(unfit[0]);
    fs.chmodSync(unfit[0], 0o777);
    expect(thrownBy(() => parserLibraries(unfit)).hint).toContain("TMPDIR");
    expect(path.dirname(parserLibraries([...unfit, path.join(root, "own")]).get("lua"))).toBe(path.join(root, "own"));
  },
);
