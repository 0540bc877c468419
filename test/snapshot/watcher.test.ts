import { EventEmitter } from "node:events";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { disk } from "../../src/base/disk.ts";
import { capture, trackers } from "../../src/workspace/history/capture.ts";
import { log } from "../../src/workspace/history/inspect.ts";
import { fileAt } from "../../src/workspace/history/snapshots.ts";
import { doctor } from "../../src/workspace/upkeep/doctor.ts";
import { drop } from "../../src/workspace/upkeep/upkeep.ts";
import { askWatcher, watchersFolder } from "../../src/host/watcher-socket.ts";
import { serveChanges } from "../../src/host/change-server.ts";
import { record } from "../../src/host/recorder.ts";
import { ChangeTracker } from "../../src/snapshot/tracker.ts";
import { start } from "../support/command.ts";
import { makeTree, writeTree } from "../support/tree.ts";
import { hook, project, shellChange, shellChanges, until } from "./support.ts";

function served(files) {
  const { root, workspace } = project(files);
  const server = serveChanges(workspace);
  onTestFinished(() => server.close());
  const look = async (trustsWatcher) =>
    (await workspace.exclusively((store) => capture(workspace, store, { trustsWatcher }))).tree;
  return { root, workspace, look, expectNothingMissed: async () => expect(await look(true)).toBe(await look(false)) };
}

test("the recorder snapshots after a rest and at its end, but not for ignored files", async () => {
  const { root, workspace } = project({ ".gitignore": "*.log\n", a: "0" });
  const [stop, ids] = [new AbortController(), []];
  const recording = record(workspace, { quietMs: 30, signal: stop.signal, onSnapshot: ({ id }) => ids.push(id) });
  await until(() => ids.length === 1);
  writeTree(root, { "x.log": "noise" });
  await new Promise((resolve) => setTimeout(resolve, 200));
  writeTree(root, { "d/e/a": "1" });
  await until(() => ids.length === 2);
  writeTree(root, { "d/e/a": "2" });
  stop.abort();
  await recording;
  expect(await Promise.all(ids.slice(1).map(async (id) => String(await fileAt(workspace, id, "d/e/a"))))).toEqual([
    "1",
    "2",
  ]);
});

describe("where the tracker cannot vouch", () => {
  /** Starts the recorder with a tracker for that platform, and waits for its first snapshot. */
  async function recording(platform) {
    const { root, workspace } = project({ ".git/HEAD": "", "node_modules/p/a": "", "d/e/a": "0" });
    const tracker = new ChangeTracker(root, watchersFolder(workspace.store.folder), platform);
    trackers.set(workspace, tracker);
    const stop = new AbortController();
    const seen = { ids: [], notes: [] };
    const done = record(workspace, {
      quietMs: 30,
      signal: stop.signal,
      onSnapshot: ({ id }) => seen.ids.push(id),
      onNote: (note) => seen.notes.push(note),
    });
    onTestFinished(async () => {
      stop.abort();
      await done;
      tracker.close();
      vi.restoreAllMocks();
    });
    await until(() => seen.ids.length === 1);
    const isRecorded = async (file, text) => {
      writeTree(root, { [file]: text });
      await until(async () => String(await fileAt(workspace, seen.ids.at(-1), file).catch(String)) === text);
    };
    return { root, tracker, notes: seen.notes, isRecorded };
  }

  test.each(["darwin", "win32"])("one watch on a simulated %s hears what scans look at", async (platform) => {
    vi.spyOn(disk, "statfsSync").mockReturnValue({ type: 26 });
    const watch = vi.spyOn(fs, "watch").mockReturnValue(Object.assign(new EventEmitter(), { close() {} }));
    const { root, tracker, notes, isRecorded } = await recording(platform);
    expect(watch.mock.calls).toEqual([[root, { persistent: false, recursive: true }, expect.any(Function)]]);
    const report = (file) => watch.mock.calls[0][2]("change", file);
    const heard = vi.fn();
    tracker.listeners.add(heard);
    for (const file of [".git", ".git/HEAD", "node_modules/p/a"]) report(file);
    expect(heard).not.toHaveBeenCalled();
    await Promise.all([isRecorded("d/e/a", "1"), report("d/e/a")]);
    expect(notes).toEqual([]);
  });

  test.runIf(process.platform === "linux")(
    "a network disk is watched, and polled for other machines' writes",
    async () => {
      const NFS = 0x6969;
      vi.spyOn(disk, "statfsSync").mockReturnValue({ type: NFS });
      const { tracker, notes, isRecorded } = await recording("linux");
      const heard = vi.fn();
      tracker.listeners.add(heard);
      await isRecorded("d/e/a", "1");
      expect(heard).toHaveBeenCalled();
      expect(tracker.isWarm).toBe(false);
      expect(notes).toEqual([expect.stringContaining("scanned every few seconds")]);
    },
  );

  test("with no watch to be had, the recorder polls and says so once", async () => {
    vi.spyOn(fs, "watch").mockImplementation(() => {
      throw Object.assign(new Error("the limit on watches is reached"), { code: "ENOSPC" });
    });
    const { notes, isRecorded } = await recording(process.platform);
    await isRecorded("d/e/a", "1");
    expect(notes).toEqual(["the tree is scanned every few seconds: the limit on watches is reached"]);
  });
});

