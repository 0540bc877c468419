import { describe, expect, test } from "vitest";
import { dryRun, json, land } from "../support/command.ts";
import { makeTree, numberedLines, readTree } from "../support/tree.ts";
import { BROWSER } from "./browser.mjs";
import { available } from "./support.ts";
import { useBrowser } from "./visit.ts";

/** Runs in the page. Lists each text whose contrast with what is painted behind it is below 4.5, by WCAG's formula. */
function faintTexts() {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (const colour of colours) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map((value) => value / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (element) =>
    element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  const hasText = ({ childNodes }) => [...childNodes].some((node) => node.data?.trim());
  return [...document.querySelectorAll("body *:not(noscript, :disabled, :disabled *)")]
    .filter(hasText)
    .flatMap((element) => {
      const back = luminance(behind(element));
      const front = luminance([getComputedStyle(element).color]);
      const contrast = Math.max(back / front, front / back);
      return contrast < 4.5 ? [`${element.tagName}.${element.className} ${element.textContent}: ${contrast}`] : [];
    });
}

describe.runIf(available("chromium", BROWSER))("reading a diff in the studio", () => {
  const { open } = useBrowser();

  test("shows a new file's mode, line endings and invisible characters, and lands those bytes", async () => {
    const text = "echo a\u200bb\u00a0c\r\necho done \r\n";
    const root = makeTree({ "a.txt": "" });
    dryRun(root, `tx.write("run.sh", ${JSON.stringify(text)}); tx.chmod("run.sh", 0o755)`, "-m", "Script");
    const { page, see, press, confirm } = await open(root);
    await see("trailing space");
    expect(await page.locator(".facts > span").allTextContents()).toEqual(["Mode 755", "Line endings CRLF"]);
    expect(await page.locator(".escape").allTextContents()).toEqual(["\\u200b", "\\u00a0"]);
    await press("a");
    await confirm("Apply 1 file");
    expect(readTree(root)["run.sh"]).toEqual({ content: text, mode: 0o755 });
  });

  test("opens unchanged lines beside the change, by Space too", async () => {
    const root = makeTree({ "long.txt": numberedLines(30_000) });
    land(root, `tx.edit("long.txt", "line 25000\\n", "changed\\n")`, "-m", "Deep");
    const { page, see, press } = await open(root);
    await page.getByRole("button", { name: "24996 unchanged lines" }).click();
    await see("24976 unchanged lines");
    expect(await page.locator(".code").first().textContent()).toBe("line 24977");
    await press(" ");
    await see("24956 unchanged lines");
    await page.getByRole("button", { name: "4997 unchanged lines" }).click();
    await see("4977 unchanged lines");
    expect(await page.locator(".code").last().textContent()).toBe("line 25023");
    expect(await page.locator(".code.ins").textContent()).toBe("changed");
  });

  test("shows both names of a move whole at 900 px", async () => {
    const from = "packages/storefront/src/components/checkout/payment-method-selector.txt";
    const to = "packages/storefront/src/features/payments/components/method-selector.txt";
    const root = makeTree({ [from]: "text\n" });
    land(root, `tx.move("${from}", "${to}")`);
    const { page, see } = await open(root);
    await page.setViewportSize({ width: 900, height: 700 });
    await see("→", "article");
    const isWhole = (names) =>
      names.map((name) => name.scrollWidth <= name.clientWidth && name.getBoundingClientRect().right <= innerWidth);
    expect(await page.locator(".path").allTextContents()).toEqual([from, to]);
    expect(await page.locator(".path").evaluateAll(isWhole)).toEqual([true, true]);
  });

  test("a dialog opens by Space, scrolls by keyboard and keeps the focus", async () => {
    const root = makeTree({ "a.txt": "" });
    dryRun(root, `tx.write("a.txt", ${JSON.stringify(numberedLines(200))})`, "-m", "Long");
    const { page, see, showing, press } = await open(root);
    await showing("Long");
    await page.getByRole("button", { name: "Apply 1 file" }).focus();
    await press(" ");
    await see("line 200", "dialog");
    const confirmation = page.locator("dialog button:focus", { hasText: "Apply 1 file" });
    await confirmation.waitFor();
    const scrolled = () => page.locator("dialog .diffs").evaluate(({ scrollTop }) => scrollTop);
    await press("ArrowDown");
    expect(await scrolled()).toBeGreaterThan(0);
    await press("PageDown");
    expect(await scrolled()).toBeGreaterThan(300);
    for (const key of [...Array(8).fill("Tab"), ...Array(8).fill("Shift+Tab")]) {
      await press(key);
      expect(await page.locator("dialog :focus").count()).toBe(1);
    }
    expect(readTree(root)).toEqual({ "a.txt": "" });
    await press(" ");
    await see("Applied 1 file");
    expect(readTree(root)).toEqual({ "a.txt": numberedLines(200) });
  });

  test("the tour speaks only of the plan that is selected, and its text has contrast in both themes", async () => {
    const { studio, page, see, showing, press, confirm } = await open(makeTree(), ["--no-open", "--demo"]);
    await showing("Add discount codes");
    await page.locator("mark").first().waitFor();
    const expectContrast = async () => {
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        expect(await page.evaluate(faintTexts)).toEqual([]);
      }
    };
    await expectContrast();
    await press("a");
    await page.locator("dialog mark").first().waitFor();
    await expectContrast();
    await confirm(/^Apply \d files$/);
    await see("has been applied, dropped or reverted", ".tour");
    await page.getByRole("button", { name: "Next" }).click();
    await showing("Remove items from the cart");
    await see("This plan would break", ".tour");
    await page.locator(".problem").first().waitFor();
    await expectContrast();
    await page.getByRole("option", { name: "Count quantities" }).click();
    await see("about another step", ".tour");
    await page.getByRole("button", { name: "Show that step" }).click();
    await showing("Remove items from the cart");
    expect(json(studio.root, ["status"]).pending.map(({ message }) => message)).toEqual(["Remove items from the cart"]);
  });
});
