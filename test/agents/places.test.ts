// Where each agent's files are, and how an agent names the project's folder.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { claudeDesktopFolder } from "../../src/agents/init/folders.ts";
import { nativePath } from "../../src/base/native-path.ts";
import { connect } from "../mcp/support.ts";
import { COMMAND, json } from "../support/command.ts";
import { makeTree, readTree } from "../support/tree.ts";
import { setUp } from "./support.ts";

const SHARED_SKILL = ".agents/skills/txedit/SKILL.md";
const SERVER_ARGUMENTS = [COMMAND, "mcp", "--text"];

const namesIn = (root) => Object.keys(readTree(root)).toSorted();
const parsed = (root, name) => JSON.parse(fs.readFileSync(path.join(root, name), "utf8"));

describe("init", () => {
  test.each([
    ["copilot", "project", [SHARED_SKILL, ".github/hooks/txedit.json", ".github/mcp.json", ".vscode/mcp.json"]],
    ["copilot", "user", [SHARED_SKILL, ".copilot/hooks/txedit.json", ".copilot/mcp-config.json"]],
    ["qwen", "project", [".qwen/settings.json", ".qwen/skills/txedit/SKILL.md"]],
    ["opencode", "project", [SHARED_SKILL, ".opencode/plugins/txedit.js", "opencode.json"]],
    ["opencode", "user", [SHARED_SKILL, ".config/opencode/opencode.json", ".config/opencode/plugins/txedit.js"]],
    ["pi", "project", [SHARED_SKILL, ".pi/mcp.json"]],
    ["pi", "user", [SHARED_SKILL, ".pi/agent/mcp.json"]],
  ])("sets up %s for the %s, doctor finds it up to date, and --remove leaves nothing", (agent, scope, names) => {
    const { root, home, env } = setUp();
    const top = scope === "user" ? home : root;
    json(root, ["init", "--agent", agent, "--scope", scope], { env });
    expect(namesIn(top)).toEqual(names);
    const detail = `skill, mcp${agent === "pi" ? "" : ", hooks"} (${scope})`;
    expect(json(root, ["doctor"], { env }).checks).toContainEqual({ name: agent, ok: true, detail });
    json(root, ["init", "--scope", scope, "--remove"], { env });
    expect(namesIn(top)).toEqual([]);
  });

  test.each([
    ["gemini", "GEMINI_CLI_HOME", [SHARED_SKILL, ".gemini/settings.json"]],
    ["copilot", "COPILOT_HOME", ["hooks/txedit.json", "mcp-config.json"]],
    ["qwen", "QWEN_HOME", ["settings.json", "skills/txedit/SKILL.md"]],
    ["pi", "PI_CODING_AGENT_DIR", ["mcp.json"]],
  ])("puts %s's files where %s says", (agent, variable, names) => {
    const { root, env } = setUp();
    const folder = makeTree();
    json(root, ["init", "--agent", agent, "--scope", "user"], { env: { ...env, [variable]: folder } });
    expect(namesIn(folder)).toEqual(names);
  });

  test("finds agents by their own files, and not by a .github folder alone", () => {
    const found = (files) => {
      const { root, env } = setUp(files);
      return json(root, ["init", "--dry-run"], { env }).agents.map(({ name }) => name);
    };
    expect(found({ ".github/workflows/ci.yml": "", "opencode.jsonc": "{}" })).toEqual(["opencode"]);
    expect(found({ ".github/copilot-instructions.md": "" })).toEqual(["copilot"]);
  });

  test("writes opencode's server as one list, in the settings file that is there", () => {
    const { root, env, bin } = setUp({ "opencode.jsonc": "{}" });
    json(root, ["init", "--only", "mcp"], { env });
    const command = [path.join(bin, "node"), ...SERVER_ARGUMENTS];
    expect(parsed(root, "opencode.jsonc")).toEqual({ mcp: { txedit: { type: "local", command } } });
  });

  test("joins Copilot's servers where they stand at the top of the file", () => {
    const files = { ".github/mcp.json": '{ "docs": { "command": "docs" } }' };
    const { root, env } = setUp(files);
    json(root, ["init", "--agent", "copilot"], { env });
    expect(Object.keys(parsed(root, ".github/mcp.json"))).toEqual(["docs", "txedit"]);
    json(root, ["init", "--remove"], { env });
    expect(readTree(root)).toEqual(files);
  });

  test("neither replaces nor removes a person's own opencode plugin of the same name", () => {
    const files = { ".opencode/plugins/txedit.js": "export const mine = async () => ({});\n" };
    const { root, env } = setUp(files);
    expect(json(root, ["init"], { env }).error.code).toBe("EXISTS");
    json(root, ["init", "--remove"], { env });
    expect(readTree(root)).toEqual(files);
  });

  test("prefers Claude Desktop's Windows package to the roaming folder", () => {
    const packaged = "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude";
    const local = makeTree({ [packaged]: { folder: true }, "Packages/Claude_unused": { folder: true } });
    const folderWith = (LOCALAPPDATA) =>
      claudeDesktopFolder({ platform: "win32", env: { LOCALAPPDATA, APPDATA: "/r" } });
    expect(folderWith(local)).toBe(path.join(local, packaged));
    expect(folderWith(makeTree())).toBe("/r/Claude");
  });
});

describe("the server", () => {
  const unexpanded = [COMMAND, "mcp", "-C", "${workspaceFolder}"];

  test("works where it starts, if Cursor leaves its variable as written", async () => {
    const { root, env } = setUp();
    const { call } = await connect(root, { args: unexpanded, env });
    expect((await call("status")).root).toBe(root);
  });

  test("takes a root that is a plain path, as Cursor sends it", async () => {
    const { root, home, env } = setUp();
    const { client, call } = await connect(home, { args: unexpanded, env, roots: [] });
    client.removeRequestHandler("roots/list");
    client.fallbackRequestHandler = async () => ({ roots: [{ uri: root }] });
    expect((await call("status")).root).toBe(root);
  });

  test.each([
    ["/c:/Users/me/app", "win32", "c:/Users/me/app"],
    ["file:///c%3A/my%20app", "win32", "c:\\my app"],
    ["/c:/app", "linux", "/c:/app"],
  ] as const)("reads the root %s on %s", (named, platform, wanted) => {
    expect(nativePath(named, platform)).toBe(wanted);
  });

  test("does not take System32 for its project, but works in a repository below it", async () => {
    const top = makeTree({ "Windows/System32/builds/app/.git": { folder: true } });
    const project = path.join(top, "Windows/System32/builds/app");
    const { call } = await connect(path.join(top, "Windows/System32"), { env: { SystemRoot: `${top}/WINDOWS` } });
    expect((await call("status")).error.hint).toContain("Pass `project`");
    expect((await call("status", { project })).root).toBe(project);
  });
});
