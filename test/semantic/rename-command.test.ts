// The language calls through the built command, where node:fs is redirected and the process must end by itself.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test, vi } from "vitest";
import { dryRun, json, land } from "../support/command.ts";
import { makeTree, readTree } from "../support/tree.ts";
import { config } from "./typescript-support.ts";

const MOCK = fileURLToPath(new URL("mock-language-server.cjs", import.meta.url));
const files = {
  "tsconfig.json": config(),
  "a.ts": "export const n = 1;\r\n",
  "b.ts": 'import { n } from "./a";\n\n\n\nexport const m: number = 2;\n',
};

test("a rename in a scope, a project edit and a move land together, and undo byte for byte", () => {
  const root = makeTree(files);
  const landed = land(
    root,
    `
    const project = await tx.project();
    project.getSourceFileOrThrow("b.ts").getVariableDeclarationOrThrow("m").setInitializer("3");
    await tx.scope(() => tx.renameSymbol("a.ts", "n", "count"));
    await tx.moveModule("a.ts", "lib/a.ts");`,
    "--typecheck",
  );
  expect(landed).toMatchObject({ ok: true, problems: [] });
  expect(readTree(root)).toEqual({
    "tsconfig.json": config(),
    "lib/a.ts": "export const count = 1;\r\n",
    "b.ts": 'import { count } from "./lib/a";\n\n\n\nexport const m: number = 3;\n',
  });
  json(root, ["apply", landed.undoId]);
  expect(readTree(root)).toEqual(files);
});

test("--typecheck lists a new error in a dry run, and refuses to land it", () => {
  const root = makeTree(files);
  const script = 'tx.edit("a.ts", "const n", "const k")';
  expect(dryRun(root, script, "--typecheck").problems).toEqual([expect.objectContaining({ path: "b.ts", line: 1 })]);
  expect(land(root, script, "--typecheck").error.code).toBe("TYPES");
  expect(readTree(root)).toEqual(files);
});

test.each([
  ["ends", "", true],
  ["throws", 'throw new Error("stop")', false],
])("no server or copy outlives a script that %s", async (_, ending, ok) => {
  const [root, temporary, pidFile] = [makeTree({ "a.w": "old\n" }), makeTree(), path.join(makeTree(), "pid")];
  const input = `const server = await tx.lsp(${JSON.stringify([process.execPath, MOCK, "plain", pidFile])});
    await tx.scope(() => server.renameSymbol("a.w", "old", "fresh")); ${ending}`;
  expect(json(root, ["run"], { input, env: { TMPDIR: temporary } })).toMatchObject(
    ok ? { ok, files: [{ path: "a.w" }] } : { ok },
  );
  await vi.waitFor(
    () => expect(() => process.kill(Number(fs.readFileSync(pidFile, "utf8")), 0)).toThrow("ESRCH"),
    30_000,
  );
  expect(fs.readdirSync(temporary).filter((name) => name.includes("lsp"))).toEqual([]);
});
