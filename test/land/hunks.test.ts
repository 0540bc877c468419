import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { filePairs } from "../../src/change/changeset.ts";
import { listHunks } from "../../src/change/file-hunks.ts";
import { edit } from "../../src/workspace/edit/edit.ts";
import { entryOf, status } from "../../src/workspace/history/inspect.ts";
import { snap } from "../../src/workspace/history/snapshots.ts";
import { apply, redo, undo } from "../../src/workspace/land/apply.ts";
import { restore } from "../../src/workspace/land/restore.ts";
import { beginTurn, endTurn } from "../../src/workspace/turns/turns.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { makeTree, raw } from "../support/tree.ts";
import { failure } from "../support/workspace.ts";

const lines = (words) => words.replaceAll(" ", "\n") + "\n";

async function planned(files, body) {
  const root = makeTree(files);
  const workspace = new Workspace(root);
  const { id } = await edit(workspace, body);
  const bytes = (name = "a") => fs.readFileSync(path.join(root, name));
  return {
    root,
    workspace,
    id,
    bytes,
    words: (name) => bytes(name).toString().trim().replaceAll("\n", " "),
    put: (words) => fs.writeFileSync(path.join(root, "a"), lines(words)),
    state: async (of = id) => (await entryOf(workspace, of)).state,
  };
}

const rewritten = (before, after) => planned({ a: lines(before) }, (tx) => tx.write("a", lines(after)));
const threeHunks = () => rewritten("a b c d e", "A b C d E");
const at = (...numbers) => ({ hunks: numbers.map((line) => `a:${line}`) });

describe("any subset of hunks, then the rest", () => {
  // So few distinct lines that hunks are alike, close together and open to more than one reading.
  const text = fc.array(fc.constantFrom("a", "b", "c", "d", ""), { minLength: 3, maxLength: 14 });
  const ending = fc.constantFrom("\n", "\r\n");
  const cases = fc.record({ old: text, fresh: text, ending, picks: fc.nat(255) });

  async function prepared({ old, fresh, ending: eol, picks }) {
    const before = raw(old.join(eol));
    const after = raw(fresh.join(eol));
    fc.pre(!before.equals(after));
    const made = await planned({ a: before }, (tx) => tx.write("a", after));
    const { store } = made.workspace;
    const hunks = listHunks(filePairs(store.changesOf(store.steps.byId(made.id)))[0]);
    const chosen = hunks.filter((_, index) => picks & (1 << index));
    fc.pre(chosen.length > 0 && chosen.length < hunks.length);
    const withOnly = (some) => {
      const result = before.toString().split(/(?<=\n)/);
      const added = after.toString().split(/(?<=\n)/);
      for (const { oldStart, oldCount, newStart, newCount } of some.toReversed())
        result.splice(oldStart, oldCount, ...added.slice(newStart, newStart + newCount));
      return raw(result.join(""));
    };
    const part = withOnly(chosen);
    const rest = withOnly(hunks.filter((hunk) => !chosen.includes(hunk)));
    fc.pre([part, rest].every((some) => !some.equals(before) && !some.equals(after)));
    return { ...made, before, after, part, rest, choice: at(...chosen.map(({ line }) => line)) };
  }
  const holds = (check) =>
    fc.assert(
      fc.asyncProperty(cases, async (given) => check(await prepared(given))),
      { seed: 18, numRuns: 40 },
    );

  test("lands the whole plan", () =>
    holds(async ({ workspace, id, choice, bytes, state, before, after, part }) => {
      await apply(workspace, id, choice);
      expect(bytes()).toEqual(part);
      expect(await state()).toBe("partly landed");
      await apply(workspace, id);
      expect(bytes()).toEqual(after);
      expect(await state()).toBe("landed");
      await undo(workspace);
      expect(await state()).toBe("partly landed");
      await undo(workspace);
      expect(bytes()).toEqual(before);
      expect(await state()).toBe("pending");
    }));

  test("undoes the whole landing", () =>
    holds(async ({ workspace, id, choice, bytes, state, before, after, rest }) => {
      const { undoId } = await apply(workspace, id);
      await undo(workspace, undefined, choice);
      expect(bytes()).toEqual(rest);
      expect(await state(undoId)).toBe("partly undone");
      await undo(workspace);
      expect(bytes()).toEqual(before);
      expect(await state(undoId)).toBe("undone");
      await redo(workspace);
      expect(bytes()).toEqual(rest);
      await redo(workspace);
      expect(bytes()).toEqual(after);
      expect(await state(undoId)).toBe("landed");
      expect((await failure(redo(workspace))).code).toBe("NOT_FOUND");
    }));
});

