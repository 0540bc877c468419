// Random shell changes, turns, undos, redos, restores and collections, held against trees read back from the real disk.
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { redo, undo } from "../../src/workspace/land/apply.ts";
import { log } from "../../src/workspace/history/inspect.ts";
import { restore, restoreTo } from "../../src/workspace/land/restore.ts";
import { snap } from "../../src/workspace/history/snapshots.ts";
import { beforeTool, beginTurn, endTurn } from "../../src/workspace/turns/turns.ts";
import { doctor } from "../../src/workspace/upkeep/doctor.ts";
import { gc } from "../../src/workspace/upkeep/upkeep.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { makeTree, readTree } from "../support/tree.ts";
import { shellChange, shellChanges } from "./support.ts";

const action = fc.oneof(
  { weight: 5, arbitrary: fc.record({ does: fc.constant("turn"), changes: shellChanges, stops: fc.boolean() }) },
  { weight: 4, arbitrary: fc.record({ does: fc.constantFrom("undo", "undo", "redo") }) },
  { weight: 3, arbitrary: fc.record({ does: fc.constantFrom("snap", "restore", "gc"), pick: fc.nat(12) }) },
);

async function play(actions) {
  const root = makeTree({ "txedit.json": "{}", a: "a\n", "d/b": "b\n" });
  const workspace = new Workspace(root);
  const moments = new Map();
  /** The model: steps that stand and steps that are undone, each with the whole tree on both sides. */
  let [standing, undone] = [[], []];
  const did = (id, before) => {
    if (JSON.stringify(before) !== JSON.stringify(readTree(root)))
      [standing, undone] = [[...standing, { id, before, after: readTree(root) }], []];
  };
  let isOpen = false;
  for (const { does, changes, stops, pick } of actions) {
    const before = readTree(root);
    if (isOpen && does !== "turn" && does !== "undo") await endTurn(workspace, { session: "s" });
    if (does === "turn") {
      const { id, snapshot } = await beginTurn(workspace, { session: "s" });
      moments.set(snapshot, before);
      for (const change of changes) {
        await beforeTool(workspace, { session: "s", paths: [] });
        shellChange(root, change);
      }
      if (stops) await endTurn(workspace, { session: "s" });
      isOpen = !stops;
      did(id, before);
    } else if (does === "undo" && standing.length > 0) {
      await undo(workspace, undefined, { impact: false });
      undone.push(standing.pop());
      expect(readTree(root)).toEqual(undone.at(-1).before);
    } else if (does === "redo" && undone.length > 0) {
      await redo(workspace);
      standing.push(undone.pop());
      expect(readTree(root)).toEqual(standing.at(-1).after);
    } else if (does === "snap") moments.set((await snap(workspace)).id, before);
    else if (does === "restore" && moments.size > 0) {
      const [id, tree] = [...moments][pick % moments.size];
      const result = await restore(workspace, id, { impact: false });
      expect(readTree(root)).toEqual(tree);
      did(result.id, before);
    } else if (does === "gc") {
      const states = async () => (await log(workspace, { limit: 0 })).entries.map(({ id, state }) => [id, state]);
      const old = await states();
      const { removed } = await gc(workspace, { keep: pick + 1 });
      expect(await states()).toEqual(old.filter(([id]) => !removed.includes(id)));
      for (const id of removed) moments.delete(id);
      const sinceLastGap = (steps) => steps.slice(steps.findLastIndex(({ id }) => removed.includes(id)) + 1);
      [standing, undone] = [sinceLastGap(standing), sinceLastGap(undone)];
    }
  }
  for (const [id, tree] of moments) {
    const copy = path.join(makeTree(), "copy");
    await restoreTo(workspace, id, copy);
    expect(readTree(copy)).toEqual(tree);
    fs.rmSync(copy, { recursive: true });
  }
  expect((await doctor(workspace)).checks.filter(({ ok }) => !ok)).toEqual([]);
  workspace.close();
}

test(
  "any history of shell changes, turns, undos, redos, restores and gc matches the model",
  { timeout: 300_000 },
  async () => {
    await fc.assert(fc.asyncProperty(fc.array(action, { minLength: 6, maxLength: 20 }), play), {
      seed: Number(process.env.SEED ?? 6),
      numRuns: Number(process.env.RUNS ?? 20),
    });
  },
);
