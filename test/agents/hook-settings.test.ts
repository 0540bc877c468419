// Which events init registers, where it puts them, and what their command does in each shell.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { programsNamed } from "../../src/base/search-path.ts";
import { COMMAND, json } from "../support/command.ts";
import { makeTree, readTree, writeTree } from "../support/tree.ts";
import { setUp } from "./support.ts";

const OLD_EVENTS = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"];
const LATER_EVENTS = ["PostToolUseFailure", "StopFailure", "Interrupt"];
const CLAUDE_HOOKS = ["init", "--agent", "claude", "--only", "hooks"];
/** A program that leaves a mark if it is ever run. */
const TELLTALE = { content: '#!/bin/sh\n: > "$HOME/ran"\n', mode: 0o755 };

const hooksIn = (root, name) => JSON.parse(fs.readFileSync(path.join(root, name), "utf8")).hooks;

const LAYOUTS = {
  npm: (version) => ({
    "pkg/bin/claude.exe": TELLTALE,
    "pkg/package.json": JSON.stringify({ name: "@anthropic-ai/claude-code", version }),
  }),
  installer: (version) => ({ [`share/claude/versions/${version}`]: TELLTALE }),
  homebrew: (version) => ({ [`Caskroom/claude-code/${version}/claude`]: TELLTALE }),
  wrapper: (version) => ({
    [`node/${version}/bin/claude`]: TELLTALE,
    [`node/${version}/package.json`]: JSON.stringify({ name: "other", version }),
  }),
};

function putClaudeOnPath(bin, layout, version) {
  const files = LAYOUTS[layout](version);
  fs.rmSync(path.join(bin, "claude"), { force: true });
  fs.symlinkSync(path.join(makeTree(files), Object.keys(files)[0]), path.join(bin, "claude"));
}

describe("Claude Code's later events", () => {
  test.each([
    ["npm", "2.1.101"],
    ["installer", "2.1.358"],
    ["homebrew", "10.0.0"],
  ])("go only in the file that is not shared, for the %s layout at %s", (layout, version) => {
    const { root, home, env, bin } = setUp();
    putClaudeOnPath(bin, layout, version);
    json(root, CLAUDE_HOOKS, { env });
    expect(Object.keys(hooksIn(root, ".claude/settings.json"))).toEqual(OLD_EVENTS);
    expect(Object.keys(hooksIn(root, ".claude/settings.local.json"))).toEqual(LATER_EVENTS);
    expect(readTree(home)).toEqual({});
    json(root, ["init", "--remove"], { env });
    expect(readTree(root)).toEqual({});
  });

  test.each([
    ["npm", "2.1.100"],
    ["installer", "2.1.99"],
    ["wrapper", "22.1.0"],
  ])("are left out for the %s layout at %s", (layout, version) => {
    const { root, env, bin } = setUp();
    putClaudeOnPath(bin, layout, version);
    json(root, CLAUDE_HOOKS, { env });
    expect(Object.keys(readTree(root))).toEqual([".claude/settings.json"]);
  });

  test("stay in the user's settings while the version is unknown, and go once it is too old", () => {
    const { root, home, env, bin } = setUp();
    const eventsAfterInit = () => {
      json(root, [...CLAUDE_HOOKS, "--scope", "user"], { env });
      return Object.keys(hooksIn(home, ".claude/settings.json"));
    };
    putClaudeOnPath(bin, "npm", "2.1.358");
    expect(eventsAfterInit()).toEqual([...OLD_EVENTS, ...LATER_EVENTS]);
    fs.rmSync(path.join(bin, "claude"));
    expect(eventsAfterInit()).toEqual([...OLD_EVENTS, ...LATER_EVENTS]);
    putClaudeOnPath(bin, "npm", "2.0.1");
    expect(eventsAfterInit()).toEqual(OLD_EVENTS);
  });

  test("are an upgrade that doctor names, once Claude Code is new enough", () => {
    const { root, env, bin } = setUp();
    json(root, CLAUDE_HOOKS, { env });
    putClaudeOnPath(bin, "npm", "2.1.358");
    const { detail } = json(root, ["doctor"], { env }).checks.find(({ name }) => name === "claude");
    expect(detail).toContain("Run: txedit init --agent claude --only hooks");
  });
});

test.each([
  ["claude", ".claude/settings.json", ["PreToolUse", "PostToolUse"], "Read"],
  ["gemini", ".gemini/settings.json", ["BeforeTool", "AfterTool"], "read_file"],
  ["qwen", ".qwen/settings.json", ["PreToolUse", "PostToolUse", "PostToolUseFailure"], "read_file"],
  ["cursor", ".cursor/hooks.json", ["preToolUse", "postToolUse", "postToolUseFailure"], "Read"],
])("%s's matchers leave out a tool that reads, and take any that is unknown", (agent, file, events, reader) => {
  const { root, env } = setUp();
  json(root, ["init", "--agent", agent, "--only", "hooks"], { env });
  const others = ["Bash", "Write", "mcp__files__Read", `${reader}AndFix`];
  for (const event of events) {
    const { matcher } = hooksIn(root, file)[event][0];
    for (const pattern of [matcher, `^(?:${matcher})$`])
      expect([reader, ...others].filter((tool) => new RegExp(pattern).test(tool))).toEqual(others);
  }
});

describe.each([
  ["claude", ".claude/settings.json", "Stop", ["sh", "bash", "pwsh"]],
  ["gemini", ".gemini/settings.json", "AfterAgent", ["bash", "pwsh"]],
  ["codex", ".codex/hooks.json", "Stop", ["sh", "bash", "zsh"]],
])("%s's committed hook", (agent, file, event, shells) => {
  /** Runs the hook with a PATH that holds only `programs`. */
  function run(shell, programs, ending = "") {
    const { root, home, env, bin } = setUp();
    fs.symlinkSync(COMMAND, path.join(bin, "txedit"));
    json(root, ["init", "--agent", agent, "--only", "hooks"], { env });
    const { command } = hooksIn(root, file)[event][0].hooks[0];
    const { status, stdout, stderr } = spawnSync(programsNamed(shell)[0], ["-c", command + ending], {
      env: { ...process.env, HOME: home, PATH: writeTree(makeTree(), programs), POWERSHELL_TELEMETRY_OPTOUT: "1" },
      input: "piped\n",
      encoding: "utf8",
    });
    return { status, stdout, stderr };
  }
  const present = shells.filter((shell) => programsNamed(shell).length > 0);
  const echoing = { txedit: { content: '#!/bin/sh\nread -r event\necho "$* $event"\n', mode: 0o755 } };

  test.each(present)("is silent in %s where txedit is missing", (shell) => {
    expect(run(shell, {})).toEqual({ status: 0, stdout: "", stderr: "" });
  });

  test.each(present)("passes the event in and the answer out in %s", (shell) => {
    expect(run(shell, echoing)).toEqual({ status: 0, stdout: `hook ${agent} --all-tools piped\n`, stderr: "" });
  });

  test("takes the event as the here-document that Cursor appends", () => {
    expect(run("bash", echoing, " <<'END'\nappended\nEND").stdout).toBe(`hook ${agent} --all-tools appended\n`);
  });
});
