import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { dryRun, json, land } from "../support/command.ts";
import { makeTree, readTree } from "../support/tree.ts";

const WALK = `
const fs = require("node:fs");
const path = require("node:path");
const root = process.cwd();
const steps = ["new", "deep", "..", "../link", "../../old", "../gone", "../file", "../missing", "", "../moved", "../was-link", "/", root];
fs.mkdirSync("new/deep", { recursive: true });
fs.symlinkSync("new/deep", "link");
fs.rmSync("gone", { recursive: true });
fs.renameSync("from", "moved");
fs.unlinkSync("was-link");
fs.mkdirSync("was-link");
for (const [index, step] of steps.entries()) {
  try {
    process.chdir(step);
    if (step !== "/") fs.writeFileSync("at" + index, "");
    const listed = step === "/" ? [] : fs.readdirSync(".").sort();
    console.log([process.cwd(), path.resolve("x"), fs.realpathSync("."), listed].join().replaceAll(root, ""));
  } catch (error) {
    console.log(error.code, error.syscall);
  }
}`;

test("process.chdir follows staged folders as node follows real ones", () => {
  const files = { "walk.cjs": WALK, "old/a": "", "gone/a": "", "from/a": "", file: "", "was-link": { link: "old" } };
  const real = makeTree(files);
  const staged = makeTree(files);
  const { stdout } = spawnSync(process.execPath, ["walk.cjs"], { cwd: real, encoding: "utf8" });
  expect(stdout).toContain("/new/deep,/new/deep/x");
  expect(json(staged, ["walk.cjs", "--apply"]).output).toBe(stdout);
  expect(readTree(staged)).toEqual(readTree(real));
});

test("tx's paths start from a staged current folder, and modules still load", () => {
  const root = makeTree({ "h.ts": 'export const text: string = "1";' });
  const { output } = land(
    root,
    `import { chdir, cwd } from "node:process";
    tx.write("out/a", "");
    chdir("out");
    tx.write("b", (await import("./h")).text);
    console.log(tx.glob("*"), cwd().endsWith("out"));`,
  );
  expect(output).toBe("[ 'a', 'b' ] true\n");
  expect(readTree(root)["out/b"]).toBe("1");
});

test("a child process never starts in another folder than the script's", () => {
  const run = (folder) =>
    dryRun(
      makeTree({ "old/a": "" }),
      `tx.write("new/a", ""); process.chdir("${folder}"); console.log(String(require("child_process").execSync("pwd")))`,
      "--allow-exec",
    );
  expect(run("old").output).toMatch(/\/old\n/);
  expect(run("new").error).toMatchObject({ code: "ESCAPE", message: expect.stringContaining("only staged") });
});
