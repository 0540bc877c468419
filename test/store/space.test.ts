import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { asTxError } from "../../src/base/error.ts";
import { entryFile } from "../../src/base/packages.ts";
import { startDetached } from "../../src/base/programs.ts";
import { isDiskFull, keepReserve, releaseReserve } from "../../src/store/reserve.ts";
import { isShrinkable } from "../../src/store/space.ts";
import { snap } from "../../src/workspace/history/snapshots.ts";
import { undo } from "../../src/workspace/land/apply.ts";
import { beginTurn, endTurn } from "../../src/workspace/turns/turns.ts";
import { gc } from "../../src/workspace/upkeep/upkeep.ts";
import { makeTree } from "../support/tree.ts";
import { workspaceOn } from "../support/workspace.ts";

vi.mock("../../src/base/programs.ts", async (original) => ({ ...(await original()), startDetached: vi.fn() }));
afterEach(() => vi.clearAllMocks());

const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "tmpfs", "/mnt"]).status === 0;

test("the reserve is private and really takes its room, until it is released", () => {
  const folder = makeTree();
  keepReserve(folder);
  const { mode, size, blocks } = fs.statSync(path.join(folder, "reserve"));
  expect(mode & 0o077).toBe(0);
  expect(blocks * 512).toBeGreaterThanOrEqual(size);
  expect(releaseReserve(folder)).toBe(4 << 20);
  expect(releaseReserve(folder)).toBe(0);
});

test("a full disk is told by the code of the cause, not by words", () => {
  expect(isDiskFull(asTxError(Object.assign(new Error("?"), { code: "EDQUOT" })))).toBe(true);
  expect(isDiskFull(asTxError(new Error("ENOSPC: the disk is full")))).toBe(false);
  const { database } = workspaceOn().workspace.store;
  database.exec("PRAGMA max_page_count = 50");
  const overflow = () => database.run("INSERT INTO facts VALUES ('big', zeroblob(1000000))");
  expect(overflow).toThrow(expect.toSatisfy(isDiskFull));
});

describe.skipIf(!canMount)("on a disk with no byte left", () => {
  /** Five snapshots of 400 KB and 30 small files each on a disk of 4 MB, which is then filled. Gives each JSON answer. */
  function onFullDisk(commands, { setUp = "" } = {}) {
    const script = `set -e; mount -t tmpfs -o size=4m tmpfs "$TXEDIT_HOME"
      txedit() { "${process.execPath}" "${entryFile("txedit")}" "$@"; }
      ${setUp}
      for n in 1 2 3 4 5; do
        head -c 400000 /dev/urandom > data; for small in $(seq 30); do head -c 900 /dev/urandom > $small; done
        txedit snap >&2
      done
      cat /dev/zero > "$TXEDIT_HOME/filler" || true
      ${commands}`;
    const env = { ...process.env, TXEDIT_HOME: makeTree() };
    const { stdout, stderr, status } = spawnSync("unshare", ["-rm", "sh", "-c", script], { cwd: makeTree(), env });
    expect(status, `${stdout}${stderr}`).toBe(0);
    return String(stdout)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  }
  const AS_RELEASED = `txedit log >&2; "${process.execPath}" -e '
    const Database = require(${JSON.stringify(path.resolve("node_modules/libsql"))});
    new Database(process.argv[1]).exec("PRAGMA auto_vacuum = 0; VACUUM")' "$TXEDIT_HOME"/stores/*/store.db`;

  test("the history can be read, and gc gives space back and keeps the rest whole", () => {
    const [log, collected, doctor] = onFullDisk("txedit log --json; txedit gc --keep 4 --json; txedit doctor --json");
    expect(log.total).toBe(5);
    expect(collected.kept).toBe(4);
    expect(collected.freedBytes).toBeGreaterThan(400_000);
    expect(doctor.ok).toBe(true);
  });

  test("drop gives space back", () => {
    expect(onFullDisk("txedit drop --all --json")[0].freedBytes).toBeGreaterThan(2_000_000);
  });

  test("a store that cannot shrink makes room inside itself, says so, and shrinks once a rewrite fits", () => {
    const commands = `txedit gc --keep 3 --json; head -c 400000 /dev/urandom > data; txedit snap --json
      txedit doctor --json; txedit gc --keep 0 --json`;
    const [first, snapshot, doctor, second] = onFullDisk(commands, { setUp: AS_RELEASED });
    expect(first).toMatchObject({ kept: 3, freedBytes: 0, notes: [expect.stringContaining("only new steps")] });
    expect(snapshot.ok).toBe(true);
    expect(doctor.ok).toBe(true);
    expect(second.freedBytes).toBeGreaterThan(2_000_000);
  });
});

test("gc makes a store of the first release shrinkable", async () => {
  const { workspace } = workspaceOn({ a: "1" });
  workspace.store.database.exec("PRAGMA auto_vacuum = 0; VACUUM");
  expect(isShrinkable(workspace.store.database)).toBe(false);
  await gc(workspace);
  expect(isShrinkable(workspace.store.database)).toBe(true);
});

describe("gc.maxBytes", () => {
  function capped(settings = {}) {
    const project = workspaceOn({ "txedit.json": JSON.stringify({ gc: { maxBytes: 400_000, ...settings } }) });
    const snapWith = (files) => (project.write(files), snap(project.workspace));
    return { ...project, snapWith };
  }

  test("starts a collector as soon as the store outgrows it, and that one makes it fit", async () => {
    const { workspace, snapWith } = capped();
    for (let step = 0; step < 3; step++) await snapWith({ data: randomBytes(100_000) });
    expect(startDetached).not.toHaveBeenCalled();
    await snapWith({ data: randomBytes(100_000) });
    expect(startDetached).toHaveBeenCalledOnce();
    expect((await gc(workspace, { auto: true })).bytes).toBeLessThanOrEqual(400_000);
  });

  test("starts no collector for each step while the newest alone is too large", async () => {
    const { workspace, snapWith } = capped();
    await snapWith({ data: randomBytes(600_000) });
    await gc(workspace, { auto: true });
    for (const small of ["1", "2", "3"]) await snapWith({ small });
    expect(startDetached).toHaveBeenCalledOnce();
  });

  test("starts none without gc.auto", async () => {
    await capped({ auto: false }).snapWith({ data: randomBytes(600_000) });
    expect(startDetached).not.toHaveBeenCalled();
  });

  test("leaves the turn that outgrew it to be undone", async () => {
    const { workspace, write, tree } = capped();
    await beginTurn(workspace, {});
    write({ data: randomBytes(600_000) });
    await endTurn(workspace, {});
    await gc(workspace, { auto: true });
    await undo(workspace);
    expect(Object.keys(tree())).toEqual(["txedit.json"]);
  });
});
