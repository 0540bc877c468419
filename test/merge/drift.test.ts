import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { apply } from "../../src/workspace/land/apply.ts";
import { numberedLines } from "../support/tree.ts";
import { failure, workspaceOn } from "../support/workspace.ts";

const TEXT = numberedLines(20);
const changed = (...lines) => lines.reduce((text, [line, to]) => text.replace(`line ${line}\n`, `${to}\n`), TEXT);

/** A plan that edits line 10 of f and creates g, after which the disk gets `drift`. */
async function drifted(drift, body = (tx) => [tx.edit("f", "line 10", "planned"), tx.write("g", "new\n")]) {
  const project = workspaceOn({ f: TEXT });
  const { id } = await project.plan(body);
  project.write(drift);
  return { ...project, apply: (options) => apply(project.workspace, id, options) };
}

test("a far edit is merged, said so, and kept by the undo", async () => {
  const project = await drifted({ f: `top\n${changed([20, "far"])}` });
  const { notes, undoId } = await project.apply();
  expect(project.tree().f).toEqual(`top\n${changed([10, "planned"], [20, "far"])}`);
  expect(notes).toEqual(["changed on disk meanwhile, and merged: f", "syntax not checked: f"]);
  await apply(project.workspace, undoId);
  expect(project.tree()).toEqual({ f: `top\n${changed([20, "far"])}` });
});

test("content decides, not timestamps", async () => {
  const project = await drifted({});
  const file = path.join(project.root, "f");
  const { atime, mtime } = fs.statSync(file);
  fs.writeFileSync(file, changed([10, "LINE 10"]));
  fs.utimesSync(file, atime, mtime);
  expect((await failure(project.apply())).code).toBe("CONFLICT");
});

test("a near edit gives a plan of the merged result to review", async () => {
  const project = await drifted({ f: changed([12, "near"]) });
  const error = await failure(project.apply());
  expect(error.code).toBe("CONFLICT");
  expect(project.tree()).toEqual({ f: changed([12, "near"]) });
  await apply(project.workspace, error.details.id);
  expect(project.tree()).toEqual({ f: changed([10, "planned"], [12, "near"]), g: "new\n" });
});

test("an edit never lands at once in the other of two swapped functions", async () => {
  const body = (name) =>
    `def ${name}():\n    a = 1\n    b = 2\n    c = 3\n    d = 4\n    x = 5\n    e = 6\n    f = 7\n    g = 8\n    h = 9\n`;
  const project = workspaceOn({ f: body("one") + body("two") });
  const { id } = await project.plan((tx) => tx.edit("f", "x = 5", "x = 0", { nth: 1 }));
  project.write({ f: body("two") + body("one") });
  expect((await failure(apply(project.workspace, id))).code).toBe("CONFLICT");
});

test("a merged result goes through the syntax gate", async () => {
  const filler = Array.from({ length: 12 }, (_, index) => `f(${index});\n`).join("");
  const project = workspaceOn({ "a.ts": filler });
  const { id } = await project.plan((tx) => tx.append("a.ts", "const twice = 1;\n"));
  project.write({ "a.ts": `var twice = 2;\n${filler}` });
  expect((await failure(apply(project.workspace, id))).code).toBe("SYNTAX");
});

test("a plan that has landed is never merged a second time", async () => {
  const project = await drifted({}, (tx) => tx.insert("f", "once", { after: "line 10" }));
  await project.apply();
  expect(await project.apply()).toMatchObject({ id: null, applied: false });
  project.write({ f: changed([1, "edited"]) });
  expect(await project.apply()).toMatchObject({ id: null, notes: [expect.stringContaining("landed before")] });
  expect(project.tree().f).toBe(changed([1, "edited"]));
});

test("a move carries a later edit and a later mode along", async () => {
  const project = await drifted({ f: { content: changed([1, "edited"]), mode: 0o700 } }, (tx) => [
    tx.move("f", "d/g"),
    tx.edit("d/g", "line 10", "planned"),
  ]);
  await project.apply();
  expect(project.tree()).toEqual({ "d/g": { content: changed([1, "edited"], [10, "planned"]), mode: 0o700 } });
});

describe("a conflict", () => {
  const theirs = { f: changed([10, "theirs"]) };

  test("refuses the whole, even with --force, and shows the lines and the ways out", async () => {
    const project = await drifted(theirs);
    for (const options of [{ force: true }, { dryRun: true }]) {
      const { code, message, hint } = await failure(project.apply(options));
      expect(code).toBe("CONFLICT");
      expect(project.tree()).toEqual(theirs);
      expect(message).toContain("f: both changed line 10\n  disk: theirs\n  txedit: planned");
      expect(hint).toMatch(/txedit apply \w{8}.*--on-conflict=skip/);
    }
  });

  test.each([
    ["skip", theirs.f],
    ["overwrite", changed([10, "planned"])],
    ["markers", changed([10, "<<<<<<< disk\ntheirs\n=======\nplanned\n>>>>>>> txedit"])],
  ])("yields to --on-conflict=%s, which can be undone", async (onConflict, expected) => {
    const project = await drifted(theirs);
    const { undoId } = await project.apply({ onConflict });
    expect(project.tree()).toEqual({ f: expected, g: "new\n" });
    await apply(project.workspace, undoId);
    expect(project.tree()).toEqual(theirs);
  });

  test("that is skipped at a move's end leaves the move's start alone too", async () => {
    const project = workspaceOn({ a: "A", b: "B" });
    const { id } = await project.plan((tx) => [tx.move("a", "b", { overwrite: true }), tx.write("c", "C")]);
    project.write({ b: "theirs" });
    await apply(project.workspace, id, { onConflict: "skip" });
    expect(project.tree()).toEqual({ a: "A", b: "theirs", c: "C" });
  });

  test("markers surround only the lines in conflict", async () => {
    const project = await drifted({ f: changed([1, "far"], [10, "theirs"]) }, (tx) =>
      tx.edit("f", [
        ["line 10", "planned"],
        ["line 20", "also"],
      ]),
    );
    await project.apply({ onConflict: "markers" });
    expect(project.tree().f).toBe(
      changed([1, "far"], [10, "<<<<<<< disk\ntheirs\n=======\nplanned\n>>>>>>> txedit"], [20, "also"]),
    );
  });

  test.each([
    ["an edit of a deleted file", { f: null }, undefined],
    ["a create over a new file", { g: "theirs\n" }, undefined],
    ["a delete of an edited file", theirs, (tx) => tx.remove("f")],
    ["a move onto a new file", { g: "theirs\n" }, (tx) => tx.move("f", "g")],
    ["a move of a deleted file", { f: null }, (tx) => tx.move("f", "g")],
    ["a create over a new folder", { "g/inner": "" }, undefined],
    ["a folder that is a link by now", { d: { link: ".." } }, (tx) => tx.write("d/x", "")],
  ])("is %s", async (_, drift, body) => {
    const project = await drifted(drift, body);
    const before = project.tree();
    expect((await failure(project.apply())).code).toBe("CONFLICT");
    expect(project.tree()).toEqual(before);
  });
});
