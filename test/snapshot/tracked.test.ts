// Globs and snapshots take what git tracks, whatever the ignore rules say, and stay out of linked worktrees.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { isWorktree } from "../../src/snapshot/survey.ts";
import { findFiles } from "../../src/stage/find-files.ts";
import { Stage } from "../../src/stage/stage.ts";
import { StatCache } from "../../src/store/stat-cache.ts";
import { holdsPath, toPathList } from "../../src/tree/path-list.ts";
import { openProject } from "../../src/tree/project.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { json } from "../support/command.ts";
import { committed, git } from "../support/git.ts";
import { readTree, writeTree } from "../support/tree.ts";
import { scanned, trackerFor } from "./support.ts";

/** Longer than a stamp stays too young for the stat cache. */
const SETTLE_MS = 150;
const empty = (...files) => Object.fromEntries(files.map((file) => [file, ""]));

function globbed(root, pattern = "**") {
  const stage = Stage.open(openProject(root));
  return { files: findFiles(stage.overlay, root, [pattern]).toSorted(), notes: [...stage.run.notes] };
}

async function expectBothToSee(root, files) {
  expect((await scanned(new Workspace(root))).captured).toEqual(files);
  expect(globbed(root).files).toEqual(files);
}

afterEach(() => vi.restoreAllMocks());

describe("tracked files", () => {
  test("with a watcher or without, the files are those that git lists", { timeout: 120_000 }, async () => {
    const files = ["a", "a.log", "é.log", "d/a", "d/b.log", "d/e/a", "d/e/f/a.log", "d.e/a", "de/a"];
    const root = committed({ ...empty(...files), ".gitignore": "" });
    const workspace = new Workspace(root);
    const tracker = trackerFor(workspace);
    const rules = fc.subarray(["*.log", "d/", "e", "/d/*", "a", "!d/a", "f/"]);
    const property = fc.asyncProperty(fc.option(rules, { freq: 2 }), fc.subarray(files), async (lines, tracked) => {
      if (lines) writeTree(root, { ".gitignore": lines.join("\n") });
      git(root, "read-tree", "--empty");
      git(root, "add", "-f", ".gitignore", ...tracked);
      const listed = git(root, "ls-files", "-zco", "--exclude-standard").split("\0").filter(Boolean).toSorted();
      expect((await scanned(workspace, { tracker })).captured).toEqual(listed);
      await expectBothToSee(root, listed);
    });
    await fc.assert(property, { seed: 13, numRuns: 30 });
  });

  test("they count in generated folders, but .txeditignore wins", async () => {
    const kept = ["node_modules/p/patched.js", "sub/kept.json"];
    const rules = { ".txeditignore": "secret.json\n.venv\n", "sub/.gitignore": "*.json\n" };
    const root = committed({ ...rules, ...empty(...kept, "sub/secret.json", ".venv/a", "node_modules/secret.json") });
    writeTree(root, empty("node_modules/p/other.js", "node_modules/q/a.js"));
    await expectBothToSee(root, [...Object.keys(rules), ...kept].toSorted());
    expect(globbed(root, "node_modules/p/*.js").files).toEqual([kept[0]]);
  });

  test("a submodule, a nested repository and a root below the top each use the right index", async () => {
    const inner = committed({ ".gitignore": "*.log\n", "in.log": "" });
    const top = committed({ ".gitignore": "*.log\nvendor\n", "app/txedit.json": "{}", "app/a.log": "", "b.log": "" });
    git(top, "submodule", "add", "-f", inner, "app/vendor/module");
    git(top, "clone", "-q", inner, "app/clone");
    const root = writeTree(path.join(top, "app"), empty("b.log", "clone/a.log", "vendor/a", "vendor/module/a.log"));
    const nested = ["clone", "vendor/module"].flatMap((folder) => [`${folder}/.gitignore`, `${folder}/in.log`]);
    await expectBothToSee(root, ["a.log", "txedit.json", ...nested].toSorted());
  });

  test("core.ignoreCase finds a file whose case has changed", async () => {
    const root = committed({ ".gitignore": "*.log\n", "A.log": "" });
    fs.renameSync(path.join(root, "A.log"), path.join(root, "a.log"));
    await expectBothToSee(root, [".gitignore"]);
    git(root, "config", "core.ignoreCase", "true");
    await expectBothToSee(root, [".gitignore", "a.log"]);
  });

  test("a commit costs no folder its record, and `git add -f` costs only its own", async () => {
    const root = writeTree(committed({ ".gitignore": "*.log\n" }), empty("d/a", "d/a.log", "e/a", "e/a.log"));
    const workspace = new Workspace(root);
    await delay(SETTLE_MS);
    await scanned(workspace);
    git(root, "add", "-A");
    git(root, "commit", "-qm", "more");
    const lists = vi.spyOn(fs, "readdirSync");
    const puts = vi.spyOn(StatCache.prototype, "put");
    await scanned(workspace);
    expect(puts).not.toHaveBeenCalled();
    git(root, "add", "-f", "d/a.log");
    expect((await scanned(workspace)).captured).toContain("d/a.log");
    expect(lists.mock.calls.map(([folder]) => folder)).toEqual([`${root}/d/`]);
  });

  test("undo brings one back, with a cache that is private and may be damaged, and .git is not written", () => {
    const root = committed({ ".gitignore": "out\n", "out/a": "old" });
    const stamps = () =>
      ["", ...fs.readdirSync(`${root}/.git`, { recursive: true })].map((file) => [
        file,
        fs.statSync(`${root}/.git/${file}`).ctimeMs,
      ]);
    const before = stamps();
    json(root, ["snap"]);
    const { folder } = new Workspace(root).store;
    const cache = path.join(
      folder,
      fs.readdirSync(folder).find((name) => name.startsWith("tracked-")),
    );
    expect(fs.statSync(cache).mode & 0o777).toBe(0o600);
    fs.truncateSync(cache, fs.statSync(cache).size - 4);
    json(root, ["wrap", "--", "rm", "-r", "out"]);
    json(root, ["undo"]);
    expect(readTree(root)["out/a"]).toBe("old");
    expect(stamps()).toEqual(before);
  });

  const FILES = { ".gitignore": "*.log\n", "a.log": "", "d/a": "" };
  const rewriteIndex = (root, change) =>
    fs.writeFileSync(`${root}/.git/index`, change(fs.readFileSync(`${root}/.git/index`)));

  test.each([
    ["of version 4", (root) => git(root, "update-index", "--index-version=4")],
    ["without a checksum", (root) => rewriteIndex(root, (bytes) => bytes.fill(0, bytes.length - 20))],
    ["beside unknown extensions", (root) => fs.appendFileSync(`${root}/.git/config`, "[extensions]\nnew = 1\n")],
  ])("an index %s is read", async (_, change) => {
    const root = committed(FILES);
    change(root);
    await expectBothToSee(root, Object.keys(FILES));
  });

  test.each([
    ["split", (root) => git(root, "update-index", "--split-index")],
    ["sparse", (root) => git(root, "sparse-checkout", "set", "--cone", "--sparse-index", "other")],
    ["damaged", (root) => rewriteIndex(root, (bytes) => bytes.subarray(0, 70))],
    ["SHA-256", () => {}, "--object-format=sha256"],
  ])("a %s index gives a note, each time", async (_, change, ...flags) => {
    const root = committed(FILES, ...flags);
    change(root);
    const { notes, captured } = await scanned(new Workspace(root));
    expect(captured).not.toContain("a.log");
    expect(notes).toEqual([expect.stringContaining(".git/index cannot be read")]);
    expect(globbed(root).notes).toEqual(notes);
  });

  test("the search of a path list agrees with a plain one", () => {
    const name = fc.constantFrom("a", "a.b", "ab", "a b", "é", "\n", "😀", "\uffee");
    const file = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
    const property = fc.property(fc.array(file, { maxLength: 30 }), file, (files, wanted) => {
      const list = toPathList(files, false);
      expect(holdsPath(list, wanted, false, false)).toBe(files.includes(wanted));
      expect(holdsPath(list, wanted, true, false)).toBe(files.some((one) => one.startsWith(`${wanted}/`)));
    });
    fc.assert(property, { seed: 13, numRuns: 500 });
  });
});

