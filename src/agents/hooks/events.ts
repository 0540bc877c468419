import path from "node:path";
import { TxError } from "../../base/error.ts";
import type { TurnRequest } from "../../workspace/turns/requests.ts";

export const HOOK_AGENTS = ["claude", "codex", "gemini", "cursor"] as const;

export interface HookEvent {
  /** Undefined for an event that needs nothing done. */
  request: TurnRequest | undefined;
  /** The agent's current folder, and the folders of its project, where the event names them. */
  cwd: string | undefined;
  roots: string[];
}

type Fields = Record<string, unknown>;

/** One table for all agents, in lower case: their names do not clash, and Cursor also runs hooks installed for Claude Code. */
const EVENTS = new Map<string, TurnRequest["does"]>(
  Object.entries({
    userpromptsubmit: "begin",
    beforeagent: "begin",
    beforesubmitprompt: "begin",
    pretooluse: "tool",
    beforetool: "tool",
    beforeshellexecution: "tool",
    beforemcpexecution: "tool",
    afterfileedit: "tool",
    stop: "end",
    stopfailure: "end",
    interrupt: "end",
    afteragent: "end",
    sessionend: "end",
  } as const),
);

/** A tool that is not known to only read is taken to write. */
const READING_TOOLS = new Set(
  `read grep glob ls webfetch websearch todowrite notebookread askuserquestion update_plan view_image read_file
  read_many_files list_directory search_file_content grep_search web_fetch google_web_search write_todos`.split(/\s+/),
);
const FILE_TOOLS = new Set([
  "write",
  "edit",
  "multiedit",
  "notebookedit",
  "delete",
  "strreplace",
  "write_file",
  "replace",
]);
const PATH_FIELDS = ["file_path", "notebook_path", "path", "target_file"];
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
  const command = textOf(input.command) ?? textOf(event.tool_input) ?? "";
  const inShell = PATCH_IN_SHELL.exec(command);
  if (tool !== "apply_patch" && !inShell) return [];
  const folder = inShell?.slice(1).find(Boolean) ?? ".";
  return [...command.matchAll(PATCH_HEADER)].map(([, name]) =>
    path.isAbsolute(name!) ? name!.trim() : path.join(folder, name!.trim()),
  );
}

export function readEvent(input: string, defaultFolder: string): HookEvent {
  let event: Fields | undefined;
  try {
    event = fieldsOf(JSON.parse(input.replace(/^\ufeff/, "")));
  } catch {
    throw badEvent(input.trim() === "" ? "is empty" : "is not JSON");
  }
  const name = textOf(event?.hook_event_name);
  if (!event || name === undefined) throw badEvent("has no hook_event_name");
  const cwd = textOf(event.cwd);
  const roots = Array.isArray(event.workspace_roots) ? event.workspace_roots.flatMap((root) => textOf(root) ?? []) : [];
  // Under `wrap` the agent's turns are the wrapped session's, or every change would belong to two turns.
  const session = process.env.TXEDIT_SESSION || (textOf(event.conversation_id) ?? textOf(event.session_id));
  const tool = textOf(event.tool_name)?.toLowerCase();
  const does = EVENTS.get(name.toLowerCase());
  let request: TurnRequest | undefined;
  if (does === "begin") request = { does, session, message: textOf(event.prompt) };
  else if (does === "end") request = { does, session };
  else if (does && !READING_TOOLS.has(tool ?? "")) {
    request = {
      does,
      session,
      paths: namedPaths(tool, event).map((file) => path.resolve(cwd ?? roots[0] ?? defaultFolder, file)),
    };
  }
  return { request, cwd, roots };
}
