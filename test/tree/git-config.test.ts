import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { isTrue, readGitConfig } from "../../src/tree/git-config.ts";
import { gitFoldersOf } from "../../src/tree/git-folder.ts";
import { makeTree, writeTree } from "../support/tree.ts";

let home, top;
const git = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8" });
const read = (folder = top) => readGitConfig(gitFoldersOf(folder));

function expectAsGit(folder = top) {
  const settings = git(folder, "config", "--list", "-z").split("\0").slice(0, -1);
  const pairs = settings.map((setting) => /^([^\n]*)(?:\n(.*))?$/s.exec(setting));
  expect(read(folder)).toEqual(new Map(pairs.map(([, key, value = "true"]) => [key, value])));
  return read(folder);
}

beforeEach(() => {
  home = makeTree({ "Work/app": { folder: true }, more: "[t]\nmore = 1\n" });
  top = path.join(home, "Work/app");
  vi.stubEnv("HOME", home);
  vi.stubEnv("GIT_CONFIG_SYSTEM", path.join(home, "system"));
  for (const name of ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_COUNT"]) vi.stubEnv(name, undefined);
  git(top, "init", "-q", "-b", "topic/one");
});
afterEach(() => vi.unstubAllEnvs());

test.each([
  "[T] A = one two  ; note\n  b\n\tc=\n",
  '[t]\na = " x # y "z\\" \\\\ \\t\\n\\b# note\n',
  '[t]\na = one \\\n two\nb = \\\n  "three\\\nfour"\n',
  "\ufeff[t]\r\na = one\\\r\ntwo\r\nb\r\n",
  '[t "Sub \\"x\\" \\\\ \\y]"]\na = 1\n[T.Old]\nb-2 = 2\n[t ""]\nc = 3',
  "# [t]\n; a = 1\n[u] # b = 2 \\\nc = [v]\n",
])("the syntax of %j", (text) => {
  writeTree(home, { ".gitconfig": text });
  expectAsGit();
});

test.each([
  ["gitdir:~/Work/", true],
  ["gitdir:~/work/", false],
  ["gitdir/i:~/work/", true],
  ["gitdir:./Work/*/.git", true],
  ["gitdir:./*/.git", false],
  ["gitdir:app/.git", true],
  ["gitdir:app", false],
  ["gitdir:/**/W[a-z]rk/", true],
  ["onbranch:topic/", true],
  ["onbranch:topic/o?e", true],
  ["onbranch:*", false],
  ["unknown:x", false],
])("includeIf %s", (condition, holds) => {
  writeTree(home, { ".gitconfig": `[includeIf "${condition}"]\npath = more\n` });
  expect(expectAsGit().has("t.more")).toBe(holds);
});

test("an include stands where it is written, and is relative to its file", () => {
  writeTree(home, {
    ".gitconfig": "[t]\na = 0\n[include]\npath = d/one\npath = missing\n[t]\nb = 0\n",
    "d/one": "[t]\na = 1\nb = 1\n[include]\npath = two\npath = ~/more\n",
    "d/two": "[t]\nc = 2\n",
  });
  expect(expectAsGit().get("t.c")).toBe("2");
});

test.each([
  [{}, "system xdg user local"],
  [{ GIT_CONFIG_NOSYSTEM: "yes" }, "xdg user local"],
  [{ GIT_CONFIG_GLOBAL: "/dev/null" }, "system local"],
  [{ GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "T.Last", GIT_CONFIG_VALUE_0: "env" }, "system xdg user local"],
])("the files that count under %j", (env, expected) => {
  const files = { system: "system", xdg: ".config/git/config", user: ".gitconfig", local: "Work/app/.git/config" };
  for (const [name, file] of Object.entries(files))
    writeTree(home, { [file]: `[t]\nlast = ${name}\n[from]\n${name}\n` });
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const config = expectAsGit();
  expect(Object.keys(files).filter((name) => config.has(`from.${name}`))).toEqual(expected.split(" "));
});

test("a linked worktree has its own branch, and its own file where the extension is on", () => {
  git(top, "-c", "user.name=a", "-c", "user.email=a@b", "commit", "-q", "--allow-empty", "-m", "first");
  git(top, "worktree", "add", "-q", "-b", "side", "../linked");
  const linked = path.join(home, "Work/linked");
  const folders = gitFoldersOf(linked);
  expect(folders).toEqual({ git: path.join(top, ".git/worktrees/linked"), common: path.join(top, ".git") });
  writeTree(home, { ".gitconfig": '[includeIf "onbranch:side"]\npath = more\n' });
  fs.writeFileSync(path.join(folders.git, "config.worktree"), "[t]\nown\n");
  expect(expectAsGit(linked).has("t.own")).toBe(false);
  git(top, "config", "extensions.worktreeConfig", "true");
  expect(expectAsGit(linked).has("t.own")).toBe(true);
  expect(expectAsGit(top).has("t.more")).toBe(false);
});

test.each(["true", "Yes", "ON", "1", "-2", "1k", "false", "no", "off", "0", ""])("%j as a boolean", (value) => {
  expect(String(isTrue(value))).toBe(git(top, "-c", `t.a=${value}`, "config", "--type=bool", "t.a").trim());
});

test.each([
  "[include]\npath = .gitconfig\npath = ./.gitconfig\n",
  '[broken\n= 1\n[t]\na = "open\n',
  `[include]\npath = a\0b\npath = ${"x".repeat(5000)}\npath = Work\npath\n`,
  '[includeIf "gitdir:[\\\\"]\npath = more\n',
])("a file that git refuses gives what can be read: %#", (text) => {
  writeTree(home, { ".gitconfig": `${text}[t]\nafter = 1\n` });
  expect(read().get("t.after")).toBe("1");
});
