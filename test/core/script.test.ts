import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { dryRun, json, land, start, txedit } from "../support/command.ts";
import { makeTree, readTree } from "../support/tree.ts";

function written(script, files = {}, ...flags) {
  const root = makeTree(files);
  expect(land(root, script, ...flags)).toMatchObject({ ok: true });
  return readTree(root).out;
}

describe("loading", () => {
  const pkg = {
    "node_modules/greet/package.json": '{ "main": "main.js" }',
    "node_modules/greet/main.js": 'exports.word = "hello";',
  };
  test.each([
    [
      "TypeScript with top-level await",
      'enum E { A = 7 }\nconst n: number = await Promise.resolve(E.A); tx.write("out", `${n}`)',
      {},
      "7",
    ],
    [
      "a generic call that is valid JavaScript too",
      'const id = (x) => x, T = 0; tx.write("out", id<T>("kept"))',
      {},
      "kept",
    ],
    [
      "txedit, which the project has not installed",
      'import { tx as t } from "txedit"; import path, { join } from "node:path"; t.write("out", join("a", path.sep))',
      {},
      "a/",
    ],
    ["the same after other code", 'const a = "1";\nimport { tx } from "txedit";\ntx.write("out", a)', {}, "1"],
    ["a package of the project", 'import { word } from "greet"; tx.write("out", word)', pkg, "hello"],
    ["require", 'tx.write("out", require("greet").word)', pkg, "hello"],
    [
      "require beside an import",
      'import { word } from "greet"; tx.write("out", word + require("greet").word)',
      pkg,
      "hellohello",
    ],
    [
      "local helpers however they are named",
      'import { a } from "./h"; import { b } from "./i.js"; tx.write("out", a + (await import("./h.ts")).a + b)',
      { "h.ts": 'export const a: string = "a";', "i.ts": 'import { tx } from "txedit"; export const b = typeof tx;' },
      "aaobject",
    ],
    ["a forgotten await", 'setTimeout(() => tx.write("out", "late"), 30)', {}, "late"],
    ["a write at exit", 'process.on("exit", () => require("fs").writeFileSync("out", "flushed"))', {}, "flushed"],
    ["process.exit(0)", 'tx.write("out", "kept"); process.exit(0); tx.write("out", "not reached")', {}, "kept"],
    [
      "payloads",
      'tx.write("out", tx.payload("a") + "|" + tx.payload("b"))\n__PAYLOADS__\n@@@ a\n`${x}` \\n\n\n@@@ b\nlast\n',
      {},
      "`${x}` \\n\n\n|last\n",
    ],
    [
      "a combined diff as a payload",
      'tx.write("out", tx.payload("a"))\n__PAYLOADS__\n@@@ a\n@@@ -1,2 -1,2 +1,3 @@@\n',
      {},
      "@@@ -1,2 -1,2 +1,3 @@@\n",
    ],
    [
      "another payload mark",
      'tx.write("out", tx.payload("a"))\n__PAYLOADS__ %%\n%% a\n@@@ b\n__PAYLOADS__\n',
      {},
      "@@@ b\n__PAYLOADS__\n",
    ],
  ])("%s", (_, script, files, expected) => expect(written(script, files)).toBe(expected));

  test("a file outside the project gets its arguments, its helpers, a payload and the project's packages", () => {
    const scripts = makeTree({
      "s.ts":
        '#!/usr/bin/env txedit\nimport { word } from "greet"; import { a } from "./h.ts"; tx.write("out", [word, a, process.argv[2], tx.payload("p")].join())',
      "h.ts": "export const a = 1;",
      p: "text",
    });
    const root = makeTree(pkg);
    expect(json(root, [path.join(scripts, "s.ts"), "--apply", "--payload", `p=${scripts}/p`, "--", "--arg"]).ok).toBe(
      true,
    );
    expect(readTree(root).out).toBe("hello,1,--arg,text");
  });

  test("a CommonJS codemod sees itself as the main module", () => {
    const root = makeTree({
      "mod.cjs": 'if (require.main === module) require("fs").writeFileSync(__dirname + "/out", "ran");',
    });
    expect(json(root, ["mod.cjs"]).files).toMatchObject([{ path: "out" }]);
  });

  test("script paths start at the current folder, and printed ones at the root", () => {
    const root = makeTree({ "txedit.json": "{}", "sub/a": "1" });
    const { id, files, output } = dryRun(path.join(root, "sub"), 'tx.edit("a", "1", "2"); console.log(tx.glob("*"))');
    expect(files[0].path).toBe("sub/a");
    expect(output).toBe("[ 'a' ]\n");
    expect(json("/", ["-C", root, "apply", id.slice(0, 6)]).applied).toBe(true);
  });
});

