import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { rulesOnDisk } from "../../src/snapshot/survey.ts";
import { parseIgnoreFile } from "../../src/tree/ignore-patterns.ts";
import { openProject } from "../../src/tree/project.ts";
import { makeTree, writeTree } from "../support/tree.ts";

const NAMES = ["a", "b", "ab", "a.log", "A", "é", "a b", "a ", "#a", "!a", "[a]", "*", "-", "]", "\\", "1"];
const FOLDERS = ["", "d/", "d/d/", "d/e/", "e/", "e/d/", "de/", "d/e/d/"];
const PIECES = [
  "a",
  "b",
  "d",
  "e",
  "d/",
  "/",
  "/",
  "*",
  "*",
  "**",
  "**/",
  "/**",
  "?",
  "??",
  ".log",
  "é",
  " ",
  "\\ ",
  "\\",
  "\\*",
  "\\#",
  "\\!",
  "#",
  "!",
  "[ab]",
  "[!a]",
  "[^d]",
  "[a-e]",
  "[e-a]",
  "[]]",
  "[a-]",
  "[",
  "]",
  "[[:digit:]]",
  "[[:upper:]b]",
  "[[:nope:]]",
  "[\\]]",
  "[/]",
  "\r",
];

function repository(files) {
  const root = makeTree(files);
  execFileSync("git", ["init", "-q"], { cwd: root });
  return root;
}

/** Every path, and those that txedit leaves out. */
function verdicts(root) {
  const [all, ignored] = [[], []];
  const visit = (folder, above, isIgnored) => {
    const entries = fs.readdirSync(path.join(root, folder), { withFileTypes: true });
    const rules = above.enter(folder, (name) => entries.some((entry) => entry.name === name));
    for (const entry of entries.filter(({ name }) => name !== ".git")) {
      const file = path.posix.join(folder, entry.name);
      const isOut = isIgnored || rules.ignoredBy(file, entry.isDirectory()) !== undefined;
      all.push(file);
      if (isOut) ignored.push(file);
      if (entry.isDirectory()) visit(file, rules, isOut);
    }
  };
  visit("", rulesOnDisk(openProject(root)), false);
  return { all, ignored };
}

function expectAsGit(root) {
  const { all, ignored } = verdicts(root);
  const { stdout, status } = spawnSync("git", ["check-ignore", "-z", "--stdin", "--no-index"], {
    cwd: root,
    input: all.join("\0"),
    encoding: "utf8",
  });
  expect(status).toBeLessThan(2);
  expect(ignored).toEqual(stdout.split("\0").filter(Boolean));
  return ignored;
}

test("random rules in nested files and info/exclude agree with git check-ignore", { timeout: 300_000 }, () => {
  const root = repository(Object.fromEntries(FOLDERS.flatMap((folder) => NAMES.map((name) => [folder + name, ""]))));
  const line = fc
    .tuple(fc.constantFrom("", "", "!"), fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 4 }))
    .map(([sign, pieces]) => sign + pieces.join(""));
  const file = fc.array(line, { maxLength: 6 }).map((lines) => lines.join("\n"));
  let ignored = 0;
  fc.assert(
    fc.property(file, file, file, file, (top, nested, deep, exclude) => {
      writeTree(root, {
        ".gitignore": top,
        "d/.gitignore": nested,
        "d/e/.gitignore": deep,
        ".git/info/exclude": exclude,
      });
      ignored += expectAsGit(root).length;
    }),
    { seed: 6, numRuns: Number(process.env.RUNS ?? 150) },
  );
  expect(ignored).toBeGreaterThan(1000);
});

test("the user's own exclude file counts, and so do the rules above a root inside a repository", () => {
  writeTree(process.env.HOME, { ".gitconfig": "[core]\n\texcludesFile = ~/mine # note\n", mine: "*.swp\n" });
  const top = repository({
    ".gitignore": "*.log\n/packages/app/out\n",
    "packages/app/txedit.json": "{}",
    "packages/app/out/x": "",
    "packages/app/a.log": "",
    "packages/app/a.swp": "",
    "packages/app/a": "",
  });
  expect(expectAsGit(path.join(top, "packages/app"))).toEqual(["a.log", "a.swp", "out", "out/x"]);
});

test("core.ignoreCase folds ASCII letters, in the repository that sets it", () => {
  const names = ["A.LOG", "Build/x", "d/B.Log", "d/KEEP.log", "É", "é", "Q1", "ヽ", "inner/A.TMP"];
  const root = repository({
    ...Object.fromEntries(names.map((name) => [name, ""])),
    ".gitignore": "*.log\n/build/\né\n[p-r]1\n",
    "d/.gitignore": "!keep.LOG\n",
    "inner/.gitignore": "*.tmp\n",
  });
  const signature = () => rulesOnDisk(openProject(root)).enter("", () => true).signature;
  const exact = signature();
  expect(expectAsGit(root)).toEqual(["d/KEEP.log", "é"]);
  execFileSync("git", ["config", "core.ignoreCase", "true"], { cwd: root });
  expect(expectAsGit(root)).toEqual(["A.LOG", "Build", "Build/x", "Q1", "d/B.Log", "inner/A.TMP", "é"]);
  expect(signature()).not.toBe(exact);
  execFileSync("git", ["init", "-q", "inner"], { cwd: root });
  expect(verdicts(root).ignored).not.toContain("inner/A.TMP");
});

test("a root inside a repository takes its core.ignoreCase, and looks past an empty .git", () => {
  const top = repository({ "a/.git": { folder: true }, "a/b/txedit.json": "{}", "a/b/.gitignore": "x", "a/b/X": "" });
  execFileSync("git", ["config", "core.ignoreCase", "true"], { cwd: top });
  expect(expectAsGit(path.join(top, "a/b"))).toEqual(["X"]);
});

test(".txeditignore wins over .gitignore", () => {
  const root = makeTree({
    ".gitignore": "*.log\n",
    ".txeditignore": "!keep.log\ndata/\n",
    "keep.log": "",
    "a.log": "",
    "data/x": "",
  });
  expect(verdicts(root).ignored).toEqual(["a.log", "data", "data/x"]);
});

test("many stars against a long name end", () => {
  expect(parseIgnoreFile(`${"*a".repeat(30)}*b`)[0].regex.test("a".repeat(250))).toBe(false);
});
