import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { quickStat } from "../../src/snapshot/quick-stat.ts";
import { apply, undo } from "../../src/workspace/land/apply.ts";
import { log, status } from "../../src/workspace/history/inspect.ts";
import { restore, restoreTo } from "../../src/workspace/land/restore.ts";
import { diff, fileAt, filesAt, snap } from "../../src/workspace/history/snapshots.ts";
import { doctor } from "../../src/workspace/upkeep/doctor.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { json, start, txedit } from "../support/command.ts";
import { makeTree, raw, readTree, writeTree } from "../support/tree.ts";
import { landWrites, project } from "./support.ts";

const captured = async (workspace) =>
  (await filesAt(workspace, (await snap(workspace)).id)).files.map((file) => file.path);
const rows = ({ files }) => files.map((file) => `${file.status} ${file.path}`);

describe("what is captured", () => {
  test("modes, links, empty folders and nested repositories come back; .git and generated folders are not entered", async () => {
    const kept = {
      ".env": "K=1\n",
      ".gitignore": ".env\n*.log\n",
      "bin/run": { content: "#!/bin/sh\n", mode: 0o750 },
      empty: { folder: true },
      "latin.txt": raw("caf\xe9\r\n"),
      link: { link: "/nowhere" },
      "sub/a": "a",
    };
    const { workspace } = project({
      ...kept,
      "a.log": "",
      "sub/.git/HEAD": "",
      "node_modules/x/i.js": "",
      ".txedit-3fa9c21e-0.tmp": "",
    });
    const copy = path.join(makeTree(), "copy");
    await restoreTo(workspace, (await snap(workspace)).id, copy);
    expect(readTree(copy)).toEqual(kept);
    expect(fs.existsSync(path.join(copy, "sub/.git"))).toBe(false);
    await expect(restoreTo(workspace, undefined, copy)).rejects.toMatchObject({ code: "EXISTS" });
  });

  test("a large file, a pipe and a name that is not UTF-8 are unknown, named, and never removed", async () => {
    const { root, workspace } = project({
      "txedit.json": '{ "snapshot": { "maxFileBytes": 100 } }',
      big: "x".repeat(101),
    });
    execFileSync("mkfifo", [path.join(root, "pipe")]);
    if (process.platform === "linux") fs.writeFileSync(raw(`${root}/z\xff`), "");
    const { id, unknown, notes } = await snap(workspace);
    expect(
      unknown
        .map((one) => one.path)
        .toSorted()
        .slice(0, 2),
    ).toEqual(["big", "pipe"]);
    expect(notes.join()).toMatch(/maxFileBytes.*: big/);
    writeTree(root, { big: "small now", grown: "y".repeat(101) });
    expect((await restore(workspace, id)).notes.join()).toMatch(/left alone: .*big/);
    expect(fs.readdirSync(root)).toContain("big");
    expect(fs.readdirSync(root)).toContain("grown");
  });

  test("captureIgnored reaches into an ignored folder that it spells out", async () => {
    const { workspace } = project({
      "txedit.json": '{ "snapshot": { "captureIgnored": ["local/keys/*.pem"] } }',
      ".gitignore": "local\n",
      "local/keys/a.pem": "",
      "local/keys/b": "",
      "local/c/d": "",
    });
    expect(await captured(workspace)).toEqual([".gitignore", "local/keys/a.pem", "txedit.json"]);
  });

  test("a changed rule is seen in folders that have not changed", async () => {
    const { root, workspace } = project({ ".gitignore": "*.log\n", "d/a.log": "", "d/b": "" });
    await new Promise((resolve) => setTimeout(resolve, 150));
    await snap(workspace);
    writeTree(root, { ".gitignore": "b\n" });
    expect(await captured(workspace)).toEqual([".gitignore", "d/a.log"]);
  });

  test("a same-size rewrite is seen even when the clock has not ticked", async () => {
    const { root, workspace } = project({ a: "1" });
    const [lstat, second] = [fs.lstatSync, Math.floor(Date.now() / 1000) * 1000];
    const frozen = vi.spyOn(fs, "lstatSync").mockImplementation((...args) => {
      const stats = lstat(...args);
      return stats && Object.assign(stats, { mtimeMs: second, ctimeMs: second });
    });
    const clock = vi.spyOn(Date, "now").mockReturnValue(second + 900);
    await snap(workspace);
    writeTree(root, { a: "2" });
    const { id } = await snap(workspace).finally(() => [frozen, clock].map((mock) => mock.mockRestore()));
    expect(String(await fileAt(workspace, id, "a"))).toBe("2");
  });

  test("the quick lstat agrees with Node's own", () => {
    const file = path.join(makeTree({ a: "text" }), "a");
    const { size, mtimeMs, ctimeMs, ino, mode } = fs.lstatSync(file);
    expect(quickStat(file)).toMatchObject({ size, mtimeMs, ctimeMs, ino, mode });
    expect(quickStat(`${file}-missing`)).toBeUndefined();
  });

  test("unchanged files are not opened, and one change in a large folder stores little", async () => {
    const { root, workspace } = project(
      Object.fromEntries(Array.from({ length: 1500 }, (_, index) => [`f${index}`, `${index}`])),
    );
    await new Promise((resolve) => setTimeout(resolve, 150));
    const first = await snap(workspace);
    expect(await snap(workspace)).toMatchObject({ id: first.id, unchanged: true });
    const before = (await status(workspace)).savings.compressedBytes;
    writeTree(root, { f7: "new" });
    const opens = vi.spyOn(fs, "openSync");
    await snap(workspace);
    expect(opens.mock.calls.map(([file]) => path.basename(file)).filter((name) => /^f\d/.test(name))).toEqual(["f7"]);
    opens.mockRestore();
    expect((await status(workspace)).savings.compressedBytes - before).toBeLessThan(before / 5);
  });
});

