import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { isLinkedWorktree } from "../../src/tree/git-folder.ts";
import { gitStateOf } from "../../src/tree/git-state.ts";
import { committed, git } from "../support/git.ts";
import { makeTree, writeTree } from "../support/tree.ts";

function expectAsGit(folder) {
  const branch = git(folder, "branch", "--show-current") || null;
  expect(gitStateOf(folder)).toEqual({ head: git(folder, "rev-parse", "HEAD"), branch });
}

function commit(root, files) {
  git(writeTree(root, files), "add", "-A");
  git(root, "commit", "-qm", "more");
}

test.each(["sha1", "sha256"])("loose, packed and detached heads agree with git, in %s", (format) => {
  const root = committed({ "d/a": "1" }, `--object-format=${format}`);
  expectAsGit(path.join(root, "d"));
  git(root, "checkout", "-qb", "topic/main");
  commit(root, { b: "1" });
  git(root, "pack-refs", "--all");
  expectAsGit(root);
  commit(root, { b: "2" });
  expectAsGit(root);
  git(root, "checkout", "-q", "--detach", "main");
  expectAsGit(root);
});

test("worktrees, submodules and clones have their own state, and only the first are linked", () => {
  const root = committed({ a: "1" });
  git(root, "worktree", "add", "-q", "side");
  git(root, "submodule", "add", "-q", committed({ b: "1" }), "worktrees/module");
  git(root, "clone", "-q", ".", "clone");
  commit(path.join(root, "side"), { a: "2" });
  const folders = ["", "side", "worktrees", "worktrees/module", "clone"];
  for (const folder of folders) expectAsGit(path.join(root, folder));
  expect(folders.filter((folder) => isLinkedWorktree(path.join(root, folder)))).toEqual(["side"]);
  fs.renameSync(root, `${root}-moved`);
  expect(isLinkedWorktree(`${root}-moved/side`)).toBe(true);
});

test("a folder with no repository has no state, and a new repository has no commit", () => {
  const root = makeTree({ ".git": { folder: true } });
  expect(gitStateOf(root)).toBeUndefined();
  expect(gitStateOf(makeTree({ ".git": "gitdir: \0" }))).toBeUndefined();
  git(root, "init", "-q", "-b", "first");
  expect(gitStateOf(root)).toEqual({ head: null, branch: "first" });
});

test.each([
  ["merge", "side"],
  ["rebase", "side"],
  ["rebase", "--apply", "side"],
  ["cherry-pick", "side"],
  ["revert", "side"],
  ["am", "side.patch"],
])("git %s %s is under way until it is aborted", (command, ...args) => {
  const root = committed({ a: "0\n" });
  git(root, "checkout", "-qb", "side");
  commit(root, { a: "side\n" });
  git(root, "checkout", "-q", "main");
  commit(root, { a: "main\n" });
  writeTree(root, { "side.patch": git(root, "format-patch", "-1", "--stdout", "side") });
  expect(() => git(root, command, ...args)).toThrow(command);
  expect(gitStateOf(root).underWay).toBe(command);
  git(root, command, "--abort");
  expectAsGit(root);
});

test("a bisection is under way", () => {
  const root = committed({ a: "0" });
  git(root, "bisect", "start");
  expect(gitStateOf(root).underWay).toBe("bisect");
});

test("with reftables an update changes the head, and a compaction does not", () => {
  const stateWith = (...tables) =>
    gitStateOf(makeTree({ ".git/HEAD": "ref: refs/heads/.invalid\n", ".git/reftable/tables.list": tables.join("") }));
  const first = "0x000000000001-0x000000000002-aaaaaaaa.ref\n";
  const updated = stateWith(first, "0x000000000003-0x000000000003-bbbbbbbb.ref\n");
  expect(updated.branch).toBeNull();
  expect(updated).not.toEqual(stateWith(first));
  expect(updated).toEqual(stateWith("0x000000000001-0x000000000003-cccccccc.ref\n"));
});
