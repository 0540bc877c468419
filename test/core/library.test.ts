import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { expect, test } from "vitest";
import { dryRun, json } from "../support/command.ts";
import { makeTree, readTree } from "../support/tree.ts";

const writeBeforeLoading = fs.writeFileSync;
const { open, tx: scriptTx, TxError } = createRequire(import.meta.url)("../../dist/index.cjs");

test("two workspaces in one process do not mix, and node:fs is left alone", async () => {
  const roots = [makeTree({ f: "a" }), makeTree({ f: "b" })];
  const workspaces = roots.map((root) => open(root));
  const plans = await Promise.all(
    workspaces.map((workspace) =>
      workspace.plan((tx) =>
        tx.scope(async () => {
          await new Promise((resolve) => setTimeout(resolve, 5));
          tx.write("f", tx.read("f").toUpperCase());
          fs.writeFileSync(path.join(workspace.root, "real"), "");
        }),
      ),
    ),
  );
  await expect(workspaces[0].apply(plans[1].id)).rejects.toMatchObject({ code: "UNKNOWN_ID" });
  await Promise.all(workspaces.map((workspace, index) => workspace.apply(plans[index].id)));
  expect(fs.writeFileSync).toBe(writeBeforeLoading);
  expect(readTree(roots[0])).toEqual({ f: "A", real: "" });
  expect(readTree(roots[1])).toEqual({ f: "B", real: "" });
});

test("its results, errors and ids are the command line's", async () => {
  const root = makeTree({ f: "1\n" });
  const workspace = open(root);
  const plan = await workspace.plan((tx) => tx.edit("f", "1", "2"));
  expect({ ...plan, id: "", exit: 0 }).toEqual({ ...dryRun(root, 'tx.edit("f", "1", "2")'), id: "" });
  const error = await workspace.plan((tx) => tx.edit("f", "9", "2")).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(TxError);
  expect(dryRun(root, 'tx.edit("f", "9", "2")').error).toMatchObject(error.toJSON());
  await workspace.undo(json(root, ["apply", plan.id]).undoId);
  expect(readTree(root)).toEqual({ f: "1\n" });
  expect((await workspace.log()).entries[0].kind).toBe("undo");
});

test("a turn and a snapshot take back edits made by any means", async () => {
  const root = makeTree({ f: "1" });
  const workspace = open(root);
  const { id } = await workspace.snapshot();
  await workspace.beginTurn({ message: "go" });
  fs.writeFileSync(path.join(root, "f"), "2");
  await workspace.endTurn();
  await workspace.undo();
  expect(readTree(root)).toEqual({ f: "1" });
  await workspace.edit((tx) => tx.write("g", ""), { apply: true });
  await workspace.restore(id);
  expect(readTree(root)).toEqual({ f: "1" });
});

test("a tx that is used too late, or outside a script, throws", async () => {
  let kept;
  await open(makeTree()).plan((tx) => (kept = tx));
  expect(() => kept.write("late", "")).toThrow("has ended");
  expect(() => scriptTx.read("f")).toThrow("only in a script");
});
