import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { COMMAND, dryRun } from "../support/command.ts";
import { makeTree, readTree } from "../support/tree.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const read = (file) => fs.readFileSync(path.join(ROOT, file), "utf8");
const blocksOf = (file, language) =>
  [...read(file).matchAll(/^```(\w+)\n([^]*?)^```$/gm)]
    .filter((match) => match[1] === language)
    .map((match) => match[2]);
const sample = () => makeTree(readTree(path.join(ROOT, "scripts", "sample")));

test.each(["skill.md", "skill-topics.md", "README.md", "docs/short-edits.md"])(
  "every shell example in %s works, in order",
  (file) => {
    const bin = makeTree({
      txedit: { content: `#!/bin/sh\nexec "${process.execPath}" "${COMMAND}" "$@"\n`, mode: 0o755 },
    });
    const commands = blocksOf(file, "sh").flatMap((block) => block.match(/^.*<<'(\w+)'\n[^]*?^\1$|^.+$/gm));
    const cwd = sample();
    const ids = {};
    expect(commands.length).toBeGreaterThan(0);
    for (const command of commands) {
      const filled = command.replace(/<(id|undo-id)>/g, (_, name) => ids[name]);
      const { status, stdout, stderr } = spawnSync("sh", ["-c", filled], {
        cwd,
        encoding: "utf8",
        env: { ...process.env, PATH: `${bin}:${process.env.PATH}` },
      });
      expect({ command, status, stderr }).toMatchObject({
        status: 0,
        stderr: expect.not.stringMatching(/^\S+:\d+:\d+: /m),
      });
      expect(stdout).not.toContain("nothing changed");
      ids.id = /(?:dry-run|snapshot) ([0-9a-f]{8})/.exec(stdout)?.[1] ?? ids.id;
      ids["undo-id"] = /to revert: txedit apply (\w+)/.exec(stdout)?.[1] ?? ids["undo-id"];
    }
  },
);

test.each(
  ["skill-topics.md", "docs/scripts.md"].flatMap((file) =>
    blocksOf(file, "ts").map((script, index) => [file, index + 1, script]),
  ),
)("script example in %s, number %i", (_, __, script) => {
  expect(dryRun(sample(), script)).toMatchObject({ ok: true, id: expect.any(String), problems: [] });
});

test("the library's example works", () => {
  const cwd = makeTree({
    ...readTree(sample()),
    "node_modules/txedit": { link: ROOT },
    "example.mjs": blocksOf("docs/mcp-and-library.md", "js")[0],
  });
  expect(spawnSync(process.execPath, ["example.mjs"], { cwd, encoding: "utf8" })).toMatchObject({
    status: 0,
    stderr: "",
    stdout: expect.stringContaining("+  return parse(cfg, strict);"),
  });
});

test("the README's demo works", () => {
  const script = JSON.parse(read("package.json")).scripts[/npm run (\w+)/.exec(blocksOf("README.md", "console")[0])[1]];
  expect(spawnSync(script, { cwd: ROOT, shell: true, encoding: "utf8" })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("byte for byte"),
  });
});

test("the skill has its front matter, stays small, and names every call", () => {
  const skill = read("skill.md");
  expect(skill).toMatch(/^---\nname: txedit\ndescription: [^\n:]{1,1024}\n---\n/);
  expect(skill.length).toBeLessThan(8000);
  for (const name of dryRun(sample(), "console.log(Object.keys(tx).join())").output.trim().split(","))
    expect(blocksOf("skill-topics.md", "text")[0]).toContain(`${name}(`);
});
