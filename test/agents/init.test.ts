import { execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { COMMAND, json, txedit } from "../support/command.ts";
import { makeTree, readTree, writeTree } from "../support/tree.ts";
import { PROJECT_SETTINGS, setUp, USER_SETTINGS } from "./support.ts";

const read = (root, name) => fs.readFileSync(path.join(root, name), "utf8").replace(/^\ufeff/, "");
const ALL = ["--agent", "claude,codex,gemini,cursor"];

describe("in a project", () => {
  test("installs every part beside the user's own settings, and --remove gives the same bytes back", () => {
    const { root, env } = setUp(PROJECT_SETTINGS);
    const before = readTree(root);

    const result = json(root, ["init"], { env });
    expect(result.agents.map(({ name, changed }) => [name, changed])).toEqual(
      ["claude", "codex", "gemini", "cursor"].map((name) => [name, ["skill", "mcp", "hooks"]]),
    );
    expect(result.byHand.join("\n")).toMatch(/Codex: .*\/hooks/);
    const claude = JSON.parse(read(root, ".claude/settings.json"));
    expect(claude.permissions).toEqual(JSON.parse(before[".claude/settings.json"]).permissions);
    expect(claude.hooks.PreToolUse.map((group) => group.hooks[0].command)).toEqual([
      "./guard.sh",
      expect.stringMatching(/txedit\.cjs hook claude --all-tools$/),
    ]);
    expect(Object.keys(JSON.parse(read(root, ".mcp.json")).mcpServers)).toEqual(["txedit"]);
    expect(parseToml(read(root, ".codex/config.toml")).mcp_servers.txedit.args).toEqual([COMMAND, "mcp", "--text"]);
    expect(parseJsonc(read(root, ".gemini/settings.json")).hooks.BeforeAgent[0].hooks[0].timeout).toBe(120_000);
    expect(read(root, ".gemini/settings.json")).toContain('"theme": "Dracula" }, // easier at night\r\n');
    expect(read(root, ".gemini/settings.json")).not.toMatch(/[^\r]\n/);
    expect(JSON.parse(read(root, ".cursor/hooks.json")).version).toBe(1);
    expect(read(root, ".claude/skills/txedit/SKILL.md")).toMatch(/^---\nname: txedit\ndescription: ./);

    expect(json(root, ["init"], { env })).toMatchObject({ id: null, files: [], byHand: [] });
    expect(json(root, ["init", "--remove"], { env }).applied).toBe(true);
    expect(readTree(root)).toEqual(before);
    expect(json(root, ["init", "--remove"], { env }).id).toBe(null);
  });

  test("leaves nothing behind where there was nothing, and keeps what stood empty", () => {
    const { root, env } = setUp({
      ".claude": { folder: true },
      ".mcp.json": "",
      ".codex/config.toml": "",
      ".cursor/hooks.json": '{ "version": 1 }',
      ".gemini/settings.json": "{}",
    });
    const before = readTree(root);
    json(root, ["init", ...ALL], { env });
    json(root, ["init", "--remove"], { env });
    expect(readTree(root)).toEqual(before);
  });

  test("--remove leaves a server entry that predates init as it was", () => {
    const entry = '{"mcpServers":{"txedit":{"command":"npx","args":[ "txedit","mcp" ],"env":{"A":"1"}}}}';
    const { root, env } = setUp({
      ".mcp.json": entry,
      ".gemini/settings.json": entry,
      ".codex/config.toml": "[mcp_servers.txedit]\ncommand = 'mine'\n",
    });
    const before = readTree(root);
    json(root, ["init", ...ALL], { env });
    json(root, ["init", "--remove"], { env });
    expect(readTree(root)).toEqual(before);
  });

  test("--remove keeps what the user added since, even without the store that init used", () => {
    const { root, env } = setUp();
    json(root, ["init", "--agent", "claude"], { env });
    const settings = JSON.parse(read(root, ".claude/settings.json"));
    settings.hooks.Stop[0].hooks.push({ type: "command", command: "say done" });
    writeTree(root, { ".claude/settings.json": JSON.stringify(settings, null, 2) });
    json(root, ["init", "--remove"], { env: { ...env, TXEDIT_HOME: makeTree() } });
    expect(readTree(root)).toEqual({
      ".claude/settings.json": JSON.stringify(
        { hooks: { Stop: [{ hooks: [{ type: "command", command: "say done" }] }] } },
        null,
        2,
      ),
    });
  });

  test("--dry-run writes nothing, its id lands, and undo takes that back", () => {
    const { root, env } = setUp(PROJECT_SETTINGS);
    const before = readTree(root);
    const { stdout } = txedit(root, ["init", "--dry-run", "--only", "hooks", "--agent", "claude"], { env });
    expect(stdout).toMatch(/^\+.*hook claude/m);
    expect(readTree(root)).toEqual(before);
    expect(json(root, ["apply", /dry-run (\w+)/.exec(stdout)[1]], { env }).files.map((file) => file.path)).toEqual([
      ".claude/settings.json",
    ]);
    json(root, ["undo"], { env });
    expect(readTree(root)).toEqual(before);
  });

  test.each([
    [".claude/settings.json", '{\n  "model": "x"\n  "hooks": {}\n}\n', /settings\.json:3:3/],
    [".claude/settings.json", '{ "hooks": [] }', /"hooks" is not an object/],
    [".mcp.json", "[]", /does not hold an object/],
    [".codex/config.toml", "model = \n", /config\.toml:1/],
    [".codex/config.toml", 'mcp_servers = { docs = { command = "docs" } }\n', /cannot be edited safely/],
  ])("refuses %s holding %j, and writes no other file", (name, text, message) => {
    const { root, env } = setUp({ [name]: text });
    expect(json(root, ["init", ...ALL], { env })).toMatchObject({
      exit: 1,
      error: { code: "SYNTAX", message: expect.stringMatching(message) },
    });
    expect(readTree(root)).toEqual({ [name]: text });
  });

  test("mends the commands of a copy that has moved, and keeps the user's additions to them", () => {
    const { root, env } = setUp({
      ".claude/settings.json": JSON.stringify({
        hooks: {
          Stop: [
            { hooks: [{ type: "command", command: "/old/node '/old place/txedit.cjs' hook claude", timeout: 7 }] },
          ],
        },
      }),
      ".codex/config.toml":
        '[mcp_servers.txedit] # mine\ncommand = "/old/node"\nargs = [\n  "/old/txedit.cjs",\n  "mcp", "-C", "app",\n]\ntool_timeout_sec = 9 # slow\n',
    });
    json(root, ["init"], { env });
    expect(JSON.parse(read(root, ".claude/settings.json")).hooks.Stop).toEqual([
      { hooks: [{ type: "command", command: expect.stringContaining(COMMAND), timeout: 7 }] },
    ]);
    expect(parseToml(read(root, ".codex/config.toml")).mcp_servers.txedit).toMatchObject({
      args: [COMMAND, "mcp", "--text", "-C", "app"],
      tool_timeout_sec: 9,
    });
    expect(read(root, ".codex/config.toml")).toMatch(/# mine[^]*# slow/);
  });

  test("writes the bare name where PATH leads to this copy, but not for an app without that PATH", () => {
    const { root, env, bin } = setUp();
    fs.symlinkSync(COMMAND, path.join(bin, "txedit"));
    json(root, ["init", "--agent", "claude,cursor"], { env });
    expect(JSON.parse(read(root, ".mcp.json")).mcpServers.txedit).toEqual({
      command: "txedit",
      args: ["mcp", "--text"],
    });
    expect(JSON.parse(read(root, ".cursor/mcp.json")).mcpServers.txedit.args).toEqual([
      COMMAND,
      "mcp",
      "--text",
      "-C",
      "${workspaceFolder}",
    ]);
  });

  test("keeps the shared skill until its last reader goes", () => {
    const { root, env } = setUp();
    json(root, ["init", "--agent", "codex,gemini"], { env });
    json(root, ["init", "--agent", "codex", "--remove"], { env });
    expect(Object.keys(readTree(root))).toEqual([".agents/skills/txedit/SKILL.md", ".gemini/settings.json"]);
    json(root, ["init", "--agent", "gemini", "--remove"], { env });
    expect(readTree(root)).toEqual({});
  });

  test("says what to do about a wrong name, no agent, Claude Desktop and the home folder", () => {
    const { root, home, env } = setUp();
    expect(json(root, ["init", "--agent", "vim"], { env })).toMatchObject({
      exit: 2,
      error: { hint: expect.stringContaining("claude-desktop") },
    });
    expect(json(root, ["init"], { env }).error).toMatchObject({
      code: "NOT_FOUND",
      hint: expect.stringContaining("--agent"),
    });
    expect(json(root, ["init", "--agent", "claude-desktop"], { env }).error.hint).toContain("--scope user");
    expect(json(home, ["init", "--agent", "claude"], { env }).error.hint).toContain("--scope user");
  });
});

describe("for the user", () => {
  test("init then --remove leaves the home folder byte for byte, and prints no secret", () => {
    const { root, home, env } = setUp({}, USER_SETTINGS);
    const before = readTree(home);
    const { stdout } = txedit(root, ["init", "--scope", "user"], { env });
    expect(stdout).toContain("Claude Desktop: installed mcp");
    expect(stdout).not.toContain("s3cret");
    expect(Object.keys(JSON.parse(read(home, ".claude.json")).mcpServers)).toEqual(["github", "txedit"]);
    expect(fs.lstatSync(path.join(home, ".claude/settings.json")).isSymbolicLink()).toBe(true);
    expect(read(home, "dotfiles/claude.json")).toContain("hook claude");
    json(root, ["init", "--scope", "user", "--remove"], { env });
    expect(readTree(home)).toEqual(before);
    expect(readTree(root)).toEqual({});
  });

  test("the printed undo commands work from anywhere, also for settings outside the home folder", () => {
    const { root, home, env, bin } = setUp({}, USER_SETTINGS);
    const outside = makeTree({ "config.toml": 'model = "x"' });
    const homeBefore = readTree(home);
    const outsideBefore = readTree(outside);
    const { stdout } = txedit(root, ["init", "--scope", "user"], { env: { ...env, CODEX_HOME: outside } });
    expect(read(outside, "config.toml")).toContain("[mcp_servers.txedit]");
    expect(json(root, ["undo"], { env }).error.code).toBe("NOT_FOUND");

    fs.writeFileSync(path.join(bin, "txedit"), `#!/bin/sh\nexec '${process.execPath}' '${COMMAND}' "$@"\n`, {
      mode: 0o755,
    });
    const commands = [...stdout.matchAll(/to revert: (.*)\)$/gm)].map(([, command]) => command);
    expect(commands).toHaveLength(2);
    for (const command of commands)
      execSync(command, { cwd: makeTree(), env: { ...process.env, ...env }, stdio: "pipe" });
    expect(readTree(home)).toEqual(homeBefore);
    expect(readTree(outside)).toEqual(outsideBefore);
  });
});
