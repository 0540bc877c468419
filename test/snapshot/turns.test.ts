import fs from "node:fs";
import path from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { readEvent } from "../../src/agents/hooks/events.ts";
import { redo, undo } from "../../src/workspace/land/apply.ts";
import { log } from "../../src/workspace/history/inspect.ts";
import { beforeTool, beginTurn, endTurn } from "../../src/workspace/turns/turns.ts";
import { json, start, txedit } from "../support/command.ts";
import { makeTree, numberedLines, readTree, writeTree } from "../support/tree.ts";
import { hook, landWrites, project, until } from "./support.ts";

afterEach(() => vi.restoreAllMocks());

function agent(workspace, session) {
  const write = async (files, paths) => {
    await beforeTool(workspace, { session, paths });
    writeTree(workspace.project.root, files);
  };
  return {
    prompt: (message) => beginTurn(workspace, { session, message }),
    edit: (files) => write(files, Object.keys(files)),
    shell: (files) => write(files, []),
    stop: () => endTurn(workspace, { session }),
    async turn(files) {
      await this.prompt();
      await this.shell(files);
      return this.stop();
    },
  };
}

describe("overlapping sessions", () => {
  const text = numberedLines(160);
  async function two() {
    const { root, workspace } = project({ f: text });
    const [a, b] = [agent(workspace, "a"), agent(workspace, "b")];
    await a.prompt();
    await b.prompt();
    return { root, workspace, a, b, undoOf: (session) => undo(workspace, undefined, { session }) };
  }

  test.each([
    ["tool", false],
    ["tool", true],
    ["landing", false],
    ["landing", true],
  ])("each keeps its part of one file (by %s; a writes again: %s)", async (how, again) => {
    const { root, workspace, a, b, undoOf } = await two();
    await a.edit({ f: `A\n${text}` });
    await (how === "tool"
      ? b.edit({ f: `A\n${text}B\n` })
      : landWrites(workspace, { f: `A\n${text}B\n` }, { session: "b" }));
    if (again) await a.edit({ f: `A\nA2\n${text}B\n` });
    await a.stop();
    await b.stop();
    await undoOf("a");
    expect(readTree(root)).toEqual({ f: `${text}B\n` });
    await undoOf("b");
    expect(readTree(root)).toEqual({ f: text });
  });

  test("parts that cannot be told apart are skipped and named", async () => {
    const { root, workspace, a, b, undoOf } = await two();
    await a.edit({ own: "1" });
    await beforeTool(workspace, { session: "a", paths: ["f"] });
    await b.edit({ f: `A\n${text}B\n` });
    await a.stop();
    expect((await undoOf("a")).notes.join()).toMatch(/another session changed them: f/);
    expect(readTree(root)).toEqual({ f: `A\n${text}B\n` });
  });

  test("a shell edit is not the doing of a session that called no tool", async () => {
    const { root, a, b, undoOf } = await two();
    await b.shell({ "d/b": "b" });
    await b.stop();
    expect(await a.stop()).toMatchObject({ id: null, others: ["d/b"] });
    await undoOf("b");
    expect(readTree(root)).toEqual({ f: text });
  });
});

