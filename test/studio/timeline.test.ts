import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { json, land, txedit } from "../support/command.ts";
import { makeTree, readTree, writeTree } from "../support/tree.ts";
import { BROWSER } from "./browser.mjs";
import { available, serve } from "./support.ts";
import { useBrowser } from "./visit.ts";

const FILES = { "a.txt": "one\n", "b.txt": "bee\n", "c.txt": "sea\n" };
const WATCH = ["--no-open", "--watch"];

function editByHand(root) {
  writeTree(root, { "b.txt": "wasp\n", "new.txt": "new\n" });
  fs.rmSync(path.join(root, "c.txt"));
}

function hook(root, event, fields = {}) {
  const input = JSON.stringify({ session_id: "one", cwd: root, hook_event_name: event, ...fields });
  txedit(root, ["hook", "claude"], { input });
}

function tool(root, name, input, files) {
  const call = { tool_name: name, tool_input: input, tool_use_id: name };
  hook(root, "PreToolUse", call);
  writeTree(root, files);
  hook(root, "PostToolUse", call);
}

const expectTexts = (locator, texts) =>
  expect.poll(() => locator.allTextContents(), { timeout: 60_000 }).toEqual(texts);
const expectFiles = (page, rows) => expectTexts(page.getByRole("treeitem"), rows);
const expectSteps = (page, titles) => expectTexts(page.locator(".step .line:first-child"), titles);

