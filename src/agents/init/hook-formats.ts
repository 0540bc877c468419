// The events that each agent is asked to report: a prompt, before and after a tool, and every end of a turn.
import { claudeCodeIsAtLeast } from "./claude-version.ts";
import type { HookEvent, HookFormat } from "./hook-entries.ts";

/** The first snapshot of a large tree reads all of it. */
const HOOK_SECONDS = 120;
/** The most that each agent allows a hook while it stops. */
const CLAUDE_STOPPING_SECONDS = 60;
const CODEX_STOPPING_SECONDS = 3;
/** An older Claude Code skips a whole settings file for one event that it does not know. */
const CLAUDE_SKIPS_UNKNOWN_EVENTS = "2.1.101";

/** It has no `|`, at which Cursor splits Claude Code's matchers, and ends in `.*`, since Copilot CLI anchors them. */
function allToolsBut(...readers: string[]): HookEvent {
  return { matcher: `^${readers.map((name) => `(?!${name}$)`).join("")}.*` };
}

const CLAUDE_TOOLS = allToolsBut("Read", "Grep", "Glob");
const GEMINI_TOOLS = allToolsBut("read_file", "list_directory", "grep_search", "glob");
const CURSOR_TOOLS = allToolsBut("Read", "Grep");

/** The events that every Claude Code knows, so that a team can share them. Copilot CLI and Cursor run these too. */
export const CLAUDE_HOOKS: HookFormat = {
  agent: "claude",
  guard: "portable",
  timeout: HOOK_SECONDS,
  events: {
    UserPromptSubmit: {},
    PreToolUse: CLAUDE_TOOLS,
    PostToolUse: CLAUDE_TOOLS,
    Stop: {},
    SessionEnd: { timeout: CLAUDE_STOPPING_SECONDS },
  },
};

/** The later events, which go only in a file that is not shared, and only for a Claude Code that is new enough. */
export function laterClaudeEvents(): HookFormat["events"] {
  const isNewEnough = claudeCodeIsAtLeast(CLAUDE_SKIPS_UNKNOWN_EVENTS);
  const known = isNewEnough ? "add" : "remove";
  const action = isNewEnough === undefined ? "keep" : known;
  return {
    PostToolUseFailure: { ...CLAUDE_TOOLS, action },
    StopFailure: { action },
    Interrupt: { timeout: CLAUDE_STOPPING_SECONDS, action },
  };
}

/** Codex ignores an event that it does not know. Its matchers cannot leave a tool out. */
export const CODEX_HOOKS: HookFormat = {
  agent: "codex",
  guard: "posix",
  timeout: HOOK_SECONDS,
  windowsKey: "commandWindows",
  events: {
    UserPromptSubmit: {},
    PreToolUse: {},
    PostToolUse: {},
    Stop: {},
    Interrupt: { timeout: CODEX_STOPPING_SECONDS },
    SessionEnd: { timeout: CODEX_STOPPING_SECONDS },
  },
};

export const GEMINI_HOOKS: HookFormat = {
  agent: "gemini",
  guard: "portable",
  timeout: HOOK_SECONDS * 1000,
  events: { BeforeAgent: {}, BeforeTool: GEMINI_TOOLS, AfterTool: GEMINI_TOOLS, AfterAgent: {}, SessionEnd: {} },
};

/** Cursor sends `stop` for an interrupt and an error too. */
export const CURSOR_HOOKS: HookFormat = {
  agent: "cursor",
  guard: "posix",
  timeout: HOOK_SECONDS,
  flatHook: (command, timeout, matcher) => ({ command, matcher, timeout }),
  events: {
    beforeSubmitPrompt: {},
    preToolUse: CURSOR_TOOLS,
    postToolUse: CURSOR_TOOLS,
    postToolUseFailure: CURSOR_TOOLS,
    stop: {},
    sessionEnd: {},
  },
};

/** With its events named in this way, Copilot CLI sends Claude Code's fields, and VS Code reads the same file. */
export const COPILOT_HOOKS: HookFormat = {
  agent: "copilot",
  guard: "portable",
  timeout: HOOK_SECONDS,
  flatHook: (command, timeout) => ({ type: "command", command, timeout }),
  events: { UserPromptSubmit: {}, PreToolUse: {}, PostToolUse: {}, PostToolUseFailure: {}, Stop: {}, SessionEnd: {} },
};

/** Qwen Code has Claude Code's events and Gemini CLI's tools. */
export const QWEN_HOOKS: HookFormat = {
  agent: "qwen",
  guard: "posix",
  timeout: HOOK_SECONDS,
  events: {
    UserPromptSubmit: {},
    PreToolUse: GEMINI_TOOLS,
    PostToolUse: GEMINI_TOOLS,
    PostToolUseFailure: GEMINI_TOOLS,
    Stop: {},
    StopFailure: {},
    SessionEnd: {},
  },
};