describe("what is said", () => {
  const tree = () => makeTree({ ".gitignore": "dist\n", "dist/x": "x", "sub/.git/HEAD": "h", "sub/a": "a" });
  const wrap = (root, line) => txedit(root, ["wrap", "--", "sh", "-c", line]).stderr;

  test.each([
    ["mv dist/x moved", /only copy.*: moved/],
    ["rm -rf sub", /NOT brought back.*: sub\/\.git/],
    ["mv sub sub2", /NOT brought back.*: sub\/\.git/],
  ])("by undo after %s", (line, note) => {
    const root = tree();
    wrap(root, line);
    const notes = json(root, ["undo"]).notes.join("\n");
    expect(notes).toMatch(note);
    expect(notes).not.toMatch(/named by no tool/);
  });

  test("by restore of a moved ignored folder", () => {
    const root = tree();
    json(root, ["snap"]);
    fs.renameSync(path.join(root, "dist"), path.join(root, "out"));
    const notes = json(root, ["restore"]).notes.join("\n");
    expect(notes).toMatch(/NOT brought back.*: dist\n.*only copy.*: out\/x/);
    expect(notes).not.toMatch(/left alone/);
  });

  test("by wrap of a mode and of an uncaptured file", () => {
    const root = tree();
    expect(wrap(root, "chmod 700 sub/a")).toMatch(/M sub\/a \(mode \d+ -> 700\)/);
    expect(wrap(root, "rm -r dist")).toMatch(/no captured file changed/);
  });

  test("by a conflict that overwrite cannot get past", () => {
    const root = tree();
    fs.symlinkSync("sub", path.join(root, "ln"));
    const { id } = json(root, ["snap"]);
    fs.unlinkSync(path.join(root, "ln"));
    writeTree(root, { "ln/q": "q" });
    expect(json(root, ["restore", id, "--keep-new"]).error.hint).toMatch(/skip(?!.*overwrite)/);
    expect(json(root, ["restore", id, "--keep-new", "--on-conflict=skip"]).ok).toBe(true);
  });
});

describe("undo", () => {
  test("reverts the last turn only, keeps later work, and prints the prompt", async () => {
    const { root, workspace } = project({ a: numberedLines(20) });
    const one = agent(workspace, "one");
    await one.turn({ first: "1" });
    await one.prompt("shout line 1");
    await one.edit({ a: numberedLines(20).replace("line 1\n", "LINE 1\n") });
    await one.shell({ made: "2" });
    await one.stop();
    fs.appendFileSync(path.join(root, "a"), "mine\n");
    const { notes } = await undo(workspace);
    expect(readTree(root)).toEqual({ a: `${numberedLines(20)}mine\n`, first: "1" });
    expect(notes.join("\n")).toMatch(/shout line 1\n.*named by no tool.*: made\n/);
  });

  test("skips and names another session's paths, even one named before the turn began", async () => {
    const { root, workspace } = project({ a: "0", b: "0", c: "0" });
    const [one, two] = [agent(workspace, "one"), agent(workspace, "two")];
    await beforeTool(workspace, { session: "two", paths: ["c"] });
    await one.prompt();
    writeTree(root, { c: "2" });
    await one.edit({ a: "1" });
    await two.edit({ b: "2" });
    await landWrites(workspace, { landed: "2" }, { session: "two" });
    expect((await one.stop()).others).toEqual(["b", "c", "landed"]);
    await two.stop();
    expect((await undo(workspace, undefined, { session: "one" })).notes.join()).toMatch(
      /another session.*b, c, landed/,
    );
    expect(readTree(root)).toEqual({ a: "0", b: "2", c: "2", landed: "2" });
    await undo(workspace);
    expect(readTree(root)).toEqual({ a: "0", b: "0", c: "0" });
  });

  test("walks back, though each undo happens inside a later turn", async () => {
    const { root, workspace } = project({ a: "0" });
    const one = agent(workspace, "one");
    for (const text of ["1", "2"]) await one.turn({ a: text });
    await one.prompt("take that back and try another way");
    await undo(workspace);
    await one.shell({ a: "3" });
    await one.stop();
    await undo(workspace);
    expect(readTree(root)).toEqual({ a: "1" });
    await one.prompt("and the one before");
    await undo(workspace);
    expect((await one.stop()).id).toBeNull();
    expect(readTree(root)).toEqual({ a: "0" });
    await expect(undo(workspace)).rejects.toMatchObject({ code: "NOT_FOUND" });
    await redo(workspace);
    expect(readTree(root)).toEqual({ a: "1" });
  });

  test("never deletes a file because .gitignore changed, and restores one that the turn began to ignore", async () => {
    const before = { ".gitignore": "data/\nsecret\n", "data/x": "x", secret: "s", "src/a": "1" };
    const { root, workspace } = project(before);
    await agent(workspace, "one").turn({ ".gitignore": "src\n", "src/a": "2" });
    await undo(workspace);
    expect(readTree(root)).toEqual(before);
  });

  test("says so when an ignored file vanished, which it cannot bring back", async () => {
    const { workspace } = project({ ".gitignore": "*.db\n", "data.db": "x" });
    expect(await agent(workspace, "one").turn({ "data.db": null, "new.db": "y" })).toMatchObject({
      id: null,
      unknown: ["data.db"],
      notes: [expect.stringContaining("data.db")],
    });
  });

  test("takes back ignored files that a tool or a landing named, and no others", async () => {
    const before = {
      ".gitignore": "out/\n*.log\n",
      "out/a": "0",
      "out/b": "0",
      "node_modules/p/i.js": "0",
      "x.log": "0",
    };
    const { root, workspace } = project(before);
    const one = agent(workspace, "one");
    await one.prompt();
    await one.edit({ "out/a": "1", "node_modules/p/i.js": "1" });
    await one.edit({ "out/a": "2", "out/new/n": "2" });
    await one.shell({ "out/b": "3" });
    await landWrites(workspace, { "x.log": "4" });
    await one.stop();
    await undo(workspace);
    expect(readTree(root)).toEqual({ ...before, "out/b": "3" });
  });
});

