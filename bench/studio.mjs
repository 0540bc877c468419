// The studio's first view, with 1,000 steps and a 1,000-file plan. Run `node build/build.mjs` first; it needs Chromium on PATH.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { launchBrowser } from "../test/studio/browser.mjs";

const DIST = fileURLToPath(new URL("../dist/", import.meta.url));
/** The number of steps, and of files in the plan. */
const USUAL_SIZE = 1000;
const FILES_IN_A_FOLDER = 25;
const FUNCTIONS_IN_A_FILE = 12;
const RUNS = 5;

const fileName = (index) => `src/part${Math.floor(index / FILES_IN_A_FOLDER)}/module${index}.ts`;
const median = (values) => Math.round(values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]);

/** Each step is a plan that was then applied, as an agent's are. */
async function makeProject(root, size) {
  const functions = Array.from(
    { length: FUNCTIONS_IN_A_FILE },
    (_, index) => `export function scale${index}(value: number): number {\n  return value * limit + ${index};\n}\n`,
  );
  for (let index = 0; index < size; index++) {
    fs.mkdirSync(path.dirname(path.join(root, fileName(index))), { recursive: true });
    fs.writeFileSync(path.join(root, fileName(index)), `const limit = ${index};\n\n${functions.join("\n")}`);
  }
  fs.writeFileSync(path.join(root, "txedit.json"), JSON.stringify({ limits: { stagedFiles: 2 * size } }));
  const project = await createRequire(import.meta.url)(path.join(DIST, "index.cjs")).open(root);
  for (let step = 0; step < size; step++) {
    await project.apply(
      (await project.edit((tx) => tx.append(fileName(step), `// step ${step}\n`), { message: `Step ${step}` })).id,
    );
  }
  await project.edit((tx) => tx.replaceAll("src/**/*.ts", "limit + 3", "limit - 3"), { message: "Change every file" });
  project.close();
}

/** A new server and a new page, so that nothing is cached. The page's own clock runs from navigation to the frame that holds the first diff. */
async function firstView(browser, root, size) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  await page.addInitScript(() => {
    globalThis.firstView = new Promise((resolve) =>
      new MutationObserver((_, observer) => {
        if (![".step", ".node", ".code.ins"].every((part) => document.querySelector(part))) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      }).observe(document, { childList: true, subtree: true }),
    );
  });
  const started = performance.now();
  const server = spawn(
    process.execPath,
    [path.join(DIST, "txedit.cjs"), "studio", "--json", "--no-open", "--port", "0"],
    { cwd: root, stdio: ["ignore", "pipe", "inherit"] },
  );
  const ended = once(server, "exit");
  try {
    const { url } = JSON.parse((await once(server.stdout, "data"))[0]);
    const start = performance.now() - started;
    await page.goto(url);
    await page.waitForSelector(".code.ins");
    const view = await page.evaluate("firstView");
    for (const text of [`Apply ${size} files`, `Timeline${size}`]) await page.getByText(text).waitFor();
    return { start, view };
  } finally {
    await page.close();
    server.kill();
    await ended;
  }
}

/** Medians: `milliseconds` from opening the address to the first view, and `startMilliseconds` from the command to its address. */
export async function measureStudio(size = USUAL_SIZE) {
  const browser = await launchBrowser();
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "txedit-bench-"));
  try {
    // With this folder the store lies in the project, and goes with it.
    fs.mkdirSync(path.join(root, ".txedit"));
    await makeProject(root, size);
    const runs = [];
    for (let run = 0; run < RUNS; run++) runs.push(await firstView(browser, root, size));
    return {
      milliseconds: median(runs.map(({ view }) => view)),
      startMilliseconds: median(runs.map(({ start }) => start)),
    };
  } finally {
    await browser.close();
    fs.rmSync(root, { recursive: true, force: true });
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { milliseconds, startMilliseconds } = await measureStudio();
  console.log(
    `${USUAL_SIZE} steps and a ${USUAL_SIZE}-file plan: first view in ${milliseconds} ms; the address is printed in ${startMilliseconds} ms (medians of ${RUNS})`,
  );
}