describe("failures", () => {
  test.each([
    ["plain JavaScript", 'tx.write("a", "1");\n  null.x;', {}, /^script:2:\d+\n {4}null\.x;\n +\^$/],
    ["TypeScript", 'type T = {\n  a: 1 };\n\n\nconst t: T = { a: 1 };  throw new Error("no");', {}, /^script:5:31\n/],
    [
      "a module",
      'import { a } from "./h.ts";\ninterface I {}\n\ntx.read(a);',
      { "h.ts": 'export const a = "missing";' },
      /^script:4:4\n {2}tx\.read\(a\);/,
    ],
    [
      "a helper",
      'import { f } from "./h.ts";\nf();',
      { "h.ts": 'type T = 1;\n\nexport function f(): T { throw new Error("no"); }' },
      /^h\.ts:3:\d+\n[^]*\nscript:2:1\n/,
    ],
    ["a syntax error", 'const é = "é";\ntx.write("a", "1" "2");', {}, /^script:2:19\n/],
    ["a timer", 'setTimeout(() => {\n  throw new Error("late");\n});', {}, /^script:2:/],
  ])("show the user's own line in %s", (_, script, files, frame) => {
    const root = makeTree(files);
    const { error, exit } = land(root, script);
    expect(error.frame).toMatch(frame);
    expect(JSON.stringify(error)).not.toMatch(/\.cjs|node:internal/);
    expect(exit).toBe(1);
    expect(readTree(root)).toEqual(files);
  });

  test.each([
    ["a promise that never settles", "await new Promise(() => {})"],
    ["an unhandled rejection", 'Promise.reject(new Error("no"))'],
    ["a thrown string", 'throw "no"'],
    ["process.exit(3)", "process.exit(3)"],
    ["an exit that the script catches", "try { process.exit(3) } catch {}"],
    ["process.exitCode", "process.exitCode = 1"],
    ["a missing package", 'import "not-installed";'],
    ["a scope that edits after it has ended", 'tx.scope(() => { setTimeout(() => tx.write("b", "")) })'],
    ["a scope that never ends", "tx.scope(() => new Promise(() => {}))"],
  ])("%s is SCRIPT, and nothing lands", (_, script) => {
    const root = makeTree();
    expect(land(root, `tx.write("a", "1");\n${script}`)).toMatchObject({ exit: 1, error: { code: "SCRIPT" } });
    expect(readTree(root)).toEqual({});
  });

  test("errors carry their code inside the script", () => {
    expect(written('try { tx.read("zzz") } catch (error) { tx.write("out", error.code) }')).toBe("NOT_FOUND");
  });

  test("a failed script is saved whole, and runs from there once mended", () => {
    const root = makeTree({ a: "1", "h.ts": 'export const to = "2";' });
    const { error } = dryRun(
      root,
      'import { to } from "./h.ts";\ntx.edit("a", "WRONG", to + tx.payload("p"));\n__PAYLOADS__\n@@@ p\n!\n',
    );
    fs.writeFileSync(error.script, fs.readFileSync(error.script, "utf8").replace("WRONG", "1"));
    expect(json(root, [error.script, "--apply"]).ok).toBe(true);
    expect(readTree(root).a).toBe("2!\n");
  });

  test.each([
    ["a busy loop", "\nwhile (true) {}", /^script:2:/],
    ["a loop after an await, in TypeScript", "await 0;\n\n\nfor (let i: number = 0; ; ) {}", /^script:4:/],
    ["a runaway RegExp", '/(a+)+$/.test("a".repeat(60) + "b")', /^script:1:/],
    ["a timer", "setInterval(() => {}, 50)", /^undefined$/],
  ])("--timeout stops %s and says where it was", (_, script, frame) => {
    const { error, exit } = dryRun(makeTree(), script, "--timeout", "1.5");
    expect(exit).toBe(124);
    expect(error.code).toBe("TIMEOUT");
    expect(String(error.frame)).toMatch(frame);
  });

  test("Ctrl-C stops a busy loop", async () => {
    const { child, seen, done } = start(makeTree(), ["--apply"], { input: 'console.log("go"); for (;;) {}' });
    await expect.poll(() => seen.stderr, { timeout: 30_000 }).toContain("go");
    child.kill("SIGINT");
    expect((await done).signal).toBe("SIGINT");
  });
});

test("what a script prints never reaches standard output", () => {
  const script =
    'console.log("a"); process.stdout.write("b\\n"); console.error("c"); require("fs").writeSync(1, "d\\n")';
  expect(txedit(makeTree(), [], { input: script })).toMatchObject({
    status: 0,
    stdout: "# txedit: nothing changed\n",
    stderr: "a\nb\nc\nd\n",
  });
  expect(dryRun(makeTree(), script)).toMatchObject({ id: null, output: "a\nb\nc\nd\n" });
});
