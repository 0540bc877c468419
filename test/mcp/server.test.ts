import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { dryRun, json, txedit } from "../support/command.ts";
import { committed, git } from "../support/git.ts";
import { makeTree, readTree, writeTree } from "../support/tree.ts";
import { connect, isAlive, until } from "./support.ts";

const FILES = { "a.ts": "export const a = 1;\n", "b.ts": "export const b = 1;\n" };
const EDIT_A = 'tx.edit("a.ts", "1", "2")';
const EDIT_BOTH = 'tx.replaceAll("*.ts", "1", "2")';

/** A script that tells its process id through a real file, and then does `rest`. */
function announcing(rest) {
  const file = path.join(makeTree(), "pid");
  const script = `require("node:child_process").execSync(\`echo \${process.pid} > '${file}'\`); ${rest}`;
  const pid = () => fs.existsSync(file) && Number(fs.readFileSync(file, "utf8"));
  return { args: { script, allowExec: true, apply: true }, pid };
}

describe("tools", () => {
  test("an empty list of files is refused", async () => {
    const root = makeTree(FILES);
    const { call } = await connect(root);
    await call("run", { script: EDIT_A, apply: true });
    const edited = readTree(root);
    expect((await call("undo", { paths: [] })).error.code).toBe("USAGE");
    expect((await call("run", { script: EDIT_BOTH, include: [], apply: true })).error.code).toBe("USAGE");
    expect(readTree(root)).toEqual(edited);
  });

  test("plan, apply, undo one file and redo, with the command line's JSON, text and ids", async () => {
    const root = makeTree(FILES);
    const { call } = await connect(root);

    const { text, isError, ...plan } = await call("run", { script: EDIT_BOTH, message: "two" });
    const { exit: _, ...fromCommand } = dryRun(root, EDIT_BOTH);
    expect(isError).toBe(false);
    expect(plan).toEqual({ ...fromCommand, id: plan.id });
    expect(text).toBe(txedit(root, ["-e", EDIT_BOTH]).stdout.replace(/\b[0-9a-f]{8}\b(?=:|\))/g, plan.id));
    expect(readTree(root)).toEqual(FILES);
    expect((await call("status")).pending.map(({ id }) => id)).toContain(plan.id);
    expect((await call("show", { id: plan.id })).diff).toBe(plan.diff);

    const landed = await call("apply", { id: plan.id });
    expect(landed.text).toContain(`txedit apply ${landed.undoId}`);
    await call("undo", { id: plan.id, paths: ["b.ts"] });
    expect(readTree(root)).toEqual({ ...FILES, "a.ts": "export const a = 2;\n" });
    await call("redo");
    expect((await call("log", { limit: 3 })).entries.map(({ kind }) => kind)).toEqual(["redo", "undo", "apply"]);
    json(root, ["apply", landed.undoId]);
    expect(readTree(root)).toEqual(FILES);
  });

  test("payloads, filters and patches; warming up leaves no trace", async () => {
    const root = makeTree(FILES);
    const { call } = await connect(root);
    const note = "`${odd}` \\n ü\n";
    await call("run", {
      script: `${EDIT_BOTH}; tx.write("n.txt", tx.payload("n"))`,
      payloads: { n: note },
      exclude: ["b.ts"],
      apply: true,
      timeout: null,
    });
    await call("patch", {
      patch: "--- a/b.ts\n+++ b/b.ts\n@@ -1 +1 @@\n-export const b = 1;\n+export const b = 3;\n",
      apply: true,
    });
    expect(readTree(root)).toEqual({ "a.ts": "export const a = 2;\n", "b.ts": "export const b = 3;\n", "n.txt": note });
    expect((await call("log")).entries.map(({ kind }) => kind)).toEqual(["apply", "apply", "plan"]);
  });

  test("a turn groups edits made by any means, and one left open is recorded when the client goes", async () => {
    const root = makeTree(FILES);
    const { call, client } = await connect(root);
    expect((await call("turn", { action: "end" })).error.code).toBe("NOT_FOUND");
    await call("turn", { action: "begin", message: "tidy" });
    await call("run", { script: EDIT_A, apply: true });
    writeTree(root, { "b.ts": null, "c.txt": "by hand\n" });
    expect((await call("turn", { action: "end" })).files.map((file) => file.path)).toEqual(["a.ts", "b.ts", "c.txt"]);
    await call("undo");
    expect(readTree(root)).toEqual(FILES);

    await call("turn", { action: "begin", message: "left open" });
    writeTree(root, { "d.txt": "d\n" });
    await client.close();
    expect(json(root, ["status"])).toMatchObject({ openTurns: [], last: { kind: "turn", message: "left open" } });
  });

  test("a checkpoint can be compared with the disk and restored", async () => {
    const root = makeTree(FILES);
    const { call } = await connect(root);
    const { id } = await call("checkpoint");
    writeTree(root, { "a.ts": "changed\n", "c.txt": "new\n" });
    expect((await call("show", { id })).text).toContain("+changed");
    await call("undo", { id });
    expect(readTree(root)).toEqual(FILES);
  });

  test("failures set isError and carry the error object", async () => {
    const root = makeTree(FILES);
    const { call, client } = await connect(root);
    const failures = [
      ["run", { script: 'tx.edit("a.ts", "nope", "x")' }, "NO_MATCH"],
      ["run", { script: 'tx.edit("a.ts", "1", "(")', apply: true }, "SYNTAX"],
      ["run", { script: EDIT_BOTH, apply: true, exlude: ["b.ts"] }, "USAGE"],
      ["run", { script: " " }, "USAGE"],
      ["apply", { id: 7 }, "USAGE"],
      ["apply", { id: "ffffffff" }, "UNKNOWN_ID"],
      ["patch", { patch: "hello" }, "BAD_PATCH"],
    ];
    for (const [name, args, code] of failures) {
      expect(await call(name, args)).toMatchObject({
        isError: true,
        ok: false,
        error: { code, hint: expect.any(String) },
        text: expect.stringContaining(`error ${code}`),
      });
    }
    await expect(client.callTool({ name: "constructor" })).rejects.toThrow(/the tools are run, patch/);
    expect(readTree(root)).toEqual(FILES);
  });

  test("the list is short and honest, and the manual is a resource", async () => {
    const root = makeTree();
    const { client } = await connect(root);
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual([
      "run",
      "patch",
      "apply",
      "undo",
      "redo",
      "exec",
      "try",
      "show",
      "log",
      "status",
      "checkpoint",
      "turn",
    ]);
    expect(tools.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name)).toEqual([
      "show",
      "log",
      "status",
    ]);
    // JSON of this kind runs to about four characters a token.
    expect(JSON.stringify(tools).length).toBeLessThan(6500);
    const {
      resources: [{ uri }],
    } = await client.listResources();
    expect((await client.readResource({ uri })).contents[0].text).toBe(txedit(root, ["skill"]).stdout);
  });

  test("settings that change while it runs count from the next call", async () => {
    const root = makeTree({ ...FILES, "txedit.json": "{}" });
    const { call } = await connect(root);
    await call("run", { script: EDIT_A });
    writeTree(root, { "txedit.json": '{ "timeot": 1 }' });
    expect((await call("run", { script: EDIT_A })).error.message).toContain("timeot");
    writeTree(root, { "txedit.json": '{ "timeout": 0.2 }' });
    expect((await call("run", { script: "for (;;);" })).error.code).toBe("TIMEOUT");
  });
});

