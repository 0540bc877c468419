import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { COMMAND, dryRun, json, land } from "../support/command.ts";
import { makeTree, writeTree } from "../support/tree.ts";

const isRoot = process.getuid?.() === 0;
/** Root reads everything until it gives up these two rights. */
const AS_A_USER = isRoot ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"] : [];

describe.skipIf(isRoot && spawnSync(AS_A_USER[0], [...AS_A_USER.slice(1), "true"]).status !== 0)("unreadable", () => {
  function run(script) {
    const root = makeTree({ "a.txt": "old", "shut/b.txt": "old", "listed/c.txt": "old", "d/e.txt": "old" });
    writeTree(root, { "[f].txt": "old", "d/.gitignore": "", "link.txt": { link: "shut/b.txt" } });
    const modes = Object.entries({ shut: 0, listed: 0o400, "[f].txt": 0, "d/.gitignore": 0 });
    for (const [name, mode] of modes) fs.chmodSync(path.join(root, name), mode);
    onTestFinished(() => modes.forEach(([name]) => fs.chmodSync(path.join(root, name), 0o700)));
    const [program, ...args] = [...AS_A_USER, process.execPath, COMMAND, "--json", "-e", script];
    return JSON.parse(spawnSync(program, args, { cwd: root, encoding: "utf8" }).stdout);
  }

  test("folders and files are skipped by a search, and named", () => {
    const { files, notes } = run('tx.replaceAll("**/*.txt", "old", "new")');
    expect(files.map((file) => file.path)).toEqual(["a.txt", "d/e.txt"]);
    expect(notes).toEqual([
      "skipped, since it is unreadable (EACCES): d/.gitignore, shut",
      "skipped, since it is unreadable (EACCES): [f].txt, link.txt, listed/c.txt",
      "syntax not checked: a.txt, d/e.txt",
    ]);
  });

  test.each(["shut", "shut/b.txt", "[f].txt"])("%s fails when it is named", (name) => {
    expect(run(`tx.grep(${JSON.stringify(name)}, "old")`).error.message).toContain("EACCES");
  });
});

describe("the limit of 500 levels", () => {
  test.each([
    'tx.write("a/".repeat(5000) + "f", "")',
    'tx.write("a/".repeat(500) + "f", "")',
    'tx.read("/a".repeat(200000))',
    'require("node:fs").mkdirSync("a/".repeat(5000), { recursive: true })',
    'tx.write("a/".repeat(499) + "f", ""); tx.move("a", "b/a")',
  ])("refuses %s", (script) => {
    expect(dryRun(makeTree(), script).error.code).toBe("LIMIT");
  });

  test("admits a path of that many names, which globs and snapshots reach", () => {
    const root = makeTree();
    const { undoId } = land(root, 'tx.write("a/".repeat(499) + "f", "old")');
    expect(dryRun(root, 'tx.replaceAll("**", "old", "new")').files).toHaveLength(1);
    expect(json(root, ["snap"]).files).toBe(1);
    json(root, ["apply", undoId]);
    expect(fs.readdirSync(root)).toEqual([]);
  });

  test("a deeper tree on disk is named by globs and snapshots, and stops no undo", () => {
    const root = makeTree({ f: "old" });
    // Node's own removal cannot reach past the system's longest path.
    onTestFinished(() => void execFileSync("rm", ["-rf", root]));
    const dig = 'fs.writeFileSync("f", "new"); for (let n = 0; n < 3000; n++) fs.mkdirSync("a"), process.chdir("a")';
    spawnSync(process.execPath, [COMMAND, "wrap", "--", process.execPath, "-e", dig], { cwd: root });
    expect(dryRun(root, 'tx.glob("**")').notes.join()).toContain("nested past the limit of 500 levels: a/a/");
    expect(dryRun(root, 'tx.remove("a")').error.code).toBe("LIMIT");
    expect(JSON.stringify(json(root, ["snap"]))).toContain("nested past the limit");
    expect(json(root, ["undo"]).applied).toBe(true);
    expect(fs.readFileSync(path.join(root, "f"), "utf8")).toBe("old");
  });
});
