import path from "node:path";
import { expect, test } from "vitest";
import { forecast, perform } from "../../src/workspace/land/forecast.ts";
import { compare } from "../../src/workspace/history/comparison.ts";
import { edit } from "../../src/workspace/edit/edit.ts";
import { log } from "../../src/workspace/history/inspect.ts";
import { snap } from "../../src/workspace/history/snapshots.ts";
import { timeline } from "../../src/workspace/history/timeline.ts";
import { beginTurn, endTurn } from "../../src/workspace/turns/turns.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { makeTree, numberedLines, readTree, writeTree } from "../support/tree.ts";

const confirm = async (workspace, action) => perform(workspace, action, await forecast(workspace, action));

test("a ticked name means that file alone, whatever it looks like and wherever the view was started", async () => {
  const names = [
    "a.txt",
    "sub/a.txt",
    "*.txt",
    "?.txt",
    "[a].txt",
    "{a,b}.txt",
    "!a.txt",
    "(a|b).txt",
    "+(a).txt",
    "a\\b.txt",
    "a\nb.txt",
    "é \"$^'.txt",
    "**/a.txt",
  ];
  const root = makeTree({ "txedit.json": "{}", ...Object.fromEntries(names.map((name) => [name, "old\n"])) });
  const { id } = await edit(new Workspace(root), (tx) => names.forEach((name) => tx.write(name, "new\n")));
  const workspace = new Workspace(path.join(root, "sub"));
  const changed = () =>
    Object.entries(readTree(root))
      .filter(([, text]) => text === "new\n")
      .map(([name]) => name)
      .sort();
  for (const paths of [...names.map((name) => [name]), names.slice(0, 8), names.slice(1)]) {
    const { undoId } = await confirm(workspace, { kind: "apply", id, paths });
    expect(changed()).toEqual(paths.toSorted());
    await confirm(workspace, { kind: "revert", id: undoId });
    expect(changed()).toEqual([]);
  }
});

test("a ticked move stays whole", async () => {
  const root = makeTree({ "a.txt": "a\n", "b.txt": "b\n" });
  const workspace = new Workspace(root);
  const { id } = await edit(workspace, (tx) => (tx.move("a.txt", "new/a.txt"), tx.remove("b.txt")));
  await confirm(workspace, { kind: "apply", id, paths: ["new/a.txt"] });
  expect(readTree(root)).toEqual({ "new/a.txt": "a\n", "b.txt": "b\n" });
  expect((await timeline(workspace)).pending).toMatchObject([{ id, state: "partly landed" }]);
});

test("a forecast stores no step, and a doubtful merge that it showed lands on confirmation", async () => {
  const root = makeTree({ "a.txt": numberedLines(9) });
  const workspace = new Workspace(root);
  const { id } = await edit(workspace, (tx) => tx.edit("a.txt", "line 3", "three"));
  writeTree(root, { "a.txt": numberedLines(9).replace("line 5", "five") });
  expect((await forecast(workspace, { kind: "apply", id })).conflicts).toMatchObject([
    { path: "a.txt", mergeable: true },
  ]);
  expect((await log(workspace)).total).toBe(1);
  await confirm(workspace, { kind: "apply", id });
  expect(readTree(root)["a.txt"]).toBe(numberedLines(9).replace("line 5", "five").replace("line 3", "three"));
  expect((await timeline(workspace)).pending).toEqual([]);
});

test("the timeline leaves out a turn's empty snapshots, and a snapshot shows what it found changed", async () => {
  const root = makeTree({ "a.txt": "one\n" });
  const workspace = new Workspace(root);
  await beginTurn(workspace, { message: "Do it" });
  writeTree(root, { "a.txt": "two\n" });
  await endTurn(workspace);
  writeTree(root, { "b.txt": "mine\n" });
  const { id } = await snap(workspace);
  expect((await timeline(workspace)).moments.map(({ kind, paths }) => [kind, ...paths])).toEqual([
    ["snapshot", "b.txt"],
    ["turn", "a.txt"],
    ["snapshot"],
  ]);
  expect((await compare(workspace, { id })).files).toEqual([{ path: "b.txt", status: "added", added: 1, removed: 0 }]);
});
