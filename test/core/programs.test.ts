import fs from "node:fs";
import { afterEach, describe, expect, test, vi } from "vitest";
import { Child, runParser, runSync } from "../../src/base/programs.ts";
import { until } from "../snapshot/support.ts";
import { gateOn } from "../syntax/support.ts";
import { makeTree } from "../support/tree.ts";

afterEach(() => void vi.unstubAllEnvs());

/** A process that nobody has reaped yet counts as gone. */
function isGone(pid) {
  try {
    process.kill(Number(pid), 0);
    return process.platform === "linux" && /\) Z /.test(fs.readFileSync(`/proc/${Number(pid)}/stat`, "utf8"));
  } catch {
    return true;
  }
}
const tool = (script) => ({ content: `#!/bin/sh\n${script}\n`, mode: 0o755 });

describe.each([
  ["exit 0", 0, "exited with 0"],
  ["exit 3", 3, "exited with 3"],
  ["kill -TERM $$", null, "was killed by SIGTERM"],
  ["wait", null, "did not finish in 2 s"],
])("a command that ends with `%s`", (last, status, how) => {
  const command = ["sh", "-c", `sleep 100 & echo $!; ${last}`];

  test("takes its group with it, though that holds the pipes", async () => {
    const child = new Child(command, { seconds: 2 });
    expect(await child.ended).toMatchObject({ status, how });
    await until(() => isGone(child.tail));
  });

  test("does so too when it is run synchronously", async () => {
    const result = runSync(command, { seconds: 2 });
    expect(result).toMatchObject({ status, how });
    await until(() => isGone(String(result.stdout)));
  });
});

test("an abort ends the group", async () => {
  const stop = new AbortController();
  const child = new Child("sleep 100 & echo $!; wait", { signal: stop.signal });
  await until(() => child.tail !== "");
  stop.abort();
  expect((await child.ended).how).toBe("was interrupted");
  await until(() => isGone(child.tail));
});

test("a signal is passed on, and the command may still end as it likes", async () => {
  const child = new Child("trap 'exit 5' TERM; echo ready; while :; do sleep 1; done");
  await until(() => child.tail !== "");
  child.kill("SIGTERM");
  expect((await child.ended).status).toBe(5);
});

test("the end of long output is kept", async () => {
  const child = new Child("seq 200000");
  await child.ended;
  expect(child.tail).toHaveLength(4000);
  expect(child.tail).toMatch(/\n199999\n200000\n$/);
});

test("output that is left to another process is waited for on request", async () => {
  const child = new Child("(sleep 1; echo late) & echo early", { needsWholeOutput: true });
  await child.ended;
  expect(child.tail).toBe("early\nlate\n");
});

test("a missing program is an ending like any other", async () => {
  expect((await new Child(["no-such-program"]).ended).how).toMatch(/^could not start .*ENOENT/);
  expect(runParser("no-such-program", [], "").status).toBeNull();
});

test("input is a file with no name that only the user can read", () => {
  const script = "const { mode, nlink, size } = fs.fstatSync(0); JSON.stringify({ mode: mode & 0o777, nlink, size })";
  expect(JSON.parse(runParser(process.execPath, ["-p", script], "é").stdout)).toEqual({
    mode: 0o600,
    nlink: 0,
    size: 2,
  });
});

test("Node's own pipes serve where mkfifo does not work", async () => {
  vi.stubEnv("PATH", makeTree({ mkfifo: tool("exit 1") }));
  const child = new Child(["/bin/cat"], { stdio: ["pipe", "tail", "tail"] });
  child.pipes[0].write("text", () => child.pipes[0].destroy());
  await child.ended;
  expect(child.tail).toBe("text");
});

test.runIf(process.platform === "linux")("no descriptor and no file is left", async () => {
  const scratch = makeTree();
  vi.stubEnv("TMPDIR", scratch);
  await new Child("true").ended;
  const before = fs.readdirSync("/proc/self/fd").length;
  await new Child("cat", { input: "text" }).ended;
  await new Child(["no-such-program"], { stdio: ["pipe", "pipe", "tail"] }).ended;
  expect(() => new Child(["nul\0"], { input: "" })).toThrow("null bytes");
  runParser("cat", [], "text");
  expect(fs.readdirSync("/proc/self/fd")).toHaveLength(before);
  expect(fs.readdirSync(scratch)).toEqual([]);
});

test("a file whose python3 died is not checked, and the note says how", async () => {
  vi.stubEnv("PATH", makeTree({ python3: tool("kill -KILL $$") }));
  const { unchecked, notes } = await gateOn("a.py", null, "if 1:\npass\n");
  expect(unchecked).toEqual(["a.py"]);
  expect(notes).toEqual([expect.stringMatching(/was killed by SIGKILL, so its syntax was not checked/)]);
});

test("on a simulated Windows a .cmd program goes to cmd.exe, with its arguments quoted", async () => {
  const tools = makeTree({
    "tidy.cmd": { content: "@echo off\r\n", mode: 0o755 },
    "cmd.exe": tool(`printf '%s\\n' "$@"`),
  });
  vi.stubEnv("comspec", `${tools}/cmd.exe`);
  vi.stubEnv("PATH", tools);
  vi.stubEnv("PATHEXT", ".exe;.cmd");
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  const child = new Child(["tidy", 'a" & b', "%PATH%"]);
  await child.ended.finally(() => platform.mockRestore());
  expect(child.tail.split("\n").at(-2)).toBe(`""${tools}/tidy.cmd" "a"" & b" "%%cd:~,%PATH%%cd:~,%""`);
});
