import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { connect } from "../mcp/support.ts";
import { json, land } from "../support/command.ts";
import { makeTree, readTree, writeTree } from "../support/tree.ts";

const REPOSITORY = { ".git/HEAD": "ref: refs/heads/main\n" };
const rootOf = (folder) => json(folder, ["status"]).root;

describe("a .git above the current folder", () => {
  test.each([
    ["a repository", REPOSITORY, ""],
    ["a worktree's pointer", { ".git": "gitdir: /elsewhere\n" }, ""],
    ["an empty folder", { ".git": { folder: true } }, "sub"],
    ["an empty file", { ".git": "" }, "sub"],
  ])("%s", (_, marker, root) => {
    const top = makeTree({ ...marker, sub: { folder: true } });
    expect(rootOf(path.join(top, "sub"))).toBe(path.join(top, root));
  });

  test("an empty one marks the current folder, and from then on those below it", () => {
    const inner = path.join(makeTree({ ...REPOSITORY, "in/.git": { folder: true }, "in/sub/a": "" }), "in");
    expect(rootOf(inner)).toBe(inner);
    expect(rootOf(path.join(inner, "sub"))).toBe(inner);
  });
});

describe.each([
  ["adds txedit.json here", { ...REPOSITORY }, 'tx.write("txedit.json", "{}")'],
  ["adds txedit.json above", { ...REPOSITORY }, 'tx.write("../txedit.json", "{}")'],
  ["removes txedit.json here", { ...REPOSITORY, "a/b/txedit.json": "{}" }, 'tx.remove("txedit.json")'],
  ["removes the only marker", { "txedit.json": "{}" }, 'tx.remove("../../txedit.json")'],
])("a landing that %s", (_, files, move) => {
  const script = `${move}; tx.write("f", "new")`;
  const project = () => {
    const top = makeTree({ ...files, "a/b/f": "old" });
    return { top, cwd: path.join(top, "a/b"), first: readTree(top) };
  };

  test("is shown and taken back by its undo id", () => {
    const { top, cwd, first } = project();
    const { undoId } = land(cwd, script);
    expect(json(cwd, ["show", undoId]).diff).toContain("+old");
    expect(json(cwd, ["apply", undoId]).exit).toBe(0);
    expect(readTree(top)).toEqual(first);
  });

  test("takes its turn in plain undos and redos", () => {
    const { top, cwd } = project();
    const trees = ['tx.write("f", "before")', script, 'tx.write("f", "after")'].map((step) => {
      const tree = readTree(top);
      land(cwd, step);
      return tree;
    });
    const last = readTree(top);
    for (const tree of trees.toReversed()) {
      json(cwd, ["undo"]);
      expect(readTree(top)).toEqual(tree);
    }
    for (const _ of trees) json(cwd, ["redo"]);
    expect(readTree(top)).toEqual(last);
  });

  test("is taken back over MCP", async () => {
    const { top, cwd, first } = project();
    const { call } = await connect(cwd);
    const { undoId } = await call("run", { script, apply: true });
    await call("undo", { id: undoId });
    expect(readTree(top)).toEqual(first);
    await call("redo");
    expect(readTree(cwd).f).toBe("new");
    await call("undo");
    expect(readTree(top)).toEqual(first);
  });
});

test("a nested project reaches no other step of the project around it, and does not need its store", () => {
  const top = makeTree({ ...REPOSITORY, "in/txedit.json": "{}" });
  const inner = path.join(top, "in");
  const { undoId } = land(top, 'tx.write("in/txedit.json", "{ }")');
  expect(json(inner, ["apply", undoId]).error.code).toBe("UNKNOWN_ID");
  expect(json(inner, ["undo"]).error.code).toBe("NOT_FOUND");
  land(inner, 'tx.write("f", "")');
  writeTree(top, { ".txedit/store.db": "no database".repeat(100) });
  expect(json(inner, ["undo"]).applied).toBe(true);
});

describe("on a simulated disk that ignores case", () => {
  const preload = fileURLToPath(new URL("../land/ignore-case.cjs", import.meta.url));
  const at = (top, spelling, ...args) =>
    json(top, ["-C", path.join(top, spelling), ...args], {
      env: { NODE_OPTIONS: `--require ${JSON.stringify(preload)}`, IGNORE_CASE_BELOW: top },
    });

  test("every spelling of a root has one history", () => {
    const top = makeTree({ "App/txedit.json": "{}" });
    const { undoId } = at(top, "app", "--apply", "-e", 'tx.write("f", "")');
    expect(at(top, "APP", "apply", undoId).applied).toBe(true);
    expect(readTree(top)).toEqual({ "App/txedit.json": "{}" });
  });

  test.each([
    ["Work/aPP", ["Work/App", "WORK/app"]],
    ["wORK/App", ["wORK/App", "Work/App"]],
  ])("a store named after %s is found", (old, spellings) => {
    const top = makeTree({ [`${old}/txedit.json`]: "{}" });
    const { id } = land(path.join(top, old), 'tx.write("f", "")');
    fs.rmSync(path.join(top, path.dirname(old)), { recursive: true });
    writeTree(top, { "Work/App/txedit.json": "{}" });
    for (const spelling of spellings) expect(at(top, spelling, "log").entries[0].id).toBe(id);
  });
});

test("where case counts, two spellings are two projects", () => {
  const top = makeTree({ "app/txedit.json": "{}", "App/txedit.json": "{}" });
  land(path.join(top, "app"), 'tx.write("f", "")');
  expect(json(path.join(top, "App"), ["log"]).entries).toEqual([]);
});
