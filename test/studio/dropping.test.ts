import { expect, test } from "vitest";
import { dryRun, json, txedit } from "../support/command.ts";
import { makeTree, readTree } from "../support/tree.ts";
import { serve } from "./support.ts";

async function withDroppedPlan() {
  const root = makeTree({ "a.txt": "one\n" });
  const { id } = dryRun(root, `tx.write("a.txt", "two\\n")`);
  txedit(root, ["try", id, "--", "true"]);
  const { call } = await serve(root);
  await call("drop", { id });
  const dropped = async () => (await call("timeline", {})).result.dropped.map((plan) => plan.id);
  return { root, id, call, dropped };
}

test("every action is safe to send twice", async () => {
  const { root, id, call, dropped } = await withDroppedPlan();
  expect((await call("drop", { id })).ok).toBe(true);
  expect(await dropped()).toEqual([id]);
  expect(await Promise.all([call("undrop", { id }), call("undrop", { id })])).toEqual([{ ok: true }, { ok: true }]);
  const { key, fingerprint } = (await call("forecast", { kind: "apply", id })).result;
  const confirm = () => call("perform", { kind: "apply", id, key, fingerprint });
  const [first, second] = await Promise.all([confirm(), confirm()]);
  expect(second).toEqual(first);
  expect(readTree(root)).toEqual({ "a.txt": "two\n" });
  json(root, ["undo"]);
  expect(await confirm()).toEqual(first);
  expect(readTree(root)).toEqual({ "a.txt": "one\n" });
});

test("a dropped plan keeps its content and its try through the drop of another and the automatic gc", async () => {
  const { root, id, call } = await withDroppedPlan();
  const other = dryRun(root, `tx.write("b.txt", "bee\\n")`);
  expect(json(root, ["drop", other.id])).toMatchObject({ removed: [other.id], kept: 0 });
  expect(json(root, ["gc", "--auto"]).ok).toBe(true);
  await call("undrop", { id });
  expect(json(root, ["show", id]).step.lastTry.passed).toBe(true);
  json(root, ["apply", id]);
  expect(readTree(root)).toEqual({ "a.txt": "two\n" });
});

test.each([["gc"], ["drop --all"], ["drop ID"]])("a dropped plan is gone after %s", async (command) => {
  const { root, id, call, dropped } = await withDroppedPlan();
  expect(json(root, command.replace("ID", id).split(" ")).ok).toBe(true);
  expect(await dropped()).toEqual([]);
  expect(json(root, ["status"]).savings.distinctBytes).toBe(0);
  expect((await call("undrop", { id })).error.code).toBe("NOT_FOUND");
});
