import realFs from "node:fs";
import { expect, test } from "vitest";
import { makeTree, readTree } from "../support/tree.ts";
import { callbackCalls, play, randomOperations, START, syncCalls } from "./operations.mjs";
import { overlayFs, treeThrough } from "./support.ts";

const SEEDS = Number(process.env.TXEDIT_TEST_SEEDS ?? 80);

test.each([
  ["synchronous", syncCalls, 0],
  ["callback", callbackCalls, 1e6],
])("random %s calls agree with a real folder", async (_form, calls, firstSeed) => {
  const untouched = readTree(makeTree(START));
  for (let seed = firstSeed; seed < firstSeed + SEEDS; seed++) {
    const operations = randomOperations(seed, 120);
    const folder = makeTree(START);
    const { fs, root } = overlayFs(START);

    expect(await play(operations, root, calls(fs)), `seed ${seed}`).toEqual(
      await play(operations, folder, syncCalls(realFs)),
    );

    expect(treeThrough(fs, root), `seed ${seed}`).toEqual(treeThrough(realFs, folder));
    expect(readTree(root)).toEqual(untouched);
  }
});
