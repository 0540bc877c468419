import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { makeTree } from "../support/tree.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const MANUAL = fs
  .readdirSync(path.join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

const withoutFences = (file) => fs.readFileSync(file, "utf8").replace(/^```[^]*?^```$/gm, "");

function relativeLinksIn(file) {
  const prose = withoutFences(file).replace(/`[^`\n]*`/g, "code");
  return [...prose.matchAll(/\]\((?!https?:)([^)]*)\)/g)].map((match) => match[1]);
}

/** The anchors that GitHub gives a page's headings. */
function anchorsIn(file) {
  const headings = [...withoutFences(file).matchAll(/^#+ (.*)/gm)].map((match) => match[1].toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

function brokenLinksIn(page) {
  return relativeLinksIn(page).filter((link) => {
    const [file, anchor] = link.split("#");
    const target = file === "" ? page : path.join(path.dirname(page), file);
    if (!fs.existsSync(target)) return true;
    return anchor !== undefined && !anchorsIn(target).includes(anchor);
  });
}

test.each(["README.md", "skill.md", "bench/README.md", ...MANUAL])("every link and anchor in %s resolves", (page) => {
  expect(brokenLinksIn(path.join(ROOT, page))).toEqual([]);
});

test.each(MANUAL)("the README links to %s", (page) => {
  expect(relativeLinksIn(path.join(ROOT, "README.md"))).toContain(page);
});

test("a missing page, image or heading is found, and a comment in a code block is no heading", () => {
  const folder = makeTree({
    "a.md": "# Top\n[`ok`](b.md#using-nodefs) [ok](#top) [x](c.md) ![x](c.png) [x](#gone) [x](b.md#comment)\n",
    "b.md": "## Using `node:fs`\n```sh\n# comment\n```\n",
  });
  expect(brokenLinksIn(path.join(folder, "a.md"))).toEqual(["c.md", "c.png", "#gone", "b.md#comment"]);
});
