import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { dryRun, json, land } from "../support/command.ts";
import { makeTree, numberedLines, readTree, writeTree } from "../support/tree.ts";
import { BROWSER } from "./browser.mjs";
import { available } from "./support.ts";
import { useBrowser } from "./visit.ts";

describe.runIf(available("chromium", BROWSER))("the studio in a browser", () => {
  const { open } = useBrowser();

  test("reviews a plan, applies the ticked files, undoes that, and applies the rest", async () => {
    const before = { "a.ts": "export const limit = 10;\n", "b.txt": "bee\n" };
    const root = makeTree(before);
    dryRun(root, `tx.edit("a.ts", "limit", "ceiling"); tx.edit("b.txt", "bee", "wasp")`, "-m", "Rename");
    const { page, see, showing, confirm } = await open(root);
    await showing("Rename");
    const card = page.getByRole("article", { name: "a.ts" });
    await card.locator("mark").first().waitFor();
    expect(await card.locator("mark").allTextContents()).toEqual(["limit", "ceiling"]);
    expect(await card.locator(".symbols code").allTextContents()).toEqual(["-limit", "+ceiling"]);
    expect(await card.locator(".ins .keyword").allTextContents()).toEqual(["export", "const"]);
    await page.getByRole("button", { name: "Side by side" }).click();
    expect(await card.locator(".split .band .code").allTextContents()).toEqual([
      "export const limit = 10;",
      "export const ceiling = 10;",
    ]);

    await page.getByRole("checkbox", { name: "Include b.txt" }).uncheck();
    await page.getByRole("button", { name: "Apply 1 of 2 files" }).click();
    await see("No conflicts");
    expect(readTree(root)).toEqual(before);
    await confirm("Apply 1 file");
    expect(readTree(root)).toEqual({ ...before, "a.ts": "export const ceiling = 10;\n" });
    await see(`txedit apply ${json(root, ["log"]).entries[0].undoId}`);

    await page.getByRole("status").getByRole("button", { name: "Undo" }).click();
    await confirm("Revert 1 file");
    expect(readTree(root)).toEqual(before);
    await page.getByRole("checkbox", { name: "Include b.txt" }).check();
    await page.getByRole("button", { name: "Apply 2 files" }).click();
    await confirm("Apply 2 files");
    expect(readTree(root)).toEqual({ "a.ts": "export const ceiling = 10;\n", "b.txt": "wasp\n" });
    await page.getByText("Waiting for review").waitFor({ state: "detached" });
    expect(json(root, ["log"]).entries.map(({ kind }) => kind)).toEqual(["apply", "undo", "apply", "plan"]);
  });

  test("scrubs, plays, compares, follows new steps and restores, by keyboard", async () => {
    const root = makeTree({ "a.txt": "zero\n", "still.txt": "never touched\n" });
    for (const word of ["one", "two", "three"])
      land(root, `tx.write("a.txt", "${word}\\n"); tx.write("${word}.txt", "x\\n")`, "-m", word);
    const { page, see, showing, press } = await open(root);
    await showing("three");
    for (const [key, title] of [
      ["ArrowLeft", "two"],
      ["j", "one"],
      ["l", "two"],
      ["ArrowRight", "three"],
    ])
      await press(key).then(() => showing(title));
    await page.locator("h1").evaluate((heading) => {
      globalThis.played = [];
      new MutationObserver(() => globalThis.played.push(heading.textContent)).observe(heading, {
        subtree: true,
        characterData: true,
        childList: true,
      });
    });
    await press(" ");
    await expect.poll(() => page.evaluate("played"), { timeout: 60_000 }).toEqual(["one", "two", "three"]);
    await page.getByRole("slider").fill("0");
    await showing("one");
    await press("t");
    await page.getByRole("treeitem", { name: "still.txt" }).click();
    await see("never touched");
    expect(await page.getByRole("treeitem").allTextContents()).toEqual(["Ma.txt+1−1", "Aone.txt+1", "still.txt"]);
    await press("Escape");

    for (const key of ["c", "l", "l"]) await press(key);
    await showing("From “one” to “three”");
    await see("three", ".ins");
    expect(await page.getByRole("article", { name: "a.txt" }).locator(".code").allTextContents()).toEqual([
      "one",
      "three",
    ]);
    await press("Escape");
    await showing("three");
    land(root, `tx.write("a.txt", "four\\n")`, "-m", "four");
    await showing("four");

    for (const key of ["j", "j", "j"]) await press(key);
    await showing("one");
    await press("b");
    await page.locator("button:focus", { hasText: "Restore 3 files" }).waitFor();
    await press("Enter");
    await see("Restored 3 files");
    expect(readTree(root)).toEqual({ "a.txt": "one\n", "one.txt": "x\n", "still.txt": "never touched\n" });
  });

  test("reverts one file of an old step, after showing the reverse patch and the importers that break", async () => {
    const root = makeTree({ "lib.ts": `export const a = 1;\n${"//\n".repeat(10)}`, "notes.txt": "old\n" });
    land(root, `tx.append("lib.ts", "export const b = 2;\\n"); tx.write("notes.txt", "new\\n")`, "-m", "Add b");
    land(
      root,
      `tx.write("app.ts", 'import { b } from "./lib.ts";\\n'); tx.edit("lib.ts", "a = 1", "a = 5")`,
      "-m",
      "Use b",
    );
    const { page, see, showing, confirm } = await open(root);
    await page.getByRole("option", { name: "Add b" }).click();
    await showing("Add b");
    await page.getByRole("article", { name: "lib.ts" }).getByRole("button", { name: "Revert file" }).click();
    await see("app.ts:1 imports b from lib.ts", "dialog");
    expect(await page.locator("dialog .code.del").textContent()).toBe("export const b = 2;");
    await confirm("Revert 1 file");
    expect(readTree(root)).toEqual({
      "app.ts": 'import { b } from "./lib.ts";\n',
      "lib.ts": `export const a = 5;\n${"//\n".repeat(10)}`,
      "notes.txt": "new\n",
    });
    await see("partly undone");
  });

  test("forecasts a conflict, and writes only what was shown", async () => {
    const root = makeTree({ "a.txt": "one\n" });
    land(root, `tx.write("a.txt", "two\\n")`, "-m", "Edit");
    writeTree(root, { "a.txt": "mine\n" });
    const { page, see, showing, press, confirm } = await open(root);
    await showing("Edit");
    await press("r");
    await see("1 file in conflict");
    expect(await page.getByRole("dialog").getByRole("button", { name: "Revert" }).isDisabled()).toBe(true);
    await page.getByLabel("On conflict").selectOption("overwrite");
    await see("later changes overwritten");
    writeTree(root, { "a.txt": "mine, again\n" });
    await page.getByRole("button", { name: "Revert 1 file" }).click();
    await see("changed after the preview");
    await see("again", "dialog");
    expect(readTree(root)).toEqual({ "a.txt": "mine, again\n" });
    await confirm("Revert 1 file");
    expect(readTree(root)).toEqual({ "a.txt": "one\n" });
  });

  test("shows a plan's syntax problem, drops it, brings it back, and lands it only when told to", async () => {
    const root = makeTree({ "a.js": "f(1);\n" });
    const { id } = dryRun(root, `tx.edit("a.js", "1)", "1")`, "-m", "Broken");
    const { page, see, showing, press, confirm } = await open(root);
    await see("1 syntax problem in a.js");
    await press("d");
    await see("Nothing has happened here yet");
    expect(json(root, ["show", id]).error.code).toBe("UNKNOWN_ID");
    await see("Dropped");
    await press("u");
    await showing("Broken");
    await press("a");
    await see("1 syntax problem", "dialog");
    expect(await page.getByRole("dialog").getByRole("button", { name: "Apply 1 file" }).isDisabled()).toBe(true);
    await page.getByLabel("Apply despite").check();
    await confirm("Apply 1 file");
    expect(readTree(root)).toEqual({ "a.js": "f(1;\n" });
    expect(json(root, ["log"]).entries[0].source).toBe(id);
  });

  test("shows markup in names, messages and contents as text", async () => {
    const markup = "<img src=x onerror=alert(1)>";
    const root = makeTree({ "a.txt": "" });
    dryRun(
      root,
      `tx.write(${JSON.stringify(`${markup}.html`)}, ${JSON.stringify(`${markup}&amp;\u202e\n`)})`,
      "-m",
      markup,
    );
    const { page, showing } = await open(root);
    await showing(markup);
    expect(await page.locator(".code").textContent()).toBe(`${markup}&amp;\\u202e`);
    expect(await page.locator(".path").textContent()).toBe(`${markup}.html`);
    expect(await page.locator("img").count()).toBe(1);
  });

  test("draws only what is in view of a long plan, and jumps to any file of it", async () => {
    const root = makeTree({ "a.txt": "" });
    dryRun(
      root,
      `for (let n = 1; n <= 300; n++) tx.write("f" + n + ".txt", ${JSON.stringify(numberedLines(20))} + "end of " + n + "\\n")`,
      "-m",
      "Many",
    );
    const { page, see, showing, press } = await open(root);
    await showing("Many");
    await see("end of 1");
    await see("+6300", ".heading");
    expect(await page.getByRole("article").count()).toBeLessThan(10);
    expect(await page.getByRole("treeitem").count()).toBeLessThan(60);
    await press("/");
    await page.keyboard.type("f250");
    await press("Enter");
    await press("ArrowDown");
    await see("end of 250");
    await expect
      .poll(async () =>
        Math.abs(
          (await page.getByRole("article", { name: "f250.txt" }).boundingBox()).y -
            (await page.locator(".diffs").boundingBox()).y,
        ),
      )
      .toBeLessThan(5);
  });

  test("with --watch, shows what another program writes", async () => {
    const root = makeTree({ "a.txt": "one\n" });
    const { see, showing } = await open(root, ["--no-open", "--watch"]);
    await showing("Snapshot");
    writeTree(root, { "a.txt": "edited\n" });
    await showing("a.txt");
    await see("edited", ".ins");
  });

  test("says what to do without the token, and when the server has gone", async () => {
    const { studio, page, see } = await open(makeTree({ "a.txt": "" }));
    await see("Nothing has happened here yet");
    await page.goto(studio.origin);
    await see("Open the whole address");
    await page.goto(studio.url);
    await see("live");
    expect((await studio.stop()).status).toBe(0);
    await see("The studio is not answering");
  });

  test("tours a demo project that is gone afterwards", async () => {
    const { studio, page, see, showing, press } = await open(makeTree(), ["--no-open", "--demo"]);
    await showing("Add discount codes");
    for (const title of ["Remove items from the cart", "Add a money formatter", "Add a money formatter"])
      await page
        .getByRole("button", { name: "Next" })
        .click()
        .then(() => showing(title));
    await press("r");
    await see("1 import would break");
    await press("Escape");
    await page.getByRole("button", { name: "Next" }).click();
    await showing("From “Start of the day” to now");
    expect(fs.existsSync(studio.root)).toBe(true);
    await studio.stop();
    expect(fs.existsSync(studio.root)).toBe(false);
  });
});