describe.runIf(process.platform === "linux")("a running watcher", () => {
  test("never misses a write made just before it is asked", { timeout: 120_000 }, async () => {
    const { root, expectNothingMissed } = served({ "d/e/f/a": "0", "x/y/z": "0" });
    for (const changes of fc.sample(shellChanges, { seed: 8, numRuns: Number(process.env.RUNS ?? 100) })) {
      for (const change of changes) shellChange(root, change);
      await expectNothingMissed();
    }
  });

  test("looks only at the folders that changed", async () => {
    const { root, look } = served({ "d/a": "0", "e/f/b": "0" });
    await look(true);
    writeTree(root, { "d/a": "1" });
    const looks = vi.spyOn(fs, "lstatSync");
    await look(true);
    const seen = looks.mock.calls.map(([file]) => path.relative(root, file)).filter(Boolean);
    looks.mockRestore();
    expect([...new Set(seen)]).toEqual(["d", "d/a"]);
  });

  test("falls back to a scan when the kernel's queue overflows", async () => {
    const { root, look, expectNothingMissed } = served({ "noise/a": "", "noise/b": "", "d/a": "0" });
    await look(true);
    const [a, b] = ["a", "b"].map((name) => fs.openSync(path.join(root, "noise", name), "w"));
    // Nothing reads the queue during this loop, so the last write's event is dropped.
    for (let left = Number(fs.readFileSync("/proc/sys/fs/inotify/max_queued_events", "utf8")); left >= 0; left--)
      fs.writeSync(left % 2 ? a : b, "x", 0);
    writeTree(root, { "d/a": "1" });
    await new Promise((resolve) => setTimeout(resolve, 100));
    await expectNothingMissed();
  });

  test("sees rules it does not watch, hard links, a replaced root, and a store that was emptied", async () => {
    const { root, workspace, look, expectNothingMissed } = served({
      ".git/info/exclude": "",
      "d/a": "0",
      "e/sub/.git/info/exclude": "",
      "e/sub/b": "0",
      "f/c": "0",
      "g/k": "0",
    });
    const outside = path.join(makeTree(), "link");
    fs.linkSync(path.join(root, "f/c"), outside);
    await look(true);
    for (const change of [
      () => writeTree(root, { ".git/info/exclude": "a\n" }),
      () => writeTree(root, { "e/sub/.git/info/exclude": "b\n" }),
      () => fs.writeFileSync(outside, "1"),
      () => writeTree(root, { "txedit.json": '{ "generatedFolders": ["g"] }' }) && workspace.reloadSettings(),
      () => (fs.rmSync(root, { recursive: true }), writeTree(root, { "d/a": "2", "h/i": "3" })),
      () => writeTree(root, { "d/a": "3", top: "3" }),
    ]) {
      change();
      await expectNothingMissed();
    }
    await drop(workspace, "all");
    expect(await askWatcher(workspace.store.folder, { does: "begin" })).toEqual({ ok: true });
    expect((await doctor(workspace)).ok).toBe(true);
  });

  test("does a hook's work over a private socket; stopped or killed, the hook does it itself", async () => {
    const { root, workspace } = project({ "d/a": "0" });
    const { child, seen, done } = start(root, ["watch", "--quiet-ms", "600000"]);
    onTestFinished(() => child.kill("SIGKILL"));
    await until(() => seen.stderr.includes("watching"));
    const folder = watchersFolder(workspace.store.folder);
    expect(fs.statSync(folder).mode & 0o777).toBe(0o700);
    expect(await askWatcher(workspace.store.folder, { does: "end" })).toEqual({ ok: true });
    const turn = (text, midway = () => {}) => {
      hook(root, "claude", { hook_event_name: "UserPromptSubmit", prompt: text });
      writeTree(root, { "d/a": text });
      midway();
      writeTree(root, { "d/b": text });
      hook(root, "claude", { hook_event_name: "Stop" });
    };
    turn("asked");
    child.kill("SIGSTOP");
    turn("stopped", () => child.kill("SIGCONT"));
    child.kill("SIGKILL");
    await done;
    turn("killed");
    expect(
      (await log(workspace)).entries
        .filter(({ kind }) => kind === "turn")
        .map(({ message, files }) => [message, files]),
    ).toEqual([
      ["killed", 2],
      ["stopped", 2],
      ["asked", 2],
    ]);
    expect(fs.readdirSync(folder)).toEqual([]);
  });
});
