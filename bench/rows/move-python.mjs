import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { median, txedit } from "../lib/processes.mjs";
import { seeded } from "../lib/sources.mjs";

export const growth = false;
const PACKAGE = "rich";
const VERSION = "13.9.4";
const MOVES = 20;
const SEED = 1;
/** These load only on Windows. */
const SKIPPED = /_win32_console|_windows_renderer/;

/** Puts the package into the project, and gives the folder that holds its dependencies. */
function install(trial) {
  const site = path.join(trial.folder, "site");
  execFileSync("python3", [
    "-m",
    "pip",
    "install",
    "--quiet",
    "--no-compile",
    "--target",
    site,
    `${PACKAGE}==${VERSION}`,
  ]);
  fs.renameSync(path.join(site, PACKAGE), path.join(trial.root, PACKAGE));
  return site;
}

function modulesOf(trial) {
  const files = fs.readdirSync(path.join(trial.root, PACKAGE), { recursive: true });
  return files.filter((file) => file.endsWith(".py") && !file.includes("__") && !SKIPPED.test(file)).sort();
}

function assertImports(trial, site) {
  const names = modulesOf(trial).map((file) => `${PACKAGE}.${file.slice(0, -3).replaceAll(path.sep, ".")}`);
  const code = `import sys; sys.path.append(sys.argv[1]); import ${names.join(", ")}; print("loaded")`;
  assert.equal(trial.run({ argv: ["python3", "-B", "-c", code, site] }).stdout.trim(), "loaded");
}

export function measure(trial) {
  const site = install(trial);
  assertImports(trial, site);
  const random = seeded(SEED);
  const modules = modulesOf(trial);
  const times = Array.from({ length: MOVES }, (_, round) => {
    const [file] = modules.splice(random(modules.length), 1);
    const to = round % 2 === 0 ? `moved/${file}` : `new_${file}`;
    const { ms } = trial.run(txedit("-e", `await tx.moveModule("${PACKAGE}/${file}", "${PACKAGE}/${to}")`, "--apply"));
    assertImports(trial, site);
    return ms;
  });
  return [
    { work: `move ${MOVES} modules of a real Python package, and it still imports`, ours: { ms: median(times) } },
  ];
}
