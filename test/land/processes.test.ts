import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { apply } from "../../src/workspace/land/apply.ts";
import { status } from "../../src/workspace/history/inspect.ts";
import { dryRun, json, start, txedit } from "../support/command.ts";
import { makeTree, numberedLines, readTree } from "../support/tree.ts";
import { workspaceOn } from "../support/workspace.ts";
import { AFTER, BEFORE, everyKindOfChange, FIRST } from "./scenario.ts";

const dieAt = (point) => ({
  env: {
    NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL("die-at.cjs", import.meta.url)))}`,
    DIE_AT: String(point),
  },
});
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const PATIENTLY = { timeout: 60_000, interval: 5 };

test("the command killed at every call, and its recovery killed too, leaves the tree wholly before", async () => {
  const project = workspaceOn(FIRST);
  const { id } = await project.plan(everyKindOfChange);
  let point = 1;
  for (; txedit(project.root, ["apply", id], dieAt(point)).status === null; point++) {
    if (point % 2 === 0) txedit(project.root, ["log"], dieAt(point / 2));
    await status(project.workspace);
    expect(project.tree(), point).toEqual(BEFORE);
  }
  // All of the landing's fault points but its two store transactions.
  expect(point - 1).toBe(55);
  expect(project.tree()).toEqual(AFTER);
});

test.each(["SIGKILL", "SIGINT"])(
  "%s at random moments leaves the tree wholly before or wholly after",
  async (signal) => {
    const all = (text) =>
      Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`d${index % 5}/f${index}`, `${text} ${index}\n`]));
    const project = workspaceOn(all("old"));
    const { id } = await project.plan((tx) => tx.replaceAll("**", "old", "new"));
    const isWriting = () => fs.readdirSync(path.join(project.root, "d0")).some((name) => name.endsWith(".tmp"));
    let stopped = 0;
    for (const delay of fc.sample(fc.nat(60), { seed: 6, numRuns: 10 })) {
      const { child, done } = start(project.root, ["apply", id]);
      while (child.exitCode === null && !isWriting()) await pause(1);
      await pause(stopped === 0 ? 0 : delay);
      child.kill(signal);
      const { status: code } = await done;
      const { last } = await status(project.workspace);
      const landed = last?.kind === "apply";
      expect(project.tree()).toEqual(all(landed ? "new" : "old"));
      if (signal === "SIGINT" && code !== null) expect(code).toBe(landed ? 0 : 130);
      if (landed) await apply(project.workspace, last.undoId);
      else stopped++;
    }
    expect(stopped).toBeGreaterThan(0);
  },
);

test("eight processes that land on one file at once lose no edit", async () => {
  const root = makeTree({ f: numberedLines(90) });
  const lines = [10, 20, 30, 40, 50, 60, 70, 80];
  const plans = await Promise.all(
    lines.map((line) => start(root, ["--json", "-e", `tx.edit("f", "line ${line}", "edit ${line}")`]).done),
  );
  const results = await Promise.all(plans.map(({ stdout }) => start(root, ["apply", JSON.parse(stdout).id]).done));
  expect(results.map((result) => result.status)).toEqual(lines.map(() => 0));
  expect(readTree(root)).toEqual({ f: numberedLines(90).replace(/line ([1-8]0)/g, "edit $1") });
});

test("a live holder of the lock is waited for, with a message", async () => {
  const project = workspaceOn({ f: "1" });
  const { id } = await project.plan((tx) => tx.write("f", "2"));
  const { done } = await project.workspace.exclusively(async () => {
    const waiter = start(project.root, ["apply", id]);
    await expect.poll(() => waiter.seen.stderr, PATIENTLY).toContain("waiting for another txedit command");
    expect(project.tree().f).toBe("1");
    return waiter;
  });
  expect((await done).status).toBe(0);
  expect(project.tree().f).toBe("2");
});

test("--verify keeps a landing that passes, and reverts one that fails", () => {
  const root = makeTree({ f: "1" });
  const { id } = dryRun(root, 'tx.write("f", "2")');
  const { error, exit } = json(root, ["apply", id, "--verify", "seq 1000; echo saw $(cat f); exit 7"]);
  expect(exit).toBe(1);
  expect(error.code).toBe("VERIFY");
  expect(error.message).toEqual(expect.stringContaining("exited with 7"));
  expect(readTree(root).f).toBe("1");
  expect(error.output).toMatch(/^9\d\d\n[^]*saw 2\n$/);
  expect(json(root, ["apply", id, "--verify", "grep 2 f"]).applied).toBe(true);
  expect(readTree(root).f).toBe("2");
});

test("Ctrl-C during --verify stops the command and reverts", async () => {
  const [root, outside] = [makeTree({ f: "1" }), makeTree()];
  const { child, done } = start(root, [
    "--json",
    "--apply",
    "-e",
    'tx.write("f", "2")',
    "--verify",
    `echo started; touch ${outside}/ready; sleep 100`,
  ]);
  await expect.poll(() => readTree(outside), PATIENTLY).toEqual({ ready: "" });
  child.kill("SIGINT");
  const { status: code, stdout } = await done;
  expect(code).toBe(130);
  expect(JSON.parse(stdout).error).toMatchObject({ code: "VERIFY", output: "started\n" });
  expect(readTree(root).f).toBe("1");
});
