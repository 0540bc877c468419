import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { HISTORY_LOST } from "../../src/store/lost-history.ts";
import { log } from "../../src/workspace/history/inspect.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { json, land } from "../support/command.ts";
import { makeTree } from "../support/tree.ts";

const LOSS = expect.stringContaining("steps are missing");

/** One landing in the state folder, and a second after the history has moved into the project. */
function movedProject() {
  const root = makeTree({ a: "0" });
  execFileSync("git", ["init", "-q"], { cwd: root });
  execFileSync("git", ["add", "a"], { cwd: root });
  land(root, 'tx.write("a", "1")');
  const local = path.join(root, ".txedit");
  fs.mkdirSync(local);
  land(root, 'tx.write("a", "2")');
  return { root, local, clean: () => execFileSync("git", ["clean", "-fdxq"], { cwd: root }) };
}

test("a wrapped git clean can be undone, and wrap says that it wrote the history back", () => {
  const { root } = movedProject();
  fs.writeFileSync(path.join(root, "draft"), "mine");
  const { notes } = json(root, ["wrap", "--", "git", "clean", "-fdxq"]);
  expect(notes).toEqual([expect.stringContaining("wrote it back")]);
  expect(json(root, ["undo"]).applied).toBe(true);
  expect(fs.readFileSync(path.join(root, "draft"), "utf8")).toBe("mine");
  expect(new Workspace(root).store.fact(HISTORY_LOST)).toBeUndefined();
});

test("a later process tells of the loss once, and a hook leaves that to it", () => {
  const { root, clean } = movedProject();
  expect(new Workspace(root).store.fact(HISTORY_LOST)).toBeUndefined();
  clean();
  expect(new Workspace(root, { isUnheard: true }).store.fact(HISTORY_LOST)).toBeTypeOf("number");
  expect(json(root, ["log"])).toMatchObject({ total: 1, notes: [LOSS] });
  expect(json(root, ["log"]).notes).toEqual([]);
});

test("the loss is noticed when the older history is carried into the project again, and each time", () => {
  const { root, local, clean } = movedProject();
  clean();
  fs.mkdirSync(local);
  expect(json(root, ["log"]).notes).toEqual([LOSS]);
  clean();
  expect(json(root, ["log"]).notes).toEqual([LOSS]);
  fs.mkdirSync(local);
  expect(json(root, ["log"]).notes).toEqual([]);
  clean();
  expect(json(root, ["log"]).notes).toEqual([LOSS]);
});

test("a history that is written back knows that it has missed what others recorded meanwhile", async () => {
  const { root, clean } = movedProject();
  const workspace = new Workspace(root);
  await log(workspace);
  clean();
  land(root, 'tx.write("a", "3")');
  expect(await log(workspace)).toMatchObject({ total: 2, notes: [expect.stringContaining("wrote it back"), LOSS] });
});

test("of two open processes, both end up with the one history", async () => {
  const { root, local, clean } = movedProject();
  const workspaces = [new Workspace(root), new Workspace(root)];
  for (const workspace of workspaces) await log(workspace);
  clean();
  workspaces[0].close();
  expect((await log(workspaces[1])).total).toBe(2);
  expect(fs.readdirSync(local).filter((name) => name.startsWith("recovered"))).toEqual([]);
});

test("where a new history has begun, the old one is kept beside it", async () => {
  const { root, local, clean } = movedProject();
  const workspace = new Workspace(root);
  await log(workspace);
  clean();
  fs.mkdirSync(local);
  json(root, ["log"]);
  const [note] = (await log(workspace)).notes;
  fs.renameSync(path.join(root, /\S+recovered\S+/.exec(note)[0]), path.join(local, "store.db"));
  expect(json(root, ["log"]).total).toBe(2);
});

test("a project that was removed whole is not made again", async () => {
  const { root } = movedProject();
  const workspace = new Workspace(root);
  await log(workspace);
  fs.rmSync(root, { recursive: true });
  workspace.close();
  expect(fs.existsSync(root)).toBe(false);
});
