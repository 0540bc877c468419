import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { guarded } from "../../src/script/calls/guard.ts";
import { thrownBy } from "../support/stage.ts";
import { failure, txOn } from "../support/workspace.ts";

const SERVER = [
  process.execPath,
  fileURLToPath(new URL("../semantic/mock-language-server.cjs", import.meta.url)),
  "plain",
];
const FILES = { "a.ts": "export const old = 1;\n", "a.w": "old\n", "a.json": '{ "n": 1 }' };
/** For each call, all of its arguments but the options. */
const TX = {
  read: ["a.ts"],
  readBytes: ["a.ts"],
  exists: ["a.ts"],
  glob: ["*"],
  diff: [],
  write: ["b", "text"],
  remove: ["a.ts"],
  move: ["a.ts", "b"],
  copy: ["a.ts", "b"],
  symlink: ["a.ts", "b"],
  chmod: ["a.ts", 0o755],
  grep: ["*", "old"],
  edit: ["a.ts", "old", "fresh"],
  replaceAll: ["*", "old", "fresh"],
  insert: ["a.ts", "text"],
  replace: ["a.ts", 1, "text"],
  delete: ["a.ts", 1],
  get: ["a.json", "n"],
  set: ["a.json", "n", 2],
  unset: ["a.json", "n"],
  append: ["a.ts", "text"],
  find: ["a.ts"],
  splice: ["a.ts", [{ start: 0, end: 1, text: "" }]],
  indent: ["text", 2],
  applyPatch: ["*** Begin Patch\n*** Delete File: a.ts\n*** End Patch\n"],
  outline: ["a.ts"],
  nodeAt: ["a.ts", 1, 1],
  query: ["a.ts", "(identifier) @name"],
  check: ["a.ts"],
  findCode: ["a.ts", "old"],
  rewrite: ["a.ts", "old", "fresh"],
  renameSymbol: ["a.ts", "old", "fresh"],
  references: ["a.ts", "old"],
  moveModule: ["a.ts", "b.ts"],
  moveSymbol: ["a.ts", "a", "b.ts"],
  project: [],
  lsp: [SERVER],
  scope: [() => {}],
  payload: ["name"],
};
const OF_SERVER = {
  renameSymbol: ["a.w", "old", "fresh"],
  references: ["a.w", "old"],
  codeActions: ["a.w"],
  codeAction: ["a.w", "quickfix"],
  format: ["a.w"],
  diagnostics: ["a.w"],
  close: [],
};
const STRAYS = [
  [[{ bogus: true }], 'has no option "bogus"'],
  [[true], "has no use for the argument true"],
  [[{}, "more"], "has no use for the argument more"],
];

const refusalOf = (call, args) => failure((async () => call(...args))());

async function served() {
  const calls = txOn(FILES);
  onTestFinished(() => calls.transaction.finish());
  return { ...calls, server: await calls.tx.lsp(SERVER) };
}

describe.each(STRAYS)("the extra arguments %j", (strays, complaint) => {
  test.each(Object.keys(txOn().tx))("are refused by tx.%s", async (name) => {
    const { tx, staged } = txOn(FILES);
    const error = await refusalOf(tx[name], [...TX[name], ...strays]);
    expect(error).toMatchObject({ code: "SCRIPT", message: `tx.${name} ${complaint}` });
    expect(staged()).toEqual({});
  });

  test("are refused by every method of a language server", async () => {
    const { server, staged } = await served();
    expect(Object.keys(server)).toEqual(Object.keys(OF_SERVER));
    for (const [name, args] of Object.entries(OF_SERVER))
      expect((await refusalOf(server[name], [...args, ...strays])).message).toBe(`server.${name} ${complaint}`);
    expect(staged()).toEqual({});
  });
});

test("the hint shows how to make the call", () => {
  expect(thrownBy(() => txOn(FILES).tx.move("a.ts", "b", { force: true })).hint).toBe(
    "Call tx.move(from, to, { overwrite }).",
  );
});

test("the options of one edit among several are checked too", () => {
  const { tx } = txOn(FILES);
  expect(thrownBy(() => tx.edit("a.ts", [["old", "fresh", { bogus: 1 }]])).message).toContain('no option "bogus"');
  expect(thrownBy(() => tx.edit("a.ts", [["old", "fresh"]], { bogus: 1 })).message).toContain('no option "bogus"');
});

test("a call can be the callback of a list or a set", () => {
  const { tx, staged } = txOn({ a: "1", b: "2", c: "3" });
  expect(["a", "b"].map(tx.read)).toEqual(["1", "2"]);
  expect(["a", "z"].filter(tx.exists)).toEqual(["a"]);
  expect(Array.from(["a", "nothing"], tx.exists)).toEqual([true, false]);
  expect(() => tx.remove("a", 7)).toThrow("has no use for the argument 7");
  ["a", "b"].forEach(tx.remove);
  new Set(["c"]).forEach(tx.remove);
  expect(staged()).toEqual({ a: null, b: null, c: null });
});

test("what a call found can be passed whole as a place", async () => {
  const { tx, server } = await served();
  expect(await tx.references("a.ts", "old", tx.grep("a.ts", "old")[0])).toHaveLength(1);
  expect(await tx.references("a.ts", "old", tx.outline("a.ts")[0])).toHaveLength(1);
  expect(await server.codeActions("a.w", tx.find("a.w", { from: "old" }))).not.toEqual([]);
});

test("a system error becomes a TxError, whether it is thrown or rejected", async () => {
  const denied = () => {
    throw Object.assign(new Error("denied"), { code: "EACCES", syscall: "open" });
  };
  const calls = guarded("tx", { now: denied, later: async () => denied() }, { now: "", later: "" }, () => undefined);
  expect(thrownBy(calls.now)).toMatchObject({ name: "TxError", code: "IO" });
  expect(await failure(calls.later())).toMatchObject({ name: "TxError", code: "IO" });
});
