// test/fixtures/first-release-settings.json holds what the first release's init wrote, with txedit on PATH.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { COMMAND, json } from "../support/command.ts";
import { readTree, writeTree } from "../support/tree.ts";
import { setUp } from "./support.ts";

const AGENTS = ["claude", "codex", "gemini", "cursor"];
const FIRST_RELEASE = JSON.parse(
  fs.readFileSync(new URL("../fixtures/first-release-settings.json", import.meta.url), "utf8"),
);

function project(files) {
  const place = setUp(files);
  fs.symlinkSync(COMMAND, path.join(place.bin, "txedit"));
  return { ...place, run: (...args) => json(place.root, args, { env: place.env }) };
}

const parsed = (root, name) => JSON.parse(fs.readFileSync(path.join(root, name), "utf8"));

test("init makes of the first release's files what it writes afresh", () => {
  const old = project(FIRST_RELEASE);
  const fresh = project({});
  for (const { run } of [old, fresh]) run("init", "--agent", AGENTS.join(), "--only", "mcp,hooks");
  const settings = ({ root, bin }) =>
    Object.entries(readTree(root)).map(([name, text]) => {
      const portable = String(text).replaceAll(bin, "");
      return [name, name.endsWith(".json") ? JSON.parse(portable) : portable];
    });
  expect(settings(old)).toEqual(settings(fresh));
});

test("--remove takes out the first release's files, upgraded or not", () => {
  const { root, run } = project(FIRST_RELEASE);
  run("init", "--agent", "claude,cursor");
  run("init", "--remove");
  expect(readTree(root)).toEqual({});
});

test("doctor names a command for each upgrade, and that command is enough", () => {
  const { run } = project(FIRST_RELEASE);
  const details = () =>
    run("doctor")
      .checks.map(({ detail }) => detail)
      .join("\n");
  const commands = [...details().matchAll(/an upgrade is due .* Run: txedit (.*)/g)].map(([, command]) => command);
  expect(commands).toEqual(AGENTS.map((agent) => `init --agent ${agent} --only mcp,hooks`));
  for (const command of commands) run(...command.split(" "));
  expect(details()).not.toContain("upgrade");
});

test("an upgrade keeps what the person added, and leaves a neighbour its matcher", () => {
  const { root, run } = project(FIRST_RELEASE);
  const settings = parsed(root, ".claude/settings.json");
  const [group] = settings.hooks.PreToolUse;
  const neighbour = { type: "command", command: "./guard.sh" };
  group.hooks = [{ type: "command", command: "TXEDIT_HOME='/a b' txedit hook claude -C app", timeout: 7 }, neighbour];
  settings.hooks.SubagentStop = [{ hooks: [{ type: "command", command: "txedit hook claude" }] }];
  writeTree(root, { ".claude/settings.json": JSON.stringify(settings) });

  run("init", "--agent", "claude");
  const { PreToolUse, SubagentStop } = parsed(root, ".claude/settings.json").hooks;
  const command = expect.stringMatching(/; TXEDIT_HOME='\/a b' txedit hook claude --all-tools -C app$/);
  expect(PreToolUse).toEqual([
    { matcher: group.matcher, hooks: [neighbour] },
    { matcher: expect.stringContaining("(?!Read$)"), hooks: [{ type: "command", command, timeout: 7 }] },
  ]);
  expect(SubagentStop[0].hooks[0].command).toMatch(/ --all-tools$/);
  expect(run("init", "--agent", "claude").files).toEqual([]);
});

test("a server entry that predates init comes back after init has changed it twice", () => {
  const files = { ".mcp.json": '{"mcpServers":{"txedit":{"command":"txedit","args":[ "mcp" ],"env":{}}}}' };
  const { root, bin, run } = project(files);
  run("init", "--agent", "claude", "--only", "mcp");
  fs.rmSync(path.join(bin, "txedit"));
  run("init", "--agent", "claude", "--only", "mcp");
  run("init", "--remove");
  expect(readTree(root)).toEqual(files);
});
