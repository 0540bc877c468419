import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { apply, undo } from "../../src/workspace/land/apply.ts";
import { json } from "../support/command.ts";
import { makeTree, readTree } from "../support/tree.ts";
import { failure, workspaceOn } from "../support/workspace.ts";

test.skipIf(process.getuid?.() !== 0)(
  "owner and mode survive an edit, a move, and a delete with its undo",
  async () => {
    const project = workspaceOn({ edited: "1", moved: "2", "d/deleted": "3" });
    const facts = (name) =>
      (({ uid, gid, mode }) => [uid, gid, mode & 0o7777])(fs.statSync(path.join(project.root, name)));
    for (const name of ["edited", "moved", "d", "d/deleted"]) {
      fs.chownSync(path.join(project.root, name), 1234, 567);
      fs.chmodSync(path.join(project.root, name), 0o4750);
    }
    await project.land((tx) => [tx.write("edited", "x"), tx.move("moved", "there"), tx.remove("d")]);
    for (const name of ["edited", "there"]) expect(facts(name), name).toEqual([1234, 567, 0o4750]);
    await undo(project.workspace);
    for (const name of ["edited", "moved", "d", "d/deleted"]) expect(facts(name)).toEqual([1234, 567, 0o4750]);
  },
);

test("a read-only file is refused by name, unless the script makes it writable", async () => {
  const files = { locked: { content: "1", mode: 0o444 }, other: "1" };
  const project = workspaceOn(files);
  const { id, notes } = await project.plan((tx) => tx.replaceAll("*", "1", "2"));
  expect(notes[0]).toMatch(/read-only.*locked/);
  expect(await failure(apply(project.workspace, id, { force: true }))).toMatchObject({
    code: "IO",
    message: expect.stringContaining("locked"),
    hint: expect.stringContaining("chmod u+w locked"),
  });
  expect(project.tree()).toEqual(files);
  await project.land((tx) => [tx.chmod("locked", 0o644), tx.write("locked", "2")]);
  expect(project.tree().locked).toBe("2");
});

test("a hard link is broken, with a note", async () => {
  const project = workspaceOn({ a: "1" });
  fs.linkSync(path.join(project.root, "a"), path.join(project.root, "b"));
  expect((await project.land((tx) => tx.write("a", "2"))).notes[0]).toMatch(/hard link.*: a$/);
  expect(project.tree()).toEqual({ a: "2", b: "1" });
});

test.each([
  [
    "a change of case",
    { "Dir/Name": "1" },
    (tx) => [tx.move("Dir/Name", "Dir/name"), tx.move("Dir", "dir")],
    { "dir/name": "1" },
  ],
  ["a file to a folder of the same name", { x: "1" }, (tx) => [tx.move("x", "t"), tx.move("t", "x/x")], { "x/x": "1" }],
  [
    "a folder to a file of the same name",
    { "x/x": "1" },
    (tx) => [tx.move("x/x", "t"), tx.remove("x"), tx.move("t", "x")],
    { x: "1" },
  ],
  [
    "a link to a folder",
    { "d/a": "1", x: { link: "d" } },
    (tx) => [tx.remove("x"), tx.write("x/a", "2")],
    { "d/a": "1", "x/a": "2" },
  ],
  ["a swap", { a: "1", b: "2" }, (tx) => [tx.move("a", "t"), tx.move("b", "a"), tx.move("t", "b")], { a: "2", b: "1" }],
  [
    "a read-only folder",
    {},
    (tx) => [tx.write("d/a", "1"), tx.chmod("d", 0o555)],
    { d: { folder: true, mode: 0o555 }, "d/a": "1" },
  ],
  ...["-rf", "a b\n'\"\\*", "\u{1f98a}e\u0301", "n".repeat(255), `${"deep/".repeat(300)}x`].map((name) => [
    `the name ${JSON.stringify(name.slice(0, 12))}`,
    {},
    (tx) => tx.write(name, "1"),
    { [name]: "1" },
  ]),
])("%s lands and is undone", async (_, files, body, expected) => {
  const project = workspaceOn(files);
  await project.land(body);
  expect(project.tree()).toEqual(expected);
  await undo(project.workspace);
  expect(project.tree()).toEqual(files);
});

test("a new folder in a shared tree keeps handing its group down", async () => {
  const project = workspaceOn({ shared: { folder: true, mode: 0o2775 } });
  await project.land((tx) => tx.write("shared/new/a", ""));
  expect(fs.statSync(path.join(project.root, "shared/new")).mode & 0o2000).toBe(0o2000);
});

test("a folder that holds a name that is not UTF-8 is neither moved nor removed", async () => {
  const project = workspaceOn({ "d/a": "" });
  fs.writeFileSync(Buffer.concat([Buffer.from(`${project.root}/d/`), Buffer.of(0xff)]), "");
  for (const body of [(tx) => tx.move("d", "e"), (tx) => tx.remove("d")])
    expect((await failure(project.land(body))).message).toContain("not UTF-8");
  expect((await project.plan((tx) => tx.grep("d", "x"))).notes).toEqual([expect.stringMatching(/skipped.*not UTF-8/)]);
});

test("where case is ignored, every spelling reaches one file, and a rename can change only case", () => {
  const first = { "Dir/Name": "1", other: "" };
  const root = makeTree(first);
  const env = {
    NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL("ignore-case.cjs", import.meta.url)))}`,
  };
  const run = (script) => json(root, ["--apply", "-e", script], { env });
  expect(run('tx.move("other", "dir/NAME")').error.code).toBe("EXISTS");
  const { undoId } = run(
    'tx.append("DIR/name", "2"); tx.append("dir/NAME", "3"); tx.move("Dir/Name", "Dir/name"); tx.move("Dir", "dir")',
  );
  expect(readTree(root)).toEqual({ "dir/name": "123", other: "" });
  json(root, ["apply", undoId], { env });
  expect(readTree(root)).toEqual(first);
});
