import { expect, test } from "vitest";
import { apply, redo, undo } from "../../src/workspace/land/apply.ts";
import { log } from "../../src/workspace/history/inspect.ts";
import { json, land } from "../support/command.ts";
import { makeTree, numberedLines, readTree } from "../support/tree.ts";
import { failure, workspaceOn } from "../support/workspace.ts";

const TEXT = numberedLines(200);
const withSteps = (steps) => steps.reduce((text, step) => text.replace(`line ${step * 10}\n`, `step ${step}\n`), TEXT);
const ALL = Array.from({ length: 20 }, (_, index) => index + 1);

test("step 5 of 20 is reverted, one file at a time, and every later edit stays", async () => {
  const project = workspaceOn({ a: TEXT, b: TEXT });
  const ids = [];
  for (const step of ALL)
    ids[step] = (await project.land((tx) => tx.replaceAll(["a", "b"], `line ${step * 10}\n`, `step ${step}\n`))).id;
  const without = withSteps(ALL.filter((step) => step !== 5));
  const forecast = await undo(project.workspace, ids[5], { include: ["a"], dryRun: true });
  expect(forecast.applied).toBe(false);
  expect(forecast.diff).toEqual(expect.stringContaining("-step 5\n+line 50\n"));
  expect(project.tree().a).toEqual(withSteps(ALL));
  await apply(project.workspace, forecast.id);
  expect(project.tree()).toEqual({ a: without, b: withSteps(ALL) });
  expect((await log(project.workspace)).entries.find(({ id }) => id === ids[5]).state).toBe("partly undone");
  await undo(project.workspace, ids[5]);
  expect(project.tree()).toEqual({ a: without, b: without });
  await redo(project.workspace);
  await redo(project.workspace);
  expect(project.tree()).toEqual({ a: withSteps(ALL), b: withSteps(ALL) });
});

test("undo walks back and redo forward, across processes, and each can be undone", () => {
  const root = makeTree({ f: "0" });
  for (const step of [1, 2, 3]) land(root, `tx.write("f", "${step}")`);
  const walk = (...commands) => commands.map((command) => json(root, [command]).error?.code ?? readTree(root).f);
  expect(walk("undo", "undo", "redo", "undo", "undo", "undo", "redo", "redo", "redo", "redo")).toEqual([
    "2",
    "1",
    "2",
    "1",
    "0",
    "NOT_FOUND",
    "1",
    "2",
    "3",
    "NOT_FOUND",
  ]);
  json(root, ["undo", json(root, ["undo"]).undoId]);
  expect(readTree(root).f).toBe("3");
  expect(walk("undo")).toEqual(["2"]);
});

test("an undo that overlaps a later edit is a conflict, and markers show both", async () => {
  const project = workspaceOn({ f: "a\n" });
  const { id } = await project.land((tx) => tx.write("f", "b\n"));
  await project.land((tx) => tx.write("f", "c\n"));
  expect((await failure(undo(project.workspace, id))).code).toBe("CONFLICT");
  await undo(project.workspace, id, { onConflict: "markers" });
  expect(project.tree().f).toBe("<<<<<<< disk\nc\n=======\na\n>>>>>>> txedit\n");
});

test("an undo follows a file that has been moved since", async () => {
  const project = workspaceOn({ f: TEXT });
  const { id } = await project.land((tx) => tx.edit("f", "line 10\n", "step 1\n"));
  await project.land((tx) => tx.move("f", "d/g"));
  await undo(project.workspace, id);
  expect(project.tree()).toEqual({ "d/g": TEXT });
});

test("an undo keeps a folder that holds someone else's file", async () => {
  const project = workspaceOn();
  await project.land((tx) => tx.write("d/e/ours", ""));
  project.write({ "d/theirs": "" });
  expect((await undo(project.workspace)).notes).toContain("folder kept, since it holds other files: d");
  expect(project.tree()).toEqual({ "d/theirs": "" });
});

test("undo goes on past a step that was reverted by hand", async () => {
  const project = workspaceOn({ f: "0" });
  for (const text of ["1", "2"]) await project.land((tx) => tx.write("f", text));
  project.write({ f: "1" });
  expect((await undo(project.workspace)).id).toBe(null);
  await undo(project.workspace);
  expect(project.tree().f).toBe("0");
});

test("part of a plan lands now, with its moves whole, and the rest later", async () => {
  const first = { "src/a": "1", "old/b": "2", c: "3" };
  const project = workspaceOn(first);
  const { id } = await project.plan((tx) => [
    tx.write("src/a", "A"),
    tx.move("old/b", "new/b"),
    tx.remove("old"),
    tx.write("c", "C"),
    tx.write("docs/d", "D"),
  ]);
  expect((await failure(apply(project.workspace, id, { include: ["nothing"] }))).code).toBe("NO_MATCH");
  await apply(project.workspace, id, { include: ["new/**", "src"], exclude: ["src/a"] });
  expect(project.tree()).toEqual({ "src/a": "1", "new/b": "2", c: "3" });
  expect((await log(project.workspace)).entries.at(-1).state).toBe("partly landed");
  await apply(project.workspace, id);
  expect(project.tree()).toEqual({ "src/a": "A", "new/b": "2", c: "C", "docs/d": "D" });
  await undo(project.workspace, id);
  await undo(project.workspace, id);
  expect(project.tree()).toEqual(first);
});

test("a filtered dry run's id lands only what it showed, and the rest gets an id of its own", async () => {
  const project = workspaceOn();
  const { id, notes } = await project.plan((tx) => [tx.write("a", ""), tx.write("b", "")], { exclude: ["b"] });
  await apply(project.workspace, id);
  expect(project.tree()).toEqual({ a: "" });
  await apply(project.workspace, /txedit apply (\w+)/.exec(notes[0])[1]);
  expect(project.tree()).toEqual({ a: "", b: "" });
});

test.each([
  ["whose old path is filled again", (tx) => [tx.move("a", "c"), tx.write("a", "new")], { a: "new", b: "B", c: "A" }],
  ["onto another file", (tx) => tx.move("a", "b", { overwrite: true }), { b: "A" }],
])("a filter keeps whole a move %s", async (_, body, expected) => {
  const project = workspaceOn({ a: "A", b: "B" });
  await apply(project.workspace, (await project.plan(body)).id, { include: ["a"] });
  expect(project.tree()).toEqual(expected);
  await undo(project.workspace, undefined, { include: ["a"] });
  expect(project.tree()).toEqual({ a: "A", b: "B" });
});

test("redo takes back each of two undos of one step, and an undo that followed a move", async () => {
  const project = workspaceOn({ a: "1", b: "1" });
  const { id } = await project.land((tx) => tx.replaceAll("*", "1", "2"));
  await undo(project.workspace, id, { include: ["b"] });
  await undo(project.workspace, id);
  await redo(project.workspace);
  await redo(project.workspace);
  expect(project.tree()).toEqual({ a: "2", b: "2" });
  await project.land((tx) => tx.move("b", "c"));
  await undo(project.workspace, id, { include: ["b"] });
  await redo(project.workspace);
  expect(project.tree()).toEqual({ a: "2", c: "2" });
  await undo(project.workspace);
  await undo(project.workspace);
  expect(project.tree()).toEqual({ a: "1", b: "1" });
});
