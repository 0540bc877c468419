import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { Content } from "../../src/change/content.ts";
import { countChangedLines, hunksBetween, sideOf } from "../../src/change/hunks.ts";
import { DiskView } from "../../src/land/disk-view.ts";
import { realIo } from "../../src/land/io.ts";
import { packBlob } from "../../src/store/blobs.ts";
import { undo } from "../../src/workspace/land/apply.ts";
import { beginTurn, endTurn } from "../../src/workspace/turns/turns.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { json } from "../support/command.ts";
import { makeTree } from "../support/tree.ts";
import { failure, workspaceOn } from "../support/workspace.ts";

const numbered = (count, prefix = "") => Array.from({ length: count }, (_, line) => `${prefix}${line}\n`);
const bytesOf = (lines) => Buffer.from(lines.join(""));

/** Reads so much else that all content which can give up its bytes has done so. */
function crowdOut() {
  const large = Buffer.alloc(20 << 20);
  for (const hash of "abc") expect(Content.rereadable(large.length, () => large, hash).bytes).toBe(large);
}

const rows = numbered(130_000);
const repeated = rows.map((_, line) => `${line % 7}\n`);

test.each([
  ["every other line edited", rows, rows.map((row, line) => (line % 2 ? `x${row}` : row)), 65_000, 65_000],
  [
    "a long insertion between edits",
    rows,
    ["a\n", ...rows.slice(1, 9), ...numbered(70_000, "x"), ...rows.slice(9), "z"],
    70_002,
    1,
  ],
  ["a long removal between edits", rows, ["a\n", ...rows.slice(0, 9), ...rows.slice(80_009), "z\n"], 2, 80_000],
  ["repeated rows, shifted", repeated, ["a\n", ...repeated.toSpliced(60_000, 0, "m\n"), "z\n"], 3, 0],
])("a file of very many lines is compared in stretches: %s", (_, old, fresh, added, removed) => {
  expect(countChangedLines(bytesOf(old), bytesOf(fresh))).toEqual({ added, removed });
  let patched = "";
  let done = 0;
  for (const hunk of hunksBetween(bytesOf(old), bytesOf(fresh))) {
    patched += old.slice(done, hunk.oldStart).join("") + sideOf(hunk, "new");
    done = hunk.oldStart + hunk.lines.filter(({ sign }) => sign !== "+").length;
  }
  expect(patched + old.slice(done).join("") === fresh.join("")).toBe(true);
});

test("content gives up its bytes after use and reads them again, unless it is pinned", () => {
  const sources = [vi.fn(() => Buffer.from("a")), vi.fn(() => Buffer.from("b"))];
  const [loose, pinned] = sources.map((source) => Content.rereadable(1, source));
  expect(loose.text + pinned.text).toBe("ab");
  pinned.pin();
  crowdOut();
  expect(loose.text + pinned.text).toBe("ab");
  expect(sources[0]).toHaveBeenCalledTimes(2);
  expect(sources[1]).toHaveBeenCalledTimes(1);
});

test("a file that has changed since it gave up its bytes is a conflict, never other bytes", () => {
  const { workspace, write } = workspaceOn({ a: "1" });
  const { content } = new DiskView(workspace.project).entry("a");
  expect(content.text).toBe("1");
  crowdOut();
  write({ a: "2" });
  expect(() => content.bytes).toThrow(expect.objectContaining({ code: "CONFLICT" }));
});

/** A turn that edits a and b. Its undo gives up all bytes after each rename, and then calls `afterRename`. */
async function turnWithForgetfulUndo(afterRename) {
  const project = workspaceOn({ a: "old a\n", b: "old b\n" });
  await beginTurn(project.workspace, {});
  project.write({ a: "new a\n", b: "new b\n" });
  await endTurn(project.workspace, {});
  const rename = (from, to) => {
    realIo.rename(from, to);
    crowdOut();
    afterRename(project);
  };
  return { ...project, undone: undo(new Workspace(project.root, { io: { ...realIo, rename } })) };
}

test("a landing still shows the bytes that it replaced", async () => {
  const { undone } = await turnWithForgetfulUndo(() => {});
  expect((await undone).diff).toContain("-new a\n+old a\n");
});

test("the last look still sees an edit of the same size, and the rollback still has the old bytes", async () => {
  const { undone, tree } = await turnWithForgetfulUndo(({ write }) => write({ b: "own b\n" }));
  expect(await failure(undone)).toMatchObject({ code: "CONFLICT" });
  expect(tree()).toEqual({ a: "new a\n", b: "own b\n" });
});

test("a turn of millions of lines is recorded, shown and undone in a small heap", () => {
  const root = makeTree({ "a.txt": "one\n" });
  const options = { env: { NODE_OPTIONS: "--max-old-space-size=64" } };
  const write = "for (const n of [1, 2, 3]) fs.writeFileSync(`${n}.csv`, `${n},x\\n`.repeat(1e6))";
  const { id } = json(root, ["wrap", "--", process.execPath, "-e", write], options);
  const shown = json(root, ["show", id], options);
  expect(shown.files.map(({ added }) => added)).toEqual([1e6, 1e6, 1e6]);
  expect(shown.diff).toContain("@@ -0,0 +1,1000000 @@\n+1,x\n");
  expect(json(root, ["undo"], options).applied).toBe(true);
  expect(fs.existsSync(path.join(root, "1.csv"))).toBe(false);
});

test("an undo of very much source code says that it was not checked", async () => {
  const { workspace, write } = workspaceOn({ "a.txt": "one" });
  await beginTurn(workspace, {});
  write({ "generated.ts": "export const a = 1;\n".repeat(500_000) });
  await endTurn(workspace, {});
  const { applied, findings, impact } = await undo(workspace);
  expect(applied).toBe(true);
  expect(findings).toContainEqual(expect.objectContaining({ code: "check-incomplete", path: "." }));
  expect(impact).toBeUndefined();
});

test("a large file is packed only if it shrinks", () => {
  const noise = randomBytes(1 << 20);
  expect(packBlob("", noise).data).toBe(noise);
  expect(packBlob("", Buffer.concat([noise, bytesOf(rows)])).data.length).toBeLessThan(1_500_000);
});

test("among large files, which are parsed in the background, the gate finds just the broken one", () => {
  const large = Array.from({ length: 12_000 }, (_, line) => `export const item${line} = ${line};\n`).join("");
  const root = makeTree({ "a.ts": large, "b.ts": large, "c.ts": large });
  const script = 'tx.append("a.ts", "f();"); tx.append("b.ts", "f(;"); tx.append("c.ts", "f();")';
  const { problems, unchecked } = json(root, ["-e", script]);
  expect(problems).toMatchObject([{ path: "b.ts", line: 12_001 }]);
  expect(unchecked).toEqual([]);
});
