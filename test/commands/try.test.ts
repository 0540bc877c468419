import { expect, test } from "vitest";
import { open } from "../../src/library.ts";
import { until } from "../snapshot/support.ts";
import { start, txedit } from "../support/command.ts";
import { makeTree, numberedLines, readTree, writeTree } from "../support/tree.ts";
import { at, inBothModes } from "./support.ts";

const project = (files) => makeTree({ "txedit.json": "{}", ...files });
const pause = (flags, name) => `touch ${flags}/${name}; while [ ! -e ${flags}/go ]; do sleep 0.02; done`;

test("the command's streams and exit code pass through, and its writes are dropped", () => {
  const root = project({ a: "disk" });
  const id = at(root).plan({ a: "plan" });
  const { status, stdout, stderr } = txedit(root, ["try", id, "--", "sh", "-c", "cat a -; echo no >&2; rm a; exit 7"], {
    input: "!",
  });
  expect(status).toBe(7);
  expect(stdout).toBe("plan!");
  expect(stderr).toMatch(/^no\n[^]*exited with 7\n$/);
  expect(at(root).try(id, "cat a").output).toBe("plan");
});

test("a plan is tried as it would land now, and a moment as it was, with today's ignored files", () => {
  const root = project({ a: numberedLines(9) });
  const tx = at(root);
  const moment = tx.run("snap").id;
  const id = tx.plan({ a: `${numberedLines(9)}planned\n` });
  writeTree(root, { a: `top\n${numberedLines(9)}`, later: "", "node_modules/x": "" });
  expect(tx.try(id, "sed -n '1p;$p' a").output).toBe("top\nplanned\n");
  expect(tx.try(moment, "head -1 a; ls").output).toBe("line 1\na\nnode_modules\ntxedit.json\n");
  const { undoId } = tx.run("apply", id);
  expect(tx.try(undoId, "tail -1 a").output).toBe("line 9\n");
});

test("a plan keeps its last try, which is stale while the disk differs", () => {
  const root = project({ b: "1" });
  const tx = at(root);
  const id = tx.plan({ a: "plan" });
  tx.try(id, "true");
  tx.try(id, "echo broke; exit 2");
  expect(tx.run("show", id).step.lastTry).toMatchObject({
    passed: false,
    exitCode: 2,
    output: "broke\n",
    stale: false,
  });
  writeTree(root, { b: "2" });
  expect(txedit(root, ["status"]).stdout).toMatch(/tried .*exited with 2 at .*stale/);
  writeTree(root, { b: "1" });
  expect(txedit(root, ["show", id]).stdout).toMatch(/tried: .*exited with 2 at [\d: -]+\n/);
  const mended = tx.run("--on", id, "-e", 'tx.write("a", "mended")').id;
  expect(tx.run("show", mended).step.lastTry).toBeUndefined();
});

inBothModes((at) => {
  test("two tries at once see their own plans, and a landing meanwhile neither waits nor is blamed on them", async () => {
    const root = project({ a: "disk" });
    const flags = makeTree();
    const tx = at(root);
    const runs = ["one", "two"].map((word) =>
      start(root, ["try", "--json", tx.plan({ a: word }), "--", "sh", "-c", `${pause(flags, word)}; cat a`], {
        env: tx.env,
      }),
    );
    await until(() => Object.keys(readTree(flags)).length === 2);
    expect(tx.run("--apply", "-e", 'tx.write("b", "")').applied).toBe(true);
    tx.run("gc");
    writeTree(flags, { go: "" });
    const results = await Promise.all(runs.map(async ({ done }) => JSON.parse((await done).stdout)));
    expect(results).toMatchObject([
      { output: "one", findings: [] },
      { output: "two", findings: [] },
    ]);
  });

  test("a signal reaches the command as itself", async () => {
    const root = project();
    const flags = makeTree();
    const tx = at(root);
    const line = `trap 'echo hung up; exit' HUP; ${pause(flags, "ready")}`;
    const { child, done } = start(root, ["try", tx.plan({ a: "" }), "--", "sh", "-c", line], { env: tx.env });
    await until(() => readTree(flags).ready === "");
    child.kill("SIGHUP");
    expect(await done).toMatchObject({ status: 130, stdout: "hung up\n" });
  });

  test("--check lands only on a pass, and the project never holds what fails", () => {
    const root = project({ a: "good" });
    const tx = at(root);
    const { error } = tx.run("--apply", "--check", "cat a; grep -q good a", "-e", 'tx.write("a", "bad")');
    expect(error).toMatchObject({ code: "VERIFY", output: "bad", script: expect.any(String) });
    expect(tx.run("log").entries.filter(({ undoId }) => undoId)).toEqual([]);
    expect(tx.run("apply", error.id, "--check", "false").error.id).toBe(error.id);
    expect(tx.exec("echo good > a", "--on", error.id, "--apply", "--check", "grep good a").applied).toBe(true);
    expect(tx.run("status").pending).toEqual([]);
    expect(tx.run("undo", "--check", "test -s a").applied).toBe(true);
  });
});

