import { checksOutFiles } from "../git-commands.ts";
import { nativePath } from "../../base/native-path.ts";
import path from "node:path";
import { TxError } from "../../base/error.ts";
import type { TurnRequest } from "../../workspace/turns/requests.ts";

export const HOOK_AGENTS = ["claude", "codex", "gemini", "cursor", "copilot", "qwen", "opencode"] as const;

export interface HookEvent {
  name: string;
  /** Undefined for an event that needs nothing done. */
  request: TurnRequest | undefined;
  /** The agent's current folder, and the folders of its project, where the event names them. */
  cwd: string | undefined;
  roots: string[];
  /** Copilot's events have one and Claude Code's do not, which tells who is running Claude Code's hooks. */
  hasTimestamp: boolean;
}

type Fields = Record<string, unknown>;

const words = (text: string): string[] => text.trim().split(/\s+/);

/** One table for all agents, in lower case: their names do not clash, and some also run the hooks of others. */
const EVENTS: Record<TurnRequest["does"], string[]> = {
  begin: words("userpromptsubmit userpromptsubmitted beforeagent beforesubmitprompt"),
  tool: words("pretooluse beforetool beforeshellexecution beforemcpexecution afterfileedit"),
  "tool done": words("posttooluse posttoolusefailure aftertool"),
  end: words("stop stopfailure interrupt afteragent agentstop sessionend"),
};

/** A tool that is not known to only read is taken to write. A subagent's tools report for themselves. */
const READING_TOOLS = new Set(
  words(`read grep glob ls webfetch websearch todowrite notebookread askuserquestion update_plan view_image read_file
  read_many_files list_directory search_file_content grep_search web_fetch google_web_search write_todos view list
  todoread todo_write ask_user question toolsearch enterplanmode exitplanmode taskcreate taskupdate tasklist taskget
  task agent spawn_agent wait_agent`),
);
const FILE_TOOLS = new Set(
  words(`write edit multiedit notebookedit delete strreplace write_file replace create create_file
  replace_string_in_file insert_edit_into_file`),
);
const PATH_FIELDS = ["file_path", "filePath", "notebook_path", "path", "target_file"];
/** The sources of a prompt that no person sent. */
const SYSTEM_SOURCES = ["system", "loop_wakeup", "schedule_wakeup", "poll_event"];
const ENDS_IN_AMPERSAND = /(?<!&)&\s*$/;
const KEY_LENGTH = 200;
const PATCH_HEADER = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
const PATCH_IN_SHELL = /^\s*(?:cd\s+(?:"([^"]*)"|'([^']*)'|(\S+))\s*&&\s*)?apply_?patch\b/;

function fieldsOf(value: unknown): Fields | undefined {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Fields) : undefined;
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

function badEvent(what: string): TxError {
  return new TxError(
    "USAGE",
    `the hook's input ${what}`,
    "A hook reads the agent's event as JSON on standard input; `txedit init` sets that up.",
  );
}

/** The files that a tool says it will write, relative to the agent's folder. A shell command says none, unless it is only a patch. */
function namedPaths(tool: string | undefined, event: Fields): string[] {
  const input = fieldsOf(event.tool_input) ?? event;
  if (tool === undefined || FILE_TOOLS.has(tool)) return PATH_FIELDS.flatMap((field) => textOf(input[field]) ?? []);
  const command = textOf(input.command ?? input.patchText ?? input.input) ?? textOf(event.tool_input) ?? "";
  const inShell = PATCH_IN_SHELL.exec(command);
  if (tool !== "apply_patch" && !inShell) return [];
  const folder = inShell?.slice(1).find(Boolean) ?? ".";
  return [...command.matchAll(PATCH_HEADER)].map(([, name]) =>
    path.isAbsolute(name!) ? name!.trim() : path.join(folder, name!.trim()),
  );
}

function runsInBackground(tool: string | undefined, input: Fields = {}): boolean {
  const isAsked = input.run_in_background === true || input.is_background === true;
  return isAsked || tool === "monitor" || ENDS_IN_AMPERSAND.test(textOf(input.command) ?? "");
}

function requestOf(does: TurnRequest["does"], event: Fields, folder: string): TurnRequest | undefined {
  // Under `wrap` the agent's turns are the wrapped session's, or every change would belong to two turns.
  const session = process.env.TXEDIT_SESSION || (textOf(event.conversation_id) ?? textOf(event.session_id));
  const subagent = textOf(event.agent_id);
  if (does === "end") return subagent === undefined ? { does, session } : undefined;
  if (does === "begin") {
    // Qwen Code also sends this event, with an empty prompt, each time that it hands the model a tool's result.
    const isToolResult = event.prompt === "" && event.submitted_prompt === undefined;
    const continues = isToolResult || subagent !== undefined || SYSTEM_SOURCES.includes(textOf(event.source) ?? "");
    return { does, session, message: textOf(event.prompt), continues };
  }
  const tool = textOf(event.tool_name)?.toLowerCase();
  if (READING_TOOLS.has(tool ?? "")) return undefined;
  const paths = namedPaths(tool, event).map((file) => path.resolve(folder, file));
  const input = fieldsOf(event.tool_input);
  // Some agents give a call no id. Two calls that are alike then stand for each other.
  const key = textOf(event.tool_use_id) ?? [tool, ...paths, textOf(input?.command)?.slice(0, KEY_LENGTH)].join();
  return {
    does,
    session,
    subagent,
    key,
    paths,
    background: runsInBackground(tool, input),
    runsGit: checksOutFiles(input?.command),
  };
}

/** VS Code writes its keys in camel case. */
function inSnakeCase(event: Fields): Fields {
  const snake = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(event).map(([key, value]) => [snake(key), value]));
}

export function readEvent(input: string, defaultFolder: string): HookEvent {
  let event: Fields;
  try {
    event = inSnakeCase(fieldsOf(JSON.parse(input.replace(/^\ufeff/, ""))) ?? {});
  } catch {
    throw badEvent(input.trim() === "" ? "is empty" : "is not JSON");
  }
  const name = textOf(event.hook_event_name);
  if (name === undefined) throw badEvent("has no hook_event_name");
  const cwd = textOf(event.cwd);
  const given = Array.isArray(event.workspace_roots) ? event.workspace_roots : [];
  const roots = given.flatMap((root) => textOf(root) ?? []).map((root) => nativePath(root));
  const does = (Object.keys(EVENTS) as TurnRequest["does"][]).find((kind) => EVENTS[kind].includes(name.toLowerCase()));
  return {
    name,
    request: does && requestOf(does, event, cwd ?? roots[0] ?? defaultFolder),
    cwd,
    roots,
    hasTimestamp: "timestamp" in event,
  };
}
