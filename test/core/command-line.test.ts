import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { COMMANDS } from "../../src/cli/registry.ts";
import { COMMAND, dryRun, json, land, txedit } from "../support/command.ts";
import { makeTree, numberedLines, readTree, writeTree } from "../support/tree.ts";

const EDIT = 'tx.edit("a.ts", "1", "2")';
const FILES = { "a.ts": "f(1);\n" };

test("a dry run, its landing and its undo", () => {
  const root = makeTree(FILES);
  const { stdout, stderr } = txedit(root, [], { input: EDIT });
  const id = /[0-9a-f]{8}/.exec(stdout)[0];
  const banner = `# txedit dry-run ${id}: nothing written (to land it: txedit apply ${id})\n`;
  expect(stdout).toEqual(
    `${banner}diff --git a/a.ts b/a.ts\n--- a/a.ts\n+++ b/a.ts\n@@ -1 +1 @@\n-f(1);\n+f(2);\n${banner}`,
  );
  expect(stderr).toBe("");
  expect(readTree(root)).toEqual(FILES);
  const [, undoId] = /^M a\.ts \+1 -1\n# txedit applied \(to revert: txedit apply ([0-9a-f]{8})\)\n$/.exec(
    txedit(root, ["apply", id]).stdout,
  );
  expect(readTree(root)).toEqual({ "a.ts": "f(2);\n" });
  expect(txedit(root, ["apply", undoId]).status).toBe(0);
  expect(readTree(root)).toEqual(FILES);
  expect(json(root, ["log"]).entries.map(({ kind, state }) => `${kind} ${state}`)).toEqual([
    "undo landed",
    "apply undone",
    "plan pending",
  ]);
});

test("the JSON has the documented shape", () => {
  expect(dryRun(makeTree(FILES), EDIT)).toMatchObject({
    ok: true,
    id: expect.stringMatching(/^[0-9a-f]{8}$/),
    applied: false,
    undoId: null,
    files: [{ path: "a.ts", status: "modified", added: 1, removed: 1 }],
    diff: expect.stringContaining("+f(2);"),
    truncated: false,
    notes: [],
    output: "",
    problems: [],
  });
});

test("a dry run warns of broken syntax, a landing refuses it, and --force passes it", () => {
  const root = makeTree(FILES);
  const { id, problems } = dryRun(root, 'tx.edit("a.ts", "1)", "1")');
  expect(problems).toMatchObject([{ path: "a.ts", line: 1 }]);
  expect(json(root, ["apply", id])).toMatchObject({
    exit: 1,
    error: { code: "SYNTAX", hint: expect.stringContaining(`txedit apply ${id} --force`) },
  });
  expect(readTree(root)).toEqual(FILES);
  const { undoId } = json(root, ["apply", id, "--force"]);
  expect(json(root, ["apply", json(root, ["apply", undoId]).undoId])).toMatchObject({
    applied: true,
    problems: [{ path: "a.ts" }],
  });
});

test("a file that no parser covers is named", () => {
  expect(dryRun(makeTree(), 'tx.write("a.xyz", "1")').notes).toEqual(["syntax not checked: a.xyz"]);
});

test.each([
  [["aply", "1234"]],
  [["apply"]],
  [["apply", "1", "2"]],
  [["--nope"]],
  [["log", "--apply"]],
  [["-e"]],
  [["-e", "1", "-U", "x"]],
  [["-e", "1", "--apply", "--dry-run"]],
  [["missing.ts"]],
  [["-C", "nowhere", "log"]],
  [["undo", "--on-conflict=maybe"]],
  [["run"]],
])("%j is a usage error", (args) => {
  expect(json(makeTree(), args)).toMatchObject({
    exit: 2,
    ok: false,
    error: { code: "USAGE", hint: expect.any(String) },
  });
});

test("an unknown id names the way to the known ones", () => {
  expect(json(makeTree(), ["apply", "0000000*"])).toMatchObject({
    exit: 1,
    error: { code: "UNKNOWN_ID", hint: expect.stringContaining("txedit log") },
  });
});