test("--check on a dry run tries the plan and writes nothing", () => {
  const root = project();
  const tx = at(root);
  const { id, notes } = tx.run("--check", "test -e a", "-e", 'tx.write("a", "")');
  expect(notes).toContain("checked: test -e a");
  expect(tx.run("apply", id, "--dry-run", "--check", "false").error.code).toBe("VERIFY");
  expect(readTree(root).a).toBeUndefined();
});

test("--check does not land a merge that it has not tried", async () => {
  const root = project({ a: numberedLines(9) });
  const flags = makeTree();
  const id = at(root).plan({ a: `${numberedLines(9)}planned\n` });
  const { done } = start(root, ["apply", id, "--json", "--check", pause(flags, "ready")]);
  await until(() => readTree(flags).ready === "");
  writeTree(root, { a: `top\n${numberedLines(9)}` });
  writeTree(flags, { go: "" });
  expect(JSON.parse((await done).stdout).error.code).toBe("CONFLICT");
  expect(readTree(root).a).not.toContain("planned");
});

test("--verify has a timeout, drops colours, saves the script, and its plan lands later as a landing", () => {
  const tx = at(project());
  const { error } = tx.run(
    "--apply",
    "--timeout",
    "1",
    "--verify",
    "printf '\\033[1mslow'; sleep 99",
    "-e",
    'tx.write("a", "")',
  );
  expect(error).toMatchObject({ code: "VERIFY", output: "slow", script: expect.any(String) });
  tx.run("apply", error.id);
  expect(tx.run("log").entries[0]).toMatchObject({ kind: "apply", message: null });
});

/** Twelve landings, each of which writes its number. */
async function counted() {
  const root = project({ n: "0" });
  const tx = open(root);
  const good = (await tx.snapshot()).id;
  const ids = [good];
  for (let n = 1; n <= 12; n++)
    ids.push((await tx.edit((t) => t.write("n", `${n}`), { apply: true, message: `step ${n}` })).id);
  return { root, tx, good, ids };
}

test("bisect names the first step that fails, with its message and its undo", async () => {
  const { root, tx, good, ids } = await counted();
  for (const first of [1, 7, 12]) {
    const { step, runs } = await tx.bisect(good, `test $(cat n) -lt ${first}`);
    expect(step.id).toBe(ids[first]);
    expect(runs).toBeLessThanOrEqual(6);
  }
  const { stdout } = txedit(root, ["bisect", ids[2], ids[9], "--", "sh", "-c", "test $(cat n) -lt 5"]);
  expect(stdout).toMatch(new RegExp(`${ids[5]} "step 5" .*txedit undo ${ids[5]}\\)\n$`));
});

test("bisect skips on 125, and refuses ends that are not as claimed", async () => {
  const { tx, good, ids } = await counted();
  const { step, skipped } = await tx.bisect(good, "grep -qx 6 n && exit 125; test $(cat n) -lt 6");
  expect(step.id).toBe(ids[7]);
  expect(skipped).toEqual([ids[6]]);
  await expect(tx.bisect(good, "true")).rejects.toMatchObject({ code: "COMMAND" });
  await expect(tx.bisect(good, "false")).rejects.toMatchObject({ code: "COMMAND" });
  await expect(tx.bisect(ids[3], "false", { bad: good })).rejects.toMatchObject({ code: "USAGE" });
});

test("bisect blames a turn for what happened inside it, and no step for a change by hand", async () => {
  const root = project({ a: "" });
  const tx = open(root);
  const good = (await tx.snapshot()).id;
  await tx.beginTurn({ message: "the prompt" });
  writeTree(root, { broken: "" });
  await tx.beforeTool({ paths: [] });
  writeTree(root, { a: "1" });
  await tx.endTurn();
  writeTree(root, { byHand: "" });
  expect((await tx.bisect(good, "test ! -e broken")).step).toMatchObject({ kind: "turn", message: "the prompt" });
  expect((await tx.bisect(good, "test ! -e byHand")).undo).toMatch(/^txedit restore/);
});

test.each(["before", "after"])("bisect does not blame a landing for a change by hand just %s it", async (when) => {
  const root = project({ a: "good\n", b: "1\n" });
  const tx = open(root);
  const good = (await tx.snapshot()).id;
  if (when === "before") writeTree(root, { a: "bad\n" });
  await tx.edit((edit) => edit.write("b", "2\n"), { apply: true });
  if (when === "after") writeTree(root, { a: "bad\n" });
  const { step, notes } = await tx.bisect(good, "grep -q good a");
  expect(step.kind).toBe("snapshot");
  expect(notes).toContainEqual(expect.stringContaining("no step made that change"));
});

test("with no snapshot, check --fix mends what the last landing damaged", async () => {
  const root = project({ "a.txt": "a\r\nb\r\n" });
  const tx = open(root);
  await tx.exec("sed -i 's/\\r//; s/b/c/' a.txt", { apply: true });
  await tx.fixDamage(undefined, { apply: true });
  expect(readTree(root)["a.txt"]).toBe("a\r\nc\r\n");
});
