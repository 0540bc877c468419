import { spawnSync } from "node:child_process";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { beforeEach, onTestFinished } from "vitest";
import { callsOn } from "./typescript-support.ts";

process.env.PATH =
  fileURLToPath(new URL("../../node_modules/.bin", import.meta.url)) + path.delimiter + process.env.PATH;
// No test may fetch a dependency or a toolchain.
Object.assign(process.env, { GOPROXY: "off", GOTOOLCHAIN: "local", CARGO_NET_OFFLINE: "true" });

export function isInstalled(program, ...args) {
  return spawnSync(program, args).status === 0;
}

/** Skips the tests of a server that is missing, except in CI. */
export function needs(program, ...args) {
  beforeEach(({ skip }) => {
    if (isInstalled(program, ...args)) return;
    if (process.env.CI === "true") throw new Error(`${program} is not installed, and CI may not skip these tests`);
    skip(`${program} is not installed`);
  });
}

export function served(files) {
  const calls = callsOn(files);
  onTestFinished(() => calls.stage.finish());
  return calls;
}

export const placesOf = ({ problems }) => problems.map(({ path, line }) => `${path}:${line}`);