test.each(Object.keys(COMMANDS))("%s --help has an example", (name) => {
  expect(txedit(makeTree(), [name, "--help"]).stdout).toMatch(
    new RegExp(`^Usage: txedit ${name}[^]*Examples:\n[^]*txedit`),
  );
});

test("settings: the project's win over the user's, and a mistake is named", () => {
  const state = makeTree({ "txedit.json": '{ "maxOutput": 10, "limits": { "stagedFiles": 1 } }' });
  const root = makeTree({ ...FILES, "txedit.json": '{ // ours\n "maxOutput": 0, }' });
  const run = (script) => json(root, ["-e", script], { env: { TXEDIT_HOME: state } });
  expect(run(EDIT).truncated).toBe(false);
  expect(run(`${EDIT}; tx.write("b", "")`).error.code).toBe("LIMIT");
  for (const [text, message] of [
    ['{ "limits": { "files": 1 } }', 'unknown key "limits.files"'],
    ['{ "timeout": "1" }', "timeout must be a number"],
    ["{ 1", "txedit.json:1:3"],
  ]) {
    writeTree(root, { "txedit.json": text });
    expect(run(EDIT).error.message).toContain(message);
  }
});

test("the home folder is never discovered as a root", () => {
  const home = makeTree({ ".git/HEAD": "", "work/a": "" });
  expect(json(path.join(home, "work"), ["status"], { env: { HOME: home } }).root).toBe(path.join(home, "work"));
});

test("-o and --patch are never cut", () => {
  const root = makeTree({ a: numberedLines(500) });
  const file = path.join(makeTree(), "all.patch");
  const { id, truncated } = dryRun(root, 'tx.edit("a", /line/g, "row")', "--max-output", "500", "-o", file);
  expect(truncated).toBe(true);
  expect(txedit(root, ["show", id, "--patch", "--max-output", "500"]).stdout).toEqual(fs.readFileSync(file, "utf8"));
  execFileSync("git", ["apply", file], { cwd: root });
  expect(readTree(root).a).toBe(numberedLines(500).replaceAll("line", "row"));
});

test("a reader that hangs up gives 141 and no noise", () => {
  const { stderr } = spawnSync(
    "bash",
    [
      "-c",
      `"$0" "$1" --max-output 0 -e 'tx.write("a.json", JSON.stringify(Array(99999).fill(1), null, 1))' | head -c 1; echo "\${PIPESTATUS[0]}" >&2`,
      process.execPath,
      COMMAND,
    ],
    { cwd: makeTree() },
  );
  expect(stderr.toString()).toBe("141\n");
});

test("a terminal gets colours, unless NO_COLOR is set, and never a file's own escape sequences", () => {
  const inTerminal = (env) =>
    execFileSync(
      "python3",
      [
        "-c",
        "import pty, sys; pty.spawn(sys.argv[1:])",
        process.execPath,
        COMMAND,
        "-e",
        'tx.write("a", "\\x1b[2Jx\\n")',
      ],
      { cwd: makeTree(), env: { ...process.env, TERM: "xterm", ...env }, input: "" },
    ).toString();
  expect(inTerminal({})).toContain("\x1b[32m+\\x1b[2Jx\x1b[m");
  expect(inTerminal({ NO_COLOR: "1" })).not.toContain("\x1b");
});

test("the log has one row for a step, whatever its message holds", () => {
  const root = makeTree(FILES);
  land(root, EDIT, "-m", "two\nlines\x1b[2J");
  expect(txedit(root, ["log"]).stdout).toMatch(/^[0-9a-f]{8} .* apply +a\.ts \+1 -1 {2}two\\nlines\\x1b\[2J\n$/);
});

test("outline prints a file's symbols", () => {
  expect(txedit(makeTree({ "a.py": "class A:\n    def f(self):\n        pass\n" }), ["outline", "a.py"]).stdout).toBe(
    "1-3 class A\n2-3 method A.f\n",
  );
});
