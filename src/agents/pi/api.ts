// The part of pi's extension API that txedit uses. pi is too large, and needs too new a Node, to be installed for its types;
// test/agents/published-types/check.mjs proves these against the published ones. Properties, not methods, so that the proof is strict.

export interface SessionEntry {
  type: string;
  id: string;
  customType?: string;
  data?: unknown;
}

export interface Context {
  cwd: string;
  mode: string;
  hasUI: boolean;
  ui: {
    notify: (message: string, type?: "info" | "warning" | "error") => void;
    confirm: (title: string, message: string) => Promise<boolean>;
    select: (title: string, options: string[]) => Promise<string | undefined>;
    setEditorText: (text: string) => void;
    theme: { fg: (colour: "toolDiffAdded" | "toolDiffRemoved", text: string) => string };
  };
  sessionManager: { getSessionId: () => string; getLeafId: () => string | null; getBranch: () => SessionEntry[] };
  isIdle: () => boolean;
  abort: () => void;
}

export interface CommandContext extends Context {
  waitForIdle: () => Promise<void>;
  navigateTree: (targetId: string, options: { summarize: boolean }) => Promise<{ cancelled: boolean }>;
}

export type Handler<Event, Result = void> = (event: Event, context: Context) => Promise<Result>;

export interface ToolEvent {
  toolName: string;
  toolCallId: string;
  input: object;
}

/** What a tool gives the model. */
interface ToolResult {
  content: ({ type: "text"; text: string } | { type: "image"; data: string; mimeType: string })[];
}

export interface Pi {
  on: {
    /** A run that another extension starts has no prompt. */
    (event: "before_agent_start", handler: Handler<{ type: string; prompt?: string }>): unknown;
    (event: "tool_call", handler: Handler<ToolEvent>): unknown;
    (event: "tool_result", handler: Handler<ToolEvent & ToolResult, ToolResult | undefined>): unknown;
    (event: "agent_settled", handler: Handler<unknown>): unknown;
    (event: "session_shutdown", handler: Handler<unknown>): unknown;
  };
  registerCommand: (
    name: string,
    command: { description: string; handler: (args: string, context: CommandContext) => Promise<void> },
  ) => void;
  appendEntry: (customType: string, data: unknown) => void;
  sendMessage: (
    message: { customType: string; content: string; display: boolean },
    options: { deliverAs: "nextTurn" },
  ) => void;
}
