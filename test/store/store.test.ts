import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../src/change/content.ts";
import { apply } from "../../src/workspace/land/apply.ts";
import { dryRun, json, land } from "../support/command.ts";
import { makeTree, readTree } from "../support/tree.ts";
import { failure, workspaceOn } from "../support/workspace.ts";

const storeOf = (root, options) => json(root, ["status"], options).store.path;

test("the store is private to the user, outside the project", () => {
  const root = makeTree();
  dryRun(root, 'throw new Error("saved")');
  const folder = storeOf(root);
  expect(folder.slice(0, process.env.TXEDIT_HOME.length)).toBe(process.env.TXEDIT_HOME);
  for (const name of ["", ...fs.readdirSync(folder, { recursive: true })]) {
    expect(fs.statSync(path.join(folder, name)).mode & 0o077, name).toBe(0);
  }
});

test.each([
  ["altered", "UPDATE blobs SET data = x'21' WHERE hash = ?"],
  ["missing", "DELETE FROM blobs WHERE hash = ?"],
])("a blob that is %s is CORRUPT before anything is written", async (state, damage) => {
  const project = workspaceOn({ a: "1", z: "2" });
  const { id } = await project.plan((tx) => [tx.write("a", "A"), tx.write("z", "Z")]);
  project.workspace.store.database.run(damage, sha256("Z"));
  expect(await failure(apply(project.workspace, id))).toMatchObject({
    code: "CORRUPT",
    message: expect.stringContaining(`z is ${state}`),
  });
  expect(project.tree()).toEqual({ a: "1", z: "2" });
});

test("a landing of many files mends a damaged copy too", async () => {
  const files = Object.fromEntries(Array.from({ length: 70 }, (_, n) => [`f${n}`, `old ${n}\n`.repeat(100)]));
  const project = workspaceOn(files);
  await project.plan((tx) => tx.replaceAll(".", "old", "planned"));
  project.workspace.store.database.run("UPDATE blobs SET data = x'21' WHERE hash = ?", sha256(files.f7));
  await apply(project.workspace, (await project.land((tx) => tx.replaceAll(".", "old", "new"))).undoId);
  expect(project.tree()).toEqual(files);
});

test("a damaged copy of bytes that a landing replaces is mended first, so that its undo works", async () => {
  const project = workspaceOn({ a: "1" });
  await project.plan((tx) => tx.write("a", "2"));
  project.workspace.store.database.run("UPDATE blobs SET data = x'21' WHERE hash = ?", sha256("1"));
  await apply(project.workspace, (await project.land((tx) => tx.write("a", "3"))).undoId);
  expect(project.tree()).toEqual({ a: "1" });
});

test.each([
  ["overwritten", (bytes) => Buffer.alloc(bytes.length, "x")],
  ["cut short", (bytes) => bytes.subarray(0, 5000)],
  ["damaged in the middle", (bytes) => bytes.fill(0xee, 4096)],
])("a database that is %s is CORRUPT, and is left as it is", (_, damage) => {
  const root = makeTree({ a: "1" });
  const { id } = dryRun(root, 'tx.write("a", "2")');
  const file = path.join(storeOf(root), "store.db");
  const damaged = damage(fs.readFileSync(file));
  fs.writeFileSync(file, damaged);
  for (const result of [json(root, ["apply", id]), land(root, 'tx.write("a", "3")')])
    expect(result).toMatchObject({ exit: 1, error: { code: "CORRUPT", hint: expect.stringContaining(file) } });
  expect(readTree(root)).toEqual({ a: "1" });
  expect(fs.readFileSync(file).equals(damaged)).toBe(true);
});

test("a newer schema is refused clearly", () => {
  const project = workspaceOn();
  project.workspace.store.database.exec("PRAGMA user_version = 999");
  expect(json(project.root, ["log"]).error).toMatchObject({
    message: expect.stringContaining("newer txedit"),
    hint: expect.stringContaining("Upgrade"),
  });
});

test("where the state folder cannot be written, the history moves into the project, once, and stays there", () => {
  const root = makeTree({ a: "1" });
  execFileSync("git", ["init", "-q"], { cwd: root });
  const { undoId } = land(root, 'tx.write("a", "2")');
  // Permissions do not stop root, so the sandbox's refusal is played by a preloaded script.
  const sandbox = path.join(
    makeTree({
      "sandbox.cjs": `const fs = require("fs"), open = fs.openSync;
    fs.openSync = (file, flags, mode) => { if (flags !== "r" && String(file).startsWith(process.env.TXEDIT_HOME)) throw Object.assign(new Error("EROFS"), { code: "EROFS" }); return open(file, flags, mode); };`,
    }),
    "sandbox.cjs",
  );
  const env = { NODE_OPTIONS: `--require ${sandbox}` };
  expect(json(root, ["apply", undoId], { env })).toMatchObject({
    applied: true,
    notes: expect.arrayContaining([expect.stringContaining(".txedit/")]),
  });
  expect(json(root, ["log"], { env }).notes).toEqual([]);
  expect(storeOf(root)).toEqual(path.join(root, ".txedit"));
  expect(json(root, ["log"]).entries.length).toBe(2);
  expect(execFileSync("git", ["status", "--porcelain"], { cwd: root }).toString()).toBe("?? a\n");
});

test("a state folder that cannot even be made falls back too", () => {
  const root = makeTree();
  expect(storeOf(root, { env: { TXEDIT_HOME: path.join(makeTree({ file: "" }), "file", "state") } })).toBe(
    path.join(root, ".txedit"),
  );
});
