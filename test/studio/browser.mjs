// Plain JavaScript, since the benchmark uses it too.
import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const OFFLINE_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export function findOnPath(names) {
  return names
    .flatMap((name) => (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));
}

export const BROWSER = findOnPath(NAMES);

export function launchBrowser() {
  if (!BROWSER) throw new Error(`no browser on PATH: install one of ${NAMES.join(", ")}`);
  return chromium.launch({ executablePath: BROWSER, args: OFFLINE_FLAGS });
}
