import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { makeTree } from "../support/tree.ts";

const SCRIPT = fileURLToPath(new URL("../../scripts/complete-lock.mjs", import.meta.url));
const completeLock = (...args) => spawnSync(process.execPath, [SCRIPT, ...args], { encoding: "utf8" });

test("package-lock.json has an entry for every platform's binary, as npm ci demands", () => {
  expect(completeLock("--check")).toMatchObject({ stderr: "", status: 0 });
});

test("a binary that the lock file lacks is reported, and then added", () => {
  const packages = { "node_modules/a": { optionalDependencies: { "a-linux-arm64-gnu": "1.2.3" } } };
  const file = path.join(makeTree({ lock: JSON.stringify({ packages }) }), "lock");
  expect(completeLock("--check", file)).toMatchObject({ status: 1, stderr: expect.stringContaining("npm run lock") });

  completeLock(file);
  expect(JSON.parse(fs.readFileSync(file, "utf8")).packages).toEqual({
    ...packages,
    "node_modules/a-linux-arm64-gnu": { version: "1.2.3", optional: true, os: ["linux"], cpu: ["arm64"] },
  });
});
