// The merge by syntax as drift, undo, redo and scopes use it.
import { describe, expect, test } from "vitest";
import { apply, redo, undo } from "../../src/workspace/land/apply.ts";
import { forecast } from "../../src/workspace/land/forecast.ts";
import { json, land } from "../support/command.ts";
import { thrownBy } from "../support/stage.ts";
import { makeTree, readTree } from "../support/tree.ts";
import { failure, txOn, workspaceOn } from "../support/workspace.ts";

const importing = (...names) => `${names.map((name) => `import ${name} from "${name}";\n`).join("")}\nrun(a);\n`;
const keys = (first, last) =>
  `{\n${first}${Array.from("abcdefghi", (key) => `  "${key}": 1,\n`).join("")}${last}  "z": 1\n}\n`;

async function drifted(base, planned, onDisk) {
  const project = workspaceOn(base);
  const { id } = await project.plan((tx) => Object.entries(planned).forEach(([file, text]) => tx.write(file, text)));
  project.write(onDisk);
  return { ...project, id, apply: (options) => apply(project.workspace, id, options) };
}
const twoImports = () =>
  drifted({ "m.ts": importing("a") }, { "m.ts": importing("a", "c") }, { "m.ts": importing("a", "b") });

describe("drift that merges by syntax", () => {
  test("writes nothing, and names the merged plan and the policy", async () => {
    const project = await twoImports();
    const error = await failure(project.apply());
    expect(error.code).toBe("CONFLICT");
    expect(error.hint).toContain("--on-conflict=merge");
    expect(project.tree()).toEqual({ "m.ts": importing("a", "b") });
    await apply(project.workspace, error.details.id);
    expect(project.tree()).toEqual({ "m.ts": importing("a", "b", "c") });
  });

  test.each([
    ["merge", importing("a", "b", "c")],
    ["skip", importing("a", "b")],
    ["overwrite", importing("a", "c")],
    ["markers", expect.stringContaining("<<<<<<< disk")],
  ])("follows --on-conflict=%s", async (onConflict, text) => {
    const project = await twoImports();
    await project.apply({ onConflict });
    expect(project.tree()).toEqual({ "m.ts": text });
  });

  test("is forecast with its policies and its regions", async () => {
    const { workspace, id } = await twoImports();
    const { conflicts } = await forecast(workspace, { kind: "apply", id });
    expect(conflicts).toMatchObject([
      {
        mergeable: true,
        policies: ["merge", "skip", "markers", "overwrite"],
        regions: [{ line: 2, ours: ['import b from "b";'], theirs: ['import c from "c";'] }],
      },
    ]);
  });

  test("lands nothing beside a conflict that stays, and both are named", async () => {
    const onDisk = { "m.ts": importing("a", "b"), "n.ts": "f(2);\n" };
    const planned = { "m.ts": importing("a", "c"), "n.ts": "f(3);\n" };
    const project = await drifted({ "m.ts": importing("a"), "n.ts": "f(1);\n" }, planned, onDisk);
    expect((await failure(project.apply())).details.paths).toEqual(["n.ts", "m.ts"]);
    expect((await failure(project.apply({ onConflict: "merge" }))).details.paths).toEqual(["n.ts"]);
    expect(project.tree()).toEqual(onDisk);
  });

  test("keeps UTF-16", async () => {
    const wide = (text) => ({ "m.ts": Buffer.from(`\ufeff${text}`, "utf16le") });
    const project = await drifted(wide(importing("a")), { "m.ts": importing("a", "c") }, wide(importing("a", "b")));
    await project.apply({ onConflict: "merge" });
    expect(project.tree()).toEqual(readTree(makeTree(wide(importing("a", "b", "c")))));
  });
});

test("a conflict says why there was no merge by syntax", async () => {
  const project = await drifted(
    { "m.ts": "a(1);\nb(1);\n" },
    { "m.ts": "a(2);\nb(1);\n" },
    { "m.ts": "a(1);\nb((;\n" },
  );
  const error = await failure(project.apply({ onConflict: "merge" }));
  expect(error.message).toContain("not merged by syntax: the parser cannot read one of the versions");
});

describe("a clean merge of lines that leaves a key twice", () => {
  const adding = (ours, theirs) =>
    drifted(
      { "p.json": keys("", "") },
      { "p.json": keys("", `  "k": ${theirs},\n`) },
      { "p.json": keys(`  "k": ${ours},\n`, "") },
    );

  test.each(["refuse", "merge", "markers"])("is a plan to review under %s", async (onConflict) => {
    const project = await adding(1, 2);
    const error = await failure(project.apply({ onConflict }));
    expect(error.message).toContain('both added the key "k"');
    expect(error.details.id).toBeDefined();
    expect(project.tree()).toEqual({ "p.json": keys('  "k": 1,\n', "") });
  });

  test("keeps it once where the values agree", async () => {
    const project = await adding(1, 1);
    await project.apply({ onConflict: "merge" });
    expect(project.tree()).toEqual({ "p.json": keys('  "k": 1,\n', "") });
  });
});

test("undo and redo keep a later edit to the next line", async () => {
  const project = await drifted({ "m.ts": "a(1);\nb(1);\n" }, { "m.ts": "a(2);\nb(1);\n" }, {});
  await project.apply();
  project.write({ "m.ts": "a(2);\nb(2);\n" });
  await undo(project.workspace, undefined, { onConflict: "merge" });
  expect(project.tree()).toEqual({ "m.ts": "a(1);\nb(2);\n" });
  project.write({ "m.ts": "a(1);\nb(3);\n" });
  await redo(project.workspace, { onConflict: "merge" });
  expect(project.tree()).toEqual({ "m.ts": "a(2);\nb(3);\n" });
});

describe("a scope", () => {
  test("collides unless it asks, and is told how to ask", () => {
    const { tx, staged } = txOn({ "m.ts": importing("a") });
    tx.write("m.ts", importing("a", "b"));
    const body = () => tx.write("m.ts", importing("a", "c"));
    expect(thrownBy(() => tx.scope(body)).hint).toContain('{ merge: "syntax" }');
    tx.scope(body, { merge: "syntax" });
    expect(staged()).toEqual({ "m.ts": importing("a", "b", "c") });
  });

  test("that would leave a key twice collides", () => {
    const { tx } = txOn({ "p.json": keys("", "") });
    tx.write("p.json", keys('  "k": 1,\n', ""));
    const error = thrownBy(() => tx.scope(() => tx.write("p.json", keys("", '  "k": 2,\n'))));
    expect(error.code).toBe("COLLISION");
    expect(error.message).toContain('the key "k"');
  });

  test("refuses an unknown way to merge", () => {
    expect(thrownBy(() => txOn().tx.scope(() => {}, { merge: "words" })).code).toBe("SCRIPT");
  });

  test("merges in a script's own process, where node:fs is redirected", () => {
    const root = makeTree({ "m.py": "f(1, 2)\n" });
    land(root, 'tx.edit("m.py", "1", "3"); tx.scope(() => tx.edit("m.py", "2", "4"), { merge: "syntax" })');
    expect(readTree(root)).toEqual({ "m.py": "f(3, 4)\n" });
  });
});

test("a restore has nothing to merge", () => {
  const root = makeTree({ f: "1\n" });
  const { id } = json(root, ["snap"]);
  expect(json(root, ["restore", id, "--on-conflict=merge"]).error.code).toBe("USAGE");
});