describe("scripts", () => {
  test("one that loops, exits, crashes, prints or reads its input disturbs nothing", async () => {
    const root = makeTree(FILES);
    const { call } = await connect(root);
    const run = (rest, more = {}) => call("run", { script: `${EDIT_A};\n${rest}`, apply: true, ...more });
    expect((await run("console.log('so far'); while (true) {}", { timeout: 0.3 })).error).toMatchObject({
      code: "TIMEOUT",
      output: "so far\n",
      frame: expect.stringContaining("while"),
    });
    expect((await run("process.exit(3)")).error.code).toBe("SCRIPT");
    expect((await run("process.kill(process.pid, 'SIGKILL')")).error).toMatchObject({
      code: "SCRIPT",
      message: expect.stringContaining("SIGKILL"),
    });
    expect((await run("await new Promise(() => {})")).error.code).toBe("SCRIPT");
    expect(readTree(root)).toEqual(FILES);
    const noisy = await run(
      `const fs = require("node:fs"); console.log("{}"); fs.writeSync(1, "raw\\n"); for await (const _ of process.stdin); globalThis.left = 1`,
    );
    expect(noisy).toMatchObject({ applied: true, output: "{}\nraw\n", text: expect.stringMatching(/^\{\}\nraw\n/) });
    expect((await call("run", { script: "console.log(typeof left)" })).output).toBe("undefined\n");
  });

  test("cancelling kills a busy script, while other calls go on beside it", async () => {
    const root = makeTree(FILES);
    const { call } = await connect(root);
    const { args, pid } = announcing(`${EDIT_A}; process.on("SIGTERM", () => {}); while (true) {}`);
    const cancel = new AbortController();
    const busy = call("run", args, { signal: cancel.signal });
    await until(pid);
    const names = Array.from({ length: 10 }, (_, index) => `f${index}.txt`);
    await Promise.all(names.map((name) => call("run", { script: `tx.write("${name}", "x")`, apply: true })));
    expect(isAlive(pid())).toBe(true);
    cancel.abort();
    await expect(busy).rejects.toThrow();
    await until(() => !isAlive(pid()));
    expect(readTree(root)).toEqual({ ...FILES, ...Object.fromEntries(names.map((name) => [name, "x"])) });
  });

  test.each(["cancelled", "killed"])("a landing that is %s half way leaves the tree whole", async (how) => {
    const count = 1500;
    const root = makeTree(FILES);
    const { call } = await connect(root);
    const { args, pid } = announcing(`for (let i = 0; i < ${count}; i++) tx.write("f" + i + ".txt", "x")`);
    const cancel = new AbortController();
    const landing = call("run", args, { signal: cancel.signal }).catch(() => {});
    await until(() => fs.readdirSync(root).length > 2);
    if (how === "killed") process.kill(pid(), "SIGKILL");
    else cancel.abort();
    await landing;
    await until(() => !isAlive(pid()));
    // No other call comes first, which would mend the tree for itself.
    const names = Object.keys(readTree(root));
    expect([2, count + 2]).toContain(names.length);
    expect(names.filter((name) => !/^(f\d+\.txt|[ab]\.ts)$/.test(name))).toEqual([]);
  });

  test("requests that are piped in are answered before the server ends, past a line that is not JSON", () => {
    const request = {
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "run", arguments: { script: EDIT_A } },
    };
    const { status, stdout } = txedit(makeTree(FILES), ["mcp"], { input: `garbage\n${JSON.stringify(request)}\n` });
    expect(status).toBe(0);
    expect(JSON.parse(stdout).result.structuredContent.files).toEqual([
      { path: "a.ts", status: "modified", added: 1, removed: 1 },
    ]);
  });

  test("the server takes its scripts with it when the client goes", async () => {
    const { call, client, pid: server } = await connect(makeTree(FILES));
    const { args, pid } = announcing("while (true) {}");
    const busy = call("run", args).catch(() => {});
    await until(pid);
    await client.close();
    await busy;
    await until(() => !isAlive(pid()) && !isAlive(server));
  });
});

