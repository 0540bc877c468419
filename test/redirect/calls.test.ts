import { once } from "node:events";
import realFs from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { withRealDisk } from "../../src/base/disk.ts";
import { move } from "../../src/stage/file-operations.ts";
import { Stage } from "../../src/stage/stage.ts";
import { guardUnknown } from "../../src/script/redirect/guards.ts";
import { createOverlayFs } from "../../src/script/redirect/overlay-fs.ts";
import { stagedFiles, stageOn, thrownBy } from "../support/stage.ts";
import { makeTree, raw, readTree } from "../support/tree.ts";
import { overlayFs, treeThrough } from "./support.ts";

const movesOf = (stage) =>
  stage.overlay
    .changeset()
    .filter(({ from }) => from)
    .map(({ from, path }) => `${from} > ${path}`);

describe("bytes", () => {
  test("are written as given, whatever the file held", () => {
    const { fs, stage } = overlayFs({ "a.txt": "\uFEFFone\r\n" });
    fs.writeFileSync("a.txt", "two\n");
    fs.writeFileSync(Buffer.from("b.txt"), "é", "latin1");
    fs.writeFileSync(
      pathToFileURL(`${stage.project.root}/c d.txt`),
      new DataView(new Uint8Array([0, 65, 66, 0]).buffer, 1, 2),
    );
    expect(stagedFiles(stage)).toEqual({ "a.txt": "two\n", "b.txt": raw("\xe9"), "c d.txt": "AB" });
  });

  test("are copied on the way in and out, and a read is not a change", () => {
    const { fs, stage } = overlayFs({ a: "old" });
    const given = Buffer.from("new");
    fs.writeFileSync("b", given);
    for (const buffer of [given, fs.readFileSync("a"), fs.readFileSync("b")]) buffer.fill(0);
    fs.closeSync(fs.openSync("a", "r+"));
    expect(fs.readFileSync("a", "utf8")).toBe("old");
    expect(stagedFiles(stage)).toEqual({ b: "new" });
  });

  test("of an earlier version stay as they were", () => {
    const { fs, stage } = overlayFs({ a: "0123456789" });
    const fd = fs.openSync("a", "r+");
    const steps = [
      () => fs.writeSync(fd, "ab", 2),
      () => fs.ftruncateSync(fd, 3),
      () => fs.writeSync(fd, "z", 5),
      () => fs.writeSync(fd, "Q", 1),
    ];
    const versions = steps.map((step) => (step(), stage.fileEntry("a").entry.content));
    expect(versions.map(({ bytes }) => bytes.toString())).toEqual(["01ab456789", "01a", "01a\0\0z", "0Qa\0\0z"]);
  });

  test("past the limit are refused, and the file keeps what it had", () => {
    const { fs, stage } = overlayFs({ "txedit.json": '{ "limits": { "stagedBytes": 2000 } }', a: "kept" });
    expect(thrownBy(() => fs.writeFileSync("a", "x".repeat(3000))).code).toBe("LIMIT");
    expect(thrownBy(() => fs.truncateSync("a", 2 ** 40)).code).toBe("LIMIT");
    expect(stagedFiles(stage)).toEqual({});
  });
});