describe("guards", () => {
  test("the home folder is refused", () => {
    expect(json(process.env.HOME, ["snap"])).toMatchObject({
      exit: 1,
      error: { code: "LIMIT", message: expect.stringContaining("home folder") },
    });
  });

  test.each([
    ["maxFiles", 2],
    ["maxBytes", 100],
  ])("a tree past %s is refused before anything is stored", async (setting, limit) => {
    const { workspace } = project({
      "txedit.json": JSON.stringify({ snapshot: { [setting]: limit } }),
      a: "a".repeat(60),
      b: "b".repeat(60),
    });
    await expect(snap(workspace)).rejects.toMatchObject({ code: "LIMIT", hint: expect.stringContaining(setting) });
    expect((await status(workspace)).savings.distinctBytes).toBe(0);
  });

  test("capturing nothing fails and names the rule, unless there is nothing", async () => {
    await expect(snap(project({ ".gitignore": "# all\n*\n", "src/a": "" }).workspace)).rejects.toThrow(".gitignore: *");
    expect((await snap(project({}).workspace)).files).toBe(0);
  });

  test("a snapshot killed while it stores leaves the store sound", async () => {
    const { root, workspace } = project({ a: "a" });
    const { id } = await snap(workspace);
    for (let round = 0; round < 3; round++) {
      writeTree(
        root,
        Object.fromEntries(Array.from({ length: 16 }, (_, index) => [`d${index % 4}/f${index}`, randomBytes(1 << 20)])),
      );
      const journal = `${workspace.store.database.file}-journal`;
      const { child, done } = start(root, ["snap"]);
      for (const began = Date.now(); !fs.statSync(journal).size && Date.now() - began < 20_000;);
      await new Promise((resolve) => setTimeout(resolve, round * 30));
      child.kill("SIGKILL");
      expect((await done).signal).toBe("SIGKILL");
      expect((await doctor(workspace)).ok).toBe(true);
    }
    const now = await snap(workspace);
    expect(await fileAt(workspace, now.id, "d1/f1")).toEqual(fs.readFileSync(path.join(root, "d1/f1")));
    expect(String(await fileAt(workspace, id, "a"))).toBe("a");
  }, 60_000);
});

