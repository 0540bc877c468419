// The opencode plugin. It is bundled alone, and init copies it into opencode's folder, where it may be committed.
// opencode runs it under Bun, so it loads nothing of txedit: it gives each event, in Claude Code's shape, to `txedit hook`.
import { execFile, spawnSync } from "node:child_process";
import type { EventProperties, Hooks, MessagePart, PluginInput, ToolArguments, ToolCall, ToolResult } from "./api.ts";

/** The words that start txedit. init writes them above this code. */
declare const LAUNCHER: [program: string, ...rest: string[]];

type HookEvent = Record<string, unknown>;

const HOOK_ARGUMENTS = ["hook", "opencode", "--all-tools"];
const HOOK_TIMEOUT_MS = 120_000;
const READING_TOOLS = new Set(["read", "grep", "glob", "list", "webfetch", "websearch", "todoread", "todowrite"]);

/** Gives what the hook printed. Where txedit is missing that is nothing, and opencode goes on. */
function tell(event: HookEvent): Promise<string> {
  const [program, ...rest] = LAUNCHER;
  return new Promise<string>((resolve) => {
    const options = { timeout: HOOK_TIMEOUT_MS, windowsHide: true };
    const child = execFile(program, [...rest, ...HOOK_ARGUMENTS], options, (_error, output) => resolve(output));
    child.stdin?.on("error", () => {}).end(JSON.stringify(event));
  }).catch(() => "");
}

/** For the events that opencode does not wait for: it may exit, or start the next tool, as soon as it has sent one. */
function tellAtOnce(event: HookEvent): void {
  const [program, ...rest] = LAUNCHER;
  const options = { input: JSON.stringify(event), timeout: HOOK_TIMEOUT_MS, windowsHide: true };
  spawnSync(program, [...rest, ...HOOK_ARGUMENTS], options);
}

function toolFields({ tool, callID }: ToolCall, args: ToolArguments): HookEvent {
  if (typeof args.patchText === "string")
    return { tool_use_id: callID, tool_name: "apply_patch", tool_input: { command: args.patchText } };
  return { tool_use_id: callID, tool_name: tool, tool_input: { ...args, file_path: args.filePath } };
}

function promptFields(parts: MessagePart[]): HookEvent {
  const typed = parts.filter((part) => !part.synthetic);
  const prompt = typed.flatMap((part) => part.text ?? []).join("\n");
  return { prompt, source: typed.length > 0 ? "user" : "system" };
}

function textForModel(printed: string): string | undefined {
  try {
    return JSON.parse(printed).hookSpecificOutput.additionalContext;
  } catch {
    // With nothing to say, the hook prints nothing.
    return undefined;
  }
}

function append(result: ToolResult, text: string): void {
  if (Array.isArray(result.content)) result.content.push({ type: "text", text });
  else result.output = `${result.output ?? ""}\n\n${text}`;
}

/** Turns opencode's events into the hook's. A subagent has a session of its own, whose work is the person's turn. */
class Reporter {
  readonly #input: PluginInput;
  /** For each session, the person's session that it works for. */
  readonly #topSessions = new Map<string, string>();
  readonly #openTurns = new Set<string>();
  readonly #runningTools = new Map<string, HookEvent>();

  constructor(input: PluginInput) {
    this.#input = input;
  }

  async prompt(session: string, parts: MessagePart[]): Promise<void> {
    if ((await this.#topSession(session)) !== session) return;
    this.#openTurns.add(session);
    await tell({ ...this.#common(session), ...promptFields(parts), hook_event_name: "UserPromptSubmit" });
  }

  async beforeTool(call: ToolCall, args: ToolArguments): Promise<void> {
    if (READING_TOOLS.has(call.tool)) return;
    const top = await this.#topSession(call.sessionID);
    const subagent = top === call.sessionID ? undefined : call.sessionID;
    const fields = { ...this.#common(top), ...toolFields(call, args), agent_id: subagent };
    this.#openTurns.add(top);
    this.#runningTools.set(toolKey(call), fields);
    await tell({ ...fields, hook_event_name: "PreToolUse" });
  }

  async afterTool(call: ToolCall, result: ToolResult | undefined): Promise<void> {
    const fields = this.#takeTool(call);
    const text = fields && textForModel(await tell({ ...fields, hook_event_name: "PostToolUse" }));
    if (text && result) append(result, text);
  }

  /** opencode sends no `tool.execute.after` for a tool that fails. */
  partUpdated({ part }: EventProperties["message.part.updated"]): void {
    const hasFailed = "callID" in part && part.state.status === "error";
    const fields = hasFailed ? this.#takeTool(part) : undefined;
    if (fields) tellAtOnce({ ...fields, hook_event_name: "PostToolUseFailure" });
  }

  /** A session also goes idle after an interrupt or an error. */
  endTurn(session: string, eventName: string): void {
    if (this.#openTurns.delete(session)) tellAtOnce({ ...this.#common(session), hook_event_name: eventName });
  }

  endAllTurns(): void {
    for (const session of this.#openTurns) this.endTurn(session, "SessionEnd");
  }

  #common(session: string): HookEvent {
    return { session_id: session, cwd: this.#input.directory };
  }

  #takeTool(call: ToolCall): HookEvent | undefined {
    const fields = this.#runningTools.get(toolKey(call));
    this.#runningTools.delete(toolKey(call));
    return fields;
  }

  async #topSession(id: string): Promise<string> {
    const known = this.#topSessions.get(id);
    if (known !== undefined) return known;
    // An error here would stop the agent's tool. A session that cannot be looked up gets turns of its own.
    const answer = await this.#input.client.session.get({ path: { id } }).catch(() => undefined);
    const parent = answer?.data?.parentID;
    const top = parent === undefined ? id : await this.#topSession(parent);
    this.#topSessions.set(id, top);
    return top;
  }
}

/** Some models number their calls afresh in each session. */
function toolKey({ sessionID, callID }: ToolCall): string {
  return `${sessionID} ${callID}`;
}

/** opencode calls every export as a plugin, so this is the only one. */
export async function txedit(input: PluginInput): Promise<Hooks> {
  const reporter = new Reporter(input);
  return {
    "chat.message": ({ sessionID }, { parts }) => reporter.prompt(sessionID, parts),
    "tool.execute.before": (call, { args }) => reporter.beforeTool(call, args ?? {}),
    "tool.execute.after": (call, result) => reporter.afterTool(call, result),
    async event({ event: { type, properties } }) {
      if (type === "message.part.updated") reporter.partUpdated(properties as EventProperties[typeof type]);
      if (type === "session.idle") reporter.endTurn((properties as EventProperties[typeof type]).sessionID, "Stop");
    },
    dispose: async () => reporter.endAllTurns(),
  };
}