describe("turns that do not end as they should", () => {
  test("events that come twice and turns that change nothing add no steps", async () => {
    const { workspace } = project({ a: "0" });
    const one = agent(workspace, "one");
    for (const event of ["prompt", "prompt", "stop", "stop", "prompt"]) await one[event]();
    await one.shell({});
    await one.shell({ a: "1" });
    for (const event of ["stop", "stop", "prompt", "stop"]) await one[event]();
    expect((await log(workspace)).entries.map(({ kind }) => kind)).toEqual(["snapshot", "turn", "snapshot"]);
  });

  test("an interrupted turn does not take the turns that others had after it fell silent", async () => {
    const { root, workspace } = project({ a: "0" });
    const one = agent(workspace, "one");
    await one.shell({ a: "1" });
    await agent(workspace, "two").turn({ b: "2" });
    await one.prompt();
    await undo(workspace, undefined, { session: "one" });
    expect(readTree(root)).toEqual({ a: "0", b: "2" });
  });

  test("a turn abandoned for days does not take what a person did meanwhile", async () => {
    const { root, workspace } = project({ a: "0" });
    await agent(workspace, "one").edit({ a: "1" });
    vi.spyOn(Date, "now").mockReturnValue(Date.now() + 13 * 3600_000);
    writeTree(root, { mine: "m" });
    await undo(workspace);
    expect(readTree(root)).toEqual({ a: "0", mine: "m" });
  });
});