describe.runIf(available("chromium", BROWSER))("the studio's timeline", () => {
  const { open, visit } = useBrowser();

  test("Now follows edits by hand after a landing, and All files at the landing is the tree of then", async () => {
    const root = makeTree(FILES);
    json(root, ["snap"]);
    land(root, `tx.write("a.txt", "two\\n")`, "-m", "Edit");
    const { page, see, showing, press } = await open(root);
    await page.locator(".step.now").click();
    await see("as the timeline has them");
    editByHand(root);
    await expectFiles(page, ["Mb.txt+1−1", "Dc.txt−1", "Anew.txt+1"]);
    await press("j");
    await showing("Edit");
    await press("t");
    await see("nothing tells what they held at this moment: b.txt, c.txt, new.txt");
    await expectFiles(page, ["Ma.txt+1−1"]);
    expect(readTree(root)).toEqual({ "a.txt": "two\n", "b.txt": "wasp\n", "new.txt": "new\n" });
  });

  test("with no snapshot, Now shows what can be known, and says what cannot", async () => {
    const root = makeTree(FILES);
    land(root, `tx.write("a.txt", "two\\n")`, "-m", "Edit");
    editByHand(root);
    writeTree(root, { "a.txt": "mine\n" });
    const { page, see } = await open(root);
    await page.locator(".step.now").click();
    await expectFiles(page, ["Ma.txt+1−1", "Mb.txt", "Mnew.txt"]);
    await see("cannot tell that it was deleted");
    await see("What it held before is not known");
    await expectTexts(page.locator(".code.ins"), ["mine"]);
    expect(json(root, ["log"]).total).toBe(1);
  });

  test("Now holds all of an open turn, and the closed turn says who changed each file", async () => {
    const root = makeTree(FILES);
    hook(root, "UserPromptSubmit", { prompt: "Tidy" });
    tool(root, "Write", { file_path: path.join(root, "a.txt") }, { "a.txt": "two\n" });
    writeTree(root, { "b.txt": "wasp\n" });
    tool(root, "Bash", { command: "make" }, { "c.txt": "made\n" });
    const { page, see, showing, press, confirm } = await open(root);
    await page.locator(".step.now").click();
    await see("since the turn that is under way began");
    await expectFiles(page, ["Ma.txt+1−1", "Mb.txt+1−1", "Mc.txt+1−1"]);

    hook(root, "Stop");
    await page.locator(".step.turn").click();
    await showing("Tidy");
    const authors = ["by the agent", "by somebody else", "by the agent's command, or somebody else"];
    await expectTexts(page.locator(".author"), authors);
    await see("wasp", ".ins");
    expect(await page.getByRole("article", { name: "b.txt" }).getByText("Revert file").count()).toBe(0);
    await press("r");
    await confirm("Revert 2 files");
    expect(readTree(root)).toEqual({ ...FILES, "b.txt": "wasp\n" });
  });

  test("a snapshot's changes are reverted by file and whole, and it stays selected", async () => {
    const root = makeTree(FILES);
    json(root, ["snap"]);
    editByHand(root);
    json(root, ["snap", "-m", "By hand"]);
    const { page, see, showing, press, confirm } = await open(root);
    await page.getByRole("article", { name: "c.txt" }).getByRole("button", { name: "Revert file" }).click();
    await confirm("Revert 1 file");
    expect(readTree(root)).toEqual({ ...FILES, "b.txt": "wasp\n", "new.txt": "new\n" });
    await see("partly undone", ".heading");
    await showing("By hand");
    await press("r");
    await confirm("Revert 2 files");
    expect(readTree(root)).toEqual(FILES);
    await see(/^undone$/, ".heading");
  });

  test("with --watch, empty snapshots are folded away, and the header tells when snapshots fail", async () => {
    const root = makeTree({ ...FILES, "txedit.json": `{ "snapshot": { "maxFiles": 5 } }` });
    land(root, `tx.write("a.txt", "two\\n")`, "-m", "First");
    const { page, see, showing } = await open(root, WATCH);
    const newestKind = () => json(root, ["log"]).entries[0].kind;
    await expect.poll(newestKind, { timeout: 60_000, interval: 500 }).toBe("snapshot");
    land(root, `tx.write("a.txt", "three\\n")`, "-m", "Second");
    await expect.poll(newestKind, { timeout: 60_000, interval: 500 }).toBe("snapshot");
    writeTree(root, { "d.txt": "d\n", "e.txt": "e\n" });
    await see("not recording", ".top");
    await see("Snapshots are failing: the tree holds more than 5 files");
    await expectSteps(page, ["Now", "Second", "First"]);
    await showing("Second");
    fs.rmSync(path.join(root, "e.txt"));
    await see(/^recording$/, ".top");
    await showing("d.txt");
  });

  test("a moved folder counts each file once, though some are alike", async () => {
    const content = (index) => ["", "same\n"][index % 10] ?? `${index}\n`;
    const root = makeTree(Object.fromEntries(Array.from({ length: 87 }, (_, n) => [`old/${n}/f.txt`, content(n)])));
    const before = readTree(root);
    json(root, ["snap"]);
    fs.renameSync(path.join(root, "old"), path.join(root, "new"));
    json(root, ["snap", "-m", "Move"]);
    const { see, showing, press, confirm } = await open(root);
    await showing("Move");
    await see("87 files", ".heading");
    await see("87 files", ".history");
    await press("r");
    await confirm("Revert 87 files");
    await see("Reverted 87 files");
    expect(readTree(root)).toEqual(before);
  });

  test("a file's history follows its move, blames each line on disk, and leads to the step", async () => {
    const root = makeTree({
      "txedit.json": "{}",
      "old.txt": "kept\n",
      "sub/new.txt": "a namesake in the studio's own folder\n",
    });
    json(root, ["snap"]);
    land(root, `tx.append("old.txt", "added\\n")`, "-m", "Add");
    land(root, `tx.move("old.txt", "new.txt")`, "-m", "Move");
    fs.appendFileSync(path.join(root, "new.txt"), "by hand\n");
    const before = readTree(root);
    const { page, showing, press } = await open(path.join(root, "sub"));
    await showing("Move");
    await press("h");
    await expectTexts(page.locator(".file-steps .title:first-child"), ["Move", "Add"]);
    await expectTexts(page.locator(".blame .code"), before["new.txt"].trim().split("\n"));
    const origins = [/^before the history began/, /^Add/, /^not by any step/].map((start) =>
      expect.stringMatching(start),
    );
    await expectTexts(page.locator(".origin"), origins);
    await page.locator(".origin", { hasText: "Add" }).click();
    await showing("Add");
    expect(await page.getByRole("dialog").count()).toBe(0);
    expect(readTree(root)).toEqual(before);
  });

  test("the address keeps the selection, and a second tab does not break the first", async () => {
    const root = makeTree({ "a.txt": `one\n${"same\n".repeat(10)}` });
    const { id } = land(root, `tx.edit("a.txt", "one", "two")`, "-m", "Old");
    land(root, `tx.write("b.txt", "bee\\n")`, "-m", "New");
    const first = await open(root);
    await first.page.getByRole("option", { name: "Old" }).click();
    await first.showing("Old");
    expect(first.page.url()).toContain(`#step=${json(root, ["show", id]).step.id}`);
    await first.page.reload();
    await first.showing("Old");
    await first.see("two", ".ins");

    const second = await visit(first.studio, first.page.url());
    await second.showing("Old");
    for (let views = 0; views < 30; views++) {
      writeTree(root, { "b.txt": `${views}\n` });
      await first.studio.call("compare", { now: true });
    }
    await first.page.getByRole("button", { name: "7 unchanged lines" }).click();
    await expect.poll(() => first.page.locator(".code.same").count()).toBe(10);
    await second.press("r");
    await second.confirm("Revert 1 file");
    await first.see(/^undone$/, ".heading");
    expect(readTree(root)["a.txt"]).toMatch(/^one/);
  });
});

test("snapshots beyond the first answer's share are summed up in the next", async () => {
  const root = makeTree({ "a.txt": "" });
  const project = await (await import("../../dist/index.cjs")).open(root);
  for (let step = 0; step < 45; step++) {
    await project.snapshot();
    await project.edit((tx) => tx.write("a.txt", `${step}\n`), { apply: true });
  }
  project.close();
  const { call } = await serve(root);
  const answer = async (name) => (await call(name, {})).result;
  expect((await answer("timeline")).revision).not.toBe(await answer("revision"));
  const { revision, moments } = await answer("timeline");
  expect(revision).toBe(await answer("revision"));
  expect(moments.map(({ kind }) => kind)).toEqual([...Array(45).fill("apply"), "snapshot"]);
});