describe("restore", () => {
  async function changedSinceSnapshot() {
    const { root, workspace } = project({ a: "1", "d/b": "1" });
    const { id } = await snap(workspace);
    writeTree(root, { a: "2", d: null, "n/new": "2" });
    return { root, workspace, id };
  }

  test("removes new files by name, does not flip back when repeated, and can be undone", async () => {
    const { root, workspace } = await changedSinceSnapshot();
    const { notes, undoId } = await restore(workspace);
    expect(notes.join()).toMatch(/removed.*n\/new/);
    expect((await restore(workspace)).id).toBeNull();
    expect(readTree(root)).toEqual({ a: "1", "d/b": "1" });
    await apply(workspace, undoId);
    expect(readTree(root)).toEqual({ a: "2", "n/new": "2" });
  });

  test.each([
    [{ keepNew: true }, { a: "1", "d/b": "1", "n/new": "2" }],
    [{ include: ["d"] }, { a: "2", "d/b": "1", "n/new": "2" }],
    [{ dryRun: true }, { a: "2", "n/new": "2" }],
  ])("%j", async (options, after) => {
    const { root, workspace, id } = await changedSinceSnapshot();
    await restore(workspace, id, options);
    expect(readTree(root)).toEqual(after);
  });

  test("skip leaves what changed since the newest snapshot", async () => {
    const { root, workspace, id } = await changedSinceSnapshot();
    await snap(workspace);
    writeTree(root, { a: "3", mine: "3" });
    await restore(workspace, id, { onConflict: "skip" });
    expect(readTree(root)).toEqual({ a: "3", "d/b": "1", mine: "3" });
  });

  test("its plan never merges", async () => {
    const { root, workspace } = await changedSinceSnapshot();
    const { id } = await restore(workspace, undefined, { dryRun: true });
    writeTree(root, { a: "3" });
    await expect(apply(workspace, id)).rejects.toMatchObject({ code: "CONFLICT" });
  });

  test("reaches a captured file that is ignored by now, and spares one that was ignored then", async () => {
    const { root, workspace } = project({ ".gitignore": "secret\n", secret: "s", "src/a": "1" });
    const { id } = await snap(workspace);
    writeTree(root, { ".gitignore": "src\n", "src/a": "2" });
    await restore(workspace, id);
    expect(readTree(root)).toEqual({ ".gitignore": "secret\n", secret: "s", "src/a": "1" });
  });
});

describe("moments", () => {
  test("a landing is derived from the disk, or from the snapshot before it", async () => {
    const { workspace } = project({ a: "1", b: "1" });
    const first = await landWrites(workspace, { a: "2" });
    const second = await landWrites(workspace, { a: "3", "d/c": "3" });
    expect(rows(await diff(workspace, first.id, second.id))).toEqual(["modified a", "added d/c"]);
    expect(String(await fileAt(workspace, first.undoId, "a"))).toBe("1");
    const { id } = await snap(workspace);
    const third = await landWrites(workspace, { b: "4" });
    await undo(workspace);
    const result = await diff(workspace, id, third.id);
    expect(rows(result)).toEqual(["modified b"]);
    expect(result.notes.at(-1)).toEqual(expect.stringContaining(`derived from snapshot ${id}`));
    await restore(workspace, first.id);
    expect(readTree(workspace.project.root)).toEqual({ a: "2", b: "1" });
  });

  test("the commands: a patch that git applies, one file's bytes, and one log row a step", async () => {
    const before = { a: "1\n", "b.bin": raw("\0\xff"), old: "moved\n" };
    const root = makeTree(before);
    const { id } = json(root, ["snap", "-m", "two\nlines \x1b[2J"]);
    writeTree(root, { a: "2\n", "b.bin": raw("\0\xfe"), old: null, fresh: "moved\n" });
    const other = makeTree(before);
    execFileSync("git", ["apply"], { cwd: other, input: txedit(root, ["diff", "--patch"]).bytes });
    expect(readTree(other)).toEqual(readTree(root));
    expect(txedit(root, ["diff"]).stdout).toContain("R old -> fresh");
    expect(txedit(root, ["show", id, "b.bin"]).bytes).toEqual(before["b.bin"]);
    expect(txedit(root, ["show", id]).stdout).toContain("old (6 B)");
    expect(txedit(root, ["log"]).stdout).toMatch(/^\w{8} .*snapshot +3 files +two\\nlines \\x1b\[2J\n$/);
    expect((await log(new Workspace(root))).total).toBe(1);
  });
});
