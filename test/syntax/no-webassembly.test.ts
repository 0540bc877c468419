import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { COMMAND } from "../support/command.ts";
import { makeTree } from "../support/tree.ts";

// The wait gives a rejection that nobody handles the time to end the process.
const SCRIPT = `
  try { tx.outline("a.go"); } catch (error) { console.log(error.code, error.message, error.hint); }
  await new Promise((resolve) => setTimeout(resolve, 10));`;

function outlineAfter(setUp) {
  const args = ["-c", `${setUp}; exec "$@"`, "sh", process.execPath, COMMAND, "-e", SCRIPT];
  const { status, stdout, stderr } = spawnSync("sh", args, { cwd: makeTree({ "a.go": "package a\n" }) });
  return { status, output: `${stdout}${stderr}` };
}

test.runIf(process.platform === "linux")("too little address space is an error with a way out, or no obstacle", () => {
  const { status, output } = outlineAfter("ulimit -v 8000000");
  expect(status).toBe(0);
  // Newer releases of Node make do with less by themselves.
  expect(output).toMatch(/IO the Go parser cannot start: .*--disable-wasm-trap-handler|^# txedit: nothing changed\n$/);
  expect(outlineAfter("ulimit -v 8000000; export NODE_OPTIONS=--disable-wasm-trap-handler").output).not.toContain(
    "cannot start",
  );
});

test("a Node without WebAssembly is an error with a way out", () => {
  const { status, output } = outlineAfter("export NODE_OPTIONS=--jitless");
  expect(status).toBe(0);
  expect(output).toMatch(/IO the Go parser cannot start: .*--jitless/);
});