describe("hook", () => {
  const patch = "*** Begin Patch\n*** Update File: out/a\n@@\n-0\n+1\n*** End Patch\n";
  test.each([
    [
      "claude",
      "UserPromptSubmit",
      (root) => ({ hook_event_name: "PreToolUse", tool_name: "Edit", tool_input: { file_path: `${root}/out/a` } }),
      "Stop",
    ],
    [
      "codex",
      "UserPromptSubmit",
      () => ({ hook_event_name: "PreToolUse", tool_name: "apply_patch", tool_input: { command: patch } }),
      "Stop",
    ],
    [
      "gemini",
      "BeforeAgent",
      () => ({ hook_event_name: "BeforeTool", tool_name: "replace", tool_input: { file_path: "out/a" } }),
      "AfterAgent",
    ],
    [
      "cursor",
      "beforeSubmitPrompt",
      () => ({ hook_event_name: "preToolUse", tool_name: "Write", tool_input: { file_path: "out/a" } }),
      "stop",
    ],
  ])("%s records a turn", async (name, prompt, tool, stop) => {
    const { root, workspace } = project({ ".gitignore": "out\n", "out/a": "0\n" });
    const common =
      name === "cursor" ? { conversation_id: "s1", workspace_roots: [root] } : { session_id: "s1", cwd: root };
    hook(process.env.HOME, name, { ...common, hook_event_name: prompt, prompt: "do it" });
    hook(process.env.HOME, name, { ...common, ...tool(root) });
    writeTree(root, { "out/a": "1\n" });
    hook(process.env.HOME, name, { ...common, hook_event_name: stop });
    expect((await log(workspace)).entries[1]).toMatchObject({
      kind: "turn",
      session: "s1",
      message: "do it",
      paths: ["out/a"],
      turn: { unclaimed: [] },
    });
  });

  test("reading tools need nothing, unknown tools claim nothing, and a patch in a shell claims its files", () => {
    const request = (tool_name, tool_input) =>
      readEvent(JSON.stringify({ hook_event_name: "PreToolUse", tool_name, tool_input }), "/p").request;
    expect(request("Read", { file_path: "a" })).toBeUndefined();
    expect(request("mcp__db__query", { path: "a" }).paths).toEqual([]);
    expect(request("Bash", { command: `cd sub && apply_patch <<'EOF'\n${patch}EOF` }).paths).toEqual(["/p/sub/out/a"]);
  });

  test("is silent on bad input, flags and settings, and status and doctor tell", () => {
    const root = makeTree({ "txedit.json": "{ oops" });
    const input = '{"hook_event_name":"UserPromptSubmit"}';
    for (const [args, text] of [
      [["claude"], "\xff{"],
      [["claude", "--nope"], input],
      [["vim"], input],
      [["claude", "--json"], input],
    ]) {
      expect(txedit(root, ["hook", ...args], { input: text })).toMatchObject({ status: 0, stdout: "", stderr: "" });
    }
    writeTree(root, { "txedit.json": "{}" });
    expect(
      json(root, ["status"])
        .hookFailures.map(({ message }) => message)
        .join("\n"),
    ).toMatch(/txedit.json.*\n.*"vim"\n.*--nope\n.*not JSON/);
    expect(txedit(root, ["doctor"])).toMatchObject({ status: 0, stdout: expect.stringContaining("claude failed") });
  });

  test("skips a tree past the limits with one warning, until the settings allow it", () => {
    const root = makeTree({ "txedit.json": '{ "snapshot": { "maxFiles": 1 } }', a: "" });
    const prompt = () => hook(root, "claude", { hook_event_name: "UserPromptSubmit" });
    for (let round = 0; round < 2; round++) prompt();
    expect(json(root, ["status"])).toMatchObject({ hookFailures: [{ code: "LIMIT", times: 1 }], openTurns: [] });
    writeTree(root, { "txedit.json": "{}" });
    prompt();
    expect(json(root, ["status"]).openTurns).toHaveLength(1);
  });
});

describe("wrap", () => {
  test("passes input, output and the exit code through, and records one turn", async () => {
    const { root, workspace } = project({ a: "0" });
    expect(
      txedit(root, ["wrap", "--", "sh", "-c", 'cat > a; test -n "$TXEDIT_SESSION" && echo --json; exit 7'], {
        input: "1",
      }),
    ).toMatchObject({ status: 7, stdout: "--json\n" });
    expect(json(root, ["wrap", "--", "no-such-program"])).toMatchObject({ exit: 127, error: { code: "NOT_FOUND" } });
    expect(readTree(root)).toEqual({ a: "1" });
    await undo(workspace);
    expect(readTree(root)).toEqual({ a: "0" });
  });

  test("snapshots a long command when it rests, goes on after an undo, and passes a signal on", async () => {
    const { root, workspace } = project({ a: "0" });
    const { child, done } = start(root, [
      "wrap",
      "--quiet-ms",
      "50",
      "--",
      "sh",
      "-c",
      "trap 'echo 2 > b; exit 9' TERM; echo 1 > a; while :; do sleep 0.1; done",
    ]);
    await until(async () =>
      (await log(workspace)).entries.some(({ kind, parent }) => kind === "snapshot" && parent !== null),
    ).catch((error) => (child.kill(), Promise.reject(error)));
    await undo(workspace).finally(() => child.kill("SIGTERM"));
    expect((await done).status).toBe(9);
    expect(readTree(root)).toEqual({ a: "0", b: "2\n" });
    await undo(workspace);
    expect(readTree(root)).toEqual({ a: "0" });
  });
});
