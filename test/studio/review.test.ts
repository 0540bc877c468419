import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { notesOf } from "../../src/base/finding.ts";
import { beginTurn, endTurn } from "../../src/workspace/turns/turns.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { dryRun, json, land, txedit } from "../support/command.ts";
import { makeTree, numberedLines, readTree, writeTree } from "../support/tree.ts";
import { BROWSER } from "./browser.mjs";
import { available } from "./support.ts";
import { useBrowser } from "./visit.ts";

const ALL_CLEAR = "No conflicts";
const pendingIds = (root) => json(root, ["status"]).pending.map(({ id }) => id);

describe.runIf(available("chromium", BROWSER))("reviewing in the studio", () => {
  const { open } = useBrowser();

  /** Opens the dialog with a key, and holds its findings and its words against a dry run of the same action. */
  async function expectFindingsOf({ page, press, see }, key, root, command) {
    const [response] = await Promise.all([page.waitForResponse("**/api/forecast"), press(key)]);
    const { findings } = (await response.json()).result;
    expect(findings).toEqual(json(root, [...command, "--dry-run", "--impact"]).findings);
    for (const note of notesOf(findings)) await see(note.replaceAll("`", ""), "dialog");
    expect(await page.getByRole("dialog").getByText(ALL_CLEAR).count()).toBe(0);
    return findings.map(({ code, path: file }) => `${code} ${file}`);
  }

  test("a plan's dialog has the findings of a dry run, and a read-only file blocks it", async () => {
    const root = makeTree({ "a.unread": "one\n", "locked.json": { content: "1\n", mode: 0o444 }, "ok.json": "1\n" });
    const script = `tx.write("a.unread", "two\\n"); tx.replaceAll("*.json", "1", "2")`;
    const { id } = dryRun(root, script, "-m", "Three");
    const studio = await open(root);
    const { page, showing, press, confirm, see } = studio;
    await showing("Three");
    expect(await expectFindingsOf(studio, "a", root, ["apply", id])).toEqual([
      "read-only locked.json",
      "unchecked a.unread",
    ]);
    expect(await page.getByRole("dialog").getByRole("button", { name: "Apply" }).isDisabled()).toBe(true);
    await press("Escape");
    await page.getByRole("checkbox", { name: "Include locked.json" }).uncheck();
    await page.getByRole("checkbox", { name: "Include a.unread" }).uncheck();
    await page.getByRole("button", { name: "Apply 1 of 3 files" }).click();
    await see(ALL_CLEAR);
    await confirm("Apply 1 file");
    expect(fs.readFileSync(path.join(root, "ok.json"), "utf8")).toBe("2\n");
    expect(fs.readFileSync(path.join(root, "locked.json"), "utf8")).toBe("1\n");
  });

  test("a plan that was refused for a type error says so", async () => {
    const before = { "tsconfig.json": "{}", "a.ts": "export const a: number = 1;\n" };
    const root = makeTree(before);
    const { id } = land(root, `tx.edit("a.ts", "1", "'one'")`, "--typecheck", "-m", "Typed").error;
    const studio = await open(root);
    await studio.showing("Typed");
    await studio.see("had a type error");
    expect(await expectFindingsOf(studio, "a", root, ["apply", id])).toEqual(["earlier-type a.ts"]);
    expect(readTree(root)).toEqual(before);
  });

  test("reverting a turn names what cannot be brought back, before and after", async () => {
    const root = makeTree({ ".gitignore": "data/\n", "data/rows.csv": "1\n", "a.json": "1\n" });
    const workspace = new Workspace(root);
    await beginTurn(workspace, { message: "Clean up" });
    fs.rmSync(path.join(root, "data"), { recursive: true });
    writeTree(root, { "a.json": "2\n" });
    await endTurn(workspace);
    const { id } = json(root, ["status"]).last;
    const studio = await open(root);
    await studio.page.getByRole("option", { name: "Clean up" }).first().click();
    await studio.showing("Clean up");
    expect(await expectFindingsOf(studio, "r", root, ["undo", id])).toContain("lost data");
    await studio.confirm("Revert 1 file");
    await studio.see("NOT brought back", ".notice");
    expect(readTree(root)).toEqual({ ".gitignore": "data/\n", "a.json": "1\n" });
  });

  test("a turn under way stays open through a preview and a refusal, and is reverted on confirmation", async () => {
    const root = makeTree({ "a.json": "1\n" });
    await beginTurn(new Workspace(root), { message: "Busy" });
    writeTree(root, { "a.json": "2\n" });
    const { page, see, confirm } = await open(root);
    await page.getByRole("option", { name: "turn under way" }).click();
    await page.getByRole("button", { name: "Revert the turn" }).click();
    await see("2", "dialog .del");
    writeTree(root, { "a.json": "33\n" });
    await page.getByRole("button", { name: "Revert 1 file" }).click();
    await see("33", "dialog .del");
    expect(json(root, ["status"]).openTurns).toHaveLength(1);
    await confirm("Revert 1 file");
    expect(readTree(root)).toEqual({ "a.json": "1\n" });
  });

  test("each file in conflict has its two sides and its own choice, and a merged hand edit stays", async () => {
    const lines = numberedLines(9);
    const clashing = ["marked.txt", "overwritten.txt", "skipped.txt"];
    const each = (text) => Object.fromEntries(clashing.map((name) => [name, text]));
    const root = makeTree({ ...each("one\n"), "near.txt": lines, "keys.json": '{ "a": 1, "b": 1 }\n' });
    const script = `for (const name of ${JSON.stringify(clashing)}) tx.write(name, "plan\\nsecond\\n");
      tx.edit("near.txt", "line 3", "three"); tx.edit("keys.json", '"a": 1', '"a": 2')`;
    dryRun(root, script, "-m", "Clash");
    writeTree(root, {
      ...each("mine\n"),
      "near.txt": lines.replace("line 5", "five"),
      "keys.json": '{ "a": 1, "b": 3 }\n',
    });
    const { page, see, showing, press, confirm } = await open(root);
    await showing("Clash");
    await press("a");
    await see("3 files in conflict");
    const sides = page.getByRole("group", { name: "Conflict in marked.txt" }).locator("pre");
    expect(await sides.allTextContents()).toEqual(["mine", "plan\nsecond"]);
    expect(await page.getByLabel("On conflict in keys.json").locator(":checked").textContent()).toBe("Merge by syntax");
    await page.getByLabel("For all files in conflict").selectOption("overwrite");
    await page.getByLabel("On conflict in marked.txt").selectOption("markers");
    await page.getByLabel("On conflict in skipped.txt").selectOption("skip");
    await see("in conflict, and skipped: skipped.txt", "dialog");
    await see("later changes overwritten (the undo id brings them back): overwritten.txt", "dialog");
    await see("3 files in conflict");
    expect(await page.getByText(ALL_CLEAR).count()).toBe(0);
    await confirm("Apply 4 files");
    await see("resolve them by hand: marked.txt", ".notice");
    expect(readTree(root)).toEqual({
      "marked.txt": "<<<<<<< disk\nmine\n=======\nplan\nsecond\n>>>>>>> txedit\n",
      "overwritten.txt": "plan\nsecond\n",
      "skipped.txt": "mine\n",
      "near.txt": lines.replace("line 5", "five").replace("line 3", "three"),
      "keys.json": '{ "a": 2, "b": 3 }\n',
    });
  });

  test("a double click or a second D drops one plan, which comes back after a reload as the same plan", async () => {
    const root = makeTree({ "a.txt": "one\n" });
    const first = dryRun(root, `tx.write("b.txt", "first\\n")`, "-m", "First");
    const second = dryRun(root, `tx.write("a.txt", "second\\n")`, "-m", "Second");
    const logged = json(root, ["log"]).entries;
    const { page, see, showing, press, confirm } = await open(root);
    await showing("Second");
    await page.getByRole("button", { name: "Drop" }).dblclick({ delay: 150 });
    await see("This plan is dropped");
    for (const key of ["d", "Escape"]) await press(key);
    await page.reload();
    await see("Dropped", ".history");
    expect(pendingIds(root)).toEqual([first.id]);
    expect(json(root, ["apply", second.id]).error.code).toBe("UNKNOWN_ID");
    await page.getByRole("option", { name: "Second" }).click();
    await page.getByRole("button", { name: "Bring back" }).click();
    await showing("Second");
    expect(json(root, ["log"]).entries).toEqual(logged);
    await press("a");
    await confirm("Apply 1 file");
    expect(readTree(root)).toEqual({ "a.txt": "second\n" });
  });

  test("ticks follow moves and the filter, survive a reload, and are what is written", async () => {
    const root = makeTree({ "old.txt": "old\n", "src/a.txt": "a\n", "src/b.txt": "b\n", "top.txt": "top\n" });
    const script = `tx.move("old.txt", "new.txt"); tx.write("old.txt", "again\\n");
      for (const name of ["src/a.txt", "src/b.txt", "top.txt"]) tx.append(name, "more\\n")`;
    dryRun(root, script, "-m", "Many");
    const { page, showing, confirm } = await open(root);
    const box = (name) => page.getByRole("tree").getByRole("checkbox", { name, exact: true });
    await showing("Many");
    await box("new.txt").uncheck();
    expect(await box("old.txt").isChecked()).toBe(false);
    await page.getByLabel("Filter files").fill("src/");
    await page.getByLabel("Tick all").uncheck();
    await page.reload();
    await page.getByRole("button", { name: "Apply 1 of 5 files" }).click();
    await confirm("Apply 1 file");
    expect(readTree(root)).toEqual({
      "old.txt": "old\n",
      "src/a.txt": "a\n",
      "src/b.txt": "b\n",
      "top.txt": "top\nmore\n",
    });
  });

  test("applies the ticked hunks, then the rest, and reverts one hunk", async () => {
    const lines = numberedLines(9);
    const root = makeTree({ "a.txt": lines, "b.txt": "bee\n" });
    const inserted = (text) => text.replace("line 1\n", "line 1\nnew\n");
    const changed = (text) => text.replace("line 4", "four");
    const deleted = (text) => text.replace("line 7\n", "");
    const all = deleted(changed(inserted(lines)));
    dryRun(root, `tx.write("a.txt", ${JSON.stringify(all)}); tx.write("b.txt", "wasp\\n")`, "-m", "Hunks");
    const { page, see, showing, confirm } = await open(root);
    const hunk = (line) => page.getByRole("checkbox", { name: `Hunk at line ${line} of a.txt` });
    await showing("Hunks");
    await hunk(2).uncheck();
    await hunk(8).uncheck();
    await page.reload();
    await page.getByRole("button", { name: "Apply 2 files, in part" }).click();
    await confirm("Apply 2 files");
    expect(readTree(root)).toEqual({ "a.txt": changed(lines), "b.txt": "wasp\n" });
    await see("hunk landed");
    expect(await page.getByRole("button", { name: "Apply 0 of 1 file" }).isDisabled()).toBe(true);
    await page.getByRole("checkbox", { name: "Include a.txt" }).check();
    await page.getByRole("button", { name: "Apply 1 file" }).click();
    await confirm("Apply 1 file");
    expect(readTree(root)["a.txt"]).toBe(all);

    await page.getByRole("button", { name: "Side by side" }).click();
    await page.getByRole("button", { name: "Revert hunk at line 8 of a.txt" }).click();
    await confirm("Revert 1 file");
    expect(readTree(root)["a.txt"]).toBe(changed(inserted(lines)));
    await see("hunk reverted");
  });

  test("a draft is one plan: listed, dropped, brought back and applied as one", async () => {
    const root = makeTree({ "a.txt": "one\n" });
    const first = dryRun(root, `tx.write("a.txt", "two\\n")`, "-m", "Start");
    const { id } = dryRun(root, `tx.write("b.txt", "bee\\n")`, "--on", first.id, "-m", "Go on");
    const { page, see, showing, press, confirm } = await open(root);
    await showing("Go on");
    expect(await page.getByRole("option").count()).toBe(1);
    await page.getByText("A draft of 2 edits").click();
    await see("Start", "details");
    await press("d");
    await see("Bring back");
    expect(pendingIds(root)).toEqual([]);
    await page.getByRole("button", { name: "Bring back" }).click();
    await see("A draft of 2 edits");
    expect(pendingIds(root)).toEqual([id]);
    await page.getByRole("button", { name: "Apply 2 files" }).click();
    await confirm("Apply 2 files");
    expect(readTree(root)).toEqual({ "a.txt": "two\n", "b.txt": "bee\n" });
    expect(pendingIds(root)).toEqual([]);
  });

  test("shows a plan's last try with its output, and says when it no longer speaks for the plan", async () => {
    const root = makeTree({ "a.txt": "one\n", "b.txt": "bee\n" });
    const { id } = dryRun(root, `tx.write("a.txt", "two\\n"); tx.write("b.txt", "wasp\\n")`, "-m", "Tried");
    txedit(root, ["try", id, "--", "sh", "-c", "cat a.txt; exit 3"]);
    const { page, see } = await open(root);
    await see("exited with 3", ".callout.bad");
    expect((await page.locator(".callout pre").textContent()).trim()).toBe("two");
    txedit(root, ["try", id, "--", "true"]);
    await see("passed", ".callout.good");
    await page.getByRole("checkbox", { name: "Include b.txt" }).uncheck();
    await see("not on the ticked part", ".callout.warn");
    await page.getByRole("checkbox", { name: "Include b.txt" }).check();
    writeTree(root, { "c.txt": "mine\n" });
    await see("The files have changed since", ".callout.warn");
    expect(readTree(root)).toEqual({ "a.txt": "one\n", "b.txt": "bee\n", "c.txt": "mine\n" });
  });
});
