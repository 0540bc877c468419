import { expect, test } from "vitest";
import { status } from "../../src/workspace/history/inspect.ts";
import { fileAt } from "../../src/workspace/history/snapshots.ts";
import { apply } from "../../src/workspace/land/apply.ts";
import { failure, workspaceOn } from "../support/workspace.ts";

const FILES = { "a.txt": "1\n2\n3\n4\n5\n6\n7\n" };

test("a draft holds both edits, and the first plan stops waiting", async () => {
  const { workspace, plan, tree } = workspaceOn(FILES);
  const first = await plan((tx) => tx.edit("a.txt", "1", "one"));
  const second = await plan((tx) => tx.scope(() => tx.edit("a.txt", "one", "ONE")), { on: first.id });
  expect((await status(workspace)).pending.map(({ id }) => id)).toEqual([second.id]);
  expect(String(await fileAt(workspace, second.id, "a.txt"))).toBe(FILES["a.txt"].replace("1", "ONE"));
  await apply(workspace, second.id);
  expect(tree()).toEqual({ "a.txt": FILES["a.txt"].replace("1", "ONE") });
});

test("a file that both move has moved once, and one that is made and removed is no change", async () => {
  const { plan } = workspaceOn(FILES);
  const first = await plan((tx) => [tx.move("a.txt", "b.txt"), tx.write("new/x", "x")]);
  const second = await plan((tx) => [tx.move("b.txt", "c.txt"), tx.remove("new")], { on: first.id });
  expect(second.files).toEqual([{ path: "c.txt", from: "a.txt", status: "moved", added: 0, removed: 0 }]);
});

test("a draft keeps a hand edit made since, and refuses one that conflicts", async () => {
  const { plan, land, write, tree } = workspaceOn(FILES);
  const { id } = await plan((tx) => tx.edit("a.txt", "1", "one"));
  write({ "a.txt": FILES["a.txt"].replace("1", "uno") });
  expect((await failure(plan(() => {}, { on: id }))).code).toBe("CONFLICT");
  write({ "a.txt": FILES["a.txt"].replace("7", "seven") });
  await land((tx) => tx.edit("a.txt", "4", "four"), { on: id });
  expect(tree()).toEqual({ "a.txt": "one\n2\n3\nfour\n5\n6\nseven\n" });
});

test("a rename in a draft sees the files that the plan adds", async () => {
  const { plan, land, tree } = workspaceOn({ "a.ts": "export const old = 1;\n", "tsconfig.json": "{}" });
  const { id } = await plan((tx) => tx.write("lib/b.ts", 'import { old } from "../a";\nconsole.log(old);\n'));
  await land((tx) => tx.renameSymbol("a.ts", "old", "fresh"), { on: id });
  expect(tree()["lib/b.ts"]).toBe('import { fresh } from "../a";\nconsole.log(fresh);\n');
});

test("only a plan can be gone on from", async () => {
  const { plan, land } = workspaceOn(FILES);
  const { undoId } = await land((tx) => tx.remove("a.txt"));
  expect((await failure(plan(() => {}, { on: undoId }))).code).toBe("USAGE");
});
