// A file nested this deeply overflows oxc's native stack, which ends the process that parses it.
import { expect, test } from "vitest";
import { connect } from "../mcp/support.ts";
import { dryRun, json, land } from "../support/command.ts";
import { makeTree, readTree } from "../support/tree.ts";

const NESTED = `${"[".repeat(20_000)}${"]".repeat(20_000)}`;
const FILES = {
  "txedit.json": "{}",
  "lib.js": "export const one = 1;\n",
  "gen.js": `import { one } from "./lib.js";\nexport const old = ${NESTED};\n`,
};
const EDIT = 'tx.edit("gen.js", "const old", "const fresh")';
const UNCHECKED = expect.stringMatching(/^not checked for broken imports.*: gen\.js$/);

test("undo takes an edit back, and names the file as unchecked", () => {
  const root = makeTree(FILES);
  expect(land(root, EDIT).exit).toBe(0);
  const undone = json(root, ["undo"]);
  expect(undone.exit).toBe(0);
  expect(undone.notes).toContainEqual(UNCHECKED);
  expect(readTree(root)).toEqual(readTree(makeTree(FILES)));
});

test("--impact names such an importer, and still checks a large one beside it", () => {
  const large = `import { one } from "./lib.js";\n${"one;\n".repeat(60_000)}`;
  const { impact } = dryRun(makeTree({ ...FILES, "large.js": large }), 'tx.edit("lib.js", "one", "two")', "--impact");
  expect(impact.broken.map(({ importer }) => importer)).toEqual(["large.js"]);
  expect(impact.warnings).toContainEqual(UNCHECKED);
});

test("moveModule mends its import, and names it", () => {
  const root = makeTree(FILES);
  const { notes } = land(root, 'await tx.moveModule("lib.js", "src/lib.js")');
  expect(notes).toContainEqual(expect.stringMatching(/unchecked: gen\.js$/));
  expect(readTree(root)["gen.js"]).toEqual(FILES["gen.js"].replace("./lib.js", "./src/lib.js"));
});

test("renameSymbol reaches into it", () => {
  const root = makeTree(FILES);
  expect(land(root, 'await tx.renameSymbol("lib.js", "one", "two")', "--impact").exit).toBe(0);
  expect(readTree(root)["gen.js"]).toEqual(FILES["gen.js"].replace("one", "two"));
});

test("the MCP server outlives its undo", async () => {
  const root = makeTree(FILES);
  const { call } = await connect(root);
  expect((await call("run", { script: EDIT, apply: true })).isError).toBe(false);
  expect((await call("undo")).text).toMatch(/not checked for broken imports.*gen\.js/);
  expect((await call("log")).isError).toBe(false);
  expect(readTree(root)["gen.js"]).toEqual(FILES["gen.js"]);
});