describe("descriptors", () => {
  test("follow moves, see tx writes, and need no close", () => {
    const { fs, stage } = overlayFs({ "old/a": "1" });
    const fd = fs.openSync("old/a", "a");
    move(stage, "old", "new");
    stage.write("new/a", "2");
    fs.writeSync(fd, "3");
    expect(stagedFiles(stage)).toEqual({ "old/a": null, "new/a": "23" });
    expect(movesOf(stage)).toEqual(["old/a > new/a"]);
  });

  test("and streams keep the overlay that they were opened in", async () => {
    const first = stageOn({ a: "" });
    let current = first;
    const fs = createOverlayFs(realFs, () => current);
    const [fd, stream] = [fs.openSync("a", "w"), fs.createWriteStream("b")];
    current = new Stage(first.run);
    fs.writeSync(fd, "one");
    await once(stream.end("two"), "close");
    expect(stagedFiles(first)).toEqual({ a: "one", b: "two" });
    expect(stagedFiles(current)).toEqual({});
  });

  test("follow a move that arrives as a scope's does", () => {
    const { fs, root, stage } = overlayFs({ a: "1" });
    const fd = fs.openSync("a", "a");
    const { entry } = stage.fileEntry("a");
    stage.overlay.put(`${root}/a`, { kind: "absent" });
    stage.overlay.put(`${root}/b`, entry, `${root}/a`);
    fs.writeSync(fd, "2");
    expect(stagedFiles(stage)).toEqual({ a: null, b: "12" });
  });

  test("are refused once closed", () => {
    const { fs } = overlayFs();
    const fd = fs.openSync("a", "w");
    fs.closeSync(fd);
    expect(thrownBy(() => fs.writeSync(fd, "x"))).toMatchObject({ code: "EBADF", syscall: "write" });
  });
});

test("a file made where another was moved away is not that file", () => {
  const { fs, stage } = overlayFs({ log: "old" });
  fs.renameSync("log", "z");
  fs.writeFileSync("log", "new");
  fs.renameSync("log", "b");
  expect(movesOf(stage)).toEqual(["log > z"]);
});

const TREE = {
  "src/a.txt": "one\ntwo\n",
  "src/in/run": { content: "x", mode: 0o755 },
  "src/link": { link: "a.txt" },
  "src/empty": { folder: true, mode: 0o700 },
  "out/a.txt": "old",
};
const codeOf = (promise) =>
  promise.then(
    () => "done",
    ({ code }) => code,
  );
const sorted = (entries, root) =>
  entries.map((entry) => `${path.relative(root, entry.parentPath)}:${entry.name}:${entry.isDirectory()}`).toSorted();

