import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { programsNamed } from "../../src/base/search-path.ts";
import { hook, until } from "../snapshot/support.ts";
import { COMMAND } from "../support/command.ts";
import { makeTree, numberedLines, readTree, writeTree } from "../support/tree.ts";

const local = (file) => fileURLToPath(new URL(file, import.meta.url));
const SANDBOX = path.join(process.env.TXEDIT_TEST_SCRATCH, "deny-sockets");
const canRun = process.platform === "linux" && (Boolean(process.env.CI) || programsNamed("gcc").length > 0);

/** A project, and txedit in it with no socket calls and a state folder that cannot be made. */
function sandboxed(files, settings = {}) {
  const root = makeTree({ "txedit.json": JSON.stringify(settings), ...files });
  const env = {
    ...process.env,
    PATH: `${local("../../node_modules/.bin")}:${process.env.PATH}`,
    TMPDIR: makeTree(),
    TXEDIT_HOME: path.join(makeTree({ file: "" }), "file", "state"),
  };
  const words = [process.execPath, COMMAND];
  const run = (...args) =>
    JSON.parse(spawnSync(SANDBOX, [...words, "--json", ...args], { cwd: root, env, encoding: "utf8" }).stdout);
  return { root, env, words, run, text: (file) => fs.readFileSync(path.join(root, file), "utf8") };
}

describe.runIf(canRun)("where socket calls are denied", () => {
  beforeAll(() => void execFileSync("gcc", ["-o", SANDBOX, local("../support/deny-sockets.c")]));

  test("the filter bites: Node cannot print to one of its own pipes", () => {
    const { status, stdout } = spawnSync(SANDBOX, [process.execPath, "-p", "1"], { encoding: "utf8" });
    expect(status).toBe(0);
    expect(stdout).toBe("");
  });

  test.each([
    ["Python", "a.py", JSON.stringify("def f():\n  a = 1\n    b = 2\n"), 3],
    ["a large TypeScript file", "a.ts", '"f(1);\\n".repeat(60000) + "f(;\\n"', 60_001],
  ])("the gate checks %s, and leaves no file behind", (_title, file, text, line) => {
    const { run, env } = sandboxed();
    const { error } = run("--apply", "-e", `tx.write("${file}", ${text})`);
    expect(error.problems).toMatchObject([{ path: file, line }]);
    expect(readTree(env.TMPDIR)).toEqual({});
  });

  test("the gate checks Python where TMPDIR cannot be written", () => {
    const { run, env } = sandboxed();
    env.TMPDIR = env.TXEDIT_HOME;
    expect(run("--apply", "-e", 'tx.write("a.py", "if 1:\\npass\\n")').error.code).toBe("SYNTAX");
  });

  test("a formatter that runs on Node reads and prints", () => {
    const upper = 'process.stdin.on("data", (text) => process.stdout.write(String(text).toUpperCase()))';
    const { run, text } = sandboxed({ "upper.cjs": upper }, { format: { "*.txt": "node upper.cjs" } });
    run("--apply", "--format", "-e", 'tx.write("a.txt", "text\\n")');
    expect(text("a.txt")).toBe("TEXT\n");
  });

  test("--verify shows what a Node command printed", () => {
    const command = `node -e 'console.error("it broke"); process.exit(1)'`;
    expect(sandboxed().run("--apply", "--verify", command, "-e", 'tx.write("a", "")').error.output).toBe("it broke\n");
  });

  test("a language server that runs on Node renames", () => {
    const { run, text } = sandboxed({ "a.py": "load = 1\n", "b.py": "from a import load\n" });
    run("--apply", "-e", 'await tx.renameSymbol("a.py", "load", "read")');
    expect(text("b.py")).toBe("from a import read\n");
  });

  test("the TypeScript compiler renames and checks types", () => {
    const { run, text } = sandboxed({
      "tsconfig.json": "{}",
      "a.ts": "export const load = 1;\n",
      "b.ts": 'import { load } from "./a";\n',
    });
    run("--apply", "-e", 'await tx.renameSymbol("a.ts", "load", "read")');
    expect(text("b.ts")).toBe('import { read } from "./a";\n');
    expect(run("--apply", "--typecheck", "-e", 'tx.write("c.ts", "let n: string = 1;")').error.code).toBe("TYPES");
  });

  test("the nodegit helper takes its request and answers", () => {
    const { root, run, env } = sandboxed({ f: numberedLines(20) }, { mergeBinding: "nodegit" });
    env.NODE_PATH = makeTree({ "nodegit/index.js": 'throw new Error("a stand-in was asked")' });
    const { id } = run("-e", 'tx.edit("f", "line 10", "planned")');
    writeTree(root, { f: `top\n${numberedLines(20)}` });
    expect(run("apply", id).error.message).toContain("a stand-in was asked");
  });

  test("the MCP server runs a script", () => {
    const { root, env, words, text } = sandboxed();
    const call = { name: "run", arguments: { script: 'tx.write("a", "landed")', apply: true } };
    const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: call })}\n`;
    // An agent gives a server real pipes.
    spawnSync("sh", ["-c", 'cat | "$@" | cat', "sh", SANDBOX, ...words, "mcp"], { cwd: root, env, input });
    expect(text("a")).toBe("landed");
  });

  test("a watcher says once that it cannot listen, and records; hooks do their own work", async () => {
    const { root, env, words, run } = sandboxed({ a: "0" });
    const watcher = spawn(SANDBOX, [...words, "watch", "--quiet-ms", "30"], { cwd: root, env });
    onTestFinished(() => watcher.kill("SIGKILL"));
    let printed = "";
    for (const stream of [watcher.stdout, watcher.stderr]) stream.on("data", (text) => (printed += text));
    await until(() => printed.includes("watching"));
    writeTree(root, { a: "1" });
    await until(() => run("log").entries.length === 2);
    hook(root, "claude", { hook_event_name: "UserPromptSubmit", prompt: "edit" }, { env });
    writeTree(root, { a: "2" });
    hook(root, "claude", { hook_event_name: "Stop" }, { env });
    watcher.kill("SIGINT");
    expect(await once(watcher, "close")).toEqual([0, null]);
    expect(printed.match(/cannot ask this process/g)).toHaveLength(1);
    expect(run("log").entries.filter(({ kind }) => kind === "turn")).toHaveLength(1);
  });

  test("exec, try and --check work on a copy outside the project", () => {
    const { root, run, text } = sandboxed({ a: "old\n" });
    const { id, output } = run("exec", "--", "node", "-p", 'fs.writeFileSync("a", "new\\n"), process.cwd()');
    expect(output).toBe(`${root}\n`);
    expect(run("try", id, "--", "sh", "-c", "cat a; ls -A").output).toBe("new\na\ntxedit.json\n");
    expect(text("a")).toBe("old\n");
    expect(run("status").checkouts.count).toBe(1);
    expect(run("apply", id, "--check", "grep new a").applied).toBe(true);
  });

  test("wrap records a turn", () => {
    expect(sandboxed().run("wrap", "--", "sh", "-c", "echo 1 > a; sleep 1").files).toMatchObject([{ path: "a" }]);
  });
});
