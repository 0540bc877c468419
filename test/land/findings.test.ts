import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { apply, undo } from "../../src/workspace/land/apply.ts";
import { forecast } from "../../src/workspace/land/forecast.ts";
import { failure, workspaceOn } from "../support/workspace.ts";

const gate = vi.hoisted(() => ({ isBroken: false }));
vi.mock("../../src/checks/syntax.ts", async (original) => {
  const { checkSyntax } = await original();
  return { checkSyntax: (changes) => (gate.isBroken ? Promise.reject(new Error("no memory")) : checkSyntax(changes)) };
});

async function withoutGate(work) {
  gate.isBroken = true;
  try {
    return await work();
  } finally {
    gate.isBroken = false;
  }
}

test("the gate follows a file that moved after the plan was made", async () => {
  const { workspace, plan, land, tree } = workspaceOn({ "a.ts": "export const a = 3;\n" });
  const broken = await plan((tx) => tx.edit("a.ts", "= 3", "= (3"));
  await land((tx) => tx.move("a.ts", "z.ts"));
  const error = await failure(apply(workspace, broken.id));
  expect(error.code).toBe("SYNTAX");
  expect(error.details.problems[0].path).toBe("z.ts");
  expect(tree()).toEqual({ "z.ts": "export const a = 3;\n" });
});

test("a sound plan is checked again when its file has moved to another language", async () => {
  const { workspace, plan, land } = workspaceOn({ "a.ts": "let a = 3;\n" });
  const typed = await plan((tx) => tx.edit("a.ts", "a =", "a: number ="));
  await land((tx) => tx.move("a.ts", "a.mjs"));
  expect((await failure(apply(workspace, typed.id))).code).toBe("SYNTAX");
});

test("a dry run says that its landing will be refused", async () => {
  const { workspace, plan } = workspaceOn({ "a.ts": "f(1);\n" });
  const refusal = expect.stringContaining("landing will be refused for 1 syntax problem");
  const { id, notes, findings } = await plan((tx) => tx.edit("a.ts", "1)", "1"));
  expect(notes).toEqual([refusal]);
  expect(findings).toEqual([{ code: "syntax", path: "a.ts", line: 1, column: 4, message: expect.any(String) }]);
  expect((await apply(workspace, id, { dryRun: true })).notes).toEqual([refusal]);
  expect((await apply(workspace, id, { dryRun: true, force: true })).notes).toEqual([]);
});

test("a dry run names a hard link that will break, and a read-only file", async () => {
  const { root, workspace, plan } = workspaceOn({ "a.json": "1", "locked.json": { content: "1", mode: 0o444 } });
  fs.linkSync(path.join(root, "a.json"), path.join(root, "other-name"));
  const { id, findings } = await plan((tx) => tx.replaceAll("*.json", "1", "2"));
  expect(findings.map(({ code, path: file }) => `${code} ${file}`)).toEqual([
    "hard-link a.json",
    "read-only locked.json",
  ]);
  expect((await apply(workspace, id, { dryRun: true })).findings).toEqual(findings);
  expect((await forecast(workspace, { kind: "apply", id })).findings).toEqual(findings);
});

test("a gate that cannot run stops an edit, and never an undo", async () => {
  const { workspace, land, tree } = workspaceOn({ "a.ts": "1;\n" });
  await land((tx) => tx.write("a.ts", "2;\n"));
  await withoutGate(() => failure(land((tx) => tx.write("a.ts", "3;\n"))));
  expect(tree()).toEqual({ "a.ts": "2;\n" });
  const { notes } = await withoutGate(() => undo(workspace));
  expect(notes).toContain("not checked for syntax: no memory");
  expect(tree()).toEqual({ "a.ts": "1;\n" });
});

test("exact paths select files whose names are globs", async () => {
  const { workspace, plan, tree } = workspaceOn({ "[a]": "1", a: "1" });
  const { id } = await plan((tx) => tx.replaceAll(".", "1", "2"));
  await apply(workspace, id, { paths: ["[a]"] });
  expect(tree()).toEqual({ "[a]": "2", a: "1" });
});