const PROGRAMS = {
  async "file handles"({ promises }, root) {
    const handle = await promises.open(`${root}/h`, "w+", 0o600);
    const seen = [
      await handle.write("abc"),
      await handle.write(Buffer.from("defg"), 1, 2),
      await handle.writev([Buffer.from("\nh")]),
    ];
    await handle.appendFile("é");
    await handle.chmod(0o640);
    await handle.sync();
    seen.push(
      await handle.read(Buffer.alloc(3), 0, 3, 1),
      await handle.read({ buffer: Buffer.alloc(2), position: 0 }),
      await handle.readv([Buffer.alloc(2)], 2),
    );
    await handle.truncate(7);
    seen.push((await handle.stat()).size);
    for await (const line of handle.readLines({ start: 0 })) seen.push(line);
    await handle.close();
    return [
      seen.map((item) => (typeof item === "object" ? { ...item } : item)),
      handle.fd,
      await codeOf(handle.stat()),
    ];
  },
  async "handles as arguments"({ fs, promises }, root) {
    const [from, to] = [await promises.open(`${root}/src/a.txt`), await promises.open(`${root}/b`, "w")];
    await promises.writeFile(to, await promises.readFile(from));
    await from.close();
    await once(fs.createWriteStream(null, { fd: to }).end("more"), "close");
    return to.fd;
  },
  async streams({ fs, promises }, root) {
    await pipeline(
      fs.createReadStream(`${root}/src/a.txt`, { start: 1, end: 5, highWaterMark: 2 }),
      fs.createWriteStream(`${root}/out/a.txt`, { flags: "a" }),
    );
    await promises.writeFile(`${root}/chunks`, Readable.from(["a", Buffer.from("b")]));
    await promises.appendFile(`${root}/chunks`, ["c", "d"]);
    const [error] = await once(fs.createReadStream(`${root}/missing`), "error");
    return [error.code, await (await fs.openAsBlob(`${root}/chunks`)).text()];
  },
  async listings({ fs, promises }, root) {
    await promises.rename(`${root}/out`, `${root}/src/in/out`);
    const opened = [];
    for await (const entry of await promises.opendir(`${root}/src`)) opened.push(entry);
    const dir = fs.opendirSync(`${root}/src/in/out`);
    const steps = [
      dir instanceof realFs.Dir,
      (await dir.read()) instanceof realFs.Dirent,
      dir.readSync(),
      dir.closeSync(),
      thrownBy(() => dir.readSync()).code,
    ];
    const typed = await promises.readdir(root, { recursive: true, withFileTypes: true });
    return [
      sorted(opened, root),
      steps,
      sorted(typed, root),
      fs.readdirSync(root, { recursive: true }).toSorted(),
      fs.readdirSync(root, "buffer"),
    ];
  },
  async cp({ fs, promises }, root) {
    fs.cpSync(`${root}/src`, `${root}/deep/copy`, { recursive: true, verbatimSymlinks: true, filter: () => true });
    await promises.cp(`${root}/src`, `${root}/out`, {
      recursive: true,
      force: false,
      filter: async (file) => !file.endsWith("run"),
    });
    await promises.cp(`${root}/src`, `${root}/plain`, { recursive: true, dereference: true });
    const refused = [
      ["src", "x", {}],
      ["src", "src/in/x", { recursive: true }],
      ["src/a.txt", "out", {}],
      ["src", "out/a.txt", { recursive: true }],
      ["src/a.txt", "src/a.txt", {}],
      ["src/a.txt", "out/a.txt", { force: false, errorOnExist: true }],
      ["missing", "x", {}],
    ];
    return Promise.all(
      refused.map(([from, to, options]) => codeOf(promises.cp(`${root}/${from}`, `${root}/${to}`, options))),
    );
  },
  async stats({ fs }, root) {
    fs.writeFileSync(`${root}/new`, "12345");
    const [plain, big] = [fs.statSync(`${root}/new`), fs.statSync(`${root}/new`, { bigint: true })];
    return [
      plain instanceof realFs.Stats,
      plain.size,
      plain.mtime instanceof Date,
      big.size,
      big.isFile(),
      typeof big.mtimeNs,
      plain.uid,
      plain.ino === fs.statSync(`${root}/src/a.txt`).ino,
      fs.statSync(`${root}/none`, { throwIfNoEntry: false }),
    ];
  },
  async promisify({ fs }, root) {
    const fd = await promisify(fs.open)(`${root}/p`, "w+");
    const results = [
      await promisify(fs.write)(fd, "abc"),
      await promisify(fs.read)(fd, Buffer.alloc(2), 0, 2, 1),
      await promisify(fs.exists)(`${root}/p`),
    ];
    await promisify(fs.close)(fd);
    return [results, path.relative(root, await promisify(fs.realpath.native)(`${root}/src/link`))];
  },
  async "temporary folders"({ fs, promises }, root) {
    const folder = await promises.mkdtemp(`${root}/tmp-`);
    fs.renameSync(folder, `${root}/made`);
    return /\/tmp-\w{6}$/.test(folder);
  },
  async "bad arguments"({ fs, promises }, root) {
    const calls = [
      () => fs.readFileSync({}),
      () => fs.statSync("a\0"),
      () => fs.writeFileSync(`${root}/n`, 5),
      () => fs.openSync(`${root}/n`, "q"),
      () => fs.readFileSync(""),
      () => fs.chmodSync(`${root}/out`, "rwx"),
      () => fs.readFileSync(`${root}/out/a.txt`, "klingon"),
      () => fs.unlink(`${root}/out/a.txt`),
      () => fs.stat(undefined, () => {}),
    ];
    return [
      calls.map((call) => thrownBy(call).code),
      await codeOf(promises.writeFile(`${root}/n`, "x", { signal: AbortSignal.abort() })),
    ];
  },
};