test.each([
  ["a BOM", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16LE", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ["a legacy encoding", raw],
])("a hunk keeps every other byte of a file with %s", async (_name, encoded) => {
  const { workspace, id, bytes } = await planned({ a: encoded("é\r\nb\nc") }, (tx) =>
    tx.write("a", encoded("É\r\nb\nC")),
  );
  await apply(workspace, id, at(3));
  expect(bytes()).toEqual(encoded("é\r\nb\nC"));
});

test("the rest waits under the plan's id, and lands beside a later edit", async () => {
  const { workspace, id, words, put } = await rewritten("a b c d e f g h i", "A b C d e f g h i");
  const { notes } = await apply(workspace, id, { excludeHunks: ["a:3"] });
  expect(notes).toContain(`1 other hunk left as it is (for the rest: txedit apply ${id})`);
  expect((await status(workspace)).pending.map((plan) => plan.id)).toEqual([id]);
  put("A b c d e f g h mine");
  await apply(workspace, id);
  expect(words()).toBe("A b C d e f g h mine");
  expect((await status(workspace)).pending).toEqual([]);
});

test("an undone hunk waits again, and can be redone or landed again alone", async () => {
  const { workspace, id, words, state } = await threeHunks();
  await apply(workspace, id);
  await undo(workspace, undefined, at(1, 3));
  expect(await state()).toBe("partly landed");
  await redo(workspace, at(3));
  expect(words()).toBe("a b C d E");
  await apply(workspace, id);
  expect(words()).toBe("A b C d E");
  expect(await state()).toBe("landed");
});

test("a plan's id names hunks by the plan's lines, whichever landing holds them", async () => {
  const { workspace, id, words } = await rewritten("a b c", "1 2 a b 3 c 4");
  await apply(workspace, id, at(5, 7));
  await undo(workspace, id, at(5));
  expect(words()).toBe("a b c 4");
  expect((await failure(undo(workspace, id, at(1)))).code).toBe("NO_MATCH");
});

test("the plan of a dry run lands just its hunks, and leaves the rest waiting", async () => {
  const { workspace, id, words, state } = await threeHunks();
  const preview = await apply(workspace, id, { ...at(3), dryRun: true });
  await apply(workspace, preview.id);
  expect(words()).toBe("a b C d e");
  expect(await state(preview.id)).toBe("landed");
  expect(await state()).toBe("partly landed");
});

test("a landed hunk that was wiped out by hand lands again with the rest", async () => {
  const { workspace, id, words, put } = await threeHunks();
  await apply(workspace, id, at(3));
  put("a b c d e");
  await apply(workspace, id);
  expect(words()).toBe("A b C d E");
});

test.each([1, 2])("line %i beside a deletion names it", async (line) => {
  const { workspace, id, words } = await rewritten("a b c d e", "a c d E");
  await apply(workspace, id, at(line));
  expect(words()).toBe("a c d e");
});

test("a line in no hunk is refused with the file's hunks", async () => {
  const { workspace, id } = await rewritten("a b c d", "A B c");
  const error = await failure(apply(workspace, id, at(9)));
  expect(error.code).toBe("NO_MATCH");
  expect(error.hint).toBe("Its hunks are at these lines: 1-2 (+2 -2), 4 (+0 -1).");
});

test("a new or deleted file is one hunk, and a binary or mode-only change has none", async () => {
  const { workspace, id, root } = await planned({ gone: "x\n", binary: raw("\0a"), tool: "x\n" }, (tx) => {
    tx.write("fresh", "1\n2\n");
    tx.remove("gone");
    tx.write("binary", raw("\0b"));
    tx.chmod("tool", 0o755);
  });
  for (const file of ["binary", "tool"])
    expect((await failure(apply(workspace, id, { hunks: [`${file}:1`] }))).hint).toContain(`--exclude ${file}`);
  expect((await failure(apply(workspace, id, { hunks: ["fresh"] }))).code).toBe("USAGE");
  expect((await failure(apply(workspace, id, { excludeHunks: ["other:1"] }))).code).toBe("NO_MATCH");
  const { files } = await apply(workspace, id, { hunks: ["fresh:2", "gone:1"], include: ["tool"] });
  expect(files.map((file) => file.path)).toEqual(["fresh", "gone", "tool"]);
  expect(fs.existsSync(path.join(root, "gone"))).toBe(false);
});

describe("a moved file", () => {
  const moved = () =>
    planned({ "old/a": lines("a b c") }, (tx) => {
      tx.move("old/a", "new/b");
      tx.write("new/b", lines("A b C"));
    });

  test("moves with its first hunk", async () => {
    const { workspace, id, words, state } = await moved();
    await apply(workspace, id, { hunks: ["new/b:3"] });
    expect(words("new/b")).toBe("a b C");
    await apply(workspace, id);
    expect(words("new/b")).toBe("A b C");
    expect(await state()).toBe("landed");
  });

  test("keeps its name when a hunk is undone", async () => {
    const { workspace, id, root, words, state } = await moved();
    const { undoId } = await apply(workspace, id);
    await undo(workspace, undefined, { hunks: ["new/b:1", "new/b:3"] });
    expect(words("new/b")).toBe("a b c");
    expect(await state(undoId)).toBe("partly undone");
    await undo(workspace);
    expect(words("old/a")).toBe("a b c");
    expect(fs.existsSync(path.join(root, "new"))).toBe(false);
    expect(await state(undoId)).toBe("undone");
  });
});

test("the gate judges the chosen hunks, and its plan holds only those", async () => {
  const { workspace, id, words } = await planned({ "a.js": "f();\n" }, (tx) => tx.write("a.js", "{\nf();\n}\n"));
  const error = await failure(apply(workspace, id, { hunks: ["a.js:1"] }));
  expect(error.code).toBe("SYNTAX");
  await apply(workspace, error.details.id, { force: true });
  expect(words("a.js")).toBe("{ f();");
});

test("an edit sets its other hunks aside as a plan", async () => {
  const { workspace, words } = await threeHunks();
  const { notes } = await edit(workspace, (tx) => tx.write("a", lines("1 b 3 d e")), { ...at(3), apply: true });
  expect(words()).toBe("a b 3 d e");
  await apply(workspace, /apply (\w+)/.exec(notes[0])[1]);
  expect(words()).toBe("1 b 3 d e");
});

test("restore and the undo of a turn name a hunk by the lines that were written", async () => {
  const { workspace, words, put } = await threeHunks();
  const { id } = await snap(workspace);
  await beginTurn(workspace);
  put("1 2 a b C d E");
  await endTurn(workspace);
  await undo(workspace, undefined, at(5));
  expect(words()).toBe("1 2 a b c d E");
  await restore(workspace, id, at(7));
  expect(words()).toBe("1 2 a b c d e");
});
