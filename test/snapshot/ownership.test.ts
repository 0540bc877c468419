import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { log, status } from "../../src/workspace/history/inspect.ts";
import { diff, fileAt, snap } from "../../src/workspace/history/snapshots.ts";
import { apply, redo, undo } from "../../src/workspace/land/apply.ts";
import { restore } from "../../src/workspace/land/restore.ts";
import { beginTurn } from "../../src/workspace/turns/turns.ts";
import { json, start, txedit } from "../support/command.ts";
import { makeTree, numberedLines, readTree, writeTree } from "../support/tree.ts";
import { failure, workspaceOn } from "../support/workspace.ts";
import { hookedAgent, landWrites, project, until } from "./support.ts";

const text = numberedLines(40);
const git = (root, ...args) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.invalid", ...args], {
    cwd: root,
    stdio: "pipe",
  });
const found = ({ findings }) =>
  findings.filter(({ code }) => code !== "unchecked").map(({ code, path: file }) => `${code} ${file}`);

function setUp(files) {
  const { root, workspace } = project(files);
  return { root, workspace, agent: hookedAgent(workspace, "s"), person: (more) => writeTree(root, more) };
}

describe("tool windows", () => {
  test("what a person does between tools stays and is named, and --all takes it too", async () => {
    const { root, workspace, agent, person } = setUp({ a: "0", b: "0", mine: "0" });
    await agent.prompt();
    await agent.shell({ a: "1" });
    person({ mine: "typed", notes: "new" });
    await agent.edit({ b: "1" });
    await agent.stop();
    expect(found(await undo(workspace))).toEqual(expect.arrayContaining(["not-ours mine", "not-ours notes"]));
    expect(readTree(root)).toEqual({ a: "0", b: "0", mine: "typed", notes: "new" });
    await redo(workspace);
    await undo(workspace, undefined, { all: true });
    expect(readTree(root)).toEqual({ a: "0", b: "0", mine: "0" });
  });

  test("a person's lines in a file that the agent edited stay, until --all is asked for by id", async () => {
    const { root, workspace, agent, person } = setUp({ f: text });
    await agent.prompt();
    await agent.edit({ f: `A\n${text}` });
    person({ f: `A\n${text}mine\n` });
    await agent.edit({ f: `A\nB\n${text}mine\n` });
    const { id } = await agent.stop();
    await undo(workspace);
    expect(readTree(root).f).toBe(`${text}mine\n`);
    await undo(workspace, id, { all: true });
    expect(readTree(root).f).toBe(text);
  });

  test("a skipped file names the session that has it", async () => {
    const { workspace, agent } = setUp({ a: "0", b: "0" });
    const other = hookedAgent(workspace, "other");
    await agent.prompt();
    await other.prompt();
    await agent.edit({ a: "1" });
    await other.shell({ b: "1" });
    await other.stop();
    await agent.stop();
    expect((await undo(workspace)).notes.join("\n")).toMatch(
      /another session changed them: b \(session other has them/,
    );
  });

  test("a command that fails ends at the next tool, and a parallel one at its own end", async () => {
    const { root, workspace, agent, person } = setUp({});
    await agent.prompt();
    await agent.before({ key: "failed" });
    person({ byFailed: "1" });
    await agent.before({ key: "slow" });
    await agent.edit({ named: "1" });
    person({ bySlow: "1" });
    await agent.after({ key: "slow" });
    person({ mine: "1" });
    await agent.stop();
    await undo(workspace);
    expect(readTree(root)).toEqual({ mine: "1" });
  });

  test("a background command runs until the stop", async () => {
    const { root, workspace, agent, person } = setUp({ a: "0" });
    await agent.prompt();
    await agent.shell({}, { background: true });
    person({ built: "1" });
    await agent.stop();
    await undo(workspace);
    expect(readTree(root)).toEqual({ a: "0" });
  });

  test("a landing from a terminal, while no tool runs, is not the agent's", async () => {
    const { root, workspace, agent } = setUp({ a: "0" });
    await agent.prompt();
    await agent.edit({ a: "1" });
    await landWrites(workspace, { mine: "1" });
    await agent.stop();
    await undo(workspace, undefined, { session: "s" });
    expect(readTree(root)).toEqual({ a: "0", mine: "1" });
  });

  test("a tool that names its file takes no snapshot, and an ignored or new file is covered", async () => {
    const before = { ".gitignore": "*.log\n", "x.log": "0", a: "0" };
    const { root, workspace, agent } = setUp(before);
    await agent.prompt();
    await agent.edit({ a: "1", "d/e/new": "1", "new.log": "1" });
    expect((await log(workspace)).entries).toHaveLength(1);
    await agent.edit({ "x.log": "1" });
    await agent.stop();
    await undo(workspace);
    expect(readTree(root)).toEqual(before);
  });
});

describe("the ends of a turn", () => {
  test("after a command that never reported its end, undo stops and --all goes on", async () => {
    const { root, workspace, agent, person } = setUp({ a: "0", b: "0" });
    const older = await agent.turn({ b: "good" });
    await agent.prompt();
    await agent.before({ key: "interrupted" });
    person({ a: "whose?" });
    const error = await failure(undo(workspace));
    expect(error.message).toMatch(/cannot be told from anyone else's: a/);
    expect(error.hint).toContain(`txedit undo ${older.id}`);
    await undo(workspace, undefined, { all: true });
    expect(readTree(root)).toEqual({ a: "0", b: "good" });
  });

  test.each(["before the stop", "after the stop"])("a system's prompt %s does not split the turn", async (when) => {
    const { root, workspace, agent, person } = setUp({ a: "0", b: "0" });
    await agent.prompt("the person's");
    await agent.shell({ a: "1" });
    if (when === "after the stop") await agent.stop();
    person({ mine: "1" });
    await agent.prompt("a task has finished", { continues: true });
    await agent.shell({ b: "1" });
    await agent.stop();
    expect((await undo(workspace)).notes[0]).toContain("the person's");
    expect(readTree(root)).toEqual({ a: "0", b: "0", mine: "1" });
  });

  test("a dry run closes nothing, and its plan lands as that turn's undo", async () => {
    const { root, workspace, agent } = setUp({ a: "0" });
    await agent.prompt();
    await agent.edit({ a: "1" });
    const plan = await undo(workspace, undefined, { dryRun: true });
    expect((await status(workspace)).openTurns).toHaveLength(1);
    await apply(workspace, plan.id);
    expect(readTree(root)).toEqual({ a: "0" });
    expect((await log(workspace)).entries.find(({ kind }) => kind === "turn").state).toBe("undone");
  });
});

describe("never the wrong step", () => {
  const FILES = { ".gitignore": "*.db\ndata/\n", "txedit.json": '{ "snapshot": { "maxFileBytes": 99 } }', a: "0" };
  test.each([
    ["removes an ignored file", { "dev.db": null }, "dev.db"],
    ["overwrites an ignored file", { "dev.db": "other" }, "dev.db"],
    ["overwrites a file in an ignored folder", { "data/deep/x": "other" }, "data"],
    ["overwrites an oversized file", { big: "y".repeat(100) }, "big"],
    ["removes .git", { ".git": null }, ".git"],
  ])("undo stops at a turn that only %s", async (_, writes, name) => {
    const { root, workspace, agent } = setUp({ ...FILES, "dev.db": "rows", "data/deep/x": "x", big: "x".repeat(100) });
    git(root, "init", "-q");
    const older = await agent.turn({ a: "good" });
    await agent.prompt();
    await agent.before({});
    await sleep(30);
    writeTree(root, writes);
    await agent.after({});
    await agent.stop();
    const error = await failure(undo(workspace));
    expect(error.message).toContain(`cannot be taken back: ${name}`);
    expect(error.details.id).toBe(older.id);
    expect(readTree(root).a).toBe("good");
  });

  test("undo stops when hooks have failed since, and walks on once the user has gone past that", async () => {
    const { root, workspace, agent } = setUp({ a: "0" });
    await agent.turn({ a: "1" });
    const second = await agent.turn({ a: "2" });
    txedit(root, ["hook", "claude"], { input: "{" });
    expect((await failure(undo(workspace))).message).toMatch(/may not be recorded.*not JSON/);
    await undo(workspace, second.id);
    await undo(workspace);
    expect(readTree(root)).toEqual({ a: "0" });
  });

  test.each([false, true])("what watch recorded comes first (with hooks in use: %s)", async (hasTurns) => {
    const { root, workspace, agent, person } = setUp({ a: "0", b: "0" });
    await (hasTurns ? agent.turn({ a: "good" }) : landWrites(workspace, { a: "good" }));
    const watcher = start(root, ["watch", "--quiet-ms", "30"]);
    await until(() => watcher.seen.stderr.includes("watching"));
    person({ b: "wrecked" });
    watcher.child.kill();
    await watcher.done;
    const id = hasTurns ? /txedit undo (\w+)/.exec((await failure(undo(workspace))).hint)[1] : undefined;
    await undo(workspace, id);
    expect(readTree(root)).toEqual({ a: "good", b: "0" });
    await undo(workspace);
    expect(readTree(root)).toEqual({ a: "0", b: "0" });
  });
});

describe("when it is needed most", () => {
  const wrap = (root, line) => txedit(root, ["wrap", "--", "sh", "-c", line]);

  test("after a turn that broke txedit.json", () => {
    const root = makeTree({ "txedit.json": "{}", a: "0" });
    wrap(root, "echo 1 > a; echo '{ oops' > txedit.json");
    expect(json(root, ["-e", "1"]).error.code).toBe("USAGE");
    expect(json(root, ["gc"]).error.code).toBe("USAGE");
    json(root, ["undo"]);
    expect(readTree(root)).toEqual({ "txedit.json": "{}", a: "0" });
  });

  test("after a turn that pushed the tree past a limit", () => {
    const root = makeTree({ "txedit.json": '{ "snapshot": { "maxFiles": 5 } }', a: "0" });
    wrap(root, "echo 1 > a; mkdir data; for i in 1 2 3 4 5 6 7 8; do echo $i > data/$i; done");
    expect(found(json(root, ["undo"]))).toContain("not-captured data");
    expect(readTree(root).a).toBe("0");
  });
});

describe("git", () => {
  function repository() {
    const made = setUp({ a: "0" });
    for (const line of ["init -qb main", "add .", "commit -qm first"]) git(made.root, ...line.split(" "));
    return made;
  }

  test("undo and restore say that HEAD is not put back", async () => {
    const { root, workspace, agent } = repository();
    const { id } = await snap(workspace);
    await agent.turn({ a: "1" });
    expect(found(await undo(workspace, undefined, { dryRun: true }))).not.toContain("git-state .");
    git(root, "checkout", "-qb", "topic");
    const said = /branch main .* branch topic .* not put back/;
    expect((await restore(workspace, id, { dryRun: true })).notes.join("\n")).toMatch(said);
    let early;
    await undo(workspace, undefined, { beforeWriting: (notes) => (early = { notes, a: readTree(root).a }) });
    expect(early.notes.join("\n")).toMatch(said);
    expect(early.a).toBe("1");
  });

  test("a hook's event goes to the worktree that it happens in, or whose file it names", () => {
    const { root } = repository();
    git(root, "worktree", "add", "-q", ".claude/worktrees/w");
    const inner = path.join(root, ".claude/worktrees/w");
    const send = (hook_event_name, cwd, more) =>
      txedit(root, ["hook", "claude", "--all-tools"], {
        input: JSON.stringify({ hook_event_name, session_id: "s", cwd, ...more }),
        env: { CLAUDE_PROJECT_DIR: root },
      });
    send("UserPromptSubmit", root);
    for (const [cwd, file, tool_name] of [
      [root, "named", "Write"],
      [inner, "byShell", "Bash"],
    ]) {
      const call = { tool_name, tool_input: tool_name === "Write" ? { file_path: path.join(inner, file) } : {} };
      send("PreToolUse", cwd, call);
      fs.writeFileSync(path.join(inner, file), "1");
      send("PostToolUse", cwd, call);
    }
    send("Stop", inner);
    expect(json(root, ["status"]).openTurns).toEqual([]);
    json(inner, ["undo"]);
    expect(readTree(inner)).toEqual({ a: "0" });
  });
});

describe("a moment is what the disk held", () => {
  test.each([true, false])("around a landing (with an earlier snapshot: %s)", async (hasSnapshot) => {
    const { root, workspace, person } = setUp({ a: "0", b: "0", early: "0", late: "0", quiet: "0" });
    if (hasSnapshot) await snap(workspace);
    person({ early: "before the landing", notes: "before the landing" });
    await sleep(30);
    const { id } = await landWrites(workspace, { a: "1" });
    await sleep(30);
    person({ late: "after the landing" });
    await landWrites(workspace, { b: "1" });
    expect((await fileAt(workspace, id, "early")).toString()).toBe("before the landing");
    expect((await failure(fileAt(workspace, id, "late"))).message).toContain("no snapshot was taken");
    expect((await diff(workspace, id)).files.map((file) => file.path)).toEqual(["b"]);
    expect(found(await restore(workspace, id))).toEqual(["not-captured late"]);
    expect(readTree(root)).toEqual({
      a: "1",
      b: "0",
      early: "before the landing",
      notes: "before the landing",
      late: "after the landing",
      quiet: "0",
    });
  });

  test("the first snapshot bears witness for the landings before it", async () => {
    const { root, workspace, agent, person } = setUp({ a: "0", mine: "0", x: "0" });
    await sleep(30);
    const { id } = await landWrites(workspace, { a: "1" });
    await sleep(30);
    person({ mine: "later" });
    await agent.turn({ x: "1" });
    await restore(workspace, id);
    expect(readTree(root)).toEqual({ a: "1", mine: "later", x: "0" });
  });

  test("a plan whose landing was undone waits again", async () => {
    const { workspace, plan } = workspaceOn({ a: "0" });
    const { id } = await plan((tx) => tx.write("a", "1"));
    await apply(workspace, id);
    expect((await status(workspace)).pending).toEqual([]);
    await undo(workspace);
    expect((await status(workspace)).pending.map((entry) => entry.id)).toEqual([id]);
  });
});

test("after two turns that were both broken off, undo takes the newer", async () => {
  const { workspace, write, tree } = workspaceOn({ "txedit.json": "{}" });
  for (const name of ["first", "second"]) {
    await beginTurn(workspace, { session: "s" });
    write({ [name]: "x\n" });
  }
  await undo(workspace);
  expect(tree()).toEqual({ "txedit.json": "{}", first: "x\n" });
});