test.each(Object.entries(PROGRAMS))("as on a real folder: %s", async (_name, program) => {
  const folder = makeTree(TREE);
  const overlay = overlayFs(TREE);
  expect(await program(overlay, overlay.root)).toEqual(
    await program({ fs: realFs, promises: realFs.promises }, folder),
  );
  expect(treeThrough(overlay.fs, overlay.root)).toEqual(treeThrough(realFs, folder));
  expect(readTree(overlay.root)).toEqual(readTree(makeTree(TREE)));
});

describe("outside the root", () => {
  test("reads see the disk as it is now, also through a staged link", async () => {
    const outside = makeTree({ a: "1" });
    const { fs, promises, stage } = overlayFs();
    fs.symlinkSync(outside, "out");
    expect(fs.readFileSync(`${outside}/a`, "utf8")).toBe("1");
    realFs.writeFileSync(`${outside}/a`, "22");
    expect(await promises.readFile("out/a", "utf8")).toBe("22");
    expect(fs.statSync("out/a").size).toBe(2);
    expect(fs.readdirSync("out")).toEqual(["a"]);
    fs.copyFileSync("out/a", "copy");
    fs.writeFileSync("/dev/null", "gone");
    expect(stagedFiles(stage)).toEqual({ out: { link: outside }, copy: "22" });
  });

  test("every write is refused, and under .git too", () => {
    const outside = makeTree({ a: "1" });
    const { fs, stage } = overlayFs({ out: { link: outside }, ".git/a": "1", mine: "" });
    const fd = fs.openSync("out/a", "r");
    const writes = (folder) => [
      () => fs.writeFileSync(`${folder}/b`, ""),
      () => fs.openSync(`${folder}/a`, "r+"),
      () => fs.rmSync(`${folder}/a`),
      () => fs.mkdirSync(`${folder}/d`),
      () => fs.renameSync("mine", `${folder}/a`),
      () => fs.renameSync(`${folder}/a`, "x"),
      () => fs.chmodSync(`${folder}/a`, 0o600),
      () => fs.cpSync("mine", `${folder}/c`),
    ];
    for (const write of [...writes("out"), ...writes(".git"), () => fs.fchmodSync(fd, 0o600)])
      expect(thrownBy(write).code, String(write)).toBe("OUTSIDE_ROOT");
    fs.closeSync(fd);
    expect(readTree(outside)).toEqual({ a: "1" });
    expect(stagedFiles(stage)).toEqual({});
  });
});

describe("what cannot be staged", () => {
  test("is refused with a next step", () => {
    const { fs } = overlayFs({ a: "1" });
    const future = { shred: () => "wrote", watch: () => "watched" };
    guardUnknown(future, "fs", {});
    for (const call of [
      () => fs.linkSync("a", "b"),
      () => fs.chownSync("a", 4321, 4321),
      () => fs.utimesSync("a", 1, 1),
      () => future.shred(),
    ]) {
      expect(thrownBy(call)).toMatchObject({ code: "ESCAPE", hint: expect.stringMatching(/^(Use|Leave)/) });
    }
    expect(future.watch()).toBe("watched");
  });

  test("passes where it changes nothing that lands", () => {
    const { fs, stage } = overlayFs({ a: "1" });
    const { uid, gid } = fs.statSync("a");
    fs.chownSync("a", uid, gid);
    fs.cpSync("a", "b", { preserveTimestamps: true });
    expect(stagedFiles(stage)).toEqual({ b: "1" });
    expect([...stage.run.notes]).toEqual([expect.stringContaining("times are not staged")]);
  });
});

test("txedit's own calls reach the real disk", async () => {
  const { fs, promises, root, stage } = overlayFs({ "old/a": "" });
  withRealDisk(() => fs.writeFileSync(`${root}/a`, "1"));
  await withRealDisk(() => promises.rm(`${root}/old`, { recursive: true }));
  await once(withRealDisk(() => fs.createWriteStream(`${root}/b`)).end("2"), "close");
  expect(readTree(root)).toEqual({ a: "1", b: "2" });
  expect(stagedFiles(stage)).toEqual({});
});
