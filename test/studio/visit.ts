import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchBrowser } from "./browser.mjs";
import { serve } from "./support.ts";

/** Starts a browser for the enclosing suite. `open` serves a project and visits it; `visit` opens one more tab. */
export function useBrowser() {
  let browser;
  beforeAll(async () => void (browser = await launchBrowser()));
  afterAll(() => browser.close());

  async function visit(studio, url = studio.url) {
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    const surprises = [];
    page
      .on("pageerror", (error) => surprises.push(error.message))
      .on("dialog", (dialog) => surprises.push(dialog.message()));
    page.on("request", (request) => request.url().startsWith(studio.origin) || surprises.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(surprises).toEqual([]);
    });
    await page.goto(url);
    const see = (text, within = "body") => page.locator(within).getByText(text).first().waitFor();
    const showing = (title) =>
      page.locator("main[aria-busy=false]").getByRole("heading", { name: title, exact: true }).waitFor();
    const press = (key) => page.keyboard.press(key);
    const confirm = async (name) => {
      await page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
      await page.getByRole("dialog").waitFor({ state: "detached" });
    };
    return { studio, page, see, showing, press, confirm };
  }

  return { visit, open: async (root, flags) => visit(await serve(root, flags)) };
}
