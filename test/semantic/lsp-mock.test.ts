import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { makeTree, raw, readTree } from "../support/tree.ts";
import { callsOn } from "./typescript-support.ts";

const MOCK = fileURLToPath(new URL("mock-language-server.cjs", import.meta.url));
const words = { "a.w": "old\n", "b.w": "an old one\n" };
const renamed = { "a.w": "fresh\n", "b.w": "an fresh one\n" };

function mock(mode, files = words, options = {}) {
  const calls = callsOn(files);
  const pidFile = path.join(makeTree(), "pid");
  onTestFinished(() => calls.stage.finish());
  const started = calls.tx.lsp([process.execPath, MOCK, mode, pidFile], options);
  const expectGone = () =>
    vi.waitFor(() => expect(() => process.kill(Number(fs.readFileSync(pidFile, "utf8")), 0)).toThrow("ESRCH"), 30_000);
  return {
    ...calls,
    started,
    pidFile,
    expectGone,
    rename: async () => (await started).renameSymbol("a.w", "old", "fresh"),
  };
}

test.each(["utf-8", "utf-16", "utf-32"])(
  "columns in %s, with a BOM, CRLF, a lone CR and legacy bytes",
  async (encoding) => {
    const files = (word) => ({
      "a.w": `\ufeff🦊é ${word}\r\nx\r🦊🦊 ${word}\n`,
      "b.w": raw(`\xe9\xe9 ${word}\n`),
      "c.w": Buffer.from(`\ufeff🦊 ${word}\n`, "utf16le"),
    });
    const { rename, staged } = mock(encoding, files("old"));
    await rename();
    expect(staged()).toEqual(files("fresh"));
  },
);

test("what a server writes stays out of the tree, and it is gone when the script ends", async () => {
  const { rename, stage, expectGone } = mock("plain");
  expect(await rename()).toEqual({ files: ["a.w", "b.w"], count: 2 });
  await stage.finish();
  await expectGone();
  expect(readTree(stage.project.root)).toEqual(words);
});

test("an idle server stops although its scope never ends, and the next call starts it again", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const { started, rename, staged, expectGone } = mock("plain");
  await started;
  vi.advanceTimersByTime(10_000);
  vi.useRealTimers();
  await expectGone();
  await rename();
  expect(staged()).toEqual(renamed);
});

describe("a server that could not load the project", () => {
  const sources = { "a.rs": "fn old() {}\n", "b.rs": "// old\nfn b() { old() }\n" };

  test("says so with its references", async () => {
    const { started, stage } = mock("unloaded", sources);
    await (await started).references("a.rs", "old");
    expect([...stage.run.notes]).toEqual([expect.stringContaining("could not load the whole project (no gizmo)")]);
  });

  test("has a rename refused that leaves the name in code", async () => {
    const { started, staged } = mock("unloaded", sources);
    await expect((await started).renameSymbol("a.rs", "old", "fresh")).rejects.toMatchObject({
      code: "IO",
      message: expect.stringMatching(/no gizmo.*leaves old at b\.rs:2;/),
    });
    expect(staged()).toEqual({});
  });

  test("may rename where only a comment is left", async () => {
    const { started, staged } = mock("unloaded", { ...sources, "b.rs": "// old\n" });
    await (await started).renameSymbol("a.rs", "old", "fresh");
    expect(staged()).toEqual({ "a.rs": "fn fresh() {}\n" });
  });
});

describe("a server in trouble", () => {
  test.each(["indexing", "busy"])("one that is %s is waited for", async (mode) => {
    const { rename, staged } = mock(mode);
    await rename();
    expect(staged()).toEqual(renamed);
  });

  test.each([
    ["hang", "TIMEOUT", /did not answer/],
    ["mute", "TIMEOUT", /did not answer initialize/],
    ["indexing-forever", "TIMEOUT", /reading words/],
    ["die", "IO", /exited with 3.*out of cheese/],
  ])("%s: %s, with nothing staged and no process left", async (mode, code, message) => {
    const { rename, staged, expectGone } = mock(mode, words, { timeout: code === "TIMEOUT" ? 4 : 60 });
    await expect(rename()).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
    expect(staged()).toEqual({});
    await expectGone();
  });

  test("a file that is edited while the server works is a collision", async () => {
    const { rename, stage, staged, pidFile } = mock("slow");
    const renaming = rename();
    await vi.waitFor(() => fs.statSync(`${pidFile}.asked`), 30_000);
    stage.write("b.w", "quite an old one\n");
    fs.writeFileSync(`${pidFile}.go`, "");
    await expect(renaming).rejects.toMatchObject({ code: "COLLISION" });
    expect(staged()).toEqual({ "b.w": "quite an old one\n" });
  });

  test("a missing program, one that is no server, and bad arguments", async () => {
    const { tx } = callsOn(words);
    await expect(tx.lsp("./no-such-server --stdio")).rejects.toMatchObject({ code: "NOT_FOUND" });
    await expect(tx.lsp([process.execPath, "-e", "console.log('usage')"])).rejects.toMatchObject({
      code: "IO",
      hint: expect.stringContaining("--stdio"),
    });
    await expect(tx.lsp("")).rejects.toMatchObject({ code: "SCRIPT" });
    await expect(tx.lsp("x", { timeout: -1 })).rejects.toMatchObject({ code: "SCRIPT" });
  });
});

describe("code actions", () => {
  test("creates, renames and deletes are staged in order", async () => {
    const { started, staged } = mock("plain");
    await (await started).codeAction("a.w", /reshape/i);
    expect(staged()).toEqual({ "a.w": null, "b.w": null, "made/new.w": "fresh\n", "moved.w": "top\nold\n" });
  });

  test("a command's edit is staged", async () => {
    const { started, staged } = mock("plain");
    await (await started).codeAction("a.w", "Run a command");
    expect(staged()).toEqual({ "a.w": "stamped\nold\n" });
  });

  test("a refused action stages nothing", async () => {
    const { started, staged } = mock("plain");
    const server = await started;
    for (const [action, code] of [
      ["Overwrite", "EXISTS"],
      ["Leave", "OUTSIDE_ROOT"],
      ["refactor", "AMBIGUOUS"],
      ["Fly", "NO_MATCH"],
    ]) {
      await expect(server.codeAction("a.w", action)).rejects.toMatchObject({ code });
    }
    await expect(server.codeActions("a.w", { line: 9 })).rejects.toMatchObject({ code: "SCRIPT" });
    await expect(server.format("a.w")).rejects.toMatchObject({
      message: expect.stringContaining("does not offer formatting"),
    });
    expect(staged()).toEqual({});
  });
});

test("with no server on PATH, the error says which to install", async () => {
  vi.stubEnv("PATH", makeTree());
  onTestFinished(() => void vi.unstubAllEnvs());
  const { tx } = callsOn({ "a.go": "package a\n", "a.w": "old\n" });
  await expect(tx.renameSymbol("a.go", "a", "b")).rejects.toMatchObject({
    code: "NOT_FOUND",
    hint: expect.stringContaining("go install"),
  });
  await expect(tx.references("a.w", "old")).rejects.toMatchObject({
    code: "NOT_FOUND",
    hint: expect.stringContaining("tx.lsp"),
  });
});
