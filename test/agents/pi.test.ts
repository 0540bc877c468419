import { expect, test } from "vitest";
import { json } from "../support/command.ts";
import { makeTree, numberedLines, readTree, writeTree } from "../support/tree.ts";
import { startPi } from "./pi-mock.ts";

const FILES = { "a.txt": numberedLines(20), "b.txt": "b\n" };
const EDITED = FILES["a.txt"].replace("line 2\n", "two\n");
const BASH = { toolName: "bash", input: { command: "rm b.txt" } };
const editA = (pi, root, text = "edit a", options = undefined) =>
  pi.prompt(text, { toolName: "edit", input: { path: "@a.txt" } }, () => writeTree(root, { "a.txt": EDITED }), options);

test("/undo and /redo walk files, conversation and prompt back and forth, across restarts", async () => {
  const root = makeTree(FILES);
  const long = "edit a, ".repeat(500);
  let pi = startPi(root);
  await editA(pi, root, long);
  await pi.prompt("drop b", BASH, () => writeTree(root, { "b.txt": null }));
  const after = readTree(root);
  expect(json(root, ["log"]).entries.filter(({ kind }) => kind === "turn")).toHaveLength(2);

  pi = startPi(root, { entries: pi.entries });
  await pi.command("diff");
  expect(pi.seen.notices.at(-1)).toMatch(/^info: diff --git a\/b\.txt[^]*^-b$/m);
  await pi.command("undo");
  expect(readTree(root)).toEqual({ ...FILES, "a.txt": EDITED });
  expect(pi.conversation()).toEqual([long]);
  expect(pi.seen.editor).toBe("drop b");
  expect(pi.seen.previews[0]).toContain("b.txt");
  await pi.command("undo");
  expect(readTree(root)).toEqual(FILES);
  expect(pi.conversation()).toEqual([]);
  expect(pi.seen.editor).toEqual(long);
  await pi.command("undo");
  expect(pi.seen.notices.at(-1)).toContain("nothing to undo");

  for (let times = 0; times < 2; times++) await (pi = startPi(root, { entries: pi.entries })).command("redo");
  expect(readTree(root)).toEqual(after);
  expect(pi.conversation()).toEqual([long, "drop b"]);
  expect(pi.seen.told).toEqual([]);
  await pi.command("redo");
  expect(pi.seen.notices.at(-1)).toContain("nothing to redo");
  await pi.command("undo");
  expect(readTree(root)["b.txt"]).toBe("b\n");
  expect(pi.conversation()).toEqual([long]);
});

test("/diff shows a running turn, and /undo stops it first", async () => {
  const root = makeTree(FILES);
  const pi = startPi(root);
  await editA(pi, root, "edit a", { settles: false });
  await pi.command("diff");
  expect(pi.seen.aborted).toBe(false);
  expect(pi.seen.notices.at(-1)).toEqual(expect.stringContaining("+two"));
  await pi.command("undo");
  expect(pi.seen.aborted).toBe(true);
  expect(pi.seen.editor).toBe("edit a");
  expect(readTree(root)).toEqual(FILES);
});

test("a turn that pi never ended can be undone after a restart", async () => {
  const root = makeTree(FILES);
  const crashed = startPi(root);
  await editA(crashed, root, "edit a", { settles: false });
  await startPi(root, { entries: crashed.entries }).command("undo");
  expect(readTree(root)).toEqual(FILES);
});

test("a no changes nothing, later edits are kept, and an overlap is put to the person", async () => {
  const root = makeTree(FILES);
  const pi = startPi(root);
  await editA(pi, root);
  pi.answers.confirm = false;
  await pi.command("undo");
  expect(readTree(root)["a.txt"]).toEqual(EDITED);
  expect(pi.conversation()).toEqual(["edit a"]);

  pi.answers.confirm = true;
  writeTree(root, { "a.txt": `${EDITED}mine\n` });
  await pi.command("undo");
  expect(readTree(root)["a.txt"]).toBe(`${FILES["a.txt"]}mine\n`);

  await pi.command("redo");
  const overlapping = EDITED.replace("two", "TWO");
  writeTree(root, { "a.txt": overlapping });
  await pi.command("undo");
  expect(readTree(root)["a.txt"]).toBe(overlapping);
  pi.answers.select = /Overwrite/;
  await pi.command("undo");
  expect(readTree(root)).toEqual(FILES);
});

test("sessions keep to their own turns, and /undo ID tells the model instead of rewinding", async () => {
  const root = makeTree(FILES);
  const [one, two] = [startPi(root), startPi(root, { id: "session-2" })];
  await editA(one, root);
  await two.prompt("drop b", BASH, () => writeTree(root, { "b.txt": null }));
  await one.command("undo");
  await two.command("redo");
  expect(readTree(root)).toEqual({ "a.txt": FILES["a.txt"] });
  await two.command("undo", json(root, ["log"]).entries.find(({ message }) => message === "drop b").id);
  expect(readTree(root)).toEqual(FILES);
  expect(two.conversation()).toEqual(["drop b"]);
  expect(two.seen.told).toEqual([expect.stringContaining("b.txt")]);
});

test("a failure to record is said once, and blocks no tool", async () => {
  const root = makeTree({ ...FILES, "txedit.json": "{ broken" });
  const pi = startPi(root);
  expect(await editA(pi, root)).toBeUndefined();
  expect(pi.seen.notices).toEqual([expect.stringMatching(/^warning: .*txedit\.json/)]);
});
