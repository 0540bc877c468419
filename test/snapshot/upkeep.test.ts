import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { sha256 } from "../../src/change/content.ts";
import { apply, redo, undo } from "../../src/workspace/land/apply.ts";
import { log } from "../../src/workspace/history/inspect.ts";
import { restore } from "../../src/workspace/land/restore.ts";
import { fileAt, snap } from "../../src/workspace/history/snapshots.ts";
import { beginTurn, endTurn } from "../../src/workspace/turns/turns.ts";
import { doctor } from "../../src/workspace/upkeep/doctor.ts";
import { drop, gc } from "../../src/workspace/upkeep/upkeep.ts";
import { json, land } from "../support/command.ts";
import { readTree, writeTree } from "../support/tree.ts";
import { landWrites, project, until } from "./support.ts";

const DAY_MS = 86_400_000;
afterEach(() => vi.restoreAllMocks());

async function history(settings, steps, daysAgo = 0) {
  const { root, workspace } = project({ "txedit.json": JSON.stringify({ gc: settings }) });
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() - daysAgo * DAY_MS);
  const ids = [];
  for (let step = 0; step < steps; step++) {
    writeTree(root, { data: randomBytes(100_000) });
    ids.push((await snap(workspace)).id);
  }
  clock.mockRestore();
  return { root, workspace, ids };
}

test("gc keeps young steps; --keep returns the space and breaks no kept id", async () => {
  const { workspace, ids } = await history({ keepSteps: 1 }, 5);
  expect((await gc(workspace)).removed).toEqual([]);
  const { removed, bytes } = await gc(workspace, { keep: 2 });
  expect(removed.toReversed()).toEqual(ids.slice(0, 3));
  expect(fs.statSync(workspace.store.database.file).size).toBe(bytes);
  expect(bytes).toBeLessThan(290_000);
  expect(await fileAt(workspace, ids[3], "data")).toHaveLength(100_000);
});

test("the size cap drops the oldest steps until the store fits", async () => {
  const { workspace, ids } = await history({ maxBytes: 400_000 }, 6);
  const { bytes, kept } = await gc(workspace);
  expect(bytes).toBeLessThanOrEqual(400_000);
  expect(kept).toBeGreaterThan(1);
  expect((await log(workspace)).entries[0].id).toBe(ids.at(-1));
});

test("gc runs by itself after a landing, and not again that day", async () => {
  const { root, workspace } = await history({ keepSteps: 2 }, 4, 40);
  land(root, 'tx.write("a", "1")');
  await until(async () => (await log(workspace)).total === 2);
  await workspace.exclusively(() => {});
  const last = workspace.store.fact("last gc");
  land(root, 'tx.write("a", "2")');
  expect(workspace.store.fact("last gc")).toBe(last);
});

test("gc keeps what an open turn, an undo and a plan need", async () => {
  const { root, workspace } = project({ a: "0" });
  const first = await snap(workspace);
  await landWrites(workspace, { a: "1" });
  await undo(workspace);
  await gc(workspace, { keep: 1 });
  await redo(workspace);
  await undo(workspace);
  await expect(restore(workspace, first.id)).rejects.toMatchObject({ code: "UNKNOWN_ID" });
  await beginTurn(workspace);
  writeTree(root, { a: "2" });
  const plan = await landWrites(workspace, { b: "planned" }, { dryRun: true });
  await gc(workspace, { keep: 1 });
  await endTurn(workspace);
  await undo(workspace);
  await apply(workspace, plan.id);
  expect(readTree(root)).toEqual({ a: "0", b: "planned" });
});

test("drop really forgets, and the next snapshot is whole", async () => {
  const { workspace } = project({ "d/secret": "hunter2" });
  await new Promise((resolve) => setTimeout(resolve, 150));
  await snap(workspace);
  await drop(workspace, "all");
  for (const name of ["store.db", "store.db-journal"])
    expect(fs.readFileSync(`${workspace.store.folder}/${name}`, "latin1"), name).not.toContain("hunter2");
  expect(String(await fileAt(workspace, (await snap(workspace)).id, "d/secret"))).toBe("hunter2");
});

test("drop refuses to make an undone step look landed, and drops a step's undo with it", async () => {
  const { workspace } = project({ a: "0" });
  const landed = await landWrites(workspace, { a: "1" });
  const { undoId } = await undo(workspace);
  await expect(drop(workspace, [undoId])).rejects.toMatchObject({
    code: "CONFLICT",
    hint: expect.stringContaining(landed.id),
  });
  expect(await drop(workspace, [landed.id])).toMatchObject({ kept: 0 });
});

test("doctor names the steps that damage affects, and mends it from the disk", async () => {
  const { root, workspace } = project({ a: "text" });
  const { id } = await snap(workspace);
  workspace.store.database.run("UPDATE blobs SET data = ? WHERE hash = ?", Buffer.from("evil"), sha256("text"));
  expect(json(root, ["doctor"])).toMatchObject({ exit: 1, ok: false, error: { message: expect.stringContaining(id) } });
  await expect(fileAt(workspace, id, "a")).rejects.toMatchObject({ code: "CORRUPT" });
  expect((await doctor(workspace, { repair: true })).ok).toBe(true);
  expect(String(await fileAt(workspace, id, "a"))).toBe("text");
});

test("doctor works when the database is no database", async () => {
  const { root, workspace } = project({ a: "text" });
  await snap(workspace);
  fs.writeFileSync(workspace.store.database.file, randomBytes(8192));
  const { exit, checks } = json(root, ["doctor"]);
  expect(exit).toBe(1);
  expect(checks[0]).toEqual({
    name: "store",
    ok: false,
    detail: expect.stringMatching(/damaged.*move .*store.db away/),
  });
});
