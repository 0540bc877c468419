import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { edit } from "../../src/workspace/edit/edit.ts";
import { blame } from "../../src/workspace/history/blame.ts";
import { log } from "../../src/workspace/history/inspect.ts";
import { snap } from "../../src/workspace/history/snapshots.ts";
import { redo, undo } from "../../src/workspace/land/apply.ts";
import { restore } from "../../src/workspace/land/restore.ts";
import { afterTool, beforeTool, beginTurn, endTurn } from "../../src/workspace/turns/turns.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { txedit } from "../support/command.ts";
import { makeTree, raw } from "../support/tree.ts";
import { failure } from "../support/workspace.ts";

function project(files = { a: "1\n2\n3\n" }) {
  const root = makeTree(files);
  const workspace = new Workspace(root);
  return {
    root,
    workspace,
    step: (message, body, options) => edit(workspace, body, { apply: true, message, ...options }),
    byHand: (old, fresh, name = "a") => {
      const file = path.join(root, name);
      fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(old, fresh));
    },
    authors: async (name = "a") => (await blame(workspace, name)).lines.map(({ by, message }) => message ?? by),
    messages: async (name) => (await log(workspace, { path: name })).entries.map(({ message }) => message),
  };
}

test("each line has its step, or says that it has none", async () => {
  const { workspace, step, byHand, authors } = project();
  const { id } = await step("first", (tx) => tx.edit("a", "2", "two"), { session: "s" });
  byHand("3", "three");
  await step("second", (tx) => tx.append("a", "4\n"));
  byHand("4\n", "4\n5\n");
  expect(await authors()).toEqual(["earlier", "first", "outside", "second", "outside"]);
  expect((await blame(workspace, "a", { lines: "2" })).lines).toMatchObject([
    { line: 2, text: "two", by: "step", step: id, session: "s" },
  ]);
});

test("log and blame follow moves by a landing, in a turn and by hand", async () => {
  const { root, workspace, step, authors, messages } = project();
  await step("edit", (tx) => tx.edit("a", "2", "two"));
  await step("elsewhere", (tx) => tx.write("z", "z"));
  await beginTurn(workspace, { message: "turn" });
  await step("move", (tx) => tx.move("a", "d/b"));
  await endTurn(workspace);
  fs.renameSync(path.join(root, "d/b"), path.join(root, "c"));
  await snap(workspace, { message: "found" });
  await step("new", (tx) => tx.write("a", "another file\n"));
  expect(await messages("c")).toEqual(["found", "turn", "move", "edit"]);
  expect(await messages("d")).toEqual(["turn", "move"]);
  expect(await authors("c")).toEqual(["earlier", "edit", "earlier"]);
  expect(await authors("a")).toEqual(["new"]);
});

test("a turn has what its tools wrote, but neither its landings' lines nor anybody else's", async () => {
  const { workspace, step, byHand, authors } = project({ a: "1\n2\n3\n4\n5\n6\n7\n" });
  const session = "s";
  const { id } = await beginTurn(workspace, { session, message: "prompt", coverage: "tool windows" });
  await beforeTool(workspace, { session, paths: ["a"], key: "k" });
  byHand("1", "tool");
  await afterTool(workspace, { session, paths: ["a"], key: "k" });
  await step("landing", (tx) => tx.edit("a", "4", "four"), { session });
  byHand("7", "person");
  const expected = ["prompt", "earlier", "earlier", "landing", "earlier", "earlier", "outside"];
  expect(await authors()).toEqual(expected);
  await endTurn(workspace, { session });
  expect(await authors()).toEqual(expected);
  expect((await blame(workspace, "a")).lines[3]).toMatchObject({ turn: id, prompt: "prompt", session });
});

test("a line that is brought back keeps its first author", async () => {
  const { workspace, step, authors } = project();
  await step("first", (tx) => tx.edit("a", "2", "two"));
  const moment = await snap(workspace);
  await step("second", (tx) => tx.write("a", "x\n"));
  await undo(workspace);
  expect(await authors()).toEqual(["earlier", "first", "earlier"]);
  expect((await blame(workspace, "a")).lines[1].broughtBackBy).toBe((await log(workspace)).entries[0].id);
  await redo(workspace);
  expect(await authors()).toEqual(["second"]);
  await restore(workspace, moment.id);
  expect(await authors()).toEqual(["earlier", "first", "earlier"]);
});

test("the undo of a turn brings back the lines of those before it", async () => {
  const { workspace, step, byHand, authors } = project();
  await step("first", (tx) => tx.edit("a", "2", "two"));
  await beginTurn(workspace, { message: "turn" });
  byHand("two", "deux");
  await endTurn(workspace);
  await undo(workspace);
  expect(await authors()).toEqual(["earlier", "first", "earlier"]);
  await redo(workspace);
  expect(await authors()).toEqual(["earlier", "turn", "earlier"]);
});

test("UTF-16 is read as text", async () => {
  const { workspace, step } = project({ a: Buffer.from("\ufeffé\r\nb", "utf16le") });
  await step("first", (tx) => tx.edit("a", "b", "c"));
  expect((await blame(workspace, "a")).lines).toMatchObject([
    { text: "é", by: "earlier" },
    { text: "c", by: "step" },
  ]);
});

test.each([
  ["missing", {}, "NOT_FOUND"],
  ["binary", {}, "USAGE"],
  [".", {}, "USAGE"],
  ["../a", {}, "OUTSIDE_ROOT"],
  ["a", { lines: "9" }, "USAGE"],
])("blame of %s with %j is refused", async (name, options, code) => {
  const { workspace } = project({ a: "1\n", binary: raw("\0") });
  expect((await failure(blame(workspace, name, options))).code).toBe(code);
});

test("the commands print a row for each line and each step", async () => {
  const { root, step } = project({ a: "1\n2\n" });
  const { id } = await step("first\nof all", (tx) => tx.edit("a", "2", "two"), { session: "s" });
  expect(txedit(root, ["blame", "a"]).stdout).toBe(
    `--------     (before the history)  1  1\n${id}  s  first of all          2  two\n`,
  );
  expect(txedit(root, ["log", "a"]).stdout).toContain(id);
  expect(txedit(root, ["log", "b"]).stdout).toBe("no step has touched b\n");
});
