// The plugin that init writes, driven as opencode drives it, with a txedit that logs its events.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test, vi, onTestFinished } from "vitest";
import { COMMAND, json } from "../support/command.ts";
import { writeTree } from "../support/tree.ts";
import { setUp } from "./support.ts";

const PARENTS = { child: "top", grandchild: "child" };
const LOGGING_TXEDIT = `#!/bin/sh
read -r event
printf '%s\\n' "$event" >> "$0.log"
[ "$*" = "hook opencode --all-tools" ] || exit 1
case $event in *broken.ts*PostToolUse*) echo '{"hookSpecificOutput":{"additionalContext":"it is broken"}}';; esac
`;

/** `txedit` is the text of the program that PATH then holds, or null for none. */
async function loadPlugin(txedit: string | null = LOGGING_TXEDIT) {
  const { root, env, bin } = setUp();
  fs.symlinkSync(COMMAND, path.join(bin, "txedit"));
  json(root, ["init", "--agent", "opencode", "--only", "hooks"], { env });
  fs.rmSync(path.join(bin, "txedit"));
  if (txedit !== null) writeTree(bin, { txedit: { content: txedit, mode: 0o755 } });
  vi.stubEnv("PATH", bin);
  onTestFinished(() => void vi.unstubAllEnvs());
  const module = await import(pathToFileURL(path.join(root, ".opencode/plugins/txedit.js")).href);
  expect(Object.keys(module)).toEqual(["txedit"]);
  const client = { session: { get: async ({ path: { id } }) => ({ data: { parentID: PARENTS[id] } }) } };
  const hooks = await module.txedit({ directory: root, client });
  return {
    root,
    hooks,
    prompt: (sessionID, parts = [{ type: "text", text: "tidy" }]) => hooks["chat.message"]({ sessionID }, { parts }),
    async tool(sessionID, tool, args, result: object = { output: "done" }) {
      await hooks["tool.execute.before"]({ tool, sessionID, callID: "c1" }, { args });
      await hooks["tool.execute.after"]({ tool, sessionID, callID: "c1", args }, result);
      return result;
    },
    // opencode does not wait for these.
    send: (type, properties) => void hooks.event({ event: { type, properties } }),
    events: () =>
      fs
        .readFileSync(path.join(bin, "txedit.log"), "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
  };
}

test("reports a turn in Claude Code's shape, and leaves out a tool that reads", async () => {
  const { root, prompt, tool, send, events } = await loadPlugin();
  await prompt("top", [
    { type: "text", text: "tidy" },
    { type: "text", text: "a file's text", synthetic: true },
  ]);
  await tool("top", "read", { filePath: "a.ts" });
  await tool("top", "edit", { filePath: "a.ts" });
  await tool("top", "apply_patch", { patchText: "*** Begin Patch" });
  send("session.idle", { sessionID: "top" });
  const common = { session_id: "top", cwd: root };
  const edit = { ...common, tool_use_id: "c1", tool_name: "edit", tool_input: { file_path: "a.ts" } };
  const patch = { ...common, tool_name: "apply_patch", tool_input: { command: "*** Begin Patch" } };
  expect(events()).toMatchObject([
    { ...common, hook_event_name: "UserPromptSubmit", prompt: "tidy", source: "user" },
    { ...edit, hook_event_name: "PreToolUse" },
    { ...edit, hook_event_name: "PostToolUse" },
    { ...patch, hook_event_name: "PreToolUse" },
    { ...patch, hook_event_name: "PostToolUse" },
    { ...common, hook_event_name: "Stop" },
  ]);
});

test("adds the hook's text to a built-in tool's output, and to an MCP tool's content", async () => {
  const { tool } = await loadPlugin();
  expect(await tool("top", "write", { filePath: "fine.ts" })).toEqual({ output: "done" });
  expect(await tool("top", "write", { filePath: "broken.ts" })).toEqual({ output: "done\n\nit is broken" });
  expect(await tool("top", "files_save", { to: "broken.ts" }, { content: [] })).toEqual({
    content: [{ type: "text", text: "it is broken" }],
  });
});

test("a subagent's tools join the person's turn, which its prompt and its end leave open", async () => {
  const { hooks, prompt, tool, send, events } = await loadPlugin();
  await prompt("top");
  await prompt("grandchild");
  await tool("grandchild", "bash", { command: "make" });
  send("session.idle", { sessionID: "grandchild" });
  await hooks.dispose();
  expect(events().map((event) => [event.hook_event_name, event.session_id, event.agent_id])).toEqual([
    ["UserPromptSubmit", "top", undefined],
    ["PreToolUse", "top", "grandchild"],
    ["PostToolUse", "top", "grandchild"],
    ["SessionEnd", "top", undefined],
  ]);
});

test("reports a tool that fails, once", async () => {
  const { hooks, send, events } = await loadPlugin();
  const call = { tool: "bash", sessionID: "top", callID: "c1" };
  await hooks["tool.execute.before"](call, { args: { command: "make" } });
  for (const status of ["running", "error", "error"])
    send("message.part.updated", { part: { ...call, type: "tool", state: { status } } });
  expect(events().map((event) => event.hook_event_name)).toEqual(["PreToolUse", "PostToolUseFailure"]);
});

test.each([
  ["missing", null],
  ["failing", "#!/bin/sh\necho nonsense\nexit 3\n"],
])("leaves a tool alone where txedit is %s", async (_how, txedit) => {
  const { hooks, prompt, tool } = await loadPlugin(txedit);
  await prompt("top");
  expect(await tool("top", "write", { filePath: "a.ts", content: "x".repeat(1_000_000) })).toEqual({ output: "done" });
  await expect(hooks.dispose()).resolves.toBeUndefined();
});
