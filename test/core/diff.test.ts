import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hunksBetween, sideOf } from "../../src/change/hunks.ts";
import { byteLines } from "../../src/change/line-diff.ts";
import { patchOf } from "../../src/workspace/history/inspect.ts";
import { makeTree, numberedLines, raw, readTree } from "../support/tree.ts";
import { workspaceOn } from "../support/workspace.ts";

const gitApply = (root, patch) =>
  execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: root, input: patch, stdio: "pipe" });

test("git apply turns the patch into the same bytes, and the undo id's patch turns them back", async () => {
  const files = {
    "text.txt": numberedLines(30),
    crlf: "a\r\nb\r\n",
    bare: "a\nb",
    latin: raw("\xf1\nx\n"),
    wide: Buffer.from("\ufeffa\n", "utf16le"),
    "a.bin": raw("\0\x01"),
    gone: "x\n",
    "gone.bin": raw("\0"),
    empty: "",
    "old name": numberedLines(9),
    same: "same\n",
    "run.sh": "x\n",
    link: { link: "bare" },
    becomesLink: "x\n",
    becomesFolder: "x\n",
    'é "q"\t': "1\n",
  };
  const project = workspaceOn(files);
  const { id, undoId } = await project.land((tx) => {
    tx.edit("text.txt", [
      ["line 2\n", ""],
      ["line 29", "LINE\nmore"],
    ]);
    for (const file of ["crlf", "bare", "wide"]) tx.edit(file, "a", "A");
    tx.edit("latin", "x", "y");
    tx.edit('é "q"\t', "1", "2");
    tx.write("a.bin", Buffer.from(Array.from({ length: 999 }, (_, index) => (index * index) % 256)));
    for (const file of ["gone", "gone.bin", "empty", "link", "becomesLink", "becomesFolder"]) tx.remove(file);
    tx.move("old name", "new/new name");
    tx.edit("new/new name", "line 5", "five");
    tx.move("same", "moved");
    tx.chmod("run.sh", 0o755);
    tx.symlink("crlf", "link");
    tx.symlink("bare", "becomesLink");
    tx.write("becomesFolder/inner", "y\n");
    tx.write("fresh-empty", "");
  });
  const other = makeTree(files);
  gitApply(other, await patchOf(project.workspace, id));
  expect(readTree(other)).toEqual(project.tree());
  gitApply(other, await patchOf(project.workspace, undoId));
  expect(readTree(other)).toEqual(readTree(makeTree(files)));
});

function patched(before, hunks) {
  const lines = byteLines(before);
  let [text, at] = ["", 0];
  for (const hunk of hunks) {
    text += lines.slice(at, hunk.oldStart).join("");
    at = hunk.oldStart + hunk.lines.filter(({ sign }) => sign !== "+").length;
    expect(sideOf(hunk, "old")).toBe(lines.slice(hunk.oldStart, at).join(""));
    text += sideOf(hunk, "new");
  }
  return text + lines.slice(at).join("");
}

test("the hunks between any two texts turn the first into the second", () => {
  const text = fc
    .array(fc.constantFrom("a\n", "b\n", "c\r\n", "\n", "d"), { maxLength: 30 })
    .map((lines) => Buffer.from(lines.join("")));
  fc.assert(
    fc.property(text, text, text, text, fc.nat(4), (head, one, two, tail, context) => {
      const [before, after] = [Buffer.concat([head, one, tail]), Buffer.concat([head, two, tail])];
      expect(patched(before, hunksBetween(before, after, context))).toBe(after.toString());
    }),
    { seed: 4, numRuns: 1500 },
  );
});

test("thousands of scattered edits are still shown line by line", () => {
  const lines = Array.from({ length: 20_000 }, (_, index) => (index % 2 ? `line ${index}\n` : `${index % 7}\n`));
  const [before, after] = [lines, lines.map((line, index) => (index % 10 === 0 ? `${(index + 1) % 7}\n` : line))].map(
    (list) => Buffer.from(list.join("")),
  );
  const hunks = hunksBetween(before, after);
  expect(patched(before, hunks)).toBe(after.toString());
  expect(hunks.flatMap((hunk) => hunk.lines).filter(({ sign }) => sign === "+").length).toBe(2000);
});

test("a reader is shown moves, modes, links, binaries, folders and UTF-16 as text", async () => {
  const { diff, files } = await workspaceOn({
    a: "1\n",
    key: "k\n",
    bin: raw("\0"),
    wide: Buffer.from("\ufeffold\n", "utf16le"),
    hollow: { folder: true },
  }).plan((tx) => {
    tx.move("a", "b");
    tx.chmod("key", 0o600);
    tx.symlink("b", "link");
    tx.write("bin", raw("\0\0"));
    tx.edit("wide", "old", "new");
    tx.remove("hollow");
  });
  for (const part of [
    "rename from a\nrename to b\n",
    "new mode 100600\n",
    "new file mode 120000\n",
    "Binary files a/bin and b/bin differ\n",
    "-old\n+new\n",
    "# folder deleted: hollow\n",
  ])
    expect(diff).toContain(part);
  expect(files[0]).toEqual({ path: "b", status: "moved", from: "a", added: 0, removed: 0 });
});

test("past the cap the diff gives way to the summary, samples and a command", async () => {
  const { id, diff, truncated, files } = await workspaceOn().plan(
    (tx) => {
      for (let index = 0; index < 200; index++) tx.write(`f${index}`, `${"x".repeat(5000)}\n`);
    },
    { maxOutput: 2000 },
  );
  expect(truncated).toBe(true);
  expect(files.length).toBe(200);
  expect(Buffer.byteLength(diff)).toBeLessThanOrEqual(2000);
  expect(diff).toMatch(new RegExp(`200 files, \\+200 -0\n[^]*@@ [^]*txedit show ${id} --patch`));
});

test("lines that only shift are not shown as rewritten in place", () => {
  const [hunk] = hunksBetween(Buffer.from("a\nb\nc\nd\n"), Buffer.from("b\nc\nd\ne\n"));
  expect(hunk.lines.map(({ sign }) => sign).join("")).toBe("-   +");
});
