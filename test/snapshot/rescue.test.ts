import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Workspace } from "../../src/workspace/workspace.ts";
import { writeTree } from "../support/tree.ts";
import { project, scanned, shellChange, shellChanges, trackerFor } from "./support.ts";

const KNOWN = { "src/a": "1", "src/b": "2" };
/** Longer than a stamp stays too young for the stat cache. */
const SETTLE_MS = 150;
const many = (folder, count) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`${folder}/${at}`, ""]));

function limited(root, limits) {
  const workspace = new Workspace(root);
  Object.assign(workspace.project.settings.snapshot, limits);
  return workspace;
}

async function rescued(written, limits, newBytes) {
  const { root, workspace } = project(KNOWN);
  const known = (await scanned(workspace)).tree;
  writeTree(root, written);
  return scanned(limited(root, limits), { rescue: { known, newBytes } });
}

test("a new folder that does not fit is one unknown node, and a small new file after it is captured", async () => {
  const result = await rescued(
    { ...many("a/x", 9), ...many("a/y/z", 9), "src/new": "3", "z/new": "4" },
    { maxFiles: 10 },
  );
  expect(result.captured).toEqual(["src/a", "src/b", "src/new", "z/new"]);
  expect(result.unknown).toEqual([{ path: "a", reason: expect.stringContaining("snapshot.maxFiles") }]);
  expect(result.files).toBe(4);
  expect(result.isPartial).toBe(true);
});

test("a flood of new files in a known folder does not crowd out a new file elsewhere", async () => {
  const { captured } = await rescued({ ...many("src", 30), source: "text" }, { maxFiles: 10 });
  expect(captured).toContain("source");
  expect(captured).toHaveLength(10);
});

test.each([
  [{ maxBytes: 100 }, undefined, "snapshot.maxBytes"],
  [{}, 98, "room"],
])("with %j and room for %s bytes, the large new file is left out", async (limits, newBytes, reason) => {
  const result = await rescued({ big: "x".repeat(98), "src/new": "3" }, limits, newBytes);
  expect(result.unknown).toEqual([{ path: "big", reason: expect.stringContaining(reason) }]);
  expect(result.bytes).toBe(3);
});

test("known paths are captured as they are now, however low the limits", async () => {
  const result = await rescued({ "src/a": "grown" }, { maxFiles: 1, maxBytes: 1 }, 0);
  expect(result.captured).toEqual(["src/a", "src/b"]);
  expect(result.bytes).toBe(6);
  expect(result.isPartial).toBeUndefined();
});

test("a later scan captures what a rescue left out", async () => {
  const { root, workspace } = project(KNOWN);
  const tracker = trackerFor(workspace);
  const known = (await scanned(workspace, { tracker })).tree;
  writeTree(root, { "src/new": "3", "d/new": "4" });
  await delay(SETTLE_MS);
  expect((await scanned(workspace, { tracker, rescue: { known, newBytes: 0 } })).captured).toEqual(["src/a", "src/b"]);
  expect((await scanned(workspace, { tracker })).captured).toEqual(["d/new", "src/a", "src/b", "src/new"]);
});

test("whatever changed, each file is captured or named, and a known one is captured", { timeout: 120_000 }, () => {
  const { root, workspace } = project(KNOWN);
  const property = fc.asyncProperty(shellChanges, fc.integer({ min: 1, max: 6 }), async (changes, maxFiles) => {
    const before = await scanned(workspace);
    for (const change of changes) shellChange(root, change);
    const tight = limited(root, { maxFiles });
    const rescue = await scanned(tight, { rescue: { known: before.tree } }).finally(() => tight.close());
    const whole = await scanned(workspace);
    const isNamed = (file) => rescue.unknown.some(({ path }) => `${file}/`.startsWith(`${path}/`));
    const kept = whole.captured.filter((file) => before.captured.includes(file));
    expect(rescue.captured).toEqual(whole.captured.filter((file) => !isNamed(file)));
    expect(rescue.captured).toEqual(expect.arrayContaining(kept));
    expect(rescue.files).toBeLessThanOrEqual(Math.max(maxFiles, kept.length));
    expect(rescue.isPartial ?? false).toBe(rescue.tree !== whole.tree);
  });
  return fc.assert(property, { seed: 13, numRuns: 60 });
});
