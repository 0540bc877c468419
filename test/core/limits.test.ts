import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { dryRun, json, txedit } from "../support/command.ts";
import { makeTree } from "../support/tree.ts";

const INPUT_LIMIT = 256 * 1024 * 1024;
const OUTPUT_LIMIT = 2_000_000;

function endlessInput() {
  return { input: undefined, stdio: [fs.openSync("/dev/zero", "r"), "pipe", "pipe"] };
}

describe("input", () => {
  test.each([
    ["script", ["run", "large"]],
    ["patch", ["patch", "large"]],
    ["payload", ["-e", "1", "--payload", "a=large"]],
  ])("a %s past the limit is refused", (kind, args) => {
    const root = makeTree({ large: "" });
    fs.truncateSync(path.join(root, "large"), INPUT_LIMIT + 1);
    expect(json(root, args).error).toMatchObject({
      code: "LIMIT",
      message: `the ${kind} is past the limit of 256 MiB`,
    });
  });

  test("standard input that never ends is refused", () => {
    expect(json(makeTree(), ["run"], endlessInput()).error.code).toBe("LIMIT");
  });

  test("a hook logs an event that never ends, and stays silent", () => {
    const root = makeTree({ "txedit.json": "{}" });
    expect(txedit(root, ["hook", "claude"], endlessInput())).toMatchObject({ status: 0, stdout: "", stderr: "" });
    expect(txedit(root, ["status"]).stdout).toContain("standard input is past the limit");
  });

  test("a low limit on what is staged does not refuse a script", () => {
    const root = makeTree({ "txedit.json": '{ "limits": { "stagedBytes": 5 } }' });
    expect(dryRun(root, 'console.log("longer than that")').ok).toBe(true);
  });
});

describe("a script's output", () => {
  const LINE = `${"x".repeat(999)}\n`;
  const printed = (lines, ...flags) =>
    txedit(makeTree(), flags, { input: `for (let i = 0; i < ${lines}; i++) console.log("x".repeat(999))` });

  test("is whole up to the limit", () => {
    expect(printed(2000).stderr).toHaveLength(OUTPUT_LIMIT);
  });

  test("is cut past it, which is said once, and the run goes on", () => {
    const { stderr, stdout } = printed(3000);
    expect(stderr.slice(OUTPUT_LIMIT - LINE.length)).toBe(
      `${LINE}\n… output is cut at 2000000 characters (--max-output 0 shows all)\n`,
    );
    expect(stdout).toBe("# txedit: nothing changed\n");
  });

  test.each(["0", "3000000"])("is whole with --max-output %s", (limit) => {
    expect(printed(3000, "--max-output", limit).stderr).toHaveLength(3000 * LINE.length);
  });

  test("is cut at --max-output in JSON", () => {
    expect(dryRun(makeTree(), 'console.log("abcdef")', "--max-output", "4").output).toBe(
      "abcd\n… 3 more characters (--max-output 0 keeps them)\n",
    );
  });

  test("takes every kind of write to descriptors 1 and 2", () => {
    const script = `import fs from "node:fs";
      fs.writevSync(1, [Buffer.from("a")]);
      fs.appendFileSync(2, "b");
      await new Promise((done) => fs.write(1, "c", done));
      fs.createWriteStream("", { fd: 1, autoClose: false }).write("d");`;
    expect(dryRun(makeTree(), script).output).toBe("abcd");
  });
});
