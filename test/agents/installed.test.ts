// What init writes, run as each agent would run it, from a copy of txedit whose path needs quoting.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { connect } from "../mcp/support.ts";
import { COMMAND, json } from "../support/command.ts";
import { makeTree, readTree, writeTree } from "../support/tree.ts";
import { setUp } from "./support.ts";

const REPOSITORY = path.dirname(path.dirname(COMMAND));
const FILES = { "a.txt": "a\n", "b.txt": "b\n" };
const readJson = (root, name) => JSON.parse(fs.readFileSync(path.join(root, name), "utf8"));

function installFromCopy(args, files = FILES) {
  const place = setUp(files);
  const copy = path.join(makeTree(), "Ann's $tools", "txedit");
  fs.mkdirSync(path.join(copy, "dist"), { recursive: true });
  const bundles = fs.readdirSync(path.join(REPOSITORY, "dist")).map((name) => `dist/${name}`);
  for (const name of [...bundles, "package.json", "skill.md", "node_modules"]) {
    (name.endsWith(".cjs") ? fs.copyFileSync : fs.symlinkSync)(path.join(REPOSITORY, name), path.join(copy, name));
  }
  const { status, stderr } = spawnSync(process.execPath, [path.join(copy, "dist/txedit.cjs"), "init", ...args], {
    cwd: place.root,
    env: { ...process.env, ...place.env },
    encoding: "utf8",
  });
  expect(status, stderr).toBe(0);
  return { ...place, copy };
}

/** Runs the commands that the settings hold for an event and its tool. */
function fire({ root, home }, file, event) {
  const groups = readJson(root, file).hooks[event.hook_event_name].filter(
    ({ matcher }) => !matcher || new RegExp(matcher).test(event.tool_name),
  );
  const env = { HOME: home, TXEDIT_HOME: process.env.TXEDIT_HOME, PATH: "" };
  return groups
    .flatMap((group) => group.hooks ?? [group])
    .map(({ command }) => {
      const { status, stdout } = spawnSync("/bin/sh", ["-c", command], {
        cwd: root,
        env,
        input: JSON.stringify(event),
        encoding: "utf8",
      });
      return { status, stdout };
    });
}

const common = (root) => ({ session_id: "s1", transcript_path: null, cwd: root });
const AGENTS = {
  claude: {
    file: ".claude/settings.json",
    common,
    events: ["UserPromptSubmit", "PreToolUse", "Stop"],
    tool: (root) => ({ tool_name: "Write", tool_input: { file_path: `${root}/a.txt`, content: "A\n" } }),
  },
  codex: {
    file: ".codex/hooks.json",
    common,
    events: ["UserPromptSubmit", "PreToolUse", "Stop"],
    tool: () => ({
      tool_name: "apply_patch",
      tool_input: { command: "*** Begin Patch\n*** Update File: a.txt\n@@\n-a\n+A\n*** End Patch" },
    }),
  },
  gemini: {
    file: ".gemini/settings.json",
    common,
    events: ["BeforeAgent", "BeforeTool", "AfterAgent"],
    tool: (root) => ({ tool_name: "write_file", tool_input: { file_path: `${root}/a.txt` } }),
  },
  cursor: {
    file: ".cursor/hooks.json",
    common: (root) => ({ conversation_id: "s1", generation_id: "g1", workspace_roots: [root] }),
    events: ["beforeSubmitPrompt", "preToolUse", "stop"],
    tool: (root) => ({ tool_name: "Write", tool_input: { file_path: `${root}/a.txt` }, cwd: root }),
  },
};

function takeTurn(place, name) {
  const {
    file,
    common: fields,
    events: [begin, before, end],
    tool,
  } = AGENTS[name];
  const quietly = (event) =>
    expect(fire(place, file, { ...fields(place.root), ...event })).toEqual([{ status: 0, stdout: "" }]);
  quietly({ hook_event_name: begin, prompt: "shout" });
  const after = { gemini: "AfterTool", cursor: "postToolUse" }[name] ?? "PostToolUse";
  const call = (fieldsOfTool, files) => {
    quietly({ hook_event_name: before, ...fieldsOfTool });
    writeTree(place.root, files);
    quietly({ hook_event_name: after, ...fieldsOfTool });
  };
  const shell = { gemini: "run_shell_command", cursor: "Shell" }[name] ?? "Bash";
  call(tool(place.root), { "a.txt": "A\n" });
  call({ tool_name: shell, tool_input: { command: "make" } }, { "b.txt": null, "c.txt": "c\n" });
  quietly({ hook_event_name: end });
}

test.each(Object.keys(AGENTS))("%s's hooks, run by a shell without PATH, give a turn that undo takes back", (name) => {
  const place = installFromCopy(["--agent", name]);
  const { root, env } = place;
  const before = readTree(root);
  takeTurn(place, name);
  expect(json(root, ["status"], { env }).last).toMatchObject({
    kind: "turn",
    message: "shout",
    session: "s1",
    files: 3,
  });
  const { checks } = json(root, ["doctor"], { env });
  expect(checks).toContainEqual({ name, ok: true, detail: "skill, mcp, hooks (project)" });
  expect(checks.at(-1)).toMatchObject({ name: "last hook", detail: expect.stringContaining("in session s1") });
  expect(json(root, ["undo"], { env }).notes.join("\n")).toMatch(/named by no tool.*: b\.txt, c\.txt/);
  expect(readTree(root)).toEqual(before);
});

test("the installed server starts, and a hook's turn holds what it lands", async () => {
  const place = installFromCopy(["--agent", "claude,codex"]);
  const { root, env } = place;
  const { command, args } = readJson(root, ".mcp.json").mcpServers.txedit;
  expect(parseToml(fs.readFileSync(path.join(root, ".codex/config.toml"), "utf8")).mcp_servers.txedit).toMatchObject({
    command,
    args,
  });
  const before = readTree(root);
  const { call } = await connect(root, { command, args, env });
  fire(place, AGENTS.claude.file, { ...common(root), hook_event_name: "UserPromptSubmit", prompt: "both" });
  fire(place, AGENTS.claude.file, { ...common(root), hook_event_name: "PreToolUse", tool_name: "mcp__txedit__run" });
  await call("run", { script: 'tx.write("a.txt", "A\\n")', apply: true });
  writeTree(root, { "b.txt": null });
  fire(place, AGENTS.claude.file, { ...common(root), hook_event_name: "Stop" });
  expect(await call("undo")).toEqual({ isError: false, text: expect.stringContaining("b.txt") });
  expect(await call("show", { id: "nothing" })).toEqual({ isError: true, text: expect.stringMatching(/^error /) });
  expect(readTree(root)).toEqual(before);
});

test("once txedit has gone, Gemini is not blocked and doctor names the mend", () => {
  const place = installFromCopy(["--agent", "gemini"]);
  fs.rmSync(place.copy, { recursive: true });
  fs.rmSync(path.join(place.bin, "node"));
  expect(fire(place, AGENTS.gemini.file, { ...common(place.root), hook_event_name: "BeforeAgent" })).toEqual([
    { status: 0, stdout: "" },
  ]);
  const { exit, checks } = json(place.root, ["doctor"], { env: place.env });
  expect(exit).toBe(1);
  expect(checks.find(({ name }) => name === "gemini")).toEqual({
    name: "gemini",
    ok: false,
    detail: expect.stringContaining("Run: txedit init --agent gemini"),
  });
  json(place.root, ["init"], { env: place.env });
  expect(json(place.root, ["doctor"], { env: place.env }).exit).toBe(0);
});