describe("a linked worktree", () => {
  const SIDE = ".claude/worktrees/side";

  test("a glob stays out and says so, but a path may name a file in it", () => {
    const root = committed({ "src/a.ts": "" });
    git(root, "worktree", "add", "-q", SIDE);
    const notes = [expect.stringMatching(/git worktree.*: \.claude\/worktrees\/side$/)];
    expect(globbed(root, "**/*.ts")).toEqual({ files: ["src/a.ts"], notes });
    expect(globbed(root, `${SIDE}/src/*.ts`)).toEqual({ files: [], notes });
    expect(globbed(root, SIDE)).toEqual({ files: [], notes });
    expect(globbed(root, "src/**")).toEqual({ files: ["src/a.ts"], notes: [] });
    expect(globbed(root, `${SIDE}/src/a.ts`)).toEqual({ files: [`${SIDE}/src/a.ts`], notes: [] });
    expect(globbed(path.join(root, SIDE))).toEqual({ files: ["src/a.ts"], notes: [] });
  });

  test.each(["", "side"])("with the rule %j it is one node, even where a tool names a file in it", async (rule) => {
    const root = committed({ ".gitignore": rule, a: "" });
    git(root, "worktree", "add", "-q", SIDE);
    for (const named of [[], [`${SIDE}/a`]]) {
      const { nodes, captured } = await scanned(new Workspace(root), { named });
      expect(captured).toEqual([".gitignore", "a"]);
      expect(Object.keys(nodes).filter((file) => isWorktree(nodes[file]))).toEqual([SIDE]);
    }
  });

  test("a watcher sees a folder become one, and cease to be", async () => {
    const root = writeTree(committed({ a: "" }), { [SIDE]: { folder: true } });
    const workspace = new Workspace(root);
    const tracker = trackerFor(workspace);
    await scanned(workspace, { tracker });
    git(root, "worktree", "add", "-q", SIDE);
    expect((await scanned(workspace, { tracker })).captured).toEqual(["a"]);
    writeTree(root, { [`${SIDE}/.git`]: null });
    expect((await scanned(workspace, { tracker })).captured).toEqual([`${SIDE}/a`, "a"]);
  });

  test("a restore leaves it alone, whether the snapshot holds its files or is older than it", () => {
    const root = committed({ a: "old", b: "old" });
    const older = json(root, ["snap"]).id;
    git(root, "worktree", "add", "-q", SIDE);
    fs.renameSync(path.join(root, SIDE, ".git"), `${root}.pointer`);
    const holding = json(root, ["snap"]).id;
    fs.renameSync(`${root}.pointer`, path.join(root, SIDE, ".git"));
    const side = writeTree(path.join(root, SIDE), { a: "new", b: null, c: "new" });
    for (const id of [holding, older]) {
      writeTree(root, { a: "new" });
      json(root, ["restore", id]);
      expect(readTree(root).a).toBe("old");
      expect(readTree(side)).toEqual({ a: "new", c: "new" });
    }
  });
});