describe("started in a repository with worktrees", () => {
  function checkouts(files = FILES) {
    const main = committed(files);
    const nested = path.join(main, ".claude/worktrees/w");
    const elsewhere = path.join(makeTree(), "w2");
    git(main, "worktree", "add", "-q", nested);
    git(main, "worktree", "add", "-q", elsewhere);
    return { main, nested, elsewhere };
  }

  test("`project` is listed, and sends a call to any of them, but to no other repository", async () => {
    const { main, nested, elsewhere } = checkouts();
    const { call, client } = await connect(nested);
    expect((await client.listTools()).tools[0].inputSchema.properties).toHaveProperty("project");
    await call("run", { script: EDIT_A, apply: true, project: elsewhere });
    expect(readTree(elsewhere)["a.ts"]).toContain("2");
    expect(readTree(nested)["a.ts"]).toBe(FILES["a.ts"]);
    expect((await call("status", { project: main })).root).toBe(main);
    expect((await call("status")).root).toBe(nested);
    git(main, "clone", "-q", ".", "clone");
    expect((await call("status", { project: path.join(main, "clone") })).error.code).toBe("OUTSIDE_ROOT");
  });

  test("a server for one package reaches only that package in them", async () => {
    const { main, nested } = checkouts({ "app/txedit.json": "{}" });
    const { call } = await connect(path.join(main, "app"));
    expect((await call("status", { project: path.join(nested, "app") })).root).toBe(path.join(nested, "app"));
    expect((await call("status", { project: nested })).error.code).toBe("OUTSIDE_ROOT");
    expect((await call("status", { project: main })).error.code).toBe("OUTSIDE_ROOT");
  });
});

describe("started outside a project", () => {
  test.each(["home", "/"])("in %s it refuses to work until a call names one", async (place) => {
    const root = makeTree(FILES);
    const { call, client } = await connect(place === "home" ? process.env.HOME : place);
    expect((await client.listTools()).tools[0].inputSchema.properties).toHaveProperty("project");
    for (const project of [undefined, "~", "relative", path.join(root, "a.ts")])
      expect((await call("run", { script: EDIT_A, project })).error.code).toBe("USAGE");
    await call("run", { script: EDIT_A, apply: true, project: root });
    expect(readTree(root)["a.ts"]).toContain("2");
    expect(readTree(process.env.HOME)).toEqual({});
  });

  test("the client's one root is the project, and a server that has a project keeps to it", async () => {
    const [root, other] = [makeTree(FILES), makeTree(FILES)];
    expect((await (await connect(process.env.HOME, { roots: [root] })).call("status")).root).toBe(root);
    expect((await (await connect(process.env.HOME, { roots: [root, other] })).call("status")).error.hint).toContain(
      other,
    );
    expect((await (await connect(root)).call("status", { project: other })).error.code).toBe("OUTSIDE_ROOT");
  });
});
